//! No-break spaces. Editors show them as a space, and text that is copied from a web page or a chat often has one.

use crate::document::ParseError;

pub const NO_BREAK_SPACES: [char; 3] = ['\u{a0}', '\u{2007}', '\u{202f}'];

/// Names one as the cause if the parser gets further once they are all ordinary spaces. It often stumbles only lines after
/// the one that matters, and one in a comment or a string is harmless.
pub(super) fn as_cause(
    error: ParseError,
    text: &str,
    offset: usize,
    error_in: impl FnOnce(&str) -> Option<ParseError>,
) -> ParseError {
    let Some(first) = text.find(NO_BREAK_SPACES).filter(|_| !error.is_limit) else { return error };
    let mended = text.replace(NO_BREAK_SPACES, " ");
    let characters_before =
        |text: &str, error: &ParseError| text.get(..error.offset.saturating_sub(offset)).map(|it| it.chars().count());
    if error_in(&mended).is_some_and(|other| characters_before(&mended, &other) <= characters_before(text, &error)) {
        return error;
    }
    let at = in_structure(text).unwrap_or(first);
    let code = text.get(at..).and_then(|rest| rest.chars().next()).map_or(0, u32::from);
    ParseError::syntax(offset + at, format!("a no-break space (U+{code:04X}) stands where an ordinary one belongs"))
}

/// The first that stands in the indentation, or after a `:` or a `-`, with no comment or quote before it on its line.
fn in_structure(text: &str) -> Option<usize> {
    let mut start = 0;
    text.split_inclusive('\n').find_map(|line| {
        let before = line.split_once(NO_BREAK_SPACES).map(|(before, _)| before).filter(|before| {
            !before.contains(['#', '"', '\'']) && (before.ends_with(':') || before.trim_matches([' ', '-']).is_empty())
        });
        let found = before.map(|before| start + before.len());
        start += line.len();
        found
    })
}
