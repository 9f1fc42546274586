//! A descent cell: prose, charts, numbers, arithmetic and diagnosis. The rows that each gets depend on the cell and the
//! terminal but not on the step, so that nothing jumps while the learner steps.

use super::{Room, Screen, editor, numbers};
use crate::lesson::PROSE_ROWS;
use crate::notation::{Line, Role, count, plural};
use crate::notebook::experiment::{Experiment, Guess, Mode, sentence};
use crate::notebook::field::Field;
use crate::prose::Prose;
use crate::tutor;

/// The rows of each part, from the top.
#[derive(Clone, Copy, Default)]
struct Layout {
    prose: usize,
    goal: usize,
    /// Blank rows around the charts, on a large screen.
    gap: usize,
    charts: usize,
    status: usize,
    facts: usize,
    runs: usize,
    arithmetic: usize,
    diagnosis: usize,
}

impl Layout {
    fn new(experiment: &Experiment, text: &Prose, room: Room) -> Self {
        let (descent, narrow, tall) = (&experiment.descent, room.columns < 70, room.rows >= 32);
        let status = if narrow { 2 } else { 1 };
        if experiment.view_state.zoom {
            return Self { charts: room.rows.saturating_sub(status), status, ..Self::default() };
        }
        let height = |prose: &Prose| prose.lines(room.prose_columns(), room.charset).len();
        let stand_ins = descent.notes.iter().map(|note| &note.text).chain(&experiment.hints);
        let prose = stand_ins.map(height).fold(height(text), usize::max);
        let mut layout = Self {
            prose,
            goal: usize::from(descent.challenge.is_some()),
            gap: usize::from(tall),
            charts: 0,
            status,
            facts: numbers::rows_for_facts(experiment.settings(), room),
            runs: numbers::rows_for_runs(&experiment.runs, room, room.rows.saturating_sub(19)),
            arithmetic: if tall { (experiment.settings().names().len() + 3).min(8) } else { 3 },
            diagnosis: if narrow { 4 } else { 2 },
        };
        // Each part in turn gives way, down to so many rows, until the charts have theirs.
        type Part = fn(&mut Layout) -> &mut usize;
        let wanted = if tall { 14 } else { 9 };
        let cuts: [(usize, Part, usize); 11] = [
            (wanted, |layout| &mut layout.arithmetic, 3),
            (wanted, |layout| &mut layout.prose, PROSE_ROWS),
            (wanted, |layout| &mut layout.facts, 0),
            (9, |layout| &mut layout.diagnosis, 3),
            (9, |layout| &mut layout.arithmetic, 2),
            (if descent.runs.len() > 6 { 9 } else { 7 }, |layout| &mut layout.arithmetic, 1),
            (5, |layout| &mut layout.runs, 0),
            (5, |layout| &mut layout.diagnosis, 2),
            (5, |layout| &mut layout.prose, 2),
            (4, |layout| &mut layout.status, 1),
            (0, |layout| &mut layout.prose, 0),
        ];
        for (charts, part, least) in cuts {
            let missing = (layout.height() + charts).saturating_sub(room.rows);
            let rows = part(&mut layout);
            *rows = rows.saturating_sub(missing).max(least.min(*rows));
        }
        // A tall screen keeps some room for the neighbouring cells, and charts stay wider than they are high.
        let spare = room.rows.saturating_sub(layout.height());
        layout.charts = spare.min((spare * 5 / 6).max(24)).min((room.columns / 4).max(16));
        layout
    }

    fn height(self) -> usize {
        self.prose
            + self.goal
            + 2 * self.gap
            + self.charts
            + self.status
            + self.facts
            + self.runs
            + self.arithmetic
            + self.diagnosis
    }
}

/// The lines of the prose on show, and the rows that it has.
pub(super) fn prose_window(experiment: &Experiment, text: &Prose, room: Room) -> (usize, usize) {
    (experiment.prose(text).lines(room.prose_columns(), room.charset).len(), Layout::new(experiment, text, room).prose)
}

pub(super) fn draw(experiment: &mut Experiment, text: &Prose, scroll: usize, room: Room) -> Screen {
    let layout = Layout::new(experiment, text, room);
    let part = |mut lines: Vec<Line>, rows: usize| {
        lines.resize(rows, Line::default());
        Screen::of(lines.iter().map(|line| line.fitted(room.columns, room.charset)).collect())
    };
    let prose = experiment.prose(text);
    let mut lines = prose.lines(room.prose_columns(), room.charset).to_vec();
    // The cell's own text speaks of the lesson's settings, so it steps back while the learner tries others.
    if experiment.is_changed() && experiment.descent.challenge.is_none() && std::ptr::eq(prose, text) {
        lines = lines.iter().map(|line| line.as_role(Role::Faint)).collect();
    }
    let mut screen = Screen::of(lines).window(scroll, layout.prose, room);
    screen.lines.resize(layout.prose, Line::default());
    screen.append(part(goal(experiment, room).into_iter().collect(), layout.goal + layout.gap));
    let rest = layout.height() - screen.lines.len();
    match &experiment.mode {
        Mode::Editing(editor) => screen.append(editor::draw(experiment, editor, Room { rows: rest, ..room })),
        Mode::Ladder(ladder) => {
            let mut table = numbers::ladder(ladder, room);
            table.truncate(rest);
            screen.append(Screen::for_charts(rest - table.len()));
            screen.lines.extend(table);
        }
        _ => {
            screen.append(match experiment.view_state.table {
                true => part(numbers::steps(experiment, Room { rows: layout.charts, ..room }), layout.charts),
                false => Screen::for_charts(layout.charts),
            });
            screen.append(part(Vec::new(), layout.gap));
            screen.append(part(
                numbers::status(experiment, Room { rows: layout.status, ..room }, layout.facts == 0),
                layout.status,
            ));
            screen.append(part(numbers::facts(experiment, Room { rows: layout.facts, ..room }), layout.facts));
            screen.append(part(numbers::runs(&experiment.runs, Room { rows: layout.runs, ..room }), layout.runs));
            let working = if let Mode::Guessing(_) = experiment.mode { tutor::prompt } else { tutor::arithmetic };
            let arithmetic = (layout.arithmetic > 0 && !experiment.runs.is_busy())
                .then(|| working(experiment.run(), layout.arithmetic, room.columns, room.charset));
            screen.append(part(arithmetic.unwrap_or_default(), layout.arithmetic));
            if layout.diagnosis > 0 {
                screen.append(last_words(experiment, Room { rows: layout.diagnosis, ..room }));
            }
        }
    }
    screen
}

