use super::keys::PREFIX;
use super::metadata::each_metadata;
use crate::checks::reference::ARGO_CD;
use crate::checks::{Check, CheckInput, Findings, Visit};
use crate::document::Lookup;
use crate::finding::{Fix, Safety, Severity};
use crate::grammar::go;
use crate::model::{Version, image_updater};

pub const CHECK: Check = Check {
    name: "argocd/invalid-annotation",
    severity: Severity::Warning,
    since: Version(0, 1),
    summary: "The value of one of Argo CD's annotations cannot be read.",
    explanation: "Argo CD falls back to a default in silence: a sync wave that is not a whole number is wave 0, or \
        the `helm.sh/hook-weight` if there is one. A switch that is not a boolean is off, and a link that is not an HTTP \
        URL is not shown.",
    references: &[
        ARGO_CD.source("gitops-engine/pkg/sync/syncwaves/waves.go", "Wave"),
        ARGO_CD.source("controller/appcontroller.go", "canProcessApp"),
        ARGO_CD.source("docs/user-guide/annotations-and-labels.md", "Annotations"),
    ],
    example: "
  metadata:
    annotations:
-     argocd.argoproj.io/sync-wave: '1.5'
+     argocd.argoproj.io/sync-wave: '-1'",
    visits: &[Visit::AnyObject(check)],
};

#[derive(Clone, Copy)]
enum Grammar {
    Wave,
    /// Go's spellings of a boolean.
    Boolean,
    Time,
    Url,
    /// A URL, or `title|URL`.
    Link,
    OneOf(&'static [&'static str]),
    /// As `OneOf`, in any case and with blanks.
    Loosely(&'static [&'static str]),
}

fn grammar_of(key: &str) -> Option<Grammar> {
    let (area, name) = if let Some(name) = key.strip_prefix(PREFIX) {
        ("", name)
    } else {
        let under = |area| Some((area, key.strip_prefix(area)?.strip_prefix('.')?.strip_prefix(PREFIX)?));
        under("link").or_else(|| under("notice")).or_else(|| under("pref"))?
    };
    Some(match (area, name) {
        ("", "sync-wave") => Grammar::Wave,
        ("", "skip-reconcile" | "ignore-resource-updates" | "ignore-default-links") => Grammar::Boolean,
        ("", "ignore-healthcheck" | "ignore-restart-policy") => Grammar::OneOf(&["true", "false"]),
        ("", "deletion-approved") => Grammar::Time,
        ("", "managed-by-url") | ("notice", "url") => Grammar::Url,
        ("link", _) => Grammar::Link,
        ("pref", "default-view") => Grammar::OneOf(&["tree", "network", "list", "pods"]),
        ("pref", "default-pod-sort") => Grammar::OneOf(&["node", "parentResource", "topLevelResource"]),
        ("notice", "severity") => Grammar::Loosely(&["info", "warning", "critical"]),
        ("notice", "scope") => Grammar::Loosely(&["banner", "icon", "both"]),
        _ => return None,
    })
}

impl Grammar {
    fn accepts(self, text: &str) -> bool {
        let is_url = |url: &str| {
            url.split_once("://")
                .is_some_and(|(scheme, _)| ["http", "https"].iter().any(|known| known.eq_ignore_ascii_case(scheme)))
        };
        match self {
            Self::Wave => go::parse_int(text).is_some(),
            Self::Boolean => go::parse_bool(text).is_some(),
            Self::Time => text.parse::<jiff::Timestamp>().is_ok(),
            Self::Url => is_url(text),
            Self::Link => is_url(text.split_once('|').map_or(text, |(_, url)| url)),
            Self::OneOf(words) => words.contains(&text),
            Self::Loosely(words) => words.iter().any(|word| word.eq_ignore_ascii_case(text.trim())),
        }
    }

    fn help(self) -> String {
        match self {
            Self::Wave => "write a whole number in quotes, such as `\"-1\"`".to_owned(),
            Self::Boolean => "write `\"true\"` or `\"false\"`".to_owned(),
            Self::Time => "write a time such as `2030-01-31T12:00:00Z`".to_owned(),
            Self::Url | Self::Link => "write a URL that starts with `https://`".to_owned(),
            Self::OneOf(words) | Self::Loosely(words) => format!("write one of `{}`", words.join("`, `")),
        }
    }

    /// The valid value that `text` differs from only in blanks, quotes or case.
    fn tidied(self, text: &str) -> Option<&str> {
        let bare = text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '"' | '\''));
        match self {
            Self::OneOf(words) => words.iter().copied().find(|word| word.eq_ignore_ascii_case(bare)),
            _ => self.accepts(bare).then_some(bare),
        }
    }
}

fn check(input: &CheckInput<'_>, findings: &mut Findings) {
    each_metadata(input, |metadata| {
        for (key, node) in metadata.annotations.entries().outside(image_updater::PREFIX) {
            let Some((grammar, text)) = grammar_of(key).zip(node.as_str()) else { continue };
            if text.is_empty() || grammar.accepts(text) {
                continue;
            }
            // Argo CD falls back to Helm's weight before it falls back to 0.
            let is_wave_zero =
                matches!(grammar, Grammar::Wave) && metadata.annotations.get("helm.sh/hook-weight").is_none();
            let outcome = if is_wave_zero { "the resource is in wave 0" } else { "Argo CD ignores it" };
            findings
                .at(node, format!("`{text}` is not a value of `{key}`, so {outcome}"))
                .help(grammar.help())
                .fix(grammar.tidied(text).map(|tidied| Fix::replace(Safety::Safe, node, tidied)));
        }
    });
}
