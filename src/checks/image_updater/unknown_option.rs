use super::input::UpdaterInput;
use crate::checks::reference::IMAGE_UPDATER_0;
use crate::checks::{Check, Findings, Visit};
use crate::document::nearest;
use crate::finding::{Fix, Safety, Severity};
use crate::model::Version;
use crate::model::image_updater::{Key, PREFIX, Setting};

pub const CHECK: Check = Check {
    name: "image-updater/unknown-option",
    severity: Severity::Warning,
    since: Version(0, 1),
    summary: "An annotation names an option that Image Updater does not have.",
    explanation: "\
Keys must match exactly, and any other is ignored in silence. `platforms`, `helm.*` and `kustomize.image-name`
exist only for one alias; `write-back-*` and `git-*` exist only for the whole Application.",
    references: &[
        IMAGE_UPDATER_0.source("pkg/common/constants.go", "WriteBackMethodAnnotation"),
        IMAGE_UPDATER_0.source("registry-scanner/pkg/common/constants.go", "UpdateStrategyAnnotationSuffix"),
    ],
    example: "
  metadata:
    annotations:
      argocd-image-updater.argoproj.io/image-list: web=ghcr.io/acme/web
-     argocd-image-updater.argoproj.io/web.update-stratgy: newest-build
+     argocd-image-updater.argoproj.io/web.update-strategy: newest-build",
    visits: &[Visit::Updater(None, check)],
};

/// Names that people write, too far from the real one for a guess by spelling.
const MISNOMERS: [(&str, Setting); 16] = [
    ("strategy", Setting::Strategy),
    ("update-policy", Setting::Strategy),
    ("filter-tag", Setting::AllowTags),
    ("filter-tags", Setting::AllowTags),
    ("tag-filter", Setting::AllowTags),
    ("include-tags", Setting::AllowTags),
    ("exclude-tags", Setting::IgnoreTags),
    ("image-pull-secret", Setting::PullSecret),
    ("image-name", Setting::HelmName),
    ("image-tag", Setting::HelmTag),
    ("helm.image-repository", Setting::HelmName),
    ("kustomize.image", Setting::KustomizeName),
    ("write-back", Setting::Method),
    ("write-back-branch", Setting::Branch),
    ("git-repo", Setting::Repository),
    ("git-path", Setting::Target),
];

fn check(input: &UpdaterInput<'_, '_>, findings: &mut Findings) {
    for &node in &input.config.unknown {
        let name = node.key().strip_prefix(PREFIX).unwrap_or_default();
        let finding = findings.at_key(node, format!("`{name}` is no option of Image Updater, so it is ignored"));
        match guess(name) {
            Some((alias, option)) => {
                let meant = if alias.is_empty() { option.to_owned() } else { format!("{alias}.{option}") };
                let (help, meant) = match (Key::parse(&meant), alias) {
                    (Some(_), _) => (format!("did you mean `{meant}`?"), Some(meant)),
                    (None, "") => (format!("this option is for one image: write `<alias>.{option}`"), None),
                    (None, _) => {
                        (format!("this option is for the whole Application: write `{option}`"), Some(option.into()))
                    }
                };
                let renamed = |meant| Fix::rename(Safety::Unsafe, node, &format!("{PREFIX}{meant}"));
                finding.help(help).fix(meant.and_then(renamed))
            }
            None if name.ends_with("git-credentials") => {
                finding.help("name the Secret in the method: `write-back-method: git:secret:<namespace>/<name>`")
            }
            None if name.ends_with("semver") || name.ends_with("constraint") => {
                finding.help("a version range follows the image in `image-list`: `web=ghcr.io/acme/web:~1.2`")
            }
            None => finding.help("an image's options are written `<alias>.<option>`, such as `web.update-strategy`"),
        };
    }
}

/// The alias and the option that were probably meant. An option has at most two dotted parts.
fn guess(name: &str) -> Option<(&str, &'static str)> {
    let known = || Setting::all().map(Setting::name).chain(["image-list"]);
    let cuts = name.rmatch_indices('.').take(2).map(|(at, _)| (name.get(..at), name.get(at + 1..)));
    let mut splits: Vec<(&str, &str)> = cuts.filter_map(|(alias, option)| alias.zip(option)).collect();
    splits.push(("", name));
    splits.into_iter().rev().find_map(|(alias, option)| {
        let misnomer = || MISNOMERS.iter().find(|(wrong, _)| *wrong == option).map(|(_, setting)| setting.name());
        let exact = known().find(|&own| own == option);
        let near = || nearest(option, known()).filter(|own| own.matches('.').count() >= option.matches('.').count());
        Some((alias, exact.or_else(misnomer).or_else(near)?))
    })
}
