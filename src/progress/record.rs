//! What a learner has done in a lesson.
//!
//! These types are progress format 2, so each field keeps its name and meaning for good. Every field has a default and
//! unknown ones are passed over, so a field can be added without a new format.

use std::collections::BTreeMap;
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use super::identity::Identity;
use crate::descent::Changes;
use crate::lesson::{Choice, Outline};

/// The different answers that are kept for one cell.
const MAX_ATTEMPTS: usize = 30;
/// Past that limit the earliest stay, and the latest take turns in the other places.
const EARLIEST_KEPT: usize = 10;

/// Milliseconds since 1970. Format 1 kept no times, so its events have small numbers that give only their order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Time(pub u64);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LessonRecord {
    /// How often `downhill reset` has emptied it. A change that was made before a reset is not applied after it.
    #[serde(skip_serializing_if = "is_default")]
    pub resets: u32,
    /// When the learner last did anything in the lesson.
    pub active: Time,
    /// Whether the last cell has been reached.
    pub finished: bool,
    pub identity: Identity,
    /// The cell in focus. `None` in a lesson that is not started.
    pub place: Option<Place>,
    /// By the cells' keys.
    pub cells: BTreeMap<String, CellRecord>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Place {
    pub key: String,
    /// For when that key is gone.
    pub index: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CellRecord {
    #[serde(skip_serializing_if = "is_default")]
    pub state: CellState,
    #[serde(skip_serializing_if = "is_default")]
    pub history: History,
    /// Once it has come up in a round of practice.
    pub practice: Option<Practice>,
}

/// How an exercise stands in practice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Practice {
    /// The right answers in a row, each given when it was due, and when the last of them or the last miss was.
    pub streak: usize,
    pub since: Time,
    /// When it was last tried in a round.
    pub asked: Time,
}

/// What is on the screen when the learner comes back to a cell. The learner can change or clear all of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CellState {
    #[serde(skip_serializing_if = "is_default")]
    pub step: u64,
    /// The index of the run that the numbers belong to.
    #[serde(skip_serializing_if = "is_default")]
    pub run: usize,
    /// How many of the first steps have been guessed or skipped.
    #[serde(skip_serializing_if = "is_default")]
    pub guessed: u64,
    /// The answers given since the question was last asked, oldest first. Each is an [`Attempt::answer`].
    #[serde(skip_serializing_if = "is_default")]
    pub answers: Vec<Vec<String>>,
    /// Whether a quiz's answer is on the screen.
    #[serde(skip_serializing_if = "is_default")]
    pub revealed: bool,
    /// The seed of the numbers on the screen, in a cell whose numbers vary.
    pub draw: Option<u32>,
    /// The learner's changes to each run, by its label.
    #[serde(skip_serializing_if = "is_default")]
    pub changes: BTreeMap<String, Changes>,
}

