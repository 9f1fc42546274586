//! The usual slips in taking a derivative. Each is worked out as a formula, and named only if the answer equals it.

use super::comparison::Pair;
use crate::formula::{Built, Formula, Graph, Node, Op, TermKind};
use crate::notation::{Charset, digits, symbol};
use crate::tutor::brief;

/// A formula with more functions and powers than this has only its outermost looked at.
const MOST_INSIDES: usize = 12;

/// A function or power of something that is more than a name.
struct Inside<'a> {
    inner: Node,
    inner_text: &'a str,
    outer: Node,
    outer_text: &'a str,
}

/// The slip that leads to `given`, as the slope along `by` of the last of the formulas.
pub fn slip(
    graph: &mut Graph,
    formulas: &[(Formula, Built)],
    variables: &[(&str, Node)],
    by: &str,
    given: Node,
    points: &[Vec<f64>],
) -> Option<String> {
    let (root, variable) = (formulas.last()?.1.root(), variables.iter().find(|(name, _)| *name == by)?.1);
    let (by, slope) = (symbol(by, Charset::Unicode), graph.gradient(root, &[variable])[0]);
    let mut chain_slips = Vec::new();
    for inside in formulas.iter().rev().flat_map(insides).take(MOST_INSIDES) {
        chain_slips.extend(inside.slips(graph, root, variable, slope, &by));
    }
    let mut other_slips = vec![(root, "That is the formula itself, not its slope.".to_owned())];
    for (name, other) in variables.iter().filter(|(_, other)| *other != variable) {
        let name = symbol(name, Charset::Unicode);
        let sentence = format!("That is the slope along the wrong variable, {name}. Hold {name} still, and vary {by}.");
        let along_other = graph.gradient(root, &[*other])[0];
        other_slips
            .extend(graph.number(along_other).is_none_or(|slope| slope != 0.0).then_some((along_other, sentence)));
    }

    let mut all = chain_slips.iter().chain(&other_slips);
    if let Some((_, sentence)) = all.find(|(slip, _)| Pair::new(graph, given, *slip).is_equal(graph, points)) {
        return Some(sentence.clone());
    }
    if constant_factor(graph, given, slope, points).is_some() {
        return None;
    }
    let (_, sentence) = chain_slips.iter().find(|(slip, _)| constant_factor(graph, given, *slip, points).is_some())?;
    Some(format!("{sentence} Check the number in front, too."))
}

/// Outermost first.
fn insides((formula, built): &(Formula, Built)) -> impl Iterator<Item = Inside<'_>> {
    let terms = formula.terms();
    (0..terms.len()).rev().filter_map(move |outer| {
        let mut inner = match (&terms[outer].kind, &terms[outer].operands[..]) {
            (TermKind::Call(_), [only]) => *only,
            (TermKind::Sign(Op::Power), [base, exponent]) if formula.source(*base) == "e" => *exponent,
            (TermKind::Sign(Op::Power), [base, _]) => *base,
            (TermKind::Sign(Op::Divide), [_, divisor]) => *divisor,
            _ => return None,
        };
        while terms[inner].kind == TermKind::Brackets {
            inner = terms[inner].operands[0];
        }
        let (inner_text, outer_text) = (formula.source(inner), formula.source(outer));
        Some(Inside { inner: built.nodes[inner], inner_text, outer: built.nodes[outer], outer_text })
    })
}

impl Inside<'_> {
    /// What is left of the slope when either factor that the chain rule has here is lost.
    fn slips(&self, graph: &mut Graph, root: Node, variable: Node, slope: Node, by: &str) -> Vec<(Node, String)> {
        if self.inner == variable || [self.inner, self.outer].iter().any(|node| graph.shape(*node).size() > 1) {
            return Vec::new();
        }
        let inner_slope = graph.gradient(self.inner, &[variable])[0];
        let constant = graph.number(inner_slope);
        if constant == Some(0.0) {
            return Vec::new();
        }
        let (inner_text, outer_text) = (brief(self.inner_text), brief(self.outer_text));
        let lost_inner = match constant {
            Some(-1.0) => format!("The sign is wrong: the inner factor, the slope of {inner_text} along {by}, is −1."),
            Some(factor) => format!(
                "The inner factor is missing: the chain rule multiplies by the slope of {inner_text}, which is {}.",
                digits(factor, 4)
            ),
            None => format!("The inner factor is missing: the chain rule multiplies by the slope of {inner_text}."),
        };
        let lost_outer = format!("A factor is missing: you went through {outer_text} as if it were just {inner_text}.");
        let (one, outer_slope) = (graph.constant(1.0), graph.gradient(self.outer, &[variable])[0]);
        // The slope, with that of `node` taken to be `wrong` instead of `right`.
        let mut with = |node: Node, wrong: Node, right: Node| {
            let (weight, change) = (graph.gradient(root, &[node])[0], graph.binary(Op::Subtract, wrong, right));
            let change = graph.binary(Op::Multiply, weight, change);
            graph.binary(Op::Add, slope, change)
        };
        vec![(with(self.inner, one, inner_slope), lost_inner), (with(self.outer, inner_slope, outer_slope), lost_outer)]
    }
}

/// The number, other than 0, that `wanted` is multiplied by to make `given` everywhere, if there is one.
pub fn constant_factor(graph: &mut Graph, given: Node, wanted: Node, points: &[Vec<f64>]) -> Option<f64> {
    let ratio = |point: &Vec<f64>| {
        let values = graph.evaluate(&[given, wanted], point, &[]);
        let [got, want] = [given, wanted].map(|node| values.of(node).values[0]);
        Some(got / want).filter(|ratio| ratio.is_normal())
    };
    // The median of a few is safe from a point where rounding spoils the ratio.
    let mut ratios: Vec<f64> = points.iter().filter_map(ratio).take(7).collect();
    ratios.sort_by(f64::total_cmp);
    let factor = *ratios.get(ratios.len() / 2)?;
    let number = graph.constant(factor);
    let scaled = graph.binary(Op::Multiply, number, wanted);
    Pair::new(graph, given, scaled).is_equal(graph, points).then_some(factor)
}

/// The slope that a small nudge to one variable gives. `None` unless a nudge either way gives about `exact`.
pub fn nudged_slope(graph: &Graph, root: Node, variable: usize, point: &[f64], exact: f64) -> Option<f64> {
    let size = 1e-5 * point[variable].abs().max(1e-3);
    let value = |nudge: f64| {
        let mut nudged = point.to_vec();
        nudged[variable] += nudge;
        graph.evaluate(&[root], &nudged, &[]).of(root).values[0]
    };
    let [below, here, above] = [-size, 0.0, size].map(value);
    let is_near = |slope: f64| (slope - exact).abs() <= 1e-3 * exact.abs();
    (is_near((above - here) / size) && is_near((here - below) / size)).then(|| (above - below) / (2.0 * size))
}
