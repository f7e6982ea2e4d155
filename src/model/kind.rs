//! The kinds of object that argogate knows something about.

use crate::grammar::cut;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Kind {
    Application,
    ApplicationSet,
    AppProject,
    /// The Argo CD operator's `ArgoCD`.
    ArgoCd,
    ImageUpdater,
    ServiceAccount,
    Namespace,
    ConfigMap,
    Secret,
    Deployment,
    /// Any other kind that is or makes pods.
    Workload,
    CustomResourceDefinition,
    /// An IAM role as ACK or Crossplane describes it.
    IamRole,
    /// An EKS Pod Identity association as ACK or Crossplane describes it.
    PodIdentityAssociation,
    Other,
}

impl Kind {
    pub const COUNT: usize = Self::Other as usize + 1;

    /// The kinds that the chart sends to the webhook.
    pub const ADMITTED: [(Self, &'static str); 6] = [
        (Self::Application, "Application"),
        (Self::ApplicationSet, "ApplicationSet"),
        (Self::ServiceAccount, "ServiceAccount"),
        (Self::AppProject, "AppProject"),
        (Self::ImageUpdater, "ImageUpdater"),
        (Self::PodIdentityAssociation, "PodIdentityAssociation"),
    ];

    /// Those that release 0.1 sent. A rule with no `kinds` sees these alone, so that an upgrade does not widen it.
    pub const FIRST_ADMITTED: [Self; 3] = [Self::Application, Self::ApplicationSet, Self::ServiceAccount];

    pub fn is_admitted(self) -> bool {
        Self::ADMITTED.iter().any(|&(kind, _)| kind == self)
    }

    pub fn of(api_version: &str, kind: &str) -> Self {
        let group = cut(api_version, b'/').map_or("", |(group, _)| group);
        match (group, kind) {
            ("argoproj.io", "Application") => Self::Application,
            ("argoproj.io", "ApplicationSet") => Self::ApplicationSet,
            ("argoproj.io", "AppProject") => Self::AppProject,
            ("argoproj.io", "ArgoCD") => Self::ArgoCd,
            ("argocd-image-updater.argoproj.io", "ImageUpdater") => Self::ImageUpdater,
            ("", "ServiceAccount") => Self::ServiceAccount,
            ("", "Namespace") => Self::Namespace,
            ("", "ConfigMap") => Self::ConfigMap,
            ("", "Secret") => Self::Secret,
            ("apps", "Deployment") => Self::Deployment,
            ("", "Pod")
            | ("apps", "StatefulSet" | "DaemonSet" | "ReplicaSet")
            | ("batch", "Job" | "CronJob")
            | ("argoproj.io", "Rollout") => Self::Workload,
            ("apiextensions.k8s.io", "CustomResourceDefinition") => Self::CustomResourceDefinition,
            (
                "iam.services.k8s.aws" | "iam.aws.upbound.io" | "iam.aws.m.upbound.io" | "iam.aws.crossplane.io",
                "Role",
            ) => Self::IamRole,
            ("eks.services.k8s.aws" | "eks.aws.upbound.io" | "eks.aws.m.upbound.io", "PodIdentityAssociation") => {
                Self::PodIdentityAssociation
            }
            _ => Self::Other,
        }
    }
}
