//! A picture that covers a chart's whole plot, under its marks.

/// The bands of height that terrain is divided into.
pub const BANDS: u8 = 7;
/// The degrees of light on a surface, from shadow to full light.
pub const LIGHTS: u8 = 5;
/// The degrees of size on each side of 0.
pub const LEVELS: i8 = 4;
/// The degrees of ink in a picture, from none to full.
pub const INKS: u8 = 6;

/// What a pixel stands for. Each renderer chooses a colour or a character for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shade {
    /// Nothing: the space around a 3-D view, or a place where the cost has no value.
    Empty,
    /// Ground on a map, in a band of height counted from the lowest.
    Height(u8),
    /// Where the trials of a sweep end higher than they began.
    Failed,
    /// Ground on a surface.
    Lit { band: u8, light: u8 },
    /// The cut side of a surface.
    Wall { is_lit: bool },
    /// The floor of a 3-D view.
    Floor,
    /// The sheet that is a model of two columns, in stripes of equal height.
    Sheet { is_light: bool },
    /// Where a classifier picks this class.
    Class { class: u8, is_sure: bool },
    /// A weight, or a unit's value, on a scale that runs both ways from 0.
    Signed(i8),
    /// A pixel of a row that is a picture.
    Ink(u8),
    /// Behind a count of rows that are classed rightly, or wrongly.
    Count { is_right: bool, is_large: bool },
}

#[derive(Clone, Debug)]
pub struct Fill {
    /// Pixels across and up. Each is a whole multiple of the plot's cells.
    pub size: [usize; 2],
    /// Whether it is made of rectangles, whose corners must stay sharp.
    pub is_blocky: bool,
    /// Row by row, from the bottom.
    shades: Vec<Shade>,
}

impl Fill {
    pub fn empty(size: [usize; 2]) -> Self {
        Self { size, is_blocky: false, shades: vec![Shade::Empty; size[0] * size[1]] }
    }

    /// `shade` is given the middle of each pixel, as shares of the way across and up.
    pub fn from_fn(size: [usize; 2], mut shade: impl FnMut([f64; 2]) -> Shade) -> Self {
        let share = |index: usize, axis: usize| (index as f64 + 0.5) / size[axis] as f64;
        let mut shades = Vec::with_capacity(size[0] * size[1]);
        for y in 0..size[1] {
            shades.extend((0..size[0]).map(|x| shade([share(x, 0), share(y, 1)])));
        }
        Self { size, is_blocky: false, shades }
    }

    /// A picture whose every row of pixels is this one.
    pub fn of_strip(strip: &[Shade], height: usize) -> Self {
        Self { size: [strip.len(), height], is_blocky: false, shades: strip.repeat(height) }
    }

    #[must_use]
    pub fn blocky(self) -> Self {
        Self { is_blocky: true, ..self }
    }

    #[must_use]
    pub fn map(&self, change: impl Fn(Shade) -> Shade) -> Self {
        Self { shades: self.shades.iter().copied().map(change).collect(), ..*self }
    }

    pub fn get(&self, [x, y]: [usize; 2]) -> Shade {
        self.shades[y * self.size[0] + x]
    }

    /// Copies another picture into this one, with its bottom left pixel at `corner`.
    pub fn paste(&mut self, picture: &Self, corner: [usize; 2]) {
        for (y, row) in picture.shades.chunks(picture.size[0]).enumerate() {
            self.shades[(corner[1] + y) * self.size[0] + corner[0]..][..row.len()].copy_from_slice(row);
        }
    }

    /// Shades the pixels of a column whose middles lie between two heights, as far as they are in the picture.
    pub fn paint_column(&mut self, x: usize, heights: [f64; 2], shade: Shade) {
        let [a, b] = heights.map(|height| (height.round() as usize).min(self.size[1]));
        for y in a.min(b)..a.max(b) {
            self.shades[y * self.size[0] + x] = shade;
        }
    }
}
