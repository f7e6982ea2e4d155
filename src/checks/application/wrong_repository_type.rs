use super::text::text_at;
use crate::checks::reference::ARGO_CD;
use crate::checks::{AppInput, Check, Findings, Visit};
use crate::document::Node;
use crate::finding::{Fix, Safety, Severity};
use crate::grammar::{git_url, name};
use crate::model::argocd::Registrations;
use crate::model::{Source, Version};

pub const CHECK: Check = Check {
    name: "application/wrong-repository-type",
    severity: Severity::Warning,
    since: Version(0, 1),
    summary: "A source reads a Helm repository as Git, or Git as a Helm repository.",
    explanation: "Only `chart` makes Argo CD treat `repoURL` as a Helm repository; with `path` it runs `git fetch`. A \
        chart that lives in Git takes `path`. The URL of a Git repository is the one to clone, not a page of \
        its web site.",
    references: &[
        ARGO_CD.source("reposerver/repository/repository.go", "runRepoOperation"),
        ARGO_CD.source("util/helm/client.go", "getIndexURL"),
    ],
    example: "
  spec:
-   source: {repoURL: 'https://git.example.com/shop.git', chart: charts/shop}
+   source: {repoURL: 'https://git.example.com/shop.git', path: charts/shop}",
    visits: &[Visit::Source(check)],
};

const FORGES: [&str; 3] = ["github.com", "gitlab.com", "bitbucket.org"];

fn check<'a>(input: &AppInput<'a>, source: Source<'a>, findings: &mut Findings) {
    let Some((url_node, url)) = text_at(source.node, "repoURL").filter(|(_, url)| !input.is_pending(url)) else {
        return;
    };
    let (scheme, address) = git_url::scheme_and_address(url).unwrap_or(("", url));
    let (host, path) = address.trim_end_matches('/').split_once('/').unwrap_or((address.trim_end_matches('/'), ""));
    let is_on_forge = FORGES.contains(&host);
    let is_git = path.ends_with(".git")
        || scheme == "ssh"
        || (scheme.is_empty() && git_url::is_scp_style(url))
        || (is_on_forge && path.split('/').count() == 2);
    if let Some((node, chart)) = text_at(source.node, "chart") {
        if input.is_pending(chart) {
            return;
        }
        if is_git {
            findings
                .at_key(node, format!("`{url}` is a Git repository, but with `chart` Argo CD asks it for a Helm index"))
                .help("give the chart's folder as `path`, and remove `chart`")
                .fix(Fix::rename(Safety::Unsafe, node, "path"));
        } else if scheme.starts_with("http") {
            check_chart_address(url_node, url, node, chart, findings);
        }
    } else if scheme.is_empty() && (is_on_forge || is_bare_git_host(input, source, host)) {
        findings
            .at(url_node, format!("`{url}` has no scheme, so Git takes it for a local folder"))
            .help(format!("write `https://{url}`"))
            .fix(Fix::replace(Safety::Unsafe, url_node, &format!("https://{url}")));
    } else if is_on_forge && is_page(host, path) {
        findings
            .at(url_node, format!("`{url}` is a page of the repository, which Git cannot fetch"))
            .help("end the URL at the repository; put the branch in `targetRevision` and the folder in `path`");
    } else if !is_git && scheme != "oci" && serves_charts(input, url, host) {
        let Some(node) = source.node.given("path") else { return };
        let is_chart_name = !source.path().contains(['.', '/']);
        findings
            .at_key(node, format!("`{url}` is a Helm repository, but without `chart` Argo CD fetches it with Git"))
            .help("give the chart's name as `chart`, and remove `path`")
            .fix(if is_chart_name { Fix::rename(Safety::Unsafe, node, "chart") } else { None });
    }
}

/// Argo CD appends `index.yaml` to the URL, and looks the chart up there by its bare name.
fn check_chart_address(url_node: Node<'_>, url: &str, node: Node<'_>, chart: &str, findings: &mut Findings) {
    if let Some(base) = url.strip_suffix("/index.yaml") {
        findings
            .at(url_node, format!("Argo CD adds `index.yaml` to `{url}` by itself, so it finds no index"))
            .help_and_fix(Fix::replace(Safety::Safe, url_node, base));
    } else if url.ends_with(".tgz") || url.starts_with("https://artifacthub.io/") {
        findings
            .at(url_node, format!("`{url}` is not a Helm repository, so Argo CD finds no index"))
            .help("write the URL that `helm repo add` takes");
    } else if let Some((_, name)) = chart.rsplit_once('/').filter(|(_, name)| !name.is_empty()) {
        findings
            .at(node, format!("a Helm repository lists its charts by their bare names, so `{chart}` is not found"))
            .help_and_fix(Fix::replace(Safety::Unsafe, node, name));
    }
}

/// Only a chart's registry goes without a scheme, and a source with neither `path` nor `ref` may yet get its `chart`.
fn is_bare_git_host(input: &AppInput<'_>, source: Source<'_>, host: &str) -> bool {
    host.contains('.')
        && name::is_subdomain(host)
        && (!source.path().is_empty() || source.is_ref_only())
        && (source.repo_url().ends_with(".git") || !serves_charts(input, source.repo_url(), host))
}

fn is_page(host: &str, path: &str) -> bool {
    path.contains("/-/") || (host == "github.com" && matches!(path.split('/').nth(2), Some("tree" | "blob")))
}

fn serves_charts(input: &AppInput<'_>, url: &str, host: &str) -> bool {
    match input.context.index::<Registrations>().repositories(url) {
        [] => host.starts_with("charts.") || host.starts_with("helm.") || host.ends_with(".github.io"),
        candidates => candidates.iter().all(|repository| repository.kind == "helm"),
    }
}
