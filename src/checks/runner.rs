//! Runs checks over one object.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Allowed, AppInput, Check, CheckInput, Findings, OUT_OF_BUDGET, Outcome, Part, Placeholders, UpdaterInput, Visit,
    overrides, plan,
};
use crate::budget::{self, Exhausted};
use crate::document::Place;
use crate::finding::{Finding, Reader, Severity};
use crate::model::identity::{self, Annotation};
use crate::model::image_updater::UpdaterConfig;
use crate::model::{Application, Kind, Object};

/// The price of calling a check, beside what it reads.
const VISIT_UNITS: usize = 20;

/// One object with the Applications in it, prepared once for all checks and policies.
pub struct CheckRunner<'a> {
    pub input: CheckInput<'a>,
    /// The Application itself, or an ApplicationSet's templates.
    pub apps: Vec<AppInput<'a>>,
    /// The object's own that concern a cloud identity.
    annotations: OnceCell<Vec<Annotation<'a>>>,
    /// If the object is an ImageUpdater.
    updater: OnceCell<UpdaterConfig<'a>>,
    /// For the checks that read spelling, if the object is a mutated copy.
    as_written: Option<Box<CheckRunner<'a>>>,
}

/// Runs a guardrail's code with an allow-list.
pub type Guarded<'r> = &'r dyn Fn(&Allowed<'_>) -> Vec<Finding>;

impl<'a> CheckRunner<'a> {
    pub fn new(input: CheckInput<'a>) -> Self {
        let apps = Application::all_in(input.object).into_iter().map(|app| AppInput::new(input, app));
        let as_written = input.object.as_written.map(|node| CheckInput { object: Object::new(node), ..input });
        let as_written = as_written.map(|input| Box::new(Self::new(input)));
        Self { input, apps: apps.collect(), annotations: OnceCell::new(), updater: OnceCell::new(), as_written }
    }

    /// The findings of every check but the guardrails. One that runs out of budget stops, and the rest go on.
    pub fn run_all(&self) -> Outcome {
        let (mut steps, mut present, mut absent) = (plan::steps_for(self.input.object.kind).iter(), 0, 0);
        let (mut findings, mut stopped) = (Findings::new(self.input.placeholders()), Vec::new());
        let mut run_rest = |findings: &mut Findings| {
            while let Some(step) = steps.find(|step| step.bit & absent == 0) {
                findings.check = Some(step.check);
                if step.bit & !present != 0 && !step.part.is_some_and(|part| self.has(part)) {
                    absent |= step.bit;
                } else {
                    present |= step.bit;
                    self.visit(step.check, &step.visit, findings);
                }
            }
        };
        // The outer attempt keeps a part of the budget back, for matching exceptions afterwards.
        let _ = budget::attempt(|| {
            while let Err(cause) = budget::attempt(|| run_rest(&mut findings)) {
                stopped.extend(findings.check.map(|check| (check.name, cause)));
                findings.drop_incomplete();
            }
        });
        Outcome { finished: self.finish(findings, None), unfinished: Vec::from_iter(stopped_checks(&stopped)) }
    }

    pub fn run(&self, check: &'static Check) -> Vec<Finding> {
        let mut findings = Findings::new(self.input.placeholders());
        findings.check = Some(check);
        check.visits.iter().for_each(|visit| self.visit(check, visit, &mut findings));
        self.finish(findings, Some(check))
    }

    #[inline(never)]
    fn has(&self, part: Part) -> bool {
        self.apps.iter().any(|app| part.is_in(app))
    }

    /// Adds what the tree found for one check, or for all.
    fn finish(&self, findings: Findings, check: Option<&Check>) -> Vec<Finding> {
        let mut findings = findings.into_vec();
        overrides::mark_uncertain(&self.input, &self.apps, &mut findings);
        drop_repeats_of_wrong_types(&mut findings);
        // A path that is malformed is missing too, and one finding says it.
        let is_new = |new: &&Finding| {
            check.is_none_or(|check| check.name == new.rule)
                && !findings.iter().any(|said| said.place == new.place && (said.would_deny() || said.rule == new.rule))
        };
        let of_tree: Vec<_> = self.input.repository.findings.iter().filter(is_new).cloned().collect();
        findings.extend(of_tree);
        findings
    }

    #[inline(always)]
    fn visit(&self, check: &'static Check, mut visit: &Visit, findings: &mut Findings) {
        let runner @ Self { input, apps, .. } = match &self.as_written {
            Some(as_written) if check.reads_spelling() => as_written,
            _ => self,
        };
        budget::spend(VISIT_UNITS * apps.len());
        if let Visit::With(part, inner) = *visit
            && runner.has(part)
        {
            visit = inner;
        }
        match *visit {
            Visit::Object(kinds, run) if kinds.contains(&input.object.kind) => run(input, findings),
            Visit::AnyObject(run) => run(input, findings),
            Visit::Application(run) => apps.iter().for_each(|app| run(app, findings)),
            Visit::Source(run) => {
                for app in apps {
                    budget::spend(VISIT_UNITS * app.sources.len());
                    app.sources.iter().for_each(|&source| run(app, source, findings));
                }
            }
            Visit::Updater(_, run) if input.object.kind == Kind::ImageUpdater => {
                let config = runner.updater.get_or_init(|| UpdaterConfig::of_resource(input.object));
                run(&UpdaterInput { base: input, config, app: None }, findings);
            }
            Visit::Updater(_, run) => {
                for app in apps {
                    let Some(config) = &app.image_updater else { continue };
                    run(&UpdaterInput { base: app, config, app: Some(&app.app) }, findings);
                }
            }
            Visit::Annotation(kinds, run) => {
                if kinds.contains(&input.object.kind) {
                    runner.annotations().iter().for_each(|annotation| run(input, annotation, findings));
                }
                for app in apps {
                    app.identities().annotations.iter().for_each(|annotation| run(app, annotation, findings));
                }
            }
            Visit::Object(..)
            | Visit::With(..)
            | Visit::Tree(_)
            | Visit::GuardObject(..)
            | Visit::GuardApplication(_) => {}
        }
        findings.complete_last();
    }

    fn annotations(&self) -> &[Annotation<'a>] {
        let pay = |_: &Annotation<'_>| budget::retain(2 * size_of::<Annotation<'_>>());
        self.annotations.get_or_init(|| identity::on_object(self.input.object).inspect(pay).collect())
    }

    /// Runs a guardrail. `guard` is called for the object or for each Application in it, and passes on the allow-list
    /// that holds there, if any does.
    pub fn guard(
        &self,
        check: &'static Check,
        guard: impl Fn(Option<&AppInput<'a>>, Guarded<'_>) -> Vec<Finding>,
    ) -> Vec<Finding> {
        let collect = |run: &dyn Fn(&mut Findings)| {
            // A guardrail must say so where it cannot validate a value yet, so none of its findings is dropped.
            let mut findings = Findings::new(Placeholders::None);
            findings.check = Some(check);
            run(&mut findings);
            findings.complete_last();
            findings.into_vec()
        };
        let mut findings = Vec::new();
        for &visit in check.visits {
            match visit {
                Visit::GuardObject(kinds, run) if kinds.contains(&self.input.object.kind) => {
                    let app = self.apps.first();
                    findings.extend(guard(app, &|allowed| collect(&|findings| run(&self.input, allowed, findings))));
                }
                Visit::GuardApplication(run) => {
                    let on = |app| guard(Some(app), &|allowed| collect(&|findings| run(app, allowed, findings)));
                    findings.extend(self.apps.iter().flat_map(on));
                }
                _ => {}
            }
        }
        findings
    }
}

