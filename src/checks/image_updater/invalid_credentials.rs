use super::input::UpdaterInput;
use super::registry_list::{credentials_in, in_chart, in_config_map};
use crate::checks::reference::{IMAGE_UPDATER, IMAGE_UPDATER_0};
use crate::checks::{Check, CheckInput, Findings, Visit};
use crate::document::{Node, nearest};
use crate::finding::{Certainty, Doubt, Fix, Safety, Severity};
use crate::grammar::image::credentials::{Credentials, Error, TYPES};
use crate::model::Version;
use crate::model::image_updater::Setting;

pub const CHECK: Check = Check {
    name: "image-updater/invalid-credentials",
    severity: Severity::Error,
    since: Version(0, 1),
    summary: "A `pull-secret`, or the `credentials` of a registry, is malformed.",
    explanation: "\
The forms are `pullsecret:<namespace>/<name>`, `secret:<namespace>/<name>#<key>`, `env:<VARIABLE>` and
`ext:<absolute path>`. The namespace is never optional, and a script takes no arguments. With anything else the
credentials are not used, and a private registry refuses the request. Since 1.2 an image with such a `pull-secret` is
skipped, even a public one.",
    references: &[
        IMAGE_UPDATER.source("registry-scanner/pkg/image/credentials.go", "ParseCredentialSource"),
        IMAGE_UPDATER_0.source("registry-scanner/pkg/image/options.go", "GetParameterPullSecret"),
    ],
    example: "
  metadata:
    annotations:
      argocd-image-updater.argoproj.io/image-list: web=ghcr.io/acme/web
-     argocd-image-updater.argoproj.io/web.pull-secret: argocd/registry
+     argocd-image-updater.argoproj.io/web.pull-secret: pullsecret:argocd/registry",
    visits: &[
        Visit::Updater(Some(Setting::PullSecret), in_settings),
        in_config_map!(in_registries),
        in_chart!(in_registries),
    ],
};

fn in_settings(input: &UpdaterInput<'_, '_>, findings: &mut Findings) {
    for declared in input.values(Setting::PullSecret) {
        // Before 1.2 a reference that cannot be parsed is only logged. A script's path is checked when it is run.
        let fails_on_use = Credentials::parse(declared.value.text) == Err(Error::RelativePath);
        let certainty = input.proven_in(|version| fails_on_use || version >= Version(1, 2));
        check(input, declared.value.node, certainty, findings);
    }
}

fn in_registries(input: &CheckInput<'_>, list: Node<'_>, findings: &mut Findings) {
    for node in credentials_in(list) {
        // They are parsed only when an image of this registry is looked up, and there may be none.
        check(input, node, Certainty::Likely(Doubt::Override), findings);
    }
}

fn check(input: &CheckInput<'_>, node: Node<'_>, certainty: Certainty, findings: &mut Findings) {
    let text = node.as_str().unwrap_or_default().trim();
    if text.is_empty() || crate::grammar::placeholder::has_substitution(text) {
        return;
    }
    let Err(error) = Credentials::parse(text) else { return };
    // What stands here by mistake may be a password, so it is neither quoted nor stored.
    let message = match error {
        Error::UnknownType(word) if nearest(word, TYPES).is_none() => {
            format!("the credentials are not used: {}", Error::NoType)
        }
        _ => format!("the credentials are not used: {error}"),
    };
    let finding = findings
        .at_place(node.place(), message)
        .with_value(node.key())
        .certainty(certainty.and(input.certainty_of(text)));
    let own = input.object.namespace();
    let meant = match error {
        Error::NoType if text.contains('/') && text.contains('#') => Some((Safety::Safe, format!("secret:{text}"))),
        Error::NoType if text.contains('/') => Some((Safety::Unsafe, format!("pullsecret:{text}"))),
        Error::UnknownType(word) => nearest(word, TYPES).map(|meant| (Safety::Safe, text.replacen(word, meant, 1))),
        Error::NoNamespace(name) => {
            Some((Safety::Unsafe, text.replacen(&format!(":{name}"), &format!(":{own}/{name}"), 1)))
        }
        Error::NoKey => Some((Safety::Unsafe, format!("pull{text}"))),
        _ => None,
    };
    match meant.filter(|(_, meant)| Credentials::parse(meant).is_ok()) {
        Some((safety, meant)) => {
            finding.help(format!("did you mean `{meant}`?")).fix(Fix::replace(safety, node, &meant))
        }
        None => finding.help(
            "write `pullsecret:<namespace>/<name>`, `secret:<namespace>/<name>#<key>`, `env:<NAME>` or `ext:/<path>`",
        ),
    };
}
