use super::invalid_value::AZURE;
use crate::checks::identity::{ACCOUNTS_AND_WORKLOADS, unknown_key};
use crate::checks::reference::AZURE_WEBHOOK;
use crate::checks::{Check, Visit};
use crate::finding::Severity;
use crate::model::Version;

pub const CHECK: Check = Check {
    name: "azure/unknown-annotation",
    severity: Severity::Warning,
    since: Version(0, 1),
    summary: "An annotation or a label is close to one of Azure Workload Identity, but is not it.",
    explanation: "The webhook matches keys exactly and ignores the rest. With `client-id` misspelt, pods start with \
        no `AZURE_CLIENT_ID`. In the name of a Helm parameter each dot of the key needs a backslash, and \
        the quotes that a shell needs must go.",
    references: &[
        AZURE_WEBHOOK.source("pkg/webhook/consts.go", "ClientIDAnnotation"),
        AZURE_WEBHOOK.source("pkg/webhook/webhook.go", "getClientID"),
    ],
    example: "
  kind: ServiceAccount
  metadata:
    annotations:
-     azure.workload.identity/client_id: 3f2b8c1e-5a47-4d90-b6e3-0c9d7a15e842
+     azure.workload.identity/client-id: 3f2b8c1e-5a47-4d90-b6e3-0c9d7a15e842",
    visits: &[Visit::Annotation(ACCOUNTS_AND_WORKLOADS, |_, found, findings| unknown_key(AZURE, found, findings))],
};
