//! Rewrites the LaTeX that Jupyter's MathJax accepts in the smaller dialect that `pulldown_latex` parses.

use std::ops::Range;

use super::scan::{Scanner, has_command};
use super::tree::{MAX_DEPTH, too_deep};
use crate::diagnostic::Diagnostic;

/// The most commands in one group or cell. The parser recurses on a run of them.
const MAX_COMMANDS: usize = 200;

/// Commands that program TeX, beyond the plain macros that have been expanded by now.
const PROGRAMMING: &str = "def edef gdef xdef let futurelet global newcommand renewcommand providecommand char";
/// Commands that only change a size, a rule or an equation's number.
const IGNORED: &str = "limits nolimits nonumber notag boxed hline hdashline smash hfil hfill allowbreak nobreak centering \
    mathclap mathllap mathrlap mathord mathbin mathrel mathinner llap rlap vcenter ensuremath tiny scriptsize footnotesize small normalsize large Large \
    LARGE huge Huge big Big bigg Bigg bigl Bigl biggl Biggl bigr Bigr biggr Biggr bigm Bigm biggm Biggm";
/// The same, for commands whose first argument goes with them.
const IGNORED_WITH_ARGUMENT: &str = "label color textcolor require phantom hphantom vphantom vspace cline href style \
    class cssId cancelto";
/// Commands that the parser lacks, each followed by what stands in for it.
const ALIASES: &str = r"argmin \operatorname{argmin} argmax \operatorname{argmax} bm \boldsymbol pmb \boldsymbol
    bold \mathbf mathscr \mathcal scr \cal Bbb \mathbb mathds \mathbb mathbbm \mathbb frak \mathfrak mit \it
    dots \ldots hdots \ldots space \; > \; bcancel \cancel xcancel \cancel R \mathbb{R} N \mathbb{N} Z \mathbb{Z}
    infin \infty rarr \to larr \gets lang \langle rang \rangle empty \emptyset LaTeX \text{LaTeX} TeX \text{TeX}
    mod \bmod stackbin \stackrel";
/// Commands whose argument is words, in which maths is between `$` marks again.
const TEXT: &str = "text textrm textbf textit textsf texttt";
const PLAIN_TEXT: &str = "mbox hbox fbox framebox emph textnormal textup textsc intertext";

const EQUATIONS: &str = "equation displaymath align aligned alignat alignedat flalign eqnarray split gather gathered \
    multline eqalign displaylines";
const MATRICES: &str = "matrix smallmatrix pmatrix bmatrix Bmatrix vmatrix Vmatrix rcases";
const ARRAYS: &str = "array subarray darray cases dcases";

fn is_among(words: &str, name: &str) -> bool {
    words.split_ascii_whitespace().any(|word| word == name)
}

pub fn is_environment(name: &str) -> bool {
    [EQUATIONS, MATRICES, ARRAYS].iter().any(|names| is_among(names, name.trim_end_matches('*')))
}

pub struct Rewritten {
    pub latex: String,
    /// The places of the commands that were left for the parser to judge.
    pub commands: Vec<Range<usize>>,
}

pub fn rewrite(latex: &str) -> Result<Rewritten, Diagnostic> {
    let mut rewriter = Rewriter { scanner: Scanner::new(latex), commands: Vec::new(), depth: 0 };
    let latex = stacked(&rewriter.rows(None, 0..0)?);
    Ok(Rewritten { latex, commands: rewriter.commands })
}

struct Rewriter<'a> {
    scanner: Scanner<'a>,
    commands: Vec<Range<usize>>,
    depth: usize,
}

/// Rewritten LaTeX, split at each `\\` and then at each `&`.
type Rows = Vec<Vec<String>>;

