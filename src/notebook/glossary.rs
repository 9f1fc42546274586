//! The glossary: the built-in terms, and a course's own.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use indexmap::IndexMap;

static BUILT_IN: LazyLock<IndexMap<String, String>> =
    LazyLock::new(|| toml::from_str(include_str!("glossary.toml")).unwrap_or_default());

/// Each term with its meaning, in alphabetical order. A course's term replaces the built-in one of the same name.
pub fn entries(own: &IndexMap<String, String>) -> Vec<(&String, &String)> {
    let by_name: BTreeMap<_, _> = BUILT_IN.iter().chain(own).map(|entry| (entry.0.to_lowercase(), entry)).collect();
    by_name.into_values().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::prose::Prose;

    #[test]
    fn the_built_in_meanings_are_sound_markdown() {
        assert!(BUILT_IN.len() > 30 && BUILT_IN.values().all(|meaning| Prose::new(meaning).faults().is_empty()));
    }
}
