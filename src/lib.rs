//! A terminal notebook that teaches gradient descent. `docs/architecture.md` is the map of these modules.
//!
//! The product is the binary, which calls [`main`]. The public modules are those that the tests and the example drive
//! from outside, and they may change in any release.

mod cli;
pub mod data;
mod descent;
pub mod diagnostic;
pub mod export;
mod files;
pub mod formula;
pub mod lesson;
pub mod notation;
pub mod notebook;
mod plot;
pub mod progress;
pub mod prose;
#[cfg(all(unix, feature = "serve"))]
mod serve;
pub mod tui;
mod tutor;

pub use cli::main;
