//! What commands print, and how they end: results on standard output, faults and progress on standard error.

use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use serde::Serialize;
use serde_json::ser::{CompactFormatter, Formatter};

use crate::descent::Run;
use crate::diagnostic::Diagnostic;
use crate::notation::{Charset, Line, aligned, count, printable};

pub type Outcome = Result<(), Failure>;

pub enum Failure {
    /// Faults in the user's file or formula, or none if they are printed already. The exit status is 1.
    Faults(Vec<Diagnostic>),
    /// A wrong call. The exit status is 2.
    Usage(Diagnostic),
    Output(io::Error),
    /// Ended by this signal. The exit status is 128 more, as a shell reports it.
    Signal(i32),
}

impl Failure {
    pub fn usage(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self::Usage(Diagnostic::error(message).help(help))
    }
}

impl From<Diagnostic> for Failure {
    fn from(fault: Diagnostic) -> Self {
        Self::Faults(vec![fault])
    }
}

impl From<Vec<Diagnostic>> for Failure {
    fn from(faults: Vec<Diagnostic>) -> Self {
        Self::Faults(faults)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

pub struct Console {
    pub output: BufWriter<Stdout>,
    /// Whether `--ascii` was given.
    pub ascii: bool,
    /// When progress is next shown, if standard error is a terminal.
    progress_due: Option<Instant>,
    showing_progress: bool,
}

impl Console {
    pub fn new(ascii: bool) -> Self {
        let progress_due = io::stderr().is_terminal().then(|| Instant::now() + Duration::from_millis(500));
        Self { output: BufWriter::with_capacity(1 << 16, io::stdout()), ascii, progress_due, showing_progress: false }
    }

    /// A terminal gets what its locale can show. A file or a pipe gets UTF-8.
    pub fn charset(&self, stream: &impl IsTerminal) -> Charset {
        match (self.ascii, stream.is_terminal()) {
            (true, _) => Charset::Ascii,
            (_, true) => crate::tui::terminal::charset(),
            _ => Charset::Unicode,
        }
    }

    /// Prints a line for people to read.
    pub fn line(&mut self, text: &str) -> Outcome {
        self.clear_progress();
        let text = if text.is_ascii() { printable(text) } else { self.charset(&io::stdout()).spell(text) };
        Ok(writeln!(self.output, "{text}")?)
    }

    /// Prints rows with their columns lined up.
    pub fn table(&mut self, rows: &[Vec<String>]) -> Outcome {
        let charset = self.charset(&io::stdout());
        let spelled = |row: &Vec<String>| row.iter().map(|text| Line::plain(charset.spell(text))).collect();
        let rows: Vec<Vec<Line>> = rows.iter().map(spelled).collect();
        aligned(&rows).iter().try_for_each(|line| self.line(&line.text()))
    }

    /// Prints JSON, indented or on one line.
    pub fn json(&mut self, value: &impl Serialize, indented: bool) -> Outcome {
        match indented {
            true => serde_json::to_writer_pretty(&mut self.output, value).map_err(io::Error::from)?,
            false => self.json_part("", value)?,
        }
        Ok(writeln!(self.output)?)
    }

    /// Prints some of the JSON of a larger value, and then a value within it.
    pub fn json_part(&mut self, before: &str, value: &impl Serialize) -> Outcome {
        self.clear_progress();
        self.output.write_all(before.as_bytes())?;
        Ok(value
            .serialize(&mut serde_json::Serializer::with_formatter(&mut self.output, Inert))
            .map_err(io::Error::from)?)
    }

    /// Prints a remark that is no part of the results.
    pub fn remark(&mut self, text: &str) {
        self.clear_progress();
        let _ = writeln!(io::stderr(), "{}", self.charset(&io::stderr()).spell(text));
    }

    pub fn report(&mut self, faults: &[Diagnostic]) {
        self.clear_progress();
        let _ = self.output.flush();
        let colour = io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        for fault in faults {
            let _ = writeln!(io::stderr(), "{}\n", fault.render(self.charset(&io::stderr()), colour));
        }
    }

    /// Shows how far a long run has come, a few times a second.
    pub fn watch(&mut self, run: &Run) {
        if self.progress_due.is_some_and(|due| due <= Instant::now()) {
            let _ = self.output.flush();
            let _ = write!(io::stderr(), "\rstep {} of {}\x1b[K", count(run.step()), count(run.settings().steps));
            (self.progress_due, self.showing_progress) = (Some(Instant::now() + Duration::from_millis(200)), true);
        }
    }

    pub fn clear_progress(&mut self) {
        if std::mem::take(&mut self.showing_progress) {
            let _ = write!(io::stderr(), "\r\x1b[K");
        }
    }

    pub fn finish(mut self, outcome: Outcome) -> ExitCode {
        let (faults, status) = match outcome.and_then(|()| Ok(self.output.flush()?)) {
            Ok(()) => (Vec::new(), 0),
            // Whoever reads the output, such as `head`, has seen enough.
            Err(Failure::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => (Vec::new(), 0),
            Err(Failure::Output(error)) => (vec![Diagnostic::error(format!("cannot write the output: {error}"))], 1),
            Err(Failure::Faults(faults)) => (faults, 1),
            Err(Failure::Signal(signal)) => (Vec::new(), 128 + signal as u8),
            Err(Failure::Usage(fault)) => (vec![fault], 2),
        };
        self.report(&faults);
        ExitCode::from(status)
    }
}

/// JSON that also escapes the control characters above ASCII's, which a terminal would obey.
struct Inert;

impl Formatter for Inert {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, writer: &mut W, fragment: &str) -> io::Result<()> {
        if printable(fragment) == fragment {
            return CompactFormatter.write_string_fragment(writer, fragment);
        }
        fragment.encode_utf16().try_for_each(|unit| write!(writer, "\\u{unit:04x}"))
    }
}
