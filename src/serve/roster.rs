//! Who is in the class, and how each of them proves it.

use std::collections::HashSet;

use russh::keys::{HashAlg, PublicKey};
use serde::{Deserialize, Serialize};

use super::names::Entry;
use super::passphrase::{self, Hash};
use crate::diagnostic::Diagnostic;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Roster(Vec<Learner>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Learner {
    /// As the teacher wrote it.
    pub name: String,
    /// What goes before the `@`.
    pub login: String,
    /// Names the folder of their progress.
    pub id: String,
    /// None once they are removed. The rest stays, so that adding them again brings back their progress.
    pub credential: Option<Credential>,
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
    pub name: String,
    pub login: String,
    /// None for a learner with a key.
    pub passphrase: Option<String>,
}

impl Learner {
    fn enrol(&mut self, key: Option<&PublicKey>) -> Result<Enrolment, Diagnostic> {
        let (passphrase, credential) = match key {
            Some(key) => (None, Credential::key(key)),
            None => passphrase::generate().map(|(text, hash)| (Some(text), Credential::Passphrase(hash)))?,
        };
        self.credential = Some(credential);
        Ok(Enrolment { name: self.name.clone(), login: self.login.clone(), passphrase })
    }
}

impl Roster {
    /// Those who may log in.
    pub fn learners(&self) -> impl Iterator<Item = &Learner> {
        self.0.iter().filter(|learner| learner.credential.is_some())
    }

    /// The learner with this login or, failing that, this name. They may have been removed.
    pub fn find(&self, who: &str) -> Option<&Learner> {
        self.position(who).map(|index| &self.0[index])
    }

    pub fn was_removed(&self, name: &str) -> bool {
        self.named(name).is_some_and(|index| self.0[index].credential.is_none())
    }

    /// Adds a learner, or gives one a new key. A learner who is already there keeps their passphrase.
    pub fn add(&mut self, entry: &Entry) -> Result<Option<Enrolment>, Diagnostic> {
        let index = match self.named(&entry.name) {
            Some(index) => index,
            None => {
                let (name, login) = (entry.name.clone(), self.free_login(entry.login()));
                self.0.push(Learner { name, login, id: passphrase::token()?, credential: None });
                self.0.len() - 1
            }
        };
        let learner = &mut self.0[index];
        let settled = |held| entry.key.as_ref().is_none_or(|key| held == &Credential::key(key));
        if learner.credential.as_ref().is_some_and(settled) {
            return Ok(None);
        }
        learner.enrol(entry.key.as_ref()).map(Some)
    }

    pub fn add_all(&mut self, entries: &[Entry]) -> Result<Vec<Enrolment>, Diagnostic> {
        entries.iter().filter_map(|entry| self.add(entry).transpose()).collect()
    }

    /// Replaces a learner's passphrase or key with the given key, or else with a new passphrase.
    pub fn reset(&mut self, entry: &Entry) -> Result<Enrolment, Diagnostic> {
        self.member(&entry.name)?.enrol(entry.key.as_ref())
    }

    /// Shuts a learner out, and returns their name.
    pub fn remove(&mut self, who: &str) -> Result<String, Diagnostic> {
        let learner = self.member(who)?;
        learner.credential = None;
        Ok(learner.name.clone())
    }

    fn member(&mut self, who: &str) -> Result<&mut Learner, Diagnostic> {
        match self.position(who).filter(|index| self.0[*index].credential.is_some()) {
            Some(index) => Ok(&mut self.0[index]),
            None => Err(Diagnostic::error(format!("`{who}` is not on the roster"))
                .help("`downhill roster list` shows who is")
                .suggest(who, self.learners().flat_map(|learner| [learner.login.as_str(), &learner.name]))),
        }
    }

    fn position(&self, who: &str) -> Option<usize> {
        let by_login = |login: &str| self.0.iter().position(|learner| learner.login == login);
        by_login(who).or_else(|| self.named(who)).or_else(|| by_login(&who.to_lowercase()))
    }

    fn named(&self, name: &str) -> Option<usize> {
        let name = name.to_lowercase();
        self.0.iter().position(|learner| learner.name.to_lowercase() == name)
    }

    fn free_login(&self, wanted: String) -> String {
        let taken: HashSet<&str> = self.0.iter().map(|learner| learner.login.as_str()).collect();
        let (mut login, mut number) = (wanted.clone(), 1);
        while taken.contains(login.as_str()) {
            number += 1;
            login = format!("{wanted}{number}");
        }
        login
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn add(roster: &mut Roster, name: &str) -> Option<String> {
        roster.add(&Entry::parse(name).unwrap()).unwrap().map(|enrolment| enrolment.login)
    }

    #[test]
    fn names_that_spell_alike_are_different_learners() {
        let mut roster = Roster::default();
        assert_eq!(add(&mut roster, "Zoë").unwrap(), "zoe");
        assert_eq!(add(&mut roster, "Zoe").unwrap(), "zoe2");
        assert_eq!(add(&mut roster, "ZOË"), None);
        for (who, name) in [("zoe", "Zoë"), ("Zoë", "Zoë"), ("Zoe", "Zoe"), ("ZOE2", "Zoe")] {
            assert_eq!(roster.find(who).unwrap().name, name);
        }
    }

    #[test]
    fn a_learner_added_again_has_the_same_folder_and_a_new_passphrase() {
        let mut roster = Roster::default();
        add(&mut roster, "Ada");
        let before = roster.find("ada").unwrap().clone();
        roster.remove("ada").unwrap();
        assert_eq!(roster.learners().count(), 0);
        add(&mut roster, "Ada");
        assert_eq!(roster.find("ada").unwrap().id, before.id);
        assert_ne!(roster.find("ada").unwrap().credential, before.credential);
    }

    #[test]
    fn a_misspelt_learner_gets_a_suggestion() {
        let mut roster = Roster::default();
        add(&mut roster, "Ada Lovelace");
        assert_eq!(roster.remove("ada.lovlace").unwrap_err().help.unwrap(), "did you mean `ada.lovelace`?");
    }
}
