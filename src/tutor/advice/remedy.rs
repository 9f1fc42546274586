//! The changes that are worth trying on a run, from the simplest.

use indexmap::IndexMap;

use crate::data::{draw, stream};
use crate::descent::{
    Batch, Changes, Ending, Given, MethodName, Network, Parameter, RateKey, Run, Settings, rung_below,
};
use crate::formula::{Function, Shape};
use crate::notation::digits;
use crate::tutor::{Kind, step_per_slope};

/// A larger batch has so many times the rows, and a longer run so many times the steps.
const MORE: u64 = 10;
/// The random starts that are tried.
const DRAWS: u64 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    Rate,
    NoTolerance,
    Standardize,
    Decay,
    LargerBatch,
    Method(&'static str),
    /// Every parameter starts at 0.
    ZeroStart,
    /// The start is moved a little, or drawn anew, by these draws.
    NudgedStart,
    RandomStart(u64),
    MoreSteps,
}

impl Remedy {
    /// Those that suit what is wrong with a run.
    pub fn for_kind(kind: Kind) -> Vec<Self> {
        let mut starts = vec![Self::NudgedStart, Self::ZeroStart];
        starts.extend((1..=DRAWS).map(Self::RandomStart));
        let mut steps = vec![Self::Rate, Self::NoTolerance, Self::Standardize, Self::Decay, Self::LargerBatch];
        steps.extend(["gd", "momentum", "adam", "newton"].map(Self::Method));
        match kind {
            Kind::Descending | Kind::Minimum | Kind::Boundary | Kind::Unbounded | Kind::Edge | Kind::Overfitting => {
                Vec::new()
            }
            Kind::LocalMinimum | Kind::Underfitting => starts,
            Kind::Noisy => vec![Self::Rate, Self::Decay, Self::LargerBatch, Self::Standardize],
            Kind::Saddle | Kind::Maximum | Kind::Flat => [starts, steps].concat(),
            Kind::TwinUnits | Kind::DeadUnits | Kind::Vanishing | Kind::Exploding => {
                [vec![Self::Rate], starts, steps].concat()
            }
            Kind::Slow => [steps, starts, vec![Self::MoreSteps]].concat(),
            Kind::Overshooting
            | Kind::Bouncing
            | Kind::Diverging
            | Kind::Undefined
            | Kind::Climbing
            | Kind::Unclear => [steps, starts].concat(),
        }
    }

    /// The change, apart from any to the rate. `None` if it does not apply to this run.
    pub fn changes(self, run: &Run) -> Option<Changes> {
        let (settings, none) = (&**run.settings(), Changes::default());
        Some(match self {
            Self::Rate => none,
            Self::NoTolerance if run.ending() == Some(&Ending::Converged) => Changes { tolerance: Some(0.0), ..none },
            Self::Standardize if can_standardize(settings) => Changes { standardize: Some(true), ..none },
            Self::Decay if settings.batching.is_some() || settings.objective.has_corners() => none,
            Self::LargerBatch => {
                let batching = settings.batching?;
                let size = MORE * batching.size as u64;
                Changes {
                    batch: Some(if size < batching.rows as u64 { Batch::Rows(size) } else { Batch::ALL }),
                    ..none
                }
            }
            Self::Method(name) if settings.built_in().is_none_or(|own| own.name != name) => {
                Changes { method: MethodName::find(name), ..none }
            }
            Self::ZeroStart
                if settings.objective.fit().is_some()
                    && !settings.objective.network().is_some_and(Network::has_neurons) =>
            {
                start(settings, |own| Given::of(own.shape, &vec![0.0; own.shape.size()]))?
            }
            Self::NudgedStart if !settings.objective.has_arrays() => random_start(settings, 0)?,
            Self::RandomStart(seed) if seed == 1 || !settings.objective.has_arrays() => random_start(settings, seed)?,
            Self::MoreSteps => Changes { steps: Some(MORE * settings.steps), ..none },
            _ => return None,
        })
    }

    /// The rates to try first, on the settings that this remedy gives. `distance` is how far there is to go.
    pub fn first_rates(self, settings: &Settings, distance: f64) -> Vec<RateKey> {
        let own = settings.keys.rate.clone().filter(|_| !matches!(self, Self::Method(_) | Self::Decay));
        let suited = suited_rate(settings, distance);
        let suited = match self {
            Self::Decay => {
                let halved_at = 10_u64.pow((settings.steps / 30).max(1).ilog10());
                RateKey::Formula(format!("{}/(t + {halved_at})", digits(suited * halved_at as f64, 1)))
            }
            _ => RateKey::Number(suited),
        };
        own.into_iter().chain([suited]).collect()
    }
}

/// A first guess at a rate. Half the limit is the highest that never overshoots; a rule that ignores the slope's size
/// takes steps about as long as its rate.
fn suited_rate(settings: &Settings, distance: f64) -> f64 {
    let (objective, start) = (&settings.objective, settings.start());
    if settings.search().is_some() {
        return 1.0;
    }
    if step_per_slope(settings).is_none() {
        return rung_below(distance / 3.0);
    }
    let sample = objective.sample(2000).filter(|_| !objective.is_quadratic());
    let objective = sample.as_ref().unwrap_or(objective);
    let by_slope = || distance / 3.0 / objective.gradient(start).iter().fold(0.0, |most, slope| slope.abs().max(most));
    let rate = objective.max_stable_rate(start).map_or_else(by_slope, |limit| limit / 2.0);
    if rate.is_normal() { rung_below(rate) } else { 0.1 }
}

/// Standardizing makes another model of a curve such as a*exp(k*x), so a lower cost would mislead.
fn can_standardize(settings: &Settings) -> bool {
    let objective = &settings.objective;
    let has_neurons = objective.network().is_some_and(Network::has_neurons);
    settings.keys.standardize != Some(true) && objective.fit().is_some_and(|fit| fit.is_linear() || has_neurons)
}

fn start(settings: &Settings, mut value: impl FnMut(&Parameter) -> Given) -> Option<Changes> {
    let start: IndexMap<String, Given> =
        settings.parameters().iter().map(|own| (own.name.clone(), value(own))).collect();
    (settings.keys.start.as_ref() != Some(&start)).then(|| Changes { start: Some(start), ..Changes::default() })
}

/// With seed 0 each number moves by about a tenth of its size, and with any other it is drawn around 0. An array is
/// drawn with the spread that suits a layer of its shape.
fn random_start(settings: &Settings, seed: u64) -> Option<Changes> {
    let mut draws = stream(seed, 0);
    start(settings, |own| match own.shape {
        Shape::Number => {
            let (old, normal) = (settings.start()[own.first], draw(Function::Normal, &mut draws));
            let size = if old == 0.0 { 1.0 } else { old.abs() };
            let mut theta = settings.start().to_vec();
            let new = if seed == 0 { old + size * (0.1 * normal + 0.05_f64.copysign(normal)) } else { size * normal };
            theta[own.first] = format!("{new:.1e}").parse().unwrap_or(new);
            settings.clamp(&mut theta);
            Given::Number(theta[own.first])
        }
        Shape::Vector(length) => {
            Given::Formula(format!("normal(0, {}, [{length}])", digits((length as f64).powf(-0.5), 1)))
        }
        Shape::Matrix(rows, columns) => {
            Given::Formula(format!("normal(0, {}, [{rows}, {columns}])", digits((columns as f64).powf(-0.5), 2)))
        }
    })
}
