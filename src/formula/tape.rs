//! A graph compiled to a flat list of instructions, and its evaluation at one point.

use super::fused::{Fused, fuse};
use super::graph::Kind;
use super::{Graph, Node, Op};

/// Registers hold the inputs, then the constants, then each instruction's result.
#[derive(Clone, Debug)]
pub struct Tape {
    pub(super) inputs: usize,
    pub(super) constants: Vec<f64>,
    pub(super) code: Vec<Instruction>,
    /// The same code, as it is run.
    pub(super) fused: Vec<Fused>,
    pub(super) outputs: Vec<usize>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Instruction {
    pub op: Op,
    pub a: u32,
    pub b: u32,
}

/// The first operation at which an evaluation left the finite numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Breakdown {
    pub op: Op,
    pub operands: [f64; 2],
    /// Whether it has a value, but one too large to hold.
    pub overflow: bool,
}

impl Graph {
    /// A tape that computes the outputs from so many inputs.
    pub fn compile(&self, inputs: usize, outputs: &[Node]) -> Tape {
        let needed = self.under(outputs);
        let first_result = inputs + needed.iter().filter(|node| self.number(**node).is_some()).count();
        let mut tape = Tape { inputs, constants: Vec::new(), code: Vec::new(), fused: Vec::new(), outputs: Vec::new() };
        let mut registers = vec![0; self.kinds.len()];
        for node in needed {
            registers[node.0] = match self.kinds[node.0] {
                Kind::Input(index) => index,
                Kind::Constant(bits) => {
                    tape.constants.push(f64::from_bits(bits));
                    inputs + tape.constants.len() - 1
                }
                Kind::Apply(op, a, b) => {
                    tape.code.push(Instruction { op, a: registers[a.0] as u32, b: registers[b.0] as u32 });
                    first_result + tape.code.len() - 1
                }
            };
        }
        tape.outputs = outputs.iter().map(|node| registers[node.0]).collect();
        tape.fused = fuse(&tape.code, first_result, &tape.outputs);
        tape
    }
}

impl Tape {
    /// Registers for [`Tape::run`]. The caller writes the inputs at their start.
    pub fn registers(&self) -> Vec<f64> {
        let mut registers = Vec::new();
        self.load(std::iter::empty(), &mut registers);
        registers
    }

    /// Makes the registers this tape's, with these inputs.
    pub fn load(&self, inputs: impl Iterator<Item = f64>, registers: &mut Vec<f64>) {
        registers.resize(registers.len().max(self.size()), 0.0);
        registers.iter_mut().zip(inputs).for_each(|(register, input)| *register = input);
        registers[self.inputs..self.first_result()].copy_from_slice(&self.constants);
    }

    #[inline(always)]
    pub fn run(&self, registers: &mut [f64]) {
        for Fused { form, operands: [a, b, c], result } in &self.fused {
            let read = |register: &u32| registers[*register as usize];
            registers[*result as usize] = form.apply(read(a), read(b), read(c));
        }
    }

    /// The outputs of the last [`Tape::run`].
    #[inline(always)]
    pub fn outputs<'a>(&'a self, registers: &'a [f64]) -> impl Iterator<Item = f64> + 'a {
        self.outputs.iter().map(|register| registers[*register])
    }

    /// One of those.
    #[inline(always)]
    pub fn output(&self, registers: &[f64], index: usize) -> f64 {
        registers[self.outputs[index]]
    }

    /// The outputs at these inputs; any inputs left out are 0.
    pub fn at(&self, inputs: &[f64]) -> Vec<f64> {
        let mut registers = Vec::new();
        self.load(inputs.iter().copied(), &mut registers);
        self.run(&mut registers);
        self.outputs(&registers).collect()
    }

    /// Why some output is not finite at these inputs.
    pub fn breakdown(&self, inputs: &[f64]) -> Option<Breakdown> {
        let mut registers = Vec::new();
        self.load(inputs.iter().copied(), &mut registers);
        for (result, &Instruction { op, a, b }) in (self.first_result()..).zip(&self.code) {
            registers[result] = op.apply(registers[a as usize], registers[b as usize]);
        }
        let mut register = self.outputs.iter().copied().find(|output| !registers[*output].is_finite())?;
        loop {
            let index = register.checked_sub(self.first_result())?;
            let Instruction { op, a, b } = self.code[index];
            let operands = [a as usize, b as usize];
            match operands.into_iter().find(|operand| !registers[*operand].is_finite()) {
                Some(cause) => register = cause,
                None => {
                    let (operands, overflow) =
                        (operands.map(|operand| registers[operand]), registers[register].is_infinite());
                    return Some(Breakdown { op, operands, overflow });
                }
            }
        }
    }

    /// The number of registers, which is also a measure of the work in one evaluation.
    pub fn size(&self) -> usize {
        self.first_result() + self.code.len()
    }

    pub(super) fn first_result(&self) -> usize {
        self.inputs + self.constants.len()
    }
}
