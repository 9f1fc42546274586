//! Walks a learner through one step's forward pass and then its backward pass, one value at a time.

use super::answer::{Mark, NumberKey};
use super::arithmetic::typeset;
use crate::descent::{ChainTerm, PassValue, Passes, Run, ValueKind};
use crate::diagnostic::Diagnostic;
use crate::formula::{Array, Shape, TermKind, replace_names};
use crate::notation::{Charset, exact, operand, short, symbol};

/// An array of up to this many entries is written out.
const FEW_ENTRIES: usize = 3;
/// The most terms of the chain rule that are written out.
const MOST_TERMS: usize = 3;

pub struct Walk {
    passes: Passes,
    /// The row's number in its table, in a cost that has data.
    pub row_number: Option<usize>,
    pub stages: Vec<Stage>,
}

/// The working out of one value, or of the slope along it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stage {
    /// The index of the value.
    pub value: usize,
    pub is_backward: bool,
}

/// One value as the table of the passes shows it. What is not worked out yet is `None`.
pub struct TableRow {
    pub name: String,
    /// Its formula, or what else it is.
    pub source: String,
    pub value: Option<String>,
    pub slope: Option<String>,
}

/// A stage's arithmetic. In an array, it is that of the largest entry.
pub struct StageWorking {
    /// Such as `h`, or `∂loss/∂h`.
    pub subject: String,
    /// What that equals, in names and then in numbers.
    pub in_names: String,
    pub in_numbers: Option<String>,
    /// The local slopes as formulas, such as `∂h/∂z = 1 − tanh(z)²`.
    pub local_slopes: Vec<String>,
    pub result: f64,
    /// How far off a result may be that is worked out from the four digits on the screen.
    leeway: f64,
    slips: Vec<(f64, &'static str)>,
}

impl Walk {
    /// The passes of the next step, for the row at this place in its batch. The places go round.
    pub fn new(run: &Run, place: usize) -> Option<Self> {
        let objective = run.objective();
        let batch = run.next_step().and_then(|step| step.rows.as_deref());
        let row = objective.rows().map(|rows| batch.map_or(place % rows, |batch| batch[place % batch.len()] as usize));
        let passes = objective.passes(&run.settings().constants, run.parameters(), row.unwrap_or(0))?;
        let indices = || 0..passes.values.len();
        let is_computed = |index: &usize| matches!(passes.values[*index].kind, ValueKind::Computed(_));
        let forward = indices().filter(is_computed).map(|value| Stage { value, is_backward: false });

        // A parameter's slope comes as soon as those along all of its readers are known.
        let first_reader = |index: usize| indices().find(|reader| passes.reads(*reader, index)).unwrap_or(0);
        let mut backward: Vec<usize> =
            indices().rev().skip(1).filter(|index| passes.values[*index].slope.is_some()).collect();
        backward.sort_by_key(|index| match is_computed(index) {
            true => (usize::MAX - index, 0),
            false => (usize::MAX - first_reader(*index), index + 1),
        });
        let stages = forward.chain(backward.into_iter().map(|value| Stage { value, is_backward: true })).collect();
        Some(Self { row_number: row.map(|row| objective.row_number(row)), passes, stages })
    }

    /// What the last value is called: `loss` or `cost`.
    pub fn goal_name(&self) -> &str {
        self.passes.values.last().map_or("", |last| &last.name)
    }

    /// Every value, after so many stages.
    pub fn table(&self, done: usize) -> Vec<TableRow> {
        let is_done = |value, is_backward| self.stages[..done].contains(&Stage { value, is_backward });
        let last = self.passes.values.len() - 1;
        let row = |(index, own): (usize, &PassValue)| {
            let (source, is_known) = match &own.kind {
                ValueKind::Parameter => ("parameter".to_owned(), true),
                ValueKind::Given => ("given".to_owned(), true),
                ValueKind::Computed(_) => (self.formula(index, None), is_done(index, false)),
            };
            let slope = own.slope.as_ref().filter(|_| is_done(index, index != last));
            TableRow {
                name: name(&own.name),
                source,
                value: is_known.then(|| shown(&own.value)),
                slope: slope.map(shown),
            }
        };
        self.passes.values.iter().enumerate().map(row).collect()
    }

    pub fn working(&self, stage: Stage) -> StageWorking {
        let own = &self.passes.values[stage.value];
        let array = own.slope.as_ref().filter(|_| stage.is_backward).unwrap_or(&own.value);
        let by_size = |a: &usize, b: &usize| array.values[*a].abs().total_cmp(&array.values[*b].abs());
        let entry = (0..array.values.len()).rev().max_by(by_size).unwrap_or(0);
        let result = array.values[entry];
        if stage.is_backward {
            return self.backward(stage.value, entry, result);
        }
        let sensitivity = if let ValueKind::Computed(computed) = &own.kind { computed.sensitivity(entry) } else { 0.0 };
        let in_names = self.formula(stage.value, None);
        let in_numbers = Some(self.formula(stage.value, Some(number_or_list))).filter(|numbers| *numbers != in_names);
        StageWorking {
            subject: self.entry_name(stage.value, entry),
            in_names: if array.shape == Shape::Number { in_names } else { format!("that entry of {in_names}") },
            in_numbers,
            local_slopes: Vec::new(),
            result,
            leeway: 1e-3 * sensitivity,
            slips: Vec::new(),
        }
    }

