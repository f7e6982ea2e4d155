//! The one tree that requests, files and watch caches share.
//!
//! A [`Document`] owns its text and a flat vector of slots. A [`Node`] is a `Copy` handle into it that knows its own
//! place, so whoever holds a value can also say where it stands.

mod builder;
mod convert;
mod deserialize;
mod edit;
mod json;
mod key_hash;
mod node;
mod place;
mod stream;
mod string_span;
mod suggest;
mod written;
mod yaml;

use std::ops::Range;
use std::sync::OnceLock;

pub use convert::JSON_VALUE_BYTES;
pub use deserialize::DecodeError;
pub use edit::{Edit, Excerpt, to_yaml};
pub use json::JsonCount;
pub use node::{Entries, Items, Lookup, Node, NodeId, Type};
pub use place::{Place, escape_segment, segments};
pub use stream::{document_texts, read_objects};
pub use suggest::nearest;
pub use written::{Position, Style, Written};
pub use yaml::{BREAKS, NO_BREAK_SPACES, is_plain_string};

use self::key_hash::{KeyHash, KeySet};
use crate::budget::{self, Charge};

/// How deep maps and lists may nest. Real CRDs, the deepest objects in use, stay under 60.
pub const MAX_DEPTH: usize = 250;

/// The longest text that is parsed. It keeps every offset inside 31 bits.
pub const MAX_TEXT_BYTES: usize = 512 << 20;

/// Why a text could not be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ParseError {
    pub message: String,
    /// The byte at which reading stopped.
    pub offset: usize,
    /// The text may be well formed, but it is past one of argogate's limits. A guardrail must not take that as a pass.
    pub is_limit: bool,
}

impl ParseError {
    fn syntax(offset: usize, message: impl Into<String>) -> Self {
        Self { message: message.into(), offset, is_limit: false }
    }

    fn limit(offset: usize, message: impl Into<String>) -> Self {
        Self { message: message.into(), offset, is_limit: true }
    }

    fn too_deep(offset: usize) -> Self {
        Self::limit(offset, format!("maps and lists nest deeper than the limit of {MAX_DEPTH} levels"))
    }

    fn check_length(text: &str) -> Result<(), Self> {
        if text.len() > MAX_TEXT_BYTES {
            return Err(Self::limit(0, format!("the text is longer than the limit of {} MiB", MAX_TEXT_BYTES >> 20)));
        }
        Ok(())
    }
}

/// A parsed JSON or YAML value.
#[derive(Default)]
pub struct Document {
    /// The JSON text. Strings without escapes are ranges of it.
    source: String,
    /// Every other string.
    decoded: String,
    slots: Vec<Slot>,
    /// The children of each map and list, side by side. A large map's are followed by a copy sorted by key.
    children: Vec<u32>,
    /// How each slot was written. Empty unless the text came from a file.
    written: Vec<written::Record>,
    repeated_keys: Vec<u32>,
    /// Where the root stands in an outer document, if this one was deferred or embedded.
    origin: Option<Box<Place>>,
    /// Deferred JSON and embedded YAML, parsed on first use.
    inner: OnceLock<Box<InnerDocuments>>,
}

type InnerDocuments = elsa::sync::FrozenMap<u32, Box<(Result<Document, ParseError>, Charge)>>;

/// What a value takes in a document, beside its text.
const VALUE_BYTES: usize = size_of::<Slot>() + size_of::<u32>();

/// The price of reading a key or a value of JSON.
const JSON_VALUE_UNITS: usize = 50;

const NO_PARENT: u32 = u32::MAX;

/// Maps with more entries than this are searched by bisection.
const LARGE_MAP: usize = 32;

#[derive(Clone, Copy)]
struct Slot {
    /// The key in the parent map. For an item of a list, `start` is its index.
    key: Extent,
    data: Data,
    parent: u32,
    /// Only set in a map that is not large.
    key_hash: KeyHash,
}

impl Slot {
    const NULL: Self =
        Self { key: Extent { start: 0, len: 0 }, data: Data::Null, parent: NO_PARENT, key_hash: KeyHash::UNSET };
}

#[derive(Clone, Copy)]
enum Data {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    String(Extent),
    List(Extent),
    Map(Extent, KeySet),
    /// The JSON text of a map or list that nobody has looked into yet.
    Deferred(Extent),
}

/// A range of a document's text or of its table of children.
#[derive(Clone, Copy, Default)]
struct Extent {
    start: u32,
    len: u32,
}

impl Extent {
    /// Set in `start` when the text is in `decoded`.
    const DECODED: u32 = 1 << 31;

    fn new(range: Range<usize>) -> Self {
        Self { start: range.start as u32, len: range.len() as u32 }
    }

