use super::input::UpdaterInput;
use super::registry_list::{credentials_in, in_chart, in_config_map};
use crate::checks::reference::IMAGE_UPDATER;
use crate::checks::{Check, CheckInput, Findings, Visit};
use crate::document::{Lookup, Node};
use crate::finding::Severity;
use crate::grammar::image::credentials::Credentials;
use crate::grammar::image::write_back::Method;
use crate::model::image_updater::{Installations, Setting, updated_source};
use crate::model::{Context, Kind, Object, Version};

pub const CHECK: Check = Check {
    name: "image-updater/missing-credentials",
    severity: Severity::Warning,
    since: Version(0, 1),
    summary: "A Secret lacks the key that Image Updater reads, or the controller lacks the variable.",
    explanation: "\
`pullsecret:` reads the key `.dockerconfigjson`, and `secret:` the key after the `#`. A Secret for Git needs
`sshPrivateKey` for an SSH URL, and for HTTPS `username` and `password`, or a GitHub App. `env:` reads a variable
of the controller's own container.",
    references: &[
        IMAGE_UPDATER.source("registry-scanner/pkg/image/credentials.go", "FetchCredentials"),
        IMAGE_UPDATER.source("pkg/argocd/gitcreds.go", "getCredsFromSecret"),
    ],
    example: "
  metadata:
    annotations:
      argocd-image-updater.argoproj.io/image-list: web=ghcr.io/acme/web
-     argocd-image-updater.argoproj.io/web.pull-secret: secret:argocd/shop#creds
+     argocd-image-updater.argoproj.io/web.pull-secret: secret:argocd/shop#login
  ---
  kind: Secret
  stringData: {login: 'robot:example'}",
    visits: &[Visit::Updater(None, in_settings), in_config_map!(in_registries), in_chart!(in_registries)],
};

fn in_settings(input: &UpdaterInput<'_, '_>, findings: &mut Findings) {
    for declared in input.values(Setting::PullSecret) {
        check(input, declared.value.node, findings);
    }
    for group in input.groups() {
        let Some(Method::GitSecret { namespace, name }) = group.method() else { continue };
        let url = match group.options.text(Setting::Repository) {
            "" => input.in_application(group, updated_source).map_or("", |source| source.repo_url()),
            given => given,
        };
        let (keys, what): (&[&str], _) = if url.starts_with("https://") {
            (&["password", "githubAppPrivateKey"], "`password`, which an HTTPS repository needs")
        } else if url.contains('@') && !url.starts_with("http") {
            (&["sshPrivateKey"], "`sshPrivateKey`, which an SSH repository needs")
        } else {
            continue;
        };
        if let Some(method) = group.options.get(Setting::Method)
            && lacks(input.context, namespace, name, keys)
        {
            let message = format!("the Secret `{name}` has no key {what}, so every commit fails");
            findings.at(method.node, message).help("add the key, or use a URL that fits the credentials");
        }
    }
}

fn in_registries(input: &CheckInput<'_>, list: Node<'_>, findings: &mut Findings) {
    for node in credentials_in(list) {
        check(input, node, findings);
    }
}

fn check(input: &CheckInput<'_>, node: Node<'_>, findings: &mut Findings) {
    let text = node.as_str().unwrap_or_default().trim();
    let Ok(credentials) = Credentials::parse(text) else { return };
    if let Some((namespace, name, key)) = credentials.secret() {
        if lacks(input.context, namespace, name, &[key]) {
            let message = format!("the Secret `{name}` has no key `{key}`, so the registry is not queried");
            findings
                .at(node, message)
                .help("`secret:` reads `user:password` from the key after `#`, and `pullsecret:` a Docker config");
        }
    } else if let Credentials::Environment(name) = credentials {
        let installations = &input.context.index::<Installations>().all;
        if !installations.is_empty() && installations.iter().all(|installation| installation.lacks_variable(name)) {
            let message = format!("Image Updater's container has no variable `{name}`, so the registry is not queried");
            findings.at(node, message).help("set it to `user:password`, from a Secret");
        }
    }
}

/// Whether the Secret is known, and has none of the keys. One with no data at all is filled by something else.
fn lacks(context: &Context, namespace: &str, name: &str, keys: &[&str]) -> bool {
    let lacks_all = |secret: Object<'_>| {
        let maps = ["data", "stringData"].map(|key| secret.node.get(key));
        maps.iter().any(|map| map.entries().len() > 0)
            && !maps.iter().any(|map| keys.iter().any(|key| map.get(key).is_some()))
    };
    let is_there = |secret: &Object<'_>| secret.namespace() == namespace || secret.namespace().is_empty();
    context.named(Kind::Secret, name).filter(is_there).map(lacks_all).reduce(|one, other| one && other).unwrap_or(false)
}
