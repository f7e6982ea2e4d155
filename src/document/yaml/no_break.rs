//! No-break spaces. Editors show them as a space, and text that is copied from a web page or a chat often has one.

use std::ops::Range;

use crate::document::ParseError;

pub const NO_BREAK_SPACES: [char; 3] = ['\u{a0}', '\u{2007}', '\u{202f}'];

/// The parser stumbles on the line of the one that matters, or soon after it.
const LINES_TRIED_ALONE: usize = 2;

/// Names one as the cause if the parser gets further with ordinary spaces in its line, or else in the whole text. One in a
/// comment or a string is harmless, and an ordinary space in its place may not be.
pub(super) fn as_cause(
    error: ParseError,
    text: &str,
    offset: usize,
    error_in: impl Fn(&str) -> Option<ParseError>,
) -> ParseError {
    if error.is_limit || !text.contains(NO_BREAK_SPACES) {
        return error;
    }
    let characters_before =
        |text: &str, error: &ParseError| text.get(..error.offset.saturating_sub(offset)).map(|it| it.chars().count());
    let reached = characters_before(text, &error);
    let cause_in = |part: Range<usize>| {
        let (before, within, after) = (text.get(..part.start)?, text.get(part.clone())?, text.get(part.end..)?);
        let mended = [before, &within.replace(NO_BREAK_SPACES, " "), after].concat();
        if error_in(&mended).is_some_and(|other| characters_before(&mended, &other) <= reached) {
            return None;
        }
        Some(part.start + in_structure(within).or_else(|| within.find(NO_BREAK_SPACES))?)
    };
    let suspects = lines(text).filter(|(start, line)| offset + start <= error.offset && line.contains(NO_BREAK_SPACES));
    let nearest = Vec::from_iter(suspects.map(|(start, line)| start..start + line.len())).into_iter().rev();
    let Some(at) = nearest.take(LINES_TRIED_ALONE).find_map(cause_in).or_else(|| cause_in(0..text.len())) else {
        return error;
    };
    let code = text.get(at..).and_then(|rest| rest.chars().next()).map_or(0, u32::from);
    ParseError::syntax(offset + at, format!("a no-break space (U+{code:04X}) stands where an ordinary one belongs"))
}

/// Each with its offset.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive('\n').scan(0, |end, line| Some((std::mem::replace(end, *end + line.len()), line)))
}

/// The first that stands in the indentation, or after a `:` or a `-`, with no comment or quote before it on its line.
fn in_structure(text: &str) -> Option<usize> {
    lines(text).find_map(|(start, line)| {
        let (before, _) = line.split_once(NO_BREAK_SPACES)?;
        let is_gap = before.ends_with(':') || before.trim_matches([' ', '-']).is_empty();
        (is_gap && !before.contains(['#', '"', '\''])).then_some(start + before.len())
    })
}
