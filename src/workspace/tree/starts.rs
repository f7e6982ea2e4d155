//! Where the tree may start. Each start is a root unless something else in the tree renders it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use super::node::{Deployable, Deployed, is_deployable};
use super::{Builds, Environment, TreeOptions};
use crate::document::{Document, Lookup, Node};
use crate::model::{Application, Destination, Object, Source};
use crate::report::SourceFile;
use crate::workspace::files::{Files, Selection};
use crate::workspace::kustomization::{Patch, Role, is_kustomization};
use crate::workspace::manifest::ManifestFile;
use crate::workspace::overlays::Overlays;
use crate::workspace::paths::with_slashes;
use crate::workspace::rendering::Definition;

pub(super) struct Start {
    pub subject: Deployable,
    /// The canonical path of the file that holds it.
    pub file: Option<PathBuf>,
    pub rank: Rank,
}

/// The order in which starts are tried, so that little is built which then turns out to be no root.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    /// No kustomization lists its file.
    Object,
    OverlayOfApplications,
    ChartOfApplications,
    /// A kustomization lists its file.
    ListedObject,
    OtherBuild,
    /// A patch or a chart changes what it deploys, so it counts only as it is built, and is never followed.
    PatchedObject,
}

/// `paths` are the canonical ones of `manifests`.
pub(super) fn find(
    manifests: &[ManifestFile],
    paths: &[Option<PathBuf>],
    overlays: &Overlays<'_>,
    environment: &Environment<'_>,
    options: &TreeOptions,
) -> Vec<Start> {
    let files = overlays.kustomizations.files;
    let mut starts: Vec<_> =
        options.roots.iter().map(|source| of_project_file(files, source, environment, options)).collect();
    starts.extend(objects(manifests, paths, overlays, environment.repositories.own().root));
    if options.builds != Builds::None {
        let holders = starts.iter().filter_map(|start| start.file.clone()).collect();
        let mut builds = overlay_builds(paths, overlays, &holders);
        builds.extend(paths.iter().flatten().filter_map(|path| chart_build(files, path)));
        builds.retain(|build| options.builds == Builds::All || build.rank != Rank::OtherBuild);
        starts.extend(builds);
    }
    starts
}

fn of_project_file(files: &dyn Files, source: &Value, environment: &Environment<'_>, options: &TreeOptions) -> Start {
    let path = source.get("path").and_then(Value::as_str).unwrap_or_default();
    let name = Path::new(path).file_name().map_or("root".into(), |name| name.to_string_lossy());
    let known = environment.options.argocd_namespace.as_str();
    let namespace = if known.is_empty() { "argocd" } else { known };
    let mut application = json!({
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": "Application",
        "metadata": {"name": name, "namespace": namespace},
        "spec": {
            "project": "default",
            "destination": {"server": Destination::LOCAL_SERVER, "namespace": namespace},
            "source": {"repoURL": environment.repositories.own_url()},
        },
    });
    json_patch::merge(&mut application, &json!({"spec": {"source": source}}));
    let document = Arc::new(Document::from_value(&application));
    let text = files.read_text(&options.project_file).unwrap_or_default();
    let definition = Definition::in_file(SourceFile::new(with_slashes(&options.project_file), text), None);
    Start { subject: Deployable::Object(Deployed::new(document, definition, "")), file: None, rank: Rank::Object }
}

fn objects(manifests: &[ManifestFile], paths: &[Option<PathBuf>], overlays: &Overlays<'_>, root: &Path) -> Vec<Start> {
    let mut found = Vec::new();
    for (manifest, path) in manifests.iter().zip(paths) {
        let is_whole = |object: Object<'_>| is_deployable(object) && !object.is_fragment();
        let whole = manifest.applied_objects().iter().filter(|document| is_whole(Object::new(document.root())));
        found.extend(whole.map(|document| (manifest, path, document)));
    }
    let applications = found.iter().flat_map(|(_, _, document)| Application::all_in(Object::new(document.root())));
    let lists: Vec<_> =
        applications.flat_map(Application::sources).flat_map(|source| patches_of(source, overlays, root)).collect();
    let of_parents: Vec<&Patch> =
        lists.iter().flat_map(|list| list.iter()).filter(|patch| patch.changes_sources()).collect();

    let starts = found.into_par_iter().filter_map(|(manifest, path, document)| {
        let object = Object::new(document.root());
        let rank = match overlays.of(manifest) {
            Some(own) if own.is_patch => return None,
            Some(own) if own.selecting(object).any(Patch::changes_sources) => Rank::PatchedObject,
            Some(own) if own.is_built && of_parents.iter().any(|patch| patch.selects(object)) => Rank::PatchedObject,
            Some(own) if own.is_built => Rank::ListedObject,
            _ if is_file_of_chart(overlays.kustomizations.files, &manifest.path) => Rank::PatchedObject,
            _ => Rank::Object,
        };
        let definition = Definition::in_file(manifest.source.clone(), Some(document.clone()));
        let subject = Deployable::Object(Deployed::new(document.clone(), definition, ""));
        Some(Start { subject, file: path.clone(), rank })
    });
    starts.collect()
}

