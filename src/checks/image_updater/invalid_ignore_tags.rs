use super::input::{UpdaterInput, replace_part};
use crate::checks::reference::IMAGE_UPDATER_0;
use crate::checks::{Check, Findings, Visit};
use crate::finding::{Safety, Severity};
use crate::grammar::image::is_tag;
use crate::grammar::image::tags::Glob;
use crate::model::Version;
use crate::model::image_updater::Setting;

pub const CHECK: Check = Check {
    name: "image-updater/invalid-ignore-tags",
    severity: Severity::Warning,
    since: Version(0, 1),
    summary: "An item of `ignore-tags` matches no tag, or not the tags it seems to.",
    explanation: "\
`ignore-tags` is a list of globs, each matched against the whole tag: `*`, `?`, `[a-z]` and `[^a-z]`. It takes no
`regexp:`, no `{a,b}` and no `[!a]`. A glob that is malformed ignores nothing, in silence.",
    references: &[IMAGE_UPDATER_0.source("registry-scanner/pkg/image/version.go", "IsTagIgnored")],
    example: "
  metadata:
    annotations:
      argocd-image-updater.argoproj.io/image-list: web=ghcr.io/acme/web
-     argocd-image-updater.argoproj.io/web.ignore-tags: regexp:^nightly-.*
+     argocd-image-updater.argoproj.io/web.ignore-tags: nightly-*, latest",
    visits: &[Visit::Updater(Some(Setting::IgnoreTags), check)],
};

fn check(input: &UpdaterInput<'_, '_>, findings: &mut Findings) {
    for (node, item) in input.items(Setting::IgnoreTags) {
        let is_expression = item.starts_with(['^', '(']) || item.starts_with(".*") || item.ends_with('$');
        let (cause, meant) =
            if let Some(expression) = item.split_once(':').map(|(_, rest)| rest).or(is_expression.then_some(item)) {
                ("is a regular expression, but `ignore-tags` takes globs, so it ignores no tag", as_glob(expression))
            } else if Glob::parse(item).is_none() {
                ("is a malformed glob, so it ignores no tag", None)
            } else if item.contains("[!") {
                ("does not negate: `!` is an ordinary character in these globs", Some(item.replace("[!", "[^")))
            } else if item.contains(['{', '}', '|', '+', '"', '\'', ' ', ';', ',']) {
                ("holds a character that no tag has, so it ignores no tag", None)
            } else {
                continue;
            };
        let finding = findings.at_part(node, item, format!("`{item}` {cause}"));
        match meant {
            Some(glob) => finding.help(format!("write `{glob}`")).fix(replace_part(Safety::Unsafe, node, item, &glob)),
            None => finding.help("write one glob for each item, such as `*-rc*`"),
        };
    }
}

/// The glob for an expression that uses only anchors, `.*` and `\.`.
fn as_glob(expression: &str) -> Option<String> {
    let start = expression.strip_prefix('^').map_or_else(|| format!(".*{expression}"), str::to_owned);
    let whole = start.strip_suffix('$').map_or_else(|| format!("{start}.*"), str::to_owned);
    let glob = whole.replace(".*", "*").replace("**", "*").replace(r"\.", ".");
    is_tag(&glob.replace('*', "a")).then_some(glob)
}
