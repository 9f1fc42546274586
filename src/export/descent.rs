//! What a handout says of a descent: its settings, first step, charts, results, notes and challenge.

use std::sync::Arc;

use indexmap::IndexMap;

use super::{Answers, Form};
use crate::descent::{Ending, Run, Settings};
use crate::lesson::{Challenge, Descent, Goal, Hidden, Note};
use crate::notation::{Line, Role, count, list, plural, short};
use crate::plot::{ChartKind, ChartRenderer, Scene, Shown};
use crate::tutor::{arithmetic, diagnose};

const ARITHMETIC_ROWS: usize = 6;
const ARITHMETIC_COLUMNS: usize = 80;

/// `number` is its challenge's place among the lesson's exercises.
pub fn write(descent: &Descent, number: usize, form: &dyn Form, watch: &mut dyn FnMut(&Run)) -> String {
    let mut ended = |settings| run_to(u64::MAX, settings, watch);
    let runs: Vec<Run> = descent.runs.iter().map(|run| ended(run.settings.clone())).collect();
    let shown = labelled(descent, &runs);
    let notes: Vec<_> = descent.notes.iter().map(|note| (occasion(note), form.prose(&note.text))).collect();
    let challenge = descent.challenge.as_ref().map(|goal| {
        let solved = runs[0].settings().changed(&goal.solution).ok().map(|settings| ended(Arc::new(settings)));
        form.exercise(
            &format!("Challenge {number}"),
            &(task(goal, form) + &hints_and_solution(goal, solved.as_ref(), form)),
        )
    });
    let hidden = descent.display.hidden;
    let folded_if = |is_hidden, title, body: String| if is_hidden { form.folded(title, &body) } else { body };
    [
        folded_if(hidden.settings, "The settings", form.settings(&settings(descent))),
        first_step(descent, form),
        charts(descent, &shown, Answers::Folded, |_| true, form),
        form.labelled(&notes),
        folded_if(hidden.diagnosis, "How it ends, and why", results(&shown, form)),
        challenge.unwrap_or_default(),
    ]
    .concat()
}

/// The descent as a problem to work: its settings, and where it starts. Its course is charted only where that is the
/// question, as in a challenge or a run to be diagnosed.
pub fn write_problem(descent: &Descent, number: usize, form: &dyn Form, watch: &mut dyn FnMut(&Run)) -> String {
    let hidden = descent.display.hidden;
    let is_run = descent.challenge.is_some() || hidden.diagnosis || hidden.settings;
    let step = if is_run { u64::MAX } else { 0 };
    let runs: Vec<Run> = descent.runs.iter().map(|run| run_to(step, run.settings.clone(), watch)).collect();
    // A sweep shows which settings are best.
    let is_wanted = |kind: ChartKind| kind != ChartKind::Sweep && (is_run || !kind.is_timeline());
    let challenge = |goal| form.exercise(&format!("Challenge {number}"), &task(goal, form));
    let guess = || form.paragraph(&Line::plain("Work out the first step."));
    [
        if hidden.settings { String::new() } else { form.settings(&settings(descent)) },
        charts(descent, &labelled(descent, &runs), Answers::LeftOut, is_wanted, form),
        if descent.display.predict > 0 { guess() } else { String::new() },
        descent.challenge.as_ref().map(challenge).unwrap_or_default(),
    ]
    .concat()
}

fn run_to(step: u64, settings: Arc<Settings>, watch: &mut dyn FnMut(&Run)) -> Run {
    let mut run = Run::new(settings);
    run.seek_watched(step, watch);
    run
}

fn labelled<'a>(descent: &'a Descent, runs: &'a [Run]) -> Vec<Shown<'a>> {
    descent.runs.iter().zip(runs).map(|(own, run)| Shown { label: &own.label, run }).collect()
}

