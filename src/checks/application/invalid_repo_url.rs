use super::text::text_at;
use crate::checks::reference::ARGO_CD;
use crate::checks::{AppInput, Check, Findings, Visit};
use crate::document::nearest;
use crate::finding::{Fix, Safety, Severity};
use crate::grammar::{go_url, name, placeholder};
use crate::model::argocd::Registrations;
use crate::model::{Source, Version};

pub const CHECK: Check = Check {
    name: "application/invalid-repo-url",
    severity: Severity::Warning,
    since: Version(0, 1),
    summary: "A `repoURL` is malformed, or holds more than the repository's address.",
    explanation: "With a scheme, a `/` follows the host, and a `:` starts a port: `ssh://git@host/org/repo.git`. \
        Without one, a `:` follows the host: `git@host:org/repo.git`.\n\n\
        The URL is not trimmed. Unlike Kustomize's, it takes no `?ref=` and no folder: those go in `targetRevision` \
        and `path`.",
    references: &[ARGO_CD.source("util/git/git.go", "NormalizeGitURL")],
    example: "
  spec:
-   source: {repoURL: 'ssh://git@git.example.com:shop/deploy.git'}
+   source: {repoURL: 'ssh://git@git.example.com/shop/deploy.git'}",
    visits: &[Visit::Source(check)],
};

fn check<'a>(input: &AppInput<'a>, source: Source<'a>, findings: &mut Findings) {
    let Some((node, url)) = text_at(source.node, "repoURL") else { return };
    if url.strip_prefix("https://").is_some_and(is_ordinary) {
        return;
    }
    let is_literal = || !input.is_pending(url) && !placeholder::has_prose(url);
    // The URL is not quoted, since it may hold a password.
    let Some((mistake, at, mark)) = wrong_separator(url) else {
        // Argo CD fetches a registered repository from the URL in its Secret.
        let is_registered = || !input.context.index::<Registrations>().repositories(url).is_empty();
        if let Some((mistake, help)) = malformed(url, source.chart().is_empty())
            && is_literal()
            && (url.trim() == url || !is_registered())
        {
            let message = format!("this URL {mistake}, so Argo CD cannot fetch this source");
            findings.at_place(node.place(), message).with_value(mistake).help(help);
        }
        return;
    };
    if !is_literal() {
        return;
    }
    let Some((before, after)) = url.get(..at).zip(url.get(at + 1..)) else { return };
    findings
        .at_place(node.place(), format!("{mistake}, so Argo CD cannot fetch this source"))
        .with_value(after)
        .help(format!("write `{mark}` after the host"))
        .fix(
            // The `:` may also be the one before a password with a `/` in it.
            ((!before.contains('@') || before.contains("git@")) && !after.contains('@'))
                .then(|| Fix::replace(Safety::Unsafe, node, &format!("{before}{mark}{after}"))),
        );
}

/// Nearly every URL is, and then need not be parsed.
fn is_ordinary(address: &str) -> bool {
    name::is_plain_path(address) && !address.starts_with('/') && !address.contains(".git/")
}

/// What is wrong, and the remedy. Helm's plugins can add any scheme, so less is known of a chart's URL.
fn malformed(url: &str, is_git: bool) -> Option<(&'static str, &'static str)> {
    if url.trim() != url {
        return Some(("has white space around it", "remove it"));
    }
    let Some((scheme, address)) = url.split_once("://") else {
        let has_broken_scheme =
            ["https:", "http:", "ssh:", "oci:", "https/", "http/"].iter().any(|start| url.starts_with(start));
        return has_broken_scheme
            .then_some(("lacks the `://` after its scheme", "write it like `https://host/repository`"));
    };
    let is_one_of = |schemes: &[&str]| schemes.iter().any(|known| known.eq_ignore_ascii_case(scheme));
    // A scheme unlike Git's may be one that another tool rewrites, as idpbuilder does `cnoe://`.
    let is_like_git =
        || ["http", "ssh", "git"].iter().any(|known| scheme.contains(known)) || nearest(scheme, ["https"]).is_some();
    if is_git && !is_one_of(&["https", "http", "ssh", "git"]) && is_like_git() {
        return Some(("has a scheme that Argo CD's Git client lacks", "start it with `https://` or `ssh://`"));
    }
    if !is_one_of(&["https", "http", "ssh"]) {
        return None;
    }
    let path = address.split_once('/').map_or("", |(_, path)| path);
    if !go_url::parse(url).is_ok_and(|parsed| !parsed.host.is_empty()) {
        Some(("has no valid host, or a character that needs escaping", "write it like `https://host/repository`"))
    } else if is_git && path.contains(['?', '#']) {
        Some(("goes on after a `?` or `#`", "end it at the repository, and put the revision in `targetRevision`"))
    } else if is_git && !path.ends_with(".git") && path.trim_end_matches('/').contains(".git/") {
        Some(("goes on after `.git`", "end it at the repository, and put the folder in `path`"))
    } else {
        None
    }
}

/// What goes wrong, the offset of the separator after the host, and the right separator.
fn wrong_separator(url: &str) -> Option<(&'static str, usize, char)> {
    let Some((scheme, address)) = url.split_once("://") else {
        if !url.starts_with("git@") || url.contains(':') {
            return None;
        }
        let at = url.find('/')?;
        return Some(("with no `:` after its host, this URL is taken for a local folder", at, ':'));
    };
    let authority = address.split('/').next()?;
    let (host, port) = authority.rsplit_once(':')?;
    let is_name = port.bytes().any(|byte| !byte.is_ascii_digit()) && !port.contains(['@', ']']);
    is_name.then_some((
        "what follows the `:` after this URL's host is taken for a port",
        scheme.len() + 3 + host.len(),
        '/',
    ))
}
