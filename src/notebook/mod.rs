//! The notebook: what a key does, and what the screen then shows. It does no input or output; a front end carries
//! out its [`Effect`]s.
//!
//! | Where | Holds |
//! |---|---|
//! | `state` | The [`Notebook`]: a lesson, its record, the cell in focus and any dialog over it |
//! | `cell`, `descent`, `quiz` | The cell in focus, and how its descent and its quiz take keys |
//! | `command`, `notice` | The table of keys, and the wording of every reply to one |
//! | `view` | The screen, drawn from that state with ratatui |
//! | `input` | Hands each key, paste and click to the part that it belongs to |

mod cell;
mod command;
mod descent;
mod dialog;
mod field;
mod glossary;
mod input;
mod key;
mod notice;
mod quiz;
mod recorder;
mod response;
mod state;
mod view;

pub use dialog::MenuEntry;
pub use key::Key;
pub use response::Effect;
pub use state::{Notebook, Position, Setup};
