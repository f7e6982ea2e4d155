//! One source of an Application.

use crate::document::Node;

#[derive(Clone, Copy)]
pub struct Source<'d> {
    pub node: Node<'d>,
}

impl<'d> Source<'d> {
    #[inline]
    pub fn repo_url(self) -> &'d str {
        self.node.text("repoURL")
    }

    #[inline]
    pub fn path(self) -> &'d str {
        self.node.text("path")
    }

    #[inline]
    pub fn chart(self) -> &'d str {
        self.node.text("chart")
    }

    #[inline]
    pub fn target_revision(self) -> &'d str {
        self.node.text("targetRevision")
    }

    #[inline]
    pub fn helm(self) -> Option<Node<'d>> {
        self.node.field("helm")
    }

    #[inline]
    pub fn kustomize(self) -> Option<Node<'d>> {
        self.node.field("kustomize")
    }

    #[inline]
    pub fn directory(self) -> Option<Node<'d>> {
        self.node.field("directory")
    }

    #[inline]
    pub fn plugin(self) -> Option<Node<'d>> {
        self.node.field("plugin")
    }

    /// Whether it is an item of `sources`.
    #[inline]
    pub fn is_listed(self) -> bool {
        self.node.parent().is_some_and(Node::is_list)
    }

    /// Whether it overrides the spec for one sync.
    #[inline]
    pub fn is_in_operation(self) -> bool {
        self.node.ancestors().skip(1).take(2).any(|holder| holder.key() == "sync")
    }
}

/// What renders a source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Helm,
    Kustomize,
    Directory,
    Plugin,
}
