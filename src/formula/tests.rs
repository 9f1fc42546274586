use std::f64::consts::PI;
use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// The formula over `x` and `y`.
fn build(text: &str) -> (Graph, Node) {
    let mut graph = Graph::default();
    let formula = Formula::parse(text).unwrap();
    let input = |leaf: &Leaf| ["x", "y"].iter().position(|name| leaf.name() == Some(name));
    let root = formula.build(&mut graph, |graph, leaf| input(leaf).map(|index| graph.input(index)));
    (graph, root)
}

fn value(text: &str, x: f64) -> f64 {
    let (graph, root) = build(text);
    graph.compile(2, &[root]).at(&[x])[0]
}

fn fault(text: &str) -> String {
    Formula::parse(text).and_then(|formula| formula.value(&[("x", 1.0), ("y", 2.0)])).unwrap_err().sentence()
}

fn slope_text(text: &str) -> String {
    let (mut graph, root) = build(text);
    let slope = graph.gradient(root, 2)[0];
    graph.print(slope, &["x".into(), "y".into()], 80).unwrap()
}

#[test]
fn formulas_are_read_as_on_paper() {
    let cases = [
        ("-x^2", -9.0),
        ("2^3^2", 512.0),
        ("10 - x - 3 + 24/x/2", 8.0),
        ("2x + 3x^2 + 2(x+1)^2 + (x+1)(x-1) + x(x+1)", 85.0),
        ("2e3 + 1.5e-1 + .85", 2001.0),
        ("2×x² − 3·x³ + 9x⁻¹", -60.0),
        ("x**2 - -x", 12.0),
        ("x + 1 > 2 and x != 4 or x < 0", 1.0),
        ("max(x, 5) + min(x, 5) + abs(-x) + floor(-1.5)", 9.0),
    ];
    for (text, expected) in cases {
        assert!((value(text, 3.0) - expected).abs() < 1e-12, "{text} gave {}", value(text, 3.0));
    }
}

#[test]
fn a_formula_with_two_readings_names_both() {
    assert_eq!(fault("y + 1/2x"), "`1/2x` has two readings: write `(1/2)*x` or `1/(2*x)`");
    assert_eq!(fault("2^2x"), "`2^2x` has two readings: write `(2^2)*x` or `2^(2*x)`");
    assert!(fault("0 < x < 1").contains("`and`"));
}

#[test]
fn a_power_on_a_functions_name_is_moved_behind_its_bracket() {
    for text in ["1 - sin^2(x)", "sin²(x)"] {
        assert!(fault(text).contains("`sin(x)^2`"), "{}", fault(text));
    }
}

#[test]
fn unknown_names_get_a_suggestion() {
    assert_eq!(fault("sine(x)"), "unknown function `sine`: did you mean `sin`?");
    assert_eq!(fault("1/sqr(x)"), "unknown function `sqr`: did you mean `sqrt`?");
    assert_eq!(fault("xy"), "unknown name `xy`: did you mean `x*y`?");
    assert!(fault("normal(0, 1)").contains("only in `generate`"));
}

#[test]
fn deep_nesting_is_refused_and_a_long_sum_is_not() {
    let nested = |levels| format!("{}x{}", "(".repeat(levels), ")".repeat(levels));
    assert_eq!(value(&nested(100), 2.0), 2.0);
    assert!(fault(&nested(101)).contains("100 levels"));
    assert_eq!(value(&["x"; 5000].join("+"), 2.0), 10_000.0);
    assert!(fault(&["x"; 5001].join("+")).contains("10,000 characters"));
}

#[test]
fn no_value_is_told_from_overflow_and_never_masked() {
    for (text, overflow) in
        [("ln(x)", false), ("1/(1/x)", false), ("max(1, sqrt(x - 1))", false), ("exp(x + 800)", true)]
    {
        let (graph, root) = build(text);
        assert_eq!(graph.compile(2, &[root]).breakdown(&[0.0]).map(|cause| cause.overflow), Some(overflow), "{text}");
    }
}

