use super::Kind::*;
use super::*;
use crate::tutor::fixtures::{CLOUD, HOMES, METHODS, STUDY, VOTES, function, network, run};

#[track_caller]
fn assert_says(keys: &str, kind: Kind, words: &str) -> String {
    let diagnosis = diagnose(&run(keys, u64::MAX));
    let text = diagnosis.text();
    assert!(diagnosis.kind == kind && text.contains(words), "{:?}, {text}\n{keys}", diagnosis.kind);
    assert!(diagnosis.line().len() <= 77, "{text}");
    text
}

#[track_caller]
fn assert_function(formula: &str, start: &[f64], keys: &str, kind: Kind, words: &str) -> String {
    assert_says(&format!("{}; {keys}", function(formula, start)), kind, words)
}

/// Its curvature is 8, so rates below 0.25 are stable.
const BOWL: &str = "4*(x - 2)^2 + 1";

#[test]
fn a_healthy_run_is_descending() {
    assert_function(BOWL, &[5.0], "rate = 0.05; steps = 4", Descending, "40% of the remaining way");
    assert_function("1e14*(x - 1e-7)^2", &[0.0], "rate = 1e-15; steps = 5", Descending, "20%");
    assert_function(BOWL, &[2.5], "rate = 0.05; steps = 30; method = 'momentum'", Descending, "rises at times");
    assert_says(&format!("{CLOUD}; rate = 0.05; batch = 1; steps = 20"), Descending, "one batch");
    // It is on its way to the dip at 1, though the cost falls without end beyond that.
    assert_function("x^3 - 3*x", &[100.0], "rate = 0.001; steps = 5", Descending, "");
}

#[test]
fn slow_runs_are_told_apart() {
    assert_function(BOWL, &[5.0], "rate = 1e-5", Slow, "the rate is small");
    assert_function("sqrt(x)", &[4.0], "rate = 1e-4", Slow, "the rate is small");
    assert_function("-1/(1 + x^2)", &[12.0], "rate = 0.5", Slow, "plateau");
    assert_function("x^2 + cos(y)", &[0.0, 0.01], "rate = 0.1; steps = 9", Slow, "saddle");
    assert_function("(x - 1)^6", &[2.0], "rate = 0.05; steps = 500", Slow, "faded");
    assert_function("x^2 + 400*y^2", &[3.0, 1.0], "rate = 0.001", Slow, "about 400 times");
    assert_function("(1 - x)^2 + 100*(y - x^2)^2", &[-1.2, 1.0], "rate = 0.001; steps = 1000", Slow, "narrow valley");
    assert_function(BOWL, &[5.0], "rate = '0.02/(t + 1)'", Slow, "decayed");
    assert_function(BOWL, &[5.0], "rate = 0.01; method = 'adagrad'", Slow, "shrunk");
    assert_function(BOWL, &[5.0], "rate = 1e-5; tolerance = 1e-3", Slow, "tolerance");
    assert_says(&format!("{HOMES}; rate = 3e-7"), Slow, "floor_area is badly scaled");
    assert_says(&format!("{HOMES}; rate = 1e-8; batch = 1; steps = 2000"), Slow, "badly scaled");
}

#[test]
fn a_valley_is_not_blamed_where_it_does_not_cap_the_rate() {
    let keys = "method = 'adam'; rate = 0.01; steps = 3000";
    assert!(!assert_function("x^2 + 1000*y^2", &[100.0, 1.0], keys, Slow, "little of the way").contains("valley"));
}

#[test]
fn the_floor_of_a_badly_scaled_valley_is_no_saddle() {
    let keys = "data = 'uptake'; model = 'b1*(1 - exp(-b2*x))'; target = 'y'; start = { b1 = 500, b2 = 1e-4 }";
    assert_says(&format!("{keys}; rate = 1e-11; steps = 3000"), Slow, "b1 = 240, b2 = 0.00055");
    assert_function("(x - 1)^2 + 1e14*(x*y - 1)^2", &[5.0, 0.21], "rate = 1e-16", Slow, "narrow valley");
}

#[test]
fn a_saturated_or_overflowing_start_is_no_saddle_and_has_a_minimum() {
    let keys = "data = 'homes'; model = '1/(1 + exp(-(w*floor_area/20 + b)))'; target = 'price > 600'";
    assert_says(&format!("{keys}; start = {{ w = 1, b = 1 }}; rate = 0.1"), Slow, "plateau");
    let keys = "data = 'uptake'; model = 'a*exp(k*x/10)'; target = 'y'; start = { a = 1, k = 1 }";
    assert_says(&format!("{keys}; rate = 1e-72"), Slow, "");
}

