//! Writes a formula in the signs of a textbook, with any of its terms replaced by other text.

use crate::formula::{Formula, Function, Op, TermKind};

/// A formula of more terms than this is shown as it was typed.
const MOST_TERMS: usize = 200;

/// The formula, with `times` as its sign for a product. `replace` may give the text of any term.
pub fn typeset(formula: &Formula, times: &str, replace: &dyn Fn(usize) -> Option<String>) -> String {
    if formula.terms().len() > MOST_TERMS {
        return formula.text().split_whitespace().collect::<Vec<_>>().join(" ");
    }
    Typesetter { formula, times, replace }.term(formula.root())
}

struct Typesetter<'a> {
    formula: &'a Formula,
    times: &'a str,
    replace: &'a dyn Fn(usize) -> Option<String>,
}

impl Typesetter<'_> {
    fn term(&self, index: usize) -> String {
        if let Some(text) = (self.replace)(index) {
            return text;
        }
        let term = &self.formula.terms()[index];
        let parts: Vec<String> = term.operands.iter().map(|operand| self.term(*operand)).collect();
        match (&term.kind, &parts[..]) {
            (TermKind::Number(_) | TermKind::Leaf(_), _) => self.formula.source(index).to_owned(),
            // `a != "text"` is stored as two terms with one place.
            (TermKind::Sign(_), _) if self.formula.terms()[term.operands[0]].span == term.span => parts[0].clone(),
            (TermKind::Sign(_), [only]) => format!("−{only}"),
            (TermKind::Sign(Op::Power), [base, exponent]) => match exponent.as_str() {
                "2" => format!("{base}²"),
                "3" => format!("{base}³"),
                "4" => format!("{base}⁴"),
                raised if raised.starts_with(['⁻', '⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹']) =>
                {
                    format!("{base}{raised}")
                }
                _ => format!("{base}^{exponent}"),
            },
            (TermKind::Sign(op), _) => parts.join(self.sign(*op)),
            (TermKind::MatrixProduct, _) => parts.join(" @ "),
            (TermKind::Call(Function::Entrywise(Op::Sqrt)), [only]) => format!("√({})", unbracketed(only)),
            (TermKind::Call(function), _) => {
                format!(
                    "{}({})",
                    function.name(),
                    parts.iter().map(|part| unbracketed(part)).collect::<Vec<_>>().join(", ")
                )
            }
            (TermKind::Brackets, _) => format!("({})", parts[0]),
            (TermKind::List, _) => format!("[{}]", parts.join(", ")),
            (TermKind::Index, _) => format!("{}[{}]", parts[0], parts[1..].join(", ")),
        }
    }

    fn sign(&self, op: Op) -> &str {
        match op {
            Op::Add => " + ",
            Op::Subtract => " − ",
            Op::Divide => "/",
            Op::Less => " < ",
            Op::AtMost => " ≤ ",
            Op::Greater => " > ",
            Op::AtLeast => " ≥ ",
            Op::Equal => " == ",
            Op::Unequal => " ≠ ",
            Op::And => " and ",
            Op::Or => " or ",
            _ => self.times,
        }
    }
}

/// A negative number without the brackets that it needs only after a sign.
fn unbracketed(text: &str) -> &str {
    let inner = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    inner.filter(|inner| inner.parse::<f64>().is_ok()).unwrap_or(text)
}
