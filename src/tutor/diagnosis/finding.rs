//! What a diagnosis can find, with its witness, before it is put into words.

use super::landscape::Point;
use crate::descent::Failure;
use crate::tutor::Kind;

/// What the descent is doing.
#[derive(Clone, Debug, PartialEq)]
pub enum Finding {
    Start,
    Descending(Manner),
    Slow(Cause),
    Overshooting(Overshoot),
    Bouncing(Bounce),
    /// The cost grows ever faster. `has_failed` if the next step overflows, in a written rule at `line`.
    Diverging {
        heading: Heading,
        has_failed: bool,
        line: Option<usize>,
    },
    /// The steps lead uphill.
    Climbing,
    /// `average` is the cost at the average of the recent points.
    Noisy {
        average: f64,
    },
    Minimum(Proof),
    /// A minimum of what the bounds allow, with this entry of θ held.
    Boundary {
        entry: usize,
        value: f64,
    },
    /// These have a slope of about 0, and a lower point nearby.
    Saddle(Point),
    Maximum(Point),
    Ledge(Point),
    /// The slope is about 0, and the cost is level on some side.
    Flat,
    /// The cost falls without limit.
    Plunges,
    /// It falls towards a limit that it never reaches.
    Fades,
    /// Some parameters class every row rightly. With `is_reached`, the run's own do.
    Separable {
        is_reached: bool,
    },
    /// It falls right up to where it has no value.
    Edge,
    Undefined(Failure),
    /// No cause was found for a cost that has stopped falling, or is above its first.
    Unclear,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Manner {
    Steadily,
    /// Every step covers this share of the remaining way.
    ByShare(f64),
    InSwings,
    InBatches,
}

/// What holds a slow run back.
#[derive(Clone, Debug, PartialEq)]
pub enum Cause {
    /// `tolerance` ended it.
    Tolerance,
    /// The steps have stopped, with a slope left.
    StuckOnCorner,
    StuckOnBound,
    /// This entry of θ has a slope, and has never moved.
    Frozen(usize),
    NearSaddle,
    /// The cost is so many times steeper further on.
    Plateau {
        steepening: f64,
    },
    /// The rate is this share of what it was.
    Decay {
        share: f64,
    },
    /// The walls curve so many times as sharply as the floor. `column` is badly scaled enough to account for that.
    Valley {
        ratio: f64,
        column: Option<Column>,
    },
    /// The slope is this share of the first, and the steps follow it.
    FadedSlope {
        share: f64,
    },
    /// The steps are this share of what they were for the same slope.
    ShrunkSteps {
        share: f64,
    },
    /// A step covers this share of the way to the bottom of its line. `is_rate` if the rate is known to have room.
    ShortSteps {
        share: f64,
        is_rate: bool,
    },
    /// The steps are too small to change the parameters, or the cost.
    Unmoved,
    /// Straight on, the cost soon stops falling, far above the lowest point ahead.
    OffCourse,
    Unknown,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub name: String,
    pub mean: f64,
    pub sd: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Overshoot {
    LandsLower,
    LandsHigher,
    /// A search turned down the step that it tried.
    Refused,
    /// Earlier steps threw the cost up to this, and it is still above its first.
    Earlier {
        peak: f64,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bounce {
    /// The last step crossed a dip, which has this cost halfway.
    AcrossDip { halfway: f64 },
    /// The cost goes up and down between these.
    UpAndDown { low: f64, high: f64 },
}

/// Which way a step went, by the slope at each of its ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Heading {
    Downhill,
    /// It set off downhill, and went past the bottom of its line.
    PastBottom,
    Uphill,
    Unknown,
}

/// How a minimum is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Proof {
    Convex,
    /// The cost goes to 0, and cannot be negative.
    Zero,
    CurvesUp,
    /// Every line that was tried from it rises.
    LinesRise,
}

/// What is wrong with the model, whatever the descent is doing.
#[derive(Clone, Debug, PartialEq)]
pub enum ModelFinding {
    /// These two units have been equal since the start. `count` of them have a twin.
    TwinUnits {
        names: [String; 2],
        count: usize,
    },
    /// So many of a layer's ReLUs give 0 in every row.
    DeadUnits {
        layer: usize,
        dead: usize,
        units: usize,
    },
    /// A change in the first layer changes the output so many times as much.
    Vanishing {
        gain: f64,
    },
    Exploding {
        gain: f64,
    },
    /// The held-out loss was `lowest` at this step, and is `loss` now.
    Overfitting {
        step: u64,
        lowest: f64,
        loss: f64,
    },
    /// The errors of neighbouring rows have this correlation.
    Underfitting {
        correlation: f64,
    },
}

impl Finding {
    pub fn names_a_cause(&self) -> bool {
        !matches!(self, Self::Start | Self::Descending(_) | Self::Slow(Cause::Unknown) | Self::Unclear)
    }

    pub fn blames_the_start(&self) -> bool {
        matches!(self, Self::Slow(Cause::Plateau { .. } | Cause::NearSaddle))
            || matches!(self.kind(), Kind::Saddle | Kind::Maximum | Kind::Flat)
    }

    pub fn kind(&self) -> Kind {
        match self {
            Self::Start | Self::Descending(_) => Kind::Descending,
            Self::Slow(_) => Kind::Slow,
            Self::Overshooting(_) => Kind::Overshooting,
            Self::Bouncing(_) => Kind::Bouncing,
            Self::Diverging { .. } => Kind::Diverging,
            Self::Climbing => Kind::Climbing,
            Self::Noisy { .. } => Kind::Noisy,
            Self::Minimum(Proof::Convex) => Kind::Minimum,
            Self::Minimum(_) => Kind::LocalMinimum,
            Self::Boundary { .. } => Kind::Boundary,
            Self::Saddle(_) => Kind::Saddle,
            Self::Maximum(_) => Kind::Maximum,
            Self::Ledge(_) | Self::Flat => Kind::Flat,
            Self::Plunges | Self::Fades | Self::Separable { .. } => Kind::Unbounded,
            Self::Undefined(_) => Kind::Undefined,
            Self::Edge => Kind::Edge,
            Self::Unclear => Kind::Unclear,
        }
    }
}

impl ModelFinding {
    pub fn blames_the_start(&self) -> bool {
        matches!(self, Self::TwinUnits { .. } | Self::DeadUnits { .. } | Self::Vanishing { .. })
    }

    pub fn kind(&self) -> Kind {
        match self {
            Self::TwinUnits { .. } => Kind::TwinUnits,
            Self::DeadUnits { .. } => Kind::DeadUnits,
            Self::Vanishing { .. } => Kind::Vanishing,
            Self::Exploding { .. } => Kind::Exploding,
            Self::Overfitting { .. } => Kind::Overfitting,
            Self::Underfitting { .. } => Kind::Underfitting,
        }
    }
}
