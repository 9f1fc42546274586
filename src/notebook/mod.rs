//! The notebook: what a key does, and what the screen then shows. It does no input or output; a front end carries
//! out its [`Effect`]s.

mod command;
mod dialog;
mod experiment;
mod field;
mod key;
mod quiz;
mod record;
mod view;

use std::collections::HashSet;
use std::path::Path;
use std::time::Duration;

use command::Action;
use dialog::Dialog;
pub use dialog::MenuEntry;
use experiment::Experiment;
pub use key::Key;
use quiz::Answering;
use record::Recorder;
pub use view::Screen;

use crate::diagnostic::Diagnostic;
use crate::lesson::{Activity, Cell, Lesson, to_toml};
use crate::notation::Charset;
use crate::progress::{Edit, LessonRecord};

/// What the notebook asks of its front end.
#[derive(Debug, PartialEq)]
pub enum Effect {
    Quit,
    Suspend,
    Redraw,
    /// The learner switched the character set.
    Charset(Charset),
    /// Call [`Notebook::show_menu`].
    Menu,
    /// Open the course's lesson with this index.
    Open(usize),
    /// Write [`Notebook::experiment`] to a new file of this name, and tell [`Notebook::saved`] how that went.
    Save(String),
}

/// What a cell made of a key.
enum Reply {
    Done,
    /// The key means nothing special here.
    Pass,
    Say(String),
    Effect(Effect),
}

fn say(text: impl Into<String>) -> Reply {
    Reply::Say(text.into())
}

/// Where the lesson stands in its course.
#[derive(Clone, Debug, Default)]
pub struct Position {
    pub index: usize,
    pub lessons: usize,
    /// The title of the lesson after it.
    pub next: Option<String>,
}

/// The terminal, and what its user may do.
#[derive(Clone, Copy, Debug)]
pub struct Setup {
    pub columns: usize,
    pub rows: usize,
    pub charset: Charset,
    /// No files, no suspending, and a cap on work.
    pub kiosk: bool,
}

pub struct Notebook {
    lesson: Lesson,
    pub position: Position,
    pub setup: Setup,
    recorder: Recorder,
    focus: usize,
    /// Only the cell in focus has runs and charts in memory. Any other is made again from its record.
    live: Live,
    /// The lines of the cell's prose that are scrolled out of sight.
    scroll: usize,
    count: Option<u64>,
    /// Takes the footer's place until the next key.
    notice: Option<String>,
    dialog: Option<Dialog>,
}

enum Live {
    Reading,
    Descent(Box<Experiment>),
    Quiz(Box<Answering>),
}

impl Notebook {
    /// Opens the lesson where the record left it.
    pub fn new(lesson: Lesson, position: Position, record: LessonRecord, setup: Setup) -> Self {
        let focus = record.place.as_ref().map_or(0, |place| place.index_in(&lesson.outline));
        let mut notebook = Self {
            recorder: Recorder::new(&lesson, record),
            lesson,
            position,
            setup,
            focus,
            live: Live::Reading,
            scroll: 0,
            count: None,
            notice: None,
            dialog: None,
        };
        notebook.enter(focus);
        notebook
    }

    pub fn lesson(&self) -> &Lesson {
        &self.lesson
    }

    pub fn index(&self) -> usize {
        self.position.index
    }

    pub fn key(&mut self, key: Key) -> Option<Effect> {
        self.notice = None;
        let reply = match (key, Action::of(key)) {
            (Key::Ctrl(_), Some(action)) => self.act(action),
            _ if self.dialog.is_some() => self.dialog_key(key),
            (_, action) => self.cell_key(key, action),
        };
        if let Live::Descent(experiment) = &mut self.live {
            experiment.start_work();
        }
        self.keep();
        match reply {
            Reply::Effect(effect) => return Some(effect),
            Reply::Say(text) => self.notice = Some(text),
            Reply::Done | Reply::Pass => {}
        }
        None
    }

    /// Pasted text goes into an open field, and is never taken for commands.
    pub fn paste(&mut self, text: &str) {
        let field = match &mut self.live {
            _ if self.dialog.is_some() => None,
            Live::Descent(experiment) => experiment.field(),
            Live::Quiz(answering) => answering.field(),
            Live::Reading => None,
        };
        field.into_iter().for_each(|field| field.paste(text));
    }

