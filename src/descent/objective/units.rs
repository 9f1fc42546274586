//! Finds a model's hidden units, and their values in the rows.

use std::sync::OnceLock;

use super::cost::Objective;
use super::layers::{Layers, Unit};
use crate::formula::{Columns, Graph, Node, Op, Precision, Program, RowUse, Rows, Shape};

/// A model that has two or more units.
#[derive(Clone, Copy, Debug)]
pub struct Network<'a> {
    objective: &'a Objective,
    columns: &'a Columns,
    prediction: Node,
    layers: &'a Layers,
}

impl Objective {
    pub fn network(&self) -> Option<Network<'_>> {
        let data = self.data.as_ref()?;
        let model = data.model.as_deref()?;
        let layers = model.layers.get_or_init(|| self.layers(model.prediction));
        let network = Network { objective: self, columns: &data.rows.columns, prediction: model.prediction, layers };
        (layers.units.len() > 1).then_some(network)
    }

    fn layers(&self, prediction: Node) -> Layers {
        let activations = self.graph.activations(prediction);
        let (mut units, mut is_hidden) = (Vec::new(), vec![false; self.inputs.len()]);
        for activation in &activations {
            let feeds = |index: &usize| self.graph.uses(activation.input, self.inputs[*index]);
            let fed_by: Vec<usize> = (0..self.inputs.len()).filter(feeds).collect();
            let own = fed_by.iter().find(|index| !is_hidden[**index]).or(fed_by.first());
            let defined = self.defined.iter().find(|(_, node)| **node == activation.output).map(|(name, _)| name);
            let name = defined.or(own.map(|index| &self.parameters()[*index].name)).map_or("", String::as_str);
            let shape = self.graph.shape(activation.input);
            units.extend((0..shape.size()).map(|entry| Unit {
                name: shape.entry_name(name, entry),
                layer: activation.layer,
                activation: activation.op,
            }));
            fed_by.into_iter().for_each(|index| is_hidden[index] = true);
        }
        Layers { activations, units, is_hidden, inputs: OnceLock::new(), slopes: OnceLock::new() }
    }
}

impl<'a> Network<'a> {
    pub fn units(self) -> &'a [Unit] {
        &self.layers.units
    }

    /// A sum of exponentials has units too, but is no neural network.
    pub fn has_neurons(self) -> bool {
        self.units().iter().any(|unit| unit.activation != Op::Exp)
    }

    /// Whether this parameter, counted as in `start`, feeds a unit and not just the output.
    pub fn is_hidden(self, parameter: usize) -> bool {
        self.layers.is_hidden[parameter]
    }

    /// Visits each block of these rows with, for each unit, what goes into its activation function in each row.
    pub fn each_input(self, theta: &[f64], rows: Rows, visit: impl FnMut(&[&[f64]])) {
        let compile = || self.compile(&self.objective.graph, &self.input_nodes());
        self.run(self.layers.inputs.get_or_init(compile), theta, rows, visit);
    }

    /// The same for the slope of the model's first output along each of those inputs.
    pub fn each_slope(self, theta: &[f64], rows: Rows, visit: impl FnMut(&[&[f64]])) {
        let compile = || {
            let mut graph = (*self.objective.graph).clone();
            let output = graph.slice(self.prediction, 0, Shape::Number);
            let slopes = graph.gradient(output, &self.input_nodes());
            self.compile(&graph, &slopes)
        };
        self.run(self.layers.slopes.get_or_init(compile), theta, rows, visit);
    }

    fn input_nodes(self) -> Vec<Node> {
        self.layers.activations.iter().map(|activation| activation.input).collect()
    }

    fn compile(self, graph: &Graph, outputs: &[Node]) -> Program {
        Program::new(graph, self.objective.names().len(), outputs, RowUse::Each, Precision::Quick)
    }

    fn run(self, program: &Program, theta: &[f64], rows: Rows, visit: impl FnMut(&[&[f64]])) {
        let mut program = program.clone();
        program.set_inputs(0, theta);
        program.each_block(self.columns, rows, visit);
    }
}
