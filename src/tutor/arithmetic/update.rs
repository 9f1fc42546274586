//! Each method's update of one parameter, with its numbers.

use super::clause::{Clause, FEWEST_DIGITS, Figures, digits_to_tell};
use crate::descent::{Curvature, Method, Rule, Search, Settings, Step};
use crate::notation::{Role, plural, short};
use crate::tutor::brief;

/// A move that takes more digits than this to see is mostly rounding.
const MOST_TELLING: usize = 12;

/// A number that an update is made from.
#[derive(Clone)]
pub struct Quantity {
    /// Its name in words, and as a letter.
    pub names: [&'static str; 2],
    pub value: Clause,
    /// How it came from its last value.
    pub worked: Option<Clause>,
}

pub struct Update<'a> {
    settings: &'a Settings,
    step: &'a Step,
    /// Newton's curvature, and the gradient divided by it.
    newton: Option<(Curvature, Vec<f64>)>,
}

impl<'a> Update<'a> {
    pub fn new(settings: &'a Settings, step: &'a Step) -> Self {
        let is_newton = settings.method == Method::Search(Search::Newton);
        let curvature = is_newton.then(|| settings.objective.curvature(&step.before.parameters)).flatten();
        let newton = curvature.and_then(|curvature| Some((curvature.divide(step.gradient())?, curvature)));
        Self { settings, step, newton: newton.map(|(direction, curvature)| (curvature, direction)) }
    }

