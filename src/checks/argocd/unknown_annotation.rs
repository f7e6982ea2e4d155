use super::keys::{self, PREFIX};
use super::metadata::each_metadata;
use crate::checks::reference::ARGO_CD;
use crate::checks::{Check, CheckInput, Findings, Visit};
use crate::document::{Lookup, Node};
use crate::finding::Severity;
use crate::model::Version;

pub const CHECK: Check = Check {
    name: "argocd/unknown-annotation",
    severity: Severity::Warning,
    since: Version(0, 1),
    summary: "An annotation looks like one of Argo CD's, but is not.",
    explanation: "Argo CD ignores keys that it does not know, under `argocd.argoproj.io/` or any other prefix. The key \
        may belong to a newer release; more often it is misspelt.",
    references: &[
        ARGO_CD.source("docs/user-guide/annotations-and-labels.md", "Annotations"),
        ARGO_CD.source("gitops-engine/pkg/sync/common/types.go", "AnnotationSyncWave"),
    ],
    example: "
  metadata:
    annotations:
-     argocd.argoproj.io/sync-waves: '2'
+     argocd.argoproj.io/sync-wave: '2'",
    visits: &[Visit::AnyObject(check)],
};

fn check(input: &CheckInput<'_>, findings: &mut Findings) {
    each_metadata(input, |metadata| {
        for (key, node) in metadata.annotations.entries().outside("argocd-image-updater.") {
            let meant = match key.strip_prefix(PREFIX) {
                Some(name) if keys::is_known(name) => continue,
                Some(name) => keys::meant(name),
                None if key.starts_with(['a', 'A']) => {
                    let Some(name) = keys::under_wrong_prefix(key) else { continue };
                    Some(name)
                }
                None => continue,
            };
            report_key(node, meant, findings);
        }
        // People choose labels of their own under this prefix, so only a misspelt `secret-type` is reported.
        for (key, node) in metadata.node.get("labels").entries().filter(|(key, _)| key.starts_with("argo")) {
            let meant = match key.strip_prefix(PREFIX) {
                Some(name) if keys::is_known(name) => continue,
                Some(name) => keys::meant(name),
                None => keys::under_wrong_prefix(key),
            };
            if meant == Some("secret-type") {
                report_key(node, meant, findings);
            }
        }
    });
}

fn report_key(node: Node<'_>, meant: Option<&str>, findings: &mut Findings) {
    let finding = findings.at_key(node, format!("Argo CD does not know `{}`, and ignores it", node.key()));
    match meant.map(|name| format!("{PREFIX}{name}")) {
        Some(key) => finding.suggest_key(node, &key),
        None if node.key().contains("finalizer") => finding.help("list the finalizer in `metadata.finalizers`"),
        None => finding.help("remove it, unless a newer Argo CD or another tool reads it"),
    };
}
