//! A descent's numbers: the status line, facts about the problem, and the tables of runs and of steps.

use super::Room;
use crate::descent::{Ending, Method, Run, Settings, Status};
use crate::notation::{Line, Role, count, digits, exact, plural, short, width};
use crate::notebook::experiment::{Experiment, Ladder, Runs};
use crate::plot::marker;
use crate::tutor::diagnose;

/// The usual width of a number on the screen. Keeping to it holds the rest of a line still, and so unsent.
const NUMBER: usize = 8;

fn named(name: &str, value: impl AsRef<str>) -> Line {
    Line::new(format!("{name} "), Role::Faint).and(value, Role::Plain)
}

fn cost(runs: &Runs, run: &Run) -> String {
    runs.cost(run).map_or("...".to_owned(), short)
}

/// `a = 1, b = 2`, to so many digits.
pub(super) fn values<'a>(values: impl Iterator<Item = (&'a str, f64)>, significant: usize) -> Line {
    Line::plain(
        values.map(|(name, value)| format!("{name} = {}", digits(value, significant))).collect::<Vec<_>>().join(", "),
    )
}

/// Fills the rows with as many of the items as fit, in order.
fn flow(items: impl IntoIterator<Item = Line>, gap: usize, room: Room) -> Vec<Line> {
    let mut lines = vec![Line::default(); room.rows];
    for item in items {
        let item = item.spelled(room.charset);
        let lead = |line: &Line| if line.0.is_empty() { 0 } else { gap };
        if let Some(line) =
            lines.iter_mut().find(|line| line.width() + lead(line) + width(item.text().trim_end()) <= room.columns)
        {
            *line = line.clone().and(" ".repeat(lead(line)), Role::Plain).join(&item);
        }
    }
    lines.iter().map(Line::trimmed).collect()
}

fn ending(run: &Run, briefly: bool) -> Option<Line> {
    let status = run.ending().map(Ending::status)?;
    let tolerance = short(run.settings().tolerance.unwrap_or_default());
    let text = match status {
        Status::Converged if briefly => "stopped".to_owned(),
        Status::Converged if run.settings().batching.is_some() => format!("stopped: pass shorter than {tolerance}"),
        Status::Converged => format!("stopped: step shorter than {tolerance}"),
        status => status.name(),
    };
    Some(Line::new(text, if status.is_failure() { Role::Bad } else { Role::Strong }))
}

/// `alone` says that there is no row of facts to carry how the run ended.
pub(super) fn status(experiment: &Experiment, room: Room, alone: bool) -> Vec<Line> {
    let (run, settings) = (experiment.run(), experiment.settings());
    let steps = settings.steps.to_string();
    let step = |total: bool| {
        let of = if total { format!(" of {steps}") } else { String::new() };
        named("step", run.step().to_string()).and(&of, Role::Faint).padded(5 + steps.len() + of.len())
    };
    let changing = settings.rate.fixed().is_none() || matches!(settings.method, Method::Search(_));
    let items = |total: bool, room: usize| {
        let number = |name: &str, value: f64, room: usize| named(name, format!("{:room$}", short(value)));
        let parameters = settings.names().iter().zip(run.parameters()).map(|(name, value)| number(name, *value, room));
        let first = [step(total), number("rate", run.rate(), if changing { room } else { 0 })];
        first
            .into_iter()
            .chain(parameters)
            .chain([named("cost", format!("{:room$}", cost(&experiment.runs, run)))])
            .collect::<Vec<_>>()
    };
    let ended = ending(run, true).filter(|_| alone);
    let fits = |items: &Vec<Line>| {
        let widths = items.iter().chain(&ended).map(|item| item.spelled(room.charset).width() + 2);
        widths.sum::<usize>() <= room.columns + 2
    };
    let mut line = [(true, NUMBER), (true, 6), (false, 6), (false, 0)]
        .into_iter()
        .map(|(total, room)| items(total, room))
        .find(fits);
    line.iter_mut().for_each(|line| line.extend(ended.clone()));
    let line = line.unwrap_or_else(|| {
        // Where not everything fits, the cost matters more than the last parameters.
        let mut line = items(true, 7);
        line[2..].rotate_right(1);
        line.splice(3..3, ended);
        line
    });
    flow(line, 2, room)
}

