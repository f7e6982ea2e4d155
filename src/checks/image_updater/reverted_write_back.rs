use super::input::UpdaterInput;
use crate::checks::reference::{ARGO_CD, IMAGE_UPDATER_0};
use crate::checks::{Check, Findings, Visit};
use crate::document::{Lookup, Node};
use crate::finding::Severity;
use crate::grammar::image::write_back::Method;
use crate::model::Tool;
use crate::model::{Application, Context, Kind, Object, Version};

pub const CHECK: Check = Check {
    name: "image-updater/reverted-write-back",
    severity: Severity::Warning,
    since: Version(0, 1),
    summary: "An ApplicationSet or a parent Application undoes what the method `argocd` writes.",
    explanation: "\
The default method changes the Application in the cluster. An ApplicationSet puts its template back at once, unless
`ignoreApplicationDifferences` covers the field or its policy forbids updates. A parent that heals itself does the
same to a list of parameters or images that Git also sets. The two controllers then take turns for ever. Writing to
Git avoids it.",
    references: &[
        IMAGE_UPDATER_0.source("pkg/argocd/update.go", "commitChanges"),
        ARGO_CD.source("applicationset/utils/createOrUpdate.go", "CreateOrUpdate"),
    ],
    example: "
  kind: ApplicationSet
  spec:
+   ignoreApplicationDifferences:
+     - jsonPointers: [/spec/source/kustomize/images]
    template:
      metadata:
        annotations:
          argocd-image-updater.argoproj.io/image-list: web=ghcr.io/acme/web",
    visits: &[Visit::Updater(None, check)],
};

fn check(input: &UpdaterInput<'_, '_>, findings: &mut Findings) {
    let context = input.context;
    for group in input.groups().filter(|group| group.method() == Some(Method::ArgoCd) && !group.images.is_empty()) {
        let manager = input.in_application(group, |app| {
            let tool = Tool::detected(app);
            let set = match app.object.generating_set() {
                _ if app.is_template() => Some(app.object),
                // With annotations, the set's own template gets the finding.
                Some(_) if input.app.is_some() => return None,
                Some(name) => context.named(Kind::ApplicationSet, name).next(),
                None => return healing_parent(app, context).map(|parent| (parent, "`ignoreDifferences`")),
            };
            set.filter(|&set| reverts(set, tool, context)).map(|set| (set, "`ignoreApplicationDifferences`"))
        });
        if let Some((manager, field)) = manager {
            let (kind, name) = (manager.kind_name(), manager.name());
            input
                .at_group(
                    findings,
                    group,
                    format!("the method `argocd` changes the Application, and the {kind} `{name}` changes it back"),
                )
                .help(format!("write back to Git, or cover `helm.parameters` or `kustomize.images` in its {field}"));
        }
    }
}

fn reverts(set: Object<'_>, tool: Option<Tool>, context: &Context) -> bool {
    let never_updates = |policy| matches!(policy, "create-only" | "create-delete");
    let mut parameters = context.named(Kind::ConfigMap, "argocd-cmd-params-cm");
    !never_updates(set.spec().get("syncPolicy").text("applicationsSync"))
        && !parameters.any(|map| never_updates(map.node.get("data").text("applicationsetcontroller.policy")))
        && !set.spec().get("ignoreApplicationDifferences").items().any(|rule| covers(rule, tool))
}

/// Whether a rule that ignores differences may reach the list that Image Updater writes.
fn covers(rule: Node<'_>, tool: Option<Tool>) -> bool {
    let paths = rule.get("jsonPointers").items().chain(rule.get("jqPathExpressions").items());
    rule.field("managedFieldsManagers").is_some()
        || paths.filter_map(Node::as_str).any(|path| {
            let last =
                path.rsplit(|c: char| !c.is_ascii_alphabetic()).find(|word| !word.is_empty()).unwrap_or_default();
            matches!(last, "spec" | "source" | "sources")
                || path.contains("select(")
                || (tool != Some(Tool::Kustomize) && (last == "helm" || path.contains("parameters")))
                || (tool != Some(Tool::Helm) && (last == "kustomize" || path.contains("images")))
        })
}

/// The Application that tracks this one and heals it, if Git sets the list that Image Updater writes.
fn healing_parent<'c>(app: Application<'_>, context: &'c Context) -> Option<Object<'c>> {
    let object = app.object;
    let mark = match object.annotations.text("argocd.argoproj.io/tracking-id").split_once(':') {
        Some((parent, _)) => parent,
        None => object
            .labels()
            .get("argocd.argoproj.io/instance")
            .or(object.labels().get("app.kubernetes.io/instance"))
            .as_str()?,
    };
    let name = mark.rsplit('_').next().filter(|&name| name != object.name())?;
    let parent = context.named(Kind::Application, name).next()?;
    let is_ignored = |rule: Node<'_>| matches!(rule.text("kind"), "Application" | "*") && covers(rule, None);
    let heals = parent.spec().get("syncPolicy").get("automated").get("selfHeal").is_true()
        && !parent.spec().get("ignoreDifferences").items().any(is_ignored);
    let customises = |key: &str| key.starts_with("resource.customizations") && !key.contains(".health.");
    let mut settings = context.named(Kind::ConfigMap, "argocd-cm").flat_map(|map| map.node.get("data").entries());
    // A stored object may hold the list only because Image Updater wrote it.
    let declared = match object.annotations.get("kubectl.kubernetes.io/last-applied-configuration") {
        Some(applied) => applied.embedded()?.ok()?,
        None if object.metadata.field("resourceVersion").is_some() => return None,
        None => object.node,
    };
    let sets_list = Application::of(Object::new(declared))?
        .sources()
        .iter()
        .any(|source| source.helm().get("parameters").or(source.kustomize().get("images")).items().len() > 0);
    let is_customised =
        settings.any(|(key, _)| customises(key) && (key.ends_with("_Application") || key.ends_with(".all")));
    (heals && sets_list && !is_customised).then_some(parent)
}
