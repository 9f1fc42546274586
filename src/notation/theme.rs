//! How each role looks on a terminal.
//!
//! Text takes the terminal's own colours, and only those that read on light and dark alike: no yellow, white, black or
//! grey, and the bright blue because the plain one is lost on black.

use ratatui::style::{Color, Style};
use ratatui::text;

use super::charset::printable;
use super::markup::{Line, Role};

/// The colours that a terminal can show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Colours {
    None,
    Sixteen,
    /// xterm's palette of 256.
    Indexed,
    /// 24-bit colour.
    Rgb,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Theme {
    pub colours: Colours,
    /// Whether the link can carry a chart full of colour without keeping the learner waiting.
    pub has_fast_link: bool,
}

/// Dark enough for a light theme, unlike the terminal's own yellow.
const ORANGE: Color = Color::Indexed(172);

impl Theme {
    /// For text that is not shown on a terminal.
    pub const PLAIN: Self = Self::new(Colours::None);

    /// The theme on a fast link.
    pub const fn new(colours: Colours) -> Self {
        Self { colours, has_fast_link: true }
    }

    /// Whether charts are filled with colour. If not, they are drawn with lines and shaded with characters.
    pub fn fills(self) -> bool {
        self.colours >= Colours::Indexed && self.has_fast_link
    }

    pub fn style(self, role: Role) -> Style {
        let plain = Style::new();
        let (coloured, colourless) = match role {
            Role::Plain => (plain, plain),
            Role::Strong | Role::Key => (plain.bold(), plain.bold()),
            // GNU screen shows italics in reverse, and the consoles have none.
            Role::Emphasis => (plain.underlined(), plain.underlined()),
            Role::Heading => (plain.light_blue().bold(), plain.bold()),
            Role::Code | Role::Maths => (plain.cyan(), plain),
            Role::Faint => (plain.dim(), plain.dim()),
            Role::Focus => (plain.light_blue(), plain),
            Role::Selected => (plain.reversed(), plain.reversed()),
            Role::Good => (plain.green(), plain),
            Role::Warning => (plain.magenta(), plain.bold()),
            Role::Bad | Role::Highlight => (plain.red(), plain.bold()),
            Role::Fault => (plain.red().bold().underlined(), plain.bold().underlined()),
            Role::Series(index) => (plain.fg(self.series_colour(index)), plain),
            Role::Class(class) => (plain.fg(self.class_colour(class)), plain),
        };
        if self.colours == Colours::None { colourless } else { coloured }
    }

    /// The line as a ratatui widget, free of control characters.
    pub fn line(self, line: &Line) -> text::Line<'_> {
        line.0.iter().map(|span| text::Span::styled(printable(&span.text), self.style(span.role))).collect()
    }

    fn class_colour(self, class: u8) -> Color {
        let second = if self.fills() { ORANGE } else { Color::Magenta };
        let colours = [Color::Cyan, second, Color::Green, Color::Magenta, Color::Red, Color::Reset];
        colours[usize::from(class) % colours.len()]
    }

    /// Red comes last, since it also marks the step on a chart.
    fn series_colour(self, index: u8) -> Color {
        // Green would be lost on filled terrain, so where charts are filled the third run is orange.
        let [third, fourth] = if self.fills() { [ORANGE, Color::Green] } else { [Color::Green, Color::Cyan] };
        let colours = [Color::LightBlue, Color::Magenta, third, fourth, Color::Reset, Color::Red];
        colours[usize::from(index) % colours.len()]
    }
}
