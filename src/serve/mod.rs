//! A class over SSH: who may log in, and the server that gives each of them a notebook of their own.

mod class;
mod door;
mod kiosk;
mod limits;
mod names;
mod passphrase;
mod protocol;
mod report;
mod room;
mod roster;
mod school;
mod server;
mod visit;

pub use class::Class;
pub use door::GUEST;
pub use limits::Limits;
pub use names::{Entry, read_key, read_names};
pub use report::{Pupil, Question, Report, Standing};
pub use roster::{Credential, Enrolment, Learner, Roster};
pub use server::Server;
