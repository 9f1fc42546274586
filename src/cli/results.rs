//! Runs descents to their ends and prints them as a table, JSON or CSV.

use std::io::{self, Write};
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use serde::{Serialize, Serializer};

use super::{Console, Outcome};
use crate::data::spreadsheet_safe;
use crate::descent::{Changes, NoExact, Run, State, Status};
use crate::lesson::Cell;
use crate::notation::{Charset, Line, count, digits, exact, plural};
use crate::tutor::{Kind, diagnose};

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
    let mut runs = Vec::new();
    for (cell, labelled) in cells
        .iter()
        .flat_map(|cell| cell.descent().into_iter().flat_map(|descent| &descent.runs).map(move |run| (cell, run)))
    {
        let longer = steps.and_then(|_| labelled.settings.changed(&Changes { steps, ..Changes::default() }).ok());
        let mut run = Run::new(longer.map_or_else(|| labelled.settings.clone(), Arc::new));
        run.seek_watched(u64::MAX, &mut |run| console.watch(run));
        runs.push(Ended { cell: &cell.id, label: &labelled.label, run, every });
    }
    match format {
        Format::Json => console.json(&Report { lesson: title, runs: runs.iter().map(Ended::summary).collect() }, false),
        Format::Csv => Ok(csv(&runs, &mut console.output)?),
        Format::Table => {
            console.line(title)?;
            runs.iter().try_for_each(|run| run.table(console))
        }
    }
}

#[derive(Serialize)]
struct Report<'a> {
    lesson: &'a str,
    runs: Vec<Summary<'a>>,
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
}

#[derive(Serialize)]
struct Point<'a> {
    step: u64,
    parameters: Named<'a>,
    cost: f64,
}

type Named<'a> = IndexMap<&'a str, f64>;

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
        self.run.settings().names().iter().map(String::as_str).zip(values.iter().copied()).collect()
    }

    fn summary(&self) -> Summary<'_> {
        let (run, objective, diagnosis) = (&self.run, self.run.objective(), diagnose(&self.run));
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
            rate: run.rate(),
            rows: objective.rows(),
            left_out: objective.left_out(),
            original_units: original(run.parameters()),
            exact: run.settings().exact().ok().map(minimum),
            max_stable_rate: objective.max_stable_rate(run.parameters()),
            diagnosis: Verdict { kind: diagnosis.kind, text: diagnosis.text },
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
        row("step", &mut self.run.settings().names().iter().cloned().chain(["cost".to_owned()]))?;
        let mut numbers = |first: &str, values: Vec<f64>, cost: Option<f64>| {
            row(first, &mut values.into_iter().chain(cost).map(|value| digits(value, 10)))
        };
        for state in self.trace() {
            numbers(&state.step.to_string(), state.parameters.clone(), Some(state.cost(self.run.objective())))?;
        }
        let (minimum, minimum_raw) =
            summary.exact.map(|exact| ((exact.parameters, Some(exact.cost)), exact.original_units)).unzip();
        let unscaled = |values: Option<_>| values.map(|values| (values, None));
        for (first, values) in [
            ("unscaled", unscaled(summary.original_units)),
            ("exact", minimum),
            ("unscaled", unscaled(minimum_raw.flatten())),
        ] {
            values.map_or(Ok(()), |(values, cost): (Named, _)| numbers(first, values.into_values().collect(), cost))?;
        }
        let redundant = self.run.settings().exact().err().filter(|why| matches!(why, NoExact::Redundant(_)));
        let remarks = [
            summary.holdout.map(|loss| format!("The held-out loss is {}.", digits(loss, 10))),
            redundant.map(|why| format!("There is no exact minimum: {}.", why.reason(summary.rows.is_some()))),
            Some(summary.diagnosis.text),
        ];
        let lines = remarks.into_iter().flatten().flat_map(|remark| Line::plain(remark).wrapped(78, Charset::Unicode));
        { lines }.try_for_each(|line| console.line(&format!("  {}", line.text())))
    }
}

/// One row for each step of each run, with a column for every parameter that any run has.
fn csv(runs: &[Ended], output: &mut impl Write) -> io::Result<()> {
    // The writer's own error type would hide a closed pipe.
    let plain = |error: csv::Error| match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    };
    let names: IndexSet<&str> =
        runs.iter().flat_map(|ended| ended.run.settings().names()).map(String::as_str).collect();
    let mut writer = csv::Writer::from_writer(output);
    let first = ["cell", "label", "step", "cost"];
    let heading = |name: &&str| {
        if first.contains(name) { format!("parameter {name}") } else { spreadsheet_safe(name).into_owned() }
    };
    writer.write_record(first.map(str::to_owned).into_iter().chain(names.iter().map(heading))).map_err(plain)?;
    for ended in runs {
        let [cell, label] = [ended.cell, ended.label].map(|text| spreadsheet_safe(text).into_owned());
        for state in ended.trace() {
            let values = ended.named(&state.parameters);
            let first = [cell.clone(), label.clone(), state.step.to_string(), exact(state.cost(ended.run.objective()))];
            let parameters = names.iter().map(|name| values.get(name).copied().map(exact).unwrap_or_default());
            writer.write_record(first.into_iter().chain(parameters)).map_err(plain)?;
        }
    }
    writer.flush()
}
