use super::*;
use crate::formula::calculate;
use crate::tutor::fixtures::{CLOUD, HOMES, METHODS, STUDY, VOTES, function, run};

const BOWL: &str = "function = '3*x^2 + x'; start = { x = 2 }";

fn texts(lines: &[Line]) -> Vec<String> {
    lines.iter().map(Line::text).collect()
}

fn shown(keys: &str, step: u64) -> String {
    texts(&arithmetic(&run(keys, step), 3, 78, Charset::Unicode)).join("\n")
}

#[track_caller]
fn assert_shows(keys: &str, step: u64, parts: &[&str]) {
    let shown = shown(keys, step);
    assert!(parts.iter().all(|part| shown.contains(part)), "{shown}");
}

#[test]
fn a_step_shows_the_slope_as_a_formula_its_value_and_the_update() {
    assert_shows(&format!("{BOWL}; rate = 0.05"), 1, &["slope = 6x + 1 = 6 × 2 + 1 = 13", "x ← 2 − 0.05 × 13 = 1.35"]);
}

#[test]
fn the_start_shows_the_cost_and_the_rule_but_not_the_next_value() {
    assert_eq!(shown(&format!("{BOWL}; rate = 0.05"), 0), "cost = 3·x² + x\nslope = 6x + 1\nx ← x − rate × slope");
}

#[test]
fn a_stochastic_step_shows_its_row_its_prediction_and_its_error() {
    let keys = format!("{STUDY}; rate = 0.1; batch = 1; order = 'cycle'");
    assert_shows(
        &keys,
        2,
        &["row 2: hours = 2, prediction 3.3, error = 3.3 − 4 = -0.7", "w ← 1.1 − 0.1 × (-1.4) = 1.24"],
    );
}

#[test]
fn each_method_shows_its_own_working() {
    let cases: [(&str, u64, &[&str]); 8] = [
        ("rate = 0.05; method = 'momentum'", 2, &["velocity ← 0.9 × 13 + 9.1 = 20.8", "1.35 − 0.05 × 20.8 = 0.31"]),
        ("rate = 0.05; method = 'nesterov'", 1, &["(13 + 0.9 × 13) = 0.765"]),
        ("rate = 1; method = 'adagrad'", 2, &["squares ← 169 + 7² = 218", "7/(√(218) + 1e-10)"]),
        ("rate = 0.1; method = 'adam'", 1, &["0.1 × 13 = 1.3", "1.3/(1 − 0.9^1) = 13", "= 169", "= 1.9"]),
        ("rate = 1; method = 'newton'", 1, &["curvature = 6", "2 − 1 × 13/6 = -0.1667"]),
        ("rate = 0.4; method = 'double-halve'", 1, &["try x = 2 − 0.4 × 13 = -3.2", "14 → 27.52: refused", "to 0.2"]),
        ("rate = 1; method = 'backtracking'", 1, &["0.25 is kept after 2 halvings"]),
        ("rate = 0.05; bounds = { x = [1.5, 9] }", 1, &["= 1.35, held at 1.5"]),
    ];
    for (keys, step, parts) in cases {
        assert_shows(&format!("{BOWL}; {keys}"), step, parts);
    }
}

#[test]
fn a_written_rule_is_worked_from_its_own_text() {
    let clipped = format!("{BOWL}; rate = 0.5; update = \"size = abs(g)\\nx -= rate*g*min(1, 2/size)\"");
    assert_shows(&clipped, 0, &["size ← abs(g)", "x ← x − rate × g × min(1, 2/size)"]);
    assert_shows(&clipped, 1, &["size ← abs(13) = 13", "x ← 2 − 0.5 × 13 × min(1, 2/13) = 1"]);
    // The rows' errors are −1, −1 and −4, at 1, 2 and 4 hours.
    let by_hand = "error = b + w*hours - score\\nb -= rate*mean(error)\\nw -= rate*mean(error*hours)";
    let by_hand = format!("{STUDY}; rate = 0.3; update = \"{by_hand}\"");
    assert_shows(&by_hand, 1, &["error = -1, -1, -4", "b ← 1 − 0.3 ×     (-2) = 1.6", "w ← 1 − 0.3 × (-6.333) = 2.9"]);
}

#[test]
fn large_arrays_show_their_shapes_and_sizes_and_any_entry_in_full() {
    let keys = "function = 'sum(W^2)/2 + c^2'; start = { W = 'zeros([4, 4]) + 3', c = 1 }; rate = 0.5";
    assert_shows(keys, 1, &["W 4×4", "size of gradient 12", "size of step 6"]);
    assert_eq!(texts(&step_in_full(&run(keys, 1), 6..7)), ["g_W[1,2] = 3", "W[1,2] ← 3 − 0.5 × 3 = 1.5"]);
}

#[test]
fn parameters_have_the_proses_symbols_and_their_sums_line_up() {
    let keys = "function = 'theta0^2 + 10*theta1^2'; start = { theta0 = 1, theta1 = -2.5 }; rate = 0.01";
    assert_shows(keys, 1, &["θ₀ ←    1 − 0.01 ×     2 = 0.98\n", "θ₁ ← -2.5 − 0.01 × (-50) = -2"]);
}

#[test]
fn a_prompt_keeps_every_part_of_the_rule_that_matters() {
    let asked =
        texts(&prompt(&run(&format!("{BOWL}; rate = 1; method = 'adagrad'; epsilon = 1"), 0), 3, 78, Charset::Unicode));
    assert!(asked.concat().contains("slope/(√(squares) + 1)"), "{asked:?}");
}

