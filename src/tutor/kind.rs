//! The verdicts that a diagnosis can reach.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::notation::Role;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// The cost is falling at a healthy pace.
    Descending,
    /// A small rate, a plateau or a narrow valley holds the run back.
    Slow,
    /// Steps cross the bottom, but close in on it.
    Overshooting,
    /// Steps go to and fro without closing in.
    Bouncing,
    /// Steps grow, and the cost with them.
    Diverging,
    /// The noise of the batches is as large as what is left to gain.
    Noisy,
    /// The lowest point of a cost that is known to be convex.
    Minimum,
    /// A minimum, perhaps not the lowest.
    LocalMinimum,
    /// Level ground that rises one way and falls another.
    Saddle,
    /// Level ground that falls every way.
    Maximum,
    /// Level ground that is not known to be any of those.
    Flat,
    /// A bound blocks the only way down.
    Boundary,
    /// The cost keeps falling, with no minimum in sight.
    Unbounded,
    /// The formula, its slope or the update has no value.
    Undefined,
    /// The steps lead uphill.
    Climbing,
    /// The cost falls right up to where it has no value.
    Edge,
    /// The cost has stopped falling, or has risen, and no cause was found.
    Unclear,
    /// Hidden units that started alike have stayed alike.
    TwinUnits,
    /// Half or more of a layer's ReLUs give 0 for every row.
    DeadUnits,
    /// Hardly any of the gradient reaches a network's first layer.
    Vanishing,
    /// A network's layers multiply the gradient many times over.
    Exploding,
    /// The cost has fallen while the held-out loss has risen.
    Overfitting,
    /// The fit has settled, and still misses a pattern in the rows.
    Underfitting,
}

impl Kind {
    /// The word for it in lessons and in JSON.
    pub fn name(self) -> String {
        crate::descent::word(&self)
    }

    pub fn role(self) -> Role {
        match self {
            Self::Descending | Self::Minimum | Self::LocalMinimum | Self::Boundary => Role::Good,
            Self::Diverging | Self::Undefined | Self::Exploding => Role::Bad,
            _ => Role::Warning,
        }
    }
}
