//! The repository that argogate sees in a Kustomize component is the one that the real Kustomize asks Git for.

use serde_json::json;
use tempfile::TempDir;

use crate::harness::*;

const STARTS: [&str; 14] = [
    "",
    "../",
    "example.com/",
    "https://example.com/",
    "HTTP://example.com:8080/",
    "git::https://me@example.com/",
    "ssh://git@example.com:2222/",
    "git@example.com:",
    "deploy-key@example.com/",
    "GitHub.com/",
    "github.com:",
    "ssh://git@github.com/",
    "git@github.com:",
    "file:///srv/",
];

const PATHS: [&str; 5] = ["a/b/c/d?ref=v1", "a/b/c//d", "a/b/c.git/d?version=x/y", "a/b/_git/c/d", "a/b.github.io/c"];

/// A stand-in for Git, which notes the first URL that it is given and fetches nothing.
const GIT: &str = r#"#!/bin/sh
case "$1" in
init) ;;
remote) printf %s "$4" > "$CLONED"; exit 1 ;;
*) printf %s "$3" > "$CLONED"; exit 1 ;;
esac
"#;

#[test]
fn a_component_is_split_as_kustomize_splits_it() {
    let Some(kustomize) = program("kustomize") else { return };
    let folder = TempDir::new().unwrap();
    let git = write_script(folder.path().join("bin/git"), GIT);
    let components: Vec<_> = STARTS.iter().flat_map(|start| PATHS.map(|path| format!("{start}{path}"))).collect();
    let application = |component| {
        let spec = json!({"source": {"kustomize": {"components": [component]}}});
        json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "spec": spec})
    };
    let list =
        json!({"apiVersion": "v1", "kind": "List", "items": components.iter().map(application).collect::<Vec<_>>()});
    let seen = argogate(["eval", "fetchedURLs(object).map(item, item.repoURL)", "-"]).stdin(list.to_string()).ok();
    assert_eq!(seen.lines().count(), components.len());

    for (component, seen) in components.iter().zip(seen.lines()) {
        let cloned = write(folder.path().join("cloned"), "");
        write(folder.path().join("kustomization.yaml"), json!({"components": [component]}).to_string());
        Run::new(&kustomize).arg("build").dir(&folder).env("PATH", git.parent().unwrap()).env("CLONED", &cloned).run();
        let cloned = std::fs::read_to_string(cloned).unwrap();
        assert_eq!(seen, if cloned.is_empty() { json!([]) } else { json!([cloned]) }.to_string(), "{component}");
    }
}
