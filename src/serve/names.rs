//! A teacher's list of names: one to a line, each perhaps followed by a public key.

use std::path::Path;
use std::sync::Arc;

use russh::keys::PublicKey;

use crate::data;
use crate::diagnostic::{Diagnostic, Source};
use crate::notation::printable;

const MAX_BYTES: u64 = 4_000_000;
const MAX_NAMES: usize = 5000;
const MAX_NAME: usize = 100;
const MAX_LOGIN: usize = 32;
/// How the kinds of OpenSSH key begin.
const KEY_KINDS: [&str; 4] = ["ssh-", "ecdsa-sha2-", "sk-ssh-", "sk-ecdsa-"];

/// Someone to put on the roster.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub name: String,
    pub key: Option<PublicKey>,
}

impl Entry {
    /// Reads `Ada Lovelace` or `Ada Lovelace ssh-ed25519 AAAA…`.
    pub fn parse(line: &str) -> Result<Self, Diagnostic> {
        let starts_word = |at: &usize| *at == 0 || line[..*at].ends_with(is_padding);
        let key_at = KEY_KINDS.iter().flat_map(|kind| line.match_indices(kind)).map(|(at, _)| at).filter(starts_word);
        let (name, key) = line.split_at(key_at.min().unwrap_or(line.len()));
        let key = (!key.is_empty()).then(|| parse_key(key).map_err(|fault| fault.at(name.len()..line.len())));
        let tidy = name.replace('"', "").trim_matches(is_padding).split_whitespace().collect::<Vec<_>>().join(" ");
        let (fault, help) = if tidy.contains(char::REPLACEMENT_CHARACTER) {
            ("this name has a letter that cannot be read".to_owned(), "save the list as UTF-8")
        } else if printable(&tidy) != tidy {
            ("this name holds a control character".to_owned(), "type it again")
        } else if !tidy.contains(char::is_alphanumeric) {
            ("there is no name here".to_owned(), "write a name, then that learner's public key if they have one")
        } else if tidy.chars().count() > MAX_NAME {
            (format!("this name is longer than the limit of {MAX_NAME} characters"), "put one name on each line")
        } else {
            return Ok(Self { name: tidy, key: key.transpose()? });
        };
        Err(Diagnostic::error(fault).at(0..name.len()).help(help))
    }

    /// The name as any SSH client can send it: `Zoë O'Neil` gives `zoe.oneil`.
    pub(super) fn login(&self) -> String {
        let ascii = deunicode::deunicode(&self.name).to_lowercase().replace('\'', "");
        let words = ascii.split(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_');
        let words: Vec<&str> = words.map(|word| word.trim_matches('-')).filter(|word| !word.is_empty()).collect();
        let login: String = words.join(".").chars().take(MAX_LOGIN).collect();
        if login.is_empty() { "learner".to_owned() } else { login.trim_end_matches('.').to_owned() }
    }
}

/// What a spreadsheet puts around a cell.
fn is_padding(character: char) -> bool {
    character.is_whitespace() || matches!(character, ',' | ';' | '"')
}

fn parse_key(text: &str) -> Result<PublicKey, Diagnostic> {
    PublicKey::from_openssh(text.trim_matches(is_padding)).map_err(|_| {
        Diagnostic::error("this is not an SSH public key")
            .help("give the whole line of a `.pub` file, such as ~/.ssh/id_ed25519.pub")
    })
}

fn read_source(path: &Path) -> Result<Arc<Source>, Diagnostic> {
    let bytes = data::read_regular(path, MAX_BYTES)?;
    Ok(Source::new(path.display().to_string(), data::decode(&bytes).replace("\r\n", "\n").replace('\r', "\n")))
}

/// The key in a `.pub` file.
pub fn read_key(path: &Path) -> Result<PublicKey, Diagnostic> {
    let source = read_source(path)?;
    parse_key(&source.text).map_err(|fault| fault.within(&source))
}

/// The entries of a list, and a warning for each line that repeats a name.
pub fn read_names(path: &Path) -> Result<(Vec<Entry>, Vec<Diagnostic>), Diagnostic> {
    parse_names(&read_source(path)?)
}

fn parse_names(list: &Arc<Source>) -> Result<(Vec<Entry>, Vec<Diagnostic>), Diagnostic> {
    let mut entries = indexmap::IndexMap::new();
    let mut warnings = Vec::new();
    let lines = list.text.lines().zip(1..);
    let filled = lines.filter(|(line, _)| !line.chars().all(is_padding) && !line.trim_start().starts_with('#'));
    for (index, (line, number)) in filled.enumerate() {
        let source = Source::from_line(&list.name, line, number);
        let here = |fault: Diagnostic| fault.at(0..line.len()).within(&source);
        if index == MAX_NAMES {
            return Err(here(Diagnostic::error(format!("the list is longer than the limit of {MAX_NAMES} names"))));
        }
        let entry = Entry::parse(line).map_err(|fault| fault.within(&source))?;
        let (first, kept) = entries.entry(entry.name.to_lowercase()).or_insert((number, entry.clone()));
        if *first != number {
            kept.key = entry.key.or(kept.key.take());
            let repeat = Diagnostic::warning(format!("this name is also on line {first}, and gets one login"));
            warnings.push(here(repeat.help("if they are two people, add an initial to one")));
        }
    }
    if entries.is_empty() {
        return Err(Diagnostic::error("the list has no names").help("write one name on each line").within(list));
    }
    Ok((entries.into_values().map(|(_, entry)| entry).collect(), warnings))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::notation::Charset;

    const KEY: &str = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f";

    fn read(bytes: &[u8]) -> Result<(Vec<Entry>, Vec<Diagnostic>), Diagnostic> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        read_names(file.path())
    }

