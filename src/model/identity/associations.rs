//! The Pod Identity associations in the context and in the IAM exports.

use rustc_hash::FxHashMap;

use super::association::Association;
use crate::grammar::Answer;
use crate::grammar::arn::RoleArn;
use crate::grammar::placeholder::known_text;
use crate::model::{Context, Index, Kind, Object};

/// What is `None` is not known.
pub struct Associated {
    pub cluster: Option<String>,
    /// The ARN of the role that the pods get.
    pub role: Option<String>,
}

/// By the ServiceAccount's name, and then by its namespace, which is `""` where it is not known.
#[derive(Default)]
pub struct Associations(FxHashMap<String, FxHashMap<String, Vec<Associated>>>);

impl Associations {
    /// Those that name exactly this ServiceAccount, in any cluster.
    pub fn of(&self, namespace: &str, name: &str) -> &[Associated] {
        let found = self.0.get(name).filter(|_| !namespace.is_empty()).and_then(|by_name| by_name.get(namespace));
        found.map_or(&[], Vec::as_slice)
    }

    /// Whether one may give this ServiceAccount a role. A namespace of `""` is not known.
    pub fn may_cover(&self, cluster: Option<&str>, namespace: &str, name: &str) -> bool {
        let Some(by_namespace) = self.0.get(name) else { return false };
        let may_be_there = |each: &Associated| is_same_cluster(cluster, each.cluster.as_deref()) != Answer::No;
        match namespace {
            "" => by_namespace.values().flatten().any(may_be_there),
            _ => [namespace, ""].into_iter().filter_map(|key| by_namespace.get(key)).flatten().any(may_be_there),
        }
    }
}

/// By the names that EKS knows them by. `Maybe` if one of those is not known.
pub fn is_same_cluster(one: Option<&str>, other: Option<&str>) -> Answer {
    one.zip(other).map_or(Answer::Maybe, |(one, other)| (one == other).into())
}

pub(super) fn all_in(context: &Context) -> impl Iterator<Item = Association<'_>> {
    let exported = context.settings.iam.associations().map(|each| Object::new(each.object.root()));
    context.all(Kind::PodIdentityAssociation).chain(exported).filter_map(Association::of)
}

impl Index for Associations {
    fn build(context: &Context) -> Self {
        let mut index = Self::default();
        for association in all_in(context) {
            let Some(name) = known_text(association.service_account()) else { continue };
            let namespace = known_text(association.namespace()).unwrap_or_default();
            let [role, target] = association.chain();
            let role = target.or(role).and_then(|role| role.arn()).filter(|arn| RoleArn::parse(arn).is_ok());
            index.0.entry(name.to_owned()).or_default().entry(namespace.to_owned()).or_default().push(Associated {
                cluster: known_text(association.cluster()).map(str::to_owned),
                role: role.map(str::to_owned),
            });
        }
        index
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::Document;
    use crate::model::Settings;

    #[test]
    fn one_in_another_cluster_covers_nothing() {
        let association = "{apiVersion: eks.services.k8s.aws/v1alpha1, kind: PodIdentityAssociation, metadata: {name: a}, \
            spec: {clusterName: dev, namespace: shop, serviceAccount: web}}";
        let context = Context::new(Settings::default(), [Document::from_yaml(association).unwrap().into()], &[]);
        let covers = |cluster| context.index::<Associations>().may_cover(cluster, "shop", "web");
        assert_eq!([None, Some("dev"), Some("prod")].map(covers), [true, true, false]);
    }
}
