//! Tests of the built program, through the interfaces that its users have.
#![allow(clippy::unwrap_used)]

#[cfg(all(unix, feature = "serve"))]
mod class;
mod commands;
mod data_files;
mod docs;
mod export;
mod notebook;
#[cfg(unix)]
mod progress;
#[cfg(unix)]
pub mod pty;
mod readers;
#[cfg(unix)]
mod ssh;
#[cfg(unix)]
mod terminal;
