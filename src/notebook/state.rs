//! The notebook's state, and what a front end does to it besides passing on keys.

use std::collections::HashSet;
use std::path::Path;
use std::time::Duration;

use indexmap::IndexMap;

use super::cell::OpenCell;
use super::command::{Action, PRACTISE};
use super::descent::{Mode, OpenDescent};
use super::dialog::{Dialog, Menu, MenuEntry, Page};
use super::notice::Notice;
use super::recorder::Recorder;
use crate::diagnostic::Diagnostic;
use crate::lesson::{Cell, Lesson, short_digest, to_toml};
use crate::notation::{Charset, list};
use crate::progress::{DAYS_BETWEEN, Edit, LessonRecord, Outcome};

/// Where the lesson stands in its course.
#[derive(Clone, Debug, Default)]
pub struct Position {
    pub index: usize,
    pub lessons: usize,
    /// The title of the lesson after it.
    pub next: Option<String>,
    /// In a round of practice, where each exercise comes from.
    pub practice: Option<Vec<String>>,
}

/// The terminal, and what its user may do.
#[derive(Clone, Copy, Debug)]
pub struct Setup {
    pub columns: usize,
    pub rows: usize,
    pub charset: Charset,
    /// No files, no suspending, and a cap on work.
    pub kiosk: bool,
    /// Picks the numbers of the cells that vary, for a learner who has none saved.
    pub seed: u32,
}

pub struct Notebook {
    pub position: Position,
    pub setup: Setup,
    /// The course's own terms and their meanings, which join the built-in glossary.
    pub glossary: IndexMap<String, String>,
    pub(super) lesson: Lesson,
    pub(super) recorder: Recorder,
    /// The index of the cell in focus.
    pub(super) focus: usize,
    pub(super) open: OpenCell,
    /// The lines of the cell's prose that are scrolled out of sight.
    pub(super) scroll: usize,
    /// The number typed ahead of a key that steps.
    pub(super) count: Option<u64>,
    pub(super) notice: Option<Notice>,
    pub(super) dialog: Option<Dialog>,
}

impl Notebook {
    /// Opens the lesson where the record left it.
    pub fn new(lesson: Lesson, position: Position, record: LessonRecord, setup: Setup) -> Self {
        let focus = record.place.as_ref().map_or(0, |place| place.index_in(&lesson.outline));
        let mut notebook = Self {
            position,
            setup,
            glossary: IndexMap::new(),
            recorder: Recorder::new(&lesson, record),
            lesson,
            focus,
            open: OpenCell::default(),
            scroll: 0,
            count: None,
            notice: None,
            dialog: None,
        };
        notebook.focus_on(focus);
        notebook
    }

    pub fn lesson(&self) -> &Lesson {
        &self.lesson
    }

    pub fn index(&self) -> usize {
        self.position.index
    }

    pub(super) fn cell(&self) -> &Cell {
        &self.lesson.cells[self.focus]
    }

    pub(super) fn focus_on(&mut self, index: usize) {
        self.recorder.visit(index);
        (self.focus, self.scroll) = (index, 0);
        self.open_cell();
    }

    /// Makes the cell in focus from its record.
    fn open_cell(&mut self) {
        // The old cell's memory is freed before the new one takes any.
        self.open = OpenCell::default();
        // The cells on each side can be seen too.
        for index in self.focus.saturating_sub(1)..self.lesson.cells.len().min(self.focus + 2) {
            let seed = self.recorder.cell(index).state.draw.unwrap_or_else(|| self.seed_for(index, self.setup.seed));
            self.lesson.cells[index] = self.lesson.cells[index].with_draw(seed);
        }
        let mut record = self.recorder.load(self.focus);
        record.state.draw = self.cell().drawn.as_ref().map(|drawn| drawn.seed);
        self.open = OpenCell::new(&self.lesson, self.focus, record, self.setup.kiosk);
        self.record_changes();
    }

    fn seed_for(&self, index: usize, seed: u32) -> u32 {
        short_digest(format!("{seed} {}", self.lesson.outline.cells[index].key).as_bytes())
    }

    /// Opens the cell again with other numbers than it has now, if it has any others.
    pub(super) fn draw_new_numbers(&mut self) {
        let (Some(old), mut record) = (self.cell().drawn.clone(), self.recorder.cell(self.focus)) else { return };
        let seeds = std::iter::successors(Some(old.seed), |seed| Some(self.seed_for(self.focus, *seed)));
        let mut draws = seeds.skip(1).take(20).filter_map(|seed| self.cell().with_draw(seed).drawn);
        record.state.draw = draws.find(|new| new.shown != old.shown).map(|new| new.seed).or(record.state.draw);
        self.recorder.keep(self.focus, record);
        self.open_cell();
    }

