//! Prose as HTML.

use pulldown_cmark::Event;

use super::events;
use super::maths::Maths;
use crate::notation::printable;

pub fn write(text: &str) -> String {
    let typeset = |latex: &str, display| match Maths::parse(latex) {
        Ok(maths) => Event::InlineHtml(maths.mathml(display).into()),
        Err(_) => Event::Code(printable(latex).into_owned().into()),
    };
    let events = events::safe(text).map(|event| match event {
        Event::InlineMath(latex) => typeset(&latex, false),
        Event::DisplayMath(latex) => typeset(&latex, true),
        other => other,
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    html
}

/// Plain text, made fit for an element or a quoted attribute.
pub fn escape(text: &str) -> String {
    printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
