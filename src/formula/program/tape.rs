//! Joins programs that work on single numbers alone, so that one's outputs are the next one's inputs with no copying.

use std::ops::{Index, IndexMut};

use super::Program;
use super::instruction::{Form, NumberPlaces, Step};
use super::kernels::apply_singly;

/// The place of a number on a tape. Every byte is a valid one, so reading a number needs no check.
pub type Slot = u8;

#[derive(Clone, Debug)]
pub struct Tape {
    numbers: Box<[f64; Slot::MAX as usize + 1]>,
    slots_used: usize,
    /// Operations of one form, one after another.
    groups: Vec<(Form, Vec<NumberPlaces<Slot>>)>,
}

impl Default for Tape {
    fn default() -> Self {
        Self { numbers: Box::new([0.0; _]), slots_used: 0, groups: Vec::new() }
    }
}

impl Tape {
    /// So many new slots, if there is room.
    pub fn reserve(&mut self, count: usize) -> Option<Vec<Slot>> {
        self.slots_used += count;
        (self.slots_used - count..self.slots_used).map(|slot| Slot::try_from(slot).ok()).collect()
    }

    /// Adds a program that reads its inputs from these slots, and returns the slots of all its outputs' entries. There
    /// are none if it works on arrays or rows, or is too long.
    pub fn append(&mut self, program: &Program, inputs: &[Slot]) -> Option<Vec<Slot>> {
        let code = &program.code;
        let slots = [inputs, &self.reserve(code.shared_size - code.inputs)?].concat();
        for (slot, constant) in slots[code.inputs..].iter().zip(&code.constants) {
            self[*slot] = *constant;
        }
        let [stage] = &code.stages[..] else { return None };
        for step in &stage.shared {
            let Step::Numbers(form, all) = step else { return None };
            let slot = |place: u32| slots[place as usize];
            let moved = all.iter().map(|at| NumberPlaces { operands: at.operands.map(slot), result: slot(at.result) });
            self.groups.push((*form, moved.collect()));
        }
        Some(code.outputs.iter().flat_map(|output| &slots[output.clone()]).copied().collect())
    }

    #[inline(always)]
    pub fn run(&mut self) {
        for (form, operations) in &self.groups {
            apply_singly(*form, operations, &mut *self.numbers);
        }
    }
}

impl Index<Slot> for Tape {
    type Output = f64;

    #[inline(always)]
    fn index(&self, slot: Slot) -> &f64 {
        &self.numbers[usize::from(slot)]
    }
}

impl IndexMut<Slot> for Tape {
    #[inline(always)]
    fn index_mut(&mut self, slot: Slot) -> &mut f64 {
        &mut self.numbers[usize::from(slot)]
    }
}
