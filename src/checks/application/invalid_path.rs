use super::text::text_at;
use crate::checks::reference::ARGO_CD;
use crate::checks::{AppInput, Check, Findings, Visit};
use crate::document::{Lookup, Node};
use crate::finding::{Certainty, Doubt, Fix, Safety, Severity};
use crate::model::{Source, Version};

pub const CHECK: Check = Check {
    name: "application/invalid-path",
    severity: Severity::Error,
    since: Version(0, 2),
    summary: "A source's path is absolute or no folder, or a path leaves the repository.",
    explanation: "`path` is relative to the repository's root, which is `.`. Argo CD refuses a leading `/`, and any \
        path, value file or file parameter that climbs out of the repository. Jsonnet's `libs` start at the root too, \
        while Kustomize's `components` start at `path` and cannot be absolute.",
    references: &[
        ARGO_CD.source("util/app/path/path.go", "Path"),
        ARGO_CD.source("util/io/path/resolved.go", "resolveFileOrDirectory"),
    ],
    example: "
  spec:
-   source: {path: /deploy}
+   source: {path: deploy}",
    visits: &[Visit::Source(check)],
};

fn check<'a>(input: &AppInput<'a>, source: Source<'a>, findings: &mut Findings) {
    let Some((node, path)) = text_at(source.node, "path") else { return };
    if !source.chart().is_empty() {
        return;
    }
    if path.starts_with('/') {
        let relative = path.trim_start_matches('/');
        let relative = if relative.is_empty() { "." } else { relative };
        findings
            .at(node, format!("the path `{path}` is absolute, so Argo CD cannot render this source"))
            .help(format!("write `{relative}`"))
            .despite_placeholder()
            .fix(descend(0, relative).map(|_| Fix::replace(Safety::Safe, node, relative)))
            .certainty(input.certainty_of(path));
        return;
    }
    let Some(depth) = descend(0, path) else {
        findings
            .at(node, format!("the path `{path}` leaves the repository, so Argo CD cannot render this source"))
            .help("start at the repository's root, not at this file")
            .certainty(input.certainty_of(path));
        return;
    };
    if path.contains('*') || [".yaml", ".yml", ".json"].iter().any(|ending| path.ends_with(ending)) {
        // A folder may have such a name.
        findings
            .at(node, format!("`path` must be one folder, and `{path}` is a file or a pattern"))
            .help("name the folder, and choose files in it with `directory.include`")
            .likely(Doubt::Context);
    } else if path.contains("://") || path.contains('\\') || path.trim() != path {
        findings
            .at(node, format!("`{path}` is taken as it is written, so Argo CD finds no such folder"))
            .help("write the folder from the repository's root, with `/` and no white space around it")
            .likely(Doubt::Context);
    }
    if !input.is_pending(path) {
        check_files(input, source, depth, findings);
    }
}

/// The paths in a tool's settings. `depth` is that of the source's own folder.
fn check_files<'a>(input: &AppInput<'a>, source: Source<'a>, depth: usize, findings: &mut Findings) {
    const FROM_PATH: &str = "start at the source's `path`";
    const FROM_EITHER: &str = "start at the source's `path`, or with `/` at the repository's root";
    let mut of_path = None;
    let mut check = |node: Node<'_>, what: &str, depth: usize, help: &str, certainty: Certainty| {
        let file = node.as_str().unwrap_or_default();
        let start = if file.starts_with('/') { 0 } else { depth };
        if descend(start, file).is_none() && !file.contains('$') && !file.contains("://") {
            findings
                .at(
                    node,
                    format!("the {what} `{file}` lies outside the repository, so Argo CD cannot render this source"),
                )
                .help(help)
                .certainty(certainty.and(input.certainty_of(file)))
                .certainty(*of_path.get_or_insert_with(|| input.certainty_of(source.path())));
        }
    };
    for node in source.helm().get("valueFiles").items() {
        check(node, "value file", depth, FROM_EITHER, Certainty::Proven);
    }
    for node in source.helm().get("fileParameters").items().filter_map(|parameter| parameter.get("path")) {
        check(node, "file", depth, FROM_EITHER, Certainty::Proven);
    }
    // Libraries are resolved only for a Jsonnet file.
    for node in source.directory().get("jsonnet").get("libs").items() {
        check(node, "library", 0, "start at the repository's root, not at `path`", Certainty::Likely(Doubt::Context));
    }
    // Before 2.10, Argo CD has no `components`.
    let components = source.kustomize().get("components").items();
    for node in components.clone() {
        check(node, "component", depth, FROM_PATH, Certainty::Likely(Doubt::Version));
    }
    let patches = source.kustomize().get("patches").items().filter_map(|patch| patch.get("path"));
    for node in components.chain(patches) {
        if let Some(file) = node.as_str().filter(|file| file.starts_with('/')) {
            findings
                .at(
                    node,
                    format!(
                        "Kustomize looks for `{file}` at the root of the repo-server's disk, not of the repository"
                    ),
                )
                .help(FROM_PATH)
                .likely(Doubt::Context);
        }
    }
}

/// How many folders deep `path` ends when it starts at `depth`. None if it climbs above the root.
fn descend(depth: usize, path: &str) -> Option<usize> {
    path.as_bytes().split(|&byte| byte == b'/').try_fold(depth, |depth, segment| match segment {
        b"" | b"." => Some(depth),
        b".." => depth.checked_sub(1),
        _ => Some(depth + 1),
    })
}
