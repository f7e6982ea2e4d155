use super::input::{UpdaterInput, replace_part};
use crate::checks::reference::IMAGE_UPDATER_0;
use crate::checks::{Check, Findings, Visit};
use crate::finding::{Safety, Severity};
use crate::model::Version;
use crate::model::image_updater::{Image, Setting};

pub const CHECK: Check = Check {
    name: "image-updater/invalid-platform",
    severity: Severity::Warning,
    since: Version(0, 1),
    summary: "An item of `platforms` is not `os/arch[/variant]`.",
    explanation: "\
Platforms are compared with those in the image as they are written, in lower case and with Go's names:
`linux/amd64`, `linux/arm64`, `linux/arm/v7`. With no platform that matches, `newest-build` and `digest` find no
tag. In 0.x that includes an empty annotation.",
    references: &[
        IMAGE_UPDATER_0.source("registry-scanner/pkg/image/options.go", "GetPlatformOptions"),
        IMAGE_UPDATER_0.source("registry-scanner/pkg/options/options.go", "WantsPlatform"),
    ],
    example: "
  metadata:
    annotations:
      argocd-image-updater.argoproj.io/image-list: web=ghcr.io/acme/web
-     argocd-image-updater.argoproj.io/web.platforms: arm64
+     argocd-image-updater.argoproj.io/web.platforms: linux/arm64",
    visits: &[Visit::Updater(Some(Setting::Platforms), check)],
};

fn check(input: &UpdaterInput<'_, '_>, findings: &mut Findings) {
    for node in input.images().filter_map(Image::empty_platforms) {
        if let Some(certainty) = input.fails_in(|version| version < Version(1, 0)) {
            findings
                .at(node, "Image Updater 0.x takes an empty `platforms` for a platform, which matches no image")
                .help("remove the annotation")
                .certainty(certainty);
        }
    }
    for (node, item) in input.items(Setting::Platforms) {
        let named = item.to_ascii_lowercase().replace("x86_64", "amd64").replace("aarch64", "arm64");
        let bare = named.strip_prefix("linux-").unwrap_or(&named);
        let meant = if bare.contains('/') { bare.to_owned() } else { format!("linux/{bare}") };
        let is_run_together = item.contains([' ', ';', ',']);
        if meant != item || is_run_together {
            let finding = findings.at_part(node, item, format!("`{item}` is not a platform, so it matches no image"));
            if is_run_together {
                finding.help("write one `os/arch` for each item");
            } else {
                finding.help(format!("did you mean `{meant}`?")).fix(replace_part(Safety::Unsafe, node, item, &meant));
            }
        }
    }
}
