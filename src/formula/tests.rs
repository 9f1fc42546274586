use std::f64::consts::PI;
use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// The inputs of every test, and their shapes. `p` and `q` are columns, and `i` is a column of indices below 3.
const INPUTS: [(&str, Shape); 7] = [
    ("x", Shape::Number),
    ("y", Shape::Number),
    ("v", Shape::Vector(3)),
    ("u", Shape::Vector(2)),
    ("A", Shape::Matrix(3, 3)),
    ("W", Shape::Matrix(2, 3)),
    ("L", Shape::Vector(9)),
];
const SIZE: usize = 31;
const COLUMNS: [&str; 3] = ["p", "q", "i"];

struct Test {
    graph: Graph,
    inputs: Vec<Node>,
    root: Node,
}

fn try_build(text: &str) -> Result<Test, Diagnostic> {
    let (mut graph, mut first) = (Graph::default(), 0);
    let inputs: Vec<Node> = INPUTS
        .iter()
        .map(|(_, shape)| {
            first += shape.size();
            graph.input(first - shape.size(), *shape)
        })
        .collect();
    let names = INPUTS.map(|(name, _)| name);
    let formula =
        Known { values: &names, columns: &COLUMNS, advice: None }.parse(text).map_err(|all| all[0].clone())?;
    let mut scope = |graph: &mut Graph, name: &str| {
        let column = COLUMNS.iter().position(|column| *column == name).map(|index| graph.column(index));
        column.or(names.iter().position(|known| *known == name).map(|index| inputs[index]))
    };
    let root = formula.build(&mut graph, &mut scope)?.root();
    let root = formula.as_number(&mut graph, root, "the value")?;
    Ok(Test { graph, inputs, root })
}

fn build(text: &str) -> Test {
    try_build(text).unwrap_or_else(|fault| panic!("{text}: {}", fault.sentence()))
}

/// x and y are as given, v is [1, 2, 3], u is [4, 5], A counts from 6 and W from 15.
fn point(x: f64, y: f64) -> Vec<f64> {
    [x, y].into_iter().chain((1..=SIZE - 2).map(|count| count as f64)).collect()
}

impl Test {
    fn at(&self, nodes: &[Node], inputs: &[f64], row: &[f64]) -> Vec<f64> {
        let values = self.graph.evaluate(nodes, inputs, row);
        nodes.iter().flat_map(|node| values.of(*node).values.clone()).collect()
    }
}

fn value(text: &str, x: f64) -> f64 {
    let test = build(text);
    test.at(&[test.root], &point(x, 2.0), &[])[0]
}

fn slopes(text: &str, x: f64) -> Vec<f64> {
    let mut test = build(text);
    let slopes = test.graph.gradient(test.root, &test.inputs);
    test.at(&slopes, &point(x, 2.0), &[])
}

fn fault(text: &str) -> String {
    try_build(text).err().unwrap_or_else(|| panic!("{text} is accepted")).sentence()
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
        ("x²y", 18.0),
        ("x**2 - -x", 12.0),
        ("x + 1 > 2 and x != 4 or x < 0", 1.0),
        ("max(x, 5) + min(x, 5) + abs(-x) + floor(-1.5)", 9.0),
        ("sign(-x) + relu(-x) + relu(x) + if(x > 5, ln(-x), 7)", 9.0),
    ];
    for (text, expected) in cases {
        assert!((value(text, 3.0) - expected).abs() < 1e-12, "{text} gave {}", value(text, 3.0));
    }
}

#[test]
fn formulas_pasted_from_numpy_and_matlab_mean_what_they_did_there() {
    let cases = [
        ("np.exp(-x) + x**2", 9.0 + (-3_f64).exp()),
        ("(x - np.pi)**2", (3.0 - PI) * (3.0 - PI)),
        ("math.sqrt(x + 1) + np.maximum(x, 7) + torch.abs(-x)", 12.0),
        ("x.^2 - 4.*x + x./y", -1.5),
        ("x + 1_000 + 0.000_5", 1003.0005),
    ];
    for (text, expected) in cases {
        assert!((value(text, 3.0) - expected).abs() < 1e-12, "{text} gave {}", value(text, 3.0));
    }
}

