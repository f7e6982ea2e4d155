//! Copies of a tree, and its way to and from `serde_json`.

use std::fmt;

use serde::{Serialize, Serializer};
use serde_json::Value;

use super::builder::Builder;
use super::written::{Record, Style};
use super::{Data, Document, Extent, Node, Type, VALUE_BYTES};
use crate::budget;

/// What a `serde_json` value takes, beside its text. An entry of a map takes twice as much.
pub const JSON_VALUE_BYTES: usize = size_of::<Value>();

/// The price of hashing an entry's key, and of copying and comparing the entry later.
const JSON_ENTRY_UNITS: usize = 150;

/// The price of adding a value to a document.
const PUSH_UNITS: usize = 40;

impl Document {
    pub fn from_value(value: &Value) -> Self {
        let mut builder = Builder::new("");
        push_value(&mut builder, "", value);
        builder.finish()
    }
}

fn push_value(builder: &mut Builder<'_>, key: &str, value: &Value) {
    budget::spend(PUSH_UNITS);
    budget::allocate(VALUE_BYTES + key.len() + value.as_str().map_or(0, str::len));
    let key = builder.store(key);
    let data = match value {
        Value::Null => Data::Null,
        Value::Bool(value) => Data::Bool(*value),
        Value::Number(number) => {
            number.as_i64().map_or_else(|| Data::number(number.as_f64().unwrap_or_default()), Data::Int)
        }
        Value::String(text) => Data::String(builder.store(text)),
        Value::Array(items) => {
            let list = builder.open(key);
            items.iter().for_each(|item| push_value(builder, "", item));
            return builder.close_list(list);
        }
        Value::Object(entries) => {
            let map = builder.open(key);
            entries.iter().for_each(|(key, value)| push_value(builder, key, value));
            return builder.close_map(map);
        }
    };
    builder.push(key, data);
}

impl Data {
    /// Go writes `1.0` as `1`, so a whole number is an integer by the time that anything validates it.
    pub(super) fn number(value: f64) -> Self {
        let is_whole = value.fract() == 0.0 && value.abs() < i64::MAX as f64;
        if is_whole { Self::Int(value as i64) } else { Self::Float(value) }
    }
}

impl Node<'_> {
    pub fn to_json(self) -> Value {
        match self.data() {
            Data::Null => Value::Null,
            Data::Bool(value) => value.into(),
            Data::Int(value) => value.into(),
            Data::Float(value) => value.into(),
            Data::String(text) => {
                budget::allocate(text.len as usize);
                self.document().text(text).into()
            }
            _ if self.is_list() => {
                budget::allocate(JSON_VALUE_BYTES * self.len());
                self.items().map(Node::to_json).collect()
            }
            _ => {
                budget::allocate(2 * JSON_VALUE_BYTES * (2 + self.len()));
                let entry = |(key, value): (&str, Node<'_>)| {
                    budget::spend(JSON_ENTRY_UNITS);
                    budget::allocate(key.len());
                    (key.to_owned(), value.to_json())
                };
                Value::Object(self.entries().map(entry).collect())
            }
        }
    }

    /// A compact copy of this value, positions included, with only the entries and items that `keep` accepts.
    pub fn to_document(self, keep: impl Fn(Node<'_>) -> bool) -> Document {
        self.copy_with(&[], &keep)
    }

    /// As [`Self::to_document`], with further strings in the top map.
    pub(super) fn copy_with(self, extra: &[(&str, &str)], keep: &dyn Fn(Node<'_>) -> bool) -> Document {
        let mut copy = Copy { builder: Builder::new(""), keep, repeated_keys: Vec::new() };
        copy.node(self, extra);
        let mut document = Document { repeated_keys: copy.repeated_keys, ..copy.builder.finish() };
        document.decoded.shrink_to_fit();
        document.slots.shrink_to_fit();
        document.children.shrink_to_fit();
        document
    }
}

struct Copy<'k> {
    builder: Builder<'static>,
    keep: &'k dyn Fn(Node<'_>) -> bool,
    repeated_keys: Vec<u32>,
}

impl Copy<'_> {
    fn node(&mut self, node: Node<'_>, extra: &[(&str, &str)]) {
        let key = self.builder.store(node.key());
        let kind = node.kind();
        if !matches!(kind, Type::Map | Type::List) {
            let data = node.as_str().map_or(node.data(), |text| Data::String(self.builder.store(text)));
            let index = self.builder.push(key, data);
            return self.carry_over(node, index);
        }
        let container = self.builder.open(key);
        self.carry_over(node, container.index);
        for (key, text) in extra {
            let (key, text) = (self.builder.store(key), self.builder.store(text));
            self.builder.push(key, Data::String(text));
            if let Some(start) = node.written().map(|written| written.value.start) {
                self.builder.record(Record::new(Extent::default(), start..start, Style::Plain));
            }
        }
        for child in node.items().chain(node.values()) {
            if (self.keep)(child) {
                self.node(child, &[]);
            }
        }
        if kind == Type::Map { self.builder.close_map(container) } else { self.builder.close_list(container) }
    }

    fn carry_over(&mut self, original: Node<'_>, index: u32) {
        let (document, original) = (original.document(), original.id().0);
        if let Some(record) = document.written.get(original as usize) {
            let spelling = self.builder.store(document.text(record.spelling));
            self.builder.record(Record { spelling, ..*record });
        }
        if document.repeated_keys.binary_search(&original).is_ok() {
            self.repeated_keys.push(index);
        }
    }
}

impl Serialize for Node<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.data() {
            Data::Null => serializer.serialize_unit(),
            Data::Bool(value) => serializer.serialize_bool(value),
            Data::Int(value) => serializer.serialize_i64(value),
            Data::Float(value) => serializer.serialize_f64(value),
            Data::String(_) => serializer.serialize_str(self.as_str().unwrap_or_default()),
            _ if self.is_list() => serializer.collect_seq(self.items()),
            _ => serializer.collect_map(self.entries()),
        }
    }
}

/// Compact JSON.
impl fmt::Debug for Node<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}

/// A string as it is; anything else as compact JSON.
impl fmt::Display for Node<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.as_str() {
            Some(text) => formatter.write_str(text),
            None => fmt::Debug::fmt(self, formatter),
        }
    }
}
