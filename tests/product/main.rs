//! Tests of the built program, through the interfaces that its users have.
#![allow(clippy::unwrap_used)]

#[cfg(all(unix, feature = "serve"))]
mod class;
mod commands;
mod course;
mod data_files;
mod docs;
mod export;
mod names;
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

/// Says that a test cannot run without this program. Under `CI=true` that is a failure.
#[cfg(unix)]
fn skip_without(program: &str) {
    assert!(std::env::var_os("CI").is_none_or(|ci| ci != "true"), "this test needs `{program}`, from OpenSSH");
    eprintln!("skipped: this test needs `{program}`, from OpenSSH");
}
