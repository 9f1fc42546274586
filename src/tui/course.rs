//! The course that a notebook is open on: opening its lessons, following edits to their files, and saving progress.

use std::sync::Arc;
use std::time::Duration;

use super::practice::Round;
use crate::diagnostic::Diagnostic;
use crate::lesson::{Course, Depth, Snapshot, Watch};
use crate::notebook::{MenuEntry, Notebook, Position, Setup};
use crate::progress::{Change, CourseProgress, LessonRecord, RecordRef, Saver};

/// How often to look for a notice while a save is under way.
const NOTICE_PERIOD: Duration = Duration::from_millis(100);
/// How often to look for edits: for an author, who is waiting to see them, and for each of a class's many learners.
const AUTHOR_PERIOD: Duration = Duration::from_millis(150);
const LEARNER_PERIOD: Duration = Duration::from_secs(1);

pub struct OpenCourse {
    course: Course,
    /// What a class's server gives in place of the teacher's own files.
    snapshot: Option<Snapshot>,
    /// `None` where there is no folder to save in.
    saver: Option<Saver>,
    /// Of the lesson that is open.
    record: Arc<RecordRef>,
    watch: Watch,
    /// While the notebook holds a round of practice, in place of that lesson.
    round: Option<Round>,
}

struct OpenLesson {
    notebook: Notebook,
    record: Arc<RecordRef>,
    watch: Watch,
}

impl OpenCourse {
    /// Opens the lesson that was asked for, or else the one last open.
    pub fn new(
        course: Course,
        snapshot: Option<Snapshot>,
        saver: Option<Saver>,
        setup: Setup,
    ) -> Result<(Self, Notebook), Vec<Diagnostic>> {
        let progress = read_progress(&course, saver.as_ref());
        let index = course.chosen.or_else(|| progress.last_open()).unwrap_or(0);
        let OpenLesson { notebook, record, watch } =
            OpenLesson::new(&course, snapshot.as_ref(), index, &progress, setup)?;
        saver.iter().for_each(|saver| saver.add(progress.updates()));
        Ok((Self { course, snapshot, saver, record, watch, round: None }, notebook))
    }

    /// Puts another lesson in the notebook's place, or shows that lesson's faults.
    pub fn open(&mut self, index: usize, notebook: &mut Notebook) {
        self.save(notebook);
        let progress = read_progress(&self.course, self.saver.as_ref());
        self.add(progress.updates());
        // The course may have lost lessons since the menu was drawn.
        let index = index.min(self.course.all().len() - 1);
        match OpenLesson::new(&self.course, self.snapshot.as_ref(), index, &progress, notebook.setup) {
            Ok(opened) => {
                (*notebook, self.record, self.round) = (opened.notebook, opened.record, None);
                // The snapshot's watch goes on, since it may have changed since it was read.
                if self.snapshot.is_none() {
                    self.watch = opened.watch;
                }
            }
            Err(faults) => notebook.show_faults(faults),
        }
    }

    /// Puts a round of practice in the notebook's place. Says whether there is anything to practise.
    /// It is from the whole course, or with `only_asked` from any one lesson that the command line named.
    pub fn practise(&mut self, notebook: &mut Notebook, only_asked: bool) -> bool {
        self.save(notebook);
        let progress = read_progress(&self.course, self.saver.as_ref());
        let lessons = if only_asked { self.course.asked() } else { self.course.all() };
        let Some((round, lesson, origins)) = Round::new(&self.course, lessons, &progress) else { return false };
        let position = Position { next: None, practice: Some(origins), ..notebook.position.clone() };
        // Each round has numbers of its own.
        let setup = Setup { seed: notebook.setup.seed.wrapping_add(1), ..notebook.setup };
        *notebook = Notebook::new(lesson, position, LessonRecord::default(), setup);
        notebook.glossary.clone_from(self.course.glossary());
        self.round = Some(round);
        true
    }

    pub fn show_menu(&mut self, notebook: &mut Notebook) {
        self.save(notebook);
        // A course that cannot be listed now stays as it was.
        self.list_again(notebook).ok();
        let progress = read_progress(&self.course, self.saver.as_ref());
        let entry = |index| {
            let file = self.course.file(index);
            MenuEntry {
                title: file.title().to_owned(),
                summary: file.summary().to_owned(),
                // The built-in course's parts say nothing true of another course.
                part: file.part().filter(|_| self.course.is_built_in() || !file.is_built_in()).map(str::to_owned),
                standing: progress.standing(index),
            }
        };
        notebook.show_menu(self.course.name().map(str::to_owned), self.course.all().map(entry).collect());
    }

    /// Hands what the learner has done to the saver.
    pub fn save(&mut self, notebook: &mut Notebook) {
        let changes = match &mut self.round {
            Some(round) => round.changes(notebook),
            None => notebook.take_edits().into_iter().map(|edit| Change::new(&self.record, edit)).collect(),
        };
        self.add(changes);
    }

