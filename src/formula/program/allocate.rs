//! Gives each buffer its memory. A buffer's memory is used again after its last reader, so that even a long program
//! stays within the processor's cache.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::compile::{Buffer, CONSTANTS, Compiled, Precision};
use super::instruction::{
    Action, Code, Combine, FEW_ENTRIES, Form, Instruction, LANES, NumberPlaces, Place, Stage, Step,
};
use crate::formula::Op;

/// About as many numbers as the processor's nearest cache holds, and its next.
const NEAREST_CACHE: usize = 4096;
const NEXT_CACHE: usize = 65_536;
/// Roughly the picoseconds that it takes to start an instruction's loop, and to do one on single numbers.
const LOOP_PICOS: usize = 12_000;
const NUMBER_PICOS: usize = 1500;

pub fn allocate(mut compiled: Compiled) -> Code {
    let mut layout = Layout::new(&compiled);
    let sums: Vec<_> = (0..compiled.stages.len()).map(|stage| layout.reserve_sums(stage)).collect();

    let mut last_use = vec![0; compiled.buffers.len()];
    for (index, instruction) in compiled.stages.iter().flatten().flatten().enumerate() {
        instruction.operands.iter().chain([&instruction.result]).for_each(|place| last_use[place.buffer] = index);
    }
    compiled.outputs.iter().for_each(|output| last_use[output.buffer] = usize::MAX);
    for (index, instruction) in compiled.stages.iter_mut().flatten().flatten().enumerate() {
        instruction.operands.iter_mut().chain([&mut instruction.result]).for_each(|place| layout.locate(place));
        for place in instruction.operands.iter().chain([&instruction.result]) {
            if last_use[place.buffer] == index {
                layout.release(place.buffer);
                last_use[place.buffer] = usize::MAX;
            }
        }
    }
    compiled.outputs.iter_mut().for_each(|output| layout.locate(output));

    let stage =
        |([shared, each_row], sums): ([Vec<Instruction>; 2], _)| Stage { shared: steps(shared), each_row, sums };
    let stages: Vec<Stage> = compiled.stages.into_iter().zip(sums).map(stage).collect();
    Code {
        inputs: compiled.inputs,
        constants: compiled.constants,
        shared_size: layout.shared_size.next_multiple_of(LANES),
        row_size: layout.row_size,
        block_rows: block_rows(layout.row_size),
        outputs: compiled.outputs.iter().map(|at| at.strides.first..at.strides.first + at.shape.size()).collect(),
        is_quick: compiled.precision == Precision::Quick,
        picos: estimated_picos(&stages, compiled.precision == Precision::Quick),
        stages,
    }
}

/// A block fits the nearest cache if it can. But each loop takes time to start, which is worse than a trip to the next.
fn block_rows(row_size: usize) -> usize {
    let fitting = |numbers: usize| numbers / row_size.max(1) / 32 * 32;
    match fitting(NEAREST_CACHE) {
        rows @ 128.. => rows.min(512),
        _ if row_size <= NEXT_CACHE / LANES => fitting(NEXT_CACHE).clamp(32, 128),
        _ => LANES,
    }
}

struct Layout {
    buffers: Vec<Buffer>,
    /// Where each buffer starts, once it has memory.
    starts: Vec<Option<usize>>,
    /// The starts of buffers that are done with, by whether they are for each row and by their size.
    free: HashMap<(bool, usize), Vec<usize>>,
    shared_size: usize,
    row_size: usize,
}

impl Layout {
    fn new(compiled: &Compiled) -> Self {
        let mut starts = vec![None; compiled.buffers.len()];
        starts[..=CONSTANTS].copy_from_slice(&[Some(0), Some(compiled.inputs)]);
        let shared_size = compiled.inputs + compiled.constants.len();
        Self { buffers: compiled.buffers.clone(), starts, free: HashMap::new(), shared_size, row_size: 0 }
    }

    /// A stage's sums lie side by side, so that they are cleared and added up together.
    fn reserve_sums(&mut self, stage: usize) -> std::ops::Range<usize> {
        let first = self.shared_size;
        for index in 0..self.buffers.len() {
            if let Buffer::Sum(size, of_stage) = self.buffers[index]
                && of_stage == stage
            {
                self.starts[index] = Some(self.reserve(false, size));
            }
        }
        first..self.shared_size
    }

