use super::input::UpdaterInput;
use crate::checks::reference::{IMAGE_UPDATER, IMAGE_UPDATER_0};
use crate::checks::{Check, Findings, Visit};
use crate::finding::Severity;
use crate::grammar::image::is_tag;
use crate::grammar::image::tags::{AllowTags, Strategy};
use crate::grammar::version_range::Range;
use crate::model::Version;

pub const CHECK: Check = Check {
    name: "image-updater/filter-defeats-strategy",
    severity: Severity::Warning,
    since: Version(0, 1),
    summary: "`allow-tags` admits only tags that the strategy never picks.",
    explanation: "\
`allow-tags` applies first, and the strategy chooses among what is left. `semver`, the default, passes over every
tag that is not a version, such as `main-1a2b3c4`. `digest` needs its one tag to pass the filter.",
    references: &[
        IMAGE_UPDATER.source("registry-scanner/pkg/registry/registry.go", "GetTags"),
        IMAGE_UPDATER_0.source("registry-scanner/pkg/image/version.go", "GetNewestVersionFromTags"),
    ],
    example: "
  metadata:
    annotations:
      argocd-image-updater.argoproj.io/image-list: web=ghcr.io/acme/web
+     argocd-image-updater.argoproj.io/web.update-strategy: newest-build
      argocd-image-updater.argoproj.io/web.allow-tags: regexp:^main-",
    visits: &[Visit::Updater(None, check)],
};

/// Many images may share one filter, so longer filters are skipped to bound the work.
const LONGEST_FILTER: usize = 256;

const COMMIT_HASHES: [&str; 2] = ["[0-9a-f]{", "[a-f0-9]{"];

fn check(input: &UpdaterInput<'_, '_>, findings: &mut Findings) {
    for image in input.images().filter(|image| (1..=LONGEST_FILTER).contains(&image.allow_tags().len())) {
        let Some(AllowTags::Regexp(pattern)) = AllowTags::parse(image.allow_tags()) else { continue };
        let Some(anchored) = pattern.strip_prefix('^').filter(|rest| !rest.contains('|')) else { continue };
        let (start, tag) = (literal_start(anchored), image.reference.tag);
        let is_word = start.strip_prefix('v').unwrap_or(start).starts_with(|first: char| !first.is_ascii_digit());
        let is_hash = COMMIT_HASHES.iter().any(|hash| anchored.starts_with(hash));
        let (message, help) = match image.strategy() {
            Some(Strategy::Semver) if (is_word || is_hash) && (tag.is_empty() || Range::parse(tag).is_ok()) => (
                format!("`{pattern}` admits tags that are not versions, and the strategy `semver` passes over them"),
                "set the strategy to `newest-build`",
            ),
            Some(Strategy::Digest) if is_tag(tag) && !tag.starts_with(start) => (
                format!("`{pattern}` does not admit `{tag}`, the one tag that `digest` follows"),
                "remove the filter, or set the strategy to `newest-build`",
            ),
            _ => continue,
        };
        input.at_image(findings, image, message).help(help);
    }
}

/// The text with which every match of an anchored pattern starts.
fn literal_start(pattern: &str) -> &str {
    let end = pattern.find(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '-' | '_')).unwrap_or(pattern.len());
    let (literal, rest) = pattern.split_at(end);
    let is_last_optional = rest.starts_with(['?', '*', '{']);
    literal.get(..end.saturating_sub(usize::from(is_last_optional))).unwrap_or_default()
}
