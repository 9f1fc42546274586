use super::*;
use crate::tutor::diagnose;
use crate::tutor::fixtures::{CLOUD, HOMES, function, network, run};

/// The advice for a run, once following it has been seen to end where it says.
#[track_caller]
fn advice_within(keys: &str, allows: impl Fn(&str) -> bool) -> Option<Advice> {
    let run = run(keys, u64::MAX);
    let mut adviser = Adviser::new(&run, &diagnose(&run), AFTER_SHORT_RUN, allows);
    while adviser.has_work() {
        adviser.work();
    }
    let advice = adviser.advice()?;
    let mut followed = Run::new(Arc::new(run.settings().changed(&advice.changes).unwrap()));
    followed.seek(u64::MAX);
    assert!(followed.cost() == advice.cost && advice.cost < run.cost(), "{advice:?}");
    Some(advice)
}

#[track_caller]
fn changed_keys(keys: &str) -> Vec<String> {
    advice_within(keys, |_| true).map(|advice| advice.changes.entries().into_keys().collect()).unwrap_or_default()
}

#[test]
fn another_rate_is_offered_where_that_is_enough() {
    for rate in ["1e-9", "0.25", "7", "'0.01/(t + 1)'"] {
        assert_eq!(changed_keys(&format!("{}; rate = {rate}", function("4*(x - 2)^2 + 1", &[5.0]))), ["rate"]);
    }
    let valley = function("x^2 + 1000*y^2", &[100.0, 1.0]);
    assert_eq!(changed_keys(&format!("{valley}; method = 'adam'; rate = 0.01; steps = 3000")), ["rate"]);
}

#[test]
fn the_simplest_remedy_is_offered_though_newton_would_go_lower() {
    let bowl = function("x^2 + 4*y^2", &[1.0, 1.0]);
    assert_eq!(changed_keys(&format!("{bowl}; rate = 0.3; steps = 10")), ["rate"]);
    assert_eq!(changed_keys(&format!("{CLOUD}; rate = 1e-4; steps = 3")), ["rate"]);
    let wrong_sign = advice_within(&format!("{bowl}; rate = 0.1; steps = 10; update = 'theta += rate*g'"), |_| true);
    assert!(wrong_sign.unwrap().text.starts_with("With the method gd"));
}

#[test]
fn none_leads_to_an_endless_fall_or_to_ground_as_level() {
    let no_help = [
        format!("{}; rate = 0.1; method = 'rmsprop'", function("x^3 - 3*x*y^2", &[0.0, 0.0])),
        format!("{}; rate = 0.01; update = 'x -= rate*sign(g)'", function("-exp(-(x - 90)^2)", &[60.0])),
    ];
    for keys in no_help {
        let advice = advice_within(&keys, |_| true);
        assert!(advice.as_ref().is_none_or(|advice| (advice.cost + 1.0).abs() < 0.01), "{advice:?}");
    }
}

#[test]
fn standardizing_comes_with_a_rate_that_suits_it() {
    for rate in [3e-7, 0.01] {
        let advice = advice_within(&format!("{HOMES}; rate = {rate}"), |_| true).unwrap();
        assert!(advice.text.starts_with("Standardized, at rate 0.3, this ends at"), "{}", advice.text);
    }
}

#[test]
fn each_fault_gets_a_remedy_of_its_own_sort() {
    assert!(
        changed_keys(&format!("{}; rate = 0.001", function("x^2 + 400*y^2", &[3.0, 1.0]))).contains(&"method".into())
    );
    let saddle = format!("{}; rate = 0.3", function("x^2 + y^4/4 - y^2/2", &[0.6, 0.0]));
    assert!(changed_keys(&saddle).contains(&"start.y".into()));
    let twins = format!("{}; rate = 0.3; steps = 300", network(1, "tanh", "zeros(SHAPE)", 0.0));
    assert!(changed_keys(&twins).contains(&"start.W1".into()));
    assert!(!changed_keys(&format!("{CLOUD}; rate = 0.4; batch = 1; steps = 300")).is_empty());
}

#[test]
fn a_run_that_is_doing_well_or_has_no_minimum_gets_none() {
    for (formula, keys) in
        [("x^2", "steps = 10"), ("x^2", "steps = 100"), ("cos(x)", "steps = 900"), ("x", "steps = 9")]
    {
        assert_eq!(changed_keys(&format!("{}; rate = 0.1; {keys}", function(formula, &[1.0]))), [""; 0], "{formula}");
    }
}

#[test]
fn it_changes_only_what_is_allowed() {
    let keys = format!("{HOMES}; rate = 0.01");
    let advice = advice_within(&keys, |key| key == "standardize").unwrap();
    assert_eq!(advice.changes.summary(), "standardize true");
    assert_eq!(advice_within(&keys, |key| key == "seed"), None);
}

#[test]
fn a_run_too_long_to_repeat_is_tried_with_fewer_steps() {
    let keys = format!("{}; rate = 9; steps = 1000000000", function("x^2", &[1.0]));
    assert_eq!(changed_keys(&keys), ["rate", "steps"]);
}
