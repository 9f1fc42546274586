//! Compiles a rule: finds what it must remember from step to step, and builds a program that takes one step.

use std::sync::OnceLock;

use indexmap::IndexMap;

use super::read::{read, warnings};
use super::scope::{BuiltLine, Context, RuleScope};
use crate::descent::objective::NamedValue;
use crate::descent::parameters::Parameter;
use crate::diagnostic::Diagnostic;
use crate::formula::{Graph, Node, Op, Precision, Program, RowUse, Shape, Statement};
use crate::notation::count;

/// The most numbers that a rule may keep from step to step.
const MAX_MEMORY: usize = 1_000_000;

#[derive(Debug)]
pub struct Rule {
    pub lines: Vec<Statement>,
    /// The entries of θ that each line assigns, unless it assigns another name.
    pub assigned: Vec<Option<Parameter>>,
    /// The names whose values are kept from step to step, laid out in one vector as the parameters are.
    pub memory: Vec<Parameter>,
    /// Spans count in the rule's text.
    pub warnings: Vec<Diagnostic>,
    /// Whether it is plain descent, which is quicker without a program.
    pub(in crate::descent) is_plain: bool,
    /// One for each size that a batch can have.
    pub(super) versions: Vec<Version>,
}

#[derive(Debug)]
pub(super) struct Version {
    pub rows: usize,
    pub graph: Graph,
    pub inputs: usize,
    pub lines: Vec<BuiltLine>,
    /// The new θ, and then each name in the memory.
    pub outputs: Vec<Node>,
    pub program: Program,
    /// The program that gives every term's value, for showing the work.
    pub working: OnceLock<Program>,
    pub from_cost: Vec<NamedValue>,
    pub uses_cost: bool,
}

impl Rule {
    pub(in crate::descent) fn new(text: &str, context: Context) -> Result<Self, Vec<Diagnostic>> {
        let lines = read(text, context)?;
        let layouts = context.batch_sizes.iter().map(|rows| memory(&lines, context, *rows));
        let mut layouts = layouts.collect::<Result<Vec<_>, _>>().map_err(|fault| vec![fault])?;
        let memory = layouts.swap_remove(0);
        if let Some((kept, other)) = layouts.iter().flat_map(|other| memory.iter().zip(other)).find(|(a, b)| a != b) {
            return Err(vec![changing_shape(&lines, kept, other.shape)]);
        }
        Self::with_memory(lines, memory, context).map_err(|fault| vec![fault])
    }

    /// This rule, with each of these lines in place of the one that assigns the same name.
    pub(in crate::descent) fn with_lines(&self, text: &str, context: Context) -> Option<Self> {
        let others = Statement::parse_all(text, &|_| false).ok()?;
        let line = |own: &Statement| others.iter().find(|other| other.name == own.name).unwrap_or(own).clone();
        Self::with_memory(self.lines.iter().map(line).collect(), self.memory.clone(), context).ok()
    }

    fn with_memory(lines: Vec<Statement>, memory: Vec<Parameter>, context: Context) -> Result<Self, Diagnostic> {
        let version = |rows: &usize| Version::new(&lines, &memory, context, *rows);
        let versions: Vec<Version> = context.batch_sizes.iter().map(version).collect::<Result<_, _>>()?;
        Ok(Self {
            is_plain: versions[0].is_plain(context.objective.names().len()),
            versions,
            warnings: warnings(&lines, context),
            assigned: lines.iter().map(|line| context.parameter(&line.name)).collect(),
            lines,
            memory,
        })
    }

    /// The numbers that it keeps from step to step.
    pub fn memory_size(&self) -> usize {
        self.memory.last().map_or(0, |last| last.entries().end)
    }

    /// Whether it reads the batch's cost, which a step does not otherwise compute.
    pub fn uses_cost(&self) -> bool {
        self.versions[0].uses_cost
    }

    pub fn reads_gradient(&self) -> bool {
        let mut names = self.lines.iter().flat_map(|line| line.value.leaves()).map(|(leaf, _)| leaf.name());
        names.any(|name| name == "g" || name.split('.').next() == Some("gradient"))
    }

    pub fn mentions(&self, name: &str) -> bool {
        self.lines.iter().any(|line| line.reads(name))
    }

    /// Roughly the nanoseconds that it takes.
    pub fn estimated_nanos(&self) -> usize {
        let version = &self.versions[0];
        if self.is_plain {
            return version.inputs / 16;
        }
        version.program.estimated_nanos(1) + version.inputs * if version.from_cost.is_empty() { 1 } else { 8 } / 4
    }
}

