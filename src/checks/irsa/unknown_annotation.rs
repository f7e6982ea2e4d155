use super::invalid_value::AWS;
use crate::checks::identity::{ACCOUNTS_AND_WORKLOADS, unknown_key};
use crate::checks::reference::EKS_WEBHOOK;
use crate::checks::{Check, Visit};
use crate::finding::Severity;
use crate::model::Version;

pub const CHECK: Check = Check {
    name: "irsa/unknown-annotation",
    severity: Severity::Warning,
    since: Version(0, 1),
    summary: "An annotation is close to one of IRSA, but is not it.",
    explanation: "The pod identity webhook matches keys exactly and ignores the rest, so pods start with no role or \
        with the node's. In the name of a Helm parameter each dot of the key needs a backslash, and the \
        quotes that a shell needs must go.",
    references: &[
        EKS_WEBHOOK.source("pkg/cache/cache.go", "addSA"),
        EKS_WEBHOOK.source("pkg/annotations.go", "RoleARNAnnotation"),
    ],
    example: "
  kind: ServiceAccount
  metadata:
    annotations:
-     eks.amazon.com/role-arn: arn:aws:iam::111122223333:role/shop
+     eks.amazonaws.com/role-arn: arn:aws:iam::111122223333:role/shop",
    visits: &[Visit::Annotation(ACCOUNTS_AND_WORKLOADS, |_, found, findings| unknown_key(AWS, found, findings))],
};