    fn backward(&self, index: usize, entry: usize, result: f64) -> StageWorking {
        let (goal, last, own) = (self.goal_name(), self.passes.values.len() - 1, self.entry_name(index, entry));
        let terms = self.passes.chain(index, entry);
        let outer = |term: &ChainTerm| {
            self.passes.values[term.through].slope.as_ref().map_or(0.0, |slope| slope.values[term.entry])
        };
        let local = |term: &ChainTerm| format!("∂{}/∂{own}", self.entry_name(term.through, term.entry));
        // The loss's slope along itself is 1, and is left out.
        let sum = |factors: &dyn Fn(&ChainTerm) -> [String; 2]| {
            let product = |term: &ChainTerm| factors(term)[usize::from(term.through == last)..].join(" × ");
            let more = (terms.len() > MOST_TERMS).then(|| format!("… ({} terms)", terms.len()));
            let shown = if more.is_some() { 1 } else { MOST_TERMS };
            terms.iter().take(shown).map(product).chain(more).collect::<Vec<_>>().join(" + ")
        };
        let in_names = sum(&|term| [format!("∂{goal}/∂{}", self.entry_name(term.through, term.entry)), local(term)]);
        let in_numbers = sum(&|term| [outer(term), term.local_slope].map(operand));
        let formula =
            |term: &ChainTerm| term.local_formula.as_deref().map(|text| replace_names(text, |own| Some(name(own))));
        let mut working = StageWorking {
            subject: format!("∂{goal}/∂{own}"),
            local_slopes: terms
                .iter()
                .filter_map(|term| Some(format!("{} = {}", local(term), formula(term)?)))
                .collect(),
            in_names,
            in_numbers: Some(in_numbers),
            result,
            leeway: terms.iter().map(|term| 3e-3 * (outer(term) * term.local_slope).abs()).sum(),
            slips: Vec::new(),
        };
        match &terms[..] {
            [] => (working.in_names, working.in_numbers) = ("0, since nothing is computed from it".to_owned(), None),
            [only] if only.through == last => {
                (working.in_names, working.in_numbers) = (formula(only).unwrap_or_default(), None);
                working.local_slopes.clear();
            }
            [only] => {
                working.slips = vec![
                    (only.local_slope, "That is the local slope alone. Multiply it by the slope that came back."),
                    (outer(only), "That is the slope that came back. Multiply it by the local slope."),
                    (outer(only) + only.local_slope, "You added the two factors. The chain rule multiplies them."),
                ];
            }
            several => {
                let one_way = "That is just one of the ways in which it reaches the end. Add them all up.";
                working.slips =
                    several.iter().take(MOST_TERMS).map(|term| (outer(term) * term.local_slope, one_way)).collect();
            }
        }
        working
    }

    /// Marks a guess at a stage's result. It may be arithmetic, in the values that the table shows by then.
    pub fn mark(&self, stage: usize, typed: &str) -> Result<Mark, Diagnostic> {
        let working = self.working(self.stages[stage]);
        let known = self.table(stage).into_iter().zip(&self.passes.values).filter(|(row, _)| row.value.is_some());
        let known: Vec<&PassValue> = known.map(|(_, own)| own).filter(|own| own.value.shape == Shape::Number).collect();
        let value = |name: &str| known.iter().rfind(|own| own.name == name).map(|own| exact(own.value.values[0]));
        let key = NumberKey {
            values: vec![working.result],
            within: Some(working.leeway.max(5e-3 * working.result.abs()) + 1e-12),
            mistakes: working.slips.iter().map(|(value, _)| vec![*value]).collect(),
        };
        let in_numbers = replace_names(typed, value);
        let whole = |fault: Diagnostic| if in_numbers == typed { fault } else { fault.at(0..typed.len()) };
        let mark = key.mark(&in_numbers).map_err(whole)?;
        let remark = mark.mistake.map_or(mark.remark, |slip| working.slips[slip].1.to_owned());
        Ok(Mark { remark, mistake: None, is_right: mark.is_right })
    }

    fn entry_name(&self, index: usize, entry: usize) -> String {
        let own = &self.passes.values[index];
        own.value.shape.entry_name(&name(&own.name), entry)
    }

