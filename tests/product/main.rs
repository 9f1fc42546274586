//! Tests of the built program, through the interfaces that its users have.
#![allow(clippy::unwrap_used)]

#[cfg(unix)]
pub mod pty;
#[cfg(unix)]
mod terminal;
