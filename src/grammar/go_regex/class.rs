//! Character classes and escapes.

use super::Error;

const BAD_RANGE: &str = "invalid character class range";
const POSIX_CLASSES: &str = "alnum alpha ascii blank cntrl digit graph lower print punct space upper word xdigit";
const CATEGORIES: &str =
    "Any C Cc Cf Co L Ll Lm Lo Lt Lu M Mc Me Mn N Nd Nl No P Pc Pd Pe Pf Pi Po Ps S Sc Sk Sm So Z Zl Zp Zs";
const NOTHING: &str = r"\P{Any}";

/// What is left of a pattern.
#[derive(Clone, Copy)]
pub struct Cursor<'p> {
    pub rest: &'p str,
    /// A search for `:]` has failed, so no later one need be made.
    lacks_posix_end: bool,
}

impl<'p> Cursor<'p> {
    pub fn new(pattern: &'p str) -> Self {
        Self { rest: pattern, lacks_posix_end: false }
    }

    pub fn take(&mut self) -> Option<char> {
        let mut characters = self.rest.chars();
        let character = characters.next()?;
        self.rest = characters.as_str();
        Some(character)
    }

    pub fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    pub fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'p str {
        let start = self.rest;
        self.rest = start.trim_start_matches(wanted);
        self.since(start)
    }

    fn since(&self, start: &'p str) -> &'p str {
        start.get(..start.len() - self.rest.len()).unwrap_or_default()
    }

    /// An error about all that was read since `start`.
    pub fn error(&self, cause: &'static str, start: &'p str) -> Error {
        Error::syntax(cause, self.since(start))
    }
}

/// A class whose `[` has been read.
pub fn bracketed<'p>(cursor: &mut Cursor<'p>, start: &'p str) -> Result<String, Error> {
    let mut class = String::with_capacity(32) + if cursor.eat("^") { "[^" } else { "[" };
    loop {
        class.push_str(&member(cursor, start)?);
        if cursor.eat("]") {
            return Ok(class + "]");
        }
    }
}

fn member<'p>(cursor: &mut Cursor<'p>, class_start: &'p str) -> Result<String, Error> {
    let start = cursor.rest;
    if !cursor.lacks_posix_end
        && let Some(after) = start.strip_prefix("[:")
    {
        if let Some((name, rest)) = after.split_once(":]") {
            cursor.rest = rest;
            let is_known = POSIX_CLASSES.split(' ').any(|known| known == name.strip_prefix('^').unwrap_or(name));
            return if is_known { Ok(format!("[:{name}:]")) } else { Err(cursor.error(BAD_RANGE, start)) };
        }
        cursor.lacks_posix_end = true;
    }
    if cursor.eat("\\") {
        if let Some(class) = named(cursor, start)? {
            return Ok(class);
        }
        cursor.rest = start;
    }
    let low = single(cursor, class_start)?;
    let is_range = cursor.rest.len() > 1 && !cursor.rest.starts_with("-]") && cursor.eat("-");
    let high = if is_range { single(cursor, class_start)? } else { low };
    if high < low { Err(cursor.error(BAD_RANGE, start)) } else { Ok(range(low, high)) }
}

fn single<'p>(cursor: &mut Cursor<'p>, class_start: &'p str) -> Result<u32, Error> {
    let start = cursor.rest;
    match cursor.take() {
        None => Err(Error::syntax("missing closing ]", class_start)),
        Some('\\') => escaped(cursor, start),
        Some(character) => Ok(character.into()),
    }
}

/// A member of a class. Surrogates, which Go allows and no text holds, are left out.
pub fn range(low: u32, high: u32) -> String {
    let low = if char::from_u32(low).is_none() { 0xE000 } else { low };
    let high = if char::from_u32(high).is_none() { 0xD7FF } else { high };
    match [low, high].map(|code| char::from_u32(code).filter(char::is_ascii_alphanumeric)) {
        _ if low > high => NOTHING.to_owned(),
        [Some(low), Some(high)] => String::from_iter([low, '-', high]),
        _ => format!(r"\x{{{low:x}}}-\x{{{high:x}}}"),
    }
}

/// `\d`, `\p{Greek}` and their like, once the backslash has been read.
pub fn named<'p>(cursor: &mut Cursor<'p>, start: &'p str) -> Result<Option<String>, Error> {
    let Some(letter) = cursor.rest.chars().next().filter(|&letter| "dDsSwWpP".contains(letter)) else {
        return Ok(None);
    };
    cursor.take();
    let mut is_negated = letter.is_ascii_uppercase();
    let members = match letter.to_ascii_lowercase() {
        'd' => "0-9".to_owned(),
        's' => r"\t\n\f\r ".to_owned(),
        'w' => "0-9A-Za-z_".to_owned(),
        _ => {
            let name = if cursor.eat("{") {
                is_negated ^= cursor.eat("^");
                let name = cursor.take_while(|character| character != '}');
                cursor.eat("}").then_some(name)
            } else {
                let before = cursor.rest;
                cursor.take().map(|_| cursor.since(before))
            };
            name.and_then(unicode).ok_or_else(|| cursor.error(BAD_RANGE, start))?
        }
    };
    Ok(Some(format!("[{}{members}]", if is_negated { "^" } else { "" })))
}

fn unicode(name: &str) -> Option<String> {
    if CATEGORIES.split(' ').any(|category| category == name) {
        return Some(format!(r"\p{{{name}}}"));
    }
    if name == "Cs" {
        return Some(NOTHING.to_owned());
    }
    let is_spelt_as_in_go = name.starts_with(|first: char| first.is_ascii_uppercase())
        && name.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_');
    Some(format!(r"\p{{sc={name}}}")).filter(|script| is_spelt_as_in_go && regex_syntax::parse(script).is_ok())
}

/// The code point of an escape whose backslash has been read.
pub fn escaped<'p>(cursor: &mut Cursor<'p>, start: &'p str) -> Result<u32, Error> {
    let next_octal = |cursor: &Cursor<'_>| cursor.rest.chars().next()?.to_digit(8);
    let code = match cursor.take().ok_or_else(|| Error::syntax("trailing backslash at end of expression", ""))? {
        // A lone digit other than 0 would be a back-reference.
        first @ '0'..='7' if first == '0' || next_octal(cursor).is_some() => {
            let mut code = first.to_digit(8).unwrap_or_default();
            for _ in 0..2 {
                if let Some(digit) = next_octal(cursor) {
                    code = code * 8 + digit;
                    cursor.take();
                }
            }
            Some(code)
        }
        'x' if cursor.eat("{") => {
            let code = u32::from_str_radix(cursor.take_while(|digit| digit.is_ascii_hexdigit()), 16).ok();
            code.filter(|&code| cursor.take() == Some('}') && code <= char::MAX.into())
        }
        'x' => {
            let mut digit = || cursor.take()?.to_digit(16);
            digit().zip(digit()).map(|(high, low)| high * 16 + low)
        }
        'a' => Some(7),
        'f' => Some(12),
        'n' => Some(10),
        'r' => Some(13),
        't' => Some(9),
        'v' => Some(11),
        other => (other.is_ascii() && !other.is_ascii_alphanumeric()).then_some(other.into()),
    };
    code.ok_or_else(|| cursor.error("invalid escape sequence", start))
}
