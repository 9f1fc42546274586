//! What `try` takes each name for: it says so, and refuses where there are two readings.

use std::fs;

use assert_cmd::cargo::cargo_bin_cmd;
use serde_json::Value;
use tempfile::tempdir;

/// The columns are x, b, m, e, size and y, where y = 3x + 2, and then two of classes.
const TABLE: &str =
    "x,b,m,e,size,y,sign,pass\n1,9,4,2,5,5,-1,0\n2,7,1,7,3,8,1,1\n3,8,6,1,9,11,-1,0\n5,2,3,3,4,17,1,1\n";

/// The first run, if there is one, and what was said on standard error.
fn tried(table: &str, words: &[&str]) -> (Option<Value>, String) {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("t.csv"), table).unwrap();
    let output = cargo_bin_cmd!("downhill")
        .current_dir(folder.path())
        .arg("try")
        .args(words)
        .args(["--format", "json"])
        .output()
        .unwrap();
    let run = serde_json::from_slice::<Value>(&output.stdout).ok().map(|all| all["runs"][0].clone());
    (run, String::from_utf8(output.stderr).unwrap())
}

fn fitted(table: &str, model: &str, more: &[&str]) -> (Option<Value>, String) {
    tried(table, &[&["--data", "t.csv", "--model", model, "--target", "y"], more].concat())
}

#[track_caller]
fn assert_refused((run, said): (Option<Value>, String), words: &str) {
    assert!(run.is_none() && said.contains(words), "{said}");
}

#[test]
fn a_column_that_stands_where_a_parameter_would_has_two_readings() {
    for (model, column) in
        [("w*x + b", "b"), ("m*x + c", "m"), ("a*exp(-m*x) + c", "m"), ("v*x/(m + x)", "m"), ("w*x + size", "size")]
    {
        assert_refused(fitted(TABLE, model, &[]), &format!("`{column}` may be the column of that name or a parameter"));
    }
    assert_refused(tried(TABLE, &["(w*x + b - y)^2", "--data", "t.csv"]), "`b` may be the column");
    assert_refused(fitted(TABLE, "a*e^(k*x)", &[]), "the column or Euler's number");

    let (run, said) = fitted(TABLE, "w*x + b", &["--start", "w=0,b=0"]);
    assert!(said.contains("Parameters: w and b. Column: x."), "{said}");
    let exact = &run.unwrap()["exact"]["parameters"];
    assert!((exact["w"].as_f64().unwrap() - 3.0).abs() < 1e-9 && (exact["b"].as_f64().unwrap() - 2.0).abs() < 1e-9);
}

#[test]
fn a_target_inside_its_own_model_is_refused() {
    assert_refused(fitted(TABLE, "w*x + v*y", &[]), "reads its own target");
}

#[test]
fn e_among_coefficients_has_two_readings_and_before_a_power_is_eulers_number() {
    let table = "p,q,y\n1,2,3\n2,1,5\n4,4,4\n";
    assert_refused(fitted(table, "c*p + d*q + e", &[]), "`e` may be a parameter or Euler's number");
    assert!(fitted(table, "c*e^(k*p)", &[]).1.contains("e is 2.718."));
    let (run, _) = tried("", &["(x - e)^2"]);
    assert!((run.unwrap()["parameters"]["x"].as_f64().unwrap() - std::f64::consts::E).abs() < 1e-6);
}

#[test]
fn names_that_are_run_together_are_refused_with_the_product() {
    assert_refused(fitted(TABLE, "a*x^2 + kx + c", &[]), "`k*x`");
    assert_refused(fitted(TABLE, "w*size + vsize^2", &[]), "`v*size`");
    let cases = [
        ("(2 - x + xy)^2", "`x*y`"),
        ("cos(2πx)", "`π*x`"),
        ("xe^x", "`x*e`"),
        ("x^2 + sinx", "`sin(x)`"),
        ("(x - Pi)^2", "`pi`"),
    ];
    for (function, meant) in cases {
        assert_refused(tried("", &[function]), meant);
    }
    assert_refused(tried("", &["(x - np.tau)^2"]), "has no meaning");
    assert_refused(tried("", &["(x(1) - 3)^2 + (x(2) + 1)^2", "--start", "x=0"]), "may be an index");
}

#[test]
fn honest_names_are_parameters() {
    let cases = [
        ("slope*x + bias", "slope and bias"),
        ("w1*x + w2*b + w3*m*b + w0", "w1, w2, w3 and w0"),
        ("wx*x + w_size*size + intercept", "wx, w_size and intercept"),
        ("Vmax*x/(K + x)", "Vmax and K"),
        ("amp*exp(-(x - mu)^2/(2*sd^2))", "amp, mu and sd"),
        ("ln(size) + rate*x + mean", "rate and mean"),
    ];
    for (model, parameters) in cases {
        let (run, said) = fitted(TABLE, model, &[]);
        assert!(run.is_some() && said.contains(&format!("Parameters: {parameters}.")), "{model}: {said}");
    }
}

#[test]
fn pasted_formulas_have_the_minimum_that_they_had_there() {
    // The first is where exp(−x) = 2x.
    for (function, minimum) in
        [("np.exp(-x) + x**2", 0.351_733_711), ("x.^2 - 4*x", 2.0), ("(x - np.pi)**2 + 1_000", std::f64::consts::PI)]
    {
        let x = tried("", &[function]).0.unwrap()["parameters"]["x"].as_f64().unwrap();
        assert!((x - minimum).abs() < 1e-6, "{function}: {x}");
    }
}

#[test]
fn a_logistic_fit_is_told_how_to_mend_its_model_or_its_target() {
    let logistic =
        |model, target| tried(TABLE, &["--data", "t.csv", "--model", model, "--target", target, "--loss", "logistic"]);
    assert_refused(logistic("sigmoid(w*x + c)", "pass"), "write just `w*x + c`");
    assert_refused(logistic("w*x + c", "sign"), "`sign > 0`");
}

#[test]
fn a_run_has_the_same_bits_on_one_core_and_on_several() {
    let on = |cores: &str| {
        let model = ["--model", "V @ tanh(W @ columns(p0, p63)/16)", "--target", "digit", "--loss", "softmax"];
        let rest = ["--start", "W=normal(0, 0.2, [8, 64]),V=normal(0, 0.2, [10, 8])", "--rate", "1", "--steps", "2"];
        let mut command = cargo_bin_cmd!("downhill");
        command.env("RAYON_NUM_THREADS", cores).args(["try", "--data", "builtin:digits", "--format", "csv"]);
        String::from_utf8(command.args(model).args(rest).assert().success().get_output().stdout.clone()).unwrap()
    };
    let one = on("1");
    assert!(one.starts_with("cell,label,step,cost,\"W[0,0]\",") && one == on("2") && one == on("5"));
}
