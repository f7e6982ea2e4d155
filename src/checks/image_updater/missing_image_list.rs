use super::input::UpdaterInput;
use crate::checks::reference::{IMAGE_UPDATER, IMAGE_UPDATER_0};
use crate::checks::{Check, Findings, Visit};
use crate::finding::Severity;
use crate::model::Version;
use crate::model::image_updater::PREFIX;

pub const CHECK: Check = Check {
    name: "image-updater/missing-image-list",
    severity: Severity::Warning,
    since: Version(0, 1),
    summary: "An Application has options for Image Updater, but lists no image.",
    explanation: "\
`image-list` is what makes Image Updater look at an Application. Without it every other annotation is ignored.",
    references: &[
        IMAGE_UPDATER_0.source("pkg/argocd/argocd.go", "FilterApplicationsForUpdate"),
        IMAGE_UPDATER.source("pkg/argocd/annotations.go", "getImagesFromAnnotations"),
    ],
    example: "
  metadata:
    annotations:
+     argocd-image-updater.argoproj.io/image-list: web=ghcr.io/acme/web
      argocd-image-updater.argoproj.io/update-strategy: newest-build",
    visits: &[Visit::Updater(None, check)],
};

fn check(input: &UpdaterInput<'_, '_>, findings: &mut Findings) {
    let Some(first) = input.config.declared.first() else { return };
    if input.app.is_some() && input.config.images().next().is_none() && !input.is_partial() {
        findings
            .at_key(first.value.node, "no `image-list` names an image, so Image Updater passes over this Application")
            .with_value("")
            .help(format!("add `{PREFIX}image-list: <alias>=<image>`"));
    }
}
