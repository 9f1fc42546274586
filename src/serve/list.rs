//! A teacher's list of learners: a gradebook, or one name to a line, each perhaps followed by a public key.

use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;
use indexmap::map::Entry::{Occupied, Vacant};

use super::columns::is_identifying;
use super::entry::{Entry, is_padding, read_source};
use super::gradebook;
use super::limits::LEARNERS;
use crate::diagnostic::{Diagnostic, Source};

/// The entries of a list, and a warning for each line that repeats one.
pub fn read_list(path: &Path) -> Result<(Vec<Entry>, Vec<Diagnostic>), Diagnostic> {
    let list = read_source(path)?;
    let numbered = gradebook::read(&list).unwrap_or_else(|| read_lines(&list))?;
    let on_line = |number: usize, fault: Diagnostic| {
        let line = list.text.lines().nth(number - 1).unwrap_or_default();
        fault.at(0..line.len()).within(&Source::from_line(&list.name, line, number))
    };
    if let Some((number, _)) = numbered.get(LEARNERS) {
        return Err(on_line(
            *number,
            Diagnostic::error(format!("the list is longer than the limit of {LEARNERS} names")),
        ));
    }
    let (mut entries, mut warnings) = (IndexMap::new(), Vec::new());
    for (number, entry) in numbered {
        match entries.entry((entry.name.to_lowercase(), entry.columns.identifiers(), entry.login.clone())) {
            Vacant(place) => drop(place.insert((number, entry))),
            Occupied(mut place) => {
                let (first, kept) = place.get_mut();
                kept.key = entry.key.or(kept.key.take());
                let repeat = Diagnostic::warning(format!("this name is also on line {first}, and gets one login"));
                warnings.push(on_line(number, repeat.help("if they are two people, add an initial to one")));
            }
        }
    }
    if entries.is_empty() {
        return Err(Diagnostic::error("the list has no names").help("write one name on each line").within(&list));
    }
    Ok((entries.into_values().map(|(_, entry)| entry).collect(), warnings))
}

fn read_lines(list: &Arc<Source>) -> Result<Vec<(usize, Entry)>, Diagnostic> {
    let lines = list.text.lines().zip(1..);
    let filled = lines.filter(|(line, _)| !line.chars().all(is_padding) && !line.trim_start().starts_with('#'));
    let read = |(line, number): (&str, usize)| match refuse_headings(line).and_then(|()| Entry::parse(line)) {
        Ok(entry) => Ok((number, entry)),
        Err(fault) => Err(fault.within(&Source::from_line(&list.name, line, number))),
    };
    filled.map(read).collect()
}

/// A table whose column of names was not found would give each of its rows, whole, as a name.
fn refuse_headings(line: &str) -> Result<(), Diagnostic> {
    match line.split([',', ';', '\t']).any(|field| is_identifying(field.trim_matches(is_padding))) {
        true => Err(Diagnostic::error("this table has no column of names").at(0..line.len()).help("head one `name`")),
        false => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::notation::Charset;

    const KEY: &str = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f";

    fn read(bytes: &[u8]) -> Result<(Vec<Entry>, Vec<Diagnostic>), Diagnostic> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        read_list(file.path())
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
    fn a_gradebook_gives_its_learners_with_who_they_are_and_without_their_marks() {
        let cases = [
            (
                "Student,ID,SIS Login ID,Section,Quiz (7)\n,,,,Manual Posting\n    Points Possible,,,,10\n\
                 \"Roy, Zoë\",031,zroy,A,9\n\"Student, Test\",99,5f1c,A,",
                ["Roy, Zoë", "zroy", "Roy, Zoë|031|zroy|A"],
            ),
            (
                "LastName;FirstName;ID;Section;Quiz\nPoints Possible;;;;1,5\nRoy;Zoë;31;A;1,5",
                ["Zoë Roy", "zoe.roy", "Roy|Zoë|31|A"],
            ),
            (
                "\u{feff}\"First name\",\"Last name\",\"ID number\",Institution,\"Email address\",\"Course total (Real)\"\r\n\
                 Zoë,Roy,,,z.roy@example.edu,-\r\n",
                ["Zoë Roy", "z.roy", "Zoë|Roy|||z.roy@example.edu"],
            ),
            (
                "Vorname\tNachname\tE-Mail-Adresse\tKurs\nZoë\tRoy\tzr@example.de\t-",
                ["Zoë Roy", "zr", "Zoë|Roy|zr@example.de"],
            ),
            ("Spring term\n\nname,login,passphrase,group\nZoë Roy,zoe7,secret,B", ["Zoë Roy", "zoe7", "B"]),
        ];
        for (text, expected) in cases {
            let [entry] = &read(text.as_bytes()).unwrap().0[..] else { panic!("not one learner in {text}") };
            let columns = entry.columns.0.values().cloned().collect::<Vec<_>>().join("|");
            assert_eq!([entry.name.clone(), entry.wanted_login(), columns], expected);
        }
    }

    #[test]
    fn a_table_with_no_column_of_names_is_refused() {
        assert!(read(b"Nom,ID\nRoy,7").unwrap_err().message.contains("no column of names"));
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
            for top in [b"Alan\n\n".as_slice(), b"Student,ID\n\n"] {
                let text = read(&[top, line].concat()).unwrap_err().render(Charset::Unicode, false);
                assert!(text.contains(cause) && text.contains(":3:") && !text.contains('\x1b'), "{text}");
            }
        }
    }
}
