//! Arithmetic, comparison and `in`.

use std::cmp::Ordering;

use super::Activation;
use crate::cel::cost::{Meter, scan};
use crate::cel::expr::{Expr, Operator};
use crate::cel::value::Timestamp;
use crate::cel::{Error, Outcome, Value};

impl<'a> Activation<'a> {
    #[inline(never)]
    pub(super) fn unary(&mut self, apply: fn(&Value<'a>) -> Outcome<'a>, operand: &'a Expr) -> Outcome<'a> {
        let operand = self.eval(operand)?;
        self.charge(1)?;
        apply(&operand)
    }

    #[inline(never)]
    pub(super) fn binary(&mut self, operator: Operator, [left, right]: &'a [Expr; 2]) -> Outcome<'a> {
        let (left, right) = (self.operand(left)?, self.operand(right)?);
        let meter = &mut self.call.meter;
        let since = meter.spent();
        let outcome = apply(operator, &left, &right, meter);
        meter.round_up(since)?;
        outcome
    }
}

pub(super) fn not<'a>(operand: &Value<'a>) -> Outcome<'a> {
    operand.as_bool().map(|value| Value::Bool(!value)).ok_or_else(Error::no_overload)
}

pub(super) fn negate<'a>(operand: &Value<'a>) -> Outcome<'a> {
    match *operand {
        Value::Int(value) => value.checked_neg().map(Value::Int).ok_or_else(overflow),
        Value::Duration(nanos) => nanos.checked_neg().map(Value::Duration).ok_or_else(overflow),
        Value::Double(value) => Ok(Value::Double(-value)),
        Value::Bool(_) => Err(Error::no_overload()),
        _ => Err(Error::unsupported("-_", operand)),
    }
}

fn overflow() -> Error {
    Error::new("integer overflow")
}

fn unsigned<'a>(result: Option<u64>) -> Outcome<'a> {
    result.map(Value::Uint).ok_or_else(|| Error::new("unsigned integer overflow"))
}

fn apply<'a>(operator: Operator, left: &Value<'a>, right: &Value<'a>, meter: &mut Meter) -> Outcome<'a> {
    match operator {
        Operator::Equal | Operator::NotEqual => {
            meter.charge(scan(left.extent().min(right.extent())).saturating_sub(1))?;
            Ok(Value::Bool(left.equals(right, meter)? == (operator == Operator::Equal)))
        }
        Operator::Less => order("_<_", Ordering::is_lt, left, right, meter),
        Operator::LessOrEqual => order("_<=_", Ordering::is_le, left, right, meter),
        Operator::Greater => order("_>_", Ordering::is_gt, left, right, meter),
        Operator::GreaterOrEqual => order("_>=_", Ordering::is_ge, left, right, meter),
        Operator::Add => add(left, right, meter),
        Operator::Subtract => subtract(left, right),
        Operator::Multiply => multiply(left, right),
        Operator::Divide => divide(left, right),
        Operator::Remainder => remainder(left, right),
        Operator::In { is_priced } => match right {
            Value::List(list) => {
                meter.charge(if is_priced { list.len() } else { 0 })?;
                list.contains(left, meter).map(Value::Bool)
            }
            Value::Map(map) => {
                meter.read(left.extent())?;
                Ok(Value::Bool(map.get(left).is_some()))
            }
            _ => Err(Error::no_overload()),
        },
    }
}

fn order<'a>(
    name: &str,
    holds: fn(Ordering) -> bool,
    left: &Value<'a>,
    right: &Value<'a>,
    meter: &mut Meter,
) -> Outcome<'a> {
    if !left.is_ordered() {
        return Err(Error::unsupported(name, left));
    }
    meter.charge(scan(left.extent().min(right.extent())))?;
    Ok(Value::Bool(holds(left.compare(right, meter)?)))
}

fn shifted<'a>(time: Timestamp, nanos: i128) -> Outcome<'a> {
    let shifted = Timestamp::from_unix_nanos(time.unix_nanos() + nanos, time.offset);
    shifted.map(Value::Timestamp).ok_or_else(|| Error::new("timestamp overflow"))
}

