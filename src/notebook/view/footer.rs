//! The last row: the keys that matter most just now, or a notice. The first key is the one to press next.

use ratatui::layout::Rect;
use ratatui::widgets::Clear;

use super::screen::Screen;
use crate::notation::{Line, Role};
use crate::notebook::command::Action::{self, *};
use crate::notebook::command::{CANCEL, CONFIRM, NEW_LINE, PRACTISE};
use crate::notebook::descent::{self, AdviceState, Inspector, Mode, OpenDescent, RowState};
use crate::notebook::dialog::{Dialog, Page};
use crate::notebook::key::Key;
use crate::notebook::notice::Notice;
use crate::notebook::quiz::OpenQuiz;
use crate::notebook::state::Notebook;

/// Some keys, and what they do.
type Offer = (String, &'static str);

/// More keys than this would only be a second help.
const MOST_OFFERS: usize = 9;

/// `has_more` says that what is on show can be scrolled.
pub fn render(notebook: &Notebook, has_more: bool, area: Rect, screen: &mut Screen) {
    if let Some(notice) = notebook.notice.clone().or(notebook.count.map(Notice::Count)) {
        // A notice that is too long for the footer borrows the rows above it.
        let notice = Line::new(notice.to_string(), Role::Warning);
        let rows = notice.wrapped(usize::from(area.width) - 1, screen.charset).len().min(3) as u16;
        let area = Rect { y: area.bottom() - rows, height: rows, ..area };
        screen.frame.render_widget(Clear, area);
        return screen.wrapped(&notice, Rect { x: 1, width: area.width - 1, ..area });
    }
    let entry = |(keys, does): Offer| Line::new(format!(" {keys}"), Role::Key).and(format!(" {does} "), Role::Faint);
    let (offers, ways_out) = offers(notebook, has_more);
    let mut offers = offers.into_iter().map(entry);
    // The first offer always shows, then the ways out, and then as many of the others as fit.
    let mut free = usize::from(area.width) + 1;
    let mut fits =
        |entry: &Line| free.checked_sub(entry.spelled(screen.charset).width()).map(|left| free = left).is_some();
    let first = offers.next().filter(&mut fits);
    let last: Vec<Line> = ways_out.into_iter().map(entry).filter(&mut fits).collect();
    let all = first.into_iter().chain(offers.filter(&mut fits).take(MOST_OFFERS)).chain(last);
    screen.lines(&[all.fold(Line::default(), |line, entry| line.join(&entry)).trimmed()], area);
}

fn key(key: impl ToString, does: &'static str) -> Offer {
    (key.to_string(), does)
}

fn pair(first: Key, second: Key, does: &'static str) -> Offer {
    (format!("{first}/{second}"), does)
}

/// What to offer, the most useful first; and what ends the footer.
fn offers(notebook: &Notebook, has_more: bool) -> (Vec<Offer>, Vec<Offer>) {
    let (open, close) = (&notebook.open, key(CANCEL, "close"));
    let scroll = has_more.then(|| pair(Key::Up, Key::Down, "scroll"));
    let in_dialog = match &notebook.dialog {
        Some(Dialog::Menu(_)) => Some(vec![
            Some(key(CONFIRM, "open")),
            Some(pair(Key::Up, Key::Down, "choose")),
            Some(key(PRACTISE, "practice")),
        ]),
        Some(Dialog::Text { page: Page::Keys, .. }) => Some(vec![Some(key(Help, "glossary")), scroll]),
        Some(Dialog::Text { page: Page::Glossary, .. }) => Some(vec![scroll, Some(key(Help, "keys"))]),
        Some(Dialog::Text { page: Page::Faults(_), .. }) => Some(vec![scroll]),
        None => None,
    };
    if let Some(offers) = in_dialog {
        return (offers.into_iter().flatten().collect(), vec![close, Quit.offer()]);
    } else if let Some(quiz @ OpenQuiz { field: Some(field), .. }) = &open.quiz {
        let recall = (field.is_empty() && quiz.has_answered()).then(|| key(Key::Up, "edit your last answer"));
        return ([key(CONFIRM, "check"), key(CANCEL, "cancel")].into_iter().chain(recall).collect(), Vec::new());
    } else if let Some(offers) = open.descent.as_ref().and_then(in_mode) {
        return (offers, Vec::new());
    }

    let is_last = notebook.focus + 1 == notebook.lesson.cells.len() && notebook.position.next.is_none();
    let mut onward = match has_more {
        true if open.descent.as_ref().is_some_and(|descent| descent.inspector.is_some()) => {
            Some(pair(Key::Up, Key::Down, "scroll"))
        }
        true => Some(key(Down, "more")),
        false => (!is_last).then(|| Down.offer()),
    };
    let mut offers = open.open_question().map(for_question).unwrap_or_default();
    match &open.descent {
        Some(descent) => {
            if offers.is_empty() && descent.inspector.is_none() && is_finished(descent) {
                offers.extend(onward.take());
            }
            offers.extend(for_descent(descent));
        }
        None => {
            offers.extend((offers.is_empty() && onward.is_some()).then(|| key(Step, "go on")));
            offers.extend((notebook.focus > 0).then(|| Up.offer()));
        }
    }
    offers.extend(
        open.quiz
            .as_ref()
            .filter(|quiz| quiz.is_over())
            .map(|quiz| key(Reset, if quiz.renews() { "new numbers" } else { "ask again" })),
    );
    offers.extend((notebook.position.lessons > 1).then(|| Menu.offer()));
    (offers, onward.into_iter().chain([Help.offer(), Quit.offer()]).collect())
}

fn for_question(quiz: &OpenQuiz) -> Vec<Offer> {
    let mut offers = match quiz.choices().map(|choices| (format!("1-{}", choices.list.len()), choices.needs_all)) {
        None => vec![key(CONFIRM, "answer")],
        Some((digits, false)) => vec![key(digits, "choose")],
        Some((digits, true)) => vec![key(digits, "tick all that are right"), key(CONFIRM, "check")],
    };
    let reveal = quiz.has_answered().then(|| key(Hint, "show the answer"));
    offers.extend(if quiz.has_more_hints() { Some(Hint.offer()) } else { reveal });
    offers
}

/// Whether the cell has nothing more to ask of the learner.
fn is_finished(open: &OpenDescent) -> bool {
    let is_watched =
        open.runs.is_at_end() && open.notes_missed().is_empty() && (open.is_changed() || !open.is_by_hand());
    if open.descent.challenge.is_some() { open.is_goal_met() == Some(true) } else { is_watched }
}

/// The keys of a mode that has its own.
fn in_mode(open: &OpenDescent) -> Option<Vec<Offer>> {
    let (cancel, choose) = (key(CANCEL, "cancel"), pair(Key::Up, Key::Down, "choose"));
    Some(match &open.mode {
        Mode::Stepping => return None,
        Mode::Guessing(guess) if guess.is_asked && guess.is_untouched() => return None,
        Mode::Guessing(guess) if guess.field.is_empty() => vec![key("0-9", "type a guess"), key(Step, "skip"), cancel],
        Mode::Guessing(_) => vec![key(CONFIRM, "check"), cancel],
        Mode::Editing(editor) => for_editor(open, editor),
        Mode::Ladder(_) => vec![choose, key(CONFIRM, "use it"), key(CANCEL, "close")],
        Mode::Moving(_) => vec![key("arrows", "move the start"), key(CONFIRM, "done")],
        Mode::Passes(passes) if passes.field.is_some() => vec![key(CONFIRM, "check"), cancel],
        Mode::Passes(passes) => {
            let is_over = passes.done == passes.walk.stages.len();
            let onward =
                if is_over { vec![key(Step, "take the step")] } else { vec![Guess.offer(), key(Step, "show it")] };
            let next_row = passes.walk.row_number.map(|_| key(NextRun, "next row"));
            let rest =
                [Some(Back.offer()), next_row, Some(key(CANCEL, "charts")), Some(Down.offer()), Some(Help.offer())];
            onward.into_iter().chain(rest.into_iter().flatten()).collect()
        }
        Mode::Saving(_) => vec![key(CONFIRM, "save"), cancel],
        Mode::PickingEntry(_) => vec![key(CONFIRM, "inspect it"), cancel],
    })
}

fn for_editor(open: &OpenDescent, editor: &descent::Editor) -> Vec<Offer> {
    let (row, apply, cancel) = (editor.row(), key(CONFIRM, "apply"), key(CANCEL, "cancel"));
    let enter = match &editor.state {
        RowState::Typing(field) if field.is_multiline() => return vec![apply, key(NEW_LINE, "new line"), cancel],
        RowState::Typing(_) => return vec![apply, cancel, pair(Key::Up, Key::Down, "apply and choose another")],
        RowState::Nudged(_) => Some(key(CONFIRM, "done")),
        _ => (!row.takes_only_words()).then(|| key(CONFIRM, "type")),
    };
    let nudge = row.can_be_nudged().then(|| pair(Key::Left, Key::Right, "change"));
    let finish = (!open.runs.is_at_end()).then(|| key(Finish, "run to the end"));
    let offers = [nudge, Some(pair(Key::Up, Key::Down, "choose")), Some(key(CANCEL, "close")), enter, finish];
    offers.into_iter().flatten().collect()
}

fn for_descent(open: &OpenDescent) -> Vec<Offer> {
    let (challenge, is_playing) = (open.descent.challenge.as_ref(), open.player.is_playing());
    let (has_goal, can_step, is_zoomed) = (challenge.is_some(), !open.runs.is_at_end(), open.charts.is_zoomed);
    let can_edit = !open.hidden().settings;
    let has_rate = open.allows("rate") && open.settings().keys.rate.is_some() && !open.is_by_hand();
    let has_entries = open.inspector.is_some() && Inspector::shows_one_entry(open.settings());
    let is_solution_on_show = challenge.is_some_and(|challenge| open.hint == Some(challenge.hints.len()));
    let is_guess_next = open.is_due_to_guess() && open.verdict.is_some();
    let when = |condition: bool, action: Action| condition.then(|| action.offer());
    let worded = |condition: bool, action: Action, does| condition.then(|| key(action, does));
    let offers = [
        matches!(open.mode, Mode::Guessing(_)).then(|| key("0-9", "guess")),
        worded(is_playing, Play, "pause"),
        when(open.is_matching() && open.is_goal_met() != Some(true) && !is_solution_on_show, Edit),
        when(is_playing, Faster),
        worded(open.inspector.is_some(), Inspect, "close"),
        when(is_solution_on_show, UseSolution),
        (open.hint.is_some() && open.inspector.is_none()).then(|| key(CANCEL, "the task")),
        worded(open.is_by_hand() && can_edit, MoveStart, "move by hand"),
        worded(!can_step && !open.notes_missed().is_empty(), NextNote, "skipped notes"),
        worded(
            can_step,
            Step,
            if is_guess_next {
                "next guess"
            } else if open.is_due_to_guess() {
                "skip"
            } else {
                "step"
            },
        ),
        worded(matches!(open.advice(), AdviceState::Found(_)), FollowAdvice, "follow advice"),
        worded(is_zoomed, Zoom, "unzoom"),
        worded(open.table.is_some(), Table, "charts"),
        when(has_entries, PickEntry),
        when(is_zoomed, Charts),
        when(has_goal && can_step, Finish),
        when(has_goal && has_rate, RateUp),
        when(has_goal && !open.is_matching(), Edit),
        when(has_goal, Hint),
        when(!has_goal && !open.is_by_hand(), Back),
        when(open.descent.display.opens_on_passes, Passes),
        when(open.is_comparison(), NextRun),
        when(open.inspector.is_none(), Inspect),
        open.charted().turning().filter(|_| open.table.is_none()).map(|(does, _)| (TurnLeft.offer().0, does)),
        when(!has_goal && can_step && !is_playing, Play),
        when(!has_goal && has_rate, RateUp),
        when(!has_goal && can_edit, Edit),
        when(open.is_changed(), Reset),
        when(!can_step && !open.is_by_hand(), Start),
        when(!has_goal && can_step, Finish),
        when(!has_goal && can_step, Guess),
        when(!is_zoomed, Charts),
    ];
    offers.into_iter().flatten().collect()
}
