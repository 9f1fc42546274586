//! What stands in place of the arithmetic before the first step: the cost, its slopes and the rule.

use super::clause::Clause;
use super::page::Page;
use super::rule::in_symbols;
use super::slope::{self, Slopes};
use super::typeset::typeset;
use crate::descent::{Fit, Loss, Reduce, Run, Settings};
use crate::formula::{Formula, Leaf, TermKind};
use crate::notation::{Line, Role, plural};

/// Past this many parameters, a formula for each one's slope would bury the rule.
const MOST_SLOPES: usize = 12;

pub fn lines(run: &Run, page: Page) -> Vec<Line> {
    let settings = run.settings();
    let batch = run.next_step().and_then(|step| step.rows.as_deref());
    let slopes = Slopes { objective: run.objective(), theta: run.parameters(), batch };
    let costs = costs(settings);
    let cost =
        page.first_fitting(costs.clone()).or_else(|| Some(costs.last()?.line.fitted(page.columns, page.charset)));

    // A rule that the learner writes may be the very working out of those slopes.
    let slopes = slopes.formulas(4 * page.rows).filter(|_| settings.built_in().is_some());
    let details = page.flow(slopes.unwrap_or_else(|| definitions(settings)));
    let rule = in_symbols(settings, Role::Plain);
    let (whole_rule, last_line) = (page.flow(rule.clone()), page.flow(rule.last().cloned()));
    let none = Some(Vec::new());
    let choices =
        [(&details, &whole_rule), (&none, &whole_rule), (&details, &last_line), (&none, &last_line), (&details, &none)];
    let stacked = |(details, rule): (&Option<_>, &Option<_>)| {
        page.stack([Some(Vec::from_iter(cost.clone())), details.clone(), rule.clone()])
    };
    choices.into_iter().chain([(&none, &none)]).find_map(stacked).unwrap_or_default()
}

pub fn in_full(run: &Run) -> Vec<Line> {
    let settings = run.settings();
    let batch = run.next_step().and_then(|step| step.rows.as_deref());
    let slopes = Slopes { objective: run.objective(), theta: run.parameters(), batch };
    let mut clauses = vec![costs(settings).swap_remove(0)];
    clauses.extend(definitions(settings));
    clauses.extend(slopes.formulas(MOST_SLOPES).filter(|_| settings.built_in().is_some()).into_iter().flatten());
    clauses.extend(in_symbols(settings, Role::Plain));
    clauses.into_iter().map(|clause| clause.line).collect()
}

fn definitions(settings: &Settings) -> Vec<Clause> {
    let definition = |(name, text): (&String, &String)| {
        Clause::plain(format!("{name} = ")).and(Clause::text(written(text, settings), Role::Maths))
    };
    settings.keys.define.iter().flatten().map(definition).collect()
}

/// What is minimised, in ever shorter ways.
fn costs(settings: &Settings) -> Vec<Clause> {
    let (keys, objective) = (&settings.keys, &settings.objective);
    let formula = written(keys.function.as_deref().or(keys.model.as_deref()).unwrap_or_default(), settings);
    let penalty = keys.penalty.as_ref().map(|penalty| format!(" + {}", written(penalty, settings))).unwrap_or_default();
    let reduce = if objective.reduce() == Reduce::Mean { "mean" } else { "sum" };
    let ways = match (objective.fit(), objective.rows()) {
        (Some(fit), _) => {
            let (loss, briefly) = match fit.loss() {
                Loss::Squared => ("error²/2".to_owned(), ", where error = prediction − target"),
                Loss::Absolute => ("|error|".to_owned(), ", where error = prediction − target"),
                Loss::Logistic => ("log loss".to_owned(), ", where error = probability − class"),
                Loss::Softmax => ("−ln(probability of the true class)".to_owned(), ""),
                Loss::Written => (written(keys.loss.clone().unwrap_or_default().formula(), settings), ""),
            };
            let cost = format!("{reduce}({loss}){penalty}");
            vec![format!("{cost}, where {}", model_in_words(fit, settings)), format!("{cost}{briefly}"), cost]
        }
        (None, Some(rows)) => {
            let cost = format!("{reduce}({formula}){penalty}");
            vec![format!("{cost} over {}", plural(rows as u64, "row")), cost]
        }
        (None, None) => vec![format!("{formula}{penalty}")],
    };
    ways.into_iter().map(|way| Clause::plain("cost = ").and(Clause::text(way, Role::Maths))).collect()
}

/// What the model gives to the loss, such as `error = w·x + b − y`.
pub fn model_in_words(fit: Fit, settings: &Settings) -> String {
    let (model, target) = (written(settings.keys.model.as_deref().unwrap_or_default(), settings), slope::target(fit));
    match fit.loss() {
        Loss::Squared | Loss::Absolute => format!("error = {model} − {target}"),
        Loss::Logistic => format!("error = sigmoid({model}) − {target}"),
        Loss::Softmax => format!("scores = {model}"),
        Loss::Written => format!("prediction = {model}"),
    }
}

/// A formula of the cost in the signs that the slopes are printed with, and each standardized column under its label.
fn written(text: &str, settings: &Settings) -> String {
    let is_own = |name: &str| settings.keys.own_names().chain(settings.objective.column_names()).any(|own| own == name);
    let Ok(formula) = Formula::parse_among(text, &is_own) else { return text.to_owned() };
    let features = settings.objective.fit().map_or(&[][..], |fit| fit.features());
    let label = |term: usize| match &formula.terms()[term].kind {
        TermKind::Leaf(Leaf::Name(name)) if !settings.keys.own_names().any(|own| own == name) => features
            .iter()
            .find(|feature| feature.scale.is_some() && feature.name == *name)
            .map(|feature| feature.label()),
        _ => None,
    };
    typeset(&formula, "·", &label)
}
