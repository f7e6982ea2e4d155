use rustc_hash::FxHashMap;

use super::input::UpdaterInput;
use crate::checks::reference::IMAGE_UPDATER_0;
use crate::checks::{Check, Findings, Visit};
use crate::finding::Severity;
use crate::model::Tool;
use crate::model::Version;
use crate::model::image_updater::{Image, Setting};

pub const CHECK: Check = Check {
    name: "image-updater/shared-helm-parameter",
    severity: Severity::Warning,
    since: Version(0, 1),
    summary: "Two images, or an image and its tag, are written into the same Helm parameter.",
    explanation: "\
Without `helm.*` options every image goes into `image.name` and `image.tag`. When two running images share a
parameter, the last overwrites the other, and a container gets the wrong image.",
    references: &[
        IMAGE_UPDATER_0.source("pkg/argocd/argocd.go", "SetHelmImage"),
        IMAGE_UPDATER_0.source("pkg/argocd/argocd.go", "mergeHelmParams"),
    ],
    example: "
  metadata:
    annotations:
      argocd-image-updater.argoproj.io/image-list: web=ghcr.io/acme/web, api=ghcr.io/acme/api
+     argocd-image-updater.argoproj.io/api.helm.image-name: api.image.repository
+     argocd-image-updater.argoproj.io/api.helm.image-tag: api.image.tag
  spec: {source: {chart: shop}}",
    visits: &[Visit::Updater(None, check)],
};

/// Real names are far shorter, and many images may share one.
const LONGEST_PARAMETER: usize = 512;

fn check(input: &UpdaterInput<'_, '_>, findings: &mut Findings) {
    for group in input.groups() {
        for image in &group.images {
            if let [name, tag] = parameters(image)
                && name == tag
                && image.options.given(Setting::HelmSpec).is_none()
            {
                let message =
                    format!("both the image's name and its tag go into `{name}`, so one overwrites the other");
                input
                    .at_image(findings, image, message)
                    .help("for a value that holds the whole image, use `helm.image-spec`");
            }
        }
        let is_helm = |app| (Tool::of(group, app) == Some(Tool::Helm)).then_some(());
        if group.images.len() < 2 || input.in_application(group, is_helm).is_none() {
            continue;
        }
        // Images that are released together often share a tag on purpose, so only the name's parameter counts.
        let mut owners = FxHashMap::default();
        for image in
            input.images_of(group).filter(|image| image.reference.is_name_valid && !input.is_pending(image.entry.text))
        {
            let [parameter, _] = parameters(image);
            let first: &mut &Image<'_> = owners.entry(parameter).or_insert(image);
            if (first.reference.registry, first.reference.name) != (image.reference.registry, image.reference.name) {
                let message = format!(
                    "`{}` goes into `{parameter}`, as an earlier image does, and overwrites it",
                    image.entry.text
                );
                input.at_image(findings, image, message).help("give each image the Helm values of its own");
            }
        }
    }
}

/// The parameters that receive the name and the tag.
fn parameters<'d>(image: &Image<'d>) -> [&'d str; 2] {
    [(Setting::HelmName, "image.name"), (Setting::HelmTag, "image.tag")].map(|(setting, default)| {
        let given = image.options.given(Setting::HelmSpec).or(image.options.given(setting));
        let name = given.map_or(default, |value| value.text);
        name.get(..LONGEST_PARAMETER).unwrap_or(name)
    })
}
