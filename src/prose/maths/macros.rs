//! An author's own commands. As in a Jupyter notebook, a definition in one formula holds for all that follow it.

use std::sync::Arc;

use super::scan::Scanner;
use crate::diagnostic::Diagnostic;

const DEFINERS: [&str; 5] = [r"\newcommand", r"\renewcommand", r"\providecommand", r"\def", r"\DeclareMathOperator"];
const MAX_DEFINITIONS: usize = 500;
/// Macros may make a formula this many times as long, counting a short one as 20 bytes.
const MAX_GROWTH: usize = 20;

/// The definitions so far, as a list that starts with the latest. A clone shares them.
#[derive(Clone, Debug, Default)]
pub struct Macros(Option<Arc<(Definition, Macros)>>);

#[derive(Debug, PartialEq)]
struct Definition {
    command: String,
    arguments: usize,
    body: String,
}

impl Macros {
    pub fn are_defined_in(text: &str) -> bool {
        DEFINERS.iter().any(|definer| text.contains(definer))
    }

    /// Takes the definitions out of a formula and keeps them, and writes out each use of one.
    pub fn expand(&mut self, latex: &str) -> Result<String, Diagnostic> {
        let mut allowance = MAX_GROWTH * latex.len().max(20);
        let (mut expanded, mut at) = (latex.to_owned(), 0);
        while let Some(start) = expanded[at..].find('\\').map(|distance| at + distance) {
            let mut scanner = Scanner { latex: &expanded, at: start };
            let command = scanner.token().unwrap_or_default();
            let replacement = if DEFINERS.contains(&command) {
                self.define(Definition::read(command, &mut scanner).ok_or_else(|| unreadable(command))?)?;
                String::new()
            } else if let Some(definition) = self.find(command) {
                definition.apply(&mut scanner, &mut allowance)?
            } else {
                at = scanner.at;
                continue;
            };
            expanded.replace_range(start..scanner.at, &replacement);
            at = start;
        }
        Ok(expanded)
    }

    fn definitions(&self) -> impl Iterator<Item = &Definition> {
        std::iter::successors(self.0.as_deref(), |(_, earlier)| earlier.0.as_deref()).map(|(definition, _)| definition)
    }

    fn find(&self, command: &str) -> Option<&Definition> {
        self.definitions().find(|definition| definition.command == command)
    }

    fn define(&mut self, definition: Definition) -> Result<(), Diagnostic> {
        if self.definitions().count() == MAX_DEFINITIONS {
            return Err(Diagnostic::error(format!("a lesson may define at most {MAX_DEFINITIONS} macros"))
                .help("remove those that it does not use"));
        }
        if self.find(&definition.command) != Some(&definition) {
            self.0 = Some(Arc::new((definition, self.clone())));
        }
        Ok(())
    }
}

impl Definition {
    /// Reads what follows the definer: `{\norm}[1]{…}`, or `\norm#1{…}` after `\def`.
    fn read(definer: &str, scanner: &mut Scanner) -> Option<Self> {
        scanner.accept("*");
        let command = scanner.argument().map(str::trim).filter(|name| name.starts_with('\\'))?.to_owned();
        let mut arguments = scanner.enclosed("[", "]").map_or(Some(0), |count| count.trim().parse().ok())?;
        while arguments < 9 && scanner.accept(&format!("#{}", arguments + 1)) {
            arguments += 1;
        }
        let body = scanner.enclosed("{", "}").filter(|_| arguments <= 9)?;
        let body =
            if definer == r"\DeclareMathOperator" { format!(r"\operatorname{{{body}}}") } else { body.to_owned() };
        Some(Self { command, arguments, body })
    }

    /// The body with the arguments that come next. `allowance` is how much more the formula may grow.
    fn apply(&self, scanner: &mut Scanner, allowance: &mut usize) -> Result<String, Diagnostic> {
        let command = &self.command;
        let arguments: Option<Vec<&str>> = (0..self.arguments).map(|_| scanner.argument()).collect();
        let arguments = arguments.ok_or_else(|| {
            Diagnostic::error(format!("`{command}` lacks an argument")).help("put each argument in braces")
        })?;
        let mut text = String::new();
        for (index, part) in self.body.split('#').enumerate() {
            let number = part.get(..1).and_then(|digit| digit.parse::<usize>().ok()).filter(|_| index > 0);
            let (argument, rest) = match number.and_then(|number| arguments.get(number.checked_sub(1)?)) {
                Some(argument) => (*argument, &part[1..]),
                None => (if index > 0 { "#" } else { "" }, part),
            };
            *allowance = allowance.checked_sub(argument.len() + rest.len() + 1).ok_or_else(|| {
                Diagnostic::error(format!("`{command}` makes this maths more than {MAX_GROWTH} times as long"))
                    .help("make sure that no macro uses itself, or write this one out")
            })?;
            // The spaces keep a command from running into a letter.
            text.extend([argument, if argument.is_empty() { "" } else { " " }, rest, " "]);
        }
        Ok(text)
    }
}

fn unreadable(definer: &str) -> Diagnostic {
    Diagnostic::error(format!("this `{definer}` cannot be read"))
        .help(r"write it like `\newcommand{\norm}[1]{\lVert #1 \rVert}`, with no optional argument")
}
