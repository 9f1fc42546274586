//! How far a learner has come in one lesson, counted by the lesson as it is now.

use std::fmt;

use indexmap::IndexMap;
use serde::Serialize;

use super::outcome::{Judge, Outcome};
use super::record::LessonRecord;
use crate::lesson::LessonFile;

#[derive(Clone, Debug)]
pub enum Standing {
    NotStarted,
    /// It is started, but its file has a fault that hides its cells.
    Faulty,
    Started(Tally),
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Tally {
    /// The number of the cell last in focus, or 0 in a lesson never opened.
    pub cell: usize,
    pub cells: usize,
    /// Whether the last cell has been reached.
    pub finished: bool,
    pub solved: usize,
    pub exercises: usize,
    /// The exercises whose answer was shown before it was found.
    pub shown: usize,
    /// Out of `exercises`.
    pub mark: usize,
    /// Of each exercise that has been tried, by its id.
    pub outcomes: IndexMap<String, Outcome>,
}

impl Standing {
    /// The file's cells are read only if the lesson is started.
    pub(super) fn new(file: &LessonFile, record: Option<&LessonRecord>) -> Self {
        let Some(record) = record.filter(|record| record.place.is_some()) else { return Self::NotStarted };
        Judge::of_file(file).map_or(Self::Faulty, |judge| Self::Started(Tally::new(&judge, record)))
    }

    pub fn tally(&self) -> Option<&Tally> {
        if let Self::Started(tally) = self { Some(tally) } else { None }
    }

    pub fn is_started(&self) -> bool {
        !matches!(self, Self::NotStarted)
    }

    pub fn is_complete(&self) -> bool {
        self.tally().is_some_and(Tally::is_complete)
    }
}

impl Tally {
    pub fn new(judge: &Judge, record: &LessonRecord) -> Self {
        let outline = judge.outline();
        let mut tally = Self {
            cell: record.place.as_ref().map_or(0, |place| place.index_in(outline) + 1),
            cells: outline.cells.len(),
            finished: record.finished,
            ..Self::default()
        };
        for (index, cell) in outline.cells.iter().enumerate().filter(|(_, cell)| cell.exercise.is_some()) {
            let work = record.cells.get(&cell.key);
            let assessment = work.map(|work| judge.assess(index, &work.history)).unwrap_or_default();
            let outcome = assessment.outcome;
            tally.mark += assessment.mark();
            tally.exercises += 1;
            tally.solved += usize::from(outcome.is_solved());
            tally.shown += usize::from(outcome == Outcome::Shown);
            if outcome != Outcome::NotTried {
                tally.outcomes.insert(cell.id.clone(), outcome);
            }
        }
        tally
    }

    /// Whether the learner has come to the end and done more on the way than look. If not, the lesson is only "seen".
    fn is_done(&self) -> bool {
        self.finished && (self.solved > 0 || self.exercises == 0)
    }

    /// Whether the end is reached with every exercise solved.
    pub fn is_complete(&self) -> bool {
        self.finished && self.solved == self.exercises
    }
}

impl fmt::Display for Standing {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let tally = match self {
            Self::NotStarted => return f.write_str("not started"),
            Self::Faulty => return f.write_str("started; its file has a fault"),
            Self::Started(tally) => tally,
        };
        match tally.finished {
            true => f.write_str(if tally.is_done() { "done" } else { "seen" })?,
            false => write!(f, "cell {} of {}", tally.cell, tally.cells)?,
        }
        if tally.exercises > 0 {
            write!(f, ", {} of {} solved", tally.solved, tally.exercises)?;
        }
        if tally.shown > 0 {
            write!(f, ", {} shown", tally.shown)?;
        }
        Ok(())
    }
}