/// The values are NumPy's.
#[test]
fn arrays_follow_numpy() {
    let cases = [
        ("v @ [1, x, y]", 13.0),
        ("sum(W @ v)", 214.0),
        ("(u @ W)[2]", 168.0),
        ("(W @ A)[1, 0] + transpose(W)[2, 1]", 539.0),
        ("sum(W + v) + sum(W*transpose([u]))", 594.0),
        ("sum(W[1]) + v[-1] + A[v[0]][y]", 71.0),
        ("mean(A) + norm([x, 4]) + min(v) + max(W)", 36.0),
        ("sum(v[[0, 0, 2]]) + sum(v > 1) + sum(zeros([2, 2]))", 7.0),
        ("logsumexp(1000*v) + softmax(v)[0]", 3000.09003057317),
        ("2*v @ v/4", 7.0),
    ];
    for (text, expected) in cases {
        assert!((value(text, 3.0) - expected).abs() < 1e-9, "{text} gave {}", value(text, 3.0));
    }
}

#[test]
fn a_wrong_shape_is_told_with_both_shapes_and_a_fix() {
    let cases = [
        ("W @ u", "W is 2×3, so `@` needs 3 values, and u has 2"),
        ("sum(v + u)", "v has 3 values, and u has 2 values, so they cannot be combined"),
        ("v[3]", "this index is 3, but those of v run from 0 to 2: indices count from 0"),
        ("v[0.5]", "this index is 0.5"),
        ("sum([[1, 2], [3]])", "this list is ragged: [1, 2] has 2 values, but [3] has 1 value"),
        ("v", "the value must be one number, but this has 3 values"),
        ("x @ v", "x is a number, and `@` takes vectors and matrices"),
        ("p - mean(p)", "`standardize`"),
        ("sum(zeros([100000, 100000]))", "past the limit of 1,000,000 numbers"),
        ("sum(zeros([2.5]))", "a shape is a list of one or two whole numbers"),
        ("sum(W.T)", "`transpose(W)`"),
    ];
    for (text, expected) in cases {
        assert!(fault(text).contains(expected), "{text}: {}", fault(text));
    }
    for text in ["2*[x + 1]", "[x - 3]^2", "[x - 3]", "x[x + 1]", "2[x + 1]", "exp([x])"] {
        assert!(fault(text).contains("use round ones"), "{text}: {}", fault(text));
    }
}

#[test]
fn a_users_own_name_hides_a_new_function_even_before_a_bracket() {
    assert_eq!(value_of("mean(2 + 1)^2", &[("mean", Array::number(5.0))]), Ok(45.0));
    assert_eq!(value_of("exp(0)", &[("exp", Array::number(5.0))]), Ok(1.0));
}

#[test]
fn a_formula_with_two_readings_names_both() {
    assert_eq!(fault("y + 1/2x"), "`1/2x` has two readings: write `(1/2)*x` or `1/(2*x)`");
    assert_eq!(fault("2^2x"), "`2^2x` has two readings: write `(2^2)*x` or `2^(2*x)`");
    assert!(fault("0 < x < 1").contains("`and`"));
    assert!(fault("(x(1) - 3)^2").starts_with("`x(1)` may be an index or a product"));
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
    assert_eq!(fault("np.power(x, 2)"), "unknown function `np.power`: write a power as `x^2`");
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
    let cases = [
        ("ln(x)", Some("ln(0)")),
        ("1/(1/x)", Some("1/0")),
        ("max(1, sqrt(x - 1))", Some("sqrt(-1)")),
        ("if(x > 1, ln(x), sum(sqrt(2 - v)))", Some("sqrt(-1)")),
        ("exp(x + 800)", None),
    ];
    for (text, operation) in cases {
        let test = build(text);
        let breakdown = test.graph.breakdown(&[test.root], &point(0.0, 0.0), &[]).unwrap();
        assert_eq!(breakdown.operation.as_deref(), operation, "{text}");
    }
}

