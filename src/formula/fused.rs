//! A tape's instructions as they are run. A product that only feeds one sum is folded into it, which saves a trip
//! through memory. It is still rounded by itself, so no value changes.

use super::Op;
use super::tape::Instruction;

#[derive(Clone, Copy, Debug)]
pub(super) struct Fused {
    pub form: Form,
    /// Registers. A form that takes fewer than three repeats the last.
    pub operands: [u32; 3],
    pub result: u32,
}

/// The commonest operations are forms of their own, so that one jump on the tag reaches them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(super) enum Form {
    Sum,
    Difference,
    Product,
    ProductPlus,
    ProductMinus,
    MinusProduct,
    Other(Op),
}

impl Form {
    #[inline(always)]
    pub fn apply(self, a: f64, b: f64, c: f64) -> f64 {
        match self {
            Self::Sum => a + b,
            Self::Difference => a - b,
            Self::Product => a * b,
            Self::ProductPlus => a * b + c,
            Self::ProductMinus => a * b - c,
            Self::MinusProduct => c - a * b,
            Self::Other(op) => op.apply(a, b),
        }
    }
}

/// `first` is the register of the first instruction's result.
pub(super) fn fuse(code: &[Instruction], first: usize, outputs: &[usize]) -> Vec<Fused> {
    let mut readers = vec![0; first + code.len()];
    let operands = code.iter().flat_map(|instruction| [instruction.a as usize, instruction.b as usize]);
    operands.chain(outputs.iter().copied()).for_each(|register| readers[register] += 1);

    let mut fused: Vec<Option<Fused>> = Vec::with_capacity(code.len());
    for (result, &Instruction { op, a, b }) in (first as u32..).zip(code) {
        let mut fold = |form, product: u32, other| {
            let index = (product as usize).checked_sub(first).filter(|_| readers[product as usize] == 1)?;
            let [a, b, _] = fused[index].take_if(|earlier| earlier.form == Form::Product)?.operands;
            Some(Fused { form, operands: [a, b, other], result })
        };
        let folded = match op {
            Op::Add => fold(Form::ProductPlus, b, a).or_else(|| fold(Form::ProductPlus, a, b)),
            Op::Subtract => fold(Form::MinusProduct, b, a).or_else(|| fold(Form::ProductMinus, a, b)),
            _ => None,
        };
        fused.push(folded.or(Some(Fused::single(op, a, b, result))));
    }
    fused.into_iter().flatten().collect()
}

impl Fused {
    pub fn single(op: Op, a: u32, b: u32, result: u32) -> Self {
        let form = match op {
            Op::Add => Form::Sum,
            Op::Subtract => Form::Difference,
            Op::Multiply | Op::Square => Form::Product,
            op => Form::Other(op),
        };
        Self { form, operands: [a, b, b], result }
    }
}
