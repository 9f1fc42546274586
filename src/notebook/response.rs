//! What comes of a key, besides a change of state.

use super::notice::Notice;
use crate::descent::Fault;
use crate::notation::Charset;

/// What the notebook asks of its front end.
#[derive(Debug, PartialEq)]
pub enum Effect {
    Quit,
    Suspend,
    Redraw,
    /// The learner switched the character set.
    Charset(Charset),
    /// Call `Notebook::show_menu`.
    Menu,
    /// Open the course's lesson with this index.
    Open(usize),
    /// Start a round of practice.
    Practise,
    /// Write `Notebook::experiment` to a new file of this name, and tell `Notebook::saved` how that went.
    Save(String),
}

/// What one part of the notebook made of a key.
pub enum Response {
    Handled,
    /// The key means nothing special to this part, so the next one may have it.
    Ignored,
    /// The cell is to be opened again, with another draw of its numbers.
    NewNumbers,
    Notice(Notice),
    Effect(Effect),
}

impl From<Notice> for Response {
    fn from(notice: Notice) -> Self {
        Self::Notice(notice)
    }
}

impl From<Result<(), Fault>> for Response {
    fn from(outcome: Result<(), Fault>) -> Self {
        outcome.map_or_else(|fault| Notice::Fault(fault.diagnostic).into(), |()| Self::Handled)
    }
}
