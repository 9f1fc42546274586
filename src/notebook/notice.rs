//! What the notebook says in reply to a key. A notice takes the footer's place until the next key.

use std::fmt;

use super::command::Action::*;
use super::command::{CANCEL, CONFIRM};
use crate::diagnostic::Diagnostic;
use crate::notation::{list, plural};
use crate::plot::ChartKind;

#[derive(Clone, Debug)]
pub enum Notice {
    /// The front end's own words.
    Text(String),
    Fault(Diagnostic),
    Reloaded,
    TeacherEdited,
    ProgressReset,
    Saved {
        path: String,
    },

    // Moving about.
    UnboundKey(char),
    FirstCell {
        has_menu: bool,
    },
    LastCell,
    EndOfCourse,
    NoOtherLessons,
    NoShell,
    NoFiles,
    NoSavingInPractice,
    NothingToPractise,
    NoDescent,

    // Stepping.
    Count(u64),
    CountIsNoGuess,
    AtStart,
    AtEnd,
    NoSteps,
    Stopped,
    PlaySpeed {
        steps: u64,
    },
    NothingToGuess,
    NoNotes,
    OnlyOneRun,
    Showing {
        kinds: Vec<ChartKind>,
        is_own: bool,
    },
    NothingTurns,

    // Changing settings.
    NoRate,
    StartsHereAlready,
    TooManyToMove,
    NotAMap,
    OwnSettings,
    NewParameters(Vec<String>),
    NoChallenge,
    SolutionNotShown,
    AdviceAfterHint,
    AdviceAtEnd,
    AdviceIsHidden,
    StillTrying,
    NoAdvice,
    Hidden,
    WorkingHidden,

    // Answering.
    FieldIsOpen,
    NothingTyped,
    ChooseFirst {
        choices: usize,
    },
    TickFirst {
        choices: usize,
    },
    TypeFirst,
    OpenFieldFirst,
    TryAgain {
        has_hint: bool,
    },
    TryBeforeSeeing,
    AnswerIsShown,
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Text(text) => f.write_str(text),
            Self::Fault(fault) => f.write_str(&sentence(fault)),
            Self::Reloaded => write!(f, "Reloaded."),
            Self::TeacherEdited => write!(f, "Your teacher has just changed this cell."),
            Self::ProgressReset => write!(f, "Your progress in this lesson has been reset."),
            Self::Saved { path } => write!(f, "Saved. Open it with: downhill {path}"),

            Self::UnboundKey(key) => write!(f, "The key {key} does nothing here. {Help} lists the keys."),
            Self::FirstCell { has_menu: true } => write!(f, "This is the first cell. {Menu} opens the menu."),
            Self::FirstCell { has_menu: false } => write!(f, "This is the first cell."),
            Self::LastCell => write!(f, "This is the last cell. {Quit} quits."),
            Self::EndOfCourse => write!(f, "This is the end of the course. {Menu} opens the menu, and {Quit} quits."),
            Self::NoOtherLessons => {
                write!(f, "This experiment has no other lessons. Run downhill by itself for the course.")
            }
            Self::NoShell => write!(f, "There is no shell here to go back to. {Quit} quits."),
            Self::NoFiles => write!(f, "Files cannot be written from here. Your progress is kept anyway."),
            Self::NoSavingInPractice => write!(f, "A run can be saved from its own lesson, but not from practice."),
            Self::NothingToPractise => write!(f, "There is nothing to practise yet. Try a lesson's exercises first."),
            Self::NoDescent => write!(f, "That key works on a descent, and this cell has none. {Down} goes on."),

