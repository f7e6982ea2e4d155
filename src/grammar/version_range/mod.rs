//! Version ranges as Masterminds/semver 3.4 reads them, for Helm charts and image tags. The `semver` crate cannot stand
//! in: it takes `1.2.3` for `^1.2.3`, and refuses `v1.x`, `||` and `>=1 <2`.

use std::cmp::Ordering;

use crate::budget;

/// The part of a range that cannot be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error<'t> {
    #[error("a version is missing")]
    Missing,
    #[error("`{0}` is not a version")]
    NotAVersion(&'t str),
}

/// A tag or a chart version. Missing parts are 0, and build metadata is dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Version<'t> {
    pub numbers: [u64; 3],
    pub prerelease: &'t str,
}

impl<'t> Version<'t> {
    pub fn parse(text: &'t str) -> Option<Self> {
        read_version(text, false).map(|(version, _)| version)
    }

    fn compare(&self, other: &Version<'_>) -> Ordering {
        // A number sorts before a word, and a release after its pre-releases.
        fn identifiers(prerelease: &str) -> impl Iterator<Item = Result<u64, &str>> {
            prerelease.split('.').map(|identifier| identifier.parse().map_err(|_| identifier))
        }
        (self.numbers, self.prerelease.is_empty())
            .cmp(&(other.numbers, other.prerelease.is_empty()))
            .then_with(|| identifiers(self.prerelease).cmp(identifiers(other.prerelease)))
    }
}

/// A range that is known to parse.
#[derive(Clone, Copy, Debug)]
pub struct Range<'t>(&'t str);

impl<'t> Range<'t> {
    pub fn parse(text: &'t str) -> Result<Self, Error<'t>> {
        budget::spend_on_parse(text);
        let check = |group| read_group(group, |_| {});
        // Setting up the search takes as long as reading a bound.
        let checked = if text.contains('|') { text.split("||").try_for_each(check) } else { check(text) };
        checked.map(|()| Self(text))
    }

    pub fn matches(&self, version: &Version<'_>) -> bool {
        budget::spend_on_parse(self.0);
        self.0.split("||").any(|group| {
            let (mut holds, mut admits_prereleases) = (true, false);
            let read = read_group(group, |bound| {
                holds &= bound.admits(version);
                admits_prereleases |= !bound.floor.prerelease.is_empty();
            });
            read.is_ok() && holds && (admits_prereleases || version.prerelease.is_empty())
        })
    }

    /// Whether this is one full version, which nothing newer can match.
    pub fn is_exact(&self) -> bool {
        let version = self.0.trim_matches(is_blank).trim_start_matches('=');
        read_version(version, false).is_some_and(|(_, given)| given == 3)
    }
}

#[derive(Clone, Copy)]
enum Operator {
    Equal,
    NotEqual,
    Above,
    Below,
    AtLeast,
    AtMost,
    Tilde,
    Caret,
}

/// Longer spellings come first.
const OPERATORS: [(&str, Operator); 11] = [
    ("!=", Operator::NotEqual),
    (">=", Operator::AtLeast),
    ("=>", Operator::AtLeast),
    ("<=", Operator::AtMost),
    ("=<", Operator::AtMost),
    ("~>", Operator::Tilde),
    ("=", Operator::Equal),
    (">", Operator::Above),
    ("<", Operator::Below),
    ("~", Operator::Tilde),
    ("^", Operator::Caret),
];

struct Bound<'t> {
    operator: Operator,
    floor: Version<'t>,
    /// How many parts are numbers, before the first wildcard.
    given: usize,
}

