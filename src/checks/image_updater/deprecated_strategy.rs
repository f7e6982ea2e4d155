use super::input::UpdaterInput;
use crate::checks::reference::IMAGE_UPDATER_0;
use crate::checks::{Check, Findings, Visit};
use crate::finding::{Fix, Safety, Severity};
use crate::grammar::image::tags::Strategy;
use crate::model::Version;
use crate::model::image_updater::Setting;

pub const CHECK: Check = Check {
    name: "image-updater/deprecated-strategy",
    severity: Severity::Warning,
    since: Version(0, 1),
    summary: "The update strategy has a deprecated name.",
    explanation: "\
Since 0.13, `latest` is called `newest-build` and `name` is called `alphabetical`. `latest` has nothing to do with
the tag `latest`: it takes the image that was built last, whatever its tag. To follow a tag, use `digest` and write
the tag after the image.",
    references: &[IMAGE_UPDATER_0.source("registry-scanner/pkg/image/options.go", "ParseUpdateStrategy")],
    example: "
  metadata:
    annotations:
      argocd-image-updater.argoproj.io/image-list: web=ghcr.io/acme/web
-     argocd-image-updater.argoproj.io/web.update-strategy: latest
+     argocd-image-updater.argoproj.io/web.update-strategy: newest-build",
    visits: &[Visit::Updater(Some(Setting::Strategy), check)],
};

fn check(input: &UpdaterInput<'_, '_>, findings: &mut Findings) {
    for declared in input.values(Setting::Strategy) {
        let old = declared.value.text;
        let Some(strategy) = Strategy::renamed(old) else { continue };
        let Some(certainty) = input.fails_in(|version| version >= Version(0, 13)) else { continue };
        let new = strategy.name();
        let misreading =
            if strategy == Strategy::NewestBuild { "; to follow the tag `latest`, use `digest`" } else { "" };
        input
            .at(findings, declared, format!("the strategy `{old}` is the deprecated name of `{new}`"))
            .certainty(certainty)
            .help(format!("write `{new}`{misreading}"))
            .fix(Fix::replace(Safety::Safe, declared.value.node, new));
    }
}