    fn cell_key(&mut self, key: Key, action: Option<Action>) -> Reply {
        let counting = self.count.is_some();
        let reply = match &mut self.live {
            Live::Descent(experiment) => experiment.key(key, action, counting),
            Live::Quiz(answering) => {
                self.lesson.cells[self.focus].quiz().map_or(Reply::Pass, |quiz| answering.key(quiz, key, action))
            }
            Live::Reading => Reply::Pass,
        };
        match (reply, key, action) {
            (Reply::Pass, Key::Char(digit @ '0'..='9'), _) if matches!(self.live, Live::Descent(_)) => {
                self.count = Some(
                    (self.count.unwrap_or(0) * 10 + u64::from(digit) - u64::from('0')).min(crate::descent::MAX_STEPS),
                );
                Reply::Done
            }
            (Reply::Pass, Key::Backspace, _) if counting => {
                self.count = self.count.map(|count| count / 10).filter(|count| *count > 0);
                Reply::Done
            }
            (Reply::Pass, Key::Enter, _) if counting => {
                self.count = None;
                say("To guess the next step, press g first. A number and then Space takes that many steps.")
            }
            (Reply::Pass, _, Some(action)) => self.act(action),
            (Reply::Pass, Key::Char(character), None) => {
                self.count = None;
                say(format!("The key {character} does nothing here. ? lists the keys."))
            }
            (Reply::Pass, ..) => {
                self.count = None;
                Reply::Done
            }
            (reply, ..) => {
                // A quiz that has just been answered may have grown past the screen, and its newest lines matter most.
                self.scroll = if let Live::Quiz(_) = self.live { self.overflow() } else { self.scroll };
                reply
            }
        }
    }

    fn act(&mut self, action: Action) -> Reply {
        let count = self.count.take();
        match action {
            Action::Quit => Reply::Effect(Effect::Quit),
            Action::Suspend if self.setup.kiosk => say("There is no shell here to go back to. q quits."),
            Action::Suspend => Reply::Effect(Effect::Suspend),
            Action::Redraw => Reply::Effect(Effect::Redraw),
            Action::Menu if self.position.lessons == 0 => {
                say("This experiment has no other lessons. Run downhill by itself for the course.")
            }
            Action::Menu => Reply::Effect(Effect::Menu),
            Action::Help => {
                self.dialog = Some(Dialog::Help { scroll: 0 });
                Reply::Done
            }
            Action::Ascii => {
                self.setup.charset = self.setup.charset.pick(Charset::Ascii, Charset::Unicode);
                Reply::Effect(Effect::Charset(self.setup.charset))
            }
            Action::Down => self.down(1),
            Action::Up => self.up(1),
            Action::PageDown => self.down(usize::MAX),
            Action::PageUp => self.up(usize::MAX),
            _ => match &mut self.live {
                Live::Descent(experiment) => {
                    let text = &self.lesson.cells[self.focus].text;
                    let shown = std::ptr::from_ref(experiment.prose(text));
                    let reply = experiment.act(action, count);
                    experiment.start_work();
                    if !std::ptr::eq(experiment.prose(text), shown) {
                        self.scroll = 0;
                    }
                    reply
                }
                _ if action == Action::Step => self.down(usize::MAX),
                _ if action == Action::Back => self.up(usize::MAX),
                _ => say("That key works on a descent, and this cell has none. ↓ goes on."),
            },
        }
    }

    /// Scrolls the cell's prose by so many lines, a window at most, and after its end goes on to the next cell.
    fn down(&mut self, lines: usize) -> Reply {
        let (overflow, window) = self.scrolling();
        match &self.position {
            _ if self.scroll < overflow => self.scroll = overflow.min(self.scroll + lines.min(window)),
            _ if self.focus + 1 < self.lesson.cells.len() => self.enter(self.focus + 1),
            Position { index, next: Some(_), .. } => return Reply::Effect(Effect::Open(index + 1)),
            Position { lessons: 2.., .. } => {
                return say("This is the end of the course. m opens the menu, and q quits.");
            }
            _ => return say("This is the last cell. q quits."),
        }
        Reply::Done
    }

    fn up(&mut self, lines: usize) -> Reply {
        let (overflow, window) = self.scrolling();
        match (self.scroll.min(overflow), self.focus) {
            (0, 0) => {
                return say(if self.position.lessons > 1 {
                    "This is the first cell. m opens the menu."
                } else {
                    "This is the first cell."
                });
            }
            (0, focus) => self.enter(focus - 1),
            (scroll, _) => self.scroll = scroll.saturating_sub(lines.min(window)),
        }
        Reply::Done
    }

    fn overflow(&self) -> usize {
        self.scrolling().0
    }

    fn cell(&self) -> &Cell {
        &self.lesson.cells[self.focus]
    }

    fn enter(&mut self, focus: usize) {
        self.recorder.visit(focus);
        (self.focus, self.scroll) = (focus, 0);
        self.load_cell();
    }

    /// Makes the cell in focus from its record.
    fn load_cell(&mut self) {
        // The old cell's memory is freed before the new one takes any.
        self.live = Live::Reading;
        let record = self.recorder.load(self.focus);
        self.live = match &self.cell().activity {
            Activity::Reading => Live::Reading,
            Activity::Quiz(_) => Live::Quiz(Box::new(Answering::new(record))),
            Activity::Descent(descent) => {
                let version = self.lesson.outline.cells[self.focus].challenge_version();
                Live::Descent(Box::new(Experiment::new(descent.get(), record, version, self.setup.kiosk)))
            }
        };
        self.keep();
    }

