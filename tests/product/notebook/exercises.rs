//! Typed formulas, several numbers, select-all, hints, numbers that vary, rules to match, and the passes.

use std::collections::HashSet;
use std::path::Path;

use downhill::lesson::{Depth, read};
use downhill::notebook::Notebook;
use downhill::progress::Outcome;

use super::Learner;

const SLOPE: &str = "[cell.quiz]\nquestion = 'Slope?'\nslope = { of = '(w*x + b - y)^2/2', by = 'w' }\n\
    hints = ['Outside first.', 'Then the inside.']\nmistakes = [{ answer = 'x', why = 'That is only the inside.' }]";
const VARIED: &str = "vary = { x0 = 'integer(2, 900)', next = 'x0 - 0.25*2*x0' }\n[cell.quiz]\nquestion = 'From <{{x0}}>?'\n\
    answer = 'next'\nmistakes = [{ answer = 'x0 + 0.25*2*x0', why = 'Uphill from {{x0}}.' }]";
const LINE: &str = "[data.d]\ncolumns = { x = [0, 1, 2], y = [1, 3, 5] }";
const FIT: &str = "[cell.descent]\ndata = 'd'\nmodel = 'w*x + b'\ntarget = 'y'\nstart = { w = 0, b = 0 }\nrate = 0.1\n";

impl Learner {
    fn outcome(&self) -> Outcome {
        self.0.outcome(0)
    }

    /// The number between angle brackets on the screen.
    fn drawn_number(&mut self) -> f64 {
        self.screen().split(['<', '>']).nth(1).unwrap().parse().unwrap()
    }
}

#[test]
fn a_formula_is_shown_back_as_it_is_typed_and_a_typing_error_costs_no_attempt() {
    let mut learner = Learner::at(SLOPE);
    learner.sees("a formula in w, x, b and y").types("⏎⏎").sees("Nothing was typed");
    learner.types("⏎wx^2 + bx").sees("reads as: w · x² + b · x").types(" - z⏎").sees("unknown name");
    assert_eq!(learner.outcome(), Outcome::NotTried);
    learner.press(downhill::notebook::Key::Backspace);
    learner.types("xy⏎").sees("Right.");
    assert_eq!(learner.reopened().sees("Right.").outcome(), Outcome::RightFirstTime);
}

#[test]
fn a_wrong_formula_gets_the_authors_words_or_the_tutors_and_can_be_edited() {
    let mut learner = Learner::at(SLOPE);
    learner.types("x⏎").sees("That is only the inside.").sees("gives a slope of 15");
    learner.types("(wx + b - y)⏎").sees("The inner factor is missing").types("⏎↑*x⏎").sees("Right.");
}

#[test]
fn hints_come_one_at_a_time_and_the_answer_only_after_a_try() {
    let mut learner = Learner::at(SLOPE);
    learner.types("h").sees("Outside first.").never_sees("Then the inside.").types("hh").sees("Have a go first");
    learner.reopened().sees("Then the inside.");
    learner.types("1⏎h").sees("The answer is (w·x + b − y)·x.");
    assert_eq!(learner.outcome(), Outcome::Shown);
}

#[test]
fn select_all_needs_every_right_choice_and_no_other() {
    let quiz = "[cell.quiz]\nquestion = 'Which?'\nselect = 'all'\n\
        choices = [{ text = 'A', correct = true }, { text = 'B', why = 'Never B.' }, { text = 'C', correct = true }]";
    let mut learner = Learner::at(quiz);
    learner.types("⏎").sees("Tick each right one").types("1").sees("[x] 1").types("⏎").sees("they are not all");
    learner.types("23⏎").sees("One of those is wrong").sees("Never B.").types("2⏎").sees("Right.");
    assert_eq!((learner.reopened().sees("Right.").outcome(), learner.tally().mark), (Outcome::SolvedLater, 1));
    let mut prober = Learner::at(quiz);
    prober.types("1⏎12⏎23⏎1⏎").sees("Right.");
    assert_eq!(prober.tally().mark, 0);
}

#[test]
fn a_rough_number_is_asked_for_more_digits_at_no_cost() {
    let mut learner = Learner::at("quiz = { question = 'Both?', answer = [0.3333333, 2] }");
    learner.sees("2 numbers").types("0.33, 2⏎").sees("give more digits").types("␛0.3333 2⏎").sees("Right.");
    assert_eq!(learner.outcome(), Outcome::RightFirstTime);
}

