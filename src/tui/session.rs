//! The event loop. It applies every key that is waiting, draws once, and gives what time is left to long work.

use std::hash::{BuildHasher, RandomState};
use std::io;
use std::ops::ControlFlow;
use std::path::Path;
use std::time::{Duration, Instant};

use super::course::OpenCourse;
use super::terminal::{self, Event, Terminal};
use crate::diagnostic::Diagnostic;
use crate::files;
use crate::lesson::{Course, Lesson, Snapshot};
use crate::notation::Charset;
use crate::notebook::{Effect, Notebook, Position, Setup};
use crate::progress::{LessonRecord, Saver, Store, state_dir};

pub enum Subject {
    /// With the snapshot that it was read from, if a class's server gave one.
    Course(Course, Option<Snapshot>),
    /// A round of practice from the course.
    Practice(Course),
    /// A lesson with no file, and so no progress.
    Experiment(Lesson),
}

#[derive(Clone, Copy)]
pub struct Options {
    pub ascii: bool,
    pub kiosk: bool,
}

/// Long work yields to the keyboard this often.
const WORK: Duration = Duration::from_millis(8);
/// Long work shows how far it has come this often.
const REDRAW: Duration = Duration::from_millis(100);
/// How long an ordinary quit waits for a slow disk. Ctrl-C or a signal cuts the wait short.
const LAST_SAVE: Duration = Duration::from_secs(10);

struct Session {
    notebook: Notebook,
    /// `None` for an experiment.
    course: Option<OpenCourse>,
    store: Option<Store>,
    saver: Option<Saver>,
    needs_drawing: bool,
    has_explained_letters: bool,
}

/// How the notebook ended.
pub struct Exit {
    /// The signal that ended it, if one did.
    pub signal: Option<i32>,
    /// What the learner had yet to be told about their progress.
    pub notice: Option<String>,
}

pub fn run(subject: Subject, options: Options) -> Result<Exit, Vec<Diagnostic>> {
    // The terminal is opened first, so that Ctrl-C is heard while a large lesson loads. A lesson's faults are still
    // reported where there is no terminal.
    let terminal = Terminal::open();
    let mut session = Session::new(subject, options)?;
    let mut terminal = terminal.map_err(|fault| vec![fault])?;
    let preferred = session.store.as_ref().and_then(Store::preferred_charset);
    terminal.choose_charset(if options.ascii { Some(Charset::Ascii) } else { preferred });
    if let Some(saver) = session.saver.clone() {
        terminal.before_forced_exit(move |patience| saver.flush(patience));
    }
    let ended = session.run(&mut terminal);
    // Before the terminal is let go, which on a slow link can take a moment.
    let notice = session.flush();
    let signal = ended.map_err(|error| vec![Diagnostic::error(format!("cannot use the terminal: {error}"))])?;
    Ok(Exit { signal, notice })
}

impl Session {
    fn new(subject: Subject, options: Options) -> Result<Self, Vec<Diagnostic>> {
        let folder = state_dir();
        let store = folder.as_deref().ok().map(Store::new);
        let seed = RandomState::new().hash_one(0) as u32;
        let setup = Setup { columns: 80, rows: 24, charset: terminal::charset(), kiosk: options.kiosk, seed };
        let is_practice = matches!(subject, Subject::Practice(_));
        let (course, snapshot) = match subject {
            Subject::Course(course, snapshot) => (course, snapshot),
            Subject::Practice(course) => (course, None),
            Subject::Experiment(lesson) => {
                let notebook = Notebook::new(lesson, Position::default(), LessonRecord::default(), setup);
                return Ok(Self {
                    notebook,
                    course: None,
                    store,
                    saver: None,
                    needs_drawing: true,
                    has_explained_letters: false,
                });
            }
        };
        let saver = store.clone().map(Saver::start).transpose();
        let saver = saver.map_err(|error| vec![Diagnostic::error(format!("cannot start a thread: {error}"))])?;
        let (mut course, mut notebook) = OpenCourse::new(course, snapshot, saver.clone(), setup)?;
        if is_practice {
            // The lesson was opened only to make way for the round.
            notebook.take_edits();
            if !course.practise(&mut notebook, true) {
                return Err(vec![
                    Diagnostic::error("there is nothing to practise yet").help("try a lesson's exercises first"),
                ]);
            }
        }
        if let Err(fault) = folder {
            notebook.notify(format!("Progress cannot be saved, since {}.", fault.sentence()));
        }
        Ok(Self { notebook, course: Some(course), store, saver, needs_drawing: true, has_explained_letters: false })
    }

