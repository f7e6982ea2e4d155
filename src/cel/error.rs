//! Why an expression does not compile, or gives no value.

use std::borrow::Cow;
use std::sync::Arc;

use super::Value;
use crate::document::MAX_DEPTH;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct CompileError {
    pub message: String,
    /// The byte of the source at which the fault stands.
    pub offset: usize,
}

/// A failed evaluation, in the API server's words. Small to pass around, and cheap to repeat.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(Arc<Cause>);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
enum Cause {
    #[error("{0}")]
    Failure(Cow<'static, str>),
    #[error("no such overload")]
    WrongArguments,
    #[error("operation cancelled: actual cost limit exceeded")]
    CostLimit,
    #[error("validation failed due to running out of cost budget, no further validation rules will be run")]
    OutOfBudget,
}

impl Error {
    #[cold]
    pub fn new(message: impl Into<Cow<'static, str>>) -> Self {
        Self(Arc::new(Cause::Failure(message.into())))
    }

    /// A function's way to decline arguments of these types. The next function of its name is then tried.
    #[cold]
    pub fn wrong_arguments() -> Self {
        Self(Arc::new(Cause::WrongArguments))
    }

    #[cold]
    pub(super) fn no_overload() -> Self {
        Self::new("no such overload")
    }

    #[cold]
    pub(super) fn no_overload_for(name: &str, arguments: &[Value<'_>]) -> Self {
        let types: Vec<_> = arguments.iter().map(Value::type_name).collect();
        Self::new(format!("no such overload: {name}({})", types.join(", ")))
    }

    /// For an operator, or a function like one, that the type of its first operand lacks altogether.
    pub(super) fn unsupported(name: &str, operand: &Value<'_>) -> Self {
        match operand {
            Value::String(_) | Value::Duration(_) | Value::Timestamp(_) => Self::no_overload(),
            _ => Self::new(format!("no such overload: {name}")),
        }
    }

    #[cold]
    pub(super) fn too_deep() -> Self {
        Self::new(format!("a value nests deeper than the limit of {MAX_DEPTH} levels"))
    }

    #[cold]
    pub(super) fn cost_limit() -> Self {
        Self(Arc::new(Cause::CostLimit))
    }

    #[cold]
    pub(super) fn out_of_budget() -> Self {
        Self(Arc::new(Cause::OutOfBudget))
    }

    /// The [`Budget`](super::Budget) that several expressions share is used up.
    pub fn is_out_of_budget(&self) -> bool {
        matches!(*self.0, Cause::OutOfBudget)
    }

    pub(super) fn is_wrong_arguments(&self) -> bool {
        matches!(*self.0, Cause::WrongArguments)
    }

    /// `||`, `&&`, `all` and `exists` absorb every error but these.
    pub fn is_fatal(&self) -> bool {
        matches!(*self.0, Cause::CostLimit | Cause::OutOfBudget)
    }
}
