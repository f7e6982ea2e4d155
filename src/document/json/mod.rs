//! JSON into a document. It is written here because no crate gives positions, or steps over a value unparsed.

mod scan;

use std::ops::Range;

pub use scan::JsonCount;

use super::builder::Builder;
use super::written::{Record, Style};
use super::{Data, Document, Extent, MAX_DEPTH, ParseError};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    /// Defer each map and list in an object's `status`, `metadata.managedFields`, and what few read of a review.
    Lazy,
    /// Defer each map and list of the outermost map.
    Fields,
    /// Defer these keys.
    Without(&'static [&'static str]),
    Eager,
    /// Record positions, counting from this offset.
    File(usize),
}

/// Parses a text that is exactly one value.
pub(super) fn parse(text: String, mode: Mode, max_depth: usize) -> Result<Document, (ParseError, String)> {
    let read = || {
        let mut parser = Parser::new(&text, mode, max_depth)?;
        let end = parser.value(Key::default(), 0, 0)?;
        match parser.token(end) {
            (at, _) if at < text.len() => Err(parser.unexpected(at, "the end of the text")),
            _ => Ok(parser.builder.finish()),
        }
    };
    match read() {
        Ok(document) => Ok(Document { source: text, ..document }),
        Err(error) => Err((error, text)),
    }
}

/// How many levels a deferred map or list has.
pub(super) fn depth(text: &str) -> usize {
    scan::container(text.as_bytes(), usize::MAX).map_or(0, |container| container.depth)
}

/// Parses the value at the start of `text`, which stands at `offset` in its file, and says how long it is.
pub(super) fn parse_prefix(text: &str, offset: usize) -> Result<(Document, usize), ParseError> {
    let mut parser = Parser::new(text, Mode::File(offset), MAX_DEPTH)?;
    let end =
        parser.value(Key::default(), 0, 0).map_err(|error| ParseError { offset: offset + error.offset, ..error })?;
    let source = text.get(..end).unwrap_or_default().to_owned();
    Ok((Document { source, ..parser.builder.finish() }, end))
}

#[derive(Clone, Copy, Default)]
struct Key {
    text: Extent,
    written: Extent,
}

/// Which map the parser is in. Only an object's own `status` is deferred: a Helm value of that name must keep its parents.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Level {
    /// An object, or an AdmissionReview.
    Root,
    Request,
    Object,
    Metadata,
    Status,
    Other,
}

impl Level {
    fn below(self, key: &[u8]) -> Self {
        match (self, key) {
            (Self::Root, b"request") => Self::Request,
            (Self::Request, b"object" | b"oldObject") => Self::Object,
            (Self::Root | Self::Object, b"metadata") => Self::Metadata,
            (Self::Root | Self::Object, b"status") => Self::Status,
            _ => Self::Other,
        }
    }
}

/// A method that reads takes the offset at which to start, and returns the one at which it ended.
struct Parser<'t> {
    text: &'t str,
    mode: Mode,
    level: Level,
    max_depth: usize,
    builder: Builder<'t>,
}

impl<'t> Parser<'t> {
    fn new(text: &'t str, mode: Mode, max_depth: usize) -> Result<Self, ParseError> {
        ParseError::check_length(text)?;
        Ok(Self { text, mode, level: Level::Root, max_depth, builder: Builder::new(text) })
    }