    #[inline]
    fn range(self) -> Range<usize> {
        let start = (self.start & !Self::DECODED) as usize;
        start..start + self.len as usize
    }

    fn buffer<'t>(self, source: &'t str, decoded: &'t str) -> &'t str {
        if self.start & Self::DECODED == 0 { source } else { decoded }
    }

    fn bytes<'t>(self, source: &'t str, decoded: &'t str) -> &'t [u8] {
        self.buffer(source, decoded).as_bytes().get(self.range()).unwrap_or_default()
    }
}

impl Document {
    /// Parses one JSON value from a machine: no positions are kept, and `status` and `managedFields`, which are most of
    /// a large object, are only parsed if something reads them. So are the parts of a review that few policies read.
    pub fn from_json(text: String) -> Result<Self, ParseError> {
        let JsonCount { values, keys } = JsonCount::of(text.as_bytes());
        budget::spend(JSON_VALUE_UNITS * (values + keys));
        budget::allocate(2 * text.len() + VALUE_BYTES * values);
        Self::from_json_up_to(text, MAX_DEPTH).map_err(|(error, _)| error)
    }

    /// With another limit on nesting, and on no budget: the caller answers for the stack and the memory. An error gives
    /// the text back.
    pub fn from_json_up_to(text: String, max_depth: usize) -> Result<Self, (ParseError, String)> {
        json::parse(text, json::Mode::Lazy, max_depth)
    }

    /// Like [`Self::from_json`], for a text whose bulk is under other keys. An error gives the text back.
    pub fn from_json_deferring(text: String, keys: &'static [&'static str]) -> Result<Self, String> {
        // Stepping over a value checks only its brackets.
        if serde_json::from_str::<serde::de::IgnoredAny>(&text).is_err() {
            return Err(text);
        }
        json::parse(text, json::Mode::Without(keys), MAX_DEPTH).map_err(|(_, text)| text)
    }

    /// The text that [`Self::from_json`] was given.
    pub fn into_json(self) -> String {
        self.source
    }

    /// Parses the first YAML document of `text`, as Go's `yaml.Unmarshal` does. For files, see [`read_objects`].
    pub fn from_yaml(text: &str) -> Result<Self, ParseError> {
        yaml::parse(text, 0, yaml::LastLine::AsWritten)
    }

    pub fn root(&self) -> Node<'_> {
        self.node(NodeId(0))
    }

    pub fn node(&self, id: NodeId) -> Node<'_> {
        Node::new(self, id.0)
    }

    /// Makes `id` a root of its own, so that pointers start there. A review holds its objects this way.
    pub fn detach(&mut self, id: NodeId) {
        if let Some(slot) = self.slots.get_mut(id.0 as usize) {
            slot.parent = NO_PARENT;
        }
    }

    /// Every value that was read, also those that a repeated key or a merge replaced.
    pub fn all_nodes(&self) -> impl Iterator<Item = Node<'_>> {
        // A key with a tag or an anchor is read as a value first, and left behind in its map.
        let is_key = |node: &Node<'_>| node.parent().is_some_and(|map| map.is_map() && map.get(node.key()).is_none());
        (0..self.slots.len() as u32).map(|index| Node::new(self, index)).filter(move |node| !is_key(node))
    }

    /// The values that replaced an earlier one with the same key.
    pub fn repeated_keys(&self) -> impl Iterator<Item = Node<'_>> {
        self.repeated_keys.iter().map(|&index| Node::new(self, index))
    }

    #[inline]
    fn text(&self, extent: Extent) -> &str {
        extent.buffer(&self.source, &self.decoded).get(extent.range()).unwrap_or_default()
    }

    fn inner(&self, index: u32, parse: impl FnOnce() -> Result<Self, ParseError>) -> &Result<Self, ParseError> {
        let inner = self.inner.get_or_init(Box::default);
        let (parsed, charge) = inner.get(&index).unwrap_or_else(|| {
            let (parsed, charge) = Charge::of(parse);
            inner.insert(index, Box::new((parsed, charge)))
        });
        charge.pay_once();
        parsed
    }
}

/// A clone leaves out what was parsed on first use, so validating one keeps a cached original small.
impl Clone for Document {
    fn clone(&self) -> Self {
        Self {
            source: self.source.clone(),
            decoded: self.decoded.clone(),
            slots: self.slots.clone(),
            children: self.children.clone(),
            written: self.written.clone(),
            repeated_keys: self.repeated_keys.clone(),
            origin: self.origin.clone(),
            inner: OnceLock::new(),
        }
    }
}

impl std::fmt::Debug for Document {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.root().fmt(formatter)
    }
}

#[cfg(test)]
mod tests;
