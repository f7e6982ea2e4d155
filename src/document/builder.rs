//! Assembles a document from values in the order in which they are read.

use super::key_hash::{KeyHash, KeySet};
use super::written::Record;
use super::{Data, Document, Extent, LARGE_MAP, NO_PARENT, Slot};
use crate::budget;

/// The price of comparing two keys in a sort.
const COMPARISON_UNITS: usize = 16;

pub(super) struct Builder<'s> {
    source: &'s str,
    document: Document,
    /// The children, so far, of every container that is still open.
    pending: Vec<u32>,
    /// The container that takes the next value.
    parent: u32,
}

/// A map or list that still takes children.
pub(super) struct Open {
    pub(super) index: u32,
    first_pending: usize,
    outer: u32,
}

impl<'s> Builder<'s> {
    pub(super) fn new(source: &'s str) -> Self {
        // About one value for each 18 bytes. Past the cap, a text is mostly deferred.
        let expected = (source.len() / 18).min(512);
        let document = Document {
            slots: Vec::with_capacity(expected),
            children: Vec::with_capacity(expected),
            ..Document::default()
        };
        Self { source, document, pending: Vec::with_capacity(64), parent: NO_PARENT }
    }

    pub(super) fn store(&mut self, text: &str) -> Extent {
        let start = self.document.decoded.len();
        self.document.decoded.push_str(text);
        Extent { start: start as u32 | Extent::DECODED, len: text.len() as u32 }
    }

    #[inline]
    pub(super) fn push(&mut self, key: Extent, data: Data) -> u32 {
        let index = self.document.slots.len() as u32;
        self.document.slots.push(Slot { key, data, parent: self.parent, key_hash: KeyHash::UNSET });
        self.pending.push(index);
        index
    }

    /// Says how the value just pushed or opened was written. Either every value gets a record, or none does.
    pub(super) fn record(&mut self, record: Record) {
        self.document.written.push(record);
    }

    pub(super) fn record_mut(&mut self, index: u32) -> Option<&mut Record> {
        self.document.written.get_mut(index as usize)
    }

    pub(super) fn slot(&self, index: u32) -> Option<Slot> {
        self.document.slots.get(index as usize).copied()
    }

    pub(super) fn children(&self, run: Extent) -> Vec<u32> {
        self.document.children.get(run.range()).unwrap_or_default().to_vec()
    }

    /// Takes the last value back out of its container. Its slots stay, so that it can be copied.
    pub(super) fn withdraw(&mut self) -> Option<u32> {
        self.pending.pop()
    }

    #[inline]
    pub(super) fn open(&mut self, key: Extent) -> Open {
        let index = self.push(key, Data::Null);
        let outer = std::mem::replace(&mut self.parent, index);
        Open { index, first_pending: self.pending.len(), outer }
    }

    pub(super) fn close_list(&mut self, open: Open) {
        for (position, &child) in self.pending.iter().skip(open.first_pending).enumerate() {
            if let Some(slot) = self.document.slots.get_mut(child as usize) {
                slot.key = Extent { start: position as u32, len: 0 };
            }
        }
        self.close(&open, Data::List);
    }

    pub(super) fn close_map(&mut self, open: Open) {
        let count = self.pending.len() - open.first_pending;
        let (keys, may_repeat) = if count > LARGE_MAP { (KeySet::ANY, true) } else { self.hash_keys(&open) };
        if may_repeat {
            self.close_map_by_sorting(&open);
        } else {
            self.close(&open, |run| Data::Map(run, keys));
        }
    }

    /// For a map that is large, or has a key twice.
    #[cold]
    fn close_map_by_sorting(&mut self, open: &Open) {
        let by_key = self.keep_last_of_each_key(open.first_pending);
        let is_large = by_key.len() > LARGE_MAP;
        let keys = if is_large { KeySet::ANY } else { self.hash_keys(open).0 };
        self.close(open, |run| Data::Map(run, keys));
        if is_large {
            self.document.children.extend(by_key);
        }
    }

    #[inline]
    fn close(&mut self, open: &Open, container: impl FnOnce(Extent) -> Data) {
        let start = self.document.children.len();
        self.document.children.extend_from_slice(self.pending.get(open.first_pending..).unwrap_or_default());
        self.pending.truncate(open.first_pending);
        let run = Extent::new(start..self.document.children.len());
        if let Some(slot) = self.document.slots.get_mut(open.index as usize) {
            slot.data = container(run);
        }
        self.parent = open.outer;
    }

    fn key(&self, index: u32) -> &[u8] {
        self.document.slots.get(index as usize).map_or(&[], |slot| slot.key.bytes(self.source, &self.document.decoded))
    }

    /// Gives each entry of a small map the hash of its key. Returns their set, and whether a key is there twice.
    #[inline]
    fn hash_keys(&mut self, open: &Open) -> (KeySet, bool) {
        let entries = self.pending.get(open.first_pending..).unwrap_or_default();
        let (slots, decoded) = (self.document.slots.as_mut_slice(), self.document.decoded.as_str());
        let (mut keys, mut repeats) = (KeySet::default(), false);
        for (position, &entry) in entries.iter().enumerate() {
            let Some(slot) = slots.get_mut(entry as usize) else { continue };
            let key = slot.key.bytes(self.source, decoded);
            let hash = KeyHash::of(key);
            slot.key_hash = hash;
            if keys.may_hold(hash) {
                std::hint::cold_path();
                let mut earlier = entries.iter().take(position).filter_map(|&other| slots.get(other as usize));
                repeats |= earlier.any(|other| other.key_hash == hash && other.key.bytes(self.source, decoded) == key);
            }
            keys = keys.with(hash);
        }
        (keys, repeats)
    }

    /// Returns the entries that stay, in the order of their keys.
    fn keep_last_of_each_key(&mut self, first_pending: usize) -> Vec<u32> {
        let mut entries = self.pending.split_off(first_pending);
        budget::spend(COMPARISON_UNITS * entries.len() * entries.len().max(1).ilog2() as usize);
        entries.sort_by_key(|&entry| self.key(entry));
        let is_merged = |entry: u32| self.document.written.get(entry as usize).is_some_and(|record| record.is_shared);
        let (mut kept, mut repeated) = (Vec::<u32>::new(), Vec::<u32>::new());
        for same_key in entries.chunk_by(|&a, &b| self.key(a) == self.key(b)) {
            kept.extend(same_key.last());
            repeated.extend(same_key.iter().filter(|&&entry| !is_merged(entry)).skip(1).last());
        }
        self.pending.extend(&kept);
        self.pending.get_mut(first_pending..).unwrap_or_default().sort_unstable();
        self.document.repeated_keys.extend(repeated);
        kept
    }

    /// The caller moves the source text in, since it was borrowed until now.
    pub(super) fn finish(mut self) -> Document {
        self.document.repeated_keys.sort_unstable();
        self.document
    }
}
