//! A formula over the facts of a run at some step: a goal, a claim, or a quantity to chart.

use indexmap::IndexMap;

use super::FEW_PARAMETERS;
use super::objective::NamedValue;
use super::settings::Settings;
use super::stepping::{State, Step};
use crate::diagnostic::Diagnostic;
use crate::formula::{Array, Graph, Known, Leaf, Node, Rows, Scope, Shape};
use crate::notation::digits;

type Getter<T> = fn(&Settings, &State) -> Option<T>;

/// The facts that are one number.
const NUMBERS: [(&str, Getter<f64>); 10] = [
    ("cost", |settings, state| Some(state.cost(&settings.objective))),
    ("step", |_, state| Some(state.step as f64)),
    ("rate", |settings, state| Some(state.next_rate(settings))),
    ("step_length", |settings, state| Some(Step::after(state, settings).length())),
    ("rows", |settings, _| Some(settings.objective.rows()? as f64)),
    ("holdout", |settings, state| state.holdout(&settings.objective)),
    ("accuracy", |settings, state| settings.objective.fit()?.accuracy(&state.parameters)),
    ("holdout_accuracy", |settings, state| settings.objective.fit()?.holdout_accuracy(&state.parameters)),
    ("max_stable_rate", |settings, state| settings.objective.max_stable_rate(&state.parameters)),
    ("exact.cost", |settings, _| Some(settings.exact().ok()?.cost)),
];

/// The facts that are laid out as θ is, each with what comes before a parameter's name to pick its part.
const VECTORS: [(&str, Getter<Vec<f64>>); 4] = [
    ("", |_, state| Some(state.parameters.clone())),
    ("gradient.", |settings, state| Some(state.whole_gradient(settings))),
    ("exact.", |settings, _| Some(settings.exact().ok()?.parameters.clone())),
    ("original.", |settings, state| settings.objective.original_units(&state.parameters)),
];

const GRADIENT: usize = 1;

/// Names for the whole of one of those.
const WHOLE_VECTORS: [(&str, usize); 3] = [("theta", 0), ("θ", 0), ("g", GRADIENT)];

/// Before a defined name, this gives the share of its entries that are 0 in every row.
const DEAD: &str = "dead.";

/// The rows that a gradient is taken over, in a run with batches.
#[derive(Clone, Copy, Debug, PartialEq)]
enum GradientRows {
    All,
    NextBatch,
}

#[derive(Debug)]
pub struct Measure {
    text: String,
    graph: Graph,
    root: Node,
    /// The names that it uses, which are the graph's inputs in this order.
    names: Vec<(String, Shape)>,
    gradient_rows: GradientRows,
}

impl Measure {
    /// A formula to chart. Its gradient is the one that the next step follows, as a rule's is.
    pub fn tracked(text: &str, settings: &Settings) -> Result<Self, Vec<Diagnostic>> {
        Ok(Self { gradient_rows: GradientRows::NextBatch, ..Self::new(text, settings)? })
    }

