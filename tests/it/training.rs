//! A release is optimised for the work of `.ci/training/run`, which must stay valid as the checks change.

use crate::harness::*;

#[test]
fn the_training_runs_and_gets_the_verdicts_that_it_expects() {
    let Some(_) = program("curl") else { return };
    Run::new(repository(".ci/training/run")).args([env!("CARGO_BIN_EXE_argogate"), "1"]).ok();
}

#[test]
fn the_training_fails_if_it_has_no_object_to_send() {
    let folder = tempfile::tempdir().unwrap();
    for (code, cause) in [(2, "eval broke"), (0, "no apiVersion and kind")] {
        let script = format!(
            "#!/bin/sh\n[ $1 != eval ] || {{ echo 'eval broke' >&2; exit {code}; }}\nexec '{}' \"$@\"\n",
            env!("CARGO_BIN_EXE_argogate")
        );
        let wrapper = write_script(folder.path().join("argogate"), script);
        Run::new(repository(".ci/training/run")).arg(&wrapper).arg("1").run().fails_with(cause);
    }
}

#[test]
fn the_training_objects_have_no_finding() {
    let report = argogate(["check", "--no-config", "--format=json", ".ci/training/objects.yaml"]).run().ok().json();
    assert_eq!(report["findings"], serde_json::json!([]));
}
