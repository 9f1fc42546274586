use super::Kind::*;
use super::*;
use crate::tutor::fits;
use crate::tutor::fixtures::{CLOUD, HOMES, METHODS, STUDY, VOTES, function, run};

#[track_caller]
fn assert_says(keys: &str, kind: Kind, words: &str) -> Diagnosis {
    let diagnosis = diagnose(&run(keys, u64::MAX));
    assert!(diagnosis.kind == kind && diagnosis.text.contains(words), "{keys}: {diagnosis:?}");
    diagnosis
}

#[track_caller]
fn assert_function(formula: &str, start: &[f64], keys: &str, kind: Kind, words: &str) -> Diagnosis {
    assert_says(&format!("{}; {keys}", function(formula, start)), kind, words)
}

/// Its curvature is 8, so rates below 0.25 are stable.
const BOWL: &str = "4*(x - 2)^2 + 1";

#[test]
fn a_healthy_run_is_descending() {
    assert_function(BOWL, &[5.0], "rate = 0.05; steps = 4", Descending, "40% of the way left. Rates below 0.25");
    assert_function("1e14*(x - 1e-7)^2", &[0.0], "rate = 1e-15; steps = 5", Descending, "20%");
    assert_says(&format!("{CLOUD}; rate = 0.02; batch = 1; steps = 30"), Descending, "one row");
}

#[test]
fn a_healthy_momentum_run_may_raise_the_cost() {
    for method in ["momentum", "adam"] {
        assert_function(BOWL, &[2.5], &format!("rate = 0.05; steps = 30; method = '{method}'"), Descending, "normal");
    }
}

#[test]
fn slow_runs_are_told_apart() {
    assert_function(BOWL, &[5.0], "rate = 1e-5", Slow, "the rate is so small");
    assert_function("-1/(1 + x^2)", &[12.0], "rate = 0.5", Slow, "plateau");
    assert_function("x^2 + cos(y)", &[0.0, 0.01], "rate = 0.1; steps = 9", Slow, "saddle");
    assert_function("sqrt(x)", &[4.0], "rate = 1e-4", Slow, "rate is small");
    assert_says(&format!("{}; rate = 1e-4", HOMES.replace("floor_area", "sqrt(floor_area)")), Slow, "a narrow valley.");
    assert_function("(x - 1)^6", &[2.0], "rate = 0.05; steps = 500", Slow, "nearly flat");
    assert_function("x^2 + 400*y^2", &[3.0, 1.0], "rate = 0.001", Slow, "narrow valley");
    assert_function("(1 - x)^2 + 100*(y - x^2)^2", &[-1.2, 1.0], "rate = 0.001; steps = 1000", Slow, "narrow valley");
    assert_function(BOWL, &[5.0], "rate = '0.02/(t + 1)'", Slow, "decayed");
    assert_function(BOWL, &[5.0], "rate = 0.01; method = 'adagrad'", Slow, "AdaGrad");
}

#[test]
fn a_badly_scaled_column_is_named_and_standardizing_cures_it() {
    let diagnosis = assert_says(&format!("{HOMES}; rate = 3e-7"), Slow, "floor_area is badly scaled");
    assert!(diagnosis.text.contains("standardize"));
    assert_says(&format!("{HOMES}; rate = 0.3; standardize = true"), Minimum, "no fit of this form");
}

#[test]
fn a_run_that_tolerance_stopped_far_away_is_told_so() {
    assert_function(BOWL, &[5.0], "rate = 1e-5; tolerance = 1e-3", Slow, "still 3 away");
    assert_function(BOWL, &[5.0], "rate = 0.05; tolerance = 1e-3", Minimum, "");
}

