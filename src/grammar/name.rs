//! Kubernetes' rules for names, and for the keys and values of labels.

use super::all_bytes;

pub const LONGEST_LABEL: usize = 63;
pub const LONGEST_NAME: usize = 253;

/// The name of a namespace.
pub fn is_dns_label(text: &str) -> bool {
    text.len() <= LONGEST_LABEL && is_dns_part(text)
}

/// The name of most objects.
pub fn is_subdomain(text: &str) -> bool {
    text.len() <= LONGEST_NAME && text.split('.').all(is_dns_part)
}

/// Only letters, digits and `-_./`, and one of the first two at its end. No URL or tool reads more into such a path.
pub fn is_plain_path(text: &str) -> bool {
    all_bytes(text, |byte| byte.is_ascii_alphanumeric() | matches!(byte, b'-' | b'_' | b'.' | b'/'))
        && text.bytes().next_back().is_some_and(|last| last.is_ascii_alphanumeric())
}

fn is_dns_part(text: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    !text.is_empty() && text.bytes().all(is_allowed) && !text.starts_with('-') && !text.ends_with('-')
}

pub fn is_label_value(text: &str) -> bool {
    text.len() <= LONGEST_LABEL
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'.'))
        && text.trim_matches(['-', '_', '.']) == text
}

/// The key of a label, or in lower case that of an annotation.
pub fn is_qualified(text: &str) -> bool {
    let (prefix, name) = text.split_once('/').map_or((None, text), |(prefix, name)| (Some(prefix), name));
    prefix.is_none_or(is_subdomain) && !name.is_empty() && is_label_value(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_rule_is_narrower_than_the_next() {
        let long = "a".repeat(64);
        // A DNS label, a subdomain, a label's value, a label's key.
        for (text, expected) in [
            ("a-1", [true, true, true, true]),
            ("a.b", [false, true, true, true]),
            ("A_b", [false, false, true, true]),
            ("a.io/B", [false, false, false, true]),
            ("", [false, false, true, false]),
            (&long, [false, true, false, false]),
            ("a/b/c", [false; 4]),
            ("-a", [false; 4]),
        ] {
            assert_eq!(
                [is_dns_label, is_subdomain, is_label_value, is_qualified].map(|rule| rule(text)),
                expected,
                "{text}"
            );
        }
    }
}
