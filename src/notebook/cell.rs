//! The cell in focus. Only this one has runs and charts in memory; any other is made again from its record.

use super::command::Action;
use super::descent::{Mode, OpenDescent};
use super::field::Field;
use super::key::Key;
use super::quiz::OpenQuiz;
use super::response::Response;
use crate::lesson::Lesson;
use crate::progress::{Assessment, CellRecord, History};

/// A cell of prose has neither part.
#[derive(Default)]
pub struct OpenCell {
    pub descent: Option<OpenDescent>,
    pub quiz: Option<OpenQuiz>,
}

impl OpenCell {
    pub fn new(lesson: &Lesson, index: usize, record: CellRecord, is_kiosk: bool) -> Self {
        let (cell, outline) = (&lesson.cells[index], &lesson.outline.cells[index]);
        let quiz = cell.quiz.clone().map(|quiz| OpenQuiz::new(quiz, cell, record.clone()));
        let mut descent = cell.descent().map(|descent| OpenDescent::new(descent, record, outline, is_kiosk));
        if let Some(descent) = &mut descent {
            descent.numbers_shown = cell.drawn.as_ref().map(|drawn| drawn.shown);
            descent.replay_if_quick();
            descent.open_on_passes();
        }
        Self { descent, quiz }
    }

    /// What there is to save. The descent has the steps and settings, and a quiz has the answers.
    pub fn record(&self) -> Option<CellRecord> {
        let of_descent = self.descent.as_ref().map(OpenDescent::record);
        let Some(quiz) = &self.quiz else { return of_descent };
        let mut record = of_descent.unwrap_or_default();
        record.history.clone_from(&quiz.record.history);
        record.state.answers.clone_from(&quiz.record.state.answers);
        (record.state.revealed, record.state.draw) = (quiz.record.state.revealed, quiz.record.state.draw);
        Some(record)
    }

    pub fn set_assessment(&mut self, assessment: Assessment) {
        self.descent.iter_mut().for_each(|descent| descent.outcome = assessment.outcome);
        self.quiz.iter_mut().for_each(|quiz| quiz.assessment = assessment);
    }

    /// Takes in the attempts that other terminals have made.
    pub fn merge(&mut self, history: &History) {
        self.descent.iter_mut().for_each(|descent| descent.record.history.merge(history));
        self.quiz.iter_mut().for_each(|quiz| quiz.record.history.merge(history));
    }

    /// The quiz, while it waits for its answer.
    pub fn open_question(&self) -> Option<&OpenQuiz> {
        self.quiz.as_ref().filter(|quiz| !quiz.is_over())
    }

    /// Offers the key to the quiz, unless the descent has first claim on it.
    pub fn quiz_key(&mut self, key: Key) -> Response {
        let is_claimed = self.descent.as_ref().is_some_and(|descent| {
            !matches!(descent.mode, Mode::Stepping) || (Action::of(key) == Some(Action::Reset) && descent.is_changed())
        });
        let Some(quiz) = self.quiz.as_mut().filter(|quiz| quiz.field.is_some() || !is_claimed) else {
            return Response::Ignored;
        };
        let response = quiz.key(key);
        if let (Response::Handled, Some(descent)) = (&response, &mut self.descent) {
            descent.charts.is_zoomed = false;
        }
        response
    }

    /// Where pasted text goes.
    pub fn field_for_paste(&mut self) -> Option<&mut Field> {
        match &mut self.descent {
            Some(descent) if !matches!(descent.mode, Mode::Stepping) => descent.mode.field(),
            _ => self.quiz.as_mut()?.field_for_paste(),
        }
    }
}