impl Bound<'_> {
    fn admits(&self, version: &Version<'_>) -> bool {
        let order = version.compare(&self.floor);
        let leading = |parts: usize| version.numbers.iter().take(parts).cmp(self.floor.numbers.iter().take(parts));
        let is_partial = matches!(self.given, 1 | 2);
        match self.operator {
            Operator::Equal if self.given == 3 => order.is_eq(),
            Operator::Equal | Operator::Tilde if !is_partial && self.floor.numbers == [0; 3] => order.is_ge(),
            Operator::Equal | Operator::Tilde => order.is_ge() && leading(self.given.min(2)).is_eq(),
            Operator::NotEqual if is_partial => {
                leading(self.given).is_ne() || (self.given == 2 && version.prerelease != self.floor.prerelease)
            }
            Operator::NotEqual => order.is_ne(),
            Operator::Above if is_partial => leading(self.given).is_gt(),
            Operator::Above => order.is_gt(),
            Operator::Below => order.is_lt(),
            Operator::AtLeast => order.is_ge(),
            Operator::AtMost if self.given == 3 => order.is_le(),
            Operator::AtMost => leading(if is_partial { self.given } else { 2 }).is_le(),
            Operator::Caret => {
                let up_to_first_nonzero = self.floor.numbers.iter().position(|&part| part > 0).map_or(3, |at| at + 1);
                order.is_ge() && leading(up_to_first_nonzero.min(if is_partial { self.given } else { 3 })).is_eq()
            }
        }
    }
}

fn is_blank(character: char) -> bool {
    character.is_ascii_whitespace()
}

fn read_group<'t>(group: &'t str, mut visit: impl FnMut(Bound<'t>)) -> Result<(), Error<'t>> {
    let mut rest = group;
    loop {
        rest = rest.trim_start_matches(is_blank);
        let written = OPERATORS.iter().find_map(|&(sign, operator)| Some((operator, rest.strip_prefix(sign)?)));
        let (operator, after) = written.unwrap_or((Operator::Equal, rest));
        let (bound, after) = read_bound(operator, after)?;
        rest = after;
        match rest.strip_prefix('-').filter(|upper| written.is_none() && upper.starts_with(is_blank)) {
            Some(upper) => {
                let (upper, after) = read_bound(Operator::AtMost, upper)?;
                visit(Bound { operator: Operator::AtLeast, ..bound });
                visit(upper);
                rest = after;
            }
            None => visit(bound),
        }
        if rest.is_empty() {
            return Ok(());
        }
        rest = rest.strip_prefix(',').unwrap_or(rest);
    }
}

/// A version and the text after it, without the blanks around the version.
fn read_bound(operator: Operator, text: &str) -> Result<(Bound<'_>, &str), Error<'_>> {
    let text = text.trim_start_matches(is_blank);
    let (word, rest) = text.split_at(text.find(|c| c == ',' || is_blank(c)).unwrap_or(text.len()));
    if word.is_empty() {
        return Err(Error::Missing);
    }
    let (floor, given) = read_version(word, true).ok_or(Error::NotAVersion(word))?;
    Ok((Bound { operator, floor, given }, rest.trim_start_matches(is_blank)))
}

fn read_version(text: &str, allows_wildcards: bool) -> Option<(Version<'_>, usize)> {
    fn split_identifiers(text: &str, mark: char) -> Option<(&str, &str)> {
        let Some((before, identifiers)) = text.split_once(mark) else { return Some((text, "")) };
        let is_identifier = |id: &str| !id.is_empty() && id.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'-');
        identifiers.split('.').all(is_identifier).then_some((before, identifiers))
    }
    let is_number = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    let (text, _build) = split_identifiers(text.strip_prefix('v').unwrap_or(text), '+')?;
    let (core, prerelease) = split_identifiers(text, '-')?;
    if prerelease.split('.').any(|id| id.len() > 1 && id.starts_with('0') && is_number(id)) {
        return None;
    }
    let (mut numbers, mut given) = ([0; 3], 0);
    for (index, part) in core.split('.').enumerate() {
        let slot = numbers.get_mut(index)?;
        if allows_wildcards && matches!(part, "x" | "X" | "*") {
            continue;
        }
        if !is_number(part) {
            return None;
        }
        let number = part.parse().ok()?;
        if given == index {
            (*slot, given) = (number, given + 1);
        }
    }
    Some((Version { numbers, prerelease }, given))
}

#[cfg(test)]
mod tests;
