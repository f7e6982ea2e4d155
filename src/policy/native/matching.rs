//! Which requests a policy or a binding is for.

use serde::Deserialize;

use super::attributes::{Attributes, NAME_LABEL};
use super::selector::LabelSelector;
use crate::document::Lookup;
use crate::grammar::{Answer, cut};
use crate::model::{Object, Operation};

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub(super) struct MatchResources {
    pub(super) resource_rules: Vec<Rule>,
    exclude_resource_rules: Vec<Rule>,
    pub(super) namespace_selector: LabelSelector,
    pub(super) object_selector: LabelSelector,
    match_policy: MatchPolicy,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
enum MatchPolicy {
    #[default]
    Equivalent,
    Exact,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Rule {
    pub(super) operations: Required<Verb>,
    api_groups: Required<String>,
    api_versions: Required<String>,
    resources: Required<String>,
    #[serde(default)]
    resource_names: Vec<String>,
    #[serde(default)]
    scope: RuleScope,
}

/// A list that may not be empty.
#[derive(Deserialize)]
#[serde(try_from = "Vec<T>")]
pub(super) struct Required<T>(pub(super) Vec<T>);

impl<T> TryFrom<Vec<T>> for Required<T> {
    type Error = &'static str;

    fn try_from(items: Vec<T>) -> Result<Self, Self::Error> {
        if items.is_empty() { Err("this list may not be empty; `*` stands for all") } else { Ok(Self(items)) }
    }
}

impl Required<String> {
    fn holds(&self, value: &str) -> bool {
        self.0.iter().any(|listed| listed == "*" || listed == value)
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(super) enum Verb {
    Create,
    Update,
    Delete,
    Connect,
    #[serde(rename = "*")]
    Any,
}

#[derive(Clone, Copy, Default, Deserialize)]
enum RuleScope {
    Namespaced,
    Cluster,
    #[default]
    #[serde(rename = "*")]
    Any,
}

impl MatchResources {
    /// The resources that its rules name, without their subresources.
    pub(super) fn resources(&self) -> impl Iterator<Item = &str> {
        self.resource_rules.iter().flat_map(Rule::resources).map(|(name, _)| name)
    }

    /// `Maybe` if it depends on the labels of a namespace that is not in the context.
    pub(super) fn matches(&self, attributes: &Attributes<'_>) -> Answer {
        let hits = |rules: &[Rule]| rules.iter().any(|rule| rule.hits(attributes, self.match_policy));
        let is_selected =
            |object: Option<Object<'_>>| object.is_some_and(|it| self.object_selector.matches(it.labels()));
        let request = &attributes.request;
        let is_covered = (self.resource_rules.is_empty() || hits(&self.resource_rules))
            && !hits(&self.exclude_resource_rules)
            && (self.object_selector.is_empty() || is_selected(request.object) || is_selected(request.old));
        if is_covered { self.matches_namespace(attributes) } else { Answer::No }
    }

    fn matches_namespace(&self, attributes: &Attributes<'_>) -> Answer {
        let (name, namespace) = match attributes.namespace {
            _ if self.namespace_selector.is_empty() => return Answer::Yes,
            _ if attributes.is_about_a_namespace() => {
                let namespace = attributes.request.object.or(attributes.request.old);
                (namespace.map_or("", Object::name), namespace)
            }
            "" => return Answer::Yes,
            name => (name, attributes.known_namespace()),
        };
        let labels = namespace.and_then(Object::labels);
        let unmet =
            self.namespace_selector.unmet(|key| (key == NAME_LABEL).then_some(name).or(labels.get(key).as_str()));
        let verdict = |key| if namespace.is_some() || key == NAME_LABEL { Answer::No } else { Answer::Maybe };
        unmet.map(verdict).min().unwrap_or(Answer::Yes)
    }
}

impl Rule {
    fn hits(&self, attributes: &Attributes<'_>, policy: MatchPolicy) -> bool {
        let verb = match attributes.request.operation {
            Operation::Create => Verb::Create,
            Operation::Update => Verb::Update,
            Operation::Delete => Verb::Delete,
            Operation::Connect => Verb::Connect,
        };
        let is_in_scope = match self.scope {
            RuleScope::Namespaced => !attributes.namespace.is_empty(),
            RuleScope::Cluster => attributes.namespace.is_empty(),
            RuleScope::Any => true,
        };
        let is_resource = |(resource, subresource): (&str, &str)| {
            (resource == "*" || resource == attributes.resource)
                && (subresource == "*" || subresource == attributes.subresource)
        };
        is_in_scope
            && self.operations.0.iter().any(|&listed| listed == Verb::Any || listed == verb)
            && self.api_groups.holds(attributes.group)
            && self.resources().any(is_resource)
            && (self.resource_names.is_empty() || self.resource_names.iter().any(|name| name == attributes.name))
            && self.has_version(attributes, policy)
    }

    fn has_version(&self, attributes: &Attributes<'_>, policy: MatchPolicy) -> bool {
        let is_listed = |version: &str| self.api_versions.holds(version);
        if policy == MatchPolicy::Exact {
            return is_listed(attributes.written_version());
        }
        let definition = || attributes.surroundings.definition(attributes.group, attributes.kind());
        is_listed(attributes.version)
            || is_listed(attributes.written_version())
            || definition().is_some_and(|it| it.equivalent_versions.iter().any(|version| is_listed(version)))
    }

    fn resources(&self) -> impl Iterator<Item = (&str, &str)> {
        self.resources.0.iter().map(|entry| cut(entry, b'/').unwrap_or((entry, "")))
    }
}
