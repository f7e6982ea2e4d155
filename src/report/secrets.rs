//! The parts of a text that a report must not show. More people read a CI log than a decrypted Secret.
//!
//! It goes by lines and not by the tree, since a file that does not parse has an excerpt too.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::{Match, Regex};

/// What stands before the `@` of a URL, whose scheme may have lost a slash.
static USER_INFO: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#"[:/]/([^\s"`/]*:[^\s"`]*|[^\s"`/]{20,})@"#).ok());

/// The same with no scheme.
static BARE_USER_INFO: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let with_password = r#"([A-Za-z0-9._$+%@}-]+:(?:[^\s"`/][^\s"`]*)?)@[A-Za-z0-9]"#;
    let with_token = r"([A-Za-z0-9._-]{20,})@[A-Za-z0-9.-]+[/:]";
    Regex::new(&format!(r#"(?:^|[\s"'`=!])(?:{with_password}|{with_token})"#)).ok()
});

/// As in `registry:5000/web@sha256:…`.
static DIGEST: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"^@sha[0-9]{3}(?:[^A-Za-z0-9./-]|$)").ok());

static IN_QUERY: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r#"[?&][A-Za-z0-9_-]*(?i-u:token|password|secret|sig|signature|key)=([^\s&"'`]+)"#).ok()
});

/// What is still to be substituted is no secret, and may be the mistake.
static PLACEHOLDER: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"^(?:\{\{|[{<].*[}>]$|\$[{(]|\$[A-Z0-9_]+$)").ok());

/// A user of this length is a token.
const SHORTEST_TOKEN: usize = 20;

/// Starts of what has a `:` and an `@` but no password: an ARN, an email address with its kind, and `git@host:path@tag`.
const NO_USERS: [&str; 7] = ["arn:", "email:", "group:", "mailto:", "oidc:", "serviceAccount:", "git@"];

/// The fields of a Secret. Any other key beside them has lost its indentation.
const FIELDS: [&str; 5] = ["apiVersion", "kind", "metadata", "type", "immutable"];

static SECRET_KIND: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#"kind["']?\s*:\s*["']?Secret["']?\s*(?:[,}#]|$)"#).ok());

static DATA_KEY: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#"(?:^|[\s{,])["']?(?i-u:data|stringData)["']?\s*:"#).ok());

/// A key at the start of a line, with its colon.
static KEY: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r#"^\s*["']?[A-Za-z0-9._-]+["']?:(?:\s+|$)"#).ok());

/// For a message, which may quote a URL.
pub fn without_passwords(text: &str) -> Cow<'_, str> {
    if !text.contains(['@', '?']) {
        return text.into();
    }
    masked(text, 0, &in_urls(text)).into()
}

