//! One YAML document into a tree, as kubectl reads it. This is the only folder that knows the YAML parser.

mod alias;
mod breaks;
mod dialect;
mod no_break;
mod scalar;

use std::ops::Range;

pub use alias::FileAliases;
pub use breaks::BREAKS;
use granit_parser::{Event, Parser, ScalarStyle, StrInput, StructureStyle, Tag};
pub use no_break::NO_BREAK_SPACES;
use rustc_hash::FxHashMap;
pub use scalar::is_plain_string;

use self::breaks::Normalized;
use self::scalar::Scalar;
use super::builder::Builder;
use super::written::{Record, Style};
use super::{Data, Document, Extent, MAX_DEPTH, ParseError, VALUE_BYTES};
use crate::budget;

const YAML_VALUE_BYTES: usize = VALUE_BYTES + size_of::<Record>();

/// The prices of starting the parser, of a byte of text, and of a key, a value or the end of one.
const START_UNITS: usize = 2_000;
const BYTE_UNITS: usize = 12;
const EVENT_UNITS: usize = 260;

/// A document is read once more for each place that only go-yaml accepts.
const MAX_REREADS: usize = 64;

/// kubectl ends a last line that has no line feed; `yaml.Unmarshal` does not. A final `|` block shows the difference.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LastLine {
    Ended,
    AsWritten,
}

/// Parses the first document of `text`, which stands at `offset` in its file.
pub(super) fn parse(text: &str, offset: usize, last_line: LastLine) -> Result<Document, ParseError> {
    parse_within(text, offset, last_line, None)
}

pub(super) fn parse_within(
    text: &str,
    offset: usize,
    last_line: LastLine,
    file: Option<&FileAliases>,
) -> Result<Document, ParseError> {
    let error_in = |mended: &str| parse_as_it_is(mended, offset, last_line, None).err();
    parse_as_it_is(text, offset, last_line, file).map_err(|error| no_break::as_cause(error, text, offset, error_in))
}

fn parse_as_it_is(
    text: &str,
    offset: usize,
    last_line: LastLine,
    file: Option<&FileAliases>,
) -> Result<Document, ParseError> {
    ParseError::check_length(text)?;
    // Before any pass over the text, so that one that is too long for the budget costs nothing.
    pay_for_reading(text);
    if let Some(at) = text.find(|c: char| c.is_control() && !matches!(c, '\t' | '\n' | '\r' | '\u{85}')) {
        return Err(ParseError::syntax(offset + at, "control characters are not allowed in YAML"));
    }
    if let Some(at) = dialect::stray_byte_order_mark(text) {
        return Err(ParseError::syntax(offset + at, "a byte order mark can only stand at the very start"));
    }
    let (mut normalized, mut rereads) = (Normalized::of(text, last_line == LastLine::Ended), 0);
    loop {
        let result = read(text, &normalized, offset, last_line, file);
        let Err(error) = &result else { return result };
        let at = normalized.own_offset(error.offset.saturating_sub(offset));
        if rereads == MAX_REREADS || !dialect::respell(&mut normalized.text, at, &error.message) {
            return result;
        }
        rereads += 1;
        pay_for_reading(text);
    }
}

fn pay_for_reading(text: &str) {
    budget::spend(START_UNITS + BYTE_UNITS * text.len());
    budget::retain(text.len());
}

fn read(
    text: &str,
    normalized: &Normalized<'_>,
    offset: usize,
    last_line: LastLine,
    file: Option<&FileAliases>,
) -> Result<Document, ParseError> {
    let options = granit_parser::options! {
        emit_comments: false,
        emit_anchor_events: true,
        bom_inside_document_as_content: true,
        block_scalar_eof_without_line_feed: last_line == LastLine::AsWritten,
    };
    let mut reader = Reader {
        text,
        normalized,
        offset,
        events: Parser::new_from_str_with_options(&normalized.text, options),
        builder: Builder::new(""),
        anchors: FxHashMap::default(),
        expansion: alias::Expansion::default(),
        file,
        flow_depth: 0,
    };
    loop {
        match reader.next()? {
            (Event::StreamStart { .. } | Event::DocumentStart { .. }, _) => {}
            (Event::StreamEnd { .. }, _) => break,
            first => {
                reader.value(first, Key::default(), 0)?;
                // The parser only objects to what trails the value when asked for the next event.
                reader.next()?;
                break;
            }
        }
    }
    Ok(reader.builder.finish())
}

