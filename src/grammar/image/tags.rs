//! How Image Updater chooses among tags: strategies, `allow-tags`, and the globs of `ignore-tags`.

use crate::budget;
use crate::grammar::cut;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Strategy {
    #[default]
    Semver,
    NewestBuild,
    Alphabetical,
    Digest,
}

impl Strategy {
    pub const ALL: [Self; 4] = [Self::Semver, Self::NewestBuild, Self::Alphabetical, Self::Digest];

    pub fn name(self) -> &'static str {
        match self {
            Self::Semver => "semver",
            Self::NewestBuild => "newest-build",
            Self::Alphabetical => "alphabetical",
            Self::Digest => "digest",
        }
    }

    /// A present or a deprecated name, in any letter case.
    pub fn parse(text: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|known| known.name().eq_ignore_ascii_case(text)).or_else(|| Self::renamed(text))
    }

    /// The strategy that a deprecated name stands for.
    pub fn renamed(text: &str) -> Option<Self> {
        let old_names = [("latest", Self::NewestBuild), ("name", Self::Alphabetical)];
        old_names.into_iter().find(|(old, _)| old.eq_ignore_ascii_case(text)).map(|(_, strategy)| strategy)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AllowTags<'t> {
    Any,
    /// An unanchored Go regular expression.
    Regexp(&'t str),
}

impl<'t> AllowTags<'t> {
    /// None for a value that Image Updater cannot read, and that then allows no tag.
    pub fn parse(text: &'t str) -> Option<Self> {
        match cut(text, b':') {
            None if text.is_empty() || text.eq_ignore_ascii_case("any") => Some(Self::Any),
            Some((word, pattern)) if word.eq_ignore_ascii_case("regexp") => Some(Self::Regexp(pattern)),
            _ => None,
        }
    }
}

/// A pattern of Go's `filepath.Match`, for tags and for names of Applications. Neither holds a `/`.
#[derive(Clone, Copy, Debug)]
pub struct Glob<'t>(&'t str);

/// No tag and no Kubernetes name is longer. It bounds the work of matching.
const LONGEST_NAME: usize = 253;

impl<'t> Glob<'t> {
    /// None if the pattern is malformed.
    pub fn parse(pattern: &'t str) -> Option<Self> {
        budget::spend_on_parse(pattern);
        let mut rest = pattern;
        while !rest.is_empty() {
            rest = step(rest, ' ')?.1;
        }
        Some(Self(pattern))
    }

    pub fn is_literal(self) -> bool {
        !self.0.contains(['*', '?', '[', '\\'])
    }

    pub fn matches(self, name: &str) -> bool {
        let (mut pattern, mut rest) = (self.0, name.chars());
        let mut last_star = None;
        while name.len() <= LONGEST_NAME {
            if pattern.starts_with('*') {
                pattern = pattern.trim_start_matches('*');
                last_star = Some((pattern, rest.clone()));
            }
            let Some(character) = rest.next() else { return pattern.is_empty() };
            budget::spend_on_search(pattern);
            match (step(pattern, character), &mut last_star) {
                (Some((true, after)), _) => pattern = after,
                (_, Some((after_star, swallowed))) => {
                    swallowed.next();
                    (pattern, rest) = (*after_star, swallowed.clone());
                }
                (_, None) => break,
            }
        }
        false
    }
}

/// Whether the pattern's first element takes `character`, and the pattern after that element.
fn step(pattern: &str, character: char) -> Option<(bool, &str)> {
    let mut rest = pattern.chars();
    let takes = match rest.next()? {
        '?' => true,
        '\\' => rest.next()? == character,
        '[' => return class(rest.as_str(), character),
        literal => literal == character,
    };
    Some((takes, rest.as_str()))
}

fn class(pattern: &str, character: char) -> Option<(bool, &str)> {
    fn member(text: &str) -> Option<(char, &str)> {
        let mut rest = text.chars();
        let first = rest.next().filter(|first| !matches!(first, '-' | ']'))?;
        Some((if first == '\\' { rest.next()? } else { first }, rest.as_str()))
    }
    let is_negated = pattern.starts_with('^');
    let mut rest = pattern.strip_prefix('^').unwrap_or(pattern);
    let mut is_inside = false;
    loop {
        let (low, after) = member(rest)?;
        let (high, after) = after.strip_prefix('-').map_or(Some((low, after)), member)?;
        is_inside |= (low..=high).contains(&character);
        if let Some(after) = after.strip_prefix(']') {
            return Some((is_inside != is_negated, after));
        }
        rest = after;
    }
}
