//! Scales: where a value falls along an axis of character cells, and the round values that are ticked.
//!
//! A tick can only be drawn in the middle of a cell. So the scale is bent to the ticks and not the reverse: a whole
//! number of cells lies between two ticks, and each sits at its true place.

use super::extent::Extent;
use crate::notation::digits;

/// The cells along one axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ruler {
    Across(usize),
    Up(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Spacing {
    Linear,
    /// Linear, with ticks at whole numbers only.
    Whole,
    Log,
    /// Logarithmic, above a first cell that is kept for zero.
    LogAboveZero,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Tick {
    pub cell: usize,
    /// On a log scale, in decades.
    pub value: f64,
    pub label: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Scale {
    spacing: Spacing,
    /// The value in the middle of the first cell, in units.
    first: f64,
    /// What one cell is worth; on a log scale, in decades.
    unit: f64,
    pub cells: usize,
    pub ticks: Vec<Tick>,
}

/// The share of a cell by which a value may pass the middle of the outermost one.
const OVERHANG: f64 = 0.3;

impl Ruler {
    fn cells(self) -> usize {
        let (Self::Across(cells) | Self::Up(cells)) = self;
        cells.max(1)
    }

    /// The least and the most pleasant number of cells between ticks whose labels are so wide.
    fn gaps(self, label: usize) -> (f64, f64) {
        match self {
            Self::Across(cells) => (label as f64 + 3.0, 7.0 + cells as f64 / 12.0),
            Self::Up(cells) => (if cells < 5 { 1.0 } else { 2.0 }, 2.2 + cells as f64 / 10.0),
        }
    }
}

impl Spacing {
    fn is_log(self) -> bool {
        matches!(self, Self::Log | Self::LogAboveZero)
    }

    /// The round distances between ticks that are worth trying on this span.
    fn strides(self, span: f64) -> impl Iterator<Item = f64> {
        let power = span.log10().floor() as i32;
        let leading: &[f64] = if self.is_log() { &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0] } else { &[1.0, 2.0, 2.5, 5.0] };
        (power - 2..=power + 1)
            .flat_map(move |power| leading.iter().map(move |digit| digit * 10f64.powi(power)))
            .filter(move |stride| self == Self::Linear || stride.fract() == 0.0)
    }

    /// `size` is the largest value on the axis, so that all of its labels take one form.
    fn label(self, value: f64, size: f64) -> String {
        match size {
            _ if self.is_log() && (-2.0..=3.0).contains(&value) => digits(10f64.powf(value), 1),
            _ if self.is_log() => format!("1e{value}"),
            _ if value == 0.0 => "0".to_owned(),
            2e4..1e6 => format!("{}k", digits(value / 1e3, 6)),
            1e6..1e9 => format!("{}M", digits(value / 1e6, 6)),
            _ => digits(value, 6),
        }
    }
}

/// Ticks at multiples of 2.5 are a little harder to read than the rest.
fn awkwardness(stride: f64) -> f64 {
    if (stride.log10().rem_euclid(1.0) - 2.5f64.log10()).abs() < 0.01 { 0.09 } else { 0.0 }
}

impl Scale {
    /// The scale that covers the extent with the least waste and a pleasant number of ticks. On a log scale the
    /// extent is in decades.
    pub fn new(extent: Extent, spacing: Spacing, ruler: Ruler) -> Self {
        let extent = if spacing == Spacing::Linear { extent.opened() } else { extent.with(extent.low + 1.0).opened() };
        let kept = f64::from(spacing == Spacing::LogAboveZero && ruler.cells() > 2);
        let room = ruler.cells() as f64 - 1.0 - kept;
        let size = extent.low.abs().max(extent.high.abs());
        let widest = |stride: f64| ((room + 2.0 * OVERHANG) * stride / extent.span()).floor();
        let candidate = |(stride, gap, label): (f64, f64, usize)| {
            let [low, high] = [extent.low, extent.high].map(|end| end / stride * gap);
            let (low, high) = ((low + OVERHANG).floor(), (high - OVERHANG).ceil());
            let (least, pleasant) = ruler.gaps(label);
            if gap < least || high - low > room {
                return None;
            }
            let spare = if low == 0.0 || extent.low == 0.0 { 0.0 } else { ((room - (high - low)) / 2.0).floor() };
            let first = low - spare;
            let ticks = ((first + room) / gap).floor() - (first / gap).ceil() + 1.0;
            let waste = 1.0 - extent.span() / stride * gap / (room + 2.0 * OVERHANG);
            let fault = waste
                + awkwardness(stride)
                + 0.15 * (gap / pleasant).ln().abs()
                + [2.0, 1.0, 0.15, 0.0][ticks.min(3.0) as usize];
            Some((fault, stride, gap, first - kept))
        };
        let gaps = |stride: f64| {
            // Writing a label is the dearest part of all this, so it is done only where its width could matter.
            let matters = matches!(ruler, Ruler::Across(_)) && (4.0..24.0).contains(&widest(stride));
            let label = if matters { spacing.label((size / stride).floor() * stride, size).len() } else { 1 };
            [0.0, 1.0, 2.0, 4.0].map(|less| (stride, widest(stride) - less, label))
        };
        match spacing.strides(extent.span()).flat_map(gaps).filter_map(candidate).min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((_, stride, gap, first)) => Self::bare(spacing, first, stride / gap, ruler).ticked(stride),
            None => {
                let unit = extent.span() / room.max(0.5);
                Self::bare(spacing, extent.low / unit - kept, unit, ruler)
            }
        }
    }

    /// A linear scale around `middle` on which one cell is worth `unit`, to match another axis.
    pub fn matching(middle: f64, unit: f64, ruler: Ruler) -> Self {
        let first = (middle / unit - (ruler.cells() - 1) as f64 / 2.0).round();
        let scale = Self::bare(Spacing::Linear, first, unit, ruler);
        let size = scale.size();
        let fault = |stride: &f64| {
            let (least, pleasant) = ruler.gaps(Spacing::Linear.label(size - size % stride, size).len());
            let gap = stride / unit;
            (gap / pleasant).ln().abs()
                + 8.0 * awkwardness(*stride)
                + f64::from(gap < least) * 9.0
                + f64::from((gap - gap.round()).abs() > 1e-6)
        };
        match Spacing::Linear.strides(scale.extent().span()).min_by(|a, b| fault(a).total_cmp(&fault(b))) {
            Some(stride) => scale.ticked(stride),
            None => scale,
        }
    }

    /// A scale with no ticks, on which a value is its own place.
    pub fn of_cells(ruler: Ruler) -> Self {
        Self::bare(Spacing::Linear, 0.5, 1.0, ruler)
    }

    fn bare(spacing: Spacing, first: f64, unit: f64, ruler: Ruler) -> Self {
        Self { spacing, first, unit, cells: ruler.cells(), ticks: Vec::new() }
    }

    fn ticked(mut self, stride: f64) -> Self {
        let zero = self.spacing == Spacing::LogAboveZero;
        self.ticks.extend(zero.then(|| Tick { cell: 0, value: f64::NEG_INFINITY, label: "0".to_owned() }));
        let start = ((self.first - 0.01) * self.unit / stride).ceil();
        for value in (0..self.cells).map(|index| (start + index as f64) * stride) {
            let cell = (value / self.unit - self.first).round() as usize;
            if cell >= self.cells {
                break;
            }
            if self.ticks.last().is_none_or(|last| last.cell < cell) {
                self.ticks.push(Tick { cell, value, label: self.spacing.label(value, self.size()) });
            }
        }
        self
    }

    fn size(&self) -> f64 {
        self.extent().low.abs().max(self.extent().high.abs())
    }

    pub fn unit(&self) -> f64 {
        self.unit
    }

    pub fn is_log(&self) -> bool {
        self.spacing.is_log()
    }

    /// What lies between the outer edges of the first and last cells; on a log scale, in decades.
    pub fn extent(&self) -> Extent {
        Extent::of([-0.5, self.cells as f64 - 0.5].map(|cells| (self.first + cells) * self.unit))
    }

    /// The value, or if it is off the scale, the one in the middle of the nearest cell.
    pub fn held(&self, value: f64) -> f64 {
        let along = match self.place(value) {
            ..0.0 => self.first * self.unit,
            place if place >= self.cells as f64 => (self.first + self.cells as f64 - 1.0) * self.unit,
            _ => return value,
        };
        if self.is_log() { 10f64.powf(along) } else { along }
    }

    /// How many cells from the start of the axis the value lies. Far values stay finite, and NaN stays NaN.
    pub fn place(&self, value: f64) -> f64 {
        let along = match self.spacing {
            Spacing::LogAboveZero if value <= 0.0 => return 0.5,
            Spacing::Log if value <= 0.0 => f64::MIN,
            Spacing::Log | Spacing::LogAboveZero => value.log10(),
            Spacing::Linear | Spacing::Whole => value,
        };
        (along / self.unit - self.first + 0.5).clamp(-1e150, 1e150)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ticks(low: f64, high: f64, spacing: Spacing, ruler: Ruler) -> Vec<(usize, String)> {
        let scale = Scale::new(Extent::of([low, high]), spacing, ruler);
        scale.ticks.into_iter().map(|tick| (tick.cell, tick.label)).collect()
    }

    fn labelled(expected: &[(usize, &str)]) -> Vec<(usize, String)> {
        expected.iter().map(|(cell, label)| (*cell, (*label).to_owned())).collect()
    }

    #[test]
    fn ticks_are_round_and_evenly_spaced() {
        assert_eq!(ticks(0.0, 1.0, Spacing::Linear, Ruler::Up(7)), labelled(&[(0, "0"), (3, "0.5"), (6, "1")]));
        assert_eq!(
            ticks(0.0, 30.0, Spacing::Whole, Ruler::Across(31)),
            labelled(&[(0, "0"), (10, "10"), (20, "20"), (30, "30")])
        );
    }

    #[test]
    fn a_log_scale_keeps_its_first_cell_for_zero() {
        let expected = labelled(&[(0, "0"), (1, "1e-6"), (4, "1e-3"), (7, "1")]);
        assert_eq!(ticks(-6.0, 0.0, Spacing::LogAboveZero, Ruler::Up(8)), expected);
    }

    #[test]
    fn each_tick_sits_where_its_label_says_and_the_extent_is_covered() {
        for (low, high) in [(-5780.8, 0.1), (1043.0, 1066.0), (3e-9, 7e-9), (-1e100, 4e99), (5.0, 5.0), (0.0, 0.0)] {
            for ruler in (3..60).flat_map(|cells| [Ruler::Up(cells), Ruler::Across(cells + 15)]) {
                let scale = Scale::new(Extent::of([low, high]), Spacing::Linear, ruler);
                assert!(scale.place(low) >= 0.0 && scale.place(high) <= scale.cells as f64, "{low} {ruler:?}");
                assert!(!scale.ticks.is_empty(), "{low} {ruler:?}");
                for Tick { cell, label, .. } in &scale.ticks {
                    let place = scale.place(label.replace('k', "e3").parse().unwrap());
                    assert!((place - (*cell as f64 + 0.5)).abs() < 1e-6, "{label} {ruler:?}");
                }
            }
        }
    }
}
