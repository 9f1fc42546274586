//! Writes a node of a graph as a person would write the formula.

use super::graph::Kind;
use super::token::RAISED;
use super::{Graph, Node, Op};
use crate::notation::{digits, short};

/// How tightly a piece of text holds together.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Grip {
    Condition,
    Sum,
    Product,
    Power,
    Atom,
}

struct Printer<'a> {
    graph: &'a Graph,
    names: &'a [String],
    /// How many more nodes may be visited: shared nodes can make the text vastly longer than the graph.
    budget: usize,
    /// Whether the names are numbers, which cannot multiply by touching.
    numeric: bool,
}

impl Graph {
    /// The node as text, given each input's name, unless that takes more than `room` characters.
    pub fn print(&self, node: Node, names: &[String], room: usize) -> Option<String> {
        let text =
            Printer { graph: self, names, budget: 2 * room.min(200), numeric: false }.print(node, Grip::Condition)?;
        (text.chars().count() <= room).then_some(text)
    }

    /// The node as arithmetic, given each input's number, in brackets if it is negative. `None` if that is very long.
    pub fn print_numbers(&self, node: Node, numbers: &[String]) -> Option<String> {
        Printer { graph: self, names: numbers, budget: 100, numeric: true }.print(node, Grip::Condition)
    }
}

impl Printer<'_> {
    /// The node, in brackets if it holds together less tightly than `needed`.
    fn print(&mut self, node: Node, needed: Grip) -> Option<String> {
        self.budget = self.budget.checked_sub(1)?;
        let (text, grip) = match self.graph.kinds[node.0] {
            Kind::Constant(bits) => {
                let value = f64::from_bits(bits);
                // A number as it was typed keeps its digits; one such as 1/3 is cut short.
                let text =
                    Some(digits(value, 7)).filter(|text| text.parse() == Ok(value)).unwrap_or_else(|| short(value));
                (text.replacen('-', "−", usize::from(value < 0.0)), Grip::Atom)
            }
            Kind::Input(index) => (self.names[index].clone(), Grip::Atom),
            Kind::Apply(op, a, b) => self.operation(op, a, b)?,
        };
        let loose = grip < needed || (text.starts_with('−') && needed > Grip::Product);
        Some(if loose { format!("({text})") } else { text })
    }

    /// An operand that follows a sign, and so cannot start with one.
    fn after_sign(&mut self, node: Node, needed: Grip) -> Option<String> {
        self.print(node, needed).map(|text| if text.starts_with('−') { format!("({text})") } else { text })
    }

    fn operation(&mut self, op: Op, a: Node, b: Node) -> Option<(String, Grip)> {
        let (sign, grip, left, right) = match op {
            Op::Add => (" + ", Grip::Sum, Grip::Sum, Grip::Sum),
            Op::Subtract => (" − ", Grip::Sum, Grip::Sum, Grip::Product),
            Op::Divide => ("/", Grip::Product, Grip::Product, Grip::Power),
            Op::Less => (" < ", Grip::Condition, Grip::Sum, Grip::Sum),
            Op::AtMost => (" ≤ ", Grip::Condition, Grip::Sum, Grip::Sum),
            Op::Greater => (" > ", Grip::Condition, Grip::Sum, Grip::Sum),
            Op::AtLeast => (" ≥ ", Grip::Condition, Grip::Sum, Grip::Sum),
            Op::Equal => (" == ", Grip::Condition, Grip::Sum, Grip::Sum),
            Op::Unequal => (" ≠ ", Grip::Condition, Grip::Sum, Grip::Sum),
            Op::And => (" and ", Grip::Condition, Grip::Sum, Grip::Sum),
            Op::Or => (" or ", Grip::Condition, Grip::Sum, Grip::Sum),
            Op::Multiply => return Some((self.product(a, b)?, Grip::Product)),
            Op::Negate => return Some((format!("−{}", self.after_sign(a, Grip::Product)?), Grip::Product)),
            Op::Square => return Some((format!("{}²", self.print(a, Grip::Atom)?), Grip::Power)),
            Op::Power | Op::WholePower => {
                match self.graph.number(b).filter(|n| op == Op::WholePower && (0.0..10.0).contains(n)) {
                    Some(digit) => {
                        return Some((
                            format!("{}{}", self.print(a, Grip::Atom)?, RAISED[digit as usize]),
                            Grip::Power,
                        ));
                    }
                    None => ("^", Grip::Power, Grip::Atom, Grip::Atom),
                }
            }
            _ => return Some((self.call(op, a, b)?, Grip::Atom)),
        };
        Some((format!("{}{sign}{}", self.print(a, left)?, self.after_sign(b, right)?), grip))
    }

    fn product(&mut self, a: Node, b: Node) -> Option<String> {
        let (left, right) = (self.print(a, Grip::Product)?, self.after_sign(b, Grip::Product)?);
        if let Some(divisor) = right.strip_prefix("1/") {
            return Some(format!("{left}/{divisor}"));
        }
        if self.numeric {
            return Some(format!("{left} × {right}"));
        }
        let first_word = right.chars().take_while(|c| c.is_alphabetic() || *c == '_').count();
        let touches = self.graph.number(a).is_some()
            && !left.contains('e')
            && (right.starts_with('(') || (first_word == 1 && !right.starts_with(['e', 'E'])));
        Some(format!("{left}{}{right}", if touches { "" } else { "·" }))
    }

    fn call(&mut self, op: Op, a: Node, b: Node) -> Option<String> {
        let first = self.print(a, Grip::Condition)?;
        let name = op.function_name();
        Some(match op {
            Op::Min | Op::Max => format!("{name}({first}, {})", self.print(b, Grip::Condition)?),
            Op::Sign => format!("sign({first})"),
            Op::Softplus => format!("ln(1 + exp({first}))"),
            _ => format!("{name}({first})"),
        })
    }
}
