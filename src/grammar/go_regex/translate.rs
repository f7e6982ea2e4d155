//! Groups, flags and repetition. Flags are resolved here, so the output never depends on their scope.

use std::fmt::Write;

use super::Error;
use super::class::{self, Cursor};
use crate::budget;

/// One byte can stand for a whole class of characters.
const UNITS_PER_BYTE: usize = 200;

const MAX_REPEAT: u32 = 1000;
const MAX_NESTING: usize = 1000;

#[derive(Clone, Copy, Default)]
struct Flags {
    ignore_case: bool,
    multi_line: bool,
    dot_matches_newline: bool,
    ungreedy: bool,
}

#[derive(Clone, Copy, Default)]
struct Group {
    flags: Flags,
    /// The most copies that counted repetitions make of anything in the group. Go limits that product.
    copies: u32,
}

struct Translator<'p> {
    cursor: Cursor<'p>,
    output: String,
    group: Group,
    outer: Vec<Group>,
    /// The copies in what a repetition would apply to, if there is such a thing.
    operand: Option<u32>,
}

pub fn translate(pattern: &str) -> Result<String, Error> {
    budget::spend(UNITS_PER_BYTE * pattern.len());
    let mut translator = Translator {
        cursor: Cursor::new(pattern),
        output: String::with_capacity(pattern.len() * 2 + 16),
        group: Group::default(),
        outer: Vec::new(),
        operand: None,
    };
    let mut last_repetition = None;
    loop {
        let start = translator.cursor.rest;
        if let Some(counts) = repetition(&mut translator.cursor) {
            translator.repeat(counts, start, last_repetition.replace(start))?;
        } else if let Some(character) = translator.cursor.take() {
            last_repetition = None;
            translator.token(character, start, pattern)?;
        } else if translator.outer.is_empty() {
            return Ok(translator.output);
        } else {
            return Err(Error::syntax("missing closing )", pattern));
        }
    }
}

/// The least and the most of a repetition. Braces that spell none are ordinary characters.
fn repetition(cursor: &mut Cursor<'_>) -> Option<(u32, Option<u32>)> {
    let mut ahead = *cursor;
    let counts = match ahead.take()? {
        '*' => (0, None),
        '+' => (1, None),
        '?' => (0, Some(1)),
        '{' => {
            let least = count(&mut ahead)?;
            let most = match ahead.eat(",") {
                false => Some(least),
                true if ahead.rest.starts_with('}') => None,
                true => Some(count(&mut ahead)?),
            };
            ahead.eat("}").then_some((least, most))?
        }
        _ => return None,
    };
    *cursor = ahead;
    Some(counts)
}

fn count(cursor: &mut Cursor<'_>) -> Option<u32> {
    let digits = cursor.take_while(|character| character.is_ascii_digit());
    (digits == "0" || digits.starts_with(|first| first != '0')).then(|| digits.parse().unwrap_or(u32::MAX))
}

impl<'p> Translator<'p> {
    fn repeat(&mut self, counts: (u32, Option<u32>), start: &'p str, previous: Option<&'p str>) -> Result<(), Error> {
        let (least, most) = counts;
        let factor = most.unwrap_or(least);
        if factor > MAX_REPEAT || least > factor {
            return Err(self.cursor.error("invalid repeat count", start));
        }
        let is_lazy = self.cursor.eat("?") != self.group.flags.ungreedy;
        if let Some(previous) = previous {
            return Err(self.cursor.error("invalid nested repetition operator", previous));
        }
        let operand =
            self.operand.ok_or_else(|| self.cursor.error("missing argument to repetition operator", start))?;
        let copies = if most == Some(0) { 1 } else { operand * factor.max(1) };
        if copies > MAX_REPEAT {
            return Err(self.cursor.error("invalid repeat count", start));
        }
        self.operand = Some(copies);
        let laziness = if is_lazy { "?" } else { "" };
        // Writing to a string cannot fail.
        let _ = match most {
            Some(most) => write!(self.output, "{{{least},{most}}}{laziness}"),
            None => write!(self.output, "{{{least},}}{laziness}"),
        };
        Ok(())
    }

