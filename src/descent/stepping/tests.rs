use super::batches::Pass;
use super::fast::FastStepper;
use super::history::Extremes;
use super::state::State;
use super::stepper::Stepper;
use crate::descent::tests::{BOWL, STUDY, assert_close, ended, settings};
use crate::descent::{Batching, Order, Run};

/// The rows come from a Python program, written from the definitions of SplitMix64, PCG and the Fisher–Yates shuffle.
#[test]
fn a_seed_gives_the_same_rows_in_every_release() {
    let cases = [
        (Order::Shuffle, [[0, 2, 8, 3, 1, 7, 4, 5, 9, 6], [2, 4, 6, 3, 7, 1, 0, 5, 9, 8]]),
        (Order::Random, [[6, 7, 7, 5, 9, 2, 8, 4, 7, 2], [8, 8, 6, 0, 1, 2, 9, 2, 7, 9]]),
    ];
    for (order, passes) in cases {
        let (batching, mut pass) = (Batching { size: 1, rows: 10, order, seed: 5 }, Pass::default());
        assert_eq!([0, 10].map(|taken| pass.rest(batching, taken).to_vec()), passes);
    }
}

#[test]
fn the_fast_path_for_one_row_agrees_with_the_plain_loop() {
    for (size, more) in [(1, ""), (2, "penalty = 'w0^2/9'"), (3, "order = 'cycle'"), (11, "tolerance = 1e-9"), (50, "")]
    {
        let join = |part: &dyn Fn(usize) -> String, between| (0..size).map(part).collect::<Vec<_>>().join(between);
        let (model, start) = (join(&|i| format!("w{i}*cos({i}x)"), " + "), join(&|i| format!("w{i} = 0.1"), ", "));
        let keys = format!("data = 'large'; model = 'x + {model}'; target = 'y'; start = {{ {start} }}; {more}");
        let mut fast = ended(&format!("{keys}; batch = 1; steps = 10000; rate = '0.01/(1 + t/9000)'"));

        let mut plain = State::first(fast.settings());
        Stepper::default().steps(fast.settings(), &mut plain, 10_000, &mut Extremes::of(fast.state(), true));
        assert_close(fast.parameters(), &plain.parameters);
        assert_close(fast.state().gradient(), plain.gradient());

        let end = fast.parameters().to_vec();
        [8100, 8191, 8192, 8193, 9001, 10_000].into_iter().for_each(|step| fast.seek(step));
        assert_eq!(fast.parameters(), end);
    }
}

#[test]
fn the_other_fast_paths_give_the_plain_loops_bits_and_stop_where_it_does() {
    let network = "data = 'large'; model = 'v @ tanh(w*x + b)'; target = 'y'; batch = 7; \
        start = { v = 'normal(0, 1, [50])', w = 'normal(0, 1, [50])', b = 'zeros([50])' }";
    let root = "function = 'sqrt(x) + y^2'; start = { x = 1, y = 1 }";
    let problems = [BOWL, root, &format!("{STUDY}; batch = 2"), &format!("{STUDY}; batch = 1"), network];
    let methods = [
        "rate = 0.01",
        "rate = 9",
        "rate = '0.01 - t/3000'",
        "rate = 0.01; method = 'adam'",
        "update = 'theta -= 0.001*(g + old)/(1 + epoch) ¦ old = g'",
        "update = 'theta -= g/(cost + 100 + t)'",
        "update = 'm = 1e30*m + 1 ¦ theta -= 0.01*sign(g)/m'",
    ];
    for keys in problems.iter().flat_map(|problem| methods.map(|method| format!("{problem}; {method}; steps = 60"))) {
        let settings = settings(&keys);
        let start = State::first(&settings);
        let extremes = Extremes::of(&start, settings.batching.is_some());
        let (mut plain, mut fast) = ((start.clone(), extremes.clone()), (start, extremes));
        let stop = Stepper::default().steps(&settings, &mut plain.0, 60, &mut plain.1);
        assert_eq!(FastStepper::new(&settings).steps(&settings, &mut fast.0, 60, &mut fast.1), stop, "{keys}");
        assert_eq!(fast.0.step, plain.0.step, "{keys}");
        if stop.is_none() {
            assert_eq!(format!("{fast:?}"), format!("{plain:?}"), "{keys}");
        }
    }
}

#[test]
fn a_run_with_large_states_keeps_within_its_budget_and_still_steps_back_exactly() {
    let keys = "function = 'sum(W^2)'; start = { W = 'normal(0, 1, [100, 200])' }; method = 'momentum'; rate = 1e-4";
    let mut run = ended(&format!("{keys}; steps = 300"));
    assert!(run.history().iter().map(|bucket| bucket.start.bytes()).sum::<usize>() <= 32 << 20);
    let mut direct = Run::new(settings(&format!("{keys}; steps = 300")));
    direct.seek(281);
    (281..300).rev().for_each(|step| run.seek(step));
    assert_eq!(run.parameters(), direct.parameters());
    assert_eq!(run.history().last().unwrap().extremes, direct.history().last().unwrap().extremes);
}
