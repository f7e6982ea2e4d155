use super::visits::in_annotations;
use crate::checks::reference::{ARGO_CD, NOTIFICATIONS};
use crate::checks::{Check, CheckInput, Findings, Visit};
use crate::document::{Edit, Lookup, Node, Place, nearest};
use crate::finding::{Fix, Safety, Severity};
use crate::grammar::cut;
use crate::model::image_updater;
use crate::model::notifications::PREFIX;
use crate::model::{Kind, Version};

pub const CHECK: Check = Check {
    name: "notifications/unknown-annotation",
    severity: Severity::Warning,
    since: Version(0, 1),
    summary: "An annotation looks like a subscription, but the notifications controller does not read it.",
    explanation: "\
A subscription is `notifications.argoproj.io/subscribe.<trigger>.<service>`, on an Application or an AppProject. On
an ApplicationSet it belongs in `spec.template.metadata.annotations`. Any other key is ignored in silence.",
    references: &[
        NOTIFICATIONS.source("pkg/subscriptions/annotations.go", "iterate"),
        ARGO_CD.source("applicationset/controllers/template/template.go", "GetTempApplication"),
    ],
    example: "
  metadata:
    annotations:
-     notifications.argoproj.io/subscibe.on-sync-failed.slack: shop-ops
+     notifications.argoproj.io/subscribe.on-sync-failed.slack: shop-ops",
    visits: in_annotations!(check, Visit::Object(&[Kind::ApplicationSet], on_set)),
};

fn check(_: &CheckInput<'_>, annotations: Option<Node<'_>>, findings: &mut Findings) {
    for (key, node) in annotations.entries().outside(image_updater::PREFIX) {
        let meant = match key.strip_prefix(PREFIX) {
            Some(name) if name.starts_with("subscribe.") || name.starts_with("subscriptions") => continue,
            Some(name) => {
                let (word, rest) = name.split_once('.').unwrap_or((name, ""));
                match word {
                    "subscribe" => None,
                    _ if rest.is_empty() => nearest(word, ["subscriptions"]).map(str::to_owned),
                    _ if word.starts_with("on-") => Some(format!("subscribe.{name}")),
                    _ if word.to_ascii_lowercase().starts_with("su") => Some(format!("subscribe.{rest}")),
                    _ => None,
                }
            }
            None => match cut(key, b'/') {
                Some((prefix, name)) if name.starts_with("subscribe.") && is_near(prefix) => Some(name.to_owned()),
                _ => continue,
            },
        };
        let finding = findings.at_key(node, format!("`{key}` is not a subscription, so nobody is notified"));
        match meant.map(|name| format!("{PREFIX}{name}")) {
            Some(meant) => finding.suggest_key(node, &meant),
            None => finding.help(format!("write `{PREFIX}subscribe.<trigger>.<service>`")),
        };
    }
}

fn is_near(prefix: &str) -> bool {
    prefix.ends_with("argoproj.io") || nearest(prefix, [PREFIX]).is_some()
}

fn on_set(input: &CheckInput<'_>, findings: &mut Findings) {
    let of_template = input.object.spec().get("template").get("metadata").get("annotations");
    for (key, node) in input.object.annotations.entries() {
        if key.strip_prefix(PREFIX).is_some_and(|name| name.starts_with("subscri")) && of_template.get(key).is_none() {
            let edit =
                Edit::Move { from: node.place(), to: Place::new("/spec/template/metadata/annotations").child(key) };
            findings
                .at_key(node, "an ApplicationSet does not pass its own annotations on, so nobody is notified")
                .help("move it to `spec.template.metadata.annotations`")
                .fix(Fix::new(Safety::Unsafe, "move the annotation into the template", vec![edit]));
        }
    }
}
