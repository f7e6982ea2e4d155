//! Maps, and objects such as `Object.spec{…}`, which are maps with a type name.

use std::rc::Rc;
use std::slice;

use super::{Text, Value};
use crate::cel::Error;
use crate::cel::expr::Constant;
use crate::document::{self, Node};

#[derive(Clone)]
pub enum Map<'a> {
    Node(Node<'a>),
    /// Sorted by key.
    Constant(&'a [(Box<str>, Constant)]),
    Built(Rc<Built<'a>>),
}

pub struct Built<'a> {
    /// Sorted by key.
    entries: Vec<Entry<'a>>,
    type_name: &'a str,
    origin: Option<Node<'a>>,
    pub(super) depth: usize,
}

type Entry<'a> = (Value<'a>, Value<'a>);

/// Equal numbers are one key, whatever their types.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Key<'k> {
    Bool(bool),
    Whole(i128),
    Fraction(u64),
    Text(&'k str),
}

fn key<'k>(value: &'k Value<'_>) -> Option<Key<'k>> {
    Some(match value {
        Value::String(text) => Key::Text(text),
        Value::Bool(value) => Key::Bool(*value),
        Value::Int(value) => Key::Whole((*value).into()),
        Value::Uint(value) => Key::Whole((*value).into()),
        Value::Double(value) if value.fract() == 0.0 && value.abs() < 1e30 => Key::Whole(*value as i128),
        Value::Double(value) => Key::Fraction(value.to_bits()),
        _ => return None,
    })
}

impl<'a> Map<'a> {
    /// Of two entries with one key, the later stays.
    pub(in crate::cel) fn new(entries: Vec<Entry<'a>>, type_name: Option<&'a str>) -> Result<Self, Error> {
        match entries.iter().find(|entry| key(&entry.0).is_none()) {
            Some((unfit, _)) => Err(Error::new(format!("unsupported key type: {}", unfit.type_name()))),
            None => Ok(Self::build(entries, type_name, None)),
        }
    }

    pub(super) fn record<K: Into<Value<'a>>>(
        fields: impl IntoIterator<Item = (K, Value<'a>)>,
        origin: Option<Node<'a>>,
    ) -> Self {
        Self::build(fields.into_iter().map(|(name, value)| (name.into(), value)).collect(), None, origin)
    }

    fn build(mut entries: Vec<Entry<'a>>, type_name: Option<&'a str>, origin: Option<Node<'a>>) -> Self {
        entries.reverse();
        entries.sort_by(|left, right| key(&left.0).cmp(&key(&right.0)));
        entries.dedup_by(|left, right| key(&left.0) == key(&right.0));
        let depth = entries.iter().map(|(_, value)| value.depth()).max().unwrap_or_default() + 1;
        Self::Built(Rc::new(Built { entries, type_name: type_name.unwrap_or("map"), origin, depth }))
    }

    pub(super) fn node(&self) -> Option<Node<'a>> {
        match self {
            Self::Node(node) => Some(*node),
            Self::Constant(_) => None,
            Self::Built(map) => map.origin,
        }
    }

    pub(super) fn type_name(&self) -> &'a str {
        if let Self::Built(map) = self { map.type_name } else { "map" }
    }

    pub fn len(&self) -> usize {
        self.iter().len()
    }

    #[inline]
    pub fn field(&self, name: &str) -> Option<Value<'a>> {
        match self {
            Self::Node(node) => node.get(name).map(Value::from),
            Self::Constant(entries) => {
                let index = entries.binary_search_by_key(&name, |(key, _)| key).ok()?;
                entries.get(index).map(|(_, value)| value.into())
            }
            Self::Built(map) => map.find(Key::Text(name)),
        }
    }

    #[inline]
    pub(in crate::cel) fn get(&self, wanted: &Value<'_>) -> Option<Value<'a>> {
        match (self, wanted) {
            (_, Value::String(name)) => self.field(name),
            (Self::Built(map), _) => map.find(key(wanted)?),
            _ => None,
        }
    }

    pub fn iter(&self) -> Entries<'_, 'a> {
        match self {
            Self::Node(node) => Entries::Node(node.values()),
            Self::Constant(entries) => Entries::Constant(entries.iter()),
            Self::Built(map) => Entries::Built(map.entries.iter()),
        }
    }
}

impl<'a> Built<'a> {
    fn find(&self, wanted: Key<'_>) -> Option<Value<'a>> {
        let wanted = Some(wanted);
        let index = self.entries.binary_search_by(|entry| key(&entry.0).cmp(&wanted)).ok()?;
        self.entries.get(index).map(|(_, value)| value.clone())
    }
}

pub enum Entries<'m, 'a> {
    Node(document::Items<'a>),
    Constant(slice::Iter<'a, (Box<str>, Constant)>),
    Built(slice::Iter<'m, Entry<'a>>),
}

impl<'a> Iterator for Entries<'_, 'a> {
    type Item = Entry<'a>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        match self {
            Self::Node(entries) => entries.next().map(|node| (Value::String(Text::Key(node)), node.into())),
            Self::Constant(entries) => entries.next().map(|(key, value)| (Value::from(&**key), value.into())),
            Self::Built(entries) => entries.next().cloned(),
        }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        match self {
            Self::Node(entries) => entries.size_hint(),
            Self::Constant(entries) => entries.size_hint(),
            Self::Built(entries) => entries.size_hint(),
        }
    }
}

impl ExactSizeIterator for Entries<'_, '_> {}
