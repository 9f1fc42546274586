use super::*;
use crate::notation::Charset;
use crate::prose::Prose;

fn numbers(values: &[f64], within: Option<f64>, mistakes: &[f64]) -> NumberKey {
    NumberKey { values: values.to_vec(), within, mistakes: mistakes.iter().map(|value| vec![*value]).collect() }
}

fn formula(text: &str) -> FormulaKey {
    FormulaKey { formula: Some(text.to_owned()), ..FormulaKey::default() }
}

fn slope(of: &str, by: &str) -> FormulaKey {
    FormulaKey { slope: Some(Slope { of: of.to_owned(), by: by.to_owned() }), ..FormulaKey::default() }
}

/// "right", "wrong", or "again" for an answer that is not marked.
fn outcome(marked: Result<Mark, crate::diagnostic::Diagnostic>) -> &'static str {
    marked.map_or("again", |mark| if mark.is_right { "right" } else { "wrong" })
}

#[test]
fn a_sensibly_rounded_number_is_right_or_is_asked_for_more_digits() {
    let cases = [
        (0.3333333, "0.3333", "right"),
        (0.3333333, "0.333", "right"),
        (0.3333333, "1/3", "right"),
        (0.3333333, "0,333", "right"),
        (0.3333333, "3.33e-1", "right"),
        (0.3333333, "x = 0.3333", "right"),
        (0.3333333, "0.33", "again"),
        (0.3333333, "0.3", "again"),
        (0.3333333, "0", "wrong"),
        (0.64, "1", "wrong"),
        (0.3333333, "0.334", "wrong"),
        (0.3333333, "0.3330", "wrong"),
        (2.0 / 3.0, "0.667", "right"),
        (2.0 / 3.0, "0.666", "again"),
        (100.4, "100", "again"),
        (12345.678, "12346", "right"),
        (12.0, "12.0", "right"),
        (12.0, "10", "wrong"),
        (12.0, "11", "wrong"),
        (121.0, "120", "wrong"),
        (85432.0, "85400", "again"),
        (0.0, "0.0", "right"),
        (0.0, "0.001", "wrong"),
        (1.0, "1 +", "again"),
        (1.0, "", "again"),
        (1000.0, "1,000", "again"),
    ];
    for (answer, typed, expected) in cases {
        assert_eq!(outcome(numbers(&[answer], None, &[]).mark(typed)), expected, "{typed} for {answer}");
    }
}

#[test]
fn within_decides_alone_what_is_right() {
    let key = numbers(&[0.12345], Some(0.0001), &[]);
    assert_eq!(["0.1235", "0.123", "0.124"].map(|typed| outcome(key.mark(typed))), ["right", "again", "wrong"]);
}

#[test]
fn a_number_that_rounds_both_the_answer_and_a_mistake_needs_more_digits() {
    let key = numbers(&[0.99901], None, &[0.99933, -7.0]);
    assert_eq!(outcome(key.mark("0.999")), "again");
    assert_eq!(outcome(key.mark("0.9990")), "right");
    assert_eq!(key.mark("0.9993").unwrap().mistake, Some(0));
    assert_eq!(key.mark("-14/2").unwrap().mistake, Some(1));
}

#[test]
fn several_numbers_are_read_as_people_type_them() {
    let key = numbers(&[0.9, -1.3], None, &[]);
    let right = ["0.9, -1.3", "0.9,-1.3", "0.9 -1.3", "(0.9, -1.3)", "[0.9 -1.3]", "0,9; -1,3", "0,9 -1,3"];
    for typed in right.into_iter().chain(["w = 0.9, b = -1.3", "(1 - 0.1), (0.7 - 2)", "max(0.9, 0), -1.3"]) {
        assert_eq!(outcome(key.mark(typed)), "right", "{typed}");
    }
    let remark = |typed| key.mark(typed).unwrap().remark;
    assert_eq!(remark("0.9, 4"), "Only the second number is off.");
    assert_eq!(remark("-1.3, 0.9"), "Those are the right numbers, in the opposite order.");
    assert_eq!(remark("-0.9, 1.3"), "Check the signs.");
    assert_eq!(key.mark("0.9").unwrap_err().message, "the answer is 2 numbers");
    assert_eq!(key.mark("0.9, 1 $").unwrap_err().span, Some(7..8));
}

