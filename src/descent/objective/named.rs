//! A cost's defined names and columns, as a rule or a goal sees them. What has a value in each row is there an array
//! over the rows: a vector, or a matrix with a row for each.

use std::sync::Arc;

use super::cost::Objective;
use super::observations::read_column;
use super::scope::Source;
use crate::diagnostic::Diagnostic;
use crate::formula::{Leaf, Precision, Program, RowUse, Rows, Shape};
use crate::notation::count;

/// The most numbers in such an array.
const MAX_NUMBERS: usize = 20_000_000;

#[derive(Clone, Debug)]
pub struct NamedValue {
    program: Program,
    columns: Vec<Arc<Vec<f64>>>,
    /// Its shape in one row, or in all.
    shape: Shape,
    is_per_row: bool,
}

impl NamedValue {
    pub fn shape(&self, rows: usize) -> Shape {
        match self.shape {
            shape if !self.is_per_row => shape,
            Shape::Number => Shape::Vector(rows),
            shape => Shape::Matrix(rows, shape.size()),
        }
    }

    pub fn values(&mut self, theta: &[f64], rows: Rows) -> Vec<f64> {
        self.program.set_inputs(0, theta);
        self.program.table(&self.columns, if self.is_per_row { rows } else { Rows::First(1) })
    }

    /// The share of its entries that are 0 in all of these rows.
    pub fn share_always_zero(&mut self, theta: &[f64], rows: Rows) -> f64 {
        let (values, entries) = (self.values(theta, rows), self.shape.size());
        let is_always_zero = |entry: &usize| values.iter().skip(*entry).step_by(entries).all(|value| *value == 0.0);
        (0..entries).filter(is_always_zero).count() as f64 / entries as f64
    }
}

impl Objective {
    pub fn defined_names(&self) -> impl Iterator<Item = &str> {
        self.problem.keys.define.iter().flat_map(|define| define.keys()).map(String::as_str)
    }

    /// A defined name's shape, in one row if it has a value in each.
    pub fn defined_shape(&self, name: &str) -> Option<Shape> {
        self.defined.get(name).map(|node| self.graph.shape(*node))
    }

    /// The columns that the cost's formulas name, and `row`.
    pub fn column_names(&self) -> impl Iterator<Item = &str> {
        let leaves = self.data.iter().flat_map(|data| data.columns.nodes.keys());
        leaves.flat_map(|leaf| {
            if let Leaf::Columns { first, last } = leaf { vec![first.as_str(), last] } else { vec![leaf.name()] }
        })
    }

    /// The value of a defined name, or of a use of the table that the cost makes too, over so many rows.
    pub(in crate::descent) fn named_value(&self, leaf: &Leaf, rows: usize) -> Result<Option<NamedValue>, Diagnostic> {
        let defined = self.defined.get(leaf.name()).filter(|_| matches!(leaf, Leaf::Name(_)));
        let Some(&node) = defined.or_else(|| self.data.as_ref()?.columns.nodes.get(leaf)) else {
            return match self.column_names().any(|name| name == leaf.name()) {
                true => {
                    Err(Diagnostic::error("the cost does not use the table in this way")
                        .help("write it as the cost does"))
                }
                false => Ok(None),
            };
        };
        let mut columns = Vec::new();
        if let Some(data) = &self.data {
            columns.clone_from(&data.rows.columns);
            columns.resize(data.columns.sources.len(), Arc::default());
            for column in self.graph.columns_under(node).into_iter().filter(|column| *column >= data.rows.columns.len())
            {
                if let Source::Table(leaf) = &data.columns.sources[column] {
                    columns[column] = data.rows.part_of(read_column(&data.columns.table, leaf, &[leaf])?);
                }
            }
        }
        let program = Program::new(&self.graph, self.names().len(), &[node], RowUse::Each, Precision::Exact);
        let value =
            NamedValue { program, columns, shape: self.graph.shape(node), is_per_row: self.graph.is_per_row(node) };
        if value.shape(rows).size() > MAX_NUMBERS {
            let (shape, limit) = (value.shape(rows).described(), count(MAX_NUMBERS as u64));
            let message = format!("over the rows this {shape}, past the limit of {limit} numbers");
            return Err(Diagnostic::error(message).help("use fewer rows, or a `batch`"));
        }
        Ok(Some(value))
    }
}