#[test]
fn slopes_print_as_a_person_would_write_them() {
    assert_eq!(slope_text("x^2"), "2x");
    assert_eq!(slope_text("(x - 3)^2"), "2(x − 3)");
    assert_eq!(slope_text("x^4 - 2*x^2 + 0.5*x"), "4x³ − 4x + 0.5");
    assert_eq!(slope_text("(x^2 + 25*y^2)/2"), "x");
    assert_eq!(slope_text("sqrt(1 + x^2)"), "x/sqrt(1 + x²)");
}

#[test]
fn convexity_is_claimed_only_where_it_is_proved() {
    let cases = [
        ("x^4 + abs(y)", true),
        ("exp(x) + max(0, 1 - y)^2", true),
        ("x^4 - 2x^2", false),
        ("x*y", false),
        ("(x^2 - 1)^2", false),
    ];
    for (text, convex) in cases {
        let (graph, root) = build(text);
        assert_eq!(graph.is_convex(root, 2, &[]), convex, "{text}");
    }
}

/// The formula's sum over 32 rows that all hold this `x`, which is exactly 32 times what each row gives.
fn over_rows(lanes: &mut Lanes, x: f64) -> f64 {
    let mut total = [0.0];
    lanes.sum(&[], &[Arc::new(vec![x; 32])], Rows::First(32), &mut total);
    total[0] / 32.0
}

#[test]
fn a_sum_that_is_shared_among_threads_counts_each_row_once() {
    let (graph, root) = build("x*(x + 1)");
    for count in [8192, 8193, 100_000, 262_145_u64] {
        let (column, mut total) = (Arc::new((1..=count).map(|row| row as f64).collect()), [0.0]);
        Lanes::new(&graph.compile(1, &[root]), 0).sum(&[], &[column], Rows::First(count as usize), &mut total);
        assert_eq!(total[0], (count * (count + 1) * (count + 2) / 3) as f64);
    }
}

#[test]
fn a_sum_over_many_rows_stays_within_a_few_last_places_of_libm() {
    let plain = ["exp(x)", "ln(x)", "tanh(x)", "sigmoid(x)", "sin(x)", "cos(x)", "x^7", "x^-3"];
    let mut cases = Vec::from(plain.map(|text| (text, build(text), 6.0)));
    let (mut graph, x) = build("x");
    let softplus = graph.unary(Op::Softplus, x);
    cases.extend([("softplus", (graph, softplus), 6.0), ("x^1.3", build("x^1.3"), 100.0)]);

    let unusual = [0.0, 1.0, 1e-310, 700.0, 710.0, 740.0, 1e7, 1e200, 710.0 * PI, f64::INFINITY, f64::NAN];
    let sizes = (0..1500).map(|index| 10_f64.powf(f64::from(index) / 110.0 - 11.0)).chain(unusual);
    for (text, (graph, root), places) in cases {
        let tape = graph.compile(1, &[root]);
        let mut lanes = Lanes::new(&tape, 0);
        for x in sizes.clone().flat_map(|size| [size, -size]) {
            let (got, want) = (over_rows(&mut lanes, x), tape.at(&[x])[0]);
            let is_close = (got - want).abs() <= places * f64::EPSILON / 2.0 * want.abs() + 1e-305;
            assert!(is_close || got == want || (got.is_nan() && want.is_nan()), "{text} at {x}: {got}, not {want}");
        }
    }
}

