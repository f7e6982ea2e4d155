use serde_json::{Value, json};

use super::cursor::Cursor;
use super::scope::is_exempt;
use crate::checks::reference::{APIEXTENSIONS, ARGO_CD};
use crate::checks::{Check, CheckInput, Findings, Visit};
use crate::document::{Node, Type};
use crate::finding::{Doubt, Fix, Reader, Safety, Severity};
use crate::grammar::go;
use crate::model::schema::Schema;
use crate::model::{Kind, Stage, Version, applicationset, argocd};

pub const CHECK: Check = Check {
    name: "fields/wrong-type",
    severity: Severity::Error,
    since: Version(0, 1),
    summary: "A value has the wrong type, so Kubernetes refuses the object.",
    explanation: "YAML reads `1.10` and `true` as a number and a boolean unless they are quoted, and `\"true\"` as a \
        string. `helm.values` is a string, and `helm.valuesObject` a map. In an ApplicationSet only strings \
        can be templated; `templatePatch` can set the rest.",
    references: &[
        APIEXTENSIONS.source("pkg/apiserver/validation/validation.go", "ValidateCustomResource"),
        APIEXTENSIONS.source("pkg/apiserver/schema/objectmeta/coerce.go", "GetObjectMetaWithOptions"),
        ARGO_CD.source("pkg/apis/application/v1alpha1/applicationset_types.go", "ToNestedMatrixGenerator"),
    ],
    example: "
  spec:
-   source: {targetRevision: 1.10}
+   source: {targetRevision: '1.10'}",
    visits: &[Visit::AnyObject(check)],
};

fn check(input: &CheckInput<'_>, findings: &mut Findings) {
    let mut exempt = None;
    Cursor::root(input.object.node, Schema::of(input.object.kind), None).walk(&mut |cursor| {
        if !cursor.schema.admits(cursor.node)
            && !*exempt.get_or_insert_with(|| is_exempt(input))
            && !is_retyped_metadata(cursor)
        {
            report(input, cursor, findings);
        }
    });
}

/// `yaml/retyped-value` reports a name, a label or an annotation that only lacks its quotes, on an object or a template.
#[cold]
fn is_retyped_metadata(cursor: &Cursor<'_, '_>) -> bool {
    let mut keys = cursor.outwards().map(|outer| outer.node.key());
    let is_in_metadata = matches!(
        (keys.next(), keys.next(), keys.next()),
        (Some("name" | "namespace"), Some("metadata"), _) | (_, Some("labels" | "annotations"), Some("metadata"))
    );
    is_in_metadata && cursor.node.spelling().is_some() && !applicationset::is_in_nested_combination(cursor.node)
}

/// Whether a value lies in a part of a nested matrix or merge that the controller does not decode: its `template`, or a
/// third level.
fn is_never_decoded(cursor: &Cursor<'_, '_>) -> bool {
    let depth = |node| applicationset::combinations_around(node).count();
    let is_nested_template = |node: Node<'_>| {
        node.key() == "template" && node.parent().is_some_and(|holder| matches!(holder.key(), "matrix" | "merge"))
    };
    depth(cursor.node) > 2 || cursor.outwards().any(|outer| is_nested_template(outer.node) && depth(outer.node) > 1)
}

