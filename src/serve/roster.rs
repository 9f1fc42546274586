//! Who is in the class, and how each of them proves it.

use std::collections::{HashMap, HashSet};

use russh::keys::{HashAlg, PublicKey};
use serde::{Deserialize, Serialize};

use super::columns::{Columns, Identifier};
use super::entry::Entry;
use super::limits::LEARNERS;
use super::passphrase::{self, Hash};
use crate::diagnostic::Diagnostic;
use crate::notation::list;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Roster(Vec<Learner>);

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Learner {
    /// As the teacher wrote it. Two learners may have the same.
    pub name: String,
    /// What goes before the `@`.
    pub login: String,
    /// Names the folder of their progress.
    pub id: String,
    /// None once they are removed. The rest stays, so that adding them again brings back their progress.
    pub credential: Option<Credential>,
    #[serde(default, skip_serializing_if = "Columns::is_empty")]
    pub columns: Columns,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Credential {
    Passphrase(Hash),
    /// The fingerprint of a public key, as `ssh-keygen -l` shows it.
    Key(String),
}

impl Credential {
    pub(super) fn key(key: &PublicKey) -> Self {
        Self::Key(key.fingerprint(HashAlg::Sha256).to_string())
    }
}

/// A way in, just given to a learner. This is the only time that the passphrase is known.
#[derive(Debug)]
pub struct Enrolment {
    pub learner: Learner,
    /// None for a learner with a key.
    pub passphrase: Option<String>,
}

/// What came of adding a list.
#[derive(Debug, Default)]
pub struct Added {
    pub enrolments: Vec<Enrolment>,
    /// The names of those in the list who stay removed.
    pub still_removed: Vec<String>,
    /// The names of those on the roster who are not in the list.
    pub unlisted: Vec<String>,
}

impl Learner {
    fn enrol(&mut self, key: Option<&PublicKey>) -> Result<Enrolment, Diagnostic> {
        let (passphrase, credential) = match key {
            Some(key) => (None, Credential::key(key)),
            None => passphrase::generate().map(|(text, hash)| (Some(text), Credential::Passphrase(hash)))?,
        };
        self.credential = Some(credential);
        Ok(Enrolment { learner: self.clone(), passphrase })
    }
}

impl Roster {
    /// Those who may log in.
    pub fn learners(&self) -> impl Iterator<Item = &Learner> {
        self.0.iter().filter(|learner| learner.credential.is_some())
    }

    /// The learner with this login or, failing that, this name. They may have been removed.
    pub fn find(&self, who: &str) -> Option<&Learner> {
        position(&self.0, who).ok().map(|index| &self.0[index])
    }

    /// Adds those who are new, and gives the others any new key or columns. They keep their passphrases.
    pub fn add(&mut self, entries: &[Entry], brings_back: bool) -> Result<Added, Diagnostic> {
        let mut logins: HashSet<String> = self.0.iter().map(|learner| learner.login.clone()).collect();
        let (mut added, mut listed) = (Added::default(), HashSet::new());
        for (entry, known) in entries.iter().zip(self.recognise(entries)?) {
            let index = known.unwrap_or(self.0.len());
            if known.is_none() {
                let (name, login) = (entry.name.clone(), take_free_login(entry.wanted_login(), &mut logins));
                self.0.push(Learner { name, login, id: passphrase::token()?, ..Learner::default() });
            }
            listed.insert(index);
            let learner = &mut self.0[index];
            if !entry.columns.is_empty() {
                learner.name.clone_from(&entry.name);
                learner.columns.0.extend(entry.columns.0.clone());
            }
            match &learner.credential {
                None if known.is_some() && !brings_back => added.still_removed.push(learner.name.clone()),
                Some(held) if entry.key.as_ref().is_none_or(|key| *held == Credential::key(key)) => {}
                _ => added.enrolments.push(learner.enrol(entry.key.as_ref())?),
            }
        }
        if self.learners().count() > LEARNERS && !added.enrolments.is_empty() {
            return Err(Diagnostic::error(format!("a roster may have at most {LEARNERS} learners"))
                .help("start another class with `--class FOLDER`; nobody was added"));
        }
        let unlisted = self.0.iter().enumerate().filter(|(at, it)| it.credential.is_some() && !listed.contains(at));
        added.unlisted = unlisted.map(|(_, learner)| learner.name.clone()).collect();
        Ok(added)
    }

    /// Replaces each learner's passphrase or key with the given key, or else with a new passphrase.
    pub fn reset(&mut self, entries: &[Entry]) -> Result<Vec<Enrolment>, Diagnostic> {
        let mut enrolments = Vec::new();
        for (entry, known) in entries.iter().zip(self.recognise(entries)?) {
            let is_typed = entry.columns.is_empty() && entry.login.is_none();
            let index = if is_typed { position(&self.0, &entry.name).ok() } else { known };
            enrolments.push(self.member(index, &entry.name)?.enrol(entry.key.as_ref())?);
        }
        Ok(enrolments)
    }

    /// Shuts a learner out, and returns their name.
    pub fn remove(&mut self, who: &str) -> Result<String, Diagnostic> {
        let learner = self.member(Some(position(&self.0, who)?), who)?;
        learner.credential = None;
        Ok(learner.name.clone())
    }

    fn member(&mut self, index: Option<usize>, who: &str) -> Result<&mut Learner, Diagnostic> {
        match index.filter(|index| self.0[*index].credential.is_some()) {
            Some(index) => Ok(&mut self.0[index]),
            None => Err(not_on_roster(self.learners(), who)),
        }
    }

    /// For each entry, the index of the learner who it is: by login, or else by an ID, or else by name.
    fn recognise(&self, entries: &[Entry]) -> Result<Vec<Option<usize>>, Diagnostic> {
        let (mut by_login, mut by_identifier) = (HashMap::new(), HashMap::new());
        let mut by_name: HashMap<String, Vec<usize>> = HashMap::new();
        for (index, learner) in self.0.iter().enumerate() {
            by_login.insert(&learner.login, index);
            by_identifier.extend(learner.columns.identifiers().into_iter().map(|identifier| (identifier, index)));
            by_name.entry(first_name_first(&learner.name)).or_default().push(index);
        }
        let mut found = Vec::new();
        for entry in entries {
            // A login in place of a name brings back a learner who was removed.
            let returning = by_login.get(&entry.name).filter(|index| self.0[**index].credential.is_none());
            found.push(match entry.login.as_ref().and_then(|login| by_login.get(login)).or(returning) {
                Some(index) => Some(*index),
                None => self.with_identifier(entry, &by_identifier)?,
            });
        }

        let certain: HashSet<usize> = found.iter().flatten().copied().collect();
        for (entry, found) in entries.iter().zip(&mut found).filter(|(_, found)| found.is_none()) {
            let mut namesakes = by_name.get(&first_name_first(&entry.name)).cloned().unwrap_or_default();
            namesakes.retain(|index| !certain.contains(index) && !self.0[*index].columns.contradict(&entry.columns));
            if namesakes.iter().any(|index| self.0[*index].name == entry.name) {
                namesakes.retain(|index| self.0[*index].name == entry.name);
            }
            *found = only_one(&self.0, &namesakes, &entry.name)?;
        }

        let mut seen = HashSet::new();
        match found.iter().flatten().find(|index| !seen.insert(**index)).map(|index| &self.0[*index]) {
            Some(twice) => {
                Err(unsure(format!("two in the list could be `{}`, who is on the roster", twice.name), twice))
            }
            None => Ok(found),
        }
    }

    fn with_identifier(&self, entry: &Entry, known: &HashMap<Identifier, usize>) -> Result<Option<usize>, Diagnostic> {
        let identifiers = entry.columns.identifiers();
        let mut holders = identifiers.iter().filter_map(|identifier| known.get(identifier).copied());
        let Some(index) = holders.find(|index| !self.0[*index].columns.contradict(&entry.columns)) else {
            return Ok(None);
        };
        // A name may be corrected. A wholly new one suggests that the ID is only the number of a row.
        let (holder, new_name) = (&self.0[index], first_name_first(&entry.name));
        match first_name_first(&holder.name).split(' ').any(|word| new_name.split(' ').any(|new| new == word)) {
            true => Ok(Some(index)),
            false => {
                Err(unsure(format!("`{}` has the ID of `{}`, who is on the roster", entry.name, holder.name), holder))
            }
        }
    }
}

/// The index of the learner with this login or, failing that, this name.
pub(super) fn position(learners: &[Learner], who: &str) -> Result<usize, Diagnostic> {
    let by_login = |login: &str| learners.iter().position(|learner| learner.login == login);
    if let Some(index) = by_login(who) {
        return Ok(index);
    }
    let name = first_name_first(who);
    let namesakes: Vec<usize> =
        (0..learners.len()).filter(|at| first_name_first(&learners[*at].name) == name).collect();
    let found = only_one(learners, &namesakes, who)?.or_else(|| by_login(&who.to_lowercase()));
    found.ok_or_else(|| not_on_roster(learners.iter(), who))
}

fn only_one(learners: &[Learner], namesakes: &[usize], name: &str) -> Result<Option<usize>, Diagnostic> {
    if namesakes.len() < 2 {
        return Ok(namesakes.first().copied());
    }
    let logins = list(namesakes.iter().map(|index| format!("`{}`", learners[*index].login)), "or");
    Err(Diagnostic::error(format!("more than one learner is called `{name}`"))
        .help(format!("give the login: {logins}")))
}

fn not_on_roster<'a>(learners: impl Iterator<Item = &'a Learner>, who: &str) -> Diagnostic {
    Diagnostic::error(format!("`{who}` is not on the roster"))
        .help("`downhill roster list` shows who is")
        .suggest(who, learners.flat_map(|learner| [learner.login.as_str(), &learner.name]))
}

