use crate::checks::reference::EKS_GUIDE;
use crate::checks::{Check, CheckInput, Findings, Part, Visit};
use crate::document::{Lookup, Node};
use crate::finding::Severity;
use crate::grammar::arn;
use crate::model::argocd::{is_cluster_secret, secret_value};
use crate::model::{Destination, Kind, Version};

pub const CHECK: Check = Check {
    name: "eks/invalid-destination",
    severity: Severity::Warning,
    since: Version(0, 2),
    summary: "A cluster is not given by its ARN, which the managed Argo CD of EKS needs.",
    explanation: "The EKS Capability for Argo CD deploys only to EKS clusters, and `server` is the cluster's ARN: in a \
        destination, in a project and in a cluster Secret. Its own cluster is no exception. That must be registered, and \
        `https://kubernetes.default.svc` does not reach it. This check runs only with `--eks-managed-argocd`.",
    references: &[EKS_GUIDE
        .at("1ec81d04be5d")
        .source("latest/ug/capabilities/argocd-register-clusters.adoc", "Register the local cluster")],
    example: "
  # managed by EKS
  spec:
-   destination: {server: 'https://kubernetes.default.svc'}
+   destination: {server: 'arn:aws:eks:eu-west-1:111122223333:cluster/prod'}",
    visits: &[
        Visit::With(
            Part::ManagedArgoCd,
            &Visit::Application(|input, findings| {
                in_field(input, input.app.spec.get("destination").get("server"), "nothing is synced", findings);
            }),
        ),
        Visit::Object(&[Kind::AppProject], in_project),
        Visit::Object(&[Kind::Secret], in_secret),
    ],
};

fn in_project(input: &CheckInput<'_>, findings: &mut Findings) {
    if !input.context.settings.is_eks_managed {
        return;
    }
    // An entry may be a pattern or a negation, and may permit a cluster by its name alone.
    let entries = input.object.spec().get("destinations").items().filter(|entry| entry.given("name").is_none());
    for entry in entries.filter(|entry| entry.text("server").starts_with("http")) {
        in_field(input, entry.get("server"), "this entry permits nothing", findings);
    }
}

fn in_secret(input: &CheckInput<'_>, findings: &mut Findings) {
    let secret = input.object;
    if input.context.settings.is_eks_managed
        && is_cluster_secret(secret)
        && let Some(node) = secret.node.get("stringData").get("server").or(secret.node.get("data").get("server"))
        && let Some(server) = secret_value(secret, "server").filter(|server| !server.starts_with("ENC["))
    {
        report(input, node, &server, "this Secret registers no cluster", findings);
    }
}

fn in_field(input: &CheckInput<'_>, node: Option<Node<'_>>, outcome: &str, findings: &mut Findings) {
    if let Some((node, server)) = node.zip(node.as_str()) {
        report(input, node, server, outcome, findings);
    }
}

fn report(input: &CheckInput<'_>, node: Node<'_>, server: &str, outcome: &str, findings: &mut Findings) {
    if server.is_empty() || arn::eks_cluster(server).is_some() {
        return;
    }
    let cause = if server.trim_end_matches('/') == Destination::LOCAL_SERVER {
        "the managed Argo CD of EKS has no built-in local cluster"
    } else {
        "this is not the ARN of an EKS cluster, which the managed Argo CD of EKS needs"
    };
    findings
        .at_place(node.place(), format!("{cause}, so {outcome}"))
        .with_value(server)
        .certainty(input.certainty_of(server))
        .help("write `arn:aws:eks:<region>:<account>:cluster/<name>`");
}
