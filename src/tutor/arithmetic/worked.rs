//! A step that has been taken, worked through in the fullest form that fits.

use super::clause::Clause;
use super::page::Page;
use super::slope::Slopes;
use super::update::{Quantity, Update};
use super::{rule, slope_symbol};
use crate::descent::{Method, Settings, Step};
use crate::notation::{Line, Role};
use crate::tutor::brief;

/// How much is said of a slope.
#[derive(Clone, Copy, PartialEq)]
enum Slope {
    Worked,
    Formula,
    Value,
    Omitted,
}

/// How much is said of the method's other quantities.
#[derive(Clone, Copy, PartialEq)]
enum Others {
    Worked,
    Value,
    Omitted,
}

/// From the fullest to the barest. A method's own arithmetic outlasts that of the slope, which plain descent shows.
const FORMS: [(Slope, Others); 7] = [
    (Slope::Worked, Others::Worked),
    (Slope::Formula, Others::Worked),
    (Slope::Value, Others::Worked),
    (Slope::Omitted, Others::Worked),
    (Slope::Value, Others::Value),
    (Slope::Omitted, Others::Value),
    (Slope::Omitted, Others::Omitted),
];

/// Everything that can be said of one parameter.
struct Working {
    name: String,
    /// The name of its slope, where there are several.
    symbol: String,
    slope: Clause,
    formula: Option<String>,
    worked: Option<Clause>,
    others: Vec<Quantity>,
    /// In full, and with one number for what the rate multiplies.
    updates: [Clause; 2],
}

/// How the quantities are named.
#[derive(Clone, Copy, PartialEq)]
enum Naming {
    /// In words, on a line that shows whose they are.
    Words,
    Letters,
    /// With the parameter's name.
    Owned,
    /// In words, in a list of values that the parameter's name heads.
    Listed,
}

impl Working {
    /// The clauses that come before the update.
    fn clauses(&self, (slope, others): (Slope, Others), naming: Naming) -> Vec<Clause> {
        let label = |[word, letter]: [&str; 2]| match naming {
            Naming::Words | Naming::Listed => word.to_owned(),
            Naming::Letters | Naming::Owned
                if word == "slope" && (self.others.is_empty() || naming == Naming::Owned) =>
            {
                self.symbol.clone()
            }
            Naming::Letters => letter.to_owned(),
            Naming::Owned => format!("{word} for {}", self.name),
        };
        let equals = if naming == Naming::Listed { " " } else { " = " };
        let mut clauses = Vec::new();
        if slope != Slope::Omitted {
            let is_number = |formula: &&String| formula.replace('−', "-").parse::<f64>().is_ok();
            let formula = self.formula.as_ref().filter(|formula| slope != Slope::Value && !is_number(formula));
            let value = self.worked.as_ref().filter(|_| slope == Slope::Worked).unwrap_or(&self.slope);
            let formula = formula.map(|formula| Clause::text(formula, Role::Maths).then(" = ")).unwrap_or_default();
            clauses.push(Clause::plain(label(["slope", "g"])).then(equals).and(formula).and(value.clone()));
        }
        clauses.extend(self.others.iter().filter(|_| others != Others::Omitted).map(|quantity| {
            let label = Clause::plain(label(quantity.names));
            match quantity.worked.as_ref().filter(|_| others == Others::Worked) {
                Some(worked) => label.then(" ← ").and(worked.clone()),
                None => label.then(equals).and(quantity.value.clone()),
            }
        }));
        clauses
    }
}