#[test]
fn slopes_at_corners_are_pytorchs() {
    for text in ["relu(x)", "abs(x)", "norm([x, x])", "sign(x)"] {
        assert_eq!(slopes(text, 0.0)[0], 0.0, "{text}");
    }
    assert_eq!(slopes("max([x, y, 1])", 2.0)[..2], [0.5, 0.5]);
}

#[test]
fn a_branch_that_is_not_taken_may_have_no_value_and_no_slope() {
    assert_eq!(slopes("if(x > 0, sqrt(x), -3x)", -1.0)[0], -3.0);
    assert_eq!(slopes("if(x > 0, sqrt(x)*y, y^2) + if(x > 0, ln(sqrt(x)), x)", -1.0)[..2], [1.0, 4.0]);
    assert_eq!(slopes("sum(if(v > 2, ln(v - 2), v^2))", 0.0)[2..5], [2.0, 4.0, 1.0]);
}

#[test]
fn slopes_print_as_a_person_would_write_them() {
    let slope_text = |text: &str| {
        let mut test = build(text);
        let slope = test.graph.gradient(test.root, &test.inputs)[0];
        test.graph.print(slope, &["x".into(), "y".into()], &[], 80).unwrap()
    };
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
        ("logsumexp(W @ [1, 2, 3]) - u[0] + sum(relu(v))", true),
        ("x^4 - 2x^2", false),
        ("x*y", false),
        ("(x^2 - 1)^2", false),
        ("u @ relu(W @ [1, 2, 3])", false),
        ("if(x > 0, 1, x^2)", false),
    ];
    for (text, convex) in cases {
        let test = build(text);
        assert_eq!(test.graph.is_convex(test.root, &[]), convex, "{text}");
    }
}

/// The sums over the rows of the outputs.
fn sums(test: &mut Test, outputs: &[Node], inputs: &[f64], columns: &Columns, rows: Rows) -> Vec<f64> {
    let mut program = Program::new(&test.graph, SIZE, outputs, RowUse::Sum, Precision::Quick);
    program.inputs().copy_from_slice(inputs);
    program.run(columns, rows);
    (0..outputs.len()).flat_map(|output| program.output(output).to_vec()).collect()
}

#[test]
fn a_sum_that_is_shared_among_threads_counts_each_row_once() {
    let mut test = build("p*(p + 1)");
    let sum = test.graph.sum_rows(test.root);
    for count in [512, 513, 100_000, 262_145_u64] {
        let column = Arc::new((1..=count).map(|row| row as f64).collect());
        let total = sums(&mut test, &[sum], &[0.0; SIZE], &[column], Rows::First(count as usize));
        assert_eq!(total, [(count * (count + 1) * (count + 2) / 3) as f64]);
    }
}

#[test]
fn quick_functions_stay_within_a_few_last_places_of_libm() {
    let plain = ["exp(p)", "ln(p)", "tanh(p)", "sigmoid(p)", "softplus(p)", "sin(p)", "cos(p)", "p^7", "p^-3"];
    let unusual = [0.0, 1.0, 1e-310, 700.0, 710.0, 740.0, 1e7, 1e200, 710.0 * PI, f64::INFINITY, f64::NAN];
    let sizes = (0..1500).map(|index| 10_f64.powf(f64::from(index) / 110.0 - 11.0)).chain(unusual);
    let column: Arc<Vec<f64>> = Arc::new(sizes.flat_map(|size| [size, -size]).collect());
    for (text, places) in plain.map(|text| (text, 6.0)).into_iter().chain([("p^1.3", 100.0), ("0.9^p", 1500.0)]) {
        let test = build(text);
        let mut program = Program::new(&test.graph, SIZE, &[test.root], RowUse::Each, Precision::Quick);
        for (got, x) in
            program.table(std::slice::from_ref(&column), Rows::First(column.len())).into_iter().zip(&*column)
        {
            let want = test.at(&[test.root], &[0.0; SIZE], &[*x])[0];
            let is_close = (got - want).abs() <= places * f64::EPSILON / 2.0 * want.abs() + 1e-305;
            assert!(is_close || got == want || (got.is_nan() && want.is_nan()), "{text} at {x}: {got}, not {want}");
        }
    }
}

