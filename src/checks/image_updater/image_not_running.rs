use rustc_hash::FxHashMap;

use super::input::UpdaterInput;
use super::rendered::each_update;
use crate::checks::reference::IMAGE_UPDATER_0;
use crate::checks::{Check, Findings, TreeFindings, TreeInput, Visit};
use crate::document::{Lookup, Node};
use crate::finding::Severity;
use crate::grammar::image::Reference;
use crate::model::image_updater::Setting;
use crate::model::tree::Resource;
use crate::model::{Stage, Version};

pub const CHECK: Check = Check {
    name: "image-updater/image-not-running",
    severity: Severity::Warning,
    since: Version(0, 1),
    summary: "An image in the list is not among those that the Application runs.",
    explanation: "\
Image Updater acts only on entries whose registry and name equal those of an image in `status.summary.images`.
`nginx` and `docker.io/nginx` are different images here, and those of a CronJob or a custom resource are often
missing. `force-update` lifts the condition. The check needs `--render`, or an exported Application with its status.",
    references: &[
        IMAGE_UPDATER_0.source("pkg/argocd/argocd.go", "GetImagesFromApplication"),
        IMAGE_UPDATER_0.source("registry-scanner/pkg/image/image.go", "ContainsImage"),
    ],
    example: r#"
  metadata:
    annotations:
-     argocd-image-updater.argoproj.io/image-list: web=docker.io/acme/web
+     argocd-image-updater.argoproj.io/image-list: web=acme/web
  status: {summary: {images: ["acme/web:1.2.3"]}}"#,
    visits: &[Visit::Updater(None, check), Visit::Tree(in_rendered)],
};

fn check(input: &UpdaterInput<'_, '_>, findings: &mut Findings) {
    // At admission the status is large and describes the spec before this change.
    if input.stage == Stage::Cluster {
        return;
    }
    let Some(app) = input.app else { return };
    let running = app.node.get("status").get("summary").get("images").items().filter_map(Node::as_str);
    let mut registries: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
    for image in running.map(Reference::parse) {
        registries.entry(image.name).or_default().push(image.registry);
    }
    if registries.is_empty() {
        return;
    }
    for image in input.images() {
        let Reference { registry, name, .. } = image.reference;
        let found = registries.get(name).map(Vec::as_slice).unwrap_or_default();
        if found.contains(&registry) || image.is_forced() || image.options.given(Setting::KustomizeName).is_some() {
            continue;
        }
        let help = match found.first() {
            Some(&registry) => {
                format!("write it as it runs: `{}`", Reference { registry, ..image.reference }.repository())
            }
            None => "correct its name, or set `force-update` if no pod shows it".to_owned(),
        };
        let message = format!("`{}` is not in `status.summary.images`, so it is skipped", image.reference.repository());
        input.at_image(findings, image, message).help(help);
    }
}

fn in_rendered(input: &TreeInput<'_>, findings: &mut TreeFindings) {
    let resources = &input.own.resources;
    let running: Vec<_> = resources.iter().flat_map(Resource::images).map(Reference::parse).collect();
    each_update(input, |update| {
        let listed = update.image.reference;
        // An operator may make pods from a custom resource, whose fields can split the name in any way.
        let last_part = listed.name.rsplit('/').next().unwrap_or_default();
        let custom = resources.iter().filter(|each| each.is_custom && each.pod_spec().is_none());
        let mut fields = custom.filter_map(|each| each.object.spec()).flat_map(Node::descendants);
        let is_named = |node: Node<'_>| {
            node.as_str().is_some_and(|text| text.contains(last_part))
                && node.place().pointer.to_lowercase().contains("image")
        };
        if running.is_empty() || update.is_acted_on(input) || fields.any(is_named) {
            return;
        }
        let help = match running.iter().find(|image| image.name.ends_with(last_part)) {
            Some(image) => format!("write it as it runs: `{}`", image.repository()),
            None => "correct its name, or set `force-update` if no pod shows it".to_owned(),
        };
        findings
            .at(
                update.node,
                format!("no pod that this Application renders runs `{}`, so it is skipped", listed.repository()),
            )
            .with_value(update.image.entry.text)
            .help(help);
    });
}
