//! Git's rules for the name of a branch or a tag, those of `git check-ref-format`.

use crate::budget;

/// What no ref can have, as it reads after "no branch or tag has".
pub fn mistake(name: &str) -> Option<String> {
    budget::spend_on_parse(name);
    // Most names have no mark at all.
    if name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-') {
        return None;
    }
    if name.contains(|character: char| character == ' ' || character.is_ascii_control()) {
        return Some("white space in its name".to_owned());
    }
    let marks = ["~", "^", ":", "?", "*", "[", "\\", "..", "@{", "//", "/.", ".lock/"];
    if let Some(mark) = marks.into_iter().find(|mark| name.contains(mark)) {
        return Some(format!("`{mark}` in its name"));
    }
    if let Some(mark) = ["/", "."].into_iter().find(|mark| name.starts_with(mark)) {
        return Some(format!("a name that starts with `{mark}`"));
    }
    let mark = ["/", ".", ".lock"].into_iter().find(|mark| name.ends_with(mark))?;
    Some(format!("a name that ends with `{mark}`"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_those_that_git_takes() {
        for name in ["main", "feature/a.b", "v1.0+b", "a@b", "refs/pull/1/head", "café", "#1", "a.locked", "-a"] {
            assert_eq!(mistake(name), None, "{name}");
        }
        for name in ["a ", "a\n", "HEAD~1", "a^", "a:b", "a*", "a..b", "a@{1}", "/a", "a/", "a/.b", "a.", "a.lock"] {
            assert!(mistake(name).is_some(), "{name}");
        }
    }
}
