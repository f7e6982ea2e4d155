//! An object from a file as the API server has it by the time that policies run.

use serde_json::Value;

use super::attributes::{Attributes, NAME_LABEL};
use crate::document::{Lookup, Node};

const RBAC: &str = "rbac.authorization.k8s.io";

/// With its namespace filled in, and without nulls and empty metadata. None if it is like that already.
pub(super) fn decoded(object: Node<'_>, attributes: &Attributes<'_>) -> Option<Value> {
    if attributes.request.review.is_some() || is_plainly_decoded(object, attributes) {
        return None;
    }
    let written = object.to_json();
    let mut object = written.clone();
    drop_nulls(&mut object);
    if let Some(Value::Object(metadata)) = object.get_mut("metadata") {
        metadata.insert("namespace".to_owned(), attributes.namespace.into());
        let is_empty = |value: &Value| match value {
            Value::String(text) => text.is_empty(),
            Value::Array(items) => items.is_empty(),
            other => other.as_object().is_some_and(serde_json::Map::is_empty),
        };
        metadata.retain(|_, value| !is_empty(value));
    }
    // Go leaves out nearly every empty field, but not this one.
    if let (Value::Object(role), RBAC, "Role" | "ClusterRole") = (&mut object, attributes.group, attributes.kind()) {
        role.entry("rules").or_insert(Value::Null);
    }
    if attributes.is_about_a_namespace() {
        json_patch::merge(&mut object, &serde_json::json!({"metadata": {"labels": {NAME_LABEL: attributes.name}}}));
    }
    (object != written).then_some(object)
}

/// Whether decoding would change nothing. That is true of most objects, and saves copying them.
fn is_plainly_decoded(object: Node<'_>, attributes: &Attributes<'_>) -> bool {
    let metadata = object.get("metadata");
    let is_empty =
        |value: Node<'_>| value.as_str() == Some("") || (value.is_map() || value.is_list()) && value.is_empty();
    attributes.group != RBAC
        && !attributes.is_about_a_namespace()
        && metadata.text("namespace") == attributes.namespace
        && !metadata.entries().any(|(_, value)| is_empty(value))
        && !object.descendants().any(Node::is_null)
}

fn drop_nulls(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        Value::Object(entries) => {
            entries.retain(|_, value| !value.is_null());
            // Helm's values have no schema, and a null there removes a chart's default.
            entries.iter_mut().filter(|(key, _)| *key != "valuesObject").for_each(|(_, value)| drop_nulls(value));
        }
        _ => {}
    }
}

/// Takes back from a mutated object what only decoding did to it, so that a patch holds the policies' work alone.
pub(super) fn undo(written: Node<'_>, decoded: &Value, mutated: &mut Value) {
    match (decoded, mutated) {
        (decoded, mutated) if decoded == mutated => *mutated = written.to_json(),
        (Value::Object(decoded), Value::Object(mutated)) => {
            mutated.retain(|key, value| written.get(key).is_some() || decoded.get(key) != Some(value));
            for (key, written) in written.entries() {
                match (decoded.get(key), mutated.get_mut(key)) {
                    (Some(decoded), Some(mutated)) => undo(written, decoded, mutated),
                    (None, None) => drop(mutated.insert(key.to_owned(), written.to_json())),
                    _ => {}
                }
            }
        }
        _ => {}
    }
}
