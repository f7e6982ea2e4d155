use crate::checks::identity::{ACCOUNTS_AND_WORKLOADS, Problem, Provider, invalid_value};
use crate::checks::reference::AZURE_WEBHOOK;
use crate::checks::{Check, Visit};
use crate::finding::{Safety, Severity};
use crate::grammar::go;
use crate::model::Version;
use crate::model::identity::Cloud;

pub const CHECK: Check = Check {
    name: "azure/invalid-value",
    severity: Severity::Error,
    since: Version(0, 1),
    summary: "A key of Azure Workload Identity has a value that cannot work.",
    explanation: "The webhook refuses every pod whose token expiration is not a whole number from 3600 to 86400; a \
        pod's own annotation overrides its ServiceAccount's. It passes on a wrong `client-id` unchecked, takes only \
        `true` for `use`, splits `skip-containers` at semicolons, and injects the proxy whatever the value of \
        `inject-proxy-sidecar`.",
    references: &[
        AZURE_WEBHOOK.source("pkg/webhook/webhook.go", "getServiceAccountTokenExpiration"),
        AZURE_WEBHOOK.source("pkg/webhook/webhook.go", "getSkipContainers"),
        AZURE_WEBHOOK.source("pkg/webhook/webhook.go", "shouldInjectProxySidecar"),
    ],
    example: r#"
  kind: ServiceAccount
  metadata:
    annotations:
-     azure.workload.identity/service-account-token-expiration: 2h
+     azure.workload.identity/service-account-token-expiration: "7200""#,
    visits: &[Visit::Annotation(ACCOUNTS_AND_WORKLOADS, |input, found, findings| {
        invalid_value(AZURE, input, found, findings)
    })],
};

pub const AZURE: Provider = Provider { cloud: Cloud::Azure, problem };

fn problem(name: &str, value: &str) -> Option<Problem> {
    Some(match name {
        "use" if value != "true" && value != "false" => {
            Problem::corrected("is not exactly `true`, so nothing is injected", Safety::Unsafe, "true".to_owned())
        }
        "client-id" if !value.is_empty() && !is_guid(value) => {
            const CONSEQUENCE: &str = "is no GUID, so Microsoft Entra will not know the client";
            if is_guid(value.trim()) {
                Problem::corrected(CONSEQUENCE, Safety::Safe, value.trim().to_owned())
            } else {
                Problem::new(CONSEQUENCE, "write the identity's `clientId`, not its name or its resource ID")
            }
        }
        "tenant-id" if value.is_empty() => Problem::new("hides the webhook's default tenant", "remove the annotation"),
        "tenant-id" if !is_guid(value) && (!value.contains('.') || value.contains([' ', '/'])) => {
            Problem::new("is neither a GUID nor a tenant's domain", "write the directory's tenant ID")
        }
        "service-account-token-expiration" if !value.is_empty() => expiration_problem(value)?,
        "skip-containers" if value.contains(',') => {
            Problem::corrected("is one name, since only `;` separates names", Safety::Safe, value.replace(',', ";"))
        }
        "inject-proxy-sidecar" if go::parse_bool(value) == Some(false) => {
            Problem::new("still injects the proxy: the key alone turns it on", "remove the annotation")
        }
        "proxy-sidecar-port" if go::parse_int(value).is_none() => {
            Problem::new("is no number, so a pod with the proxy is refused", "write a port such as `\"8000\"`")
        }
        _ => return None,
    })
}

fn expiration_problem(value: &str) -> Option<Problem> {
    const CONSEQUENCE: &str = "is no number of seconds from 3600 to 86400, so the webhook refuses the pods";
    let is_in_range = |seconds: &i64| (3600..=86_400).contains(seconds);
    if go::parse_int(value).as_ref().is_some_and(is_in_range) {
        return None;
    }
    let problem = match go::parse_duration(value).map(|nanoseconds| nanoseconds / 1_000_000_000).filter(is_in_range) {
        Some(seconds) => Problem::corrected(CONSEQUENCE, Safety::Safe, seconds.to_string()),
        None => Problem::new(CONSEQUENCE, "write seconds, such as `\"3600\"`"),
    };
    Some(Problem { severity: Severity::Error, ..problem })
}

fn is_guid(text: &str) -> bool {
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12]) && text.chars().all(|c| c == '-' || c.is_ascii_hexdigit())
}
