use super::text::text_at;
use crate::checks::reference::HELM;
use crate::checks::{AppInput, Check, Findings, Visit};
use crate::finding::Severity;
use crate::grammar::git_url;
use crate::model::{Source, Version};

pub const CHECK: Check = Check {
    name: "application/retired-repository",
    severity: Severity::Warning,
    since: Version(0, 1),
    summary: "A chart comes from a repository that has been shut down.",
    explanation: "Helm's old `stable` and `incubator` repositories left Google's storage in 2020, and ChartCenter \
        closed in 2021. Old guides still name them. An archive of the first two is kept, but gets no \
        updates.",
    references: &[HELM.source("pkg/cmd/repo_add.go", "deprecatedRepos")],
    example: "
  spec:
-   source: {repoURL: 'https://kubernetes-charts.storage.googleapis.com', chart: redis}
+   source: {repoURL: 'https://charts.example.com', chart: redis}",
    visits: &[Visit::Source(check)],
};

fn check<'a>(_: &AppInput<'a>, source: Source<'a>, findings: &mut Findings) {
    let Some((node, url)) = text_at(source.node, "repoURL") else { return };
    let archive = match git_url::scheme_and_address(url).map_or("", |(_, address)| address.trim_end_matches('/')) {
        "kubernetes-charts.storage.googleapis.com" | "storage.googleapis.com/kubernetes-charts" => Some("stable"),
        "kubernetes-charts-incubator.storage.googleapis.com" | "storage.googleapis.com/kubernetes-charts-incubator" => {
            Some("incubator")
        }
        "repo.chartcenter.io" => None,
        "charts.helm.sh/stable" | "charts.helm.sh/incubator" => {
            findings
                .at(node, format!("`{url}` is an archive, whose charts get no updates"))
                .help("take the chart from its maintainers' repository")
                .severity(Severity::Note);
            return;
        }
        _ => return,
    };
    let finding = findings.at(node, format!("`{url}` has been shut down, so Argo CD cannot fetch the chart"));
    match archive.map(|name| format!("https://charts.helm.sh/{name}")) {
        Some(archive) => {
            finding.help(format!("take the chart from its maintainers' repository, or from the archive at `{archive}`"))
        }
        None => finding.help("take the chart from its maintainers' repository"),
    };
}