#[test]
fn a_step_that_cancels_to_a_crumb_keeps_its_numbers_short() {
    let keys = "function = '(x - 1e-13)^2'; start = { x = 3 }; rate = 0.5";
    assert_shows(keys, 1, &["x ← 3 − 0.5 × 6 ≈ 9.992e-14"]);
}

#[test]
fn another_method_on_many_parameters_states_its_rule() {
    let keys = "function = 'a^2 + 2b^2 + 3c^2 + 4d^2'; start = { a = 1, b = 1, c = 1, d = 1 }; rate = 1";
    assert_shows(&format!("{keys}; method = 'newton'"), 1, &["θ ← θ − rate × H⁻¹g", "b ← 1 − 1 × 1 = 0  and 2 more"]);
}

#[test]
fn a_standardized_column_does_not_pass_for_the_raw_one() {
    let keys = format!("{STUDY}; rate = 0.1; standardize = true; batch = 1; order = 'cycle'");
    assert_shows(&keys, 0, &["w·z(hours) − score", "error·z(hours)"]);
    assert_shows(&keys, 1, &["row 1: z(hours) = -1."]);
}

#[test]
fn a_step_that_is_mostly_rounding_says_so() {
    assert_shows(&format!("{BOWL}; rate = 1e-15"), 1, &["x ← 2 − 1e-15 × 13 = 2 (too small to show)"]);
}

#[test]
fn a_tiny_step_gets_the_digits_to_show_it() {
    assert_shows(&format!("{BOWL}; rate = 1e-9"), 1, &["2 − 1e-9 × 13 = 1.999999987"]);
}

fn varied() -> impl Iterator<Item = String> {
    let problems = [
        function("x^4 - 3*x + sin(x)", &[-1.7]),
        function("(x - 1000)^2 + exp(y) - y*x/900", &[1000.5, 0.3]),
        STUDY.to_owned(),
        format!("{HOMES}; standardize = true; penalty = 'w^2/7'"),
        format!("{VOTES}; target = 'vote'; bounds = {{ w = [0, 0.1] }}"),
        "function = '勾配降下法の長い長い名前^2 + b^2 + c^2 + d^2'; start = { '勾配降下法の長い長い名前' = 1, b = 2, c = 3, d = 4 }".to_owned(),
    ];
    let batched = ["batch = 1", "batch = 3; loss = 'absolute'", "batch = 50; method = 'adam'"]
        .map(|more| format!("{CLOUD}; {more}"));
    let whole =
        problems.into_iter().flat_map(|problem| METHODS.map(|method| format!("{problem}; method = '{method}'")));
    whole.chain(batched).map(|keys| format!("{keys}; rate = 0.037"))
}

#[test]
fn every_sum_adds_up_to_the_digits_shown() {
    let mut checked = 0;
    for keys in varied() {
        for line in texts(&arithmetic(&run(&keys, 9), 8, 150, Charset::Ascii)) {
            // The spaces that line numbers up lie beside a sign, and those between two clauses do not.
            let mut line = line;
            for sign in ["<-", "-", "+", "*", "="] {
                while line.contains(&format!(" {sign}  ")) {
                    line = line.replace(&format!(" {sign}  "), &format!(" {sign} "));
                }
            }
            let sides: Vec<&str> = line.split("  ").flat_map(|clause| clause.split([',', '=']).chain([""])).collect();
            for pair in sides.windows(2) {
                let sum = pair[0].rsplit("<-").next().unwrap();
                let (Ok(value), Ok(result)) = (calculate(sum), pair[1].trim().parse::<f64>()) else { continue };
                if sum.trim().parse::<f64>().is_err() {
                    assert!((value - result).abs() <= 1.01e-3 * result.abs(), "{line}");
                    checked += 1;
                }
            }
        }
    }
    assert!(checked > 150, "{checked}");
}

#[test]
fn lines_keep_to_their_room_and_are_never_missing() {
    for keys in varied() {
        for run in [run(&keys, 0), run(&keys, 5)] {
            for (rows, columns, charset) in
                [(3, 78, Charset::Ascii), (2, 38, Charset::Unicode), (1, 5, Charset::Ascii), (0, 0, Charset::Unicode)]
            {
                for lines in [arithmetic(&run, rows, columns, charset), prompt(&run, rows, columns, charset)] {
                    assert!(lines.len() <= rows && lines.is_empty() == (rows == 0), "{keys}");
                    assert!(lines.iter().all(|line| line.width() <= columns), "{lines:?}");
                    assert!(charset == Charset::Unicode || texts(&lines).concat().is_ascii(), "{lines:?}");
                }
            }
        }
    }
}

#[test]
fn a_prompt_gives_what_the_step_needs_and_not_its_answer() {
    let asked = |keys: String, step| texts(&prompt(&run(&keys, step), 3, 78, Charset::Unicode)).join("\n");
    let momentum = asked(format!("{BOWL}; rate = 0.05; method = 'momentum'"), 1);
    assert!(
        ["x = 1.35, velocity 13", "slope = 6x + 1", "0.9 × velocity"].iter().all(|part| momentum.contains(part)),
        "{momentum}"
    );
    assert!(!momentum.contains("0.31") && !momentum.contains("20.8"), "{momentum}");
    let stochastic = asked(format!("{STUDY}; rate = 0.1; batch = 1; order = 'cycle'"), 1);
    assert!(stochastic.contains("row 2: hours = 2, score = 4") && !stochastic.contains("1.24"), "{stochastic}");
}
