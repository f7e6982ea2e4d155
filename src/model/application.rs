//! An Application, or a template of one.

use super::equality::is_blank;
use super::{Kind, Object, Source, sync};
use crate::document::{Lookup, Node, segments};

#[derive(Clone, Copy)]
pub struct Application<'d> {
    /// The Application, or the ApplicationSet that holds the template.
    pub object: Object<'d>,
    /// The map with `metadata` and `spec`.
    pub node: Node<'d>,
    pub metadata: Option<Node<'d>>,
    pub annotations: Option<Node<'d>>,
    pub spec: Option<Node<'d>>,
}

/// Where an Application deploys. What is not given is `""`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Destination<'d> {
    pub server: &'d str,
    pub name: &'d str,
    pub namespace: &'d str,
}

impl<'d> Destination<'d> {
    pub const LOCAL_SERVER: &'static str = "https://kubernetes.default.svc";
    pub const LOCAL_NAME: &'static str = "in-cluster";

    /// The server, or else the name.
    pub fn cluster(self) -> &'d str {
        if self.server.is_empty() { self.name } else { self.server }
    }

    /// Whether this is the cluster that Argo CD runs in.
    pub fn is_local(self) -> bool {
        self.server.trim_end_matches('/') == Self::LOCAL_SERVER
            || (self.server.is_empty() && self.name == Self::LOCAL_NAME)
    }
}

impl<'d> Application<'d> {
    /// None for any other kind.
    pub fn of(object: Object<'d>) -> Option<Self> {
        let Object { node, metadata, annotations, .. } = object;
        (object.kind == Kind::Application).then(|| Self { object, node, metadata, annotations, spec: object.spec() })
    }

    /// The Application itself, or every template of an ApplicationSet: the main one, its generators' at any depth, and
    /// a `templatePatch` that is YAML before it is rendered.
    pub fn all_in(object: Object<'d>) -> Vec<Self> {
        if object.kind != Kind::ApplicationSet {
            return Self::of(object).into_iter().collect();
        }
        let mut templates: Vec<Node<'d>> = object.spec().field("template").into_iter().collect();
        push_generator_templates(object.spec(), &mut templates);
        templates.extend(object.spec().field("templatePatch").and_then(Node::embedded).and_then(Result::ok));
        templates.into_iter().filter(|node| node.is_map()).map(|node| Self::at(object, node)).collect()
    }

    /// The one of [`Self::all_in`] in which the value at `pointer` stands. It lists none, as a set may have thousands.
    pub fn around(set: Object<'d>, pointer: &str) -> Option<Self> {
        let mut steps = segments(pointer.strip_prefix("/spec")?);
        let mut holder = set.spec()?;
        let mut step = steps.next()?;
        let is_main = step != "generators";
        while step == "generators" {
            holder = holder.get("generators")?.step(&steps.next()?)?.get(&steps.next()?)?;
            step = steps.next()?;
        }
        let template = match &*step {
            "template" => holder.field("template").filter(|&template| is_main || !is_blank(template))?,
            "templatePatch" if is_main => holder.field("templatePatch")?.embedded()?.ok()?,
            _ => return None,
        };
        template.is_map().then(|| Self::at(set, template))
    }

    fn at(object: Object<'d>, node: Node<'d>) -> Self {
        let metadata = node.field("metadata");
        Self { object, node, metadata, annotations: metadata.field("annotations"), spec: node.field("spec") }
    }

    pub fn is_template(self) -> bool {
        self.object.kind == Kind::ApplicationSet
    }

    pub fn is_main_template(self) -> bool {
        self.is_template() && !self.is_override()
    }

    /// A generator's template or a patch, which only overrides parts of the main template.
    pub fn is_override(self) -> bool {
        self.is_template() && self.node.parent().is_none_or(|holder| holder.key() != "spec")
    }

    /// For an override, the main template's spec, which supplies the fields that the override lacks.
    fn inherited(self) -> Option<Node<'d>> {
        if self.is_override() { self.object.spec().get("template").field("spec") } else { None }
    }

    pub fn name(self) -> &'d str {
        self.metadata.text("name")
    }

    /// The project, where `""` reads as `default`.
    pub fn project(self) -> &'d str {
        let given = |spec: Option<Node<'d>>| Some(spec.text("project")).filter(|project| !project.is_empty());
        given(self.spec).or_else(|| given(self.inherited())).unwrap_or("default")
    }

    pub fn destination(self) -> Destination<'d> {
        let (own, inherited) = (self.spec.get("destination"), self.inherited().get("destination"));
        let part = |key| Some(own.text(key)).filter(|text| !text.is_empty()).unwrap_or_else(|| inherited.text(key));
        Destination { server: part("server"), name: part("name"), namespace: part("namespace") }
    }

    /// `operation.sync`, which whoever can update an Application can write.
    pub fn sync_operation(self) -> Option<Node<'d>> {
        self.node.get("operation").field("sync")
    }

    /// The sources of the spec, and those of a sync where they differ from the spec's.
    pub fn sources(self) -> Vec<Source<'d>> {
        let listed = self.spec.field("source").into_iter().chain(self.spec.get("sources").items());
        let dry = self.spec.get("sourceHydrator").field("drySource");
        let mut nodes: Vec<Node<'d>> = listed.chain(dry).collect();
        if let Some(sync) = self.sync_operation() {
            nodes.extend(sync::own_sources(sync, self.spec));
        }
        nodes.into_iter().filter(|node| node.is_map()).map(|node| Source { node }).collect()
    }
}

