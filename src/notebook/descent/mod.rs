//! A descent in focus: its runs, the learner's changes to them, and what is on show.
//!
//! `state` defines [`OpenDescent`] from the parts beside it. `keys` is the way in, and hands each command on to
//! `change`, `charts`, `editing`, `guess`, `moving`, `narration`, `tutoring` or `work`.

mod change;
mod charts;
mod editing;
mod editor;
mod guess;
mod inspector;
mod keys;
mod kiosk;
mod ladder;
mod mode;
mod moving;
mod narration;
mod nudge;
mod passes;
mod player;
mod runs;
mod state;
mod step_table;
mod tutor_state;
mod tutoring;
mod work;

pub use editor::{Editor, RowState};
pub use inspector::Inspector;
pub use ladder::Ladder;
pub use mode::{Guess, Mode, OpenPasses};
pub use narration::Narration;
pub use runs::Runs;
pub use state::OpenDescent;
pub use step_table::StepTable;
pub use tutoring::AdviceState;