#[test]
fn too_high_a_rate_overshoots_then_bounces_then_diverges() {
    for (rate, kind) in [(0.22, Overshooting), (0.25, Bouncing), (0.26, Diverging), (1e6, Diverging)] {
        assert_function(BOWL, &[5.0], &format!("rate = {rate}; steps = 20"), kind, "Rates below 0.25 are stable");
    }
    assert_function("sqrt(1 + x^2)", &[0.5], "rate = 2.3", Bouncing, "below about 2.");
    assert_function("x^6", &[2.0], "rate = 0.1; steps = 2", Diverging, "");
    assert_function("abs(x - 1)", &[4.0], "rate = 0.7", Bouncing, "corner");
}

#[test]
fn the_stable_rate_is_quoted_for_plain_descent_on_all_rows_only() {
    let stochastic = assert_says(&format!("{CLOUD}; rate = 2; batch = 1"), Diverging, "");
    let momentum = assert_function(BOWL, &[5.0], "rate = 0.6; method = 'momentum'", Diverging, "");
    assert!(!stochastic.text.contains("below") && !momentum.text.contains("below"));
    // Momentum is stable up to 2 × 1.9/8.
    assert_function(BOWL, &[5.0], "rate = 0.4; method = 'momentum'; steps = 400", Minimum, "");
}

#[test]
fn batches_end_on_a_noise_floor() {
    for keys in
        ["batch = 1", "batch = 8; method = 'adam'", "batch = 1; loss = 'absolute'", "batch = 60; order = 'cycle'"]
    {
        assert_says(&format!("{CLOUD}; rate = 0.1; steps = 2000; {keys}"), Noisy, "a rise in cost is normal");
    }
}

#[test]
fn batches_that_wobble_far_above_the_bottom_are_not_on_their_noise_floor() {
    assert_says(&format!("{HOMES}; rate = 1e-8; batch = 1; steps = 2000"), Slow, "badly scaled");
}

#[test]
fn a_summed_batch_is_judged_by_its_own_share_of_the_gradient() {
    for (steps, kind) in [(30, Descending), (3000, Noisy)] {
        let judged = |reduce| {
            diagnose(&run(&format!("{CLOUD}; rate = 0.02; batch = 1; steps = {steps}; reduce = '{reduce}'"), steps))
                .kind
        };
        assert_eq!([judged("sum"), judged("mean")], [kind; 2]);
    }
}

#[test]
fn only_a_convex_cost_has_the_minimum() {
    assert_function(BOWL, &[5.0], "rate = 0.2; steps = 5000", Minimum, "need not be 0");
    assert_function("exp(x) - 2*x", &[3.0], "rate = 0.1; steps = 500", Minimum, "");
    assert_function("max(0, 2 - x)", &[0.0], "rate = 0.3", Minimum, "");
    assert_says(&format!("{VOTES}; target = 'vote'; rate = 1; method = 'newton'"), Minimum, "");
    assert_function("cos(3*x) + x^2/10", &[2.5], "rate = 0.05", LocalMinimum, "");
}

#[test]
fn level_ground_that_is_no_minimum_is_named() {
    assert_function("2*x^2 - y^2", &[1.0, 0.0], "rate = 0.1", Saddle, "");
    assert_function("x^2 - y^4", &[0.0, 0.0], "rate = 0.1; steps = 0", Saddle, "");
    assert_function("cos(x)", &[0.0], "rate = 0.1", Maximum, "");
    assert_function("-x^6", &[0.0], "rate = 0.1", Maximum, "");
    assert_function("x^5", &[0.0], "rate = 0.1", Flat, "one side");
    assert_function("min(x^2, 1)", &[3.0], "rate = 0.1", Flat, "");
}

#[test]
fn newtons_method_climbs_to_a_maximum() {
    assert_function("sin(x)", &[1.0], "rate = 0.3; steps = 3; method = 'newton'", Maximum, "Heading for");
    assert_function("sin(x)", &[1.0], "rate = 1; steps = 9; method = 'newton'", Maximum, "Newton");
}