    /// Returns the signal that ended it, if one did.
    fn run(&mut self, terminal: &mut Terminal) -> io::Result<Option<i32>> {
        let (mut drawn, mut ticked) = (Instant::now(), Instant::now());
        loop {
            self.needs_drawing |= self.course.as_mut().is_some_and(|course| course.poll(&mut self.notebook));
            (self.notebook.setup.columns, self.notebook.setup.rows) = terminal.size();
            self.notebook.setup.charset = terminal.charset();
            if self.needs_drawing && terminal.ready() {
                let theme = terminal.theme();
                terminal.capture_mouse(self.notebook.wants_mouse())?;
                terminal.draw(|frame| self.notebook.render(frame, theme))?;
                (self.needs_drawing, drawn) = (false, Instant::now());
            }
            if terminal.has_hidden_letters() && !std::mem::replace(&mut self.has_explained_letters, true) {
                self.notebook.notify("Each ? is a letter that this terminal may not have. Press a to try them.");
                self.needs_drawing = true;
                continue;
            }
            self.save();

            let tick = self.notebook.next_tick();
            let working = self.notebook.is_busy().then_some(Duration::ZERO);
            let waits = [working, tick, self.course.as_ref().and_then(OpenCourse::wait)];
            let mut events = terminal.wait(waits.into_iter().flatten().min());
            self.needs_drawing |= self.course.as_mut().is_some_and(|course| course.take_in_others(&mut self.notebook));

            // Play keeps its own time whether or not frames get through, so a slow link drops frames and not steps.
            let elapsed = std::mem::replace(&mut ticked, Instant::now()).elapsed();
            if tick.is_some() {
                self.notebook.tick(elapsed);
                self.needs_drawing = true;
            }
            // Of a drag that has come faster than frames can be drawn, only the latest place matters.
            events.reverse();
            events.dedup_by(|a, b| matches!((a, b), (Event::Click(_), Event::Click(_))));
            for event in events.into_iter().rev() {
                if let ControlFlow::Break(signal) = self.handle(event, terminal)? {
                    return Ok(signal);
                }
                // At once, since the next key or the next frame may take long enough to be interrupted.
                self.save();
            }
            if self.notebook.is_busy() {
                while self.notebook.is_busy() && ticked.elapsed() < WORK {
                    self.notebook.work();
                }
                self.needs_drawing |= !self.notebook.is_busy() || drawn.elapsed() >= REDRAW;
            }
        }
    }

    /// Breaks, with the signal if there was one, when the session is over.
    fn handle(&mut self, event: Event, terminal: &mut Terminal) -> io::Result<ControlFlow<Option<i32>>> {
        self.needs_drawing |= event != Event::Ready;
        match event {
            Event::Quit(signal) => return Ok(ControlFlow::Break(signal)),
            Event::Key(key) => match self.notebook.key(key) {
                Some(Effect::Quit) => return Ok(ControlFlow::Break(None)),
                Some(effect) => self.carry_out(effect, terminal)?,
                None => {}
            },
            Event::Paste(text) => self.notebook.paste(&text),
            Event::Click(position) => self.notebook.click(position, terminal.theme()),
            Event::Resize => (self.notebook.setup.columns, self.notebook.setup.rows) = terminal.size(),
            // On a very slow link the answer comes after it has been given up on.
            Event::Measured(_) if std::mem::take(&mut self.has_explained_letters) => self.notebook.clear_notice(),
            Event::Measured(_) | Event::Ready | Event::LinkSpeed => {}
        }
        Ok(ControlFlow::Continue(()))
    }

    fn carry_out(&mut self, effect: Effect, terminal: &mut Terminal) -> io::Result<()> {
        match (effect, &mut self.course) {
            (Effect::Redraw, _) => terminal.redraw(),
            (Effect::Suspend, _) => {
                if let Some(notice) = self.flush() {
                    self.notebook.notify(notice);
                }
                terminal.suspend()?;
            }
            (Effect::Charset(charset), _) => {
                let charset = charset.pick(Charset::Unicode, Charset::AsciiSymbols);
                let choice = Some(charset).filter(|charset| *charset != terminal.detected_charset());
                terminal.choose_charset(choice);
                // A choice that cannot be remembered still holds for now.
                self.store.as_ref().and_then(|store| store.prefer_charset(choice).ok());
            }
            (Effect::Save(name), _) => self.notebook.saved(write_experiment(&self.notebook, &name)),
            (Effect::Menu, Some(course)) => course.show_menu(&mut self.notebook),
            (Effect::Open(index), Some(course)) => course.open(index, &mut self.notebook),
            (Effect::Practise, Some(course)) => {
                if !course.practise(&mut self.notebook, false) {
                    self.notebook.say_nothing_to_practise();
                }
            }
            (Effect::Quit, _) | (Effect::Menu | Effect::Open(_) | Effect::Practise, None) => {}
        }
        Ok(())
    }

    fn save(&mut self) {
        match &mut self.course {
            Some(course) => course.save(&mut self.notebook),
            None => drop(self.notebook.take_edits()),
        }
    }

    /// Saves everything now, and returns anything that the learner should be told.
    fn flush(&mut self) -> Option<String> {
        self.save();
        let saver = self.saver.as_ref()?;
        saver.flush(LAST_SAVE);
        saver.take_notice().map(|notice| notice.to_string())
    }
}

/// Writes the experiment to a lesson file that does not exist yet, and returns its name.
fn write_experiment(notebook: &Notebook, name: &str) -> Result<String, Diagnostic> {
    let mut path = match name.strip_prefix("~/").zip(std::env::home_dir()) {
        Some((rest, home)) => home.join(rest),
        None => name.into(),
    };
    if path.extension().is_none_or(|extension| extension != "toml") {
        path.add_extension("toml");
    }
    let text = notebook.experiment(std::path::absolute(&path).ok().as_deref().and_then(Path::parent))?;
    match files::create(&path, text.as_bytes()) {
        Ok(()) => Ok(path.display().to_string()),
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
            Err(Diagnostic::error(format!("`{}` exists already", path.display())).help("choose another name"))
        }
        Err(error) => Err(Diagnostic::error(format!("cannot write it: {error}"))),
    }
}