/// A smooth formula whose value is a number, made from numbers (`N`), vectors of three (`V`) and 3×3 matrices (`M`).
fn smooth_formula() -> impl Strategy<Value = String> {
    const NUMBERS: &str = "(N + N)¦(N - N)¦(N*N)¦(N/(2 + N^2))¦(-N)¦(N^2)¦(N^3)¦((1 + N^2)^sin(N))¦sin(N)¦cos(N)¦tanh(N)¦\
        sigmoid(N)¦softplus(N)¦exp(sin(N))¦tan(sin(N))¦atan(N)¦sinh(cos(N))¦cosh(sin(N))¦ln(1 + N^2)¦log2(2 + sin(N))¦\
        log10(1 + N^2)¦sqrt(1 + N^2)¦(V @ V)¦(V @ V)¦sum(V)¦mean(M)¦norm(V + 9)¦logsumexp(V)¦logsumexp(M)¦V[1]¦V[i]¦\
        M[i, 2]¦M[2, i]¦(u @ (W @ V))¦sum(W*V)¦(L @ sin(N*L))¦if(i > 0, N/i, N)¦sum(V[[i, 0, i]])";
    const VECTORS: &str = "[N, N, N]¦(V + V)¦(V*N)¦(N - V)¦tanh(V)¦sigmoid(V)¦(M @ V)¦(M @ V)¦(V @ M)¦softmax(V)¦M[i]¦\
        M[1]¦(u @ W)¦if([1, i, 0], V, ln(1 + V^2))";
    const MATRICES: &str = "[V, V, V]¦transpose(M)¦(M @ M)¦(M + V)¦(M*transpose([V]))¦(N*M)¦sin(M)¦\
        (transpose(W) @ W)¦(transpose([V]) @ [V])";
    const LEAVES: [&str; 3] = ["x¦y¦p¦q¦0.5¦(-1)", "v¦v¦[1, p, q]", "A"];
    fn expand(text: &str, depth: u32, picks: &mut dyn Iterator<Item = usize>) -> String {
        let part = |letter: char| {
            let Some(kind) = "NVM".find(letter) else { return letter.to_string() };
            let pick = picks.next().unwrap_or(0);
            let options =
                if depth == 0 || pick.is_multiple_of(5) { LEAVES[kind] } else { [NUMBERS, VECTORS, MATRICES][kind] };
            let options: Vec<&str> = options.split('¦').collect();
            expand(options[pick / 5 % options.len()], depth.saturating_sub(1), picks)
        };
        text.chars().map(part).collect()
    }
    prop::collection::vec(0..100_000_usize, 60).prop_map(|picks| expand("N*sin(N)", 3, &mut picks.into_iter()))
}

fn small_point() -> impl Strategy<Value = Vec<f64>> {
    prop::collection::vec(-0.8..0.8, SIZE)
}

fn rows(count: u32) -> Vec<Arc<Vec<f64>>> {
    let column = |value: fn(f64) -> f64| Arc::new((0..count).map(|row| value(f64::from(row))).collect());
    vec![column(f64::sin), column(f64::cos), column(|row| row % 3.0)]
}

