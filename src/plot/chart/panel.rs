//! The space that one chart has, and what it is drawn with.

use crate::notation::{Charset, Colours, Theme, symbol};
use crate::plot::scale::{Length, Scale};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Medium {
    Text(Charset, Theme),
    Svg,
}

/// The space for a chart with its title and axes, in character cells. A cell is twice as tall as it is wide.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Panel {
    pub columns: usize,
    pub rows: usize,
    pub medium: Medium,
}

impl Panel {
    /// Whether the labels of the bottom axis have a row of their own, or share the axis's line.
    pub fn has_label_row(self) -> bool {
        self.rows >= 18
    }

    pub fn plot_height(self) -> Length {
        Length::Rows(self.rows.saturating_sub(2 + usize::from(self.has_label_row())))
    }

    /// The plot's width, beside the labels of this upright scale.
    pub fn plot_width(self, y: &Scale) -> Length {
        Length::Columns(self.columns.saturating_sub(y.gutter()))
    }

    /// How many points can be told apart along the width of one cell.
    pub fn points_per_column(self) -> usize {
        match self.medium {
            Medium::Text(charset, _) => charset.pick(2, 1),
            Medium::Svg => 4,
        }
    }

    /// The pixels across and up one cell of a fill.
    pub fn pixels_per_cell(self) -> [usize; 2] {
        if self.medium == Medium::Svg { [3, 6] } else { [2, 4] }
    }

    /// Whether a fill is drawn in colour. If not, it is drawn with characters and needs lines to help it.
    pub fn fills(self) -> bool {
        match self.medium {
            Medium::Text(_, theme) => theme.fills(),
            Medium::Svg => true,
        }
    }

    /// Whether colour can tell one line from another.
    pub fn has_colour(self) -> bool {
        !matches!(self.medium, Medium::Text(_, Theme { colours: Colours::None, .. }))
    }

    pub fn charset(self) -> Charset {
        match self.medium {
            Medium::Text(charset, _) => charset,
            Medium::Svg => Charset::Unicode,
        }
    }

    /// A parameter's or column's name as it is shown.
    pub fn symbol(self, name: &str) -> String {
        symbol(name, self.charset())
    }
}
