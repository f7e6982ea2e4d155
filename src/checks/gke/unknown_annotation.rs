use super::invalid_value::GKE;
use crate::checks::identity::{ACCOUNTS_AND_WORKLOADS, unknown_key};
use crate::checks::reference::GCP_SECRETS_DRIVER;
use crate::checks::{Check, Visit};
use crate::finding::Severity;
use crate::model::Version;

pub const CHECK: Check = Check {
    name: "gke/unknown-annotation",
    severity: Severity::Warning,
    since: Version(0, 1),
    summary: "An annotation is close to one of GKE Workload Identity, but is not it.",
    explanation: "GKE matches keys exactly and ignores the rest, so the pod does not act as the Google service \
        account. In the name of a Helm parameter each dot of the key needs a backslash, and the quotes \
        that a shell needs must go.",
    references: &[GCP_SECRETS_DRIVER.source("auth/auth.go", "Token")],
    example: "
  kind: ServiceAccount
  metadata:
    annotations:
-     iam.gke.io/gcp-serviceaccount: shop@example-project.iam.gserviceaccount.com
+     iam.gke.io/gcp-service-account: shop@example-project.iam.gserviceaccount.com",
    visits: &[Visit::Annotation(ACCOUNTS_AND_WORKLOADS, |_, found, findings| unknown_key(GKE, found, findings))],
};
