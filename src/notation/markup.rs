//! Text marked by the role that it plays. A front end decides how each role looks.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::charset::Charset;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Role {
    #[default]
    Plain,
    Strong,
    Emphasis,
    Heading,
    Code,
    Maths,
    /// What stays in the background: labels, axes, contour lines, a replaced run.
    Faint,
    /// The name of a key to press.
    Key,
    /// The bar beside the cell in focus.
    Focus,
    /// The chosen row of a list.
    Selected,
    Good,
    Warning,
    Bad,
    /// The place of a fault in what the learner has typed.
    Fault,
    /// The step itself on a chart: a tangent, an arrow, the rows just used.
    Highlight,
    /// The nth run or parameter.
    Series(u8),
    /// The rows of the nth class.
    Class(u8),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    pub text: String,
    pub role: Role,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Line(pub Vec<Span>);

/// The columns that the text takes in a terminal.
pub fn width(text: &str) -> usize {
    text.width()
}

impl Line {
    pub fn new(text: impl AsRef<str>, role: Role) -> Self {
        Self::default().and(text, role)
    }

    pub fn plain(text: impl AsRef<str>) -> Self {
        Self::new(text, Role::Plain)
    }

    pub fn push(&mut self, text: impl AsRef<str>, role: Role) {
        match (self.0.last_mut(), text.as_ref()) {
            (_, "") => {}
            (Some(last), text) if last.role == role => last.text.push_str(text),
            (_, text) => self.0.push(Span { text: text.to_owned(), role }),
        }
    }

    #[must_use]
    pub fn and(mut self, text: impl AsRef<str>, role: Role) -> Self {
        self.push(text, role);
        self
    }

    #[must_use]
    pub fn join(self, other: &Self) -> Self {
        other.0.iter().fold(self, |line, span| line.and(&span.text, span.role))
    }

    pub fn text(&self) -> String {
        self.0.iter().map(|span| span.text.as_str()).collect()
    }

    pub fn width(&self) -> usize {
        self.0.iter().map(|span| width(&span.text)).sum()
    }

    /// The line as the character set shows it. Spelling changes widths, so it comes before any layout.
    #[must_use]
    pub fn spelled(&self, charset: Charset) -> Self {
        self.0.iter().fold(Self::default(), |line, span| line.and(charset.spell(&span.text), span.role))
    }

    /// The whole line in one role.
    #[must_use]
    pub fn as_role(&self, role: Role) -> Self {
        Self::new(self.text(), role)
    }

    /// The line without the spaces at its end.
    #[must_use]
    pub fn trimmed(&self) -> Self {
        let characters = self.characters();
        Self::from_characters(&characters[..characters.iter().rposition(|(c, _)| *c != ' ').map_or(0, |last| last + 1)])
    }

    /// The line with spaces added to fill `columns`.
    #[must_use]
    pub fn padded(self, columns: usize) -> Self {
        let missing = columns.saturating_sub(self.width());
        self.and(" ".repeat(missing), Role::Plain)
    }

    /// The line spelled for the character set and, if it is wider than `columns`, cut short with an ellipsis.
    #[must_use]
    pub fn fitted(&self, columns: usize, charset: Charset) -> Self {
        let line = self.spelled(charset);
        if line.width() <= columns {
            return line;
        }
        let ellipsis = if columns > 3 { charset.pick("…", "..") } else { "" };
        let characters = line.characters();
        let kept = fitting(&characters, columns - width(ellipsis));
        Self::from_characters(&characters[..kept]).and(ellipsis, Role::Faint)
    }

    /// The line spelled for the character set and broken at spaces, or anywhere in a word too long for `columns`.
    /// A no-break space holds two words together and is shown as a space.
    pub fn wrapped(&self, columns: usize, charset: Charset) -> Vec<Self> {
        let mut characters = Vec::new();
        for span in &self.0 {
            for (index, part) in span.text.split(NO_BREAK).enumerate() {
                characters.extend((index > 0).then_some((NO_BREAK, span.role)));
                characters.extend(charset.spell(part).chars().map(|character| (character, span.role)));
            }
        }
        let mut lines = Vec::new();
        let mut rest = characters.as_slice();
        loop {
            let room = fitting(rest, columns).max(1);
            if room >= rest.len() {
                lines.push(Self::from_characters(rest));
                return lines;
            }
            let end = rest[..=room].iter().rposition(|(c, _)| *c == ' ').filter(|end| *end > 0).unwrap_or(room);
            lines.push(Self::from_characters(&rest[..end]));
            rest = &rest[end + rest[end..].iter().take_while(|(c, _)| *c == ' ').count()..];
            if rest.is_empty() {
                return lines;
            }
        }
    }

    /// The pieces between its spaces.
    pub fn words(&self) -> Vec<Self> {
        self.characters().split(|(character, _)| *character == ' ').map(Self::from_characters).collect()
    }

    fn characters(&self) -> Vec<(char, Role)> {
        self.0.iter().flat_map(|span| span.text.chars().map(|character| (character, span.role))).collect()
    }

    fn from_characters(characters: &[(char, Role)]) -> Self {
        let span = |run: &[(char, Role)]| Span {
            text: run.iter().map(|(c, _)| if *c == NO_BREAK { ' ' } else { *c }).collect(),
            role: run[0].1,
        };
        Self(characters.chunk_by(|a, b| a.1 == b.1).map(span).collect())
    }
}

const NO_BREAK: char = '\u{a0}';

/// How many of the characters fit in `columns`.
fn fitting(characters: &[(char, Role)], columns: usize) -> usize {
    let mut used = 0;
    let fits = |(character, _): &&(char, Role)| {
        used += character.width().unwrap_or(0);
        used <= columns
    };
    characters.iter().take_while(fits).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wrap(text: &str, columns: usize) -> Vec<String> {
        Line::plain(text).wrapped(columns, Charset::Unicode).iter().map(Line::text).collect()
    }

    #[test]
    fn lines_break_at_spaces_and_by_display_width() {
        assert_eq!(wrap("walk against the slope", 12), ["walk against", "the slope"]);
        assert_eq!(wrap("勾配降下法", 5), ["勾配", "降下", "法"]);
        assert_eq!(wrap("so x\u{a0}=\u{a0}1", 6), ["so", "x = 1"]);
    }

    #[test]
    fn a_long_line_is_cut_with_an_ellipsis() {
        assert_eq!(Line::plain("gradient").fitted(5, Charset::Unicode).text(), "grad…");
    }
}