    /// Records what has changed in the cell in focus.
    fn keep(&mut self) {
        match &mut self.live {
            Live::Reading => {}
            Live::Descent(experiment) => experiment.outcome = self.recorder.keep(self.focus, experiment.record()),
            Live::Quiz(answering) => answering.outcome = self.recorder.keep(self.focus, answering.record.clone()),
        }
    }

    pub fn record(&self) -> &LessonRecord {
        self.recorder.record()
    }

    /// What the learner has done since the last call, to be saved.
    pub fn take_edits(&mut self) -> Vec<Edit> {
        self.recorder.take_edits()
    }

    /// Takes in the record as it is saved now, with the work of other terminals. The cell in focus stays as it is on
    /// the screen, unless the lesson has been reset.
    pub fn take_in(&mut self, saved: LessonRecord) {
        let was_reset = saved.resets != self.record().resets;
        self.recorder.replace(saved);
        if was_reset {
            self.load_cell();
            return self.notify("Your progress in this lesson has been reset.");
        }
        let history = self.recorder.cell(self.focus).history;
        match &mut self.live {
            Live::Reading => {}
            Live::Descent(experiment) => experiment.record.history.merge(&history),
            Live::Quiz(answering) => answering.record.history.merge(&history),
        }
        self.keep();
    }

    /// Whether [`Notebook::work`] has more to do.
    pub fn is_busy(&self) -> bool {
        matches!(&self.live, Live::Descent(experiment) if experiment.is_busy())
    }

    /// Does about a millisecond of any long work.
    pub fn work(&mut self) {
        if let Live::Descent(experiment) = &mut self.live {
            experiment.work();
            if !experiment.runs.is_busy() {
                self.keep();
            }
        }
    }

    /// How long until play takes its next step, while it plays.
    pub fn next_tick(&self) -> Option<Duration> {
        if let (Live::Descent(experiment), None) = (&self.live, &self.dialog) { experiment.next_tick() } else { None }
    }

    /// Lets play take the steps that fall due in so much time.
    pub fn tick(&mut self, elapsed: Duration) {
        if let (Live::Descent(experiment), None) = (&mut self.live, &self.dialog) {
            experiment.tick(elapsed);
            self.keep();
        }
    }

    pub fn notify(&mut self, text: impl Into<String>) {
        self.notice = Some(text.into());
    }

    pub fn show_menu(&mut self, entries: Vec<MenuEntry>) {
        self.dialog = Some(Dialog::Menu { chosen: self.position.index.min(entries.len() - 1), entries, typed: 0 });
    }

    /// Shows why a lesson cannot be opened, over the one that is.
    pub fn show_faults(&mut self, faults: Vec<Diagnostic>) {
        (self.dialog, self.notice) = (Some(Dialog::Faults { faults, scroll: 0 }), None);
    }

    /// The descent in focus, as a lesson to be kept in `folder`.
    pub fn experiment(&self, folder: Option<&Path>) -> Result<String, Diagnostic> {
        let Live::Descent(experiment) = &self.live else { return Ok(String::new()) };
        let text = "An experiment. Press Space to step through it.";
        to_toml(&self.lesson, text, &experiment.runs.labelled(), &experiment.descent.display, folder)
    }

    /// The outcome of [`Effect::Save`].
    pub fn saved(&mut self, outcome: Result<String, Diagnostic>) {
        if let Live::Descent(experiment) = &mut self.live {
            self.notice = experiment.saved(outcome);
        }
    }

    /// Takes in the lesson as it was just saved, and goes to the first cell that differs. In a kiosk the edit is the
    /// teacher's, so the learner keeps their place and their own changes.
    pub fn reload(&mut self, lesson: Lesson) {
        let old = std::mem::replace(&mut self.lesson, lesson);
        let digests: HashSet<u64> = old.cells.iter().map(|cell| cell.digest).collect();
        let cells = &self.lesson.cells;
        let edited: Vec<usize> = (0..cells.len()).filter(|index| !digests.contains(&cells[*index].digest)).collect();
        self.recorder.follow_edit(&self.lesson, &edited, self.setup.kiosk);
        let same = self.lesson.outline.position(&old.outline.cells[self.focus].key);
        let same = same.unwrap_or(self.focus.min(cells.len() - 1));
        if self.setup.kiosk {
            let has_new_tables = old.outline.tables_version != self.lesson.outline.tables_version;
            if has_new_tables || old.cells[self.focus].digest != cells[same].digest {
                self.enter(same);
                self.notify("Your teacher has just changed this cell.");
            }
            self.focus = same;
            return;
        }
        self.enter(if edited.contains(&same) { same } else { edited.first().copied().unwrap_or(same) });
        (self.dialog, self.notice) = (None, Some("Reloaded.".to_owned()));
    }
}