#[test]
fn a_bound_that_blocks_the_way_down_is_named() {
    assert_function(
        "(x + 1)^2 + (y - x)^2",
        &[3.0, 1.0],
        "rate = 0.1; bounds = { x = [0, 9] }",
        Boundary,
        "x is held at 0",
    );
}

#[test]
fn a_cost_that_keeps_falling_has_no_minimum_in_sight() {
    assert_function("1/x", &[1.0], "rate = 0.1", Unbounded, "gently");
    assert_function("y^2 - 2*x", &[0.0, 1.0], "rate = 0.1", Unbounded, "keeps falling");
    assert_function("exp(x)", &[10.0], "rate = 0.1", Unbounded, "gently");
    assert_function("-x^4", &[1.0], "rate = 0.1", Unbounded, "too large");
    assert_says(&format!("{VOTES}; target = 'x > 0'; rate = 3; steps = 300"), Unbounded, "");
}

#[test]
fn an_undefined_step_names_its_operation() {
    assert_function("sqrt(x)", &[1.0], "rate = 4", Undefined, "sqrt(-1)");
    assert_function("2*x", &[1.0], "rate = 1; method = 'newton'", Undefined, "singular");
}

#[test]
fn redundant_parameters_are_explained_from_start_to_end() {
    for (steps, kind) in [(0, Descending), (500, Minimum)] {
        assert_says(
            &format!("{}; rate = 0.01; steps = {steps}", STUDY.replace("hours", "same")),
            kind,
            "b and w can make up",
        );
    }
}

#[test]
fn a_rising_held_out_loss_is_called_overfitting() {
    let keys = "data = 'few'; holdout = 'more'; model = 'a + b*x + c*x^2 + d*x^3 + f*x^4'; target = 'y'; rate = 0.5; \
                steps = 3000; start = { a = 0, b = 0, c = 0, d = 0, f = 0 }";
    assert!(diagnose(&run(keys, u64::MAX)).text.starts_with("Overfitting"));
    assert!(!diagnose(&run(keys, 2)).text.starts_with("Overfitting"));
}

#[test]
fn a_large_table_is_judged_by_a_sample() {
    let keys = format!("{}; target = 'vote'", VOTES.replace("cloud", "crowd"));
    assert_says(&format!("{keys}; rate = 1; method = 'newton'; steps = 6"), Minimum, "");
    assert_says(&format!("{keys}; rate = 0.2; batch = 1; steps = 2000"), Noisy, "");
}

#[test]
fn a_sample_does_not_make_a_saddle_of_a_minimum() {
    // The likelihood of a normal distribution is greatest at the column's mean and standard deviation.
    let keys = "data = 'crowd'; function = 'ln(s) + (y - m)^2/(2*s^2)'; start = { s = 1.5, m = 1 }";
    assert_says(&format!("{keys}; rate = 1; method = 'newton'; steps = 12"), LocalMinimum, "");
    let keys = "data = 'crowd'; model = 'sigmoid(w*x)'; target = 'vote'; start = { w = 1.4 }";
    assert_says(&format!("{keys}; rate = 1; method = 'newton'; steps = 12"), LocalMinimum, "");
}

#[test]
fn a_search_that_jams_on_a_crease_is_not_at_the_minimum() {
    for method in ["backtracking", "double-halve"] {
        let keys = format!("rate = 1; steps = 300; method = '{method}'");
        for crease in ["5*abs(x - y) + (x + y)^2/10", "90*abs(x - y) + (x + y)^2/10", "10*abs(x - 2y) + abs(x + y)"] {
            assert_function(crease, &[3.0, 1.3], &keys, Slow, "stuck on a corner");
        }
        assert_function("abs(x - 1) + 2", &[3.3], &keys, Minimum, "");
        assert_function("abs(x - 9) + (y - x)^2 + x^2", &[3.0, 1.3], &keys, Minimum, "");
    }
}

