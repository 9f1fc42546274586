//! Tells whether two formulas are equal, by their values at seeded points.

use crate::data::{draw, stream};
use crate::formula::{Function, Graph, Node, Shape};
use crate::notation::digits;

/// Two values agree if they differ by no more than this share of their size.
const TOLERANCE: f64 = 1e-8;
/// The points that are wanted, the fewest that will do, and the most that are tried in looking for them.
const POINTS: usize = 96;
pub const FEWEST_POINTS: usize = 16;
const MOST_TRIES: usize = 3000;
/// The values of a point of ordinary size lie between these, or their negatives.
const ORDINARY: [f64; 2] = [0.1, 3.0];
/// Values that make a point easy to check by hand. ±1 come last, since a lost factor of −1 looks like a lost sign.
const EASY: [f64; 11] = [2.0, 3.0, 4.0, 5.0, -2.0, -3.0, 0.5, 10.0, -0.5, 1.0, -1.0];

/// The range that each variable keeps to, if it has one.
pub type Domain = [Option<[f64; 2]>];

/// Points with values of both signs and of many sizes, at which `has_value` is true.
pub fn points(domain: &Domain, has_value: impl Fn(&[f64]) -> bool) -> Vec<Vec<f64>> {
    let mut stream = stream(0, 0);
    let mut unit = || draw(Function::Uniform, &mut stream);
    let point = |number: usize| {
        let [least, most] = if number.is_multiple_of(2) { ORDINARY } else { [1e-3, 1e3] };
        // A formula with many logarithms has a value only where all of its variables are positive.
        let may_be_negative = !number.is_multiple_of(5);
        let value = |range: &Option<[f64; 2]>| {
            let size = least * (most / least).powf(unit());
            let signed = if may_be_negative && unit() < 0.6 { -size } else { size };
            let value = match *range {
                None => signed,
                Some([low, high]) if high == f64::INFINITY => low + size,
                Some([low, high]) if low == f64::NEG_INFINITY => high - size,
                Some([low, high]) => low + (high - low) * unit(),
            };
            // With few digits, a point that is shown is the very one that was tried.
            let is_inside = |short: &f64| range.is_none_or(|[low, high]| low < *short && *short < high);
            digits(value, 4).parse().ok().filter(is_inside).unwrap_or(value)
        };
        domain.iter().map(value).collect::<Vec<f64>>()
    };
    (0..MOST_TRIES).map(point).filter(|point| has_value(point)).take(POINTS).collect()
}

/// Points of small whole numbers and halves, to show a learner.
pub fn easy_points(domain: &Domain) -> impl Iterator<Item = Vec<f64>> {
    (0..2 * EASY.len()).filter_map(|first| {
        let value = |(index, range): (usize, &Option<[f64; 2]>)| {
            let values = EASY.into_iter().filter(|value| range.is_none_or(|[low, high]| low < *value && *value < high));
            values.cycle().nth(first + index * (1 + first / EASY.len()))
        };
        domain.iter().enumerate().map(value).collect()
    })
}

/// What one point shows of two formulas.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    Differ,
    /// Rounding, overflow or underflow hides whether they are equal here.
    Unclear,
    Agree,
}

/// Two nodes of one graph, whose inputs are the variables.
pub struct Pair {
    /// Each entry of the two, and how far rounding may put them apart.
    entries: Vec<[Node; 3]>,
}

impl Pair {
    /// The two must have the same number of entries.
    pub fn new(graph: &mut Graph, given: Node, wanted: Node) -> Self {
        let size = graph.shape(wanted).size();
        let entry = |index| {
            let [given, wanted] = [given, wanted].map(|node| graph.slice(node, index, Shape::Number));
            [given, wanted, graph.rounding_error(&[given, wanted])]
        };
        Self { entries: (0..size).map(entry).collect() }
    }

    pub fn at(&self, graph: &Graph, point: &[f64]) -> Evidence {
        let each = self.entries.iter().map(|entry| entry_at(graph, *entry, point));
        each.min().unwrap_or(Evidence::Agree)
    }

    /// Whether they differ at none of the points, and clearly agree at enough of them.
    pub fn is_equal(&self, graph: &Graph, points: &[Vec<f64>]) -> bool {
        let mut agreeing = 0;
        for point in points {
            match self.at(graph, point) {
                Evidence::Differ => return false,
                Evidence::Unclear => {}
                Evidence::Agree => agreeing += 1,
            }
        }
        3 * agreeing >= points.len()
    }
}

fn entry_at(graph: &Graph, [given, wanted, error]: [Node; 3], point: &[f64]) -> Evidence {
    let values = graph.evaluate(&[given, wanted], point, &[]);
    let [got, want] = [given, wanted].map(|node| values.of(node).values[0]);
    if !got.is_finite() {
        // exp(x)/(1 + exp(x)) has no value at 1,000 only because doubles end.
        let is_ordinary = point.iter().all(|value| value.abs() <= ORDINARY[1]);
        let is_past_doubles = !is_ordinary && graph.overflows_or_vanishes(given, &values);
        return if is_past_doubles { Evidence::Unclear } else { Evidence::Differ };
    }
    let gap = (got - want).abs();
    if gap <= TOLERANCE * want.abs() {
        return Evidence::Agree;
    }
    let error = 16.0 * graph.evaluate(&[error], point, &[]).of(error).values[0] + 1e-150;
    match error {
        _ if gap > error => Evidence::Differ,
        ..1e-12 => Evidence::Agree,
        _ => Evidence::Unclear,
    }
}