fn is_close(got: f64, want: f64, share: f64) -> bool {
    (got - want).abs() <= share * want.abs().max(1.0)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn first_and_second_derivatives_match_finite_differences(text in smooth_formula(), at in small_point()) {
        let (mut test, row) = (build(&text), [0.3, -0.6, 2.0]);
        let first = test.graph.gradient(test.root, &test.inputs);
        let mixed: Vec<Node> = first.iter().map(|slope| test.graph.sum(*slope)).collect();
        for node in [test.root, mixed[0], mixed[2], mixed[4]] {
            let slopes = test.graph.gradient(node, &test.inputs);
            for (input, slope) in test.at(&slopes, &at, &row).into_iter().enumerate() {
                let moved = |by: f64| {
                    let mut moved = at.clone();
                    moved[input] += by;
                    test.at(&[node], &moved, &row)[0]
                };
                let estimate = (moved(1e-6) - moved(-1e-6)) / 2e-6;
                prop_assert!(is_close(slope, estimate, 1e-4), "{slope} against {estimate}");
            }
        }
    }

    #[test]
    fn a_program_gives_what_the_plain_evaluation_does(text in smooth_formula(), at in small_point(), count in 1..80_u32) {
        let (mut test, columns) = (build(&text), rows(count));
        let row = |row: usize| columns.iter().map(|column| column[row]).collect::<Vec<f64>>();
        let outputs = [vec![test.root], test.graph.gradient(test.root, &test.inputs)].concat();
        let plain: Vec<Vec<f64>> = (0..count as usize).map(|index| test.at(&outputs, &at, &row(index))).collect();

        let mut each = Program::new(&test.graph, SIZE, &outputs, RowUse::Each, Precision::Exact);
        each.inputs().copy_from_slice(&at);
        for (got, want) in each.table(&columns, Rows::First(count as usize)).into_iter().zip(plain.concat()) {
            prop_assert!(is_close(got, want, 1e-11), "each row: {got} against {want}");
        }
        let sum = test.graph.sum_rows(test.root);
        let summed = [vec![sum], test.graph.gradient(sum, &test.inputs)].concat();
        let backwards: Vec<u32> = (0..count).rev().collect();
        for (entry, got) in sums(&mut test, &summed, &at, &columns, Rows::Listed(&backwards)).into_iter().enumerate() {
            let want = plain.iter().map(|row| row[entry]).sum();
            prop_assert!(is_close(got, want, 1e-9), "sum {entry}: {got} against {want}");
        }
        let mut one = Program::new(&test.graph, SIZE, &summed, RowUse::One(3), Precision::Exact);
        one.inputs().copy_from_slice(&[at.clone(), row(0)].concat());
        one.run_without_data();
        for (got, want) in (0..summed.len()).flat_map(|output| one.output(output)).zip(&plain[0]) {
            prop_assert!(is_close(*got, *want, 1e-11), "one row: {got} against {want}");
        }
    }

    #[test]
    fn second_derivatives_of_a_sum_are_the_sums_of_each_rows(text in smooth_formula(), at in small_point()) {
        let (mut test, columns) = (build(&text), rows(5));
        let sum = test.graph.sum_rows(test.root);
        let [of_row, of_sum] = [test.root, sum].map(|root| {
            let slope = test.graph.gradient(root, &test.inputs)[2];
            let slope = test.graph.sum(slope);
            test.graph.gradient(slope, &test.inputs)
        });
        let row = |row: usize| columns.iter().map(|column| column[row]).collect::<Vec<f64>>();
        let plain: Vec<Vec<f64>> = (0..5).map(|index| test.at(&of_row, &at, &row(index))).collect();
        for (entry, got) in sums(&mut test, &of_sum, &at, &columns, Rows::First(5)).into_iter().enumerate() {
            let want = plain.iter().map(|row| row[entry]).sum();
            prop_assert!(is_close(got, want, 1e-9), "{entry}: {got} against {want}");
        }
    }

    #[test]
    fn a_range_holds_every_value_inside_it(text in smooth_formula(), at in small_point()) {
        let (test, unit) = (build(&text), Range { low: -1.0, high: 1.0 });
        let range = test.graph.range(test.root, |_| unit, &[unit, unit, Range { low: 0.0, high: 2.0 }]);
        prop_assert!(range.low.is_nan() || range.contains(test.at(&[test.root], &at, &[0.3, -1.0, 1.0])[0]));
    }

    #[test]
    fn a_printed_formula_reads_back_the_same(text in "[xy2]([-+*/^][xy2]|[-+*/^]\\(-?[xy2][-+*/][xy2]\\)){0,3}") {
        let test = build(&text);
        let printed = test.graph.print(test.root, &["x".into(), "y".into()], &[], 200).unwrap();
        let (before, after) = (value(&text, 1.3), value(&printed, 1.3));
        prop_assert!(!before.is_finite() || is_close(after, before, 1e-9), "{printed}");
    }
}

