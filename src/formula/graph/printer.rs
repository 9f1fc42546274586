//! Writes a node of a graph as a person would write the formula.

use super::nodes::{Graph, Kind, Node};
use crate::formula::syntax::RAISED;
use crate::formula::{Function, Op, Shape};
use crate::notation::{digits, short};

/// How tightly a piece of text binds, from loosest to tightest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Precedence {
    Condition,
    Sum,
    Product,
    Power,
    Atom,
}

struct Printer<'a> {
    graph: &'a Graph,
    inputs: &'a [String],
    columns: &'a [String],
    /// How many more nodes may be visited: shared nodes can make the text vastly longer than the graph.
    budget: usize,
}

impl Graph {
    /// The node as text, given the name of each input and column. `None` if that takes more than `room` characters, or
    /// involves arrays.
    pub fn print(&self, node: Node, inputs: &[String], columns: &[String], room: usize) -> Option<String> {
        let mut printer = Printer { graph: self, inputs, columns, budget: 2 * room.min(200) };
        printer.print(node, Precedence::Condition).filter(|text| text.chars().count() <= room)
    }
}

impl Printer<'_> {
    /// The node, in brackets if it binds less tightly than `needed`.
    fn print(&mut self, node: Node, needed: Precedence) -> Option<String> {
        self.budget = self.budget.checked_sub(1)?;
        let (text, precedence) = match (self.graph.kind(node), self.graph.operands(node)) {
            _ if self.graph.shape(node) != Shape::Number => return None,
            (Kind::Constant(bits), _) => {
                let value = f64::from_bits(bits);
                // A number as it was typed keeps its digits; one such as 1/3 is cut short.
                let text =
                    Some(digits(value, 7)).filter(|text| text.parse() == Ok(value)).unwrap_or_else(|| short(value));
                (text.replacen('-', "−", usize::from(value < 0.0)), Precedence::Atom)
            }
            (Kind::Input(index), _) => (self.inputs[index].clone(), Precedence::Atom),
            (Kind::Column(index), _) => (self.columns[index].clone(), Precedence::Atom),
            (Kind::View(strides), &[array]) if let Kind::Input(first) = self.graph.kind(array) => {
                (self.inputs[first + strides.first].clone(), Precedence::Atom)
            }
            (Kind::Apply(op), &[a, b]) => self.operation(op, a, b)?,
            (Kind::If, operands) => {
                let parts: Option<Vec<_>> =
                    operands.iter().map(|part| self.print(*part, Precedence::Condition)).collect();
                (format!("if({})", parts?.join(", ")), Precedence::Atom)
            }
            _ => return None,
        };
        let loose = precedence < needed || (text.starts_with('−') && needed > Precedence::Product);
        Some(if loose { format!("({text})") } else { text })
    }

    /// An operand that follows a sign, and so cannot start with one.
    fn after_sign(&mut self, node: Node, needed: Precedence) -> Option<String> {
        self.print(node, needed).map(|text| if text.starts_with('−') { format!("({text})") } else { text })
    }

    fn operation(&mut self, op: Op, a: Node, b: Node) -> Option<(String, Precedence)> {
        let (sign, precedence, left, right) = match op {
            Op::Add => (" + ", Precedence::Sum, Precedence::Sum, Precedence::Sum),
            Op::Subtract => (" − ", Precedence::Sum, Precedence::Sum, Precedence::Product),
            Op::Divide => ("/", Precedence::Product, Precedence::Product, Precedence::Power),
            Op::Less => (" < ", Precedence::Condition, Precedence::Sum, Precedence::Sum),
            Op::AtMost => (" ≤ ", Precedence::Condition, Precedence::Sum, Precedence::Sum),
            Op::Greater => (" > ", Precedence::Condition, Precedence::Sum, Precedence::Sum),
            Op::AtLeast => (" ≥ ", Precedence::Condition, Precedence::Sum, Precedence::Sum),
            Op::Equal => (" == ", Precedence::Condition, Precedence::Sum, Precedence::Sum),
            Op::Unequal => (" ≠ ", Precedence::Condition, Precedence::Sum, Precedence::Sum),
            Op::And => (" and ", Precedence::Condition, Precedence::Sum, Precedence::Sum),
            Op::Or => (" or ", Precedence::Condition, Precedence::Sum, Precedence::Sum),
            Op::Multiply => return Some((self.product(a, b)?, Precedence::Product)),
            Op::Negate => return Some((format!("−{}", self.after_sign(a, Precedence::Product)?), Precedence::Product)),
            Op::Square => return Some((format!("{}²", self.print(a, Precedence::Atom)?), Precedence::Power)),
            Op::Power | Op::WholePower => {
                match self.graph.number(b).filter(|n| op == Op::WholePower && (0.0..10.0).contains(n)) {
                    Some(digit) => {
                        return Some((
                            format!("{}{}", self.print(a, Precedence::Atom)?, RAISED[digit as usize]),
                            Precedence::Power,
                        ));
                    }
                    None => ("^", Precedence::Power, Precedence::Atom, Precedence::Atom),
                }
            }
            _ => return Some((self.call(op, a, b)?, Precedence::Atom)),
        };
        Some((format!("{}{sign}{}", self.print(a, left)?, self.after_sign(b, right)?), precedence))
    }

    fn product(&mut self, a: Node, b: Node) -> Option<String> {
        let (left, right) = (self.print(a, Precedence::Product)?, self.after_sign(b, Precedence::Product)?);
        if let Some(divisor) = right.strip_prefix("1/") {
            return Some(format!("{left}/{divisor}"));
        }
        let first_word = right.chars().take_while(|c| c.is_alphabetic() || *c == '_').count();
        let touches = self.graph.number(a).is_some()
            && !left.contains('e')
            && (right.starts_with('(') || (first_word == 1 && !right.starts_with(['e', 'E'])));
        Some(format!("{left}{}{right}", if touches { "" } else { "·" }))
    }

    fn call(&mut self, op: Op, a: Node, b: Node) -> Option<String> {
        let first = self.print(a, Precedence::Condition)?;
        let name = Function::Entrywise(op).name();
        Some(match op {
            Op::Min | Op::Max => format!("{name}({first}, {})", self.print(b, Precedence::Condition)?),
            Op::Softplus => format!("ln(1 + exp({first}))"),
            _ => format!("{name}({first})"),
        })
    }
}
