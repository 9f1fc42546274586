//! The update rules. Each moves one parameter θ, given its gradient g and the rate η, with PyTorch's conventions.

use super::{Changes, MethodName};
use crate::formula::Op;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Method {
    /// Needs only the gradient, and so works with batches.
    Rule(Rule),
    /// Asks the whole cost more questions before it moves.
    Search(Search),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rule {
    Plain,
    Momentum { momentum: f64 },
    Nesterov { momentum: f64 },
    Adagrad { epsilon: f64 },
    Rmsprop { smoothing: f64, epsilon: f64 },
    Adam { momentum: f64, smoothing: f64, epsilon: f64 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Search {
    Newton,
    DoubleHalve,
    Backtracking,
}

impl Rule {
    /// The direction that θ moves against: θ ← θ − η × direction. `velocity` and `squares` are what the rule
    /// remembers about this parameter; both start at 0. `step` counts from 1.
    #[inline(always)]
    pub fn direction(self, g: f64, velocity: &mut f64, squares: &mut f64, step: u64) -> f64 {
        match self {
            Self::Plain => g,
            Self::Momentum { momentum } => {
                *velocity = momentum * *velocity + g;
                *velocity
            }
            Self::Nesterov { momentum } => {
                *velocity = momentum * *velocity + g;
                g + momentum * *velocity
            }
            Self::Adagrad { epsilon } => {
                *squares += g * g;
                g / (squares.sqrt() + epsilon)
            }
            Self::Rmsprop { smoothing, epsilon } => {
                *squares = smoothing * *squares + (1.0 - smoothing) * g * g;
                g / (squares.sqrt() + epsilon)
            }
            Self::Adam { momentum, smoothing, epsilon } => {
                *velocity = momentum * *velocity + (1.0 - momentum) * g;
                *squares = smoothing * *squares + (1.0 - smoothing) * g * g;
                Self::corrected(*velocity, momentum, step)
                    / (Self::corrected(*squares, smoothing, step).sqrt() + epsilon)
            }
        }
    }

    /// A running mean that keeps the share `kept`, corrected for having started at 0.
    pub fn corrected(mean: f64, kept: f64, step: u64) -> f64 {
        // Past this the power is lost beside 1, and computing it would only crawl through subnormal numbers.
        if step as f64 * (1.0 - kept) > 40.0 { mean } else { mean / (1.0 - Op::WholePower.apply(kept, step as f64)) }
    }
}

impl Method {
    pub const PLAIN: Self = Self::Rule(Rule::Plain);

    /// Whether it finds each step's rate by trying the cost.
    pub fn seeks_its_rate(self) -> bool {
        matches!(self, Self::Search(Search::DoubleHalve | Search::Backtracking))
    }

    /// The method that the keys name, with its defaults filled in.
    pub(super) fn new(keys: &Changes) -> Self {
        let momentum = keys.momentum.unwrap_or(0.9);
        let smoothing = |default| keys.smoothing.unwrap_or(default);
        let epsilon = |default| keys.epsilon.unwrap_or(default);
        Self::Rule(match keys.method.unwrap_or_default() {
            MethodName::Gd => Rule::Plain,
            MethodName::Momentum => Rule::Momentum { momentum },
            MethodName::Nesterov => Rule::Nesterov { momentum },
            MethodName::Adagrad => Rule::Adagrad { epsilon: epsilon(1e-10) },
            MethodName::Rmsprop => Rule::Rmsprop { smoothing: smoothing(0.99), epsilon: epsilon(1e-8) },
            MethodName::Adam => Rule::Adam { momentum, smoothing: smoothing(0.999), epsilon: epsilon(1e-8) },
            MethodName::Newton => return Self::Search(Search::Newton),
            MethodName::DoubleHalve => return Self::Search(Search::DoubleHalve),
            MethodName::Backtracking => return Self::Search(Search::Backtracking),
        })
    }

    /// Its `momentum`, `smoothing` and `epsilon`, where it has them.
    pub(super) fn keys(self) -> [Option<f64>; 3] {
        match self {
            Self::Rule(Rule::Momentum { momentum } | Rule::Nesterov { momentum }) => [Some(momentum), None, None],
            Self::Rule(Rule::Adagrad { epsilon }) => [None, None, Some(epsilon)],
            Self::Rule(Rule::Rmsprop { smoothing, epsilon }) => [None, Some(smoothing), Some(epsilon)],
            Self::Rule(Rule::Adam { momentum, smoothing, epsilon }) => [momentum, smoothing, epsilon].map(Some),
            Self::Rule(Rule::Plain) | Self::Search(_) => [None; 3],
        }
    }
}
