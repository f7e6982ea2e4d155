use crate::checks::identity::{ACCOUNTS, at_value, each_association, effective_key, rewrite};
use crate::checks::reference::{EKS_WEBHOOK, IAM_GUIDE};
use crate::checks::{Check, CheckInput, Findings, Visit};
use crate::document::nearest;
use crate::finding::{Certainty, Doubt, Fix, Safety, Severity};
use crate::grammar::arn::{self, Arn, ArnError, PARTITIONS, RoleArn};
use crate::grammar::placeholder;
use crate::model::Version;
use crate::model::identity::{Annotation, Association, Associations, Cloud};

pub const CHECK: Check = Check {
    name: "irsa/malformed-role-arn",
    severity: Severity::Error,
    since: Version(0, 1),
    summary: "`role-arn`, or a role of a Pod Identity association, does not hold the ARN of an IAM role.",
    explanation: "The pod identity webhook injects whatever the annotation holds, so the pod starts and its first \
        call to AWS fails. The form is `arn:<partition>:iam::<12 digits>:role/<path><name>`. An empty \
        value means no role.\n\n\
        What works elsewhere is only a warning: a bare name, for a webhook run with `--compose-role-arn`, \
        and an account that is not a number, as Ceph has. So is an annotation that a Pod Identity association overrides. \
        An association itself takes only the ARN of a role in AWS.",
    references: &[
        EKS_WEBHOOK.source("pkg/cache/cache.go", "addSA"),
        IAM_GUIDE.source("doc_source/reference_identifiers.md", "IAM ARNs"),
        IAM_GUIDE.source("doc_source/reference_iam-quotas.md", "IAM name requirements"),
    ],
    example: "
  kind: ServiceAccount
  metadata:
    annotations:
-     eks.amazonaws.com/role-arn: arn:aws:iam::123456789:role/shop
+     eks.amazonaws.com/role-arn: arn:aws:iam::111122223333:role/shop",
    visits: &[Visit::Annotation(ACCOUNTS, check), each_association!(check_association)],
};

const FORM: &str = "write `arn:aws:iam::<12-digit account>:role/<name>`";

fn check(input: &CheckInput<'_>, annotation: &Annotation<'_>, findings: &mut Findings) {
    let text = annotation.value.as_ref();
    if !annotation.is_role() || effective_key(Cloud::Aws, input, annotation).is_none() {
        return;
    }
    match RoleArn::parse(text) {
        Ok(role) if PARTITIONS.contains(&role.partition) => {}
        Ok(role) => {
            let known = nearest(role.partition, PARTITIONS);
            let help = known.map_or_else(
                || format!("use one of `{}`", PARTITIONS.join("`, `")),
                |known| format!("did you mean `{known}`?"),
            );
            let fix =
                known.and_then(|known| rewrite(Safety::Unsafe, annotation, &text.replacen(role.partition, known, 1)));
            let message = format!("`{text}` has the partition `{}`, which AWS is not known to have", role.partition);
            at_value(annotation, message, findings).likely(Doubt::Context).help(help).fix(fix);
        }
        Err(ArnError::Partition("minio")) => {}
        Err(error) => {
            let corrected = corrected(text, error);
            let object = input.object;
            let is_overridden = annotation.source.is_none()
                && !input.context.index::<Associations>().of(object.namespace(), object.name()).is_empty();
            let outcome = if is_overridden {
                "which only a Pod Identity association keeps from the pods"
            } else {
                "so AWS will refuse the pod's credentials"
            };
            at_value(annotation, format!("{}, {outcome}", described(text, error)), findings)
                .certainty(certainty(input, text, error))
                .certainty(Certainty::proven_if(!is_overridden && !works_elsewhere(text, error), Doubt::Context))
                .help(corrected.as_ref().map_or_else(|| help(error).to_owned(), |(_, arn)| format!("write `{arn}`")))
                .fix(corrected.and_then(|(safety, arn)| rewrite(safety, annotation, &arn)));
        }
    }
}

fn check_association(input: &CheckInput<'_>, association: Association<'_>, findings: &mut Findings) {
    for field in association.roles() {
        let Some((text, Err(error))) = field.arn().map(|text| (text, RoleArn::parse(text))) else { continue };
        let corrected = corrected(text, error);
        let help = if error == ArnError::BareName { FORM } else { help(error) };
        findings
            .at(field.node, format!("{}, so EKS will refuse the association", described(text, error)))
            .certainty(certainty(input, text, error))
            .help(corrected.as_ref().map_or_else(|| help.to_owned(), |(_, arn)| format!("write `{arn}`")))
            .fix(corrected.map(|(safety, arn)| Fix::replace(safety, field.node, arn.as_str())));
    }
}

