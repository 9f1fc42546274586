use super::{STUDY, assert_close, ended, fault, settings};
use crate::descent::{Changes, Measure, MethodName, NoExact, Run};

const VECTOR: &str = "data = 'study'; model = 'theta @ [1, hours]'; target = 'score'; start = { theta = [0, 0] }";
const BIRDS: &str = "data = 'birds'; model = 'w*bill + b'; target = 'kind'; loss = 'softmax'; rate = 0.1";
const THREE: &str = "start = { w = [0, 0, 0], b = 'zeros([3])' }";

fn measure(run: &Run, text: &str) -> f64 {
    Measure::new(text, run.settings()).unwrap().value(run.settings(), run.state())
}

#[test]
fn a_vector_steps_as_its_entries_would_under_every_method() {
    for method in MethodName::all().map(MethodName::built_in) {
        let batch = if method.search.is_none() { "batch = 2" } else { "" };
        let more = format!("method = '{}'; rate = 0.01; steps = 9; {batch}", method.name);
        let vector = ended(&format!("{VECTOR}; {more}; penalty = 'sum(theta^2)'; bounds = {{ theta = [0, 0.4] }}"));
        let numbers =
            ended(&format!("{STUDY}; {more}; penalty = 'b^2 + w^2'; bounds = {{ b = [0, 0.4], w = [0, 0.4] }}"));
        assert_close(vector.parameters(), numbers.parameters());
    }
}

#[test]
fn a_model_that_is_linear_in_a_vector_has_its_exact_minimum() {
    let scaled = settings(&format!("{VECTOR}; rate = 1; standardize = true"));
    assert_close(&scaled.objective.original_units(&scaled.exact().unwrap().parameters).unwrap(), &[-0.07, 2.05]);
    assert_eq!(scaled.names(), ["theta[0]", "theta[1]"]);
    let large = settings("function = 'sum(v^2)'; start = { v = 'zeros([101])' }; rate = 1");
    assert_eq!(large.exact(), Err(NoExact::TooManyParameters));
}

/// At equal scores each class has probability ⅓. The bills of crows, tits and wrens add up to 10.5, 8.5 and 6.5.
#[test]
fn classes_of_text_are_in_sorted_order() {
    let run = ended(&format!("{BIRDS}; {THREE}; steps = 1"));
    assert_eq!(run.objective().fit().unwrap().classes(), ["crow", "tit", "wren"]);
    assert_close(run.parameters(), &[0.1 * 2.0 / 6.0, 0.0, -0.1 * 2.0 / 6.0, 0.0, 0.0, 0.0]);
    assert_close(&[measure(&run, "accuracy")], &[1.0 / 3.0]);
}

#[test]
fn every_nth_row_is_held_out_and_takes_no_part_in_standardizing() {
    let run = ended(&format!("{STUDY}; holdout = {{ every = 2 }}; standardize = true; rate = 1; steps = 0"));
    assert_eq!(run.objective().rows(), Some(3));
    assert_eq!(run.objective().fit().unwrap().features()[0].scale.unwrap().mean, 3.0);
    assert_close(&[measure(&run, "holdout")], &[(3.9 * 3.9 + 7.8 * 7.8) / 4.0]);
}

#[test]
fn standardizing_zeroes_a_constant_column_in_a_run_and_leaves_an_index_alone() {
    let keys =
        "data = 'birds'; model = 'w @ columns(bill, legs) + u[nest]'; target = 'row'; standardize = true; rate = 1";
    let run = ended(&format!("{keys}; start = {{ w = [0, 9], u = [1, 2, 3] }}; steps = 0"));
    assert_eq!(run.objective().fit().unwrap().predictions(run.parameters(), &[0, 1, 5]), [1.0, 2.0, 3.0]);
}

#[test]
fn a_drawn_start_follows_its_seed_and_its_constants() {
    let keys = "function = 'sum(W^2) + sum(v)'; constants = { n = 50 }; rate = 1";
    let drawn = settings(&format!("{keys}; start = {{ W = 'normal(3, 2, [n, 40])', v = 'uniform(1, 2, [n])' }}"));
    let (normal, uniform) = drawn.start().split_at(2000);
    let scale = crate::descent::Scale::of(normal);
    assert!((scale.mean - 3.0).abs() < 0.15 && (scale.sd - 2.0).abs() < 0.15, "{scale:?}");
    assert!(uniform.len() == 50 && uniform.iter().all(|value| (1.0..2.0).contains(value)));
    let changed = |key, text| drawn.changed(&Changes::typed(key, text).unwrap()).unwrap();
    assert_ne!(changed("seed", "1").start(), drawn.start());
    assert_eq!(changed("rate", "2").start(), drawn.start());
    assert_eq!(changed("constants.n", "2").start().len(), 82);
}

