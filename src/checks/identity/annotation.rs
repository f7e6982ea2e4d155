//! Visiting the annotations, and reporting on one.

use serde_json::Value;

use crate::checks::{CheckInput, Findings};
use crate::finding::{Certainty, Doubt, Finding, Fix, Safety};
use crate::grammar::placeholder;
use crate::model::identity::{Annotation, Cloud, Form, Holder, Key};
use crate::model::{Kind, Stage};

pub const ACCOUNTS: &[Kind] = &[Kind::ServiceAccount];
pub const WORKLOADS: &[Kind] = &[Kind::Deployment, Kind::Workload];
pub const ACCOUNTS_AND_WORKLOADS: &[Kind] = &[Kind::ServiceAccount, Kind::Deployment, Kind::Workload];
/// Where a misplaced key is reported. Other kinds are skipped, since some operators copy the annotations of their own
/// resources to a ServiceAccount.
pub const ANNOTATED_KINDS: &[Kind] = &[Kind::ServiceAccount, Kind::Deployment, Kind::Workload, Kind::Namespace];

/// Whether the value holds a placeholder. In a source's settings it can do so even at admission, since Helm or a plugin
/// renders them later.
pub fn is_pending(input: &CheckInput<'_>, annotation: &Annotation<'_>) -> bool {
    match annotation.source {
        _ if input.stage != Stage::Cluster && has_scaffolding_token(&annotation.value) => true,
        None => input.is_pending(&annotation.value),
        // The commit is not known yet, and was substituted as zeros.
        Some(_) if annotation.is_substituted => true,
        Some(_) if annotation.form == Form::Parameter && annotation.value.contains('$') => true,
        Some(_) => placeholder::has_substitution(&annotation.value),
    }
}

/// A token inside a name, as in `api-<CLUSTER_NAME>`, is filled in by a scaffolding tool. One that is a whole part, as in
/// `role/<NAME>`, is more often left over from a guide, and is reported.
fn has_scaffolding_token(text: &str) -> bool {
    let mut tokens = text.split("-<").skip(1).filter_map(|after| after.split_once('>'));
    tokens.any(|(token, _)| token.contains('_') && token.chars().all(|c| c.is_ascii_uppercase() || c == '_'))
}

/// The key, if it is one of this cloud's, stands where it may be read, and has its final value.
pub fn effective_key(cloud: Cloud, input: &CheckInput<'_>, annotation: &Annotation<'_>) -> Option<&'static Key> {
    let key = Key::named(&annotation.key).filter(|key| key.cloud == cloud && key.is_label() == annotation.is_label)?;
    let may_be_read = annotation.holder == Holder::Unknown || key.read_from.contains(&annotation.holder);
    if may_be_read && !is_pending(input, annotation) { Some(key) } else { None }
}

/// A mistake in the value. It is likely, not proven, if a chart may put the annotation on any object.
pub fn at_value<'r>(annotation: &Annotation<'_>, message: String, findings: &'r mut Findings) -> &'r mut Finding {
    let certainty = Certainty::proven_if(annotation.holder != Holder::Unknown, Doubt::Context);
    findings.at(annotation.node, message).with_value(annotation.value.clone()).certainty(certainty)
}

/// A fix that replaces the value. None if the value is only a part of a longer string, or would stop being a string.
pub fn rewrite(safety: Safety, annotation: &Annotation<'_>, text: &str) -> Option<Fix> {
    let is_whole = annotation.node.as_str() == Some(&annotation.value);
    let stays_a_string =
        annotation.form == Form::Entry || !matches!(text.parse::<Value>(), Ok(Value::Bool(_) | Value::Number(_)));
    (is_whole && stays_a_string).then(|| Fix::replace(safety, annotation.node, text))
}
