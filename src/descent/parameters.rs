//! A descent's parameters and constants, worked out from `start` and `constants`. The parameters are kept as one
//! vector, θ, in the order of `start`, with each matrix row by row.

use std::ops::Range;

use indexmap::IndexMap;

use super::fault::Fault;
use super::keys::{Changes, Given};
use super::{MAX_PARAMETERS, MAX_SIZE};
use crate::data::{draw, stream};
use crate::diagnostic::Diagnostic;
use crate::formula::{Array, Function, Graph, Known, Leaf, Node, Scope, Shape};
use crate::notation::count;

/// The streams of draws for a start are numbered from here, well apart from those of columns and of batches.
const FIRST_STREAM: u64 = 1 << 62;

pub type Constants = IndexMap<String, Array>;

/// A name in `start`.
#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    pub name: String,
    pub shape: Shape,
    /// Where its entries start in θ.
    pub first: usize,
}

impl Parameter {
    /// Where its entries are in θ.
    pub fn entries(&self) -> Range<usize> {
        self.first..self.first + self.shape.size()
    }

    /// Its part of a vector that is laid out as θ is.
    pub fn array(&self, theta: &[f64]) -> Array {
        Array { shape: self.shape, values: theta[self.entries()].to_vec() }
    }

    /// The same, as a lesson writes it.
    pub fn given(&self, theta: &[f64]) -> Given {
        Given::of(self.shape, &theta[self.entries()])
    }
}

pub struct Start {
    pub parameters: Vec<Parameter>,
    pub theta: Vec<f64>,
    pub constants: Constants,
}

impl Start {
    pub fn new(keys: &Changes) -> Result<Self, Vec<Fault>> {
        let mut start = Self { parameters: Vec::new(), theta: Vec::new(), constants: Constants::new() };
        let mut faults = Vec::new();
        for (name, given) in keys.constants.iter().flatten() {
            let value = start.value("constants", name, given, None).unwrap_or_else(|fault| {
                faults.push(fault);
                Array::number(1.0)
            });
            start.constants.insert(name.clone(), value);
        }
        for (index, (name, given)) in keys.start.iter().flatten().enumerate() {
            let draws = (keys.seed.unwrap_or(0), FIRST_STREAM + ((index as u64) << 16));
            let Ok(value) = start.value("start", name, given, Some(draws)).map_err(|fault| faults.push(fault)) else {
                continue;
            };
            if start.theta.len() + value.values.len() > MAX_PARAMETERS {
                return Err(Fault::new(format!("start.{name}"), too_many(start.theta.len(), value.shape)).into());
            }
            start.parameters.push(Parameter { name: name.clone(), shape: value.shape, first: start.theta.len() });
            start.theta.extend(value.values);
        }
        if faults.is_empty() { Ok(start) } else { Err(faults) }
    }

    fn value(&self, key: &str, name: &str, given: &Given, draws: Option<(u64, u64)>) -> Result<Array, Fault> {
        let key = format!("{key}.{name}");
        if name.is_empty() || name.contains('`') {
            return Err(Fault::error(&key, format!("`{key}` is not a name that a formula can use"), "use letters"));
        }
        let value = given.array(|text| self.evaluate(text, draws)).map_err(|fault| Fault::new(&key, fault))?;
        if value.values.iter().all(|value| value.abs() <= MAX_SIZE) {
            return Ok(value);
        }
        Err(Fault::error(&key, format!("`{key}` must be a number no larger than 1e100"), "give an ordinary number"))
    }

    /// The value of a formula of the constants so far. `draws` has the seed and the number of its first stream.
    fn evaluate(&self, text: &str, draws: Option<(u64, u64)>) -> Result<Array, Diagnostic> {
        let names: Vec<&str> = self.constants.keys().map(String::as_str).collect();
        let known = Known { advice: Some("only constants can be used here"), ..Known::values(&names) };
        let formula = known.parse(text).map_err(|mut faults| faults.swap_remove(0))?;
        let mut graph = Graph::default();
        let root = formula.build(&mut graph, &mut StartScope { start: self, draws })?.root();
        Ok(graph.evaluate(&[root], &[], &[]).of(root).clone())
    }
}

struct StartScope<'a> {
    start: &'a Start,
    draws: Option<(u64, u64)>,
}

impl Scope for StartScope<'_> {
    fn leaf(&mut self, graph: &mut Graph, leaf: &Leaf) -> Result<Option<Node>, Diagnostic> {
        Ok(self.start.constants.get(leaf.name()).map(|value| graph.constant_array(value)))
    }

    fn draws(&mut self, graph: &mut Graph, function: Function, shape: Shape) -> Result<Node, Diagnostic> {
        let Some((seed, number)) = &mut self.draws else {
            return Err(Diagnostic::error("a constant cannot be drawn").help("random draws belong in `start`"));
        };
        if shape.size() > MAX_PARAMETERS {
            return Err(too_many(self.start.theta.len(), shape));
        }
        *number += 1;
        let mut stream = stream(*seed, *number);
        let values = (0..shape.size()).map(|_| draw(function, &mut stream)).collect();
        Ok(graph.constant_array(&Array { shape, values }))
    }
}

fn too_many(before: usize, shape: Shape) -> Diagnostic {
    let (limit, total) = (count(MAX_PARAMETERS as u64), count((before + shape.size()) as u64));
    Diagnostic::error(format!(
        "a descent may have at most {limit} numbers in its parameters, but this one {}, which makes {total}",
        shape.described()
    ))
    .help("use smaller shapes")
}