    #[inline]
    fn rest(&self, at: usize) -> &'t [u8] {
        self.text.as_bytes().get(at..).unwrap_or_default()
    }

    /// The next byte that is not white space, and where it stands. The end of the text reads as 0.
    #[inline(always)]
    fn token(&self, at: usize) -> (usize, u8) {
        match self.text.as_bytes().get(at) {
            Some(&byte) if byte > b' ' => (at, byte),
            _ => self.token_after_white_space(at),
        }
    }

    /// The API server writes none.
    #[cold]
    fn token_after_white_space(&self, at: usize) -> (usize, u8) {
        let at = at + self.rest(at).iter().take_while(|byte| matches!(byte, b' ' | b'\n' | b'\r' | b'\t')).count();
        (at, self.rest(at).first().copied().unwrap_or_default())
    }

    #[cold]
    fn unexpected(&self, at: usize, expected: &str) -> ParseError {
        let next = self.text.get(at..).and_then(|rest| rest.chars().next());
        let found = next.map_or("the end of the text".to_owned(), |character| format!("{character:?}"));
        ParseError::syntax(at, format!("expected {expected}, found {found}"))
    }

    /// Most values are strings, which are read without a call.
    #[inline(always)]
    fn value(&mut self, key: Key, at: usize, depth: usize) -> Result<usize, ParseError> {
        match self.token(at) {
            (start, b'"') => {
                let (text, end) = self.string(start)?;
                self.builder.push(key.text, Data::String(text));
                self.record(key, start..end, Style::DoubleQuoted);
                Ok(end)
            }
            (start, b'{') if !self.defers(key) => self.container::<b'}'>(key, start, depth + 1),
            (start, b'[') if !self.defers(key) => self.container::<b']'>(key, start, depth + 1),
            (start, first) => self.other_value(key, start, first, depth),
        }
    }

    fn other_value(&mut self, key: Key, start: usize, first: u8, depth: usize) -> Result<usize, ParseError> {
        let rest = self.rest(start);
        let (data, length) = match first {
            b'{' | b'[' => {
                let container = scan::container(rest, self.max_depth.saturating_sub(depth));
                let length = container.map_err(|error| ParseError { offset: start, ..error })?.length;
                (Data::Deferred(Extent::new(start..start + length)), length)
            }
            b'-' | b'0'..=b'9' => self.number(start)?,
            _ if rest.starts_with(b"true") => (Data::Bool(true), 4),
            _ if rest.starts_with(b"false") => (Data::Bool(false), 5),
            _ if rest.starts_with(b"null") => (Data::Null, 4),
            _ => return Err(self.unexpected(start, "a value")),
        };
        self.builder.push(key.text, data);
        self.record(key, start..start + length, Style::Plain);
        Ok(start + length)
    }

    #[inline]
    fn defers(&self, key: Key) -> bool {
        let key = key.text.bytes(self.text, "");
        match self.mode {
            Mode::Lazy => matches!(
                (self.level, key),
                (Level::Status, _)
                    | (Level::Metadata, b"managedFields")
                    | (Level::Request, b"kind" | b"requestKind" | b"requestResource" | b"options")
            ),
            Mode::Fields => self.level == Level::Root && !key.is_empty(),
            Mode::Without(keys) => keys.iter().any(|deferred| deferred.as_bytes() == key),
            Mode::Eager | Mode::File(_) => false,
        }
    }

    #[inline(always)]
    fn record(&mut self, key: Key, written: Range<usize>, style: Style) {
        if let Mode::File(offset) = self.mode {
            std::hint::cold_path();
            let key = Extent { start: key.written.start + offset as u32, ..key.written };
            self.builder.record(Record::new(key, offset + written.start..offset + written.end, style));
        }
    }

    /// A map or a list, by the bracket that closes it.
    fn container<const CLOSE: u8>(&mut self, key: Key, start: usize, depth: usize) -> Result<usize, ParseError> {
        if depth > self.max_depth {
            return Err(ParseError::too_deep(start));
        }
        let outer = self.level;
        if depth > 1 {
            self.level = outer.below(key.text.bytes(self.text, ""));
        }
        let open = self.builder.open(key.text);
        self.record(key, start..start, Style::Flow);
        let (mut at, first) = self.token(start + 1);
        let mut is_closed = first == CLOSE;
        while !is_closed {
            let (key, after_key) = if CLOSE == b'}' { self.key(at)? } else { (Key::default(), at) };
            let end = self.value(key, after_key, depth)?;
            (at, is_closed) = match self.token(end) {
                (comma, b',') => (comma + 1, false),
                (close, byte) if byte == CLOSE => (close, true),
                (other, _) => return Err(self.unexpected(other, &format!("',' or {:?}", char::from(CLOSE)))),
            };
        }
        self.level = outer;
        if let Mode::File(offset) = self.mode
            && let Some(record) = self.builder.record_mut(open.index)
        {
            record.end_at(offset + at + 1);
        }
        if CLOSE == b'}' {
            self.builder.close_map(open);
        } else {
            self.builder.close_list(open);
        }
        Ok(at + 1)
    }

    /// With its colon.
    #[inline(always)]
    fn key(&mut self, at: usize) -> Result<(Key, usize), ParseError> {
        let (start, first) = self.token(at);
        if first != b'"' {
            return Err(self.unexpected(start, "a key in double quotes"));
        }
        let (text, end) = self.string(start)?;
        match self.token(end) {
            (colon, b':') => Ok((Key { text, written: Extent::new(start..end) }, colon + 1)),
            (other, _) => Err(self.unexpected(other, "':'")),
        }
    }

    #[inline(always)]
    fn string(&mut self, quote: usize) -> Result<(Extent, usize), ParseError> {
        let end = scan::plain_end(self.text.as_bytes(), quote + 1);
        if self.text.as_bytes().get(end) != Some(&b'"') {
            return self.escaped_string(quote);
        }
        Ok((Extent::new(quote + 1..end), end + 1))
    }

    #[cold]
    fn escaped_string(&mut self, quote: usize) -> Result<(Extent, usize), ParseError> {
        let rest = self.text.get(quote..).unwrap_or_default();
        let mut strings = serde_json::Deserializer::from_str(rest).into_iter::<String>();
        let Some(Ok(text)) = strings.next() else {
            return Err(ParseError::syntax(
                quote,
                "this string is not closed, or has a bad escape or a control character",
            ));
        };
        Ok((self.builder.store(&text), quote + strings.byte_offset()))
    }

    /// With its length.
    fn number(&self, start: usize) -> Result<(Data, usize), ParseError> {
        let is_part = |byte: &&u8| matches!(byte, b'0'..=b'9' | b'-' | b'+' | b'.' | b'e' | b'E');
        let length = self.rest(start).iter().take_while(is_part).count();
        let text = self.text.get(start..start + length).unwrap_or_default();
        let number =
            text.parse::<serde_json::Number>().map_err(|_| ParseError::syntax(start, "this is not a number"))?;
        Ok((number.as_i64().map_or_else(|| Data::number(text.parse().unwrap_or_default()), Data::Int), length))
    }
}
