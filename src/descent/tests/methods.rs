use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{BOWL, STUDY, assert_close, ended, settings};
use crate::descent::rate::next_rung;
use crate::descent::{Ending, Failure, MethodName, NoExact, RateKey, Run, Status};
use crate::formula::Range;

/// The values are PyTorch 2.13's, in float64.
#[test]
fn every_method_and_loss_matches_pytorch() {
    let cases = [
        (BOWL, "method = 'momentum'; rate = 0.02; steps = 20", [-1.25317677739, 0.745347754568]),
        (BOWL, "method = 'nesterov'; rate = 0.02; steps = 20", [-1.0511935112, 0.191561265433]),
        (BOWL, "method = 'adagrad'; rate = 0.5; steps = 20", [-0.0962741694771, -0.0557067550178]),
        (BOWL, "method = 'rmsprop'; rate = 0.02; steps = 20", [1.52751247141, -0.747327658226]),
        (BOWL, "method = 'adam'; rate = 0.1; steps = 20", [1.03169506576, -0.242303991587]),
        (BOWL, "method = 'momentum'; rate = '0.05/(1 + t)'; steps = 10", [1.52645755104, 0.233761730532]),
        (BOWL, "method = 'newton'; rate = 1; steps = 3", [-0.475569259098, 0.0475569259098]),
        (BOWL, "method = 'double-halve'; rate = 0.6; steps = 15", [-0.242184150847, 0.270186375882]),
        (BOWL, "method = 'double-halve'; rate = 0.6; tolerance = 0.01", [-0.459382772935, 0.0430632451093]),
        (BOWL, "method = 'backtracking'; rate = 1; steps = 10", [-0.429538254471, 0.0237916917235]),
        (BOWL, "bounds = { x = [1, inf] }; rate = 0.1; steps = 3", [1.91573088876, -0.227956379861]),
        (STUDY, "rate = 0.05; steps = 50", [0.317499921948, 1.9426687352]),
        (STUDY, "rate = 0.07; steps = 20; loss = 'absolute'", [0.392, 1.932]),
        (STUDY, "rate = 0.02; batch = 1; order = 'cycle'; steps = 23", [0.51844693233, 1.89234444856]),
        (STUDY, "rate = 0.02; batch = 2; order = 'cycle'; steps = 10; reduce = 'sum'", [0.528351766278, 1.87918007336]),
        (STUDY, "rate = '0.04 * 0.5^epoch'; batch = 2; order = 'cycle'; steps = 9", [0.527249732721, 1.94954314854]),
        (
            STUDY,
            "rate = 0.02; batch = 2; order = 'cycle'; steps = 1000; tolerance = 0.002",
            [0.0270381930055, 2.05425134761],
        ),
        (STUDY, "rate = 0.1; batch = 2; order = 'cycle'; steps = 20; method = 'adam'", [1.61430572616, 1.47772891889]),
        (
            STUDY,
            "rate = 0.01; batch = 2; order = 'cycle'; steps = 20; reduce = 'sum'; penalty = '0.3*w^2'",
            [0.529017941598, 1.80190643872],
        ),
    ];
    for (problem, keys, want) in cases {
        assert_close(ended(&format!("{problem}; {keys}")).parameters(), &want);
    }
}

/// The values are PyTorch 2.13's, in float64.
#[test]
fn batched_logistic_and_absolute_gradients_match_pytorch() {
    let logistic = STUDY.replace("'score'", "'score > 5'") + "; loss = 'logistic'; rate = 0.3";
    let absolute = format!("{STUDY}; loss = 'absolute'; rate = 0.07");
    let cases = [
        (&logistic, 1, [-0.7243949285694501, 0.212890305805044]),
        (&logistic, 2, [-0.4927801740143627, 0.7263301619754619]),
        (&absolute, 1, [0.49, 2.1]),
        (&absolute, 2, [0.35, 1.75]),
    ];
    for (keys, batch, want) in cases {
        assert_close(ended(&format!("{keys}; batch = {batch}; order = 'cycle'; steps = 17")).parameters(), &want);
    }
}

/// Boyd and Vandenberghe, section 9.3.2: from (γ, 1), step k is at (γrᵏ, (−r)ᵏ), with r = (γ − 1)/(γ + 1).
#[test]
fn an_exact_line_search_zigzags_as_the_textbook_says() {
    for rate in [1e-9, 0.3, 1e6] {
        let keys =
            format!("function = '(x^2 + 4*y^2)/2'; start = {{ x = 4, y = 1 }}; method = 'line-search'; rate = {rate}");
        let got = ended(&format!("{keys}; steps = 7")).parameters().to_vec();
        let want = [4.0 * 0.6_f64.powi(7), -0.6_f64.powi(7)];
        assert!(got.iter().zip(want).all(|(got, want)| (got - want).abs() < 1e-14), "{got:?} at rate {rate}");
    }
    let step = |cost: &str| {
        ended(&format!("function = '{cost}'; start = {{ x = 1 }}; method = 'line-search'; rate = 0.1; steps = 1"))
    };
    assert_close(step("cos(x)").parameters(), &[std::f64::consts::PI]);
    assert_close(step("abs(x + 3) + x/2").parameters(), &[-3.0]);
    assert_close(step("x - ln(x)/100").parameters(), &[0.01]);
    assert_eq!(step("x").ending().map(Ending::status), Some(Status::Diverged));
}

