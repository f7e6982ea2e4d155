use super::input::UpdaterInput;
use crate::checks::reference::{IMAGE_UPDATER, IMAGE_UPDATER_0};
use crate::checks::{Check, Findings, Visit};
use crate::finding::{Fix, Safety, Severity};
use crate::model::Version;
use crate::model::image_updater::{PREFIX, Setting};

pub const CHECK: Check = Check {
    name: "image-updater/deprecated-option",
    severity: Severity::Warning,
    since: Version(0, 1),
    summary: "`tag-match` is the deprecated name of `allow-tags`.",
    explanation: "\
0.x reads `tag-match` only when `allow-tags` is empty. 1.x does not read it at all, so after an upgrade every tag
is allowed.",
    references: &[
        IMAGE_UPDATER_0.source("registry-scanner/pkg/image/options.go", "GetParameterMatch"),
        IMAGE_UPDATER.source("pkg/argocd/annotations.go", "getCommonUpdateSettingsFromAnnotations"),
    ],
    example: "
  metadata:
    annotations:
      argocd-image-updater.argoproj.io/image-list: web=ghcr.io/acme/web
-     argocd-image-updater.argoproj.io/web.tag-match: regexp:^v1
+     argocd-image-updater.argoproj.io/web.allow-tags: regexp:^v1",
    visits: &[Visit::Updater(Some(Setting::TagMatch), check)],
};

fn check(input: &UpdaterInput<'_, '_>, findings: &mut Findings) {
    let is_overridden =
        input.config.groups.first().is_some_and(|group| group.options.given(Setting::AllowTags).is_some());
    for declared in input.config.declared.iter().filter(|declared| declared.setting == Setting::TagMatch) {
        let new = format!("{}.allow-tags", declared.alias);
        let safety = if is_overridden { Safety::Unsafe } else { Safety::Safe };
        findings
            .at_key(declared.value.node, "`tag-match` is deprecated, and Image Updater 1.x ignores it")
            .help(format!("write `{new}`"))
            .fix(Fix::rename(safety, declared.value.node, &format!("{PREFIX}{new}")));
    }
}
