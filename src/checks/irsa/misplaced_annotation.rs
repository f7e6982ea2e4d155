use super::invalid_value::AWS;
use crate::checks::identity::{ANNOTATED_KINDS, misplaced};
use crate::checks::reference::EKS_WEBHOOK;
use crate::checks::{AppInput, Check, Findings, Visit};
use crate::document::Lookup;
use crate::finding::Severity;
use crate::model::Version;
use crate::model::identity::{self, Holder};

pub const CHECK: Check = Check {
    name: "irsa/misplaced-annotation",
    severity: Severity::Warning,
    since: Version(0, 1),
    summary: "An annotation of IRSA stands where the webhook does not read it.",
    explanation: "`role-arn`, `audience` and `sts-regional-endpoints` are read from the ServiceAccount, \
        `skip-containers` from the pod, and `token-expiration` from both. On a Deployment, a Namespace or \
        an Application, or as labels, they do nothing. A copy beside one that is in place is not reported.",
    references: &[
        EKS_WEBHOOK.source("pkg/cache/cache.go", "addSA"),
        EKS_WEBHOOK.source("pkg/handler/handler.go", "parsePodAnnotations"),
    ],
    example: "
- kind: Deployment
- spec:
-   template:
-     metadata:
-       annotations:
-         eks.amazonaws.com/role-arn: arn:aws:iam::111122223333:role/shop
+ kind: ServiceAccount
+ metadata:
+   annotations:
+     eks.amazonaws.com/role-arn: arn:aws:iam::111122223333:role/shop",
    visits: &[
        Visit::Annotation(ANNOTATED_KINDS, |input, found, findings| misplaced(AWS, input, found, findings)),
        Visit::Application(on_application),
    ],
};

fn on_application(input: &AppInput<'_>, findings: &mut Findings) {
    let of_namespace = input.app.spec.get("syncPolicy").get("managedNamespaceMetadata");
    for metadata in [input.app.metadata, of_namespace].into_iter().filter(Option::is_some) {
        identity::in_metadata(metadata, Holder::Other).for_each(|found| misplaced(AWS, input, &found, findings));
    }
}
