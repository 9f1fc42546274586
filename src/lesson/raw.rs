//! The lesson file, key by key. These types parse it, and their comments are what an editor shows for each key.

use std::sync::{Arc, LazyLock};

use indexmap::IndexMap;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::descent::{Changes, Given, Status};
use crate::plot::{Axis, ChartKind, Overlay};
use crate::tutor::{Kind, Slope};

/// A lesson for downhill, the notebook that teaches gradient descent.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Lesson {
    /// The lesson's name, in the menu and at the top of the screen.
    pub title: String,
    /// What saved progress knows the lesson by. It is needed only to rename and rewrite a lesson at the same time.
    pub id: Option<String>,
    /// One line about it, for the menu.
    pub summary: Option<String>,
    /// The name of a part of the course that starts with this lesson, for the menu.
    pub part: Option<String>,
    /// The version of the lesson format. The only one so far is 1.
    pub format: Option<u64>,
    /// Tables of data, by name.
    pub data: Option<IndexMap<String, Data>>,
    /// The cells, in order.
    pub cell: Vec<Cell>,
}

/// A table, given by one of `generate`, `columns`, `file` and `builtin`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Data {
    /// How many rows to generate.
    pub rows: Option<u64>,
    /// Picks the random draws. The default is 0.
    pub seed: Option<u64>,
    /// A formula for each column. It may use `uniform(low, high)`, `normal(mean, sd)`, `row` and earlier columns.
    pub generate: Option<IndexMap<String, String>>,
    /// The values of each column, typed in: numbers, or text. "NA" is a gap.
    pub columns: Option<IndexMap<String, Vec<Entry>>>,
    /// A CSV file, relative to the lesson.
    pub file: Option<String>,
    /// The columns' names, for a file with no header. Without it they are c1, c2 and so on.
    pub names: Option<Vec<String>>,
    /// Whether the file's first row holds names. It is needed only where that row could be names or data.
    pub header: Option<bool>,
    /// The file's encoding, such as "gbk" or "windows-1252". The default is UTF-8.
    pub encoding: Option<String>,
    /// A table that comes with downhill.
    pub builtin: Option<BuiltIn>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Entry {
    Number(f64),
    Text(Arc<str>),
}

impl Entry {
    pub fn is_gap(&self) -> bool {
        matches!(self, Self::Text(text) if matches!(&**text, "" | "NA"))
    }

