//! What a compiled program consists of.
//!
//! Its memory holds the inputs, the constants, the arrays that all rows share, and then the arrays of a block of rows.
//! Those are stored entry by entry: the first entry's value in each row of the block, then the second's, and so on.
//! Each entry's values are called a line.

use std::ops::Range;

use crate::formula::array::Strides;
use crate::formula::graph::choose;
use crate::formula::{Op, Shape};

/// The numbers in the widest vector, and in a line of the cache. A vector that straddles two lines moves more slowly.
pub const LANES: usize = 8;
/// Shared arrays of no more entries than this are worked on as single numbers.
pub const FEW_ENTRIES: usize = 4;

#[derive(Debug)]
pub struct Code {
    pub inputs: usize,
    pub constants: Vec<f64>,
    /// The numbers of memory that all rows share, and that each row of a block has.
    pub shared_size: usize,
    pub row_size: usize,
    pub block_rows: usize,
    pub stages: Vec<Stage>,
    /// Where each output's entries are.
    pub outputs: Vec<Range<usize>>,
    /// Whether the elementary functions may differ from `libm`'s in the last digit.
    pub is_quick: bool,
    /// Roughly the picoseconds that a run takes once, for each block, and for each row.
    pub picos: [usize; 3],
}

/// Work that is done once, and then one pass over the rows. The next stage may use that pass's sums.
#[derive(Debug)]
pub struct Stage {
    pub shared: Vec<Step>,
    pub each_row: Vec<Instruction>,
    pub sums: Range<usize>,
}

#[derive(Debug)]
pub enum Step {
    /// Operations of one form on single numbers, one after another.
    Numbers(Form, Vec<NumberPlaces>),
    Arrays(Box<Instruction>),
}

#[derive(Clone, Copy, Debug)]
pub struct NumberPlaces<P = u32> {
    pub operands: [P; 3],
    pub result: P,
}

#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    pub action: Action,
    /// An action that takes fewer than three repeats the last.
    pub operands: [Place; 3],
    pub result: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// Copies a column of the data to each entry of the result, from this column on.
    Load(usize),
    /// Entry by entry. Each operand is a vector with the result's entries, or one number with a step of 0.
    Map(Form),
    /// Copies each entry to its place in the result, or combines it with what is there.
    Move(Combine),
    /// A matrix product whose left side all rows share.
    Product,
    /// That plus the third operand, which is shared and has a number for each of the left side's rows.
    ProductPlus,
    /// A matrix product of two sides that both have a value for each row.
    RowProduct,
    Take,
    /// Adds to the result, for all rows if they share it.
    Put,
    /// These three add to a sum over the rows: an operand, the entries' products of two, or a column times a row.
    Sum,
    SumProducts,
    /// The result's rows are padded to a multiple of [`LANES`]. The third operand is spare memory as long as one of them.
    SumOuterProducts,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Combine {
    Replace,
    Add,
    Greater,
}

/// What is done to each entry. A product that only feeds a sum is folded into it, which saves a trip through memory.
/// It is still rounded by itself, so no value changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Form {
    Sum,
    Difference,
    Product,
    Quotient,
    ProductPlus,
    ProductMinus,
    MinusProduct,
    Copy,
    If,
    Other(Op),
}

/// An array in memory.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    /// Which buffer it is in. Once buffers have their memory, `strides` counts from the start of that.
    pub buffer: usize,
    pub strides: Strides,
    pub shape: Shape,
    pub per_row: bool,
    /// The column of the data that it is a copy of. A block may read that instead, and never make the copy.
    pub column: Option<u32>,
}

impl Form {
    pub fn of(op: Op) -> Self {
        match op {
            Op::Add => Self::Sum,
            Op::Subtract => Self::Difference,
            Op::Multiply | Op::Square => Self::Product,
            Op::Divide => Self::Quotient,
            op => Self::Other(op),
        }
    }

    #[inline(always)]
    pub fn apply(self, a: f64, b: f64, c: f64) -> f64 {
        match self {
            Self::Sum => a + b,
            Self::Difference => a - b,
            Self::Product => a * b,
            Self::Quotient => Op::Divide.inlined(a, b),
            Self::ProductPlus => a * b + c,
            Self::ProductMinus => a * b - c,
            Self::MinusProduct => c - a * b,
            Self::Copy => a,
            Self::If => choose(a, b, c),
            Self::Other(op) => op.apply(a, b),
        }
    }
}

impl Place {
    /// The distance from each entry to the next, if that is always the same. It is 0 for one number.
    #[inline(always)]
    pub fn step(&self) -> Option<usize> {
        if self.shape.size() == 1 { Some(0) } else { self.strides.step(self.shape) }
    }

    pub fn is_in_order(&self) -> bool {
        self.strides.step(self.shape) == Some(1)
    }

    /// The entries from its first to its last.
    #[inline(always)]
    pub fn extent(&self) -> usize {
        let ([rows, columns], [down, across]) = (self.shape.sides(), self.strides.steps);
        (rows - 1) * down + (columns - 1) * across + 1
    }

    pub fn transposed(self) -> Self {
        let ([rows, columns], [down, across]) = (self.shape.sides(), self.strides.steps);
        Self { shape: Shape::Matrix(columns, rows), strides: Strides { steps: [across, down], ..self.strides }, ..self }
    }

    /// Its entries as a vector, in which they are so far apart.
    pub fn as_vector(self, step: usize) -> Self {
        Self { shape: Shape::Vector(self.shape.size()), strides: Strides { steps: [0, step], ..self.strides }, ..self }
    }

    /// Entries picked from this array, which is in order.
    pub fn view(self, strides: Strides, shape: Shape) -> Self {
        Self { strides: Strides { first: self.strides.first + strides.first, ..strides }, shape, ..self }
    }
}

impl Instruction {
    /// Roughly the picoseconds that it takes, for each row if it works on rows.
    pub fn estimated_picos(&self, is_quick: bool) -> usize {
        let entries = self.result.shape.size().max(self.operands[0].shape.size());
        let inner = self.operands[0].shape.sides()[1];
        match self.action {
            Action::Product | Action::ProductPlus => 22 * self.result.shape.size() * inner,
            Action::RowProduct => 150 * self.result.shape.size() * inner,
            Action::SumOuterProducts => 25 * entries,
            Action::Take | Action::Put => 1000 * self.operands[1].shape.size(),
            Action::Map(Form::Other(op)) => entries * estimated_picos(op, is_quick),
            _ => 100 * entries,
        }
    }
}

fn estimated_picos(op: Op, is_quick: bool) -> usize {
    match op {
        Op::Negate | Op::Abs | Op::Sign | Op::Relu | Op::Min | Op::Max | Op::Greater | Op::Less => 100,
        Op::Sqrt | Op::Index => 300,
        Op::Sigmoid | Op::WholePower if is_quick => 200,
        Op::Exp | Op::Tail | Op::Tanh | Op::Ln | Op::Sin | Op::Cos | Op::Softplus | Op::Power if is_quick => 500,
        _ => 3000,
    }
}

impl Code {
    pub fn estimated_nanos(&self, rows: usize) -> usize {
        let [once, each_block, each_row] = self.picos;
        (once + each_block * rows.div_ceil(self.block_rows) + each_row.saturating_mul(rows)) / 1000
    }
}
