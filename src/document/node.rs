//! The handle through which a document is read.

use super::key_hash::{KeyHash, is_same_key};
use super::{Data, Document, Extent, LARGE_MAP, NO_PARENT, ParseError, Place, Slot, Written, json, segments};
use crate::budget::{self, Budget};

/// The price of one step through a map or a list, and of a look-up that the map's set of keys does not settle.
const STEP_UNITS: usize = 12;

/// Whoever takes a text is taken to pass over it once.
const BYTES_READ_PER_UNIT: usize = 2;

/// What a value adds to the size of an object, beside its text: the least that it takes in JSON.
const VALUE_SIZE: usize = 1;

/// A value in a [`Document`].
#[derive(Clone, Copy)]
pub struct Node<'d> {
    document: &'d Document,
    /// One of the document's.
    slot: &'d Slot,
}

/// Names a node without borrowing its document.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId(pub(super) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Null,
    Bool,
    Int,
    Float,
    String,
    List,
    Map,
}

impl Type {
    /// The type as a message names it: "a string".
    pub fn described(self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool => "a boolean",
            Self::Int | Self::Float => "a number",
            Self::String => "a string",
            Self::List => "a list",
            Self::Map => "a map",
        }
    }
}

impl<'d> Node<'d> {
    /// An empty document has only a null.
    #[inline]
    pub(super) fn new(document: &'d Document, index: u32) -> Self {
        Self { document, slot: document.slots.get(index as usize).unwrap_or(&Slot::NULL) }
    }

    pub fn id(self) -> NodeId {
        NodeId(self.document.slots.element_offset(self.slot).unwrap_or_default() as u32)
    }

