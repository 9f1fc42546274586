//! Changing settings: in the editor, with the mouse, and within a kiosk's limits.

use downhill::notation::Theme;
use downhill::notebook::Key;
use ratatui::style::Modifier;

use super::{Learner, PARABOLA};

const NETWORK: &str = "descent = { data = 'd', define = { h = 'tanh(W @ [x, 1])' }, model = 'v @ h', target = 'y', \
    constants = { width = 8 }, start = { W = 'normal(0, 1, [width, 2])', v = 'zeros([width])' }, rate = 0.1 }\n\
    [data.d]\ncolumns = { x = [0, 1, 2, 3], y = [1, 3, 5, 7] }";
/// The rows lie on y = 1 + 2x.
const LINE: &str = "text = 'Fit it.'\n\
    descent = { data = 'd', model = 'b + w*x', target = 'y', start = { b = 0, w = 0 }, rate = 0.1, steps = 0 }\n\
    [data.d]\ncolumns = { x = [0, 1, 2, 3], y = [1, 3, 5, 7] }";

impl Learner {
    /// The column and row of each of these characters in the charts, below their legends.
    fn places_of(&mut self, symbol: char) -> Vec<(u16, u16)> {
        let screen = self.screen();
        let rows = (0..).zip(screen.lines()).filter(|(_, row)| row.contains(['│', '┤']));
        rows.flat_map(|(y, row)| (0..).zip(row.chars()).filter(|(_, c)| *c == symbol).map(move |(x, _)| (x, y)))
            .collect()
    }

    fn clicks(&mut self, place: (u16, u16)) -> &mut Self {
        self.0.click(place.into(), Theme::PLAIN);
        self
    }

    fn cost(&mut self) -> f64 {
        let screen = self.screen();
        let status = screen.lines().find(|row| row.starts_with("┃ step ") && row.contains("cost ")).unwrap();
        status.split("cost ").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap()
    }
}

#[test]
fn arrows_nudge_a_number_while_the_charts_and_the_note_stay_in_view() {
    let mut learner = Learner::at(&format!("{PARABOLA}note = [{{ step = 1, text = 'Read me.' }}]"));
    // One step at rate 0.15 keeps 0.7 of x.
    learner.types(" e→→").sees("rate 0.15").sees("x 0.7").sees("Read me.").sees("Cost by step").sees("was 0.1");
    learner.types("↓↓←").sees("start x    0.9").types("⏎").never_sees("Settings").sees("= 0.63");
}

#[test]
fn a_word_that_cannot_be_used_is_explained_and_the_next_press_goes_past_it() {
    let mut learner = Learner::at(LINE);
    learner.chooses("loss").types("→").sees("absolute").types("→").sees("0 or 1").types("→→").sees("squared");
}

#[test]
fn a_built_in_rule_is_edited_from_its_text_a_line_at_a_time() {
    let mut learner = Learner::at(&PARABOLA.replace("steps", "method = 'momentum', steps"));
    learner.types(" ").chooses("update").types("⏎").sees("velocity = 0.9*velocity + g  ").types("⏎");
    assert!(learner.0.record().cells["one"].state.changes.is_empty());
    // The first line gets twice the slope, so x goes to 1 − 0.1 × 4, and a new last line halves that.
    learner.chooses("update").types("⏎↑").press(Key::End);
    learner.types("*2↓").press(Key::End);
    learner.types("; x = x/2⏎").sees("= 0.3");
}

#[test]
fn a_fault_in_a_rule_is_underlined_on_its_own_line() {
    let mut learner = Learner::at(PARABOLA);
    learner.chooses("update").0.paste("v = g\r\nx = x - raet*v");
    let buffer = learner.types("⏎").sees("did you mean `rate`?").buffer();
    let underlined = buffer.content.iter().filter(|cell| cell.modifier.contains(Modifier::UNDERLINED));
    assert_eq!(underlined.map(|cell| cell.symbol()).collect::<String>(), "raet");
}

#[test]
fn the_loss_takes_a_formula_and_a_constant_can_be_added() {
    // The errors are 1, 3, 5 and 7.
    let mut learner = Learner::at(LINE);
    learner.edits("constants", "k = 3").edits("loss", "k * abs(prediction - target)").sees("cost 12 ");
}

#[test]
fn a_networks_definitions_and_width_can_be_edited() {
    let mut learner = Learner::at(NETWORK);
    learner.types(" ").chooses("constants.width").types("→⏎").sees("W 9×2");
    learner.edits("define.h", "relu(W @ [x, 1])").types("s").sees("h = relu(W @ [x, 1])");
}

#[test]
fn a_long_start_is_saved_listed_by_its_shape_and_replaced_whole() {
    let mut learner = Learner::at(&NETWORK.replace("width = 8", "width = 60"));
    let cost = learner.types("5 ").cost();
    assert_eq!(learner.types("x").reopened().sees("step 0 ").cost(), cost);
    learner.chooses("start.W").sees("60×2 numbers").types("zeros([60, 2])⏎").sees("cost 10.5 ");
}

#[test]
fn a_click_sets_the_start_only_while_it_is_being_moved() {
    let mut learner =
        Learner::at("descent = { function = '(x - 1)^2 + (y + 2)^2', start = { x = 4, y = 1 }, rate = 0.1 }");
    let minimum = learner.places_of('★')[0];
    assert!(!learner.0.wants_mouse() && learner.clicks(minimum).cost() == 18.0);
    assert!(learner.types("v").0.wants_mouse() && learner.clicks(minimum).cost() < 0.1);
    // The map has held still, so the start now covers the minimum.
    assert!(learner.places_of('●').contains(&minimum));
    assert!(!learner.types("⏎").0.wants_mouse());
}

#[test]
fn with_no_steps_a_line_is_fitted_by_dragging_its_ends() {
    let mut learner = Learner::at(LINE);
    let mut rows = learner.sees("v move by hand").never_sees("finished").types("v").sees("Fit it.").places_of('•');
    rows.sort();
    assert!(learner.cost() == 10.5 && learner.clicks(rows[3]).clicks(rows[0]).cost() < 0.1, "{}", learner.screen());
}

#[test]
fn a_kiosk_counts_numbers_and_allows_a_few_times_the_lessons_own() {
    // The lesson has 300 numbers in its parameters.
    let mut learner = Learner::at(&NETWORK.replace("width = 8", "width = 100"));
    learner.0.setup.kiosk = true;
    let mut learner = learner.reopened();
    learner.edits("constants.width", "401").sees("1,200 numbers in the parameters");
    learner.types("␛").edits("constants.width", "400").types(" ").sees("W 400×2").types("xr");
    learner.edits("constants", "big = zeros([300])").sees("200 numbers in the constants").types("␛");
    learner
        .edits("update", "m = m + zeros([70, 70]); theta -= rate*g*mean(m)")
        .sees("4,800 numbers in the rule's memory");
    learner.types("␛").edits("update", &"theta -= rate*g;".repeat(22)).sees("21 lines in the rule");
    learner.types("␛").edits("update", &format!("theta -= g{}", "*1".repeat(500))).sees("1,000 characters in the rule");
}
