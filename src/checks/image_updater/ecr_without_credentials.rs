use super::input::{MAX_SUGGESTED_AMONG, UpdaterInput};
use crate::checks::reference::IMAGE_UPDATER;
use crate::checks::{Check, Findings, Visit};
use crate::finding::Severity;
use crate::grammar::image::ecr;
use crate::model::Version;
use crate::model::image_updater::{Installations, Setting};

pub const CHECK: Check = Check {
    name: "image-updater/ecr-without-credentials",
    severity: Severity::Warning,
    since: Version(0, 1),
    summary: "An image is in a private ECR registry for which Image Updater has no credentials.",
    explanation: "\
Image Updater has no ECR login of its own, and an IAM role on its ServiceAccount is not enough. Each account and
region needs an entry in registries.conf with `credentials`, usually a script that prints a token, or the image
needs a `pull-secret`.",
    references: &[
        IMAGE_UPDATER.source("registry-scanner/pkg/registry/endpoints.go", "GetRegistryEndpoint"),
        IMAGE_UPDATER.source("registry-scanner/pkg/image/credentials.go", "FetchCredentials"),
    ],
    example: "
  metadata:
    annotations:
      argocd-image-updater.argoproj.io/image-list: web=111122223333.dkr.ecr.eu-west-1.amazonaws.com/web
  ---
  kind: ConfigMap
  metadata: {name: argocd-image-updater-config}
  data:
    registries.conf: |
      registries:
        - name: Company
-         prefix: registry.example.com
-         api_url: https://registry.example.com
+         prefix: 111122223333.dkr.ecr.eu-west-1.amazonaws.com
+         api_url: https://111122223333.dkr.ecr.eu-west-1.amazonaws.com
+         credentials: ext:/scripts/login.sh
+         credsexpire: 10h",
    visits: &[Visit::Updater(None, check)],
};

fn check(input: &UpdaterInput<'_, '_>, findings: &mut Findings) {
    let logins = &input.context.index::<Installations>().logins;
    if !logins.are_all_known() {
        return;
    }
    for image in input.images().filter(|image| image.options.given(Setting::PullSecret).is_none()) {
        let registry = image.reference.registry;
        if ecr::is_private(registry) && logins.lack(&image.reference) {
            let other = logins.prefixes().take(MAX_SUGGESTED_AMONG).find(|prefix| ecr::is_private(prefix));
            let hint = other.map(|other| format!("; it has one for `{other}`")).unwrap_or_default();
            input
                .at_image(
                    findings,
                    image,
                    format!("registries.conf has no credentials for `{registry}`, so ECR refuses every request"),
                )
                .help(format!("add an entry with this `prefix`, `credentials` and `credsexpire`{hint}"));
        }
    }
}