/// A function under plain descent has no facts that the status line cannot carry.
pub(super) fn rows_for_facts(settings: &Settings, room: Room) -> usize {
    let plain = settings.is_plain() && settings.rate.fixed().is_some() && settings.tolerance.is_none();
    match settings.objective.rows() {
        None => usize::from(!plain || settings.names().len() > 1),
        Some(_) => 1 + usize::from(settings.keys.standardize == Some(true) && room.columns < 140),
    }
}

pub(super) fn facts(experiment: &Experiment, room: Room) -> Vec<Line> {
    if room.rows == 0 {
        return Vec::new();
    }
    let (run, settings, objective) = (experiment.run(), experiment.settings(), experiment.run().objective());
    let point = |name: &str, theta: &[f64]| {
        Line::new(format!("{name} "), Role::Faint)
            .join(&values(settings.names().iter().map(String::as_str).zip(theta.iter().copied()), 6))
    };
    let minimum = settings
        .exact()
        .ok()
        .filter(|_| (experiment.descent.display.reveal || run.ending().is_some()) && objective.rows().is_some());
    let rows = objective.rows().map(|rows| match objective.left_out() {
        0 => plural(rows as u64, "row"),
        out => format!("{}, {} left out", plural(rows as u64, "row"), count(out as u64)),
    });
    let keys = settings.spelled_out().entries();
    let batch = settings.batching.map(|batching| named("batch", batching.size.to_string()));
    let items = [
        ending(run, false),
        run.state().holdout(objective).map(|loss| named("held-out loss", format!("{:NUMBER$}", short(loss)))),
        rows.map(|rows| Line::new(rows, Role::Faint)),
        minimum.map(|exact| point("exact", &exact.parameters)),
        objective.original_units(run.parameters()).map(|theta| point("now, in original units:", &theta)),
        minimum.map(|exact| named("lowest cost", short(exact.cost))),
        keys.get("method").filter(|_| !settings.is_plain()).map(|method| named("method", method)),
        keys.get("momentum").map(|momentum| named("momentum", momentum)),
        settings.rate.fixed().is_none().then(|| named("rate", &keys["rate"])),
        batch,
        experiment.is_changed().then(|| Line::new("changed: r resets", Role::Warning)),
    ];
    flow(items.into_iter().flatten(), 3, room)
}

/// The narrowest that a run's entry in the table can be.
const ENTRY: usize = 38;

/// The columns of the longest label, and of the rest of an entry.
fn entry_widths(runs: &Runs, room: Room) -> (usize, usize) {
    let shown = runs.shown();
    let steps = shown.iter().map(|shown| shown.run.settings().steps.to_string().len()).max().unwrap_or(1);
    let label = shown.iter().map(|shown| width(&room.charset.spell(shown.label))).max().unwrap_or(0);
    (label, "▸● ".chars().count() + " cost ".len() + NUMBER + " finished ".len() + steps)
}

/// A row each if `spare` allows, unless they fit whole side by side.
pub(super) fn rows_for_runs(runs: &Runs, room: Room, spare: usize) -> usize {
    let (count, (label, rest)) = (runs.shown().len(), entry_widths(runs, room));
    let rows = |entry: usize| count.div_ceil((room.columns / entry).max(1));
    match count {
        1 => 0,
        _ if rows(label + rest + 1) <= spare => rows(label + rest + 1),
        _ => rows(ENTRY),
    }
}

