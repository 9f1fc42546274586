//! Chooses the rates to try with one remedy: a few first guesses, and then the rungs beside the best so far.

use crate::descent::RateKey;

const MOST_TRIALS: usize = 9;

pub struct Ladder {
    guesses: Vec<RateKey>,
    most_trials: usize,
    /// Each rate that was tried, with its score: lower is better, and infinity is a run that failed.
    tried: Vec<(RateKey, f64)>,
}

impl Ladder {
    pub fn new(guesses: Vec<RateKey>, may_climb: bool) -> Self {
        Self { most_trials: if may_climb { MOST_TRIALS } else { guesses.len() }, guesses, tried: Vec::new() }
    }

    pub fn stop(&mut self) {
        self.most_trials = 0;
    }

    pub fn record(&mut self, rate: RateKey, score: f64) {
        self.tried.push((rate, score));
    }

    pub fn next_rate(&self) -> Option<RateKey> {
        if self.tried.len() >= self.most_trials {
            return None;
        }
        let is_new = |rate: &RateKey| self.tried.iter().all(|(tried, _)| tried != rate);
        if let Some(guess) = self.guesses.iter().find(|guess| is_new(guess)) {
            return Some(guess.clone());
        }
        // Of equal scores this takes the latest, so that a run of failures goes on down the ladder.
        let (best, score) = self.tried.iter().rev().min_by(|a, b| a.1.total_cmp(&b.1))?;
        let rungs = match score.is_finite() {
            true => vec![best.moved(true), best.moved(false)],
            false => vec![best.moved(false).moved(false).moved(false)],
        };
        rungs.into_iter().find(is_new)
    }
}
