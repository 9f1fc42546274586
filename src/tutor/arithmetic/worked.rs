//! A step that has been taken, worked through in the fullest form that fits.

use std::ops::Range;

use super::clause::Clause;
use super::page::Page;
use super::rule::in_symbols;
use super::search::SearchStep;
use super::slope::Slopes;
use super::update::{Quantity, RuleStep, Update, outcome};
use crate::descent::{Method, Parameter, Settings, Step};
use crate::formula::Shape;
use crate::notation::{Line, Role};
use crate::tutor::brief;
use crate::tutor::vector::{between, length};

/// How much is said of a slope, or of what the method works out from it.
#[derive(Clone, Copy, PartialEq)]
enum Detail {
    Worked,
    Formula,
    Value,
    /// The value, if the parameter's own line uses it.
    UsedValue,
    Omitted,
}

/// For the slope and for the rest, from the fullest to the barest. A method's own arithmetic outlasts that of the slope.
const FORMS: [(Detail, Detail); 7] = [
    (Detail::Worked, Detail::Worked),
    (Detail::Formula, Detail::Worked),
    (Detail::Value, Detail::Worked),
    (Detail::Omitted, Detail::Worked),
    (Detail::Value, Detail::Value),
    (Detail::Omitted, Detail::UsedValue),
    (Detail::Omitted, Detail::Omitted),
];

/// Everything that can be said of one entry of θ.
struct Working {
    name: String,
    symbol: String,
    slope: Clause,
    formula: Option<String>,
    worked_slope: Option<Clause>,
    update: Update,
}

/// A step by any method.
pub struct MethodStep<'a> {
    pub update: Box<dyn Fn(usize) -> Update + 'a>,
    /// What belongs to no one entry, before the entries' own lines and, in ever shorter ways, after them.
    pub shared: Vec<Quantity>,
    findings: Vec<Clause>,
}

impl<'a> MethodStep<'a> {
    pub fn new(settings: &'a Settings, step: &'a Step) -> Self {
        match &settings.method {
            Method::Rule(rule) => {
                let step = RuleStep::new(settings, rule, step);
                Self { shared: step.shared(), findings: Vec::new(), update: Box::new(move |entry| step.update(entry)) }
            }
            Method::Search(search) => {
                let step = SearchStep::new(settings, *search, step);
                Self {
                    shared: Vec::new(),
                    findings: step.findings(),
                    update: Box::new(move |entry| step.update(entry)),
                }
            }
        }
    }
}

impl Quantity {
    fn clause(&self, label: String, detail: Detail) -> Option<Clause> {
        match (detail, &self.worked) {
            (Detail::Omitted, _) => None,
            (Detail::UsedValue, _) if !self.is_used_directly => None,
            (Detail::Worked, Some(worked)) => Some(Clause::plain(label).then(" ← ").and(worked.clone())),
            _ => Some(Clause::plain(label).then(" = ").and(self.value.clone())),
        }
    }
}

impl Working {
    fn new(slopes: &Slopes, step: &Step, method: &MethodStep, entry: usize) -> Self {
        let slope = step.gradient()[entry];
        Self {
            name: brief(&slopes.objective.names()[entry]),
            symbol: slopes.symbol(entry),
            slope: Clause::value(slope),
            formula: slopes.formula(entry).filter(|formula| formula.replace('−', "-").parse::<f64>().is_err()),
            worked_slope: slopes.worked(entry, slope),
            update: (method.update)(entry),
        }
    }

    /// With `says_whose`, each quantity is followed by the entry's name, since no line shows that.
    fn clauses(&self, (slope, others): (Detail, Detail), says_whose: bool) -> Vec<Clause> {
        let formula = self.formula.as_ref().filter(|_| slope != Detail::Value);
        let formula = formula.map(|formula| Clause::text(formula, Role::Maths).then(" = ")).unwrap_or_default();
        let value = self.worked_slope.as_ref().filter(|_| slope == Detail::Worked).unwrap_or(&self.slope);
        let slope = (slope != Detail::Omitted)
            .then(|| Clause::plain(format!("{} = ", self.symbol)).and(formula).and(value.clone()));

        let label = |name: &String| if says_whose { format!("{name} for {}", self.name) } else { name.clone() };
        let quantities =
            self.update.quantities.iter().filter_map(|quantity| quantity.clause(label(&quantity.name), others));
        slope.into_iter().chain(quantities).chain(self.update.moves.iter().cloned()).collect()
    }
}

fn slopes<'a>(settings: &'a Settings, step: &'a Step) -> Slopes<'a> {
    Slopes { objective: &settings.objective, theta: &step.before.parameters, batch: step.rows.as_deref() }
}

pub fn in_full(settings: &Settings, step: &Step, entries: Range<usize>) -> Vec<Line> {
    let (method, slopes) = (MethodStep::new(settings, step), slopes(settings, step));
    let mut clauses = Vec::from_iter(slopes.errors().into_iter().next());
    let shared = method.shared.iter().filter_map(|quantity| quantity.clause(quantity.name.clone(), Detail::Worked));
    clauses.extend(shared);
    for entry in entries {
        clauses.extend(Working::new(&slopes, step, &method, entry).clauses(FORMS[0], false));
    }
    clauses.extend(method.findings.first().cloned());
    clauses.into_iter().map(|clause| clause.line).collect()
}

