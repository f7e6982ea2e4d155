use super::input::UpdaterInput;
use crate::checks::reference::IMAGE_UPDATER_0;
use crate::checks::{Check, Findings, Visit};
use crate::finding::Severity;
use crate::grammar::image::is_tag;
use crate::grammar::image::tags::Strategy;
use crate::grammar::version_range::Range;
use crate::model::Version;

pub const CHECK: Check = Check {
    name: "image-updater/invalid-constraint",
    severity: Severity::Error,
    since: Version(0, 1),
    summary: "The strategy is `semver`, and what follows the image is not a version range.",
    explanation: "\
Under `semver`, the default strategy, the text after the image's `:` is a range such as `1.x`, `~1.2` or `>=1.2
<2`. With a tag such as `latest` or `main` there, every cycle ends in an error. To follow one tag, use the strategy
`digest`.",
    references: &[IMAGE_UPDATER_0.source("registry-scanner/pkg/image/version.go", "GetNewestVersionFromTags")],
    example: "
  metadata:
    annotations:
      argocd-image-updater.argoproj.io/image-list: web=ghcr.io/acme/web:main
+     argocd-image-updater.argoproj.io/web.update-strategy: digest",
    visits: &[Visit::Updater(None, check)],
};

fn check(input: &UpdaterInput<'_, '_>, findings: &mut Findings) {
    for image in input.images().filter(|image| image.strategy() == Some(Strategy::Semver)) {
        let tag = image.reference.tag;
        // `invalid-image` reports a tag that holds the rest of a misread entry.
        if tag.is_empty() || tag.contains('/') {
            continue;
        }
        let Err(error) = Range::parse(tag) else { continue };
        let (cause, help) = if is_tag(tag) {
            (
                String::new(),
                format!("to follow the tag `{tag}`, set the strategy to `digest`; else write a range such as `1.x`"),
            )
        } else {
            (
                format!(" ({error})"),
                "write a range such as `1.x` or `>=1.2 <2`; a pattern belongs in `allow-tags`".to_owned(),
            )
        };
        let message =
            format!("`{tag}` is not a version range{cause}, so the strategy `semver` never updates this image");
        input.at_image(findings, image, message).help(help);
    }
}
