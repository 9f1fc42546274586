//! The notebook, driven by keys and read from its screen, with no terminal in between.

mod advice;
mod course;
mod editing;
mod exercises;
mod questions;
mod screen;

use std::path::Path;
use std::time::Duration;

use downhill::lesson::{Depth, Lesson, read};
use downhill::notation::{Charset, Theme};
use downhill::notebook::{Effect, Key, Notebook, Position, Setup};
use downhill::progress::{Judge, LessonRecord, Outcome, Tally};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use ratatui::backend::TestBackend;
use ratatui::buffer::{Buffer, Cell};

/// The notebook, and the text of its lesson.
struct Learner(Notebook, String);

impl Learner {
    fn of(lesson: Lesson, position: Position, charset: Charset) -> Self {
        Self(
            Notebook::new(
                lesson,
                position,
                LessonRecord::default(),
                Setup { columns: 80, rows: 24, charset, kiosk: false, seed: 7 },
            ),
            String::new(),
        )
    }

    fn at(cells: &str) -> Self {
        let text = format!("title = 'Test'\n[[cell]]\nid = 'one'\n{cells}");
        let lesson = read("test", &text, Path::new(""), Depth::Open).opened().unwrap();
        Self(Self::of(lesson, Position::default(), Charset::Unicode).0, text)
    }

    fn reopened_lesson(&self) -> Lesson {
        read("test", &self.1, Path::new(""), Depth::Open).opened().unwrap()
    }

    /// The same learner, back on another day.
    fn reopened(&self) -> Self {
        let mut again =
            Notebook::new(self.reopened_lesson(), Position::default(), self.0.record().clone(), self.0.setup);
        while again.is_busy() {
            again.work();
        }
        Self(again, self.1.clone())
    }

    fn resize(&mut self, columns: usize, rows: usize) -> &mut Self {
        (self.0.setup.columns, self.0.setup.rows) = (columns, rows);
        self
    }

    fn press(&mut self, key: Key) -> Option<Effect> {
        let effect = self.0.key(key);
        while self.0.is_busy() {
            self.0.work();
        }
        effect
    }

    /// Arrows stand for their keys, `⏎` for Enter and `␛` for Esc.
    fn types(&mut self, keys: &str) -> &mut Self {
        for character in keys.chars() {
            self.press(key(character));
        }
        self
    }

    /// Presses ↓ as far as the cell of this number.
    fn goes_to(&mut self, cell: usize) -> &mut Self {
        while !self.screen().contains(&format!("cell {cell} of")) {
            self.press(Key::Down);
        }
        self
    }

    fn buffer(&self) -> Buffer {
        let backend = TestBackend::new(self.0.setup.columns as u16, self.0.setup.rows as u16);
        ratatui::Terminal::new(backend)
            .unwrap()
            .draw(|frame| self.0.render(frame, Theme::PLAIN))
            .unwrap()
            .buffer
            .clone()
    }

    fn screen(&mut self) -> String {
        let Setup { columns, charset, .. } = self.0.setup;
        let row = |cells: &[Cell]| cells.iter().map(Cell::symbol).collect::<String>().trim_end().to_owned();
        let text = self.buffer().content.chunks(columns.max(1)).map(row).collect::<Vec<_>>().join("\n");
        assert!(!text.contains("NaN") && (charset == Charset::Unicode || text.is_ascii()), "{text}");
        text
    }

    #[track_caller]
    fn never_sees(&mut self, text: &str) -> &mut Self {
        let screen = self.screen();
        assert!(!screen.contains(text), "{text:?} in\n{screen}");
        self
    }

    #[track_caller]
    fn sees(&mut self, text: &str) -> &mut Self {
        let screen = self.screen();
        assert!(screen.contains(text), "no {text:?} in\n{screen}");
        self
    }

    fn tally(&self) -> Tally {
        Tally::new(&Judge::of_lesson(self.0.lesson()), self.0.record())
    }

    /// Sets one setting through the editor.
    fn edits(&mut self, key: &str, value: &str) -> &mut Self {
        self.chooses(key).types(value).types("⏎")
    }