/// The main run's keys as the lesson gives them, and then what each compared run changes.
fn settings(descent: &Descent) -> Vec<(String, String)> {
    let main = &descent.runs[0].settings;
    let mut settings = grouped(main.keys.entries());
    if is_rule_folded(descent, main) {
        settings.shift_remove("update");
    }
    if let Some((data, rows)) = settings.get_mut("data").zip(main.objective.rows()) {
        *data += &format!(", {}", plural(rows as u64, "row"));
        if main.objective.left_out() > 0 {
            *data += &format!(" ({} left out for gaps)", count(main.objective.left_out() as u64));
        }
    }
    let inherited = main.spelled_out().entries();
    let compared = descent.runs[1..].iter().map(|run| {
        let mut changes = run.settings.keys.entries();
        changes.retain(|key, value| {
            inherited.get(key) != Some(value) && !(key == "update" && is_rule_folded(descent, &run.settings))
        });
        (format!("“{}”", run.label), phrase(changes))
    });
    settings.into_iter().chain(compared.filter(|(_, changes)| !changes.is_empty())).collect()
}

/// A written rule is part of the working, unless it is the very thing that a challenge asks to have mended.
fn is_rule_folded(descent: &Descent, own: &Settings) -> bool {
    let Hidden { working, settings, .. } = descent.display.hidden;
    let is_to_mend = descent.challenge.as_ref().is_some_and(|challenge| challenge.allows("update"));
    is_withheld(descent, own) || (working && !settings && !is_to_mend)
}

/// Whether these settings have the rule that the challenge asks to have written.
fn is_withheld(descent: &Descent, settings: &Settings) -> bool {
    descent.challenge.as_ref().is_some_and(|challenge| challenge.withholds(settings))
}

/// Entries such as `start.w` and `start.b`, gathered under their key.
fn grouped(entries: IndexMap<String, String>) -> IndexMap<String, String> {
    let mut groups: IndexMap<String, Vec<String>> = IndexMap::new();
    for (key, value) in entries {
        let (key, value) =
            key.split_once('.').map_or((&*key, value.clone()), |(key, part)| (key, format!("{part} = {value}")));
        groups.entry(key.to_owned()).or_default().push(value);
    }
    groups.into_iter().map(|(key, values)| (key, values.join(", "))).collect()
}

fn phrase(entries: IndexMap<String, String>) -> String {
    grouped(entries).iter().map(|(key, value)| format!("{key} {value}")).collect::<Vec<_>>().join("; ")
}

fn first_step(descent: &Descent, form: &dyn Form) -> String {
    let mut run = Run::new(descent.runs[0].settings.clone());
    run.seek(1);
    if run.step() == 0 {
        return String::new();
    }
    let worked = form.verbatim(&|charset| arithmetic(&run, ARITHMETIC_ROWS, ARITHMETIC_COLUMNS, charset));
    match descent.display.predict {
        0 if descent.display.hidden.working || is_withheld(descent, run.settings()) => {
            form.folded("The first step", &worked)
        }
        0 => form.labelled(&[(Line::plain("First step"), worked)]),
        _ => form.folded("Work out the first step, then compare", &worked),
    }
}

fn charts(
    descent: &Descent,
    shown: &[Shown],
    answers: Answers,
    is_wanted: impl Fn(ChartKind) -> bool,
    form: &dyn Form,
) -> String {
    let display = &descent.display;
    let settings: Vec<&Settings> = shown.iter().map(|shown| &**shown.run.settings()).collect();
    let reveal = answers == Answers::Folded;
    let scene = |focus| Scene {
        reveal,
        has_verdicts: reveal && !display.hidden.diagnosis,
        ..display.scene(shown.to_vec(), focus)
    };
    // The tall charts go first, so that each sits beside one of its own height.
    let mut kinds = display.charts_for(&settings);
    kinds.retain(|kind| is_wanted(*kind) && !display.hidden.covers(*kind));
    kinds.sort_by_key(|kind| kind.is_timeline());
    let charts = kinds
        .into_iter()
        .filter_map(|kind| Some((kind, scene(settings.iter().position(|settings| display.offers(kind, settings))?))));
    form.charts(&ChartRenderer::default(), &charts.collect::<Vec<_>>())
}

