//! What is where on the screen: the rows of a descent, the title, the inspector, the menu and the glossary.

use downhill::lesson::Course;
use downhill::notation::Charset;
use downhill::notebook::{MenuEntry, Position};
use downhill::progress::Standing;

use super::{Learner, PARABOLA, TOUR};

/// The matrix has 20 entries, each of which is halved by a step.
const MATRIX: &str =
    "descent = { function = 'sum(W^2)/2 + c^2', start = { W = 'zeros([4, 5]) + 3', c = 4 }, rate = 0.5 }\n";

#[test]
fn every_descent_of_the_course_has_thirteen_rows_of_charts_and_five_lines_under_them() {
    let course = Course::find(None).unwrap();
    for index in course.all() {
        let mut learner = Learner::of(course.open(index).unwrap(), Position::default(), Charset::Unicode);
        for cell in course.open(index).unwrap().cells.iter().enumerate().filter(|(_, cell)| cell.has_descent()) {
            let screen = learner.goes_to(cell.0 + 1).types("␛f").screen();
            let rows: Vec<&str> = screen.lines().collect();
            let status = rows.iter().rposition(|row| row.starts_with("┃ step ") && row.contains("cost")).unwrap();
            // A chart's title is on the row above the top of its axis. One with no axes follows a blank row.
            let axis = rows.iter().position(|row| row.contains(['│', '┤']));
            let top = axis.map_or_else(|| rows.iter().position(|row| *row == "┃").unwrap() + 1, |axis| axis - 1);
            assert!(status >= 18 && status - top >= 13, "{screen}");
        }
    }
}

#[test]
fn the_working_is_marked_as_the_last_step_and_the_ending_is_said_once() {
    let mut learner = Learner::at(PARABOLA);
    learner.never_sees("last step").sees("x 1").types(" ").sees("last step").sees("x ← 1 − 0.1 × 2 = 0.8");
    assert_eq!(learner.types("f").screen().matches("finished").count(), 1);
    assert_eq!(Learner::at(TOUR).types("f").screen().matches("finished").count(), 1);
}

#[test]
fn compared_runs_have_a_row_each_with_their_held_out_loss() {
    // The rows that are held out are (2, 4) and (4, 8), so from w = 0 their mean loss is (16 + 64)/4.
    let mut learner = Learner::at(
        "descent = { data = 'd', model = 'w*x', target = 'y', start = { w = 0 }, rate = 0.1, holdout = { every = 2 } }\n\
         compare = [{ label = 'exact', start = { w = 2 } }, { label = 'third', rate = 0.2 }, { label = 'fourth', rate = 0.3 }]\n\
         [data.d]\ncolumns = { x = [1, 2, 3, 4], y = [2, 4, 6, 8] }",
    );
    learner.sees("main    cost 10         held out 20").sees("exact   cost 0          held out 0");
    learner.never_sees("fourth  cost").types("i").sees("fourth  cost").types("i\t\t\t").sees("fourth  cost");
}

#[test]
fn the_title_marks_the_cell_in_focus_and_the_exercises_that_are_solved() {
    let mut learner = Learner::at(TOUR);
    learner.sees("[•]○ ○  cell 1 of 3").types("↓1").sees("•[○]○").types("2↓").sees("• ✓[○] cell 3 of 3");
}

#[test]
fn notes_that_a_jump_passes_over_are_offered_and_shown_at_their_own_steps() {
    let notes = "note = [{ step = 2, text = 'Two.' }, { step = 9, text = 'Nine.' }, { step = 30, text = 'Last.' }]";
    let mut learner = Learner::at(&format!("{PARABOLA}{notes}"));
    learner.types("f").sees("Last.").sees("n skipped notes").types("n").sees("Two.").sees("step 2 ");
    learner.types("n").sees("Nine.").sees("step 9 ").types("n").sees("Last.").never_sees("skipped");
}

#[test]
fn the_inspector_has_the_facts_and_stands_beside_the_charts_where_there_is_room() {
    // Least squares through (0, 1), (1, 3), (2, 4), (3, 7) is y = 0.9 + 1.9x.
    let mut learner = Learner::at(TOUR);
    learner.types(" i").sees("Inspector").never_sees("Data and model").types("↓↓↓↓↓");
    learner.sees("exact minimum").sees("0.9").sees("1.9");
    learner.resize(160, 48).sees("Data and model").sees("4 rows").sees("Diagnosis").sees("g_w = mean(error·x)");
    learner.types("␛").never_sees("Inspector");
}

#[test]
fn any_entry_of_an_array_can_be_picked_and_seen_in_full() {
    let mut learner = Learner::at(MATRIX);
    // 20 threes have size √180 = 13.42, and the steepest slope is c's.
    learner.resize(160, 48).types(" i").sees("4×5").sees("13.42").sees("c ← 4 − 0.5 × 8 = 0");
    learner.types(",").sees("W[3,4] ← 3 − 0.5 × 3 = 1.5").types("/W[1, 2]⏎").sees("W[1,2] ← 3");
    learner.types("/W[4,0]⏎").sees("from W[0,0] to W[3,4]").types("␛/V⏎").sees("no parameter `V`");
}

#[test]
fn the_help_leads_to_a_glossary_in_which_a_courses_terms_replace_ours() {
    let mut learner = Learner::at(PARABOLA);
    learner.resize(120, 100).types("??").sees("learning rate").sees("α");
    learner.0.glossary = [("Rate", "How *boldly*."), ("abacus", "Beads.")].map(|(a, b)| (a.into(), b.into())).into();
    learner.sees("How boldly.").sees("Beads.").never_sees("learning rate").types("␛").sees("step 0");
}

#[test]
fn the_menu_has_a_heading_for_each_part_and_keeps_the_chosen_lesson_in_view() {
    let entry = |number: usize| MenuEntry {
        title: format!("Lesson {number}."),
        summary: format!("About {number}."),
        part: (number % 10 == 1).then(|| format!("From {number}")),
        standing: Standing::NotStarted,
    };
    let mut learner = Learner::at(PARABOLA);
    learner.0.show_menu(None, (1..=40).map(entry).collect());
    learner.sees("From 1 ").sees("▸  1 Lesson 1.").sees("0 of 40 fully solved").never_sees("Lesson 31.");
    learner.types("31").sees("From 31").sees("▸ 31 Lesson 31.").sees("About 31.");
}
