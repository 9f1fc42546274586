//! The class at this moment: who is connected, where each is, and who is stuck.
//!
//! It reads what the notebooks save anyway, so it asks nothing of the server.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::PathBuf;

use super::members::Member;
use super::wording::as_given;
use crate::files::Stamp;
use crate::lesson::{Course, References};
use crate::progress::{CourseProgress, History, Judge, Outcome, Store, Time};

/// Tries from up to this many milliseconds before a learner connected are part of the same struggle, so that a dropped
/// link does not restart the clock, and last week's tries do not count.
const SAME_SITTING: u64 = 30 * 60 * 1000;

pub struct Room {
    course: Course,
    /// For each lesson. There is no judge for one with a fault.
    lessons: Vec<(Option<Judge>, References)>,
    /// What each state folder held when its progress file had this stamp.
    seen: HashMap<PathBuf, (Option<Stamp>, Option<Activity>)>,
}

pub struct Seat {
    pub label: String,
    pub is_connected: bool,
    /// Only a learner who is connected can be stuck.
    pub stuck_since: Option<Time>,
    /// `None` for a learner who has not started.
    pub activity: Option<Activity>,
}

#[derive(Clone)]
pub struct Activity {
    /// The numbers of the lesson and of the cell in focus.
    pub place: (usize, usize),
    pub cell_id: String,
    /// The place is then that of the exercise last tried in the round.
    pub is_practice: bool,
    pub active: Time,
    /// The exercise of that lesson that was last tried.
    pub exercise: Option<LastExercise>,
}

#[derive(Clone)]
pub struct LastExercise {
    pub cell: usize,
    pub outcome: Outcome,
    pub history: History,
    pub last_answer: Option<String>,
}

impl Room {
    pub fn new(course: Course) -> Self {
        let lessons =
            course.all().map(|index| (Judge::of_file(course.file(index)), course.references(index))).collect();
        Self { course, lessons, seen: HashMap::new() }
    }

    /// The longest stuck first, then the others who are connected, and then those who are not.
    pub fn seats(&mut self, members: Vec<Member>) -> Vec<Seat> {
        let mut seats: Vec<Seat> = members.into_iter().map(|member| self.seat(member)).collect();
        seats.sort_by_key(|seat| (seat.stuck_since.is_none(), seat.stuck_since, Reverse(seat.is_connected)));
        seats
    }

    fn seat(&mut self, Member { label, state_folder, .. }: Member) -> Seat {
        let store = Store::new(&state_folder);
        let stamp = store.stamp();
        let activity = match self.seen.get(&state_folder) {
            Some((seen, activity)) if *seen == stamp => activity.clone(),
            _ => self.activity(&store),
        };
        self.seen.insert(state_folder, (stamp, activity.clone()));
        let connected = store.open_since();
        let stuck_since = activity.as_ref().zip(connected).and_then(|(activity, since)| activity.stuck_since(since));
        Seat { label, is_connected: connected.is_some(), stuck_since, activity }
    }

    fn activity(&self, store: &Store) -> Option<Activity> {
        let progress = CourseProgress::new(store.read().ok()?, &self.course);
        match (self.in_lesson(&progress), self.in_practice(&progress)) {
            (Some(lesson), Some(practice)) if lesson.active > practice.active => Some(lesson),
            (lesson, practice) => practice.or(lesson),
        }
    }

    fn in_lesson(&self, progress: &CourseProgress) -> Option<Activity> {
        let lesson = progress.last_open()?;
        let (record, judge) = (progress.record(lesson)?, self.lessons[lesson].0.as_ref()?);
        let (cells, focus) = (&judge.outline().cells, record.place.as_ref()?.index_in(judge.outline()));

        let exercises = cells.iter().enumerate().filter(|(_, cell)| cell.exercise.is_some());
        let histories = exercises.filter_map(|(index, cell)| Some((index, &record.cells.get(&cell.key)?.history)));
        let tried = histories.filter(|(_, history)| **history != History::default());
        let latest = tried.max_by_key(|(index, history)| (*index == focus, history.times().max()));
        Some(Activity {
            place: (lesson + 1, focus + 1),
            cell_id: cells[focus].id.clone(),
            is_practice: false,
            active: record.active,
            exercise: latest.and_then(|(index, history)| self.exercise(lesson, index, history)),
        })
    }

    /// The exercise that was last tried in a round of practice.
    fn in_practice(&self, progress: &CourseProgress) -> Option<Activity> {
        let records = self.course.all().filter_map(|lesson| Some((lesson, progress.record(lesson)?)));
        let cells = records.flat_map(|(lesson, record)| record.cells.iter().map(move |cell| (lesson, cell)));
        let practised = cells.filter_map(|(lesson, (key, work))| Some((work.practice?.asked, lesson, key, work)));
        let (active, lesson, key, work) = practised.max_by_key(|(asked, ..)| *asked)?;
        let outline = self.lessons[lesson].0.as_ref()?.outline();
        let index = outline.position(key)?;
        Some(Activity {
            place: (lesson + 1, index + 1),
            cell_id: outline.cells[index].id.clone(),
            is_practice: true,
            active,
            // Answers in practice are saved only while the exercise is unsolved in its lesson.
            exercise: self.exercise(lesson, index, &work.history).filter(|it| it.outcome == Outcome::Tried),
        })
    }

    fn exercise(&self, lesson: usize, index: usize, history: &History) -> Option<LastExercise> {
        let (judge, references) = &self.lessons[lesson];
        let judge = judge.as_ref()?;
        Some(LastExercise {
            cell: index + 1,
            outcome: judge.outcome(index, history),
            history: history.clone(),
            last_answer: history.attempts.last().map(|attempt| as_given(judge, index, attempt, references)),
        })
    }
}

impl Activity {
    /// A learner is stuck from their first wrong answer or hint until they solve it, see its answer or go past it.
    fn stuck_since(&self, connected: Time) -> Option<Time> {
        let exercise = self.exercise.as_ref().filter(|it| it.outcome == Outcome::Tried && it.cell >= self.place.1)?;
        let recent = exercise.history.times().filter(|time| time.0.saturating_add(SAME_SITTING) >= connected.0);
        recent.min().or((exercise.cell == self.place.1).then_some(connected))
    }
}