#[test]
fn too_high_a_rate_overshoots_then_bounces_then_diverges() {
    for (rate, kind) in [(0.22, Overshooting), (0.25, Bouncing), (0.26, Diverging), (1e6, Diverging)] {
        assert_function(BOWL, &[5.0], &format!("rate = {rate}; steps = 20"), kind, "Rates below 0.25 are stable");
    }
    assert_function("sqrt(1 + x^2)", &[0.5], "rate = 2.3", Bouncing, "below about 2.");
    assert_function("x^6", &[2.0], "rate = 0.1; steps = 2", Diverging, "");
    assert_function("abs(x - 1)", &[4.0], "rate = 0.7", Bouncing, "across the dip");
    assert_function("1 - cos(x)", &[1.0], "rate = 2; method = 'backtracking'", Overshooting, "");
}

#[test]
fn the_stable_rate_is_quoted_for_plain_steps_however_they_are_written() {
    assert_function(BOWL, &[5.0], "rate = 0.3; update = 'x -= rate*gradient.x'", Diverging, "below 0.25");
    let stochastic = assert_says(&format!("{CLOUD}; rate = 2; batch = 1"), Diverging, "");
    let momentum = assert_function(BOWL, &[5.0], "rate = 0.6; method = 'momentum'", Diverging, "");
    let clipped = assert_function(BOWL, &[5.0], "rate = 0.3; update = 'x -= rate*g/max(1, norm(g))'", Bouncing, "");
    assert!([stochastic, momentum, clipped].iter().all(|text| !text.contains("below")));
}

#[test]
fn a_cycle_that_never_crosses_the_bottom_is_not_said_to() {
    let text = assert_function("x^4/4 - x^2 + 2*x", &[0.0], "rate = 1; method = 'newton'", Bouncing, "x = -1.769");
    assert!(!text.contains("across"));
}

#[test]
fn a_run_above_its_start_is_never_descending() {
    let thrown = diagnose(&run(&format!("{CLOUD}; rate = '55/(t + 5)'; batch = 1"), u64::MAX));
    assert_eq!((thrown.headline, thrown.role), ("Overshot", Role::Warning));
    assert_function("ln(x)", &[2.0], "rate = 1; method = 'newton'", Climbing, "");
    // Reddi, Kale and Kumar's example, on which Adam ends at the worst point.
    let keys = "data = 'rare'; function = 'c*x'; start = { x = 0 }; bounds = { x = [-1, 1] }; batch = 1; \
                order = 'cycle'; method = 'adam'; momentum = 0; smoothing = 0.1; rate = 0.1; steps = 3000";
    assert_says(keys, Climbing, "at x = -1");
}

#[test]
fn a_steady_climb_in_batches_is_no_overshoot_and_a_cycle_of_rows_is_no_standstill() {
    let keys = "data = 'rare'; function = 'c*x'; start = { x = 0 }; bounds = { x = [-1, 1] }; batch = 1; \
                order = 'cycle'; rate = 0.1";
    for steps in [30, 45, 60, 90] {
        let adam = format!("{keys}; method = 'adam'; momentum = 0; smoothing = 0.1; steps = {steps}");
        assert_says(&adam, Climbing, "");
    }
    assert_ne!(diagnose(&run(&format!("{keys}; steps = 60"), 60)).headline, "Stuck");
}

#[test]
fn a_leap_downhill_onto_high_ground_is_no_climb() {
    // The first step leaps past the dip at 1, and the second back over the start, to where the cost is level at 9.
    assert_function("min((x - 1)^2, 9 + 3*max(0, x))", &[0.0], "rate = 40", Overshooting, "threw");
    assert_function("min((x - 1)^2, 9)", &[0.0], "rate = 2; update = 'x += rate*g'", Climbing, "");
}

