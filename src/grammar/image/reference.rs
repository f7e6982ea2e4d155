//! An image reference. Image Updater tries the registry's own strict grammar, and falls back on one that takes anything.

use crate::budget;
use crate::grammar::cut;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Reference<'t> {
    /// Empty for Docker Hub, unless the reference spells `docker.io`.
    pub registry: &'t str,
    pub name: &'t str,
    /// A tag, or in an image list whatever stands in its place. Empty if there is none.
    pub tag: &'t str,
    pub digest: &'t str,
    /// The strict grammar dropped `library/` from the front of the name.
    pub lost_library: bool,
    /// A registry could hold a repository of this name.
    pub is_name_valid: bool,
}

impl<'t> Reference<'t> {
    pub fn parse(text: &'t str) -> Self {
        budget::spend_on_parse(text);
        Self::strict(text).unwrap_or_else(|| Self::loose(text))
    }

    /// What a container runtime accepts.
    pub fn strict(text: &'t str) -> Option<Self> {
        let (rest, digest) = cut(text, b'@').map_or((text, None), |(rest, digest)| (rest, Some(digest)));
        let (rest, tag) = split_tag(rest);
        if !(tag.is_none_or(is_tag) && digest.is_none_or(is_digest)) {
            return None;
        }
        let names_a_host = |first: &str| {
            first.contains(['.', ':']) || first == "localhost" || first.bytes().any(|byte| byte.is_ascii_uppercase())
        };
        let (host, path) = cut(rest, b'/').filter(|(first, _)| names_a_host(first)).unwrap_or(("", rest));
        if !((host.is_empty() || is_host(host)) && is_path(path)) {
            return None;
        }
        let short = if host.is_empty() { None } else { path.strip_prefix("library/") };
        Some(Self {
            registry: if host == "index.docker.io" { "" } else { host },
            name: short.unwrap_or(path),
            tag: tag.unwrap_or_default(),
            digest: digest.unwrap_or_default(),
            lost_library: short.is_some(),
            is_name_valid: true,
        })
    }

    /// The image that an item of `kustomize.images` leads to: `[old=]name[:tag][@digest]`, where an empty name leaves
    /// the old one. None for the name `*`, which keeps the one that the kustomization chose.
    pub fn of_kustomize(text: &'t str) -> Option<Self> {
        let (old, new) = text.split_once('=').unwrap_or(("", text));
        let (rest, digest) = new.split_once('@').unwrap_or((new, ""));
        let (name, tag) = split_tag(rest);
        let name = if name.is_empty() { old } else { name };
        (name != "*").then(|| Self { tag: tag.unwrap_or_default(), digest, ..Self::parse(name) })
    }

    fn loose(text: &'t str) -> Self {
        let (registry, rest) = cut(text, b'/').filter(|(first, _)| first.contains('.')).unwrap_or(("", text));
        let (name, tag, digest) = match cut(rest, b'@') {
            Some((rest, digest)) => {
                let (name, tag) = split_tag(rest);
                (name, tag.unwrap_or_default(), digest)
            }
            None => cut(rest, b':').map_or((rest, "", ""), |(name, tag)| (name, tag, "")),
        };
        let is_name_valid = (registry.is_empty() || is_host(registry)) && is_path(name);
        Self { registry, name, tag, digest, lost_library: false, is_name_valid }
    }

    /// The registry and the name, without tag or digest.
    pub fn repository(&self) -> String {
        if self.registry.is_empty() { self.name.to_owned() } else { format!("{}/{}", self.registry, self.name) }
    }
}

fn split_tag(text: &str) -> (&str, Option<&str>) {
    let last_mark = text.bytes().rposition(|byte| matches!(byte, b':' | b'/'));
    let split = last_mark.and_then(|at| text.get(..at).zip(text.get(at..)?.strip_prefix(':')));
    split.map_or((text, None), |(rest, tag)| (rest, Some(tag)))
}

/// Whether a registry could hold this tag.
pub fn is_tag(text: &str) -> bool {
    (1..=128).contains(&text.len())
        && !text.starts_with(['.', '-'])
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'-'))
}

fn is_digest(text: &str) -> bool {
    let Some((algorithm, hex)) = text.split_once(':') else { return false };
    matches!((algorithm, hex.len()), ("sha256", 64) | ("sha384", 96) | ("sha512", 128))
        && hex.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

fn is_host(text: &str) -> bool {
    let before_port = text.trim_end_matches(|character: char| character.is_ascii_digit());
    let name = before_port.strip_suffix(':').filter(|_| before_port.len() < text.len()).unwrap_or(text);
    if let Some(address) = name.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        return !address.is_empty() && address.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b':');
    }
    // A label starts and ends with a letter or a digit. With no short circuit, many bytes are tested at a step.
    let may_follow = |before: u8, byte: u8| {
        let (is_hyphen, is_dot) = ((byte == b'-') & (before != b'.'), (byte == b'.') & before.is_ascii_alphanumeric());
        byte.is_ascii_alphanumeric() | is_hyphen | is_dot
    };
    let Some((first, rest)) = name.as_bytes().split_first() else { return false };
    first.is_ascii_alphanumeric()
        && rest.last().is_none_or(u8::is_ascii_alphanumeric)
        && name.as_bytes().iter().zip(rest).fold(true, |all, (&before, &byte)| all & may_follow(before, byte))
}

fn is_path(text: &str) -> bool {
    let is_word = |byte: &u8| byte.is_ascii_lowercase() || byte.is_ascii_digit();
    let is_separator = |run: &[u8]| matches!(run, b"." | b"_" | b"__") || run.iter().all(|&byte| byte == b'-');
    text.as_bytes().split(|&byte| byte == b'/').all(|component| {
        component.first().is_some_and(is_word)
            && component.last().is_some_and(is_word)
            && (component.iter().all(is_word) || component.split(is_word).all(is_separator))
    })
}
