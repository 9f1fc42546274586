//! Vets LaTeX before the parser sees it, and turns the parser's complaints into faults with a place and a fix.

use std::error::Error;
use std::ops::Range;

use pulldown_latex::{Parser, ParserError, Storage};

use super::tree::{self, Node};
use crate::diagnostic::Diagnostic;
use crate::notation::count;

// The parser recurses on commands, and reads a group again at each level; these keep its stack and time small.
const LONGEST: usize = 4000;
const MOST_COMMANDS: usize = 200;

/// Commands that program TeX. One formula's macro would be lost to the next, and can expand without end.
const PROGRAMMING: &str = "def edef gdef xdef let futurelet global newcommand renewcommand providecommand char";
/// Everyday commands that the parser lacks, and what stands in for each.
const ALIASES: [(&str, &str); 9] = [
    ("argmin", r"\operatorname{argmin}"),
    ("argmax", r"\operatorname{argmax}"),
    ("bm", r"\boldsymbol"),
    ("mathscr", r"\mathcal"),
    ("mbox", r"\text"),
    ("dots", r"\ldots"),
    ("boxed", " "),
    ("nonumber", " "),
    ("notag", " "),
];
/// What a misspelt command is compared with.
const EVERYDAY: &str = "alpha beta gamma delta epsilon varepsilon eta theta lambda mu sigma tau phi omega Delta Sigma \
    frac sqrt sum prod partial nabla infty cdot times approx leftarrow rightarrow gets leq geq neq hat bar tilde \
    text mathbf mathrm mathbb mathcal boldsymbol operatorname left right begin end quad ldots log exp min max top";

pub fn parse(latex: &str) -> Result<Vec<Node>, Diagnostic> {
    let vetted = vetted(latex)?;
    let storage = Storage::new();
    let events: Result<Vec<_>, _> = Parser::new(&vetted, &storage).collect();
    tree::build(events.map_err(|error| explain(&error, latex))?)
}

/// The place of each backslash with the word, or the one character, that follows it.
fn commands(latex: &str) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + latex[end..].find('\\')?;
        let rest = &latex[start + 1..];
        let letters = rest.bytes().take_while(u8::is_ascii_alphabetic).count();
        end = start + 1 + letters.max(rest.chars().next().map_or(0, char::len_utf8));
        Some(start..end)
    })
}

/// The LaTeX in the parser's own dialect, unless it is too large or holds what no formula should.
fn vetted(latex: &str) -> Result<String, Diagnostic> {
    if latex.chars().count() > LONGEST || commands(latex).count() > MOST_COMMANDS {
        let limit = format!("{} characters and {MOST_COMMANDS} commands", count(LONGEST as u64));
        return Err(Diagnostic::error(format!("this maths is past the limit of {limit}")).help("split it in two"));
    }
    if let Some((at, _)) = latex.match_indices('%').find(|(at, _)| commands(latex).all(|span| span.end != at + 1)) {
        return Err(Diagnostic::error("`%` would hide the rest of this maths").at(at..at + 1).help(r"write `\%`"));
    }
    let mut vetted = latex.to_owned();
    for span in commands(latex).collect::<Vec<_>>().into_iter().rev() {
        let name = &latex[span.start + 1..span.end];
        if PROGRAMMING.split(' ').any(|word| word == name) {
            let fault = Diagnostic::error(format!("`\\{name}` cannot be used in a lesson's maths"));
            return Err(fault.at(span).help("write the symbols out in each formula"));
        } else if let Some((_, alias)) = ALIASES.iter().find(|(word, _)| *word == name) {
            vetted.replace_range(span, alias);
        } else if name == "operatorname" && vetted[span.end..].starts_with('*') {
            vetted.remove(span.end);
        } else if name == "sqrt"
            && vetted[span.end..].starts_with('[')
            && let Some(length) = vetted[span.end..].find(']')
        {
            // Without braces, the parser's events do not show where a root's index ends.
            vetted.insert(span.end + length, '}');
            vetted.insert(span.end + 1, '{');
        }
    }
    Ok(vetted)
}

fn cause(error: &ParserError) -> String {
    error.source().map(ToString::to_string).unwrap_or_default()
}

fn is_unknown(command: &str) -> bool {
    let is_alias = ALIASES.iter().any(|(word, _)| *word == &command[1..]);
    let fails = |event: Result<_, ParserError>| event.is_err_and(|error| cause(&error).contains("unknown primitive"));
    !is_alias && Parser::new(command, &Storage::new()).next().is_some_and(fails)
}

fn explain(error: &ParserError, latex: &str) -> Diagnostic {
    if let Some(span) = commands(latex).find(|span| is_unknown(&latex[span.clone()])) {
        let command = &latex[span.clone()];
        let known: Vec<String> = EVERYDAY.split_whitespace().map(|word| format!("\\{word}")).collect();
        return Diagnostic::error(format!("unknown maths command `{command}`"))
            .at(span)
            .help(r"for a name of your own, write `\operatorname{name}` or `\text{name}`")
            .suggest(command, known.iter().map(String::as_str));
    }
    let cause = cause(error);
    let advice = [
        ("unbalanced", "a group is not closed", r"pair each `{` with `}`, `\left` with `\right`, `\begin` with `\end`"),
        ("mathematical environment", "its environment is unknown", "use `aligned`, `cases`, `bmatrix` or `pmatrix`"),
        ("twice", "a symbol has two subscripts or two powers", "group them with braces, as in `x_{i_1}` or `{x^2}^3`"),
        ("new line", r"`\\` is outside an environment", r"put the rows in `\begin{aligned} … \end{aligned}`"),
        ("alignment", "there is no column for this `&`", r"write `\&`, or use `\begin{aligned} … \end{aligned}`"),
        ("hash sign", "`#` has no meaning here", r"write `\#`"),
        ("a token", "something is missing at its end", r"give each command its parts, as in `\frac{a}{b}` or `x^{2}`"),
    ];
    let (problem, help) = advice
        .iter()
        .find(|(sign, ..)| cause.contains(sign))
        .map_or((cause.as_str(), r"correct the LaTeX, or write `\$` for a plain dollar sign"), |row| (row.1, row.2));
    Diagnostic::error(format!("this maths cannot be shown: {problem}")).help(help)
}