#[test]
fn a_falling_rate_diverges_only_if_it_never_gets_low_enough() {
    assert_function(BOWL, &[5.0], "rate = '0.3 + 0.3/(t + 1)'; steps = 10", Diverging, "");
    assert_function(BOWL, &[5.0], "rate = '4/(t + 1)'; steps = 6", Overshooting, "may yet");
}

#[test]
fn newtons_troubles_are_put_down_to_their_cause() {
    assert_function(BOWL, &[5.0], "method = 'newton'; rate = 2.5; steps = 10", Diverging, "above 2");
    assert_function(BOWL, &[5.0], "method = 'newton'; rate = 1.8; steps = 3", Overshooting, "above 1");
    let keys = "method = 'newton'; rate = 1; bounds = { x = [-1, 0] }";
    assert_function("(x - 3)^2 + (y - x)^2", &[0.0, -5.0], keys, Slow, "past a bound");
}

#[test]
fn bounds_make_neither_a_plateau_of_a_steep_fall_nor_a_saddle_of_a_corner() {
    assert_function("-x^2", &[1.0], "rate = 0.3; steps = 10; bounds = { x = [-1000, 1000] }", Descending, "");
    assert_function("x*y", &[0.0, 0.0], "rate = 0.1; bounds = { x = [0, 2], y = [0, 2] }", LocalMinimum, "");
}

#[test]
fn going_back_gives_the_same_words() {
    for keys in [format!("{CLOUD}; rate = 0.1; batch = 2"), format!("{STUDY}; rate = 0.05; method = 'adam'")] {
        let keys = format!("{keys}; steps = 3000");
        let mut returned = run(&keys, 3000);
        for step in [2500, 700, 33, 0] {
            returned.seek(step);
            assert_eq!(diagnose(&returned), diagnose(&run(&keys, step)));
        }
    }
}

#[test]
fn verdicts_fit_two_lines_and_do_not_flicker() {
    let problems = [
        function(BOWL, &[5.0]),
        function("abs(x) + x/3", &[1.0]),
        function("x^2 + 9*y^2 + sin(x*y)", &[2.0, 1.0]),
        STUDY.to_owned(),
    ];
    let whole = problems.iter().flat_map(|problem| METHODS.map(|method| format!("{problem}; method = '{method}'")));
    let batched = METHODS[..6].iter().map(|method| format!("{CLOUD}; batch = 4; method = '{method}'"));
    let mut flickering = Vec::new();
    for keys in whole.chain(batched).flat_map(|keys| [0.001, 0.04, 0.3].map(|rate| format!("{keys}; rate = {rate}"))) {
        let (mut run, mut kinds) = (run(&keys, 0), Vec::new());
        while run.ending().is_none() {
            run.seek(run.step() + 1);
            let Diagnosis { kind, text, advice } = diagnose(&run);
            assert!(fits(&format!("{text} {advice}")) && !text.contains("NaN"), "{text}");
            kinds.push(kind);
        }
        // A verdict that gives way and is back within three steps is a flicker.
        if kinds.windows(5).skip(4).any(|five| five[0] != five[1] && five[2..].contains(&five[0])) {
            flickering.push(keys);
        }
    }
    assert_eq!(flickering, [""; 0]);
}

#[test]
fn long_names_never_push_the_words_past_two_lines() {
    let [a, b] = ["θ".repeat(30), "勾配".repeat(20)];
    let start = format!("start = {{ '{a}' = 1, '{b}' = 1 }}; rate = 0.1");
    for keys in [
        format!("function = '({a} + {b})^2'; {start}"),
        format!("function = '{a}^2 + {b}'; {start}; bounds = {{ '{b}' = [-1.2345678e-100, 9] }}"),
        format!("function = 'sqrt({b})'; start = {{ '{b}' = 1.2345e-100 }}; rate = 1e-7"),
    ] {
        for step in [0, 12, 100] {
            let Diagnosis { text, advice, .. } = diagnose(&run(&keys, step));
            assert!(fits(&format!("{text} {advice}")), "{text}");
        }
    }
}
