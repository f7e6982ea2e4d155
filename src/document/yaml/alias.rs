//! Aliases and merge keys. They have limits of their own, since a file is read before any budget is in force.

use std::cell::Cell;
use std::ops::Range;

use super::{Key, Reader, YAML_VALUE_BYTES};
use crate::budget;
use crate::document::written::{Record, Style};
use crate::document::{Data, Extent, MAX_DEPTH, ParseError};

/// How many values the aliases of one document may add.
const MAX_VALUES: usize = 100_000;

/// How much text they may repeat. Copies share it, but whatever reads them pays for each.
const MAX_BYTES: usize = 16 << 20;

/// How many values aliases may add to all the documents of a small file.
const MAX_VALUES_IN_FILE: usize = 4 * MAX_VALUES;

/// What the aliases of one document have added.
#[derive(Default)]
pub(super) struct Expansion {
    values: usize,
    bytes: usize,
}

/// The values that aliases add to a file. Without this, a few hundred bytes could ask for `MAX_VALUES` again and again.
pub struct FileAliases {
    values: Cell<usize>,
    limit: usize,
}

impl FileAliases {
    /// One more value for each byte, so that a file of many ordinary documents always fits.
    pub fn new(text: &str) -> Self {
        Self { values: Cell::new(0), limit: MAX_VALUES_IN_FILE + text.len() }
    }

    fn add_one(&self, at: usize) -> Result<(), ParseError> {
        let limit = self.limit;
        if self.values.replace(self.values.get() + 1) < limit {
            return Ok(());
        }
        Err(ParseError::limit(at, format!("aliases here and elsewhere expand past the limit of {limit} values in all")))
    }
}

impl Reader<'_> {
    pub(super) fn expand(
        &mut self,
        anchor: usize,
        at: Range<usize>,
        key: Key,
        depth: usize,
    ) -> Result<u32, ParseError> {
        let Some(&original) = self.anchors.get(&anchor) else {
            return Err(ParseError::syntax(at.start, "this alias stands inside its own anchor"));
        };
        let copy = self.copy(original, key.text, at.start, depth)?;
        if let Some(record) = self.builder.record_mut(copy) {
            *record = Record { spelling: record.spelling, ..Record::new(key.written, at, Style::Alias) };
        }
        Ok(copy)
    }

    /// Replaces the `<<` entry just read by the entries of its maps. They count where they stand, so they override
    /// keys above them, and of several maps the first wins.
    pub(super) fn merge(&mut self, at: usize, depth: usize) -> Result<(), ParseError> {
        let value = self.builder.withdraw().unwrap_or_default();
        let maps = match self.builder.slot(value).map(|slot| slot.data) {
            Some(Data::List(items)) => self.builder.children(items),
            _ => vec![value],
        };
        for map in maps.into_iter().rev() {
            let Some(Data::Map(entries, _)) = self.builder.slot(map).map(|slot| slot.data) else {
                return Err(ParseError::syntax(at, "`<<` takes a map or a list of maps"));
            };
            self.copy_children(entries, at, depth)?;
        }
        Ok(())
    }

    fn copy_children(&mut self, children: Extent, at: usize, depth: usize) -> Result<(), ParseError> {
        for child in self.builder.children(children) {
            let key = self.builder.slot(child).map(|slot| slot.key).unwrap_or_default();
            self.copy(child, key, at, depth)?;
        }
        Ok(())
    }

    fn copy(&mut self, original: u32, key: Extent, at: usize, depth: usize) -> Result<u32, ParseError> {
        let data = self.builder.slot(original).map_or(Data::Null, |slot| slot.data);
        self.expansion.values += 1;
        self.expansion.bytes += key.len as usize + if let Data::String(text) = data { text.len as usize } else { 0 };
        if self.expansion.values > MAX_VALUES || self.expansion.bytes > MAX_BYTES {
            let limit = format!("{MAX_VALUES} values or {} MiB", MAX_BYTES >> 20);
            return Err(ParseError::limit(at, format!("aliases expand past the limit of {limit}")));
        }
        if let Some(file) = self.file {
            file.add_one(at)?;
        }
        budget::retain(YAML_VALUE_BYTES);
        if let Some(&mut record) = self.builder.record_mut(original) {
            self.builder.record(Record { is_shared: true, ..record });
        }
        let (Data::Map(children, _) | Data::List(children)) = data else { return Ok(self.builder.push(key, data)) };
        if depth >= MAX_DEPTH {
            return Err(ParseError::too_deep(at));
        }
        let open = self.builder.open(key);
        let index = open.index;
        self.copy_children(children, at, depth + 1)?;
        match data {
            Data::Map(..) => self.builder.close_map(open),
            _ => self.builder.close_list(open),
        }
        Ok(index)
    }
}
