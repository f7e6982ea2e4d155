use super::input::UpdaterInput;
use crate::checks::reference::{IMAGE_UPDATER, IMAGE_UPDATER_0};
use crate::checks::{Check, Findings, Visit};
use crate::document::Lookup;
use crate::finding::{Certainty, Doubt, Severity};
use crate::model::Tool;
use crate::model::Version;
use crate::model::image_updater::Setting;

pub const CHECK: Check = Check {
    name: "image-updater/unsupported-source",
    severity: Severity::Error,
    since: Version(0, 2),
    summary: "Image Updater cannot change the images of this kind of source.",
    explanation: "\
Image Updater sets Helm parameters or Kustomize images. It skips an Application that renders a plain directory, and
before 1.3 one that uses a plugin or the source hydrator. With the method `git`, a `write-back-target` tells it the
tool, whatever the source says: `kustomization` does from 0.13 on, and `helmvalues` in 0.18 and since 1.1.",
    references: &[
        IMAGE_UPDATER_0.source("pkg/argocd/argocd.go", "getApplicationSourceType"),
        IMAGE_UPDATER.source("pkg/argocd/argocd.go", "getApplicationType"),
        IMAGE_UPDATER.source("pkg/argocd/argocd.go", "getApplicationSourceType"),
    ],
    example: "
  metadata:
    annotations:
      argocd-image-updater.argoproj.io/image-list: web=ghcr.io/acme/web
- spec: {source: {directory: {recurse: true}}}
+ spec: {source: {kustomize: {namePrefix: prod-}}}",
    visits: &[Visit::Updater(None, check)],
};

fn check(input: &UpdaterInput<'_, '_>, findings: &mut Findings) {
    for group in input.groups().filter(|group| !group.images.is_empty()) {
        if [Setting::Method, Setting::Target].iter().any(|&setting| input.is_pending(group.options.text(setting))) {
            continue;
        }
        let has_variables =
            || group.node.get("images").items().any(|image| image.get("manifestTargets").get("plugin").is_some());
        let mistake = input.in_application(group, |app| {
            let is_unforced =
                |version| matches!(Tool::in_version(group, app, version), Some(Tool::Directory | Tool::Plugin));
            let by_tool = match Tool::detected(app) {
                Some(Tool::Directory) => input.fails_in(is_unforced).map(|certainty| {
                    let help = "render it with Kustomize: add a `kustomization.yaml` and remove `directory`";
                    ("renders a plain directory", help, certainty)
                }),
                Some(Tool::Plugin) => {
                    let takes_plugins =
                        |version| version >= Version(1, 3) && (group.writes_to_git() || has_variables());
                    let help =
                        "write to Git with a `kustomization` or `helmvalues` target; 1.3 adds `manifestTargets.plugin`";
                    let certainty = input.fails_in(|version| is_unforced(version) && !takes_plugins(version));
                    certainty.map(|certainty| ("is rendered by a plugin", help, certainty))
                }
                _ => None,
            };
            by_tool.or_else(|| {
                app.spec.field("sourceHydrator")?;
                Some((
                    "uses the source hydrator",
                    "upgrade to 1.3 or later",
                    input.fails_in(|version| version < Version(1, 3))?,
                ))
            })
        });
        if let Some((cause, help, certainty)) = mistake {
            let outcome = if certainty == Certainty::Unknown(Doubt::Version) {
                "older versions of Image Updater skip it"
            } else {
                "Image Updater skips it"
            };
            input
                .at_group(findings, group, format!("the Application {cause}, so {outcome}"))
                .certainty(certainty)
                .certainty(Certainty::proven_if(!input.object.has_template_patch(), Doubt::Patch))
                .help(help);
        }
    }
}
