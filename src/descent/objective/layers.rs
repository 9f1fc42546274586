//! A model's hidden units, as they are found in its formula.

use std::sync::OnceLock;

use crate::formula::{Activation, Op, Program};

/// One entry of an activation function's input.
#[derive(Clone, Debug)]
pub struct Unit {
    /// Such as `h[2]`, or the first parameter that feeds it where its formula has no name.
    pub name: String,
    /// 1 for the first layer.
    pub layer: usize,
    pub activation: Op,
}

/// What is worked out once for a model.
#[derive(Debug)]
pub(super) struct Layers {
    pub activations: Vec<Activation>,
    pub units: Vec<Unit>,
    /// Whether each parameter feeds a unit.
    pub is_hidden: Vec<bool>,
    pub inputs: OnceLock<Program>,
    pub slopes: OnceLock<Program>,
}