#[test]
fn a_search_that_starts_outside_its_bounds_steps_into_them() {
    let run = ended("function = 'x^2'; start = { x = 0 }; bounds = { x = [1, 2] }; method = 'backtracking'; rate = 1");
    assert_eq!((run.step(), run.parameters()), (100, &[1.0][..]));
}

#[test]
fn a_failing_run_rests_on_its_last_good_step_and_says_why() {
    let no_root = |ending: &Ending| matches!(ending, Ending::Failed(Failure::NoCost { operation, .. }) if operation.starts_with("sqrt(-"));
    let run = ended("function = 'sqrt(x)'; start = { x = 1 }; rate = 0.5");
    assert!(run.step() == 3 && no_root(run.ending().unwrap()));
    let cases = [
        ("function = 'x^2'; rate = 2; steps = 1000", 209, Failure::TooLarge { parameter: 0, line: None }),
        ("function = 'exp(x^2)'; rate = 1", 1, Failure::Overflow),
        ("function = '3*x'; rate = 1; method = 'newton'", 0, Failure::Singular),
        ("function = 'x^2'; rate = '0.25 - t/8'", 3, Failure::NoRate { rate: Some(-0.125) }),
        ("function = 'sqrt(x)'; rate = 2", 1, Failure::NoSlope { operation: "1/0".into() }),
    ];
    for (keys, step, failure) in cases {
        let run = ended(&format!("{keys}; start = {{ x = 1 }}"));
        assert_eq!((run.step(), run.ending()), (step, Some(&Ending::Failed(failure))), "{keys}");
    }
}

#[test]
fn a_batched_step_is_refused_where_another_rows_cost_has_no_value() {
    // The first row moves w from 6 to 4, which is fine for it but not for the fifth.
    let run = ended(
        "data = 'study'; function = 'sqrt(w - hours)'; start = { w = 6 }; rate = 8.94427191; batch = 1; order = 'cycle'",
    );
    assert_eq!((run.step(), run.ending().map(Ending::status)), (0, Some(Status::Undefined)));
}

#[test]
fn quadratic_costs_have_an_exact_minimum_or_a_reason() {
    let exact = |keys: &str| settings(&format!("{keys}; rate = 1")).exact().map(|exact| exact.parameters.clone());
    assert_close(&exact(STUDY).unwrap(), &[-0.07, 2.05]);
    assert_close(&exact("function = '(x - 3)^2 + (x + y)^2'; start = { x = 0, y = 0 }").unwrap(), &[3.0, -3.0]);
    assert_eq!(exact(&STUDY.replace("hours", "same")), Err(NoExact::Redundant(vec!["b".into(), "w".into()])));
    assert_eq!(exact("function = 'x^2 + y'; start = { x = 0, y = 0 }"), Err(NoExact::NoMinimum));
    assert_eq!(exact("function = 'x^2'; start = { x = 2 }; bounds = { x = [1, 3] }"), Err(NoExact::OutOfBounds));
    assert_eq!(exact(BOWL), Err(NoExact::NotQuadratic));
}

#[test]
fn original_units_undo_standardizing_where_they_can() {
    let scaled = settings(&format!("{STUDY}; rate = 1; standardize = true"));
    assert_close(&scaled.objective.original_units(&scaled.exact().unwrap().parameters).unwrap(), &[-0.07, 2.05]);
    let no_intercept = settings(
        "data = 'study'; model = 'w*hours'; target = 'score'; start = { w = 1 }; rate = 1; standardize = true",
    );
    assert_eq!(no_intercept.objective.original_units(&[1.0]), None);
}

#[test]
fn a_factored_table_steps_as_the_plain_sum_does() {
    let common = "data = 'large'; start = { b = 0, w = 0 }; rate = 0.1";
    let (factored, plain) = (
        ended(&format!("{common}; model = 'b + w*x'; target = 'y'")),
        ended(&format!("{common}; function = '(b + w*x - y)^2/2'")),
    );
    assert_close(factored.parameters(), plain.parameters());
    assert_close(&[factored.cost()], &[plain.cost()]);
}

