//! Runs for the tutor's tests, on problems that are in no lesson.

use std::sync::{Arc, LazyLock};

use crate::data::{Column, Table, generate};
use crate::descent::{Run, Settings, Tables};

pub const STUDY: &str = "data = 'study'; model = 'b + w*hours'; target = 'score'; start = { b = 1, w = 1 }";
pub const CLOUD: &str = "data = 'cloud'; model = 'b + w*x'; target = 'y'; start = { b = 0, w = 0 }";
pub const VOTES: &str = "data = 'cloud'; model = 'b + w*x'; loss = 'logistic'; start = { b = 0, w = 0 }";
pub const HOMES: &str = "data = 'homes'; model = 'b + w*floor_area'; target = 'price'; start = { b = 0, w = 0 }";
pub const METHODS: [&str; 9] =
    ["gd", "momentum", "nesterov", "adagrad", "rmsprop", "adam", "newton", "double-halve", "backtracking"];

static TABLES: LazyLock<Arc<Tables>> = LazyLock::new(|| {
    let study = [("hours", [1.0, 2.0, 4.0]), ("score", [3.0, 4.0, 9.0]), ("same", [7.0; 3])];
    let cloud = [
        ("x", "normal(0.3, 1)"),
        ("y", "2 - 1.5*x + normal(0, 0.7)"),
        ("vote", "floor(sigmoid(1.5*x) + uniform(0, 1))"),
    ];
    let homes = [("floor_area", "uniform(800, 2400)"), ("price", "300 + 0.2*floor_area + normal(0, 20)")];
    let wave = [("x", "uniform(-1, 1)"), ("y", "x + normal(0, 0.4)")];
    let tables = [
        ("study", Table::new(study.map(|(name, values)| Column::from_numbers(name, values.to_vec())).into())),
        ("cloud", generate(120, 3, cloud).unwrap()),
        ("crowd", generate(60_000, 4, cloud).unwrap()),
        ("homes", generate(60, 5, homes).unwrap()),
        ("uptake", generate(14, 0, [("x", "55*row"), ("y", "240*(1 - exp(-0.00055*x))")]).unwrap()),
        ("rare", generate(3, 0, [("c", "4*(row == 1) - 1")]).unwrap()),
        ("few", generate(6, 2, wave).unwrap()),
        ("more", generate(80, 9, wave).unwrap()),
    ];
    Arc::new(tables.into_iter().map(|(name, table)| (name.to_owned(), Arc::new(table))).collect())
});

/// The run of these keys, which are TOML with `;` for a line break, at the step or else at its end.
pub fn run(keys: &str, step: u64) -> Run {
    let settings = Settings::new(toml::from_str(&keys.replace(';', "\n")).unwrap(), TABLES.clone());
    let mut run = Run::new(Arc::new(settings.unwrap()));
    run.seek(step);
    run
}

/// The keys of a function of x, or of x and y.
pub fn function(formula: &str, start: &[f64]) -> String {
    let start: Vec<String> = ["x", "y"].iter().zip(start).map(|(name, value)| format!("{name} = {value:?}")).collect();
    format!("function = '{formula}'; start = {{ {} }}", start.join(", "))
}

/// The keys of a network with so many layers of four units, which fits a parabola. `SHAPE` in the weights' start stands
/// for their shape.
pub fn network(layers: usize, activation: &str, weights: &str, bias: f64) -> String {
    let (mut define, mut start) = (vec!["h0 = '[x]'".to_owned()], vec!["c = 0".to_owned()]);
    for layer in 1..=layers {
        let shape = if layer == 1 { "[4, 1]" } else { "[4, 4]" };
        define.push(format!("h{layer} = '{activation}(W{layer} @ h{} + b{layer})'", layer - 1));
        start.push(format!("W{layer} = '{}', b{layer} = '{bias} + zeros([4])'", weights.replace("SHAPE", shape)));
    }
    let (define, start, last) = (define.join(", "), start.join(", "), weights.replace("SHAPE", "[4]"));
    format!(
        "data = 'cloud'; target = 'x^2'; model = 'v @ h{layers} + c'; define = {{ {define} }}; start = {{ {start}, v = '{last}' }}"
    )
}
