//! A fault in a descent's settings.

use crate::diagnostic::Diagnostic;

/// A fault in one key, such as `rate` or `start.x`. Unless it has a source, its span counts in that key's text.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub key: String,
    pub diagnostic: Diagnostic,
}

impl Fault {
    pub fn new(key: impl Into<String>, diagnostic: Diagnostic) -> Self {
        Self { key: key.into(), diagnostic }
    }

    pub fn error(key: impl Into<String>, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self::new(key, Diagnostic::error(message).help(help))
    }

    /// Each of the faults, in one key.
    pub(super) fn all(key: &str, diagnostics: Vec<Diagnostic>) -> Vec<Self> {
        diagnostics.into_iter().map(|diagnostic| Self::new(key, diagnostic)).collect()
    }
}

impl From<Fault> for Vec<Fault> {
    fn from(fault: Fault) -> Self {
        vec![fault]
    }
}