    /// What the method works out for this parameter between its slope and its move.
    pub fn quantities(&self, index: usize) -> Vec<Quantity> {
        let (Step { before, after, .. }, g) = (self.step, self.step.gradient()[index]);
        let kept =
            |share: f64, old: f64, figures: &Figures| format!("{} × {}", figures.constant(share), figures.operand(old));
        let mixed = |share: f64, old: f64, power: &'static str| {
            move |figures: &Figures| format!("{} + {}{power}", kept(share, old, figures), kept(1.0 - share, g, figures))
        };
        let quantity = |names, value: f64, sum: &dyn Fn(&Figures) -> String| Quantity {
            names,
            value: Clause::value(value),
            worked: Clause::checked(value, FEWEST_DIGITS, Role::Plain, sum),
        };
        let (velocity, squares) = (before.velocity[index], before.squares[index]);
        let new_squares = |sum: &dyn Fn(&Figures) -> String| quantity(["squares", "s"], after.squares[index], sum);
        match self.settings.method {
            Method::Rule(Rule::Momentum { momentum } | Rule::Nesterov { momentum }) => {
                let sum = |figures: &Figures| format!("{} + {}", kept(momentum, velocity, figures), figures.operand(g));
                vec![quantity(["velocity", "v"], after.velocity[index], &sum)]
            }
            Method::Rule(Rule::Adagrad { .. }) => {
                vec![new_squares(&|figures| format!("{} + {}²", figures.number(squares), figures.operand(g)))]
            }
            Method::Rule(Rule::Rmsprop { smoothing, .. }) => vec![new_squares(&mixed(smoothing, squares, "²"))],
            Method::Rule(Rule::Adam { momentum, smoothing, .. }) => {
                let corrected = |raw: Quantity, mean: f64, share: f64| {
                    let value = Clause::value(Rule::corrected(mean, share, after.step));
                    Quantity { worked: raw.worked.map(|sum| sum.then(", corrected ").and(value.clone())), value, ..raw }
                };
                let average = quantity(["average", "m"], after.velocity[index], &mixed(momentum, velocity, ""));
                vec![
                    corrected(average, after.velocity[index], momentum),
                    corrected(new_squares(&mixed(smoothing, squares, "²")), after.squares[index], smoothing),
                ]
            }
            _ => self
                .newton
                .iter()
                .map(|(curvature, direction)| match direction[..] {
                    [_] => Quantity {
                        names: ["curvature", "H"],
                        value: Clause::value(curvature.entry(0, 0)),
                        worked: None,
                    },
                    _ => Quantity { names: ["H⁻¹g"; 2], value: Clause::value(direction[index]), worked: None },
                })
                .collect(),
        }
    }

    /// What the letters stand for, where the quantities go by them.
    pub fn legend(&self) -> &'static str {
        match self.settings.method {
            Method::Rule(Rule::Momentum { .. } | Rule::Nesterov { .. }) => "g is the slope and v the velocity",
            Method::Rule(Rule::Adagrad { .. }) => "g is the slope and s the sum of its squares so far",
            Method::Rule(Rule::Rmsprop { .. }) => "g is the slope and s the running average of its square",
            Method::Rule(Rule::Adam { .. }) => {
                "m and s are corrected running averages of the slope g and of its square"
            }
            _ => "g is each parameter's slope",
        }
    }

    /// What the rate multiplies: its value, and its arithmetic.
    fn direction(&self, index: usize, figures: &Figures) -> (f64, String) {
        let (Step { before, after, .. }, g) = (self.step, self.step.gradient()[index]);
        let rule = match (self.settings.method, &self.newton) {
            (Method::Rule(rule), _) => rule,
            (_, Some((curvature, direction))) if direction.len() == 1 => {
                return (direction[0], format!("{}/{}", figures.operand(g), figures.operand(curvature.entry(0, 0))));
            }
            (_, Some((_, direction))) => return (direction[index], figures.operand(direction[index])),
            (_, None) => Rule::Plain,
        };
        let (mut velocity, mut squares) = (before.velocity[index], before.squares[index]);
        let value = rule.direction(g, &mut velocity, &mut squares, after.step);
        let over_root = |top: f64, squares: f64, epsilon: f64| {
            let (top, root) = (figures.operand(top), format!("√({})", figures.number(squares)));
            let matters = epsilon > 1e-5 * squares.sqrt();
            if matters { format!("{top}/({root} + {})", figures.constant(epsilon)) } else { format!("{top}/{root}") }
        };
        let text = match rule {
            Rule::Plain | Rule::Momentum { .. } => figures.operand(value),
            Rule::Nesterov { momentum } => {
                format!("({} + {} × {})", figures.number(g), figures.constant(momentum), figures.operand(velocity))
            }
            Rule::Adagrad { epsilon } | Rule::Rmsprop { epsilon, .. } => over_root(g, squares, epsilon),
            Rule::Adam { momentum, smoothing, epsilon } => over_root(
                Rule::corrected(velocity, momentum, after.step),
                Rule::corrected(squares, smoothing, after.step),
                epsilon,
            ),
        };
        (value, text)
    }

    /// `x ← 0.8 − 0.1 × 1.6 = 0.64`. Unless `in_full`, what the rate
    /// multiplies is one number.
    pub fn of(&self, index: usize, in_full: bool) -> Clause {
        let (from, rate) = (self.step.before.parameters[index], self.step.after.rate);
        let direction = self.direction(index, &Figures::new(FEWEST_DIGITS)).0;
        let to = from - rate * direction;
        let telling = digits_to_tell(from, to);
        let is_unseen = telling > MOST_TELLING;
        let digits = if is_unseen { FEWEST_DIGITS } else { telling };
        let is_fixed = self.settings.rate.fixed().is_some() && !self.settings.method.seeks_its_rate();
        let sum = |figures: &Figures| {
            let rate = if is_fixed { figures.constant(rate) } else { figures.number(rate) };
            let direction = if in_full { self.direction(index, figures).1 } else { figures.operand(direction) };
            format!("{} − {rate} × {direction}", figures.precise(from, digits))
        };
        let held = self.settings.bounds.as_ref().map(|bounds| to.clamp(bounds[index].low, bounds[index].high));
        let held = held.filter(|held| *held != to);
        let role = if held.is_some() || self.is_refused() { Role::Plain } else { Role::Strong };
        let Some(worked) = Clause::checked(to, digits, role, sum) else { return self.outcome(index) };
        let name = brief(&self.settings.names()[index]);
        let is_trial = self.settings.method == Method::Search(Search::DoubleHalve);
        let clause = Clause::plain(if is_trial { format!("try {name} = ") } else { format!("{name} ← ") }).and(worked);
        match held {
            Some(bound) => clause.then(", held at ").and(Clause::text(short(bound), Role::Strong)),
            None if to == from && direction != 0.0 => clause.and(Clause::text(" (too small to count)", Role::Faint)),
            None if is_unseen => clause.and(Clause::text(" (too small to show)", Role::Faint)),
            None => clause,
        }
    }

    /// `x: 0.8 → 0.64`, for where the arithmetic has no room.
    pub fn outcome(&self, index: usize) -> Clause {
        let (from, to) = (self.step.before.parameters[index], self.step.after.parameters[index]);
        let number = |value, role| Clause::written(digits_to_tell(from, to), role, |figures| figures.number(value));
        let name = Clause::plain(format!("{}: ", brief(&self.settings.names()[index])));
        name.and(number(from, Role::Plain)).then(" → ").and(number(to, Role::Strong))
    }

    fn is_refused(&self) -> bool {
        self.settings.method == Method::Search(Search::DoubleHalve) && self.step.after.refused > 0
    }

    /// What a search learned from the whole cost, in ever shorter ways. Other methods have nothing to add.
    pub fn search(&self) -> Vec<Clause> {
        let (Step { before, after, .. }, objective) = (self.step, &self.settings.objective);
        if !self.settings.method.seeks_its_rate() {
            return self.hessian().into_iter().collect();
        }
        let old = before.cost(objective);
        let new =
            if self.is_refused() { objective.cost(&self.step.tried(self.settings)) } else { after.cost(objective) };
        let costs = Clause::written(digits_to_tell(old, new), Role::Plain, |figures| match new.is_finite() {
            true => format!("cost {} → {}", figures.number(old), figures.number(new)),
            false => "the cost has no value there".to_owned(),
        });
        if self.settings.method == Method::Search(Search::DoubleHalve) {
            let (verdict, role, change, rate) = match self.is_refused() {
                true => ("refused", Role::Warning, "Stay, and halve", after.rate / 2.0),
                false => ("kept", Role::Good, "Move, and double", after.rate * 2.0),
            };
            let short = costs.then(": ").and(Clause::text(verdict, role));
            return vec![short.clone().then(format!(". {change} the rate to ")).and(Clause::value(rate)), short];
        }
        let (first, halvings) = (short(self.settings.rate.at(0, 0)), plural(after.refused.into(), "halving"));
        let story = match after.refused {
            0 => format!("rate {first} is kept at the first try: "),
            _ => format!("rate {first} is refused; {} is kept after {halvings}: ", short(after.rate)),
        };
        vec![Clause::plain(story).and(costs), Clause::plain(format!("{halvings} of the rate"))]
    }

    /// Newton's curvatures, where there are two parameters.
    pub fn hessian(&self) -> Option<Clause> {
        let (curvature, _) = self.newton.as_ref().filter(|(_, direction)| direction.len() == 2)?;
        Some(Clause::written(FEWEST_DIGITS, Role::Plain, |figures| {
            let [a, b, d] = [(0, 0), (0, 1), (1, 1)].map(|(row, column)| figures.number(curvature.entry(row, column)));
            format!("curvature H = [[{a}, {b}], [{b}, {d}]]")
        }))
    }
}