    /// Opens the editor, and goes down to a setting.
    fn chooses(&mut self, key: &str) -> &mut Self {
        let row = format!("{} {}  ", self.0.setup.charset.pick("▸", ">"), key.replacen('.', " ", 1));
        self.types("e");
        assert!((0..40).any(|_| self.screen().contains(&row) || self.press(Key::Down).is_some()), "no row for {key}");
        self
    }
}

fn key(character: char) -> Key {
    match character {
        '←' => Key::Left,
        '→' => Key::Right,
        '↑' => Key::Up,
        '↓' => Key::Down,
        '⏎' => Key::Enter,
        '␛' => Key::Esc,
        '\t' => Key::Tab,
        other => Key::Char(other),
    }
}

const PARABOLA: &str = "text = 'Walk.'\ndescent = { function = 'x^2', start = { x = 1 }, rate = 0.1, steps = 30 }\n";
const CHALLENGE: &str =
    "challenge = { goal = 'cost < 1e-9', hints = ['Too slow.', 'Bolder.'], solution = { rate = 0.5 } }\n";
const TOUR: &str = "text = 'A line through $y$ against $x$.'\n\
    descent = { data = 'd', model = 'b + w*x', target = 'y', start = { b = 0, w = 0 }, rate = 0.1, steps = 20 }\n\
    compare = [{ label = 'one row', batch = 1, order = 'cycle' }]\n\
    [[cell]]\nid = 'ask'\ntext = 'Think.'\nquiz = { question = 'Which?', choices = [{ text = 'This', why = 'It is not.' }, { text = 'That', correct = true }] }\n\
    [[cell]]\nid = 'count'\nquiz = { question = 'How far?', answer = 0.64, within = 0.005, why = 'Twice 0.8.' }\n\
    [data.d]\ncolumns = { x = [0, 1, 2, 3], y = [1, 3, 4, 7] }";

#[test]
fn screens_look_as_they_should_in_both_character_sets() {
    let screens = [
        ("descent", "5 "),
        ("editor", "e1/"),
        ("ladder", "l"),
        ("table", "5 t"),
        ("guess", "g0.4"),
        ("inspector", "5 i"),
        ("help", "?"),
        ("quiz", "↓1"),
    ];
    for (charset, set) in [(Charset::Unicode, "unicode"), (Charset::Ascii, "ascii")] {
        let shown = screens.map(|(name, keys)| {
            let mut learner = Learner::at(TOUR);
            learner.0.setup.charset = charset;
            format!("=== {name}\n{}\n", learner.types(keys).screen())
        });
        insta::assert_snapshot!(set, shown.concat());
    }
}

#[test]
fn counts_home_and_end_move_exactly_and_going_back_restores_the_screen() {
    let mut learner = Learner::at(PARABOLA);
    let third = learner.types("   ").sees("= 0.512").screen();
    learner.types("25 ").sees("step 28 ").types("f").sees("finished").types(" ").sees("step 30 ").sees("↓ goes on");
    assert_eq!(learner.types("27←").screen(), third);
    learner.types("s").sees("step 0 ");
}

#[test]
fn a_change_runs_again_to_the_same_step_even_past_a_failure() {
    let mut learner = Learner::at(PARABOLA);
    learner.types("2 +").sees("step 2 ").sees("= 0.16").sees("was 0.1").types("r").sees("= 0.64");
    learner.types("f").edits("rate", "1e20").sees("diverged").types("r").sees("step 30 ");
}

#[test]
fn a_bad_edit_is_explained_in_place_and_changes_nothing() {
    let mut learner = Learner::at(PARABOLA);
    learner.types(" ").edits("function", "sine(x)").sees("did you mean `sin`?").types("␛").sees("= 0.8");
    learner.edits("function", "x^2 + 2*y^2").sees("= 0.6");
}

#[test]
fn notes_follow_the_step_and_the_settings() {
    let notes = "note = [{ step = 2, text = 'Own.' }, { step = 1, when = { rate = 0.3 }, text = 'Bold.' }]";
    Learner::at(&format!("{PARABOLA}{notes}"))
        .types(" ")
        .sees("Walk.")
        .types(" ")
        .sees("Own.")
        .types("+")
        .sees("Bold.")
        .types("+")
        .sees("Walk.");
}

