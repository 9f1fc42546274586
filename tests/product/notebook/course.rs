//! The built-in course, solved from start to end by keys.

use downhill::lesson::{Answer, Cell, Course};
use downhill::notation::Charset;
use downhill::notebook::{Effect, Key, Position};

use super::Learner;

/// Does all that the cell asks. Each named mistake is made first, and must be told as wrong.
fn solve(learner: &mut Learner, cell: &Cell) {
    if cell.descent().is_some_and(|descent| descent.display.opens_on_passes) {
        learner.sees("Forward pass").types("f").sees("Both passes").types("␛");
    }
    if cell.has_descent() {
        learner.sees("step 0").types(" ").sees("cost ").types("f");
    }
    if let Some(quiz) = &cell.quiz {
        if quiz.answer.choices().is_none() {
            for mistake in &quiz.mistakes {
                learner.types(&format!("⏎{}⏎", mistake.answer)).sees("Not quite.");
            }
        }
        let keys = match &quiz.answer {
            Answer::Choices(choices) if choices.needs_all => quiz.answer.text().replace(", ", "") + "⏎",
            Answer::Choices(_) => quiz.answer.text()[..1].to_owned(),
            typed => format!("⏎{}⏎", typed.text()),
        };
        learner.types(&keys).sees("Right.");
    }
    if let Some(challenge) = cell.descent().as_ref().and_then(|descent| descent.challenge.as_ref()) {
        learner.sees("Not met");
        for (key, value) in challenge.solution.entries() {
            learner.edits(&key, &value.trim().replace('\n', ";"));
        }
        learner.types("f").sees("Solved");
    }
}

fn walk_the_course(charset: Charset) {
    let course = Course::find(None).unwrap();
    for index in course.all() {
        let next = (index + 1 < course.all().len()).then(String::new);
        let position = Position { index, lessons: course.all().len(), next: next.clone(), practice: None };
        let mut learner = Learner::of(course.open(index).unwrap(), position, charset);
        let (cells, mut onward) = (learner.0.lesson().cells.len(), None);
        for number in 1..=cells {
            let place = format!("cell {number} of {cells}");
            let cell = learner.sees(&place).0.lesson().cells[number - 1].clone();
            solve(&mut learner, &cell);
            while onward.is_none()
                && learner.screen().contains(&place)
                && !learner.screen().contains("end of the course. m opens")
            {
                onward = learner.press(Key::Down);
            }
        }
        assert_eq!(onward, next.map(|_| Effect::Open(index + 1)));
        let tally = learner.tally();
        assert!(tally.is_complete() && tally.mark == tally.exercises, "lesson {}: {tally:?}", index + 1);
    }
}

#[test]
fn the_whole_course_can_be_solved_by_keys_in_unicode() {
    walk_the_course(Charset::Unicode);
}

#[test]
fn the_whole_course_can_be_solved_by_keys_in_ascii() {
    walk_the_course(Charset::AsciiSymbols);
}
