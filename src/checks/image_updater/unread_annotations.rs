use super::input::{UpdaterInput, certainty_of_known_version, known_versions};
use crate::checks::reference::IMAGE_UPDATER;
use crate::checks::{Check, Findings, Visit};
use crate::finding::Severity;
use crate::model::image_updater::{Selections, Selector};
use crate::model::{Application, Context, Index, Kind, Source, Version};

pub const CHECK: Check = Check {
    name: "image-updater/unread-annotations",
    severity: Severity::Warning,
    since: Version(0, 1),
    summary: "The installed Image Updater does not read these annotations.",
    explanation: "\
1.0 reads only ImageUpdater resources. 1.1 and later read the annotations of an Application only if a resource
selects it with `useAnnotations: true`. Nothing is logged about the others. `argogate migrate image-updater` writes
the resources.",
    references: &[
        IMAGE_UPDATER.source("pkg/argocd/argocd.go", "FilterApplicationsForUpdate"),
        IMAGE_UPDATER.at("v1.0.2").source("pkg/argocd/argocd.go", "FilterApplicationsForUpdate"),
    ],
    example: "
  # image-updater: 1.1
  metadata:
    annotations:
      argocd-image-updater.argoproj.io/image-list: web=ghcr.io/acme/web
+ ---
+ kind: ImageUpdater
+ spec:
+   applicationRefs:
+     - namePattern: shop
+       useAnnotations: true",
    visits: &[Visit::Updater(None, check)],
};

/// ImageUpdaters that a chart will create from an Application's values, as from `extraObjects`.
struct ResourcesInValues {
    exist: bool,
}

impl Index for ResourcesInValues {
    fn build(context: &Context) -> Self {
        let apps =
            context.all(Kind::Application).chain(context.all(Kind::ApplicationSet)).flat_map(Application::all_in);
        let values = apps.flat_map(|app| app.sources()).filter_map(Source::written_values);
        let mut parts = values.flat_map(|values| values.descendants());
        let exist = !context.is_complete(Kind::ImageUpdater)
            && parts.any(|part| {
                part.text("kind") == "ImageUpdater"
                    || part.as_str().is_some_and(|text| text.contains("kind: ImageUpdater"))
            });
        Self { exist }
    }
}

fn check(input: &UpdaterInput<'_, '_>, findings: &mut Findings) {
    let (Some(app), Some(group)) = (input.app, input.config.groups.first()) else { return };
    let context = input.context;
    let Some(&version) = known_versions(context).first().filter(|&&oldest| oldest >= Version(1, 0)) else { return };
    let selections = context.index::<Selections>();
    let is_unnamed = app.name().is_empty() || input.is_pending(app.name());
    // A resource may select it once its name and labels are known.
    if (is_unnamed || input.is_partial()) && !selections.is_empty() {
        return;
    }
    let selects = |selector: &Selector<'_>| selector.looks_in(app.object.namespace()) && selector.matches(app.metadata);
    let selectors: Vec<_> = selections.candidates(app.name()).filter(selects).collect();
    let can_read = known_versions(context).iter().any(|&version| version >= Version(1, 1));
    if can_read && selectors.iter().any(|selector| selector.uses_annotations()) {
        return;
    }
    let certainty = certainty_of_known_version(context);
    match selectors.iter().find(|selector| !selector.uses_annotations()) {
        Some(selector) => {
            let message = format!(
                "the ImageUpdater `{}` configures this Application, so the annotations are ignored",
                selector.resource.name()
            );
            let has_all_images = selector.node.get("images").is_some_and(|images| images.len() >= group.images.len());
            let finding =
                input.at_group(findings, group, message).help("move what it lacks into the resource, and remove them");
            finding.certainty(certainty).severity(if has_all_images { Severity::Note } else { Severity::Warning });
        }
        None if context.index::<ResourcesInValues>().exist => {}
        None => {
            let condition =
                if can_read { " unless an ImageUpdater with `useAnnotations` selects the Application" } else { "" };
            let message =
                format!("Image Updater {version} reads no annotations{condition}, so these images are not updated");
            input
                .at_group(findings, group, message)
                .certainty(certainty)
                .help("run `argogate migrate image-updater`, and apply what it prints");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::checks::tests::findings_of;

    #[test]
    fn a_resource_in_the_values_of_a_chart_may_select_the_application() {
        let installer =
            "metadata: {name: updater}\nspec: {source: {helm: {values: 'extraObjects: [{kind: ImageUpdater}]'}}}";
        let example = format!("{}\n---\n{installer}", CHECK.bad_example());
        assert!(findings_of(CHECK.name, &example).is_empty());
        assert_eq!(findings_of(CHECK.name, &format!("# in a cluster\n{example}")).len(), 1);
    }
}
