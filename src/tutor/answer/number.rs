//! Marks an answer of one or several numbers.

use std::ops::Range;

use super::Mark;
use super::latex::latex;
use crate::diagnostic::Diagnostic;
use crate::formula::{Formula, calculate};
use crate::notation::{digits, list};

/// A rounded answer is right if it has this many significant digits.
const ENOUGH_DIGITS: f64 = 3.0;

#[derive(Clone, Debug, PartialEq)]
pub struct NumberKey {
    /// At least one.
    pub values: Vec<f64>,
    /// How far from each value still counts as right.
    pub within: Option<f64>,
    /// Wrong answers that the author has named.
    pub mistakes: Vec<Vec<f64>>,
}

/// Whether a number is right when no `within` is given.
pub fn agrees(got: f64, want: f64) -> bool {
    (got - want).abs() <= if want == 0.0 { 1e-12 } else { 1e-6 * want.abs() }
}

/// Half of the last digit of a typed number. Arithmetic has no last digit, and so 0.
pub fn rounding_of(text: &str) -> f64 {
    let number = text.trim().trim_start_matches(['-', '−', '+']).trim_start().to_lowercase();
    let (mantissa, exponent) = number.split_once('e').unwrap_or((&number, "0"));
    let last_digit = match mantissa.split_once('.') {
        Some((_, decimals)) => -(decimals.len() as f64),
        // The zeros that end 4200 may be only for show.
        None => (mantissa.len() - mantissa.trim_end_matches('0').len()).min(mantissa.len().saturating_sub(2)) as f64,
    };
    let power = number.parse::<f64>().and(exponent.parse::<f64>()).map(|exponent| exponent + last_digit);
    power.map_or(0.0, |power| 0.5 * 10_f64.powf(power))
}

/// One number of an answer.
struct Typed {
    value: f64,
    rounding: f64,
    span: Range<usize>,
}

/// How a typed number stands to another, from worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Nearness {
    Different,
    /// It is that number to too few digits, or with its last digit cut off instead of rounded.
    Rough,
    Rounded,
    Equal,
}

impl NumberKey {
    pub fn mark(&self, text: &str) -> Result<Mark, Diagnostic> {
        let typed = self.read(text)?;
        let nearness = |wanted: &[f64]| {
            let each = typed.iter().zip(wanted).map(|(typed, wanted)| self.nearness(typed, *wanted));
            each.min().unwrap_or(Nearness::Different)
        };
        let to_answer = nearness(&self.values);
        let nearest_mistake = self.mistakes.iter().map(|mistake| nearness(mistake)).enumerate().rev();
        let (mistake, to_mistake) = nearest_mistake.max_by_key(|(_, nearness)| *nearness).unzip();
        let to_mistake = to_mistake.unwrap_or(Nearness::Different);
        let named = Mark { mistake, ..Mark::wrong("") };
        match (to_answer, to_mistake) {
            (Nearness::Equal, _) | (Nearness::Rounded, Nearness::Different) => Ok(Mark::right()),
            (_, Nearness::Equal) | (Nearness::Different, Nearness::Rounded) => Ok(named),
            (Nearness::Different, _) => Ok(Mark::wrong(self.remark(&typed))),
            _ => {
                let pairs = typed.iter().zip(&self.values);
                let roughest = pairs.min_by_key(|(typed, wanted)| self.nearness(typed, **wanted));
                let span = roughest.map_or(0..text.len(), |(typed, _)| typed.span.clone());
                Err(Diagnostic::error("that is close, but too rough to mark").at(span).help("give more digits"))
            }
        }
    }

    /// The values of an answer, unless it has a typing error.
    pub fn values_of(&self, text: &str) -> Option<Vec<f64>> {
        Some(self.read(text).ok()?.iter().map(|typed| typed.value).collect())
    }

    /// Whether a learner who means these numbers would be marked right.
    pub fn accepts(&self, values: &[f64]) -> bool {
        values.iter().zip(&self.values).all(|(value, wanted)| self.is_equal(*value, *wanted))
    }

    /// The answer as a learner would type it.
    pub fn text(&self) -> String {
        let shortest = |wanted: &f64| {
            let is_accepted = |text: &String| text.parse().is_ok_and(|value| self.is_equal(value, *wanted));
            [8, 12].map(|count| digits(*wanted, count)).into_iter().find(is_accepted).unwrap_or(format!("{wanted:e}"))
        };
        self.values.iter().map(shortest).collect::<Vec<_>>().join(", ")
    }

    /// Arithmetic as LaTeX, with its value. `None` for plain numbers, which read as they were typed.
    pub fn preview(&self, text: &str) -> Option<String> {
        let typed = self.read(text).ok().filter(|typed| typed.iter().any(|typed| typed.rounding == 0.0))?;
        let shown = |typed: &Typed| match Formula::parse(&text[typed.span.clone()]) {
            Ok(formula) if typed.rounding == 0.0 => {
                let value = Formula::parse(&digits(typed.value, 7)).map(|value| latex(&value)).unwrap_or_default();
                format!("{} = {value}", latex(&formula))
            }
            _ => digits(typed.value, 7),
        };
        Some(typed.iter().map(shown).collect::<Vec<_>>().join(r",\quad "))
    }

    fn is_equal(&self, value: f64, wanted: f64) -> bool {
        // The slack lets in an answer at the very edge, which binary fractions might put just outside.
        self.within.map_or(agrees(value, wanted), |within| (value - wanted).abs() <= within + 1e-12 * wanted.abs())
    }

