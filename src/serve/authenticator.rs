//! Decides who gets in, and for how long, by the roster as it is now.

use std::sync::{Mutex, PoisonError};

use russh::keys::PublicKey;
use tokio::sync::watch;

use super::class::Class;
use super::guest;
use super::passphrase::Hash;
use super::roster::{Credential, Learner, Roster};
use crate::diagnostic::Diagnostic;
use crate::files::Stamp;

/// Who a client has proved to be.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum User {
    Guest(Learner),
    Learner(Learner),
}

pub struct Authenticator {
    class: Class,
    roster: watch::Sender<Option<Roster>>,
    /// Of the roster's file, when it was last read.
    stamp: Mutex<Option<Stamp>>,
    guest: Hash,
}

impl Authenticator {
    pub fn new(class: Class, guest: Hash) -> Result<Self, Diagnostic> {
        Ok(Self { roster: watch::Sender::new(class.roster()?), stamp: Mutex::default(), class, guest })
    }

    pub fn admits_guests(&self) -> bool {
        self.roster.borrow().is_none()
    }

    /// Takes up changes to the roster. While its file is missing or damaged, the last good one holds.
    pub fn refresh(&self) -> Result<(), Diagnostic> {
        let (mut known, stamp) = (self.stamp.lock().unwrap_or_else(PoisonError::into_inner), self.class.roster_stamp());
        if *known == stamp {
            return Ok(());
        }
        let read = self.class.roster()?;
        *known = stamp;
        if read.is_some() && read != *self.roster.borrow() {
            self.roster.send_replace(read);
        }
        Ok(())
    }

    /// Whom a user name claims to be.
    pub fn claim(&self, name: &str) -> Option<User> {
        // A learner who was added a moment ago gets in. The server's own check reports a roster that cannot be read.
        self.refresh().ok();
        match &*self.roster.borrow() {
            None => guest::named(name).map(User::Guest),
            Some(roster) => roster.find(name).cloned().map(User::Learner),
        }
    }

    /// Takes as long for a stranger as for a learner, so that names cannot be found out.
    pub fn check_passphrase(&self, claim: Option<&User>, typed: &str) -> bool {
        let hash = match claim {
            Some(User::Guest(_)) => Some(&self.guest),
            Some(User::Learner(Learner { credential: Some(Credential::Passphrase(hash)), .. })) => Some(hash),
            _ => None,
        };
        hash.unwrap_or(&self.guest).matches(typed) && hash.is_some()
    }

    /// Returns once the login no longer works: its learner is removed or reset, or a roster has replaced the guests.
    pub async fn revoked(&self, user: &User) {
        let shuts_out = |roster: &Roster| match user {
            User::Guest(_) => true,
            User::Learner(learner) => {
                !roster.learners().any(|listed| listed.id == learner.id && listed.credential == learner.credential)
            }
        };
        self.roster.subscribe().wait_for(|roster| roster.as_ref().is_some_and(shuts_out)).await.ok();
    }
}

impl User {
    pub fn learner(&self) -> &Learner {
        let (Self::Guest(learner) | Self::Learner(learner)) = self;
        learner
    }

    pub fn login(&self) -> &str {
        &self.learner().login
    }

    pub fn has_key(&self, key: &PublicKey) -> bool {
        matches!(self, Self::Learner(learner) if learner.credential == Some(Credential::key(key)))
    }
}
