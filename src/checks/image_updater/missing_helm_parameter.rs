use super::input::UpdaterInput;
use crate::checks::reference::{IMAGE_UPDATER, IMAGE_UPDATER_0};
use crate::checks::{Check, Findings, Visit};
use crate::finding::Severity;
use crate::grammar::image::write_back::WriteBackTarget;
use crate::model::Version;
use crate::model::image_updater::Setting;

pub const CHECK: Check = Check {
    name: "image-updater/missing-helm-parameter",
    severity: Severity::Error,
    since: Version(0, 1),
    summary: "The target is `helmvalues`, and an image does not say which values it goes into.",
    explanation: "\
Before 1.3 the defaults `image.name` and `image.tag` do not apply to a values file. Each image needs an alias, and
either `helm.image-spec` or both `helm.image-name` and `helm.image-tag`. Otherwise the commit fails for the whole
Application.",
    references: &[
        IMAGE_UPDATER_0.source("pkg/argocd/update.go", "marshalParamsOverride"),
        IMAGE_UPDATER.source("pkg/argocd/argocd.go", "getHelmParamNames"),
    ],
    example: "
  # image-updater: 0.18
  metadata:
    annotations:
      argocd-image-updater.argoproj.io/image-list: web=ghcr.io/acme/web
      argocd-image-updater.argoproj.io/write-back-method: git
      argocd-image-updater.argoproj.io/write-back-target: helmvalues
+     argocd-image-updater.argoproj.io/web.helm.image-name: image.repository
+     argocd-image-updater.argoproj.io/web.helm.image-tag: image.tag",
    visits: &[Visit::Updater(Some(Setting::Target), check)],
};

fn check(input: &UpdaterInput<'_, '_>, findings: &mut Findings) {
    for group in
        input.groups().filter(|group| matches!(group.target(), WriteBackTarget::HelmValues(_)) && group.writes_to_git())
    {
        for image in input.images_of(group).filter(|image| image.options.given(Setting::HelmSpec).is_none()) {
            let missing =
                [Setting::HelmName, Setting::HelmTag].into_iter().find(|&own| image.options.given(own).is_none());
            let Some(missing) = missing else { continue };
            let Some(certainty) = input.fails_in(|version| version < Version(1, 3)) else { return };
            // 0.x passes over an image that is not running, and still writes the others.
            let may_be_idle = group.images.len() > 1 && !image.is_forced();
            // 0.13 looks for the keys under the image's name, even if the image has an alias.
            let has_other_keys = || input.values(missing).any(|declared| declared.alias == image.reference.name);
            let fails =
                |version| version >= Version(1, 0) || !(may_be_idle || (version == Version(0, 13) && has_other_keys()));
            let certainty = certainty.and(input.proven_in(fails));
            let key = match (input.app, image.alias()) {
                (None, _) => missing.field().collect::<Vec<_>>().join("."),
                (_, "") => format!("<alias>.{}", missing.name()),
                (_, alias) => format!("{alias}.{}", missing.name()),
            };
            let message =
                format!("`{}` has no `{key}`, so before 1.3 every commit to the values file fails", image.entry.text);
            input
                .at_image(findings, image, message)
                .certainty(certainty)
                .help("name the values for both the image and its tag");
        }
    }
}