/// A check that reads a mistyped value sees an empty one, and would report the same mistake in other words.
pub(super) fn drop_repeats_of_wrong_types(findings: &mut Vec<Finding>) {
    let is_wrong_type = |finding: &Finding| finding.reader == Reader::Schema;
    let mistyped = findings.iter().filter(|finding| is_wrong_type(finding));
    let mistyped: FxHashMap<_, _> =
        mistyped.map(|finding| (finding.place.clone(), finding.reported_severity())).collect();
    findings.retain(|finding| {
        let is_repeat = mistyped.get(&finding.place).is_some_and(|&severity| severity >= finding.reported_severity());
        // What a policy asks for always stays, and a mistake in the key is another one.
        !is_repeat || is_wrong_type(finding) || finding.origin.is_some() || finding.on_key
    });
}

fn stopped_checks(stopped: &[(&str, Exhausted)]) -> Option<Finding> {
    let &(first, cause) = stopped.first()?;
    let checks = match stopped.iter().map(|&(name, _)| name).collect::<FxHashSet<_>>().len() {
        1 => format!("the check `{first}`"),
        count => format!("`{first}` and {} other checks", count - 1),
    };
    Some(out_of_budget(Severity::Warning, "", format!("{checks} stopped early: {cause}")))
}

pub(super) fn out_of_budget(severity: Severity, pointer: &str, message: String) -> Finding {
    Finding { is_partial: true, ..Finding::new(OUT_OF_BUDGET, severity, Place::new(pointer), message) }
}
