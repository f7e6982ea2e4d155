//! Whose an object is. Most Applications stand in Argo CD's namespace, so that says little.

use super::identity::Association;
use super::image_updater::selected_applications;
use super::{Application, Context, Destination, Kind, Object, Parents};
use crate::document::{Lookup, Node};
use crate::grammar::placeholder::has_substitution;

/// No label's value and no real name is longer, and these go into logs and metrics.
const MAX_BYTES: usize = 253;

/// What is not known, or differs among the object's Applications, is `""`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Attribution {
    pub team: String,
    pub project: String,
    /// The destination's name or server.
    pub cluster: String,
    /// Where the workload runs.
    pub namespace: String,
}

impl Attribution {
    /// In a file, `parents` are those of the tree. In a cluster the object's tracking mark names them.
    pub fn of(object: Object<'_>, parents: Option<&Parents>, context: &Context) -> Self {
        let apps: Vec<Application<'_>> = match object.kind {
            Kind::Application | Kind::ApplicationSet => Application::all_in(object).into_iter().take(1).collect(),
            Kind::ImageUpdater => selected_applications(object, context).into_iter().map(|(_, app)| app).collect(),
            // The platform's Application deploys the projects of all teams.
            Kind::AppProject => Vec::new(),
            _ => {
                let parents = parents.cloned().unwrap_or_else(|| Parents::tracking(object, context));
                parents.0.iter().filter_map(|parent| parent.find(context)).collect()
            }
        };
        let project = if object.kind == Kind::AppProject { object.name() } else { agreed(&apps, Application::project) };
        let cluster = agreed(&apps, |app| cluster_of(app.destination()));
        let namespace = match object.kind {
            Kind::Application | Kind::ApplicationSet | Kind::ImageUpdater => "",
            Kind::Namespace => object.name(),
            Kind::PodIdentityAssociation => Association::of(object).map_or("", Association::namespace),
            _ => object.namespace(),
        };
        let namespace = if namespace.is_empty() { agreed(&apps, |app| app.destination().namespace) } else { namespace };

        let team = context.settings.team_label.as_deref().and_then(|key| {
            let label = |metadata: Option<Node<'_>>| plain(metadata.get("labels").text(key));
            let of_named = |kind, name| label(context.named(kind, name).next().and_then(|found| found.metadata));
            let is_local = apps.is_empty() || cluster == Destination::LOCAL_NAME;
            let candidates = [
                label(object.metadata),
                plain(agreed(&apps, |app| app.metadata.get("labels").text(key))),
                of_named(Kind::AppProject, project),
                of_named(Kind::Namespace, if is_local { namespace } else { "" }),
                of_named(Kind::Namespace, object.namespace()),
            ];
            candidates.into_iter().find(|team| !team.is_empty())
        });
        Self {
            team: team.unwrap_or_default(),
            project: plain(project),
            cluster: plain(cluster),
            namespace: plain(namespace),
        }
    }

    /// `cluster/namespace`, or the part that is known.
    pub fn destination(&self) -> String {
        let separator = if self.cluster.is_empty() || self.namespace.is_empty() { "" } else { "/" };
        format!("{}{separator}{}", self.cluster, self.namespace)
    }
}

fn agreed<'d>(apps: &[Application<'d>], fact: impl Fn(Application<'d>) -> &'d str) -> &'d str {
    let mut facts = apps.iter().copied().map(fact);
    facts.next().filter(|&first| facts.all(|other| other == first)).unwrap_or_default()
}

/// A server goes without the user and the password that may stand before its host. A query may hold a token anywhere.
fn cluster_of(destination: Destination<'_>) -> &str {
    let cluster = if destination.is_local() { Destination::LOCAL_NAME } else { destination.cluster() };
    match cluster.rsplit_once('@') {
        _ if cluster.contains('?') => "",
        // A name such as `admin@prod` has neither.
        Some((user, address)) if user.contains([':', '/']) => address,
        _ => cluster,
    }
    .trim_end_matches('/')
}

fn plain(text: &str) -> String {
    if text.len() > MAX_BYTES || has_substitution(text) { String::new() } else { text.to_owned() }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::document::{Document, read_objects};
    use crate::model::Settings;

    const CONTEXT: &str = "
{apiVersion: v1, kind: Namespace, metadata: {name: argocd, labels: {team: platform}}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: web, labels: {team: of-namespace}}}
---
{apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {name: shop, labels: {team: of-project}}}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: cart, namespace: argocd, labels: {team: of-application}}
spec: {project: shop, destination: {name: prod, namespace: cart}}
";

    /// `team project cluster namespace`.
    fn whose(kind: &str, metadata: &str, spec: &str) -> String {
        let api = match kind {
            "ServiceAccount" => "v1",
            "ImageUpdater" => "argocd-image-updater.argoproj.io/v1alpha1",
            _ => "argoproj.io/v1alpha1",
        };
        let text = format!("{{apiVersion: {api}, kind: {kind}, metadata: {{name: a, {metadata}}}, spec: {{{spec}}}}}");
        let settings = Settings { team_label: Some("team".into()), ..Settings::default() };
        let context = Context::new(settings, read_objects(CONTEXT).into_iter().map(|it| Arc::new(it.unwrap())), &[]);
        let Attribution { team, project, cluster, namespace } =
            Attribution::of(Object::new(Document::from_yaml(&text).unwrap().root()), None, &context);
        [team, project, cluster, namespace].join(" ")
    }

    #[test]
    fn the_team_is_that_of_the_object_or_else_of_its_project_or_its_namespace() {
        let app = |metadata, project: &str, cluster: &str| {
            whose("Application", metadata, &format!("project: {project}, destination: {{{cluster}, namespace: web}}"))
        };
        let (here, local) = ("namespace: argocd", "server: 'https://kubernetes.default.svc'");
        assert_eq!(app("labels: {team: own}", "shop", local), "own shop in-cluster web");
        assert_eq!(app(here, "shop", local), "of-project shop in-cluster web");
        assert_eq!(app(here, "''", local), "of-namespace default in-cluster web");
        for server in ["https://me:secret@prod/", "https://secret@prod", "me:secret@prod", "https//secret@prod"] {
            assert_eq!(app(here, "other", &format!("server: '{server}'")), "platform other prod web");
        }
        assert_eq!(app(here, "other", "server: 'https://prod/?token=a@secret'"), "platform other  web");
        assert_eq!(app(here, "other", "name: admin@prod"), "platform other admin@prod web");
    }

    #[test]
    fn other_kinds_go_by_their_applications() {
        let template = "template: {metadata: {labels: {team: '{{.team}}'}}, spec: {project: shop, destination: {name: '{{.name}}'}}}";
        assert_eq!(whose("ApplicationSet", "", template), "of-project shop  ");
        let updater = whose("ImageUpdater", "namespace: argocd", "applicationRefs: [{namePattern: 'c*'}]");
        assert_eq!(updater, "of-application shop prod cart");
        let account = |name: &str| {
            let annotations =
                format!("annotations: {{argocd.argoproj.io/tracking-id: 'cart:/ServiceAccount:web/{name}'}}");
            whose("ServiceAccount", &format!("namespace: web, {annotations}"), "")
        };
        assert_eq!(account("a"), "of-application shop prod web");
        assert_eq!(account("copied-from"), "of-namespace   web");
    }
}