/// The method in symbols, one assignment after another, for a parameter with this name.
pub fn rule(method: Method, name: &str, is_alone: bool) -> Vec<String> {
    let step = |direction: &str| format!("{name} ← {name} − rate × {direction}");
    let mixed = |mean: &str, share: f64, of: &str| {
        format!("{mean} ← {} × {mean} + {} × {of}", short(share), short(1.0 - share))
    };
    let velocity = |momentum| format!("velocity ← {} × velocity + slope", short(momentum));
    match method {
        Method::Rule(Rule::Plain) => vec![step("slope")],
        Method::Rule(Rule::Momentum { momentum }) => vec![velocity(momentum), step("velocity")],
        Method::Rule(Rule::Nesterov { momentum }) => {
            vec![velocity(momentum), step(&format!("(slope + {} × velocity)", short(momentum)))]
        }
        Method::Rule(Rule::Adagrad { .. }) => vec!["squares ← squares + slope²".to_owned(), step("slope/√(squares)")],
        Method::Rule(Rule::Rmsprop { smoothing, .. }) => {
            vec![mixed("squares", smoothing, "slope²"), step("slope/√(squares)")]
        }
        Method::Rule(Rule::Adam { momentum, smoothing, .. }) => vec![
            mixed("average", momentum, "slope"),
            mixed("squares", smoothing, "slope²"),
            step("average/√(squares), each corrected for starting at 0"),
        ],
        Method::Search(Search::Newton) => {
            vec![step(if is_alone { "slope/curvature" } else { "H⁻¹g, for curvature H and gradient g" })]
        }
        Method::Search(Search::DoubleHalve) => vec![step("slope if that lowers the cost; else it stays")],
        Method::Search(Search::Backtracking) => vec![step("slope, halving the rate until the cost falls")],
    }
}
