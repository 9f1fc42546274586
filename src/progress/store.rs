//! A course's progress file. Every change locks, reads, merges and renames, so that two terminals lose nothing of
//! each other's and a crash leaves either the old file or the new.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Progress;
use crate::lesson::{Course, digest};

/// The version of the file. Raising it needs a tested migration from every earlier one.
const VERSION: u64 = 1;

#[derive(Clone, Debug)]
pub struct Store {
    folder: PathBuf,
    course: String,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Contents {
    version: u64,
    /// For whoever reads the file; its name is a digest of this.
    course: String,
    progress: Progress,
}

/// What is wrong with a file that could be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Unusable {
    Damaged,
    Newer,
}

impl Store {
    pub fn new(folder: &Path, course: &Course) -> Self {
        Self { folder: folder.to_owned(), course: course.identity() }
    }

    fn path(&self, extension: &str) -> PathBuf {
        self.folder.join(format!("progress-{:016x}.{extension}", digest(self.course.as_bytes())))
    }

    /// The progress as it stands, changing nothing on disk. A damaged or newer file is an error.
    pub fn read(&self) -> io::Result<Progress> {
        self.parse()?
            .map_err(|why| io::Error::new(ErrorKind::InvalidData, format!("the progress file {}", why.described())))
    }

    /// The progress, and a notice if a file had to be set aside or could not be read.
    pub fn open(&self) -> (Progress, Option<String>) {
        match self.read() {
            Ok(progress) => (progress, None),
            Err(_) => self.update(|_| {}).unwrap_or_else(|error| (Progress::default(), Some(cannot_save(&error)))),
        }
    }

    /// Changes the file as it is now, and returns the result with a notice if a file had to be set aside.
    pub fn update(&self, change: impl FnOnce(&mut Progress)) -> io::Result<(Progress, Option<String>)> {
        fs::create_dir_all(&self.folder)?;
        let _lock = self.lock()?;
        let (mut progress, notice) = match self.parse()? {
            Ok(progress) => (progress, None),
            Err(why) => (Progress::default(), Some(self.set_aside(why)?)),
        };
        change(&mut progress);
        let contents = Contents { version: VERSION, course: self.course.clone(), progress };
        // The lock makes one name enough, so a crash leaves no heap of half-written files.
        let (fresh, mut options) = (self.path("new"), File::options());
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let mut file = options.write(true).create(true).truncate(true).open(&fresh)?;
        file.write_all(toml::to_string(&contents).map_err(io::Error::other)?.as_bytes())?;
        file.sync_all()?;
        fs::rename(fresh, self.path("toml"))?;
        Ok((contents.progress, notice))
    }

    /// Whether the learner has switched to ASCII. That holds for every course.
    pub fn prefers_ascii(folder: &Path) -> bool {
        folder.join("ascii").exists()
    }

    pub fn prefer_ascii(folder: &Path, ascii: bool) -> io::Result<()> {
        match (ascii, Self::prefers_ascii(folder)) {
            (true, false) => fs::create_dir_all(folder).and_then(|()| fs::write(folder.join("ascii"), "")),
            (false, true) => fs::remove_file(folder.join("ascii")),
            _ => Ok(()),
        }
    }

    fn parse(&self) -> io::Result<Result<Progress, Unusable>> {
        let bytes = match fs::read(self.path("toml")) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                return Ok(Ok(Progress::default()));
            }
            read => read?,
        };
        Ok(match toml::from_slice::<Contents>(&bytes) {
            Ok(contents) if contents.version == VERSION => Ok(contents.progress),
            _ => {
                let version =
                    toml::from_slice::<toml::Table>(&bytes).ok().and_then(|table| table.get("version")?.as_integer());
                Err(if version > Some(VERSION as i64) { Unusable::Newer } else { Unusable::Damaged })
            }
        })
    }

    fn set_aside(&self, why: Unusable) -> io::Result<String> {
        let word = if why == Unusable::Newer { "newer" } else { "damaged" };
        let free = (1..)
            .map(|number| self.path(&format!("{word}-{number}")))
            .find(|path| path.symlink_metadata().is_err())
            .unwrap_or_default();
        fs::rename(self.path("toml"), &free)?;
        Ok(format!(
            "Your progress file {}, so it is kept aside as {}.",
            why.described(),
            free.file_name().unwrap_or_default().display()
        ))
    }

    /// A rename would defeat a lock on the file itself, so the lock is on one beside it. Its holder may be suspended,
    /// so the wait has an end.
    fn lock(&self) -> io::Result<File> {
        let file = File::options().append(true).create(true).open(self.path("lock"))?;
        for _ in 0..300 {
            match file.try_lock() {
                Ok(()) => return Ok(file),
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(10)),
                Err(TryLockError::Error(error)) => return Err(error),
            }
        }
        Err(io::Error::other("another downhill is holding the file"))
    }
}

impl Unusable {
    fn described(self) -> &'static str {
        if self == Self::Newer { "is from a newer downhill" } else { "is damaged" }
    }
}

pub(super) fn cannot_save(error: &io::Error) -> String {
    format!("Progress cannot be saved, but the lesson goes on: {error}.")
}
