//! Findings about a file itself: it does not parse, or what it holds is no Kubernetes object.

use std::ops::Range;

use crate::checks::{Check, file_checks};
use crate::document::{NO_BREAK_SPACES, Node, ParseError, Place, Style};
use crate::finding::{Finding, Severity};
use crate::report::locate;

/// How a file came to be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Discovery {
    /// The user named it, so it is meant to hold objects.
    Named,
    /// It lies in a folder, among files of other purposes.
    Found,
}

#[derive(Clone)]
pub struct FileError {
    pub finding: Finding,
    pub span: Range<usize>,
}

impl FileError {
    pub(super) fn new(rule: &Check, severity: Severity, span: Range<usize>, message: &str, help: &str) -> Self {
        let mut finding = Finding::new(rule.name, severity, Place::default(), message);
        finding.with_value(message);
        if !help.is_empty() {
            finding.help(help);
        }
        Self { finding, span }
    }

    /// Whether objects may be missing from what was read.
    pub fn is_fatal(&self) -> bool {
        self.finding.would_deny()
    }

    pub(super) fn unreadable(text: &str, error: &ParseError) -> Self {
        let at = text.floor_char_boundary(error.offset.min(text.trim_ascii_end().len().saturating_sub(1)));
        let span = at..text.ceil_char_boundary(at + 1);
        if error.is_limit {
            let message = format!("{}, so this document is not judged", error.message);
            return Self::new(&file_checks::PAST_LIMIT, Severity::Error, span, &message, "");
        }
        if text.get(at..at + 1) == Some("\0") {
            let message = "the file holds NUL bytes, as UTF-16 without a byte order mark does, so kubectl refuses it";
            return Self::new(&file_checks::ENCODING, Severity::Error, span, message, "save it as UTF-8");
        }
        let message = format!("this is not valid YAML: {}", error.message);
        let help = match likely_cause(text, at) {
            "" if message.contains("mapping values") => {
                "check this line's indentation, and quote a value that holds `: `"
            }
            "" if message.contains("simple key") => {
                "write `key: value`, or indent this under the key that it belongs to"
            }
            cause => cause,
        };
        Self::new(&file_checks::SYNTAX, Severity::Error, span, &message, help)
    }
}

/// A no-break space can also leave valid YAML that means something else: it is a part of a key or of a value.
pub(super) fn misread_no_break_space(text: &str, root: Node<'_>) -> Option<FileError> {
    let is_misread = |word: &str| word.trim_start_matches('-').split(':').any(|part| part.starts_with(NO_BREAK_SPACES));
    let span = root.descendants().find_map(|node| {
        let written = node.written()?;
        let key = written
            .key
            .filter(|key| text.get(key.clone()).is_some_and(|key| !key.starts_with(['"', '\'']) && is_misread(key)));
        // In a value of one line it may be the typography of a sentence.
        let is_value = written.style == Style::Plain
            && node.as_str().is_some_and(|value| {
                value.trim_start_matches('-').starts_with(NO_BREAK_SPACES)
                    || value.split(' ').next().is_some_and(is_misread)
            });
        key.or(is_value.then_some(written.value))
    })?;
    let (offset, space) = text.get(span.clone())?.char_indices().find(|(_, space)| NO_BREAK_SPACES.contains(space))?;
    let (start, code) = (span.start + offset, u32::from(space));
    let message = format!(
        "YAML takes this no-break space (U+{code:04X}) for a letter, so the lines here are not read as they look"
    );
    let span = start..start + space.len_utf8();
    Some(FileError::new(&file_checks::ENCODING, Severity::Warning, span, &message, "type an ordinary space"))
}