fn unsure(doubt: String, learner: &Learner) -> Diagnostic {
    Diagnostic::error(doubt)
        .help(format!("add a column headed `login` to the list, with `{}` in that learner's row", learner.login))
}

/// A name as it is compared: `Lovelace, Ada` is `ada lovelace`.
fn first_name_first(name: &str) -> String {
    name.split_once(", ").map_or(name.to_lowercase(), |(last, first)| format!("{first} {last}").to_lowercase())
}

fn take_free_login(wanted: String, taken: &mut HashSet<String>) -> String {
    let (mut login, mut number) = (wanted.clone(), 1);
    while !taken.insert(login.clone()) {
        number += 1;
        login = format!("{wanted}{number}");
    }
    login
}

#[cfg(test)]
mod tests {
    use super::*;

    /// An entry such as `Ada #7`, where 7 is its ID.
    fn entry(text: &str) -> Entry {
        let (name, id) = text.split_once(" #").map_or((text, None), |(name, id)| (name, Some(id)));
        let columns = Columns(id.map(|id| ("ID".to_owned(), id.to_owned())).into_iter().collect());
        Entry { columns, ..Entry::parse(name).unwrap() }
    }

    /// The logins that are handed out.
    fn add(roster: &mut Roster, entries: &[&str]) -> Result<Vec<String>, Diagnostic> {
        let added = roster.add(&entries.iter().map(|text| entry(text)).collect::<Vec<_>>(), true)?;
        Ok(added.enrolments.into_iter().map(|enrolment| enrolment.learner.login).collect())
    }

