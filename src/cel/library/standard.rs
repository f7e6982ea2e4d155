//! `size`, and the standard tests on strings.

use crate::cel::cost::scan;
use crate::cel::{Call, Error, Function, Outcome, Value};

pub const FUNCTIONS: &[Function] = &[
    Function::global("size", 1..=1, size),
    Function::method("size", 0..=0, size),
    Function::method("contains", 1..=1, contains),
    Function::method("startsWith", 1..=1, |call, arguments| affix(call, arguments, starts_with)).with_test(starts_with),
    Function::method("endsWith", 1..=1, |call, arguments| affix(call, arguments, ends_with)).with_test(ends_with),
];

fn size<'a>(call: &mut Call<'a>, arguments: &[Value<'a>]) -> Outcome<'a> {
    let size = match arguments {
        [Value::String(text)] => {
            call.meter.read(text.len())?;
            text.chars().count()
        }
        [sized @ (Value::Bytes(_) | Value::List(_) | Value::Map(_))] => sized.extent(),
        [other] => return Err(Error::unsupported("size", other)),
        _ => return Err(Error::wrong_arguments()),
    };
    Ok(Value::Int(size as i64))
}

fn contains<'a>(call: &mut Call<'a>, arguments: &[Value<'a>]) -> Outcome<'a> {
    let [Value::String(text), Value::String(part)] = arguments else { return Err(Error::no_overload()) };
    call.meter.charge_worst_case(scan(text.len()).saturating_mul(scan(part.len())))?;
    Ok(text.contains(&**part).into())
}

#[inline]
fn affix<'a>(call: &mut Call<'a>, arguments: &[Value<'a>], test: impl Fn(&str, &str) -> bool) -> Outcome<'a> {
    let [Value::String(text), Value::String(part)] = arguments else { return Err(Error::no_overload()) };
    let text = &**text;
    call.meter.charge(scan(text.len()))?;
    Ok(test(text, part).into())
}

fn starts_with(text: &str, part: &str) -> bool {
    text.starts_with(part)
}

fn ends_with(text: &str, part: &str) -> bool {
    text.ends_with(part)
}
