//! What the server allows its clients. `docs/class.md` states each of these.

use std::time::Duration;

/// The limits that a teacher may set.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Notebooks open at once.
    pub notebooks: usize,
    /// From connecting to the opening of the notebook.
    pub login: Duration,
    /// Without a key.
    pub idle: Duration,
}

/// On one roster.
pub const LEARNERS: usize = 5000;
/// Connections that have no notebook yet.
pub const LOGGING_IN: usize = 512;
/// Notebooks that one learner has open at once.
pub const NOTEBOOKS_EACH: usize = 3;
/// The wait after each wrong passphrase on a connection, which ends with the last of them.
pub const PENALTY_SECONDS: [u64; 5] = [1, 2, 4, 8, 8];
/// Rejected attempts of any kind on a connection. An agent may offer many keys before the passphrase is asked for.
pub const ATTEMPTS: usize = 30;
pub const COLUMNS: u16 = 320;
pub const ROWS: u16 = 120;
/// How long a notebook has to save and leave, and a client to hang up, once asked to.
pub const GRACE: Duration = Duration::from_secs(3);
/// How long a server that is told to stop waits for its connections to close.
pub const STOPPING: Duration = Duration::from_millis(850);
