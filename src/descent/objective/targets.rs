//! What a model should predict in each row: a column of numbers, a formula of columns, or a column of classes.

use std::sync::Arc;

use super::formulas::Formulas;
use super::observations::{Observations, read_column};
use super::scope::{CostScope, Source};
use crate::data::Table;
use crate::descent::fault::Fault;
use crate::descent::keys::Loss;
use crate::descent::parameters::Start;
use crate::diagnostic::Diagnostic;
use crate::formula::{Formula, Graph, Leaf, Node, Precision, Program, RowUse, Shape};
use crate::notation::{list, plural, short};

pub struct Target {
    graph: Graph,
    root: Node,
    /// The columns that it is computed from.
    pub leaves: Vec<Leaf>,
    /// Whether it is just one of those.
    is_column: bool,
    /// The name of each class, where it is a column of text and the model has a score for each class.
    pub classes: Option<Vec<String>>,
    pub name: String,
}

impl Target {
    pub fn new(formula: &Formula, formulas: &Formulas, start: &Start, prediction: Shape) -> Result<Self, Fault> {
        // A column may have a parameter's name, so here the parameters come last: they are known only to be refused.
        let table = formulas.table.as_deref();
        let is_column = |name: &str| table.is_some_and(|table| table.column(name).is_some());
        let parameters: Vec<_> = start.parameters.iter().filter(|own| !is_column(&own.name)).cloned().collect();
        let (mut graph, mut scope) =
            (Graph::default(), CostScope::new(&parameters, &start.constants, &formulas.defined, table));
        let root = scope.add(&mut graph, "target", formula)?;
        let root = formula.as_number(&mut graph, root, "`target`").map_err(|fault| {
            Fault::new("target", fault.help("for several outputs, write the whole row's cost as `function`"))
        })?;
        if graph.degree(root) != Some(0) {
            return Err(Fault::error("target", "the target cannot depend on the parameters", "use only columns in it"));
        }
        let leaf = |source: &Source| if let Source::Table(leaf) = source { Some(leaf.clone()) } else { None };
        let leaves: Vec<Leaf> = scope.sources.iter().filter_map(leaf).collect();
        let is_column = leaves.len() == 1 && root == graph.column(0);
        let name = if is_column { label(&leaves[0]) } else { formula.text().trim().to_owned() };

        let column = table.zip(leaves.first()).and_then(|(table, leaf)| table.column(leaf.name()));
        let may_be_classes = is_column && matches!(leaves[0], Leaf::Name(_)) && prediction != Shape::Number;
        let classes = column.filter(|column| may_be_classes && column.is_text()).map(|column| column.classes());
        let classes = classes.transpose().map_err(|fault| Fault::new("data", fault))?.map(|classes| classes.names);
        Ok(Self { graph, root, leaves, is_column, classes, name })
    }

    /// The whole columns that it is computed from, with text as the numbers of its classes.
    pub fn columns(&self, table: &Table, all: &[&Leaf]) -> Result<Vec<Arc<Vec<f64>>>, Diagnostic> {
        let Some((known, column)) = self.classes.as_ref().zip(table.column(&self.name)) else {
            return self.leaves.iter().map(|leaf| read_column(table, leaf, all)).collect();
        };
        let own = column.classes()?;
        let number = |name: &String| {
            known.iter().position(|class| class == name).ok_or_else(|| {
                Diagnostic::error(format!("this table has the class \"{name}\", which the fitted one does not"))
                    .help(format!("use only {}", list(known, "and")))
            })
        };
        let numbers: Vec<usize> = own.names.iter().map(number).collect::<Result<_, _>>()?;
        let renumbered = |class: &f64| if class.is_nan() { *class } else { numbers[*class as usize] as f64 };
        Ok(vec![Arc::new(own.numbers.iter().map(renumbered).collect())])
    }

    /// Removes the rows' last columns, which are those, and returns the target that they give.
    pub fn take_from(&self, rows: &mut Observations) -> Arc<Vec<f64>> {
        let sources = rows.columns.split_off(rows.columns.len() - self.leaves.len());
        if self.is_column {
            return sources[0].clone();
        }
        Arc::new(Program::new(&self.graph, 0, &[self.root], RowUse::Each, Precision::Exact).table(&sources, rows.all()))
    }

    /// Refuses a target that the loss cannot take. `scores` is the size of the model's value.
    pub fn check(
        &self,
        targets: &[f64],
        loss: Loss,
        scores: usize,
        place: impl Fn(usize) -> String,
    ) -> Result<(), Fault> {
        let is_allowed = |target: f64| match loss {
            // One test serves both classes, so that the processor need not guess each row's.
            Loss::Logistic => target * (1.0 - target) == 0.0,
            Loss::Softmax => target >= 0.0 && target < scores as f64 && target.fract() == 0.0,
            _ => target.is_finite(),
        };
        let Some(row) = targets.iter().position(|target| !is_allowed(*target)) else { return Ok(()) };
        let (target, name, place) = (targets[row], &self.name, place(row));
        let (message, help) = match loss {
            _ if !target.is_finite() => (
                format!("the target has no value{place}"),
                "look for a division by 0, or a root or logarithm of too little".to_owned(),
            ),
            Loss::Logistic => (
                format!("logistic loss needs a target of 0 or 1, but it is {}{place}", short(target)),
                two_classes(name, targets),
            ),
            _ if target < 0.0 || target.fract() != 0.0 => (
                format!("softmax loss needs a class number from 0, but the target is {}{place}", short(target)),
                "number the classes 0, 1, 2 and so on, or name them in a column of text".to_owned(),
            ),
            _ => {
                let named = self.classes.as_ref().map(|names| format!(" (\"{}\")", names[target as usize]));
                let (has, needed) = (plural(scores as u64, "score"), targets.iter().copied().fold(0.0, f64::max) + 1.0);
                let counts_from_one = !targets.contains(&0.0) && needed == scores as f64 + 1.0;
                (
                    format!("class {target}{}{place} has no score: the model gives {has}", named.unwrap_or_default()),
                    match counts_from_one && self.classes.is_none() {
                        true => format!("classes count from 0: write the target as `{name} - 1`"),
                        false => format!("make the model a vector of {needed} scores, one for each class"),
                    },
                )
            }
        };
        Err(Fault::error("target", message, help))
    }
}

/// How to make a target of 0 and 1 from these.
fn two_classes(name: &str, targets: &[f64]) -> String {
    let (low, high) =
        targets.iter().fold((f64::MAX, f64::MIN), |(low, high), target| (low.min(*target), high.max(*target)));
    let name = crate::formula::quoted(name);
    match targets.iter().all(|target| *target == low || *target == high) {
        true if low == -1.0 && high == 1.0 => format!("write the target as `{name} > 0`, which makes −1 into 0"),
        true => format!("write the target as `{name} == {}`, which gives 1 or 0", short(high)),
        false => "make it a comparison, such as `score > 50`; for more than two classes, use softmax loss".to_owned(),
    }
}

/// A column as arithmetic names it.
pub fn label(leaf: &Leaf) -> String {
    match leaf {
        Leaf::Matches { column, text } => format!("({column} == \"{text}\")"),
        leaf => leaf.name().to_owned(),
    }
}
