//! What the keys are doing in a descent.

use super::editor::Editor;
use super::ladder::Ladder;
use crate::notebook::field::Field;
use crate::tutor::{Mark, Walk};

pub enum Mode {
    Stepping,
    Guessing(Guess),
    Editing(Box<Editor>),
    Ladder(Box<Ladder>),
    Moving(Moving),
    Passes(Box<OpenPasses>),
    /// The field has a file's name.
    Saving(Field),
    /// The field has the name of an entry for the inspector.
    PickingEntry(Field),
}

pub struct Guess {
    /// The guesses for the parameters before the one in the field.
    pub typed: Vec<String>,
    pub field: Field,
    /// Whether the lesson opened the field. Then every key but a number keeps its usual meaning until one is typed.
    pub is_asked: bool,
}

/// Moving the start, by the arrow keys or the mouse.
pub struct Moving {
    /// Each parameter's range on the chart. They are held, so that the ground stays still under the pointer.
    pub ranges: Vec<[f64; 2]>,
    /// How far an arrow key moves each parameter.
    pub amounts: Vec<f64>,
}

/// The forward and backward passes of the next step, as far as the learner has come.
pub struct OpenPasses {
    pub walk: Walk,
    /// The row's place in the step's batch.
    pub place: usize,
    /// How many of the stages are done.
    pub done: usize,
    /// A guess at the next stage, and the mark for one at the last.
    pub field: Option<Field>,
    pub mark: Option<Mark>,
}

impl OpenPasses {
    pub fn go_to(&mut self, done: usize) {
        (self.done, self.field, self.mark) = (done, None, None);
    }
}

impl Mode {
    /// Where typing goes. In the editor this starts a new value for the chosen setting.
    pub fn field(&mut self) -> Option<&mut Field> {
        match self {
            Self::Guessing(Guess { field, .. }) | Self::Saving(field) | Self::PickingEntry(field) => Some(field),
            Self::Editing(editor) => editor.start_typing(false),
            Self::Passes(passes) => passes.field.as_mut(),
            Self::Stepping | Self::Ladder(_) | Self::Moving(_) => None,
        }
    }

    /// Whether the learner is at work on the settings, while the charts follow along behind.
    pub fn is_adjusting(&self) -> bool {
        matches!(self, Self::Editing(_) | Self::Moving(_))
    }

    /// Whether changes come in quick runs here, from a held key or a drag.
    pub fn is_sliding(&self) -> bool {
        match self {
            Self::Moving(_) => true,
            Self::Editing(editor) => editor.is_nudging(),
            _ => false,
        }
    }
}

impl Guess {
    pub fn is_untouched(&self) -> bool {
        self.typed.is_empty() && self.field.is_empty()
    }
}
