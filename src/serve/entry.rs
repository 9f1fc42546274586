//! Someone to put on the roster: their name, the login that it gives, and any public key.

use std::path::Path;
use std::sync::Arc;

use russh::keys::{Algorithm, PublicKey};

use super::columns::Columns;
use crate::data;
use crate::diagnostic::{Diagnostic, Source};
use crate::notation::printable;

const MAX_BYTES: u64 = 4_000_000;
const MAX_NAME: usize = 100;
const MAX_LOGIN: usize = 32;
/// How the kinds of OpenSSH key begin.
const KEY_KINDS: [&str; 4] = ["ssh-", "ecdsa-sha2-", "sk-ssh-", "sk-ecdsa-"];
const RFC_4716_START: &str = "---- BEGIN SSH2 PUBLIC KEY ----";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Entry {
    pub name: String,
    pub key: Option<PublicKey>,
    /// The login that the teacher chose, if they did.
    pub login: Option<String>,
    pub columns: Columns,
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
            return Ok(Self { name: tidy, key: key.transpose()?, ..Self::default() });
        };
        Err(Diagnostic::error(fault).at(0..name.len()).help(help))
    }

    pub(super) fn set_key(&mut self, text: &str) -> Result<(), Diagnostic> {
        self.key = Some(parse_key(text)?);
        Ok(())
    }

    /// The school's user name, or else the name, as any SSH client can send it: `Zoë O'Neil` gives `zoe.oneil`.
    pub(super) fn wanted_login(&self) -> String {
        let wanted = self.login.as_deref().or(self.columns.user_name()).unwrap_or(&self.name);
        let ascii = deunicode::deunicode(wanted).to_lowercase().replace('\'', "");
        let words = ascii.split(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_');
        let words: Vec<&str> = words.map(|word| word.trim_matches('-')).filter(|word| !word.is_empty()).collect();
        let login: String = words.join(".").chars().take(MAX_LOGIN).collect();
        if login.is_empty() { "learner".to_owned() } else { login.trim_end_matches('.').to_owned() }
    }
}

/// What a spreadsheet puts around a cell.
pub(super) fn is_padding(character: char) -> bool {
    character.is_whitespace() || matches!(character, ',' | ';' | '"')
}

fn parse_key(text: &str) -> Result<PublicKey, Diagnostic> {
    let text = text.trim_matches(is_padding);
    let dsa = || {
        Diagnostic::error("this is a DSA key, which is too weak to log in with")
            .help("make a new one with `ssh-keygen -t ed25519`, or leave it out to get a passphrase")
    };
    let key = match text.strip_prefix(RFC_4716_START) {
        Some(rest) => from_rfc_4716(rest),
        None => PublicKey::from_openssh(text).ok(),
    };
    match key {
        Some(key) if key.algorithm() == Algorithm::Dsa => Err(dsa()),
        Some(key) => Ok(key),
        None if text.starts_with("PuTTY-User-Key-File") || text.contains("PRIVATE KEY") => {
            Err(Diagnostic::error("this is a private key, which its owner should keep to themselves")
                .help("ask for the `.pub` file, or for the file from PuTTYgen's \"Save public key\""))
        }
        None => Err(Diagnostic::error("this is not an SSH public key")
            .help("give the whole line of a `.pub` file, such as ~/.ssh/id_ed25519.pub")),
    }
}

/// What PuTTYgen saves: headers, which have a colon and may go on after a backslash, and then the key in Base64.
fn from_rfc_4716(text: &str) -> Option<PublicKey> {
    let unfolded = text.replace("\\\n", "");
    let lines = unfolded.lines().map(str::trim).take_while(|line| !line.starts_with("----"));
    let base64: String = lines.filter(|line| !line.contains(':')).collect();
    PublicKey::from_bytes(&data_encoding::BASE64.decode(base64.as_bytes()).ok()?).ok()
}

pub(super) fn read_source(path: &Path) -> Result<Arc<Source>, Diagnostic> {
    let bytes = data::read_regular(path, MAX_BYTES)?;
    Ok(Source::new(path.display().to_string(), data::decode(&bytes).replace("\r\n", "\n").replace('\r', "\n")))
}

/// The key in a `.pub` file.
pub fn read_key(path: &Path) -> Result<PublicKey, Diagnostic> {
    let source = read_source(path)?;
    parse_key(&source.text).map_err(|fault| fault.within(&source))
}

#[cfg(test)]
mod tests {
    use super::*;

    const KEY: &str = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f";

    #[test]
    fn a_key_may_follow_a_name() {
        for line in [format!("Ada L {KEY} ada@ssh-box"), format!("\"Ada L\",\"{KEY}\""), format!("Ada L\t{KEY}")] {
            let entry = Entry::parse(&line).unwrap();
            assert_eq!(entry.name, "Ada L");
            assert!(entry.key.unwrap().to_openssh().unwrap().starts_with(KEY));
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
            assert_eq!(Entry::parse(name).unwrap().wanted_login(), login);
        }
    }
}
