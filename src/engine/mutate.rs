//! The mutating phase.

use json_patch::Patch;
use serde_json::Value;

use super::drift::Managers;
use super::updater::MatchInputs;
use super::{Engine, patch, rule, unfinished, with_object};
use crate::budget;
use crate::checks::OUT_OF_BUDGET;
use crate::document::{Document, Lookup, Place};
use crate::finding::{Finding, Mode, Severity};
use crate::grammar::Answer;
use crate::model::{Object, Request};
use crate::policy::format::Managed;
use crate::policy::{self, Policy};

/// What the mutations make of a request.
#[derive(Default)]
pub struct Mutation {
    /// The changes that are in force. It applies to the request's object.
    pub patch: Patch,
    /// The object with that patch applied; none if it is empty.
    pub patched: Option<Document>,
    /// Every mutation that changed the object, or would have under `enforce`.
    pub changes: Vec<Change>,
    /// Mutations that failed, were skipped or were withheld.
    pub findings: Vec<Finding>,
}

pub struct Change {
    /// `policy/mutation`.
    pub rule: String,
    /// It is part of the patch only under `Enforce`.
    pub mode: Mode,
}

/// One mutation of one policy.
type Step<'a> = (&'a Policy, &'a policy::Mutation);

/// The object while the mutations run.
#[derive(Default)]
struct Settling<'a> {
    patched: Option<Document>,
    applied: Vec<Step<'a>>,
}

/// What a step would do to the object as it stands.
enum Outcome {
    Nothing,
    /// The new object, and the first place that differs.
    Changed(Value, String),
    Refused(Box<Finding>),
}

impl<'a> Engine<'a> {
    pub fn mutate(&self, request: &Request<'_>) -> Mutation {
        self.for_kind_of(request).mutate_in_mode(request)
    }

    pub(super) fn mutate_in_mode(&self, request: &Request<'_>) -> Mutation {
        self.within_budget(request, || self.mutate_as(request, Managers::of(request, self.context)))
    }

    /// The mutations as they would be written to the object's file, where nothing they do can drift.
    pub fn mutate_file(&self, request: &Request<'_>) -> Mutation {
        self.within_budget(request, || self.mutate_as(request, Managers::default()))
    }

    fn within_budget(&self, request: &Request<'_>, mutate: impl FnOnce() -> Mutation) -> Mutation {
        let Some(object) = request.object else { return Mutation::default() };
        let mut mutation = object.node.budget().with_half_the_work().run(mutate).unwrap_or_else(|cause| {
            let message = format!("no mutation was applied: {cause}");
            let finding = Finding::new(OUT_OF_BUDGET, self.severity_of_no_mutation(), Place::default(), message);
            Mutation {
                findings: vec![Finding { is_partial: true, ..finding }.in_mode(self.mode)],
                ..Mutation::default()
            }
        });
        unfinished::forgive_routine(&mut mutation.findings, || request.is_housekeeping(&self.context.settings));
        mutation
    }

    /// The mutations that admission will make to an Application that `set` generates. Their warnings are shown to
    /// whoever writes the set, since later only the ApplicationSet controller would get them.
    pub(super) fn mutate_generated(&self, request: &Request<'_>, set: Object<'_>) -> Mutation {
        let Some(application) = request.object else { return Mutation::default() };
        let mut mutation = self.mutate_as(request, Managers::of_generated(application, set));
        // A native mutation may fail only because the controller has yet to complete the Application.
        mutation.findings.retain(|finding| finding.reported_severity() < Severity::Error);
        mutation
    }

