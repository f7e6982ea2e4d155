use super::input::UpdaterInput;
use crate::checks::reference::{IMAGE_UPDATER, IMAGE_UPDATER_0};
use crate::checks::{Check, Findings, Visit};
use crate::document::Lookup;
use crate::finding::Severity;
use crate::grammar::image::write_back::WriteBackTarget;
use crate::model::Tool;
use crate::model::image_updater::{UpdateGroup, source_in};
use crate::model::{Application, Source, Version};

pub const CHECK: Check = Check {
    name: "image-updater/wrong-source",
    severity: Severity::Warning,
    since: Version(0, 2),
    summary: "Of several sources, Image Updater takes one that is not rendered by the tool that it writes for.",
    explanation: "\
Image Updater changes one item of `sources`, wherever the image runs. 0.18, and 1.1 and later, prefer the first with a
block for the tool. The other versions take the first with any `helm` or `kustomize` block. Before 1.3, with no such
block, they take the first item, even one with only a `ref`.",
    references: &[
        IMAGE_UPDATER_0.source("pkg/argocd/argocd.go", "getApplicationSource"),
        IMAGE_UPDATER.at("v1.0.2").source("pkg/argocd/argocd.go", "getApplicationSource"),
        IMAGE_UPDATER.source("pkg/argocd/argocd.go", "getApplicationSource"),
    ],
    example: "
  # image-updater: 0.18
  metadata:
    annotations:
      argocd-image-updater.argoproj.io/image-list: web=ghcr.io/acme/web
  spec:
    sources:
      - {repoURL: 'https://git.example.com/shop.git', ref: values}
      - repoURL: https://charts.example.com
        chart: shop
        targetRevision: 1.2.3
+       helm: {valueFiles: [$values/shop.yaml]}",
    visits: &[Visit::Updater(None, check)],
};

fn check(input: &UpdaterInput<'_, '_>, findings: &mut Findings) {
    for group in input.groups().filter(|group| !group.images.is_empty()) {
        let certainty = input.in_application(group, |app| {
            let has_several = app.spec.get("sources").items().len() > 1;
            if has_several { input.fails_in(|version| takes_wrong_source(group, app, version)) } else { None }
        });
        if let Some(certainty) = certainty {
            let message =
                "Image Updater takes an item of `sources` that its tool does not render, so the update is lost";
            input
                .at_group(findings, group, message.to_owned())
                .certainty(certainty)
                .help("put the source to update first, and give it a `helm` or `kustomize` block");
        }
    }
}

fn takes_wrong_source(group: &UpdateGroup<'_>, app: Application<'_>, version: Version) -> bool {
    let Some(tool @ (Tool::Helm | Tool::Kustomize)) = Tool::in_version(group, app, version) else { return false };
    let Some(chosen) = source_in(app, tool, version) else { return false };
    let other_block = if tool == Tool::Helm { chosen.kustomize() } else { chosen.helm() };
    // A target can name a file in the repository of a source that renders nothing.
    let is_idle = chosen.is_ref_only() && group.target() == WriteBackTarget::Default;
    let mut sources = app.spec.get("sources").items().map(|node| Source { node });
    (other_block.is_some() || is_idle) && sources.any(|source| Tool::of_source(source) == Some(tool))
}
