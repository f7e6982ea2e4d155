//! Version 2 of cel-go's string extensions. Positions count code points.

use crate::cel::cost::scan;
use crate::cel::{Call, Error, Function, List, Outcome, Value};

pub const FUNCTIONS: &[Function] = &[
    Function::method("charAt", 1..=1, char_at),
    Function::method("indexOf", 1..=2, index_of),
    Function::method("lastIndexOf", 1..=2, last_index_of),
    Function::method("lowerAscii", 0..=0, |call, arguments| Ok(call.scanned(arguments)?.to_ascii_lowercase().into())),
    Function::method("upperAscii", 0..=0, |call, arguments| Ok(call.scanned(arguments)?.to_ascii_uppercase().into())),
    Function::method("replace", 2..=3, replace),
    Function::method("split", 1..=2, split),
    Function::method("substring", 1..=2, substring),
    Function::method("trim", 0..=0, trim),
    Function::method("join", 0..=1, join),
    Function::global("strings.quote", 1..=1, quote),
];

/// The byte at which a code point starts. The end of the text counts as one.
fn offset(text: &str, position: i64) -> Option<usize> {
    text.char_indices().map(|(offset, _)| offset).chain([text.len()]).nth(usize::try_from(position).ok()?)
}

fn position<'a>(text: &str, offset: Option<usize>) -> Value<'a> {
    Value::Int(offset.and_then(|offset| text.get(..offset)).map_or(-1, |before| before.chars().count() as i64))
}

fn out_of_range(position: i64) -> Error {
    Error::new(format!("index out of range: {position}"))
}

/// The last, optional argument that counts something. A negative one means no limit.
fn limit(rest: &[Value<'_>]) -> Result<usize, Error> {
    match rest {
        [] => Ok(usize::MAX),
        [Value::Int(limit)] => Ok(usize::try_from(*limit).unwrap_or(usize::MAX)),
        _ => Err(Error::wrong_arguments()),
    }
}

fn char_at<'a>(call: &mut Call<'a>, arguments: &[Value<'a>]) -> Outcome<'a> {
    let [Value::String(text), Value::Int(position)] = arguments else { return Err(Error::wrong_arguments()) };
    call.meter.visit(text.len().min(*position as usize) / 16)?;
    let rest = offset(text, *position).and_then(|start| text.get(start..)).ok_or_else(|| out_of_range(*position))?;
    Ok(text.part(rest.get(..rest.ceil_char_boundary(1)).unwrap_or_default()))
}

/// The text, what is sought in it, and the position given, if any. The empty string is found at any position.
fn search<'v>(call: &mut Call<'_>, arguments: &'v [Value<'_>]) -> Result<(&'v str, &'v str, Option<i64>), Error> {
    let (sought, from) = match arguments {
        [Value::String(_), Value::String(sought)] => (sought, None),
        [Value::String(_), Value::String(sought), Value::Int(from)] if *from >= 0 || sought.is_empty() => {
            (sought, Some(*from))
        }
        [Value::String(_), Value::String(_), Value::Int(from)] => return Err(out_of_range(*from)),
        _ => return Err(Error::wrong_arguments()),
    };
    call.meter.read(sought.len())?;
    Ok((call.scanned(arguments)?, sought, from))
}

