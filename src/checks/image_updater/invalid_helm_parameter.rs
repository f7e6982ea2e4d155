use super::input::UpdaterInput;
use crate::checks::reference::IMAGE_UPDATER_0;
use crate::checks::{Check, Findings, Visit};
use crate::finding::{Fix, Safety, Severity};
use crate::grammar::image::Reference;
use crate::grammar::version_range::Range;
use crate::model::Version;
use crate::model::image_updater::Setting;

pub const CHECK: Check = Check {
    name: "image-updater/invalid-helm-parameter",
    severity: Severity::Warning,
    since: Version(0, 1),
    summary: "A `helm.*` option does not name a value of the chart.",
    explanation: "\
`helm.image-name`, `helm.image-tag` and `helm.image-spec` name the Helm parameters that receive the image, as
`--set` would: `image.repository`, `image.tag`. Given anything else, Image Updater reports success and sets a
parameter that the chart never reads. If only `helm.image-name` is wrong, the new tag is still deployed, with the image
name that the chart already has.",
    references: &[IMAGE_UPDATER_0.source("pkg/argocd/argocd.go", "SetHelmImage")],
    example: "
  metadata:
    annotations:
      argocd-image-updater.argoproj.io/image-list: web=ghcr.io/acme/web
-     argocd-image-updater.argoproj.io/web.helm.image-name: ghcr.io/acme/web
+     argocd-image-updater.argoproj.io/web.helm.image-name: image.repository",
    visits: &[Visit::Updater(None, check)],
};

const USUAL_TAGS: [&str; 9] = ["latest", "main", "master", "dev", "develop", "staging", "stable", "prod", "production"];

fn check(input: &UpdaterInput<'_, '_>, findings: &mut Findings) {
    for declared in Setting::HELM.into_iter().flat_map(|setting| input.values(setting)) {
        let text = declared.value.text;
        let is_tag = declared.setting == Setting::HelmTag;
        let usual = if is_tag { "image.tag" } else { "image.repository" };
        let path = text.trim_start_matches('.');
        let path = path.strip_prefix("Values.").unwrap_or(path);
        let what = if text.contains(['/', ':']) && Reference::strict(text).is_some() {
            "an image"
        } else if is_tag
            && (USUAL_TAGS.contains(&text)
                || (text.bytes().any(|byte| byte.is_ascii_digit()) && Range::parse(text).is_ok()))
        {
            "a tag"
        } else if path != text {
            input
                .at(
                    findings,
                    declared,
                    format!("`{text}` is how a template reads a value, so the chart never sees this parameter"),
                )
                .help_and_fix(Fix::replace(Safety::Safe, declared.value.node, path));
            continue;
        } else {
            continue;
        };
        let lost =
            if declared.setting == Setting::HelmName { "gets only the new tag" } else { "never sees the update" };
        input
            .at(findings, declared, format!("`{text}` is {what}, not the name of a Helm value, so the chart {lost}"))
            .help(format!("write the path of the chart's value, such as `{usual}`"));
    }
}