pub fn add<'a>(left: &Value<'a>, right: &Value<'a>, meter: &mut Meter) -> Outcome<'a> {
    match (left, right) {
        (Value::Int(left), Value::Int(right)) => left.checked_add(*right).map(Value::Int).ok_or_else(overflow),
        (Value::Uint(left), Value::Uint(right)) => unsigned(left.checked_add(*right)),
        (Value::Double(left), Value::Double(right)) => Ok(Value::Double(left + right)),
        (Value::Duration(left), Value::Duration(right)) => {
            left.checked_add(*right).map(Value::Duration).ok_or_else(overflow)
        }
        (Value::Timestamp(time), Value::Duration(nanos)) | (Value::Duration(nanos), Value::Timestamp(time)) => {
            shifted(*time, i128::from(*nanos))
        }
        (Value::String(left), Value::String(right)) => {
            meter.charge(scan(left.len() + right.len()))?;
            Ok([&**left, &**right].concat().into())
        }
        (Value::Bytes(left), Value::Bytes(right)) => {
            meter.charge(scan(left.len() + right.len()))?;
            Ok(Value::Bytes([&**left, &**right].concat().into()))
        }
        (Value::List(items), Value::List(_)) if items.is_empty() => Ok(right.clone()),
        (Value::List(_), Value::List(items)) if items.is_empty() => Ok(left.clone()),
        (Value::List(left), Value::List(right)) => {
            meter.reserve_items(left.len() + right.len())?;
            Ok(left.iter().chain(right.iter()).collect())
        }
        (Value::Bytes(_) | Value::List(_), _) => Err(Error::no_overload()),
        _ => Err(mismatch("_+_", left)),
    }
}

fn mismatch(name: &str, left: &Value<'_>) -> Error {
    if left.as_double().is_some() { Error::no_overload() } else { Error::unsupported(name, left) }
}

fn subtract<'a>(left: &Value<'a>, right: &Value<'a>) -> Outcome<'a> {
    match (left, right) {
        (Value::Int(left), Value::Int(right)) => left.checked_sub(*right).map(Value::Int).ok_or_else(overflow),
        (Value::Uint(left), Value::Uint(right)) => unsigned(left.checked_sub(*right)),
        (Value::Double(left), Value::Double(right)) => Ok(Value::Double(left - right)),
        (Value::Duration(left), Value::Duration(right)) => {
            left.checked_sub(*right).map(Value::Duration).ok_or_else(overflow)
        }
        (Value::Timestamp(time), Value::Duration(nanos)) => shifted(*time, -i128::from(*nanos)),
        (Value::Timestamp(left), Value::Timestamp(right)) => {
            i64::try_from(left.unix_nanos() - right.unix_nanos()).map(Value::Duration).map_err(|_| overflow())
        }
        _ => Err(mismatch("_-_", left)),
    }
}

fn multiply<'a>(left: &Value<'a>, right: &Value<'a>) -> Outcome<'a> {
    match (left, right) {
        (Value::Int(left), Value::Int(right)) => left.checked_mul(*right).map(Value::Int).ok_or_else(overflow),
        (Value::Uint(left), Value::Uint(right)) => unsigned(left.checked_mul(*right)),
        (Value::Double(left), Value::Double(right)) => Ok(Value::Double(left * right)),
        _ => Err(mismatch("_*_", left)),
    }
}

fn divide<'a>(left: &Value<'a>, right: &Value<'a>) -> Outcome<'a> {
    match (left, right) {
        (Value::Int(_), Value::Int(0)) | (Value::Uint(_), Value::Uint(0)) => Err(Error::new("division by zero")),
        (Value::Int(left), Value::Int(right)) => left.checked_div(*right).map(Value::Int).ok_or_else(overflow),
        (Value::Uint(left), Value::Uint(right)) => unsigned(left.checked_div(*right)),
        (Value::Double(left), Value::Double(right)) => Ok(Value::Double(left / right)),
        _ => Err(mismatch("_/_", left)),
    }
}

fn remainder<'a>(left: &Value<'a>, right: &Value<'a>) -> Outcome<'a> {
    match (left, right) {
        (Value::Int(_), Value::Int(0)) | (Value::Uint(_), Value::Uint(0)) => Err(Error::new("modulus by zero")),
        (Value::Int(left), Value::Int(right)) => left.checked_rem(*right).map(Value::Int).ok_or_else(overflow),
        (Value::Uint(left), Value::Uint(right)) => unsigned(left.checked_rem(*right)),
        (Value::Double(_), _) => Err(Error::unsupported("_%_", left)),
        _ => Err(mismatch("_%_", left)),
    }
}
