//! The files in a learner's state folder.
//!
//! Every save locks the progress file, reads it, applies the changes and replaces it whole. So two terminals lose
//! nothing of each other's, and a crash leaves either the old file or the new.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use etcetera::BaseStrategy;

use super::change::{Change, Progress};
use super::format_1::OldFile;
use super::format_2::{Contents, RecordTexts, VERSION};
use super::record::Time;
use crate::diagnostic::Diagnostic;
use crate::files::{self, Readers, Stamp};
use crate::notation::Charset;

const PROGRESS_FILE: &str = "progress-2.toml";
/// An empty file with one of these names is there while the learner prefers that character set.
const CHARSET_FILES: [(&str, Charset); 2] = [("ascii", Charset::AsciiSymbols), ("unicode", Charset::Unicode)];
/// An empty file, on which each open kiosk holds a lock.
const OPEN_FILE: &str = "open.lock";
/// On a file system with no locks, a notebook counts as open for so many seconds after it last saved.
const RECENT: u64 = 600;
/// A report may read the files of learners who can write them.
const MAX_BYTES: u64 = 64_000_000;
/// The holder of the lock may be suspended, so the wait for it has an end.
const LOCK_WAIT: Duration = Duration::from_secs(3);

#[derive(Clone, Debug)]
pub struct Store {
    folder: PathBuf,
}

/// What the folder holds.
#[derive(Clone, Debug, Default)]
pub struct Stored {
    pub progress: Progress,
    pub(super) old_files: Vec<OldFile>,
    /// The files that cannot be used, and that the next save sets aside.
    pub unusable: Vec<Unusable>,
}

#[derive(Clone, Debug)]
pub struct Unusable {
    path: PathBuf,
    is_newer: bool,
}

/// What a save did.
pub struct Saved {
    /// The progress file's, just before and just after.
    pub stamps: (Option<Stamp>, Option<Stamp>),
    pub notice: Option<StoreNotice>,
    pub written: Written,
}

/// What a save wrote. While the file stays as it is, the next save need not parse it, and writes out only the records
/// that have changed. Late in a term, that is most of what a class's server would otherwise do.
pub struct Written {
    stamp: Option<Stamp>,
    progress: Progress,
    texts: RecordTexts,
}

/// Something that the learner should be told about their progress.
#[derive(Debug)]
pub enum StoreNotice {
    SetAside { file: Unusable, new_name: PathBuf },
    CannotSave(io::Error),
}

/// `DOWNHILL_STATE_DIR`, or the platform's folder for a program's state.
pub fn state_dir() -> Result<PathBuf, Diagnostic> {
    if let Some(folder) = std::env::var_os("DOWNHILL_STATE_DIR").filter(|folder| !folder.is_empty()) {
        return Ok(folder.into());
    }
    let no_home =
        |_| Diagnostic::error("there is no home folder to keep progress in").help("set DOWNHILL_STATE_DIR to a folder");
    let folders = etcetera::base_strategy::choose_native_strategy().map_err(no_home)?;
    Ok(folders.state_dir().unwrap_or_else(|| folders.data_dir()).join("downhill"))
}

