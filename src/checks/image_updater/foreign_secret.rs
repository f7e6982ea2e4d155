use super::input::UpdaterInput;
use crate::checks::reference::IMAGE_UPDATER;
use crate::checks::{Check, Findings, Visit};
use crate::finding::Severity;
use crate::model::Version;
use crate::model::image_updater::Setting;

pub const CHECK: Check = Check {
    name: "image-updater/foreign-secret",
    severity: Severity::Error,
    since: Version(0, 1),
    summary: "A pull secret or Git secret is in another namespace than the Application.",
    explanation: "\
Since 1.3 Image Updater reads such Secrets only from the Application's own namespace. It skips the image, or fails
the commit. The credentials in registries.conf may be in any namespace.",
    references: &[
        IMAGE_UPDATER.source("pkg/argocd/update.go", "UpdateApplication"),
        IMAGE_UPDATER.source("pkg/argocd/gitcreds.go", "getCredsFromSecret"),
    ],
    example: "
  # image-updater: 1.3
  metadata:
    annotations:
      argocd-image-updater.argoproj.io/image-list: web=ghcr.io/acme/web
-     argocd-image-updater.argoproj.io/web.pull-secret: pullsecret:shop/registry
+     argocd-image-updater.argoproj.io/web.pull-secret: pullsecret:argocd/registry",
    visits: &[Visit::Updater(None, check)],
};

fn check(input: &UpdaterInput<'_, '_>, findings: &mut Findings) {
    let own = input.object.namespace();
    for declared in input.values(Setting::PullSecret).chain(input.values(Setting::Method)) {
        let text = declared.value.text;
        let is_foreign = declared.secret_namespace().is_some_and(|namespace| namespace != own)
            // The controller compares the namespace only after these prefixes, in lower case.
            && ["secret:", "pullsecret:", "git"].iter().any(|word| text.starts_with(word))
            && !own.is_empty()
            && !input.is_pending(own);
        if is_foreign && let Some(certainty) = input.fails_in(|version| version >= Version(1, 3)) {
            let message = format!("`{text}` is outside `{own}`, and since 1.3 Image Updater refuses to read it");
            input
                .at(findings, declared, message)
                .certainty(certainty)
                .help(format!("copy the Secret into `{own}`, and name that one"));
        }
    }
}
