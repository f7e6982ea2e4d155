use super::invalid_value::GKE;
use crate::checks::identity::{ANNOTATED_KINDS, misplaced};
use crate::checks::reference::GCP_SECRETS_DRIVER;
use crate::checks::{Check, Visit};
use crate::finding::Severity;
use crate::model::Version;

pub const CHECK: Check = Check {
    name: "gke/misplaced-annotation",
    severity: Severity::Warning,
    since: Version(0, 1),
    summary: "An annotation of GKE Workload Identity is not on a ServiceAccount.",
    explanation: "GKE reads these annotations from the pod's ServiceAccount alone. On a pod, a Deployment or a \
        Namespace, or as labels, they do nothing.",
    references: &[GCP_SECRETS_DRIVER.source("auth/auth.go", "Token")],
    example: "
- kind: Deployment
- spec:
-   template:
-     metadata:
-       annotations:
-         iam.gke.io/gcp-service-account: shop@example-project.iam.gserviceaccount.com
+ kind: ServiceAccount
+ metadata:
+   annotations:
+     iam.gke.io/gcp-service-account: shop@example-project.iam.gserviceaccount.com",
    visits: &[Visit::Annotation(ANNOTATED_KINDS, |input, found, findings| misplaced(GKE, input, found, findings))],
};
