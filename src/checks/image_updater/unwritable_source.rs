use super::input::UpdaterInput;
use crate::checks::reference::IMAGE_UPDATER_0;
use crate::checks::{Check, Findings, Visit};
use crate::finding::{Certainty, Doubt, Severity};
use crate::grammar::image::write_back::{Branch, WriteBackTarget};
use crate::grammar::version_range::Range;
use crate::model::image_updater::{Setting, UpdateGroup, updated_source};
use crate::model::{Application, Version};

pub const CHECK: Check = Check {
    name: "image-updater/unwritable-source",
    severity: Severity::Error,
    since: Version(0, 1),
    summary: "The method is `git`, and the source is a chart repository or a fixed revision.",
    explanation: "\
Unless told otherwise, Image Updater clones the source's `repoURL` and pushes to its `targetRevision`. That fails
for a Helm repository, and for a tag, a commit or a range. Name the repository with `git-repository`, the branch
with `git-branch`, and for a chart a `helmvalues` target that the Application reads.",
    references: &[
        IMAGE_UPDATER_0.source("pkg/argocd/git.go", "commitChangesGit"),
        IMAGE_UPDATER_0.source("pkg/argocd/git.go", "getWriteBackBranch"),
        IMAGE_UPDATER_0.source("pkg/argocd/update.go", "parseGitConfig"),
    ],
    example: "
  metadata:
    annotations:
      argocd-image-updater.argoproj.io/image-list: web=ghcr.io/acme/web
      argocd-image-updater.argoproj.io/write-back-method: git
- spec: {source: {chart: shop}}
+ spec: {source: {targetRevision: main}}",
    visits: &[Visit::Updater(Some(Setting::Method), check)],
};

fn check(input: &UpdaterInput<'_, '_>, findings: &mut Findings) {
    for group in input.groups().filter(|group| group.writes_to_git()) {
        if let Some(mistake) = input.in_application(group, |app| mistake(input, group, app)) {
            let Mistake { message, help, severity, certainty } = mistake;
            input
                .at_setting(findings, group, Setting::Method, message)
                .severity(severity)
                .certainty(certainty)
                .help(help);
        }
    }
}

struct Mistake {
    message: String,
    help: &'static str,
    severity: Severity,
    certainty: Certainty,
}

fn mistake(input: &UpdaterInput<'_, '_>, group: &UpdateGroup<'_>, app: Application<'_>) -> Option<Mistake> {
    if app.object.has_template_patch() {
        return None;
    }
    let source = updated_source(app)?;
    let (repository, revision) = (group.options.text(Setting::Repository), source.target_revision());
    let branch = Branch::parse(group.options.text(Setting::Branch));
    let has_base = branch.is_none_or(|branch| !branch.base.is_empty());
    let has_target = branch.is_some_and(|branch| !branch.target.is_empty());
    let error = |message, help, certainty| Mistake { message, help, severity: Severity::Error, certainty };
    let name_the_branch = "name the branch to commit to";
    // Only the repository shows which branches exist.
    let unless_a_branch_exists = Certainty::Likely(Doubt::Context);
    if !source.chart().is_empty() && !input.is_pending(source.chart()) {
        return if repository.is_empty() {
            let message = format!("`{}` is a chart repository, so every commit to it fails", source.repo_url());
            Some(error(message, "name a Git repository, a branch, and a `helmvalues` target in it", Certainty::Proven))
        } else if group.target() == WriteBackTarget::Default {
            let message = "a chart from a Helm repository never reads the `.argocd-source-*.yaml` that is committed";
            let help = "set the target to `helmvalues:/<file>`, and list that file in `valueFiles`";
            Some(Mistake { severity: Severity::Warning, ..error(message.to_owned(), help, Certainty::Proven) })
        } else if has_base || app.sources().iter().any(|other| other.repo_url() == repository) {
            None
        } else {
            let message = format!("the chart's version `{revision}` is taken for the branch, so every commit fails");
            Some(error(message, name_the_branch, unless_a_branch_exists))
        };
    }
    if has_base || input.is_pending(revision) || !(repository.is_empty() || repository == source.repo_url()) {
        return None;
    }
    let (what, certainty) = if revision.len() == 40 && revision.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        // A target branch can start from a commit.
        if has_target {
            return None;
        }
        ("is a commit", Certainty::Proven)
    } else if revision.contains(['*', '^', '~', ' ']) && Range::parse(revision).is_ok() {
        // A target branch that exists already needs no base.
        ("is a range of tags", if has_target { unless_a_branch_exists } else { Certainty::Proven })
    } else if revision.starts_with("refs/") {
        ("is not the plain name of a branch", unless_a_branch_exists)
    } else if revision.contains('.') && Range::parse(revision).is_ok_and(|range| range.is_exact()) {
        ("looks like a tag", unless_a_branch_exists)
    } else {
        return None;
    };
    Some(error(format!("`{revision}` {what}, so there is no branch to push to"), name_the_branch, certainty))
}
