//! Findings as people and their tools read them, one file a format.

mod coverage;
mod github;
mod gitlab;
mod html;
mod json;
pub mod junit;
mod listing;
mod locate;
mod sarif;
mod secrets;
mod shorten;
mod source;
mod text;

use std::sync::Arc;

pub use coverage::{Coverage, NotFollowed};
pub use listing::{ListedObject, Listing, ListingFormat, Rendered};
pub use locate::{locate, locate_place};
use rustc_hash::FxHashMap;
pub use secrets::without_passwords;
pub use shorten::shortened;
pub use source::{Location, SourceFile};
pub use text::{as_text, harmless, mistake, warning};

use crate::document::Document;
use crate::finding::{Finding, Severity, hex_digest};
use crate::model::iam::Exports;
use crate::model::{Attribution, Object};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Like a compiler's, with the line and the remedy
    #[default]
    Text,
    /// One object, for scripts
    Json,
    /// SARIF 2.1.0, for code scanning and editors
    Sarif,
    /// Annotations on a GitHub pull request
    Github,
    /// GitLab's Code Quality report
    Gitlab,
    /// One self-contained page, with filters
    Html,
    /// JUnit XML, for a CI system's test view
    Junit,
}

/// The least severity that fails a run.
#[derive(Clone, Copy, Debug, Default, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FailOn {
    #[default]
    Error,
    Warning,
    Note,
    Never,
}

impl FailOn {
    pub fn is_met_by(self, finding: &Finding) -> bool {
        let level = match self {
            Self::Error => Severity::Error,
            Self::Warning => Severity::Warning,
            Self::Note => Severity::Note,
            Self::Never => return false,
        };
        finding.effective_severity() >= level && !finding.disposition.is_forgiven
    }
}

/// The result of one run of `check` or `audit`.
#[derive(Default)]
pub struct Report {
    pub entries: Vec<Entry>,
    pub totals: Totals,
    pub coverage: Coverage,
}

/// What a run covered, and what it leaves out.
#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Totals {
    pub files: usize,
    pub objects: usize,
    pub skipped_templates: usize,
    /// Findings that the baseline accepts.
    pub baselined: usize,
    /// Findings past the limit for one object.
    pub omitted: usize,
    /// The roles of the IAM exports.
    pub iam_roles: usize,
    /// Those whose trust policy was decided for some ServiceAccount.
    pub iam_roles_judged: usize,
}

impl Totals {
    /// To be called after validation.
    pub fn count_roles(&mut self, exports: &Exports) {
        (self.iam_roles, self.iam_roles_judged) = (exports.role_count(), exports.judged());
    }
}

/// A finding, with its object and its place in a file where it has them.
pub struct Entry {
    pub finding: Finding,
    pub object: Option<Identity>,
    pub attribution: Attribution,
    pub location: Option<Location>,
    /// The object, if the located file holds it as it was validated. A fix applies to that.
    pub document: Option<Arc<Document>>,
    /// The kustomizations and charts that gave the object.
    pub rendered_from: Vec<String>,
    /// The Applications and sets that lead to it, from the root down.
    pub chain: Vec<String>,
}

/// What names an object. Parts that it lacks are `""`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Identity {
    pub kind: String,
    pub namespace: String,
    pub name: String,
}

impl From<Object<'_>> for Identity {
    fn from(object: Object<'_>) -> Self {
        Self { kind: object.kind_name().into(), namespace: object.namespace().into(), name: object.name().into() }
    }
}

impl std::fmt::Display for Identity {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (self.namespace.as_str(), self.name.as_str()) {
            (_, "") => write!(formatter, "{}", self.kind),
            ("", name) => write!(formatter, "{} {name}", self.kind),
            (namespace, name) => write!(formatter, "{} {namespace}/{name}", self.kind),
        }
    }
}

impl Entry {
    pub fn new(mut finding: Finding, object: Object<'_>) -> Self {
        let of_fix = finding.fix.as_mut().map(|fix| &mut fix.description);
        for text in std::iter::once(&mut finding.message).chain(&mut finding.help).chain(of_fix) {
            *text = without_passwords(text).into_owned();
        }
        Self {
            finding,
            object: Some(object.into()),
            attribution: Attribution::default(),
            location: None,
            document: None,
            rendered_from: Vec::new(),
            chain: Vec::new(),
        }
    }

    /// `apps/shop.yaml:12:7`, or `Application argocd/shop: spec.project` where there is no file.
    fn whereabouts(&self) -> String {
        let object = self.object.as_ref().map(Identity::to_string).unwrap_or_default();
        match &self.location {
            Some(location) => format!("{}:{}:{}", location.file.path, location.start().line, location.start().column),
            None if self.finding.place.pointer.is_empty() => object,
            None => format!("{object}: {}", self.finding.place.field_path()),
        }
    }