    fn token(&mut self, character: char, start: &'p str, pattern: &str) -> Result<(), Error> {
        let flags = self.group.flags;
        match character {
            '(' => self.open(start)?,
            ')' => {
                self.set_operand(None);
                let outer = self.outer.pop().ok_or_else(|| Error::syntax("unexpected )", pattern))?;
                self.operand = Some(std::mem::replace(&mut self.group, outer).copies.max(1));
                self.output.push(')');
            }
            '|' => {
                self.set_operand(None);
                self.output.push('|');
            }
            '^' => self.atom(if flags.multi_line { "(?m:^)" } else { "^" }),
            '$' => self.atom(if flags.multi_line { "(?m:$)" } else { "$" }),
            '.' => self.atom(if flags.dot_matches_newline { "(?s:.)" } else { "." }),
            '[' => {
                let class = class::bracketed(&mut self.cursor, start)?;
                self.atom(&class);
            }
            '\\' => self.escape(start)?,
            literal => self.literal(literal),
        }
        Ok(())
    }

    fn escape(&mut self, start: &'p str) -> Result<(), Error> {
        for (letter, assertion) in [("A", "^"), ("z", "$"), ("b", r"(?-u:\b)"), ("B", r"(?-u:\B)")] {
            if self.cursor.eat(letter) {
                self.atom(assertion);
                return Ok(());
            }
        }
        if self.cursor.eat("Q") {
            let (quoted, rest) = self.cursor.rest.split_once(r"\E").unwrap_or((self.cursor.rest, ""));
            self.cursor.rest = rest;
            quoted.chars().for_each(|character| self.literal(character));
        } else if let Some(class) = class::named(&mut self.cursor, start)? {
            self.atom(&class);
        } else {
            let code = class::escaped(&mut self.cursor, start)?;
            self.atom(&format!("[{}]", class::range(code, code)));
        }
        Ok(())
    }

    fn open(&mut self, start: &'p str) -> Result<(), Error> {
        let mut flags = self.group.flags;
        let mut opening = "(";
        if self.cursor.eat("?P<") || self.cursor.eat("?<") {
            let name = self.cursor.take_while(|character| character != '>');
            let is_word = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
            if !self.cursor.eat(">") || name.is_empty() || !is_word {
                return Err(self.cursor.error("invalid named capture", start));
            }
        } else if self.cursor.eat("?") {
            if self.read_flags(&mut flags, start)? == ')' {
                self.group.flags = flags;
                return Ok(());
            }
            opening = "(?:";
        }
        if self.outer.len() >= MAX_NESTING {
            return Err(self.cursor.error("expression nests too deeply", start));
        }
        self.set_operand(None);
        self.outer.push(std::mem::replace(&mut self.group, Group { flags, copies: 0 }));
        self.output.push_str(opening);
        Ok(())
    }

    /// Returns the `:` or `)` that ends them.
    fn read_flags(&mut self, flags: &mut Flags, start: &'p str) -> Result<char, Error> {
        let (mut setting, mut previous) = (true, None);
        loop {
            let character = self.cursor.take();
            match character {
                Some('i') => flags.ignore_case = setting,
                Some('m') => flags.multi_line = setting,
                Some('s') => flags.dot_matches_newline = setting,
                Some('U') => flags.ungreedy = setting,
                Some('-') if setting => setting = false,
                Some(end @ (':' | ')')) if previous != Some('-') => return Ok(end),
                _ => return Err(self.cursor.error("invalid or unsupported Perl syntax", start)),
            }
            previous = character;
        }
    }

    fn literal(&mut self, character: char) {
        let mut buffer = [0; 4];
        let text = character.encode_utf8(&mut buffer);
        // Outside a class, `-` is no operator.
        let is_operator = character != '-' && regex_syntax::is_meta_character(character);
        if is_operator { self.atom(&["\\", text].concat()) } else { self.atom(text) }
    }

    fn atom(&mut self, spelling: &str) {
        self.set_operand(Some(1));
        if self.group.flags.ignore_case {
            self.output.extend(["(?i:", spelling, ")"]);
        } else {
            self.output.push_str(spelling);
        }
    }

    fn set_operand(&mut self, operand: Option<u32>) {
        let finished = std::mem::replace(&mut self.operand, operand);
        self.group.copies = self.group.copies.max(finished.unwrap_or_default());
    }
}
