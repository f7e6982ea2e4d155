//! A request as matching sees it, whether it came in a review or stands for an object in a file.

use std::borrow::Cow;

use serde_json::{Value, json};

use super::resources::{Scope, Surroundings, plural_of, split_api_version};
use crate::document::{Lookup, Node};
use crate::model::{Kind, Object, Operation, Request};

/// The user in `request.userInfo` for an object from a file or an audit.
const OFFLINE_USER: &str = "system:argogate";

pub(super) const NAME_LABEL: &str = "kubernetes.io/metadata.name";

pub(super) struct Attributes<'a> {
    pub(super) request: Request<'a>,
    pub(super) surroundings: Surroundings<'a>,
    pub(super) group: &'a str,
    pub(super) version: &'a str,
    pub(super) resource: Cow<'a, str>,
    pub(super) subresource: &'a str,
    pub(super) name: &'a str,
    /// `""` for an object that has none, which includes a Namespace.
    pub(super) namespace: &'a str,
}

impl<'a> Attributes<'a> {
    pub(super) fn new(request: &Request<'a>, surroundings: Surroundings<'a>) -> Option<Self> {
        match review_in(request) {
            Some(review) => Some(Self::of_review(request, review, surroundings)),
            None => Some(Self::of_object(request, request.object.or(request.old)?, surroundings)),
        }
    }

    fn of_review(request: &Request<'a>, review: Node<'a>, surroundings: Surroundings<'a>) -> Self {
        let resource = review.get("resource");
        let (group, plural) = (resource.text("group"), resource.text("resource"));
        Self {
            request: *request,
            surroundings,
            group,
            version: resource.text("version"),
            resource: plural.into(),
            subresource: review.text("subResource"),
            name: review.text("name"),
            namespace: if (group, plural) == ("", "namespaces") { "" } else { review.text("namespace") },
        }
    }

    fn of_object(request: &Request<'a>, object: Object<'a>, surroundings: Surroundings<'a>) -> Self {
        let ((group, version), kind) = (split_api_version(object.api_version()), object.kind_name());
        let definition = surroundings.definition(group, kind);
        Self {
            request: *request,
            surroundings,
            group,
            version,
            resource: definition.map_or_else(|| plural_of(kind).into(), |definition| definition.plural.as_str().into()),
            subresource: "",
            name: object.name(),
            namespace: match (surroundings.scope(group, kind), object.namespace()) {
                (Some(Scope::Cluster), _) => "",
                (Some(Scope::Namespaced), "") => "default",
                (_, written) => written,
            },
        }
    }

    /// Few requests need this, and a review's is parsed only then.
    pub(super) fn kind(&self) -> &'a str {
        let of_object = || self.request.object.or(self.request.old).map_or("", Object::kind_name);
        review_in(&self.request).map_or_else(of_object, |review| review.get("kind").text("kind"))
    }

    /// The version that the client wrote, which the API server may have converted.
    pub(super) fn written_version(&self) -> &'a str {
        review_in(&self.request).field("requestResource").map_or(self.version, |resource| resource.text("version"))
    }

    pub(super) fn is_about_a_namespace(&self) -> bool {
        self.group.is_empty() && self.resource == "namespaces"
    }

    pub(super) fn known_namespace(&self) -> Option<Object<'a>> {
        self.surroundings.named(Kind::Namespace, self.namespace).next()
    }

    /// Whether the request's namespace is so new that the watch has not delivered it yet. Deletion and a controller's
    /// own writes must not wait for that.
    pub(super) fn awaits_namespace(&self) -> bool {
        let mut settings = self.surroundings.0.iter().map(|context| &context.settings);
        let Some(settings) = settings.find(|settings| settings.watches_cluster) else { return false };
        !self.namespace.is_empty()
            && self.known_namespace().is_none()
            && self.request.object.is_some()
            && !self.request.is_housekeeping(settings)
    }

    /// `namespaceObject`. A namespace that is not in the context gets only its name and the defaults.
    pub(super) fn namespace_value(&self) -> Value {
        if self.namespace.is_empty() {
            return Value::Null;
        }
        let mut namespace = json!({
            "metadata": {"name": self.namespace, "labels": {NAME_LABEL: self.namespace}},
            "spec": {"finalizers": ["kubernetes"]},
            "status": {"phase": "Active"},
        });
        if let Some(known) = self.known_namespace() {
            json_patch::merge(&mut namespace, &known.node.to_json());
            json_patch::merge(&mut namespace, &json!({"apiVersion": null, "kind": null}));
        }
        namespace
    }

    /// `request`, where no review has brought one.
    pub(super) fn request_value(&self) -> Value {
        let kind = json!({"group": self.group, "version": self.version, "kind": self.kind()});
        let resource = json!({"group": self.group, "version": self.version, "resource": self.resource});
        let options = match self.request.operation {
            Operation::Update => "UpdateOptions",
            Operation::Delete => "DeleteOptions",
            Operation::Create | Operation::Connect => "CreateOptions",
        };
        let mut request = json!({
            "kind": kind,
            "resource": resource,
            "requestKind": kind,
            "requestResource": resource,
            "operation": self.request.operation.name(),
            "userInfo": {"username": OFFLINE_USER, "groups": ["system:authenticated"]},
            "dryRun": false,
            "options": {"kind": options, "apiVersion": "meta.k8s.io/v1"},
        });
        let present = |text: &'a str| (!text.is_empty()).then_some(text);
        json_patch::merge(&mut request, &json!({"name": present(self.name), "namespace": present(self.namespace)}));
        request
    }
}

fn review_in<'a>(request: &Request<'a>) -> Option<Node<'a>> {
    request.review.filter(|review| review.field("resource").is_some())
}
