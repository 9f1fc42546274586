//! Applies a rule: quickly for a run's steps, or with every value kept, to show the work or to find what went wrong.

use super::compile::{Rule, Version};
use super::scope::BuiltLine;
use crate::descent::objective::NamedValue;
use crate::formula::{Array, Node, Precision, Program, RowUse, Rows, add_scaled, copy};

/// What a rule is given for one step, besides θ and its own memory.
#[derive(Clone, Copy, Debug)]
pub struct RuleInputs<'a> {
    pub gradient: &'a [f64],
    pub rate: f64,
    /// The steps and the passes that are done.
    pub t: u64,
    pub epoch: u64,
    pub cost: f64,
    /// `None` for all rows.
    pub batch: Option<&'a [u32]>,
}

impl RuleInputs<'_> {
    /// The single numbers, in the order in which a rule's program takes them.
    #[inline(always)]
    pub fn numbers(&self) -> [f64; 4] {
        [self.rate, self.t as f64, self.epoch as f64, self.cost]
    }
}

/// One rule's programs, with memory to run in.
#[derive(Clone, Debug, Default)]
pub struct Applier(Vec<(Program, Vec<NamedValue>)>);

/// One line's values in a step. An array that is far larger than θ, as a column can be, is left out.
#[derive(Clone, Debug)]
pub struct Worked {
    /// One for each term of the line's formula.
    pub terms: Vec<Option<Array>>,
    /// The whole of the name that it assigns, before and after.
    pub old: Option<Array>,
    pub new: Option<Array>,
}

impl Applier {
    /// Takes one step, which changes θ and the memory.
    #[inline(always)]
    pub fn apply(&mut self, rule: &Rule, theta: &mut [f64], mut memory: &mut [f64], inputs: &RuleInputs) {
        if rule.is_plain {
            return add_scaled(theta, -inputs.rate, inputs.gradient);
        }
        if self.0.is_empty() {
            self.0 = rule.versions.iter().map(|version| (version.program.clone(), version.from_cost.clone())).collect();
        }
        let index = rule.version_index(inputs);
        let (program, from_cost) = &mut self.0[index];
        fill(program.inputs(), from_cost, rule.versions[index].rows, theta, memory, inputs);
        program.run_without_data();
        copy(theta, program.output(0));
        for output in 1..=rule.memory.len() {
            let (values, kept) = (program.output(output), std::mem::take(&mut memory));
            let (own, rest) = kept.split_at_mut(values.len());
            copy(own, values);
            memory = rest;
        }
    }
}

#[inline(always)]
fn fill(
    all: &mut [f64],
    from_cost: &mut [NamedValue],
    rows: usize,
    theta: &[f64],
    memory: &[f64],
    inputs: &RuleInputs,
) {
    let mut filled = 0;
    let mut push = |values: &[f64]| {
        copy(&mut all[filled..filled + values.len()], values);
        filled += values.len();
    };
    push(theta);
    push(inputs.gradient);
    push(&inputs.numbers());
    push(memory);
    for value in from_cost {
        push(&value.values(theta, inputs.batch.map_or(Rows::First(rows), Rows::Listed)));
    }
}

impl Rule {
    /// The one program that every step runs, if the rule reads no rows. Its inputs are θ, the gradient,
    /// [`RuleInputs::numbers`] and the memory. Its outputs are θ and then the memory.
    pub(in crate::descent) fn sole_program(&self) -> Option<&Program> {
        self.versions[0].from_cost.is_empty().then_some(&self.versions[0].program)
    }

    /// θ after a step from here.
    pub fn landing(&self, theta: &[f64], memory: &[f64], inputs: &RuleInputs) -> Vec<f64> {
        let mut theta = theta.to_vec();
        Applier::default().apply(self, &mut theta, &mut memory.to_vec(), inputs);
        theta
    }

    /// Each line's values in a step from here.
    pub fn worked(&self, theta: &[f64], memory: &[f64], inputs: &RuleInputs) -> Vec<Worked> {
        let version = &self.versions[self.version_index(inputs)];
        let is_shown = |node: &Node| version.graph.shape(*node).size() <= theta.len().max(100);
        let all = version.lines.iter().flat_map(|line| line.terms.nodes.iter().chain(&line.old).chain([&line.new]));
        let shown: indexmap::IndexSet<Node> = all.copied().filter(is_shown).collect();
        let outputs = || shown.iter().copied().collect::<Vec<_>>();
        let compile = || Program::new(&version.graph, version.inputs, &outputs(), RowUse::Sum, Precision::Quick);
        let mut program = version.working.get_or_init(compile).clone();
        program.set_inputs(0, &version.input_values(theta, memory, inputs));
        program.run_without_data();

        let value = |node: &Node| {
            Some(Array {
                shape: version.graph.shape(*node),
                values: program.output(shown.get_index_of(node)?).to_vec(),
            })
        };
        let worked = |line: &BuiltLine| Worked {
            terms: line.terms.nodes.iter().map(value).collect(),
            old: line.old.as_ref().and_then(value),
            new: value(&line.new),
        };
        version.lines.iter().map(worked).collect()
    }

    /// The line at which a step from here leaves the finite numbers, if it does, with the operation that has no value.
    /// There is none where a value is too large to hold.
    pub(in crate::descent) fn breakdown(
        &self,
        theta: &[f64],
        memory: &[f64],
        inputs: &RuleInputs,
    ) -> Option<(usize, Option<String>)> {
        let version = &self.versions[self.version_index(inputs)];
        let cause = version.graph.breakdown(&version.outputs, &version.input_values(theta, memory, inputs), &[])?;
        let line = version.lines.iter().position(|line| line.terms.nodes.iter().any(|node| *node >= cause.node));
        Some((line.unwrap_or(version.lines.len() - 1), cause.operation))
    }

    #[inline(always)]
    fn version_index(&self, inputs: &RuleInputs) -> usize {
        usize::from(self.versions.len() > 1 && inputs.batch.is_some_and(|batch| batch.len() != self.versions[0].rows))
    }
}

impl Version {
    fn input_values(&self, theta: &[f64], memory: &[f64], inputs: &RuleInputs) -> Vec<f64> {
        let mut values = vec![0.0; self.inputs];
        fill(&mut values, &mut self.from_cost.clone(), self.rows, theta, memory, inputs);
        values
    }
}