    pub fn document(self) -> &'d Document {
        self.document
    }

    #[inline]
    pub(super) fn data(self) -> Data {
        self.slot.data
    }

    #[inline]
    pub fn kind(self) -> Type {
        match self.data() {
            Data::Null => Type::Null,
            Data::Bool(_) => Type::Bool,
            Data::Int(_) => Type::Int,
            Data::Float(_) => Type::Float,
            Data::String(_) => Type::String,
            Data::List(_) => Type::List,
            Data::Deferred(text) if self.document.text(text).starts_with('[') => Type::List,
            Data::Map(..) | Data::Deferred(_) => Type::Map,
        }
    }

    #[inline]
    pub fn is_null(self) -> bool {
        matches!(self.data(), Data::Null)
    }

    pub fn is_map(self) -> bool {
        self.kind() == Type::Map
    }

    pub fn is_list(self) -> bool {
        self.kind() == Type::List
    }

    #[inline]
    pub fn as_str(self) -> Option<&'d str> {
        if let Data::String(text) = self.data() { Some(self.read(text)) } else { None }
    }

    #[inline]
    fn read(self, text: Extent) -> &'d str {
        budget::spend(text.len as usize / BYTES_READ_PER_UNIT);
        self.document.text(text)
    }

    pub fn as_bool(self) -> Option<bool> {
        if let Data::Bool(value) = self.data() { Some(value) } else { None }
    }

    pub fn as_i64(self) -> Option<i64> {
        if let Data::Int(value) = self.data() { Some(value) } else { None }
    }

    /// Any number, whole or not.
    pub fn as_f64(self) -> Option<f64> {
        match self.data() {
            Data::Int(value) => Some(value as f64),
            Data::Float(value) => Some(value),
            _ => None,
        }
    }

    /// This node with its content at hand: deferred text is parsed now.
    #[inline]
    fn loaded(self) -> Self {
        match self.data() {
            Data::Deferred(text) => self.load(self.document.text(text)),
            _ => self,
        }
    }

    /// Skipping checks brackets, quotes and depth only. Other faults, which no API server sends, leave the node empty.
    #[cold]
    fn load(self, text: &str) -> Self {
        let parsed = self.document.inner(self.id().0, || {
            // Whoever reads a sync's state seldom reads its long list of resources.
            let mode = if self.document.origin.is_none() { json::Mode::Fields } else { json::Mode::Eager };
            // A file is parsed whole, at no cost to its validation, so this has none either.
            let document = json::parse(text.to_owned(), mode, usize::MAX).map_err(|(error, _)| error)?;
            Ok(Document { origin: Some(Box::new(self.place())), ..document })
        });
        parsed.as_ref().map_or(self, Document::root)
    }

    #[inline]
    fn children(self, of: Type) -> (&'d Document, &'d [u32]) {
        let node = self.loaded();
        match (node.data(), of) {
            (Data::Map(run, _), Type::Map) | (Data::List(run), Type::List) => {
                (node.document, node.document.children.get(run.range()).unwrap_or_default())
            }
            _ => (node.document, &[]),
        }
    }

    /// The number of entries or items; 0 for a scalar.
    pub fn len(self) -> usize {
        self.children(self.kind()).1.len()
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The value at `key`, if this is a map that has it. A key that holds null is present.
    #[inline(always)]
    pub fn get(self, key: &str) -> Option<Self> {
        let hash = KeyHash::of(key.as_bytes());
        match self.slot.data {
            Data::Map(_, keys) if !keys.may_hold(hash) => None,
            _ => self.find(key, hash),
        }
    }

    /// The first entry with the key's hash nearly always has the key. All else is left to [`Self::search`].
    #[inline(never)]
    fn find(self, key: &str, hash: KeyHash) -> Option<Self> {
        budget::spend(STEP_UNITS);
        let Document { source, decoded, slots, children, .. } = self.document;
        if let Data::Map(run, _) = self.slot.data
            && run.len as usize <= LARGE_MAP
        {
            let mut entries = children.get(run.range())?.iter().filter_map(|&child| slots.get(child as usize));
            let slot = entries.find(|slot| slot.key_hash == hash)?;
            if is_same_key(slot.key.bytes(source, decoded), key.as_bytes()) {
                return Some(Self { slot, ..self });
            }
        }
        self.search(key)
    }

    #[cold]
    fn search(self, key: &str) -> Option<Self> {
        let node = self.loaded();
        let Data::Map(run, _) = node.data() else { return None };
        let (document, entries) = (node.document, run.range());
        let key_of =
            |&child: &u32| Some(document.slots.get(child as usize)?.key.bytes(&document.source, &document.decoded));
        if entries.len() <= LARGE_MAP {
            let found = document.children.get(entries)?.iter().find(|child| key_of(child) == Some(key.as_bytes()));
            return found.map(|&child| Self::new(document, child));
        }
        budget::spend(2 * STEP_UNITS * entries.len().ilog2() as usize);
        let sorted = document.children.get(entries.end..entries.end + entries.len())?;
        sorted
            .get(sorted.binary_search_by_key(&Some(key.as_bytes()), key_of).ok()?)
            .map(|&child| Self::new(document, child))
    }

    /// The value at `key` unless it is null, which the API server drops.
    #[inline]
    pub fn field(self, key: &str) -> Option<Self> {
        self.get(key).filter(|value| !value.is_null())
    }

    /// Like [`Self::field`], with the key in any letter case, as Go's JSON decoder finds it.
    pub fn field_any_case(self, key: &str) -> Option<Self> {
        self.values().find(|value| value.key().eq_ignore_ascii_case(key) && !value.is_null())
    }

    /// Like [`Self::field`], and also None for `""`, which Go cannot tell from an absent string.
    #[inline]
    pub fn given(self, key: &str) -> Option<Self> {
        self.field(key).filter(|node| node.as_str() != Some(""))
    }

    /// The string at `key`, or `""`: what a Go controller sees.
    #[inline]
    pub fn text(self, key: &str) -> &'d str {
        self.get(key).as_str().unwrap_or_default()
    }

    pub fn item(self, index: usize) -> Option<Self> {
        let (document, items) = self.children(Type::List);
        items.get(index).map(|&child| Self::new(document, child))
    }

    /// The items of a list; none for anything else.
    pub fn items(self) -> Items<'d> {
        let (document, items) = self.children(Type::List);
        Items { document: Some(document), indexes: items.iter() }
    }

    /// The entries of a map, in the order written; none for anything else.
    #[inline]
    pub fn entries(self) -> Entries<'d> {
        Entries(self.values())
    }

    /// [`Self::entries`] without their keys.
    pub fn values(self) -> Items<'d> {
        let (document, entries) = self.children(Type::Map);
        Items { document: Some(document), indexes: entries.iter() }
    }

    /// The value at a JSON pointer below this one.
    pub fn at(self, pointer: &str) -> Option<Self> {
        segments(pointer).try_fold(self, |node, segment| node.step(&segment))
    }

    /// The child that one segment of a pointer names.
    pub fn step(self, segment: &str) -> Option<Self> {
        if self.is_list() { self.item(segment.parse().ok()?) } else { self.get(segment) }
    }

    /// None for a root, which includes the top of embedded YAML and of what was deferred.
    pub fn parent(self) -> Option<Self> {
        budget::spend(STEP_UNITS);
        (self.slot.parent != NO_PARENT).then(|| Self::new(self.document, self.slot.parent))
    }

    /// This value and the maps and lists that hold it, innermost first.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |node| node.parent())
    }

    /// How a number or a boolean was spelt in YAML, such as `1.10` or `yes`.
    pub fn spelling(self) -> Option<&'d str> {
        self.written().map(|written| written.spelling).filter(|spelling| !spelling.is_empty())
    }

    /// The key under which this value stands; `""` for an item or a root.
    #[inline]
    pub fn key(self) -> &'d str {
        if self.slot.key.len > 0 { self.read(self.slot.key) } else { "" }
    }

    #[inline(always)]
    fn key_starts_with(self, prefix: &str) -> bool {
        self.slot.key.bytes(&self.document.source, &self.document.decoded).starts_with(prefix.as_bytes())
    }

    pub fn place(self) -> Place {
        budget::spend(8 * STEP_UNITS);
        match self.parent() {
            None => self.document.origin.as_deref().cloned().unwrap_or_default(),
            Some(list) if list.is_list() => list.place().child(&self.slot.key.start.to_string()),
            Some(map) => map.place().child(self.key()),
        }
    }

    /// This string read as YAML, as Helm values and `plugin.yaml` are. It is parsed once, and its nodes know their
    /// place inside the string. None if this is not a string.
    pub fn embedded(self) -> Option<Result<Self, &'d ParseError>> {
        let Data::String(text) = self.data() else { return None };
        let parsed = self.document.inner(self.id().0, || {
            let origin = self.place().inside();
            budget::retain(size_of::<Document>() + origin.size());
            let document = super::yaml::parse(self.document.text(text), 0, super::yaml::LastLine::AsWritten)?;
            Ok(Document { origin: Some(Box::new(origin)), ..document })
        });
        Some(parsed.as_ref().map(Document::root))
    }

    /// Whether both are deferred and have the same text, which shows them equal with nothing parsed.
    pub fn is_deferred_copy_of(self, other: Node<'_>) -> bool {
        match (self.data(), other.data()) {
            (Data::Deferred(own), Data::Deferred(its)) => self.document.text(own) == other.document.text(its),
            _ => false,
        }
    }

    /// Where and how the value was written, if it came from a file or from embedded YAML.
    pub fn written(self) -> Option<Written<'d>> {
        self.document.written.get(self.id().0 as usize).map(|record| record.read(self.document))
    }

    /// This value and all below it, parents first. Deferred text is parsed on the way.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        let mut stack = vec![self];
        std::iter::from_fn(move || {
            let node = stack.pop()?;
            let (document, children) = node.children(node.kind());
            budget::spend(STEP_UNITS * children.len());
            stack.extend(children.iter().rev().map(|&child| Self::new(document, child)));
            Some(node)
        })
    }

    /// How many levels of maps and lists this is.
    pub fn depth(self) -> usize {
        if let Data::Deferred(text) = self.data() {
            return json::depth(self.document.text(text));
        }
        let below = self.items().chain(self.values()).map(Self::depth).max();
        below.unwrap_or(0) + usize::from(self.is_map() || self.is_list())
    }

    /// The budget for validating this object. It rests on the values alone, so JSON and YAML give the same.
    pub fn budget(self) -> Budget {
        let json = self.document.source.len();
        Budget::for_size(if json > 0 && Budget::is_smallest_for(json) { json } else { self.size() })
    }

    /// At most the length of the value as JSON.
    fn size(self) -> usize {
        let below = match self.data() {
            Data::String(text) | Data::Deferred(text) => text.len as usize,
            Data::List(run) | Data::Map(run, _) => {
                let children = self.document.children.get(run.range()).unwrap_or_default();
                children.iter().map(|&child| Self::new(self.document, child).size()).sum()
            }
            _ => 0,
        };
        VALUE_SIZE + self.slot.key.len as usize + below
    }
}

