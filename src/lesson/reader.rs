//! What the parts of a lesson share while they are validated, and how they report a fault.

use std::sync::{Arc, Mutex};

use super::document::Place;
use super::references::References;
use crate::descent::{Objective, Run, Tables};
use crate::diagnostic::Diagnostic;
use crate::prose::{Macros, Prose};

pub enum Depth<'a> {
    /// Nothing is looked for: the lesson is built in, and a test has checked it. The first frame then comes sooner.
    Trusted,
    /// What must hold for the lesson to be shown.
    Open,
    /// Also its claims, its solutions and its fit on a small screen. The function hears of each slice of each run.
    Check(&'a mut dyn FnMut(&Run)),
}

/// What all of a lesson's descents are built from.
#[derive(Debug, Default)]
pub(super) struct Shared {
    pub tables: Arc<Tables>,
    pub references: References,
    /// The objectives of the cell built last. Neighbouring cells often share one, and on a large table it is dear.
    pub objectives: Mutex<Vec<Arc<Objective>>>,
}

pub(super) struct Reader<'a> {
    pub depth: Depth<'a>,
    pub faults: Vec<Diagnostic>,
    pub claims: usize,
    pub lesson: Arc<Shared>,
    /// Tables that are declared but faulty. A descent on one has nothing to add.
    pub broken_tables: Vec<String>,
    /// The keys that were dropped for a fault. That one of them is then missing is no news.
    pub dropped: Vec<String>,
    /// The LaTeX macros that the texts so far define.
    pub macros: Macros,
    /// Whether the current cell is as its author wrote it, with no repair that would make its claims meaningless.
    pub intact: bool,
}

impl<'a> Reader<'a> {
    pub fn new(depth: Depth<'a>, lesson: Arc<Shared>, macros: Macros) -> Self {
        let (faults, broken_tables, dropped) = Default::default();
        Self { depth, faults, claims: 0, lesson, broken_tables, dropped, macros, intact: true }
    }

    pub fn prose(&mut self, text: &str, place: &Place) -> Prose {
        let prose = Prose::with_macros(text, &mut self.macros);
        // A backslash that TOML swallowed has been reported, and the maths around it is bound to be broken.
        let is_here = |fault: &Diagnostic| fault.span.as_ref().is_some_and(|span| place.span().contains(&span.start));
        if !self.is_trusting() && (self.intact || !self.faults.iter().any(is_here)) {
            let stray = self.is_checking().then(|| prose.stray_maths()).flatten();
            let broken_links = self.lesson.references.broken(text);
            let faults = prose.faults().into_iter().chain(stray).chain(broken_links);
            self.faults.extend(faults.map(|fault| place.locate(fault)));
        }
        match self.lesson.references.written_out(text) {
            Some(shown) => prose.shown_as(&shown),
            None => prose,
        }
    }

    pub fn error(&mut self, place: &Place, message: impl Into<String>, help: impl Into<String>) {
        self.report(place, Diagnostic::error(message).help(help));
    }

    pub fn report(&mut self, place: &Place, fault: Diagnostic) {
        self.faults.push(place.locate(fault));
    }

    pub fn is_trusting(&self) -> bool {
        matches!(self.depth, Depth::Trusted)
    }

    pub fn is_checking(&self) -> bool {
        self.intact && matches!(self.depth, Depth::Check(_))
    }

    pub fn seek(&mut self, run: &mut Run, step: u64) {
        match &mut self.depth {
            Depth::Trusted | Depth::Open => run.seek(step),
            Depth::Check(watch) => run.seek_watched(step, watch),
        }
    }
}
