//! One of a cost's two terms: a sum over the rows, or a formula of the parameters alone.

use std::sync::OnceLock;

use crate::formula::{Graph, Node, Precision, Program, RowUse};

/// With no more numbers than this over all rows, which a learner might check by hand, functions come from `libm`.
const FEW_NUMBERS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted {
    Cost,
    Gradient,
    /// The cost and then the gradient.
    Both,
}

/// How many rows a program is made for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Amount {
    One,
    Few,
    Many,
}

#[derive(Debug)]
pub struct Term {
    /// Its value for one row, and its whole value. They are the same where there are no rows.
    pub of_row: Node,
    pub root: Node,
    /// The whole value's slope along each parameter.
    pub slopes: Vec<Node>,
    pub degree: Option<u32>,
    inputs: usize,
    columns: usize,
    widest_row: usize,
    programs: [[OnceLock<Program>; 3]; 3],
    pub hessian: OnceLock<Program>,
}

impl Term {
    /// `columns` is their number, in a term that is summed over rows.
    pub fn new(graph: &mut Graph, of_row: Node, parameters: &[Node], columns: Option<usize>) -> Self {
        let root = if columns.is_some() { graph.sum_rows(of_row) } else { of_row };
        Self {
            of_row,
            root,
            slopes: graph.gradient(root, parameters),
            degree: graph.degree(root),
            inputs: parameters.iter().map(|parameter| graph.shape(*parameter).size()).sum(),
            columns: columns.unwrap_or(0),
            widest_row: graph.widest_row(of_row),
            programs: Default::default(),
            hessian: OnceLock::new(),
        }
    }

    #[inline(always)]
    pub fn amount(&self, rows: usize) -> Amount {
        match rows.saturating_mul(self.widest_row) {
            0..=FEW_NUMBERS if rows == 1 && self.widest_row == 1 => Amount::One,
            0..=FEW_NUMBERS => Amount::Few,
            _ => Amount::Many,
        }
    }

    /// The program is compiled when it is first asked for.
    pub fn program(&self, graph: &Graph, wanted: Wanted, amount: Amount) -> &Program {
        self.programs[wanted as usize][amount as usize].get_or_init(|| {
            let outputs = match wanted {
                Wanted::Cost => vec![self.root],
                Wanted::Gradient => self.slopes.clone(),
                Wanted::Both => [&[self.root], &self.slopes[..]].concat(),
            };
            self.compile(graph, &outputs, amount)
        })
    }

    pub fn compile(&self, graph: &Graph, outputs: &[Node], amount: Amount) -> Program {
        let (rows, precision) = match amount {
            Amount::One => (RowUse::One(self.columns), Precision::Exact),
            Amount::Few => (RowUse::Sum, Precision::Exact),
            Amount::Many => (RowUse::Sum, Precision::Quick),
        };
        Program::new(graph, self.inputs, outputs, rows, precision)
    }
}