#[cold]
fn report(input: &CheckInput<'_>, cursor: &Cursor<'_, '_>, findings: &mut Findings) {
    let node = cursor.node;
    let text = node.as_str().unwrap_or_default();
    let is_templated = input.object.kind == Kind::ApplicationSet && text.contains("{{") && !text.contains(".Values");
    // Without quotes, `{name}` reads as a map.
    let is_braced = node.is_map() && node.len() == 1 && node.entries().all(|(_, value)| value.is_null());
    let is_pending = input.stage != Stage::Cluster && (input.is_pending(text) || is_braced);
    // At admission, a field that the CRD lacks has been dropped already. In a file, `fields/unknown` reports it.
    let since = if input.stage == Stage::Cluster { None } else { cursor.since() };
    let is_dropped = since.is_some_and(|since| argocd::version_before(input.context, since).is_some());
    if (is_pending && !is_templated) || is_dropped {
        return;
    }
    let what = match (node.key(), cursor.outer) {
        ("", Some(list)) => format!("an item of `{}`", list.node.key()),
        ("", None) => "the object".to_owned(),
        (key, _) => format!("`{key}`"),
    };
    let (found, wanted) = (node.kind().described(), cursor.schema.described());
    let (outcome, severity) = if !applicationset::is_in_nested_combination(node) {
        ("so Kubernetes refuses the object", Severity::Error)
    } else if is_never_decoded(cursor) {
        ("in a part of a nested generator that the controller ignores", Severity::Warning)
    } else {
        ("so the controller cannot read this nested generator, and the set generates nothing", Severity::Error)
    };
    let finding =
        findings.at(node, format!("{what} is {found} where {wanted} belongs, {outcome}")).read_by(Reader::Schema);
    finding.despite_placeholder().severity(severity).certainty(input.certainty_of(text));
    if is_pending {
        finding.likely(Doubt::Placeholder);
    }
    if let Some(since) = since
        && argocd::version(input.context).is_none()
    {
        finding.likely(Doubt::Version).remark(format!("before Argo CD {since}, the field is dropped instead"));
    }
    if is_templated {
        finding.help("only strings can be templated; set this field in `templatePatch`");
    } else if let Some(fix) = fix(cursor) {
        finding.help_and_fix(fix);
    } else if wanted == "a map" && text.contains(['=', ':']) {
        finding.help("write each entry as `key: value`, with a blank after the colon");
    } else {
        finding.help(format!("write {wanted}"));
    }
}

fn fix(cursor: &Cursor<'_, '_>) -> Option<Fix> {
    let node = cursor.node;
    let set = |safety, description: &str, value: Value| Fix::set(safety, description, node.place(), value);
    match (cursor.schema, node.kind(), node.key()) {
        (Schema::String, Type::Map, "values") => Fix::rename(Safety::Safe, node, "valuesObject"),
        (Schema::Map(_), Type::String, "valuesObject") => Fix::rename(Safety::Unsafe, node, "values"),
        (Schema::String, Type::Bool | Type::Int | Type::Float, _) => {
            let text = node.spelling().map_or_else(|| node.to_string(), str::to_owned);
            Some(set(Safety::Safe, &format!("quote it: `\"{text}\"`"), text.into()))
        }
        (Schema::String, Type::Map, "") if node.parent()?.key() == "syncOptions" && node.len() == 1 => {
            let (name, value) = node.entries().next()?;
            let option = format!("{name}={}", value.as_str().map_or_else(|| value.to_string(), str::to_owned));
            Some(Fix::replace(Safety::Unsafe, node, &option))
        }
        (Schema::Bool, Type::String, key) => {
            let value = go::parse_bool(node.as_str()?)?;
            let safety = if value && matches!(key, "prune" | "allowEmpty") { Safety::Unsafe } else { Safety::Safe };
            Some(set(safety, &format!("write `{value}` without quotes"), value.into()))
        }
        (Schema::Int, Type::String, _) => go::parse_int(node.as_str()?)
            .map(|value| set(Safety::Safe, &format!("write `{value}` without quotes"), value.into())),
        (Schema::Record(_), Type::Bool, "automated") if node.as_bool()? => {
            Some(set(Safety::Unsafe, "write `automated: {}`", json!({})))
        }
        (Schema::List(item), Type::Map, _) if item.field("value").is_some() && node.get("name").is_none() => {
            let pairs = node
                .entries()
                .map(|(name, value)| Some(json!({"name": name, "value": value.as_str().or(value.spelling())?})));
            Some(set(Safety::Unsafe, "write a list of `name` and `value`", pairs.collect::<Option<_>>()?))
        }
        (Schema::List(item), ..) if item.admits(node) => {
            Some(set(Safety::Unsafe, "make it an item of a list", json!([node.to_json()])))
        }
        _ => None,
    }
}
