//! The built-in course, solved from start to end by keys.

use downhill::lesson::{Answer, Cell, Course, Depth, Lesson, read};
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

#[test]
fn every_lesson_has_the_learner_produce_something_and_has_numbers_that_vary() {
    let course = Course::find(None).unwrap();
    assert_eq!(course.all().len(), 21);
    for index in course.all() {
        let lesson = course.open(index).unwrap();
        let produces = |cell: &Cell| {
            let (quiz, descent) = (cell.quiz.as_ref(), cell.descent());
            let challenge = descent.as_ref().and_then(|descent| descent.challenge.as_ref());
            quiz.is_some_and(|quiz| matches!(quiz.answer, Answer::Formula(_)))
                || challenge.is_some_and(|challenge| challenge.allows("update") || challenge.allows("model"))
                || (quiz.is_some() && descent.is_some_and(|descent| descent.display.hidden.diagnosis))
        };
        assert!(lesson.cells.iter().any(produces), "lesson {}", index + 1);
        assert!(lesson.cells.iter().any(|cell| cell.drawn.is_some()), "lesson {}", index + 1);
    }
}

#[test]
fn at_most_a_third_of_the_challenges_fall_to_the_rate_keys_alone() {
    let course = Course::find(None).unwrap();
    let (mut challenges, mut fallen) = (0, Vec::new());
    for index in course.all() {
        let mut learner = Learner::of(course.open(index).unwrap(), Position::default(), Charset::Unicode);
        for (number, cell) in (1..).zip(&course.open(index).unwrap().cells) {
            let Some(descent) = cell.descent() else { continue };
            let Some(challenge) = &descent.challenge else { continue };
            challenges += 1;
            if !challenge.allows("rate") {
                continue;
            }
            learner.goes_to(number);
            let mut presses = "f++++++r------".chars();
            fallen.extend(
                presses
                    .find(|key| learner.types(&format!("{key}f")).screen().contains("Solved"))
                    .map(|_| (index + 1, number)),
            );
        }
    }
    assert!(!fallen.is_empty() && 3 * fallen.len() <= challenges, "{fallen:?} of {challenges}");
}

#[test]
fn a_built_in_lesson_that_is_opened_on_trust_is_the_one_that_a_full_reading_gives() {
    let course = Course::find(None).unwrap();
    let cells = |lesson: Lesson| lesson.cells.iter().map(|cell| (cell.digest, cell.has_descent())).collect::<Vec<_>>();
    for index in course.all() {
        let in_full = read("copy", &course.file(index).text().unwrap(), "lessons".as_ref(), Depth::Open);
        assert_eq!(cells(course.open(index).unwrap()), cells(in_full.opened().unwrap()));
    }
}