    pub fn number(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    /// In a column that has numbers, the first entry that is neither a finite number nor a gap.
    pub fn first_misfit(column: &[Self]) -> Option<usize> {
        column.iter().find_map(Self::number)?;
        column.iter().position(|entry| !entry.is_gap() && !entry.number().is_some_and(f64::is_finite))
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum BuiltIn {
    /// 344 penguins, measured by Dr Kristen Gorman and Palmer Station LTER (CC0).
    Penguins,
    /// 1,797 handwritten digits, collected and labelled by E. Alpaydin and C. Kaynak (CC BY 4.0).
    Digits,
}

/// Some text, and perhaps a descent, a quiz or both.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Cell {
    /// Names the cell in saved progress, so a quiz or a challenge needs one. The default is cell-N.
    pub id: Option<String>,
    /// Numbers of each learner's own, such as `{ x0 = "integer(2, 9)", eta = "choice(0.1, 0.2)" }`. The cell's formulas
    /// may use the names, and {{x0}} shows one in any text.
    pub vary: Option<IndexMap<String, Given>>,
    /// Markdown, with $…$ and $$…$$ maths. Put it between ''' marks, so that backslashes stay as they are.
    pub text: Option<String>,
    /// A descent that the learner steps through.
    pub descent: Option<Descent>,
    /// More runs on the same charts. Each inherits every key of the descent that it does not name.
    pub compare: Option<Vec<Compare>>,
    /// Narration, which takes the place of the text from some step on.
    pub note: Option<Vec<Note>>,
    /// Claims about the runs, which `downhill check` verifies.
    pub expect: Option<Vec<Expect>>,
    /// A goal that the learner reaches by changing the descent's settings.
    pub challenge: Option<Challenge>,
    /// A question, whose answer is a choice, numbers or a formula.
    pub quiz: Option<Quiz>,
    /// Set it to false to keep an exercise out of practice, where it would make no sense without the cells around it.
    pub practice: Option<bool>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Descent {
    #[serde(flatten)]
    pub keys: Changes,
    #[serde(flatten)]
    pub display: Display,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Display {
    /// The run's name in the legend. The default is "main".
    pub label: Option<String>,
    /// The charts to show, the most important first. The default suits the problem.
    pub charts: Option<Vec<ChartKind>>,
    /// The range charted for a parameter, the `cost` or the `accuracy`, such as `{ x = [-3, 3] }`.
    pub view: Option<IndexMap<String, [f64; 2]>>,
    /// The range of one or two settings, constants or starts to chart the final cost over, such as
    /// `{ rate = [0.001, 1] }`.
    pub sweep: Option<IndexMap<String, SweptRanges>>,
    /// Formulas to chart against the step, each under its label, such as `{ "step length" = "rate*norm(g)" }`.
    pub track: Option<IndexMap<String, String>>,
    /// What the curve chart adds to the curve, where the run stands.
    pub overlay: Option<Overlay>,
    /// What to chart against. With "rows", compared runs step by equal rows.
    pub axis: Option<Axis>,
    /// The steps taken by one key press. The default is 1.
    pub stride: Option<u64>,
    /// Whether the exact minimum is marked from the start, which is the default, or only at the end of the run.
    pub reveal: Option<bool>,
    /// How many first steps the learner is asked to guess. The default is 0.
    pub predict: Option<u64>,
    /// Whether the cell opens within its first step, on the forward and backward passes. The default is false.
    pub passes: Option<bool>,
    /// What is kept from the learner until the cell's exercise is solved, or its answer is shown.
    pub hide: Option<Vec<Hide>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Hide {
    /// What the tutor makes of a run, and how the run ended.
    Diagnosis,
    /// The arithmetic of a step, the slopes and the rule.
    Working,
    /// The rate, the method and the other settings, and with them the working. They cannot be changed meanwhile.
    Settings,
}

/// A range or, as TOML reads `constants.k = [0, 1]`, a table of them.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum SweptRanges {
    One([f64; 2]),
    Parts(IndexMap<String, [f64; 2]>),
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Compare {
    /// The run's name in the legend.
    pub label: Option<String>,
    #[serde(flatten)]
    pub keys: Changes,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Note {
    /// The step from which it is shown.
    pub step: u64,
    /// Show it while the settings are these, instead of the lesson's own.
    pub when: Option<Changes>,
    /// Markdown, with maths.
    pub text: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Expect {
    /// The label of the run. The default is the main run.
    pub run: Option<String>,
    /// Make the claim about the run with these settings changed.
    pub when: Option<Changes>,
    /// The step that the claim is about. The default is the last.
    pub step: Option<u64>,
    /// The values of some or all of the parameters. An array is a list, or a list of lists.
    pub parameters: Option<IndexMap<String, Given>>,
    /// The cost over all rows.
    pub cost: Option<f64>,
    /// How the run ends.
    pub status: Option<Status>,
    /// What the tutor makes of the run.
    pub diagnosis: Option<Kind>,
    /// A condition, such as "max_stable_rate == 1 and gradient.x > 0".
    pub holds: Option<String>,
    /// Allows |got - want| up to within * max(1, |want|). The default is one part in a million.
    pub within: Option<f64>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Challenge {
    /// The condition to meet at the end of the run, such as "cost < 1e-6".
    pub goal: Option<String>,
    /// In place of a goal: a change of settings whose steps the learner's run must repeat, from any start at any rate.
    pub matches: Option<Changes>,
    /// Names that the learner's rule and formulas may not use, such as "g".
    pub forbid: Option<Vec<String>>,
    /// On how many last steps the goal must hold, so that luck does not pass. The default is 1.
    pub hold: Option<u64>,
    /// What the learner may change: keys, or parts such as "start.y". The default is what `solution` names.
    pub adjust: Option<Vec<String>>,
    /// Hints, which are given one at a time.
    pub hints: Option<Vec<String>>,
    /// Settings that meet the goal. They are offered after the last hint.
    pub solution: Changes,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Quiz {
    /// Markdown, with maths.
    pub question: String,
    /// Two to nine answers to choose from.
    pub choices: Option<Vec<Choice>>,
    /// Whether one correct choice will do, which is the default, or the learner must pick them all.
    pub select: Option<Select>,
    /// The number that the learner should type, or a list of numbers. Each may be a formula of the names in `vary`.
    pub answer: Option<Values>,
    /// How far from `answer` still counts as right. Without it, the answer may be rounded to three digits or more.
    pub within: Option<f64>,
    /// The formula that the learner should type. Any that is equal is right.
    pub formula: Option<String>,
    /// The derivative that the learner should type, such as `{ of = "(w*x - y)^2/2", by = "w" }`.
    pub slope: Option<Slope>,
    /// Named formulas, in order, which `formula`, `slope` and the learner may use.
    pub define: Option<IndexMap<String, String>>,
    /// The range in which a variable is tried, such as `{ x = [0, 5] }`. The default is both signs and many sizes.
    pub domain: Option<IndexMap<String, [f64; 2]>>,
    /// Wrong answers that people really give, each with what to say of it.
    pub mistakes: Option<Vec<Mistake>>,
    /// Hints, which are given one at a time.
    pub hints: Option<Vec<String>>,
    /// The explanation of the answer.
    pub why: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Select {
    One,
    All,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Values {
    One(NumberOrFormula),
    Several(Vec<NumberOrFormula>),
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum NumberOrFormula {
    Number(f64),
    Formula(String),
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Mistake {
    /// The wrong number, numbers or formula. For `choices`, the numbers of those picked.
    pub answer: Values,
    /// What the learner is told on giving it.
    pub why: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Choice {
    /// Markdown, with maths.
    pub text: String,
    /// Whether this is a right answer.
    pub correct: Option<bool>,
    /// What the learner is told on choosing it.
    pub why: Option<String>,
}

/// The JSON Schema of a lesson file.
pub fn schema() -> &'static Value {
    static SCHEMA: LazyLock<Value> = LazyLock::new(schema_of::<Lesson>);
    &SCHEMA
}

/// The same, for editors. Taplo turns `inf` into null before it checks a file, so a bound may be null.
pub fn schema_for_editors() -> Value {
    fn allow_null(schema: &mut Value, is_in_bounds: bool) {
        match schema {
            Value::Object(keys) => keys.iter_mut().for_each(|(key, value)| match key.as_str() {
                "type" if is_in_bounds && value == "number" => *value = serde_json::json!(["number", "null"]),
                key => allow_null(value, is_in_bounds || key == "bounds"),
            }),
            Value::Array(items) => items.iter_mut().for_each(|item| allow_null(item, is_in_bounds)),
            _ => {}
        }
    }
    let mut schema = schema().clone();
    allow_null(&mut schema, false);
    schema
}

pub(super) fn schema_of<T: JsonSchema>() -> Value {
    // schemars can inline the parts itself, but copies each once for every level above it, which delays the start.
    let settings = SchemaSettings::draft07().with_transform(RecursiveTransform(for_toml));
    let mut schema = settings.into_generator().into_root_schema_for::<T>().to_value();
    let definitions = schema.as_object_mut().and_then(|keys| keys.shift_remove("definitions")).unwrap_or_default();
    inline(&mut schema, &definitions);
    schema
}

/// Puts each definition in the place of the references to it, and the only choice of a list in the place of the list.
fn inline(schema: &mut Value, definitions: &Value) {
    if let Some(items) = schema.as_array_mut() {
        items.iter_mut().for_each(|item| inline(item, definitions));
    }
    let Some(keys) = schema.as_object_mut() else { return };
    while let Some((key, Value::Object(meaning))) = keys.iter().find_map(|(key, value)| match (key.as_str(), value) {
        ("$ref", Value::String(path)) => Some((key.clone(), definitions[path.rsplit('/').next()?].clone())),
        ("allOf" | "anyOf", Value::Array(choices)) if choices.len() == 1 => Some((key.clone(), choices[0].clone())),
        _ => None,
    }) {
        keys.shift_remove(&key);
        for (key, value) in meaning {
            keys.entry(key).or_insert(value);
        }
    }
    keys.values_mut().for_each(|value| inline(value, definitions));
}

/// TOML has no null, and an unknown key is an error.
fn for_toml(schema: &mut schemars::Schema) {
    let Some(schema) = schema.as_object_mut() else { return };
    schema.remove("format");
    if schema.contains_key("properties") {
        schema.insert("additionalProperties".into(), false.into());
    }
    for list in schema.values_mut().filter_map(Value::as_array_mut) {
        list.retain(|item| !(item.is_null() || item == "null" || item["type"] == "null"));
    }
    if let Some([only]) = schema.get("type").and_then(Value::as_array).map(Vec::as_slice) {
        schema.insert("type".into(), only.clone());
    }
}
