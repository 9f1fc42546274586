//! A cost's minimum in closed form, or why it has none.

use crate::descent::FEW_PARAMETERS;
use crate::notation::list;

#[derive(Clone, Debug, PartialEq)]
pub struct Exact {
    pub parameters: Vec<f64>,
    pub cost: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub enum NoExact {
    NotQuadratic,
    /// The cost falls without end in some direction.
    NoMinimum,
    /// Many points are equally low, since these parameters can make up for each other, or this one has no effect.
    Redundant(Vec<String>),
    OutOfBounds,
    TooManyParameters,
}

impl NoExact {
    /// Why there is no exact minimum, as a clause.
    pub fn reason(&self, has_data: bool) -> String {
        match (self, has_data) {
            (Self::NotQuadratic, _) => "the cost is not quadratic, so no formula gives its minimum".to_owned(),
            (Self::NoMinimum, _) => "the cost falls without end in some direction".to_owned(),
            (Self::OutOfBounds, _) => "the cost's own minimum lies outside the bounds".to_owned(),
            (Self::TooManyParameters, _) => format!("it is worked out for at most {FEW_PARAMETERS} parameters"),
            (Self::Redundant(names), _) if names.len() == 1 => {
                format!("{} has no effect on the cost, so any value of it is as good", names[0])
            }
            (Self::Redundant(names), true) => {
                format!(
                    "{} can make up for each other (a column is constant or repeats others, or rows are too few), so many fits tie",
                    list(names, "and")
                )
            }
            (Self::Redundant(names), false) => {
                format!("{} can make up for each other, so many points are equally low", list(names, "and"))
            }
        }
    }
}