fn push_generator_templates<'d>(holder: Option<Node<'d>>, templates: &mut Vec<Node<'d>>) {
    for (_, generator) in holder.get("generators").items().flat_map(Node::entries) {
        // Go clients write an empty stub into every generator.
        templates.extend(generator.field("template").filter(|&template| !is_blank(template)));
        push_generator_templates(Some(generator), templates);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::Document;

    fn source_pointers(kind: &str, body: &str) -> Vec<String> {
        let document = Document::from_yaml(&format!("apiVersion: argoproj.io/v1alpha1\nkind: {kind}\n{body}")).unwrap();
        let applications = Application::all_in(Object::new(document.root()));
        applications.into_iter().flat_map(Application::sources).map(|source| source.node.place().pointer).collect()
    }

    #[test]
    fn a_sync_that_repeats_the_spec_adds_no_source() {
        let spec = "spec: {source: {repoURL: r, directory: {recurse: false}}, sources: [{repoURL: a}, {repoURL: b}]}";
        let same = "operation: {sync: {source: {repoURL: r, directory: {jsonnet: {}}}, sources: [{repoURL: a}, {repoURL: b}]}}";
        let own = ["/spec/source", "/spec/sources/0", "/spec/sources/1"];
        assert_eq!(source_pointers("Application", &format!("{spec}\n{same}")), own);

        let other = "operation: {sync: {source: {repoURL: r, plugin: {}}, sources: [{repoURL: a}, {repoURL: c}]}}";
        let found = source_pointers("Application", &format!("{spec}\n{other}"));
        assert_eq!(found[3..], ["/operation/sync/source", "/operation/sync/sources/1"]);
    }

    #[test]
    fn the_blank_source_of_a_rollback_is_none() {
        let sync = |source| format!("spec: {{sources: [{{repoURL: a}}]}}\noperation: {{sync: {{source: {source}}}}}");
        assert_eq!(source_pointers("Application", &sync("{repoURL: ''}")), ["/spec/sources/0"]);
        assert_eq!(source_pointers("Application", &sync("{repoURL: '', plugin: {}}")).len(), 2);
    }

    #[test]
    fn a_hydrated_sync_adds_no_source_unless_it_names_a_tool() {
        let spec = "spec: {sourceHydrator: {drySource: {repoURL: r, path: d}, syncSource: {targetBranch: b, path: p}}}";
        let sync = |more: &str| {
            format!("{spec}\noperation: {{sync: {{source: {{repoURL: r, path: p, targetRevision: b{more}}}}}}}")
        };
        assert_eq!(source_pointers("Application", &sync("")), ["/spec/sourceHydrator/drySource"]);
        assert_eq!(source_pointers("Application", &sync(", plugin: {name: x}")).len(), 2);
    }

    #[test]
    fn every_template_of_a_set_is_listed() {
        let body = "
spec:
  template: {spec: {source: {repoURL: a}}}
  templatePatch: 'spec: {sources: [{repoURL: b}]}'
  generators:
    - list: {template: {metadata: {}, spec: {project: '', destination: {}, source: {repoURL: ''}}}}
    - matrix: {generators: [{git: {template: {spec: {source: {repoURL: c}}}}}]}";
        let nested = "/spec/generators/1/matrix/generators/0/git/template/spec/source";
        assert_eq!(
            source_pointers("ApplicationSet", body),
            ["/spec/template/spec/source", nested, "/spec/templatePatch"]
        );

        let set =
            Document::from_yaml(&format!("apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\n{body}")).unwrap();
        let (set, place) = (Object::new(set.root()), |app: Application<'_>| app.node.place());
        for app in Application::all_in(set) {
            let found = Application::around(set, &app.spec.unwrap().place().pointer);
            assert_eq!(found.map(place), Some(place(app)));
        }
        for outside in ["/spec/generators/0/list/template/spec", "/spec/generators/1/matrix", "/metadata/template"] {
            assert!(Application::around(set, outside).is_none(), "{outside}");
        }
    }
}
