//! Copies of a lesson's file and its tables as they once were, which are read in place of the originals.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::digest::digest;
use crate::files::Stamp;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Copies {
    /// The folder that they are in.
    #[serde(skip)]
    pub folder: PathBuf,
    /// The path of each original, and its stamp when it was copied.
    originals: Vec<(OsString, Stamp)>,
}

impl Copies {
    /// Copies those of the files that exist. A file that is as it was when it was last copied is not copied again.
    pub fn make(originals: Vec<PathBuf>, folder: &Path) -> io::Result<Self> {
        let mut copies = Self { folder: folder.to_owned(), originals: Vec::new() };
        for path in originals {
            let Some(stamp) = Stamp::of(&path).filter(|_| path.is_file()) else { continue };
            let Ok(mut original) = File::open(&path) else { continue };
            let copy = copies.path_of_copy(&path, stamp);
            if !copy.exists() {
                let mut fresh = tempfile::NamedTempFile::new_in(folder)?;
                io::copy(&mut original, fresh.as_file_mut())?;
                // A challenge's version depends on when its tables were written.
                stamp.modified.map_or(Ok(()), |time| fresh.as_file().set_modified(time))?;
                fresh.as_file().sync_all()?;
                fresh.persist(copy)?;
            }
            copies.originals.push((path.into(), stamp));
        }
        Ok(copies)
    }

    /// The original's stamp when it was copied.
    pub fn stamp(&self, original: &Path) -> Option<Stamp> {
        self.originals.iter().find(|(path, _)| path == original).map(|(_, stamp)| *stamp)
    }

    /// Where the copy of this file is.
    pub fn path(&self, original: &Path) -> Option<PathBuf> {
        Some(self.path_of_copy(original, self.stamp(original)?))
    }

    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.originals.iter().map(|(path, stamp)| self.path_of_copy(path.as_ref(), *stamp))
    }

    pub fn are_whole(&self) -> bool {
        self.paths().all(|copy| fs::exists(copy).unwrap_or(false))
    }

    /// Whether no original has changed since.
    pub fn are_current(&self) -> bool {
        self.originals.iter().all(|(path, stamp)| Stamp::of(path.as_ref()) == Some(*stamp))
    }

    fn path_of_copy(&self, original: &Path, stamp: Stamp) -> PathBuf {
        let version = serde_json::to_vec(&(original.as_os_str(), stamp)).unwrap_or_default();
        self.folder.join(format!("{:016x}", digest(&version)))
    }
}
