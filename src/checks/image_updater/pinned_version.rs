use super::input::UpdaterInput;
use crate::checks::reference::IMAGE_UPDATER_0;
use crate::checks::{Check, Findings, Visit};
use crate::finding::Severity;
use crate::grammar::image::tags::Strategy;
use crate::grammar::version_range::Range;
use crate::model::Version;

pub const CHECK: Check = Check {
    name: "image-updater/pinned-version",
    severity: Severity::Note,
    since: Version(0, 1),
    summary: "The version range admits exactly one version.",
    explanation: "\
Under `semver` a full version such as `1.2.3` is not a starting point. It matches only itself, so the image never
moves on.",
    references: &[IMAGE_UPDATER_0.source("registry-scanner/pkg/image/version.go", "GetNewestVersionFromTags")],
    example: "
  metadata:
    annotations:
-     argocd-image-updater.argoproj.io/image-list: web=ghcr.io/acme/web:1.2.3
+     argocd-image-updater.argoproj.io/image-list: web=ghcr.io/acme/web:~1.2.3",
    visits: &[Visit::Updater(None, check)],
};

fn check(input: &UpdaterInput<'_, '_>, findings: &mut Findings) {
    for image in input.images().filter(|image| image.strategy() == Some(Strategy::Semver)) {
        let tag = image.reference.tag;
        if !tag.starts_with(['~', '^']) && Range::parse(tag).is_ok_and(|range| range.is_exact()) {
            let version = tag.trim_start_matches('=');
            let help = format!("write `~{version}` to follow patches, or `^{version}` for minor versions too");
            input
                .at_image(findings, image, format!("`{tag}` matches only itself, so no newer image is taken"))
                .help(help);
        }
    }
}
