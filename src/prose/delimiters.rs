//! Tells where maths starts and ends in Markdown text: `$…$`, `$$…$$`, `\(…\)`, `\[…\]`, or a bare `\begin…\end`.

use std::ops::Range;

use super::maths::{Scanner, has_command, is_environment};

#[derive(Clone, Debug)]
pub struct Formula {
    /// With its delimiters.
    pub span: Range<usize>,
    /// Without them.
    pub inside: Range<usize>,
    pub is_display: bool,
}

impl Formula {
    /// The formula that starts at this byte of the text.
    pub fn at(text: &str, start: usize) -> Option<Self> {
        let rest = &text[start..];
        let formula = |open: usize, latex: &str, close: usize, is_display| {
            let inside = start + open..start + open + latex.len();
            // A backtick belongs to code, which no formula runs into.
            (!latex.contains('`')).then_some(Self { span: start..inside.end + close, inside, is_display })
        };
        if let Some(latex) = between(rest, "$$", "$$") {
            // Only a `$$` that ends its line, or opens an environment, may run past a blank line.
            let is_block = latex.lines().next().is_some_and(|line| line.trim().is_empty()) || latex.contains(r"\begin");
            return formula(2, latex, 2, true).filter(|_| is_block || !has_blank_line(latex));
        }
        if let Some(after) = rest.strip_prefix('$') {
            let latex = up_to_closing_dollar(after)?;
            let (before, after) = (&text[..start], &after[latex.len() + 1..]);
            let is_alone = is_line_end(before.chars().rev()) && is_line_end(after.chars());
            return formula(1, latex, 1, is_alone && latex.contains(r"\begin"))
                .filter(|_| is_maths(before, latex, after));
        }
        if let Some(opener) = environment_opener(rest) {
            let closer = opener.replacen("begin", "end", 1);
            let length = opener.len() + between(rest, opener, &closer)?.len() + closer.len();
            return formula(0, &rest[..length], 0, true);
        }
        // Jupyter needs the backslash doubled. Markdown also writes a plain bracket as `\[`.
        let pairs = [(r"\\(", r"\\)"), (r"\\[", r"\\]"), (r"\(", r"\)"), (r"\[", r"\]")];
        let (open, latex) = pairs.into_iter().find_map(|(open, close)| Some((open, between(rest, open, close)?)))?;
        let is_display = open.ends_with('[');
        let is_padded = latex.starts_with(char::is_whitespace);
        let is_meant = has_command(latex)
            || has_maths_sign(latex) && (is_padded || !is_display)
            || !is_display && latex.trim().len() == 1;
        formula(open.len(), latex, open.len(), is_display).filter(|_| is_meant && !has_blank_line(latex))
    }

    /// The LaTeX, with spaces in place of its comments and of a block quote's marks, so that every byte keeps its place.
    pub fn latex(&self, text: &str) -> String {
        let latex = &text[self.inside.clone()];
        let first_line = || text[..self.span.start].rsplit('\n').next().unwrap_or_default();
        let is_quoted = latex.contains('\n') && first_line().trim_start().starts_with('>');
        let mut cleaned = String::with_capacity(latex.len());
        for (index, line) in latex.split_inclusive('\n').enumerate() {
            let start = if index > 0 && is_quoted { line.len() - line.trim_start_matches(['>', ' ']).len() } else { 0 };
            let end = comment_start(line).filter(|_| line.ends_with('\n')).unwrap_or(line.len());
            cleaned.extend([&" ".repeat(start), &line[start..end], &" ".repeat(line.len() - end)]);
        }
        cleaned
    }
}

/// What follows `open` at the start of the text, up to `close`, unless another `open` comes first.
pub fn between<'a>(text: &'a str, open: &str, close: &str) -> Option<&'a str> {
    let rest = text.strip_prefix(open)?;
    let reach = rest.find(open).map_or(rest.len(), |next| next + open.len());
    Some(&rest[..rest[..reach].find(close)?])
}