    /// How long until [`OpenCourse::poll`] may have something to do.
    pub fn wait(&self) -> Option<Duration> {
        let saving = self.saver.as_ref().is_some_and(Saver::is_busy).then_some(NOTICE_PERIOD);
        self.watch.wait().into_iter().chain(saving).min()
    }

    /// Passes on any notice from the saver, and reloads a lesson that has been saved. Says whether the screen changes.
    pub fn poll(&mut self, notebook: &mut Notebook) -> bool {
        let was_saved = self.watch.saw_a_save() && self.round.is_none();
        if was_saved {
            self.reload(notebook);
        }
        let notice = self.saver.as_ref().and_then(Saver::take_notice);
        notice.iter().for_each(|notice| notebook.notify(notice.to_string()));
        was_saved || notice.is_some()
    }

    /// Gives the notebook what other terminals, or `downhill reset`, have saved. Says whether there was anything.
    pub fn take_in_others(&mut self, notebook: &mut Notebook) -> bool {
        let has_news = |saver: &Saver| self.round.is_none() && saver.has_changed_elsewhere();
        let Some(saver) = self.saver.clone().filter(has_news) else { return false };
        self.save(notebook);
        let Some(saved) = saver.read().progress.lessons.remove(&self.record.key) else { return false };
        Arc::make_mut(&mut self.record).resets = saved.resets;
        notebook.take_in(saved);
        true
    }

    fn reload(&mut self, notebook: &mut Notebook) {
        self.save(notebook);
        let is_kiosk = notebook.setup.kiosk;
        // Faults are for the author. A learner keeps the version that they have.
        let show_faults = |notebook: &mut Notebook, faults| {
            if !is_kiosk {
                notebook.show_faults(faults);
            }
        };
        if let Err(fault) = self.list_again(notebook) {
            return show_faults(notebook, vec![fault]);
        }
        let (index, key) = (notebook.index(), self.record.key.as_str());
        let mut progress = read_progress(&self.course, self.saver.as_ref());
        if progress.key(index).is_none() && !progress.is_in_use(key) {
            // However much was rewritten in one save, it is the lesson that is open.
            progress.assign(index, key);
        } else if progress.key(index) != Some(key) {
            // The files have been renamed, so this name is no longer this lesson's.
            let renamed = self.course.all().find(|other| progress.key(*other) == Some(key));
            return self.open(renamed.unwrap_or(index), notebook);
        }
        let reading = self.course.read(index, Depth::Open);
        if self.snapshot.is_none() {
            self.watch.add(reading.files.iter().cloned());
        }
        match reading.opened() {
            Ok(lesson) => {
                self.add(progress.updates());
                notebook.reload(lesson);
            }
            Err(faults) => show_faults(notebook, faults),
        }
    }

    fn list_again(&mut self, notebook: &mut Notebook) -> Result<(), Diagnostic> {
        let mut course = self.snapshot.as_ref().map_or_else(|| self.course.find_again(), Snapshot::read)?;
        let index = course.keep_offering(self.course.file(notebook.index()));
        if self.round.is_none() {
            notebook.position = position(&course, index);
        } else {
            (notebook.position.index, notebook.position.lessons) = (index, course.all().len());
        }
        notebook.glossary.clone_from(course.glossary());
        self.course = course;
        Ok(())
    }

    fn add(&self, changes: impl IntoIterator<Item = Change>) {
        if let Some(saver) = &self.saver {
            saver.add(changes);
        }
    }
}

impl OpenLesson {
    fn new(
        course: &Course,
        snapshot: Option<&Snapshot>,
        index: usize,
        progress: &CourseProgress,
        setup: Setup,
    ) -> Result<Self, Vec<Diagnostic>> {
        // The watch starts before the reading, so that a save in between is not missed.
        let mut watch = Watch::new([], if setup.kiosk { LEARNER_PERIOD } else { AUTHOR_PERIOD });
        match snapshot {
            Some(snapshot) => watch.add([snapshot.index_file()]),
            None => watch.add(course.path(index).into_iter().chain(course.list_file())),
        };
        let lesson = course.open(index).map_err(|faults| match setup.kiosk {
            true => vec![
                Diagnostic::error(format!("lesson {} has a fault in it", index + 1))
                    .help("tell your teacher; `downhill check` shows where"),
            ],
            false => faults,
        })?;
        if snapshot.is_none() {
            watch.add(lesson.outline.table_files.iter().cloned());
        }
        let saved = progress.record(index).cloned().unwrap_or_default();
        let mut notebook = Notebook::new(lesson, position(course, index), saved, setup);
        notebook.glossary.clone_from(course.glossary());
        Ok(Self { notebook, record: progress.reference(index), watch })
    }
}

fn read_progress<'a>(course: &'a Course, saver: Option<&Saver>) -> CourseProgress<'a> {
    CourseProgress::new(saver.map(Saver::read).unwrap_or_default(), course)
}

fn position(course: &Course, index: usize) -> Position {
    let lessons = course.all().len();
    Position { index, lessons, next: (index + 1 < lessons).then(|| course.title(index + 1).to_owned()), practice: None }
}
