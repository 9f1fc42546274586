//! A rule's lines in one step, with their numbers.

use super::clause::{Clause, FEWEST_DIGITS, Figures, digits_to_tell};
use super::typeset::typeset;
use crate::descent::{Rule, Settings, Step, Worked};
use crate::formula::{Array, Formula, Function, Op, TermKind};
use crate::notation::{Role, short};
use crate::tutor::brief;

/// A move that takes more digits than this to see is mostly rounding.
const MOST_TELLING: usize = 12;
/// The most values of an array that are listed.
const MOST_LISTED: usize = 5;

/// A number that a step works out on the way to moving a parameter.
#[derive(Clone)]
pub struct Quantity {
    pub name: String,
    pub value: Clause,
    /// Its formula with the numbers put in, and then its value.
    pub worked: Option<Clause>,
    /// Whether a line that moves a parameter reads it.
    pub is_used_directly: bool,
}

/// All that is said of one entry of θ, between its slope and its new value.
pub struct Update {
    pub quantities: Vec<Quantity>,
    /// `x ← 0.8 − 0.1 × 1.6 = 0.64`, once for each line that moves it.
    pub moves: Vec<Clause>,
}

pub struct RuleStep<'a> {
    settings: &'a Settings,
    rule: &'a Rule,
    step: &'a Step,
    lines: Vec<Worked>,
}

impl<'a> RuleStep<'a> {
    pub fn new(settings: &'a Settings, rule: &'a Rule, step: &'a Step) -> Self {
        let lines = rule.worked(&step.before.parameters, &step.before.memory, &step.inputs(settings));
        Self { settings, rule, step, lines }
    }

    /// The lines that belong to no one entry of θ, such as a gradient's length or each row's error.
    pub fn shared(&self) -> Vec<Quantity> {
        let is_shared = |line: &usize| {
            self.rule.lines[*line].has_index() || (self.rule.assigned[*line].is_none() && !self.is_like_theta(*line))
        };
        (0..self.lines.len()).filter(is_shared).filter_map(|line| self.quantity(line, None)).collect()
    }

    pub fn update(&self, entry: usize) -> Update {
        let (mut quantities, mut moves) = (Vec::new(), Vec::new());
        let own = |line: usize| self.rule.assigned[line].as_ref().filter(|own| own.entries().contains(&entry));
        let last_move = (0..self.lines.len()).rfind(|line| own(*line).is_some());
        for line in (0..self.lines.len()).filter(|line| !self.rule.lines[*line].has_index()) {
            match own(line) {
                Some(own) => moves.extend(self.movement(line, entry, entry - own.first, Some(line) == last_move)),
                None if self.rule.assigned[line].is_none() && self.is_like_theta(line) => {
                    quantities.extend(self.quantity(line, Some(entry)));
                }
                None => {}
            }
        }
        Update {
            quantities,
            moves: if moves.is_empty() { vec![outcome(self.settings, self.step, entry)] } else { moves },
        }
    }

    /// Whether the line's value has an entry for each of θ's. A column may happen to have as many.
    fn is_like_theta(&self, line: usize) -> bool {
        let size = self.step.before.parameters.len();
        let rows = self.step.rows.as_ref().map(Vec::len).or(self.settings.objective.rows());
        let reads_columns = || {
            self.settings.built_in().is_none()
                && self.settings.objective.column_names().any(|name| self.rule.mentions(name))
        };
        self.lines[line].new.as_ref().is_some_and(|new| new.values.len() == size)
            && !(rows == Some(size) && reads_columns())
    }

    fn quantity(&self, line: usize, entry: Option<usize>) -> Option<Quantity> {
        let statement = &self.rule.lines[line];
        let result = self.lines[line].terms.last()?.as_ref()?;
        let entry = entry.or((result.values.len() == 1).then_some(0));
        let moving_lines = self.rule.lines.iter().zip(&self.rule.assigned).filter(|(_, own)| own.is_some());
        Some(Quantity {
            name: brief(statement.target.text()),
            value: entry.map_or_else(|| listed(result), |entry| Clause::value(result.at(entry))),
            worked: entry.and_then(|entry| self.sum(line, entry, result.at(entry), FEWEST_DIGITS, Role::Plain)),
            is_used_directly: { moving_lines }.any(|(line, _)| line.reads(&statement.name)),
        })
    }

    /// `own_entry` is the entry's place in what the line assigns.
    fn movement(&self, line: usize, entry: usize, own_entry: usize, is_last: bool) -> Option<Clause> {
        let (from, to) = (self.lines[line].old.as_ref()?.at(own_entry), self.lines[line].new.as_ref()?.at(own_entry));
        let sum = |digits, role| self.sum(line, own_entry, to, digits, role);
        let is_meant_to_move = self.step.gradient()[entry] != 0.0 && self.settings.built_in().is_some();
        let name = format!("{} ← ", brief(&self.settings.names()[entry]));
        Some(Clause::plain(name).and(moved(self.settings, entry, [from, to], is_meant_to_move, is_last, &sum)))
    }

