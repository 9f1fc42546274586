//! What a learner needs in order to work out the next step by hand.

use super::clause::{Clause, digits_to_tell};
use super::opening::costs;
use super::page::Page;
use super::slope::Slopes;
use super::update::Update;
use super::{arithmetic, formulas, rules, slope_label};
use crate::descent::{Method, Rule, Run, Search, Settings, Step};
use crate::notation::{Charset, Line, Role, short};
use crate::tutor::brief;

/// What the next step is worked out from, without its answer, in at most so many lines.
pub fn prompt(run: &Run, rows: usize, columns: usize, charset: Charset) -> Vec<Line> {
    let Some(step) = run.next_step() else { return arithmetic(run, rows, columns, charset) };
    let (settings, page) = (run.settings(), Page { rows, columns, charset, is_steady: false });
    let slopes = Slopes { objective: run.objective(), theta: run.parameters(), batch: step.rows.as_deref() };
    let values = |count: usize| -> Vec<Clause> {
        (0..count).map(|index| slope_label(&slopes, index).and(Clause::value(step.gradient()[index]))).collect()
    };
    let by_hand = formulas(&slopes, page).filter(|_| slopes.are_practical()).map(|formulas| {
        let error = costs(settings)
            .into_iter()
            .next()
            .filter(|_| run.objective().fit().is_some())
            .map(|cost| Clause::plain(cost.line.text().rsplit("where ").next().unwrap_or_default()));
        slopes.givens().into_iter().chain(error).chain(formulas).collect::<Vec<_>>()
    });
    let (parameters, rules) = (run.parameters().len(), rules(settings, page));
    let needs_slopes = match settings.method {
        Method::Rule(Rule::Adam { .. }) => false,
        Method::Search(Search::Newton) => parameters == 1,
        _ => true,
    };
    let fitted = |slopes: &[Clause], count: usize| {
        let givens = givens(settings, step, count);
        let slopes = if needs_slopes { slopes } else { &[] };
        let apart = |rule| page.stack([page.flow(givens.clone()), page.flow(slopes.to_vec()), rule]);
        let together = |rule| page.stack([page.flow([&givens, slopes].concat()), rule]);
        rules.iter().find_map(|rule| apart(rule.clone()).or_else(|| together(rule.clone())))
    };
    let hand = by_hand.and_then(|formulas| {
        // The status line has the parameters and the rate too, so they are the first to go.
        let is_plain = settings.method == Method::PLAIN;
        fitted(&formulas, parameters).or_else(|| {
            let rule = rules[1].iter().flatten().map(|line| Clause { line: line.clone(), slack: 0 });
            page.stack([page.flow(formulas.into_iter().chain(rule))]).filter(|_| is_plain)
        })
    });
    hand.or_else(|| (1..=parameters.min(4 * rows)).rev().find_map(|count| fitted(&values(count), count)))
        .or_else(|| page.stack([page.flow(values(parameters)), rules[1].clone()]))
        .unwrap_or_else(|| page.some(values(parameters).into_iter()))
}

/// Where so many of the parameters stand before the step, what the method remembers of them, and the rate.
fn givens(settings: &Settings, step: &Step, count: usize) -> Vec<Clause> {
    let (before, names) = (&step.before, settings.names());
    let update = Update::new(settings, step);
    let parameter = |index: usize| {
        let (from, to) = (before.parameters[index], step.after.parameters[index]);
        let value = Clause::written(digits_to_tell(from, to), Role::Plain, |figures| figures.number(from));
        let (velocity, squares) = (short(before.velocity[index]), short(before.squares[index]));
        let memory = match settings.method {
            Method::Rule(Rule::Momentum { .. } | Rule::Nesterov { .. }) => format!(", velocity {velocity}"),
            Method::Rule(Rule::Adagrad { .. } | Rule::Rmsprop { .. }) => format!(", squares {squares}"),
            // Adam's running means take three lines to work out, so they are given as the step will use them.
            Method::Rule(Rule::Adam { .. }) | Method::Search(Search::Newton) => {
                let known = update.quantities(index).into_iter();
                known.map(|quantity| format!(", {} {}", quantity.names[0], quantity.value.line.text())).collect()
            }
            _ => String::new(),
        };
        let bounds = settings
            .bounds
            .as_ref()
            .map(|bounds| bounds[index])
            .filter(|range| range.low.is_finite() || range.high.is_finite());
        let bounds = bounds.map(|range| format!(", kept in [{}, {}]", short(range.low), short(range.high)));
        Clause::plain(format!("{} = ", brief(&names[index]))).and(value).then(memory).then(bounds.unwrap_or_default())
    };
    let is_backtracking = settings.method == Method::Search(Search::Backtracking);
    let rate = if is_backtracking { settings.rate.at(0, 0) } else { step.after.rate };
    (0..count).map(parameter).chain([Clause::plain(format!("rate = {}", short(rate)))]).collect()
}