impl<'a> Rewriter<'a> {
    /// Reads up to the `closer` of the group that `opener` starts, or to the end if there is none.
    fn rows(&mut self, closer: Option<&str>, opener: Range<usize>) -> Result<Rows, Diagnostic> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(too_deep());
        }
        let (mut rows, mut row, mut tag) = (Vec::new(), Vec::new(), String::new());
        loop {
            let (cell, end) = self.cell(&mut tag)?;
            if end == Some("&") {
                row.push(cell);
                continue;
            }
            row.push(cell + &std::mem::take(&mut tag));
            rows.push(std::mem::take(&mut row));
            match end {
                Some(r"\\" | r"\newline" | r"\cr") => self.skip_row_height(),
                end if end == closer => break,
                Some(end) if closer.is_none() => return Err(self.unpaired(self.scanner.span_of(end), "closes nothing")),
                _ => return Err(self.unpaired(opener, "is never closed")),
            }
        }
        self.depth -= 1;
        Ok(rows)
    }

    /// One cell, and the token that ends it. A `\tag` in it is kept for the end of its row.
    fn cell(&mut self, tag: &mut String) -> Result<(String, Option<&'static str>), Diagnostic> {
        const ENDS: [&str; 7] = ["&", r"\\", r"\newline", r"\cr", "}", r"\right", r"\end"];
        let (mut cell, mut commands, mut fraction) = (String::new(), 0, None);
        let end = loop {
            let Some(token) = self.scanner.token() else { break None };
            if let Some(end) = ENDS.into_iter().find(|end| *end == token) {
                break Some(end);
            }
            let span = self.scanner.span_of(token);
            commands += usize::from(token.starts_with('\\'));
            match token {
                _ if commands > MAX_COMMANDS => return Err(too_many_commands().at(span)),
                r"\over" => fraction = Some(format!(r"\frac{{{}}}", std::mem::take(&mut cell))),
                r"\choose" => fraction = Some(format!(r"\binom{{{}}}", std::mem::take(&mut cell))),
                r"\atop" => fraction = Some(format!(r"\genfrac{{}}{{}}{{0pt}}{{}}{{{}}}", std::mem::take(&mut cell))),
                r"\tag" => *tag = format!(r"\qquad {}", self.reference()?),
                "{" => cell += &format!("{{{}}}", stacked(&self.rows(Some("}"), span)?)),
                // The parser takes a second script only if it touches the first.
                "^" | "_" if !cell.trim_end().ends_with('\\') => cell = format!("{}{token}", cell.trim_end()),
                "%" if cell.trim_end().ends_with(|c: char| c.is_ascii_digit()) => cell += r"\%",
                "%" => {
                    return Err(Diagnostic::error("`%` would hide the rest of this maths")
                        .at(span)
                        .help(r"write `\%`"));
                }
                _ if token.starts_with('\\') => cell += &self.command(&token[1..], span)?,
                _ => cell += token,
            }
        };
        Ok((fraction.map_or(cell.clone(), |start| format!("{start}{{{cell}}}")), end))
    }

    fn command(&mut self, name: &str, span: Range<usize>) -> Result<String, Diagnostic> {
        let mut aliases = ALIASES.split_ascii_whitespace();
        if let Some((_, alias)) = std::iter::from_fn(|| aliases.next().zip(aliases.next())).find(|pair| pair.0 == name)
        {
            return Ok(format!("{alias} "));
        }
        Ok(match name {
            "begin" => {
                let name = self.scanner.argument().unwrap_or_default();
                self.environment(name.trim(), span.start..self.scanner.at)?
            }
            "left" => {
                let open = self.delimiter();
                let inside = stacked(&self.rows(Some(r"\right"), span)?);
                format!(r"\left{open} {inside} \right{} ", self.delimiter())
            }
            // Plain TeX writes an environment as `\cases{…}`.
            _ if (is_environment(name) || name == "substack") && self.scanner.accept("{") => {
                grid(if name == "substack" { "matrix" } else { name }, "", self.rows(Some("}"), span)?)
            }
            // Without braces, the parser's events do not show where a root's index ends.
            "sqrt" if let Some(index) = self.scanner.enclosed("[", "]") => {
                format!(r"\sqrt[{{{}}}]", self.nested(index)?)
            }
            // The parser shows these arguments as they are typed, commands and all.
            "operatorname" | "mathop" => {
                self.scanner.accept("*");
                match self.words(span)? {
                    words if has_command(&words) => format!(r"\mathrm{{{}}}", self.nested(&words)?),
                    words => format!("\\{name}{{{words}}}"),
                }
            }
            "hspace" | "mspace" => self.skip_argument(r"\quad "),
            "bbox" => self.scanner.enclosed("[", "]").map(|_| String::new()).unwrap_or_default(),
            "colorbox" => self.skip_argument("") + &self.text("text", span)?,
            "eqref" | "ref" => self.reference()?,
            _ if name.trim().is_empty() => r"\ ".to_owned(),
            _ if is_among(TEXT, name) => self.text(name, span)?,
            _ if is_among(PLAIN_TEXT, name) => self.text("text", span)?,
            _ if is_among(IGNORED, name) => " ".to_owned(),
            _ if is_among(IGNORED_WITH_ARGUMENT, name) => self.skip_argument(" "),
            _ if is_among(PROGRAMMING, name) => {
                let fault = Diagnostic::error(format!("`\\{name}` cannot be used in a lesson's maths"));
                return Err(fault.at(span).help(r"write the symbols out, or define them with `\newcommand`"));
            }
            _ => {
                self.commands.push(span);
                format!("\\{name}")
            }
        })
    }

    fn environment(&mut self, name: &str, opener: Range<usize>) -> Result<String, Diagnostic> {
        if !is_environment(name) {
            return Err(Diagnostic::error(format!("unknown maths environment `{name}`"))
                .at(opener)
                .help("use one such as `align`, `cases`, `array`, `bmatrix` or `pmatrix`"));
        }
        let kind = name.trim_end_matches('*');
        let has_columns = kind.ends_with("array") && kind != "eqnarray" || kind.ends_with("at");
        if kind == "array" || name.ends_with("matrix*") {
            self.scanner.enclosed("[", "]");
        }
        let columns = has_columns.then(|| self.scanner.argument()).flatten().unwrap_or_default();
        let rows = self.rows(Some(r"\end"), opener.clone())?;
        match self.scanner.argument().map(str::trim) == Some(name) {
            true => Ok(grid(kind, columns.trim_start_matches(['|', ' ']), rows)),
            false => Err(self.unpaired(opener, "is never closed")),
        }
    }

    /// A `\text{if $x$ is odd}`, as words and maths in turn.
    fn text(&mut self, command: &str, span: Range<usize>) -> Result<String, Diagnostic> {
        let mut rewritten = String::new();
        for (index, part) in self.words(span)?.replace(r"\$", "\0").split('$').enumerate() {
            rewritten += &match index % 2 {
                0 => format!("\\{command}{{{}}}", part.replace('\0', r"\$")),
                _ => self.nested(part)?,
            };
        }
        Ok(format!("{{{rewritten}}}"))
    }

    /// The argument of the command at `span`, in which `%` is only a sign.
    fn words(&mut self, span: Range<usize>) -> Result<String, Diagnostic> {
        let words = self.scanner.argument().ok_or_else(|| self.unpaired(span, "has no closed {…} after it"))?;
        Ok(words.replace(r"\%", "%").replace('%', r"\%"))
    }

    /// An equation's number or label, in brackets.
    fn reference(&mut self) -> Result<String, Diagnostic> {
        let is_bare = self.scanner.accept("*");
        let label = self.words(self.scanner.at..self.scanner.at)?.replace('$', "");
        Ok(if is_bare { format!(r"\text{{{label}}}") } else { format!(r"\text{{({label})}}") })
    }

    /// Maths within an argument. A fault in it is given the place of the whole formula.
    fn nested(&self, latex: &str) -> Result<String, Diagnostic> {
        let mut inner = Rewriter { scanner: Scanner::new(latex), commands: Vec::new(), depth: self.depth };
        inner.rows(None, 0..0).map(|rows| stacked(&rows)).map_err(|fault| Diagnostic { span: None, ..fault })
    }

    fn delimiter(&mut self) -> &'a str {
        match self.scanner.argument().unwrap_or_default() {
            "<" | r"\lt" => r"\langle",
            ">" | r"\gt" => r"\rangle",
            "%" => "?",
            delimiter => delimiter,
        }
    }

    fn skip_argument(&mut self, replacement: &str) -> String {
        self.scanner.accept("*");
        self.scanner.enclosed("[", "]");
        self.scanner.argument();
        replacement.to_owned()
    }

    /// Passes over the `[2pt]` of `\\[2pt]`, but not over a bracket that starts the next row.
    fn skip_row_height(&mut self) {
        let mut ahead = self.scanner;
        let unit = ahead.enclosed("[", "]").map(|height| height.trim_matches(|c: char| !c.is_alphabetic()));
        if unit.is_some_and(|unit| is_among("pt em ex mm cm in px", unit)) {
            self.scanner = ahead;
        }
    }

    fn unpaired(&self, span: Range<usize>, problem: &str) -> Diagnostic {
        Diagnostic::error(format!("this `{}` {problem}", &self.scanner.latex[span.clone()]))
            .at(span)
            .help(r"pair each `{` with `}`, `\left` with `\right`, and `\begin` with its `\end`")
    }
}

