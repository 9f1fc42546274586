//! Writing a file whole or not at all, and noticing that a file has changed.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

/// Who may read a new file.
#[derive(Clone, Copy)]
pub enum Readers {
    Owner,
    /// Whoever may read the user's other files.
    Usual,
}

/// Writes a file that must not exist yet. After a failure it still does not exist.
pub fn create(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // Asking first gives the more useful error when the disk is full as well.
    if path.symlink_metadata().is_ok() {
        return Err(io::ErrorKind::AlreadyExists.into());
    }
    write_beside(path, bytes, Readers::Usual)?.persist_noclobber(path)?;
    Ok(())
}

/// Writes a file, which may exist. After a failure or a crash, the old file is as it was.
pub fn replace(path: &Path, bytes: &[u8], readers: Readers) -> io::Result<()> {
    // A symbolic link stays a link, and the file that it leads to is replaced.
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let fresh = write_beside(&path, bytes, readers)?;
    if let (Readers::Usual, Ok(old)) = (readers, path.metadata()) {
        // A rename would get round a file's being read-only.
        File::options().append(true).open(&path)?;
        fresh.as_file().set_permissions(old.permissions())?;
    }
    fresh.persist(path)?;
    Ok(())
}

/// A hidden file in the same folder, which is deleted unless it is renamed.
fn write_beside(path: &Path, bytes: &[u8], readers: Readers) -> io::Result<NamedTempFile> {
    let mut options = File::options();
    options.write(true).create_new(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, if let Readers::Owner = readers { 0o600 } else { 0o666 });
    #[cfg(not(unix))]
    let _ = readers;
    let folder = path.parent().unwrap_or(Path::new(""));
    let mut fresh = tempfile::Builder::new().prefix(".downhill-").make_in(folder, |name| options.open(name))?;
    fresh.as_file_mut().write_all(bytes)?;
    fresh.as_file().sync_all()?;
    Ok(fresh)
}

/// Takes a lock as held on a file system that has none, as NFS may. Each write is still whole, and only two that come
/// at the same moment can lose one of them.
pub fn unless_locks_are_missing(locking: io::Result<()>) -> io::Result<()> {
    match locking {
        #[cfg(unix)]
        Err(error) if error.raw_os_error() == Some(rustix::io::Errno::NOLCK.raw_os_error()) => Ok(()),
        Err(error) if error.kind() == io::ErrorKind::Unsupported => Ok(()),
        locking => locking,
    }
}

/// What the file system says of a file. Saving the file changes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    pub length: u64,
    pub modified: Option<SystemTime>,
    /// A rename keeps this and the inode, and a copy has its own.
    pub created: Option<SystemTime>,
    /// 0 where the system has none.
    pub inode: u64,
}

impl Stamp {
    /// `None` if there is no such file.
    pub fn of(path: &Path) -> Option<Self> {
        let metadata = fs::metadata(path).ok()?;
        #[cfg(unix)]
        let inode = std::os::unix::fs::MetadataExt::ino(&metadata);
        #[cfg(not(unix))]
        let inode = 0;
        Some(Self {
            length: metadata.len(),
            modified: metadata.modified().ok(),
            created: metadata.created().ok(),
            inode,
        })
    }
}

/// The folder's absolute path with no links in it, as far as that can be found. An empty path is the current folder.
pub fn canonical_folder(folder: &Path) -> PathBuf {
    Path::new(".").join(folder).canonicalize().unwrap_or_else(|_| folder.to_owned())
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn replacing_keeps_a_link_and_the_permissions_and_leaves_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let (file, link) = (folder.path().join("file"), folder.path().join("link"));
        fs::write(&file, "old").unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
        symlink(&file, &link).unwrap();

        replace(&link, b"new", Readers::Usual).unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read_to_string(&file).unwrap(), "new");
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o640);
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
    }
}
