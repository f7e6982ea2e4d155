use super::visits::in_annotations;
use crate::checks::reference::NOTIFICATIONS;
use crate::checks::{Check, CheckInput, Findings};
use crate::document::{Lookup, Node};
use crate::finding::{Fix, Safety, Severity};
use crate::model::Version;
use crate::model::notifications::PREFIX;

pub const CHECK: Check = Check {
    name: "notifications/invalid-subscription",
    severity: Severity::Warning,
    since: Version(0, 1),
    summary: "A subscription is malformed, so it reaches nobody.",
    explanation: "\
The key names a trigger and then a service; a single name is taken for a service. Recipients are separated by `;`,
and the empty string is the one recipient of a webhook. `notifications.argoproj.io/subscriptions` holds a YAML list
of `trigger`, which is a list, and `destinations`, each with `service` and `recipients`.",
    references: &[
        NOTIFICATIONS.source("pkg/subscriptions/annotations.go", "iterate"),
        NOTIFICATIONS.source("pkg/subscriptions/annotations.go", "parseRecipients"),
    ],
    example: "
  metadata:
    annotations:
-     notifications.argoproj.io/subscribe.on-sync-failed.slack: shop-ops, platform
+     notifications.argoproj.io/subscribe.on-sync-failed.slack: shop-ops;platform",
    visits: in_annotations!(check),
};

fn check(input: &CheckInput<'_>, annotations: Option<Node<'_>>, findings: &mut Findings) {
    for (name, node) in annotations.entries().under(PREFIX).filter(|(name, _)| !input.is_pending(name)) {
        if let Some(names) = name.strip_prefix("subscribe.") {
            in_key(node, names, findings);
            in_recipients(node, findings);
        } else if name.starts_with("subscriptions") && node.as_str().is_some_and(|value| !input.is_pending(value)) {
            in_list(node, findings);
        }
    }
}

fn in_key(node: Node<'_>, names: &str, findings: &mut Findings) {
    let mut parts = names.split('.');
    match (parts.next().unwrap_or_default(), parts.next(), parts.next()) {
        (trigger, None, _) if trigger.starts_with("on-") => {
            let message =
                format!("a single name is a service, and `{trigger}` looks like a trigger, so nobody is notified");
            findings.at_key(node, message).help(format!("add the service: `subscribe.{trigger}.<service>`"));
        }
        (service, Some(trigger), None) if trigger.starts_with("on-") && !service.starts_with("on-") => {
            let meant = format!("subscribe.{trigger}.{service}");
            findings
                .at_key(
                    node,
                    format!(
                        "`{service}` is taken for the trigger and `{trigger}` for the service, so nobody is notified"
                    ),
                )
                .help(format!("write `{meant}`"))
                .fix(Fix::rename(Safety::Unsafe, node, &format!("{PREFIX}{meant}")));
        }
        (trigger, Some(service), Some(rest)) => {
            findings
                .at_key(
                    node,
                    format!("`{rest}` is ignored: the key names the trigger `{trigger}` and the service `{service}`"),
                )
                .help("name one trigger and one service; `service.<type>.<name>` goes by `<name>` alone");
        }
        _ => {}
    }
}

fn in_recipients(node: Node<'_>, findings: &mut Findings) {
    let value = node.as_str().unwrap_or_default();
    // Grafana's recipient is a list of tags, in which a comma may be meant.
    if value.contains(',') && !node.key().ends_with(".grafana") {
        let meant = value.split(',').map(str::trim).collect::<Vec<_>>().join(";");
        findings
            .at(node, format!("a comma does not separate recipients, so `{value}` is taken as one"))
            .help_and_fix(Fix::replace(Safety::Unsafe, node, &meant));
    } else if !value.is_empty() && value.split(';').all(|recipient| recipient.trim().is_empty()) {
        findings.at(node, "there is no recipient, so nothing is sent").help("name one, or write `\"\"` for a webhook");
    }
}

fn in_list(node: Node<'_>, findings: &mut Findings) {
    const SHAPE: &str = "write `- {trigger: [on-sync-failed], destinations: [{service: slack, recipients: [ops]}]}`";
    let list = match node.embedded() {
        Some(Ok(list)) if list.is_list() || list.is_null() => list,
        Some(Err(error)) => {
            findings.at_place(
                node.place().inside(),
                format!("the subscriptions are not YAML ({error}), so nobody is notified"),
            );
            return;
        }
        _ => {
            findings.at(node, "the subscriptions are not a list, so nobody is notified").help(SHAPE);
            return;
        }
    };
    for item in list.items() {
        if let Some(plural) = item.field_any_case("triggers") {
            findings
                .at_key(plural, "`triggers` is ignored, so the default triggers are used")
                .help("write `trigger`, although it is a list")
                .fix(if plural.is_list() { Fix::rename(Safety::Safe, plural, "trigger") } else { None });
        }
        if let Some(trigger) = item.field_any_case("trigger").filter(|trigger| !trigger.is_list()) {
            findings.at(trigger, "`trigger` is not a list, so none of these subscriptions is read").help(SHAPE);
        }
        let destinations = item.field_any_case("destinations").items();
        if destinations.len() == 0 {
            findings.at(item, "this subscription has no list of `destinations`, so nothing is sent").help(SHAPE);
        }
        for destination in
            destinations.filter(|&destination| destination.field_any_case("recipients").items().len() == 0)
        {
            let message = "this destination has no list of `recipients`, so nothing is sent";
            findings.at(destination, message).help("name one, or write `[\"\"]` for a webhook");
        }
    }
}