    /// How the cell at this index has gone.
    pub fn outcome(&self, index: usize) -> Outcome {
        self.recorder.outcome(index)
    }

    /// The text that ends a round of practice.
    pub fn end_of_practice() -> String {
        let days = list(DAYS_BETWEEN.map(|days| days.to_string()), "and");
        format!(
            "## That is the round\n\nWhat you missed comes first next time. What you got right comes back after {days} \
             days, for as long as you keep getting it right.\n\nPress **{}** for the menu, and there **{PRACTISE}** for \
             another round.",
            Action::Menu
        )
    }

    pub fn say_nothing_to_practise(&mut self) {
        self.notice = Some(Notice::NothingToPractise);
    }

    pub(super) fn record_changes(&mut self) {
        if let Some(record) = self.open.record() {
            self.recorder.keep(self.focus, record);
            self.open.set_assessment(self.recorder.assessment(self.focus));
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
            self.open_cell();
            self.notice = Some(Notice::ProgressReset);
        } else {
            self.open.merge(&self.recorder.cell(self.focus).history);
            self.record_changes();
        }
    }

    /// Whether [`Notebook::work`] has more to do.
    pub fn is_busy(&self) -> bool {
        self.open.descent.as_ref().is_some_and(OpenDescent::is_busy)
    }

    /// Does about a millisecond of any long work.
    pub fn work(&mut self) {
        let Some(descent) = &mut self.open.descent else { return };
        descent.work();
        if !descent.runs.is_busy() {
            self.record_changes();
        }
    }

    /// How long until play takes its next step, while it plays.
    pub fn next_tick(&self) -> Option<Duration> {
        self.open.descent.as_ref().filter(|_| self.dialog.is_none())?.player.next_tick()
    }

    /// Lets play take the steps that fall due in so much time.
    pub fn tick(&mut self, elapsed: Duration) {
        if let (Some(descent), None) = (&mut self.open.descent, &self.dialog) {
            descent.tick(elapsed);
            self.record_changes();
        }
    }

    /// Whether clicks have a use just now. At other times the mouse is the terminal's, so that text can be selected.
    pub fn wants_mouse(&self) -> bool {
        self.dialog.is_none() && matches!(&self.open.descent, Some(OpenDescent { mode: Mode::Moving(_), .. }))
    }

    pub fn notify(&mut self, text: impl Into<String>) {
        self.notice = Some(Notice::Text(text.into()));
    }

    pub fn clear_notice(&mut self) {
        self.notice = None;
    }

    pub fn show_menu(&mut self, course: Option<String>, entries: Vec<MenuEntry>) {
        self.dialog = Some(Dialog::Menu(Menu::new(course, entries, self.position.index)));
    }

    /// Shows why a lesson cannot be opened, over the one that is.
    pub fn show_faults(&mut self, faults: Vec<Diagnostic>) {
        (self.dialog, self.notice) = (Some(Page::Faults(faults).into()), None);
    }

    /// The descent in focus, as a lesson to be kept in `folder`.
    pub fn experiment(&self, folder: Option<&Path>) -> Result<String, Diagnostic> {
        let Some(open) = &self.open.descent else { return Ok(String::new()) };
        let text = format!("An experiment. Press {} to step through it.", Action::Step);
        to_toml(&self.lesson, &text, &open.runs.labelled(), &open.descent.display, folder)
    }

    /// Takes the outcome of saving the experiment: the file's path, or a fault to show in the field for its name.
    pub fn saved(&mut self, outcome: Result<String, Diagnostic>) {
        let Some(descent) = &mut self.open.descent else { return };
        match outcome {
            Ok(path) => (descent.mode, self.notice) = (Mode::Stepping, Some(Notice::Saved { path })),
            Err(fault) => descent.mode.field().into_iter().for_each(|field| field.set_fault(fault.clone())),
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
                self.focus_on(same);
                self.notice = Some(Notice::TeacherEdited);
            }
            self.focus = same;
            self.lesson.cells[same] =
                self.lesson.cells[same].with_draw(self.recorder.cell(same).state.draw.unwrap_or(0));
            return;
        }
        self.focus_on(if edited.contains(&same) { same } else { edited.first().copied().unwrap_or(same) });
        (self.dialog, self.notice) = (None, Some(Notice::Reloaded));
    }
}
