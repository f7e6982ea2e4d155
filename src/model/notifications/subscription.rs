//! Subscriptions: in the annotations of an Application or an AppProject, and the global ones.

use super::config::{Entry, EntryKind};
use crate::document::{Lookup, Node};

pub const PREFIX: &str = "notifications.argoproj.io/";

/// Names, each with the node that holds it: in its key for a `subscribe.…` annotation, else in its value.
#[derive(Default)]
pub struct Subscription<'d> {
    /// Empty means the default triggers.
    pub triggers: Vec<(Node<'d>, &'d str)>,
    pub services: Vec<(Node<'d>, &'d str)>,
}

fn strings(list: Option<Node<'_>>) -> impl Iterator<Item = (Node<'_>, &str)> {
    list.items().filter_map(|item| Some((item, item.as_str()?)))
}

impl<'d> Subscription<'d> {
    pub fn of_annotations(annotations: Option<Node<'d>>) -> Vec<Self> {
        let mut subscriptions = Vec::new();
        for (name, node) in annotations.entries().under(PREFIX) {
            if let Some(names) = name.strip_prefix("subscribe.") {
                let mut parts = names.split('.').take(2).map(|part| (node, part)).collect::<Vec<_>>();
                subscriptions.push(Self { services: parts.pop().into_iter().collect(), triggers: parts });
            } else if name.starts_with("subscriptions") {
                subscriptions.extend(node.embedded().and_then(Result::ok).items().map(|item| {
                    let services =
                        item.field_any_case("destinations").items().filter_map(|to| to.field_any_case("service"));
                    Self {
                        triggers: strings(item.field_any_case("trigger")).collect(),
                        services: services.filter_map(|service| Some((service, service.as_str()?))).collect(),
                    }
                }));
            }
        }
        subscriptions
    }

    /// What `subscriptions` and `defaultTriggers` refer to.
    pub fn of_entry(entry: Entry<'d>) -> Vec<Self> {
        let service = |(node, text): (Node<'d>, &'d str)| (node, text.split(':').next().unwrap_or(text));
        let global = |item: Node<'d>| Self {
            triggers: strings(item.field_any_case("triggers")).collect(),
            services: strings(item.field_any_case("recipients")).map(service).collect(),
        };
        match entry.kind {
            EntryKind::Subscriptions => entry.content().ok().items().map(global).collect(),
            EntryKind::DefaultTriggers(_) => {
                vec![Self { triggers: strings(entry.content().ok()).collect(), ..Self::default() }]
            }
            _ => Vec::new(),
        }
    }
}
