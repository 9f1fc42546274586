//! `vary`: numbers of a learner's own. A draw of them is written into the cell's texts and formulas, which makes an
//! ordinary cell. So the names exist nowhere that a learner could see or use them.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use toml::Value;

use super::digest::{digest, short_digest};
use super::raw;
use crate::data::{draw, stream};
use crate::descent::{Fault, Given, word};
use crate::diagnostic::Diagnostic;
use crate::formula::{
    Array, Function, Graph, Known, Leaf, Node, Scope, Shape, calculate_by_hand, quoted, replace_names,
};
use crate::notation::{digits, exact};
use crate::prose::fill_in;

/// The draw that `run` and `export` use.
pub const FIXED_DRAW: u32 = 0;
/// `check` tests the draws below this.
pub const CHECKED_DRAWS: u32 = 100;
const MAX_NAMES: usize = 100;
const MAX_ENTRIES: usize = 100;

/// The keys that hold formulas, or tables or lists of them.
const FORMULA_KEYS: [&str; 17] = [
    "function",
    "define",
    "model",
    "target",
    "loss",
    "penalty",
    "update",
    "track",
    "holds",
    "goal",
    "formula",
    "of",
    "start",
    "constants",
    "rate",
    "parameters",
    "answer",
];
/// Of those, the ones in which a formula with no names left is written as its value.
const NUMBER_KEYS: [&str; 4] = ["start", "constants", "rate", "parameters"];

/// The value of each name.
#[derive(Debug, PartialEq)]
pub struct Draw(IndexMap<String, Array>);

impl Draw {
    /// The fault's key is the name whose formula has it.
    pub fn new(vary: &IndexMap<String, Given>, seed: u32) -> Result<Self, Fault> {
        let mut draw = Self(IndexMap::new());
        for (name, given) in vary {
            if draw.0.len() == MAX_NAMES {
                return Err(Fault::error(name, format!("`vary` may have at most {MAX_NAMES} names"), "use fewer"));
            }
            if quoted(name) != *name {
                return Err(Fault::error(
                    name,
                    format!("`{name}` is not a name that a formula can use"),
                    "use letters",
                ));
            }
            let value = given.array(|text| draw.evaluate(text, name, seed)).map_err(|fault| Fault::new(name, fault))?;
            if value.values.len() > MAX_ENTRIES || !value.values.iter().all(|value| value.is_finite()) {
                let message = format!("`{name}` must be an ordinary number, or a list of up to {MAX_ENTRIES}");
                return Err(Fault::error(
                    name,
                    message,
                    "look for a division by 0, or a root or logarithm of too little",
                ));
            }
            // To 14 digits, 0.1*3 is the 0.3 that a person gets.
            let values = value.values.iter().map(|value| format!("{value:.13e}").parse().unwrap_or(*value)).collect();
            draw.0.insert(name.clone(), Array { values, ..value });
        }
        Ok(draw)
    }

    fn evaluate(&self, text: &str, name: &str, seed: u32) -> Result<Array, Diagnostic> {
        let names: Vec<&str> = self.0.keys().map(String::as_str).collect();
        let known = Known { advice: Some("only earlier names of `vary` can be used here"), ..Known::values(&names) };
        let formula = known.parse(text).map_err(|mut faults| faults.swap_remove(0))?;
        // Each name has draws of its own, so that adding a name leaves the others as they were.
        let mut scope = DrawScope { earlier: self, stream: stream(seed.into(), digest(name.as_bytes())) };
        let mut graph = Graph::default();
        let root = formula.build(&mut graph, &mut scope)?.root();
        let by_hand = calculate_by_hand(&replace_names(text, |name| self.in_formula(name)));
        Ok(by_hand.map_or_else(|_| graph.evaluate(&[root], &[], &[]).of(root).clone(), Array::number))
    }

    /// Such as `x0 = 3, eta = 0.1`.
    pub fn summary(&self) -> String {
        let entries = self.0.keys().filter_map(|name| Some(format!("{name} = {}", self.in_text(name, false)?)));
        entries.collect::<Vec<_>>().join(", ")
    }

