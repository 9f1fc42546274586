//! Builds a cost's formulas into one graph. Its inputs are the parameters, and its columns are added as they are met.

use std::mem::{replace, take};

use indexmap::{IndexMap, IndexSet};

use crate::data::Table;
use crate::descent::fault::Fault;
use crate::descent::parameters::{Constants, Parameter};
use crate::diagnostic::Diagnostic;
use crate::formula::{Formula, Graph, Index, Leaf, Node, Scope, Shape};

/// What one of the graph's columns holds.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// A column of the table, a comparison of one with text, or `row`.
    Table(Leaf),
    Target,
}

pub struct CostScope<'a> {
    parameters: &'a [Parameter],
    constants: &'a Constants,
    definitions: &'a IndexMap<String, Formula>,
    table: Option<&'a Table>,
    pub sources: IndexSet<Source>,
    /// The columns that came from `columns(…)`.
    pub in_runs: IndexSet<usize>,
    /// The node of each definition that is built, and of each use of the table so far.
    pub defined: IndexMap<String, Node>,
    pub used: IndexMap<Leaf, Node>,
    /// How many of the definitions the formula being built sees. A definition sees only those before it, so that
    /// `x = "x/16"` can rescale the column x.
    visible: usize,
    /// The indices to check against the rows, each with the key that it is written in.
    pub indices: Vec<(String, Index)>,
    /// Names that mean something only in the formula being built, as `prediction` does in a loss.
    pub local: Vec<(&'static str, Node)>,
}

impl<'a> CostScope<'a> {
    pub fn new(
        parameters: &'a [Parameter],
        constants: &'a Constants,
        definitions: &'a IndexMap<String, Formula>,
        table: Option<&'a Table>,
    ) -> Self {
        let (sources, in_runs, defined, used, indices, local) = Default::default();
        let visible = definitions.len();
        Self { parameters, constants, definitions, table, sources, in_runs, defined, used, visible, indices, local }
    }

    /// Builds the formula of a key, after the definitions that it uses.
    pub fn add(&mut self, graph: &mut Graph, key: &str, formula: &Formula) -> Result<Node, Fault> {
        for (leaf, _) in formula.leaves() {
            if !self.local.iter().any(|(name, _)| *name == leaf.name()) {
                self.define(graph, leaf.name())?;
            }
        }
        let built = formula.build(graph, self).map_err(|fault| Fault::new(key, fault))?;
        self.indices.extend(built.indices.iter().map(|index| (key.to_owned(), index.clone())));
        Ok(built.root())
    }

    /// The same, for a formula whose value is one number.
    pub fn add_number(&mut self, graph: &mut Graph, key: &str, formula: &Formula) -> Result<Node, Fault> {
        let root = self.add(graph, key, formula)?;
        formula.as_number(graph, root, &format!("`{key}`")).map_err(|fault| Fault::new(key, fault))
    }

    /// Builds this name's definition, if it has one that is not yet built.
    pub fn define(&mut self, graph: &mut Graph, name: &str) -> Result<(), Fault> {
        let Some((position, _, formula)) = self.definitions.get_full(name) else { return Ok(()) };
        if self.sees(name) && !self.defined.contains_key(name) {
            let outside = (replace(&mut self.visible, position), take(&mut self.local));
            let node = self.add(graph, &format!("define.{name}"), formula)?;
            (self.visible, self.local) = outside;
            self.defined.insert(name.to_owned(), node);
        }
        Ok(())
    }

    fn sees(&self, name: &str) -> bool {
        self.definitions.get_index_of(name).is_some_and(|position| position < self.visible)
    }

    pub fn column(&mut self, graph: &mut Graph, source: Source) -> Node {
        graph.column(self.sources.insert_full(source).0)
    }

    /// The columns from `first` to `last`, as a vector.
    fn run_of_columns(
        &mut self,
        graph: &mut Graph,
        table: &Table,
        first: &str,
        last: &str,
    ) -> Result<Node, Diagnostic> {
        let [Some(from), Some(to)] = [first, last].map(|name| table.position(name)) else {
            return Err(Diagnostic::error("`row` is not one of the table's own columns").help("name two of those"));
        };
        if from > to {
            return Err(Diagnostic::error(format!("the column `{first}` comes after `{last}`"))
                .help(format!("write `columns({last}, {first})`")));
        }
        let mut nodes = Vec::new();
        for name in table.names().take(to + 1).skip(from) {
            let index = self.sources.insert_full(Source::Table(Leaf::Name(name.to_owned()))).0;
            self.in_runs.insert(index);
            nodes.push(graph.column(index));
        }
        Ok(graph.stack(nodes, Shape::Vector(to + 1 - from)))
    }
}

impl Scope for CostScope<'_> {
    fn leaf(&mut self, graph: &mut Graph, leaf: &Leaf) -> Result<Option<Node>, Diagnostic> {
        if let Leaf::Name(name) = leaf {
            let local = self.local.iter().find(|(known, _)| known == name).map(|(_, node)| *node);
            let parameter = self.parameters.iter().find(|parameter| parameter.name == *name);
            let own = local
                .or_else(|| parameter.map(|parameter| graph.input(parameter.first, parameter.shape)))
                .or_else(|| self.constants.get(name).map(|value| graph.constant_array(value)))
                .or_else(|| self.defined.get(name).copied().filter(|_| self.sees(name)));
            if own.is_some() {
                return Ok(own);
            }
        }
        let Some(table) = self.table else { return Ok(None) };
        let node = match leaf {
            Leaf::Columns { first, last } => self.run_of_columns(graph, table, first, last)?,
            Leaf::Name(name) if name != "row" && table.column(name).is_none() => return Ok(None),
            _ => self.column(graph, Source::Table(leaf.clone())),
        };
        self.used.insert(leaf.clone(), node);
        Ok(Some(node))
    }
}
