//! Visits each value of an object together with its schema.

use crate::document::{Lookup, Node};
use crate::model::Version;
use crate::model::schema::Schema;

/// A value with its schema, and the values that hold it.
#[derive(Clone, Copy)]
pub struct Cursor<'s, 'd> {
    pub node: Node<'d>,
    pub schema: &'static Schema,
    /// What the installed CRD says of this value.
    pub installed: Option<Node<'s>>,
    pub outer: Option<&'s Cursor<'s, 'd>>,
}

impl<'s, 'd> Cursor<'s, 'd> {
    pub fn root(node: Node<'d>, schema: &'static Schema, installed: Option<Node<'s>>) -> Self {
        Self { node, schema, installed, outer: None }
    }

    /// This cursor and those around it, innermost first.
    pub fn outwards(&'s self) -> impl Iterator<Item = &'s Self> {
        std::iter::successors(Some(self), |cursor| cursor.outer)
    }

    /// The release of Argo CD that added this field or one that holds it, if that is later than 2.8.
    pub fn since(&'s self) -> Option<Version> {
        self.outwards().filter_map(|cursor| cursor.outer?.schema.field(cursor.node.key())?.since).max()
    }

    /// Calls `visit` here and at each value below that the table knows.
    #[inline(always)]
    pub fn walk(&self, visit: &mut impl FnMut(&Cursor<'_, 'd>)) {
        visit(self);
        if matches!(self.schema, Schema::List(_) | Schema::Map(_) | Schema::Record(_)) {
            self.walk_below(visit);
        }
    }

    #[inline(never)]
    fn walk_below(&self, visit: &mut impl FnMut(&Cursor<'_, 'd>)) {
        let below = |node, schema, installed| Cursor { node, schema, installed, outer: Some(self) };
        match self.schema {
            Schema::List(item) => {
                let installed = self.installed.get("items");
                self.node.items().for_each(|node| below(node, item, installed).walk(visit));
            }
            Schema::Map(value) if !matches!(**value, Schema::Any) => {
                self.node.values().for_each(|node| below(node, value, None).walk(visit));
            }
            Schema::Record(_) => {
                let installed = self.installed.get("properties");
                for (key, node) in self.node.entries() {
                    if let Some(field) = self.schema.field(key) {
                        below(node, &field.schema, installed.get(key)).walk(visit);
                    }
                }
            }
            _ => {}
        }
    }
}
