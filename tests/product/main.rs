//! Tests of the built program, through the interfaces that its users have.
#![allow(clippy::unwrap_used)]

mod docs;
mod export;
#[cfg(unix)]
pub mod pty;
mod readers;
#[cfg(unix)]
mod ssh;
#[cfg(unix)]
mod terminal;
