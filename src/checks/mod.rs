//! What the controllers accept, one small file a check.
//!
//! To add a check, write a file with a `CHECK` in its area's folder, and name it in that folder's list.

mod allowed;
mod application;
mod applicationset;
mod argocd;
mod azure;
mod eks;
mod fields;
mod findings;
mod generated;
mod gke;
mod hidden_sources;
mod identity;
mod image_updater;
mod input;
mod irsa;
mod notifications;
mod outcome;
mod overrides;
mod part;
mod plan;
mod plugins;
mod pod_identity;
mod project;
mod reference;
mod runner;
mod sync;
#[cfg(test)]
mod tests;
mod tree;
mod yaml;

pub use allowed::Allowed;
pub use application::source_checks;
pub use findings::Findings;
pub use generated::add_generated;
use image_updater::UpdaterInput;
use input::Placeholders;
pub use input::{AppInput, CheckInput};
pub use outcome::{OUT_OF_BUDGET, Outcome};
pub use overrides::is_switched_off;
pub use part::Part;
pub use reference::Reference;
pub use runner::CheckRunner;
pub use tree::{Holder, TreeFindings, TreeInput, run_tree_checks};
pub use yaml::file_checks;

use crate::finding::Severity;
use crate::model::identity::Annotation;
use crate::model::image_updater::Setting;
use crate::model::{Kind, Source, Version};

const AREAS: &[&[Check]] = &[
    argocd::CHECKS,
    application::CHECKS,
    applicationset::CHECKS,
    fields::CHECKS,
    azure::CHECKS,
    eks::CHECKS,
    gke::CHECKS,
    image_updater::CHECKS,
    irsa::CHECKS,
    notifications::CHECKS,
    plugins::CHECKS,
    pod_identity::CHECKS,
    project::CHECKS,
    sync::CHECKS,
    yaml::CHECKS,
];

pub fn all() -> impl Iterator<Item = &'static Check> {
    AREAS.iter().copied().flatten()
}

pub fn named(name: &str) -> Option<&'static Check> {
    all().find(|check| check.name == name)
}

pub struct Check {
    /// `area/mistake`. Its file is `area/mistake.rs`.
    pub name: &'static str,
    /// What the worst of its findings costs. A policy can change it.
    pub severity: Severity,
    /// The release of argogate that added it, or the last that made it deny more.
    pub since: Version,
    /// One sentence.
    pub summary: &'static str,
    /// Markdown: what the controller does, and the remedy.
    pub explanation: &'static str,
    /// What proves it.
    pub references: &'static [Reference],
    /// YAML, written as a diff from an object that gets this finding to one that does not. Each line starts with `- `,
    /// `+ ` or two spaces. `explain::example` has the short forms, and `explain::repository` the form with several files.
    pub example: &'static str,
    pub visits: &'static [Visit],
}

/// What a check looks at.
#[derive(Clone, Copy)]
pub enum Visit {
    /// Objects of these kinds.
    Object(&'static [Kind], fn(&CheckInput<'_>, &mut Findings)),
    AnyObject(fn(&CheckInput<'_>, &mut Findings)),
    /// An Application, each template of an ApplicationSet, and each Application that its list generators give.
    Application(fn(&AppInput<'_>, &mut Findings)),
    /// Each source of those.
    Source(for<'a> fn(&AppInput<'a>, Source<'a>, &mut Findings)),
    /// One of the two above, unless no Application in the object has this part.
    With(Part, &'static Visit),
    /// Each annotation for a cloud identity: on objects of these kinds, and in the settings of each source.
    Annotation(&'static [Kind], fn(&CheckInput<'_>, &Annotation<'_>, &mut Findings)),
    /// Image Updater's settings, in an ImageUpdater and in each Application's annotations. If a setting is named,
    /// annotations are skipped where none gives it.
    Updater(Option<Setting>, fn(&UpdaterInput<'_, '_>, &mut Findings)),
    /// Each Application of the tree, with what it renders. Only `check` has that.
    Tree(fn(&TreeInput<'_>, &mut TreeFindings)),
    /// A guardrail on objects of these kinds. It runs once for each policy that gives it an allow-list.
    GuardObject(&'static [Kind], fn(&CheckInput<'_>, &Allowed<'_>, &mut Findings)),
    /// A guardrail on all that `Application` visits.
    GuardApplication(fn(&AppInput<'_>, &Allowed<'_>, &mut Findings)),
}

impl Check {
    pub fn area(&self) -> &'static str {
        self.name.split('/').next().unwrap_or_default()
    }

    pub fn bad_example(&self) -> String {
        self.example_without('+')
    }

    pub fn good_example(&self) -> String {
        self.example_without('-')
    }

    fn example_without(&self, mark: char) -> String {
        let lines = self.example.lines().skip(1).filter(|line| !line.starts_with(mark));
        lines.map(|line| line.get(2..).unwrap_or_default()).collect::<Vec<_>>().join("\n")
    }

    /// Whether it reads how a value is spelt, which a mutated copy no longer shows.
    fn reads_spelling(&self) -> bool {
        yaml::CHECKS.iter().any(|check| check.name == self.name)
    }

    pub fn is_guardrail(&self) -> bool {
        self.visits.iter().any(|visit| matches!(visit, Visit::GuardObject(..) | Visit::GuardApplication(_)))
    }
}
