//! The controllers' little languages, as pure parsers that follow their Go originals.

mod answer;
pub mod arn;
pub mod cron;
pub mod git_paths;
pub mod git_ref;
pub mod git_url;
pub mod glob;
pub mod go;
pub mod go_regex;
pub mod go_url;
pub mod helm_set;
pub mod image;
pub mod jq;
pub mod name;
pub mod pattern;
pub mod placeholder;
pub mod remote;
pub mod version_range;

pub use answer::Answer;

/// The trimmed items of a list, without the empty ones.
pub fn comma_separated(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(str::trim).filter(|item| !item.is_empty())
}

/// `all` for a test that nearly always holds. It does not stop early, and so takes many bytes at a step.
#[inline]
pub fn all_bytes(text: &str, test: impl Fn(u8) -> bool) -> bool {
    text.bytes().fold(true, |all, byte| all & test(byte))
}

/// `split_once` for an ASCII mark. It is quicker on a short text, so what runs on every request uses it.
#[inline]
pub fn cut(text: &str, mark: u8) -> Option<(&str, &str)> {
    let (before, from_mark) = text.split_at_checked(memchr::memchr(mark, text.as_bytes())?)?;
    Some((before, from_mark.get(1..)?))
}
