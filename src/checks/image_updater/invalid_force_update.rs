use super::input::UpdaterInput;
use crate::checks::reference::{IMAGE_UPDATER, IMAGE_UPDATER_0};
use crate::checks::{Check, Findings, Visit};
use crate::finding::{Certainty, Fix, Safety, Severity};
use crate::grammar::go::parse_bool;
use crate::model::Version;
use crate::model::image_updater::Setting;

pub const CHECK: Check = Check {
    name: "image-updater/invalid-force-update",
    severity: Severity::Warning,
    since: Version(0, 1),
    summary: "`force-update` is not `true` or `false`.",
    explanation: "\
0.x takes only `true` for on, and all else for off. 1.1 and later also take `True` and `1`, but skip the whole
Application for a value such as `yes`.",
    references: &[
        IMAGE_UPDATER_0.source("registry-scanner/pkg/image/options.go", "HasForceUpdateOptionAnnotation"),
        IMAGE_UPDATER.source("pkg/argocd/annotations.go", "getCommonUpdateSettingsFromAnnotations"),
    ],
    example: r#"
  metadata:
    annotations:
      argocd-image-updater.argoproj.io/image-list: web=ghcr.io/acme/web
-     argocd-image-updater.argoproj.io/web.force-update: "yes"
+     argocd-image-updater.argoproj.io/web.force-update: "true""#,
    visits: &[Visit::Updater(Some(Setting::ForceUpdate), check)],
};

fn check(input: &UpdaterInput<'_, '_>, findings: &mut Findings) {
    for declared in input.values(Setting::ForceUpdate).filter(|declared| declared.value.node.as_str().is_some()) {
        let text = declared.value.text;
        let is_any = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
        let means_off = is_any(&["", "false", "no", "off"]);
        let (outcome, certainty) = match parse_bool(text) {
            Some(true) if text != "true" => ("0.x takes it for off", input.fails_in(|version| version < Version(1, 0))),
            Some(_) => continue,
            None if means_off => ("1.x skips this Application", input.fails_in(|version| version >= Version(1, 0))),
            None => ("0.x takes it for off, and 1.x skips this Application", Some(Certainty::Proven)),
        };
        let Some(certainty) = certainty else { continue };
        let meant = if means_off { Some("false") } else { is_any(&["true", "t", "1", "yes", "on"]).then_some("true") };
        input
            .at(findings, declared, format!("`{text}` is not `true` or `false`: Image Updater {outcome}"))
            .certainty(certainty)
            .help("write `\"true\"` or `\"false\"`")
            .fix(meant.map(|meant| Fix::replace(Safety::Safe, declared.value.node, meant)));
    }
}
