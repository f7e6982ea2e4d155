use crate::checks::reference::IMAGE_UPDATER_0;
use crate::checks::{AppInput, Check, Findings, Visit};
use crate::document::{Lookup, nearest};
use crate::finding::Severity;
use crate::grammar::cut;
use crate::model::Version;
use crate::model::image_updater::{Key, PREFIX};

pub const CHECK: Check = Check {
    name: "image-updater/misspelt-prefix",
    severity: Severity::Warning,
    since: Version(0, 1),
    summary: "An annotation for Image Updater has the wrong prefix.",
    explanation: "\
Image Updater reads only keys that start with exactly `argocd-image-updater.argoproj.io/`. It never sees any other,
so it logs nothing about them.",
    references: &[IMAGE_UPDATER_0.source("pkg/common/constants.go", "ImageUpdaterAnnotationPrefix")],
    example: "
  metadata:
    annotations:
-     argocd-image-updater.argoproj.com/image-list: web=ghcr.io/acme/web
+     argocd-image-updater.argoproj.io/image-list: web=ghcr.io/acme/web",
    visits: &[Visit::Application(check)],
};

fn check(input: &AppInput<'_>, findings: &mut Findings) {
    for (key, node) in input.app.annotations.entries().outside(PREFIX) {
        let dotted = || key.strip_prefix(PREFIX.trim_end_matches('/'))?.strip_prefix('.').map(|name| (PREFIX, name));
        let Some((prefix, name)) = cut(key, b'/').or_else(dotted) else { continue };
        if Key::parse(name).is_none() {
            continue;
        }
        let is_ours = prefix.to_ascii_lowercase().replace(['-', '_', '.'], "").contains("imageupdater");
        if is_ours || prefix.ends_with("argoproj.io") || nearest(prefix, [PREFIX]).is_some() {
            let meant = format!("{PREFIX}{name}");
            findings
                .at_key(node, format!("`{key}` does not have Image Updater's prefix, so it is ignored"))
                .suggest_key(node, &meant);
        }
    }
}
