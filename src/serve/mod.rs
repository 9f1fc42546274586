//! A class over SSH: who may log in, and the server that gives each of them a notebook of their own.

mod authenticator;
mod class;
mod columns;
mod connection;
mod entry;
mod follow;
mod gradebook;
mod guest;
mod host_keys;
mod kiosk;
mod limits;
mod list;
mod passphrase;
mod protocol;
mod report;
mod roster;
mod server;
mod slots;
mod state;

pub use class::Class;
pub use columns::Columns;
pub use entry::{Entry, read_key};
pub use follow::{News, follow, with_consequence};
pub use limits::Limits;
pub use list::read_list;
pub use report::{LearnerReport, Member, Question, Report, Room, Seat, Work, find_member, members, plain};
pub use roster::{Added, Credential, Enrolment, Learner};
pub use server::Server;
