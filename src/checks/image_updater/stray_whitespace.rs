use super::input::{UpdaterInput, replace_part};
use crate::checks::reference::{IMAGE_UPDATER, IMAGE_UPDATER_0};
use crate::checks::{Check, Findings, Visit};
use crate::finding::{Fix, Safety, Severity};
use crate::model::Version;

pub const CHECK: Check = Check {
    name: "image-updater/stray-whitespace",
    severity: Severity::Warning,
    since: Version(0, 1),
    summary: "A value has blanks or a line break around it, and they are not trimmed.",
    explanation: "\
0.x does not trim most annotations, nor the two sides of the `=` in `image-list`; no version trims the fields of an
ImageUpdater. A `|` or `>` block ends in a line break, which then is part of the value: write `|-` or `>-`.",
    references: &[
        IMAGE_UPDATER_0.source("registry-scanner/pkg/image/image.go", "NewFromIdentifier"),
        IMAGE_UPDATER_0.source("registry-scanner/pkg/image/options.go", "GetParameterUpdateStrategy"),
        IMAGE_UPDATER.source("pkg/argocd/annotations.go", "getCommonUpdateSettingsFromAnnotations"),
    ],
    example: "
  # image-updater: 0.18
  metadata:
    annotations:
-     argocd-image-updater.argoproj.io/image-list: web= ghcr.io/acme/web
+     argocd-image-updater.argoproj.io/image-list: web=ghcr.io/acme/web",
    visits: &[Visit::Updater(None, check)],
};

fn check(input: &UpdaterInput<'_, '_>, findings: &mut Findings) {
    let if_untrimmed = || input.fails_in(|version| version < Version(1, 0) || input.app.is_none());
    for declared in &input.config.declared {
        let (node, text) = (declared.value.node, declared.value.text);
        if declared.keeps_white_space()
            && let Some(certainty) = if_untrimmed()
        {
            let reader = if input.app.is_some() { "Image Updater 0.x" } else { "Image Updater" };
            findings
                .at(node, format!("{reader} takes the blank or line break around `{text}` as part of the value"))
                .certainty(certainty)
                .help("remove it; a block scalar needs `|-` or `>-`")
                .fix(Fix::replace(Safety::Safe, node, text));
        }
    }
    if input.app.is_none() {
        return;
    }
    for image in input.config.groups.iter().flat_map(|group| input.images_of(group)) {
        let (alias, name) = (image.alias(), image.entry.image.trim());
        if (alias != image.entry.alias || name != image.entry.image)
            && let Some(certainty) = if_untrimmed()
        {
            let (text, meant) = (image.entry.text, format!("{alias}={name}"));
            input
                .at_image(
                    findings,
                    image,
                    format!("Image Updater 0.x takes the blanks around `=` in `{text}` as part of the names"),
                )
                .certainty(certainty)
                .help(format!("write `{meant}`"))
                .fix(replace_part(Safety::Safe, image.node, text, &meant));
        }
    }
}