    #[test]
    fn names_that_spell_alike_are_different_learners() {
        let mut roster = Roster::default();
        assert_eq!(add(&mut roster, &["Zoë", "Zoe"]).unwrap(), ["zoe", "zoe2"]);
        assert_eq!(add(&mut roster, &["ZOË"]).unwrap(), [""; 0]);
        for (who, name) in [("zoe", "Zoë"), ("Zoë", "Zoë"), ("Zoe", "Zoe"), ("ZOE2", "Zoe")] {
            assert_eq!(roster.find(who).unwrap().name, name);
        }
    }

    #[test]
    fn an_id_tells_namesakes_apart_and_outlasts_a_change_of_name() {
        let mut roster = Roster::default();
        assert_eq!(
            add(&mut roster, &["Li Wei #1", "Li Wei #2", "Ada King"]).unwrap(),
            ["li.wei", "li.wei2", "ada.king"]
        );
        assert_eq!(add(&mut roster, &["Li Wei #3", "Li Wen #2", "King, Ada #4", "Li Wei #1"]).unwrap(), ["li.wei3"]);
        assert_eq!(roster.find("Li Wen").unwrap().login, "li.wei2");
        assert_eq!(roster.find("ada.king").unwrap().columns.get("id"), Some("4"));
        assert_eq!(roster.remove("Li Wei").unwrap_err().help.unwrap(), "give the login: `li.wei` or `li.wei3`");
    }

    #[test]
    fn a_doubt_over_whose_work_is_whose_is_refused_until_a_login_settles_it() {
        let mut roster = Roster::default();
        add(&mut roster, &["Li Wei", "Ada #9"]).unwrap();
        assert!(add(&mut roster, &["Alan #9"]).unwrap_err().message.contains("has the ID of `Ada`"));
        assert!(add(&mut roster, &["Li Wei #1", "Li Wei #2"]).unwrap_err().help.unwrap().contains("`li.wei`"));
        roster.add(&[entry("Li Wei #1"), Entry { login: Some("li.wei".into()), ..entry("Li Wei #2") }], true).unwrap();
        assert_eq!(
            ["li.wei", "li.wei2"].map(|login| roster.find(login).unwrap().columns.get("ID")),
            [Some("2"), Some("1")]
        );
    }

    #[test]
    fn a_learner_added_again_has_the_same_folder_and_a_new_passphrase() {
        let mut roster = Roster::default();
        add(&mut roster, &["Ada King"]).unwrap();
        for who in ["Ada King", "ada.king"] {
            let before = roster.find("ada.king").unwrap().clone();
            roster.remove("ada.king").unwrap();
            assert_eq!(roster.learners().count(), 0);
            add(&mut roster, &[who]).unwrap();
            let after = roster.learners().next().unwrap();
            assert!(after.id == before.id && after.credential != before.credential);
        }
    }

    #[test]
    fn a_misspelt_learner_gets_a_suggestion() {
        let mut roster = Roster::default();
        add(&mut roster, &["Ada Lovelace"]).unwrap();
        assert_eq!(roster.remove("ada.lovlace").unwrap_err().help.unwrap(), "did you mean `ada.lovelace`?");
    }
}
