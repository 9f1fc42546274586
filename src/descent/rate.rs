//! The learning rate, fixed or as a formula, and the ladder of rates that the learner climbs.

use std::sync::Arc;

use super::keys::RateKey;
use super::parameters::Constants;
use crate::diagnostic::Diagnostic;
use crate::formula::{Array, Formula, Graph, Known, Node, Precision, Program, RowUse, value_of};
use crate::notation::{digits, short};

#[derive(Clone, Debug)]
pub enum Rate {
    Fixed(f64),
    Formula(Arc<RateFormula>),
}

/// Its two columns are `t` and `epoch`.
#[derive(Debug)]
pub struct RateFormula {
    graph: Graph,
    root: Node,
}

impl RateFormula {
    /// A program for one step's rate, or for the rates of many steps.
    pub(super) fn program(&self, rows: RowUse, precision: Precision) -> Program {
        Program::new(&self.graph, 0, &[self.root], rows, precision)
    }
}

impl Rate {
    pub(super) fn new(key: &RateKey, constants: &Constants) -> Result<Self, Vec<Diagnostic>> {
        let rate = match key {
            RateKey::Number(rate) => Self::Fixed(*rate),
            RateKey::Formula(text) => {
                let names: Vec<&str> = ["t", "epoch"].into_iter().chain(constants.keys().map(String::as_str)).collect();
                let (formula, mut graph) = (Known::values(&names).parse(text)?, Graph::default());
                let mut scope = |graph: &mut Graph, name: &str| match name {
                    "t" => Some(graph.column(0)),
                    "epoch" => Some(graph.column(1)),
                    name => constants.get(name).map(|value| graph.constant_array(value)),
                };
                let built = formula.build(&mut graph, &mut scope);
                let root = built.and_then(|built| formula.as_number(&mut graph, built.root(), "the rate"));
                let root = root.map_err(|fault| vec![fault])?;
                graph.number(root).map_or_else(|| Self::Formula(Arc::new(RateFormula { graph, root })), Self::Fixed)
            }
        };
        // A formula may warm up from 0.
        match (rate.at(0, 0), &rate) {
            (first, _) if !first.is_finite() => Err(vec![
                Diagnostic::error("the rate has no value at the first step")
                    .help("`t` and `epoch` start at 0: write `1/(t + 1)`"),
            ]),
            (0.0, Self::Formula(_)) => Ok(rate),
            (first, _) if first > 0.0 => Ok(rate),
            (first, _) => {
                Err(vec![Diagnostic::error(format!("the rate must be above 0, not {}", short(first))).help("try 0.1")])
            }
        }
    }

    /// The rate after `t` steps and so many whole passes.
    pub fn at(&self, t: u64, epoch: u64) -> f64 {
        match self {
            Self::Fixed(rate) => *rate,
            Self::Formula(formula) => {
                formula.graph.evaluate(&[formula.root], &[], &[t as f64, epoch as f64]).of(formula.root).values[0]
            }
        }
    }

    pub fn fixed(&self) -> Option<f64> {
        if let Self::Fixed(rate) = self { Some(*rate) } else { None }
    }
}

impl RateKey {
    /// The rate one rung up or down. A formula is scaled, by the rung that its leading number moves.
    #[must_use]
    pub fn moved(&self, up: bool) -> Self {
        let text = match self {
            Self::Number(rate) => return Self::Number(next_rung(*rate, up)),
            Self::Formula(text) => text.trim(),
        };
        let value = |text: &str, t| value_of(text, &[("t", Array::number(t)), ("epoch", Array::number(t))]).ok();
        if let Some((number, rest)) = text.find(['*', '/']).map(|at| text.split_at(at))
            && let Ok(factor @ f64::MIN_POSITIVE..) = number.trim().parse::<f64>()
        {
            let rung = next_rung(factor, up);
            let scaled = format!("{}{rest}", digits(rung, 1));
            let in_step = |t| {
                value(text, t)
                    .zip(value(&scaled, t))
                    .is_some_and(|(old, new)| (new * factor - old * rung).abs() <= 1e-9 * (old * rung).abs())
            };
            let one_bracket =
                rest.starts_with("*(") && Formula::parse(rest[2..].strip_suffix(')').unwrap_or_default()).is_ok();
            if one_bracket || [0.0, 1.0, 17.0, 1000.0].into_iter().all(in_step) {
                return Self::Formula(scaled);
            }
        }
        Self::Formula(format!("{}*({text})", next_rung(1.0, up)))
    }
}

/// The rungs … 0.01, 0.03, 0.1, 0.3 … around a rate, rising.
fn rungs_near(rate: f64) -> impl DoubleEndedIterator<Item = f64> {
    let decade = rate.clamp(1e-300, 1e300).log10().floor() as i32;
    (decade - 1..=decade + 2).flat_map(|power| [1, 3].map(|digit| format!("{digit}e{power}").parse().ok())).flatten()
}

/// The nearest rung above or below a rate.
pub fn next_rung(rate: f64, up: bool) -> f64 {
    if up { rungs_near(rate).find(|rung| *rung > rate * (1.0 + 1e-9)).unwrap_or(rate) } else { rung_below(rate) }
}

/// The highest rung that is below the limit.
pub fn rung_below(limit: f64) -> f64 {
    rungs_near(limit).rfind(|rung| *rung < limit * (1.0 - 1e-9)).unwrap_or(limit)
}