#[test]
fn any_way_of_writing_a_formula_is_right() {
    let cases = [
        ("2*(x - 3)", "2x - 6"),
        ("(w*x + b - y)*x", "wx^2 + bx - xy"),
        ("theta0 + eta*x", "θ₀ + ηx"),
        ("theta0 + x", "theta_0 + x"),
        ("sigmoid(z)", "exp(z)/(1 + exp(z))"),
        ("sigmoid(z)", "1/(1 + e^-z)"),
        ("1/cosh(x)^2", "1 - tanh(x)^2"),
        ("1 - tanh(x)^2", "4/(e^x + e^-x)^2"),
        ("sigmoid(z) - y", "(sigmoid(z) - y)/(sigmoid(z)*(1 - sigmoid(z)))*sigmoid(z)*(1 - sigmoid(z))"),
        ("softplus(z)", "ln(1 + exp(z))"),
        ("sign(x)", "x/abs(x)"),
        ("ln(a) + ln(b) + ln(c) + ln(d) + ln(f) + ln(g)", "ln(a*b*c*d*f*g)"),
        ("sqrt(x)", "x^0.5"),
        ("0*x", "0.1*3*x - 0.3x"),
        ("(x - 1)^3", "x^3 - 3x^2 + 3x - 1"),
        ("[2*x, 2*y]", "2*[x, y]"),
        ("sin(2*x)", "2sin(x)cos(x)"),
    ];
    for (key, typed) in cases {
        assert_eq!(formula(key).mark(typed), Ok(Mark::right()), "{typed} for {key}");
    }
}

#[test]
fn a_formula_that_is_right_only_in_places_is_wrong() {
    let cases = [
        ("abs(x)", "x"),
        ("x", "sqrt(x^2)"),
        ("x", "min(x, 100)"),
        ("x", "if(abs(x) < 0.01, 0, x)"),
        ("ln(x^2)", "2ln(x)"),
        ("x*y", "abs(x*y)"),
        ("1e-9*x", "0"),
        ("x", "1e30*x - 1e30*x"),
        ("x", "x/0"),
        ("x^2", "x^2 + 0.0001"),
        ("sin(x)", "x - x^3/6 + x^5/120"),
        ("exp(-1000*x^2)", "0"),
        ("[2*x, 2*y]", "[2x, y]"),
    ];
    for (key, typed) in cases {
        assert_eq!(outcome(formula(key).mark(typed)), "wrong", "{typed} for {key}");
    }
    let positive = FormulaKey { domain: [("x".to_owned(), [0.0, 5.0])].into(), ..formula("abs(x)") };
    assert_eq!(outcome(positive.mark("x")), "right");
}

#[test]
fn a_wrong_formula_is_shown_a_point_where_it_differs() {
    assert_eq!(
        formula("2*(x - 3)").mark("2x - 3").unwrap().remark,
        "At x = 2, yours gives 1, but the answer gives -2."
    );
    assert_eq!(
        formula("ln(x^2)").mark("2ln(x)").unwrap().remark,
        "At x = -2, yours has no value, but the answer gives 1.386."
    );
    let remark = slope("x^3", "x").mark("3x").unwrap().remark;
    assert_eq!(remark, "At x = 2, yours gives 6, but a nudge to x gives a slope of 12.");
}

