//! Strings, borrowed wherever they can be.

use std::ops::Deref;
use std::rc::Rc;

use super::Value;
use crate::document::Node;

#[derive(Clone)]
pub enum Text<'a> {
    Borrowed(&'a str),
    Node(Node<'a>),
    /// The key under which the node stands.
    Key(Node<'a>),
    Shared(Rc<str>),
}

impl<'a> Text<'a> {
    /// The text, borrowed from the inputs. None for a string that evaluation built.
    #[inline]
    pub fn borrowed(&self) -> Option<&'a str> {
        match self {
            Self::Borrowed(text) => Some(text),
            Self::Node(node) => node.as_str(),
            Self::Key(node) => Some(node.key()),
            Self::Shared(_) => None,
        }
    }

    /// The same text without its place in a document. It is quicker to read many times.
    pub fn placeless(&self) -> Self {
        self.borrowed().map_or_else(|| self.clone(), Self::Borrowed)
    }

    /// Makes a value of `part`, a slice of this text, without copying if it can.
    #[inline]
    pub fn part(&self, part: &str) -> Value<'a> {
        let kept = self.borrowed().and_then(|whole| {
            let start = part.as_ptr().addr().checked_sub(whole.as_ptr().addr())?;
            whole.get(start..start + part.len())
        });
        Value::String(kept.map_or_else(|| Self::Shared(part.into()), Self::Borrowed))
    }
}

impl Deref for Text<'_> {
    type Target = str;

    #[inline(always)]
    fn deref(&self) -> &str {
        match self {
            Self::Borrowed(text) => text,
            Self::Shared(text) => text,
            _ => self.borrowed().unwrap_or_default(),
        }
    }
}
