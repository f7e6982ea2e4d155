use super::input::UpdaterInput;
use crate::checks::reference::IMAGE_UPDATER_0;
use crate::checks::{Check, Findings, Visit};
use crate::finding::Severity;
use crate::grammar::image::tags::Strategy;
use crate::grammar::version_range::Range;
use crate::model::Version;
use crate::model::image_updater::Setting;

pub const CHECK: Check = Check {
    name: "image-updater/ignored-constraint",
    severity: Severity::Warning,
    since: Version(0, 1),
    summary: "The strategy ignores what follows the image, so any tag may be chosen.",
    explanation: "\
`newest-build` and `alphabetical` choose among all tags of the repository, whatever stands after the image's `:`.
Only `allow-tags` and `ignore-tags` narrow them.",
    references: &[IMAGE_UPDATER_0.source("registry-scanner/pkg/image/version.go", "GetNewestVersionFromTags")],
    example: "
  metadata:
    annotations:
-     argocd-image-updater.argoproj.io/image-list: web=ghcr.io/acme/web:staging-*
+     argocd-image-updater.argoproj.io/image-list: web=ghcr.io/acme/web
      argocd-image-updater.argoproj.io/web.update-strategy: newest-build
+     argocd-image-updater.argoproj.io/web.allow-tags: regexp:^staging-",
    visits: &[Visit::Updater(Some(Setting::Strategy), check)],
};

fn check(input: &UpdaterInput<'_, '_>, findings: &mut Findings) {
    for image in input.images().filter(|image| !image.reference.tag.is_empty() && image.allow_tags().is_empty()) {
        let Some(strategy @ (Strategy::NewestBuild | Strategy::Alphabetical)) = image.strategy() else { continue };
        let tag = image.reference.tag;
        // People copy the running image into the list, and mean nothing by its tag.
        let is_copied = tag == "latest" || Range::parse(tag).is_ok_and(|range| range.is_exact());
        input
            .at_image(findings, image, format!("`{}` ignores `{tag}` and chooses among all tags", strategy.name()))
            .severity(if is_copied { Severity::Note } else { Severity::Warning })
            .help("filter with `allow-tags: regexp:…`, or use `digest` for one tag and `semver` for a range");
    }
}
