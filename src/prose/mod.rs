//! A lesson's words: Markdown with `$…$` and `$$…$$` maths, written out for a terminal, a web page or a handout.

mod events;
mod html;
mod margin;
mod markdown;
mod maths;
mod stray;
mod table;
mod terminal;
#[cfg(test)]
mod tests;

use std::sync::{Arc, Mutex, PoisonError};

use pulldown_cmark::Event;

use crate::diagnostic::Diagnostic;
use crate::notation::{Charset, Line};

pub use html::escape as escape_html;
pub use markdown::{code_span, escape as escape_markdown, fenced};

/// Markdown text. It is parsed only when it is shown or checked, so loading a course costs nothing here.
#[derive(Clone, Debug, Default)]
pub struct Prose {
    source: String,
    /// The lines last asked for, since frame after frame asks for the same.
    typeset: Arc<Mutex<Option<Typeset>>>,
}

#[derive(Debug)]
struct Typeset {
    columns: usize,
    charset: Charset,
    lines: Arc<[Line]>,
}

impl Prose {
    pub fn new(text: &str) -> Self {
        Self { source: text.to_owned(), typeset: Arc::default() }
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn is_empty(&self) -> bool {
        self.source.trim().is_empty()
    }

    /// The maths that cannot be shown, with spans that count from the start of the text.
    pub fn faults(&self) -> Vec<Diagnostic> {
        let fault = |(event, span): (Event, std::ops::Range<usize>)| {
            let (Event::InlineMath(latex) | Event::DisplayMath(latex)) = event else { return None };
            let fault = maths::Maths::parse(&latex).err()?;
            // In a list or a quote the formula's lines have lost their margins, so its offsets are not the text's.
            let place = fault.span.clone().zip(self.source[span.clone()].find(&*latex)).map(|(inner, offset)| {
                let start = span.start + offset;
                start + inner.start..start + inner.end
            });
            Some(fault.at(place.unwrap_or(span)))
        };
        events::spanned(&self.source).filter_map(fault).collect()
    }

    /// LaTeX that is left outside any maths. The text can still be shown, but hardly as its author meant.
    pub fn stray_maths(&self) -> Option<Diagnostic> {
        stray::find(&self.source)
    }

    /// The text wrapped to `columns`, with one blank line between blocks and none at the ends.
    pub fn lines(&self, columns: usize, charset: Charset) -> Arc<[Line]> {
        let mut last = self.typeset.lock().unwrap_or_else(PoisonError::into_inner);
        last.take_if(|last| (last.columns, last.charset) != (columns, charset));
        let afresh = || Typeset { columns, charset, lines: terminal::lines(&self.source, columns, charset).into() };
        last.get_or_insert_with(afresh).lines.clone()
    }

    /// HTML with MathML. It holds no tag of the author's, runs nothing and fetches nothing.
    pub fn html(&self) -> String {
        html::write(&self.source)
    }

    /// Markdown that is as inert as [`Self::html`] in any viewer, and leaves nothing open for what follows it.
    pub fn markdown(&self) -> String {
        markdown::write(&self.source)
    }
}