    pub(super) fn mutate_as(&self, request: &Request<'_>, managers: Managers<'_>) -> Mutation {
        let Some(object) = request.object else { return Mutation::default() };
        let is_deleted = object.metadata.field("deletionTimestamp").is_some();
        let mut mutation = if self.policies.has_own_mutations && !is_deleted {
            self.settle(request, managers)
        } else {
            Mutation::default()
        };

        let native = self.mutate_native(&with_object(request, mutation.patched.as_ref()), managers);
        mutation.changes.extend(native.policies.into_iter().map(|rule| Change { rule, mode: Mode::Enforce }));
        mutation.findings.extend(native.findings);
        if let Some(object) = &native.object {
            mutation.patched = Some(Document::from_value(object));
        }

        if let Some(patched) = &mutation.patched {
            mutation.patch = json_patch::diff(&object.node.to_json(), &patched.root().to_json());
        }
        if self.mode < Mode::Enforce {
            let withheld = mutation.changes.iter().filter(|change| change.mode == Mode::Enforce);
            let place = mutation.patch.first().map(|operation| operation.path().as_str()).unwrap_or_default();
            mutation.findings.extend(withheld.map(|change| withheld_finding(&change.rule, place)));
            mutation.patch = Patch::default();
        }
        if mutation.patch.is_empty() {
            mutation.patched = None;
        }
        mutation.changes.iter_mut().for_each(|change| change.mode = change.mode.min(self.mode));
        mutation
            .findings
            .iter_mut()
            .for_each(|finding| finding.disposition.mode = finding.disposition.mode.min(self.mode));
        mutation
    }

    /// Runs the mutations until none changes anything, so that a second pass cannot either. One that changes the object
    /// twice would never stop, and the run starts again without it.
    fn settle(&self, request: &Request<'_>, managers: Managers<'_>) -> Mutation {
        let mut restless: Vec<Step<'a>> = Vec::new();
        loop {
            match self.settle_without(&restless, request, managers) {
                Err(step) => restless.push(step),
                Ok(mut mutation) => {
                    let why = "was not applied: it changes its own result, or another mutation undoes it";
                    mutation.findings.extend(restless.into_iter().map(|step| refusal(step, why)));
                    return mutation;
                }
            }
        }
    }

    fn settle_without(
        &self,
        restless: &[Step<'a>],
        request: &Request<'_>,
        managers: Managers<'_>,
    ) -> Result<Mutation, Step<'a>> {
        let (offline, mut settling) = (self.offline_review(request), Settling::default());
        loop {
            let applied_before = settling.applied.len();
            let mut pass = self.pass(&mut settling, restless, request, &offline, managers)?;
            // Only the last pass, which changes nothing, sees the object as it will be stored, so only its findings are
            // kept.
            if settling.applied.len() == applied_before {
                let change = |(_, mutation): Step<'a>| Change { rule: mutation.name.clone(), mode: Mode::Enforce };
                pass.changes.extend(settling.applied.into_iter().map(change));
                return Ok(Mutation { patched: settling.patched, ..pass });
            }
        }
    }

