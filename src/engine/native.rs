//! Runs Kubernetes' native policies, and applies to them what argogate adds: exceptions, and skipping a change that an
//! ApplicationSet would undo. The rest of the engine reaches native policies only through this file.

use std::cell::LazyCell;

use super::Engine;
use super::drift::Managers;
use super::updater::MatchInputs;
use crate::budget;
use crate::document::{Document, Node};
use crate::finding::{Finding, Severity, Verdict};
use crate::model::{Object, Request};
use crate::policy::native::{Hooks, Mutated};

impl Engine<'_> {
    /// `object` is the request's object, or the old one for a DELETE. The ratchet does not apply, as on the API server.
    pub(super) fn validate_native(&self, object: Object<'_>, request: &Request<'_>) -> Verdict {
        let mut verdict = self.policies.native.validate(request, self.context);
        if !verdict.findings.is_empty() {
            self.try_to_waive(&self.input(object, request, &self.offline_review(request)), &mut verdict.findings);
        }
        verdict
    }

    /// Unlike argogate's own mutations, these are applied even if they leave a parent Application OutOfSync.
    pub(super) fn mutate_native(&self, request: &Request<'_>, managers: Managers<'_>) -> Mutated {
        let Some(object) = request.object else { return Mutated::default() };
        let mut skipped: Vec<(String, Finding)> = Vec::new();
        let mut accepts = |policy: &str, before: Node<'_>, after: Node<'_>| {
            if !managers.has_set() {
                return true;
            }
            let difference = json_patch::diff(&before.to_json(), &after.to_json());
            let Some(drift) = managers.undone_by_set(before, &difference) else { return true };
            if skipped.iter().all(|(name, _)| name != policy) {
                skipped.push((policy.to_owned(), drift.into_finding(policy)));
            }
            false
        };
        let offline = LazyCell::new(|| self.offline_review(request));
        let inputs = LazyCell::new(|| MatchInputs::of(self.input(object, request, &offline)));
        let is_waived = |policy: &str| self.is_waived(&inputs, policy);
        let hooks = Hooks { is_waived: &is_waived, accepts: &mut accepts };
        let mut mutated = self.policies.native.mutate(request, self.context, hooks);
        mutated.findings.extend(skipped.into_iter().map(|(_, finding)| finding));
        mutated
    }

    /// CEL's `request` for a file or a stored object, as native policies see it. None if nothing needs it.
    pub(super) fn offline_review(&self, request: &Request<'_>) -> Option<Document> {
        // A review brings its own at no cost, so this draws nothing from the budget either.
        let build = || Document::from_value(&self.policies.native.review_of(request, self.context));
        (request.review.is_none() && self.policies.reads_request).then(|| budget::apart(build))
    }

    /// The severity of running out of budget before any mutation is applied. Only a native policy with
    /// `failurePolicy: Fail` denies a request that it could not mutate.
    pub(super) fn severity_of_no_mutation(&self) -> Severity {
        if self.policies.native.must_mutate() { Severity::Error } else { Severity::Warning }
    }
}