#[test]
fn a_run_that_has_settled_into_a_bounce_is_not_closing_in() {
    // RMSProp ends by hopping between ±rate/2. Steps of one length reach the dip late in the run, and then hop.
    assert_function("x^2", &[1.0], "rate = 0.05; method = 'rmsprop'; smoothing = 0.9; steps = 200", Bouncing, "");
    assert_function("x*ln(x)", &[3.0], "rate = 0.01; update = 'x -= rate*sign(g)'; steps = 300", Bouncing, "");
    assert_function("x*ln(x)", &[3.0], "rate = 0.004; update = 'x -= rate*sign(g)'; steps = 801", Bouncing, "");
}

#[test]
fn a_bounce_back_to_the_start_but_for_rounding_is_no_minimum() {
    for start in [0.1, 0.3, 0.7, 0.9] {
        assert_function("abs(x) + 50", &[start], "rate = 2.3; steps = 4", Bouncing, "");
    }
}

#[test]
fn newton_that_runs_out_of_curvature_is_judged_by_where_it_has_come() {
    let keys = "rate = 1; method = 'newton'";
    assert_function("(x^2 + y^2 - 1)^2", &[2.0, 1.0], keys, LocalMinimum, "a curvature of 0");
    // Each step takes x to −x³.
    assert_function("sqrt(1 + x^2)", &[1.5], keys, Diverging, "a curvature of 0");
}

#[test]
fn a_column_is_judged_as_the_model_uses_it() {
    let homes = |model: &str| format!("{}; rate = 0.3", HOMES.replace("b + w*floor_area", model));
    assert_says(&homes("b + w*floor_area/1000"), Slow, "lies around 1.6,");
    // The column is well scaled here, and the valley comes from the factor on b.
    assert!(!assert_says(&homes("b/30 + w*(floor_area - 1600)/460"), Slow, "narrow valley").contains("badly scaled"));
}