/// The counts of rows give one row, padding, several blocks, and parts for threads.
#[test]
fn a_layers_gradient_matches_the_plain_evaluation_at_every_size_of_tile() {
    let sizes = [(5, 3, 63), (37, 21, 95), (8, 64, 32), (1, 9, 600), (10, 50, 1), (17, 2, 10), (26, 41, 700)];
    for (units, features, count) in sizes {
        let mut graph = Graph::default();
        let weights = graph.input(0, Shape::Matrix(units, features));
        let biases = graph.input(units * features, Shape::Vector(units));
        let columns: Vec<Node> = (0..features).map(|index| graph.column(index)).collect();
        let (row, class) = (graph.stack(columns, Shape::Vector(features)), graph.column(features));
        let product = graph.matrix_product(weights, row);
        let scores = graph.binary(Op::Add, product, biases);
        let (all, own) = (graph.log_sum_exp(scores), graph.index(scores, &[class]).unwrap());
        let of_row = graph.binary(Op::Multiply, all, own);
        let sum = graph.sum_rows(of_row);
        let slopes = graph.gradient(sum, &[weights, biases]);

        let inputs: Vec<f64> = (0..units * (features + 1)).map(|index| (index as f64).sin()).collect();
        let cell = |row: usize, column: usize| match column < features {
            true => ((row * features + column) as f64).cos(),
            false => (row % units) as f64,
        };
        let columns: Vec<_> =
            (0..=features).map(|at| Arc::new((0..count).map(|row| cell(row, at)).collect())).collect();
        let mut want = vec![0.0; inputs.len()];
        for row in 0..count {
            let values = graph.evaluate(&slopes, &inputs, &(0..=features).map(|at| cell(row, at)).collect::<Vec<_>>());
            let row_slopes = slopes.iter().flat_map(|slope| &values.of(*slope).values);
            want.iter_mut().zip(row_slopes).for_each(|(total, slope)| *total += slope);
        }
        let mut program = Program::new(&graph, inputs.len(), &slopes, RowUse::Sum, Precision::Quick);
        program.inputs().copy_from_slice(&inputs);
        let (forwards, backwards): (Vec<u32>, Vec<u32>) = (0..count as u32).zip((0..count as u32).rev()).unzip();
        for rows in [Rows::First(count), Rows::Listed(&forwards), Rows::Listed(&backwards)] {
            program.run(&columns, rows);
            let got = program.output(0).iter().chain(program.output(1));
            assert!(got.zip(&want).all(|(got, want)| is_close(*got, *want, 1e-9)), "{units} units, {rows:?}");
        }
    }
}

#[test]
fn a_product_of_shared_matrices_matches_the_plain_evaluation_at_every_width() {
    for (rows, columns) in [1, 2, 5, 7].into_iter().flat_map(|rows| (1..70).map(move |columns| (rows, columns))) {
        let mut graph = Graph::default();
        let (left, right) =
            (graph.input(0, Shape::Matrix(rows, 19)), graph.input(rows * 19, Shape::Matrix(19, columns)));
        let product = graph.matrix_product(left, right);
        let inputs: Vec<f64> = (0..19 * (rows + columns)).map(|index| (index * index % 23) as f64).collect();
        let mut program = Program::new(&graph, inputs.len(), &[product], RowUse::Sum, Precision::Quick);
        program.inputs().copy_from_slice(&inputs);
        program.run_without_data();
        assert_eq!(program.output(0), graph.evaluate(&[product], &inputs, &[]).of(product).values, "{rows}×{columns}");
    }
}
