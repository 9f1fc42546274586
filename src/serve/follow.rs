//! Follows the teacher's edits to the course, and passes the sound ones on to the class.

use std::path::PathBuf;
use std::time::Duration;

use crate::diagnostic::Diagnostic;
use crate::lesson::{FaultyFile, Review, Snapshot, Watch};

const PERIOD: Duration = Duration::from_millis(250);
/// How soon a copy that could not be written is tried again.
const RETRY: Duration = Duration::from_secs(10);

/// What the teacher is told.
pub enum News {
    /// The lesson with this title has reached the class.
    Edited(String),
    Faults(Vec<Diagnostic>),
}

/// Keeps the snapshot up to date with the course at `path`, for as long as the program runs.
pub fn follow(path: PathBuf, snapshot: Snapshot, mut known: Vec<FaultyFile>, mut tell: impl FnMut(News)) {
    let mut watch = Watch::new([], PERIOD);
    loop {
        let review = match snapshot.update(&path) {
            Ok(review) => review,
            Err(fault) => {
                tell(News::Faults(vec![fault]));
                std::thread::sleep(RETRY);
                continue;
            }
        };
        for index in &review.edited {
            tell(News::Edited(review.course.title(*index).to_owned()));
        }
        for file in review.faulty.iter().filter(|file| !known.contains(file)) {
            tell(News::Faults(with_consequence(file, &review)));
        }
        known = review.faulty;
        // A file that is new to the watch may have been saved since it was read, so it is read once more.
        if !watch.add(review.sources) {
            while !watch.saw_a_save() {
                std::thread::sleep(watch.wait().unwrap_or(PERIOD));
            }
        }
    }
}

/// The file's faults, and then what they mean for the class.
pub fn with_consequence(file: &FaultyFile, review: &Review) -> Vec<Diagnostic> {
    let subject = file.subject(&review.course);
    let consequence = match file.has_good_version {
        true => format!("the class keeps the last good version of {subject}"),
        false => format!("the class cannot open {subject}"),
    };
    file.faults.iter().cloned().chain([Diagnostic::warning(consequence)]).collect()
}