/// In the order of their starts.
pub(super) fn hidden_in(text: &str) -> Vec<Range<usize>> {
    let mut hidden = in_urls(text);
    if text.contains("Secret") {
        let mut lines = Vec::new();
        for line in text.split_inclusive(['\n', '\r']) {
            let start = lines.last().map_or(0, |last: &Line<'_>| last.start + last.length);
            let text = line.trim_end();
            lines.push(Line {
                start,
                length: line.len(),
                text,
                indent: text.len() - text.trim_start_matches(|c: char| c.is_whitespace() || c == '-').len(),
            });
        }
        lines.retain(|line| !line.text.is_empty());
        lines.split(|line| line.text.starts_with("---")).for_each(|document| add_values(document, &mut hidden));
    }
    hidden.sort_by_key(|range| range.start);
    hidden
}

/// `part` begins at `start` of the text that `hidden` is about. Each character stays one, so columns still hold.
pub(super) fn masked(part: &str, start: usize, hidden: &[Range<usize>]) -> String {
    let (mut ranges, mut hidden_until) = (hidden.iter().peekable(), 0);
    let shown = |(offset, character): (usize, char)| {
        while let Some(range) = ranges.next_if(|range| range.start <= start + offset) {
            hidden_until = range.end.max(hidden_until);
        }
        if start + offset < hidden_until { '*' } else { character }
    };
    part.char_indices().map(shown).collect()
}

/// In the order of their starts. In doubt it hides too much, such as the port and the path of `host:8443/path@tag`.
fn in_urls(text: &str) -> Vec<Range<usize>> {
    let is_in = |pattern: &Option<Regex>, part: &str| pattern.as_ref().is_some_and(|pattern| pattern.is_match(part));
    let bare =
        captured(&BARE_USER_INFO, text).filter(|it| !NO_USERS.iter().any(|start| it.as_str().starts_with(start)));
    let mut hidden = Vec::from_iter(captured(&IN_QUERY, text).map(|value| value.range()));
    for found in captured(&USER_INFO, text).chain(bare) {
        let (start, whole) = (found.start(), found.as_str());
        let is_digest = is_in(&DIGEST, text.get(found.end()..).unwrap_or_default());
        let user_info = if is_digest { whole.rsplit_once('@').map_or("", |(before, _)| before) } else { whole };
        let user = user_info.split(':').next().unwrap_or_default();
        hidden.extend((user.len() >= SHORTEST_TOKEN && !user.contains('@')).then_some(start..start + user.len()));
        hidden.push(start + user.len() + 1..start + user_info.len());
    }
    hidden.retain(|range| text.get(range.clone()).is_some_and(|part| !is_in(&PLACEHOLDER, part)));
    hidden.sort_by_key(|range| range.start);
    hidden
}

/// The one group that takes part in each match.
fn captured<'t>(pattern: &Option<Regex>, text: &'t str) -> impl Iterator<Item = Match<'t>> {
    let matches = pattern.iter().flat_map(move |pattern| pattern.captures_iter(text));
    matches.filter_map(|found| found.iter().skip(1).flatten().next())
}

struct Line<'t> {
    start: usize,
    length: usize,
    text: &'t str,
    /// A list's dash counts as indentation.
    indent: usize,
}

