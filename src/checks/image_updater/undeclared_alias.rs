use super::input::{MAX_SUGGESTED_AMONG, UpdaterInput};
use crate::checks::reference::{IMAGE_UPDATER, IMAGE_UPDATER_0};
use crate::checks::{Check, Findings, Visit};
use crate::document::nearest;
use crate::finding::{Fix, Safety, Severity};
use crate::model::Version;
use crate::model::image_updater::{PREFIX, key_alias};

pub const CHECK: Check = Check {
    name: "image-updater/undeclared-alias",
    severity: Severity::Warning,
    since: Version(0, 1),
    summary: "An option names an alias that is not in `image-list`.",
    explanation: "\
An option `<alias>.<option>` holds only for entries written `<alias>=<image>`. Letter case counts, and the name of
an image is not its alias. The image is updated with the defaults instead: `semver`, and every tag allowed.",
    references: &[
        IMAGE_UPDATER_0.source("registry-scanner/pkg/image/options.go", "GetParameterUpdateStrategy"),
        IMAGE_UPDATER.source("pkg/argocd/annotations.go", "getImagesFromAnnotations"),
    ],
    example: "
  metadata:
    annotations:
      argocd-image-updater.argoproj.io/image-list: web=ghcr.io/acme/web
-     argocd-image-updater.argoproj.io/webb.update-strategy: newest-build
+     argocd-image-updater.argoproj.io/web.update-strategy: newest-build",
    visits: &[Visit::Updater(None, check)],
};

fn check(input: &UpdaterInput<'_, '_>, findings: &mut Findings) {
    let mut unread = input.config.declared.iter().filter(|declared| !declared.is_read).peekable();
    if unread.peek().is_none() {
        return;
    }
    let Some(group) = input.groups().next() else { return };
    let is_pending = |text| input.is_pending(text);
    let hides_an_alias = |text| is_pending(str::split(text, ['=', '/']).next().unwrap_or_default());
    if group.images.iter().any(|image| hides_an_alias(image.entry.text)) {
        return;
    }
    let named = group.images.iter().filter(|image| !image.alias().is_empty()).take(MAX_SUGGESTED_AMONG);
    let aliases: Vec<_> = named.map(|image| key_alias(image.alias())).collect();
    for declared in unread {
        let (alias, option, node) = (declared.alias, declared.setting.name(), declared.value.node);
        let finding =
            findings.at_key(node, format!("`image-list` has no alias `{alias}`, so this `{option}` is ignored"));
        let only = if group.images.len() == 1 { aliases.first().map(AsRef::as_ref) } else { None };
        match nearest(alias, aliases.iter().map(AsRef::as_ref)).or(only).filter(|meant| meant.len() < 64) {
            Some(meant) => finding.help(format!("did you mean `{meant}.{option}`?")).fix(Fix::rename(
                Safety::Unsafe,
                node,
                &format!("{PREFIX}{meant}.{option}"),
            )),
            None => finding.help("write the image in `image-list` as `<alias>=<image>`, and use that alias here"),
        };
    }
}
