//! `--render`, with the real Kustomize and Helm.

use serde_json::json;

use super::*;

/// None if the program is missing.
pub(super) fn rendering(files: &Repository, name: &str, arguments: &[&str]) -> Option<Value> {
    let path = format!("{}:{}", program(name)?.parent()?.display(), std::env::var("PATH").unwrap());
    Some(files.check(&["--render", "--format", "json"]).args(arguments).env("PATH", path).run().json())
}

fn overlays() -> Repository {
    let overlay = |name| format!("namePrefix: {name}-\nresources: [../../base]\n");
    Repository::with(&[
        ("base/kustomization.yaml", "resources: [account.yaml]\n"),
        ("base/account.yaml", &account("shop", BAD_ROLE)),
        ("overlays/dev/kustomization.yaml", &overlay("dev")),
        ("overlays/test/kustomization.yaml", &overlay("test")),
        ("overlays/prod/kustomization.yaml", &(overlay("prod") + "patches: [{path: role.yaml}]\n")),
        ("overlays/prod/role.yaml", &account("shop", GOOD_ROLE)),
    ])
}

#[test]
fn a_finding_points_at_the_base_or_the_patch_that_set_the_value() {
    let files = overlays();
    let Some(report) = rendering(&files, "kustomize", &[]) else { return };
    assert_eq!(listed(&report), [bad_role_in("base/account.yaml")]);
    assert_eq!(report["findings"][0]["renderedFrom"], json!(["overlays/dev", "overlays/test"]));

    files.write("base/account.yaml", account("shop", GOOD_ROLE));
    files.write("overlays/prod/role.yaml", account("shop", BAD_ROLE));
    let inline = format!("resources: [../../base]\ncommonAnnotations:\n  eks.amazonaws.com/role-arn: {BAD_ROLE}\n");
    files.write("overlays/dev/kustomization.yaml", inline);
    assert_eq!(
        listed(&rendering(&files, "kustomize", &[]).unwrap()),
        [
            "overlays/dev/kustomization.yaml:3:31 error irsa/malformed-role-arn".into(),
            bad_role_in("overlays/prod/role.yaml")
        ]
    );
}

#[test]
fn the_base_revision_is_rendered_too() {
    let files = overlays();
    files.commit();
    files.write("overlays/prod/role.yaml", account("shop", BAD_ROLE));
    let Some(report) = rendering(&files, "kustomize", &["--base", "HEAD"]) else { return };
    let forgiven = bad_role_in("base/account.yaml").replace("error", "warning");
    assert_eq!(listed(&report), [forgiven, bad_role_in("overlays/prod/role.yaml")]);
}

#[test]
fn each_overlay_has_its_own_context() {
    let project = |repository: &str| {
        let everywhere = json!([{"server": "*", "namespace": "*"}]);
        let spec = json!({"sourceRepos": [repository], "destinations": everywhere});
        json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "AppProject", "metadata": {"name": "shop"}, "spec": spec})
    };
    let files = Repository::with(&[
        ("base/kustomization.yaml", "resources: [app.yaml]"),
        ("base/app.yaml", &application("shop", "")),
    ]);
    for (overlay, repository) in [("dev", "*"), ("prod", "https://git.example.com/other.git")] {
        files.write(&format!("{overlay}/kustomization.yaml"), "namespace: argocd\nresources: [../base, project.json]");
        files.write(&format!("{overlay}/project.json"), project(repository).to_string());
    }
    assert_eq!(files.findings(&[]), NONE);
    let Some(report) = rendering(&files, "kustomize", &[]) else { return };
    assert_eq!(listed(&report).len(), 1, "{report:#}");
    assert_eq!(report["findings"][0]["renderedFrom"], json!(["prod"]));
}

#[test]
fn a_build_is_context_for_another() {
    let project = "apiVersion: argoproj.io/v1alpha1\nkind: AppProject\nmetadata: {name: shop}\n\
                   spec: {sourceRepos: [other], destinations: [{server: '*', namespace: '*'}]}";
    let files = Repository::with(&[
        ("apps/kustomization.yaml", "resources: [app.yaml]"),
        ("apps/app.yaml", &application("shop", "")),
        ("projects/Kustomization", "resources: [shop.txt]"),
        ("projects/shop.txt", project),
    ]);
    let Some(report) = rendering(&files, "kustomize", &[]) else { return };
    assert_eq!(listed(&report), ["apps/app.yaml:9:14 warning project/repository-not-permitted"]);
}

