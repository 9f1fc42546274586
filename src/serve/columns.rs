//! What a gradebook says of a learner, such as their ID and e-mail address, and which of it tells learners apart.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

/// The headings of columns that identify a learner, in small letters, the most lasting first.
const IDS: [&str; 4] = ["id", "sis user id", "id number", "student id"];
const USER_NAMES: [&str; 2] = ["sis login id", "username"];
const EMAIL: &str = "e-mail";

/// Values by their headings, as the gradebook wrote both.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Columns(pub IndexMap<String, String>);

/// A kind of identifier, and its value in small letters.
pub(super) type Identifier = (&'static str, String);

impl Columns {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The value under a heading, in any capitals, unless it is blank.
    pub fn get(&self, heading: &str) -> Option<&str> {
        let (_, value) = self.0.iter().find(|(known, _)| known.eq_ignore_ascii_case(heading))?;
        Some(value.as_str()).filter(|value| !value.is_empty())
    }

    /// It is found by its form, since Moodle translates its heading.
    pub fn email(&self) -> Option<&str> {
        self.0.values().map(String::as_str).find(|value| is_email(value))
    }

    /// What the school's own systems call the learner.
    pub(super) fn user_name(&self) -> Option<&str> {
        let name = USER_NAMES.iter().find_map(|heading| self.get(heading)).or_else(|| self.email())?;
        name.split('@').next()
    }

    /// The most lasting first.
    pub(super) fn identifiers(&self) -> Vec<Identifier> {
        let headed = IDS.into_iter().chain(USER_NAMES).map(|heading| (heading, self.get(heading)));
        let all = headed.chain([(EMAIL, self.email())]);
        all.filter_map(|(kind, value)| Some((kind, value?.to_lowercase()))).collect()
    }

    /// Whether the most lasting identifier that both have says that they are two people.
    pub(super) fn contradict(&self, other: &Self) -> bool {
        let theirs = other.identifiers();
        let differs = |(kind, ours): &Identifier| Some(theirs.iter().find(|(other, _)| other == kind)?.1 != *ours);
        self.identifiers().iter().find_map(differs).unwrap_or(false)
    }
}

pub(super) fn is_identifying(heading: &str) -> bool {
    IDS.iter().chain(&USER_NAMES).any(|known| heading.eq_ignore_ascii_case(known))
}

pub(super) fn is_email(text: &str) -> bool {
    let parts = text.split_once('@').filter(|_| !text.contains(char::is_whitespace));
    parts.is_some_and(|(name, domain)| !name.is_empty() && domain.contains('.'))
}
