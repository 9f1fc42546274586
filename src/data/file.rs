//! Getting a user's file into memory as text, without being stalled or flooded by it.

use std::borrow::Cow;
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Read, Take};
use std::path::Path;

use crate::diagnostic::Diagnostic;
use crate::notation::count;

/// The bytes of a regular file. Anything else, or a file of more than `limit` bytes, is refused unopened.
pub fn read_regular(path: &Path, limit: u64) -> Result<Vec<u8>, Diagnostic> {
    let mut bytes = Vec::new();
    open_regular(path, limit)?.read_to_end(&mut bytes).map_err(|error| unreadable(path.display(), &error))?;
    Ok(bytes)
}

/// A reader that ends at the file's present length, however the file grows meanwhile.
pub(super) fn open_regular(path: &Path, limit: u64) -> Result<Take<File>, Diagnostic> {
    let name = path.display();
    let metadata = fs::metadata(path).map_err(|error| {
        let beside = Path::new(".").join(path).parent().and_then(|folder| folder.read_dir().ok());
        let beside: Vec<String> = beside
            .into_iter()
            .flatten()
            .flatten()
            .take(1000)
            .filter_map(|file| file.file_name().into_string().ok())
            .collect();
        let wanted = path.file_name().unwrap_or_default().to_string_lossy();
        let wanted = if path.extension().is_some() { wanted.into_owned() } else { format!("{wanted}.csv") };
        let others = beside.iter().map(String::as_str).filter(|other| path.file_name() != Some(other.as_ref()));
        unreadable(&name, &error).suggest(
            &wanted,
            others.filter(|other| strsim::osa_distance(&other.to_lowercase(), &wanted.to_lowercase()) < 2),
        )
    })?;
    if !metadata.is_file() {
        let kind = if metadata.is_dir() { "a folder" } else { "a pipe or a device" };
        return Err(Diagnostic::error(format!("`{name}` is {kind}, not a regular file")).help("name a saved file"));
    }
    if metadata.len() > limit {
        let message = format!("`{name}` is larger than the limit of {}", size(limit));
        return Err(Diagnostic::error(message).help("use a smaller file"));
    }
    Ok(File::open(path).map_err(|error| unreadable(&name, &error))?.take(metadata.len()))
}

pub(super) fn unreadable(name: impl Display, error: &io::Error) -> Diagnostic {
    match error.kind() {
        io::ErrorKind::NotFound => Diagnostic::error(format!("there is no file `{name}`")).help("check its path"),
        _ => Diagnostic::error(format!("cannot read `{name}`: {error}")).help("check its path and permissions"),
    }
}

/// UTF-8, or what a byte-order mark names. Bytes that cannot be read become U+FFFD.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

pub(super) fn size(bytes: u64) -> String {
    match bytes {
        1_000_000_000.. => format!("{} GB", bytes / 1_000_000_000),
        1_000_000.. => format!("{} MB", bytes / 1_000_000),
        _ => format!("{} bytes", count(bytes)),
    }
}
