//! Under the status line: the working, and then the diagnosis or whatever is more pressing.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use super::layout::{NARROW, prose_columns};
use super::screen::Screen;
use super::{quiz, tables};
use crate::notation::{Charset, Line, Role, count, with_symbols};
use crate::notebook::command::{Action, CONFIRM};
use crate::notebook::descent::{AdviceState, Guess, Mode, OpenDescent};
use crate::notebook::field::Field;
use crate::notebook::notice::sentence;
use crate::notebook::state::Notebook;
use crate::plot::marker;
use crate::tutor::{self, Diagnosis};

/// It stands before the working, so that the numbers there are not taken for those of the next step.
const LAST_STEP: &str = "last step  ";

/// Says whether the lines that it drew give the parameters' values, or a row for each compared run.
pub fn render(notebook: &Notebook, open: &OpenDescent, area: Rect, screen: &mut Screen) -> bool {
    let question = notebook.open.open_question();
    let field = open_field(open, area).or_else(|| Some((quiz::field_label(), question?.field.as_ref()?)));
    if area.is_empty() {
        return false;
    }
    let message = match (&field, question) {
        // A quiz's fault is above the charts, with its question.
        (Some(_), Some(question)) if open_field(open, area).is_none() => {
            Some(quiz::preview(question, area.width.into(), screen.charset).unwrap_or_default())
        }
        (Some((_, field)), _) => field.fault().map(|fault| Line::new(sentence(fault), Role::Bad)),
        (None, _) if let Some(news) = news(open) => Some(news),
        (None, Some(question)) if question.choices().is_some() => {
            screen.lines(&quiz::choices_under_charts(question, prose_columns(area), screen.charset), area);
            return false;
        }
        (None, Some(question)) => Some(quiz::prompt(question)),
        (None, None) => None,
    };
    // The diagnosis has one row, unless there are rows to spare. Anything else takes what it needs.
    let rows = match &message {
        Some(message) => message.wrapped(area.width.into(), screen.charset).len().max(1) as u16,
        None if field.is_some() => 0,
        None => 1 + u16::from(area.height > 4),
    };
    let field_rows = u16::from(field.is_some());
    let heights = [Fill(1), Length(field_rows), Length(rows.min(area.height - field_rows))];
    let [upper, field_area, lower] = Layout::vertical(heights).areas(area);
    match (&field, message) {
        (_, Some(message)) => screen.wrapped(&message, lower),
        (None, None) => screen.wrapped(&diagnosis(open, lower, screen.charset), lower),
        _ => {}
    }
    field.inspect(|(label, field)| screen.field(label, field, field_area));
    !upper.is_empty() && working(open, upper, screen)
}

fn working(open: &OpenDescent, area: Rect, screen: &mut Screen) -> bool {
    let (run, rows, is_guessing) = (open.run(), area.height.into(), matches!(open.mode, Mode::Guessing(_)));
    if open.is_comparison() && !is_guessing && open.verdict.is_none() {
        tables::runs(open, area, screen);
        return true;
    } else if open.runs.is_busy() || open.hidden().working {
        return false;
    } else if is_guessing || run.step() == 0 {
        let lines = if is_guessing { tutor::prompt } else { tutor::arithmetic };
        screen.lines(&lines(run, rows, area.width.into(), screen.charset), area);
        return false;
    }
    let label = if area.width < NARROW { "" } else { LAST_STEP };
    let [left, right] = Layout::horizontal([Length(label.len() as u16), Fill(1)]).areas(area);
    screen.lines(&[Line::new(label, Role::Faint)], left);
    screen.lines(&tutor::arithmetic(run, rows, right.width.into(), screen.charset), right);
    run.parameters().len() <= rows
}

/// The field of the current mode, with its label.
fn open_field(open: &OpenDescent, area: Rect) -> Option<(Line, &Field)> {
    let (label, field) = match &open.mode {
        Mode::Guessing(Guess { typed, field, .. }) => {
            let names = open.settings().names();
            let which = if names.len() > 1 {
                format!(" ({} of {})", typed.len() + 1, count(names.len() as u64))
            } else {
                String::new()
            };
            let lead = if area.width < NARROW { "Guess".to_owned() } else { format!("Your guess{which}:") };
            (format!("{lead} next {} = ", with_symbols(&names[typed.len()])), field)
        }
        Mode::Saving(field) => ("Save to the file: ".to_owned(), field),
        Mode::PickingEntry(field) => (format!("Entry, such as {}: ", open.settings().names().last()?), field),
        _ => return None,
    };
    Some((Line::new(label, Role::Warning), field))
}

