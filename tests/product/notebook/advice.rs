//! Advice in the notebook.

use super::Learner;

/// Its curvature is 40, so rates below 0.05 are stable, and 0.025 lands on the bottom.
const TOO_BOLD: &str = "descent = { function = '20*x^2', start = { x = 1 }, rate = 0.3, steps = 20 }\n";

#[test]
fn one_key_follows_the_advice_and_the_old_run_stays_drawn() {
    let mut learner = Learner::at(TOO_BOLD);
    learner.types("  ").sees("Diverging").never_sees("follow advice");
    learner.types("i").sees("Rates below 0.05 are stable").sees("Advice: At rate 0.01, this ends at");
    learner.types("if").sees("y follow advice");
    learner.types("y").sees("At the minimum").sees("rate 0.01").sees("was 0.3");
    learner.types("y").sees("There is no advice");
}

#[test]
fn a_challenge_keeps_limits_and_advice_until_the_first_hint() {
    let challenge = "challenge = { goal = 'cost < 1e-30', hints = ['Think.'], solution = { rate = 0.025 } }";
    let mut learner = Learner::at(&format!("{TOO_BOLD}{challenge}"));
    learner.resize(160, 48).types("fi").sees("Diverging").never_sees("Rates below").never_sees("Advice:");
    learner.types("y").sees("wait until you solve").sees("rate 0.3");
    learner.types("h").sees("Rates below 0.05").sees("Advice: At rate");
}

#[test]
fn in_a_challenge_advice_changes_only_what_may_be_adjusted() {
    let challenge = "challenge = { goal = 'cost < 1e-3', hints = ['Think.'], solution = { method = 'backtracking' } }";
    let mut learner = Learner::at(&format!("{TOO_BOLD}{challenge}"));
    learner.types("fhi").sees("Advice: With the method").never_sees("at rate");
}

#[test]
fn a_hidden_diagnosis_gives_no_advice() {
    let mut learner = Learner::at(&TOO_BOLD.replace("steps = 20", "steps = 20, hide = ['diagnosis']"));
    learner.types("fi").never_sees("dvice").types("iy").never_sees("rate 0.01");
}

#[test]
fn a_hidden_diagnosis_is_left_to_the_learner_only_where_something_is_asked() {
    let hidden = TOO_BOLD.replace("steps = 20", "steps = 20, hide = ['diagnosis']");
    Learner::at(&hidden).types("f").never_sees("yours to make").never_sees("Diverging").types("y").never_sees("yours");
    let challenge = "challenge = { goal = 'cost < 1e-30', hints = ['Think.'], solution = { rate = 0.025 } }";
    Learner::at(&format!("{hidden}{challenge}")).types("f").sees("yours to make");
}