impl Version {
    fn new(lines: &[Statement], memory: &[Parameter], context: Context, rows: usize) -> Result<Self, Diagnostic> {
        let mut graph = Graph::default();
        let mut scope = RuleScope::new(&mut graph, context, memory, rows);
        let built = lines.iter().map(|line| scope.add(&mut graph, line)).collect::<Result<Vec<_>, _>>()?;
        let mut outputs = vec![scope.theta(&mut graph)];
        for kept in memory {
            let value = scope.variables[&kept.name];
            if graph.shape(value).broadcast(kept.shape) != Some(kept.shape) {
                return Err(changing_shape(lines, kept, graph.shape(value)));
            }
            outputs.push(graph.broadcast(value, kept.shape));
        }
        Ok(Self {
            rows,
            program: Program::new(&graph, scope.inputs, &outputs, RowUse::Sum, Precision::Quick),
            working: OnceLock::new(),
            graph,
            inputs: scope.inputs,
            lines: built,
            outputs,
            from_cost: scope.from_cost.into_values().map(|(_, value)| value).collect(),
            uses_cost: scope.uses_cost,
        })
    }

    /// Whether all that it does is `theta - rate*g`. Equal formulas are one node.
    fn is_plain(&self, size: usize) -> bool {
        let mut graph = self.graph.clone();
        let [theta, gradient] = [0, size].map(|first| graph.input(first, Shape::Vector(size)));
        let rate = graph.input(2 * size, Shape::Number);
        let step = graph.binary(Op::Multiply, rate, gradient);
        self.outputs == [graph.binary(Op::Subtract, theta, step)]
    }
}

/// The names that a line reads before any has assigned them, each in the shape of what is assigned to it.
///
/// They start as single zeros, and the lines are built again until no shape grows. A line that cannot be built yet is
/// passed over, since it may be waiting for a shape. One that waits for its own, as `v = g + (v @ g)*v` does, is tried
/// with the shape of θ.
fn memory(lines: &[Statement], context: Context, rows: usize) -> Result<Vec<Parameter>, Diagnostic> {
    let is_kept = |name: &str| {
        let first = lines.iter().position(|line| line.name == name).unwrap_or(0);
        context.parameter(name).is_none() && lines[..=first].iter().any(|line| line.reads(name))
    };
    let names = lines.iter().map(|line| line.name.as_str()).filter(|name| is_kept(name));
    let mut shapes: IndexMap<&str, Shape> = names.map(|name| (name, Shape::Number)).collect();
    let (like_theta, mut before_trying) = (Shape::Vector(context.objective.names().len()), None);
    loop {
        let (mut memory, mut size) = (Vec::new(), 0);
        for (name, shape) in &shapes {
            memory.push(Parameter { name: (*name).to_owned(), shape: *shape, first: size });
            size += shape.size();
        }
        if size > MAX_MEMORY {
            let (size, limit) = (count(size as u64), count(MAX_MEMORY as u64));
            return Err(Diagnostic::error(format!("this rule remembers {size} numbers, past the limit of {limit}"))
                .help("keep smaller arrays from step to step"));
        }
        if memory.is_empty() {
            return Ok(memory);
        }
        let mut graph = Graph::default();
        let mut scope = RuleScope::new(&mut graph, context, &memory, rows);
        let unbuilt: Vec<&Statement> = lines.iter().filter(|line| scope.add(&mut graph, line).is_err()).collect();
        let before = shapes.clone();
        for (name, shape) in &mut shapes {
            *shape = shape.broadcast(graph.shape(scope.variables[*name])).unwrap_or(*shape);
        }
        if shapes != before {
            continue;
        }
        let waiting = unbuilt.iter().find(|line| shapes.get(line.name.as_str()) == Some(&Shape::Number));
        match waiting {
            _ if unbuilt.is_empty() => return Ok(memory),
            Some(line) => shapes[line.name.as_str()] = like_theta,
            None => return Ok(before_trying.unwrap_or(memory)),
        }
        before_trying.get_or_insert(memory);
    }
}

fn changing_shape(lines: &[Statement], kept: &Parameter, found: Shape) -> Diagnostic {
    let (name, line) = (&kept.name, lines.iter().rfind(|line| line.name == kept.name));
    let (before, after) = (kept.shape.described(), found.described());
    Diagnostic::error(format!("`{name}` is kept from step to step, but it {before} in one and {after} in another"))
        .at(line.map_or(0..0, |line| line.target_span.clone()))
        .help("give it one shape; a column has fewer values in the last batch of a pass")
}
