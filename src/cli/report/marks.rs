//! The marks, with a row for each learner and a column for each lesson: to read, or for Canvas or Moodle to import.

use std::collections::HashSet;

use crate::cli::results::Format;
use crate::cli::sheet::{Sheet, names, texts};
use crate::cli::{Console, Outcome};
use crate::diagnostic::Diagnostic;
use crate::lesson::Review;
use crate::serve::{LearnerReport, Report};

/// Canvas finds a learner by the first of its IDs that is not blank, or else by name.
const CANVAS_IDS: [&str; 3] = ["ID", "SIS User ID", "SIS Login ID"];
const ADD_IDS: &str = "`downhill roster add --from` a fresh export gives them their IDs";

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Gradebook {
    /// Points, under a row of the points possible
    Canvas,
    /// Percentages
    Moodle,
}

pub struct Marks<'a> {
    learners: Vec<&'a LearnerReport>,
    lessons: Vec<MarkedLesson>,
}

struct MarkedLesson {
    index: usize,
    /// No other lesson has the same, and it stays the same when lessons are reordered.
    title: String,
    possible: usize,
}

impl<'a> Marks<'a> {
    /// Leaves out the lessons with nothing to mark, and whatever cannot be read, since a 0 there would be false.
    pub fn new(report: &'a Report, review: &Review) -> Self {
        let is_faulty = |index| review.faulty.iter().any(|file| file.lesson == Some(index) && !file.has_good_version);
        let (mut lessons, mut titles) = (Vec::new(), HashSet::new());
        for (index, title) in report.lessons.iter().enumerate().filter(|(index, _)| !is_faulty(*index)) {
            let file = review.course.file(index);
            let cells = file.outline().into_iter().flat_map(|outline| &outline.cells);
            let possible = cells.filter(|cell| cell.exercise.is_some()).count();
            let is_shared = report.lessons.iter().filter(|other| *other == title).count() > 1;
            let mut title = if is_shared { format!("{title}, {}", file.stem()) } else { title.clone() };
            while !titles.insert(title.clone()) {
                title.push('\'');
            }
            lessons.extend((possible > 0).then_some(MarkedLesson { index, title, possible }));
        }
        Self { learners: report.learners.iter().filter(|learner| learner.unreadable.is_none()).collect(), lessons }
    }

    pub fn print(&self, format: Format, console: &mut Console) -> Outcome {
        let possible: usize = self.lessons.iter().map(|lesson| lesson.possible).sum();
        let mut sheet = self.names();
        if format != Format::Table {
            sheet.add_gradebook_columns(self.learners.iter().map(|learner| &learner.columns));
        }
        for lesson in &self.lessons {
            let heading = match format {
                Format::Table => (lesson.index + 1).to_string(),
                _ => format!("{} (out of {})", lesson.title, lesson.possible),
            };
            sheet.add_column(heading, self.points(lesson));
        }
        let total =
            |learner: &&LearnerReport| self.lessons.iter().map(|it| learner.lessons[it.index].mark).sum::<usize>();
        let totals = self.learners.iter().map(total);
        if format == Format::Table {
            sheet.add_column("total", totals);
            let maxima = self.lessons.iter().map(|lesson| lesson.possible).chain([possible]);
            sheet.rows.push(texts([&"out of", &""]).into_iter().chain(maxima.map(|most| most.to_string())).collect());
        } else {
            sheet.add_column(format!("total (out of {possible})"), totals);
        }
        sheet.print(format, console)
    }

    pub fn print_for(mut self, gradebook: Gradebook, console: &mut Console) -> Outcome {
        let sheet = match gradebook {
            Gradebook::Canvas => {
                self.warn_of_strangers_to_canvas(console);
                self.for_canvas()
            }
            Gradebook::Moodle => {
                self.leave_out_strangers_to_moodle(console);
                self.for_moodle()
            }
        };
        sheet.print(Format::Csv, console)
    }

    fn for_canvas(&self) -> Sheet {
        let mut sheet = Sheet::new(["Student"], self.learners.iter().map(|learner| [learner.name.clone()]));
        for heading in CANVAS_IDS.into_iter().chain(["Section"]) {
            let values = self.learners.iter().map(|learner| learner.columns.get(heading).unwrap_or_default());
            sheet.add_column(heading, values);
        }
        let mut maxima = vec![String::new(); sheet.header.len()];
        maxima[0] = "Points Possible".to_owned();
        for lesson in &self.lessons {
            sheet.add_column(lesson.gradebook_heading(), self.points(lesson));
            maxima.push(lesson.possible.to_string());
        }
        sheet.rows.insert(0, maxima);
        sheet
    }

    /// Moodle's sheet has no place for a maximum, and a new grade item there is out of 100.
    fn for_moodle(&self) -> Sheet {
        let mut sheet = self.names();
        sheet.add_gradebook_columns(self.learners.iter().map(|learner| &learner.columns));
        for lesson in &self.lessons {
            let percentage = |points: usize| (1e4 * points as f64 / lesson.possible as f64).round() / 100.0;
            sheet.add_column(lesson.gradebook_heading(), self.points(lesson).map(percentage));
        }
        sheet
    }

    fn warn_of_strangers_to_canvas(&self, console: &mut Console) {
        let has_id = |learner: &LearnerReport| CANVAS_IDS.iter().any(|id| learner.columns.get(id).is_some());
        let strangers = names(self.learners.iter().filter(|it| !has_id(it)).map(|learner| &learner.label));
        if !strangers.is_empty() {
            let message = format!("Canvas must find these by name, since they have none of its IDs: {strangers}");
            console.report(&[Diagnostic::warning(message).help(ADD_IDS)]);
        }
    }

    /// One row that Moodle cannot match to a user stops its whole import. It matches all of them by one column, which
    /// is the e-mail address if the roster has any.
    fn leave_out_strangers_to_moodle(&mut self, console: &mut Console) {
        let has_addresses = self.learners.iter().any(|learner| learner.columns.email().is_some());
        let (known, strangers): (Vec<&LearnerReport>, Vec<_>) = self.learners.iter().partition(|learner| {
            if has_addresses { learner.columns.email().is_some() } else { !learner.columns.is_empty() }
        });
        if strangers.is_empty() {
            return;
        }
        let message = if known.is_empty() {
            "the roster has no e-mail addresses or IDs, so Moodle can find learners only by their logins".to_owned()
        } else {
            self.learners = known;
            format!("left out, since Moodle could not find them: {}", names(strangers.iter().map(|it| &it.label)))
        };
        console.report(&[Diagnostic::warning(message).help(ADD_IDS)]);
    }

    fn names(&self) -> Sheet {
        Sheet::new(["name", "login"], self.learners.iter().map(|learner| texts([&learner.name, &learner.login])))
    }

    fn points(&self, lesson: &MarkedLesson) -> impl Iterator<Item = usize> {
        self.learners.iter().map(|learner| learner.lessons[lesson.index].mark)
    }
}

impl MarkedLesson {
    /// The last word keeps it from the teacher's other assignments, and Canvas from taking a closing `(7)` for an ID.
    fn gradebook_heading(&self) -> String {
        format!("{} - downhill", self.title)
    }
}
