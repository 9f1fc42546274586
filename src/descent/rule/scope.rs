//! What the names in a rule mean, as its lines are built into a graph one after another.
//!
//! The graph's inputs are θ, its gradient, the four [`NUMBERS`], the rule's memory, and then any values from the cost.

use indexmap::IndexMap;

use crate::descent::objective::{NamedValue, Objective};
use crate::descent::parameters::{Constants, Parameter};
use crate::diagnostic::Diagnostic;
use crate::formula::{Array, Built, Graph, Leaf, Node, Scope, Shape, Statement};

pub const NUMBERS: [&str; 4] = ["rate", "t", "epoch", "cost"];
pub const THETA: [&str; 2] = ["theta", "θ"];
/// The names that every rule may read, besides those above and `gradient.w` for each parameter w.
pub const OTHER_NAMES: [&str; 3] = ["g", "gradient", "η"];

/// What a rule is written for.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub objective: &'a Objective,
    /// The user's constants, or a built-in method's own keys.
    pub constants: &'a Constants,
    /// A built-in rule has a scope of its own, in which none of the user's names exist.
    pub is_built_in: bool,
    /// The rows in a step, and in the last step of a pass if that has fewer.
    pub batch_sizes: &'a [usize],
}

impl Context<'_> {
    pub fn parameters(&self) -> &[Parameter] {
        if self.is_built_in { &[] } else { self.objective.parameters() }
    }

    /// The defined names and the columns.
    pub fn names_from_cost(&self) -> impl Iterator<Item = &str> {
        self.objective.defined_names().chain(self.objective.column_names()).filter(|_| !self.is_built_in)
    }

    /// The names that have a meaning before the rule gives them one, and that hide the built-in ones.
    pub fn own_names(&self) -> impl Iterator<Item = &str> {
        let parameters = self.parameters().iter().map(|parameter| parameter.name.as_str());
        let from_cost = self.names_from_cost().filter(|name| *name != "row");
        parameters.chain(self.constants.keys().map(String::as_str)).chain(from_cost)
    }

    pub fn is_own(&self, name: &str) -> bool {
        self.own_names().any(|own| own == name)
    }

    /// The entries of θ that a name stands for, if it is a parameter or `theta`.
    pub fn parameter(&self, name: &str) -> Option<Parameter> {
        let whole =
            || Parameter { name: name.to_owned(), shape: Shape::Vector(self.objective.names().len()), first: 0 };
        let own = self.parameters().iter().find(|parameter| parameter.name == name).cloned();
        own.or_else(|| (THETA.contains(&name) && !self.is_own(name)).then(whole))
    }
}

/// One line's place in the graph.
#[derive(Clone, Debug)]
pub struct BuiltLine {
    pub terms: Built,
    /// The whole of the name that it assigns, before and after.
    pub old: Option<Node>,
    pub new: Node,
}

pub struct RuleScope<'a> {
    context: Context<'a>,
    rows: usize,
    /// θ as the lines so far have left it: whole, and by parameter. At least one of the two is known.
    whole: Option<Node>,
    parts: Option<Vec<Node>>,
    pub variables: IndexMap<String, Node>,
    pub from_cost: IndexMap<Leaf, (Node, NamedValue)>,
    pub uses_cost: bool,
    pub inputs: usize,
}

impl<'a> RuleScope<'a> {
    pub fn new(graph: &mut Graph, context: Context<'a>, memory: &[Parameter], rows: usize) -> Self {
        let size = context.objective.names().len();
        let memory_start = 2 * size + NUMBERS.len();
        let kept = |kept: &Parameter| (kept.name.clone(), graph.input(memory_start + kept.first, kept.shape));
        Self {
            context,
            rows,
            variables: memory.iter().map(kept).collect(),
            whole: Some(graph.input(0, Shape::Vector(size))),
            parts: None,
            from_cost: IndexMap::new(),
            uses_cost: false,
            inputs: memory_start + memory.last().map_or(0, |last| last.entries().end),
        }
    }

    pub fn theta(&mut self, graph: &mut Graph) -> Node {
        let shape = Shape::Vector(self.context.objective.names().len());
        *self.whole.get_or_insert_with(|| graph.stack(self.parts.clone().unwrap_or_default(), shape))
    }

    fn parts(&mut self, graph: &mut Graph) -> &mut Vec<Node> {
        let (whole, parameters) = (self.whole, self.context.objective.parameters());
        let part = |own: &Parameter| whole.map(|whole| graph.slice(whole, own.first, own.shape));
        self.parts.get_or_insert_with(|| parameters.iter().filter_map(part).collect())
    }

