//! Notices when a lesson or its data is saved. It polls, since file events miss editors that save by rename and do not
//! work on every file system.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

const PERIOD: Duration = Duration::from_millis(150);
/// A file that has changed must then hold still this long, so that half a save is not read.
const SETTLE: Duration = Duration::from_millis(40);

type Stamp = Option<(SystemTime, u64, Option<SystemTime>)>;

pub struct Watch {
    files: Vec<(PathBuf, Stamp)>,
    changed: bool,
    due: Instant,
}

fn stamp(path: &Path) -> Stamp {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len(), metadata.created().ok()))
}

impl Watch {
    pub fn new(files: impl IntoIterator<Item = PathBuf>) -> Self {
        let mut watch = Self { files: Vec::new(), changed: false, due: Instant::now() + PERIOD };
        watch.add(files);
        watch
    }

    pub fn add(&mut self, files: impl IntoIterator<Item = PathBuf>) {
        for path in files {
            if self.files.iter().all(|(known, _)| *known != path) {
                let stamp = stamp(&path);
                self.files.push((path, stamp));
            }
        }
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
        let changing = self
            .files
            .iter_mut()
            .fold(false, |changing, (path, known)| std::mem::replace(known, stamp(path)) != *known || changing);
        self.due = Instant::now() + if changing { SETTLE } else { PERIOD };
        std::mem::replace(&mut self.changed, changing) && !changing
    }
}