fn described(text: &str, error: ArnError<'_>) -> String {
    let shown = text.escape_debug().to_string().replace("\\\"", "\"").replace("\\'", "'");
    if is_placeholder(text, error) {
        format!("`{shown}` still holds a placeholder")
    } else {
        format!("`{shown}` {error}")
    }
}

/// Whether another STS, or the webhook with `--compose-role-arn`, may accept it.
pub fn works_elsewhere(text: &str, error: ArnError<'_>) -> bool {
    match error {
        ArnError::BareName => !text.starts_with("role/"),
        ArnError::NoAccount => true,
        ArnError::Account(tenant) => tenant.starts_with(char::is_alphabetic),
        ArnError::Partition(name) => name.len() > 3 && name.bytes().all(|byte| byte.is_ascii_lowercase()),
        _ => false,
    }
}

/// Whether the error may only be a placeholder that a person or a script will replace.
pub fn certainty(input: &CheckInput<'_>, text: &str, error: ArnError<'_>) -> Certainty {
    if is_placeholder(text, error) { input.certainty_of(text) } else { Certainty::Proven }
}

/// Whether the wrong part looks like a placeholder. In `arn:aws:iam::123:role/ADMIN` the capitals are not the wrong part.
fn is_placeholder(text: &str, error: ArnError<'_>) -> bool {
    match error {
        ArnError::Account(part) | ArnError::Partition(part) => placeholder::has_prose(part),

        ArnError::Blank
        | ArnError::BareName
        | ArnError::Prefix
        | ArnError::NameCharacter(_)
        | ArnError::Resource
        | ArnError::MissingColon => placeholder::has_prose(text),
        _ => false,
    }
}

fn help(error: ArnError<'_>) -> &'static str {
    match error {
        ArnError::Several => "give one role, and let it assume the others",
        ArnError::BareName => "write the whole ARN, unless the webhook runs with `--compose-role-arn`",
        ArnError::NotARole("a policy") => "attach the policy to a role, and write that role's ARN",
        ArnError::NotARole("an OIDC provider") => {
            "name the provider in a role's trust policy, and write that role's ARN"
        }
        ArnError::AccountLength(_) => "write all 12 digits of the account, with any leading zeros",
        _ => FORM,
    }
}

/// The ARN that was meant, where the text still holds all of it.
fn corrected(text: &str, error: ArnError<'_>) -> Option<(Safety, String)> {
    let with = |parts: Arn<'_>| {
        format!("arn:{}:iam::{}:{}", parts.partition.to_ascii_lowercase(), parts.account, parts.resource)
    };
    let parts = Arn::split(text);
    let (safety, arn) = match error {
        ArnError::Blank => {
            (Safety::Safe, text.split(':').map(|part| part.trim_matches(arn::is_blank)).collect::<Vec<_>>().join(":"))
        }
        ArnError::Prefix if text.starts_with("aws") => (Safety::Safe, format!("arn:{text}")),
        ArnError::Prefix => (Safety::Safe, text.trim_matches(['"', '\'', '“', '”']).to_owned()),
        ArnError::MissingColon | ArnError::ExtraColon => {
            let filled: Vec<_> = text.split(':').filter(|part| !part.is_empty()).collect();
            let ["arn", partition, "iam", account, resource] = filled.as_slice() else { return None };
            (Safety::Safe, format!("arn:{partition}:iam::{account}:{resource}"))
        }
        ArnError::Region(_) | ArnError::Partition(_) | ArnError::Service("sts" | "IAM") => (Safety::Safe, with(parts?)),
        ArnError::Account(account) => (Safety::Safe, with(Arn { account: &account.replace('-', ""), ..parts? })),
        // A session's ARN leaves out the role's path.
        ArnError::Session => {
            let resource = format!("role/{}", parts?.resource.split('/').nth(1)?);
            (Safety::Unsafe, with(Arn { resource: &resource, ..parts? }))
        }
        _ => return None,
    };
    RoleArn::parse(&arn).is_ok_and(|role| PARTITIONS.contains(&role.partition)).then_some((safety, arn))
}
