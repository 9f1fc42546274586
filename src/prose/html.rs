//! Prose as HTML.

use pulldown_cmark::Event;

use super::events;
use super::maths::{Macros, Maths};
use crate::notation::printable;

pub fn write(text: &str, macros: &Macros) -> String {
    let typeset = |latex: &str, display| match Maths::parse(latex) {
        Ok(maths) => Event::InlineHtml(maths.mathml(display).into()),
        Err(_) => Event::Code(printable(latex).into_owned().into()),
    };
    let mut events = Vec::new();
    events::for_each(text, macros, |event| {
        events.push(match event {
            Event::InlineMath(latex) => typeset(&latex, false),
            Event::DisplayMath(latex) => typeset(&latex, true),
            other => other,
        });
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events.into_iter());
    html
}
