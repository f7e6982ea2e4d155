use super::input::UpdaterInput;
use crate::checks::reference::IMAGE_UPDATER_0;
use crate::checks::{Check, Findings, Visit};
use crate::document::nearest;
use crate::finding::Severity;
use crate::grammar::image::tags::Strategy;
use crate::model::Version;
use crate::model::image_updater::Setting;

pub const CHECK: Check = Check {
    name: "image-updater/unknown-strategy",
    severity: Severity::Warning,
    since: Version(0, 1),
    summary: "The update strategy is not one that Image Updater has.",
    explanation: "\
The strategies are `semver`, `newest-build`, `alphabetical` and `digest`. For any other name Image Updater logs a
warning and uses `semver`. Before 0.13 it does so for `newest-build` and `alphabetical` too.",
    references: &[IMAGE_UPDATER_0.source("registry-scanner/pkg/image/options.go", "ParseUpdateStrategy")],
    example: "
  metadata:
    annotations:
      argocd-image-updater.argoproj.io/image-list: web=ghcr.io/acme/web
-     argocd-image-updater.argoproj.io/web.update-strategy: newest
+     argocd-image-updater.argoproj.io/web.update-strategy: newest-build",
    visits: &[Visit::Updater(Some(Setting::Strategy), check)],
};

fn check(input: &UpdaterInput<'_, '_>, findings: &mut Findings) {
    for declared in input.values(Setting::Strategy).filter(|declared| !declared.value.text.is_empty()) {
        let name = declared.value.text;
        if Strategy::parse(name).is_none() {
            let finding = input.at(findings, declared, format!("`{name}` is not a strategy, so `semver` is used"));
            let known = Strategy::ALL.map(Strategy::name);
            let by_start = || known.into_iter().find(|own| own.get(..4).is_some_and(|start| name.starts_with(start)));
            match nearest(name, known).or_else(by_start) {
                Some(meant) => finding.suggest_value(declared.value.node, meant),
                None => finding.help("write `semver`, `newest-build`, `alphabetical` or `digest`"),
            };
        } else if matches!(name, "newest-build" | "alphabetical")
            && let Some(certainty) = input.fails_in(|version| version < Version(0, 13))
        {
            let old = if name == "alphabetical" { "name" } else { "latest" };
            let message = format!("Image Updater knows `{name}` only since 0.13, so `semver` is used");
            input.at(findings, declared, message).certainty(certainty).help(format!("upgrade it, or write `{old}`"));
        }
    }
}
