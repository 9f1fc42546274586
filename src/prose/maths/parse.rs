//! Parses LaTeX into a tree, and turns the parser's complaints into faults with a place and a fix.

use std::error::Error;
use std::ops::Range;

use pulldown_latex::{Parser, ParserError, Storage};

use super::dialect::rewrite;
use super::tree::{self, Node};
use crate::diagnostic::Diagnostic;
use crate::notation::count;

/// The parser reads a group again at each level, so its time grows faster than the formula.
const MAX_CHARACTERS: usize = 4000;

/// What a misspelt command is compared with.
const COMMON_COMMANDS: &str = "alpha beta gamma delta epsilon varepsilon eta theta lambda mu sigma tau phi omega Delta Sigma \
    frac sqrt sum prod partial nabla infty cdot times approx leftarrow rightarrow gets leq geq neq hat bar tilde \
    text mathbf mathrm mathbb mathcal boldsymbol operatorname left right begin end quad ldots log exp min max top";

pub fn parse(latex: &str) -> Result<Vec<Node>, Diagnostic> {
    if latex.chars().count() > MAX_CHARACTERS {
        let message = format!("this maths is past the limit of {} characters", count(MAX_CHARACTERS as u64));
        return Err(Diagnostic::error(message).help("split it in two"));
    }
    let rewritten = rewrite(latex)?;
    let storage = Storage::new();
    let events: Result<Vec<_>, _> = Parser::new(&rewritten.latex, &storage).collect();
    tree::build(events.map_err(|error| explain(&error, latex, rewritten.commands))?)
}

/// The parser keeps its kinds of error private, and gives only their wording.
fn cause(error: &ParserError) -> String {
    error.source().map(ToString::to_string).unwrap_or_default()
}

fn is_unknown(command: &str) -> bool {
    let fails = |event: Result<_, ParserError>| event.is_err_and(|error| cause(&error).contains("unknown primitive"));
    Parser::new(command, &Storage::new()).next().is_some_and(fails)
}

fn explain(error: &ParserError, latex: &str, commands: Vec<Range<usize>>) -> Diagnostic {
    if let Some(span) = commands.into_iter().find(|span| is_unknown(&latex[span.clone()])) {
        let command = &latex[span.clone()];
        let known: Vec<String> = COMMON_COMMANDS.split_whitespace().map(|word| format!("\\{word}")).collect();
        return Diagnostic::error(format!("unknown maths command `{command}`"))
            .at(span)
            .help(r"for a name of your own, write `\operatorname{name}` or `\text{name}`")
            .suggest(command, known.iter().map(String::as_str));
    }
    let cause = cause(error);
    let advice = [
        (
            "delimiter",
            r"`\left` or `\right` has no bracket after it",
            r"write `\left\{` for a brace, and `\right.` for none",
        ),
        ("twice", "a symbol has two subscripts or two powers", "group them with braces, as in `x_{i_1}` or `{x^2}^3`"),
        ("hash sign", "`#` has no meaning here", r"write `\#`"),
        ("a token", "something is missing at its end", r"give each command its parts, as in `\frac{a}{b}` or `x^{2}`"),
    ];
    let (problem, help) = advice
        .iter()
        .find(|(sign, ..)| cause.contains(sign))
        .map_or((cause.as_str(), r"correct the LaTeX, or write `\$` for a plain dollar sign"), |row| (row.1, row.2));
    Diagnostic::error(format!("this maths cannot be shown: {problem}")).help(help)
}
