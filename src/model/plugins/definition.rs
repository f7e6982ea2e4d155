//! `plugin.yaml`. It looks like a Kubernetes object, but is a plain file that Go decodes without regard to case.

use rustc_hash::FxHashSet;

use super::needs::Needs;
use super::script::Script;
use crate::document::{Lookup, Node, ParseError};
use crate::grammar::placeholder;
use crate::model::{Kind, Object};

pub const KIND: &str = "ConfigManagementPlugin";

#[derive(Clone, Debug)]
pub struct Plugin {
    /// With the version, if it has one.
    pub name: String,
    pub bare_name: String,
    pub discovers: bool,
    /// What its `init` and `generate` commands read.
    pub script: Script,
    pub needs: Needs,
    /// The variables that its sidecar sets.
    pub environment: FxHashSet<String>,
}

impl Plugin {
    pub fn read(root: Node<'_>) -> Option<Self> {
        Self::new(root.field_any_case("metadata").field_any_case("name").as_str()?, root.field_any_case("spec"))
    }

    /// None where its name cannot be known.
    pub fn new(bare_name: &str, spec: Option<Node<'_>>) -> Option<Self> {
        let name = match spec.field_any_case("version").map_or(Some(""), Node::as_str)? {
            "" => bare_name.to_owned(),
            version => format!("{bare_name}-{version}"),
        };
        if bare_name.is_empty() || placeholder::has_substitution(&name) {
            return None;
        }
        let commands = ["init", "generate"].map(|step| argv(spec.field_any_case(step)));
        Some(Self {
            name,
            bare_name: bare_name.to_owned(),
            discovers: discovery_rules(spec).next().is_some(),
            script: Script::of(&commands),
            needs: Needs::of(&commands),
            environment: FxHashSet::default(),
        })
    }
}

/// `command`, then `args`.
pub fn argv(step: Option<Node<'_>>) -> Vec<&str> {
    step.field_any_case("command").items().chain(step.field_any_case("args").items()).filter_map(Node::as_str).collect()
}

/// The rules of discovery that are set. Only the first is used.
pub fn discovery_rules(spec: Option<Node<'_>>) -> impl Iterator<Item = Node<'_>> {
    let discover = spec.field_any_case("discover");
    let find = discover.field_any_case("find");
    let rules = [discover.field_any_case("fileName"), find.field_any_case("glob"), find.field_any_case("command")];
    rules.into_iter().flatten().filter(|rule| !rule.is_empty() || rule.as_str().is_some_and(|text| !text.is_empty()))
}

/// The definitions that an object is or holds, each with the object or the ConfigMap entry that contains it.
pub fn in_object(object: Object<'_>) -> impl Iterator<Item = (Node<'_>, Result<Node<'_>, &ParseError>)> {
    let own = (object.kind == Kind::Other && object.kind_name() == KIND).then_some((object.node, Ok(object.node)));
    let data = if object.kind == Kind::ConfigMap { object.node.get("data") } else { None };
    let is_definition = |file: &Node<'_>| {
        let is_kind = |line: &str| line.trim_start().strip_prefix("kind:").is_some_and(|kind| kind.contains(KIND));
        let is_yaml = [".yaml", ".yml"].iter().any(|ending| file.key().ends_with(ending));
        let is_plugin = || file.embedded().is_some_and(|root| root.map_or(true, |root| root.text("kind") == KIND));
        is_yaml && file.as_str().is_some_and(|text| text.contains(KIND) && text.lines().any(is_kind)) && is_plugin()
    };
    let files = data.values().filter(is_definition);
    own.into_iter().chain(files.filter_map(|file| Some((file, file.embedded()?))))
}