/// What is more pressing than the diagnosis, if anything is.
fn news(open: &OpenDescent) -> Option<Line> {
    let headed =
        |headline: &str, role, rest: String| Some(Line::new(headline, role).and(with_symbols(&rest), Role::Plain));
    let challenge =
        open.descent.challenge.as_ref().filter(|_| open.runs.focus == 0 && open.is_goal_met() == Some(true));
    let how = challenge.map(|challenge| match challenge.standing(open.run()) {
        Some(standing) => format!("the run ends with {standing}"),
        None => "the same steps, here and from other starts at other rates".to_owned(),
    });
    match (&open.mode, &open.verdict, how) {
        (.., Some(how)) if open.outcome.is_solved() => headed("Solved:", Role::Good, format!(" {how}.")),
        (.., Some(how)) => headed(
            "Goal met:",
            Role::Strong,
            format!(" {how}. The solution was shown first, so it does not count as solved."),
        ),
        (Mode::Stepping, None, _) if let Some(miss) = open.miss() => headed("Not yet.", Role::Bad, format!(" {miss}")),
        (Mode::Moving(_), ..) => {
            headed("Moving the start:", Role::Warning, format!(" use the arrows, or click or drag. {CONFIRM} ends."))
        }
        (Mode::Stepping, ..) if open.runs.is_busy() && !open.player.is_playing() => {
            Some(Line::plain(format!("Working, {} steps so far. Any key stops.", count(open.run().step()))))
        }
        _ if open.runs.is_busy() => Some(Line::plain("Working…")),
        (_, Some(verdict), _) => headed(
            &verdict.headline,
            if verdict.right { Role::Good } else { Role::Warning },
            format!(" {}", verdict.reason),
        ),
        _ if open.is_by_hand() => Some(Line::plain(format!(
            "No steps are taken here. {} lets you move the start by hand.",
            Action::MoveStart
        ))),
        _ => None,
    }
}

/// The diagnosis of the run in focus, under that run's marker if there are others. The advice, or else the limit on the
/// rate, follows it where there is room.
fn diagnosis(open: &OpenDescent, area: Rect, charset: Charset) -> Line {
    if open.hidden().diagnosis {
        return in_place_of_diagnosis(open);
    }
    let whose = open.is_comparison().then(|| marker(open.runs.focus, charset).and(" ", Role::Plain));
    let diagnosis = open.diagnosis();
    let line = whose.unwrap_or_default().join(&in_words(&diagnosis));
    let advice = match open.advice() {
        AdviceState::Found(advice) if open.run().ending().is_some() => Some(&advice.text),
        _ => None,
    };
    let limit = diagnosis.limit.as_ref().filter(|_| open.may_explain());
    let mut longer =
        advice.into_iter().chain(limit).map(|more| line.clone().and(format!(" {}", with_symbols(more)), Role::Plain));
    longer.find(|longer| longer.wrapped(area.width.into(), charset).len() <= area.height.into()).unwrap_or(line)
}

/// What stands where the diagnosis is hidden.
fn in_place_of_diagnosis(open: &OpenDescent) -> Line {
    if open.is_matching() && !open.descent.display.hidden.diagnosis {
        Line::new("These are the steps to match. Their rule is hidden until yours takes them.", Role::Faint)
    } else if let Some(ending) = missed_with(open) {
        Line::new("Not yet.", Role::Bad).and(with_symbols(&format!(" The run {ending}.")), Role::Plain)
    } else if open.has_exercise {
        Line::new("The diagnosis is hidden here: it is yours to make.", Role::Faint)
    } else {
        Line::default()
    }
}

/// How the learner's own run ends, if it has missed a goal.
fn missed_with(open: &OpenDescent) -> Option<String> {
    let challenge =
        open.descent.challenge.as_ref().filter(|_| open.is_changed() && open.is_goal_met() == Some(false))?;
    let run = open.runs.main();
    match run.ending()?.status().is_failure() {
        true => Some(format!("fails in step {}", count(run.step() + 1))),
        false => Some(format!("ends with {}", challenge.standing(run)?)),
    }
}

/// Its headline in the colour of its kind, and its reason.
pub fn in_words(diagnosis: &Diagnosis) -> Line {
    let reason = with_symbols(&format!(" {}.", diagnosis.reason));
    Line::new(format!("{}:", diagnosis.headline), diagnosis.role).and(reason, Role::Plain)
}
