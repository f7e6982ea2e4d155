use rustc_hash::FxHashSet;

use super::input::UpdaterInput;
use crate::checks::reference::IMAGE_UPDATER_0;
use crate::checks::{Check, Findings, Visit};
use crate::finding::Severity;
use crate::grammar::image::Reference;
use crate::model::Tool;
use crate::model::Version;
use crate::model::image_updater::Setting;

pub const CHECK: Check = Check {
    name: "image-updater/misread-image",
    severity: Severity::Warning,
    since: Version(0, 1),
    summary: "Image Updater reads an image under `library/` as a different image.",
    explanation: "\
Image Updater drops `library/` from the front of a name, but not when a range such as `~1.25` follows it. Then the
entry never equals the running image. It also writes the name without `library/`, which Kustomize does not match to the
manifests unless `kustomize.image-name` has the full name. Up to 1.3 it drops `library/` for registries other than
Docker Hub too, such as Harbor, and so looks up and writes the wrong repository.",
    references: &[
        IMAGE_UPDATER_0.source("registry-scanner/pkg/image/image.go", "NewFromIdentifier"),
        IMAGE_UPDATER_0.source("pkg/argocd/argocd.go", "SetKustomizeImage"),
    ],
    example: "
  metadata:
    annotations:
-     argocd-image-updater.argoproj.io/image-list: web=docker.io/library/nginx:~1.25
+     argocd-image-updater.argoproj.io/image-list: web=docker.io/library/nginx:1.25.x
+     argocd-image-updater.argoproj.io/web.kustomize.image-name: docker.io/library/nginx",
    visits: &[Visit::Updater(None, check)],
};

fn check(input: &UpdaterInput<'_, '_>, findings: &mut Findings) {
    if !input.config.images().any(|image| image.entry.image.contains("/library/")) {
        return;
    }
    let mut under_kustomize = FxHashSet::default();
    for group in input.groups() {
        if input.in_application(group, |app| Tool::of(group, app).filter(|&tool| tool == Tool::Kustomize)).is_some() {
            under_kustomize.extend(group.images.iter().map(|image| image.node.id()));
        }
    }
    for image in input.images() {
        let Reference { registry, name, lost_library, .. } = image.reference;
        let is_matched_otherwise = image.is_forced() || image.options.given(Setting::KustomizeName).is_some();
        if name.starts_with("library/") && !registry.is_empty() && !is_matched_otherwise {
            let message =
                format!("with this range `{name}` keeps its `library/`, so it never equals the running image");
            let help = "set `force-update`, or for Kustomize give the full name in `kustomize.image-name`";
            input.at_image(findings, image, message).help(help);
        } else if lost_library
            && under_kustomize.contains(&image.node.id())
            && image.options.given(Setting::KustomizeName).is_none()
            && let Some(certainty) = input.fails_in(|version| version <= Version(1, 3))
        {
            let message = format!("Image Updater writes `{name}` without `library/`, so Kustomize keeps the old tag");
            let help = "give the name that the manifests use in `kustomize.image-name`";
            input.at_image(findings, image, message).certainty(certainty).help(help);
        } else if lost_library
            && !matches!(registry, "" | "docker.io")
            && let Some(certainty) = input.fails_in(|version| version <= Version(1, 3))
        {
            let message = format!("Image Updater drops `library/`, so it looks up and writes `{registry}/{name}`");
            let help = "write a range such as `^1` and set `force-update`; `defaultns` corrects only the lookup";
            input.at_image(findings, image, message).severity(Severity::Note).certainty(certainty).help(help);
        }
    }
}