#[test]
fn each_learner_has_numbers_of_their_own_and_keeps_them() {
    let mut learner = Learner::at(VARIED);
    let (x0, mut seen) = (learner.drawn_number(), HashSet::new());
    for seed in 0..5 {
        let mut other = Learner::at(VARIED);
        other.0.setup.seed = seed;
        other.0 = Notebook::new(other.reopened_lesson(), Default::default(), Default::default(), other.0.setup);
        seen.insert(other.drawn_number() as u32);
    }
    assert!(seen.len() >= 4, "{seen:?}");
    learner.0.setup.seed = 99;
    assert_eq!(learner.reopened().drawn_number(), x0);

    learner.types("⏎next⏎").sees("unknown name").types(&format!("␛{}⏎", 1.5 * x0)).sees(&format!("Uphill from {x0}."));
    learner.types(&format!("{}⏎", x0 / 2.0)).sees("Right.").types("r").never_sees("Right.");
    assert_ne!(learner.drawn_number(), x0);
    assert_eq!(learner.reopened().outcome(), Outcome::SolvedLater);
}

#[test]
fn a_corrected_key_marks_a_drawn_answer_again_but_other_numbers_do_not() {
    let mut learner = Learner::at(&VARIED.replace("x0 - 0.25*2*x0", "x0 - 0.25*x0"));
    let x0 = learner.drawn_number();
    learner.types(&format!("{}⏎", x0 / 2.0)).sees("Not quite");
    learner.1 = learner.1.replace("x0 - 0.25*x0", "x0 - 0.25*2*x0");
    assert_eq!(learner.reopened().outcome(), Outcome::RightFirstTime);

    let mut solved = Learner::at(VARIED);
    solved.types(&format!("{}⏎", x0 / 2.0)).sees("Right.");
    solved.1 = solved.1.replace("integer(2, 900)", "integer(1000, 2000)");
    assert_eq!(solved.reopened().outcome(), Outcome::RightFirstTime);
}

#[test]
fn the_editor_shows_a_draws_numbers_and_none_of_its_names() {
    let cell = "vary = { steep = 'choice(3)', from = 'choice(-2)', secret = '77' }\n\
        descent = { function = '2steep*(x - from)^2', start = { x = 'from + 1' }, rate = '0.3/steep' }";
    Learner::at(cell)
        .resize(130, 40)
        .types("e")
        .sees("2(3)*(x - (-2))^2")
        .sees("rate 0.1 ")
        .never_sees("secret")
        .never_sees("77");
}

#[test]
fn a_rule_is_judged_at_once_by_its_steps_and_may_not_use_a_forbidden_name() {
    let challenge = "[cell.challenge]\nmatches = { method = 'gd' }\nadjust = ['update']\nforbid = ['g', 'gradient']\n\
        solution = { update = 'e = w*x + b - y; w -= rate*mean(e*x); b -= rate*mean(e)' }\n";
    let mut learner = Learner::at(&format!("{FIT}{challenge}{LINE}"));
    learner
        .sees("the steps of plain descent, without the built-in slope")
        .types("e")
        .sees("yours to write")
        .types("␛ i");
    learner.never_sees("η × g").never_sees("Cost and rule").types("␛");
    learner.edits("update", "w -= rate*gradient.w").sees("may not use").types("␛");
    assert_eq!(learner.outcome(), Outcome::NotTried);
    learner.edits("update", "e = w*x + b - y; w -= rate*mean(e); b -= rate*mean(e)");
    learner.sees("At step 1, w goes to 0.3, but should go to 0.4333.").sees("error alone");
    learner.edits("update", "e = w*x + b - y; w -= 0.1*mean(e*x); b -= 0.1*mean(e)").sees("not at another rate");
    learner.edits("update", "e = y - w*x - b; w += rate*mean(e*x); b += rate*mean(e)").sees("Solved");
    assert_eq!(learner.reopened().outcome(), Outcome::SolvedLater);
}

#[test]
fn a_goal_names_a_method_only_if_that_is_all_that_must_be_matched() {
    let challenge = "[cell.challenge]\nmatches = { method = 'gd', bounds = { w = [0, 0.2] } }\n\
        solution = { update = 'theta -= rate*g; w = min(0.2, max(0, w))' }\n";
    Learner::at(&format!("{FIT}{challenge}{LINE}")).sees("the steps of the intended run");
}

#[test]
fn a_loss_must_use_the_prediction_and_no_forbidden_name() {
    let challenge = "[cell.challenge]\ngoal = 'cost < 0.01'\nadjust = ['loss', 'steps']\nforbid = ['w']\nsolution = { steps = 900 }\n";
    let mut learner = Learner::at(&format!("{FIT}{challenge}{LINE}"));
    learner.edits("loss", "abs(error)").sees("does not use the `prediction`").types("␛␛");
    learner.edits("loss", "0*prediction + (w - 2)^2").sees("the formula may not use `w`");
    let challenge = "define = { h = '0*x' }\n[cell.challenge]\ngoal = 'cost < 0.01'\nadjust = ['define', 'steps']\n\
        forbid = ['y']\nsolution = { steps = 900 }\n";
    Learner::at(&format!("{}{challenge}{LINE}", FIT.replace("+ b'", "+ b + h'")))
        .edits("define.h", "y")
        .sees("may not use `y`");
}

