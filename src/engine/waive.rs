//! Exceptions. A waived finding stays as a note, so that an audit shows what each exception covers.

use super::Engine;
use super::updater::MatchInputs;
use crate::finding::{Finding, Severity};
use crate::grammar::Answer;
use crate::policy::{Exception, PolicyInput};
use crate::{budget, checks};

impl<'a> Engine<'a> {
    pub(super) fn waive(&self, input: &PolicyInput<'_>, findings: &mut [Finding]) {
        if findings.is_empty() {
            return;
        }
        for exception in self.exceptions(&MatchInputs::of(*input)) {
            let name = &exception.name;
            let is_named = |finding: &&mut Finding| exception.rules.iter().any(|rule| *rule == finding.rule);
            for finding in
                findings.iter_mut().filter(|finding| finding.reported_severity() > Severity::Note).filter(is_named)
            {
                if let Some(objection) = other_value(exception, finding, input) {
                    finding.remark(format_args!("the exception `{name}` {objection}"));
                } else if let Some(day) = self.expiry(exception) {
                    finding.remark(format_args!("the exception `{name}` ended on {day}"));
                } else {
                    finding.remark(format_args!("waived by the exception `{name}`: {}", exception.reason));
                    finding.disposition.is_waived = true;
                    finding.fix = None;
                }
            }
        }
    }

    /// An exception that cannot be matched within the budget waives nothing.
    pub(super) fn try_to_waive(&self, input: &PolicyInput<'_>, findings: &mut [Finding]) {
        let _ = budget::attempt(|| self.waive(input, findings));
    }

    pub(super) fn is_waived(&self, inputs: &MatchInputs<'_>, rule: &str) -> bool {
        let covers = |exception: &&Exception| {
            self.expiry(exception).is_none()
                && exception.values.is_none()
                && exception.rules.iter().any(|name| name == rule)
        };
        self.exceptions(inputs).iter().any(covers)
    }

    fn exceptions(&self, inputs: &MatchInputs<'_>) -> Vec<&'a Exception> {
        let matches = |exception: &&Exception| {
            match inputs.all(|input| exception.selector.matches(input, &exception.constants)) {
                // A file often has no namespace yet, so whether the exception matches is known only at admission.
                Ok(Answer::Maybe) => !inputs.own.is_final(),
                answer => answer == Ok(Answer::Yes),
            }
        };
        // It must match for every selection, so the first will do to find it.
        self.policies.exceptions_for(&inputs.iter().next().unwrap_or(inputs.own)).filter(matches).collect()
    }

    /// The last day of an exception that has ended.
    fn expiry(&self, exception: &Exception) -> Option<jiff::civil::Date> {
        exception.last_day.filter(|_| exception.end().is_some_and(|end| end <= self.now))
    }
}

/// Why the exception's `values` do not cover the finding. None if they do.
fn other_value(exception: &Exception, finding: &Finding, input: &PolicyInput<'_>) -> Option<&'static str> {
    let patterns = exception.values.as_ref()?;
    let mut values = refused_values(finding, input);
    values.retain(|value| !value.is_empty());
    let is_named = values.iter().any(|value| patterns.iter().any(|pattern| pattern.matches(value)));
    let objection =
        if values.is_empty() { "names `values`, and no one value is written here" } else { "is for another value" };
    (!is_named).then_some(objection)
}

/// What the rule or the check refused, or else the field at which the finding stands.
fn refused_values(finding: &Finding, input: &PolicyInput<'_>) -> Vec<String> {
    if !finding.spellings.is_empty() || finding.is_partial {
        return finding.spellings.clone();
    }
    let field = finding.place.find(input.object.node).filter(|node| !node.is_map() && !node.is_list());
    // A guardrail adds the project and the destination to its value.
    let refused = checks::named(&finding.rule).and(finding.value.split('\0').next());
    refused.map(str::to_owned).into_iter().chain(field.map(|field| field.to_string())).collect()
}
