//! The tree that is evaluated: every name is a slot, and every call a function.

use std::sync::Arc;

use regex::Regex;

use super::{Function, Program};

/// With a plain tag, which is quicker to match than one that is folded into a field.
#[repr(u8)]
pub enum Expr {
    Constant(Constant),
    /// One of the environment's names.
    Input {
        slot: usize,
        name: &'static str,
    },
    /// A loop variable, counted from the innermost.
    Local(usize),
    Variable(Arc<Variable>),
    Select(Box<Selection>),
    Has(Box<Selection>),
    Not(Box<Expr>),
    Negate(Box<Expr>),
    /// `||` is decided by a `true` among its terms, and `&&` by a `false`.
    Logic {
        decisive: bool,
        terms: Vec<Expr>,
    },
    Conditional(Box<[Expr; 3]>),
    Binary(Operator, Box<[Expr; 2]>),
    List(Vec<Element>),
    /// A map, or with a type name an object.
    Map {
        type_name: Option<Box<str>>,
        entries: Vec<(Expr, Element)>,
    },
    Call(Box<Invocation>),
    Loop(Box<Loop>),
    /// An optional, and what is evaluated only after a look at it.
    Optional(OptionalOperator, Box<[Expr; 2]>),
}

/// A literal, or a list or map of nothing else.
#[derive(Clone)]
pub enum Constant {
    Null,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Double(f64),
    String(Box<str>),
    Bytes(Arc<[u8]>),
    Type(&'static str),
    List(Box<[Constant]>),
    /// Sorted by key.
    Map(Box<[(Box<str>, Constant)]>),
}

/// One of a policy's `variables`.
pub struct Variable {
    pub name: Box<str>,
    pub slot: usize,
    pub program: Program,
}

/// A chain such as `base.a[0].?b`.
pub struct Selection {
    pub base: Expr,
    pub steps: Vec<Step>,
}

pub struct Step {
    pub key: Expr,
    pub is_optional: bool,
    /// Where it is written.
    pub offset: usize,
}

pub struct Element {
    pub value: Expr,
    /// Written with `?`: left out when it is none.
    pub is_optional: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    /// The API server asks the length of a list only when it knows beforehand that it is one, and no constant.
    In {
        is_priced: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OptionalOperator {
    Or,
    OrValue,
    Map,
    FlatMap,
}

pub struct Invocation {
    pub name: &'static str,
    /// All that have this name and take this many arguments.
    pub candidates: Vec<&'static Function>,
    /// The receiver comes first.
    pub arguments: Vec<Expr>,
    /// The second argument, if that is a literal pattern.
    pub pattern: Option<Regex>,
    /// Where it is written.
    pub offset: usize,
}

pub struct Loop {
    pub kind: LoopKind,
    pub range: Expr,
    /// Binds an index or key and then a value, rather than an item or key alone.
    pub binds_pair: bool,
    pub filter: Option<Expr>,
    pub body: Expr,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LoopKind {
    All,
    Exists,
    /// Its condition is the filter.
    ExistsOne,
    List,
    Map,
    MapEntries,
    SortBy,
}

impl Expr {
    pub fn text(text: &str) -> Self {
        Self::Constant(Constant::String(text.into()))
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Self::Constant(Constant::String(text)) = self { Some(text) } else { None }
    }

    /// Whether the API server's type checker would, as a rule, know nothing of the result's type.
    pub fn is_dynamic(&self) -> bool {
        match self {
            Self::Input { .. } | Self::Local(_) | Self::Select(_) => true,
            Self::Variable(variable) => variable.program.root.is_dynamic(),
            Self::Optional(_, operands) => operands.iter().any(Self::is_dynamic),
            Self::Conditional(operands) => operands.iter().skip(1).any(Self::is_dynamic),
            Self::Call(call) => call.name == "dyn",
            _ => false,
        }
    }
}