    /// Tries each step that the object matches at the start. The error is a step that changes it a second time.
    fn pass(
        &self,
        settling: &mut Settling<'a>,
        restless: &[Step<'a>],
        request: &Request<'_>,
        offline: &Option<Document>,
        managers: Managers<'_>,
    ) -> Result<Mutation, Step<'a>> {
        let is_among = |steps: &[Step<'a>], step: Step<'a>| steps.iter().any(|other| std::ptr::eq(other.1, step.1));
        let (mut pass, mut steps) = (Mutation::default(), None);
        // The inputs borrow the object, so they are built again after each change.
        while let Some(object) = with_object(request, settling.patched.as_ref()).object {
            let inputs = MatchInputs::of(self.input(object, request, offline));
            let steps = steps.get_or_insert_with(|| self.steps_for(&inputs).into_iter());
            let mut others = steps.filter(|&step| !is_among(restless, step));
            let change = others.find_map(|step| Some((step, self.run_step(step, &inputs, managers, &mut pass)?)));
            let Some((step, object)) = change else { break };
            if is_among(&settling.applied, step) {
                return Err(step);
            }
            settling.patched = Some(Document::from_value(&object));
            settling.applied.push(step);
            if steps.len() == 0 {
                break;
            }
        }
        Ok(pass)
    }

    fn steps_for(&self, inputs: &MatchInputs<'_>) -> Vec<Step<'a>> {
        let (policies, kind) = (self.policies.policies_for(inputs.iter()), inputs.own.object.kind_name());
        let steps =
            policies.into_iter().flat_map(|policy| policy.mutations.iter().map(move |mutation| (policy, mutation)));
        steps.filter(|(_, mutation)| mutation.selectors.iter().all(|it| it.may_match_kind(kind))).collect()
    }

    /// The new object, if the step changes it and is enforced. What else there is to say goes into `pass`.
    fn run_step(
        &self,
        step @ (policy, mutation): Step<'a>,
        inputs: &MatchInputs<'_>,
        managers: Managers<'_>,
        pass: &mut Mutation,
    ) -> Option<Value> {
        let stopped = |cause| Outcome::Refused(refusal(step, &format!("was not applied: {cause}")).into());
        match budget::attempt(|| self.try_step(step, inputs, managers)).unwrap_or_else(stopped) {
            Outcome::Nothing => {}
            Outcome::Refused(finding) => pass.findings.push(*finding),
            Outcome::Changed(_, place) if mutation.mode < Mode::Enforce => {
                let origin = Some(policy.origin.clone());
                pass.findings
                    .push(Finding { origin, ..withheld_finding(&mutation.name, &place) }.in_mode(mutation.mode));
                pass.changes.push(Change { rule: mutation.name.clone(), mode: mutation.mode });
            }
            Outcome::Changed(object, _) => return Some(object),
        }
        None
    }

    fn try_step(
        &self,
        step @ (policy, mutation): Step<'a>,
        inputs: &MatchInputs<'_>,
        managers: Managers<'_>,
    ) -> Outcome {
        let input = &inputs.own;
        let applies = inputs.all(|input| match policy.matches(input)? {
            Answer::Yes => rule::all_match(&mutation.selectors, &policy.constants, input),
            _ => Ok(Answer::No),
        });
        let changed = match applies {
            Ok(Answer::Yes) if !input.is_fragment() && !self.is_waived(inputs, &mutation.name) => {
                patch::apply(&mutation.action, &policy.constants, input)
            }
            Err(error) if !input.is_fragment() => Err(error.to_string()),
            _ => Ok(None),
        };
        let root = input.object.node;
        match changed {
            Ok(None) => Outcome::Nothing,
            Err(cause) => Outcome::Refused(refusal(step, &format!("failed, and was not applied: {cause}")).into()),
            Ok(Some(object)) => {
                let difference = json_patch::diff(&root.to_json(), &object);
                match managers.first_drift(root, &difference) {
                    Some(drift) if mutation.managed == Managed::Skip => Outcome::Refused(
                        Finding { origin: Some(policy.origin.clone()), ..drift.into_finding(&mutation.name) }
                            .in_mode(mutation.mode)
                            .into(),
                    ),
                    _ => Outcome::Changed(
                        object,
                        difference.first().map(|operation| operation.path().to_string()).unwrap_or_default(),
                    ),
                }
            }
        }
    }
}

/// A mutation that fails or is skipped is only a warning. The guardrails still validate the unchanged object.
fn refusal((policy, mutation): Step<'_>, what: &str) -> Finding {
    let finding =
        Finding::new(mutation.name.clone(), Severity::Warning, Place::default(), format!("this mutation {what}"));
    Finding { origin: Some(policy.origin.clone()), ..finding }.in_mode(mutation.mode)
}

fn withheld_finding(rule: &str, pointer: &str) -> Finding {
    Finding::new(
        rule.to_owned(),
        Severity::Warning,
        Place::new(pointer),
        "under `enforce` this mutation would change the object",
    )
}
