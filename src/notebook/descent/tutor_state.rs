//! What is kept of the last diagnosis, and of the trials for advice.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use crate::descent::{Run, Settings};
use crate::tutor::{Advice, Adviser, Diagnosis};

#[derive(Default)]
pub struct Tutoring {
    pub diagnosed: RefCell<Option<Diagnosed>>,
    pub trials: Option<(Arc<Settings>, Trials)>,
    /// Whether the learner has asked for advice on the settings that `trials` has.
    pub is_asked: bool,
}

pub struct Diagnosed {
    pub settings: Arc<Settings>,
    pub step: u64,
    pub diagnosis: Rc<Diagnosis>,
}

pub enum Trials {
    /// Advice is about where a run ends, so a copy goes there first.
    Finishing(Box<Run>),
    /// The run is too long to finish unasked, so its advice waits until the learner has finished it.
    TooLong,
    Trying(Box<Adviser>),
    Done(Option<Box<Advice>>),
}
