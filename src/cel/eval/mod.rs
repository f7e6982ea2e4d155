//! Walks a compiled expression.

mod loops;
mod operators;
mod select;
mod trace;

use std::any::Any;

pub(super) use operators::add;
use select::Selected;

use super::cost::{Meter, scan};
use super::expr::{Constant, Element, Expr, Invocation, OptionalOperator, Variable};
use super::{Budget, Call, Error, Map, Outcome, Value};

const LIST_COST: usize = 10;
const MAP_COST: usize = 30;
const OBJECT_COST: usize = 40;

/// Room for the loop variables of an ordinary expression.
const USUAL_LOCALS: usize = 4;

/// The inputs of one or more evaluations, and the variables worked out from them so far.
pub struct Activation<'a> {
    /// The inputs by slot, and above them the loop variables.
    stack: Vec<Value<'a>>,
    /// By slot. Several environments can share an activation, so each entry names the variable that it holds.
    variables: Vec<Option<(&'a Variable, Outcome<'a>)>>,
    call: Call<'a>,
}

impl<'a> Activation<'a> {
    /// Takes a value for each of the environment's inputs, in their order.
    pub fn new(inputs: impl IntoIterator<Item = Value<'a>>) -> Self {
        let inputs = inputs.into_iter();
        let mut stack = Vec::with_capacity(inputs.size_hint().0 + USUAL_LOCALS);
        stack.extend(inputs);
        Self { stack, variables: Vec::new(), call: Call::default() }
    }

    /// Lends something to the environment's further functions.
    #[must_use]
    pub fn with_host(mut self, host: &'a dyn Any) -> Self {
        let [last, earlier, _] = self.call.hosts;
        self.call.hosts = [Some(host), last, earlier];
        self
    }

    /// Replaces an input. Variables that were worked out from it keep their values.
    pub fn set(&mut self, slot: usize, value: Value<'a>) {
        if let Some(input) = self.stack.get_mut(slot) {
            *input = value;
        }
    }

