use super::strings::{Insertion, final_name, insertions};
use crate::checks::reference::ARGO_CD;
use crate::checks::{Check, CheckInput, Findings, Visit};
use crate::document::{Lookup, Node};
use crate::finding::Severity;
use crate::model::applicationset;
use crate::model::{Kind, Version};

pub const CHECK: Check = Check {
    name: "applicationset/invalid-name",
    severity: Severity::Warning,
    since: Version(0, 1),
    summary: "The Applications' name or a label takes a parameter that holds a `/`.",
    explanation: "Kubernetes refuses a name or a label's value with a `/`. A cluster's `server` is a URL, and a Git \
        generator's path runs from the repository's root.",
    references: &[
        ARGO_CD.source("applicationset/generators/cluster.go", "getClusterParameters"),
        ARGO_CD.source("applicationset/generators/git.go", "generateParamsFromApps"),
        ARGO_CD.source("applicationset/controllers/applicationset_controller.go", "validateGeneratedApplications"),
    ],
    example: "
  kind: ApplicationSet
  spec:
    generators: [{clusters: {}}]
-   template: {metadata: {name: 'shop-{{server}}'}}
+   template: {metadata: {name: 'shop-{{nameNormalized}}'}}",
    visits: &[Visit::Object(&[Kind::ApplicationSet], check)],
};

fn check(input: &CheckInput<'_>, findings: &mut Findings) {
    let set = input.object;
    let Some(node) = final_name(set) else { return };
    let uses_go = applicationset::uses_go_template(set);
    let generators = applicationset::generators(set);
    // Another generator could give a parameter of the same name.
    let is_plain = |generator: &Node<'_>| {
        matches!(generator.key(), "clusters" | "matrix") || generator.get("directories").is_some()
    };
    if !generators.iter().all(is_plain) {
        return;
    }
    let has_clusters = generators.iter().any(|generator| generator.key() == "clusters");
    let unprefixed = generators.iter().filter(|generator| generator.get("pathParamPrefix").is_none());
    let is_nested = unprefixed.flat_map(|git| git.get("directories").items()).any(|item| {
        item.text("path").trim_start_matches("./").trim_matches('/').contains('/') && !item.get("exclude").is_true()
    });
    let labels = set.spec().get("template").get("metadata").get("labels").values();
    for (node, what) in [(node, "names")].into_iter().chain(labels.map(|label| (label, "labels"))) {
        let found = insertions(node.as_str().unwrap_or_default(), uses_go).into_iter().find_map(|insertion| {
            let meant = match (uses_go, insertion.name) {
                (_, "server") if has_clusters => "nameNormalized",
                (false, "path") | (true, "path.path") if is_nested => "path.basenameNormalized",
                _ => return None,
            };
            Some((insertion, meant))
        });
        let Some((Insertion { written, name }, meant)) = found else { continue };
        let dot = if uses_go { "." } else { "" };
        findings
            .at(node, format!("`{written}` holds a `/`, so Kubernetes refuses the Applications' {what}"))
            .with_value(format!("{dot}{name}"))
            .help(format!("use `{dot}{meant}`"));
    }
}