#[test]
fn a_long_run_follows_its_rate_formula_however_it_is_cut_up() {
    let keys = format!("{STUDY}; batch = 1; order = 'cycle'; steps = 20000; rate = '0.05/(t + 1)^0.6 * 0.9999^epoch'");
    let (rows, mut want) = ([(1.0, 2.1), (2.0, 3.9), (3.0, 6.2), (4.0, 7.8), (5.0, 10.4)], [0.0; 2]);
    for (t, (x, y)) in (0..20000).zip(rows.into_iter().cycle()) {
        let step = 0.05 / f64::from(t + 1).powf(0.6) * 0.9999_f64.powi(t / 5) * (want[0] + want[1] * x - y);
        want = [want[0] - step, want[1] - step * x];
    }
    let (whole, mut stages) = (ended(&keys), Run::new(settings(&keys)));
    assert_close(whole.parameters(), &want);
    [9000, 4000, 4100, 15_001, 14_000, 20_000].into_iter().for_each(|step| stages.seek(step));
    assert_eq!(stages.parameters(), whole.parameters());
}

#[test]
fn history_stays_small_and_keeps_a_bounce() {
    let run = ended("function = 'x^2'; start = { x = 1 }; rate = 1; steps = 300001");
    assert!(run.history().len() < 3000);
    assert_eq!(run.history()[2000].extremes.parameter(0, run.state()), Some(Range { low: -1.0, high: 1.0 }));
}

#[test]
fn the_ladder_has_rungs_at_one_and_three() {
    assert_eq!([0.1, 0.3, 0.05, 1e-6].map(|rate| next_rung(rate, true)), [0.3, 1.0, 0.1, 3e-6]);
    assert_eq!([0.1, 0.3, 0.05].map(|rate| next_rung(rate, false)), [0.03, 0.1, 0.03]);
    let moved = |text: &str| RateKey::Formula(text.into()).moved(true);
    assert_eq!(moved("0.1/(t + 5)"), RateKey::Formula("0.3/(t + 5)".into()));
    assert_eq!(moved("1/(t + 5) + 0.01"), RateKey::Formula("3*(1/(t + 5) + 0.01)".into()));
}

fn any_keys() -> impl Strategy<Value = String> {
    let batched = ["gd", "momentum", "nesterov", "adagrad", "rmsprop", "adam"].into_iter().flat_map(|method| {
        ["shuffle", "cycle", "random"]
            .map(|order| format!("{STUDY}; method = '{method}'; batch = 2; order = '{order}'; tolerance = 1e-9"))
    });
    let whole = MethodName::all()
        .map(|method| &method.built_in().name)
        .flat_map(|method| [BOWL, STUDY].map(|problem| format!("{problem}; method = '{method}'")));
    (prop::sample::select(batched.chain(whole).collect::<Vec<_>>()), prop::sample::select(&[0.001, 0.05, 0.22][..]))
        .prop_map(|(keys, rate)| format!("{keys}; rate = {rate}; steps = 6000"))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn forward_then_back_equals_fewer_steps_forward_bit_for_bit(keys in any_keys(), forward in 0..5000_u64, back in 0..1000_u64) {
        let (mut there_and_back, mut direct) = (Run::new(settings(&keys)), Run::new(settings(&keys)));
        there_and_back.seek(forward);
        let target = there_and_back.step().saturating_sub(back);
        there_and_back.seek(target);
        (target.saturating_sub(20)..=target).for_each(|step| direct.seek(step));
        let picture = |run: &Run| {
            let history: Vec<_> = run.history().iter().map(|bucket| (bucket.start.step, bucket.extremes.clone())).collect();
            let bits: Vec<u64> = run.parameters().iter().chain([&run.cost()]).map(|value| value.to_bits()).collect();
            (run.step(), bits, run.ending().cloned(), run.last_step().map(|step| (step.before.parameters.clone(), step.rows.clone())), history)
        };
        prop_assert!(picture(&there_and_back) == picture(&direct));
        let replayed = direct.replay(target..=target).next().unwrap();
        prop_assert_eq!(&replayed.parameters, direct.parameters());
    }

    #[test]
    fn every_method_ends_within_its_bounds_from_any_start(
        cost in prop::sample::select(&["x^2 + y^2", "abs(x) - y", "sin(9x)*y", "floor(x) + exp(y)", "x*y", "sqrt(x^2 + y^2 + 1)"][..]),
        starts in prop::array::uniform2(prop::sample::select(&[0.0, -0.0, 1.0, -3.5, 1e-300, 40.0][..])),
        bounds in prop::sample::select(&[[1.0, 2.0], [0.0, 0.0], [-1e-320, 5e-324], [3.0, f64::INFINITY], [-1e100, -1e99]][..]),
        rate in prop::sample::select(&[5e-324, 1e-9, 1.0, 1e300][..]),
        shrink in prop::sample::select(&[0.5, 0.999_999_999][..]),
    ) {
        for method in MethodName::all().map(|method| &method.built_in().name) {
            let [x, y] = starts;
            let keys = format!("function = '{cost}'; start = {{ x = {x:?}, y = {y:?} }}; bounds = {{ x = {bounds:?} }}");
            let run = ended(&format!("{keys}; method = '{method}'; rate = {rate:?}; shrink = {shrink}; steps = 3"));
            prop_assert!(run.ending().is_some());
            prop_assert!(run.step() == 0 || (bounds[0]..=bounds[1]).contains(&run.parameters()[0]), "{method}");
        }
    }
}
