//! Getting a user's file into memory as text, without being stalled or flooded by it.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use encoding_rs::Encoding;
use memchr::memchr_iter;

use super::MAX_LINE_BYTES;
use super::name::quote;
use crate::diagnostic::{Diagnostic, Source};
use crate::notation::count;

pub(super) const ENCODING_HELP: &str = "save the file as UTF-8, or name its encoding, such as windows-1252, gbk or \
    shift_jis: --encoding gbk (in a lesson, encoding = \"gbk\")";

/// The bytes of a regular file. Anything else, or a file of more than `limit` bytes, is refused unopened.
pub fn read_regular(path: &Path, limit: u64) -> Result<Vec<u8>, Diagnostic> {
    let name = path.display();
    let metadata = fs::metadata(path).map_err(|error| unreadable(path, &error))?;
    if !metadata.is_file() {
        let kind = if metadata.is_dir() { "a folder" } else { "a pipe or a device" };
        return Err(Diagnostic::error(format!("`{name}` is {kind}, not a regular file")).help("name a saved file"));
    }
    if metadata.len() > limit {
        let message = format!("`{name}` is larger than the limit of {}", size(limit));
        return Err(Diagnostic::error(message).help("use a smaller file"));
    }
    // Reading ends at the file's present length, however the file grows meanwhile.
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    let read = File::open(path).and_then(|file| file.take(metadata.len()).read_to_end(&mut bytes));
    read.map(|_| bytes).map_err(|error| unreadable(path, &error))
}

/// The text of a regular file, which must be UTF-8 or start with a byte-order mark.
pub fn read_text(path: &Path, limit: u64) -> Result<String, Diagnostic> {
    let text = decode(&read_regular(path, limit)?).into_owned();
    match text.find(char::REPLACEMENT_CHARACTER) {
        None => Ok(text),
        Some(at) => Err(Diagnostic::error("this file is not UTF-8 text")
            .at(at..at + 3)
            .help("save it as UTF-8")
            .within(&Source::new(path.display().to_string(), text))),
    }
}

fn unreadable(path: &Path, error: &io::Error) -> Diagnostic {
    let name = path.display();
    if error.kind() != io::ErrorKind::NotFound {
        return Diagnostic::error(format!("cannot read `{name}`: {error}")).help("check its path and permissions");
    }
    let help = similar_file(path).map_or("check its path".to_owned(), |similar| format!("did you mean `{similar}`?"));
    Diagnostic::error(format!("there is no file `{name}`")).help(help)
}

/// A file in the same folder whose name differs by one letter, by capitals or by `.csv`.
fn similar_file(path: &Path) -> Option<String> {
    let given = path.file_name()?.to_str()?;
    let wanted = given.to_lowercase() + if path.extension().is_some() { "" } else { ".csv" };
    let distance = |name: &String| strsim::osa_distance(&name.to_lowercase(), &wanted);
    let files = Path::new(".").join(path).parent()?.read_dir().ok()?.flatten().take(1000);
    let names = files.filter_map(|file| file.file_name().into_string().ok());
    names.filter(|name| name != given && distance(name) < 2).min_by_key(distance)
}

fn size(bytes: u64) -> String {
    match bytes {
        1_000_000_000.. => format!("{} GB", bytes / 1_000_000_000),
        1_000_000.. => format!("{} MB", bytes / 1_000_000),
        _ => format!("{} bytes", count(bytes)),
    }
}

/// UTF-8, or what a byte-order mark names. Bytes that cannot be read become U+FFFD.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// The encoding with this label in the WHATWG Encoding Standard.
pub fn encoding(label: &str) -> Result<&'static Encoding, Diagnostic> {
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
        Diagnostic::error(format!("there is no encoding {}", quote(label)))
            .help("use a label such as utf-8, utf-16, windows-1252, windows-1251, gbk, big5, shift_jis or euc-kr")
    })
}

/// The fault for a line such as ```` ```csv ````, which came along when the file was copied from a chat or a web page.
pub fn fence(line: &str) -> Option<Diagnostic> {
    let line = line.trim();
    let language = line.strip_prefix("~~~").or(line.strip_prefix("```").map(|rest| rest.trim_start_matches('`')))?;
    language.trim_start().bytes().all(|byte| byte.is_ascii_alphanumeric()).then(|| {
        Diagnostic::error("this line is a Markdown code fence")
            .help("keep only what is between the two fence lines, and delete the rest")
    })
}

/// The text of a table's file, with lines that end in LF or CRLF.
pub(super) fn table_text(name: &str, bytes: Vec<u8>, encoding: &'static Encoding) -> Result<Arc<Source>, Diagnostic> {
    refuse_other_formats(name, &encoding.decode(&bytes[..bytes.len().min(4096)]).0)?;
    let mut text = match encoding.decode(&bytes).0 {
        // The bytes are the text already, and a large file is not copied.
        Cow::Borrowed(text) if text.len() == bytes.len() => String::from_utf8(bytes).unwrap_or_default(),
        text => text.into_owned(),
    };
    if memchr_iter(b'\r', text.as_bytes()).any(|at| text.as_bytes().get(at + 1) != Some(&b'\n')) {
        text = text.replace("\r\n", "\n").replace('\r', "\n");
    }
    let source = Source::new(name, text);
    let mut start = 0;
    for end in memchr_iter(b'\n', source.text.as_bytes()).chain([source.text.len()]) {
        if end - start > MAX_LINE_BYTES {
            let message = format!("this line is longer than the limit of {}", size(MAX_LINE_BYTES as u64));
            let first = start..source.text.ceil_char_boundary(start + 1);
            return Err(Diagnostic::error(message).at(first).help("give each row a line").within(&source));
        }
        start = end + 1;
    }
    Ok(source)
}

fn refuse_other_formats(name: &str, opening: &str) -> Result<(), Diagnostic> {
    let line = opening.trim_start().lines().next().unwrap_or_default();
    let starts = |marks: &[&str]| marks.iter().any(|mark| line.starts_with(mark));
    let (kind, help) = if starts(&["PK\x03\x04", "\u{fffd}\u{fffd}\x11"]) {
        ("a spreadsheet's binary file or a zip archive", "in the spreadsheet, use Save As and choose CSV UTF-8")
    } else if starts(&["\x1f\u{fffd}"]) {
        ("compressed", "unpack it first")
    } else if starts(&["<!DOCTYPE", "<!doctype", "<html", "<?xml", "%PDF", "{\\rtf"]) {
        ("a web page or a document", "save the table itself as CSV")
    } else if starts(&["{\"", "[{", "[["]) || matches!(line.trim_end(), "{" | "[") {
        ("JSON", "save the table as CSV")
    } else if line.starts_with('\0') || line.trim_end_matches('\0').contains('\0') {
        ("binary, or UTF-16 with no byte-order mark", "save it as CSV in UTF-8, or use --encoding utf-16")
    } else {
        return Ok(());
    };
    let fault = Diagnostic::error(format!("this file is not a table in plain text: it is {kind}"));
    let start = &line[..line.ceil_char_boundary(12)];
    Err(fault.at(0..start.len()).help(help).within(&Source::new(name, start)))
}
