//! How each role looks. The colours are the terminal's own, and only those that read on light and dark alike:
//! no yellow, white, black or grey, and the bright blue because the plain one is lost on black.

use ratatui::style::{Color, Style};

use crate::notation::Role;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Theme {
    Coloured,
    Colourless,
}

/// Red comes last, since it also marks the step on a chart.
const SERIES: [Color; 6] = [Color::LightBlue, Color::Magenta, Color::Green, Color::Cyan, Color::Reset, Color::Red];

impl Theme {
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
            Role::Series(n) => (plain.fg(SERIES[usize::from(n) % SERIES.len()]), plain),
        };
        match self {
            Self::Coloured => coloured,
            Self::Colourless => colourless,
        }
    }
}