            Self::Count(steps) => {
                write!(f, "{Step} takes {}, and {Back} goes back as many. {CANCEL} cancels.", plural(*steps, "step"))
            }
            Self::CountIsNoGuess => {
                write!(
                    f,
                    "To guess the next step, press {Guess} first. A number and then {Step} takes that many steps."
                )
            }
            Self::AtStart => write!(f, "This is the start. {Step} takes a step, and {Up} goes to the cell before."),
            Self::AtEnd => write!(f, "The run ends here. {Down} goes on, and {Start} returns to the start."),
            Self::NoSteps => {
                write!(f, "There are no steps here. {MoveStart} moves the start by hand, and {Down} goes on.")
            }
            Self::Stopped => write!(f, "Stopped. {Finish} goes on."),
            Self::PlaySpeed { steps } => write!(f, "Play takes {} a second.", plural(*steps, "step")),
            Self::NothingToGuess => write!(f, "There is no next step to guess. {Back} goes back."),
            Self::NoNotes => write!(f, "There are no notes for these settings."),
            Self::OnlyOneRun => write!(f, "This cell has only one run."),
            Self::Showing { kinds, is_own } => {
                let lead = if *is_own { "The lesson's own" } else { "Showing" };
                write!(f, "{lead}: {}. {Charts} shows others.", list(kinds.iter().map(|kind| kind.name()), "and"))
            }
            Self::NothingTurns => write!(f, "No chart here is in 3-D. {Charts} shows other charts."),

            Self::NoRate => write!(f, "This rule has no rate. {Edit} edits the rule."),
            Self::StartsHereAlready => write!(f, "The run is at its start already. {MoveStart} moves the start."),
            Self::TooManyToMove => write!(f, "Arrows move a start of one or two parameters. {Edit} edits any start."),
            Self::NotAMap => write!(f, "Click on the map or the curve of the cost, or press {CONFIRM} to finish."),
            Self::OwnSettings => write!(f, "These are the lesson's own settings, from the start."),
            Self::NewParameters(names) => {
                write!(f, "New parameter: {}. {Edit} sets where it starts.", list(names, "and"))
            }
            Self::NoChallenge => write!(f, "Hints and solutions belong to exercises, and this cell has none."),
            Self::AdviceAfterHint => {
                write!(f, "Evidence and advice wait until you solve this, or take a hint with {Hint}.")
            }
            Self::AdviceAtEnd => write!(f, "This run is long, so advice waits for its end. {Finish} goes there."),
            Self::AdviceIsHidden => write!(f, "The lesson keeps the diagnosis back here, and the advice with it."),
            Self::StillTrying => write!(f, "Changes are still being tried. Press {FollowAdvice} again in a moment."),
            Self::NoAdvice => write!(f, "There is no advice: no change was needed, or seen to help."),
            Self::SolutionNotShown => write!(f, "The solution comes after the last hint. {Hint} shows the next."),
            Self::Hidden => write!(f, "The settings are hidden until you have answered."),
            Self::WorkingHidden => write!(f, "The working is hidden until you have answered."),

            Self::FieldIsOpen => write!(f, "{CONFIRM} checks what you have typed, and {CANCEL} cancels it."),
            Self::NothingTyped => write!(f, "Nothing was typed. {CONFIRM} lets you answer, and {Down} skips."),
            Self::ChooseFirst { choices } => {
                write!(f, "Press a number from 1 to {choices} to answer, or {Down} to skip.")
            }
            Self::TypeFirst => write!(f, "Type a number and press {CONFIRM}, or press {Down} to skip."),
            Self::TickFirst { choices } => {
                write!(f, "Tick each right one with 1 to {choices}, and then press {CONFIRM}. {Down} skips.")
            }
            Self::OpenFieldFirst => write!(f, "Press {CONFIRM} and type a formula, or press {Down} to skip."),
            Self::TryAgain { has_hint } => {
                let help = if *has_hint { "a hint" } else { "the answer" };
                write!(f, "Try again, press {Hint} for {help}, or press {Down} to go on.")
            }
            Self::TryBeforeSeeing => {
                write!(f, "Have a go first. Then {Hint} shows the answer, which earns no mark.")
            }
            Self::AnswerIsShown => write!(f, "The answer is on the screen. {Reset} asks the question again."),
        }
    }
}

/// A fault as a sentence for the screen.
pub fn sentence(fault: &Diagnostic) -> String {
    // It may start with the learner's own name, where `v` and `V` differ, so it gets no capital.
    let text = fault.sentence();
    format!("✗ {text}{}", if text.ends_with('?') { "" } else { "." })
}
