//! Notices when a lesson or its data is saved. It polls, since file events miss editors that save by rename and do not
//! work on every file system.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use crate::files::Stamp;

/// A file that has changed must then stay the same for this long, so that half a save is not read.
const SETTLE: Duration = Duration::from_millis(40);

pub struct Watch {
    files: HashMap<PathBuf, Option<Stamp>>,
    /// Whether any file differed at the last look.
    was_changing: bool,
    period: Duration,
    due: Instant,
}

impl Watch {
    /// Looks at the files once in each period.
    pub fn new(files: impl IntoIterator<Item = PathBuf>, period: Duration) -> Self {
        let mut watch = Self { files: HashMap::new(), was_changing: false, period, due: Instant::now() + period };
        watch.add(files);
        watch
    }

    /// Says whether any of the files is new to it.
    pub fn add(&mut self, files: impl IntoIterator<Item = PathBuf>) -> bool {
        let before = self.files.len();
        for path in files {
            self.files.entry(path).or_insert_with_key(|path| Stamp::of(path));
        }
        self.files.len() > before
    }

    /// How long until it next looks, if there is anything to look at.
    pub fn wait(&self) -> Option<Duration> {
        (!self.files.is_empty()).then(|| self.due.saturating_duration_since(Instant::now()))
    }

    /// Whether a save has just finished.
    pub fn saw_a_save(&mut self) -> bool {
        if self.wait() != Some(Duration::ZERO) {
            return false;
        }
        let mut is_changing = false;
        for (path, known) in &mut self.files {
            let now = Stamp::of(path);
            is_changing |= now != *known;
            *known = now;
        }
        self.due = Instant::now() + if is_changing { SETTLE } else { self.period };
        std::mem::replace(&mut self.was_changing, is_changing) && !is_changing
    }
}