#[test]
fn a_definition_serves_the_cost_a_rule_and_a_goal() {
    let define = "define = { hours = 'hours/2', line = 'b + 2*w*hours', error = 'line - score' }";
    let keys = STUDY.replace("b + w*hours", "line") + "; rate = 0.02; steps = 5; " + define;
    let run = ended(&format!("{keys}; update = 'b -= rate*mean(error) ¦ w -= rate*mean(error*2*hours)'"));
    assert_close(run.parameters(), ended(&format!("{STUDY}; rate = 0.02; steps = 5")).parameters());
    assert_close(&[measure(&run, "mean(error^2)/2"), measure(&run, "g[1]")], &[run.cost(), run.gradient().unwrap()[1]]);
}

#[test]
fn a_compared_model_drops_the_parameters_and_definitions_that_it_does_not_use() {
    let keys = "data = 'study'; define = { h = 'tanh(a*hours)' }; model = 'v*h + b'; target = 'score'; rate = 1";
    let network = settings(&format!("{keys}; start = {{ a = 1, v = 1, b = 0 }}"));
    assert_eq!(network.changed(&Changes::typed("model", "b").unwrap()).unwrap().names(), ["b"]);
}

#[test]
fn faults_in_arrays_name_the_shapes_and_a_fix() {
    let index = "data = 'birds'; model = 'u[nest]'; target = 'bill'; rate = 1; start = { u = [0, 0] }";
    let cases = [
        (
            format!("{BIRDS}; start = {{ w = [0, 0], b = [0, 0] }}"),
            "class 2 (\"wren\") in row 1 has no score: the model gives 2 scores",
        ),
        (format!("{BIRDS}; start = {{ w = 0, b = 0 }}"), "needs a vector with a score for each class"),
        (format!("{BIRDS}; {THREE}").replace("'kind'", "'nest + 1'"), "classes count from 0"),
        (format!("{BIRDS}; {THREE}").replace("w*bill + b", "softmax(w*bill + b)"), "write just `w*bill + b`"),
        (
            format!("{BIRDS}; start = {{ w = [[0, 0], [0]], b = 0 }}"),
            "ragged: entry 0 has 2 values, but entry 1 has 1 value",
        ),
        (format!("{BIRDS}; start = {{ w = 'zeros([300, 300])', b = 0 }}"), "at most 50,000 numbers"),
        (format!("{BIRDS}; start = {{ w = 'normal(0, 1, [99999, 99999])', b = 0 }}"), "past the limit"),
        (index.to_owned(), "this index is 2 in row 3, but those of u run from 0 to 1"),
        (
            format!("{VECTOR}; rate = 1").replace(" @ ", "*"),
            "needs one number for each row, but the model has 2 values",
        ),
        (
            "function = 'sum(v^4)'; start = { v = 'zeros([101])' }; method = 'newton'; rate = 1".to_owned(),
            "at most 100",
        ),
    ];
    for (keys, words) in cases {
        assert!(fault(&keys).contains(words), "{keys}: {}", fault(&keys));
    }
}

#[test]
fn a_probability_is_refused_where_the_loss_wants_a_score() {
    let keys = |model: &str| {
        STUDY.replace("b + w*hours", model).replace("'score'", "'score > 5'") + "; loss = 'logistic'; rate = 1"
    };
    for model in [
        "sigmoid(b + w*hours)",
        "1/(1 + exp(-b - w*hours))",
        "exp(b + w*hours)/(1 + exp(b + w*hours))",
        "1/(1 + e^(-(b + w*hours)))",
    ] {
        assert!(fault(&keys(model)).contains("would apply the sigmoid again"), "{model}");
    }
    assert!(settings(&keys("b + w*sigmoid(hours)")).objective.fit().is_some());
    assert!(settings(&keys("b*sigmoid(w*hours)")).objective.fit().is_some());
}

#[test]
fn a_tracked_gradient_and_the_step_length_are_those_of_the_next_step() {
    let keys = "data = 'large'; model = 'v @ [1, x]'; target = 'y'; start = { v = [0, 0] }; rate = 0.01; batch = 1";
    let mut run = Run::new(settings(keys));
    for step in 0..7 {
        let tracked = Measure::tracked("rate*norm(g)", run.settings()).unwrap().value(run.settings(), run.state());
        let (length, before) = (measure(&run, "step_length"), run.parameters().to_vec());
        run.seek(step + 1);
        let moved = (run.parameters()[0] - before[0]).hypot(run.parameters()[1] - before[1]);
        assert!((tracked - moved).abs() < 1e-12 && (length - moved).abs() < 1e-12, "{tracked} {length} {moved}");
    }
}

#[test]
fn a_unit_is_dead_only_if_it_is_zero_on_every_row() {
    let keys = "data = 'study'; define = { h = 'relu(w*(hours - 2))' }; model = 'sum(h)'; target = 'score'; rate = 0.1";
    let run = Run::new(settings(&format!("{keys}; start = {{ w = [1, -1, 0, 2] }}")));
    assert_eq!(measure(&run, "dead.h"), 0.25);
}
