//! A descent's tables: of compared runs, of the ladder's rates and of the latest steps.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use super::screen::Screen;
use crate::descent::{Ending, Run, Status};
use crate::notation::{Charset, Line, Role, exact, short, with_symbols};
use crate::notebook::command::Action;
use crate::notebook::descent::{Ladder, OpenDescent, Runs, StepTable};
use crate::plot::marker;

/// The columns of the longest number at full precision.
const FULL_NUMBER: usize = 23;

pub fn named(name: &str, value: impl AsRef<str>) -> Line {
    Line::new(format!("{name} "), Role::Faint).and(value, Role::Plain)
}

pub fn cost(runs: &Runs, run: &Run) -> String {
    runs.cost(run).map_or("…".to_owned(), short)
}

/// The loss on the held-out rows, if there are any.
pub fn held_out(runs: &Runs, run: &Run) -> Option<String> {
    run.settings().keys.holdout.as_ref()?;
    Some(runs.cost(run).and_then(|_| run.state().holdout(run.objective())).map_or("…".to_owned(), short))
}

/// Each parameter's name and value, if they are few enough for a line.
pub fn values(run: &Run) -> Vec<(String, String)> {
    let values = run.settings().names().iter().zip(run.parameters()).filter(|_| run.parameters().len() <= 3);
    values.map(|(name, value)| (with_symbols(name), short(*value))).collect()
}

/// How the run ended, in a word.
pub fn ending(open: &OpenDescent, run: &Run) -> Option<Line> {
    Some(match run.ending().filter(|_| run.settings().steps > 0).map(Ending::status)? {
        _ if open.hidden().diagnosis => Line::new("ended", Role::Strong),
        Status::Converged => Line::new("stopped", Role::Strong),
        status => Line::new(status.name(), if status.is_failure() { Role::Bad } else { Role::Strong }),
    })
}

/// A run's marker and label, picked out if it is in focus, and its cost. Numbers are padded to hold the columns still.
fn run_cells(runs: &Runs, index: usize, area: Rect, charset: Charset) -> Vec<Line> {
    let (pointer, role) = if index == runs.focus { ("▸", Role::Strong) } else { (" ", Role::Plain) };
    let shown = runs.shown()[index];
    let label = Line::new(pointer, Role::Focus).join(&marker(index, charset)).and(format!(" {}", shown.label), role);
    let mut cells =
        vec![label.fitted(usize::from(area.width) * 2 / 5, charset), named("cost", cost(runs, shown.run)).padded(14)];
    cells.extend(held_out(runs, shown.run).map(|loss| named("held out", loss).padded(17)));
    cells
}

/// Whether the runs have all taken the same steps, and all ended alike if they have. Then that need be said only once.
pub fn are_level(open: &OpenDescent) -> bool {
    let place = |run: &Run| (run.step(), ending(open, run));
    open.runs.shown().iter().all(|shown| place(shown.run) == place(open.run()))
}

/// A row for each compared run.
pub fn run_rows(open: &OpenDescent, area: Rect, charset: Charset) -> Vec<Vec<Line>> {
    let (shown, are_level) = (open.runs.shown(), are_level(open));
    let has_one_parameter = shown.iter().all(|shown| shown.run.parameters().len() == 1);
    let row = |index: usize| {
        let (run, mut cells) = (shown[index].run, run_cells(&open.runs, index, area, charset));
        let values = values(run).into_iter().filter(|_| has_one_parameter);
        cells.extend(values.map(|(name, value)| named(&name, format!("{value:9}"))));
        let ended = ending(open, run).map(|ending| ending.and(" at ", Role::Faint)).unwrap_or_default();
        cells.extend((!are_level).then(|| ended.join(&named("step", run.step().to_string()))));
        cells
    };
    (0..shown.len()).map(row).collect()
}

pub fn runs(open: &OpenDescent, area: Rect, screen: &mut Screen) {
    screen.table(&run_rows(open, area, screen.charset), open.runs.focus, area);
}

pub fn ladder(open: &OpenDescent, ladder: &Ladder, area: Rect, screen: &mut Screen) {
    let title = if ladder.runs.is_busy() { "Working. Any key stops." } else { "Where each nearby rate ends" };
    let (area, best) = (screen.panel(&Line::new(title, Role::Heading), area), ladder.best());
    let row = |index: usize| {
        let mut cells = run_cells(&ladder.runs, index, area, screen.charset);
        cells.push(match ladder.diagnoses.get(index).filter(|_| !open.hidden().diagnosis) {
            Some(_) if best == Some(index) => Line::new("← best", Role::Good),
            kind => Line::plain(kind.map(|kind| kind.name().replace('-', " ")).unwrap_or_default()),
        });
        cells
    };
    screen.table(&(0..ladder.runs.shown().len()).map(row).collect::<Vec<_>>(), ladder.runs.focus, area);
}

/// The latest steps at full precision, with as many parameters as fit.
pub fn steps(open: &OpenDescent, table: &StepTable, area: Rect, screen: &mut Screen) {
    let (run, names) = (open.run(), open.settings().names());
    let digits = run.settings().steps.to_string().len().max(4);
    let fitting = (usize::from(area.width).saturating_sub(digits) / (FULL_NUMBER + 1)).clamp(1, names.len() + 1);
    let first = table.first_column.min(names.len() + 1 - fitting);
    let [upper, lower] = Layout::vertical([Fill(1), Length((fitting <= names.len()).into())]).areas(area);
    let row = |step: String, cells: Vec<String>, role| {
        let cells = cells.into_iter().map(|cell| Line::new(cell, role).padded(FULL_NUMBER - 1));
        [Line::new(format!("{step:>digits$}"), Role::Faint)].into_iter().chain(cells).collect::<Vec<_>>()
    };
    let headings =
        (first..first + fitting).map(|column| names.get(column).map_or("cost".to_owned(), |name| with_symbols(name)));
    let mut rows = vec![row("step".to_owned(), headings.collect(), Role::Strong)];
    for (step, numbers) in table.latest(run, usize::from(upper.height).saturating_sub(1), first..first + fitting) {
        let role = if step == run.step() { Role::Strong } else { Role::Plain };
        rows.push(row(step.to_string(), numbers.into_iter().map(exact).collect(), role));
    }
    screen.table(&rows, 0, upper);
    let help = format!("{} and {} show the other columns", Action::TurnLeft, Action::TurnRight);
    screen.lines(&[Line::new(help, Role::Faint)], lower);
}