pub fn lines(settings: &Settings, step: &Step, page: Page) -> Vec<Line> {
    let (entries, slopes) = (settings.names().len(), slopes(settings, step));
    if entries > page.rows && settings.objective.has_arrays() {
        return by_array(settings, step, page);
    }
    let method = MethodStep::new(settings, step);
    let working = |entry| Working::new(&slopes, step, &method, entry);
    let workings: Vec<Working> = (0..entries).filter(|_| entries <= page.rows).map(working).collect();
    let [errors, findings] =
        [slopes.errors(), method.findings.clone()].map(|ways| Vec::from_iter(page.first_fitting(ways)));
    // A rule that never reads the gradient works out its own slopes, or needs none.
    let reads_gradient = settings.rule().is_none_or(|rule| rule.reads_gradient());

    let fitted = |form: (Detail, Detail), with_errors: bool| {
        let form = if reads_gradient { form } else { (Detail::Omitted, form.1) };
        let errors = if with_errors && reads_gradient { errors.clone() } else { Vec::new() };
        let shared =
            page.flow(method.shared.iter().filter_map(|quantity| quantity.clause(quantity.name.clone(), form.1)))?;
        let left = Page { rows: page.rows.checked_sub(errors.len() + shared.len() + findings.len())?, ..page };
        Some([errors, shared, arranged(&workings, form, left)?, findings.clone()].concat())
    };
    // A batch's line is the point of the step. With all rows it only explains the word "error" in a formula.
    let fullest = FORMS.into_iter().find_map(|form| match form.0 {
        _ if step.rows.is_some() => fitted(form, true),
        Detail::Worked => fitted(form, true),
        Detail::Formula => fitted(form, true).or_else(|| fitted(form, false)),
        _ => fitted(form, false),
    });
    let rule = page.flow(in_symbols(settings, Role::Faint));
    match fullest.or_else(|| FORMS[2..].iter().find_map(|form| fitted(*form, false))) {
        Some(lines) => page.stack([rule, Some(lines.clone())]).unwrap_or(lines),
        None => first_few(settings, step, &method, rule, page),
    }
}

/// The form with a line for each clause, or else with a line for each entry, if either fits.
fn arranged(workings: &[Working], form: (Detail, Detail), page: Page) -> Option<Vec<Line>> {
    let clauses = |says_whose| workings.iter().map(|working| working.clauses(form, says_whose)).collect::<Vec<_>>();
    let own_lines = || {
        let by_entry = clauses(workings.len() > 1);
        let places = 0..by_entry.iter().map(Vec::len).max()?;
        let by_kind =
            places.flat_map(|place| by_entry.iter().filter_map(move |own| Some(vec![own.get(place)?.clone()])));
        page.stack([page.table(&by_kind.collect::<Vec<_>>())])
    };
    let flowed = || page.stack([page.flow(clauses(false).pop().filter(|_| workings.len() == 1)?)]);
    own_lines().or_else(|| page.stack([page.table(&clauses(false))])).or_else(flowed).filter(|lines| !lines.is_empty())
}

/// The moves of as many entries as there are rows for.
fn first_few(settings: &Settings, step: &Step, method: &MethodStep, rule: Option<Vec<Line>>, page: Page) -> Vec<Line> {
    let entries = 0..settings.names().len();
    let moves = entries.clone().map(|entry| (method.update)(entry).moves.pop().unwrap_or_default());
    let shown: Vec<Vec<Clause>> = moves.clone().take(page.rows).map(|clause| vec![clause]).collect();
    let is_refusal = settings.search().is_some() && step.length() == 0.0;
    if is_refusal || (Page { is_steady: false, ..page }).table(&shown).is_none() {
        return page.some(entries.map(|entry| outcome(settings, step, entry)));
    }
    // Without its rule, another method's bare numbers would pass for plain descent's.
    let rule = rule.filter(|rule| !settings.is_plain() && rule.len() + 2 <= page.rows).unwrap_or_default();
    let moves = Page { rows: page.rows - rule.len(), ..page }.some(moves);
    [rule, moves].concat()
}

/// Each array's shape, and the size of its gradient and of its step.
fn by_array(settings: &Settings, step: &Step, page: Page) -> Vec<Line> {
    let moves = between(&step.before.parameters, &step.after.parameters);
    let row = |own: &Parameter, words: [&str; 2]| {
        let shape = if own.shape == Shape::Number { String::new() } else { format!(" {}", own.shape) };
        let size =
            |word: &str, all: &[f64]| Clause::text(word, Role::Faint).and(Clause::value(length(&all[own.entries()])));
        let name = Clause::plain(brief(&own.name)).and(Clause::text(shape, Role::Faint));
        vec![name, size(words[0], step.gradient()), size(words[1], &moves)]
    };
    let parameters = settings.parameters();
    let rows = |words| parameters.iter().map(|own| row(own, words)).collect::<Vec<_>>();
    let side_by_side = || {
        let (rows, height) = (rows(["‖g‖ ", "‖step‖ "]), parameters.len().div_ceil(2));
        let pair = |at: usize| [rows[at].clone(), rows.get(at + height).cloned().unwrap_or_default()].concat();
        page.stack([page.table(&(0..height).map(pair).collect::<Vec<_>>())])
    };
    let joined = |row: Vec<Clause>| row.into_iter().reduce(|all, next| all.then("  ").and(next)).unwrap_or_default();
    let in_words = rows(["size of gradient ", "size of step "]);
    page.stack([page.table(&in_words)])
        .or_else(side_by_side)
        .unwrap_or_else(|| page.some(in_words.into_iter().map(joined)))
}