    /// A computed value's formula, in names or else with each operand that `written` can write.
    fn formula(&self, index: usize, written: Option<fn(&Array) -> Option<String>>) -> String {
        let ValueKind::Computed(own) = &self.passes.values[index].kind else { return String::new() };
        let replace = |term: usize| {
            let TermKind::Leaf(leaf) = &own.formula.terms()[term].kind else { return None };
            let operand = &self.passes.values[own.operand(leaf)?];
            written.and_then(|written| written(&operand.value)).or_else(|| Some(name(&operand.name)))
        };
        typeset(&own.formula, if written.is_some() { " × " } else { "·" }, &replace)
    }
}

fn name(name: &str) -> String {
    symbol(name, Charset::Unicode)
}

fn number_or_list(array: &Array) -> Option<String> {
    match array.shape {
        Shape::Number => Some(operand(array.values[0])),
        Shape::Vector(..=FEW_ENTRIES) => Some(shown(array)),
        _ => None,
    }
}

/// A few numbers, or else the shape and the size.
fn shown(array: &Array) -> String {
    let size = || short(array.values.iter().map(|value| value * value).sum::<f64>().sqrt());
    match array.shape {
        Shape::Number | Shape::Vector(..=FEW_ENTRIES) | Shape::Matrix(2, 2) => array.written(short),
        Shape::Vector(length) => format!("{length} long, size {}", size()),
        Shape::Matrix(rows, columns) => format!("{rows}×{columns}, size {}", size()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::descent::tests::{assert_close, settings};

    const UNIT: &str = "data = 'study'; define = { z = 'w*hours + b', h = 'relu(z)' }; model = 'v*h'; target = 'score'; \
                        start = { w = 0.5, b = 1, v = 2 }; rate = 0.1";

    fn lines(walk: &Walk) -> Vec<String> {
        let line = |stage: &Stage| {
            let StageWorking { subject, in_names, in_numbers, result, .. } = walk.working(*stage);
            [Some(subject), Some(in_names), in_numbers, Some(short(result))]
                .into_iter()
                .flatten()
                .collect::<Vec<_>>()
                .join(" = ")
        };
        walk.stages.iter().map(line).collect()
    }

    #[test]
    fn the_passes_are_those_that_one_works_by_hand() {
        // The second row has 2 hours and a score of 3.9.
        let walk = Walk::new(&Run::new(settings(UNIT)), 1).unwrap();
        let by_hand = [
            "z = w·hours + b = 0.5 × 2 + 1 = 2",
            "h = relu(z) = relu(2) = 2",
            "prediction = v·h = 2 × 2 = 4",
            "loss = 0.5·(prediction − target)² = 0.5 × (4 − 3.9)² = 0.005",
            "∂loss/∂prediction = prediction − target = 0.1",
            "∂loss/∂v = ∂loss/∂prediction × ∂prediction/∂v = 0.1 × 2 = 0.2",
            "∂loss/∂h = ∂loss/∂prediction × ∂prediction/∂h = 0.1 × 2 = 0.2",
            "∂loss/∂z = ∂loss/∂h × ∂h/∂z = 0.2 × 1 = 0.2",
            "∂loss/∂w = ∂loss/∂z × ∂z/∂w = 0.2 × 2 = 0.4",
            "∂loss/∂b = ∂loss/∂z × ∂z/∂b = 0.2 × 1 = 0.2",
        ];
        assert_eq!(lines(&walk), by_hand);
        assert_eq!(walk.row_number, Some(2));
    }

    #[test]
    fn a_value_that_is_used_twice_gets_a_term_for_each_use() {
        let run = Run::new(settings(
            "define = { a = 'x^2', b = 'a*x' }; function = 'a + 3*b'; start = { x = 2 }; rate = 0.1",
        ));
        let walk = Walk::new(&run, 0).unwrap();
        let last = lines(&walk).pop().unwrap();
        assert_eq!(last, "∂cost/∂x = ∂cost/∂a × ∂a/∂x + ∂cost/∂b × ∂b/∂x = 7 × 4 + 3 × 4 = 40");
        let mark = |typed| walk.mark(walk.stages.len() - 1, typed).unwrap();
        assert!(mark("40").is_right && mark("7*2*x + 3*a").is_right);
        assert!(mark("28").remark.starts_with("That is just one of the ways"));
    }

    #[test]
    fn the_rows_passes_add_up_to_the_gradient_of_a_network() {
        let keys = "data = 'birds'; define = { bill = 'bill/2', h = 'tanh(W @ [bill, nest] + b)' }; model = 'V @ h'; \
                    target = 'kind'; loss = 'softmax'; standardize = true; rate = 0.1; \
                    start = { W = 'normal(0, 1, [4, 2])', b = 'zeros([4])', V = 'normal(0, 1, [3, 4])' }";
        let run = Run::new(settings(keys));
        let mut mean = vec![0.0; run.parameters().len()];
        for row in 0..6 {
            let walk = Walk::new(&run, row).unwrap();
            let slopes = walk.passes.values[..3].iter().flat_map(|own| &own.slope.as_ref().unwrap().values);
            mean.iter_mut().zip(slopes).for_each(|(mean, slope)| *mean += slope / 6.0);
            for stage in walk.stages.iter().filter(|stage| stage.is_backward) {
                let slope = walk.passes.values[stage.value].slope.as_ref().unwrap();
                let outer =
                    |term: &ChainTerm| walk.passes.values[term.through].slope.as_ref().unwrap().values[term.entry];
                let chained = |entry| {
                    walk.passes.chain(stage.value, entry).iter().map(|term| outer(term) * term.local_slope).sum()
                };
                assert_close(&(0..slope.values.len()).map(chained).collect::<Vec<f64>>(), &slope.values);
            }
        }
        assert_close(&mean, run.gradient().unwrap());
    }
}
