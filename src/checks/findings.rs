//! Where a check puts its findings.

use super::{Check, Placeholders};
use crate::budget;
use crate::document::{Node, Place, Type};
use crate::finding::{Finding, Reader, Severity};

/// It drops each finding whose offending value is still to be rendered, so that a check need not ask. The methods that
/// report are cold, so that the code which words a finding stays out of an ordinary request's way.
pub struct Findings {
    pub(super) check: Option<&'static Check>,
    placeholders: Placeholders,
    list: Vec<Finding>,
    /// How many of them are complete. A check can add to its last one until it starts the next.
    complete: usize,
}

impl Findings {
    pub(super) fn new(placeholders: Placeholders) -> Self {
        Self { check: None, placeholders, list: Vec::new(), complete: 0 }
    }

    /// A mistake in a value, or something that a map lacks. A scalar is taken as the offending value; for a map or a
    /// list, name it with [`Finding::with_value`].
    #[cold]
    pub fn at(&mut self, node: Node<'_>, message: impl Into<String>) -> &mut Finding {
        let value = match node.kind() {
            Type::Map | Type::List => String::new(),
            _ => node.as_str().map_or_else(|| node.to_string(), str::to_owned),
        };
        self.at_place(node.place(), message).with_value(value)
    }

    /// A mistake in one part of a string, such as an item of `a,b`. The finding stays the same when the rest changes.
    #[cold]
    pub fn at_part(&mut self, node: Node<'_>, part: &str, message: impl Into<String>) -> &mut Finding {
        self.at_place(node.place(), message).with_value(part)
    }

    /// A mistake in the key under which `node` stands.
    #[cold]
    pub fn at_key(&mut self, node: Node<'_>, message: impl Into<String>) -> &mut Finding {
        let finding = self.at_place(node.place(), message).with_value(node.key());
        finding.on_key = true;
        finding
    }

    #[cold]
    pub fn at_place(&mut self, place: Place, message: impl Into<String>) -> &mut Finding {
        let (rule, severity) = self.check.map_or(("", Severity::Note), |check| (check.name, check.severity));
        self.complete_last();
        let is_image_updaters = self.check.is_some_and(|check| check.area() == "image-updater");
        let reader = if is_image_updaters { Reader::ImageUpdater } else { Reader::Controller };
        self.list.push_mut(Finding { reader, ..Finding::new(rule, severity, place, message) })
    }

    #[inline]
    pub(super) fn complete_last(&mut self) {
        if self.list.len() > self.complete {
            self.keep_or_drop_last();
        }
    }

    #[cold]
    fn keep_or_drop_last(&mut self) {
        let Some(last) = self.list.last() else { return };
        if !last.holds_despite_placeholder && self.placeholders.are_in(&last.value) {
            budget::spend(Finding::UNITS + last.message.len());
            self.list.pop();
        } else {
            last.pay();
            self.complete += 1;
        }
    }

    /// A check that was stopped may not have set the certainty of its last finding yet.
    pub(super) fn drop_incomplete(&mut self) {
        self.list.truncate(self.complete);
    }

    pub(super) fn into_vec(self) -> Vec<Finding> {
        self.list
    }
}
