use rustc_hash::FxHashSet;

use super::input::UpdaterInput;
use crate::checks::reference::{ARGO_CD, IMAGE_UPDATER_0};
use crate::checks::{Check, Findings, Visit};
use crate::document::{Lookup, Node};
use crate::finding::Severity;
use crate::grammar::image::Reference;
use crate::grammar::image::write_back::{WriteBackTarget, file_name, from_root};
use crate::grammar::placeholder::has_substitution;
use crate::model::image_updater::{Image, Setting, UpdateGroup, updated_source};
use crate::model::{Source, Version};

pub const CHECK: Check = Check {
    name: "image-updater/ineffective-write-back",
    severity: Severity::Warning,
    since: Version(0, 1),
    summary: "Image Updater's write does not change the image that Argo CD renders.",
    explanation: "\
Inline `values`, `valuesObject` and `parameters` win over every values file, and `kustomize.images` wins over the
kustomization. A values file other than the chart's own counts only if `valueFiles` lists it. The commits appear in
Git, and the old image keeps running.

`--render` proves it: it makes the write with a marker for the tag, renders again, and looks for the marker. That also finds
a value that the chart does not read, a name that Kustomize does not match, an override file that replaces the
Application's list, and a chart that puts its own registry before the image's.",
    references: &[
        IMAGE_UPDATER_0.source("pkg/argocd/update.go", "parseTarget"),
        IMAGE_UPDATER_0.source("pkg/argocd/argocd.go", "SetHelmImage"),
        ARGO_CD.source("util/helm/cmd.go", "template"),
    ],
    example: "
  metadata:
    annotations:
      argocd-image-updater.argoproj.io/image-list: web=ghcr.io/acme/web
      argocd-image-updater.argoproj.io/write-back-method: git
      argocd-image-updater.argoproj.io/write-back-target: helmvalues
      argocd-image-updater.argoproj.io/web.helm.image-name: image.repository
      argocd-image-updater.argoproj.io/web.helm.image-tag: image.tag
- spec: {source: {helm: {valuesObject: {image: {tag: 1.2.3}}}}}
+ spec: {source: {helm: {valuesObject: {replicas: 2}}}}",
    visits: &[Visit::Updater(Some(Setting::Target), check), Visit::Tree(super::marker_write::check)],
};

/// The source's path is joined to each listed file, so longer paths are skipped to bound the work.
const LONGEST_PATH: usize = 512;

fn check(input: &UpdaterInput<'_, '_>, findings: &mut Findings) {
    for group in input.groups().filter(|group| group.writes_to_git() && group.target() != WriteBackTarget::Default) {
        let mistake = input.in_application(group, |app| {
            let source = updated_source(app)?;
            match group.target() {
                WriteBackTarget::HelmValues(file) if !has_substitution(file) => in_values(group, source, file),
                WriteBackTarget::Kustomization("") => in_kustomization(group, source),
                _ => None,
            }
        });
        if let Some((message, help)) = mistake {
            input.at_setting(findings, group, Setting::Target, message).despite_placeholder().help(help);
        }
    }
}

fn in_values(group: &UpdateGroup<'_>, source: Source<'_>, file: &str) -> Option<(String, &'static str)> {
    let listed: Vec<&str> = source.helm().get("valueFiles").items().filter_map(Node::as_str).collect();
    let is_in_chart = !file.starts_with('/') && !file.contains("..") && source.chart().is_empty();
    let is_listed = listed.iter().any(|own| file_name(own) == file_name(file) || own.contains(['*', '{']));
    let is_read = is_listed || (is_in_chart && file_name(file) == "values.yaml");
    if !is_read {
        // A file elsewhere may belong to a parent, which renders this Application from it.
        let is_meant_here = is_in_chart || listed.iter().any(|own| own.starts_with('$')) && !source.chart().is_empty();
        let message = format!("`valueFiles` does not list `{file}`, so the commits to it change nothing");
        return (is_meant_here && !file_name(file).is_empty())
            .then_some((message, "list it, or write to a file that is listed"));
    }
    if let Some((committed, read)) = wrong_base(source, file, &listed) {
        let message = format!("the commits go to `/{committed}`, but the Application reads `/{read}`");
        return Some((message, "start the target with `/`, at the repository's root"));
    }
    let parameters: FxHashSet<&str> = source.helm().get("parameters").items().map(|own| own.text("name")).collect();
    let values = source.written_values();
    let is_set = |path: &&str| parameters.contains(path) || path.split('.').fold(values, Lookup::field).is_some();
    let path = group.images.iter().map(tag_parameter).find(is_set)?;
    let message = format!("the Application sets `{path}` itself, which wins over what is committed to `{file}`");
    Some((message, "move that value into the file"))
}

/// The target and a listed file, both from the repository's root, if they differ only in leading folders: as
/// `charts/a/envs/dev.yaml` and `envs/dev.yaml` do.
fn wrong_base(source: Source<'_>, file: &str, listed: &[&str]) -> Option<(String, String)> {
    if source.path().len() > LONGEST_PATH || file.len() > LONGEST_PATH || has_substitution(source.path()) {
        return None;
    }
    let committed = from_root(source.path(), file)?;
    let resolve = |own: &&str| match own.strip_prefix('$') {
        _ if own.contains(['*', '{', ':']) || has_substitution(own) => None,
        Some(referred) => from_root("", referred.split_once('/')?.1),
        None => from_root(source.path(), own),
    };
    let read: Vec<String> = listed.iter().map(resolve).collect::<Option<_>>()?;
    if read.contains(&committed) || from_root(source.path(), "values.yaml")? == committed {
        return None;
    }
    let is_below = |long: &str, short: &str| long.strip_suffix(short).is_some_and(|base| base.ends_with('/'));
    let read = read.into_iter().find(|own| is_below(own, &committed) || is_below(&committed, own))?;
    Some((committed, read))
}

fn tag_parameter<'d>(image: &Image<'d>) -> &'d str {
    let given = image.options.given(Setting::HelmSpec).or(image.options.given(Setting::HelmTag));
    given.map_or("image.tag", |value| value.text)
}

fn in_kustomization(group: &UpdateGroup<'_>, source: Source<'_>) -> Option<(String, &'static str)> {
    let overrides = source.kustomize().get("images").items().filter_map(Node::as_str);
    let pinned = overrides.map(|text| Reference::parse(text.rsplit('=').next().unwrap_or(text)));
    let names: FxHashSet<_> = pinned.filter(|own| !own.tag.is_empty()).map(|own| (own.registry, own.name)).collect();
    let image =
        group.images.iter().map(|image| image.reference).find(|own| names.contains(&(own.registry, own.name)))?;
    let message = format!("`kustomize.images` sets `{}`, which wins over the kustomization in Git", image.repository());
    Some((message, "remove it from the Application"))
}