    #[test]
    fn a_list_is_read_as_editors_and_spreadsheets_save_it() {
        let text = "\u{feff}# Year 12\r\n Zoë\u{a0} O'Neil \r\n\r\n\"Lovelace, Ada\",,\r,,\nAlan\tTuring\nalan turing";
        let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [text.as_bytes(), &utf16] {
            let (entries, warnings) = read(bytes).unwrap();
            let names: Vec<&str> = entries.iter().map(|entry| entry.name.as_str()).collect();
            assert_eq!(names, ["Zoë O'Neil", "Lovelace, Ada", "Alan Turing"]);
            assert_eq!(warnings[0].message, "this name is also on line 6, and gets one login");
        }
    }

    #[test]
    fn a_key_may_follow_a_name() {
        for line in [format!("Ada L {KEY} ada@ssh-box"), format!("\"Ada L\",\"{KEY}\""), format!("Ada L\t{KEY}")] {
            let entry = Entry::parse(&line).unwrap();
            assert_eq!(entry.name, "Ada L");
            assert!(entry.key.unwrap().to_openssh().unwrap().starts_with(KEY));
        }
    }

    #[test]
    fn a_bad_line_is_named_with_its_cause() {
        let long = "a".repeat(101);
        let cases: [(&[u8], &str); 5] = [
            (b"Zo\xeb", "save the list as UTF-8"),
            (b"Eve\x1b[2J", "control character"),
            (b"Ada ssh-ed25519 AAAA", "not an SSH public key"),
            (KEY.as_bytes(), "no name here"),
            (long.as_bytes(), "limit of 100"),
        ];
        for (line, cause) in cases {
            let text = read(&[b"Alan\n", line].concat()).unwrap_err().render(Charset::Unicode, false);
            assert!(text.contains(cause) && text.contains(":2:") && !text.contains('\x1b'), "{text}");
        }
    }

    #[test]
    fn a_login_is_plain_ascii_that_no_shell_or_client_misreads() {
        let cases = [
            ("Zoë O'Neil", "zoe.oneil"),
            ("Jean-Luc Picard", "jean-luc.picard"),
            ("s_1024", "s_1024"),
            ("王伟", "wang.wei"),
            ("../../etc/passwd", "etc.passwd"),
            ("-oFlag $(x)", "oflag.x"),
        ];
        for (name, login) in cases {
            assert_eq!(Entry::parse(name).unwrap().login(), login);
        }
    }
}
