//! No-break spaces. Editors show them as a space, and text that is copied from a web page or a chat often has one.

use crate::document::ParseError;

pub const NO_BREAK_SPACES: [char; 3] = ['\u{a0}', '\u{2007}', '\u{202f}'];

/// Each try reads the text again.
const MOST_TRIES: usize = 4;

/// Names one that stands where YAML needs a space: in the indentation, or after a `:` or a `-`. The parser often stumbles
/// only lines later. One in a comment or a string is harmless, so the error must change once the space is replaced.
pub(super) fn as_cause(
    error: ParseError,
    text: &str,
    offset: usize,
    error_in: impl Fn(&str) -> Option<ParseError>,
) -> ParseError {
    let is_structure = |&(at, space): &(usize, char)| {
        let before = text.get(..at).unwrap_or_default();
        NO_BREAK_SPACES.contains(&space)
            && (before.ends_with(':')
                || before.trim_end_matches([' ', '-']).chars().next_back().is_none_or(|last| last == '\n'))
    };
    let changes_the_error = |&(at, _): &(usize, char)| {
        let line_end = text.get(at..).and_then(|rest| rest.find('\n')).map_or(text.len(), |length| at + length);
        let (start, rest) = text.split_at(line_end);
        let mended = start.replace(NO_BREAK_SPACES, " ") + rest;
        let line = |text: &str, error: &ParseError| {
            text.get(..error.offset.saturating_sub(offset)).map(|before| before.matches('\n').count())
        };
        error_in(&mended)
            .is_none_or(|other| other.message != error.message || line(&mended, &other) != line(text, &error))
    };
    let mut suspects = text.char_indices().filter(is_structure).take(if error.is_limit { 0 } else { MOST_TRIES });
    let Some((at, space)) = suspects.find(changes_the_error) else { return error };
    let code = u32::from(space);
    ParseError::syntax(offset + at, format!("a no-break space (U+{code:04X}) stands where an ordinary one belongs"))
}
