use super::input::UpdaterInput;
use crate::checks::reference::{IMAGE_UPDATER, IMAGE_UPDATER_0};
use crate::checks::{Check, Findings, Visit};
use crate::document::nearest;
use crate::finding::{Certainty, Fix, Safety, Severity};
use crate::grammar::image::write_back::{WriteBackTarget, file_name};
use crate::model::Tool;
use crate::model::Version;
use crate::model::image_updater::Setting;

pub const CHECK: Check = Check {
    name: "image-updater/invalid-write-back-target",
    severity: Severity::Error,
    since: Version(0, 1),
    summary: "The write-back target is malformed, or names a file that Argo CD will not read.",
    explanation: "\
The target is `kustomization[:<directory>]` or `helmvalues[:<file>]`, relative to the source's path, or to the
repository with a leading `/`. `$values` is not expanded. Any other text names a file from the repository's root, such
as `chart/values.yaml`. 0.x replaces all that is in that file with Argo CD's override format. 1.1 and later edit it as
Helm values, and so does 1.0 for a Helm source.",
    references: &[
        IMAGE_UPDATER_0.source("pkg/argocd/update.go", "getWriteBackConfig"),
        IMAGE_UPDATER_0.source("pkg/argocd/update.go", "marshalParamsOverride"),
        IMAGE_UPDATER.source("pkg/argocd/argocd.go", "newWBCFromSettings"),
    ],
    example: "
  metadata:
    annotations:
      argocd-image-updater.argoproj.io/image-list: web=ghcr.io/acme/web
      argocd-image-updater.argoproj.io/write-back-method: git
-     argocd-image-updater.argoproj.io/write-back-target: kustomization:../base/kustomization.yaml
+     argocd-image-updater.argoproj.io/write-back-target: kustomization:../base",
    visits: &[Visit::Updater(Some(Setting::Target), check)],
};

fn check(input: &UpdaterInput<'_, '_>, findings: &mut Findings) {
    for declared in input.values(Setting::Target) {
        let text = declared.value.text;
        let Some(Mistake { cause, severity, certainty, meant }) = mistake(input, text) else { continue };
        let finding = input.at(findings, declared, format!("`{text}` {cause}")).severity(severity).certainty(certainty);
        match meant {
            Some((safety, meant)) => finding.help_and_fix(Fix::replace(safety, declared.value.node, &meant)),
            None => finding.help("write `kustomization[:<directory>]` or `helmvalues[:<file>]`"),
        };
    }
}

fn is_kustomization_file(path: &str) -> bool {
    matches!(file_name(path), "kustomization.yaml" | "kustomization.yml" | "Kustomization")
}

/// The target for the directory that holds a kustomization file.
fn beside(path: &str) -> String {
    match path.rsplit_once('/') {
        None | Some((".", _)) => "kustomization".to_owned(),
        Some(("", _)) => "kustomization:/.".to_owned(),
        Some((directory, _)) => format!("kustomization:{directory}"),
    }
}

struct Mistake {
    cause: &'static str,
    severity: Severity,
    certainty: Certainty,
    meant: Option<(Safety, String)>,
}

fn mistake(input: &UpdaterInput<'_, '_>, text: &str) -> Option<Mistake> {
    let error = |cause, meant| Mistake { cause, severity: Severity::Error, certainty: Certainty::Proven, meant };
    let warning = |cause, meant| Mistake { severity: Severity::Warning, ..error(cause, meant) };
    let target = WriteBackTarget::parse(text);
    Some(match target {
        WriteBackTarget::Kustomization(path) if is_kustomization_file(path) || is_kustomization_file(text) => {
            let meant = beside(if is_kustomization_file(path) { path } else { text });
            error("names a file where a directory belongs, so every commit fails", Some((Safety::Safe, meant)))
        }
        WriteBackTarget::Kustomization("/") => {
            let meant = Some((Safety::Unsafe, "kustomization:/.".to_owned()));
            warning("counts as no directory, so `.argocd-source-*.yaml` is written instead", meant)
        }
        WriteBackTarget::Kustomization(path) | WriteBackTarget::HelmValues(path) if path.starts_with(' ') => {
            let meant = Some((Safety::Safe, text.replacen(path, path.trim_start(), 1)));
            warning("has a blank after the colon, which becomes part of the path", meant)
        }
        // Go drops the last `/` of a path, so `values.yaml/` names a file.
        WriteBackTarget::HelmValues(path) if path.ends_with(".yaml/") || path.ends_with(".yml/") => return None,
        WriteBackTarget::HelmValues(path) if path.is_empty() || path.ends_with('/') => {
            error("names no file, so every commit fails", Some((Safety::Unsafe, format!("{text}values.yaml"))))
        }
        WriteBackTarget::HelmValues(path) if path.starts_with('$') => {
            let meant = path.split_once('/').map(|(_, rest)| (Safety::Safe, format!("helmvalues:/{rest}")));
            warning("is not expanded as `valueFiles` are, so the wrong file is written", meant)
        }
        WriteBackTarget::File(path) if !file_name(path).starts_with(".argocd-source") => {
            let (word, rest) = path.split_at(path.find(':').unwrap_or(path.len()));
            let near = if word == "kustomize" {
                Some("kustomization")
            } else {
                nearest(word, ["kustomization", "helmvalues"])
            };
            let from_root = format!("/{}", path.trim_start_matches('/'));
            if near.is_none() && is_kustomization_file(path) {
                let cause = "does not start with `kustomization:`, so the file is damaged, or since 1.3 not written";
                warning(cause, Some((Safety::Unsafe, beside(&from_root))))
            } else if near.is_none() && target.is_plain_yaml() && rest.is_empty() {
                let cause = "is overwritten in Argo CD's override format by older versions, so all else in it is lost";
                let certainty = input.fails_in(|version| overwrites_plain_yaml(input, target, version))?;
                Mistake { certainty, ..warning(cause, Some((Safety::Unsafe, format!("helmvalues:{from_root}")))) }
            } else {
                let meant = near.map(|word| (Safety::Unsafe, format!("{word}{rest}")));
                warning("is taken as the name of a file, which Argo CD does not read", meant)
            }
        }
        _ => return None,
    })
}

/// 0.x always does, and 1.0 does for a Kustomize source.
fn overwrites_plain_yaml(input: &UpdaterInput<'_, '_>, target: WriteBackTarget<'_>, version: Version) -> bool {
    let kustomize = |app| Tool::detected(app).filter(|&tool| tool == Tool::Kustomize);
    let mut groups = input.groups().filter(|group| group.target() == target);
    version < Version(1, 0)
        || (version == Version(1, 0) && groups.any(|group| input.in_application(group, kustomize).is_some()))
}
