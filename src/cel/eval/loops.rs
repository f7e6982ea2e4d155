//! The macros that go through a list or a map.

use std::ops::ControlFlow;

use super::Activation;
use crate::cel::expr::{Loop, LoopKind};
use crate::cel::{Error, Map, Outcome, Value, library};

/// What a loop has gathered so far.
#[derive(Default)]
struct Gathered<'a> {
    items: Vec<Value<'a>>,
    entries: Vec<(Value<'a>, Value<'a>)>,
    count: usize,
    /// An error does not end a loop: a later item may still decide `all` or `exists`.
    error: Option<Error>,
}

/// The API server's price for a turn that passes the filter, beside that of the body.
fn turn_cost(each: &Loop) -> usize {
    match each.kind {
        LoopKind::ExistsOne | LoopKind::Map | LoopKind::MapEntries => 2,
        LoopKind::All => 3,
        LoopKind::Exists => 4,
        LoopKind::List | LoopKind::SortBy => 12,
    }
}

impl<'a> Activation<'a> {
    #[inline(never)]
    pub(super) fn run_loop(&mut self, each: &'a Loop) -> Outcome<'a> {
        let range = self.eval(&each.range)?;
        self.charge(1)?;
        let mut gathered = Gathered::default();
        let flow = match &range {
            Value::List(list) => (0..).zip(list.iter()).try_for_each(|(index, item)| match each.binds_pair {
                true => self.turn(each, Value::Int(index), Some(item), &mut gathered),
                false => self.turn(each, item, None, &mut gathered),
            }),
            Value::Map(map) if each.kind != LoopKind::SortBy => map
                .iter()
                .try_for_each(|(key, value)| self.turn(each, key, each.binds_pair.then_some(value), &mut gathered)),
            _ if each.binds_pair => {
                return Err(Error::new(format!("unsupported comprehension range type: {}", go_type(&range))));
            }
            _ => return Err(Error::new(format!("got '{}', expected iterable type", go_type(&range)))),
        };
        match flow {
            ControlFlow::Break(outcome) => outcome,
            ControlFlow::Continue(()) => self.finish(each.kind, gathered),
        }
    }

    #[inline(always)]
    fn turn(
        &mut self,
        each: &'a Loop,
        first: Value<'a>,
        second: Option<Value<'a>>,
        gathered: &mut Gathered<'a>,
    ) -> ControlFlow<Outcome<'a>> {
        let outer = self.stack.len();
        self.stack.push(first);
        if let Some(second) = second {
            self.stack.push(second);
        }
        let reserved = self.call.meter.reserved;
        let decided = self.gather(each, outer, gathered);
        self.stack.truncate(outer);
        // These keep only a boolean of each turn.
        if matches!(each.kind, LoopKind::All | LoopKind::Exists | LoopKind::ExistsOne) {
            self.call.meter.release_since(reserved);
        }
        match decided {
            Ok(false) => {}
            Ok(true) => return ControlFlow::Break(Ok(Value::Bool(each.kind == LoopKind::Exists))),
            Err(error) if error.is_fatal() => return ControlFlow::Break(Err(error)),
            Err(error) => gathered.error = gathered.error.take().or(Some(error)),
        }
        ControlFlow::Continue(())
    }

    /// Evaluates the filter and the body for the variable in `slot`. True if that decides the loop.
    #[inline(never)]
    fn gather(&mut self, each: &'a Loop, slot: usize, gathered: &mut Gathered<'a>) -> Result<bool, Error> {
        if let Some(filter) = &each.filter {
            self.call.meter.visit(2)?;
            // The API server reports the last error of a filter, and the first of a body.
            if !self.condition(filter).inspect_err(|_| gathered.error = None)? {
                return Ok(false);
            }
        }
        self.charge(turn_cost(each))?;
        if let LoopKind::All | LoopKind::Exists = each.kind {
            return Ok(self.condition(&each.body)? == (each.kind == LoopKind::Exists));
        }
        match (each.kind, self.eval(&each.body)?) {
            (LoopKind::ExistsOne, _) => gathered.count += 1,
            (LoopKind::List, item) => gathered.items.push(item),
            (LoopKind::Map, value) => gathered.entries.push((self.stack.get(slot).cloned().into(), value)),
            (LoopKind::SortBy, key) => gathered.entries.push((key, self.stack.get(slot).cloned().into())),
            (LoopKind::MapEntries, Value::Map(map)) => {
                self.call.meter.reserve_items(2 * map.len())?;
                gathered.entries.extend(map.iter());
            }
            _ => return Err(Error::no_overload()),
        }
        Ok(false)
    }

    fn finish(&mut self, kind: LoopKind, gathered: Gathered<'a>) -> Outcome<'a> {
        let Gathered { items, entries, count, error: None } = gathered else {
            return Err(gathered.error.unwrap_or_else(Error::no_overload));
        };
        match kind {
            LoopKind::All | LoopKind::Exists => Ok(Value::Bool(kind == LoopKind::All)),
            LoopKind::ExistsOne => Ok(Value::Bool(count == 1)),
            LoopKind::List => Value::from(items).within_depth(),
            LoopKind::SortBy => library::sort_by_keys(entries, &mut self.call.meter),
            LoopKind::Map | LoopKind::MapEntries => {
                self.call.meter.read(entries.iter().map(|(key, _)| key.extent()).sum())?;
                let map = Map::new(entries.clone(), None)?;
                if map.len() < entries.len() {
                    return Err(repeated_key(&entries));
                }
                Value::Map(map).within_depth()
            }
        }
    }
}

#[cold]
fn repeated_key(entries: &[(Value<'_>, Value<'_>)]) -> Error {
    let mut seen = rustc_hash::FxHashSet::default();
    let repeated = entries.iter().map(|(key, _)| key.to_string()).find(|key| !seen.insert(key.clone()));
    Error::new(format!("insert failed: key {} already exists", repeated.unwrap_or_default()))
}

/// The name of a value's type inside the API server, which one of its errors shows.
fn go_type(value: &Value<'_>) -> &'static str {
    match value {
        Value::Null => "types.Null",
        Value::Bool(_) => "types.Bool",
        Value::Int(_) => "types.Int",
        Value::Uint(_) => "types.Uint",
        Value::Double(_) => "types.Double",
        Value::String(_) => "types.String",
        Value::Bytes(_) => "types.Bytes",
        Value::Duration(_) => "types.Duration",
        Value::Timestamp(_) => "types.Timestamp",
        Value::Optional(_) => "*types.Optional",
        _ => "ref.Val",
    }
}
