use super::input::{MAX_FIXED_LIST_BYTES, UpdaterInput, replace_part};
use crate::checks::reference::IMAGE_UPDATER;
use crate::checks::{Check, Findings, Visit};
use crate::finding::{Safety, Severity};
use crate::grammar::image::is_tag;
use crate::grammar::image::tags::{Glob, Strategy};
use crate::model::Version;
use crate::model::image_updater::{Setting, SettingValue};

pub const CHECK: Check = Check {
    name: "image-updater/digest-without-tag",
    severity: Severity::Error,
    since: Version(0, 1),
    summary: "The strategy is `digest`, and the image has no tag that it could follow.",
    explanation: "\
`digest` follows one literal tag, which must be written after the image. No tag is assumed, not even `latest`, and
a range is not a tag. `ignore-tags` applies first, so it must not match that tag.",
    references: &[IMAGE_UPDATER.source("registry-scanner/pkg/registry/registry.go", "GetTags")],
    example: "
  metadata:
    annotations:
-     argocd-image-updater.argoproj.io/image-list: web=ghcr.io/acme/web
+     argocd-image-updater.argoproj.io/image-list: web=ghcr.io/acme/web:latest
      argocd-image-updater.argoproj.io/web.update-strategy: digest",
    visits: &[Visit::Updater(Some(Setting::Strategy), check)],
};

/// Many images may share one `ignore-tags`, so only this many of its globs are tried for each.
const MAX_GLOBS: usize = 32;

fn check(input: &UpdaterInput<'_, '_>, findings: &mut Findings) {
    for image in input.images().filter(|image| image.strategy() == Some(Strategy::Digest)) {
        let (text, tag) = (image.entry.image.trim(), image.reference.tag);
        let ignored = image.options.get(Setting::IgnoreTags).filter(|list| list.text.len() <= MAX_FIXED_LIST_BYTES);
        let mut globs = ignored.into_iter().flat_map(SettingValue::items).take(MAX_GLOBS).map(|(_, glob)| glob);
        if tag.is_empty() {
            let latest = format!("{}:latest", text.split('@').next().unwrap_or_default().trim_end_matches(':'));
            input
                .at_image(
                    findings,
                    image,
                    format!("`{text}` has no tag for `digest` to follow, so it is never updated"),
                )
                .help(format!("add the tag, as in `{latest}`"))
                .fix(replace_part(Safety::Unsafe, image.node, text, &latest));
        } else if !is_tag(tag) && !tag.contains('/') {
            let message = format!("`digest` follows one literal tag, and no tag can be named `{tag}`");
            input.at_image(findings, image, message).help("write a tag, or use the strategy `semver` for a range");
        } else if let Some(glob) = globs.find(|glob| Glob::parse(glob).is_some_and(|glob| glob.matches(tag))) {
            let message = format!("`{glob}` in `ignore-tags` removes `{tag}`, the one tag that `digest` follows");
            input.at_image(findings, image, message).severity(Severity::Warning).help("leave it out of `ignore-tags`");
        }
    }
}
