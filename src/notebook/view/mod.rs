//! The screen. Each part is drawn from the notebook's state into a `Rect`, and changes nothing. The same rectangles
//! tell a key how far it can scroll and the mouse what it hit.

mod descent;
mod details;
mod dialog;
mod editor;
mod footer;
mod inspector;
mod layout;
mod notebook;
mod passes;
mod quiz;
mod reading;
mod screen;
mod tables;
mod title;

pub use notebook::{dialog_scrolling, inspector_scrolling, point_at, prose_scrolling};