fn index_of<'a>(call: &mut Call<'a>, arguments: &[Value<'a>]) -> Outcome<'a> {
    Ok(match search(call, arguments)? {
        (_, "", Some(from)) => Value::Int(from),
        (text, sought, from) => {
            let start = offset(text, from.unwrap_or_default());
            position(text, start.and_then(|start| Some(start + text.get(start..)?.find(sought)?)))
        }
    })
}

fn last_index_of<'a>(call: &mut Call<'a>, arguments: &[Value<'a>]) -> Outcome<'a> {
    Ok(match search(call, arguments)? {
        (_, "", Some(from)) => Value::Int(from),
        (text, sought, None) => position(text, text.rfind(sought)),
        (text, sought, Some(from)) => {
            let start = offset(text, from).filter(|start| *start < text.len());
            let reach = start.and_then(|start| text.get(..text.floor_char_boundary(start + sought.len())));
            position(text, reach.and_then(|reach| reach.rfind(sought)))
        }
    })
}

fn replace<'a>(call: &mut Call<'a>, arguments: &[Value<'a>]) -> Outcome<'a> {
    let [Value::String(text), Value::String(old), Value::String(new), rest @ ..] = arguments else {
        return Err(Error::wrong_arguments());
    };
    let limit = limit(rest)?;
    call.meter.charge(scan(2 * text.len()))?;
    call.meter.read(old.len())?;
    let count = text.matches(&**old).take(limit).count();
    call.meter.reserve_bytes(count.saturating_mul(new.len().saturating_sub(old.len())))?;
    Ok(if count == 0 { text.part(text) } else { text.replacen(&**old, new, count).into() })
}

fn split<'a>(call: &mut Call<'a>, arguments: &[Value<'a>]) -> Outcome<'a> {
    let [Value::String(text), Value::String(separator), rest @ ..] = arguments else {
        return Err(Error::wrong_arguments());
    };
    let text = text.placeless();
    let (limit, whole, separator) = (limit(rest)?, &*text, &**separator);
    call.meter.charge(scan(2 * whole.len()))?;
    call.meter.read(separator.len())?;
    if let (Some(whole), &[byte], usize::MAX) = (text.borrowed(), separator.as_bytes(), limit)
        && let Some(list) = List::split(whole, byte)
    {
        call.meter.reserve_items(list.len())?;
        return Ok(Value::List(list));
    }
    let mut parts = Vec::new();
    let mut keep = |part| {
        parts.push(text.part(part));
        call.meter.reserve_items(1)
    };
    match separator.as_bytes() {
        [] => {
            let ends = whole.char_indices().skip(1).map(|(start, _)| start).take(limit.saturating_sub(1));
            let mut start = 0;
            for end in ends.chain([whole.len()]).filter(|end| *end > 0 && limit > 0) {
                keep(whole.get(start..end).unwrap_or_default())?;
                start = end;
            }
        }
        // Searching for one character needs no set-up.
        &[byte] => whole.splitn(limit, char::from(byte)).try_for_each(keep)?,
        _ => whole.splitn(limit, separator).try_for_each(keep)?,
    }
    Ok(parts.into())
}

fn substring<'a>(call: &mut Call<'a>, arguments: &[Value<'a>]) -> Outcome<'a> {
    let (text, from, to) = match arguments {
        [Value::String(text), Value::Int(from)] => (text, *from, None),
        [Value::String(_), Value::Int(from), Value::Int(to)] if from > to => {
            return Err(Error::new(format!("invalid substring range. start: {from}, end: {to}")));
        }
        [Value::String(text), Value::Int(from), Value::Int(to)] => (text, *from, Some(*to)),
        _ => return Err(Error::wrong_arguments()),
    };
    call.meter.charge(scan(text.len()))?;
    let byte = |position| offset(text, position).ok_or_else(|| out_of_range(position));
    Ok(text.part(text.get(byte(from)?..to.map_or(Ok(text.len()), byte)?).unwrap_or_default()))
}

fn trim<'a>(call: &mut Call<'a>, arguments: &[Value<'a>]) -> Outcome<'a> {
    let [Value::String(text)] = arguments else { return Err(Error::wrong_arguments()) };
    Ok(text.part(call.scanned(arguments)?.trim()))
}

fn join<'a>(call: &mut Call<'a>, arguments: &[Value<'a>]) -> Outcome<'a> {
    let (list, separator) = match arguments {
        [Value::List(list)] => (list, ""),
        [Value::List(list), Value::String(separator)] => (list, &**separator),
        _ => return Err(Error::wrong_arguments()),
    };
    call.meter.visit(list.len())?;
    let mut length = separator.len().saturating_mul(list.len().saturating_sub(1));
    for (index, item) in list.iter().enumerate() {
        match item.as_str() {
            Some(text) => length = length.saturating_add(text.len()),
            None if index == 0 => return Err(Error::wrong_arguments()),
            None if item.is_ordered() => return Err(Error::new(format!("join: invalid input: {item}"))),
            None => return Err(Error::new(format!("join: invalid input: {}", item.type_name()))),
        }
    }
    call.meter.charge(scan(length.saturating_mul(2)))?;
    let mut joined = String::with_capacity(length);
    for (index, item) in list.iter().enumerate() {
        joined.push_str(if index == 0 { "" } else { separator });
        joined.push_str(item.as_str().unwrap_or_default());
    }
    Ok(joined.into())
}

fn quote<'a>(call: &mut Call<'a>, arguments: &[Value<'a>]) -> Outcome<'a> {
    let mut quoted = String::from('"');
    for character in call.scanned(arguments)?.chars() {
        match "\x07\x08\t\n\x0b\x0c\r\\\"".find(character).and_then(|index| "abtnvfr\\\"".get(index..=index)) {
            Some(letter) => quoted.extend(["\\", letter]),
            None => quoted.push(character),
        }
    }
    Ok((quoted + "\"").into())
}
