//! The learning rate, fixed or as a formula, and the ladder of rates that the learner climbs.

use indexmap::IndexMap;

use super::RateKey;
use crate::diagnostic::Diagnostic;
use crate::formula::{Formula, Graph, Tape};
use crate::notation::{digits, short};

#[derive(Clone, Debug)]
pub enum Rate {
    Fixed(f64),
    /// Its inputs are `t` and `epoch`.
    Formula(Tape),
}

impl Rate {
    pub(super) fn new(key: &RateKey, constants: &IndexMap<String, f64>) -> Result<Self, Vec<Diagnostic>> {
        let rate = match key {
            RateKey::Number(rate) => Self::Fixed(*rate),
            RateKey::Formula(text) => {
                let formula = Formula::parse(text).map_err(|fault| vec![fault])?;
                let names: Vec<&str> = ["t", "epoch"].into_iter().chain(constants.keys().map(String::as_str)).collect();
                let faults = formula.unknown(&names, &[], false);
                if !faults.is_empty() {
                    return Err(faults);
                }
                let mut graph = Graph::default();
                let root = formula.build(&mut graph, |graph, leaf| match leaf.name()? {
                    "t" => Some(graph.input(0)),
                    "epoch" => Some(graph.input(1)),
                    name => constants.get(name).map(|value| graph.constant(*value)),
                });
                graph.number(root).map_or_else(|| Self::Formula(graph.compile(2, &[root])), Self::Fixed)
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
            Self::Formula(tape) => tape.at(&[t as f64, epoch as f64])[0],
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
        let value =
            |text: &str, t| Formula::parse(text).and_then(|formula| formula.value(&[("t", t), ("epoch", t)])).ok();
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