/// Help for common mistakes that the parser's message does not name.
fn likely_cause(text: &str, at: usize) -> &'static str {
    let window = |from: usize, to: usize| text.get(text.floor_char_boundary(from)..text.floor_char_boundary(to));
    let before = window(at.saturating_sub(500), at).and_then(|before| before.rsplit('\n').next()).unwrap_or_default();
    let line = format!("{before}{}", window(at, at + 500).and_then(|after| after.lines().next()).unwrap_or_default());
    let indent = line.strip_suffix(line.trim_start()).unwrap_or_default();
    if indent.contains('\t') {
        "indent with spaces: YAML allows no tab here"
    } else if text.get(at..).is_some_and(|rest| rest.starts_with(NO_BREAK_SPACES)) {
        "type an ordinary space"
    } else if line.contains(['“', '”', '‘', '’']) {
        "this line holds typographic quotes; type `\"` or `'`"
    } else if ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|marker| line.starts_with(marker)) {
        "resolve the merge conflict"
    } else if line.starts_with("```") {
        "remove the Markdown fence"
    } else if text.trim_start().starts_with("//") || line.trim_start().starts_with("//") {
        "JSON has no comments, and those of YAML start with `#`"
    } else if line.contains("{{") {
        "put a value that starts with `{{` in quotes"
    } else {
        ""
    }
}

/// Whether text that cannot be parsed was meant as a manifest.
pub(super) fn resembles_manifest(text: &str) -> bool {
    let has =
        |word: &str| text.contains(word) || text.contains(&word.chars().flat_map(|c| [c, '\0']).collect::<String>());
    has("apiVersion") && has("kind")
}

pub(super) fn is_object(root: Node<'_>) -> bool {
    !root.text("apiVersion").is_empty() && !root.text("kind").is_empty()
}

/// Whether it has the form of an object, but is read by something other than a cluster.
pub(super) fn is_for_another_tool(root: Node<'_>) -> bool {
    let api_version = root.text("apiVersion");
    let group = api_version.split('/').next().unwrap_or_default();
    matches!(group, "backstage.io" | "scaffolder.backstage.io")
        || (api_version.is_empty()
            && matches!(root.text("kind"), "Kustomization" | "Component")
            && root.get("spec").is_none())
}

/// Score files, OpenShift's `install-config.yaml` and the like have `apiVersion` and `metadata` too, but other fields.
fn has_fields_of_an_object(root: Node<'_>) -> bool {
    let is_usual = |key: &str| {
        ["kind", "spec", "data", "stringData", "rules", "roleRef"].iter().any(|usual| usual.eq_ignore_ascii_case(key))
    };
    root.len() == 2 || root.entries().any(|(key, _)| is_usual(key))
}

/// Other programs copy `kind` and `metadata`, beside a key such as `version` or `schemaVersion`.
fn has_version_of_its_own(root: Node<'_>) -> bool {
    root.entries().any(|(key, _)| {
        let key = key.to_ascii_lowercase();
        key.ends_with("version") && key.len() < 32 && strsim::osa_distance(&key, "apiversion") > 2
    })
}

/// Why a document is no object, if it seems meant as one.
pub(super) fn almost_an_object(text: &str, root: Node<'_>, discovery: Discovery) -> Option<FileError> {
    // A folder also holds values files and patches, which may look like this and be right.
    let unless_found = if discovery == Discovery::Named { Severity::Error } else { Severity::Warning };
    let has = |key| !root.text(key).is_empty();
    let has_body =
        root.get("metadata").is_some_and(Node::is_map) || (discovery == Discovery::Named && root.get("spec").is_some());
    let (severity, message, help) = if root
        .item(0)
        .is_some_and(|item| is_object(item) && item.get("metadata").is_some())
    {
        (unless_found, "the document is a list of objects, which kubectl refuses", "separate the objects with `---`")
    } else if has_body && has("apiVersion") {
        if discovery == Discovery::Found && !has_fields_of_an_object(root) {
            return None;
        }
        let severity = if has_fields_of_an_object(root) { Severity::Error } else { Severity::Warning };
        (severity, "the object has no `kind`, so kubectl refuses it", "add `kind`, spelt exactly so")
    } else if has_body && has("kind") {
        if discovery == Discovery::Found && has_version_of_its_own(root) {
            return None;
        }
        (unless_found, "the object has no `apiVersion`, so kubectl refuses it", "add `apiVersion`, spelt exactly so")
    } else {
        return None;
    };
    let mut error = FileError::new(&file_checks::NOT_AN_OBJECT, severity, 0..0, message, help);
    error.span = locate(text, root, &error.finding);
    Some(error)
}