pub(super) fn runs(runs: &Runs, room: Room) -> Vec<Line> {
    let shown = runs.shown();
    let columns = room.columns / shown.len().div_ceil(room.rows.max(1));
    let (longest, rest) = entry_widths(runs, room);
    // The word "cost" goes first, and then the ends of the labels. A column is spare for a cost of unusual width.
    let worded = longest + rest < columns;
    let labels = longest.min((columns + "cost ".len()).saturating_sub(rest + 1));
    let entry = |index: usize| {
        let run = shown[index].run;
        labelled(runs, index, shown[index].label, labels, room)
            .and(if worded { "cost " } else { "" }, Role::Faint)
            .and(format!("{:NUMBER$} ", cost(runs, run)), Role::Plain)
            .join(&ending(run, true).unwrap_or_else(|| Line::new("step", Role::Faint)))
            .and(format!(" {}", run.step()), Role::Plain)
            .fitted(columns, room.charset)
            .padded(columns.min(labels + rest + 4))
    };
    let row = |row: usize| {
        (row..shown.len()).step_by(room.rows).fold(Line::default(), |line, index| line.join(&entry(index)))
    };
    (0..room.rows).map(|index| row(index).trimmed()).collect()
}

/// A run's marker and label, picked out if it is in focus.
fn labelled(runs: &Runs, index: usize, label: &str, columns: usize, room: Room) -> Line {
    let (pointer, role) =
        if index == runs.focus { (room.charset.pick("▸", ">"), Role::Strong) } else { (" ", Role::Plain) };
    let label = Line::new(label, role).fitted(columns, room.charset).padded(columns + 1);
    Line::new(pointer, Role::Focus).join(&marker(index, room.charset)).and(" ", Role::Plain).join(&label)
}

pub(super) fn ladder(ladder: &Ladder, room: Room) -> Vec<Line> {
    let (shown, best, busy) = (ladder.runs.shown(), ladder.best(), ladder.runs.is_busy());
    let heading = if busy { "Working. Any key stops." } else { "Where the run ends at each nearby rate" };
    let (labels, _) = entry_widths(&ladder.runs, room);
    let rows = shown.iter().enumerate().map(|(index, shown)| {
        let verdict = match Some(index) == best {
            true => Line::new("← best", Role::Good),
            false => Line::plain(if busy { String::new() } else { diagnose(shown.run).kind.name().replace('-', " ") }),
        };
        let ends = named(" cost", format!("{:12}", cost(&ladder.runs, shown.run)));
        labelled(&ladder.runs, index, shown.label, labels.min(room.columns / 3), room).join(&ends).join(&verdict)
    });
    [Line::new(heading, Role::Strong)]
        .into_iter()
        .chain(rows)
        .map(|line| line.fitted(room.columns, room.charset))
        .collect()
}

/// The latest steps at full precision, with as many parameters as fit.
pub(super) fn steps(experiment: &mut Experiment, room: Room) -> Vec<Line> {
    const WIDE: usize = 23;
    let run = experiment.runs.focused();
    let names = run.settings().names();
    let first = run.settings().steps.to_string().len().max(4);
    let fitting = (room.columns.saturating_sub(first) / WIDE).max(1);
    let skipped = experiment.view_state.column.min((names.len() + 1).saturating_sub(fitting));
    let row = |lead: String, cells: Vec<String>, role| {
        let cells = cells
            .iter()
            .skip(skipped)
            .take(fitting)
            .map(|text| Line::new(format!(" {text}"), role).fitted(WIDE + 2, room.charset).padded(WIDE));
        cells.fold(Line::new(format!("{lead:>first$} "), Role::Faint), |line, cell| line.join(&cell)).trimmed()
    };
    let hidden = names.len() + 1 > fitting;
    let mut lines =
        vec![row("step".to_owned(), names.iter().cloned().chain(["cost".to_owned()]).collect(), Role::Strong)];
    for (step, numbers) in experiment.table.latest(run, room.rows.saturating_sub(1 + usize::from(hidden))) {
        let cells = numbers.into_iter().flatten().copied().map(exact).collect();
        lines.push(row(step.to_string(), cells, if step == run.step() { Role::Strong } else { Role::Plain }));
    }
    lines.extend(hidden.then(|| Line::new(", and . show the other columns", Role::Faint)));
    lines
}