#[test]
fn a_written_rules_faults_are_named() {
    assert_function(BOWL, &[5.0], "rate = 0.05; update = 'x += rate*g'", Diverging, "uphill");
    assert_function("x^2 + y^2", &[5.0, 1.0], "rate = 0.05; update = 'x -= rate*gradient.x'", Slow, "y has a slope");
    assert_function("x^2", &[5.0], "rate = 0.05; update = 'x -= rate*(2*x - 3)'", Slow, "shrunk");
    assert_function("x^2", &[5.0], "rate = 0.5; update = 'x -= rate*(2*x - 3)'", Slow, "have stopped");
    assert_function("x^2", &[5.0], "update = '''s = 9*s + g\nx -= exp(s^2)'''", Diverging, "line 2");
    assert_function(
        "x^2",
        &[5.0],
        "update = '''s = 1\nx -= sqrt(s - g)'''",
        Undefined,
        "line 2 of the rule needs sqrt(-9)",
    );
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
fn only_a_convex_cost_has_the_minimum() {
    assert_function(BOWL, &[5.0], "rate = 0.05; tolerance = 1e-3", Minimum, "");
    assert_function("exp(x) - 2*x", &[3.0], "rate = 0.1; steps = 500", Minimum, "");
    assert_function("max(0, 2 - x)", &[0.0], "rate = 0.3", Minimum, "");
    assert_function("x^4", &[1.0], "rate = 1; method = 'newton'", Minimum, "");
    assert_says(&format!("{VOTES}; target = 'vote'; rate = 1; method = 'newton'"), Minimum, "");
    assert_says(
        &format!("{}; rate = 0.01; steps = 500", STUDY.replace("hours", "same")),
        Minimum,
        "b and w can make up",
    );
    assert_function("cos(3*x) + x^2/10", &[2.5], "rate = 0.05", LocalMinimum, "");
    assert_function("x^2*y^2", &[1.0, 2.0], "rate = 0.05", LocalMinimum, "can go no lower");
    assert_function("cos(x)", &[std::f64::consts::PI + 1e-11], "rate = 1e-9", LocalMinimum, "");
    assert_function(
        "(x + 1)^2 + (y - x)^2",
        &[3.0, 1.0],
        "rate = 0.1; bounds = { x = [0, 9] }",
        Boundary,
        "x is held at 0",
    );
}

#[test]
fn level_ground_that_is_no_minimum_is_named() {
    assert_function("2*x^2 - y^2", &[1.0, 0.0], "rate = 0.1", Saddle, "");
    assert_function("x^2 - y^4", &[0.0, 0.0], "rate = 0.1; steps = 0", Saddle, "");
    assert_says("function = 'x*y*z'; start = { x = 0, y = 0, z = 0 }; rate = 0.1", Saddle, "");
    // Peano's surface, which rises along every straight line.
    assert_function("(y - x^2)*(y - 2*x^2)", &[0.0, 0.0], "rate = 0.1", Saddle, "");
    assert_function("1 - cos(x) - x^2/2", &[0.0], "rate = 0.1", Maximum, "");
    assert_function("sin(x)", &[1.0], "rate = 1; steps = 9; method = 'newton'", Maximum, "");
    assert_function("x^5", &[0.0], "rate = 0.1", Flat, "ledge");
    assert_function("min(x^2, 1)", &[3.0], "rate = 0.1", Flat, "");
}

#[test]
fn a_search_that_jams_is_not_at_the_minimum() {
    for method in ["backtracking", "double-halve"] {
        let keys = format!("rate = 1; steps = 300; method = '{method}'");
        for crease in ["5*abs(x - y) + (x + y)^2/10", "90*abs(x - y) + (x + y)^2/10", "10*abs(x - 2y) + abs(x + y)"] {
            assert_function(crease, &[3.0, 1.3], &keys, Slow, "on a corner");
        }
        assert_function("abs(x - 1) + 2", &[3.3], &keys, Minimum, "");
    }
    let keys = "method = 'newton'; rate = 1; bounds = { x = [-1, 0] }";
    assert_function("(x - 3)^2 + (y - x)^2", &[0.0, -5.0], keys, Slow, "against a bound");
}

#[test]
fn a_cost_that_keeps_falling_has_no_minimum_in_sight() {
    assert_function("1/x", &[1.0], "rate = 0.1", Unbounded, "gently");
    assert_function("exp(x)", &[10.0], "rate = 0.1", Unbounded, "gently");
    assert_function("y^2 - 2*x", &[0.0, 1.0], "rate = 0.1", Unbounded, "without end");
    assert_function("-x^4", &[1.0], "rate = 0.1", Unbounded, "without end");
    assert_function("ln(x)", &[2.0], "rate = 1; method = 'backtracking'", Edge, "");
}

#[test]
fn a_separable_table_is_recognised_however_large() {
    for table in ["cloud", "crowd"] {
        let keys = format!("{}; rate = 3; steps = 20", VOTES.replace("cloud", table));
        assert_says(&format!("{keys}; target = 'x > 0.2'"), Unbounded, "larger weights");
    }
    let one_wrong =
        format!("{}; rate = 3; steps = 20; target = '(x > 0.2) != (row == 777)'", VOTES.replace("cloud", "crowd"));
    assert_ne!(diagnose(&run(&one_wrong, u64::MAX)).kind, Unbounded);
}

#[test]
fn a_large_table_is_judged_by_a_sample() {
    let keys = format!("{}; target = 'vote'", VOTES.replace("cloud", "crowd"));
    assert_says(&format!("{keys}; rate = 1; method = 'newton'; steps = 6"), Minimum, "");
    assert_says(&format!("{keys}; rate = 0.2; batch = 1; steps = 2000"), Noisy, "");
    // The likelihood of a normal distribution is greatest at the column's mean and standard deviation.
    let keys = "data = 'crowd'; function = 'ln(s) + (y - m)^2/(2*s^2)'; start = { s = 1.5, m = 1 }";
    assert_says(&format!("{keys}; rate = 1; method = 'newton'; steps = 12"), LocalMinimum, "");
}

#[test]
fn an_undefined_step_names_its_operation() {
    assert_function("sqrt(x)", &[1.0], "rate = 4", Undefined, "sqrt(-1)");
    assert_function("2*x", &[1.0], "rate = 1; method = 'newton'", Undefined, "singular");
}

#[test]
fn a_networks_faults_are_named() {
    let drawn = "normal(0, 0.5, SHAPE)";
    assert_says(
        &format!("{}; rate = 0.5", network(1, "tanh", "0.3 + zeros(SHAPE)", 0.0)),
        TwinUnits,
        "h1[0] and h1[1]",
    );
    assert_says(&format!("{}; rate = 0.5", network(1, "relu", drawn, -9.0)), DeadUnits, "4 of the 4 in layer 1");
    assert_says(&format!("{}; rate = 0.5", network(7, "sigmoid", drawn, 0.0)), Vanishing, "");
    assert_says(&format!("{}; rate = 9", network(6, "softplus", "2 + normal(0, 1, SHAPE)", 1.0)), Exploding, "");
    let healthy =
        diagnose(&run(&format!("{}; rate = 0.05; method = 'adam'", network(1, "tanh", drawn, 0.5)), u64::MAX));
    assert_eq!(healthy.kind, healthy.descent_kind);
}

#[test]
fn the_ridge_that_twins_are_on_is_no_plateau() {
    let keys = format!("{}; rate = 0.1", network(1, "tanh", "0.5 + zeros(SHAPE)", 0.0));
    assert!(!assert_says(&keys, TwinUnits, "").contains("Slow"));
    // The same ridge, in a function: x and y stay equal, though the cost would fall if they parted.
    let ridge = "(x + y)^2/1000 + cos(x - y + 1e-12)";
    assert!(!assert_function(ridge, &[30.0, 30.0], "rate = 0.1", Slow, "").contains("plateau"));
}

#[test]
fn a_network_that_levels_off_as_its_gradient_vanishes_is_not_too_simple() {
    let keys = network(5, "tanh", "normal(0, 0.03, SHAPE)", 0.0).replace("'x^2'", "'x^2 > 1'");
    let text = assert_says(&format!("{keys}; loss = 'logistic'; rate = 0.1"), Vanishing, "");
    assert!(!text.contains("Descending"), "{text}");
}

#[test]
fn twins_are_found_among_scalar_parameters_and_only_while_they_stay_alike() {
    let keys = |v: f64| {
        format!(
            "data = 'cloud'; model = 'u*tanh(a*x + b) + v*tanh(c*x + d)'; target = 'x^2'; rate = 0.05; \
             start = {{ a = 1, b = 1, c = 1, d = 1, u = 1, v = {v} }}"
        )
    };
    assert_says(&keys(1.0), TwinUnits, "a and c");
    assert_ne!(diagnose(&run(&keys(0.5), u64::MAX)).kind, TwinUnits);
}

#[test]
fn too_little_capacity_is_told_from_overfitting() {
    assert_says(&format!("{}; rate = 0.5", CLOUD.replace("'y'", "'x^2'")), Minimum, "too simple");
    assert!(!assert_says(&format!("{CLOUD}; rate = 0.5"), Minimum, "").contains("too simple"));
    let keys = "data = 'few'; holdout = 'more'; model = 'a + b*x + c*x^2 + d*x^3 + f*x^4'; target = 'y'; rate = 0.5; \
                steps = 3000; start = { a = 0, b = 0, c = 0, d = 0, f = 0 }";
    assert!(!assert_says(keys, Overfitting, "held-out").contains("Rates below"));
    assert_ne!(diagnose(&run(keys, 2)).kind, Overfitting);
}

#[test]
fn held_out_rows_that_are_merely_noisier_are_not_overfitting() {
    for every in 4..16 {
        let target = format!("'y + 9*sin(row^2)*(row == {every}*floor(row/{every}))'");
        let keys = format!("{}; holdout = {{ every = {every} }}; rate = 0.1", CLOUD.replace("'y'", &target));
        assert_ne!(diagnose(&run(&keys, u64::MAX)).headline, "Overfitting", "{every}");
    }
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
fn verdicts_seldom_flicker() {
    let problems = [
        function(BOWL, &[5.0]),
        function("abs(x) + x/3", &[1.0]),
        function("x^2 + 9*y^2 + sin(x*y)", &[2.0, 1.0]),
        STUDY.to_owned(),
    ];
    let whole = problems.iter().flat_map(|problem| METHODS.map(|method| format!("{problem}; method = '{method}'")));
    let batched = METHODS[..6].iter().map(|method| format!("{CLOUD}; batch = 4; method = '{method}'"));
    let (mut steps, mut flickers) = (0, 0);
    for keys in whole.chain(batched).flat_map(|keys| [0.001, 0.04, 0.3].map(|rate| format!("{keys}; rate = {rate}"))) {
        let (mut run, mut kinds) = (run(&keys, 0), Vec::new());
        while run.ending().is_none() {
            run.seek(run.step() + 1);
            kinds.push(diagnose(&run).kind);
        }
        // A verdict that gives way and is back within three steps is a flicker.
        let own = kinds.windows(5).filter(|five| five[0] != five[1] && five[2..].contains(&five[0])).count();
        (steps, flickers) = (steps + kinds.len(), flickers + own);
    }
    assert!(100 * flickers < steps, "{flickers} in {steps} steps");
}
