//! Marks a typed formula by its values, so that any way of writing the answer is right.

use indexmap::IndexMap;

use super::Mark;
use super::comparison::{Evidence, FEWEST_POINTS, Pair, easy_points, points};
use super::latex::latex;
use super::slope::{constant_factor, nudged_slope, slip};
use crate::descent::Fault;
use crate::diagnostic::Diagnostic;
use crate::formula::{Built, Formula, Graph, Known, Node, Shape, constant};
use crate::notation::{Charset, digits, list, symbol};

/// A longer or larger answer is refused, so that marking is always quick.
const MAX_CHARACTERS: usize = 500;
const MAX_ENTRIES: usize = 12;

/// At least one of `formula` and `slope` is given. With both, the formula is how the slope is shown.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FormulaKey {
    pub formula: Option<String>,
    pub slope: Option<Slope>,
    /// Named formulas, which the key and the answer may use.
    pub define: IndexMap<String, String>,
    pub domain: IndexMap<String, [f64; 2]>,
    /// Wrong answers that the author has named.
    pub mistakes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
pub struct Slope {
    /// The formula to differentiate.
    pub of: String,
    /// The variable to differentiate it by.
    pub by: String,
}

/// A key that is built into a graph, whose inputs are its variables.
struct Marker<'a> {
    key: &'a FormulaKey,
    graph: Graph,
    /// The variables, and then the defined names.
    names: IndexMap<String, Node>,
    domain: Vec<Option<[f64; 2]>>,
    /// The definitions and then, for a slope, the formula that it is the slope of.
    formulas: Vec<(Formula, Built)>,
    wanted: Node,
    points: Vec<Vec<f64>>,
}

impl FormulaKey {
    pub fn mark(&self, text: &str) -> Result<Mark, Diagnostic> {
        Marker::new(self).map_err(|fault| Diagnostic { span: None, ..fault.diagnostic })?.mark(text)
    }

    pub fn accepts(&self, text: &str) -> bool {
        let Ok(mut marker) = Marker::new(self) else { return false };
        marker.read(text).is_ok_and(|given| marker.is_equal(given, marker.wanted))
    }

    /// What is typed so far, as LaTeX.
    pub fn preview(&self, text: &str) -> Option<String> {
        let names = self.names();
        Formula::parse_answer(text, &names.iter().map(String::as_str).collect::<Vec<_>>()).ok().map(|read| latex(&read))
    }

    /// The answer as a learner could type it. `None` for a slope that is too long to write out.
    pub fn text(&self) -> Option<String> {
        let printed = || {
            let marker = Marker::new(self).ok()?;
            marker.graph.print(marker.wanted, &marker.names.keys().cloned().collect::<Vec<_>>(), &[], 200)
        };
        self.formula.clone().or_else(printed)
    }

    /// The names that an answer may use: the variables, and then the defined names.
    pub fn names(&self) -> Vec<String> {
        let slope = self.slope.iter().map(|slope| &slope.of);
        let texts = self.define.values().chain(slope).chain(&self.formula).chain(&self.mistakes);
        let formulas: Vec<Formula> = texts.flat_map(|text| Formula::parse(text)).collect();
        let is_variable = |name: &&str| constant(name).is_none() || self.slope.as_ref().is_some_and(|s| s.by == *name);
        let used = formulas.iter().flat_map(Formula::leaves).map(|(leaf, _)| leaf.name()).filter(is_variable);
        let variables = used.chain(self.domain.keys().map(String::as_str));
        let variables = variables.filter(|name| !self.define.contains_key(*name));
        let all: indexmap::IndexSet<&str> = variables.chain(self.define.keys().map(String::as_str)).collect();
        all.into_iter().map(str::to_owned).collect()
    }

    /// The first fault in the key. Its `key` is a path such as `slope.of` or `mistakes.0.answer`.
    pub fn check(&self) -> Result<(), Fault> {
        let mut marker = Marker::new(self)?;
        if let (Some(formula), Some(_)) = (&self.formula, &self.slope) {
            let given = marker.add("formula", formula)?;
            if !marker.is_equal(given, marker.wanted) {
                let (message, help) = ("this is not that slope", marker.difference(given));
                return Err(Fault::error("formula", message, help));
            }
        }
        if self.text().is_none() {
            let message = "this slope is too long to show as the answer";
            return Err(Fault::error("slope", message, "write it out beside this, as `formula`"));
        }
        for (index, mistake) in self.mistakes.iter().enumerate() {
            let path = format!("mistakes.{index}.answer");
            let given = marker.add(&path, mistake)?;
            if marker.is_equal(given, marker.wanted) {
                return Err(Fault::error(path, "this mistake equals the answer", "change it, or remove it"));
            }
        }
        Ok(())
    }
}