#[test]
fn a_chart_is_rendered_with_the_value_files_of_the_base_revision() {
    let files = Repository::with(&[
        ("app.yaml", &application("shop", "    helm: {valueFiles: [../env/dev.yaml]}\n")),
        ("chart/Chart.yaml", "apiVersion: v2\nname: shop\nversion: 1.0.0\n"),
        ("chart/templates/account.yaml", &account("a", "{{ .Values.role }}\n#@ load(\"a comment\")")),
        ("env/dev.yaml", &format!("role: {BAD_ROLE}\n")),
    ]);
    files.commit();
    let Some(report) = rendering(&files, "helm", &[HERE, "--base", "HEAD"]) else { return };
    assert_eq!(listed(&report), ["env/dev.yaml:1:7 warning irsa/malformed-role-arn"]);
    files.write("env/dev.yaml", "role: arn:aws:iam::222:role/shop\n");
    let report = rendering(&files, "helm", &[HERE, "--base", "HEAD"]).unwrap();
    assert_eq!(listed(&report), ["env/dev.yaml:1:7 error irsa/malformed-role-arn"]);
}

#[test]
fn a_failed_build_is_a_finding_and_no_plugin_runs() {
    let generator = "apiVersion: example.com/v1\nkind: Generator\nmetadata:\n  name: a\n  annotations:\n    \
                     config.kubernetes.io/function: 'exec: {path: ./plugin.sh}'\n";
    let files = Repository::with(&[
        ("missing/kustomization.yaml", "resources: [app.yml]\n"),
        ("missing/app.yaml", &account("a", BAD_ROLE)),
        ("plugin/kustomization.yaml", "generators: [generator.yaml]\n"),
        ("plugin/generator.yaml", generator),
    ]);
    write_script(files.path("plugin/plugin.sh"), format!("#!/bin/sh\ntouch '{}'\n", files.path("ran").display()));
    let Some(report) = rendering(&files, "kustomize", &[]) else { return };
    let missing = "missing/kustomization.yaml:1:13 error yaml/missing-resource".to_owned();
    assert_eq!(listed(&report), [bad_role_in("missing/app.yaml"), missing]);
    assert_eq!(report["notFollowed"][1]["reason"], "plugin");
    assert!(!files.path("ran").exists());
}

#[test]
fn a_missing_program_stops_the_run() {
    let output = overlays().check(&["--render"]).env("PATH", "/nonexistent").run();
    assert_eq!(output.fails_with("`kustomize` is not on the PATH").code, 2);
}

#[test]
fn a_chart_is_rendered_with_the_values_of_its_applications_or_else_its_own() {
    let files = Repository::with(&[
        ("chart/Chart.yaml", "apiVersion: v2\nname: shop\nversion: 1.0.0\n"),
        ("chart/values.yaml", &format!("role: {BAD_ROLE}\n")),
        ("chart/values, dev.yaml", "\nrole: arn:aws:iam::222:role/shop\n"),
        ("chart/templates/account.yaml", &account("{{ .Release.Name }}", "{{ .Values.role }}")),
    ]);
    let Some(report) = rendering(&files, "helm", &[]) else { return };
    assert_eq!(listed(&report), ["chart/values.yaml:1:7 error irsa/malformed-role-arn"]);
    assert_eq!(report["summary"]["skippedTemplates"], 0);

    files.write("apps/dev.yaml", application("dev", "    helm: {valueFiles: ['values, dev.yaml']}\n"));
    files.write(
        "apps/prod.yaml",
        application("prod", &format!("    helm: {{parameters: [{{name: role, value: '{GOOD_ROLE}'}}]}}\n")),
    );
    files.write(
        "apps/test.yaml",
        application("test", "    helm:\n      valuesObject:\n        role: arn:aws:iam::333:role/shop\n"),
    );
    let report = rendering(&files, "helm", &[HERE]).unwrap();
    let places = ["chart/values, dev.yaml:2:7", "apps/test.yaml:14:15"];
    assert_eq!(listed(&report), places.map(|place| format!("{place} error irsa/malformed-role-arn")));

    files.write("chart/templates/account.yaml", account("{{ .Release.Name }}", BAD_ROLE));
    assert_eq!(listed(&rendering(&files, "helm", &["chart"]).unwrap()), [bad_role_in("chart/templates/account.yaml")]);
}
