//! Links from one lesson to another, such as `[lesson #](builtin:momentum)`, which stay true in any course.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use crate::diagnostic::Diagnostic;
use crate::prose::escape_markdown;

/// What the name of a built-in lesson starts with, here and in `course.toml`.
pub(super) const BUILT_IN_PREFIX: &str = "builtin:";

/// What a link leads to in one course.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Target {
    /// The lesson with this number.
    Offered(usize),
    /// A lesson with this title, which the course leaves out.
    LeftOut(String),
}

/// The targets of one lesson's links, by their addresses.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct References(Arc<BTreeMap<String, Option<Target>>>);

struct Link<'a> {
    span: Range<usize>,
    words: &'a str,
    address: &'a str,
}

impl References {
    /// Looks up each link in the text of a lesson's file.
    pub(super) fn new(text: &str, look_up: impl Fn(&str) -> Option<Target>) -> Self {
        let mut targets = BTreeMap::new();
        for link in links(text) {
            targets.entry(link.address.to_owned()).or_insert_with(|| look_up(link.address));
        }
        Self(Arc::new(targets))
    }

    /// The Markdown with each link written out. `None` if it has no links.
    pub fn written_out(&self, markdown: &str) -> Option<String> {
        let (mut written, mut done) = (String::new(), 0);
        for link in links(markdown) {
            written += markdown.get(done..link.span.start)?;
            written += &match self.target(&link) {
                Some(Target::Offered(number)) => link.words.replace('#', &number.to_string()),
                Some(Target::LeftOut(title)) => format!("“{}”", escape_markdown(title)),
                None => format!("“{}”", escape_markdown(link.address)),
            };
            done = link.span.end;
        }
        (done > 0).then(|| written + &markdown[done..])
    }

    /// A warning for each link that leads to no lesson.
    pub(super) fn broken(&self, markdown: &str) -> Vec<Diagnostic> {
        let warning = |link: Link| {
            Diagnostic::warning(format!("there is no lesson `{}`", link.address))
                .at(link.span)
                .help("name a lesson as `course.toml` would, such as houses.toml or builtin:momentum")
        };
        links(markdown).filter(|link| self.target(link).is_none()).map(warning).collect()
    }

    fn target(&self, link: &Link) -> Option<&Target> {
        self.0.get(link.address)?.as_ref()
    }
}

/// The Markdown links that have a `#` in their words and a lesson for their address.
fn links(text: &str) -> impl Iterator<Item = Link<'_>> {
    text.match_indices("](").filter_map(|(middle, _)| {
        let start = text[..middle].rfind(['[', ']']).filter(|start| text[*start..].starts_with('['))?;
        let after = &text[middle + 2..];
        let address = &after[..after.find([')', '[', ']', '\n']).filter(|end| after[*end..].starts_with(')'))?];
        let is_lesson = address.starts_with(BUILT_IN_PREFIX) || (address.ends_with(".toml") && !address.contains(':'));
        let words = &text[start + 1..middle];
        (is_lesson && words.contains('#')).then(|| Link { span: start..middle + address.len() + 3, words, address })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_shows_its_lessons_number_or_else_its_title_and_other_links_stay() {
        let text = "[Lesson #](a.toml), [第#课](a.toml), [lesson #](builtin:b), [#](c.toml), [the file](a.toml), \
            [#1](https://example.org/a.toml)";
        let references = References::new(text, |address| match address {
            "a.toml" => Some(Target::Offered(12)),
            "builtin:b" => Some(Target::LeftOut("Rates".to_owned())),
            _ => None,
        });
        let written = "Lesson 12, 第12课, “Rates”, “c.toml”, [the file](a.toml), [#1](https://example.org/a.toml)";
        assert_eq!(references.written_out(text).unwrap(), written);
        assert_eq!(references.broken(text).len(), 1);
    }
}
