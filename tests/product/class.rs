//! A class, as its teacher runs it and as its learners reach it with the real OpenSSH client.

/// A classroom, or else a return from a test that cannot run.
macro_rules! classroom {
    () => {{
        if !crate::has(&["ssh", "-V"]) {
            return;
        }
        Classroom::new()
    }};
}

mod classroom;
mod clients;
mod edits;
mod exercises;
mod lessons;
mod logins;
mod marks;
mod report;
