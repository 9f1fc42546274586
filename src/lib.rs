//! A terminal notebook that teaches gradient descent. `docs/architecture.md` is the map of these modules.

pub mod cli;
pub mod data;
pub mod descent;
pub mod diagnostic;
pub mod export;
pub mod files;
pub mod formula;
pub mod lesson;
pub mod notation;
pub mod notebook;
pub mod plot;
pub mod progress;
pub mod prose;
#[cfg(all(unix, feature = "serve"))]
pub mod serve;
pub mod tui;
pub mod tutor;
