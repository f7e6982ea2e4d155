//! The languages of Argo CD Image Updater: images, tag filters, credentials and write-back.

pub mod credentials;
pub mod ecr;
mod reference;
pub mod tags;
pub mod write_back;

pub use reference::{Reference, is_tag};

use super::{comma_separated, cut};

/// One piece of an `image-list`: `[alias=]image[:constraint]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry<'t> {
    /// The whole piece, trimmed.
    pub text: &'t str,
    /// Blanks next to the `=` are kept here and in `image`, as 0.x keeps them. 1.x trims them.
    pub alias: &'t str,
    pub image: &'t str,
}

impl<'t> Entry<'t> {
    pub fn parse(text: &'t str) -> Self {
        let (alias, image) = cut(text, b'=').unwrap_or(("", text));
        Self { text, alias, image }
    }
}

/// The entries of an `image-list`. Every comma separates, even one inside a version range.
pub fn entries(list: &str) -> impl Iterator<Item = Entry<'_>> {
    comma_separated(list).map(Entry::parse)
}

#[cfg(test)]
mod tests;
