//! Lists, wherever their items are kept.

use std::rc::Rc;
use std::slice;

use super::Value;
use crate::cel::expr::Constant;
use crate::document::{self, Node};
use crate::grammar::cut;

const LONGEST_SPLIT: usize = 256;
const MOST_SPLIT_PARTS: usize = 4;

#[derive(Clone)]
pub enum List<'a> {
    Node(Node<'a>),
    Constant(&'a [Constant]),
    Built(Rc<Built<'a>>),
    /// What `split` gives for a short text. Policies mostly take one part of it, so none is stored.
    Split {
        text: &'a str,
        separator: u8,
        parts: u8,
    },
}

pub struct Built<'a> {
    items: Vec<Value<'a>>,
    pub(super) depth: usize,
}

impl<'a> List<'a> {
    pub(super) fn new(items: Vec<Value<'a>>) -> Self {
        match items.iter().map(Value::depth).max() {
            None => Self::Constant(&[]),
            Some(deepest) => Self::Built(Rc::new(Built { items, depth: deepest + 1 })),
        }
    }

    /// None where finding a part again could take much longer than the price of an index.
    pub(in crate::cel) fn split(text: &'a str, separator: u8) -> Option<Self> {
        if text.len() > LONGEST_SPLIT {
            return None;
        }
        let parts = memchr::memchr_iter(separator, text.as_bytes()).count() + 1;
        (parts <= MOST_SPLIT_PARTS).then_some(Self::Split { text, separator, parts: parts as u8 })
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.iter().len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<Value<'a>> {
        match self {
            Self::Node(node) => node.item(index).map(Value::from),
            Self::Constant(items) => items.get(index).map(Value::from),
            Self::Built(list) => list.items.get(index).cloned(),
            Self::Split { .. } => self.iter().nth(index),
        }
    }

    #[inline]
    pub fn iter(&self) -> Items<'_, 'a> {
        match self {
            Self::Node(node) => Items::Node(node.items()),
            Self::Constant(items) => Items::Constant(items.iter()),
            Self::Built(list) => Items::Built(list.items.iter()),
            &Self::Split { text, separator, parts } => Items::Split { rest: text, separator, left: parts },
        }
    }
}

pub enum Items<'l, 'a> {
    Node(document::Items<'a>),
    Constant(slice::Iter<'a, Constant>),
    Built(slice::Iter<'l, Value<'a>>),
    Split { rest: &'a str, separator: u8, left: u8 },
}

impl<'a> Iterator for Items<'_, 'a> {
    type Item = Value<'a>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        match self {
            Self::Node(items) => items.next().map(Value::from),
            Self::Constant(items) => items.next().map(Value::from),
            Self::Built(items) => items.next().cloned(),
            Self::Split { rest, separator, left } => {
                *left = left.checked_sub(1)?;
                let part;
                (part, *rest) = cut(rest, *separator).unwrap_or((rest, ""));
                Some(part.into())
            }
        }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        match self {
            Self::Node(items) => items.size_hint(),
            Self::Constant(items) => items.size_hint(),
            Self::Built(items) => items.size_hint(),
            &Self::Split { left, .. } => (left.into(), Some(left.into())),
        }
    }
}

impl ExactSizeIterator for Items<'_, '_> {}
