//! The diagnosis of the run in focus, and the advice for it. Trials for advice run between keys, and so does a diagnosis
//! that would keep a step key waiting.

use std::rc::Rc;
use std::sync::Arc;

use super::state::OpenDescent;
use super::tutor_state::{Diagnosed, Trials};
use crate::descent::{Run, SLICE};
use crate::notebook::notice::Notice;
use crate::notebook::response::Response;
use crate::progress::Outcome;
use crate::tutor::{Advice, Adviser, Diagnosis, diagnose};

/// The nanoseconds that the trials for one run may take, on one's own machine and on a shared server.
const TRIAL_NANOS: usize = 1_000_000_000;
const KIOSK_TRIAL_NANOS: usize = 200_000_000;
/// The most calls of work that the key for advice waits for.
const AT_ONCE: usize = 40;
/// A diagnosis waits until after the frame if a gradient takes more nanoseconds than these.
const SLOW_GRADIENT: usize = SLICE / 200;

/// What there is to say about advice.
pub enum AdviceState<'a> {
    /// It would give the exercise away.
    Withheld,
    AtEnd,
    Trying,
    Nothing,
    Found(&'a Advice),
}

impl OpenDescent {
    /// Just after a step on a slow cost, this is the diagnosis of the step before.
    pub fn diagnosis(&self) -> Rc<Diagnosis> {
        let diagnosed = self.tutoring.diagnosed.borrow();
        let usable =
            diagnosed.as_ref().filter(|_| matches!(self.steps_since_diagnosis(), Some(0)) || self.is_diagnosis_due());
        let usable = usable.map(|diagnosed| diagnosed.diagnosis.clone());
        drop(diagnosed);
        usable.unwrap_or_else(|| self.diagnose_now())
    }

    fn diagnose_now(&self) -> Rc<Diagnosis> {
        let (settings, step, diagnosis) = (self.settings().clone(), self.run().step(), Rc::new(diagnose(self.run())));
        self.tutoring.diagnosed.replace(Some(Diagnosed { settings, step, diagnosis: diagnosis.clone() }));
        diagnosis
    }

    fn steps_since_diagnosis(&self) -> Option<u64> {
        let diagnosed = self.tutoring.diagnosed.borrow();
        let same_run = diagnosed.as_ref().filter(|diagnosed| Arc::ptr_eq(&diagnosed.settings, self.settings()));
        same_run.map(|diagnosed| diagnosed.step.abs_diff(self.run().step()))
    }

    fn is_diagnosis_due(&self) -> bool {
        let is_one_press_old = |steps: u64| (1..=self.descent.display.stride).contains(&steps);
        self.steps_since_diagnosis().is_some_and(is_one_press_old)
            && self.run().ending().is_none()
            && self.run().objective().estimated_nanos(None) > SLOW_GRADIENT
    }

    /// Whether the evidence, the limit on the rate and the advice may be shown. In an exercise they wait for a hint.
    pub fn may_explain(&self) -> bool {
        let is_helped = self.record.history.hints > 0 || self.outcome.is_solved() || self.outcome == Outcome::Shown;
        let hidden = self.hidden();
        !hidden.diagnosis && !hidden.settings && (!self.has_exercise || is_helped)
    }

    fn own_trials(&self) -> Option<&Trials> {
        self.tutoring.trials.as_ref().filter(|(tried, _)| Arc::ptr_eq(tried, self.settings())).map(|(_, trials)| trials)
    }

    pub fn advice(&self) -> AdviceState<'_> {
        match self.own_trials() {
            _ if !self.may_explain() => AdviceState::Withheld,
            Some(Trials::Done(Some(advice))) => AdviceState::Found(advice),
            Some(Trials::Done(None)) => AdviceState::Nothing,
            Some(Trials::TooLong) if self.run().ending().is_none() => AdviceState::AtEnd,
            _ if self.is_by_hand() => AdviceState::Nothing,
            _ => AdviceState::Trying,
        }
    }

    /// Trials start only once their result can be seen, so that stepping and sliding never wait for them.
    fn has_trials_to_do(&self) -> bool {
        let is_asked = self.tutoring.is_asked && self.own_trials().is_some();
        let is_wanted = is_asked || self.inspector.is_some() || self.run().ending().is_some();
        is_wanted
            && !self.mode.is_adjusting()
            && !self.player.is_playing()
            && matches!(self.advice(), AdviceState::Trying)
    }

    pub(super) fn has_tutoring_to_do(&self) -> bool {
        self.is_diagnosis_due() || self.has_trials_to_do()
    }

    /// Does about a slice.
    pub(super) fn tutor(&mut self) {
        if self.is_diagnosis_due() {
            self.diagnose_now();
        } else {
            self.advance_trials();
        }
    }

    fn advance_trials(&mut self) {
        let (settings, nanos) = (self.settings().clone(), if self.is_kiosk { KIOSK_TRIAL_NANOS } else { TRIAL_NANOS });
        let own = self.tutoring.trials.take().filter(|(tried, _)| Arc::ptr_eq(tried, &settings));
        self.tutoring.is_asked &= own.is_some();
        let trying = |run: &Run, diagnosis: &Diagnosis| {
            Trials::Trying(Box::new(Adviser::new(run, diagnosis, nanos, |key| self.allows(key))))
        };
        let next = match own.map(|(_, trials)| trials) {
            None | Some(Trials::Finishing(_) | Trials::TooLong) if self.run().ending().is_some() => {
                trying(self.run(), &self.diagnosis())
            }
            None => Trials::Finishing(Box::new(Run::unstarted(settings.clone()))),
            Some(Trials::Finishing(copy)) if copy.step() as usize * settings.step_nanos() > nanos => Trials::TooLong,
            Some(Trials::Finishing(mut copy)) => match copy.work_towards(u64::MAX) {
                true => trying(&copy, &diagnose(&copy)),
                false => Trials::Finishing(copy),
            },
            Some(Trials::Trying(mut adviser)) if adviser.has_work() => {
                adviser.work();
                Trials::Trying(adviser)
            }
            Some(Trials::Trying(adviser)) => Trials::Done(adviser.advice().map(Box::new)),
            Some(over) => over,
        };
        self.tutoring.trials = Some((settings, next));
    }

    /// Makes the change that the advice names. As with any change, the old run stays drawn.
    pub(super) fn follow_advice(&mut self) -> Response {
        for _ in 0..AT_ONCE {
            if matches!(self.advice(), AdviceState::Trying) {
                self.advance_trials();
            }
        }
        self.tutoring.is_asked = true;
        let advice = match self.advice() {
            AdviceState::Withheld if self.hidden().settings => return Notice::Hidden.into(),
            AdviceState::Withheld if self.hidden().diagnosis => return Notice::AdviceIsHidden.into(),
            AdviceState::Withheld => return Notice::AdviceAfterHint.into(),
            AdviceState::AtEnd => return Notice::AdviceAtEnd.into(),
            AdviceState::Trying => return Notice::StillTrying.into(),
            AdviceState::Nothing => return Notice::NoAdvice.into(),
            AdviceState::Found(advice) => advice.clone(),
        };
        let was_at_end = self.run().ending().is_some();
        if let refused @ Err(_) = self.change(&advice.changes) {
            return refused.into();
        }
        // The new run may be longer, as when the old one diverged.
        if was_at_end {
            self.go_to(u64::MAX);
        }
        Notice::Text(advice.text).into()
    }
}
