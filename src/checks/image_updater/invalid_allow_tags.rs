use super::input::UpdaterInput;
use crate::checks::reference::IMAGE_UPDATER_0;
use crate::checks::{Check, Findings, Visit};
use crate::document::nearest;
use crate::finding::{Fix, Safety, Severity};
use crate::grammar::comma_separated;
use crate::grammar::go_regex;
use crate::grammar::image::is_tag;
use crate::grammar::image::tags::AllowTags;
use crate::grammar::version_range::Range;
use crate::model::Version;
use crate::model::image_updater::Setting;

pub const CHECK: Check = Check {
    name: "image-updater/invalid-allow-tags",
    severity: Severity::Error,
    since: Version(0, 1),
    summary: "`allow-tags` matches no tag.",
    explanation: "\
The value is `any`, or `regexp:` followed by a Go regular expression. With anything else no tag matches, although
the log says that the value is ignored. All after the colon is pattern, so a space, quotes or slashes around it
would have to be in the tag.",
    references: &[IMAGE_UPDATER_0.source("registry-scanner/pkg/image/options.go", "ParseMatchfunc")],
    example: "
  metadata:
    annotations:
      argocd-image-updater.argoproj.io/image-list: web=ghcr.io/acme/web
-     argocd-image-updater.argoproj.io/web.allow-tags: ^v[0-9]+
+     argocd-image-updater.argoproj.io/web.allow-tags: regexp:^v[0-9]+",
    visits: &[Visit::Updater(None, check)],
};

fn check(input: &UpdaterInput<'_, '_>, findings: &mut Findings) {
    for declared in input.values(Setting::AllowTags).chain(input.values(Setting::TagMatch)) {
        let text = declared.value.text;
        let (message, pattern, severity) = match AllowTags::parse(text) {
            Some(AllowTags::Any) => continue,
            None => (format!("`{text}` does not start with `regexp:`"), without_misspelt_prefix(text), Severity::Error),
            Some(AllowTags::Regexp(pattern)) => match go_regex::validate(pattern) {
                Err(error @ go_regex::Error::Syntax { .. }) => {
                    (format!("`{pattern}` is not a regular expression in Go ({error})"), pattern, Severity::Error)
                }
                _ if pattern.contains(r"\\") && !pattern.contains('|') && !pattern.contains(r"[\\") => {
                    let meant = text.replace(r"\\", r"\");
                    input
                        .at(
                            findings,
                            declared,
                            format!(r"`\\` in `{pattern}` stands for a backslash, which no tag has"),
                        )
                        .severity(Severity::Warning)
                        .help(format!("write `{meant}`; only double quotes need it doubled"))
                        .fix(Fix::replace(Safety::Unsafe, declared.value.node, &meant));
                    continue;
                }
                _ if unwrapped(pattern) == pattern => continue,
                _ => {
                    // Another branch may still match.
                    let severity = if pattern.contains('|') { Severity::Warning } else { Severity::Error };
                    (format!("the marks around `{pattern}` are part of it"), pattern, severity)
                }
            },
        };
        let outcome = if severity == Severity::Error { "no tag matches" } else { "its outer branches match no tag" };
        // Only 0.x reads `tag-match`.
        let certainty = input.proven_in(|version| declared.setting != Setting::TagMatch || version < Version(1, 0));
        let finding =
            input.at(findings, declared, format!("{message}, so {outcome}")).severity(severity).certainty(certainty);
        match intended_pattern(unwrapped(pattern)) {
            Some((safety, pattern)) => {
                let value = format!("regexp:{pattern}");
                finding.help_and_fix(Fix::replace(safety, declared.value.node, &value))
            }
            None if Range::parse(pattern).is_ok() => {
                finding.help("a version range follows the image's name, after a `:`")
            }
            None if pattern.contains("(?!") => finding.help("Go has no look-ahead: leave tags out with `ignore-tags`"),
            None => finding.help("write `regexp:` and a regular expression in Go's syntax"),
        };
    }
}

fn without_misspelt_prefix(text: &str) -> &str {
    let is_prefix = |word: &str| word.trim() == "regexp" || word == "re" || nearest(word, ["regexp"]).is_some();
    text.split_once([':', '=']).filter(|(word, _)| is_prefix(word)).map_or(text, |(_, pattern)| pattern)
}

/// A pattern without a leading blank, and without quotes or slashes around it.
fn unwrapped(pattern: &str) -> &str {
    let is_optional = pattern.trim_start().starts_with(['*', '?', '{']);
    let pattern = if is_optional { pattern } else { pattern.trim_start() };
    ['"', '\'', '/'].into_iter().find_map(|mark| pattern.strip_prefix(mark)?.strip_suffix(mark)).unwrap_or(pattern)
}

/// The expression that was meant. Tags and globs are valid expressions too, but would match far more as such.
fn intended_pattern(pattern: &str) -> Option<(Safety, String)> {
    let is_glob = |item: &str| is_tag(&item.replace(['*', '?'], "a")) && !item.contains(".*");
    if pattern.starts_with(['~', '<', '>']) || pattern.ends_with(".x") {
        None
    } else if comma_separated(pattern).all(is_glob) && !pattern.is_empty() {
        let translate = |item: &str| item.replace('.', r"\.").replace('?', ".").replace('*', ".*");
        let branches: Vec<String> = comma_separated(pattern).map(translate).collect();
        let joined = branches.join("|");
        Some((Safety::Unsafe, if branches.len() > 1 { format!("^({joined})$") } else { format!("^{joined}$") }))
    } else {
        let is_expression =
            go_regex::validate(pattern).is_ok() && !pattern.replace("(?:", "").replace("[:", "").contains(": ");
        let is_plain = !pattern.starts_with(|c: char| c.is_alphabetic()) || !pattern.contains(':');
        (is_expression && is_plain).then(|| (Safety::Safe, pattern.to_owned()))
    }
}
