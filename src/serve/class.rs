//! The private folder that holds a class: its host key, its roster, each learner's progress and the course as served.

use std::ffi::OsString;
use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};

use russh::keys::PrivateKey;
use russh::keys::ssh_key::LineEnding;
use serde::{Deserialize, Serialize};

use super::guest;
use super::host_keys::HostKeyKind;
use super::roster::{Learner, Roster};
use crate::diagnostic::Diagnostic;
use crate::files::{self, Readers, Stamp};
use crate::lesson::{Snapshot, digest};

const ROSTER: &str = "roster.json";
const COURSE: &str = "last_course";
const LEARNERS: &str = "learners";
const SNAPSHOTS: &str = "served";
const ROSTER_VERSION: u32 = 1;

#[derive(Clone, Debug)]
pub struct Class {
    folder: PathBuf,
}

#[derive(Serialize, Deserialize)]
struct RosterFile {
    version: u32,
    learners: Roster,
}

impl Class {
    /// The class in a folder, which is made when something is first put in it.
    pub fn at(folder: &Path) -> Result<Self, Diagnostic> {
        Ok(Self { folder: std::path::absolute(folder).map_err(failure("use", folder))? })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The state folder of one learner's notebooks.
    pub fn progress_folder(&self, id: &str) -> PathBuf {
        self.folder.join(LEARNERS).join(id)
    }

    /// None until the first learner is added.
    pub fn roster(&self) -> Result<Option<Roster>, Diagnostic> {
        let path = self.folder.join(ROSTER);
        let Some(text) = self.read(ROSTER)? else { return Ok(None) };
        match serde_json::from_slice(&text) {
            Ok(RosterFile { version: ROSTER_VERSION, learners }) => Ok(Some(learners)),
            Ok(_) => Err(Diagnostic::error(format!("`{}` is from a newer downhill", path.display())).help("upgrade")),
            Err(error) => Err(Diagnostic::error(format!("`{}` is damaged: {error}", path.display()))
                .help("mend it, or restore it from a backup")),
        }
    }

    /// It changes whenever the roster does.
    pub(super) fn roster_stamp(&self) -> Option<Stamp> {
        Stamp::of(&self.folder.join(ROSTER))
    }

    /// Those on the roster or, with none, whoever has a folder of progress, as guests do.
    pub(super) fn learners(&self) -> Result<Vec<Learner>, Diagnostic> {
        if let Some(roster) = self.roster()? {
            return Ok(roster.learners().cloned().collect());
        }
        let folders = fs::read_dir(self.folder.join(LEARNERS)).map_err(|error| match error.kind() {
            ErrorKind::NotFound => Diagnostic::error(format!("there is no class in `{}`", self.folder.display()))
                .help("start one with `downhill serve`, or name its folder with `--class`"),
            _ => failure("read", &self.folder)(error),
        })?;
        let mut ids: Vec<String> = folders.filter_map(|folder| folder.ok()?.file_name().into_string().ok()).collect();
        ids.sort();
        Ok(ids.into_iter().map(guest::with_folder).collect())
    }

    /// The course last served, unless that was the built-in one.
    pub fn course(&self) -> Result<Option<PathBuf>, Diagnostic> {
        let bytes = self.read(COURSE)?.filter(|path| !path.is_empty());
        Ok(bytes.map(|bytes| OsString::from_vec(bytes).into()))
    }

    /// The last good version of the course at this absolute path. Two servers may give one class different courses.
    pub fn snapshot(&self, course: &Path) -> Snapshot {
        Snapshot::at(self.folder.join(SNAPSHOTS).join(format!("{:016x}", digest(course.as_os_str().as_bytes()))))
    }

    /// The same, with its folder made.
    pub fn writable_snapshot(&self, course: &Path) -> Result<Snapshot, Diagnostic> {
        let snapshot = self.snapshot(course);
        make_private(snapshot.folder()).map_err(failure("write in", &self.folder))?;
        Ok(snapshot)
    }

    pub fn remember_course(&self, course: Option<&Path>) -> Result<(), Diagnostic> {
        self.write(COURSE, course.unwrap_or(Path::new("")).as_os_str().as_bytes())
    }

    /// Changes the roster all at once, or, if `change` fails, not at all.
    pub fn edit_roster<T>(&self, change: impl FnOnce(&mut Roster) -> Result<T, Diagnostic>) -> Result<T, Diagnostic> {
        let _lock = self.lock()?;
        let mut learners = self.roster()?.unwrap_or_default();
        let outcome = change(&mut learners)?;
        let text = serde_json::to_string_pretty(&RosterFile { version: ROSTER_VERSION, learners });
        self.write(ROSTER, text.map_err(io::Error::from).map_err(failure("write", &self.folder))?.as_bytes())?;
        Ok(outcome)
    }

    /// It is made on first use.
    pub(super) fn host_key(&self, kind: &HostKeyKind) -> Result<PrivateKey, Diagnostic> {
        let _lock = self.lock()?;
        let path = self.folder.join(kind.file);
        let unusable = |error| {
            Diagnostic::error(format!("`{}` is not a usable host key: {error}", path.display()))
                .help("restore it, or delete it and tell the learners that the fingerprint has changed")
        };
        let Some(text) = self.read(kind.file)? else {
            let key = (kind.generate)()?;
            self.write(kind.file, key.to_openssh(LineEnding::LF).map_err(unusable)?.as_bytes())?;
            return Ok(key);
        };
        if fs::metadata(&path).map_err(failure("read", &path))?.permissions().mode() & 0o077 != 0 {
            return Err(Diagnostic::error(format!("the host key `{}` is open to other users", path.display()))
                .help("make it private with `chmod 600`"));
        }
        PrivateKey::from_openssh(text).map_err(unusable)
    }

    /// Makes the folder if need be, and keeps other writers out until the lock is dropped.
    fn lock(&self) -> Result<File, Diagnostic> {
        let locked = || {
            make_private(&self.folder.join(LEARNERS))?;
            let file = File::create(self.folder.join("lock"))?;
            files::unless_locks_are_missing(file.lock()).map(|()| file)
        };
        locked().map_err(failure("write in", &self.folder))
    }

    fn read(&self, name: &str) -> Result<Option<Vec<u8>>, Diagnostic> {
        let path = self.folder.join(name);
        match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            read => read.map(Some).map_err(failure("read", &path)),
        }
    }

