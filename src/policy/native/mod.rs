//! Kubernetes' own ValidatingAdmissionPolicy and MutatingAdmissionPolicy, with their bindings and params.
//!
//! The API server is the specification, down to the words of its messages.

mod attributes;
mod decoded;
mod index;
mod inputs;
mod lint;
mod load;
mod matching;
mod merge;
mod mutate;
mod params;
mod patch;
mod policy;
mod resources;
mod selector;
mod spec;
mod validate;

use std::collections::BTreeSet;
use std::sync::Arc;

use self::attributes::Attributes;
use self::index::ByResource;
use self::inputs::Inputs;
use self::mutate::Mutating;
pub use self::mutate::{Hooks, Mutated};
use self::policy::Policy;
use self::resources::Surroundings;
use self::validate::Validating;
use crate::document::{DecodeError, Document};
use crate::finding::Verdict;
use crate::model::{Context, Request};

#[derive(Default)]
pub struct NativePolicies {
    validating: ByResource<Validating>,
    mutating: ByResource<Mutating>,
    /// The other objects of the policy files: params, namespaces and definitions.
    beside: Context,
}

impl NativePolicies {
    /// Takes every object of the policy files that is not one of argogate's own: policies, bindings and params. An
    /// error comes with the index of its document.
    pub fn load(documents: &[Arc<Document>]) -> Result<Self, Vec<(usize, DecodeError)>> {
        load::load(documents)
    }

    fn policies(&self) -> impl Iterator<Item = &Policy> {
        let validating = self.validating.all().iter().map(|validating| &validating.policy);
        validating.chain(self.mutating.all().iter().map(|mutating| &mutating.policy))
    }

    /// The `rule` of every finding that these policies can give.
    pub fn rule_names(&self) -> Vec<String> {
        let names: BTreeSet<_> = self.policies().map(Policy::name).collect();
        names.into_iter().map(String::from).collect()
    }

    /// Whether an expression can reach `status` or `managedFields`.
    pub fn reads_deferred(&self) -> bool {
        self.policies().any(|policy| policy.needs.deferred)
    }

    /// The `apiVersion` and `kind` of each param that must come from the context.
    pub fn param_kinds(&self) -> Vec<(String, String)> {
        let wanted = self.policies().filter_map(|policy| {
            let kind = policy.param_kind.as_ref()?;
            let mut references = policy.bindings.iter().filter_map(|binding| binding.param_ref.as_ref());
            references.any(|reference| !kind.is_met_by(reference, &self.beside)).then_some(kind)
        });
        let kinds: BTreeSet<_> = wanted.map(|kind| (kind.api_version.clone(), kind.kind.clone())).collect();
        kinds.into_iter().collect()
    }

    /// Whether a mutation that fails denies the request.
    pub fn must_mutate(&self) -> bool {
        self.mutating.all().iter().any(|mutating| mutating.policy.failure_policy == spec::FailurePolicy::Fail)
    }

    pub fn has_validations(&self) -> bool {
        !self.validating.all().is_empty()
    }

    pub fn has_mutations(&self) -> bool {
        !self.mutating.all().is_empty()
    }

    pub fn validate(&self, request: &Request<'_>, context: &Context) -> Verdict {
        let mut verdict = Verdict::default();
        if self.has_validations()
            && let Some(attributes) = self.attributes(request, context)
        {
            let inputs = Inputs::new(&attributes);
            self.validating.for_each_candidate(&attributes, |policy| policy.validate(&inputs, &mut verdict));
        }
        verdict
    }

    pub fn mutate(&self, request: &Request<'_>, context: &Context, hooks: Hooks<'_>) -> Mutated {
        if !self.has_mutations() {
            return Mutated::default();
        }
        let attributes = self.attributes(request, context);
        attributes.and_then(|attributes| mutate::mutate(&self.mutating, &attributes, hooks)).unwrap_or_default()
    }

    /// The `request` of the review that the API server would send.
    pub fn review_of(&self, request: &Request<'_>, context: &Context) -> serde_json::Value {
        self.attributes(request, context).map(|attributes| attributes.request_value()).unwrap_or_default()
    }

    /// None for policies and bindings, which are exempt so that a bad one can always be repaired.
    fn attributes<'a>(&'a self, request: &Request<'a>, context: &'a Context) -> Option<Attributes<'a>> {
        let attributes = Attributes::new(request, Surroundings([&self.beside, context]))?;
        (attributes.group != load::GROUP || !load::KINDS.contains(&attributes.kind())).then_some(attributes)
    }
}

#[cfg(test)]
mod tests;
