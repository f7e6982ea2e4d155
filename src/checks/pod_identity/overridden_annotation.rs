use crate::checks::identity::each_association;
use crate::checks::reference::EKS_WEBHOOK;
use crate::checks::{Check, CheckInput, Findings, Visit};
use crate::document::Lookup;
use crate::finding::{Certainty, Doubt, Severity};
use crate::grammar::Answer;
use crate::grammar::placeholder::known_text;
use crate::model::identity::{Associated, Association, Associations, ROLE_ARN, is_same_cluster};
use crate::model::{Kind, Version};

pub const CHECK: Check = Check {
    name: "pod-identity/overridden-annotation",
    severity: Severity::Warning,
    since: Version(0, 2),
    summary: "A ServiceAccount has both a `role-arn` and an association, so its pods do not get the annotated role.",
    explanation: "The pod identity webhook prefers an association, and then ignores the annotation. Where both name \
        the same role, as during a migration, this is only a note. With `--cluster-name`, an association in another \
        cluster does not count.",
    references: &[EKS_WEBHOOK.source("pkg/handler/handler.go", "buildPodPatchConfig")],
    example: "
  kind: ServiceAccount
- metadata:
-   annotations:
-     eks.amazonaws.com/role-arn: arn:aws:iam::111122223333:role/shop-admin
  ---
  kind: PodIdentityAssociation
  spec:
    namespace: shop
    serviceAccount: shop
    roleARN: arn:aws:iam::111122223333:role/shop",
    visits: &[Visit::Object(&[Kind::ServiceAccount], on_account), each_association!(on_association)],
};

/// How sure it is that an association is in the ServiceAccount's cluster. None if it is in another.
fn is_here(input: &CheckInput<'_>, cluster: Option<&str>) -> Option<Certainty> {
    let answer = is_same_cluster(input.context.settings.cluster_name.as_deref(), cluster);
    (answer != Answer::No).then(|| Certainty::proven_if(answer == Answer::Yes, Doubt::Context))
}

fn on_account(input: &CheckInput<'_>, findings: &mut Findings) {
    let account = input.object;
    let Some(node) = account.annotations.and_then(|annotations| annotations.given(ROLE_ARN)) else { return };
    let all = input.context.index::<Associations>().of(account.namespace(), account.name());
    let here = all.iter().filter_map(|each| Some((each, is_here(input, each.cluster.as_deref())?)));
    let is_same = |each: &Associated| each.role.as_deref() == node.as_str();
    // Overlays may hold one association for each environment, and one that agrees is then the one that is meant.
    let Some((association, certainty)) = here.min_by_key(|(each, _)| !is_same(each)) else { return };
    let cluster = association.cluster.as_ref().map(|name| format!(" in the cluster `{name}`")).unwrap_or_default();
    let role = association.role.as_ref().map_or_else(|| "its own role".to_owned(), |role| format!("`{role}`"));
    findings
        .at(node, format!("a Pod Identity association{cluster} gives these pods {role}, and overrides this annotation"))
        .help("remove the annotation, or the association")
        .rests_on(account.metadata.get("name"))
        .certainty(certainty)
        .severity(if is_same(association) { Severity::Note } else { Severity::Warning });
}

/// The ServiceAccount is not admitted again when an association comes, so its author is told too.
fn on_association(input: &CheckInput<'_>, association: Association<'_>, findings: &mut Findings) {
    let (namespace, name) = (association.namespace(), association.service_account());
    let ([role, target], certainty) = (association.chain(), is_here(input, known_text(association.cluster())));
    let (Some(field), Some(certainty)) = (target.or(role), certainty) else { return };
    let accounts = input.context.named(Kind::ServiceAccount, name).filter(|account| account.namespace() == namespace);
    let annotated: Vec<_> =
        accounts.filter_map(|account| input.final_text(account.annotations.get(ROLE_ARN))).collect();
    if let Some(lost) = annotated.first().filter(|_| !namespace.is_empty())
        && field.arn().is_some_and(|arn| !annotated.contains(&arn))
    {
        findings
            .at(
                field.node,
                format!("the pods of `{namespace}/{name}` get this role in place of their annotated `{lost}`"),
            )
            .help(format!("if that is meant, remove `{ROLE_ARN}` from the ServiceAccount"))
            .certainty(certainty);
    }
}