impl<'a> Marker<'a> {
    fn new(key: &'a FormulaKey) -> Result<Self, Fault> {
        let (mut graph, mut variables) = (Graph::default(), key.names());
        variables.truncate(variables.len() - key.define.len());
        let mut marker = Self {
            key,
            domain: variables.iter().map(|name| key.domain.get(name).copied()).collect(),
            names: variables.into_iter().zip(0..).map(|(name, at)| (name, graph.input(at, Shape::Number))).collect(),
            wanted: graph.constant(0.0),
            graph,
            formulas: Vec::new(),
            points: Vec::new(),
        };
        marker.check_domain()?;
        for (name, text) in &key.define {
            let node = marker.add(&format!("define.{name}"), text)?;
            marker.names.insert(name.clone(), node);
        }
        let (path, text) = match &key.slope {
            Some(slope) => ("slope.of", slope.of.as_str()),
            None => ("formula", key.formula.as_deref().unwrap_or_default()),
        };
        let root = marker.add(path, text)?;
        marker.wanted = match &key.slope {
            Some(slope) => marker.slope_of(root, &slope.by)?,
            None => root,
        };
        let roots = [root, marker.wanted];
        marker.points = points(&marker.domain, |point| has_value(&marker.graph, &roots, point));
        if marker.points.len() < FEWEST_POINTS {
            let help = "say where it has one, as in `domain = { x = [0, 5] }`";
            return Err(Fault::error(path, "this has a value at too few of the points that are tried", help));
        }
        Ok(marker)
    }

    fn check_domain(&self) -> Result<(), Fault> {
        for (name, [low, high]) in &self.key.domain {
            let path = format!("domain.{name}");
            if low >= high || (low.is_infinite() && high.is_infinite()) {
                return Err(Fault::error(
                    path,
                    "a domain must run from low to high",
                    "write it like [0, 5] or [0, inf]",
                ));
            }
            if self.key.define.contains_key(name) {
                return Err(Fault::error(path, format!("`{name}` is defined by a formula"), "narrow its variables"));
            }
        }
        Ok(())
    }

    fn slope_of(&mut self, root: Node, by: &str) -> Result<Node, Fault> {
        let variables = || self.names.keys().take(self.domain.len()).map(String::as_str);
        let is_used = self.formulas.iter().any(|(formula, _)| formula.mentions(by));
        let Some(&variable) = self.names.get(by).filter(|_| is_used && !self.key.define.contains_key(by)) else {
            let fault = Diagnostic::error(format!("`{by}` is not a variable of this formula"));
            let fault = fault.help(format!("use {}", list(variables(), "or"))).suggest(by, variables());
            return Err(Fault::new("slope.by", fault));
        };
        if self.graph.shape(root) != Shape::Number {
            return Err(Fault::error("slope.of", "this must be one number", "pick an entry, as in `[0]`"));
        }
        Ok(self.graph.gradient(root, &[variable])[0])
    }

    /// Builds one of the author's formulas, which is at this path of the quiz.
    fn add(&mut self, path: &str, text: &str) -> Result<Node, Fault> {
        let names: Vec<&str> = self.names.keys().map(String::as_str).collect();
        let formula =
            Known::values(&names).parse(text).map_err(|mut faults| Fault::new(path, faults.swap_remove(0)))?;
        let built = self.build(&formula).map_err(|fault| Fault::new(path, fault))?;
        let root = built.root();
        if self.points.is_empty() {
            self.formulas.push((formula, built));
        }
        Ok(root)
    }

    fn build(&mut self, formula: &Formula) -> Result<Built, Diagnostic> {
        let mut scope = |_: &mut Graph, name: &str| self.names.get(name).copied();
        let built = formula.build(&mut self.graph, &mut scope)?;
        match built.nodes.iter().position(|node| self.graph.shape(*node).size() > MAX_ENTRIES) {
            None => Ok(built),
            Some(term) => Err(Diagnostic::error(format!("an array here may have at most {MAX_ENTRIES} entries"))
                .at(formula.terms()[term].span.clone())),
        }
    }

    fn read(&mut self, text: &str) -> Result<Node, Diagnostic> {
        if let Some((past, _)) = text.char_indices().nth(MAX_CHARACTERS) {
            let message = format!("an answer may have at most {MAX_CHARACTERS} characters");
            return Err(Diagnostic::error(message).at(past..text.len()).help("shorten it"));
        }
        let names: Vec<&str> = self.names.keys().map(String::as_str).collect();
        let formula = Formula::parse_answer(text, &names)?;
        if let Some(fault) = Known::values(&names).faults(&formula).into_iter().next() {
            return Err(fault);
        }
        let given = self.build(&formula)?.root();
        match [given, self.wanted].map(|node| self.graph.shape(node)) {
            [_, Shape::Number] => formula.as_number(&mut self.graph, given, "the answer"),
            [given, wanted] if given != wanted => {
                let message = format!("the answer {}, but this {}", wanted.described(), given.described());
                Err(Diagnostic::error(message).at(0..text.len()).help("write a vector like [2*x, 2*y]"))
            }
            _ => Ok(given),
        }
    }

