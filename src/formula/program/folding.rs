//! Finds the nodes that are computed as part of the one node that reads them, which saves a trip through memory.

use std::collections::HashMap;

use crate::formula::array::Strides;
use crate::formula::graph::Kind;
use crate::formula::{Graph, Node, Op, Shape};

pub struct Folding {
    is_folded: Vec<bool>,
    /// The product and the biases of each node of the form `W @ x + b`.
    layers: HashMap<Node, (Node, Node)>,
}

impl Folding {
    pub fn new(graph: &Graph, nodes: &[Node], outputs: &[Node], is_one_row: bool) -> Self {
        let readers = readers(graph, nodes, outputs);
        let (mut is_folded, mut layers) = (folded(graph, nodes, &readers, is_one_row), HashMap::new());
        for &node in nodes.iter().filter(|_| !is_one_row) {
            if let Some([vector, product, biases]) = layer(graph, node, &readers) {
                (is_folded[vector.0], is_folded[product.0]) = (true, true);
                layers.insert(node, (product, biases));
            }
        }
        Self { is_folded, layers }
    }

    /// Whether the node has no instruction of its own.
    pub fn is_folded(&self, node: Node) -> bool {
        self.is_folded[node.0]
    }

    pub fn layer(&self, node: Node) -> Option<(Node, Node)> {
        self.layers.get(&node).copied()
    }
}

/// How many times each node is read.
fn readers(graph: &Graph, nodes: &[Node], outputs: &[Node]) -> Vec<usize> {
    let mut readers = vec![0; nodes.last().map_or(0, |last| last.0 + 1)];
    nodes.iter().flat_map(|node| graph.operands(*node)).chain(outputs).for_each(|read| readers[read.0] += 1);
    readers
}

/// For a node `W @ x + b` in which only x has a value for each row: the product as a vector, the product, and b.
fn layer(graph: &Graph, node: Node, readers: &[usize]) -> Option<[Node; 3]> {
    let (Kind::Apply(Op::Add), &[vector, biases]) = (graph.kind(node), graph.operands(node)) else { return None };
    let (Kind::View(strides), &[product]) = (graph.kind(vector), graph.operands(vector)) else { return None };
    let (Kind::Product, &[weights, x]) = (graph.kind(product), graph.operands(product)) else { return None };
    let size = graph.shape(node).size();
    let is_layer = graph.shape(product) == Shape::Matrix(size, 1)
        && graph.shape(biases).size() == size
        && strides == Strides::in_order(graph.shape(node), 0)
        && [weights, x, biases].map(|part| graph.is_per_row(part)) == [false, true, false];
    (is_layer && readers[vector.0] == 1 && readers[product.0] == 1).then_some([vector, product, biases])
}

/// Whether each node is a product that is folded into a sum or a difference, or a term that is into a sum over rows.
fn folded(graph: &Graph, nodes: &[Node], readers: &[usize], is_one_row: bool) -> Vec<bool> {
    let mut folded = vec![false; readers.len()];
    let is_product = |node: Node| matches!(graph.kind(node), Kind::Apply(Op::Multiply | Op::Square));
    for &node in nodes {
        let can_fold = |&&operand: &&Node| {
            let inner = graph.operands(operand);
            let is_alike = |other: &Node| graph.is_per_row(*other) && graph.shape(*other) == graph.shape(operand);
            match (graph.kind(node), graph.kind(operand)) {
                _ if readers[operand.0] > 1 || graph.shape(operand) != graph.shape(node) => false,
                (Kind::Apply(Op::Add | Op::Subtract), _) => {
                    is_product(operand) && graph.is_per_row(operand) == graph.is_per_row(node)
                }
                (Kind::SumRows, _) if is_one_row => false,
                (Kind::SumRows, Kind::Put) => true,
                (Kind::SumRows, Kind::Product) => {
                    graph.shape(inner[0]).sides()[1] == 1 && inner.iter().all(|side| graph.is_per_row(*side))
                }
                (Kind::SumRows, _) => is_product(operand) && inner.iter().all(is_alike),
                _ => false,
            }
        };
        if let Some(operand) = graph.operands(node).iter().rev().find(can_fold) {
            folded[operand.0] = true;
        }
    }
    folded
}