/// A parent's `kustomize.patches` and `kustomize.components` change its children as an overlay does.
fn patches_of(source: Source<'_>, overlays: &Overlays<'_>, root: &Path) -> Vec<Arc<[Patch]>> {
    let (Some(block), files) = (source.kustomize(), overlays.kustomizations.files) else { return Vec::new() };
    let names = block.get("components").items().filter_map(Node::as_str);
    let folders = names.flat_map(|name| files.canonical(&root.join(source.path()).join(name)));
    let components =
        folders.filter(|folder| folder.starts_with(root)).flat_map(|folder| overlays.kustomizations.in_folder(&folder));
    components.map(|component| component.patches(files)).chain([Patch::inline(block).into()]).collect()
}

/// A template reads such a file with `.Files`, and may change it.
fn is_file_of_chart(files: &dyn Files, path: &Path) -> bool {
    path.ancestors().any(|folder| folder.ends_with("files") && files.is_file(&folder.with_file_name("Chart.yaml")))
}

/// Each kustomization that no other includes, but for components. `holders` are the files with Applications or sets.
fn overlay_builds(paths: &[Option<PathBuf>], overlays: &Overlays<'_>, holders: &FxHashSet<PathBuf>) -> Vec<Start> {
    let in_folder = |folder: &Path| overlays.kustomizations.in_folder(folder);
    let found = paths.iter().flatten().filter(|path| is_kustomization(path));
    let all: Vec<_> = found.filter_map(|path| in_folder(path.parent()?).filter(|own| own.file == *path)).collect();
    let mut included = FxHashSet::default();
    let mut builds = Vec::new();
    for kustomization in all.iter().filter(|own| own.document.root().text("kind") != "Component") {
        let (mut pending, mut seen) = (vec![kustomization.clone()], FxHashSet::default());
        while let Some(next) = pending.pop() {
            let resources = next.listed.iter().filter(|(role, _)| *role != Role::Patch).map(|(_, path)| path);
            let new = resources.filter(|&path| seen.insert(path.clone()));
            pending.extend(
                new.filter(|path| overlays.kustomizations.files.is_folder(path)).flat_map(|path| in_folder(path)),
            );
        }
        let rank = if seen.is_disjoint(holders) { Rank::OtherBuild } else { Rank::OverlayOfApplications };
        included.extend(seen.into_iter().filter(|path| Some(path.as_path()) != kustomization.file.parent()));
        builds.push(build(&kustomization.file, rank));
    }
    builds
        .retain(|build| !build.file.as_deref().and_then(Path::parent).is_some_and(|folder| included.contains(folder)));
    builds
}

/// None for any other file, a library and a subchart.
fn chart_build(files: &dyn Files, path: &Path) -> Option<Start> {
    if !path.ends_with("Chart.yaml") {
        return None;
    }
    let above = path.parent()?.parent();
    let is_subchart =
        above.is_some_and(|above| above.ends_with("charts") && files.is_file(&above.with_file_name("Chart.yaml")));
    let chart = files.read_text(path).ok().and_then(|text| Document::from_yaml(&text).ok()).unwrap_or_default();
    if is_subchart || chart.root().text("type") == "library" {
        return None;
    }
    let templates = files.list(&path.with_file_name("templates"), &Selection::default(), &|_| true);
    let gives_applications = |template: &PathBuf| {
        files.read_text(template).is_ok_and(|text| text.contains("argoproj.io/") && text.contains("kind: Application"))
    };
    let has_applications = templates.is_ok_and(|templates| templates.iter().any(gives_applications))
        || chart.root().get("dependencies").items().any(|dependency| dependency.text("name") == "argocd-apps");
    Some(build(path, if has_applications { Rank::ChartOfApplications } else { Rank::OtherBuild }))
}

fn build(file: &Path, rank: Rank) -> Start {
    Start { subject: Deployable::Build(file.to_owned()), file: Some(file.to_owned()), rank }
}
