//! What a learner has done, kept between runs in one file in the state folder.
//!
//! The file holds a `record` for each lesson. A record has no verdicts: `outcome` works them out from the answers in
//! it and the lesson as it is now. `matching` finds which record belongs to which lesson. A notebook sends each
//! `change` to a `saver`, which applies it to the file as it is at that moment.

mod change;
mod choices;
mod course;
mod format_1;
mod format_2;
mod identity;
mod matching;
mod outcome;
mod practice;
mod record;
mod saver;
mod standing;
mod store;

pub use change::{Change, Edit, RecordRef};
pub use choices::picks;
pub use course::CourseProgress;
pub use outcome::{Assessment, Budget, Judge, Outcome};
pub use practice::{Candidate, DAYS_BETWEEN, candidates, round, went_well};
pub use record::{Attempt, CellRecord, History, LessonRecord, Place, Practice, Time};
pub use saver::Saver;
pub use standing::{Standing, Tally};
pub use store::{Store, Stored, state_dir};
