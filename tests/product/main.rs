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

/// Whether a command works, such as `ssh -V`. A test is skipped without it, except under `CI=true`, where it fails.
#[cfg(unix)]
fn has(command: &[&str]) -> bool {
    let works = std::process::Command::new(command[0]).args(&command[1..]).output().is_ok_and(|it| it.status.success());
    if !works {
        let need = format!("this test needs `{}` to work; .ci/run installs what it takes", command.join(" "));
        assert!(std::env::var_os("CI").is_none_or(|ci| ci != "true"), "{need}");
        eprintln!("skipped: {need}");
    }
    works
}