    fn write(&self, name: &str, bytes: &[u8]) -> Result<(), Diagnostic> {
        let path = self.folder.join(name);
        files::replace(&path, bytes, Readers::Owner).map_err(failure("write", &path))
    }
}

/// Makes a folder, and any that are missing above it, for its owner alone.
pub(super) fn make_private(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

fn failure(verb: &str, path: &Path) -> impl FnOnce(io::Error) -> Diagnostic {
    move |error| {
        Diagnostic::error(format!("cannot {verb} `{}`: {error}", path.display()))
            .help("check its permissions, or name another folder with `--class`")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::serve::Entry;
    use crate::serve::host_keys::HOST_KEYS;

    fn add(class: &Class, name: &str) -> Result<Option<String>, Diagnostic> {
        class.edit_roster(|roster| {
            Ok(roster.add(&[Entry::parse(name)?], true)?.enrolments.pop().and_then(|enrolment| enrolment.passphrase))
        })
    }

    #[test]
    fn edits_made_at_once_are_all_kept() {
        let folder = tempfile::tempdir().unwrap();
        let class = &Class::at(folder.path()).unwrap();
        std::thread::scope(|scope| {
            for number in 0..12 {
                scope.spawn(move || add(class, &format!("learner {number}")).unwrap());
            }
        });
        assert_eq!(class.roster().unwrap().unwrap().learners().count(), 12);
    }

    #[test]
    fn the_folder_is_private_and_holds_no_passphrase() {
        let parent = tempfile::tempdir().unwrap();
        let class = Class::at(&parent.path().join("class")).unwrap();
        let passphrase = add(&class, "Ada").unwrap().unwrap();
        for kind in &HOST_KEYS {
            assert_eq!(class.host_key(kind).unwrap(), class.host_key(kind).unwrap());
        }
        let mode = |name| fs::metadata(class.folder.join(name)).unwrap().permissions().mode() & 0o777;
        assert_eq!(["", LEARNERS, "host_key", "host_key_ecdsa", ROSTER].map(mode), [0o700, 0o700, 0o600, 0o600, 0o600]);
        assert!(!fs::read_to_string(class.folder.join(ROSTER)).unwrap().contains(&passphrase[..5]));

        fs::set_permissions(class.folder.join("host_key"), fs::Permissions::from_mode(0o644)).unwrap();
        assert!(class.host_key(&HOST_KEYS[0]).unwrap_err().message.contains("open to other users"));
    }

    #[test]
    fn a_damaged_or_newer_roster_is_never_overwritten() {
        let folder = tempfile::tempdir().unwrap();
        let class = Class::at(folder.path()).unwrap();
        for (text, cause) in [("{", "damaged"), (r#"{"version": 2, "learners": []}"#, "newer")] {
            fs::write(folder.path().join(ROSTER), text).unwrap();
            assert!(add(&class, "Ada").unwrap_err().message.contains(cause));
            assert_eq!(class.read(ROSTER).unwrap().unwrap(), text.as_bytes());
        }
    }
}
