use rustc_hash::FxHashMap;

use super::input::UpdaterInput;
use crate::checks::reference::{IMAGE_UPDATER, IMAGE_UPDATER_0};
use crate::checks::{Check, Findings, Visit};
use crate::finding::Severity;
use crate::model::Tool;
use crate::model::Version;
use crate::model::image_updater::{Image, Setting};

pub const CHECK: Check = Check {
    name: "image-updater/shared-kustomize-image",
    severity: Severity::Warning,
    since: Version(0, 2),
    summary: "Two images are written into the same item of `kustomize.images`.",
    explanation: "\
Image Updater replaces each item whose image has the same name, whatever its registry, so only the last of two such
images is updated. Since 1.3 it keeps them apart if each has a `kustomize.image-name` of its own.",
    references: &[
        IMAGE_UPDATER_0.source("pkg/argocd/argocd.go", "SetKustomizeImage"),
        IMAGE_UPDATER.source("pkg/argocd/argocd.go", "SetKustomizeImage"),
    ],
    example: "
  metadata:
    annotations:
-     argocd-image-updater.argoproj.io/image-list: web=ghcr.io/acme/shop, api=quay.io/acme/shop
+     argocd-image-updater.argoproj.io/image-list: web=ghcr.io/acme/shop, api=quay.io/acme/shop-api
  spec: {source: {kustomize: {namePrefix: prod-}}}",
    visits: &[Visit::Updater(None, check)],
};

fn check(input: &UpdaterInput<'_, '_>, findings: &mut Findings) {
    for group in input.groups().filter(|group| group.images.len() > 1) {
        if input.in_application(group, |app| Tool::of(group, app).filter(|&tool| tool == Tool::Kustomize)).is_none() {
            continue;
        }
        let mut owners = FxHashMap::default();
        for image in input.images_of(group).filter(|image| image.reference.is_name_valid) {
            let first: &Image<'_> = owners.entry(image.reference.name).or_insert(image);
            let [own, other] = [image, first].map(|image| image.options.text(Setting::KustomizeName));
            if own == other && image.reference.registry == first.reference.registry {
                continue;
            }
            let are_named_apart = own != other && !own.is_empty() && !other.is_empty();
            if let Some(certainty) = input.fails_in(|version| version < Version(1, 3) || !are_named_apart) {
                let name = image.reference.name;
                let message = format!("an earlier image is named `{name}` too, and this one overwrites its update");
                input
                    .at_image(findings, image, message)
                    .certainty(certainty)
                    .help("rename one repository, or on 1.3 give each image its own `kustomize.image-name`");
            }
        }
    }
}