type Located<'t> = (Event<'t>, Range<usize>);

#[derive(Clone, Copy, Default)]
struct Key {
    text: Extent,
    written: Extent,
}

struct Reader<'t> {
    text: &'t str,
    /// What the parser reads.
    normalized: &'t Normalized<'t>,
    offset: usize,
    events: Parser<'t, StrInput<'t>>,
    builder: Builder<'static>,
    /// The finished values that have an anchor.
    anchors: FxHashMap<usize, u32>,
    expansion: alias::Expansion,
    file: Option<&'t FileAliases>,
    flow_depth: usize,
}

impl<'t> Reader<'t> {
    fn next(&mut self) -> Result<Located<'t>, ParseError> {
        budget::spend(EVENT_UNITS);
        match self.events.next_event() {
            Some(Ok((mut event, span))) => {
                let own = span.byte_range().unwrap_or_default();
                let range = self.normalized.original_offset(own.start)..self.normalized.original_offset(own.end);
                dialect::check(&event, span, &self.normalized.text).map_err(|(at, message)| self.error(at, message))?;
                match &mut event {
                    Event::Anchor { .. } => return self.next(),
                    Event::Scalar { value, style, .. } if self.normalized.is_changed() => {
                        if let Some(restored) = self.normalized.restored(value, style_of(*style), self.text, &range) {
                            budget::spend(START_UNITS + 3 * BYTE_UNITS * range.len());
                            *value = restored.into();
                        }
                    }
                    _ => {}
                }
                Ok((event, self.offset + range.start..self.offset + range.end))
            }
            Some(Err(error)) => {
                let stop = self.error(error.marker().byte_offset().unwrap_or_default(), error.info());
                // The scanner looks ahead through brackets, so it can meet its own depth limit before ours.
                let is_too_deep = matches!(error.kind(), granit_parser::ErrorKind::RecursionLimitExceeded);
                Err(if is_too_deep { ParseError::too_deep(stop.offset) } else { stop })
            }
            None => Err(ParseError::syntax(self.offset + self.text.len(), "the document ends too early")),
        }
    }

    /// At a byte of the text that the parser reads.
    fn error(&self, at: usize, message: impl Into<String>) -> ParseError {
        ParseError::syntax(self.offset + self.normalized.original_offset(at), message)
    }

    /// Reads the value that `event` starts, and says where it ends.
    fn value(&mut self, (event, range): Located<'t>, key: Key, depth: usize) -> Result<usize, ParseError> {
        budget::retain(YAML_VALUE_BYTES);
        let (index, anchor) = match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let scalar = self.resolve(&value, style, tag.as_deref(), &range)?;
                (self.push_scalar(scalar, &value, Record::new(key.written, range, style_of(style)), key), anchor_id)
            }
            Event::MappingStart { style, anchor_id, .. } => {
                (self.container(true, style, range, key, depth)?, anchor_id)
            }
            Event::SequenceStart { style, anchor_id, .. } => {
                (self.container(false, style, range, key, depth)?, anchor_id)
            }
            Event::Alias { anchor_id, .. } => (self.expand(anchor_id, range, key, depth)?, 0),
            _ => return Err(ParseError::syntax(range.start, "expected a value")),
        };
        if anchor != 0 {
            self.anchors.insert(anchor, index);
        }
        Ok(self.builder.record_mut(index).map_or(0, |record| record.value.range().end))
    }

    fn resolve(
        &self,
        text: &str,
        style: ScalarStyle,
        tag: Option<&Tag>,
        at: &Range<usize>,
    ) -> Result<Scalar, ParseError> {
        let refuse = |message: &str| Err(ParseError::syntax(at.start, message));
        let written = self.text.get(at.start - self.offset..at.end - self.offset).unwrap_or_default();
        let style = style_of(style);
        if style == Style::Plain && self.flow_depth > 0 && text.contains('?') {
            return refuse("inside brackets, a value with `?` needs quotes");
        }
        if style == Style::DoubleQuoted && dialect::has_json_only_escape(written) {
            return refuse("kubectl refuses `\\/` and surrogate escapes in YAML; write the character itself");
        }
        let scalar = match tag.map(|tag| tag.suffix_in_namespace("tag:yaml.org,2002:")) {
            Some(Some(core)) => scalar::tagged(&core, text).or_else(|message| refuse(&message))?,
            None if style == Style::Plain => scalar::plain(text),
            _ => Scalar::Text,
        };
        match scalar {
            Scalar::Float(value) if !value.is_finite() => refuse("JSON has no infinity or NaN; put this in quotes"),
            scalar => Ok(scalar),
        }
    }

    fn push_scalar(&mut self, scalar: Scalar, text: &str, mut record: Record, key: Key) -> u32 {
        let data = match scalar {
            Scalar::Null => Data::Null,
            Scalar::Bool(value) => Data::Bool(value),
            Scalar::Int(value) => Data::Int(value),
            Scalar::Float(value) => Data::number(value),
            Scalar::Text => Data::String(self.builder.store(text)),
            Scalar::Decoded(text) => Data::String(self.builder.store(&text)),
        };
        if !matches!(data, Data::String(_)) && record.value.len > 0 {
            record.spelling = self.builder.store(text);
        }
        self.builder.record(record);
        self.builder.push(key.text, data)
    }

    fn container(
        &mut self,
        is_map: bool,
        style: StructureStyle,
        start: Range<usize>,
        key: Key,
        depth: usize,
    ) -> Result<u32, ParseError> {
        if depth >= MAX_DEPTH {
            return Err(ParseError::too_deep(start.start));
        }
        let is_flow = matches!(style, StructureStyle::Flow);
        let open = self.builder.open(key.text);
        let (index, mut end) = (open.index, start.end);
        self.builder.record(Record::new(key.written, start, if is_flow { Style::Flow } else { Style::Block }));
        self.flow_depth += usize::from(is_flow);
        loop {
            end = end.max(match self.next()? {
                (Event::MappingEnd { .. } | Event::SequenceEnd { .. }, bracket) => {
                    end = if is_flow { bracket.end } else { end };
                    break;
                }
                event if is_map => self.entry(event, depth + 1)?,
                event => self.value(event, Key::default(), depth + 1)?,
            });
        }
        self.flow_depth -= usize::from(is_flow);
        if let Some(record) = self.builder.record_mut(index) {
            record.end_at(end);
        }
        if is_map {
            self.builder.close_map(open);
        } else {
            self.builder.close_list(open);
        }
        Ok(index)
    }

    fn entry(&mut self, key: Located<'t>, depth: usize) -> Result<usize, ParseError> {
        let written = key.1.clone();
        let is_merge = dialect::is_merge_key(&key.0);
        let key = Key { text: self.key_text(key, depth)?, written: Extent::new(written.clone()) };
        let value = self.next()?;
        let end = self.value(value, key, depth)?;
        if is_merge {
            self.merge(written.start, depth)?;
        }
        Ok(end.max(written.end))
    }

    /// A key is resolved like a value and then made a string, so `on` becomes `true`.
    fn key_text(&mut self, key: Located<'t>, depth: usize) -> Result<Extent, ParseError> {
        let at = key.1.start;
        if let (Event::Scalar { value, style, anchor_id: 0, tag: None, .. }, range) = &key
            && self.resolve(value, *style, None, range)? == Scalar::Text
        {
            return Ok(self.builder.store(value));
        }
        self.value(key, Key::default(), depth)?;
        let text = match self.builder.withdraw().and_then(|index| self.builder.slot(index)).map(|slot| slot.data) {
            Some(Data::String(text)) => return Ok(text),
            Some(Data::Bool(value)) => value.to_string(),
            Some(Data::Int(value)) => value.to_string(),
            Some(Data::Float(value)) => (value as f32).to_string(),
            Some(Data::Map(..)) => return Err(ParseError::syntax(at, "a key cannot be a map; `{{ … }}` needs quotes")),
            _ => return Err(ParseError::syntax(at, "a key cannot be null or a list")),
        };
        Ok(self.builder.store(&text))
    }
}

fn style_of(style: ScalarStyle) -> Style {
    match style {
        ScalarStyle::SingleQuoted { .. } => Style::SingleQuoted,
        ScalarStyle::DoubleQuoted { .. } => Style::DoubleQuoted,
        ScalarStyle::Literal { .. } => Style::Literal,
        ScalarStyle::Folded { .. } => Style::Folded,
        _ => Style::Plain,
    }
}