/// The values below each `data` and `stringData` that stands as deep as a `kind: Secret`. The keys stay.
fn add_values(document: &[Line<'_>], hidden: &mut Vec<Range<usize>>) {
    let find = |pattern: &Option<Regex>, line: &Line<'_>| pattern.as_ref()?.find(line.text).map(|found| found.end());
    let depths: Vec<usize> =
        document.iter().filter(|line| find(&SECRET_KIND, line).is_some()).map(|line| line.indent).collect();
    // The indentation of the `data` key, and that of its entries.
    let mut block: Option<(usize, Option<usize>)> = None;
    for line in document {
        let is_comment = line.text.trim_start().starts_with('#');
        let shown = match &mut block {
            Some((outer, entries)) if line.indent > *outer || is_comment => {
                let is_entry = !is_comment && line.indent <= *entries.get_or_insert(line.indent);
                find(&KEY, line).filter(|_| is_entry).or(Some(line.indent))
            }
            Some((outer, _)) if line.indent == *outer && is_stray_entry(line) => find(&KEY, line),
            _ => {
                let key = find(&DATA_KEY, line).filter(|_| depths.contains(&line.indent));
                block = key.map(|_| (line.indent, None));
                key
            }
        };
        hidden.extend(shown.map(|shown| line.start + shown..line.start + line.text.len()));
    }
}

fn is_stray_entry(line: &Line<'_>) -> bool {
    let key = KEY.as_ref().and_then(|pattern| pattern.find(line.text));
    let key = key.map(|key| key.as_str().trim_matches(|c: char| !c.is_alphanumeric()));
    key.is_some_and(|key| !FIELDS.contains(&key)) && DATA_KEY.as_ref().is_some_and(|data| !data.is_match(line.text))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What stands between `«` and `»` is hidden, and nothing else.
    #[track_caller]
    fn assert_hides(marked: &str) {
        let text = marked.replace(['«', '»'], "");
        let part =
            |(index, part): (usize, &str)| if index % 2 == 1 { "*".repeat(part.chars().count()) } else { part.into() };
        assert_eq!(
            masked(&text, 0, &hidden_in(&text)),
            String::from_iter(marked.split(['«', '»']).enumerate().map(part))
        );
    }

    #[test]
    fn the_values_of_a_secret_are_hidden_in_every_style() {
        assert_hides(
            "stringData:\r\n  a: «pw»\r\n«# b: old»\r\n  c: «|»\r\n    «d: é»\r\n\r\n  «broken line»\r\nkind: Secret\r\ntype: x",
        );
        assert_hides("kind: 'Secret' # mine\ndata:« {a: pw,»\n  b: «pw}»\n---\nkind: ConfigMap\ndata:\n  a: b");
        assert_hides(r#"{"kind":"Secret","metadata":{},"data":«{"a":"pw"}}»"#);
        assert_hides("{\n  \"kind\": \"Secret\",\n  \"data\":« {»\n    \"a\": «\"pw\"»\n  }\n}");
        assert_hides("extraObjects:\n  - kind: Secret\n    stringData:\n      a: «pw»\n  - name: b\nmetadata:\n  a: b");
        assert_hides("kind: Secret\nstringdata:\n\ta: «pw»\nb: «pw: x»\ntype: Opaque");
        assert_hides("kind: Secret\ndata:\n\u{a0}\u{a0}a: «pw»");
        assert_hides("kind: ConfigMap\ndata:\n  a: |\n    - kind: Secret\n---\nkind: SecretStore\ndata:\n  a: b");
    }

    #[test]
    fn a_part_is_masked_by_ranges_that_overlap_or_start_before_it() {
        assert_eq!(masked("abcdéfgh", 10, &[0..1, 2..12, 5..6, 13..17, 14..16, 18..40]), "**c***g*");
    }

    #[test]
    fn a_url_loses_its_password_and_nothing_else() {
        assert_hides(
            "`https://me:«a/b@c»@host/x` and https://«ghp_0123456789abcdefghij»@host/x?ref=v1&access_token=«pw»",
        );
        assert_hides("https://«ghp_0123456789abcdefghij»:«x-oauth-basic»@host https://«0123456789abcdefghijk»:@host");
        assert_hides("https://me@corp.com:«p'w»@host/x https//me:«1234/pw»@host/x 'me:«pw»@host/x'");
        assert_hides("oci://me:«pw»@host:5000/a@sha256:1 oci://me@host:5000/a@sha256:1 oci://me:«a@b»@host/a@sha512:1");
        assert_hides(
            "`«ghp0123456789abcdefghij»@host/a` `me:«pw»@host` x=me:«a/pw»@host/a@sha256:1 //me:«pw»@sha256.io/a",
        );
        assert_hides("robot$ci:«pw»@host/a org+ci:«pw»@host/a me%40a.io:«pw»@host/a me@a.io:«pw»@host/a me:«pw»@host");
        assert_hides("https:/me:«pw»@host/a https:«me:pw»@host/a https://me:«$ecret1»@host https://git@a.io:«pw»@host");
        assert_hides("arn:a,https://me:«pw»@host https://a.b:«42/pw»@host https://me:«pw»@sha01:6443 //me:«{pw»@host");
        assert_hides("«ghp_0123456789abcdefghij»@host:a/b «glpat-0123456789abcdef.01.0a»@host/a ?oauth2_token=«pw»");
        assert_hides("`argocd-image-updater-2@a.io` `serviceAccount:web@a.io` git@a.io:b/c.git@v1");
        assert_hides("https://{{ .user }}:«pw»@host https://me:$GIT_TOKEN@host //me:<token>@host ?token={{ .token }}");
        assert_hides("arn:aws:iam::111122223333:role/me@a.io/b nginx:1.27@sha256 nginx:1.27@sha265:1");
        assert_hides("a-long-name-of-an-image@sha256:1 host:5000/a@sha256:1");
        assert_hides("git@host:a/b nginx:1.27@sha256:1 email:me@corp.com, https://host/a@b");
        assert_hides(
            "ssh://git@host/a https://acme@dev.azure.com/a oci://host:5000/a@sha256:1 https://me:${TOKEN}@host",
        );
    }
}