pub fn lines(settings: &Settings, step: &Step, page: Page) -> Vec<Line> {
    let (names, update) = (settings.names(), Update::new(settings, step));
    let slopes = Slopes { objective: &settings.objective, theta: &step.before.parameters, batch: step.rows.as_deref() };
    let working = |index: usize| Working {
        name: brief(&names[index]),
        symbol: slope_symbol(names, index),
        slope: Clause::value(step.gradient()[index]),
        formula: slopes.formula(index),
        worked: slopes.worked(index, step.gradient()[index]),
        others: update.quantities(index),
        updates: [true, false].map(|in_full| update.of(index, in_full)),
    };
    let workings: Vec<Working> = (0..names.len()).filter(|_| names.len() <= page.rows).map(working).collect();
    let [rows, search] = [slopes.errors(), update.search()].map(|ways| Vec::from_iter(page.first_fitting(ways)));
    let is_batched = step.rows.is_some();
    let fitted = |form: (Slope, Others), with_rows: bool| {
        let rows = if with_rows { rows.clone() } else { Vec::new() };
        let left = Page { rows: page.rows.checked_sub(rows.len() + search.len())?, ..page };
        let (body, naming) = arranged(&workings, form, left)?;
        let (before, after) = if update.hessian().is_some() { (&search[..], &[][..]) } else { (&[][..], &search[..]) };
        Some(([&rows, before, &body, after].concat(), naming))
    };
    // A batch's line is the point of the step. With all rows it only explains the word "error" in a formula.
    let fullest = FORMS.into_iter().find_map(|form| match form.0 {
        _ if is_batched => fitted(form, true),
        Slope::Worked => fitted(form, true),
        Slope::Formula => fitted(form, true).or_else(|| fitted(form, false)),
        Slope::Value | Slope::Omitted => fitted(form, false),
    });
    let Some((lines, naming)) = fullest.or_else(|| FORMS[2..].iter().find_map(|form| fitted(*form, false))) else {
        let updates = (0..names.len()).map(|index| update.of(index, false));
        let shown: Vec<Vec<Clause>> = updates.clone().take(page.rows).map(|update| vec![update]).collect();
        let is_refusal = !search.is_empty() && step.length() == 0.0;
        return match (Page { is_steady: false, ..page }).table(&shown) {
            Some(_) if !is_refusal => {
                // Without its rule, another method's bare numbers would pass for plain descent's.
                let is_telling = |rule: &Vec<Line>| settings.method != Method::PLAIN && rule.len() + 2 <= page.rows;
                let rule = page.flow(rule(settings, Role::Faint)).filter(is_telling).unwrap_or_default();
                let updates = Page { rows: page.rows - rule.len(), ..page }.some(updates);
                [rule, updates].concat()
            }
            _ => page.some((0..names.len()).map(|index| update.outcome(index))),
        };
    };
    let heading = match naming {
        Naming::Letters => vec![Clause::text(update.legend(), Role::Faint)],
        _ => rule(settings, Role::Faint),
    };
    page.stack([page.flow(heading), Some(lines.clone())]).unwrap_or(lines)
}

/// The form with a line for each clause, or with the clauses before the updates sharing lines, or with a line for each
/// parameter: the first that fits.
fn arranged(workings: &[Working], form: (Slope, Others), page: Page) -> Option<(Vec<Line>, Naming)> {
    // Plain descent keeps to g on shared lines, so that the name does not change with the width of the numbers.
    let is_plain = workings.iter().all(|working| working.others.is_empty());
    let own_lines = if workings.len() > 1 { Naming::Owned } else { Naming::Words };
    let clauses = |naming| workings.iter().map(|working| working.clauses(form, naming)).collect::<Vec<_>>();
    let column = |clauses: Vec<Clause>| page.table(&clauses.into_iter().map(|clause| vec![clause]).collect::<Vec<_>>());
    let updates = |brevity: usize| workings.iter().map(move |working| working.updates[brevity].clone());
    let apart = || {
        let before = clauses(own_lines);
        let by_kind: Vec<Vec<Clause>> =
            (0..before.first()?.len()).map(|kind| before.iter().map(|own| own[kind].clone()).collect()).collect();
        let below = |block| page.stack([block, column(updates(0).collect())]);
        below(column(by_kind.concat())).or_else(|| below(page.table(&by_kind))).or_else(|| below(page.table(&before)))
    };
    let listed = || {
        let list = |(working, own): (&Working, Vec<Clause>)| {
            let values = own.into_iter().reduce(|all, next| all.then(", ").and(next))?;
            Some(Clause::plain(format!("{}: ", working.name)).and(values))
        };
        let lists: Option<Vec<Clause>> = workings.iter().zip(clauses(Naming::Listed)).map(list).collect();
        let lists = lists.filter(|lists| form.1 == Others::Value && !lists.is_empty())?;
        Some((page.stack([page.table(&[lists]), column(updates(0).collect())])?, Naming::Listed))
    };
    let joined = |naming, brevity| {
        let rows: Vec<Vec<Clause>> = clauses(naming)
            .into_iter()
            .zip(updates(brevity))
            .map(|(own, update)| [own, vec![update]].concat())
            .collect();
        page.stack([page.table(&rows)]).filter(|lines| !lines.is_empty()).map(|lines| (lines, naming))
    };
    apart()
        .map(|lines| (lines, own_lines))
        .or_else(|| joined(Naming::Words, 0).filter(|_| !is_plain))
        .or_else(listed)
        .or_else(|| joined(Naming::Letters, 0))
        .or_else(|| joined(Naming::Words, 1).filter(|_| form.1 == Others::Omitted))
}
