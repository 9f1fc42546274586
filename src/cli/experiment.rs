//! `downhill try`: a lesson of one cell, made from the command line.

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexMap;

use super::flags::Flags;
use super::run::count_of_steps;
use super::{Console, Failure, Outcome, open, results};
use crate::data::read_file;
use crate::descent::{Changes, Fault, Holdout, Settings, Tables};
use crate::lesson::{BuiltIn, Descent, Lesson, LocatedRecipe, Recipe, complete, names_in_words, to_toml};
use crate::notation::{count, plural, printable, short};
use crate::prose::escape_markdown;
use crate::tui::Subject;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  downhill try \"x^2 + 10*y^2\" --start x=3,y=1\n  downhill try --data houses.csv --model \"w*size + b\" --target price --standardize"
)]
pub struct Arguments {
    /// The function to minimise; with --data, each row's own cost
    #[arg(allow_hyphen_values = true, required_unless_present_any = ["model", "function"], conflicts_with_all = ["model", "function"])]
    formula: Option<String>,
    /// The same as FORMULA
    #[arg(long, hide = true, allow_hyphen_values = true, conflicts_with = "model")]
    function: Option<String>,
    /// A CSV file to fit, or builtin:penguins or builtin:digits
    #[arg(long, value_name = "FILE")]
    data: Option<PathBuf>,
    /// Rows whose loss is charted and never descended: a second CSV file, or every=5 for every fifth row
    #[arg(long, value_name = "FILE", requires = "data")]
    holdout: Option<PathBuf>,
    /// The columns' names, for a file with no header
    #[arg(long, value_name = "x,y", value_delimiter = ',', requires = "data")]
    names: Option<Vec<String>>,
    /// The file's first row holds names, even if they are numbers
    #[arg(long, requires = "data", conflicts_with = "no_header")]
    header: bool,
    /// The file's first row is data
    #[arg(long, requires = "data")]
    no_header: bool,
    /// The file's encoding, such as gbk or windows-1252, if it is not UTF-8
    #[arg(long, value_name = "NAME", requires = "data")]
    encoding: Option<String>,
    /// Print the run, or with toml the lesson, instead of opening the notebook
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// With --format, print every Nth step as well as the first and the last
    #[arg(long, value_name = "N", requires = "format", value_parser = |text: &str| count_of_steps(text, 1))]
    every: Option<u64>,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Table,
    Json,
    Csv,
    Toml,
}

pub fn main(arguments: Arguments, console: &mut Console) -> Outcome {
    let (format, every) = (arguments.format, arguments.every);
    let (lesson, remarks) = lesson(arguments)?;
    let Some(format) = format else { return open::main(Subject::Experiment(lesson), false, console) };
    let cell = &lesson.cells[0];
    remarks.iter().for_each(|remark| console.remark(remark));
    let format = match format {
        Format::Table => results::Format::Table,
        Format::Json => results::Format::Json,
        Format::Csv => results::Format::Csv,
        Format::Toml => {
            // The lesson may be saved anywhere, so its tables get absolute paths wherever those can be written.
            let here = std::env::current_dir().ok().filter(|folder| folder.to_str().is_none());
            let toml = cell
                .descent()
                .map(|descent| to_toml(&lesson, cell.text.source(), &descent.runs, &descent.display, here.as_deref()))
                .transpose()?
                .unwrap_or_default();
            return Ok(toml.lines().try_for_each(|line| writeln!(console.output, "{}", printable(line)))?);
        }
    };
    results::print(&lesson.title, &[cell], (None, every), format, console)
}