    /// Builds a line, so that later lines see what it assigns. The fault has its place in the rule's text.
    pub fn add(&mut self, graph: &mut Graph, line: &Statement) -> Result<BuiltLine, Diagnostic> {
        let terms = line.value.build(graph, self).map_err(|fault| line.locate(fault))?;
        line.value.refuse_grouping(line.value.root()).map_err(|fault| line.locate(fault))?;
        let parameter = self.context.parameter(&line.name);
        let old = match parameter {
            None => self.variables.get(&line.name).copied(),
            Some(_) => self.leaf(graph, &Leaf::Name(line.name.clone()))?,
        };
        let new = match old {
            Some(old) if line.has_index() => self.with_entries_replaced(graph, line, old, terms.root())?,
            Some(old) if parameter.is_some() => fitted(graph, line, terms.root(), graph.shape(old))?,
            _ => terms.root(),
        };
        match self.context.parameters().iter().position(|own| own.name == line.name) {
            Some(index) => (self.parts(graph)[index], self.whole) = (new, None),
            None if parameter.is_some() => (self.whole, self.parts) = (Some(new), None),
            None => _ = self.variables.insert(line.name.clone(), new),
        }
        Ok(BuiltLine { terms, old, new })
    }

    /// The array that a line such as `v[0] = …` makes. Its target is built on an array of places, to find which it names.
    fn with_entries_replaced(
        &mut self,
        graph: &mut Graph,
        line: &Statement,
        old: Node,
        value: Node,
    ) -> Result<Node, Diagnostic> {
        let shape = graph.shape(old);
        let every_place =
            graph.constant_array(&Array { shape, values: (0..shape.size()).map(|at| at as f64).collect() });
        let mut scope = Replacing { name: Some(&line.name), node: every_place, others: self };
        let places = line.target.build(graph, &mut scope).map_err(|fault| line.locate_in_target(fault))?.root();
        let value = fitted(graph, line, value, graph.shape(places))?;
        Ok(graph.replace(old, places, value))
    }

    fn built_in(&mut self, graph: &mut Graph, name: &str) -> Option<Node> {
        let size = self.context.objective.names().len();
        let name = if name == "η" { "rate" } else { name };
        self.uses_cost |= name == "cost";
        match (name, name.strip_prefix("gradient.")) {
            _ if THETA.contains(&name) => Some(self.theta(graph)),
            ("g" | "gradient", _) => Some(graph.input(size, Shape::Vector(size))),
            (_, Some(of)) => self.context.parameter(of).map(|own| graph.input(size + own.first, own.shape)),
            _ => NUMBERS.iter().position(|known| *known == name).map(|at| graph.input(2 * size + at, Shape::Number)),
        }
    }
}

/// The value in the shape of what it is assigned to.
fn fitted(graph: &mut Graph, line: &Statement, value: Node, shape: Shape) -> Result<Node, Diagnostic> {
    match graph.shape(value) {
        given if given.size() == 1 && shape.size() == 1 => Ok(graph.reshape(value, shape)),
        given if given.broadcast(shape) == Some(shape) => Ok(graph.broadcast(value, shape)),
        given => {
            let (name, target) = (&line.name, line.target.text());
            let help = match line.value.mentions("g") && !THETA.contains(&target) {
                true => format!("`g` is the gradient of all the parameters; that of {name} alone is `gradient.{name}`"),
                false => {
                    "a column has a value for each row: reduce it with `mean(…)` or `sum(…)`, or pick one as in `x[0]`"
                        .to_owned()
                }
            };
            let message = format!("{target} {}, but this {}", shape.described(), given.described());
            Err(Diagnostic::error(message).at(line.value_span.clone()).help(help))
        }
    }
}

impl Scope for RuleScope<'_> {
    fn leaf(&mut self, graph: &mut Graph, leaf: &Leaf) -> Result<Option<Node>, Diagnostic> {
        let name = leaf.name();
        if let Some(index) = self.context.parameters().iter().position(|own| own.name == name) {
            return Ok(Some(self.parts(graph)[index]));
        }
        let constant = self.context.constants.get(name).map(|value| graph.constant_array(value));
        let known = constant.or(self.variables.get(name).copied()).or(self.from_cost.get(leaf).map(|(node, _)| *node));
        if known.is_some() {
            return Ok(known);
        }
        if !self.context.is_built_in
            && let Some(value) = self.context.objective.named_value(leaf, self.rows)?
        {
            let node = graph.input(self.inputs, value.shape(self.rows));
            self.inputs += value.shape(self.rows).size();
            self.from_cost.insert(leaf.clone(), (node, value));
            return Ok(Some(node));
        }
        Ok(self.built_in(graph, name))
    }

    fn reduces_numbers(&self) -> bool {
        true
    }

    fn column_length(&self) -> Option<usize> {
        self.context.objective.rows().map(|_| self.rows)
    }
}

/// A scope in which the first use of one name is another node.
struct Replacing<'a> {
    name: Option<&'a str>,
    node: Node,
    others: &'a mut dyn Scope,
}

impl Scope for Replacing<'_> {
    fn leaf(&mut self, graph: &mut Graph, leaf: &Leaf) -> Result<Option<Node>, Diagnostic> {
        match self.name.take_if(|name| *name == leaf.name()) {
            Some(_) => Ok(Some(self.node)),
            None => self.others.leaf(graph, leaf),
        }
    }
}
