//! Writes a formula as LaTeX, so that a learner sees how it was read: what a fraction or a power covers.

use crate::formula::{Formula, Function, Op, Statement, TermKind};
use crate::notation::{Charset, symbol};

/// The last statement on a line of a rule, if it can be read.
pub fn rule_line_latex(line: &str) -> Option<String> {
    let statement = Statement::parse_all(line, &|_| false).ok()?.pop()?;
    Some(format!(r"{} \gets {}", latex(&statement.target), latex(&statement.value)))
}

pub fn latex(formula: &Formula) -> String {
    // Each term comes after its operands. Its second text has no brackets round it, for where none are needed.
    let mut written: Vec<[String; 2]> = Vec::new();
    for (index, term) in formula.terms().iter().enumerate() {
        let parts: Vec<[String; 2]> = term.operands.iter().map(|at| std::mem::take(&mut written[*at])).collect();
        let text = match (&term.kind, &parts[..]) {
            (TermKind::Number(value), _) => number(*value, formula.source(index)),
            (TermKind::Leaf(leaf), _) => name(leaf.name()),
            (TermKind::Brackets, [[_, bare]]) => format!("({bare})"),
            (TermKind::Sign(_), [[only, _]]) => format!("-{only}"),
            (TermKind::Sign(Op::Divide), [[_, above], [_, below]]) => format!(r"\frac{{{above}}}{{{below}}}"),
            (TermKind::Sign(Op::Power), [[base, _], [_, exponent]]) => format!("{{{base}}}^{{{exponent}}}"),
            (TermKind::Sign(Op::Multiply), [[left, _], [right, _]]) => product(left, right),
            (TermKind::Sign(op), [[left, _], [right, _]]) => format!("{left} {} {right}", sign(*op)),
            (TermKind::MatrixProduct, [[left, _], [right, _]]) => format!(r"{left} \cdot {right}"),
            (TermKind::Call(Function::Entrywise(Op::Sqrt)), [[_, only]]) => format!(r"\sqrt{{{only}}}"),
            (TermKind::Call(Function::Entrywise(Op::Abs)), [[_, only]]) => format!("|{only}|"),
            (TermKind::Call(function), _) => format!(r"\operatorname{{{}}}({})", function.name(), joined(&parts)),
            (TermKind::Index, [[array, _], indices @ ..]) => format!("{array}[{}]", joined(indices)),
            _ => format!("[{}]", joined(&parts)),
        };
        let bare = if term.kind == TermKind::Brackets { parts[0][1].clone() } else { text.clone() };
        written.push([text, bare]);
    }
    written.pop().map(|[_, bare]| bare).unwrap_or_default()
}

fn joined(parts: &[[String; 2]]) -> String {
    parts.iter().map(|[_, bare]| bare.as_str()).collect::<Vec<_>>().join(", ")
}

fn number(value: f64, typed: &str) -> String {
    match typed.to_lowercase().split_once('e') {
        Some((mantissa, exponent)) => format!(r"{mantissa} \times 10^{{{exponent}}}"),
        None if typed.parse::<f64>().is_ok() => typed.to_owned(),
        None => value.to_string(),
    }
}

fn name(name: &str) -> String {
    let shown = symbol(name, Charset::Unicode);
    if shown != name || name.chars().count() == 1 && name.chars().all(char::is_alphabetic) {
        return shown;
    }
    let escaped = |c: char| {
        if c == '_' {
            r"\_".to_owned()
        } else if c.is_alphanumeric() {
            c.into()
        } else {
            " ".into()
        }
    };
    format!(r"\text{{{}}}", name.chars().map(escaped).collect::<String>())
}

/// A number touches the letter or bracket that follows it. Any other product has a dot.
fn product(left: &str, right: &str) -> String {
    let is_number = left.trim_start_matches('-').parse::<f64>().is_ok();
    let touches = is_number && right.trim_start_matches('{').starts_with(|c: char| c == '(' || c.is_alphabetic());
    format!("{left} {}{right}", if touches { "" } else { r"\cdot " })
}

fn sign(op: Op) -> &'static str {
    match op {
        Op::Add => "+",
        Op::Subtract => "-",
        Op::Less => "<",
        Op::AtMost => r"\le",
        Op::Greater => ">",
        Op::AtLeast => r"\ge",
        Op::Equal => "=",
        Op::Unequal => r"\ne",
        Op::And => r"\text{ and }",
        _ => r"\text{ or }",
    }
}
