//! Decides who gets in, and for how long, by the roster as it is now.

use russh::keys::PublicKey;
use tokio::sync::watch;

use super::class::Class;
use super::passphrase::Hash;
use super::roster::{Credential, Learner, Roster};
use crate::diagnostic::Diagnostic;

/// The one login of a class that has no roster.
pub const GUEST: &str = "guest";

/// Who a client has proved to be.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pass {
    Guest,
    Learner(Learner),
}

pub struct Door {
    class: Class,
    roster: watch::Sender<Option<Roster>>,
    guest: Hash,
}

impl Door {
    pub fn new(class: Class, guest: Hash) -> Result<Self, Diagnostic> {
        Ok(Self { roster: watch::Sender::new(class.roster()?), class, guest })
    }

    pub fn admits_guests(&self) -> bool {
        self.roster.borrow().is_none()
    }

    /// Takes up changes to the roster. While its file is missing or damaged, the last good one holds.
    pub fn refresh(&self) -> Result<(), Diagnostic> {
        let read = self.class.roster()?;
        if read.is_some() && read != *self.roster.borrow() {
            self.roster.send_replace(read);
        }
        Ok(())
    }

    /// Whom a user name claims to be.
    pub fn claim(&self, user: &str) -> Option<Pass> {
        // A learner who was added a moment ago gets in. The server's own check reports a roster that cannot be read.
        self.refresh().ok();
        match &*self.roster.borrow() {
            None => user.eq_ignore_ascii_case(GUEST).then_some(Pass::Guest),
            Some(roster) => roster.find(user).cloned().map(Pass::Learner),
        }
    }

    /// Takes as long for a stranger as for a learner, so that names cannot be found out.
    pub fn check_passphrase(&self, claim: Option<&Pass>, typed: &str) -> bool {
        let hash = match claim {
            Some(Pass::Guest) => Some(&self.guest),
            Some(Pass::Learner(Learner { credential: Some(Credential::Passphrase(hash)), .. })) => Some(hash),
            _ => None,
        };
        hash.unwrap_or(&self.guest).matches(typed) && hash.is_some()
    }

    /// Returns once the pass no longer holds: its learner is removed or reset, or a roster has replaced the guests.
    pub async fn revoked(&self, pass: &Pass) {
        let shuts_out = |roster: &Roster| match pass {
            Pass::Guest => true,
            Pass::Learner(learner) => !roster.learners().any(|listed| listed == learner),
        };
        self.roster.subscribe().wait_for(|roster| roster.as_ref().is_some_and(shuts_out)).await.ok();
    }
}

impl Pass {
    pub fn login(&self) -> &str {
        match self {
            Self::Guest => GUEST,
            Self::Learner(learner) => &learner.login,
        }
    }

    pub fn has_key(&self, key: &PublicKey) -> bool {
        matches!(self, Self::Learner(learner) if learner.credential == Some(Credential::key(key)))
    }
}
