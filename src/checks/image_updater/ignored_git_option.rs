use super::input::UpdaterInput;
use crate::checks::reference::{IMAGE_UPDATER, IMAGE_UPDATER_0};
use crate::checks::{Check, Findings, Visit};
use crate::document::Lookup;
use crate::finding::{Certainty, Severity};
use crate::grammar::image::write_back::{Method, WriteBackTarget};
use crate::model::Tool;
use crate::model::Version;
use crate::model::image_updater::{Setting, UpdateGroup};

pub const CHECK: Check = Check {
    name: "image-updater/ignored-git-option",
    severity: Severity::Warning,
    since: Version(0, 1),
    summary: "A branch, repository or target is set, but nothing is written to Git.",
    explanation: "\
The default write-back method is `argocd`, which changes the Application in the cluster. Only the method `git` commits
to the branch, the repository and the target. But under any method 0.x takes a `kustomization` target to mean that the
source uses Kustomize, and 0.18 a `helmvalues` target that it uses Helm. If the source uses another tool, the update
breaks it.",
    references: &[
        IMAGE_UPDATER_0.source("pkg/argocd/update.go", "getWriteBackConfig"),
        IMAGE_UPDATER_0.source("pkg/argocd/argocd.go", "getApplicationSourceType"),
        IMAGE_UPDATER.source("pkg/argocd/argocd.go", "newWBCFromSettings"),
    ],
    example: "
  metadata:
    annotations:
      argocd-image-updater.argoproj.io/image-list: web=ghcr.io/acme/web
+     argocd-image-updater.argoproj.io/write-back-method: git
      argocd-image-updater.argoproj.io/git-branch: main",
    visits: &[Visit::Updater(None, check)],
};

fn check(input: &UpdaterInput<'_, '_>, findings: &mut Findings) {
    for group in input.groups().filter(|group| group.method() == Some(Method::ArgoCd)) {
        let help = "set the method to `git`, or remove the settings for Git";
        if let Some((block, certainty)) = wrong_block(input, group)
            && let Some(target) = group.options.given(Setting::Target)
        {
            let message = format!(
                "the write-back method is `argocd`, so Image Updater 0.x commits nothing and adds `{block}` to a source \
                 of another tool, which then fails to render"
            );
            findings.at_key(target.node, message).certainty(certainty).help(help);
            continue;
        }
        let given = Setting::GIT.into_iter().find_map(|setting| Some((setting, group.options.given(setting)?)));
        let Some((setting, value)) = given else { continue };
        let message = |name| format!("the write-back method is `argocd`, so nothing is committed as `{name}` asks");
        let finding = if input.app.is_some() {
            findings.at_key(value.node, message(setting.name()))
        } else {
            findings.at(group.node.get("namePattern").unwrap_or(group.node), message("gitConfig"))
        };
        // With an explicit `argocd`, a branch or a repository is only a leftover.
        let is_leftover = group.options.given(Setting::Method).is_some() && setting != Setting::Target;
        finding.severity(if is_leftover { Severity::Note } else { Severity::Warning }).help(help);
    }
}

/// The block that 0.x adds to the source because of the target, if the source uses another tool.
fn wrong_block(input: &UpdaterInput<'_, '_>, group: &UpdateGroup<'_>) -> Option<(&'static str, Certainty)> {
    let app = input.app?;
    let (tool, block, since) = match group.target() {
        WriteBackTarget::Kustomization(_) => (Tool::Kustomize, "kustomize", Version(0, 0)),
        WriteBackTarget::HelmValues(_) => (Tool::Helm, "helm", Version(0, 18)),
        _ => return None,
    };
    if Tool::detected(*app)? == tool || app.spec.field("sources").is_some() {
        return None;
    }
    let fails = |version| since <= version && version < Version(1, 0);
    input.fails_in(fails)?;
    Some((block, input.proven_in(fails)))
}
