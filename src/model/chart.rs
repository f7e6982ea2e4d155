//! A source that installs a controller by its Helm chart.

use super::Source;
use super::helm::inline;
use crate::document::{Lookup, Node};

impl<'d> Source<'d> {
    /// Whether it is this chart, from a Helm repository or an OCI registry.
    pub fn installs(self, chart: &str) -> bool {
        match self.chart() {
            "" => self
                .repo_url()
                .strip_suffix(chart)
                .is_some_and(|rest| rest.starts_with("oci://") && rest.ends_with('/')),
            own => own.rsplit('/').next() == Some(chart),
        }
    }

    /// Whether it is a chart of the user's own that has this one as a dependency, as its inline values show.
    pub fn wraps(self, chart: &str) -> bool {
        self.chart().is_empty() && self.written_values().get(chart).is_some_and(Node::is_map) && !self.installs(chart)
    }

    /// The inline values that reach this chart, whether it is installed or wrapped.
    pub fn values_for(self, chart: &str) -> Option<Node<'d>> {
        if self.installs(chart) {
            self.written_values()
        } else if self.wraps(chart) {
            self.written_values().get(chart)
        } else {
            None
        }
    }

    /// Whether this chart also gets values from files. A wrapper has a `values.yaml` of its own.
    pub fn has_unseen_values_for(self, chart: &str) -> bool {
        self.wraps(chart) || (self.installs(chart) && self.helm().get("valueFiles").items().len() > 0)
    }

    /// The inline values as they are written, without the parameters, so that a finding can point into them.
    pub fn written_values(self) -> Option<Node<'d>> {
        inline(self.helm()?)?.ok()
    }
}
