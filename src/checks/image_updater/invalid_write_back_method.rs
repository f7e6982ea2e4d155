use super::input::UpdaterInput;
use crate::checks::reference::{IMAGE_UPDATER, IMAGE_UPDATER_0};
use crate::checks::{Check, Findings, Visit};
use crate::document::nearest;
use crate::finding::{Certainty, Fix, Safety, Severity};
use crate::grammar::image::write_back::Method;
use crate::model::Version;
use crate::model::image_updater::Setting;

pub const CHECK: Check = Check {
    name: "image-updater/invalid-write-back-method",
    severity: Severity::Error,
    since: Version(0, 1),
    summary: "The write-back method is not one that Image Updater has.",
    explanation: "\
The methods are `argocd`, `git`, `git:repocreds` and `git:secret:<namespace>/<name>`, in lower case. Since 1.3 the
namespace may be left out. With any other value 0.x logs that it updated the image, and writes nothing.",
    references: &[
        IMAGE_UPDATER_0.source("pkg/argocd/update.go", "getWriteBackConfig"),
        IMAGE_UPDATER.source("pkg/argocd/argocd.go", "newWBCFromSettings"),
        IMAGE_UPDATER.source("pkg/argocd/gitcreds.go", "getCredsFromSecret"),
    ],
    example: "
  metadata:
    annotations:
      argocd-image-updater.argoproj.io/image-list: web=ghcr.io/acme/web
-     argocd-image-updater.argoproj.io/write-back-method: git:argocd/git-login
+     argocd-image-updater.argoproj.io/write-back-method: git:secret:argocd/git-login",
    visits: &[Visit::Updater(Some(Setting::Method), check)],
};

fn check(input: &UpdaterInput<'_, '_>, findings: &mut Findings) {
    for declared in input.values(Setting::Method).filter(|declared| declared.value.node.as_str().is_some()) {
        let text = declared.value.text;
        let (message, certainty, meant) = match Method::parse(text) {
            Some(Method::Git | Method::GitSecret { .. }) if text != "git" && !text.starts_with("git:") => {
                let message = format!("`{text}` has a blank before its colon, so Image Updater 1.x writes nothing");
                let meant = Some((Safety::Safe, text.split_whitespace().collect()));
                (message, input.fails_in(|version| version >= Version(1, 0)), meant)
            }
            Some(Method::GitSecret { namespace: "", name }) => {
                let namespace = Some(input.object.namespace()).filter(|own| !own.is_empty());
                let meant = namespace.map(|namespace| (Safety::Unsafe, format!("git:secret:{namespace}/{name}")));
                let message = format!("`{text}` names no namespace, so before 1.3 every commit fails");
                (message, input.fails_in(|version| version < Version(1, 3)), meant)
            }
            Some(_) => continue,
            None if text.is_empty() => {
                let message = "with an empty method Image Updater 0.x writes nothing".to_owned();
                (
                    message,
                    input.fails_in(|version| version < Version(1, 0)),
                    Some((Safety::Unsafe, "argocd".to_owned())),
                )
            }
            None => (
                format!("`{text}` is not a write-back method, so nothing is written"),
                Some(Certainty::Proven),
                guess(text),
            ),
        };
        let Some(certainty) = certainty else { continue };
        let finding = input.at(findings, declared, message).certainty(certainty);
        match meant {
            Some((safety, meant)) => finding.help_and_fix(Fix::replace(safety, declared.value.node, &meant)),
            None => finding.help("write `argocd`, `git` or `git:secret:<namespace>/<name>`"),
        };
    }
}

fn guess(text: &str) -> Option<(Safety, String)> {
    let lower = text.to_ascii_lowercase();
    let with_secret = format!("git:secret:{}", text.rsplit(':').next().unwrap_or_default().trim());
    if Method::parse(&lower).is_some() {
        Some((Safety::Safe, lower))
    } else if text.contains('/') && !text.contains("//") && !text.contains('@') && Method::parse(&with_secret).is_some()
    {
        Some((Safety::Unsafe, with_secret))
    } else {
        nearest(text, ["argocd", "git", "git:repocreds"]).map(|meant| (Safety::Unsafe, meant.to_owned()))
    }
}