fn goal(experiment: &Experiment, room: Room) -> Option<Line> {
    let (challenge, run) = (experiment.descent.challenge.as_ref()?, experiment.runs.main());
    let before = if experiment.is_solved() { " (you solved it earlier)" } else { "" };
    let standing = match experiment.met {
        Some(true) if experiment.is_solved() => Line::new("✓ Solved", Role::Good),
        Some(true) => Line::new("Met, solution shown", Role::Strong),
        Some(false) => Line::new(format!("✗ Not met{before}"), Role::Bad),
        None if experiment.is_checking_goal() => Line::plain("Checking…"),
        None => Line::plain(format!("{} left{before}", plural(run.settings().steps - run.step(), "step"))),
    };
    let standing = standing.spelled(room.charset);
    let columns = room.columns.saturating_sub(standing.width() + 2);
    let goal = |lead: &str| {
        let held = if challenge.hold > 1 { format!("{lead} last {} steps", challenge.hold) } else { String::new() };
        Line::new("Goal: ", Role::Strong)
            .and(challenge.goal(), Role::Maths)
            .and(held, Role::Plain)
            .spelled(room.charset)
    };
    let goal = Some(goal(" for the")).filter(|goal| goal.width() <= columns).unwrap_or_else(|| goal(","));
    Some(goal.fitted(columns, room.charset).and("  ", Role::Plain).join(&standing))
}

/// The diagnosis, or whatever is more pressing: a field, a verdict, long work or a challenge's outcome.
fn last_words(experiment: &Experiment, room: Room) -> Screen {
    let outcome = experiment.descent.challenge.as_ref().zip(experiment.met.filter(|_| experiment.runs.focus == 0));
    let line = match (&experiment.mode, &experiment.verdict, outcome) {
        (Mode::Guessing(guess), ..) => return guessing(experiment, guess, room),
        (Mode::Saving(field), ..) => {
            return asking(
                Line::plain("Save as a lesson: "),
                field,
                "Type a file name, such as experiment.toml.",
                room,
            );
        }
        (Mode::Moving { .. }, ..) => {
            let start = experiment.settings().names().iter().zip(experiment.settings().start());
            Line::new("Moving the start: ", Role::Strong)
                .join(&numbers::values(start.map(|(name, value)| (name.as_str(), *value)), 6))
        }
        _ if experiment.runs.is_busy() => {
            Line::plain(format!("Working, {} steps so far. Any key stops.", count(experiment.run().step())))
        }
        (_, Some(verdict), _) => headed(&verdict.text, if verdict.right { Role::Good } else { Role::Warning }),
        (_, _, Some((challenge, true))) if !experiment.is_solved() => headed(
            &format!(
                "Goal met: the run ends with {}. The solution was shown first, so it does not count as solved.",
                challenge.standing(experiment.run())
            ),
            Role::Strong,
        ),
        (_, _, Some((challenge, true))) => headed(
            &format!("Solved: the run ends with {}. ↓ goes on.", challenge.standing(experiment.run())),
            Role::Good,
        ),
        _ => {
            let diagnosis = tutor::diagnose(experiment.run());
            // In a challenge the usual advice may name keys that are locked, or give the game away.
            let advice = if experiment.descent.challenge.is_some() { "" } else { &diagnosis.advice };
            headed(&format!("{} {advice}", diagnosis.text), diagnosis.kind.role())
        }
    };
    Screen::of(room.paragraph(&line, room.rows))
}

/// The text with its opening words, up to a colon or a full stop, picked out.
fn headed(text: &str, role: Role) -> Line {
    let end = [": ", ". "].iter().filter_map(|mark| text.find(mark)).min().map_or(text.len(), |at| at + 1);
    let (head, rest) = text.split_at(if end <= 40 { end } else { 0 });
    Line::new(head, role).and(rest.trim_end(), Role::Plain)
}

fn guessing(experiment: &Experiment, guess: &Guess, room: Room) -> Screen {
    let names = experiment.settings().names();
    let which =
        if names.len() > 1 { format!(" ({} of {})", guess.typed.len() + 1, names.len()) } else { String::new() };
    let lead = if room.columns < 60 { "Guess".to_owned() } else { format!("Your guess for the next step{which}:") };
    let label = Line::new(lead, Role::Warning).and(format!(" {} = ", names[guess.typed.len()]), Role::Plain);
    asking(label, &guess.field, "Type a number, or the arithmetic for it, and press Enter. Space skips.", room)
}

/// A field, and under it the fault in it or else some help.
fn asking(label: Line, field: &Field, help: &str, room: Room) -> Screen {
    let mut screen = Screen::of(Vec::new());
    screen.push_field(field.line(label, room.columns, room.charset));
    let below = field
        .fault
        .as_ref()
        .map_or_else(|| Line::new(help, Role::Faint), |fault| Line::new(sentence(fault), Role::Bad));
    screen.lines.extend(room.paragraph(&below, room.rows - 1));
    screen
}