#[test]
fn predict_opens_a_field_that_can_be_answered_skipped_or_left() {
    let mut learner = Learner::at(&PARABOLA.replace("steps = 30", "predict = 3"));
    learner.sees("Your guess").types("1.2⏎").sees("step 1 ").sees("going with the slope");
    learner.types("0.8 - 0.1*1.6⏎").sees("step 2 ").sees("Right");
    learner.types(" ").sees("Your guess");
    assert_eq!(learner.press(Key::Char('q')), Some(Effect::Quit));
    assert!(!learner.types(" ").sees("step 3 ").screen().contains("Your guess"));
}

#[test]
fn the_start_moves_by_arrows_or_to_the_current_point() {
    let mut learner = Learner::at(PARABOLA);
    learner.types("2 x").sees("step 0 ").sees("x 0.64");
    learner.types("rv←←⏎").sees("x 0.8");
}

#[test]
fn the_ladder_marks_the_best_rate_and_can_adopt_it() {
    let mut learner = Learner::at(PARABOLA);
    let screen = learner.types("l").screen();
    assert!(screen.lines().any(|line| line.contains(" 0.3 ") && line.ends_with("best")), "{screen}");
    learner.types("↓⏎").sees("rate 0.3");
}

#[test]
fn a_challenge_locks_other_settings_and_offers_its_solution_after_the_last_hint() {
    let mut learner = Learner::at(&format!("{PARABOLA}{CHALLENGE}"));
    learner.sees("30 steps left").types("v").sees("only the rate").types("fu").sees("Not met");
    learner
        .types("h")
        .sees("Too slow.")
        .types("h")
        .sees("Bolder.")
        .types("h")
        .sees("rate 0.5")
        .types("u")
        .sees("Met, solution shown");
    learner.types("h").sees("Too slow.");
}

#[test]
fn a_quiz_explains_a_wrong_answer_and_a_reset_keeps_the_first_attempt() {
    let mut learner = Learner::at(TOUR);
    learner.types("↓1").sees("It is not.").types("r2").sees("Right.");
    learner.types("↓0.7⏎").sees("Not quite").types("0,645⏎").sees("Twice 0.8.");
    assert_eq!(learner.tally().solved, 2);
    assert_eq!(learner.0.record().cells["ask"].history.attempts[0].answer, ["This"]);
}

#[test]
fn each_way_through_an_exercise_has_its_outcome_and_asking_again_never_improves_it() {
    use Outcome::{RightFirstTime, Shown, SolvedLater, Tried};
    let choice = "quiz = { question = 'Which?', choices = [{ text = 'This' }, { text = 'That', correct = true }] }";
    let number = "quiz = { question = 'How far?', answer = 0.64 }";
    // With rate 0.3, x is 0.4^30 at the end, and the cost is 1e-24. With 0.03 it is 0.02.
    let challenge = &format!("{PARABOLA}{CHALLENGE}");
    let cases = [
        (choice, "2", RightFirstTime),
        (choice, "21r1h", RightFirstTime),
        (choice, "1", Tried),
        (choice, "1r2", SolvedLater),
        (choice, "1h2", Shown),
        (choice, "1hr2r2", Shown),
        (number, "0.8*0.8⏎", RightFirstTime),
        (number, "1⏎hr0.64⏎", Shown),
        (challenge, "f+", RightFirstTime),
        (challenge, "f+hhhu", RightFirstTime),
        (challenge, "fh", Tried),
        (challenge, "f-", Tried),
        (challenge, "f-r+", SolvedLater),
        (challenge, "hhf+", SolvedLater),
        (challenge, "hhhuf", Shown),
        (challenge, "hhhrrf+", Shown),
    ];
    for (cell, keys, outcome) in cases {
        let mut learner = Learner::at(cell);
        let screen = learner.types(keys).screen();
        assert_eq!(learner.tally().outcomes["one"], outcome, "{keys} on {cell}");
        assert!(outcome.is_solved() || !(screen.contains("Right.") || screen.contains("Solved")), "{screen}");
    }
}

