//! Lays a tape out for blocks of rows. What all rows share is computed once, each output is delivered as soon as it is
//! known, and a lane is used again after its last reader, so that even a long tape needs few.

use std::collections::HashMap;

use super::fused::{Form, Fused};
use super::tape::Instruction;
use super::{Op, Tape};

#[derive(Clone, Debug)]
pub(super) struct Plan {
    pub tasks: Vec<Task>,
    /// The first lanes are the columns'. The one after those is for spreading out an output that all rows share.
    pub columns: usize,
    pub lanes: usize,
    pub registers: usize,
    /// What each output is still to be multiplied by, once it is delivered.
    pub scales: Vec<f64>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Place {
    /// A register, for a value that is the same in every row.
    Shared(usize),
    Lane(usize),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Task {
    Compute {
        form: Form,
        operands: [Place; 3],
        result: Place,
    },
    /// An output that is a product of two lanes, as most slopes are, is delivered as its factors.
    Deliver {
        output: usize,
        from: Place,
        times: Option<usize>,
    },
}

impl Plan {
    /// The tape's inputs are so many parameters, and then the columns.
    pub fn new(tape: &Tape, parameters: usize) -> Self {
        let (mut code, registers) = with_tails(tape);
        let (scales, sources): (Vec<f64>, Vec<usize>) =
            tape.outputs.iter().map(|output| unscaled(tape, *output)).unzip();
        let mut outputs = vec![Vec::new(); registers];
        sources.into_iter().enumerate().for_each(|(output, register)| outputs[register].push(output));
        let mut last_reader = vec![None; registers];
        for fused in code.iter().rev() {
            if last_reader[fused.result as usize].is_some() || !outputs[fused.result as usize].is_empty() {
                fused
                    .operands
                    .iter()
                    .for_each(|operand| _ = last_reader[*operand as usize].get_or_insert(fused.result));
            }
        }
        code.retain(|fused| last_reader[fused.result as usize].is_some() || !outputs[fused.result as usize].is_empty());

        let columns = tape.inputs - parameters;
        let mut plan = Self { tasks: Vec::new(), columns, lanes: columns + 1, registers, scales };
        let mut places: Vec<Place> = (0..registers).map(Place::Shared).collect();
        (0..columns).for_each(|column| places[parameters + column] = Place::Lane(column));
        (0..tape.first_result()).for_each(|register| plan.deliver(&outputs[register], places[register], None));

        let mut free = Vec::new();
        for fused in code {
            let (result, operands) = (fused.result as usize, fused.operands.map(|operand| places[operand as usize]));
            if let [from @ Place::Lane(_), Place::Lane(times), _] = operands
                && fused.form == Form::Product
                && last_reader[result].is_none()
            {
                plan.deliver(&outputs[result], from, Some(times));
            } else {
                if operands.iter().any(|place| matches!(place, Place::Lane(_))) {
                    plan.lanes += usize::from(free.is_empty());
                    places[result] = Place::Lane(free.pop().unwrap_or(plan.lanes - 1));
                }
                plan.tasks.push(Task::Compute { form: fused.form, operands, result: places[result] });
                plan.deliver(&outputs[result], places[result], None);
            }
            for register in fused.operands.into_iter().chain([fused.result]).map(|register| register as usize) {
                if let Place::Lane(lane) = places[register]
                    && lane > columns
                    && last_reader[register].is_none_or(|reader| reader == fused.result)
                {
                    free.push(lane);
                    places[register] = Place::Shared(register);
                }
            }
        }
        plan
    }

    fn deliver(&mut self, outputs: &[usize], from: Place, times: Option<usize>) {
        self.tasks.extend(outputs.iter().map(|&output| Task::Deliver { output, from, times }));
    }
}

/// The register as a scale times another. Only a power of two is taken out, as that leaves a sum's bits as they were.
fn unscaled(tape: &Tape, register: usize) -> (f64, usize) {
    let constant = |register: u32| tape.constants.get((register as usize).checked_sub(tape.inputs)?).copied();
    match register.checked_sub(tape.first_result()).map(|index| tape.code[index]) {
        Some(Instruction { op: Op::Negate, a, .. }) => (-1.0, a as usize),
        Some(Instruction { op: Op::Multiply, a, b }) => match constant(a) {
            Some(scale @ (0.5 | 2.0 | -0.5 | -2.0)) => (scale, b as usize),
            _ => (1.0, register),
        },
        _ => (1.0, register),
    }
}

/// The tape's code and its number of registers, once each sigmoid and softplus has [`Op::Tail`] as its second operand.
/// A logistic loss and its slope then share one exponential.
fn with_tails(tape: &Tape) -> (Vec<Fused>, usize) {
    let (mut code, mut tails) = (Vec::with_capacity(tape.fused.len()), HashMap::new());
    for mut fused in tape.fused.iter().copied() {
        if let Form::Other(op @ (Op::Sigmoid | Op::Softplus)) = fused.form {
            let (score, unused) = (fused.operands[0], (tape.size() + tails.len()) as u32);
            let tail = tails.entry(score).or_insert_with(|| {
                code.push(Fused::single(Op::Tail, score, score, unused));
                unused
            });
            fused = Fused::single(op, score, *tail, fused.result);
        }
        code.push(fused);
    }
    (code, tape.size() + tails.len())
}
