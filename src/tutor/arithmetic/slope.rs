//! Where a step's slopes come from: a formula of the parameters, or the errors of some rows.

use super::clause::{Clause, FEWEST_DIGITS, Figures};
use super::typeset::typeset;
use crate::descent::{Feature, Fit, Loss, Objective, Reduce};
use crate::formula::{Formula, Op, TermKind};
use crate::notation::{Role, count, plural};
use crate::tutor::brief;

/// Up to this many rows are worked through one by one.
const FEW_ROWS: usize = 4;
/// The longest formula that is worth showing.
const FORMULA_COLUMNS: usize = 110;

/// A point, and the rows whose slopes are taken there.
pub struct Slopes<'a> {
    pub objective: &'a Objective,
    pub theta: &'a [f64],
    /// `None` for all rows.
    pub batch: Option<&'a [u32]>,
}

/// One row under a model.
struct Row {
    index: usize,
    /// The model's own value.
    score: f64,
    /// What is compared with the target: the score, or for logistic loss its probability.
    prediction: f64,
    target: f64,
}

impl Row {
    fn error(&self) -> f64 {
        self.prediction - self.target
    }
}

impl Slopes<'_> {
    fn count(&self) -> usize {
        self.batch.map_or(self.objective.rows().unwrap_or(1), <[u32]>::len)
    }

    /// The rows, if there are few of them and a model.
    fn few(&self) -> Option<(Fit<'_>, Vec<Row>)> {
        let fit = self.fit().filter(|_| self.count() <= FEW_ROWS)?;
        let indices = self.batch.map_or_else(|| (0..self.count() as u32).collect(), <[u32]>::to_vec);
        let row = |(index, score): (&u32, f64)| {
            let prediction = if fit.loss() == Loss::Logistic { Op::Sigmoid.apply(score, 0.0) } else { score };
            Row { index: *index as usize, score, prediction, target: fit.targets()[*index as usize] }
        };
        Some((fit, indices.iter().zip(fit.predictions(self.theta, &indices)).map(row).collect()))
    }

    /// Whether a learner could work the slopes out by hand.
    pub fn are_practical(&self) -> bool {
        let is_small =
            |(fit, _): (Fit, _)| fit.is_linear() && fit.features().len() <= 3 && !self.objective.has_penalty();
        self.objective.rows().is_none() || self.few().is_some_and(is_small)
    }

    /// The parameter's slope in symbols, such as `2x` or `mean(error·x)`.
    pub fn formula(&self, parameter: usize) -> Option<String> {
        let of_row = match self.fit() {
            Some(fit) => {
                let error = if fit.loss() == Loss::Absolute { "sign(error)" } else { "error" };
                match self.objective.prediction_slope_formula(parameter, FORMULA_COLUMNS)? {
                    factor if factor == "1" => error.to_owned(),
                    factor if factor.contains(' ') || factor.starts_with('−') => format!("{error}·({factor})"),
                    factor => format!("{error}·{factor}"),
                }
            }
            None => self.objective.slope_formula(parameter, FORMULA_COLUMNS)?,
        };
        let whole = match self.objective.reduce() {
            _ if self.count() == 1 => of_row,
            Reduce::Mean => format!("mean({of_row})"),
            Reduce::Sum => format!("sum({of_row})"),
        };
        Some(if self.objective.has_penalty() { format!("{whole} + penalty's slope") } else { whole })
    }

    /// The formula with its numbers put in, and its value, where that says more than the value alone.
    pub fn worked(&self, parameter: usize, slope: f64) -> Option<Clause> {
        let worked = |sum: &dyn Fn(&Figures) -> String| {
            let plain = sum(&Figures::new(FEWEST_DIGITS));
            plain.trim_matches(['(', ')']).replace('−', "-").parse::<f64>().is_err().then_some(())?;
            Clause::checked(slope, FEWEST_DIGITS, Role::Plain, sum)
        };
        if let Some(penalty) = self.objective.penalty_gradient(self.theta).map(|slopes| slopes[parameter]) {
            return worked(&|figures| format!("{} + {}", figures.number(slope - penalty), figures.operand(penalty)));
        }
        if self.objective.rows().is_none() {
            return worked(&|figures| self.substituted(parameter, figures).unwrap_or_default());
        }
        let (fit, rows) = self.few()?;
        let factor = self.objective.prediction_slope_formula(parameter, FORMULA_COLUMNS)?;
        let feature = fit.features().iter().position(|feature| feature.label() == factor);
        (feature.is_some() || factor == "1").then_some(())?;
        worked(&|figures| {
            let term = |row: &Row| {
                let error = if fit.loss() == Loss::Absolute { Op::Sign.apply(row.error(), 0.0) } else { row.error() };
                let times = feature.map(|feature| format!(" × {}", figures.operand(fit.column(feature)[row.index])));
                figures.operand(error) + &times.unwrap_or_default()
            };
            let sum = rows.iter().map(term).collect::<Vec<_>>().join(" + ");
            let is_mean = self.objective.reduce() == Reduce::Mean && rows.len() > 1;
            if is_mean { format!("({sum})/{}", rows.len()) } else { sum }
        })
    }

    fn substituted(&self, parameter: usize, figures: &Figures) -> Option<String> {
        let names = self.objective.names();
        let text = self.objective.slope_formula(parameter, FORMULA_COLUMNS)?;
        let formula = Formula::parse_among(&text, &|name| names.iter().any(|own| own == name)).ok()?;
        let number = |term: usize| {
            let TermKind::Leaf(leaf) = &formula.terms()[term].kind else { return None };
            Some(figures.operand(self.theta[names.iter().position(|name| name == leaf.name())?]))
        };
        Some(typeset(&formula, " × ", &number))
    }

    /// The name of the slope along an entry of θ: `g0` for theta0 where the parameters are numbered, else `g_w` for w.
    pub fn symbol(&self, entry: usize) -> String {
        let names = self.objective.names();
        let number = |name: &str| name[name.trim_end_matches(|c: char| c.is_ascii_digit()).len()..].to_owned();
        let own = number(&names[entry]);
        match names {
            [_] => "slope".to_owned(),
            _ if !own.is_empty() && names.iter().filter(|name| number(name) == own).count() == 1 => format!("g{own}"),
            _ => format!("g_{}", brief(&names[entry])),
        }
    }

    pub fn label(&self, entry: usize) -> Clause {
        Clause::plain(format!("{} = ", self.symbol(entry)))
    }

    /// Every slope as a formula, if they all have one and are no more than so many.
    pub fn formulas(&self, most: usize) -> Option<Vec<Clause>> {
        let formula = |entry| Some(self.label(entry).and(Clause::text(self.formula(entry)?, Role::Maths)));
        (0..Some(self.theta.len()).filter(|count| *count <= most)?).map(formula).collect()
    }

    /// The model, where its loss has an error that the slopes are written in.
    fn fit(&self) -> Option<Fit<'_>> {
        self.objective.fit().filter(|fit| matches!(fit.loss(), Loss::Squared | Loss::Absolute | Loss::Logistic))
    }

    /// Which rows the step used and their errors, in ever shorter ways. There are none without data.
    pub fn errors(&self) -> Vec<Clause> {
        let Some((fit, rows)) = self.few() else { return self.definitions() };
        let mut ways = Vec::new();
        if let [row] = &rows[..] {
            let error = Clause::plain("error = ").and(Clause::sum(row.error(), |figures| {
                format!("{} − {}", figures.number(row.prediction), figures.operand(row.target))
            }));
            let predicted = |prediction: Clause| prediction.then(", ").and(error.clone());
            let brief = predicted(Clause::plain("prediction ").and(Clause::value(row.prediction)));
            let through_sigmoid =
                Clause::sum(row.prediction, |figures| format!("sigmoid({})", figures.number(row.score)));
            let full =
                (fit.loss() == Loss::Logistic).then(|| predicted(Clause::plain("prediction ").and(through_sigmoid)));
            let inputs = self.columns(fit, &rows, false).then(", ");
            ways.extend(full.iter().chain([&brief]).map(|rest| inputs.clone().and(rest.clone())));
            ways.extend([brief, error]);
        } else {
            let list = |value: fn(&Row) -> f64| Clause::list(rows.iter().map(value));
            let errors = list(Row::error);
            let predictions = Clause::plain("predictions ").and(list(|row| row.prediction));
            ways.push(predictions.then(format!(";  {} = ", error_definition(fit))).and(errors.clone()));
            ways.push(Clause::plain(format!("{} = ", error_definition(fit))).and(errors.clone()));
            ways.push(Clause::plain("errors ").and(errors));
        }
        ways.into_iter().map(|way| self.which(true).and(way)).chain(self.definitions()).collect()
    }

    /// Which rows a step uses and what their error is, with no numbers worked out.
    pub fn definitions(&self) -> Vec<Clause> {
        let Some(total) = self.objective.rows() else { return Vec::new() };
        match self.fit().map(error_definition) {
            Some(error) if self.batch.is_none() => {
                vec![
                    Clause::plain(format!("{error}, on each of {}", plural(total as u64, "row"))),
                    Clause::plain(error),
                ]
            }
            Some(error) => [true, false].map(|listed| self.which(listed).then(&error)).into(),
            None if self.batch.is_none() => Vec::new(),
            None => [true, false].map(|listed| self.which(listed).then("the slopes of this part alone")).into(),
        }
    }

    /// The rows' own numbers, for a learner to work from.
    pub fn givens(&self) -> Option<Clause> {
        let (fit, rows) = self.few()?;
        Some(self.which(true).and(self.columns(fit, &rows, true)))
    }

    fn columns(&self, fit: Fit, rows: &[Row], with_target: bool) -> Clause {
        let label = |feature: &Feature| Feature { name: brief(&feature.name), ..*feature }.label();
        let names = fit.features().iter().map(label);
        let column = |(index, name): (usize, String)| {
            Clause::plain(format!("{name} = ")).and(Clause::list(rows.iter().map(|row| fit.column(index)[row.index])))
        };
        let columns = names.chain(with_target.then(|| brief(fit.target_name()))).enumerate().map(column);
        columns.reduce(|all, next| all.then(if rows.len() > 1 { ";  " } else { ", " }).and(next)).unwrap_or_default()
    }

    /// `row 17: `, or nothing for all rows.
    fn which(&self, listed: bool) -> Clause {
        let number = |row: &u32| self.objective.row_number(*row as usize).to_string();
        let widest = self.objective.row_number(self.objective.rows().unwrap_or(1) - 1).to_string().len();
        let padded = |row: &u32| format!("{:>widest$}", number(row));
        Clause::plain(match self.batch {
            None => String::new(),
            Some([row]) => format!("row {}: ", padded(row)),
            Some(rows) if !listed => format!("{} rows: ", count(rows.len() as u64)),
            Some(rows) => {
                let more =
                    (rows.len() > FEW_ROWS).then(|| format!(" and {} more", count((rows.len() - FEW_ROWS) as u64)));
                format!(
                    "rows {}{}: ",
                    rows.iter().take(FEW_ROWS).map(padded).collect::<Vec<_>>().join(", "),
                    more.unwrap_or_default()
                )
            }
        })
    }
}

fn error_definition(fit: Fit) -> String {
    let prediction = if fit.loss() == Loss::Logistic { "probability" } else { "prediction" };
    format!("error = {prediction} − {}", target(fit))
}

/// The target's name or formula, to follow a minus sign.
pub fn target(fit: Fit) -> String {
    let target = brief(fit.target_name());
    if target.contains([' ', '+', '-', '<', '>', '=']) { format!("({target})") } else { target }
}
