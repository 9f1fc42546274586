//! A cell's descent as a lesson keeps it between uses. A descent that is built may hold copies of a large table, so
//! only its keys are kept, and it is built again when it is wanted. Memory then follows the cell in use.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use serde::Serialize;

use super::descent::Descent;
use super::document::{Place, parse};
use super::raw;
use super::reader::{Depth, Reader, Shared};
use crate::prose::{Macros, Prose};

#[derive(Debug)]
pub struct StoredDescent {
    source: Source,
    pub has_challenge: bool,
}

#[derive(Debug)]
enum Source {
    /// An experiment, which comes from no file.
    Built(Arc<Descent>),
    Keys {
        toml: Box<str>,
        lesson: Arc<Shared>,
        macros: Macros,
        built: Mutex<Weak<Descent>>,
    },
}

/// The parts of a cell that its descent is built from.
#[derive(Serialize)]
struct Keys<'a> {
    descent: &'a Option<raw::Descent>,
    compare: &'a Option<Vec<raw::Compare>>,
    note: &'a Option<Vec<raw::Note>>,
    challenge: &'a Option<raw::Challenge>,
}

impl StoredDescent {
    pub(super) fn built(descent: Descent) -> Self {
        Self { has_challenge: descent.challenge.is_some(), source: Source::Built(Arc::new(descent)) }
    }

    /// For a cell whose descent has been read without an error.
    pub(super) fn new(cell: &raw::Cell, lesson: Arc<Shared>, macros: Macros) -> Self {
        let raw::Cell { descent, compare, note, challenge, .. } = cell;
        let toml = toml::to_string(&Keys { descent, compare, note, challenge }).unwrap_or_default().into();
        Self {
            has_challenge: challenge.is_some(),
            source: Source::Keys { toml, lesson, macros, built: Mutex::default() },
        }
    }

    pub fn get(&self) -> Arc<Descent> {
        let (toml, lesson, macros, built) = match &self.source {
            Source::Built(descent) => return descent.clone(),
            Source::Keys { toml, lesson, macros, built } => (toml, lesson, macros, built),
        };
        let mut built = built.lock().unwrap_or_else(PoisonError::into_inner);
        built.upgrade().unwrap_or_else(|| {
            let mut reader = Reader::new(Depth::Open, lesson.clone(), macros.clone());
            let read = || {
                let (cell, nowhere) = (toml::from_str(toml).ok()?, parse("").0?);
                reader.descent(&cell, &Prose::default(), &Place::root("", &nowhere))
            };
            let descent = Arc::new({ read }().expect("these very keys were read before, with these tables"));
            *built = Arc::downgrade(&descent);
            descent
        })
    }
}