    fn nearness(&self, typed: &Typed, wanted: f64) -> Nearness {
        let miss = (typed.value - wanted).abs();
        let has_digits = |count: f64| typed.value.abs() >= 1.999 * typed.rounding * 10_f64.powf(count - 1.0);
        let is_rounded = miss <= 1.000001 * typed.rounding && has_digits(1.0);
        let is_cut_off = miss < 1.999 * typed.rounding && typed.value.abs() < wanted.abs() && has_digits(2.0);
        // A whole number may be one that the learner never meant as rounded.
        let is_enough = has_digits(ENOUGH_DIGITS) && (typed.rounding < 0.5 || has_digits(ENOUGH_DIGITS + 1.0));
        let is_far = miss > 0.12 * wanted.abs()
            || (typed.rounding >= 0.5 && !has_digits(if wanted.fract() == 0.0 { ENOUGH_DIGITS } else { 2.0 }));
        match self.is_equal(typed.value, wanted) {
            true => Nearness::Equal,
            false if is_rounded && is_enough && self.within.is_none() && wanted.fract() != 0.0 => Nearness::Rounded,
            false if (is_rounded || is_cut_off) && !is_far => Nearness::Rough,
            false => Nearness::Different,
        }
    }

    fn remark(&self, typed: &[Typed]) -> String {
        let is_near = |typed: &Typed, wanted: f64| self.nearness(typed, wanted) != Nearness::Different;
        let pairs = || typed.iter().zip(&self.values);
        if pairs().all(|(typed, wanted)| is_near(typed, -wanted)) {
            return format!("Check the sign{}.", if typed.len() == 1 { "" } else { "s" });
        }
        if let ([typed], [wanted]) = (typed, &self.values[..]) {
            return format!("That is too {}.", if typed.value > *wanted { "high" } else { "low" });
        }
        if typed.iter().rev().zip(&self.values).all(|(typed, wanted)| is_near(typed, *wanted)) {
            return "Those are the right numbers, in the opposite order.".to_owned();
        }
        let missed = pairs().zip(1..).filter(|((typed, wanted), _)| !is_near(typed, **wanted));
        match &missed.map(|(_, place)| ordinal(place)).collect::<Vec<_>>()[..] {
            all if all.len() == typed.len() => "None of the numbers is right yet.".to_owned(),
            [one] => format!("Only the {one} number is off."),
            some => format!("Only the {} numbers are off.", list(some, "and")),
        }
    }

    fn read(&self, text: &str) -> Result<Vec<Typed>, Diagnostic> {
        let wanted = self.values.len();
        let Some(spans) = split(text, wanted) else {
            let fault = Diagnostic::error(format!("the answer is {wanted} numbers")).at(0..text.len());
            return Err(fault.help("type them all, with a comma between"));
        };
        spans.into_iter().map(|span| read_number(text, span)).collect()
    }
}

fn ordinal(place: usize) -> String {
    ["first", "second", "third"].get(place - 1).map_or_else(|| format!("{place}th"), |word| (*word).to_owned())
}

/// Where each of so many numbers is. Brackets may go round them all, and semicolons or spaces may stand for commas.
fn split(text: &str, wanted: usize) -> Option<Vec<Range<usize>>> {
    let whole = text.len() - text.trim_start().len()..text.trim_end().len().max(text.len() - text.trim_start().len());
    if wanted == 1 {
        return Some(vec![whole]);
    }
    let is_bracketed =
        whole.len() > 1 && text[whole.clone()].starts_with(['(', '[']) && text.trim_end().ends_with([')', ']']);
    let inside = is_bracketed.then(|| whole.start + 1..whole.end - 1);
    let ways =
        [whole].into_iter().chain(inside).flat_map(|span| [";", ", ", ",", " "].map(|mark| (span.clone(), mark)));
    ways.map(|(span, mark)| split_outside_brackets(text, span, mark)).find(|parts| parts.len() == wanted)
}

fn split_outside_brackets(text: &str, span: Range<usize>, mark: &str) -> Vec<Range<usize>> {
    let (mut parts, mut start, mut depth) = (Vec::new(), span.start, 0);
    for (offset, character) in text[span.clone()].char_indices() {
        let at = span.start + offset;
        depth += i32::from(matches!(character, '(' | '[')) - i32::from(matches!(character, ')' | ']'));
        if depth == 0 && at >= start && text[at..span.end].starts_with(mark) {
            parts.push(start..at);
            start = at + mark.len();
        }
    }
    parts.push(start..span.end);
    parts.retain(|part| !text[part.clone()].trim().is_empty());
    parts
}

/// Arithmetic, or a number with a decimal comma where that cannot be a thousands mark. `x =` may stand before it.
fn read_number(text: &str, span: Range<usize>) -> Result<Typed, Diagnostic> {
    let is_label = |label: &str| label.trim().starts_with(char::is_alphabetic) && !label.contains(['<', '>', '!']);
    let label = text[span.clone()].split_once('=').filter(|(label, rest)| is_label(label) && !rest.starts_with('='));
    let span = span.start + label.map_or(0, |(label, _)| label.len() + 1)..span.end;
    let written = &text[span.clone()];
    let has_decimal_comma = |(whole, rest): (&str, &str)| rest.len() != 3 || whole.trim_start_matches('-') == "0";
    let pointed = written.trim().replacen(',', ".", 1);
    let is_pointed = written.trim().split_once(',').is_some_and(has_decimal_comma) && pointed.parse::<f64>().is_ok();
    let written = if is_pointed { &pointed } else { written };
    let value = calculate(written).map_err(|fault| {
        let inner = fault.span.clone().unwrap_or(0..written.len());
        fault.at(span.start + inner.start..span.start + inner.end)
    })?;
    Ok(Typed { value, rounding: rounding_of(written), span })
}
