use super::keys::{OF_APPLICATIONS, OF_RESOURCES, PREFIX};
use super::metadata::each_metadata;
use crate::checks::reference::ARGO_CD;
use crate::checks::{Check, CheckInput, Findings, Visit};
use crate::document::{Edit, Lookup, Node, Place};
use crate::finding::{Fix, Safety, Severity};
use crate::model::argocd::SECRET_TYPE;
use crate::model::{Kind, Version};

pub const CHECK: Check = Check {
    name: "argocd/misplaced-annotation",
    severity: Severity::Warning,
    since: Version(0, 1),
    summary: "One of Argo CD's keys stands where Argo CD does not look for it.",
    explanation: "Hooks, waves and options are read from the annotations of the resource itself, not from its labels or \
        its pod template. An ApplicationSet does not pass its own annotations on to its Applications. The type of a \
        repository or cluster Secret is the one key that must be a label.",
    references: &[
        ARGO_CD.source("gitops-engine/pkg/sync/resource/annotations.go", "GetAnnotationCSVs"),
        ARGO_CD.source("applicationset/controllers/template/template.go", "GetTempApplication"),
        ARGO_CD.source("util/db/secrets.go", "listSecretsByType"),
    ],
    example: "
  kind: Job
  metadata:
-   labels:
+   annotations:
      argocd.argoproj.io/hook: PreSync",
    visits: &[
        Visit::AnyObject(as_label),
        Visit::Object(&[Kind::Deployment, Kind::Workload], on_pod_template),
        Visit::Object(&[Kind::ApplicationSet], on_set),
        Visit::Object(&[Kind::Secret], on_secret),
    ],
};

fn among<'a>(map: Option<Node<'a>>, names: &'static [&str]) -> impl Iterator<Item = Node<'a>> {
    map.entries().under(PREFIX).filter(|(name, _)| names.contains(name)).map(|(_, node)| node)
}

fn as_label(input: &CheckInput<'_>, findings: &mut Findings) {
    each_metadata(input, |metadata| {
        let Some(holder) = metadata.node else { return };
        let labels = holder.get("labels");
        for node in among(labels, &OF_RESOURCES).chain(among(labels, &OF_APPLICATIONS)) {
            if metadata.annotations.get(node.key()).is_none() {
                report_move(node, "as a label", holder.place().child("annotations"), findings);
            }
        }
    });
}

fn on_pod_template(input: &CheckInput<'_>, findings: &mut Findings) {
    let spec = input.object.spec();
    let job = spec.get("jobTemplate");
    for template in [spec.get("template"), job, job.get("spec").get("template")] {
        for node in among(
            template.get("metadata").get("annotations"),
            &["hook", "hook-delete-policy", "sync-wave", "sync-options"],
        ) {
            if input.object.annotations.get(node.key()).is_none() {
                report_move(node, "in a workload's template", Place::new("/metadata/annotations"), findings);
            }
        }
    }
}

fn on_set(input: &CheckInput<'_>, findings: &mut Findings) {
    let passed_on = input.object.spec().get("template").get("metadata").get("annotations");
    for node in among(input.object.annotations, &OF_APPLICATIONS).filter(|node| passed_on.get(node.key()).is_none()) {
        report_move(node, "on an ApplicationSet", Place::new("/spec/template/metadata/annotations"), findings);
    }
}

fn on_secret(input: &CheckInput<'_>, findings: &mut Findings) {
    let secret = input.object;
    if let Some(node) = secret.annotations.get(SECRET_TYPE)
        && secret.labels().get(SECRET_TYPE).is_none()
    {
        report_move(node, "as an annotation", Place::new("/metadata/labels"), findings);
    }
}

fn report_move(node: Node<'_>, how: &str, home: Place, findings: &mut Findings) {
    let help = format!("move it to `{}`", home.field_path());
    let edit = Edit::Move { from: node.place(), to: home.child(node.key()) };
    findings.at_key(node, format!("Argo CD does not read `{}` {how}", node.key())).help_and_fix(Fix::new(
        Safety::Unsafe,
        help,
        vec![edit],
    ));
}
