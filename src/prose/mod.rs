//! A lesson's words: Markdown with `$…$` and `$$…$$` maths, written out for a terminal, a web page or a handout.
//!
//! The text is cut into `pieces`, which become a stream of safe `events` for `terminal`, `html` or `markdown`.

mod blanks;
mod delimiters;
mod escape;
mod events;
mod html;
mod margins;
mod markdown;
mod maths;
mod pieces;
mod stray;
mod table;
mod tags;
mod terminal;
#[cfg(test)]
mod tests;

use std::sync::{Arc, Mutex, PoisonError};

use crate::diagnostic::Diagnostic;
use crate::notation::{Charset, Line};
use delimiters::Formula;
use maths::Maths;
use pieces::{Piece, pieces};

pub use blanks::fill_in;
pub use escape::escape_html;
pub use markdown::{code_span, escape as escape_markdown, fenced};
pub use maths::Macros;

/// The most faults that are reported in one text.
const MAX_FAULTS: usize = 100;

/// Markdown text. It is parsed only when it is shown or checked, so loading a course costs nothing here.
#[derive(Clone, Debug, Default)]
pub struct Prose(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    source: Box<str>,
    /// What is shown in place of the source, once the blanks in that are filled in.
    shown: Option<Box<str>>,
    /// What earlier texts of the lesson define.
    macros: Macros,
    /// The lines last asked for, since frame after frame asks for the same.
    wrapped: Mutex<Option<Box<Wrapped>>>,
}

#[derive(Debug)]
struct Wrapped {
    columns: usize,
    charset: Charset,
    lines: Arc<[Line]>,
}

impl Prose {
    pub fn new(text: &str) -> Self {
        Self::with_macros(text, &mut Macros::default())
    }

    /// A text that may use these LaTeX macros. Those that it defines are added to them, for the texts after it.
    pub fn with_macros(text: &str, macros: &mut Macros) -> Self {
        let prose = Self(Arc::new(Shared { source: text.into(), macros: macros.clone(), ..Shared::default() }));
        if Macros::are_defined_in(text) {
            // A fault is reported by `faults`.
            prose.formulas().for_each(|formula| drop(macros.expand(&formula.latex(text))));
        }
        prose
    }

    /// This text, to be shown as other Markdown. Its source, which saved progress knows it by, stays the same.
    pub fn shown_as(&self, shown: &str) -> Self {
        let (source, macros) = (self.0.source.clone(), self.0.macros.clone());
        Self(Arc::new(Shared { source, shown: Some(shown.into()), macros, ..Shared::default() }))
    }

    /// This text after some more Markdown, with the same macros.
    pub fn prefixed(&self, prefix: &str) -> Self {
        Self::with_macros(&format!("{prefix}{}", self.shown().trim_start()), &mut self.0.macros.clone())
    }

    pub fn source(&self) -> &str {
        &self.0.source
    }

    fn shown(&self) -> &str {
        self.0.shown.as_deref().unwrap_or(self.source())
    }

    pub fn is_empty(&self) -> bool {
        self.source().trim().is_empty()
    }

    fn formulas(&self) -> impl Iterator<Item = Formula> {
        pieces(self.source()).filter_map(|piece| if let Piece::Maths(formula) = piece { Some(formula) } else { None })
    }

    /// The maths that cannot be shown, with spans that count from the start of the text.
    pub fn faults(&self) -> Vec<Diagnostic> {
        let mut macros = self.0.macros.clone();
        let fault = |formula: Formula| {
            let typed = formula.latex(self.source());
            let latex = match macros.expand(&typed) {
                Ok(latex) => latex,
                Err(fault) => return Some(fault.at(formula.span)),
            };
            let fault = Maths::parse(&latex).err()?;
            // Where macros have moved things, the culprit is looked for in what was typed.
            let place = fault.span.clone().and_then(|span| {
                let offset = if latex == typed { span.start } else { typed.find(&latex[span.clone()])? };
                Some(formula.inside.start + offset..formula.inside.start + offset + span.len())
            });
            Some(fault.at(place.unwrap_or(formula.span)))
        };
        self.formulas().filter_map(fault).take(MAX_FAULTS).collect()
    }

    /// LaTeX that is left outside any maths. The text can still be shown, but hardly as its author meant.
    pub fn stray_maths(&self) -> Option<Diagnostic> {
        stray::find(self.source())
    }

    /// The text wrapped to `columns`, with one blank line between blocks and none at the ends.
    pub fn lines(&self, columns: usize, charset: Charset) -> Arc<[Line]> {
        let mut last = self.0.wrapped.lock().unwrap_or_else(PoisonError::into_inner);
        last.take_if(|last| (last.columns, last.charset) != (columns, charset));
        let lines = || terminal::lines(self.shown(), &self.0.macros, columns, charset).into();
        last.get_or_insert_with(|| Box::new(Wrapped { columns, charset, lines: lines() })).lines.clone()
    }

    /// HTML with MathML. It holds no tag of the author's, runs nothing and fetches nothing.
    pub fn html(&self) -> String {
        html::write(self.shown(), &self.0.macros)
    }

    /// Markdown that is as safe as [`Self::html`] in any viewer, and leaves nothing open for what follows it.
    pub fn markdown(&self, charset: Charset) -> String {
        markdown::write(self.shown(), &self.0.macros, charset)
    }
}
