//! The HTML that notebooks use for layout, and what each tag comes to here. Any other tag is shown as text.

use super::delimiters::between;

/// Tags that only style or group what is inside them.
const WRAPPERS: &str = "font span u small big mark code kbd tt ins left right ul ol table thead tbody figure";
/// Tags whose contents take lines of their own.
const BLOCKS: &str = "br hr p div center tr caption figcaption blockquote details summary";

#[derive(Debug, PartialEq, Eq)]
pub enum Effect<'a> {
    Nothing,
    LineBreak,
    Text(&'static str),
    StartStrong,
    StartEmphasis,
    StartHeading,
    StartLink(&'a str),
    /// Ends whichever of those was started.
    End,
    EndHeading,
    Image {
        address: &'a str,
        description: &'a str,
    },
}

pub struct HtmlTag<'a> {
    pub length: usize,
    pub effect: Effect<'a>,
}

impl<'a> HtmlTag<'a> {
    /// The known tag or the comment that starts the text.
    pub fn starting(text: &'a str) -> Option<Self> {
        if let Some(comment) = between(text, "<!--", "-->") {
            return Some(Self { length: comment.len() + "<!---->".len(), effect: Effect::Nothing });
        }
        let inside = between(text, "<", ">")?;
        let (is_closing, tag) = inside.strip_prefix('/').map_or((false, inside), |tag| (true, tag));
        let (name, attributes) = tag.split_at(tag.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(tag.len()));
        // In "if a<b and c>d", what follows the name is no attribute.
        let is_bare = matches!(attributes.trim(), "" | "/");
        let has_attributes = attributes.starts_with(char::is_whitespace)
            && attributes.split_once('=').is_some_and(|(key, _)| key.split_whitespace().count() == 1);
        if !is_bare && !has_attributes {
            return None;
        }
        let is_among = |names: &str| names.split(' ').any(|known| known.eq_ignore_ascii_case(name));
        let effect = match (&*name.to_ascii_lowercase(), is_closing) {
            ("b" | "strong" | "i" | "em" | "a", true) => Effect::End,
            ("b" | "strong", false) => Effect::StartStrong,
            ("i" | "em", false) => Effect::StartEmphasis,
            ("a", false) => attribute(attributes, "href").map_or(Effect::Nothing, Effect::StartLink),
            ("h1" | "h2" | "h3" | "h4" | "h5" | "h6", _) if is_closing => Effect::EndHeading,
            ("h1" | "h2" | "h3" | "h4" | "h5" | "h6", _) => Effect::StartHeading,
            ("img", false) => Effect::Image {
                address: attribute(attributes, "src")?,
                description: attribute(attributes, "alt").unwrap_or_default(),
            },
            ("sup", false) => Effect::Text("^"),
            ("sub", false) => Effect::Text("_"),
            ("li", false) => Effect::Text("• "),
            ("li", true) => Effect::LineBreak,
            ("td" | "th", true) => Effect::Text("  "),
            ("td" | "th" | "sup" | "sub" | "img", _) => Effect::Nothing,
            _ if is_among(WRAPPERS) => Effect::Nothing,
            _ if is_among(BLOCKS) => Effect::LineBreak,
            _ => return None,
        };
        Some(Self { length: inside.len() + 2, effect })
    }
}

fn attribute<'a>(attributes: &'a str, key: &str) -> Option<&'a str> {
    let values =
        attributes.match_indices(key).filter_map(|(at, _)| attributes[at + key.len()..].trim_start().strip_prefix('='));
    let value = values.map(str::trim_start).next()?;
    match value.chars().next()? {
        quote @ ('"' | '\'') => value[1..].split(quote).next(),
        _ => value.split_whitespace().next(),
    }
}
