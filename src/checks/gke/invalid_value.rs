use crate::checks::identity::{ACCOUNTS_AND_WORKLOADS, Problem, Provider, invalid_value};
use crate::checks::reference::GCP_SECRETS_DRIVER;
use crate::checks::{Check, Visit};
use crate::finding::{Certainty, Doubt, Safety, Severity};
use crate::model::Version;
use crate::model::identity::Cloud;

pub const CHECK: Check = Check {
    name: "gke/invalid-value",
    severity: Severity::Error,
    since: Version(0, 1),
    summary: "An annotation of GKE Workload Identity has a value that cannot work.",
    explanation: "`gcp-service-account` takes the whole address of a Google service account. Anything else is \
        admitted, and the metadata server then refuses every request for a token. An address in another domain, or \
        the account's numeric ID, is only a warning, since other clients take those.",
    references: &[GCP_SECRETS_DRIVER.source("auth/auth.go", "Token")],
    example: "
  kind: ServiceAccount
  metadata:
    annotations:
-     iam.gke.io/gcp-service-account: shop@example-project
+     iam.gke.io/gcp-service-account: shop@example-project.iam.gserviceaccount.com",
    visits: &[Visit::Annotation(ACCOUNTS_AND_WORKLOADS, |input, found, findings| {
        invalid_value(GKE, input, found, findings)
    })],
};

const DOMAIN: &str = ".iam.gserviceaccount.com";

pub const GKE: Provider = Provider { cloud: Cloud::Google, problem };

fn problem(name: &str, value: &str) -> Option<Problem> {
    match name {
        "gcp-service-account" if !value.is_empty() && !is_address(value) => Some(address_problem(value)),
        "return-principal-id-as-email" if !matches!(value, "true" | "false") => {
            Some(Problem::new("is neither `true` nor `false`", "write `\"true\"`"))
        }
        "gcp-service-account-delegates" if serde_json::from_str::<Vec<String>>(value).is_err() => {
            Some(Problem::new("is no JSON list of strings", "write the addresses as `'[\"a\", \"b\"]'`"))
        }
        _ => None,
    }
}

/// Google documents no grammar, so this checks only the characters and the domain.
fn is_address(text: &str) -> bool {
    let is_word = |word: &str| !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c));
    text.split_once('@').is_some_and(|(name, host)| {
        let project = host.strip_suffix(DOMAIN);
        let is_builtin = ["appspot", "developer", "cloudbuild", "cloudservices"]
            .contains(&host.strip_suffix(".gserviceaccount.com").unwrap_or_default());
        is_word(name) && (project.is_some_and(is_word) || is_builtin)
    })
}

fn address_problem(value: &str) -> Problem {
    const CONSEQUENCE: &str = "is no address of a Google service account, so pods get no token";
    let bare = value.trim().trim_start_matches("serviceAccount:");
    let problem = match bare.split_once('@') {
        _ if is_address(bare) => Problem::corrected(CONSEQUENCE, Safety::Safe, bare.to_owned()),
        Some((_, project)) if !project.contains('.') => {
            Problem::corrected(CONSEQUENCE, Safety::Unsafe, format!("{bare}{DOMAIN}"))
        }
        _ => Problem::new(CONSEQUENCE, format!("write `<name>@<project>{DOMAIN}`")),
    };
    // Sovereign clouds have domains of their own, and whether GKE trims a value is not documented.
    let has_domain = bare.split_once('@').is_some_and(|(_, host)| host.contains('.'));
    // Google's Secret Manager driver hands the value to an API that also takes an account's numeric ID.
    let is_unique_id = value.bytes().all(|byte| byte.is_ascii_digit());
    let certainty = Certainty::proven_if(!has_domain && !is_unique_id, Doubt::Context);
    Problem { severity: Severity::Error, certainty, ..problem }
}
