//! The command line: parses the arguments and picks a front end.

mod check;
#[cfg(unix)]
mod confine;
mod console;
mod experiment;
mod export;
mod flags;
mod new;
mod open;
mod progress;
#[cfg(all(unix, feature = "serve"))]
mod report;
mod results;
#[cfg(all(unix, feature = "serve"))]
mod roster;
mod run;
#[cfg(all(unix, feature = "serve"))]
mod serve;
#[cfg(all(unix, feature = "serve"))]
mod sheet;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use console::{Console, Failure, Outcome};

use crate::lesson::{Course, Snapshot, course_schema, schema_for_editors};
use crate::notation::printable;
use crate::tui::Subject;

/// Learn gradient descent in the terminal, one step per key.
///
/// With no command it opens the notebook: the built-in course where you left it, or LESSON.
#[derive(Parser)]
#[command(name = "downhill", version, max_term_width = 100)]
struct Arguments {
    /// A built-in lesson's number or name, a .toml file, or a folder of them
    #[arg(value_hint = clap::ValueHint::AnyPath)]
    lesson: Option<PathBuf>,
    /// Use only ASCII, for a terminal or font with no Braille
    #[arg(long, global = true)]
    ascii: bool,
    /// Offer the course and nothing else: no files, no suspending, and a cap on work
    #[arg(long)]
    kiosk: bool,
    /// The folder in which a class's server keeps the last good version of its course
    #[arg(long, hide = true, requires = "kiosk", conflicts_with = "lesson")]
    snapshot: Option<PathBuf>,
    #[command(subcommand)]
    command: Option<Command>,
}

// Deferring keeps the flags of `try`, which come from the lesson schema, out of every other start.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// List a course's lessons, and your progress in each
    List(progress::ListArguments),
    /// Answer a short round of the exercises that you have tried, with fresh numbers
    Practice {
        /// A folder of lessons, or one lesson. Without it, the built-in course
        course: Option<PathBuf>,
    },
    /// Descend any function, or fit any model to a CSV file
    Try(Box<experiment::Arguments>),
    /// Run a lesson's descents and print the results
    Run(run::Arguments),
    /// Print one of a lesson's tables as CSV
    Data(run::DataArguments),
    /// Find the faults in lessons, and test every claim that they make
    Check(check::Arguments),
    /// Write a short, commented lesson to start from
    New(new::Arguments),
    /// Make a handout from a lesson or a course, as Markdown or as one web page
    Export(export::Arguments),
    /// Forget your progress, after asking
    Reset(progress::ResetArguments),
    /// Serve a course to a class over SSH
    #[cfg(all(unix, feature = "serve"))]
    Serve(serve::Arguments),
    /// Add, remove or list a class's learners, even while it is being served
    #[cfg(all(unix, feature = "serve"))]
    Roster(roster::Arguments),
    /// Show how far a class has come, and where it is stuck
    #[cfg(all(unix, feature = "serve"))]
    Report(report::Arguments),
    /// Print the JSON Schema of a lesson file, for editors
    Schema {
        /// That of course.toml instead
        #[arg(long)]
        course: bool,
    },
    /// Print a script that completes downhill's commands in a shell
    Completions { shell: clap_complete::Shell },
}

pub fn main() -> ExitCode {
    let arguments = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        // The complaint quotes the arguments, and those may be the names of a stranger's files.
        Err(error) if std::env::args_os().any(|word| printable(&word.to_string_lossy()) != word.to_string_lossy()) => {
            let mut console = Console::new(false);
            error.to_string().lines().for_each(|line| console.remark(line));
            return ExitCode::from(2);
        }
        Err(error) => error.exit(),
    };
    let mut console = Console::new(arguments.ascii);
    let outcome = dispatch(arguments, &mut console);
    console.finish(outcome)
}

fn dispatch(arguments: Arguments, console: &mut Console) -> Outcome {
    let Some(command) = arguments.command else {
        let snapshot = arguments.snapshot.map(Snapshot::at);
        let course = snapshot.as_ref().map_or_else(|| Course::find(arguments.lesson.as_deref()), Snapshot::read)?;
        return open::main(Subject::Course(course, snapshot), arguments.kiosk, console);
    };
    if arguments.kiosk {
        return Err(Failure::usage("--kiosk offers the course and no command", "remove one of the two"));
    }
    if let Some(lesson) = arguments.lesson {
        return Err(Failure::usage(
            format!("`{}` cannot come before a command", lesson.display()),
            "put the command first",
        ));
    }
    match command {
        Command::List(arguments) => progress::list(arguments, console),
        Command::Practice { course } => open::main(Subject::Practice(Course::find(course.as_deref())?), false, console),
        Command::Reset(arguments) => progress::reset(arguments, console),
        Command::Try(arguments) => experiment::main(*arguments, console),
        Command::Run(arguments) => run::main(arguments, console),
        Command::Data(arguments) => run::data(arguments, console),
        Command::Check(arguments) => check::main(arguments, console),
        Command::New(arguments) => new::main(arguments, console),
        Command::Export(arguments) => export::main(arguments, console),
        #[cfg(all(unix, feature = "serve"))]
        Command::Serve(arguments) => serve::main(arguments, console),
        #[cfg(all(unix, feature = "serve"))]
        Command::Roster(arguments) => roster::main(arguments, console),
        #[cfg(all(unix, feature = "serve"))]
        Command::Report(arguments) => report::main(arguments, console),
        Command::Schema { course: false } => console.json(&schema_for_editors(), true),
        Command::Schema { course: true } => console.json(&course_schema(), true),
        Command::Completions { shell } => {
            // The generator panics on a closed pipe, so it writes to memory.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "downhill", &mut script);
            Ok(std::io::Write::write_all(&mut console.output, &script)?)
        }
    }
}