    pub(super) fn run(&mut self, expr: &'a Expr, budget: &mut Budget) -> Outcome<'a> {
        self.call.meter = Meter::start(budget);
        let outcome = self.eval(expr);
        self.call.meter.settle(budget);
        outcome
    }

    #[inline]
    fn charge(&mut self, units: usize) -> Result<(), Error> {
        self.call.meter.charge(units)
    }

    /// Most operands are strings and loop variables, which take no call.
    #[inline(always)]
    fn operand(&mut self, expr: &'a Expr) -> Outcome<'a> {
        match expr {
            Expr::Constant(Constant::String(text)) => Ok((&**text).into()),
            Expr::Local(from_top) => self.local(*from_top),
            _ => self.eval(expr),
        }
    }

    /// What this calls is not inlined, which keeps its own stack frame small.
    fn eval(&mut self, expr: &'a Expr) -> Outcome<'a> {
        match expr {
            Expr::Constant(constant) => Ok(constant.into()),
            Expr::Input { slot, .. } => self.slot(*slot),
            Expr::Local(from_top) => self.local(*from_top),
            Expr::Variable(variable) => self.variable(variable),
            Expr::Select(selection) => self.select(selection),
            Expr::Has(selection) => self.has(selection),
            Expr::Not(operand) => self.unary(operators::not, operand),
            Expr::Negate(operand) => self.unary(operators::negate, operand),
            Expr::Logic { decisive, terms } => self.logic(*decisive, terms).map(Value::Bool),
            Expr::Conditional(operands) => self.conditional(operands),
            Expr::Binary(operator, operands) => self.binary(*operator, operands),
            Expr::List(elements) => self.list(elements),
            Expr::Map { type_name, entries } => self.map(type_name.as_deref(), entries),
            Expr::Call(invocation) => self.invoke(invocation),
            Expr::Loop(each) => self.run_loop(each),
            Expr::Optional(operator, operands) => self.optional(*operator, operands),
        }
    }

    #[inline]
    fn local(&mut self, from_top: usize) -> Outcome<'a> {
        self.slot(self.stack.len().wrapping_sub(from_top + 1))
    }

    #[inline]
    fn slot(&mut self, slot: usize) -> Outcome<'a> {
        self.charge(1)?;
        self.stack.get(slot).cloned().ok_or_else(|| Error::new("no such attribute"))
    }

    /// [`Self::eval`] for a boolean. The usual conditions build no value on the way.
    fn condition(&mut self, expr: &'a Expr) -> Result<bool, Error> {
        match expr {
            Expr::Logic { decisive, terms } => self.logic(*decisive, terms),
            Expr::Call(invocation) if let Some(tested) = self.test_local(invocation) => tested,
            _ => self.eval(expr)?.as_bool().ok_or_else(Error::no_overload),
        }
    }

    /// A call such as `key.startsWith('a/')`, which policies make for every key of a map. None for any other.
    #[inline]
    fn test_local(&mut self, invocation: &Invocation) -> Option<Result<bool, Error>> {
        let [Expr::Local(from_top), literal] = invocation.arguments.as_slice() else { return None };
        let (test, literal) = (invocation.candidates.first()?.test?, literal.as_text()?);
        let text = self.stack.iter().nth_back(*from_top)?.as_str()?;
        // The variable costs one unit, and the call at least one.
        Some(self.call.meter.charge(1 + scan(text.len()).max(1)).map(|()| test(text, literal)))
    }

    #[inline(never)]
    fn conditional(&mut self, [condition, then, otherwise]: &'a [Expr; 3]) -> Outcome<'a> {
        let chosen = if self.condition(condition)? { then } else { otherwise };
        self.eval(chosen)
    }

    #[inline(never)]
    fn logic(&mut self, decisive: bool, terms: &'a [Expr]) -> Result<bool, Error> {
        self.call.meter.visit(terms.len())?;
        let mut first_error = None;
        for term in terms {
            match self.condition(term) {
                Ok(value) if value == decisive => return Ok(decisive),
                Ok(_) => {}
                Err(error) if error.is_fatal() => return Err(error),
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        first_error.map_or(Ok(!decisive), Err)
    }

    #[inline(never)]
    fn variable(&mut self, variable: &'a Variable) -> Outcome<'a> {
        self.charge(2)?;
        if let Some(Some((owner, outcome))) = self.variables.get(variable.slot)
            && std::ptr::eq(*owner, variable)
        {
            return outcome.clone();
        }
        let (left, reserved) = (self.call.meter.suspend(), self.call.meter.reserved);
        let outcome = self.eval(&variable.program.root);
        // The value is kept, so a loop around this must not release its memory.
        self.call.meter.reserved = reserved;
        self.call.meter.resume(left);
        let outcome = match outcome {
            Err(error) if error.is_out_of_budget() => return Err(error),
            Err(error) => {
                Err(Error::new(format!("composited variable {:?} fails to evaluate: {error}", variable.name)))
            }
            value => value,
        };
        if self.variables.len() <= variable.slot {
            self.variables.resize_with(variable.slot + 1, || None);
        }
        if let Some(kept) = self.variables.get_mut(variable.slot) {
            *kept = Some((variable, outcome.clone()));
        }
        outcome
    }

    fn element(&mut self, element: &'a Element) -> Result<Option<Value<'a>>, Error> {
        if !element.is_optional {
            return self.eval(&element.value).map(Some);
        }
        match self.unwrapped(&element.value)? {
            Selected::Optional(value) => Ok(value),
            Selected::Plain(value) => {
                Err(Error::new(format!("an entry marked `?` must be an optional, not {}", value.type_name())))
            }
        }
    }

    #[inline(never)]
    fn list(&mut self, elements: &'a [Element]) -> Outcome<'a> {
        self.charge(LIST_COST.max(elements.len()))?;
        let mut items = Vec::with_capacity(elements.len());
        for element in elements {
            items.extend(self.element(element)?);
        }
        Value::from(items).within_depth()
    }

    #[inline(never)]
    fn map(&mut self, type_name: Option<&'a str>, written: &'a [(Expr, Element)]) -> Outcome<'a> {
        self.charge(if type_name.is_some() { OBJECT_COST } else { MAP_COST }.max(written.len()))?;
        let mut entries = Vec::with_capacity(written.len());
        for (key, element) in written {
            let key = self.eval(key)?;
            self.call.meter.read(key.extent())?;
            entries.extend(self.element(element)?.map(|value| (key, value)));
        }
        Value::Map(Map::new(entries, type_name)?).within_depth()
    }

    #[inline(never)]
    fn invoke(&mut self, invocation: &'a Invocation) -> Outcome<'a> {
        match invocation.arguments.as_slice() {
            [only] => {
                let arguments = [self.operand(only)?];
                self.dispatch(invocation, &arguments)
            }
            [first, second] => {
                let arguments = [self.operand(first)?, self.operand(second)?];
                self.dispatch(invocation, &arguments)
            }
            written => {
                let mut arguments = Vec::with_capacity(written.len());
                for argument in written {
                    arguments.push(self.eval(argument)?);
                }
                self.dispatch(invocation, &arguments)
            }
        }
    }

    #[inline(always)]
    fn dispatch(&mut self, invocation: &'a Invocation, arguments: &[Value<'a>]) -> Outcome<'a> {
        self.call.literal_pattern = invocation.pattern.as_ref();
        let since = self.call.meter.spent();
        for function in &invocation.candidates {
            let outcome = (function.body)(&mut self.call, arguments);
            if !outcome.as_ref().is_err_and(Error::is_wrong_arguments) {
                self.call.meter.round_up(since)?;
                outcome.iter().try_for_each(Value::check_depth)?;
                return outcome;
            }
        }
        self.charge(1)?;
        Err(Error::no_overload_for(invocation.name, arguments))
    }

    #[inline(never)]
    fn optional(&mut self, operator: OptionalOperator, [optional, other]: &'a [Expr; 2]) -> Outcome<'a> {
        use OptionalOperator::{FlatMap, Map, Or, OrValue};
        match (operator, self.unwrapped(optional)?) {
            // Kubernetes 1.34 lets what is no optional through.
            (OrValue, Selected::Optional(Some(value))) | (Or | OrValue, Selected::Plain(value)) => Ok(value),
            (Or, Selected::Optional(Some(value))) => Ok(Value::optional(Some(value))),
            (Or | OrValue, Selected::Optional(None)) => self.eval(other),
            (Map | FlatMap, Selected::Plain(value)) => Err(Error::no_overload_for("hasValue", &[value])),
            (Map | FlatMap, Selected::Optional(None)) => Ok(Value::Optional(None)),
            (Map | FlatMap, Selected::Optional(Some(value))) => {
                self.charge(4)?;
                self.stack.push(value);
                let mapped = self.eval(other);
                self.stack.pop();
                if operator == Map { Value::optional(Some(mapped?)).within_depth() } else { mapped }
            }
        }
    }
}
