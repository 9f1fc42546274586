//! Runs descents to their ends and prints them as a table, JSON or CSV.

use std::io::{self, Write};
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use serde::{Serialize, Serializer};

use super::{Console, Outcome};
use crate::data::spreadsheet_safe;
use crate::descent::{Changes, Given, NoExact, Parameter, Run, State, Status};
use crate::formula::{Shape, dot};
use crate::lesson::Cell;
use crate::notation::{Charset, Line, count, digits, exact, plural};
use crate::tutor::{Advice, Kind, advise, diagnose};

const CSV_COLUMNS: [&str; 4] = ["cell", "label", "step", "cost"];
/// The most entries of arrays that a table for people gives a column each.
const MOST_COLUMNS: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Table,
    Json,
    Csv,
}

struct Ended<'a> {
    cell: &'a str,
    label: &'a str,
    run: Run,
    every: Option<u64>,
}

/// `steps` replaces each run's own number, and `every` adds each Nth step to the first and the last.
pub fn print(
    title: &str,
    cells: &[&Cell],
    (steps, every): (Option<u64>, Option<u64>),
    format: Format,
    console: &mut Console,
) -> Outcome {
    // Each run is printed and dropped before the next is made, so that memory follows one cell.
    let each_run = |console: &mut Console, print: &mut dyn FnMut(&Ended, &mut Console) -> Outcome| {
        for (cell, descent) in cells.iter().filter_map(|cell| Some((cell, cell.descent()?))) {
            for labelled in &descent.runs {
                let longer =
                    steps.and_then(|_| labelled.settings.changed(&Changes { steps, ..Changes::default() }).ok());
                let mut run = Run::new(longer.map_or_else(|| labelled.settings.clone(), Arc::new));
                run.seek_watched(u64::MAX, &mut |run| console.watch(run));
                print(&Ended { cell: &cell.id, label: &labelled.label, run, every }, console)?;
            }
        }
        Ok(())
    };
    match format {
        Format::Json => {
            console.json_part("{\"lesson\":", &title)?;
            let mut before = ",\"runs\":[";
            each_run(console, &mut |ended, console| {
                console.json_part(std::mem::replace(&mut before, ","), &ended.summary())
            })?;
            Ok(writeln!(console.output, "{}]}}", if before == "," { "" } else { before })?)
        }
        Format::Csv => {
            let mut names = IndexSet::new();
            for descent in cells.iter().filter_map(|cell| cell.descent()) {
                names.extend(descent.runs.iter().flat_map(|run| run.settings.names()).cloned());
            }
            write_csv(&mut console.output, [csv_header(&names)])?;
            each_run(console, &mut |ended, console| Ok(write_csv(&mut console.output, ended.csv_rows(&names))?))
        }
        Format::Table => {
            console.line(title)?;
            each_run(console, &mut |ended, console| ended.table(console))
        }
    }
}

#[derive(Serialize)]
struct Summary<'a> {
    cell: &'a str,
    label: &'a str,
    status: Option<Status>,
    steps: u64,
    parameters: Named<'a>,
    cost: f64,
    holdout: Option<f64>,
    accuracy: Option<f64>,
    holdout_accuracy: Option<f64>,
    rate: f64,
    rows: Option<usize>,
    left_out: usize,
    original_units: Option<Named<'a>>,
    exact: Option<Minimum<'a>>,
    max_stable_rate: Option<f64>,
    diagnosis: Verdict,
    trace: &'a Ended<'a>,
}

#[derive(Serialize)]
struct Minimum<'a> {
    parameters: Named<'a>,
    cost: f64,
    original_units: Option<Named<'a>>,
}

#[derive(Serialize)]
struct Verdict {
    kind: Kind,
    text: String,
    advice: Option<Tried>,
}

#[derive(Serialize)]
struct Tried {
    changes: toml::Value,
    cost: f64,
}

impl Verdict {
    fn of(run: &Run) -> Self {
        let diagnosis = diagnose(run);
        let advice = advise(run, &diagnosis);
        let text = advice.iter().fold(diagnosis.text(), |text, advice| format!("{text} {}", advice.text));
        // TOML leaves out the keys that are not set.
        let tried =
            |advice: Advice| Some(Tried { changes: toml::Value::try_from(advice.changes).ok()?, cost: advice.cost });
        Self { kind: diagnosis.kind, text, advice: advice.and_then(tried) }
    }
}

#[derive(Serialize)]
struct Point<'a> {
    step: u64,
    parameters: Named<'a>,
    cost: f64,
}

type Named<'a> = IndexMap<&'a str, Given>;

/// A trace can be long, so it is written as it is replayed.
impl Serialize for Ended<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let point = |state: State| Point {
            step: state.step,
            parameters: self.named(&state.parameters),
            cost: state.cost(self.run.objective()),
        };
        serializer.collect_seq(self.trace().map(point))
    }
}