fn too_many_commands() -> Diagnostic {
    Diagnostic::error(format!("this maths has more than {MAX_COMMANDS} commands in one row")).help("split it in two")
}

fn joined(rows: &Rows) -> String {
    rows.iter().map(|row| row.join("&")).collect::<Vec<_>>().join(r"\\{}")
}

/// A group's contents. MathJax allows `\\` anywhere, and the parser only in an environment.
fn stacked(rows: &Rows) -> String {
    match &rows[..] {
        [row] if row.len() == 1 => row[0].clone(),
        _ => format!(r"\begin{{aligned}}{}\end{{aligned}}", joined(rows)),
    }
}

/// An environment as one of the few that the parser knows and that take any number of columns.
fn grid(name: &str, columns: &str, mut rows: Rows) -> String {
    let left_aligned = |rows: &Rows| {
        let width = rows.iter().map(Vec::len).max().unwrap_or(1);
        format!(r"\begin{{array}}{{{}}}{}\end{{array}}", "l".repeat(width), joined(rows))
    };
    match name {
        "cases" | "dcases" => format!(r"\left\{{{}\right.", left_aligned(&rows)),
        // These give the relation a column of its own, where `aligned` starts the right side with it.
        _ if name == "eqnarray" || columns == "rcl" => {
            for row in rows.iter_mut().filter(|row| row.len() > 2) {
                let right = row.remove(2);
                row[1] += &format!(" {right}");
            }
            format!("{{{}}}", stacked(&rows))
        }
        _ if is_among(EQUATIONS, name) => format!("{{{}}}", stacked(&rows)),
        _ if columns.starts_with('l') => left_aligned(&rows),
        _ if is_among(MATRICES, name) => format!(r"\begin{{{name}}}{}\end{{{name}}}", joined(&rows)),
        _ => format!(r"\begin{{matrix}}{}\end{{matrix}}", joined(&rows)),
    }
}
