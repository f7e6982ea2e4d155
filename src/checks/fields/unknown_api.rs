use crate::checks::reference::{ARGO_CD, CLI_RUNTIME};
use crate::checks::{Check, CheckInput, Findings, Visit};
use crate::document::nearest;
use crate::finding::Severity;
use crate::model::{Kind, Stage, Version};

pub const CHECK: Check = Check {
    name: "fields/unknown-api",
    severity: Severity::Warning,
    since: Version(0, 1),
    summary: "An object is nearly of a kind that argogate validates, but its `apiVersion` or `kind` is misspelt.",
    explanation: "Application, ApplicationSet and AppProject are all in `argoproj.io/v1alpha1`. Under any other name \
        Kubernetes finds no such kind, and no other check takes the object for what it is meant to be.",
    references: &[
        CLI_RUNTIME.source("pkg/resource/mapper.go", "infoForData"),
        ARGO_CD.source("manifests/crds/application-crd.yaml", "v1alpha1"),
    ],
    example: "
- apiVersion: argoproj.io/v1
+ apiVersion: argoproj.io/v1alpha1
  kind: AppProject
  metadata: {name: shop}",
    visits: &[Visit::Object(
        &[
            Kind::Application,
            Kind::ApplicationSet,
            Kind::AppProject,
            Kind::ImageUpdater,
            Kind::ServiceAccount,
            Kind::Other,
        ],
        check,
    )],
};

const TYPES: [(&str, &str); 5] = [
    ("argoproj.io/v1alpha1", "Application"),
    ("argoproj.io/v1alpha1", "ApplicationSet"),
    ("argoproj.io/v1alpha1", "AppProject"),
    ("argocd-image-updater.argoproj.io/v1alpha1", "ImageUpdater"),
    ("v1", "ServiceAccount"),
];

fn check(input: &CheckInput<'_>, findings: &mut Findings) {
    if input.stage == Stage::Cluster {
        return;
    }
    let object = input.object;
    let (api_version, kind) = (object.api_version(), object.kind_name());
    if TYPES.contains(&(api_version, kind)) || input.is_pending(api_version) {
        return;
    }
    let (key, meant) = match TYPES.into_iter().find(|&(_, known)| known == kind) {
        Some((own, _)) if is_near(api_version, own) => ("apiVersion", Some(own)),
        Some(_) => return,
        None if kind.ends_with("List") => ("kind", None),
        None => {
            let kinds = TYPES.into_iter().filter(|&(own, _)| own == api_version).map(|(_, kind)| kind);
            ("kind", nearest(kind, kinds))
        }
    };
    if meant.is_none() && kind.is_ascii() {
        return;
    }
    let Some(node) = object.node.get(key) else { return };
    let finding = findings.at(node, format!("Kubernetes has no `{kind}` in `{api_version}`, and refuses the object"));
    match meant {
        Some(meant) => finding.suggest_value(node, meant),
        None => finding.help("a kind has only ASCII letters and digits"),
    };
}

/// Whether `api_version` is a slip for `own`. Other projects have an `Application` too, as in `app.k8s.io`.
fn is_near(api_version: &str, own: &str) -> bool {
    let group = api_version.split_once('/').map_or("", |(group, _)| group);
    match own.split_once('/') {
        None => matches!(group, "" | "core" | "apps" | "rbac.authorization.k8s.io"),
        Some((own_group, _)) => {
            [own_group, "argoproj.io", "argoproject.io", "argocd.argoproj.io"].contains(&group)
                || nearest(group, [own_group]).is_some()
        }
    }
}