    pub fn new(text: &str, settings: &Settings) -> Result<Self, Vec<Diagnostic>> {
        let parameters = || settings.parameters().iter().map(|own| own.name.as_str());
        let parts = VECTORS.iter().flat_map(|(prefix, _)| parameters().map(move |name| format!("{prefix}{name}")));
        let dead = settings.objective.defined_names().map(|name| format!("{DEAD}{name}"));
        let parts: Vec<String> = parts.chain(dead).collect();
        let own = settings.constants.keys().map(String::as_str).chain(settings.objective.defined_names());
        let given = NUMBERS.iter().map(|(name, _)| *name).chain(parts.iter().map(String::as_str)).chain(own);
        let known: Vec<&str> = given.chain(WHOLE_VECTORS.map(|(name, _)| name)).collect();
        let formula = Known::values(&known).parse(text)?;

        let (mut graph, mut scope) = (Graph::default(), FactScope { settings, inputs: IndexMap::new(), size: 0 });
        let root = formula
            .build(&mut graph, &mut scope)
            .and_then(|built| formula.as_number(&mut graph, built.root(), "the formula"));
        let root = root.map_err(|fault| vec![fault])?;
        let names = scope.inputs.into_iter().map(|(name, node)| (name, graph.shape(node))).collect();
        Ok(Self { text: text.to_owned(), graph, root, names, gradient_rows: GradientRows::All })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Its value, which is NaN where it has none. The settings may differ from those that it was read with.
    pub fn value(&self, settings: &Settings, state: &State) -> f64 {
        self.evaluate(&self.inputs(settings, state))
    }

    fn evaluate(&self, inputs: &[f64]) -> f64 {
        self.graph.evaluate(&[self.root], inputs, &[]).of(self.root).values[0]
    }

    fn inputs(&self, settings: &Settings, state: &State) -> Vec<f64> {
        let mut inputs = Vec::new();
        for (name, shape) in &self.names {
            let values =
                self.fact(name, settings, state).filter(|value| value.shape == *shape).map(|value| value.values);
            let values = values.unwrap_or_else(|| vec![f64::NAN; shape.size()]);
            inputs.extend(values.into_iter().map(|value| if value.is_finite() { value } else { f64::NAN }));
        }
        inputs
    }

    /// Whether it is true. A fact with no value, such as `exact.cost` where there is none, makes it false.
    pub fn holds(&self, settings: &Settings, state: &State) -> bool {
        self.value(settings, state).abs() > 0.0
    }

    /// The facts that it uses, with four digits, or more if rounding them would change whether it holds.
    pub fn describe_briefly(&self, settings: &Settings, state: &State) -> String {
        let inputs = self.inputs(settings, state);
        let holds = |inputs: &[f64]| self.evaluate(inputs).abs() > 0.0;
        let rounded =
            |count| inputs.iter().map(|value| digits(*value, count).parse().unwrap_or(*value)).collect::<Vec<_>>();
        let count = (4..17).find(|count| holds(&rounded(*count)) == holds(&inputs)).unwrap_or(17);
        self.describe(settings, state, |value| digits(value, count))
    }

    /// The facts that it uses, as `name = value`, with `show` writing each number.
    pub fn describe(&self, settings: &Settings, state: &State, show: impl Fn(f64) -> String) -> String {
        let described = |(name, _): &(String, Shape)| match self.fact(name, settings, state) {
            Some(Array { shape: Shape::Number, values }) if values[0].is_finite() => {
                format!("{name} = {}", show(values[0]))
            }
            Some(Array { shape: Shape::Number, .. }) | None => format!("{name} has no value"),
            Some(array @ Array { shape: Shape::Vector(..=6), .. }) => format!("{name} = {}", array.written(&show)),
            Some(array) => format!("{name} {}", array.shape.described()),
        };
        self.names.iter().map(described).collect::<Vec<_>>().join(", ")
    }

    /// Roughly the nanoseconds that a value takes.
    pub fn estimated_nanos(&self, settings: &Settings) -> usize {
        let objective = &settings.objective;
        let pass = objective.estimated_nanos(None);
        // A batched step that is taken by itself must first put the rows in order.
        let step = settings.batching.map_or(pass, |own| objective.estimated_nanos(Some(own.size)) + 5 * own.rows);
        let of_name = |(name, shape): &(String, Shape)| {
            let work = match (Fact::find(name, settings).ok().flatten(), name.as_str()) {
                (Some(Fact::Part(GRADIENT, ..)), _) if self.gradient_rows == GradientRows::All => pass,
                (Some(Fact::Part(GRADIENT, ..)), _) if settings.batching.is_some() => {
                    step + 10 * settings.names().len()
                }
                (Some(Fact::Part(..) | Fact::Constant(_)) | None, _) | (_, "step" | "rate" | "rows") => 0,
                (Some(Fact::Number(_)), "step_length") => step + 10 * settings.names().len(),
                (Some(Fact::Number(_)), "max_stable_rate") => pass * settings.names().len().min(FEW_PARAMETERS),
                (Some(Fact::Number(_)), _) => pass,
                (Some(Fact::Defined(_) | Fact::Dead(_)), _) => 20_000 + pass,
            };
            500 + work + 20 * shape.size()
        };
        500 + self.names.iter().map(of_name).sum::<usize>()
    }

    fn fact(&self, name: &str, settings: &Settings, state: &State) -> Option<Array> {
        let fact = Fact::find(name, settings).ok()??;
        let (shape, all_rows) = (fact.shape(settings), Rows::First(rows(settings)));
        let follows_batch = self.gradient_rows == GradientRows::NextBatch && settings.batching.is_some();
        let values = match fact {
            Fact::Constant(value) => value.values,
            Fact::Defined(mut value) => value.values(&state.parameters, all_rows),
            Fact::Dead(mut value) => vec![value.share_always_zero(&state.parameters, all_rows)],
            Fact::Number(value) => vec![value(settings, state)?],
            Fact::Part(GRADIENT, first, _) if follows_batch => {
                Step::after(state, settings).gradient()[first..][..shape.size()].to_vec()
            }
            Fact::Part(vector, first, _) => VECTORS[vector].1(settings, state)?[first..][..shape.size()].to_vec(),
        };
        Some(Array { shape, values })
    }
}

/// Where a name's value comes from. A user's own name hides a fact.
enum Fact {
    Constant(Array),
    Defined(Box<NamedValue>),
    /// The share of a defined name's entries that are 0 in every row.
    Dead(Box<NamedValue>),
    Number(Getter<f64>),
    /// An index into [`VECTORS`], where the part starts, and its shape.
    Part(usize, usize, Shape),
}

impl Fact {
    fn find(name: &str, settings: &Settings) -> Result<Option<Self>, Diagnostic> {
        let part = |(index, (prefix, _)): (usize, &(&str, _))| {
            let own = settings.parameters().iter().find(|own| Some(own.name.as_str()) == name.strip_prefix(prefix))?;
            Some(Self::Part(index, own.first, own.shape))
        };
        for (prefix, fact) in [("", Self::Defined as fn(_) -> _), (DEAD, Self::Dead)] {
            if let Some(own) = settings.objective.defined_names().find(|own| Some(*own) == name.strip_prefix(prefix)) {
                let value = settings.objective.named_value(&Leaf::Name(own.to_owned()), rows(settings))?;
                return Ok(value.map(|value| fact(Box::new(value))));
            }
        }
        let whole = WHOLE_VECTORS.iter().find(|(known, _)| *known == name);
        Ok(part((0, &VECTORS[0]))
            .or_else(|| settings.constants.get(name).cloned().map(Self::Constant))
            .or_else(|| NUMBERS.iter().find(|(known, _)| *known == name).map(|(_, value)| Self::Number(*value)))
            .or_else(|| VECTORS.iter().enumerate().find_map(part))
            .or_else(|| whole.map(|(_, index)| Self::Part(*index, 0, Shape::Vector(settings.names().len())))))
    }

    fn shape(&self, settings: &Settings) -> Shape {
        match self {
            Self::Constant(value) => value.shape,
            Self::Defined(value) => value.shape(rows(settings)),
            Self::Dead(_) | Self::Number(_) => Shape::Number,
            Self::Part(.., shape) => *shape,
        }
    }
}

fn rows(settings: &Settings) -> usize {
    settings.objective.rows().unwrap_or(1)
}

struct FactScope<'a> {
    settings: &'a Settings,
    inputs: IndexMap<String, Node>,
    size: usize,
}

impl Scope for FactScope<'_> {
    fn leaf(&mut self, graph: &mut Graph, leaf: &Leaf) -> Result<Option<Node>, Diagnostic> {
        let Some(fact) = Fact::find(leaf.name(), self.settings)? else { return Ok(None) };
        Ok(Some(*self.inputs.entry(leaf.name().to_owned()).or_insert_with(|| {
            let shape = fact.shape(self.settings);
            self.size += shape.size();
            graph.input(self.size - shape.size(), shape)
        })))
    }

    fn reduces_numbers(&self) -> bool {
        true
    }
}
