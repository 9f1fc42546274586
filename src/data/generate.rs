//! Tables made from formulas and a seed.

use std::f64::consts::TAU;
use std::sync::Arc;

use rand::Rng;
use rand_pcg::Pcg64Mcg;

use super::{Column, Table};
use crate::diagnostic::Diagnostic;
use crate::formula::{Formula, Function, Graph, Known, Leaf, Node, Precision, Program, RowUse, Rows, Scope, Shape};

/// One of a seed's many independent streams. Its numbers are the same on every platform and in every release.
pub fn stream(seed: u64, number: u64) -> Pcg64Mcg {
    // SplitMix64's finaliser: neighbouring seeds and numbers start far apart.
    let mix = |word: u64| {
        let word = word.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let word = (word ^ (word >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let word = (word ^ (word >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        word ^ (word >> 31)
    };
    Pcg64Mcg::new(u128::from(mix(seed)) << 64 | u128::from(mix(mix(seed) ^ number)))
}

/// The next draw: of `normal` with mean 0 and standard deviation 1, or else between 0 and 1.
pub fn draw(function: Function, stream: &mut Pcg64Mcg) -> f64 {
    let mut unit = || (stream.next_u64() >> 11) as f64 / (1u64 << 53) as f64;
    match function {
        // Box and Muller's transform.
        Function::Normal => (-2.0 * libm::log(1.0 - unit())).sqrt() * libm::cos(TAU * unit()),
        _ => unit(),
    }
}

/// The rows made at a time, which bounds the memory that a formula with many draws needs.
const BLOCK: usize = 4096;

/// Makes each column from its formula, which may use `row` and the columns before it. Each draw has a stream of its
/// own, so more rows or more columns leave the earlier numbers as they are. A fault comes with its column's name.
pub fn generate<'a>(
    rows: usize,
    seed: u64,
    columns: impl IntoIterator<Item = (&'a str, &'a str)>,
) -> Result<Table, Vec<(&'a str, Diagnostic)>> {
    let (mut names, mut formulas, mut faults) = (Vec::new(), Vec::new(), Vec::new());
    for (name, text) in columns {
        match Known::values(&[&names[..], &["row"]].concat()).parse(text) {
            Ok(formula) => formulas.push(formula),
            Err(more) => faults.extend(more.into_iter().map(|fault| (name, fault))),
        }
        names.push(name);
    }
    if !faults.is_empty() {
        return Err(faults);
    }
    let (mut made, mut streams) = (Vec::new(), 0);
    for (formula, name) in formulas.iter().zip(&names) {
        let scope = ColumnScope {
            names: &names[..made.len()],
            earlier: &made,
            seed,
            streams: &mut streams,
            sources: Vec::new(),
        };
        let values = column(formula, rows, scope).map_err(|fault| vec![(*name, fault)])?;
        if let Some(row) = values.iter().position(|value| !value.is_finite()) {
            let fault = Diagnostic::error(format!("`{name}` has no value in row {}", row + 1));
            return Err(vec![(
                name,
                fault.help("look for a division by 0, an overflow, or a root or logarithm of too little"),
            )]);
        }
        made.push(values);
    }
    Ok(Table::new(names.into_iter().zip(made).map(|(name, values)| Column::from_numbers(name, values)).collect()))
}

/// Where one of the values that a formula uses comes from.
enum Source<'a> {
    Column(&'a [f64]),
    RowNumber,
    Draw(Function, Pcg64Mcg),
}

struct ColumnScope<'a> {
    names: &'a [&'a str],
    earlier: &'a [Vec<f64>],
    seed: u64,
    /// How many streams the table's formulas have taken so far.
    streams: &'a mut u64,
    sources: Vec<Source<'a>>,
}

impl Scope for ColumnScope<'_> {
    fn leaf(&mut self, graph: &mut Graph, leaf: &Leaf) -> Result<Option<Node>, Diagnostic> {
        self.sources.push(match self.names.iter().position(|name| *name == leaf.name()) {
            Some(index) => Source::Column(&self.earlier[index]),
            None if leaf.name() == "row" => Source::RowNumber,
            None => return Ok(None),
        });
        Ok(Some(graph.column(self.sources.len() - 1)))
    }

    fn draws(&mut self, graph: &mut Graph, function: Function, shape: Shape) -> Result<Node, Diagnostic> {
        if shape != Shape::Number {
            return Err(Diagnostic::error("a column takes one draw for each row").help("leave out the shape"));
        }
        *self.streams += 1;
        self.sources.push(Source::Draw(function, stream(self.seed, *self.streams)));
        Ok(graph.column(self.sources.len() - 1))
    }
}

fn column(formula: &Formula, rows: usize, mut scope: ColumnScope) -> Result<Vec<f64>, Diagnostic> {
    let mut graph = Graph::default();
    let root = formula.build(&mut graph, &mut scope)?.root();
    let root = formula.as_number(&mut graph, root, "a column's value")?;
    let mut program = Program::new(&graph, 0, &[root], RowUse::Each, Precision::Exact);
    let mut values = Vec::with_capacity(rows);
    while values.len() < rows {
        let block = values.len()..rows.min(values.len() + BLOCK);
        let read = |source: &mut Source| match source {
            Source::Column(column) => column[block.clone()].to_vec(),
            Source::RowNumber => block.clone().map(|row| (row + 1) as f64).collect(),
            Source::Draw(function, stream) => block.clone().map(|_| draw(*function, stream)).collect(),
        };
        let columns: Vec<_> = scope.sources.iter_mut().map(read).map(Arc::new).collect();
        values.extend(program.table(&columns, Rows::First(block.len())));
    }
    Ok(values)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbers(table: &Table, name: &str) -> Vec<f64> {
        table.column(name).unwrap().numbers().unwrap().to_vec()
    }

    /// The values come from a Python program, written from the definitions of SplitMix64, PCG and Box and Muller's
    /// transform.
    #[test]
    fn a_seed_gives_the_same_draws_in_every_release() {
        let table = generate(5000, 7, [("x", "uniform(0, 1)"), ("y", "normal(0, 1)")]).unwrap();
        let rows = |name| [0, 1, 4999].map(|row| numbers(&table, name)[row]);
        assert_eq!(rows("x"), [0.350612737228263, 0.5715760266853877, 0.9612524441737512]);
        assert_eq!(rows("y"), [-0.41495217303692444, 0.38342365038525433, 1.8563270909433187]);
    }

    #[test]
    fn functions_of_a_draw_keep_the_bits_of_libm() {
        let formula = "exp(x) + ln(x) + tanh(x) + sin(x) + x^0.3 + sigmoid(-x)";
        let table = generate(200, 1, [("x", "uniform(0, 2)"), ("y", formula)]).unwrap();
        let by_libm = |x| {
            libm::exp(x) + libm::log(x) + libm::tanh(x) + libm::sin(x) + libm::pow(x, 0.3) + 1.0 / (1.0 + libm::exp(x))
        };
        assert_eq!(numbers(&table, "y"), numbers(&table, "x").into_iter().map(by_libm).collect::<Vec<_>>());
    }
}
