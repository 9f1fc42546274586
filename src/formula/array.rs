//! Numbers, vectors and matrices, with their shapes.

use std::fmt;

use crate::notation::plural;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Number,
    Vector(usize),
    /// Its rows and its columns.
    Matrix(usize, usize),
}

/// A number, a vector, or a matrix whose values are listed row by row.
#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    pub shape: Shape,
    pub values: Vec<f64>,
}

impl Shape {
    /// Its rows and columns. A vector counts as one row, as it does in NumPy's broadcasting.
    pub fn sides(self) -> [usize; 2] {
        match self {
            Self::Number => [1, 1],
            Self::Vector(length) => [1, length],
            Self::Matrix(rows, columns) => [rows, columns],
        }
    }

    /// How many numbers it holds.
    pub fn size(self) -> usize {
        let [rows, columns] = self.sides();
        rows.saturating_mul(columns)
    }

    /// The shape that both stretch to, by repeating any side of length 1.
    pub fn broadcast(self, other: Self) -> Option<Self> {
        let side = |a: usize, b: usize| (a == b || a == 1 || b == 1).then_some(a.max(b));
        let (first, second) = (self.sides(), other.sides());
        let (rows, columns) = (side(first[0], second[0])?, side(first[1], second[1])?);
        Some(match (self, other) {
            (Self::Matrix(..), _) | (_, Self::Matrix(..)) => Self::Matrix(rows, columns),
            (Self::Number, Self::Number) => Self::Number,
            _ => Self::Vector(columns),
        })
    }

    /// The name of one entry of an array with this shape: `w`, `v[2]` or `W[0,1]`.
    pub fn entry_name(self, name: &str, entry: usize) -> String {
        match self {
            Self::Number => name.to_owned(),
            Self::Vector(_) => format!("{name}[{entry}]"),
            Self::Matrix(_, columns) => format!("{name}[{},{}]", entry / columns, entry % columns),
        }
    }

    /// What is said of something with this shape: "is a number", "has 3 values" or "is 8×2".
    pub fn described(self) -> String {
        match self {
            Self::Number => "is a number".to_owned(),
            Self::Vector(length) => format!("has {}", plural(length as u64, "value")),
            Self::Matrix(..) => format!("is {self}"),
        }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Matrix(rows, columns) => write!(formatter, "{rows}×{columns}"),
            _ => write!(formatter, "{}", self.size()),
        }
    }
}

impl Array {
    pub fn number(value: f64) -> Self {
        Self { shape: Shape::Number, values: vec![value] }
    }

    pub fn vector(values: Vec<f64>) -> Self {
        Self { shape: Shape::Vector(values.len()), values }
    }

    /// The entry, where a single number stands for every entry.
    pub fn at(&self, entry: usize) -> f64 {
        self.values[if self.values.len() == 1 { 0 } else { entry }]
    }

    /// As a number, a list or a list of rows, with `show` writing each number.
    pub fn written(&self, show: impl Fn(f64) -> String) -> String {
        let list = |entries: Vec<String>| format!("[{}]", entries.join(", "));
        let row = |row: &[f64]| list(row.iter().map(|value| show(*value)).collect());
        match self.shape {
            Shape::Number => show(self.values[0]),
            Shape::Vector(_) => row(&self.values),
            Shape::Matrix(_, columns) => list(self.values.chunks(columns).map(row).collect()),
        }
    }
}

/// Where each entry of one array lies among the listed values of another, as in a NumPy view.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Strides {
    pub first: usize,
    /// How far on the next row is, and the next column. With 0, one value is repeated.
    pub steps: [usize; 2],
}

impl Strides {
    /// Every entry is the same value.
    pub const REPEATED: Self = Self { first: 0, steps: [0, 0] };

    /// Entries that follow each other, from `first` on.
    pub fn in_order(shape: Shape, first: usize) -> Self {
        Self { first, steps: [shape.sides()[1], 1] }
    }

    /// The distance from each entry to the next, if that is always the same.
    pub fn step(self, shape: Shape) -> Option<usize> {
        match shape.sides() {
            [1, 1] => Some(1),
            [1, _] => Some(self.steps[1]),
            [_, 1] => Some(self.steps[0]),
            [_, columns] => (self.steps[0] == columns * self.steps[1]).then_some(self.steps[1]),
        }
    }

    /// The place of each entry, row by row.
    pub fn places(self, shape: Shape) -> impl Iterator<Item = usize> {
        let ([rows, columns], [down, across]) = (shape.sides(), self.steps);
        (0..rows).flat_map(move |row| (0..columns).map(move |column| self.first + row * down + column * across))
    }
}