/// The lesson, and what was decided on the user's behalf.
fn lesson(arguments: Arguments) -> Result<(Lesson, Vec<String>), Failure> {
    let Arguments { formula, function, data, holdout, names, header, no_header, encoding, mut flags, .. } = arguments;
    if let Some(formula) = formula.or(function) {
        if formula.strip_prefix("--").is_some_and(|flag| flag.starts_with(char::is_alphabetic)) {
            return Err(Failure::usage(format!("there is no flag `{formula}`"), "`downhill try --help` lists them"));
        }
        flags.0.insert("function".to_owned(), formula);
    }
    let (mut keys, display) = flags.read()?;
    if keys.model.is_some() && (data.is_none() || keys.target.is_none()) {
        return Err(Failure::usage(
            "--model needs --data and --target",
            "write it like --data houses.csv --model \"w*size + b\" --target price",
        ));
    }
    let every = holdout.as_ref().and_then(|text| Changes::typed("holdout", text.to_str()?).ok()?.holdout);
    let every = every.filter(|held_out| matches!(held_out, Holdout::Rows { .. }));
    let holdout = holdout.filter(|_| every.is_none());
    keys.data = data.as_ref().map(|_| "data".to_owned());
    keys.holdout = every.or(holdout.as_ref().map(|_| Holdout::Table("holdout".to_owned())));
    if let Some((key, reason)) = flags.0.keys().find_map(|key| Some((key, keys.ignores(key)?))) {
        return Err(Failure::usage(format!("--{key} has no effect here: {reason}"), "remove it, or add what it needs"));
    }

    let recipe = Recipe { names, header: (header || no_header).then_some(header), encoding, ..Recipe::default() };
    let (mut tables, mut recipes) = (Tables::new(), IndexMap::new());
    for (name, path) in [("data", &data), ("holdout", &holdout)] {
        let Some(path) = path else { continue };
        if let Some(built_in) = path.to_str().and_then(|path| path.strip_prefix("builtin:")) {
            let unknown =
                |_| Failure::usage(format!("there is no built-in table `{built_in}`"), "use penguins or digits");
            let built_in: BuiltIn = toml::Value::from(built_in).try_into().map_err(unknown)?;
            tables.insert(name.to_owned(), Arc::new(built_in.read()?));
            recipes.insert(
                name.to_owned(),
                LocatedRecipe::new(Recipe { builtin: Some(built_in), ..Recipe::default() }, None),
            );
            continue;
        }
        tables.insert(name.to_owned(), Arc::new(read_file(path, recipe.read_options()?)?));
        recipes.insert(name.to_owned(), LocatedRecipe::new(recipe.clone(), Some(path)));
    }
    let locate = |faults: Vec<Fault>| Failure::Faults(faults.into_iter().map(|fault| flags.locate(fault)).collect());
    let settings = complete(keys.clone(), Arc::new(tables)).map_err(locate)?;

    let mut remarks = vec![names_in_words(&settings)];
    if keys.start.is_none() {
        remarks.push(format!("With no --start, downhill picked {}.", start_in_words(&settings)));
    }
    let reads_rate = settings.rule().is_none_or(|rule| rule.mentions("rate") || rule.mentions("η"));
    if let (None, Some(rate), true) = (&keys.rate, settings.rate.fixed(), reads_rate) {
        remarks.push(format!("With no --rate, downhill picked {}, a stable rung of the ladder.", short(rate)));
    }
    let objective = &settings.objective;
    let rows = objective.rows().map(|rows| plural(rows as u64, "row"));
    if objective.left_out() > 0 {
        remarks.push(format!(
            "Left out for gaps: {} of {}.",
            count(objective.left_out() as u64),
            plural((objective.left_out() + objective.rows().unwrap_or(0)) as u64, "row")
        ));
    }
    let title = title(&keys);
    let file = data.as_ref().and_then(|path| path.file_name()).map(|name| name.to_string_lossy());
    let opening = file
        .zip(rows)
        .map_or_else(|| "Space takes a step downhill.".to_owned(), |(file, rows)| format!("Fitting {rows} of {file}."));
    let text = escape_markdown(&[&[opening], &remarks[..]].concat().join(" "));
    Ok((Lesson::single(title, &text, Descent::single(settings, &display).map_err(locate)?, recipes), remarks))
}

fn start_in_words(settings: &Settings) -> String {
    match settings.start() {
        [first, rest @ ..] if !rest.is_empty() && rest.iter().all(|value| value == first) => {
            format!("{} for each parameter", short(*first))
        }
        start => {
            let named = settings.names().iter().zip(start).map(|(name, value)| format!("{name} = {}", short(*value)));
            named.collect::<Vec<_>>().join(", ")
        }
    }
}

fn title(keys: &Changes) -> String {
    match (&keys.model, &keys.target) {
        (Some(model), Some(target)) => format!("{target} ≈ {model}"),
        _ => keys.function.clone().unwrap_or_default(),
    }
}
