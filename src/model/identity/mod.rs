//! What binds a pod to an identity in AWS, Google Cloud or Azure: annotations, wherever they are written, and associations.

mod association;
mod associations;
mod helm;
mod json_patch;
mod keys;
mod kustomize;
mod roles;
mod scan;
mod sources;

use std::borrow::Cow;

pub use association::{Association, RoleField};
pub use associations::{Associated, Associations, is_same_cluster};
pub use keys::{AUDIENCE, AZURE_CLIENT_ID, AZURE_USE, Cloud, Key, ROLE_ARN, is_related};
pub use scan::{Scan, Unread};

use super::helm::HelmValues;
use super::{Kind, Object, Source};
use crate::document::{Lookup, Node};
use crate::grammar::arn::RoleArn;

/// An annotation or a label with one of those keys, or with one that resembles them.
#[derive(Clone)]
pub struct Annotation<'d> {
    pub key: Cow<'d, str>,
    /// As text, whatever its type.
    pub value: Cow<'d, str>,
    pub is_string: bool,
    /// Build variables such as `$ARGOCD_APP_NAME` have been substituted in the value.
    pub is_substituted: bool,
    /// The value, or the string that holds it.
    pub node: Node<'d>,
    pub form: Form,
    pub holder: Holder,
    pub is_label: bool,
    /// The source in whose settings it stands.
    pub source: Option<Source<'d>>,
    /// In Helm values, the path of the map that it is in.
    pub path: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Form {
    /// An entry of a map.
    Entry,
    Parameter,
    /// A parameter whose name misses the key for lack of escapes, as `a.eks.amazonaws.com/role-arn`. It holds the right name.
    GarbledParameter(String),
    /// Anything else, such as a line of a template or an operation of a JSON Patch.
    Text,
}

/// The object that has the annotation, or will have it once a chart is rendered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holder {
    ServiceAccount,
    Pod,
    /// An object that no webhook reads.
    Other,
    Unknown,
}

impl<'d> Annotation<'d> {
    fn entry(node: Node<'d>, holder: Holder, is_label: bool) -> Self {
        let value = match node.as_str() {
            Some(text) => text.into(),
            None if node.is_null() => "".into(),
            None => node.to_json().to_string().into(),
        };
        let is_string = node.as_str().is_some() || node.is_null();
        let key = node.key().into();
        let (form, path) = (Form::Entry, Vec::new());
        Self { key, value, is_string, is_substituted: false, node, form, holder, is_label, source: None, path }
    }

    /// Whether it names a role. An empty `role-arn` means none.
    pub fn is_role(&self) -> bool {
        self.key == ROLE_ARN && !self.value.is_empty() && !self.is_label
    }

    /// The role that it names, if the ARN is well formed.
    pub fn role(&self) -> Option<RoleArn<'_>> {
        if self.is_role() { RoleArn::parse(&self.value).ok() } else { None }
    }

    /// The map that it is in, among its source's effective values.
    pub fn map_in<'v>(&self, values: &'v HelmValues<'_>) -> Option<Node<'v>> {
        self.path.iter().try_fold(values.root()?, |node, step| node.step(step))
    }

    /// The `name` of the parameter that sets it.
    pub fn parameter_name(&self) -> Option<Node<'d>> {
        match self.form {
            Form::Parameter | Form::GarbledParameter(_) => self.node.parent().get("name"),
            Form::Entry | Form::Text => None,
        }
    }
}

/// The annotations and labels in an object's own metadata and in its pod template.
pub fn on_object(object: Object<'_>) -> impl Iterator<Item = Annotation<'_>> {
    let (own, template) = match object.kind {
        Kind::ServiceAccount => (Holder::ServiceAccount, None),
        Kind::Workload if object.kind_name() == "Pod" => (Holder::Pod, None),
        _ => (Holder::Other, pod_template(object).get("metadata")),
    };
    in_metadata(object.metadata, own).chain(in_metadata(template, Holder::Pod))
}

pub fn in_metadata(metadata: Option<Node<'_>>, holder: Holder) -> impl Iterator<Item = Annotation<'_>> {
    let in_map = move |name, is_label| {
        let related = metadata.get(name).entries().outside("argocd").filter(|(key, _)| is_related(key));
        related.map(move |(_, node)| Annotation::entry(node, holder, is_label))
    };
    in_map("annotations", false).chain(in_map("labels", true))
}

/// The map with a pod's `metadata` and `spec`.
pub fn pod_template(object: Object<'_>) -> Option<Node<'_>> {
    if !matches!(object.kind, Kind::Deployment | Kind::Workload) {
        return None;
    }
    match object.kind_name() {
        "Pod" => Some(object.node),
        "CronJob" => object.spec().get("jobTemplate").get("spec").field("template"),
        _ => object.spec().field("template"),
    }
}
