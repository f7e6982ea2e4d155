//! What must not be lost, and what must not be shown.

use super::*;

const RETYPED: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {a: 1}\n";

#[test]
fn a_write_that_fails_halfway_leaves_the_old_file_and_no_other() {
    let folder = tempfile::tempdir().unwrap();
    for number in 0..40 {
        write(folder.path().join(format!("in/{number}.yaml")), RETYPED);
    }
    for flags in ["--write-baseline --baseline out/kept", "--format json --fail-on never --output out/kept"] {
        let old = r#"{"version": 1, "findings": []}"#;
        let kept = write(folder.path().join("out/kept"), old);
        let script = format!("trap '' XFSZ; ulimit -f 1; exec \"$0\" check in {flags}");
        let limited = || Run::new("sh").args(["-c", &script, env!("CARGO_BIN_EXE_argogate")]).dir(&folder).run();
        limited().fails_with("cannot write `out/kept`");
        assert_eq!(
            (std::fs::read_to_string(&kept).unwrap().as_str(), kept.parent().unwrap().read_dir().unwrap().count()),
            (old, 1)
        );
        argogate(["check", "in"]).args(flags.split(' ')).dir(&folder).ok();
        assert!(std::fs::read(&kept).unwrap().len() > 1024);

        std::fs::remove_file(&kept).unwrap();
        limited().fails_with("cannot write `out/kept`");
        assert!(!kept.exists());
    }
}

#[test]
fn a_log_behind_standard_output_is_added_to() {
    let folder = tempfile::tempdir().unwrap();
    let log = write(folder.path().join("log"), "before\n");
    let script = "{ \"$0\" check - --output /dev/stdout; echo after; } >> log";
    Run::new("sh").args(["-c", script, env!("CARGO_BIN_EXE_argogate")]).dir(&folder).stdin(RETYPED).ok();
    let log = std::fs::read_to_string(log).unwrap();
    assert!(log.starts_with("before\n") && log.contains("retyped-value") && log.ends_with("after\n"), "{log}");
}

#[test]
fn the_patch_for_linked_manifests_names_their_target_once() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path().join("real/a.yaml"), RETYPED);
    std::fs::create_dir(folder.path().join("apps")).unwrap();
    for (target, link) in [("../real/a.yaml", "apps/a.yaml"), ("../real/a.yaml", "apps/b.yaml"), ("real", "linked")] {
        std::os::unix::fs::symlink(target, folder.path().join(link)).unwrap();
    }
    let patch = |path| argogate(["check", "--diff", path]).dir(&folder).run().stdout;
    assert!(patch("real").starts_with("--- a/real/a.yaml"));
    assert_eq!([patch("apps"), patch("linked/a.yaml")], [patch("real"), patch("real")]);
}

#[test]
fn no_format_shows_a_password() {
    let secret = |rest| format!("apiVersion: v1\nkind: Secret\nmetadata: {{name: a}}\nstringData:\n{rest}\n");
    let application = "{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: a},
        spec: {project: a, destination: {name: a}, source: {repoURL: 'htps://me:737373@example.com/a', path: a}}}";
    let secrets = ["  a: old\n  a: x737373", "  pin: 737373", "  a: b: 737373"].map(secret);
    // The fix of these quotes the URL.
    let chart = application.replace("path: a", "chart: web, targetRevision: 1.0.0").replace("htps", "oci");
    let with_digest = chart.replace(".com/a", ".com/a@sha256:abcd");
    let folder = tempfile::tempdir().unwrap();
    let fixed = argogate(["check", "--fix", "--unsafe-fixes"]).arg(write(folder.path().join("a.yaml"), &chart)).run();
    assert!(fixed.stderr.contains("me:***") && !fixed.stderr.contains("737373"), "{fixed}");
    for text in secrets.into_iter().chain([application.to_owned(), chart, with_digest]) {
        for format in ["text", "json", "sarif", "github", "gitlab", "html", "junit"] {
            let output = argogate(["check", "-", "--fail-on=warning", "--format", format]).stdin(&text).run();
            assert!(output.code == 1 && !output.says("737373"), "{output}");
        }
    }
}

#[test]
fn a_no_break_space_is_named_wherever_it_stands_for_a_space() {
    let clean = "apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: a\n  labels:\n    a: b\nsecrets:\n  - name: c\n  - name: d\n";
    let spaces = [("\u{a0}", "U+00A0"), ("\u{202f}", "U+202F")];
    for ((offset, _), (space, name)) in clean.match_indices(' ').flat_map(|at| spaces.map(|space| (at, space))) {
        let mut text = clean.to_owned();
        text.replace_range(offset..=offset, space);
        let findings = argogate(["check", "-", "--format=json"]).stdin(&text).run().json()["findings"].take();
        let line = clean[..offset].matches('\n').count() + 1;
        let names_it =
            |finding: &serde_json::Value| finding["line"] == line && finding["message"].to_string().contains(name);
        assert!(findings.as_array().unwrap().iter().any(names_it), "{text}\n{findings:#}");
    }
    argogate(["check", "-", "--fail-on=warning"])
        .stdin(clean.replace("labels:\n    a: b", "annotations:\n    a: voir ceci\u{a0}!"))
        .ok();
}

#[test]
fn a_no_break_space_is_named_in_a_policy_and_in_inline_values() {
    let folder = tempfile::tempdir().unwrap();
    let policy = write(folder.path().join("p.yaml"), "apiVersion:\u{a0}argogate.dev/v1alpha1\nkind: Policy\n");
    argogate(["check", "-", "--policies"]).arg(policy).stdin(RETYPED).run().fails_with("U+00A0");
    let application = "{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: a},
        spec: {source: {helm: {values: \"a:\u{a0}1\\nb: 2\"}}}}";
    assert!(argogate(["check", "-"]).stdin(application).run().says("U+00A0"));
}

#[test]
fn a_sarif_message_has_no_placeholder() {
    let text = RETYPED.replace("{a: 1}", "{'{0}': 1}");
    let report = argogate(["check", "-", "--format=sarif"]).stdin(text).run().json();
    assert!(report["runs"][0]["results"][0]["message"]["text"].as_str().unwrap().starts_with("`{{0}}` is read as"));
}
