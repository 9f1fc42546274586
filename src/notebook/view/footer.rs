//! The last row: the keys that matter most just now, or a notice.

use crate::lesson::Answer;
use crate::notation::{Line, Role, plural};
use crate::notebook::command::Action::{self, *};
use crate::notebook::dialog::Dialog;
use crate::notebook::experiment::{Experiment, Mode};
use crate::notebook::{Live, Notebook};

/// A key and what it does.
type Offer = (&'static str, &'static str);

impl Notebook {
    /// One row, unless a notice needs more.
    pub(super) fn footer(&self) -> Vec<Line> {
        let (columns, charset) = (self.setup.columns, self.setup.charset);
        let count = self
            .count
            .map(|count| format!("Space takes {}, and ← goes back as many. Esc cancels.", plural(count, "step")));
        if let Some(notice) = self.notice.as_ref().or(count.as_ref()) {
            let lines = Line::new(notice, Role::Warning).wrapped(columns - 1, charset);
            return lines.iter().take(3).map(|line| Line::plain(" ").join(line)).collect();
        }
        let (first, last) = self.offers();
        let entry = |(key, does): &Offer| {
            Line::new(format!(" {key}"), Role::Key).and(format!(" {does} "), Role::Faint).spelled(charset)
        };
        // The first offer always shows, then the way out, and then as many of the others as fit.
        let mut room = columns + 1;
        let mut fits = |offer: &&Offer| room.checked_sub(entry(offer).width()).map(|left| room = left).is_some();
        let lead: Vec<&Offer> = first.iter().take(1).filter(&mut fits).collect();
        let last: Vec<&Offer> = last.iter().filter(&mut fits).collect();
        let others = first.iter().skip(1).filter(&mut fits);
        vec![
            lead.into_iter()
                .chain(others)
                .chain(last)
                .fold(Line::default(), |line, offer| line.join(&entry(offer)))
                .trimmed(),
        ]
    }

    /// What to offer, the most useful first; and what ends the footer.
    fn offers(&self) -> (Vec<Offer>, Vec<Offer>) {
        let onward = if self.scroll < self.overflow() { ("↓", "more") } else { Down.offer() };
        let is_last =
            self.focus + 1 == self.lesson.cells.len() && self.position.next.is_none() && onward == Down.offer();
        let way_out = (!is_last).then_some(onward).into_iter().chain([Help.offer(), Quit.offer()]).collect();
        let menu = (self.position.lessons > 1).then(|| Menu.offer());
        let first = match (&self.dialog, &self.live, self.cell().quiz()) {
            (Some(Dialog::Menu { .. }), ..) => {
                return (vec![("Enter", "open"), ("↑/↓", "choose")], vec![("Esc", "close"), Quit.offer()]);
            }
            (Some(_), ..) => {
                return (
                    [("Esc", "close")]
                        .into_iter()
                        .chain((self.dialog_overflow() > 0).then_some(("↑/↓", "scroll")))
                        .collect(),
                    vec![Quit.offer()],
                );
            }
            (_, Live::Descent(experiment), _) => match in_mode(experiment) {
                Some(offers) => return (offers, Vec::new()),
                None => for_descent(experiment, menu),
            },
            (_, Live::Quiz(answering), Some(_)) if !answering.typed.is_empty() => {
                return (vec![("Enter", "answer"), ("Esc", "clear")], Vec::new());
            }
            (_, Live::Quiz(answering), Some(quiz)) if !answering.is_over(quiz) => {
                let answer = match &quiz.answer {
                    Answer::Choices(choices) => {
                        (["1-2", "1-3", "1-4", "1-5", "1-6", "1-7", "1-8", "1-9"][choices.len() - 2], "choose")
                    }
                    Answer::Number { .. } => ("0-9", "type your answer"),
                };
                [Some(answer), answering.has_answered().then_some(("h", "show the answer")), Some(Up.offer()), menu]
                    .into_iter()
                    .flatten()
                    .collect()
            }
            (_, live, _) => {
                let again = matches!(live, Live::Quiz(_)).then_some(("r", "ask again"));
                [(!is_last).then_some(("Space", "go on")), (self.focus > 0).then(|| Up.offer()), again, menu]
                    .into_iter()
                    .flatten()
                    .collect()
            }
        };
        (first, way_out)
    }
}

/// The keys of a mode that has its own.
fn in_mode(experiment: &Experiment) -> Option<Vec<Offer>> {
    Some(match &experiment.mode {
        Mode::Stepping => return None,
        Mode::Guessing(guess) if guess.asked && guess.typed.is_empty() && guess.field.is_empty() => return None,
        Mode::Guessing(guess) if guess.field.is_empty() => {
            vec![("0-9", "type a guess"), ("Space", "skip"), ("Esc", "cancel")]
        }
        Mode::Guessing(_) => vec![("Enter", "check"), ("Esc", "cancel")],
        Mode::Editing(editor) if editor.field.is_some() => {
            vec![("Enter", "apply"), ("Esc", "cancel"), ("↑/↓", "apply and choose another")]
        }
        Mode::Editing(_) => vec![("↑/↓", "choose"), ("Enter", "edit"), ("Esc", "close")],
        Mode::Ladder(_) => vec![("↑/↓", "choose"), ("Enter", "use this rate"), ("Esc", "close")],
        Mode::Moving { .. } => vec![("arrows", "move the start"), ("Enter", "done"), Step.offer()],
        Mode::Saving(_) => vec![("Enter", "save"), ("Esc", "cancel")],
    })
}

fn for_descent(experiment: &Experiment, menu: Option<Offer>) -> Vec<Offer> {
    let (challenge, ended, view_state) =
        (experiment.descent.challenge.as_ref(), experiment.runs.is_at_end(), &experiment.view_state);
    let when = |condition: bool, action: Action| condition.then(|| action.offer());
    let (open, rate) = (challenge.is_some(), challenge.is_none_or(|challenge| challenge.allows("rate")));
    let offers = [
        matches!(experiment.mode, Mode::Guessing(_)).then_some(("0-9", "type a guess")),
        experiment.is_playing().then_some(("p", "pause")),
        when(experiment.is_playing(), Faster),
        if experiment.is_due_to_guess() {
            Some(("Space", if experiment.verdict.is_some() { "next guess" } else { "skip" }))
        } else {
            when(!ended, Step)
        },
        view_state.zoom.then_some(("z", "unzoom")),
        view_state.table.then_some(("t", "charts")),
        when(view_state.zoom, Charts),
        when(challenge.is_some_and(|challenge| experiment.hint == Some(challenge.hints.len())), UseSolution),
        when(!open, Back),
        when(experiment.descent.runs.len() > 1, NextRun),
        experiment.turning().map(|(does, _)| (TurnLeft.offer().0, does)),
        when(open && !ended, Finish),
        when(open && rate, RateUp),
        when(open, Edit),
        when(open, Hint),
        when(ended, Start),
        when(!open && !ended && !experiment.is_playing(), Play),
        when(!open, RateUp),
        when(!open, Edit),
        when(experiment.is_changed(), Reset),
        when(!ended && !open, Guess),
        when(!ended && !open, Finish),
        when(open, Back),
        when(!view_state.zoom, Charts),
        when(!view_state.zoom, Zoom),
        when(!view_state.table, Table),
        when(rate, Ladder),
        menu,
    ];
    offers.into_iter().flatten().collect()
}
