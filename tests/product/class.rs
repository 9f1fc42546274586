//! A class, as its teacher runs it and as its learners reach it with the real OpenSSH client.

/// A classroom, or else a return from a test that cannot run.
macro_rules! classroom {
    () => {{
        if std::process::Command::new("ssh").arg("-V").output().is_err() {
            return crate::skip_without("ssh");
        }
        Classroom::new()
    }};
}

mod classroom;
mod edits;
mod lessons;
mod logins;
mod marks;
mod report;
