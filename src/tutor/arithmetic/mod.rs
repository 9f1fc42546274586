//! The arithmetic of a step with its real numbers.

mod clause;
mod opening;
mod page;
mod prompt;
mod slope;
#[cfg(test)]
mod tests;
mod update;
mod worked;

use self::clause::Clause;
pub(super) use self::clause::digits_to_tell;
use self::page::Page;
pub use self::prompt::prompt;
use self::slope::Slopes;
use super::brief;
use crate::descent::{Method, Run, Settings};
use crate::notation::{Charset, Line, Role};

/// The first steps are the ones done by hand, so they use all the room that their short numbers leave.
const STEPS_BY_HAND: u64 = 2;

/// The last step worked through, in at most so many lines. Before any step, the cost, its slopes and the rule.
pub fn arithmetic(run: &Run, rows: usize, columns: usize, charset: Charset) -> Vec<Line> {
    let page = Page { rows, columns, charset, is_steady: run.step() > STEPS_BY_HAND };
    match run.last_step() {
        Some(step) => worked::lines(run.settings(), step, page),
        None => opening::lines(run, page),
    }
}

/// The name of the slope along a parameter: `g0` for theta0 where the parameters are numbered, and else `g_w` for w.
fn slope_symbol(names: &[String], parameter: usize) -> String {
    let number = |name: &str| name[name.trim_end_matches(|c: char| c.is_ascii_digit()).len()..].to_owned();
    let own = number(&names[parameter]);
    match names.iter().filter(|name| number(name) == own).count() {
        _ if names.len() == 1 => "slope".to_owned(),
        1 if !own.is_empty() => format!("g{own}"),
        _ => format!("g_{}", brief(&names[parameter])),
    }
}

fn slope_label(slopes: &Slopes, parameter: usize) -> Clause {
    Clause::plain(format!("{} = ", slope_symbol(slopes.objective.names(), parameter)))
}

/// Every slope as a formula, if they all have one and there could be room.
fn formulas(slopes: &Slopes, page: Page) -> Option<Vec<Clause>> {
    let formula = |index| Some(slope_label(slopes, index).and(Clause::text(slopes.formula(index)?, Role::Maths)));
    let parameters = Some(slopes.theta.len()).filter(|count| *count <= 4 * page.rows)?;
    (0..parameters).map(formula).collect()
}

fn rule(settings: &Settings, role: Role) -> Vec<Clause> {
    let (name, each) = match settings.names() {
        [name] => (brief(name), ""),
        _ => ("θ".to_owned(), "for each parameter θ, all at once"),
    };
    let parts = update::rule(settings.method, &name, each.is_empty());
    let is_short = settings.method == Method::PLAIN && !each.is_empty();
    parts.into_iter().map(|part| Clause::text(if is_short { format!("{part}, {each}") } else { part }, role)).collect()
}

/// The whole rule, and its last assignment alone.
fn rules(settings: &Settings, page: Page) -> [Option<Vec<Line>>; 2] {
    let parts = rule(settings, Role::Plain);
    let last = parts.last().map(|part| {
        let text = part.line.text();
        let head = Clause::plain(text.split(", ").next().unwrap_or_default());
        vec![page.first_fitting([part.clone()]).unwrap_or_else(|| head.line.fitted(page.columns, page.charset))]
    });
    [page.flow(parts), last]
}
