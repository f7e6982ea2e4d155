//! How a function is declared, and the state that it can use while it runs.

use std::any::Any;
use std::ops::RangeInclusive;

use regex::Regex;
use rustc_hash::FxHashMap;

use super::cost::Meter;
use super::{Error, Outcome, Value};
use crate::grammar::go_regex;

/// Gets the receiver, if any, and then the arguments. It costs one unit, or what it charges if that is more.
pub type Body = for<'a> fn(&mut Call<'a>, &[Value<'a>]) -> Outcome<'a>;

pub struct Function {
    pub name: &'static str,
    pub(super) is_method: bool,
    /// Without the receiver.
    pub(super) arity: RangeInclusive<usize>,
    pub(super) body: Body,
    pub(super) literal: Literal,
    /// What the body does with two strings, if that is a test for the price of one pass over the first.
    pub(super) test: Option<fn(&str, &str) -> bool>,
    pub(super) reads: &'static [&'static str],
}

/// What is done at load with an argument that is a literal.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Literal {
    Nothing,
    /// The second argument is compiled as a regex.
    Pattern,
    /// The function is tried on its only argument.
    Tried,
}

impl Function {
    /// `name(a, b)`. The name may have dots.
    pub const fn global(name: &'static str, arity: RangeInclusive<usize>, body: Body) -> Self {
        Self { name, is_method: false, arity, body, literal: Literal::Nothing, test: None, reads: &[""] }
    }

    /// `receiver.name(a, b)`.
    pub const fn method(name: &'static str, arity: RangeInclusive<usize>, body: Body) -> Self {
        Self { is_method: true, ..Self::global(name, arity, body) }
    }

    /// Promises that only these pointers below the first argument are read.
    pub const fn reading(self, reads: &'static [&'static str]) -> Self {
        Self { reads, ..self }
    }

    pub(super) const fn with_test(self, test: fn(&str, &str) -> bool) -> Self {
        Self { test: Some(test), ..self }
    }

    pub(super) const fn with_literal(self, literal: Literal) -> Self {
        Self { literal, ..self }
    }
}

/// Patterns that are no literals are kept for one activation, up to this many.
const MAX_KEPT_PATTERNS: usize = 256;

/// Compiling is free on the API server, but slow enough here to need a price. Most patterns are small.
const SMALL_PATTERN_BYTES: usize = 64 << 10;
const SMALL_PATTERN_COST: usize = 500;
const LARGE_PATTERN_COST: usize = 100_000;

#[derive(Default)]
pub struct Call<'a> {
    pub meter: Meter,
    pub(super) hosts: [Option<&'a dyn Any>; 3],
    pub(super) literal_pattern: Option<&'a Regex>,
    patterns: FxHashMap<Box<str>, Regex>,
}

impl<'a> Call<'a> {
    /// What [`Activation::with_host`](super::Activation::with_host) was given of this type.
    pub fn host<T: Any>(&self) -> Option<&'a T> {
        self.hosts.iter().flatten().find_map(|host| host.downcast_ref())
    }

    pub(super) fn with_regex<T>(
        &mut self,
        pattern: &str,
        work: impl FnOnce(&Regex, &mut Meter) -> T,
    ) -> Result<T, Error> {
        if let Some(regex) = self.literal_pattern.or_else(|| self.patterns.get(pattern)) {
            return Ok(work(regex, &mut self.meter));
        }
        self.meter.charge(SMALL_PATTERN_COST + pattern.len())?;
        let mut compiled = go_regex::compile_within(pattern, SMALL_PATTERN_BYTES);
        if matches!(compiled, Err(go_regex::Error::TooLarge)) {
            self.meter.charge(LARGE_PATTERN_COST)?;
            compiled = go_regex::compile(pattern);
        }
        let regex = compiled.map_err(|error| Error::new(format!("error parsing regexp: {error}")))?;
        let result = work(&regex, &mut self.meter);
        if self.patterns.len() < MAX_KEPT_PATTERNS {
            self.patterns.insert(pattern.into(), regex);
        }
        Ok(result)
    }
}