    /// The cell's keys with these numbers written in.
    pub fn written_into(&self, cell: &raw::Cell) -> Option<Value> {
        let mut keys = Value::try_from(cell).ok()?;
        keys.as_table_mut()?.remove("vary");
        self.write(&mut keys, None, &mut |_| {});
        Some(keys)
    }

    /// A digest of the numbers that the learner is shown. An answer can be marked again only while these stay the same.
    pub fn digest_of_shown(&self, cell: &raw::Cell) -> u32 {
        let question = cell.quiz.as_ref().map(|quiz| &quiz.question);
        let mut shown = BTreeMap::new();
        let parts = [Value::try_from(&cell.text), Value::try_from(question), Value::try_from(&cell.descent)];
        for mut part in parts.into_iter().flatten() {
            self.write(&mut part, None, &mut |name| _ = shown.insert(name.to_owned(), self.in_formula(name)));
        }
        short_digest(format!("{shown:?}").as_bytes())
    }

    /// `formula_key` is the key of formulas that the value is under, if any. `on_use` hears of each name that is used.
    fn write(&self, value: &mut Value, formula_key: Option<&str>, on_use: &mut dyn FnMut(&str)) {
        let mut used = |name: &str, text: Option<String>| text.inspect(|_| on_use(name));
        match (value, formula_key) {
            (Value::Table(table), _) => {
                for (key, inner) in table {
                    self.write(inner, formula_key.or(FORMULA_KEYS.into_iter().find(|known| known == key)), on_use);
                }
            }
            (Value::Array(items), _) => items.iter_mut().for_each(|item| self.write(item, formula_key, on_use)),
            (Value::String(text), None) => {
                *text = fill_in(text, |name, is_maths| used(name, self.in_text(name, is_maths)))
            }
            (value @ Value::String(_), Some(key)) => {
                let text = value.as_str().unwrap_or_default();
                let bare = fill_in(text, |name, _| self.0.contains_key(name).then(|| name.to_owned()));
                let text = replace_names(&bare, |name| used(name, self.in_formula(name)));
                let number = calculate_by_hand(&text).ok().filter(|_| NUMBER_KEYS.contains(&key));
                *value = number.map_or_else(|| text.into(), Value::Float);
            }
            _ => {}
        }
    }

    fn in_formula(&self, name: &str) -> Option<String> {
        let value = self.0.get(name)?;
        Some(if value.shape == Shape::Number {
            exact(value.values[0])
        } else {
            word(&Given::of(value.shape, &value.values))
        })
    }

    fn in_text(&self, name: &str, is_maths: bool) -> Option<String> {
        let value = self.0.get(name)?;
        let text = value.written(|number| match digits(number, 7).split_once('e') {
            Some((mantissa, exponent)) if is_maths => format!(r"{mantissa} \times 10^{{{exponent}}}"),
            _ => digits(number, 7),
        });
        let needs_brackets = value.shape == Shape::Number && (text.starts_with('-') || text.contains(' '));
        Some(match (is_maths, needs_brackets) {
            (false, _) => text,
            (true, false) => format!("{{{text}}}"),
            (true, true) => format!("{{({text})}}"),
        })
    }
}

struct DrawScope<'a> {
    earlier: &'a Draw,
    stream: rand_pcg::Pcg64Mcg,
}

impl Scope for DrawScope<'_> {
    fn leaf(&mut self, graph: &mut Graph, leaf: &Leaf) -> Result<Option<Node>, Diagnostic> {
        Ok(self.earlier.0.get(leaf.name()).map(|value| graph.constant_array(value)))
    }

    fn draws(&mut self, graph: &mut Graph, function: Function, shape: Shape) -> Result<Node, Diagnostic> {
        let values = (0..shape.size()).map(|_| draw(function, &mut self.stream)).collect();
        Ok(graph.constant_array(&Array { shape, values }))
    }
}
