use super::invalid_value::AZURE;
use crate::checks::identity::{ANNOTATED_KINDS, misplaced};
use crate::checks::reference::AZURE_WEBHOOK;
use crate::checks::{Check, Visit};
use crate::finding::Severity;
use crate::model::Version;

pub const CHECK: Check = Check {
    name: "azure/misplaced-annotation",
    severity: Severity::Warning,
    since: Version(0, 1),
    summary: "A key of Azure Workload Identity stands where the webhook does not read it.",
    explanation: "`use` is a label of the pod. `client-id` and `tenant-id` are annotations of the ServiceAccount, \
        the proxy's settings and `skip-containers` are annotations of the pod, and the token's expiration \
        may be on either.",
    references: &[
        AZURE_WEBHOOK.source("pkg/webhook/webhook.go", "Handle"),
        AZURE_WEBHOOK.source("config/webhook/webhook_patch.yaml", "objectSelector"),
    ],
    example: r#"
  kind: Deployment
  spec:
    template:
      metadata:
-       annotations:
+       labels:
          azure.workload.identity/use: "true""#,
    visits: &[Visit::Annotation(ANNOTATED_KINDS, |input, found, findings| misplaced(AZURE, input, found, findings))],
};
