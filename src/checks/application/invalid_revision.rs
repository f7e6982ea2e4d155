use super::text::text_at;
use crate::checks::reference::ARGO_CD;
use crate::checks::{AppInput, Check, Findings, Visit};
use crate::finding::{Certainty, Doubt, Fix, Safety, Severity};
use crate::grammar::git_ref;
use crate::grammar::version_range::Range;
use crate::model::{Source, Version};

pub const CHECK: Check = Check {
    name: "application/invalid-revision",
    severity: Severity::Error,
    since: Version(0, 2),
    summary: "A Git source's `targetRevision` cannot name a branch, a tag or a range, or is a name that only a clone has.",
    explanation: "Argo CD looks the revision up among the server's own branches and tags, with its case. The server has \
        no `origin/main`. The text is not trimmed, and Git's expressions, such as `HEAD~1`, are not evaluated.",
    references: &[ARGO_CD.source("util/git/client.go", "lsRemote")],
    example: "
  spec:
-   source: {targetRevision: origin/main}
+   source: {targetRevision: main}",
    visits: &[Visit::Source(check)],
};

fn check<'a>(input: &AppInput<'a>, source: Source<'a>, findings: &mut Findings) {
    let Some((node, revision)) = text_at(source.node, "targetRevision") else { return };
    if !source.chart().is_empty() || source.repo_url().starts_with("oci://") {
        return;
    }
    let short = || revision.trim_start_matches("refs/").trim_start_matches("remotes/");
    let meant = match revision.contains('/').then(short).and_then(|short| short.strip_prefix("origin/")) {
        Some(branch) => branch,
        None if revision.eq_ignore_ascii_case("HEAD") => "HEAD",
        None => revision,
    };
    if meant != revision {
        findings
            .at(node, format!("Argo CD cannot resolve `{revision}`, unless a branch or a tag has that very name"))
            .help_and_fix(Fix::replace(Safety::Unsafe, node, meant))
            .severity(Severity::Warning)
            .likely(Doubt::Context);
    } else if let Some(mistake) = git_ref::mistake(revision)
        && Range::parse(revision).is_err()
    {
        let finding =
            findings.at(node, format!("no branch or tag has {mistake}, so Argo CD cannot resolve `{revision}`"));
        // Releases differ in what they take for a range of tags.
        let is_like_range = revision
            .trim_start_matches(|c: char| !c.is_alphanumeric() || c == 'v')
            .starts_with(|c: char| c.is_ascii_digit());
        finding.certainty(Certainty::proven_if(!is_like_range, Doubt::Version).and(input.certainty_of(revision)));
        if input.is_pending(source.repo_url()) {
            finding.likely(Doubt::Placeholder);
        }
        if git_ref::mistake(revision.trim()).is_none() {
            finding.help_and_fix(Fix::replace(Safety::Unsafe, node, revision.trim()));
        } else {
            finding.help("write a branch, a tag, a commit, or a range of tags such as `1.2.*`");
        }
    }
}
