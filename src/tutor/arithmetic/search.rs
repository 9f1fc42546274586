//! A search's step, with its numbers.

use super::clause::{Clause, FEWEST_DIGITS, Figures, digits_to_tell};
use super::update::{Quantity, Update, moved};
use crate::descent::{Curvature, Search, Settings, Step};
use crate::notation::{Role, plural, short};
use crate::tutor::brief;

pub struct SearchStep<'a> {
    settings: &'a Settings,
    search: Search,
    step: &'a Step,
    /// Newton's curvature, and the gradient divided by it.
    newton: Option<(Curvature, Vec<f64>)>,
}

impl<'a> SearchStep<'a> {
    pub fn new(settings: &'a Settings, search: Search, step: &'a Step) -> Self {
        let curvature =
            (search == Search::Newton).then(|| settings.objective.curvature(&step.before.parameters)).flatten();
        let newton = curvature.and_then(|curvature| Some((curvature.clone(), curvature.divide(step.gradient())?)));
        Self { settings, search, step, newton }
    }

    pub fn update(&self, entry: usize) -> Update {
        let (from, rate, slope) =
            (self.step.before.parameters[entry], self.step.after.rate, self.step.gradient()[entry]);
        let (direction, worked_out) = match &self.newton {
            Some((curvature, direction)) if direction.len() == 1 => {
                (direction[0], Some(("curvature", curvature.entry(0, 0))))
            }
            Some((_, direction)) => (direction[entry], Some(("H⁻¹g", direction[entry]))),
            None => (slope, None),
        };
        let to = from - rate * direction;
        let sum = |digits, role| {
            Clause::checked(to, digits, role, |figures: &Figures| {
                let rate = if self.newton.is_some() { figures.constant(rate) } else { figures.number(rate) };
                let direction = match worked_out {
                    Some((_, curvature)) if self.step.gradient().len() == 1 => {
                        format!("{}/{}", figures.operand(slope), figures.operand(curvature))
                    }
                    _ => figures.operand(direction),
                };
                format!("{} − {rate} × {direction}", figures.precise(from, digits))
            })
        };
        let name = brief(&self.settings.names()[entry]);
        let name = if self.search == Search::DoubleHalve { format!("try {name} = ") } else { format!("{name} ← ") };
        let quantity = |(name, value): (&str, f64)| Quantity {
            name: name.to_owned(),
            value: Clause::value(value),
            worked: None,
            is_used_directly: true,
        };
        Update {
            quantities: worked_out.map(quantity).into_iter().collect(),
            moves: vec![Clause::plain(name).and(moved(
                self.settings,
                entry,
                [from, to],
                direction != 0.0,
                !self.is_refused(),
                &sum,
            ))],
        }
    }

    fn is_refused(&self) -> bool {
        self.search == Search::DoubleHalve && self.step.after.refused > 0
    }

    /// What it learned from the whole cost, in ever shorter ways.
    pub fn findings(&self) -> Vec<Clause> {
        let (Step { before, after, .. }, objective) = (self.step, &self.settings.objective);
        let old = before.cost(objective);
        let new =
            if self.is_refused() { objective.cost(&self.step.tried(self.settings)) } else { after.cost(objective) };
        let costs = Clause::written(digits_to_tell(old, new), Role::Plain, |figures| match new.is_finite() {
            true => format!("cost {} → {}", figures.number(old), figures.number(new)),
            false => "the cost has no value there".to_owned(),
        });
        match self.search {
            Search::Newton => self.hessian().into_iter().collect(),
            Search::DoubleHalve => {
                let (verdict, role, change) = match self.is_refused() {
                    true => ("refused", Role::Warning, "Stay, and halve"),
                    false => ("kept", Role::Good, "Move, and double"),
                };
                let short = costs.then(": ").and(Clause::text(verdict, role));
                let next_rate = Clause::value(after.next_rate(self.settings));
                vec![short.clone().then(format!(". {change} the rate to ")).and(next_rate), short]
            }
            Search::Backtracking => {
                let change = if self.settings.method_key("shrink") == Some(0.5) { "halving" } else { "cut" };
                let (first, changes) = (short(self.settings.rate.at(0, 0)), plural(after.refused.into(), change));
                let story = match after.refused {
                    0 => format!("rate {first} is kept at the first try: "),
                    _ => format!("rate {first} is refused; {} is kept after {changes}: ", short(after.rate)),
                };
                vec![Clause::plain(story).and(costs), Clause::plain(format!("{changes} of the rate"))]
            }
            Search::Exact => {
                let found = Clause::plain("the line's minimum is at rate ").and(Clause::value(after.rate));
                vec![found.clone().then(": ").and(costs), found]
            }
        }
    }

    /// Newton's curvatures, where there are two parameters.
    fn hessian(&self) -> Option<Clause> {
        let (curvature, _) = self.newton.as_ref().filter(|(_, direction)| direction.len() == 2)?;
        Some(Clause::written(FEWEST_DIGITS, Role::Plain, |figures| {
            let [a, b, d] = [(0, 0), (0, 1), (1, 1)].map(|(row, column)| figures.number(curvature.entry(row, column)));
            format!("curvature H = [[{a}, {b}], [{b}, {d}]]")
        }))
    }
}