#[test]
fn digits_beside_a_descent_count_steps_or_start_the_answer() {
    let cell = "descent = { function = 'x^2', start = { x = 1 }, rate = 0.1 }\nquiz = { question = 'Two?', answer = [12, 0.5] }";
    Learner::at(cell).types("3 ").sees("step 3").types("12, 0.5⏎").sees("Right.");
    Learner::at(cell).types("12⏎").sees("Your answer: 12").types(",0.5⏎").sees("Right.");
}

#[test]
fn a_goal_that_is_not_held_names_the_step_and_a_note_ignores_spaces() {
    // At rate 0.25 each step halves x, so the costs after steps 1 to 3 are 1/4, 1/16 and 1/64.
    let cell = "text = 'The task.'\ndescent = { function = 'x^2', start = { x = 1 }, rate = 0.01, steps = 3 }\n\
        note = [{ step = 3, when = { rate = '1/4 + 0*t' }, text = 'Halving.' }]\n\
        challenge = { goal = 'cost < 0.05', hold = 2, hints = ['Bolder.'], solution = { rate = 0.5 } }";
    let mut learner = Learner::at(cell);
    learner.types("h").sees("Bolder.").types("␛").sees("The task.");
    learner.edits("rate", "1/4+0*t").types("f").sees("not at step 2, where cost = 0.0625.").sees("Halving.");
}

#[test]
fn a_missed_goal_gives_its_values_where_the_diagnosis_is_hidden() {
    let cell = "descent = { function = 'x^2', start = { x = 1 }, rate = 0.01, steps = 2, hide = ['diagnosis'] }\n\
        challenge = { goal = 'x < 0.1', solution = { rate = 0.5 } }";
    Learner::at(cell).edits("rate", "0.25").types("f").sees("Not yet. The run ends with x = 0.25.");
    Learner::at(cell).edits("rate", "1e200").types("f").sees("The run fails in step 1.");
}

#[test]
fn the_rule_that_a_cell_starts_from_is_never_withheld() {
    let challenge = "update = 'theta -= rate*g'\n[cell.challenge]\nmatches = { bounds = { w = [0, 0.2] } }\n\
        solution = { update = 'theta -= rate*g; w = min(0.2, max(0, w))' }\n";
    Learner::at(&format!("{FIT}{challenge}{LINE}")).types("e").sees("theta -= rate*g");
}

#[test]
fn a_met_goal_shows_enough_digits_to_be_seen_as_met() {
    let cell = "descent = { function = 'x', start = { x = 11.6 }, rate = 0.01, steps = 1 }\n\
        challenge = { goal = 'cost < 11.5', solution = { rate = 0.2 } }";
    Learner::at(cell).edits("rate", "0.1001").types("f").sees("ends with cost = 11.4999.");
}

#[test]
fn a_constant_may_be_there_for_the_learners_rule_alone() {
    let text = "title = 'T'\n[[cell]]\nid = 'one'\n\
        descent = { function = 'x^2', start = { x = 1 }, rate = 0.1, constants = { beta = 0.9 } }\n\
        challenge = { matches = { method = 'momentum' }, solution = { update = 'v = beta*v + g; x -= rate*v' } }";
    let warnings = |text: &str| read("test", text, Path::new(""), Depth::Open).faults.len();
    assert_eq!([warnings(text), warnings(&text.replace("beta*v", "0.9*v"))], [0, 1]);
}

#[test]
fn a_compared_run_shows_the_path_to_match_but_not_its_rule() {
    let cell = "descent = { function = 'x^2', start = { x = 1 }, rate = 0.1, update = 'x -= rate*g' }\n\
        compare = [{ label = 'target', method = 'momentum' }]\n[cell.challenge]\nmatches = { method = 'momentum' }\n\
        solution = { update = 'v = 0.9*v + g; x -= rate*v' }";
    let mut learner = Learner::at(cell);
    learner.resize(160, 60).types("  \ti").never_sees("velocity").types("e").never_sees("velocity").types("␛g");
    learner.never_sees("velocity").types("␛w").sees("hidden until").types("\t");
    learner.edits("update", "v = 0.9*v + g; x -= rate*v").sees("Solved").types("\t").sees("velocity");
}

#[test]
fn the_passes_go_one_value_at_a_time_and_take_guesses() {
    let mut learner = Learner::at(&format!("{FIT}passes = true\n{LINE}"));
    learner.sees("Forward pass, for row 1").types("\t").sees("for row 2").sees("Next: prediction");
    learner.types(" ").sees("prediction = w·x + b = 0 × 1 + 0 = 0").types("4.5⏎").sees("Right.").sees("Backward pass");
    learner.types("g3⏎").sees("Check the sign").sees("∂loss/∂prediction = prediction − target = -3");
    learner.types("f").sees("this row's share").types(" ").sees("step 1").types("d").sees("Forward pass");
}