/// Where each run ends, beside the exact minimum, and what the tutor makes of it.
fn results(shown: &[Shown], form: &dyn Form) -> String {
    let row = |Shown { label, run }: &Shown| {
        let steps = plural(run.step(), "step");
        let ending = match run.ending() {
            Some(Ending::Converged) => format!("{steps}, until one was short"),
            Some(failed @ Ending::Failed(_)) => format!("{steps}, then {}", failed.status().name()),
            Some(Ending::Finished) | None => steps,
        };
        let holdout = run.state().holdout(run.objective()).map(|loss| format!(" (held out: {})", short(loss)));
        let cost = short(run.cost()) + &holdout.unwrap_or_default();
        vec![(*label).to_owned(), ending, point(run.settings(), run.parameters()), cost]
    };
    let main = shown[0].run.settings();
    let exact = main.exact().ok().map(|exact| {
        let is_shared = shown.iter().all(|other| other.run.objective().is_same_as(&main.objective));
        let label = if is_shared { "exact minimum".to_owned() } else { format!("exact minimum of {}", shown[0].label) };
        vec![label, String::new(), point(main, &exact.parameters), short(exact.cost)]
    });
    let rows: Vec<_> = shown.iter().map(row).chain(exact).collect();
    let verdict = |Shown { label, run }: &Shown| {
        let (diagnosis, label) = (diagnose(run), if shown.len() > 1 { label } else { "At the end" });
        let reason = format!(": {}.", diagnosis.reason);
        (Line::plain(label), form.paragraph(&Line::new(diagnosis.headline, diagnosis.role).and(reason, Role::Plain)))
    };
    form.table(&["run", "after", "parameters", "cost"], &rows)
        + &form.labelled(&shown.iter().map(verdict).collect::<Vec<_>>())
}

fn point(settings: &Settings, parameters: &[f64]) -> String {
    let named = |values: &[f64]| {
        let each = settings.names().iter().zip(values).map(|(name, value)| format!("{name} = {}", short(*value)));
        each.collect::<Vec<_>>().join(", ")
    };
    match settings.objective.original_units(parameters) {
        Some(original) => format!("{} (unscaled: {})", named(parameters), named(&original)),
        None => named(parameters),
    }
}

fn occasion(note: &Note) -> Line {
    let when = note.when.as_ref().map(|(changes, _)| format!(", with {}", phrase(changes.entries())));
    Line::plain(format!("Step {}{}", count(note.step), when.unwrap_or_default()))
}

fn task(challenge: &Challenge, form: &dyn Form) -> String {
    let goal = match &challenge.goal {
        Goal::Condition { condition, hold: 1 } => {
            Line::plain("Reach ").and(condition.text(), Role::Code).and(" at the end of the run.", Role::Plain)
        }
        Goal::Condition { condition, hold } => Line::plain("Reach ")
            .and(condition.text(), Role::Code)
            .and(format!(" on each of the last {}.", plural(*hold, "step")), Role::Plain),
        Goal::Matches { .. } => {
            Line::plain(format!("Take the same steps as {}, from any start and at any rate.", challenge.matched_name()))
        }
    };
    let free = format!(" You may change {}.", list(&challenge.adjust, "and"));
    let forbidden =
        (!challenge.forbid.is_empty()).then(|| format!(" You may not use {}.", challenge.forbidden_in_words()));
    form.paragraph(&goal.and(free + &forbidden.unwrap_or_default(), Role::Plain))
}

fn hints_and_solution(challenge: &Challenge, solved: Option<&Run>, form: &dyn Form) -> String {
    let mut body = String::new();
    for (hint, number) in challenge.hints.iter().zip(1..) {
        body += &form.folded(&format!("Hint {number}"), &form.prose(hint));
    }
    let outcome =
        solved.and_then(|run| challenge.standing(run)).map(|standing| format!(", which ends with {standing}"));
    let solution = Line::plain("Use ")
        .and(phrase(challenge.solution.entries()), Role::Code)
        .and(outcome.unwrap_or_default() + ".", Role::Plain);
    body + &form.folded("Solution", &form.paragraph(&solution))
}
