//! CEL's values. Those that come from a document stay in it, and so know their place.

mod compare;
mod json;
mod list;
mod map;
mod print;
mod text;
mod time;

use std::any::Any;
use std::fmt;
use std::rc::Rc;
use std::sync::Arc;

pub use list::List;
pub use map::Map;
pub use print::go_quote;
pub use text::Text;
pub use time::{NANOS_PER_SECOND, Timestamp};

use super::expr::Constant;
use super::{Error, Outcome};
use crate::document::{MAX_DEPTH, Node, Type};

/// The tag takes a whole word, so that a value is moved in words and not in odd pieces.
#[derive(Clone)]
#[repr(usize)]
pub enum Value<'a> {
    Null,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Double(f64),
    String(Text<'a>),
    Bytes(Arc<[u8]>),
    List(List<'a>),
    Map(Map<'a>),
    Optional(Option<Rc<Value<'a>>>),
    /// In nanoseconds.
    Duration(i64),
    Timestamp(Timestamp),
    Type(&'a str),
    Opaque(Rc<dyn Opaque>),
}

/// A library's own type, such as a URL or a quantity.
pub trait Opaque: Any + fmt::Display {
    fn type_name(&self) -> &'static str;
    fn equals(&self, other: &Value<'_>) -> bool;

    /// How much text it holds, if that has no bound.
    fn extent(&self) -> usize {
        1
    }
}

impl<'a> Value<'a> {
    /// A map with these fields.
    pub fn record(fields: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        Self::Map(Map::record(fields, None))
    }

    /// A map computed from `origin`. A finding about the map points at `origin`.
    pub fn record_at<K: Into<Self>>(origin: Node<'a>, fields: impl IntoIterator<Item = (K, Self)>) -> Self {
        Self::Map(Map::record(fields, Some(origin)))
    }

    pub fn optional(value: Option<Self>) -> Self {
        Self::Optional(value.map(Rc::new))
    }

    pub(super) fn opaque(value: impl Opaque) -> Self {
        Self::Opaque(Rc::new(value))
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Bool(value) = self { Some(*value) } else { None }
    }

    #[inline]
    pub fn as_str(&self) -> Option<&str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    pub fn as_list(&self) -> Option<&List<'a>> {
        if let Self::List(list) = self { Some(list) } else { None }
    }

    pub fn as_map(&self) -> Option<&Map<'a>> {
        if let Self::Map(map) = self { Some(map) } else { None }
    }

    pub(super) fn as_opaque<T: Opaque>(&self) -> Option<&T> {
        if let Self::Opaque(opaque) = self { (&**opaque as &dyn Any).downcast_ref() } else { None }
    }

    /// The document node of a string, list or map. For a key it is the node of the key's value.
    pub fn node(&self) -> Option<Node<'a>> {
        match self {
            Self::String(Text::Node(node) | Text::Key(node)) | Self::List(List::Node(node)) => Some(*node),
            Self::Map(map) => map.node(),
            _ => None,
        }
    }

    pub fn type_name(&self) -> &'a str {
        match self {
            Self::Null => "null_type",
            Self::Bool(_) => "bool",
            Self::Int(_) => "int",
            Self::Uint(_) => "uint",
            Self::Double(_) => "double",
            Self::String(_) => "string",
            Self::Bytes(_) => "bytes",
            Self::List(_) => "list",
            Self::Map(map) => map.type_name(),
            Self::Optional(_) => "optional_type",
            Self::Duration(_) => "google.protobuf.Duration",
            Self::Timestamp(_) => "google.protobuf.Timestamp",
            Self::Type(_) => "type",
            Self::Opaque(opaque) => opaque.type_name(),
        }
    }

    /// The length that costs are computed from: bytes, items or entries, and 1 for any other value.
    #[inline]
    pub(super) fn extent(&self) -> usize {
        match self {
            Self::String(text) => text.len(),
            Self::Bytes(bytes) => bytes.len(),
            Self::List(list) => list.len(),
            Self::Map(map) => map.len(),
            Self::Opaque(opaque) => opaque.extent(),
            _ => 1,
        }
    }

    /// How deep the values that evaluation built are nested. Documents and constants have limits of their own.
    #[inline]
    fn depth(&self) -> usize {
        match self {
            Self::List(List::Built(list)) => list.depth,
            Self::List(List::Split { .. }) => 1,
            Self::Map(Map::Built(map)) => map.depth,
            Self::Optional(Some(value)) => value.depth() + 1,
            _ => 0,
        }
    }

    /// Refuses a value so deep that comparing or dropping it could overflow the stack.
    #[inline]
    pub(super) fn within_depth(self) -> Outcome<'a> {
        self.check_depth().map(|()| self)
    }

    #[inline]
    pub(super) fn check_depth(&self) -> Result<(), Error> {
        if matches!(self, Self::List(_) | Self::Map(_) | Self::Optional(_)) && self.depth() > MAX_DEPTH {
            return Err(Error::too_deep());
        }
        Ok(())
    }
}

impl<'a> From<Node<'a>> for Value<'a> {
    #[inline]
    fn from(node: Node<'a>) -> Self {
        match node.kind() {
            Type::Null => Self::Null,
            Type::Bool => Self::Bool(node.as_bool() == Some(true)),
            Type::Int => Self::Int(node.as_i64().unwrap_or_default()),
            Type::Float => Self::Double(node.as_f64().unwrap_or_default()),
            Type::String => Self::String(Text::Node(node)),
            Type::List => Self::List(List::Node(node)),
            Type::Map => Self::Map(Map::Node(node)),
        }
    }
}

impl<'a> From<&'a Constant> for Value<'a> {
    #[inline]
    fn from(constant: &'a Constant) -> Self {
        match constant {
            Constant::Null => Self::Null,
            Constant::Bool(value) => Self::Bool(*value),
            Constant::Int(value) => Self::Int(*value),
            Constant::Uint(value) => Self::Uint(*value),
            Constant::Double(value) => Self::Double(*value),
            Constant::String(text) => Self::String(Text::Borrowed(text)),
            Constant::Bytes(bytes) => Self::Bytes(Arc::clone(bytes)),
            Constant::Type(name) => Self::Type(name),
            Constant::List(items) => Self::List(List::Constant(items)),
            Constant::Map(entries) => Self::Map(Map::Constant(entries)),
        }
    }
}

/// None is null.
impl<'a, T: Into<Value<'a>>> From<Option<T>> for Value<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

impl From<bool> for Value<'_> {
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

impl From<i64> for Value<'_> {
    fn from(value: i64) -> Self {
        Self::Int(value)
    }
}

impl<'a> From<&'a str> for Value<'a> {
    fn from(text: &'a str) -> Self {
        Self::String(Text::Borrowed(text))
    }
}

impl From<String> for Value<'_> {
    fn from(text: String) -> Self {
        Self::String(Text::Shared(text.into()))
    }
}

impl From<Vec<Self>> for Value<'_> {
    fn from(items: Vec<Self>) -> Self {
        Self::List(List::new(items))
    }
}

/// A list.
impl<'a, T: Into<Value<'a>>> FromIterator<T> for Value<'a> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::List(List::new(items.into_iter().map(Into::into).collect()))
    }
}
