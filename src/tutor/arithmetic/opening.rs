//! What stands in place of the arithmetic before the first step: the cost, its slopes and the rule.

use super::clause::Clause;
use super::page::Page;
use super::slope::{self, Slopes};
use super::{formulas, rules};
use crate::descent::{Feature, Loss, Reduce, Run, Settings};
use crate::formula::{Formula, Leaf};
use crate::notation::{Line, Role, plural};

pub fn lines(run: &Run, page: Page) -> Vec<Line> {
    let settings = run.settings();
    let batch = run.next_step().and_then(|step| step.rows.as_deref());
    let slopes = Slopes { objective: run.objective(), theta: run.parameters(), batch };
    let costs = costs(settings);
    let cost =
        page.first_fitting(costs.clone()).or_else(|| Some(costs.last()?.line.fitted(page.columns, page.charset)));
    let (cost, formulas) = (Vec::from_iter(cost), formulas(&slopes, page).and_then(|formulas| page.flow(formulas)));
    let [whole_rule, last_part] = rules(settings, page);
    let with = |formulas: &Option<Vec<Line>>, rule: &Option<Vec<Line>>| {
        page.stack([Some(cost.clone()), formulas.clone(), rule.clone()])
    };
    let none = Some(Vec::new());
    [
        (&formulas, &whole_rule),
        (&formulas, &last_part),
        (&none, &whole_rule),
        (&none, &last_part),
        (&formulas, &none),
        (&none, &none),
    ]
    .into_iter()
    .find_map(|(formulas, rule)| with(formulas, rule))
    .unwrap_or_default()
}

/// What is minimised, in ever shorter ways.
pub fn costs(settings: &Settings) -> Vec<Clause> {
    let (keys, objective) = (&settings.keys, &settings.objective);
    let formula = typeset(&labelled(keys.function.as_deref().or(keys.model.as_deref()).unwrap_or_default(), settings));
    let penalty = keys.penalty.as_ref().map(|penalty| format!(" + {}", typeset(penalty))).unwrap_or_default();
    let reduce = if objective.reduce() == Reduce::Mean { "mean" } else { "sum" };
    let ways = match (objective.fit(), objective.rows()) {
        (Some(fit), _) => {
            let target = slope::target(fit);
            let (loss, error, briefly) = match fit.loss() {
                Loss::Logistic => ("log loss", format!("sigmoid({formula}) − {target}"), "probability − class"),
                Loss::Squared => ("error²/2", format!("{formula} − {target}"), "prediction − target"),
                Loss::Absolute => ("|error|", format!("{formula} − {target}"), "prediction − target"),
            };
            let cost = format!("{reduce}({loss}){penalty}");
            vec![format!("{cost}, where error = {error}"), format!("{cost}, where error = {briefly}"), cost]
        }
        (None, Some(rows)) => {
            vec![
                format!("{reduce}({formula}){penalty} over {}", plural(rows as u64, "row")),
                format!("{reduce}({formula}){penalty}"),
            ]
        }
        (None, None) => vec![format!("{formula}{penalty}")],
    };
    ways.into_iter().map(|way| Clause::plain("cost = ").and(Clause::text(way, Role::Maths))).collect()
}

/// The formula with each standardized column under its label.
fn labelled(text: &str, settings: &Settings) -> String {
    let Some(fit) = settings.objective.fit().filter(|_| settings.keys.standardize == Some(true)) else {
        return text.to_owned();
    };
    let (mut labelled, mut copied) = (String::new(), 0);
    for (leaf, span) in Formula::parse(text).iter().flat_map(Formula::leaves) {
        let is_scaled =
            |feature: &&Feature| feature.scale.is_some() && matches!(leaf, Leaf::Name(name) if *name == feature.name);
        if let Some((feature, before)) = fit.features().iter().find(is_scaled).zip(text.get(copied..span.start)) {
            labelled.extend([before, &feature.label()]);
            copied = span.end;
        }
    }
    labelled + &text[copied..]
}

/// A formula as it was typed, in the signs that the slopes are printed with.
fn typeset(formula: &str) -> String {
    let formula = formula.split_whitespace().collect::<Vec<_>>().join(" ").replace("**", "^");
    let formula = formula.replace('*', "·").replace(" - ", " − ");
    let powers: Vec<&str> = formula.split('^').collect();
    let raised = |(index, power): (usize, &&str)| {
        let is_tower = power.len() == 1 && index + 1 < powers.len();
        let raised = [('2', '²'), ('3', '³'), ('4', '⁴')].into_iter().find_map(|(digit, raised)| {
            let rest = power
                .strip_prefix(digit)
                .filter(|rest| !rest.starts_with(|c: char| c.is_alphanumeric() || c == '.'))?;
            (!is_tower).then(|| format!("{raised}{rest}"))
        });
        if index == 0 { (*power).to_owned() } else { raised.unwrap_or_else(|| format!("^{power}")) }
    };
    powers.iter().enumerate().map(raised).collect()
}
