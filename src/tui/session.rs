//! The event loop. It applies every key that is waiting, draws once, and gives what time is left to long work.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::terminal::{self, Event, Terminal};
use super::watch::Watch;
use crate::diagnostic::Diagnostic;
use crate::lesson::{Course, Depth, Lesson};
use crate::notation::Charset;
use crate::notebook::{Effect, LessonRecord, Notebook, Position, Setup};
use crate::progress::{Progress, Saver, Store, state_dir};

pub enum Subject {
    Course(Course),
    /// A lesson with no file, and so no progress.
    Experiment(Lesson),
}

#[derive(Clone, Copy)]
pub struct Options {
    pub ascii: bool,
    pub kiosk: bool,
}

/// Long work yields to the keyboard this often, and shows its progress this often.
const WORK: Duration = Duration::from_millis(8);
const PROGRESS: Duration = Duration::from_millis(100);

struct Session {
    notebook: Notebook,
    course: Option<Course>,
    /// What progress knows the open lesson by.
    key: String,
    folder: Option<PathBuf>,
    saver: Option<Saver>,
    watch: Watch,
    /// Whether the screen is behind the notebook.
    stale: bool,
}

/// How the notebook was left.
pub struct Parting {
    /// The signal that ended it, if one did.
    pub signal: Option<i32>,
    /// What the learner had yet to be told about their progress.
    pub notice: Option<String>,
}

pub fn run(subject: Subject, options: Options) -> Result<Parting, Vec<Diagnostic>> {
    let mut session = Session::new(subject, options)?;
    let mut terminal = Terminal::open().map_err(|fault| vec![fault])?;
    let ended = session.attend(&mut terminal);
    // Before the terminal is let go, which on a slow link can take a moment.
    let notice = session.flush();
    let signal = ended.map_err(|error| vec![Diagnostic::error(format!("cannot use the terminal: {error}"))])?;
    Ok(Parting { signal, notice })
}

impl Session {
    fn new(subject: Subject, options: Options) -> Result<Self, Vec<Diagnostic>> {
        let (folder, homeless) =
            state_dir().map_or_else(|fault| (None, Some(fault.sentence())), |folder| (Some(folder), None));
        let ascii = options.ascii || folder.as_deref().is_some_and(Store::prefers_ascii);
        let setup = Setup {
            columns: 80,
            rows: 24,
            charset: if ascii { Charset::Ascii } else { terminal::charset() },
            kiosk: options.kiosk,
        };
        let course = match subject {
            Subject::Course(course) => course,
            Subject::Experiment(lesson) => {
                let notebook = Notebook::new(lesson, Position::default(), LessonRecord::default(), setup);
                return Ok(Self {
                    notebook,
                    course: None,
                    key: String::new(),
                    folder,
                    saver: None,
                    watch: Watch::new([]),
                    stale: true,
                });
            }
        };
        let mut saver = folder.as_ref().map(|folder| Saver::open(Store::new(folder, &course)));
        let progress = saver.as_mut().map(|saver| saver.progress().clone()).unwrap_or_default();
        let index = course.chosen.or_else(|| progress.last_open(&course)).unwrap_or(0);
        let (mut notebook, key, watch) = open(&course, index, &progress, setup)?;
        homeless.into_iter().for_each(|fault| notebook.notify(format!("Progress cannot be saved, since {fault}.")));
        let mut session = Self { notebook, course: Some(course), key, folder, saver, watch, stale: true };
        session.note_lesson(&progress);
        Ok(session)
    }

    /// Returns the signal that ended it, if one did.
    fn attend(&mut self, terminal: &mut Terminal) -> std::io::Result<Option<i32>> {
        let (mut drawn, mut ticked) = (Instant::now(), Instant::now());
        loop {
            self.tend();
            (self.notebook.setup.columns, self.notebook.setup.rows) = terminal.size();
            if self.stale && terminal.ready() {
                let theme = terminal.theme();
                terminal.draw(|frame| self.notebook.render(frame, theme))?;
                (self.stale, drawn) = (false, Instant::now());
            }
            let tick = self.notebook.next_tick();
            let waits = [
                self.notebook.is_busy().then_some(Duration::ZERO),
                tick,
                self.watch.wait(),
                self.saver.as_ref().and_then(Saver::wait),
            ];
            let events = terminal.wait(waits.into_iter().flatten().min());
            // Play keeps its own time whether or not frames get through, so a slow link drops frames and not steps.
            let elapsed = std::mem::replace(&mut ticked, Instant::now()).elapsed();
            if tick.is_some() {
                self.notebook.tick(elapsed);
                self.stale = true;
            }
            for event in events {
                self.stale |= event != Event::Ready;
                match event {
                    Event::Quit(signal) => return Ok(signal),
                    Event::Key(key) => match self.notebook.key(key) {
                        Some(Effect::Quit) => return Ok(None),
                        Some(effect) => self.carry_out(effect, terminal)?,
                        None => {}
                    },
                    Event::Paste(text) => self.notebook.paste(&text),
                    Event::Resize => (self.notebook.setup.columns, self.notebook.setup.rows) = terminal.size(),
                    Event::Ready | Event::LinkSpeed => {}
                }
            }
            if self.notebook.is_busy() {
                while self.notebook.is_busy() && ticked.elapsed() < WORK {
                    self.notebook.work();
                }
                self.stale |= !self.notebook.is_busy() || drawn.elapsed() >= PROGRESS;
            }
        }
    }