impl Ended<'_> {
    fn trace(&self) -> impl Iterator<Item = State> {
        let last = self.run.step();
        self.run
            .replay((0..last).step_by(self.every.unwrap_or(u64::MAX).try_into().unwrap_or(usize::MAX)).chain([last]))
    }

    fn named(&self, values: &[f64]) -> Named<'_> {
        self.run.settings().parameters().iter().map(|own| (own.name.as_str(), own.given(values))).collect()
    }

    fn summary(&self) -> Summary<'_> {
        let (run, objective) = (&self.run, self.run.objective());
        let original = |theta: &[f64]| objective.original_units(theta).map(|values| self.named(&values));
        let minimum = |exact: &crate::descent::Exact| Minimum {
            parameters: self.named(&exact.parameters),
            cost: exact.cost,
            original_units: original(&exact.parameters),
        };
        Summary {
            cell: self.cell,
            label: self.label,
            status: run.ending().map(|ending| ending.status()),
            steps: run.step(),
            parameters: self.named(run.parameters()),
            cost: run.cost(),
            holdout: run.state().holdout(objective),
            accuracy: objective.fit().and_then(|fit| fit.accuracy(run.parameters())),
            holdout_accuracy: objective.fit().and_then(|fit| fit.holdout_accuracy(run.parameters())),
            rate: run.rate(),
            rows: objective.rows(),
            left_out: objective.left_out(),
            original_units: original(run.parameters()),
            exact: run.settings().exact().ok().map(minimum),
            max_stable_rate: objective.max_stable_rate(run.parameters()),
            diagnosis: Verdict::of(run),
            trace: self,
        }
    }

    fn table(&self, console: &mut Console) -> Outcome {
        let summary = self.summary();
        let rows = summary.rows.map(|rows| format!(" on {}", plural(rows as u64, "row"))).unwrap_or_default();
        let left_out = Some(summary.left_out)
            .filter(|rows| *rows > 0)
            .map(|rows| format!(" ({} left out for gaps)", count(rows as u64)));
        let status = summary.status.map(Status::name).unwrap_or_default();
        console.line("")?;
        console.line(&format!(
            "{}, {}: {status} after {}{rows}{}",
            self.cell,
            self.label,
            plural(summary.steps, "step"),
            left_out.unwrap_or_default()
        ))?;
        let mut row = |first: &str, rest: &mut dyn Iterator<Item = String>| {
            console.line(&rest.fold(format!("{first:>10}"), |line, text| format!("{line}  {text:>16}")))
        };
        // Past a screenful of numbers, each array is shown by its norm.
        let (settings, objective) = (self.run.settings(), self.run.objective());
        let by_norm = objective.has_arrays() && settings.names().len() > MOST_COLUMNS;
        let norm_name =
            |own: &Parameter| if own.shape == Shape::Number { own.name.clone() } else { format!("norm({})", own.name) };
        let names =
            if by_norm { settings.parameters().iter().map(norm_name).collect() } else { settings.names().to_vec() };
        row("step", &mut names.into_iter().chain(["cost".to_owned()]))?;
        let mut numbers = |first: &str, theta: &[f64], cost: Option<f64>| {
            let norm = |own: &Parameter| match &theta[own.entries()] {
                [value] if own.shape == Shape::Number => *value,
                values => dot(values, values).sqrt(),
            };
            let values = if by_norm { settings.parameters().iter().map(norm).collect() } else { theta.to_vec() };
            row(first, &mut values.into_iter().chain(cost).map(|value| digits(value, 10)))
        };
        for state in self.trace() {
            numbers(&state.step.to_string(), &state.parameters, Some(state.cost(objective)))?;
        }
        if let Some(unscaled) = objective.original_units(self.run.parameters()) {
            numbers("unscaled", &unscaled, None)?;
        }
        if let Ok(exact) = settings.exact() {
            numbers("exact", &exact.parameters, Some(exact.cost))?;
            objective
                .original_units(&exact.parameters)
                .map_or(Ok(()), |unscaled| numbers("unscaled", &unscaled, None))?;
        }
        let accuracy = |of: &str, share: Option<f64>| {
            share.map(|share| format!("{}% of the {of} are classed rightly.", digits(100.0 * share, 4)))
        };
        let redundant = self
            .run
            .settings()
            .exact()
            .err()
            .filter(|why| matches!(why, NoExact::Redundant(_) | NoExact::TooManyParameters));
        let remarks = [
            summary.holdout.map(|loss| format!("The held-out loss is {}.", digits(loss, 10))),
            accuracy("rows", summary.accuracy),
            accuracy("held-out rows", summary.holdout_accuracy),
            redundant.map(|why| format!("There is no exact minimum: {}.", why.reason(summary.rows.is_some()))),
            Some(summary.diagnosis.text),
        ];
        let lines = remarks.into_iter().flatten().flat_map(|remark| Line::plain(remark).wrapped(78, Charset::Unicode));
        { lines }.try_for_each(|line| console.line(&format!("  {}", line.text())))
    }

    /// One row for each step, with a column for each of the names.
    fn csv_rows(&self, names: &IndexSet<String>) -> impl Iterator<Item = Vec<String>> {
        let [cell, label] = [self.cell, self.label].map(|text| spreadsheet_safe(text).into_owned());
        let columns: Vec<_> = self.run.settings().names().iter().filter_map(|name| names.get_index_of(name)).collect();
        let width = CSV_COLUMNS.len() + names.len();
        self.trace().map(move |state| {
            let mut row =
                vec![cell.clone(), label.clone(), state.step.to_string(), exact(state.cost(self.run.objective()))];
            row.resize(width, String::new());
            for (column, value) in columns.iter().zip(&state.parameters) {
                row[CSV_COLUMNS.len() + column] = exact(*value);
            }
            row
        })
    }
}

fn csv_header(names: &IndexSet<String>) -> Vec<String> {
    let heading = |name: &String| match CSV_COLUMNS.contains(&name.as_str()) {
        true => format!("parameter {name}"),
        false => spreadsheet_safe(name).into_owned(),
    };
    CSV_COLUMNS.map(str::to_owned).into_iter().chain(names.iter().map(heading)).collect()
}

fn write_csv(output: &mut impl Write, rows: impl IntoIterator<Item = Vec<String>>) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(output);
    for row in rows {
        // The writer's own error type would hide a closed pipe.
        writer.write_record(row).map_err(|error| match error.into_kind() {
            csv::ErrorKind::Io(error) => error,
            other => io::Error::other(format!("{other:?}")),
        })?;
    }
    writer.flush()
}