/// A `$` inside `\text{…}` starts maths within the words, and closes nothing.
fn up_to_closing_dollar(text: &str) -> Option<&str> {
    let mut scanner = Scanner::new(text);
    loop {
        match scanner.token()? {
            "$" => return Some(&text[..scanner.at - 1]),
            r"\text" | r"\textrm" | r"\mbox" => {
                let mut nearby = Scanner::new(&text[scanner.at..text.floor_char_boundary(scanner.at + 200)]);
                scanner.at += nearby.enclosed("{", "}").map_or(0, |_| nearby.at);
            }
            _ => {}
        }
    }
}

/// Whether what stands between two dollar signs is maths, and not words between two prices.
fn is_maths(before: &str, latex: &str, after: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    let (open_is_padded, close_is_padded) =
        (latex.starts_with(char::is_whitespace), latex.ends_with(char::is_whitespace));
    let close_could_open =
        close_is_padded && after.starts_with(|c: char| c.is_ascii_alphanumeric() || "\\{".contains(c));
    let starts_price = latex.trim_start().starts_with(is_digit);
    if latex.trim().is_empty() || has_blank_line(latex) || starts_price && after.starts_with(is_digit) {
        return false;
    }
    if has_maths_sign(latex) {
        return open_is_padded || !(close_could_open && (starts_price || has_prose(latex)));
    }
    // As in "price ($) and cost ($)", or across two cells of a table, or two items of a list.
    let has_lone_bar = latex.matches('|').count() % 2 == 1 && !latex.contains(['(', '[', '{']);
    let starts_block = |line: &str| line.trim_start().starts_with(['-', '*', '#', '|', '>']);
    if after.starts_with(is_digit) || latex.starts_with(')') || has_lone_bar || latex.lines().skip(1).any(starts_block)
    {
        return false;
    }
    let is_between_prices = starts_price && after.trim_start().starts_with(is_digit)
        || before.trim_end().ends_with(is_digit) && latex.trim_end().ends_with(is_digit);
    let is_words = has_prose(latex) || latex.split_whitespace().any(|word| matches!(word, "and" | "or" | "to"));
    !(open_is_padded || close_is_padded) || !(close_could_open && !open_is_padded || is_between_prices || is_words)
}

fn has_maths_sign(latex: &str) -> bool {
    has_command(latex) || latex.contains(['^', '_', '='])
}

/// Whether two words stand side by side, or it has Chinese, Japanese or another script that needs no spaces.
fn has_prose(latex: &str) -> bool {
    let is_word = |word: &str| word.len() > 1 && word.trim_end_matches([',', '.']).chars().all(char::is_alphabetic);
    let words: Vec<bool> = latex.split_whitespace().map(is_word).collect();
    words.windows(2).any(|pair| pair == [true, true]) || latex.contains(|c: char| c.is_alphabetic() && c > '\u{2e80}')
}

fn has_blank_line(latex: &str) -> bool {
    latex.split_inclusive('\n').skip(1).any(|line| line.ends_with('\n') && line.trim().is_empty())
}

fn is_line_end(mut characters: impl Iterator<Item = char>) -> bool {
    matches!(characters.find(|c| *c != ' '), None | Some('\n'))
}

/// The `\begin{name}` that starts the text, if it is an environment of maths.
fn environment_opener(text: &str) -> Option<&str> {
    let rest = text.strip_prefix(r"\begin{")?;
    let name = &rest[..rest.find(|c: char| !c.is_ascii_alphabetic() && c != '*')?];
    (is_environment(name) && rest[name.len()..].starts_with('}')).then(|| &text[..r"\begin{}".len() + name.len()])
}

/// A `%` straight after a digit is a percentage.
fn comment_start(line: &str) -> Option<usize> {
    let is_comment = |at: &usize| !line[..*at].ends_with(|c: char| c == '\\' || c.is_ascii_digit());
    line.match_indices('%').map(|(at, _)| at).find(is_comment)
}
