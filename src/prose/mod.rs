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

use pulldown_cmark::Event;

use crate::diagnostic::Diagnostic;
use crate::notation::{Charset, Line};

pub use html::escape as escape_html;
pub use markdown::{code_span, escape as escape_markdown, fenced};

/// Markdown text. It is parsed only when it is shown or checked, so loading a course costs nothing here.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Prose(String);

impl Prose {
    pub fn new(text: &str) -> Self {
        Self(text.to_owned())
    }

    pub fn source(&self) -> &str {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.trim().is_empty()
    }

    /// The maths that cannot be shown, with spans that count from the start of the text.
    pub fn faults(&self) -> Vec<Diagnostic> {
        let fault = |(event, span): (Event, std::ops::Range<usize>)| {
            let (Event::InlineMath(latex) | Event::DisplayMath(latex)) = event else { return None };
            let fault = maths::Maths::parse(&latex).err()?;
            // In a list or a quote the formula's lines have lost their margins, so its offsets are not the text's.
            let place = fault.span.clone().zip(self.0[span.clone()].find(&*latex)).map(|(inner, offset)| {
                let start = span.start + offset;
                start + inner.start..start + inner.end
            });
            Some(fault.at(place.unwrap_or(span)))
        };
        events::spanned(&self.0).filter_map(fault).chain(stray::find(&self.0)).collect()
    }

    /// The text wrapped to `columns`, with one blank line between blocks and none at the ends.
    pub fn lines(&self, columns: usize, charset: Charset) -> Vec<Line> {
        terminal::lines(&self.0, columns, charset)
    }

    /// HTML with MathML. It holds no tag of the author's, runs nothing and fetches nothing.
    pub fn html(&self) -> String {
        html::write(&self.0)
    }

    /// Markdown that is as inert as [`Self::html`] in any viewer, and leaves nothing open for what follows it.
    pub fn markdown(&self) -> String {
        markdown::write(&self.0)
    }
}
