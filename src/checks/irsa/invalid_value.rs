use crate::checks::identity::{ACCOUNTS_AND_WORKLOADS, Problem, Provider, invalid_value};
use crate::checks::reference::EKS_WEBHOOK;
use crate::checks::{Check, Visit};
use crate::finding::{Safety, Severity};
use crate::grammar::go;
use crate::model::Version;
use crate::model::identity::Cloud;

pub const CHECK: Check = Check {
    name: "irsa/invalid-value",
    severity: Severity::Warning,
    since: Version(0, 1),
    summary: "An annotation of IRSA has a value that the webhook ignores or misreads.",
    explanation: "`sts-regional-endpoints` takes a boolean, `token-expiration` a number of seconds from 600, \
        `audience` one audience, and `skip-containers` names on one line, with only commas between them. \
        The webhook trims nothing and rejects nothing. In Helm's settings, a number or a boolean must also be \
        made a string.",
    references: &[
        EKS_WEBHOOK.source("pkg/cache/cache.go", "addSA"),
        EKS_WEBHOOK.source("pkg/handler/handler.go", "parsePodAnnotations"),
        EKS_WEBHOOK.source("pkg/handler/handler.go", "getContainersToSkip"),
    ],
    example: r#"
  kind: ServiceAccount
  metadata:
    annotations:
      eks.amazonaws.com/role-arn: arn:aws:iam::111122223333:role/shop
-     eks.amazonaws.com/token-expiration: 1h
+     eks.amazonaws.com/token-expiration: "3600""#,
    visits: &[Visit::Annotation(ACCOUNTS_AND_WORKLOADS, |input, found, findings| {
        invalid_value(AWS, input, found, findings)
    })],
};

pub const AWS: Provider = Provider { cloud: Cloud::Aws, problem };

fn problem(name: &str, value: &str) -> Option<Problem> {
    Some(match name {
        "sts-regional-endpoints" if go::parse_bool(value).is_none() => {
            const CONSEQUENCE: &str = "is no boolean, so it is ignored";
            match value.trim().to_ascii_lowercase().as_str() {
                "regional" | "true" | "yes" | "on" => Problem::corrected(CONSEQUENCE, Safety::Safe, "true".to_owned()),
                "legacy" | "false" | "no" | "off" => Problem::corrected(CONSEQUENCE, Safety::Safe, "false".to_owned()),
                _ => Problem::new(CONSEQUENCE, "write `\"true\"` or `\"false\"`"),
            }
        }
        "token-expiration" => expiration_problem(value)?,
        "audience" if value.is_empty() => Problem::new("replaces the default audience", "remove the annotation"),
        "audience" if value.contains(',') => {
            Problem::new("is taken as one audience, comma and all", "write one audience")
        }
        "audience" if value.trim() != value => {
            Problem::corrected("has white space that stays in the token", Safety::Safe, value.trim().to_owned())
        }
        "skip-containers" if !is_list_of_names(value) => {
            let words = value.split(|c: char| c.is_whitespace() || ",;[]\"'".contains(c));
            let names: Vec<_> = words.filter(|name| !matches!(*name, "" | "-")).collect();
            Problem::corrected(
                "is split at commas only and not trimmed, so a container keeps the role",
                Safety::Safe,
                names.join(","),
            )
        }
        _ => return None,
    })
}

/// The webhook reads the first record of CSV, in which a name may stand in double quotes.
fn is_list_of_names(value: &str) -> bool {
    value.trim_matches(['\n', '\r']).split(',').all(|field| {
        let name = field.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(field);
        !name.contains(|c: char| c.is_whitespace() || ";[]\"'".contains(c))
    })
}

fn expiration_problem(value: &str) -> Option<Problem> {
    const IGNORED: &str = "is no whole number of seconds, so it is ignored";
    Some(match go::parse_int(value) {
        Some(..600) => Problem::corrected("the webhook raises to 600 seconds", Safety::Safe, "600".to_owned()),
        Some(86_401..) => Problem {
            severity: Severity::Note,
            ..Problem::new("is more than the 86400 seconds that EKS grants", "write at most `\"86400\"`")
        },
        Some(_) => return None,
        None => match go::parse_int(value.trim()).or_else(|| Some(go::parse_duration(value)? / 1_000_000_000)) {
            Some(seconds) => Problem::corrected(IGNORED, Safety::Safe, seconds.to_string()),
            None => Problem::new(IGNORED, "write seconds, such as `\"3600\"`"),
        },
    })
}
