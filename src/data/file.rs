//! Getting a user's file into memory as text, without being stalled or flooded by it.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use crate::diagnostic::Diagnostic;
use crate::notation::count;

/// The bytes of a regular file. Anything else, or a file of more than `limit` bytes, is refused unopened.
pub fn read_regular(path: &Path, limit: u64) -> Result<Vec<u8>, Diagnostic> {
    let name = path.display();
    let unreadable = |error: io::Error| match error.kind() {
        io::ErrorKind::NotFound => Diagnostic::error(format!("there is no file `{name}`")).help("check its path"),
        kind => Diagnostic::error(format!("cannot read `{name}`: {kind}")).help("check its path and permissions"),
    };
    let too_large = || {
        Diagnostic::error(format!("`{name}` is larger than the limit of {}", size(limit))).help("use a smaller file")
    };
    let metadata = fs::metadata(path).map_err(unreadable)?;
    if !metadata.is_file() {
        let kind = if metadata.is_dir() { "a folder" } else { "a pipe or a device" };
        return Err(Diagnostic::error(format!("`{name}` is {kind}, not a regular file")).help("name a saved file"));
    }
    if metadata.len() > limit {
        return Err(too_large());
    }
    // The file may grow while it is read, so the read has its own bound.
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes)).map_err(unreadable)?;
    if bytes.len() as u64 > limit { Err(too_large()) } else { Ok(bytes) }
}

/// UTF-8, or what a byte-order mark names. Bytes that cannot be read become U+FFFD.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

fn size(bytes: u64) -> String {
    match bytes {
        1_000_000_000.. => format!("{} GB", bytes / 1_000_000_000),
        1_000_000.. => format!("{} MB", bytes / 1_000_000),
        _ => format!("{} bytes", count(bytes)),
    }
}