    fn mark(&mut self, text: &str) -> Result<Mark, Diagnostic> {
        let given = self.read(text)?;
        if self.is_equal(given, self.wanted) {
            return Ok(Mark::right());
        }
        let key = self.key;
        let is_made = |mistake: &String| self.add("", mistake).is_ok_and(|mistake| self.is_equal(given, mistake));
        let mistake = key.mistakes.iter().position(is_made);
        let factor = constant_factor(&mut self.graph, given, self.wanted, &self.points);
        if mistake.is_none() && factor.is_some_and(|factor| (factor - 1.0).abs() < 2e-3) {
            let fault = Diagnostic::error("that is very close, as if a number in it were rounded").at(0..text.len());
            return Err(fault.help("write it exactly, as in x/3"));
        }
        let named = if mistake.is_some() { None } else { self.slip(given, factor) };
        let remark = named.into_iter().chain([self.difference(given)]).collect::<Vec<_>>().join(" ");
        Ok(Mark { is_right: false, remark: remark.trim().to_owned(), mistake })
    }

    /// The usual slip that gives this wrong answer, which is `factor` times the right one if it is a multiple.
    fn slip(&mut self, given: Node, factor: Option<f64>) -> Option<String> {
        let in_slope = self.key.slope.as_ref().and_then(|slope| {
            let variables = self.names.iter().take(self.domain.len()).map(|(name, node)| (name.as_str(), *node));
            let variables: Vec<(&str, Node)> = variables.collect();
            slip(&mut self.graph, &self.formulas, &variables, &slope.by, given, &self.points)
        });
        in_slope.or_else(|| match digits(factor?, 4).as_str() {
            "-1" => Some("The sign is wrong.".to_owned()),
            times => Some(format!("Yours is off by a constant factor: it is {times} times the answer.")),
        })
    }

    fn is_equal(&mut self, given: Node, wanted: Node) -> bool {
        self.graph.shape(given) == self.graph.shape(wanted)
            && Pair::new(&mut self.graph, given, wanted).is_equal(&self.graph, &self.points)
    }

    /// A point at which a wrong answer shows, in a sentence. It is empty where that would only be the answer itself.
    fn difference(&mut self, given: Node) -> String {
        if self.domain.is_empty() || self.graph.shape(given) != self.graph.shape(self.wanted) {
            return String::new();
        }
        let pair = Pair::new(&mut self.graph, given, self.wanted);
        let differing = easy_points(&self.domain)
            .chain(self.points.iter().cloned())
            .filter(|point| has_value(&self.graph, &[self.wanted], point))
            .filter(|point| pair.at(&self.graph, point) == Evidence::Differ);
        differing.filter_map(|point| self.difference_at(given, &point)).next().unwrap_or_default()
    }

    fn difference_at(&self, given: Node, point: &[f64]) -> Option<String> {
        let values = self.graph.evaluate(&[given, self.wanted], point, &[]);
        let [got, want] = [given, self.wanted].map(|node| &values.of(node).values);
        let count = (4..15).find(|count| shown(got, *count) != shown(want, *count))?;
        let name = |name: &str| symbol(name, Charset::Unicode);
        let place = self.names.keys().zip(point).map(|(own, value)| format!("{} = {}", name(own), digits(*value, 7)));
        let yours = match got.iter().all(|value| value.is_finite()) {
            true => format!("yours gives {}", shown(got, count)),
            false => "yours has no value".to_owned(),
        };
        let right = match &self.key.slope {
            None => format!("the answer gives {}", shown(want, count)),
            Some(Slope { by, .. }) => {
                let (of, variable) = (self.formulas.last()?.1.root(), self.names.get_index_of(by)?);
                // At a corner, a nudge shows nothing.
                let slope = nudged_slope(&self.graph, of, variable, point, want[0])?;
                format!("a nudge to {} gives a slope of {}", name(by), digits(slope, count))
            }
        };
        Some(format!("At {}, {yours}, but {right}.", place.collect::<Vec<_>>().join(", ")))
    }
}

fn has_value(graph: &Graph, roots: &[Node], point: &[f64]) -> bool {
    let values = graph.evaluate(roots, point, &[]);
    roots.iter().all(|root| values.of(*root).values.iter().all(|value| value.abs() < 1e100))
}

fn shown(values: &[f64], count: usize) -> String {
    let all = values.iter().map(|value| digits(*value, count)).collect::<Vec<_>>().join(", ");
    if values.len() == 1 { all } else { format!("[{all}]") }
}