fn smooth_formula() -> impl Strategy<Value = String> {
    let leaf = prop::sample::select(&["x", "y", "0.5", "2", "(-1)"][..]).prop_map(str::to_owned);
    let shapes = [
        "(A + B)",
        "(A - B)",
        "(A * B)",
        "(A / (2 + B^2))",
        "(-A)",
        "(A^2)",
        "(A^3)",
        "((1 + A^2)^sin(B))",
        "sin(A)",
        "cos(A)",
        "tanh(A)",
        "sigmoid(A)",
        "exp(sin(A))",
        "tan(sin(A))",
        "sinh(cos(A))",
        "cosh(sin(A))",
        "ln(1 + A^2)",
        "log2(2 + sin(A))",
        "log10(1 + A^2)",
        "sqrt(1 + A^2)",
    ];
    leaf.prop_recursive(3, 12, 2, move |inner| {
        (prop::sample::select(shapes.to_vec()), inner.clone(), inner)
            .prop_map(|(shape, a, b)| shape.replace('A', &a).replace('B', &b))
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn first_and_second_derivatives_match_finite_differences(text in smooth_formula(), x in -1.0..1.0, y in -1.0..1.0) {
        let (mut graph, root) = build(&text);
        let first = graph.gradient(root, 2);
        for node in [root, first[0], first[1]] {
            let slopes = graph.gradient(node, 2);
            let (tape, slopes) = (graph.compile(2, &[node]), graph.compile(2, &slopes).at(&[x, y]));
            for (slope, (dx, dy)) in slopes.into_iter().zip([(1e-6, 0.0), (0.0, 1e-6)]) {
                let estimate = (tape.at(&[x + dx, y + dy])[0] - tape.at(&[x - dx, y - dy])[0]) / 2e-6;
                prop_assert!((slope - estimate).abs() <= 1e-5 * estimate.abs().max(1.0), "{slope} against {estimate}");
            }
        }
    }

    #[test]
    fn blocks_of_rows_give_what_each_row_gives_alone(text in smooth_formula(), x in -1.0..1.0, count in 1..600_u32) {
        let (mut graph, root) = build(&text);
        let outputs = [&[root][..], &graph.gradient(root, 2), &[root]].concat();
        let tape = graph.compile(2, &outputs);
        let columns = [Arc::new((0..count).map(|row| f64::from(row).sin()).collect::<Vec<_>>())];
        let backwards: Vec<u32> = (0..count).rev().collect();
        let alone: Vec<Vec<f64>> = columns[0].iter().map(|y| tape.at(&[x, *y])).collect();

        let mut together: Vec<Vec<f64>> = Vec::new();
        tape.each_block(&[x], &columns, Rows::First(count as usize), |outputs| {
            together.extend((0..outputs[0].len()).map(|row| outputs.iter().map(|output| output[row]).collect()));
        });
        prop_assert_eq!(&together, &alone);
        let mut totals = [0.0; 4];
        Lanes::new(&tape, 1).sum(&[x], &columns, Rows::Listed(&backwards), &mut totals);
        for (output, total) in totals.into_iter().enumerate() {
            let want: f64 = alone.iter().map(|row| row[output]).sum();
            prop_assert!((total - want).abs() <= 1e-9 * want.abs().max(1.0), "{total} against {want}");
        }
    }

    #[test]
    fn a_range_holds_every_value_inside_it(text in smooth_formula(), x in -1.0..2.0, y in 0.0..1.0) {
        let (graph, root) = build(&text);
        let tape = graph.compile(2, &[root]);
        let range = tape.range([Range { low: -1.0, high: 2.0 }, Range { low: 0.0, high: 1.0 }]);
        prop_assert!(range.low.is_nan() || range.contains(tape.at(&[x, y])[0]));
    }

    #[test]
    fn a_printed_formula_reads_back_the_same(text in "[xy2]([-+*/^][xy2]|[-+*/^]\\(-?[xy2][-+*/][xy2]\\)){0,3}") {
        let (graph, root) = build(&text);
        let printed = graph.print(root, &["x".into(), "y".into()], 200).unwrap();
        let [before, after] = [&text, &printed].map(|text| {
            let (graph, root) = build(text);
            graph.compile(2, &[root]).at(&[1.3, 0.7])[0]
        });
        prop_assert!(!before.is_finite() || (before - after).abs() <= 1e-9 * before.abs().max(1.0), "{printed}");
    }
}
