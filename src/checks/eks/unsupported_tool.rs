use crate::checks::reference::EKS_GUIDE;
use crate::checks::{AppInput, Check, Findings, Part, Visit};
use crate::document::Lookup;
use crate::finding::{Doubt, Severity};
use crate::grammar::go_url;
use crate::model::{Source, Version};

pub const CHECK: Check = Check {
    name: "eks/unsupported-tool",
    severity: Severity::Warning,
    since: Version(0, 2),
    summary: "A source needs a plugin or another tool that the managed Argo CD of EKS does not have.",
    explanation: "AWS runs the repo-server, and nothing can be added to it: no config management plugin, no further \
        version of Kustomize, and no Helm plugin such as helm-secrets. This check runs only with `--eks-managed-argocd`.",
    references: &[
        EKS_GUIDE.at("2d7d4e673553").source("latest/ug/capabilities/argocd-comparison.adoc", "Unsupported features"),
        EKS_GUIDE.source("latest/ug/capabilities/argocd-configure-settings.adoc", "Repository and tool settings"),
    ],
    example: "
  # managed by EKS
  spec:
    destination: {name: prod}
    source:
-     plugin: {name: helmfile}
+     path: rendered",
    visits: &[Visit::With(Part::ManagedArgoCd, &Visit::Source(check))],
};

fn check(_: &AppInput<'_>, source: Source<'_>, findings: &mut Findings) {
    let lacks = |what: &str| format!("the managed Argo CD of EKS {what}, so it will generate no manifests");
    if let Some(plugin) = source.plugin() {
        findings
            .at_key(plugin, lacks("runs no config management plugins"))
            .help("render the manifests in CI and commit them, or use Helm or Kustomize")
            .likely(Doubt::Version);
    }
    if let Some(version) = source.kustomize().and_then(|kustomize| kustomize.given("version")) {
        findings.at(version, lacks("has only its own Kustomize")).help("remove `version`").likely(Doubt::Version);
    }
    for file in source.helm().get("valueFiles").items() {
        if let Some((scheme, _)) = file.as_str().and_then(go_url::split_scheme)
            && !["http", "https"].iter().any(|known| known.eq_ignore_ascii_case(scheme))
        {
            findings
                .at(file, lacks(&format!("reads no value files with the scheme `{scheme}`")))
                .help("use a plain value file, and let an operator in the cluster fetch secrets")
                .likely(Doubt::Version);
        }
    }
}