    /// The message, the help, the object and the remarks, one a line.
    fn in_full(&self) -> String {
        let help = self.finding.help.iter().map(|help| format!("help: {help}"));
        let object = self.object.iter().map(|object| format!("in {object}"));
        let lines = std::iter::once(self.finding.message.clone()).chain(help).chain(object).chain(self.remarks());
        lines.map(|line| harmless(&line).into_owned()).collect::<Vec<_>>().join("\n")
    }

    /// What a reader should know besides the message and the help.
    fn remarks(&self) -> Vec<String> {
        let finding = &self.finding;
        let mut remarks = Vec::new();
        if !self.rendered_from.is_empty() {
            remarks.push(format!("rendered from `{}`", self.rendered_from.join("`, `")));
        }
        if !self.chain.is_empty() {
            remarks.push(format!("deployed by {}", self.chain.join(" > ")));
        }
        if !self.attribution.team.is_empty() {
            remarks.push(format!("for the team `{}`", self.attribution.team));
        }
        if let Some(origin) = &finding.origin {
            let owner = origin.owner.as_ref().map(|owner| format!(", owned by {owner}")).unwrap_or_default();
            let link = origin.link.as_ref().map(|link| format!("; ask for an exception at {link}")).unwrap_or_default();
            remarks.push(format!("from the policy `{}`{owner}{link}", origin.policy));
        }
        if finding.disposition.is_forgiven {
            remarks.push("the old object had this too, so admission lets it pass".to_owned());
        } else if finding.disposition.mode != crate::finding::Mode::Enforce {
            remarks.push(format!("its mode is `{}`, so admission lets it pass", finding.disposition.mode.name()));
        } else if finding.is_held_by_release() {
            remarks.push("it will be an error once the `builtin` policy's `release` is raised".to_owned());
        }
        remarks
    }
}

impl Report {
    pub fn count(&self, severity: Severity) -> usize {
        self.entries.iter().filter(|entry| entry.finding.effective_severity() == severity).count()
    }

    /// Only text has colours, as ANSI sequences.
    pub fn render(&self, format: Format, fail_on: FailOn, is_coloured: bool) -> String {
        match format {
            Format::Text => text::render(self, is_coloured),
            Format::Json => json::render(self),
            Format::Sarif => sarif::render(self),
            Format::Github => github::render(self),
            Format::Gitlab => gitlab::render(self),
            Format::Html => html::render(self),
            Format::Junit => junit::render(self, fail_on),
        }
    }

    /// A name for each entry that is unique in this report, and the same after lines have moved.
    fn identifiers(&self) -> Vec<String> {
        let mut repeats: FxHashMap<String, usize> = FxHashMap::default();
        let identifier = |entry: &Entry| {
            let file = entry.location.as_ref().map_or("", |location| location.file.plain_path());
            let object = entry.object.as_ref().map(Identity::to_string).unwrap_or_default();
            let key = format!("{file}\0{object}\0{}", entry.finding.fingerprint());
            let repeat = repeats.entry(key.clone()).and_modify(|count| *count += 1).or_default();
            hex_digest(&format!("{key}\0{repeat}"), 32)
        };
        self.entries.iter().map(identifier).collect()
    }

    /// One line: `2 errors, 1 warning in 14 objects of 9 files; 3 templates skipped`.
    fn summary(&self) -> String {
        let Totals { files, objects, skipped_templates, baselined, omitted, iam_roles, iam_roles_judged } = self.totals;
        let found = [Severity::Error, Severity::Warning, Severity::Note].map(|level| (self.count(level), level.name()));
        let found: Vec<_> = found.iter().filter(|(count, _)| *count > 0).map(|&(n, noun)| counted(n, noun)).collect();
        let mut line = if found.is_empty() { "no findings".to_owned() } else { found.join(", ") };
        line.push_str(&format!(" in {}", counted(objects, "object")));
        if files > 0 {
            line.push_str(&format!(" of {}", counted(files, "file")));
        }
        for (count, noun, fate) in [
            (skipped_templates, "template", "skipped"),
            (baselined, "finding", "in the baseline"),
            (omitted, "more finding", "not shown"),
        ] {
            if count > 0 {
                line.push_str(&format!("; {} {fate}", counted(count, noun)));
            }
        }
        if iam_roles > 0 {
            line.push_str(&format!("; {iam_roles_judged} of {} judged", counted(iam_roles, "IAM role")));
        }
        line
    }
}

/// `1 file`, `2 files`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