impl Place {
    /// The value at this place below `root`.
    pub fn find<'d>(&self, root: Node<'d>) -> Option<Node<'d>> {
        self.within.iter().try_fold(root.at(&self.pointer)?, |host, pointer| host.embedded()?.ok()?.at(pointer))
    }
}

impl From<Node<'_>> for Place {
    fn from(node: Node<'_>) -> Self {
        node.place()
    }
}

/// Equality of values: the order of keys and the way of writing play no part.
impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (self.kind(), other.kind()) {
            (Type::Null, Type::Null) => true,
            (Type::Bool, Type::Bool) => self.as_bool() == other.as_bool(),
            (Type::Int, Type::Int) => self.as_i64() == other.as_i64(),
            (Type::Int | Type::Float, Type::Int | Type::Float) => self.as_f64() == other.as_f64(),
            (Type::String, Type::String) => self.as_str() == other.as_str(),
            (Type::List, Type::List) => self.len() == other.len() && self.items().eq(other.items()),
            (Type::Map, Type::Map) => {
                // Mostly both are in the same order, which spares the look-ups.
                let has = |((key, value), (other_key, beside))| match key == other_key {
                    true => value == beside,
                    false => other.get(key) == Some(value),
                };
                self.len() == other.len() && self.entries().zip(other.entries()).all(has)
            }
            _ => false,
        }
    }
}

