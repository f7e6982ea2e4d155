//! Fields, indexes and `has`.

use std::rc::Rc;

use super::Activation;
use crate::cel::expr::{Expr, Selection};
use crate::cel::{Error, Outcome, Value};

/// An error quotes no more of a key than this, since it can be made and dropped on every turn of a loop.
const MAX_QUOTED_KEY_BYTES: usize = 1024;

/// The end of a chain. An optional is not built until something needs it as a value.
pub(super) enum Selected<'a> {
    Plain(Value<'a>),
    Optional(Option<Value<'a>>),
}

impl<'a> Activation<'a> {
    #[inline(never)]
    pub(super) fn select(&mut self, selection: &'a Selection) -> Outcome<'a> {
        Ok(match self.follow(selection, false)? {
            Selected::Plain(value) => value,
            Selected::Optional(value) => Value::optional(value),
        })
    }

    #[inline(never)]
    pub(super) fn has(&mut self, selection: &'a Selection) -> Outcome<'a> {
        Ok(Value::Bool(!matches!(self.follow(selection, true)?, Selected::Optional(None))))
    }

    /// Evaluates what should be an optional, and takes out what is inside.
    pub(super) fn unwrapped(&mut self, expr: &'a Expr) -> Result<Selected<'a>, Error> {
        let selected = match expr {
            Expr::Select(selection) => self.follow(selection, false)?,
            _ => Selected::Plain(self.eval(expr)?),
        };
        Ok(match selected {
            Selected::Plain(Value::Optional(value)) => Selected::Optional(value.map(Rc::unwrap_or_clone)),
            other => other,
        })
    }

    /// After one optional step, all are. So is the last step of a presence test.
    #[inline]
    fn follow(&mut self, selection: &'a Selection, is_test: bool) -> Result<Selected<'a>, Error> {
        let (mut value, mut is_optional) = match self.operand(&selection.base)? {
            Value::Optional(None) if !selection.steps.is_empty() => return Ok(Selected::Optional(None)),
            Value::Optional(Some(value)) => (Rc::unwrap_or_clone(value), true),
            value => (value, false),
        };
        self.charge(selection.steps.len() - usize::from(is_test && !selection.steps.is_empty()))?;
        for (index, step) in selection.steps.iter().enumerate() {
            is_optional |= step.is_optional || (is_test && index + 1 == selection.steps.len());
            if let (Value::Map(map), Some(name)) = (&value, step.key.as_text()) {
                match map.field(name) {
                    Some(found) => value = found,
                    None if is_optional => return Ok(Selected::Optional(None)),
                    None => return Err(missing(&value, &name.into())),
                }
                continue;
            }
            let key = self.operand(&step.key)?;
            self.call.meter.read(key.extent())?;
            match look_up(&value, &key)? {
                Some(found) => value = found,
                None if is_optional => return Ok(Selected::Optional(None)),
                None => return Err(missing(&value, &key)),
            }
        }
        Ok(if is_optional { Selected::Optional(Some(value)) } else { Selected::Plain(value) })
    }
}

fn look_up<'a>(container: &Value<'a>, key: &Value<'a>) -> Result<Option<Value<'a>>, Error> {
    if !matches!(key, Value::String(_) | Value::Int(_) | Value::Uint(_) | Value::Double(_) | Value::Bool(_)) {
        return Err(Error::new(format!("invalid qualifier type: {}", key.type_name())));
    }
    let list = match container {
        Value::Map(map) => return Ok(map.get(key)),
        Value::List(list) => list,
        _ => return Ok(None),
    };
    let index = match *key {
        Value::Int(index) => index,
        Value::Uint(index) if let Ok(index) = i64::try_from(index) => index,
        Value::Double(index) if index.fract() == 0.0 => index as i64,
        Value::Uint(_) | Value::Double(_) => return Err(Error::new(format!("unsupported index value {key} in list"))),
        _ => return Err(Error::new(format!("unsupported index type '{}' in list", key.type_name()))),
    };
    Ok(usize::try_from(index).ok().and_then(|index| list.get(index)))
}

#[cold]
fn missing(container: &Value<'_>, key: &Value<'_>) -> Error {
    let fault = if matches!(container, Value::List(_)) { "index out of bounds" } else { "no such key" };
    let start = key.as_str().and_then(|key| key.get(..key.floor_char_boundary(MAX_QUOTED_KEY_BYTES)));
    Error::new(format!("{fault}: {}", start.map_or_else(|| key.to_string(), str::to_owned)))
}
