//! Faults in a user's file or formula, as data, and the one place that renders them.

use std::ops::Range;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::notation::Charset;

/// Text that a fault can point into: a file, a line of one, or the value of a flag.
#[derive(Debug, PartialEq, Eq)]
pub struct Source {
    pub name: String,
    pub text: String,
    /// The number, in its file, of the text's first line.
    pub first_line: usize,
}

impl Source {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        Self::from_line(name, text, 1)
    }

    pub fn from_line(name: impl Into<String>, text: impl Into<String>, first_line: usize) -> Arc<Self> {
        Arc::new(Self { name: name.into(), text: text.into(), first_line })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
    /// The bytes to underline. Until `source` is set they count from the start of whatever text was being read.
    pub span: Option<Range<usize>>,
    pub source: Option<Arc<Source>>,
}

/// The characters of a long line that are shown on each side of the fault.
const CONTEXT: usize = 60;

impl Diagnostic {
    pub fn error(message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, message: message.into(), help: None, span: None, source: None }
    }

    pub fn warning(message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(message) }
    }

    #[must_use]
    pub fn at(self, span: Range<usize>) -> Self {
        Self { span: Some(span), ..self }
    }

    #[must_use]
    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Asks "did you mean" where one of the known words is close to the one given, and else keeps the help.
    #[must_use]
    pub fn suggest<'a>(self, given: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        match closest(given, known) {
            Some(word) => self.help(format!("did you mean `{word}`?")),
            None => self,
        }
    }

    /// Names the text that the span counts in, unless the fault has one already.
    #[must_use]
    pub fn within(self, source: &Arc<Source>) -> Self {
        Self { source: self.source.or_else(|| Some(source.clone())), ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The message and the help, for a place with no room for the source.
    pub fn sentence(&self) -> String {
        self.help.as_ref().map_or_else(|| self.message.clone(), |help| format!("{}: {help}", self.message))
    }

    /// The fault with its file, line, column, underlined place and help. Safe to print to a terminal.
    pub fn render(&self, charset: Charset, colour: bool) -> String {
        let level = if self.is_error() { Level::ERROR } else { Level::WARNING };
        let spell = |text: &str| charset.spell(text).into_owned();
        let mut group = Group::with_title(level.primary_title(spell(&self.message)));
        if let Some(source) = &self.source {
            let name = spell(&source.name);
            group = match &self.span {
                None => group.element(annotate_snippets::Origin::path(name)),
                Some(span) => {
                    let excerpt = Excerpt::new(source, span);
                    let [before, place, after] = excerpt.parts.map(spell);
                    let underline = AnnotationKind::Primary.span(before.len()..before.len() + place.len());
                    let origin = annotate_snippets::Origin::path(name).line(excerpt.line).char_column(excerpt.column);
                    let snippet = Snippet::source(format!("{before}{place}{after} ")).line_start(excerpt.line);
                    group.element(origin).element(snippet.annotation(underline))
                }
            };
        }
        if let Some(help) = &self.help {
            group = group.element(Level::HELP.message(help.lines().map(spell).collect::<Vec<_>>().join("\n")));
        }
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        // The place is given apart from the excerpt, whose columns may be cut or respelled, and the renderer marks that
        // as a second file.
        let text = renderer.render(&[group]);
        let is_file_mark = |line: &str| line.contains(":::") && !line.contains(['|', '=', '`', '>']);
        text.lines().filter(|line| !is_file_mark(line)).map(str::trim_end).collect::<Vec<_>>().join("\n")
    }
}

/// The first line of a span: its place, and its text before, in and after the span.
struct Excerpt<'a> {
    line: usize,
    column: usize,
    parts: [&'a str; 3],
}

impl<'a> Excerpt<'a> {
    fn new(source: &'a Source, span: &Range<usize>) -> Self {
        let (head, tail) = source.text.split_at(source.text.floor_char_boundary(span.start));
        let before = head.rsplit('\n').next().unwrap_or_default();
        let rest = tail.lines().next().unwrap_or_default();
        let (place, after) = rest.split_at(rest.floor_char_boundary(span.len().min(2 * CONTEXT)));
        Self {
            line: source.first_line + head.bytes().filter(|byte| *byte == b'\n').count(),
            column: before.chars().count() + 1,
            parts: [
                &before[before.floor_char_boundary(before.len().saturating_sub(CONTEXT))..],
                place,
                &after[..after.floor_char_boundary(CONTEXT)],
            ],
        }
    }
}

/// The known word that the given one is most likely a misspelling of.
pub fn closest<'a>(given: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let given = given.to_lowercase();
    let length = given.chars().count();
    let allowed = if length < 3 { 0 } else { length.div_ceil(3).min(4) };
    known
        .into_iter()
        .filter(|word| length <= 200 && word.chars().count().abs_diff(length) <= allowed)
        .map(|word| (strsim::osa_distance(&given, &word.to_lowercase()), word))
        .filter(|(distance, _)| *distance <= allowed)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, word)| word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fault_shows_its_place_and_its_fix() {
        let source = Source::new("a.toml", "title = 1\nθ = 1; raet = 0.1\n");
        let fault = Diagnostic::error("unknown key").at(18..22).suggest("raet", ["rate", "steps"]).within(&source);
        let text = fault.render(Charset::Unicode, false);
        assert!(text.contains("--> a.toml:2:8"), "{text}");
        assert!(text.contains("2 | θ = 1; raet = 0.1\n  |        ^^^^"), "{text}");
        assert!(text.ends_with("help: did you mean `rate`?"), "{text}");
    }
}