#[test]
fn the_usual_slips_in_a_slope_are_named() {
    let loss = "(w*x + b - y)^2/2";
    let cases = [
        (
            loss,
            "w",
            "w*x + b - y",
            "The inner factor is missing: the chain rule multiplies by the slope of w*x + b - y.",
        ),
        (loss, "w", "(y - w*x - b)*x", "The sign is wrong."),
        (loss, "w", "2(w*x + b - y)*x", "Yours is off by a constant factor: it is 2 times the answer."),
        (loss, "w", "(w*x + b - y)*w", "That is the slope along the wrong variable, x."),
        (loss, "b", "(w*x + b - y)*x", "That is the slope along the wrong variable, w."),
        (loss, "w", loss, "That is the formula itself"),
        (loss, "w", "2(w*x + b - y)", "The inner factor is missing"),
        (loss, "w", "w + x", "At w = 2, x = 3, b = 4, y = 5, yours gives 5, but a nudge to w gives a slope of 15."),
        (
            "sin(3*x)",
            "x",
            "cos(3x)",
            "The inner factor is missing: the chain rule multiplies by the slope of 3*x, which is 3.",
        ),
        ("(y - b)^2", "b", "2(y - b)", "The sign is wrong: the inner factor"),
        ("ln(1 + x^2) + x", "x", "1/(1 + x^2) + 1", "The inner factor is missing"),
        ("(tanh(w*x) - y)^2/2", "w", "(tanh(w*x) - y)*x", "A factor is missing: you went through tanh(w*x) as if"),
        ("3*x^2", "x", "3x", "Yours is off by a constant factor: it is 0.5 times the answer."),
    ];
    for (of, by, typed, expected) in cases {
        let remark = slope(of, by).mark(typed).unwrap().remark;
        assert!(remark.starts_with(expected), "{typed} for {of}: {remark}");
    }
    assert_eq!(slope(loss, "w").mark("x(wx + b - y)"), Ok(Mark::right()));
    assert_eq!(slope("ln(x)", "x").mark("1/abs(x)"), Ok(Mark::right()));
}

#[test]
fn defined_names_may_be_used_or_spelled_out() {
    let define = [("p".to_owned(), "sigmoid(z)".to_owned())].into();
    let key = FormulaKey { define, ..slope("-y*ln(p) - (1 - y)*ln(1 - p)", "z") };
    assert_eq!(["p - y", "sigmoid(z) - y", "y - p"].map(|typed| outcome(key.mark(typed))), ["right", "right", "wrong"]);
}

#[test]
fn a_typing_error_is_pointed_at_and_not_marked() {
    let key = formula("2*x*y");
    for (typed, span) in [("2*z", 2..3), ("2*(x", 2..3), ("1/xy", 2..4), ("[x, y]", 0..6), ("sum(zeros([99]))", 4..15)]
    {
        assert_eq!(key.mark(typed).unwrap_err().span, Some(span), "{typed}");
    }
    assert_eq!(outcome(formula("x/3").mark("0.3333x")), "again");
}

#[test]
fn a_faulty_key_names_its_place() {
    let mistaken = FormulaKey { mistakes: vec!["x".to_owned(), "x + x".to_owned()], ..formula("2*x") };
    let cases = [
        (formula("2*(x"), "formula"),
        (formula("sqrt(x - 5000)"), "formula"),
        (slope("x^2", "y"), "slope.by"),
        (FormulaKey { formula: Some("x".to_owned()), ..slope("x^2", "x") }, "formula"),
        (mistaken, "mistakes.1.answer"),
    ];
    for (key, place) in cases {
        assert_eq!(key.check().unwrap_err().key, place, "{key:?}");
    }
    assert_eq!(slope("3*x^2", "x").text().as_deref(), Some("6x"));
}

#[test]
fn what_is_typed_is_shown_back_as_maths() {
    let key = formula("theta0*x + rate_1");
    let cases = [("2x^2 + theta0", "2x² + θ₀"), ("x/(1 + x)*rate_1", "x/(1 + x)·rate_1"), ("sqrt(x)", "√x")];
    for (typed, shown) in cases {
        let prose = Prose::new(&format!("${}$", key.preview(typed).unwrap()));
        assert_eq!(prose.faults(), []);
        assert_eq!(prose.lines(80, Charset::Unicode)[0].text().replace(['\u{a0}', ' '], ""), shown.replace(' ', ""));
    }
}
