//! Plain text in HTML.

use crate::notation::printable;

/// Plain text, made fit for an element or a quoted attribute.
pub fn escape_html(text: &str) -> String {
    printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
