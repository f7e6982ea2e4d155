use super::input::UpdaterInput;
use super::registry_list::{credentials_in, in_chart, in_config_map};
use crate::checks::reference::IMAGE_UPDATER;
use crate::checks::{Check, CheckInput, Findings, Visit};
use crate::document::Node;
use crate::finding::Severity;
use crate::grammar::image::credentials::Credentials;
use crate::model::Version;
use crate::model::image_updater::{Installations, ScriptState, Setting};

pub const CHECK: Check = Check {
    name: "image-updater/unusable-login-script",
    severity: Severity::Warning,
    since: Version(0, 1),
    summary: "The script that `ext:` names is not in the controller's container, or cannot be run.",
    explanation: "\
The official image holds no login script, so a volume must supply it at exactly that path. The files of a ConfigMap
are not executable unless the volume has a `defaultMode` such as `0755`. The script is run without a shell and
without arguments, so it needs a `#!` line. The chart's `authScripts` puts scripts in `/scripts`.",
    references: &[IMAGE_UPDATER.source("registry-scanner/pkg/image/credentials.go", "FetchCredentials")],
    example: "
  kind: ConfigMap
  metadata: {name: argocd-image-updater-config}
  data:
    registries.conf: |
      registries:
        - name: Company
          prefix: 111122223333.dkr.ecr.eu-west-1.amazonaws.com
          api_url: https://111122223333.dkr.ecr.eu-west-1.amazonaws.com
          credentials: ext:/scripts/login.sh
          credsexpire: 10h
  ---
  kind: Deployment
  spec:
    template:
      spec:
        containers:
          - name: argocd-image-updater
            image: quay.io/argoprojlabs/argocd-image-updater:v0.18.0
            volumeMounts: [{name: scripts, mountPath: /scripts}]
        volumes:
          - name: scripts
-           configMap: {name: login-scripts}
+           configMap: {name: login-scripts, defaultMode: 0755}",
    visits: &[
        Visit::Updater(Some(Setting::PullSecret), in_settings),
        in_config_map!(in_registries),
        in_chart!(in_registries),
    ],
};

fn in_settings(input: &UpdaterInput<'_, '_>, findings: &mut Findings) {
    for declared in input.values(Setting::PullSecret) {
        check(input, declared.value.node, findings);
    }
}

fn in_registries(input: &CheckInput<'_>, list: Node<'_>, findings: &mut Findings) {
    for node in credentials_in(list) {
        check(input, node, findings);
    }
}

fn check(input: &CheckInput<'_>, node: Node<'_>, findings: &mut Findings) {
    let text = node.as_str().unwrap_or_default().trim();
    let Ok(Credentials::Script(path)) = Credentials::parse(text) else {
        return;
    };
    let installations = &input.context.index::<Installations>().all;
    let (cause, help) = match installations.iter().map(|installation| installation.script(path)).max() {
        _ if path.contains(' ') => ("is taken whole as the path of a program", "put the arguments into a script"),
        Some(ScriptState::Missing) => {
            ("is not in Image Updater's container", "mount the script there, or correct the path")
        }
        Some(ScriptState::NotExecutable) => {
            ("is mounted without permission to run it", "set `defaultMode: 0755` on its volume")
        }
        Some(ScriptState::NoInterpreter) => {
            ("does not start with a `#!` line", "start it with `#!/bin/sh`, with Unix line ends")
        }
        Some(ScriptState::Usable) | None => return,
    };
    findings.at(node, format!("`{path}` {cause}, so every login to the registry fails")).help(help);
}