    fn reserve(&mut self, per_row: bool, size: usize) -> usize {
        let end = if per_row { &mut self.row_size } else { &mut self.shared_size };
        let start = if per_row || size < LANES { *end } else { end.next_multiple_of(LANES) };
        *end = start + size;
        start
    }

    /// Makes the place count from the start of memory.
    fn locate(&mut self, place: &mut Place) {
        if let (None, Buffer::Shared(size) | Buffer::PerRow(size)) =
            (self.starts[place.buffer], self.buffers[place.buffer])
        {
            let reused = self.free.get_mut(&(place.per_row, size)).and_then(Vec::pop);
            self.starts[place.buffer] = Some(reused.unwrap_or_else(|| self.reserve(place.per_row, size)));
        }
        place.strides.first += self.starts[place.buffer].unwrap_or(0);
    }

    fn release(&mut self, buffer: usize) {
        let kind = match self.buffers[buffer] {
            Buffer::PerRow(size) => (true, size),
            Buffer::Shared(size) if size > FEW_ENTRIES => (false, size),
            _ => return,
        };
        self.free.entry(kind).or_default().extend(self.starts[buffer]);
    }
}

/// The instructions, with each that works on just a few shared numbers spelled out for each of those.
fn steps(instructions: Vec<Instruction>) -> Vec<Step> {
    let (mut steps, mut numbers) = (Vec::new(), Vec::new());
    for instruction in instructions {
        if let Some((form, operations)) = for_each_number(&instruction) {
            numbers.extend(operations.into_iter().map(|places| (form, places)));
        } else {
            steps.extend(grouped(std::mem::take(&mut numbers)));
            steps.push(Step::Arrays(Box::new(instruction)));
        }
    }
    steps.extend(grouped(numbers));
    steps
}

/// Going from one form to another takes longer than an operation does, so those of one form that need not wait for each
/// other are put together. An operation's turn comes after those that write its operands or use its result's place.
fn grouped(operations: Vec<(Form, NumberPlaces)>) -> impl Iterator<Item = Step> {
    let (mut written, mut used) = (HashMap::new(), HashMap::new());
    let mut groups: IndexMap<(usize, Form), Vec<NumberPlaces>> = IndexMap::new();
    for (form, places) in operations {
        let earlier = places.operands.iter().filter_map(|operand| written.get(operand)).chain(used.get(&places.result));
        let turn = earlier.max().map_or(0, |turn| turn + 1);
        written.insert(places.result, turn);
        for place in places.operands.into_iter().chain([places.result]) {
            used.entry(place).and_modify(|last: &mut usize| *last = turn.max(*last)).or_insert(turn);
        }
        groups.entry((turn, form)).or_default().push(places);
    }
    groups.sort_by_key(|(turn, _), _| *turn);
    groups.into_iter().map(|((_, form), operations)| Step::Numbers(form, operations))
}

fn for_each_number(&Instruction { action, operands, result }: &Instruction) -> Option<(Form, Vec<NumberPlaces>)> {
    let (form, operands) = match action {
        _ if result.shape.size() > FEW_ENTRIES => return None,
        Action::Map(form) => (form, operands),
        Action::Move(Combine::Replace) => (Form::Copy, operands),
        Action::Move(Combine::Add) => (Form::Sum, [result, operands[0], operands[0]]),
        Action::Move(Combine::Greater) => (Form::Other(Op::Max), [result, operands[0], operands[0]]),
        _ => return None,
    };
    let at =
        |place: Place, entry: usize| place.strides.places(place.shape).nth(entry).unwrap_or(place.strides.first) as u32;
    let instruction =
        |entry| NumberPlaces { operands: operands.map(|place| at(place, entry)), result: at(result, entry) };
    Some((form, (0..result.shape.size()).map(instruction).collect()))
}

fn estimated_picos(stages: &[Stage], is_quick: bool) -> [usize; 3] {
    let of_step = |step: &Step| match step {
        Step::Numbers(_, numbers) => NUMBER_PICOS * numbers.len(),
        Step::Arrays(instruction) => LOOP_PICOS + instruction.estimated_picos(is_quick),
    };
    let each_row = || stages.iter().flat_map(|stage| &stage.each_row);
    [
        stages.iter().flat_map(|stage| &stage.shared).map(of_step).sum(),
        LOOP_PICOS * each_row().count(),
        each_row().map(|instruction| instruction.estimated_picos(is_quick)).sum(),
    ]
}