impl Store {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned() }
    }

    fn path(&self) -> PathBuf {
        self.folder.join(PROGRESS_FILE)
    }

    /// It changes with each save, from any terminal.
    pub fn stamp(&self) -> Option<Stamp> {
        Stamp::of(&self.path())
    }

    /// The progress as it stands. This changes nothing on the disk.
    pub fn read(&self) -> io::Result<Stored> {
        // Files of format 1 go first. A save renames one only after writing the new file, so no record is missed.
        self.read_files(self.other_progress_files()?.into_iter().chain([self.path()]))
    }

    fn read_files(&self, paths: impl IntoIterator<Item = PathBuf>) -> io::Result<Stored> {
        let mut stored = Stored::default();
        for path in paths {
            if path.is_file() {
                self.read_file(path, &mut stored)?;
            }
        }
        Ok(stored)
    }

    fn other_progress_files(&self) -> io::Result<Vec<PathBuf>> {
        let entries = match fs::read_dir(&self.folder) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                return Ok(Vec::new());
            }
            entries => entries?,
        };
        let names = entries.flatten().filter_map(|entry| entry.file_name().into_string().ok());
        let names =
            names.filter(|name| name.starts_with("progress-") && name.ends_with(".toml") && name != PROGRESS_FILE);
        let mut paths: Vec<PathBuf> = names.map(|name| self.folder.join(name)).collect();
        paths.sort();
        Ok(paths)
    }

    fn read_file(&self, path: PathBuf, stored: &mut Stored) -> io::Result<()> {
        if Stamp::of(&path).is_some_and(|stamp| stamp.length > MAX_BYTES) {
            return Err(io::Error::other(format!("`{}` is larger than any progress file", path.display())));
        }
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
            bytes => bytes?,
        };
        let is_main = path == self.path();
        if is_main && let Ok(Contents { version: VERSION, progress }) = toml::from_slice(&bytes) {
            stored.progress = progress;
        } else if let Some(old) = OldFile::parse(&path, &bytes) {
            stored.old_files.push(old);
        } else {
            let table = toml::from_slice::<toml::Table>(&bytes).unwrap_or_default();
            let version = table.get("version").and_then(toml::Value::as_integer);
            // A file of a later format under another name is a later release's own, and is left to it.
            if is_main || version <= Some(1) {
                stored.unusable.push(Unusable { path, is_newer: version > Some(VERSION) });
            }
        }
        Ok(())
    }

    /// Applies the changes to the file as it is now. `last` is what this terminal's previous save wrote, if anything.
    pub fn save(&self, changes: &[Change], last: Option<Written>) -> io::Result<Saved> {
        fs::create_dir_all(&self.folder)?;
        let _lock = self.lock()?;
        let before = self.stamp();
        let (Stored { mut progress, mut old_files, unusable }, mut texts) = match last {
            Some(Written { stamp, progress, texts }) if stamp.is_some() && stamp == before => {
                (Stored { progress, ..self.read_files(self.other_progress_files()?)? }, texts)
            }
            _ => (self.read()?, RecordTexts::default()),
        };
        let mut notice = None;
        for file in unusable {
            let new_name = set_aside(&file.path, if file.is_newer { "newer" } else { "damaged" })?;
            notice = Some(StoreNotice::SetAside { file, new_name });
        }
        // A backup in format 1 may have been put back under the new file's name.
        if let Some(old) = old_files.iter_mut().find(|old| old.path == self.path()) {
            old.path = self.folder.join(format!("progress-{:08x}.toml", old.digest));
            fs::rename(self.path(), &old.path)?;
        }

        for change in changes {
            progress.apply(change);
            texts.forget(&change.record.key);
        }
        let migrated = std::mem::take(&mut progress.migrated);
        progress.migrated = old_files.iter().flat_map(OldFile::digests).filter(|old| migrated.contains(old)).collect();
        let text = texts.whole_file(&progress).map_err(io::Error::other)?;
        files::replace(&self.path(), text.as_bytes(), Readers::Owner)?;

        for old in old_files.iter().filter(|old| old.digests().all(|digest| migrated.contains(&digest))) {
            // One that cannot be renamed does no harm where it is.
            set_aside(&old.path, "migrated").ok();
        }
        let stamp = self.stamp();
        Ok(Saved { stamps: (before, stamp), notice, written: Written { stamp, progress, texts } })
    }

    /// Replacing the progress file would defeat a lock on it, so the lock is on a file beside it.
    fn lock(&self) -> io::Result<File> {
        let file = File::options().append(true).create(true).open(self.path().with_extension("lock"))?;
        let end = Instant::now() + LOCK_WAIT;
        while Instant::now() < end {
            match file.try_lock() {
                Ok(()) => return Ok(file),
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(10)),
                Err(TryLockError::Error(error)) => return files::unless_locks_are_missing(Err(error)).map(|()| file),
            }
        }
        Err(io::Error::other("another downhill is holding the file"))
    }

    /// Shows that a notebook is open, for as long as the file is held. The system lets go of it if the program is killed.
    pub fn mark_open(&self) -> io::Result<File> {
        fs::create_dir_all(&self.folder)?;
        let file = File::create(self.folder.join(OPEN_FILE))?;
        file.set_modified(SystemTime::now())?;
        // A watcher holds it only for an instant.
        if file.try_lock_shared().is_err() {
            std::thread::sleep(Duration::from_millis(5));
            file.try_lock_shared()?;
        }
        Ok(file)
    }

    /// When a notebook was last opened, if one is open now.
    pub fn open_since(&self) -> Option<Time> {
        let path = Some(self.folder.join(OPEN_FILE)).filter(|path| path.is_file())?;
        // Over NFS, only a file that is open for writing can be locked.
        let is_open = match File::options().append(true).open(&path).or_else(|_| File::open(&path)).ok()?.try_lock() {
            Ok(()) => false,
            Err(TryLockError::WouldBlock) => true,
            Err(TryLockError::Error(_)) => Time::from(self.stamp()?.modified?).seconds_ago()? < RECENT,
        };
        Stamp::of(&path).filter(|_| is_open)?.modified.map(Time::from)
    }

    /// The character set that the learner has switched to. That holds for every course.
    pub fn preferred_charset(&self) -> Option<Charset> {
        CHARSET_FILES.into_iter().find(|(name, _)| self.folder.join(name).exists()).map(|(_, charset)| charset)
    }

    pub fn prefer_charset(&self, preferred: Option<Charset>) -> io::Result<()> {
        for (name, charset) in CHARSET_FILES {
            let path = self.folder.join(name);
            match (preferred == Some(charset), path.exists()) {
                (true, false) => fs::create_dir_all(&self.folder).and_then(|()| fs::write(path, ""))?,
                (false, true) => fs::remove_file(path)?,
                _ => {}
            }
        }
        Ok(())
    }
}

/// Gives the file an extension such as `damaged-1`, and returns its new name.
fn set_aside(path: &Path, word: &str) -> io::Result<PathBuf> {
    let mut names = (1..).map(|number| path.with_extension(format!("{word}-{number}")));
    let free = names.find(|name| name.symlink_metadata().is_err()).unwrap_or_default();
    fs::rename(path, &free)?;
    Ok(free.file_name().unwrap_or_default().into())
}

impl std::fmt::Display for Unusable {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(if self.is_newer { "progress file is from a newer downhill" } else { "progress file is damaged" })
    }
}

impl std::fmt::Display for StoreNotice {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::SetAside { file, new_name } => {
                write!(f, "Your {file}, so it is kept aside as {}.", new_name.display())
            }
            Self::CannotSave(error) => write!(f, "Progress cannot be saved, but the lesson goes on: {error}."),
        }
    }
}