/// How the learner went about an exercise. No key in the notebook takes anything out of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct History {
    /// How many hints have been shown, not counting the answer.
    #[serde(skip_serializing_if = "is_default")]
    pub hints: usize,
    /// When the first of them was. It is noted as the change is saved.
    pub hinted: Option<Time>,
    /// When the answer or the solution was first shown.
    pub shown: Option<Time>,
    /// Each different answer, oldest first.
    #[serde(skip_serializing_if = "is_default")]
    pub attempts: Vec<Attempt>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Attempt {
    /// As text, with an entry for each part: a choice, a number, a formula, a guess, or a change of settings in words.
    pub answer: Vec<String>,
    /// When it was first given.
    pub at: Time,
    /// The hints that had been shown by then.
    #[serde(skip_serializing_if = "is_default")]
    pub hints: usize,
    /// The seed of the learner's own numbers, in an exercise whose numbers vary.
    pub draw: Option<u32>,
    /// How it was marked at the time. It counts only where the answer cannot be judged again.
    pub marked_right: bool,
    /// The texts of the choices that it was picked from, by which a reworded choice is found again.
    #[serde(skip_serializing_if = "is_default")]
    pub offered: Vec<String>,
    /// The indices of those that were correct.
    #[serde(skip_serializing_if = "is_default")]
    pub correct: Vec<usize>,
    /// The version of the challenge that it was marked by or, in a quiz with a draw, a digest of the numbers shown.
    pub version: Option<u32>,
    /// In a challenge, the learner's changes to the settings.
    pub changes: Option<Box<Changes>>,
    /// In a challenge with a draw, a digest of the numbers shown.
    pub numbers: Option<u32>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Time {
    pub fn now() -> Self {
        Self::from(SystemTime::now())
    }

    /// `None` for an event from format 1.
    pub fn seconds_ago(self) -> Option<u64> {
        Some(Self::now().0.saturating_sub(self.known()?) / 1000)
    }

    /// Such as `2026-03-01T09:30:00Z`. `None` for an event from format 1.
    pub fn in_utc(self) -> Option<String> {
        let seconds = self.known()? / 1000;
        let (mut days, mut year, mut month) = (seconds / 86_400, 1970, 1);
        loop {
            let is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
            let length = [31, 28 + u64::from(is_leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month - 1];
            if days < length {
                break;
            }
            days -= length;
            (year, month) = if month == 12 { (year + 1, 1) } else { (year, month + 1) };
        }
        let (hour, minute, second) = (seconds / 3600 % 24, seconds / 60 % 60, seconds % 60);
        Some(format!("{year}-{month:02}-{:02}T{hour:02}:{minute:02}:{second:02}Z", days + 1))
    }

    /// The milliseconds, if a clock gave them: from 1971 to about the year 2300.
    fn known(self) -> Option<u64> {
        Some(self.0).filter(|milliseconds| (31_536_000_000..10_000_000_000_000).contains(milliseconds))
    }
}

impl From<SystemTime> for Time {
    fn from(time: SystemTime) -> Self {
        Self(time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as u64))
    }
}

impl Place {
    /// The cell's index in the lesson as it is now.
    pub fn index_in(&self, outline: &Outline) -> usize {
        outline.position(&self.key).unwrap_or(self.index.min(outline.cells.len().saturating_sub(1)))
    }
}

impl Attempt {
    pub fn new(answer: String, marked_right: bool) -> Self {
        Self { answer: vec![answer], marked_right, ..Self::default() }
    }

    /// The picking of the choices at these indices. It is for the caller to mark.
    pub fn of_choices(choices: &[Choice], picks: &[usize]) -> Self {
        let offered: Vec<String> = choices.iter().map(|choice| choice.text.source().to_owned()).collect();
        let correct = (0..choices.len()).filter(|index| choices[*index].correct).collect();
        Self { answer: picks.iter().map(|pick| offered[*pick].clone()).collect(), correct, offered, ..Self::default() }
    }

    /// Where numbers vary, a digest of those that the learner was shown.
    pub fn numbers_shown(&self) -> Option<u32> {
        if self.changes.is_some() { self.numbers } else { self.draw.and(self.version) }
    }

    pub fn text(&self) -> String {
        self.answer.join(", ")
    }
}

impl History {
    /// Adds an attempt that is made now.
    pub fn attempt(&mut self, attempt: Attempt) {
        self.add(Attempt { at: self.next_time(), hints: self.hints, ..attempt });
    }

    /// Notes that so many hints have been shown.
    pub fn give_hints(&mut self, hints: usize) {
        self.hints = self.hints.max(hints);
    }

    /// Notes that the answer is shown now.
    pub fn show(&mut self) {
        self.shown = self.shown.or(Some(self.next_time()));
    }

    /// The attempts that were made before any showing of the answer.
    pub fn unaided(&self) -> impl Iterator<Item = &Attempt> {
        self.attempts.iter().take_while(|attempt| self.shown.is_none_or(|shown| attempt.at <= shown))
    }

    /// When each attempt was made, the first hint given and the answer shown.
    pub fn times(&self) -> impl Iterator<Item = Time> {
        self.attempts.iter().map(|attempt| attempt.at).chain(self.hinted).chain(self.shown)
    }

    /// The attempt that gave this answer to this draw.
    pub fn find(&self, answer: &[String], draw: Option<u32>) -> Option<&Attempt> {
        self.attempts.iter().rfind(|attempt| attempt.answer == answer && attempt.draw == draw)
    }

    /// Takes in all that another terminal knows of the same exercise.
    pub fn merge(&mut self, other: &Self) {
        self.hints = self.hints.max(other.hints);
        self.shown = self.shown.into_iter().chain(other.shown).min();
        for attempt in &other.attempts {
            self.add(attempt.clone());
        }
    }

    /// Now, or just after the last event if the clock has not moved on or has been put back.
    fn next_time(&self) -> Time {
        let last = self.attempts.last().map(|attempt| attempt.at).max(self.shown).unwrap_or_default();
        Time::now().max(Time(last.0 + 1))
    }

    fn add(&mut self, new: Attempt) {
        match self.attempts.iter_mut().find(|old| old.answer == new.answer && old.draw == new.draw) {
            None => self.attempts.push(new),
            Some(old) => {
                if new.at < old.at {
                    (old.at, old.hints) = (new.at, new.hints);
                }
                if new.version.is_some() {
                    (old.version, old.marked_right, old.changes) = (new.version, new.marked_right, new.changes);
                    old.numbers = new.numbers;
                }
            }
        }
        self.attempts.sort_by_key(|attempt| attempt.at);
        if self.attempts.len() > MAX_ATTEMPTS {
            let first_right = self.attempts.iter().position(|attempt| attempt.marked_right);
            self.attempts.remove(if first_right == Some(EARLIEST_KEPT) { EARLIEST_KEPT + 1 } else { EARLIEST_KEPT });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn attempts_are_bounded_and_keep_the_first_the_last_and_the_one_that_solved_it() {
        let mut history = History::default();
        for number in 0..200 {
            history.attempt(Attempt::new(number.to_string(), number == 70));
        }
        let kept: Vec<u32> = history.attempts.iter().map(|attempt| attempt.text().parse().unwrap()).collect();
        assert_eq!(kept, (0..10).chain([70]).chain(181..200).collect::<Vec<_>>());
    }

    #[test]
    fn times_are_written_as_date_writes_them() {
        let cases = [(951_868_799, "2000-02-29T23:59:59Z"), (1_798_761_600, "2027-01-01T00:00:00Z")];
        for (seconds, text) in cases {
            assert_eq!(Time(seconds * 1000).in_utc().unwrap(), text);
        }
        assert_eq!(Time(1000).in_utc(), None);
    }

    #[test]
    fn an_answer_comes_after_the_showing_even_if_the_clock_is_put_back() {
        let mut history = History { shown: Some(Time(Time::now().0 + 3_600_000)), ..History::default() };
        history.attempt(Attempt::new("1".to_owned(), true));
        assert!(Some(history.attempts[0].at) > history.shown);
    }
}