#[derive(Clone, Default)]
pub struct Items<'d> {
    document: Option<&'d Document>,
    indexes: std::slice::Iter<'d, u32>,
}

impl<'d> Iterator for Items<'d> {
    type Item = Node<'d>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let item = Node::new(self.document?, *self.indexes.next()?);
        budget::spend(STEP_UNITS);
        Some(item)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.indexes.size_hint()
    }
}

impl ExactSizeIterator for Items<'_> {}

#[derive(Clone, Default)]
pub struct Entries<'d>(Items<'d>);

impl<'d> Entries<'d> {
    /// Those whose key starts with `prefix`, each with the rest of its key.
    #[inline]
    pub fn under(self, prefix: &'static str) -> impl Iterator<Item = (&'d str, Node<'d>)> {
        let values = self.0.filter(move |value| value.key_starts_with(prefix));
        values.filter_map(move |value| Some((value.key().get(prefix.len()..)?, value)))
    }

    /// Those whose key does not start with `prefix`.
    #[inline]
    pub fn outside(self, prefix: &'static str) -> impl Iterator<Item = (&'d str, Node<'d>)> {
        self.0.filter(move |value| !value.key_starts_with(prefix)).map(|value| (value.key(), value))
    }
}

impl<'d> Iterator for Entries<'d> {
    type Item = (&'d str, Node<'d>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.0.next().map(|value| (value.key(), value))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl ExactSizeIterator for Entries<'_> {}

/// Lets look-ups chain through what may be absent: `spec.get("source").get("helm").text("releaseName")`.
pub trait Lookup<'d>: Copy {
    fn get(self, key: &str) -> Option<Node<'d>>;
    fn field(self, key: &str) -> Option<Node<'d>>;
    fn field_any_case(self, key: &str) -> Option<Node<'d>>;
    fn text(self, key: &str) -> &'d str;
    fn items(self) -> Items<'d>;
    fn entries(self) -> Entries<'d>;
    fn values(self) -> Items<'d>;
    fn as_str(self) -> Option<&'d str>;
    /// Whether this is the boolean `true`.
    fn is_true(self) -> bool;
}

impl<'d> Lookup<'d> for Option<Node<'d>> {
    #[inline]
    fn get(self, key: &str) -> Self {
        self?.get(key)
    }

    #[inline]
    fn field(self, key: &str) -> Self {
        self?.field(key)
    }

    fn field_any_case(self, key: &str) -> Self {
        self?.field_any_case(key)
    }

    #[inline]
    fn text(self, key: &str) -> &'d str {
        self.map_or("", |node| node.text(key))
    }

    #[inline]
    fn items(self) -> Items<'d> {
        self.map(Node::items).unwrap_or_default()
    }

    #[inline]
    fn entries(self) -> Entries<'d> {
        Entries(self.values())
    }

    #[inline]
    fn values(self) -> Items<'d> {
        self.map(Node::values).unwrap_or_default()
    }

    #[inline]
    fn as_str(self) -> Option<&'d str> {
        self?.as_str()
    }

    fn is_true(self) -> bool {
        self.and_then(Node::as_bool) == Some(true)
    }
}
