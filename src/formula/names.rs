//! What a formula's names mean: checking that each is known, and building the formula into a graph.

use std::f64::consts::{E, PI};
use std::ops::Range;

use super::operation::FUNCTIONS;
use super::parser::{Item, is_function};
use super::{Formula, Graph, Node, Op, quoted};
use crate::diagnostic::{Diagnostic, closest};
use crate::notation::list;

/// A value that comes from outside the formula.
#[derive(Clone, Debug, PartialEq)]
pub enum Leaf {
    Name(String),
    /// 1 where a text column holds the text, else 0.
    Matches {
        column: String,
        text: String,
    },
    /// A fresh draw between 0 and 1.
    Uniform,
    /// A fresh draw with mean 0 and standard deviation 1.
    Normal,
}

impl Leaf {
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Name(name) | Self::Matches { column: name, .. } => Some(name),
            Self::Uniform | Self::Normal => None,
        }
    }
}

fn built_in(name: &str) -> Option<f64> {
    match name {
        "pi" | "π" => Some(PI),
        "e" => Some(E),
        _ => None,
    }
}

impl Formula {
    /// Each use of an outside value, with its place.
    pub fn leaves(&self) -> impl Iterator<Item = (&Leaf, Range<usize>)> {
        self.postfix.iter().filter_map(|item| match item {
            Item::Leaf(leaf, span) => Some((leaf, span.clone())),
            _ => None,
        })
    }

    pub fn mentions(&self, name: &str) -> bool {
        self.leaves().any(|(leaf, _)| leaf.name() == Some(name))
    }

    /// The names that could only be parameters, in order: not known, not built in, and not just used as a function.
    pub fn free_names(&self, known: &[&str]) -> Vec<(&str, Range<usize>)> {
        let mut free: Vec<(&str, Range<usize>)> = Vec::new();
        for (leaf, span) in self.leaves() {
            if let Leaf::Name(name) = leaf
                && !(known.contains(&name.as_str()) || built_in(name).is_some() || is_function(name))
                && !self.is_before_bracket(&span)
                && free.iter().all(|(seen, _)| seen != name)
            {
                free.push((name, span));
            }
        }
        free
    }

    /// A fault for each name that is neither a known number nor a column, and for each draw where none is allowed.
    pub fn unknown(&self, numbers: &[&str], columns: &[&str], draws: bool) -> Vec<Diagnostic> {
        let mut faults: Vec<Diagnostic> = Vec::new();
        for (leaf, span) in self.leaves() {
            let fault = match leaf {
                Leaf::Uniform | Leaf::Normal if draws => continue,
                Leaf::Uniform | Leaf::Normal => Diagnostic::error("random draws exist only in `generate`")
                    .at(span)
                    .help("generate a column of draws under [data], and use that"),
                Leaf::Matches { column, .. } if columns.contains(&column.as_str()) => continue,
                Leaf::Matches { column, .. } => Diagnostic::error(format!("there is no text column `{column}`"))
                    .at(span)
                    .help("only a column of the data can be compared with text")
                    .suggest(column, columns.iter().copied()),
                Leaf::Name(name) if [numbers, columns].iter().any(|known| known.contains(&name.as_str())) => continue,
                Leaf::Name(name) if built_in(name).is_some() => continue,
                Leaf::Name(name) if self.is_before_bracket(&span) => unknown_function(name, span),
                Leaf::Name(name) => unknown_name(name, &[numbers, columns].concat()).at(span),
            };
            if faults.iter().all(|seen| seen.message != fault.message) {
                faults.push(fault);
            }
            if faults.len() == 10 {
                break;
            }
        }
        faults
    }

    /// Adds the formula to the graph. `resolve` gives each leaf's node, or `None` to leave `pi` and `e` their values.
    pub fn build(&self, graph: &mut Graph, mut resolve: impl FnMut(&mut Graph, &Leaf) -> Option<Node>) -> Node {
        let mut stack = Vec::new();
        let pop = |stack: &mut Vec<Node>| stack.pop().expect("the parser gives each operation its operands");
        for item in &self.postfix {
            let node = match item {
                Item::Number(value) => graph.constant(*value),
                Item::Unary(op) => graph.unary(*op, pop(&mut stack)),
                Item::Binary(op) => {
                    let (b, a) = (pop(&mut stack), pop(&mut stack));
                    graph.binary(*op, a, b)
                }
                Item::Leaf(leaf, _) => {
                    let value = resolve(graph, leaf)
                        .unwrap_or_else(|| graph.constant(leaf.name().and_then(built_in).unwrap_or(f64::NAN)));
                    if leaf.name().is_some() {
                        value
                    } else {
                        let (second, first) = (pop(&mut stack), pop(&mut stack));
                        let spread =
                            if *leaf == Leaf::Uniform { graph.binary(Op::Subtract, second, first) } else { second };
                        let offset = graph.binary(Op::Multiply, spread, value);
                        graph.binary(Op::Add, first, offset)
                    }
                }
            };
            stack.push(node);
        }
        pop(&mut stack)
    }

    /// The value, given each name's; NaN where it has none.
    pub fn value(&self, names: &[(&str, f64)]) -> Result<f64, Diagnostic> {
        let known: Vec<&str> = names.iter().map(|(name, _)| *name).collect();
        if let Some(fault) = self.unknown(&known, &[], false).into_iter().next() {
            return Err(fault);
        }
        let mut graph = Graph::default();
        let root = self.build(&mut graph, |graph, leaf| {
            names.iter().find(|(name, _)| leaf.name() == Some(name)).map(|(_, value)| graph.constant(*value))
        });
        Ok(graph.compile(0, &[root]).at(&[])[0])
    }

    fn is_before_bracket(&self, span: &Range<usize>) -> bool {
        self.text[span.end..].trim_start().starts_with('(')
    }
}

pub(super) fn unknown_function(name: &str, span: Range<usize>) -> Diagnostic {
    let functions = FUNCTIONS.map(|(known, _)| known);
    let help = match name {
        "pow" => "write a power as `x^2`".to_owned(),
        _ => format!("to multiply, write `{name}*(…)`; the functions are {}", list(functions, "and")),
    };
    Diagnostic::error(format!("unknown function `{name}`")).at(span).help(help).suggest(name, functions)
}

fn unknown_name(name: &str, known: &[&str]) -> Diagnostic {
    let product =
        name.char_indices().map(|(at, _)| name.split_at(at)).find(|(a, b)| known.contains(a) && known.contains(b));
    let help = match (product, closest(name, known.iter().copied())) {
        _ if is_function(name) => {
            format!("a function needs its bracket straight after it: `{name}(x)`, or `{name}(x)^2`")
        }
        (Some((a, b)), _) => format!("did you mean `{a}*{b}`?"),
        (_, Some(word)) if quoted(word) == word => format!("did you mean `{word}`?"),
        (_, Some(word)) => format!("did you mean {}, in backticks?", quoted(word)),
        _ if known.is_empty() => "only numbers can stand here".to_owned(),
        _ => {
            let shown =
                known.iter().take(16).map(|name| quoted(name)).chain((known.len() > 16).then(|| "more".to_owned()));
            format!("the names here are {}", list(shown, "and"))
        }
    };
    Diagnostic::error(format!("unknown name `{name}`")).help(help)
}
