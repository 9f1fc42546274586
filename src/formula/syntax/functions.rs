//! The functions and constants that any formula may use.

use std::f64::consts::{E, PI};
use std::ops::{Range, RangeInclusive};

use crate::diagnostic::Diagnostic;
use crate::formula::Op;
use crate::notation::list;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    /// Works on each entry by itself. `min` and `max` of one array give its least and greatest entry.
    Entrywise(Op),
    If,
    Sum,
    Mean,
    Norm,
    LogSumExp,
    Softmax,
    Transpose,
    Columns,
    Zeros,
    Uniform,
    Normal,
    Integer,
    Choice,
}

use Function::*;

/// Before a bracket, these names always mean the function.
const RESERVED: [(&str, Function); 19] = [
    ("sin", Entrywise(Op::Sin)),
    ("cos", Entrywise(Op::Cos)),
    ("tan", Entrywise(Op::Tan)),
    ("sinh", Entrywise(Op::Sinh)),
    ("cosh", Entrywise(Op::Cosh)),
    ("tanh", Entrywise(Op::Tanh)),
    ("exp", Entrywise(Op::Exp)),
    ("ln", Entrywise(Op::Ln)),
    ("log", Entrywise(Op::Ln)),
    ("log2", Entrywise(Op::Log2)),
    ("log10", Entrywise(Op::Log10)),
    ("sqrt", Entrywise(Op::Sqrt)),
    ("abs", Entrywise(Op::Abs)),
    ("min", Entrywise(Op::Min)),
    ("max", Entrywise(Op::Max)),
    ("floor", Entrywise(Op::Floor)),
    ("sigmoid", Entrywise(Op::Sigmoid)),
    ("uniform", Uniform),
    ("normal", Normal),
];

/// A user's own name hides one of these, even before a bracket.
const HIDEABLE: [(&str, Function); 16] = [
    ("atan", Entrywise(Op::Atan)),
    ("arctan", Entrywise(Op::Atan)),
    ("sign", Entrywise(Op::Sign)),
    ("relu", Entrywise(Op::Relu)),
    ("softplus", Entrywise(Op::Softplus)),
    ("if", If),
    ("sum", Sum),
    ("mean", Mean),
    ("norm", Norm),
    ("logsumexp", LogSumExp),
    ("softmax", Softmax),
    ("transpose", Transpose),
    ("columns", Columns),
    ("zeros", Zeros),
    ("integer", Integer),
    ("choice", Choice),
];

/// What stands before a function's name in code that is pasted from Python or JavaScript.
const LIBRARIES: [&str; 8] = ["np.linalg.", "np.", "numpy.", "jnp.", "torch.", "tf.", "math.", "Math."];
/// Those libraries' own names for some functions.
const LIBRARY_NAMES: [(&str, &str); 6] =
    [("maximum", "max"), ("minimum", "min"), ("where", "if"), ("absolute", "abs"), ("fabs", "abs"), ("PI", "pi")];

/// `exp` for `np.exp`, and any other name as it is.
fn without_library(name: &str) -> &str {
    let Some(bare) = LIBRARIES.iter().find_map(|library| name.strip_prefix(library)) else { return name };
    LIBRARY_NAMES.iter().find(|(theirs, _)| *theirs == bare).map_or(bare, |(_, ours)| ours)
}

impl Function {
    /// The function that a name means before a bracket. `is_own` says whether the user has given it a meaning.
    pub fn named(name: &str, is_own: impl FnOnce(&str) -> bool) -> Option<Self> {
        let find = |table: &[(&str, Self)], name| table.iter().find(|(known, _)| *known == name).map(|found| found.1);
        let bare = without_library(name);
        find(&RESERVED, name).or_else(|| find(&RESERVED, bare).or(find(&HIDEABLE, bare)).filter(|_| !is_own(name)))
    }

    /// The name that a formula calls it by. The logarithm inside the slope of a power goes by `ln`.
    pub fn name(self) -> &'static str {
        RESERVED.iter().chain(&HIDEABLE).find(|(_, known)| *known == self).map_or("ln", |(name, _)| name)
    }

    /// How many values it takes, and an example of them.
    pub(super) fn arguments(self) -> (RangeInclusive<usize>, &'static str) {
        match self {
            Entrywise(Op::Min | Op::Max) => (1..=2, "a, b"),
            Entrywise(_) => (1..=1, "x"),
            If => (3..=3, "condition, a, b"),
            Sum | Mean | Norm | LogSumExp | Softmax => (1..=1, "v"),
            Transpose => (1..=1, "A"),
            Columns => (2..=2, "first, last"),
            Zeros => (1..=1, "[8, 2]"),
            Uniform => (2..=3, "low, high"),
            Normal => (2..=3, "mean, sd"),
            Integer => (2..=2, "low, high"),
            Choice => (1..=1000, "a, b, c"),
        }
    }
}

pub fn is_function(name: &str) -> bool {
    Function::named(name, |_| false).is_some()
}

/// The value of `pi` or `e`, where the user has given the name no other meaning.
pub fn constant(name: &str) -> Option<f64> {
    match without_library(name) {
        "pi" | "π" => Some(PI),
        "e" => Some(E),
        _ => None,
    }
}

pub fn names<'a>() -> impl Iterator<Item = &'a str> + Clone {
    RESERVED.iter().chain(&HIDEABLE).map(|(name, _)| *name)
}

pub fn unknown_function(name: &str, span: Range<usize>) -> Diagnostic {
    let fault = Diagnostic::error(format!("unknown function `{name}`")).at(span);
    match without_library(name) {
        "pow" | "power" | "square" => fault.help("write a power as `x^2`"),
        "dot" | "matmul" => fault.help("write a matrix or dot product as `a @ b`"),
        "clip" | "clamp" => fault.help("write `min(max(x, low), high)`"),
        bare if bare != name => {
            fault.help(format!("the functions are {}", list(names(), "and"))).suggest(bare, names())
        }
        _ => fault
            .help(format!("to multiply, write `{name}*(…)`; the functions are {}", list(names(), "and")))
            .suggest(name, names()),
    }
}
