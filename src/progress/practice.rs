//! Picks the exercises for a round of practice: first what was missed, then what is due again.

use super::outcome::{Judge, Outcome};
use super::record::{LessonRecord, Practice, Time};
use crate::lesson::Exercise;

const ROUND: usize = 6;
/// A round takes no more than this from one lesson, while other lessons have as good a claim.
const MOST_FROM_ONE_LESSON: usize = 2;
const DAY: u64 = 24 * 60 * 60 * 1000;
/// The days until an exercise is due again, after so many right answers in a row.
pub const DAYS_BETWEEN: [u64; 5] = [1, 3, 7, 21, 60];

/// An exercise that the learner has tried.
#[derive(Clone, Debug)]
pub struct Candidate {
    /// The indices of its lesson and its cell.
    pub lesson: usize,
    pub cell: usize,
    /// How it went in its lesson.
    pub outcome: Outcome,
    pub practice: Practice,
    varies: bool,
}

impl Practice {
    fn due(self) -> Time {
        let days = self.streak.checked_sub(1).map_or(0, |index| DAYS_BETWEEN[index.min(DAYS_BETWEEN.len() - 1)]);
        Time(self.since.0.saturating_add(days * DAY))
    }

    /// The standing after an answer. A right one counts only if it was due, since cramming is no remembering.
    pub fn after(self, is_right: bool, now: Time) -> Self {
        match is_right {
            true if now < self.due() => Self { asked: now, ..self },
            true => Self { streak: self.streak + 1, since: now, asked: now },
            false => Self { streak: 0, since: now, asked: now },
        }
    }
}

/// The exercises of one lesson that can be practised.
pub fn candidates(lesson: usize, judge: &Judge, record: &LessonRecord) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    for (cell, outline) in judge.outline().cells.iter().enumerate().filter(|(_, cell)| cell.is_for_practice) {
        let Some(work) = record.cells.get(&outline.key) else { continue };
        let outcome = judge.outcome(cell, &work.history);
        let is_challenge = matches!(outline.exercise, Some(Exercise::Challenge { .. }));
        let Some(is_right) =
            went_well(outcome, work.history.hints, is_challenge).or((outcome == Outcome::Tried).then_some(false))
        else {
            continue;
        };
        let since = work.history.times().max().unwrap_or_default();
        let practice = work.practice.unwrap_or(Practice { streak: usize::from(is_right), since, asked: Time(0) });
        candidates.push(Candidate { lesson, cell, outcome, practice, varies: outline.varies() });
    }
    candidates
}

/// Whether the learner did it unaided, once that is known. Trying one setting after another is how a challenge is done.
pub fn went_well(outcome: Outcome, hints: usize, is_challenge: bool) -> Option<bool> {
    match outcome {
        Outcome::NotTried => None,
        Outcome::Tried if is_challenge && hints == 0 => None,
        Outcome::RightFirstTime => Some(true),
        Outcome::SolvedLater => Some(is_challenge && hints == 0),
        Outcome::Tried | Outcome::Shown => Some(false),
    }
}

/// The round, in the order of asking. If too little is due, what was asked longest ago fills it.
pub fn round(mut candidates: Vec<Candidate>, now: Time) -> Vec<Candidate> {
    let urgency = |candidate: &Candidate| match candidate.practice {
        Practice { streak: 0, .. } => 0,
        practice if practice.due() <= now => 1,
        _ => 2,
    };
    candidates.sort_by_key(|candidate| match urgency(candidate) {
        1 => (1, candidate.practice.due(), false),
        urgency => (urgency, candidate.practice.asked, !candidate.varies),
    });
    let mut round: Vec<Candidate> = Vec::new();
    while round.len() < ROUND && !candidates.is_empty() {
        let taken = |lesson: usize| round.iter().filter(|taken| taken.lesson == lesson).count();
        let is_fresh = |candidate: &Candidate| {
            taken(candidate.lesson) < MOST_FROM_ONE_LESSON
                && round.last().is_none_or(|last| last.lesson != candidate.lesson)
        };
        let mut as_urgent = candidates.iter().take_while(|other| urgency(other) == urgency(&candidates[0]));
        let next = as_urgent.position(is_fresh).unwrap_or(0);
        round.push(candidates.remove(next));
    }
    round
}

#[cfg(test)]
mod tests {
    use super::*;

    fn day(number: u64) -> Time {
        Time(number * DAY)
    }

    #[test]
    fn right_answers_put_an_exercise_off_for_longer_and_longer_and_a_miss_brings_it_back() {
        let (mut practice, mut gaps) = (Practice::default(), Vec::new());
        for _ in 0..6 {
            let now = practice.due();
            practice = practice.after(true, now);
            gaps.push((practice.due().0 - now.0) / DAY);
        }
        assert_eq!(gaps, [1, 3, 7, 21, 60, 60]);
        assert_eq!(practice.after(true, day(100)).due(), practice.due());
        assert_eq!(practice.after(false, day(100)).due(), day(100));
    }

    #[test]
    fn a_round_has_misses_first_then_what_is_due_and_mixes_its_lessons() {
        // Each is a lesson, a cell, the right answers in a row, and the day of the last.
        let known = [
            (0, 0, 1, 9),
            (0, 1, 1, 2),
            (0, 2, 1, 3),
            (1, 0, 2, 4),
            (1, 1, 3, 9),
            (2, 0, 0, 9),
            (2, 1, 3, 8),
            (2, 2, 0, 9),
        ];
        let candidate = |(lesson, cell, streak, last)| {
            let practice = Practice { streak, since: day(last), asked: day(last) };
            Candidate { lesson, cell, outcome: Outcome::Shown, practice, varies: true }
        };
        let round = round(known.map(candidate).to_vec(), day(9));
        let asked: Vec<_> = round.iter().map(|taken| (taken.lesson, taken.cell)).collect();
        assert_eq!(asked, [(2, 0), (2, 2), (0, 1), (1, 0), (0, 2), (1, 1)]);
    }
}
