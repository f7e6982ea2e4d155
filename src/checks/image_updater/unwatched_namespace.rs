use super::input::{UpdaterInput, certainty_of_known_version, known_versions};
use crate::checks::reference::IMAGE_UPDATER;
use crate::checks::{Check, Findings, Visit};
use crate::document::Lookup;
use crate::finding::Severity;
use crate::grammar::comma_separated;
use crate::model::Version;
use crate::model::image_updater::{Installation, Installations};

pub const CHECK: Check = Check {
    name: "image-updater/unwatched-namespace",
    severity: Severity::Warning,
    since: Version(0, 1),
    summary: "Image Updater does not look in this namespace.",
    explanation: "\
Up to 0.14 Image Updater lists the Applications of its own namespace, unless it has `--argocd-namespace` or uses
Argo CD's API. Since 1.2 it watches the ImageUpdaters of its own namespace, unless `watch.namespaces` names others
or is `*`. 0.x reads no ImageUpdater at all.",
    references: &[
        IMAGE_UPDATER.at("v0.14.0").source("pkg/argocd/argocd.go", "ListApplications"),
        IMAGE_UPDATER.source("cmd/run.go", "getCacheOptions"),
    ],
    example: "
  metadata:
    annotations:
      argocd-image-updater.argoproj.io/image-list: web=ghcr.io/acme/web
  ---
  kind: Deployment
  spec:
    template:
      spec:
        containers:
          - name: argocd-image-updater
            image: quay.io/argoprojlabs/argocd-image-updater:v0.14.0
- metadata: {namespace: tools}
+ metadata: {namespace: argocd}",
    visits: &[Visit::Updater(None, check)],
};

fn check(input: &UpdaterInput<'_, '_>, findings: &mut Findings) {
    let (object, context) = (input.object, input.context);
    if input.app.is_none()
        && let Some(version) = known_versions(context).last().filter(|&&newest| newest < Version(1, 0))
        && let Some(kind) = object.node.get("kind")
    {
        let message = format!("Image Updater {version} does not read ImageUpdater resources");
        findings
            .at(kind, message)
            .certainty(certainty_of_known_version(context))
            .help("upgrade it to 1.x, or annotate the Application");
        return;
    }
    let namespace = object.namespace();
    let installations = &context.index::<Installations>().all;
    if namespace.is_empty() || input.is_pending(namespace) || (input.app.is_some() && input.config.groups.is_empty()) {
        return;
    }
    let elsewhere = |installation: &Installation| {
        let version = context.settings.image_updater_version.or(installation.version())?;
        // 0.x lists Applications, and 1.x lists ImageUpdaters.
        if input.app.is_some() != (version < Version(1, 0)) {
            return None;
        }
        let watched = installation.watched(version)?;
        comma_separated(watched).all(|own| own != namespace).then(|| (version, watched.to_owned()))
    };
    let found = installations.iter().map(elsewhere).reduce(|first, other| other.and(first)).flatten();
    if let (Some((version, watched)), Some(node)) = (found, object.metadata.get("namespace")) {
        let help = match version {
            Version(0, ..15) => format!("install it in `{namespace}`, or give it `--argocd-namespace {namespace}`"),
            Version(0, _) => "remove its `--application-namespace`".to_owned(),
            _ => format!("add `{namespace}` to its `watch.namespaces`"),
        };
        findings
            .at(node, format!("Image Updater {version} looks only in `{watched}`, so it never sees this object"))
            .certainty(certainty_of_known_version(context))
            .help(help);
    }
}
