use super::input::UpdaterInput;
use crate::checks::reference::{IMAGE_UPDATER, IMAGE_UPDATER_0};
use crate::checks::{Check, Findings, Visit};
use crate::finding::Severity;
use crate::model::Tool;
use crate::model::Version;
use crate::model::image_updater::Setting;

pub const CHECK: Check = Check {
    name: "image-updater/option-for-other-tool",
    severity: Severity::Warning,
    since: Version(0, 1),
    summary: "An image has options for a tool that does not render it.",
    explanation: "\
On a Kustomize source the `helm.*` options are ignored. Since 1.1, an alias that has both `helm.*` and
`kustomize.image-name` makes Image Updater skip the whole Application.",
    references: &[
        IMAGE_UPDATER_0.source("pkg/argocd/argocd.go", "SetKustomizeImage"),
        IMAGE_UPDATER.source("pkg/argocd/annotations.go", "getManifestTargetsFromAnnotations"),
    ],
    example: "
  metadata:
    annotations:
      argocd-image-updater.argoproj.io/image-list: web=ghcr.io/acme/web
-     argocd-image-updater.argoproj.io/web.helm.image-tag: image.tag
  spec: {source: {kustomize: {namePrefix: prod-}}}",
    visits: &[Visit::Updater(None, check)],
};

fn check(input: &UpdaterInput<'_, '_>, findings: &mut Findings) {
    for group in input.groups().filter(|group| group.images.iter().any(|image| image.helm_settings().next().is_some()))
    {
        let is_kustomize =
            input.in_application(group, |app| Tool::of(group, app).filter(|&tool| tool == Tool::Kustomize));
        for image in group.images.iter().filter(|image| image.helm_settings().next().is_some()) {
            let alias = image.alias();
            if is_kustomize.is_some() {
                let message =
                    format!("the image is written for Kustomize, so the Helm options of `{alias}` do nothing");
                input
                    .at_image(findings, image, message)
                    .despite_placeholder()
                    .help("remove them; Kustomize finds the image by its name");
            } else if image.options.given(Setting::KustomizeName).is_some()
                && let Some(certainty) = input.fails_in(|version| version >= Version(1, 0))
            {
                let message =
                    format!("`{alias}` has options for both Helm and Kustomize, which Image Updater 1.x refuses");
                input
                    .at_image(findings, image, message)
                    .despite_placeholder()
                    .certainty(certainty)
                    .help("keep those for the source's tool");
            }
        }
    }
}
