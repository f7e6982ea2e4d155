//! What `argogate render` makes of one Application's sources, with the real Helm and Kustomize.

mod downloads;
mod helm;
mod kustomize;

use std::path::PathBuf;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::harness::*;

const URL: &str = "https://git.example.com/acme/gitops.git";

/// A chart whose one object shows its release and its values.
const CHART: [(&str, &str); 2] = [
    ("chart/Chart.yaml", "apiVersion: v2\nname: web\nversion: 1.0.0\n"),
    (
        "chart/templates/shown.yaml",
        "apiVersion: v1\nkind: Shown\nmetadata: {name: {{ .Release.Name }}, namespace: {{ .Release.Namespace }}}\n\
         values: {{ toJson .Values }}\n",
    ),
];

/// A clone of `URL`, with a cache of its own, and programs that log how they are called.
struct Checkout(TempDir);

impl Checkout {
    /// None if a program is missing.
    fn with(files: &[(&str, &str)]) -> Option<Self> {
        let checkout = Self(tempfile::tempdir().unwrap());
        for name in ["helm", "kustomize"] {
            let (log, real) = (checkout.beside("calls"), program(name)?);
            let script =
                format!("#!/bin/sh\necho {name} \"$@\" >>'{}'\nexec '{}' \"$@\"\n", log.display(), real.display());
            write_script(checkout.beside(&format!("bin/{name}")), script);
        }
        for (path, text) in files {
            checkout.write(path, text);
        }
        checkout.git(&["init", "-q", "-b", "main"]);
        checkout.git(&["remote", "add", "origin", URL]);
        Some(checkout)
    }

    fn beside(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, path: &str, text: &str) {
        write(self.beside("clone").join(path), text);
    }

    fn git(&self, arguments: &[&str]) -> String {
        let git = Run::new("git").env("GIT_CONFIG_GLOBAL", "/dev/null").dir(self.beside("clone"));
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]).args(arguments).ok()
    }

    /// Adds an Application. `source` may be a list, and a `repoURL` that it lacks is `URL`.
    fn deploy(&self, name: &str, mut source: Value) {
        let key = if source.is_array() { "sources" } else { "source" };
        for each in if let Value::Array(list) = &mut source { list } else { std::slice::from_mut(&mut source) } {
            each.as_object_mut().unwrap().entry("repoURL").or_insert(URL.into());
        }
        let spec =
            json!({"project": "default", "destination": {"name": "in-cluster", "namespace": "shop"}, key: source});
        let metadata = json!({"name": name, "namespace": "argocd"});
        let app =
            json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": metadata, "spec": spec});
        self.write(&format!("argocd/{name}.json"), &app.to_string());
    }

    fn set_build_options(&self, options: &str) {
        let labels = json!({"app.kubernetes.io/part-of": "argocd"});
        let metadata = json!({"name": "argocd-cm", "namespace": "argocd", "labels": labels});
        let data = json!({"kustomize.buildOptions": options, "kustomize.path.v5": "/tools/kustomize"});
        let map = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data});
        self.write("argocd/cm.json", &map.to_string());
    }

    fn command(&self, flags: &[&str]) -> Run {
        let path = format!("{}:{}", self.beside("bin").display(), std::env::var("PATH").unwrap());
        let render = argogate(["render", "--format=json", "argocd"]).args(flags).dir(self.beside("clone"));
        render
            .env("PATH", path)
            .env("XDG_CACHE_HOME", self.beside("cache"))
            .env("HELM_CONFIG_HOME", self.beside("helm"))
    }

    /// The entries of the Applications, by name.
    fn render(&self, flags: &[&str]) -> Value {
        let output = self.command(flags).run().json();
        let name = |entry: &Value| entry["application"]["metadata"]["name"].as_str().unwrap().to_owned();
        output["applications"].as_array().unwrap().iter().map(|entry| (name(entry), entry.clone())).collect()
    }

    /// The entry of one Application with this source, rendered offline.
    fn rendered(&self, source: Value) -> Value {
        self.deploy("shop", source);
        self.render(&["--offline"])["shop"].take()
    }

    /// The calls so far that start with these words.
    fn calls(&self, start: &str) -> Vec<String> {
        let log = std::fs::read_to_string(self.beside("calls")).unwrap_or_default();
        log.lines().filter(|line| line.starts_with(start)).map(str::to_owned).collect()
    }
}

#[track_caller]
fn objects(entry: &Value) -> &[Value] {
    entry["objects"].as_array().unwrap_or_else(|| panic!("error: {}, unknown: {}", entry["error"], entry["unknown"]))
}

/// `key` is `error` or `unknown`.
#[track_caller]
fn assert_says(entry: &Value, key: &str, words: &str) {
    let said = entry[key].as_str().unwrap_or_default();
    assert!(said.contains(words), "no {key} with `{words}`; error: {}, unknown: {}", entry["error"], entry["unknown"]);
}

#[test]
fn several_sources_are_joined_in_order() {
    let Some(checkout) = Checkout::with(&CHART) else { return };
    checkout.write("env/values.yaml", "stage: prod");
    checkout.write("plain/a.yaml", "kind: List\napiVersion: v1\nitems: [{apiVersion: v1, kind: Item}]");
    let chart = json!({"path": "chart", "helm": {"valueFiles": ["$env/env/values.yaml"]}});
    let entry = checkout.rendered(json!([{"path": "plain"}, {"ref": "env"}, chart]));
    let [item, shown] = objects(&entry) else { panic!("{entry}") };
    assert_eq!((&item["kind"], &shown["values"]), (&json!("Item"), &json!({"stage": "prod"})));
}