#[test]
fn a_long_hold_is_judged_between_keys_and_on_every_held_step() {
    // x is 0.5^step in the first run. In the second it swings from 1 to -1 and back, and ends on 1.
    for (rate, goal, verdict) in [(0.25, "x >= 0", "✓ Solved"), (1.0, "x >= 0 or step > 1", "✗ Not met")] {
        let mut learner = Learner::at(&format!(
            "descent = {{ data = 'd', function = 'x^2 + 0*sin(x*y)', start = {{ x = 1 }}, rate = {rate}, steps = 1500 }}\n\
             challenge = {{ goal = '{goal}', hold = 1500, solution = {{ rate = 0.5 }} }}\n\
             [data.d]\nrows = 1000\ngenerate = {{ y = 'row' }}"
        ));
        learner.0.key(Key::End);
        while !learner.screen().contains("step 1500 ") {
            (0..5).for_each(|_| learner.0.work());
        }
        if verdict == "✓ Solved" {
            learner.sees("Checking").0.key(Key::Char('t'));
            assert!(learner.sees("Checking").0.is_busy());
        }
        learner.types("t").sees(verdict);
    }
}

#[test]
fn a_cell_that_is_left_keeps_neither_its_runs_nor_its_cost() {
    let mut learner = Learner::at(&format!("{PARABOLA}[[cell]]\n{}", PARABOLA.replace("x^2", "2*x^2")));
    learner.types("↓f+t").screen();
    let cost = std::sync::Arc::downgrade(&learner.0.lesson().cells[1].descent().unwrap().runs[0].settings.objective);
    assert!(cost.upgrade().is_some());
    learner.types("↑").sees("cell 1");
    assert!(cost.upgrade().is_none());
}

#[test]
fn on_an_axis_of_rows_compared_runs_read_equally_many() {
    let mut learner = Learner::at(&TOUR.replace("steps = 20", "axis = 'rows'"));
    learner.types("3 ").sees("step 3 of").types("\t").sees("step 12 of").types("f").sees("step 100 of");
}

#[test]
fn play_keeps_time_and_stops_at_the_end() {
    let mut learner = Learner::at(PARABOLA);
    learner.types("p").0.tick(Duration::from_secs(1));
    learner.sees("step 8 ").types(">>>").0.tick(Duration::from_secs(1));
    assert_eq!(learner.sees("step 30 ").0.next_tick(), None);
}

#[test]
fn any_key_stops_long_work() {
    let mut learner = Learner::at(&PARABOLA.replace("30", "1_000_000_000"));
    learner.0.key(Key::End);
    learner.sees("Any key stops").types(" ").sees("Stopped");
    assert!(!learner.0.is_busy());
}

#[test]
fn a_kiosk_writes_no_file_never_suspends_and_caps_the_steps() {
    let mut learner = Learner::at(PARABOLA);
    learner.0.setup.kiosk = true;
    learner.0.reload(
        read("test", &format!("title = 'Test'\n[[cell]]\n{PARABOLA}"), Path::new(""), Depth::Open).opened().unwrap(),
    );
    assert_eq!(learner.press(Key::Ctrl('z')), None);
    learner.types("w").sees("cannot be written").edits("steps", "1e9").sees("10,000,000 steps");
    // 404 characters, in 604 bytes.
    learner.types("␛").edits("function", &format!("x^2 {}", "·1".repeat(200))).types(" ").sees("= 0.8");
    learner.edits("function", &format!("x^2 {}", "*1".repeat(260))).sees("characters of formulas");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_keys_at_any_terminal_size_panic_or_overflow_the_screen(
        lesson in prop::sample::select(vec![TOUR.to_owned(), format!("{PARABOLA}{CHALLENGE}"), PARABOLA.replace("steps = 30", "predict = 2"), format!("{PARABOLA}quiz = {{ question = 'Why?', answer = 1 }}"), TOUR.replacen("[[cell]]\nid = 'ask'\ntext = 'Think.'\n", "", 1), PARABOLA.replace("30", "0")]),
        moves in prop::collection::vec(("[ ←→↑↓⏎␛\t0-9fspghulevxrwcztamin/;?+,.θ-]{1,4}", prop_oneof![0..45_usize, 38..130_usize], 0..50_usize), 12),
    ) {
        let mut learner = Learner::at(&lesson);
        for (keys, columns, rows) in moves {
            learner.resize(columns, rows).0.click((30, 9).into(), Theme::PLAIN);
            learner.types(&keys).screen();
        }
    }
}
