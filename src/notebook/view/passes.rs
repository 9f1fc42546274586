//! The forward and backward passes: a table of every value and slope, and under it the working of the latest.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use super::screen::Screen;
use crate::notation::{Line, Role, short};
use crate::notebook::command::Action;
use crate::notebook::descent::OpenPasses;
use crate::notebook::notice::sentence;
use crate::tutor::{Stage, StageWorking, TableRow};

/// The columns that a value or a slope keeps free, so that the table holds still as it fills.
const NUMBER_COLUMNS: usize = 11;
/// With less room than this, the formulas are left out.
const FEWEST_FORMULA_COLUMNS: usize = 16;
/// The rows under the table.
const WORKING_ROWS: u16 = 5;

pub fn render(passes: &OpenPasses, area: Rect, screen: &mut Screen) {
    let (walk, next) = (&passes.walk, passes.walk.stages.get(passes.done).copied());
    let direction = match next {
        Some(Stage { is_backward: false, .. }) => "Forward pass",
        Some(Stage { is_backward: true, .. }) => "Backward pass",
        None => "Both passes",
    };
    let row = walk.row_number.map(|number| format!(", for row {number}")).unwrap_or_default();
    let area = screen.panel(&Line::new(format!("{direction}{row}"), Role::Heading), area);
    let rows = table(passes, next, area, screen);
    let table_rows = (rows.len() as u16).min(area.height.saturating_sub(WORKING_ROWS).max(3));
    let gap = u16::from(area.height >= table_rows + WORKING_ROWS);
    let [upper, _, lower] = Layout::vertical([Length(table_rows), Length(gap), Fill(1)]).areas(area);
    screen.table(&rows, next.map_or(0, |stage| stage.value + 1), upper);

    let mut lines = match (&passes.field, next) {
        (Some(_), Some(stage)) => in_names(&walk.working(stage)),
        _ => worked(passes),
    };
    lines.extend(passes.field.is_none().then(|| invitation(passes, next)));
    let lines: Vec<Line> = lines.iter().flat_map(|line| line.wrapped(lower.width.into(), screen.charset)).collect();
    let (Some(field), Some(stage)) = (&passes.field, next) else { return screen.lines(&lines, lower) };
    let above = (lines.len() as u16).min(lower.height.saturating_sub(2));
    let [above, field_area, below] = Layout::vertical([Length(above), Length(1), Fill(1)]).areas(lower);
    screen.lines(&lines, above);
    screen.field(
        &Line::new(format!("Your guess: {} = ", walk.working(stage).subject), Role::Warning),
        field,
        field_area,
    );
    field.fault().inspect(|fault| screen.wrapped(&Line::new(sentence(fault), Role::Bad), below));
}

fn table(passes: &OpenPasses, next: Option<Stage>, area: Rect, screen: &Screen) -> Vec<Vec<Line>> {
    let last = passes.done.checked_sub(1).map(|stage| passes.walk.stages[stage]);
    let number = |text: Option<String>, stage: Stage| match text {
        Some(text) => Line::new(text, if last == Some(stage) { Role::Selected } else { Role::Plain }),
        None => Line::new(if next == Some(stage) { "?" } else { "" }, Role::Warning),
    };
    let row = |(value, TableRow { name, source, value: known, slope }): (usize, TableRow)| {
        let pointer = if next.is_some_and(|stage| stage.value == value) { "▸ " } else { "  " };
        let is_formula = passes.walk.stages.contains(&Stage { value, is_backward: false });
        vec![
            Line::new(pointer, Role::Focus).and(name, Role::Strong).fitted(usize::from(area.width) / 4, screen.charset),
            Line::new(source, if is_formula { Role::Maths } else { Role::Faint })
                .fitted(usize::from(area.width) * 3 / 8, screen.charset),
            number(known, Stage { value, is_backward: false }).padded(NUMBER_COLUMNS),
            number(slope, Stage { value, is_backward: true }).padded(NUMBER_COLUMNS),
        ]
    };
    let slope = format!("slope of the {}", passes.walk.goal_name());
    let headings = ["", "", "value", &slope].map(|heading| Line::new(heading, Role::Faint)).to_vec();
    let mut rows: Vec<Vec<Line>> =
        [headings].into_iter().chain(passes.walk.table(passes.done).into_iter().enumerate().map(row)).collect();
    // The formulas give way to the numbers, since the working has the one that matters.
    let width =
        |column: usize| rows.iter().map(|row| row[column].spelled(screen.charset).width() + 2).max().unwrap_or(0);
    let room = usize::from(area.width).saturating_sub([0, 2, 3].map(width).iter().sum::<usize>() + 2);
    let needed = width(1).min(FEWEST_FORMULA_COLUMNS);
    for row in &mut rows {
        if room < needed {
            row.remove(1);
        } else {
            row[1] = row[1].fitted(room, screen.charset);
        }
    }
    rows
}

/// What a stage is worked out from, with no numbers.
fn in_names(working: &StageWorking) -> Vec<Line> {
    let formula = Line::new(format!("{} = {}", working.subject, working.in_names), Role::Maths);
    [formula].into_iter().chain(local_slopes(working)).collect()
}

fn local_slopes(working: &StageWorking) -> Option<Line> {
    let slopes = Some(working.local_slopes.join(", ")).filter(|slopes| !slopes.is_empty())?;
    Some(Line::new("where ", Role::Faint).and(slopes, Role::Maths))
}

/// The latest stage in full, after the verdict on any guess at it.
fn worked(passes: &OpenPasses) -> Vec<Line> {
    let Some(stage) = passes.done.checked_sub(1) else { return Vec::new() };
    let working = passes.walk.working(passes.walk.stages[stage]);
    let numbers = working.in_numbers.as_ref().map(|numbers| format!(" = {numbers}")).unwrap_or_default();
    let sum = Line::new(format!("{} = {}{numbers} = ", working.subject, working.in_names), Role::Maths);
    let verdict = passes.mark.as_ref().map(|mark| match mark.is_right {
        true => Line::new("Right.", Role::Good),
        false => Line::new("Not quite. ", Role::Warning).and(&mark.remark, Role::Plain),
    });
    verdict.into_iter().chain([sum.and(short(working.result), Role::Strong)]).chain(local_slopes(&working)).collect()
}

fn invitation(passes: &OpenPasses, next: Option<Stage>) -> Line {
    let step = Action::Step;
    match next {
        Some(stage) => Line::new(format!("Next: {}. ", passes.walk.working(stage).subject), Role::Warning)
            .and(format!("Type your guess, or press {step} to see it."), Role::Plain),
        None if passes.walk.row_number.is_some() => {
            Line::plain(format!("That is this row's share of the gradient. {step} takes the step."))
        }
        None => Line::plain(format!("That is the whole gradient. {step} takes the step.")),
    }
}
