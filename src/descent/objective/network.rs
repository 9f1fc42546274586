//! The parts of a network that a model's formulas show: its hidden layers, and an input that is a picture.

use super::fit::Fit;
use crate::descent::parameters::Parameter;
use crate::formula::{Leaf, Node, Shape};

/// A run of columns whose count is a square.
#[derive(Clone, Debug)]
pub struct Picture {
    pub side: usize,
    /// The feature that each pixel is, row by row from the top.
    pub features: Vec<usize>,
}

impl<'a> Fit<'a> {
    /// The defined names that the model computes from a row and from parameters, each with its shape. Of a score and
    /// its activation, as in `z = "W @ x"` and `h = "relu(z)"`, only the activation is a layer.
    pub fn hidden_layers(self) -> Vec<(&'a str, Shape)> {
        let (graph, prediction) = (&self.objective.graph, self.model.prediction);
        let is_hidden = |node: Node| {
            let is_learnt = graph.is_per_row(node) && !graph.inputs_under(node).is_empty();
            is_learnt && node != prediction && graph.uses(prediction, node)
        };
        let defined =
            self.objective.defined_names().filter_map(|name| Some((name, *self.objective.defined.get(name)?)));
        let hidden: Vec<(&str, Node)> = defined.filter(|(_, node)| is_hidden(*node)).collect();
        let inputs: Vec<Vec<usize>> = hidden.iter().map(|(_, node)| graph.inputs_under(*node)).collect();
        let is_activated_later = |index: usize| {
            let mut later = index + 1..hidden.len();
            later.any(|other| inputs[other] == inputs[index] && graph.uses(hidden[other].1, hidden[index].1))
        };
        let layers = (0..hidden.len()).filter(|index| !is_activated_later(*index));
        layers.map(|index| (hidden[index].0, graph.shape(hidden[index].1))).collect()
    }

    /// The first picture that the model reads.
    pub fn picture(self) -> Option<Picture> {
        let (table, nodes) = (&self.data.columns.table, &self.data.columns.nodes);
        nodes.keys().find_map(|leaf| {
            let Leaf::Columns { first, last } = leaf else { return None };
            let columns = table.names().take(table.position(last)? + 1).skip(table.position(first)?);
            let feature = |column: &str| self.features().iter().position(|feature| feature.name == column);
            let features: Vec<usize> = columns.map(feature).collect::<Option<_>>()?;
            let side = features.len().isqrt();
            (side > 1 && side * side == features.len()).then_some(Picture { side, features })
        })
    }

    /// Whether each row of the parameter has a weight for each pixel, as W has in `W @ x`.
    pub fn weighs_pixels(self, parameter: &Parameter, picture: &Picture) -> bool {
        let graph = &self.objective.graph;
        let is_picture = |node: Node| {
            graph.inputs_under(node).is_empty() && graph.columns_under(node).contains(&picture.features[0])
        };
        let is_parameter = |node: Node| graph.inputs_under(node) == [parameter.first];
        let is_vector = matches!(parameter.shape, Shape::Vector(_));
        let multiplies = |[left, right]: [Node; 2]| {
            (is_parameter(left) && is_picture(right)) || (is_vector && is_picture(left) && is_parameter(right))
        };
        parameter.shape.sides()[1] == picture.features.len()
            && graph.products_under(self.model.prediction).into_iter().any(multiplies)
    }
}
