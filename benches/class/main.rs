//! A class on loopback, late in its term: every learner logs in at once, then steps a regression twice a second, while
//! `report --watch` runs. It fails if a goal is missed.
//!
//! `cargo bench --bench class [-- LEARNERS SECONDS]`. The clients share the machine with the server, and their work
//! counts in the answer times. Memory is read from Linux's `/proc`.

#[cfg(unix)]
mod learners;

fn main() -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
    #[cfg(unix)]
    return learners::main();
    #[cfg(not(unix))]
    Err("the server runs only on Unix".into())
}
