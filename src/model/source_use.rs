//! Which of an Application's sources Argo CD reads, and which it renders.

use super::{Application, Source};
use crate::document::{Items, Lookup};

/// The key of an item of `sources`.
const LISTED: &str = "";

impl<'d> Application<'d> {
    /// The key of the sources that Argo CD takes: the hydrator's, or else those of `sources`, or else `source`.
    fn key_in_use(self) -> &'static str {
        if self.spec.field("sourceHydrator").is_some() {
            "drySource"
        } else if self.spec.get("sources").items().len() > 0 {
            LISTED
        } else {
            "source"
        }
    }

    /// Those of the spec that Argo CD takes.
    pub fn sources_in_use(self) -> impl Iterator<Item = Source<'d>> {
        let (single, listed) = match self.key_in_use() {
            LISTED => (None, self.spec.get("sources").items()),
            "source" => (self.spec.get("source"), Items::default()),
            key => (self.spec.get("sourceHydrator").get(key), Items::default()),
        };
        single.into_iter().chain(listed).filter(|node| node.is_map()).map(|node| Source { node })
    }
}

impl Source<'_> {
    /// Whether it is one of [`Application::sources_in_use`], or stands in for one in a sync.
    pub fn is_in_use(self, app: Application<'_>) -> bool {
        self.node.key() == app.key_in_use() || self.is_in_operation()
    }

    /// Whether it is there only for its `ref`, so that nothing is rendered from it.
    pub fn is_ref_only(self) -> bool {
        self.is_listed()
            && !self.node.text("ref").is_empty()
            && self.path().is_empty()
            && self.chart().is_empty()
            && !self.repo_url().starts_with("oci://")
    }
}
