//! A class over SSH: who may log in, and the server that gives each of them a notebook of their own.

mod authenticator;
mod class;
mod connection;
mod follow;
mod kiosk;
mod limits;
mod names;
mod passphrase;
mod protocol;
mod report;
mod roster;
mod server;
mod slots;
mod state;

pub use authenticator::GUEST;
pub use class::Class;
pub use follow::{News, follow, with_consequence};
pub use limits::Limits;
pub use names::{Entry, read_key, read_names};
pub use report::{LearnerReport, Question, Report};
pub use roster::{Credential, Enrolment, Learner, Roster};
pub use server::Server;