    /// Saves what has changed, and reloads a lesson that has.
    fn tend(&mut self) {
        self.gather();
        if let Some(notice) = self.saver.as_mut().and_then(Saver::tend) {
            self.notebook.notify(notice);
            self.stale = true;
        }
        if let Some(course) = self.course.as_mut().filter(|_| self.watch.saw_a_save()) {
            course.forget_titles();
            let reading = course.read(self.notebook.index(), Depth::Open);
            self.watch.add(reading.files.iter().cloned());
            match reading.opened() {
                Ok(lesson) => self.notebook.reload(lesson),
                Err(faults) => self.notebook.show_faults(faults),
            }
            self.stale = true;
        }
    }

    fn gather(&mut self) {
        if let Some((saver, changes)) = self.saver.as_mut().zip(self.notebook.changes()) {
            saver.add(Progress::of(self.key.clone(), changes));
        }
    }

    fn flush(&mut self) -> Option<String> {
        self.gather();
        self.saver.as_mut()?.flush()
    }

    fn progress(&mut self) -> Progress {
        self.gather();
        self.saver.as_mut().map(|saver| saver.progress().clone()).unwrap_or_default()
    }

    /// Records which lesson is open, even if nothing in it changes.
    fn note_lesson(&mut self, progress: &Progress) {
        if let Some(saver) = self.saver.as_mut().filter(|_| progress.last.as_ref() != Some(&self.key)) {
            saver.add(Progress { last: Some(self.key.clone()), ..Progress::default() });
        }
    }

    fn carry_out(&mut self, effect: Effect, terminal: &mut Terminal) -> std::io::Result<()> {
        match effect {
            Effect::Quit => {}
            Effect::Redraw => terminal.redraw(),
            Effect::Suspend => {
                self.flush().into_iter().for_each(|notice| self.notebook.notify(notice));
                terminal.suspend()?;
            }
            // A choice that cannot be remembered still holds for now.
            Effect::Charset(charset) => {
                drop(self.folder.as_ref().map(|folder| Store::prefer_ascii(folder, charset == Charset::Ascii)))
            }
            Effect::Save(name) => self.notebook.saved(save(&self.notebook, &name)),
            Effect::Menu => {
                let progress = self.progress();
                self.course.iter().for_each(|course| self.notebook.show_menu(progress.overview(course)));
            }
            Effect::Open(index) => {
                let progress = self.progress();
                match self.course.as_ref().map(|course| open(course, index, &progress, self.notebook.setup)) {
                    Some(Ok(opened)) => (self.notebook, self.key, self.watch) = opened,
                    Some(Err(faults)) => self.notebook.show_faults(faults),
                    None => {}
                }
                self.note_lesson(&progress);
            }
        }
        Ok(())
    }
}

/// The notebook on one of the course's lessons, that lesson's key, and a watch on its files.
fn open(
    course: &Course,
    index: usize,
    progress: &Progress,
    setup: Setup,
) -> Result<(Notebook, String, Watch), Vec<Diagnostic>> {
    let mut watch = Watch::new(course.path(index).filter(|_| !setup.kiosk));
    let lesson = course.open(index).map_err(|faults| match setup.kiosk {
        true => vec![
            Diagnostic::error(format!("lesson {} has a fault in it", index + 1))
                .help("tell your teacher; `downhill check` shows where"),
        ],
        false => faults,
    })?;
    watch.add(lesson.files().filter(|_| !setup.kiosk));
    let (key, lessons) = (course.key(index), course.all().len());
    let position = Position { index, lessons, next: (index + 1 < lessons).then(|| course.title(index + 1).to_owned()) };
    Ok((Notebook::new(lesson, position, progress.lesson(&key), setup), key, watch))
}

/// Writes the experiment to a lesson file that does not exist yet, and returns its name.
fn save(notebook: &Notebook, name: &str) -> Result<String, Diagnostic> {
    let mut path = name
        .strip_prefix("~/")
        .zip(std::env::home_dir())
        .map_or_else(|| Path::new(name).to_owned(), |(rest, home)| home.join(rest));
    if path.extension().is_none_or(|extension| extension != "toml") {
        path.add_extension("toml");
    }
    let text = notebook.experiment(std::path::absolute(&path).ok().as_deref().and_then(Path::parent));
    match std::fs::File::create_new(&path).and_then(|mut file| file.write_all(text.as_bytes())) {
        Ok(()) => Ok(path.display().to_string()),
        Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => {
            Err(Diagnostic::error(format!("`{}` exists already", path.display())).help("choose another name"))
        }
        Err(error) => Err(Diagnostic::error(format!("cannot write it: {error}"))),
    }
}