    /// The line's formula with one entry's numbers in it, and its result, where that says more than the result alone.
    fn sum(&self, line: usize, entry: usize, result: f64, digits: usize, role: Role) -> Option<Clause> {
        let (formula, values) = (&self.rule.lines[line].value, &self.lines[line].terms);
        let is_fixed = self.fixed_terms(formula);
        let is_number = |term: usize| is_fixed[term] || !is_entrywise(formula, term);
        if is_number(formula.root()) {
            return None;
        }
        Clause::checked(result, digits, role, |figures: &Figures| {
            let replace = |term: usize| {
                let value = values[term].as_ref().filter(|_| is_number(term))?;
                let value = *value.values.get(if value.values.len() == 1 { 0 } else { entry })?;
                let is_first = formula.terms()[term].span.start == 0 && !is_base_of_power(formula, term);
                Some(match (is_fixed[term], is_first) {
                    (true, _) if value >= 0.0 => figures.constant(value),
                    (_, true) => figures.precise(value, digits),
                    _ => figures.operand(value),
                })
            };
            typeset(formula, " × ", &replace)
        })
    }

    /// Whether each term is written as one number because nothing in it needs working out: `1 - momentum`, `t + 1`.
    fn fixed_terms(&self, formula: &Formula) -> Vec<bool> {
        let mut is_fixed: Vec<bool> = Vec::new();
        for term in formula.terms() {
            is_fixed.push(match &term.kind {
                TermKind::Number(_) => true,
                TermKind::Leaf(leaf) => match leaf.name() {
                    "rate" | "η" => self.settings.rate.fixed().is_some(),
                    name => {
                        name == "t"
                            || self.settings.method_key(name).is_some()
                            || self.settings.constants.contains_key(name)
                    }
                },
                TermKind::Sign(Op::Add | Op::Subtract) | TermKind::Brackets => {
                    term.operands.iter().all(|part| is_fixed[*part])
                }
                _ => false,
            });
        }
        is_fixed
    }
}

/// Whether a term's entry comes from the same entry of its operands, so that it can be worked out for that entry alone.
fn is_entrywise(formula: &Formula, term: usize) -> bool {
    let term = &formula.terms()[term];
    match term.kind {
        TermKind::Call(Function::Entrywise(Op::Min | Op::Max)) => term.operands.len() == 2,
        TermKind::Sign(_) | TermKind::Brackets | TermKind::Call(Function::Entrywise(_) | Function::If) => true,
        _ => false,
    }
}

fn is_base_of_power(formula: &Formula, term: usize) -> bool {
    formula.terms().iter().any(|other| other.kind == TermKind::Sign(Op::Power) && other.operands[0] == term)
}

/// A parameter's arithmetic, with enough digits to show that it moves, and with any bound that then holds it.
pub fn moved(
    settings: &Settings,
    entry: usize,
    [from, to]: [f64; 2],
    is_meant_to_move: bool,
    is_kept: bool,
    sum: &dyn Fn(usize, Role) -> Option<Clause>,
) -> Clause {
    let telling = digits_to_tell(from, to);
    let digits = if telling > MOST_TELLING { FEWEST_DIGITS } else { telling };
    let held = settings.bounds.as_ref().map(|bounds| to.clamp(bounds[entry].low, bounds[entry].high));
    let held = held.filter(|held| *held != to && is_kept);
    let role = if held.is_none() && is_kept { Role::Strong } else { Role::Plain };
    let clause = sum(digits, role).unwrap_or_else(|| Clause::written(digits, role, |figures| figures.number(to)));
    match held {
        Some(bound) => clause.then(", held at ").and(Clause::text(short(bound), Role::Strong)),
        None if to == from && is_meant_to_move => clause.and(Clause::text(" (too small to count)", Role::Faint)),
        None if telling > MOST_TELLING => clause.and(Clause::text(" (too small to show)", Role::Faint)),
        None => clause,
    }
}

/// `x: 0.8 → 0.64`, for where the arithmetic has no room.
pub fn outcome(settings: &Settings, step: &Step, entry: usize) -> Clause {
    let (from, to) = (step.before.parameters[entry], step.after.parameters[entry]);
    let number = |value, role| Clause::written(digits_to_tell(from, to), role, |figures| figures.number(value));
    let name = Clause::plain(format!("{}: ", brief(&settings.names()[entry])));
    name.and(number(from, Role::Plain)).then(" → ").and(number(to, Role::Strong))
}

fn listed(array: &Array) -> Clause {
    let first = Clause::list(array.values.iter().copied().take(MOST_LISTED));
    if array.values.len() > MOST_LISTED { first.then(", …") } else { first }
}
