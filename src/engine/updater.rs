//! An ImageUpdater stands in Argo CD's namespace and has no project, so it is matched by the Applications that it selects.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::rule;
use crate::budget;
use crate::cel::Error;
use crate::document::{Lookup, Place};
use crate::finding::{Finding, digest};
use crate::grammar::Answer;
use crate::model::image_updater::selected_applications;
use crate::model::{Application, Destination, Kind};
use crate::policy::{Applies, Demand, Policy, PolicyInput, Rule};

const REFERENCES: &str = "/spec/applicationRefs/";

/// What the ratchet keeps of one selection of one finding.
const KEY_BYTES: usize = 64;

/// The resource with the project and the destination of one Application.
pub struct Selection<'a> {
    /// The index in `applicationRefs`.
    reference: usize,
    /// A digest of the project and the destination.
    deployment: u128,
    pub input: PolicyInput<'a>,
}

/// Empty for any other kind. A reference that selects nothing has a selection with no Application.
pub fn selections<'a>(input: &PolicyInput<'a>) -> Vec<Selection<'a>> {
    if input.object.kind != Kind::ImageUpdater {
        return Vec::new();
    }
    let of_application = |(reference, app): (usize, Application<'a>)| {
        let Destination { server, name, namespace } = app.destination();
        let deployment = digest(&[app.project(), server, name, namespace].join("\0"));
        Selection { reference, deployment, input: PolicyInput { app: Some(app), ..*input } }
    };
    let mut selections =
        Vec::from_iter(selected_applications(input.object, input.context).into_iter().map(of_application));
    let mut seen = FxHashSet::default();
    selections.retain(|selection| seen.insert((selection.reference, selection.deployment)));
    let used: FxHashSet<usize> = selections.iter().map(|selection| selection.reference).collect();
    let unused = (0..input.object.spec().get("applicationRefs").items().len()).filter(|index| !used.contains(index));
    selections.extend(unused.map(|reference| Selection { reference, deployment: 0, input: *input }));
    selections
}

/// What a mutation or an exception must match. It acts on the whole resource, so that is each of the selections.
pub struct MatchInputs<'a> {
    pub own: PolicyInput<'a>,
    selections: Vec<Selection<'a>>,
}

impl<'a> MatchInputs<'a> {
    pub fn of(own: PolicyInput<'a>) -> Self {
        Self { own, selections: selections(&own) }
    }

    /// The input for each selection, or else the object's own.
    pub fn iter(&self) -> impl Iterator<Item = PolicyInput<'a>> {
        let own = self.selections.is_empty().then_some(self.own);
        self.selections.iter().map(|selection| selection.input).chain(own)
    }

    pub fn all(&self, matches: impl Fn(&PolicyInput<'a>) -> Result<Answer, Error>) -> Result<Answer, Error> {
        self.iter().try_fold(Answer::Yes, |answer, input| Ok(answer.min(matches(&input)?)))
    }
}

/// Runs a rule on the references that select an Application to which it applies. Selections that the rule cannot tell
/// apart share one run.
pub fn run_rule<'a>(rule: &'a Rule, policy: &'a Policy, selections: &[Selection<'a>]) -> Vec<Finding> {
    let constants = &policy.constants;
    let mut runs: BTreeMap<_, (PolicyInput<'a>, Applies, ByReference<'_, 'a>)> = BTreeMap::new();
    for selection @ Selection { reference, input, .. } in selections {
        let of_policy = policy.applies(input).unwrap_or_else(|_| Applies::after_failure(input));
        let narrowed = rule::narrow(rule, policy, input, of_policy).ok();
        if narrowed == Some(Applies::No) {
            continue;
        }
        let allowed = match &rule.demand {
            Demand::Allow(_, list) => list.resolve(input, constants, |allowed| allowed.shown()),
            Demand::Require(_) => Vec::new(),
        };
        let key = (narrowed, input.cluster(constants).map(|cluster| &cluster.name), allowed);
        runs.entry(key)
            .or_insert((*input, of_policy, BTreeMap::new()))
            .2
            .entry(*reference)
            .or_default()
            .push(selection);
    }
    let (mut findings, mut positions) = (Vec::new(), FxHashMap::default());
    for (input, applies, references) in runs.into_values() {
        let is_covered =
            |place: &Place| reference_at(place).is_none_or(|reference| references.contains_key(&reference));
        let needs_project = LazyCell::new(|| allows_by_project(rule, policy, &input));
        for mut finding in rule::run_on(rule, policy, &input, applies, Some(&is_covered)) {
            add_selections(&mut finding, &references, || *needs_project);
            let key = (finding.place.clone(), finding.reported_severity());
            let position = *positions.entry(key).or_insert(findings.len());
            match findings.get_mut(position) {
                Some(Finding { selected_deployments, .. }) => {
                    selected_deployments.append(&mut finding.selected_deployments)
                }
                None => findings.push(finding),
            }
        }
    }
    findings
}

type ByReference<'s, 'a> = BTreeMap<usize, Vec<&'s Selection<'a>>>;

/// Tells the ratchet and the reader for which Applications the finding holds.
fn add_selections(finding: &mut Finding, references: &ByReference<'_, '_>, needs_project: impl Fn() -> bool) {
    let within = reference_at(&finding.place).map_or(0..=usize::MAX, |reference| reference..=reference);
    let mut selections = references.range(within).flat_map(|(_, selections)| selections);
    finding.selected_deployments = selections.clone().map(|selection| selection.deployment).collect();
    budget::retain(KEY_BYTES * finding.selected_deployments.len());
    if let Some(app) = selections.find_map(|selection| selection.input.app) {
        finding.remark(format_args!("for the Application `{}`", app.name()));
    } else if needs_project() {
        finding.remark("no Application is selected yet, so there is no project");
    }
}

fn allows_by_project<'a>(rule: &'a Rule, policy: &'a Policy, input: &PolicyInput<'a>) -> bool {
    let Demand::Allow(_, list) = &rule.demand else { return false };
    list.resolve(input, &policy.constants, |allowed| {
        allowed.patterns.iter().flat_map(|(pattern, _)| pattern.variables()).any(|name| name == "project")
    })
}

fn reference_at(place: &Place) -> Option<usize> {
    place.pointer.strip_prefix(REFERENCES)?.split('/').next()?.parse().ok()
}
