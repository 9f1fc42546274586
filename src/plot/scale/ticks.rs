//! Scales: where a value falls along an axis of character cells, and the round values that are ticked.
//!
//! A tick can only be drawn in the middle of a cell. So the scale is fitted to the ticks and not the reverse: a whole
//! number of cells lies between two ticks, and each sits at its true place.

use super::extent::Extent;
use crate::notation::{digits, width};

/// The cells along one axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Length {
    Columns(usize),
    Rows(usize),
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

/// One way to lay a scale along an axis.
struct Candidate {
    /// The values, and the cells, from one tick to the next.
    stride: f64,
    gap: f64,
    /// As in [`Scale`].
    first: f64,
    /// Lower is better.
    penalty: f64,
}

/// The share of a cell by which a value may pass the middle of the outermost one.
const OVERHANG: f64 = 0.3;

impl Length {
    pub fn cells(self) -> usize {
        let (Self::Columns(cells) | Self::Rows(cells)) = self;
        cells.max(1)
    }

    /// The least and the ideal number of cells between ticks whose labels are so wide. Ticks keep a row apart, so that
    /// a marker is beside a label only if it is near that value.
    fn gaps(self, label_width: usize) -> (f64, f64) {
        match self {
            Self::Columns(cells) => (label_width as f64 + 3.0, 7.0 + cells as f64 / 12.0),
            Self::Rows(cells) => (if cells < 4 { 1.0 } else { 2.0 }, 2.4 + cells as f64 / 10.0),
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

    /// `largest` is the largest size of any value on the axis, so that all of its labels take one form.
    fn label(self, value: f64, largest: f64) -> String {
        match largest {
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

impl Candidate {
    /// Ticks so far apart on an axis whose first and last cells are `room` apart, if the extent then fits on it.
    fn new(extent: Extent, room: f64, stride: f64, gap: f64, ideal_gap: f64) -> Option<Self> {
        let low = (extent.low / stride * gap + OVERHANG).floor();
        let high = (extent.high / stride * gap - OVERHANG).ceil();
        if high - low > room {
            return None;
        }
        // Spare cells are shared between the ends, unless the axis starts at zero.
        let first = if low == 0.0 || extent.low == 0.0 { low } else { low - ((room - (high - low)) / 2.0).floor() };
        let ticks = ((first + room) / gap).floor() - (first / gap).ceil() + 1.0;
        let too_few = [2.0, 1.0, 0.2, 0.0][ticks.min(3.0) as usize];
        let waste = 1.0 - extent.span() / stride * gap / (room + 2.0 * OVERHANG);
        let penalty = waste + too_few + awkwardness(stride) + 0.15 * (gap / ideal_gap).ln().abs();
        Some(Self { stride, gap, first, penalty })
    }
}

impl Scale {
    /// The scale that covers the extent with little waste and a pleasant number of ticks. On a log scale the extent is
    /// in decades.
    pub fn new(extent: Extent, spacing: Spacing, length: Length) -> Self {
        let extent = if spacing == Spacing::Linear { extent.opened() } else { extent.with(extent.low + 1.0).opened() };
        let for_zero = f64::from(spacing == Spacing::LogAboveZero && length.cells() > 2);
        let room = length.cells() as f64 - 1.0 - for_zero;
        let mut candidates = Vec::new();
        for stride in spacing.strides(extent.span()) {
            let widest = ((room + 2.0 * OVERHANG) * stride / extent.span()).floor();
            // Writing a label is the slowest part of all this, so it is done only where its width could matter.
            let label_width = match length {
                Length::Columns(_) if (4.0..24.0).contains(&widest) => {
                    spacing.label((extent.largest() / stride).floor() * stride, extent.largest()).len()
                }
                _ => 1,
            };
            let (least, ideal) = length.gaps(label_width);
            let gaps = [0.0, 1.0, 2.0, 4.0].map(|less| widest - less).into_iter().filter(|gap| *gap >= least);
            candidates.extend(gaps.filter_map(|gap| Candidate::new(extent, room, stride, gap, ideal)));
        }
        match candidates.into_iter().min_by(|a, b| a.penalty.total_cmp(&b.penalty)) {
            Some(best) => {
                Self::bare(spacing, best.first - for_zero, best.stride / best.gap, length).ticked(best.stride)
            }
            None => {
                let unit = extent.span() / room.max(0.5);
                Self::bare(spacing, extent.low / unit - for_zero, unit, length)
            }
        }
    }

    /// A linear scale around `middle` on which one cell is worth `unit`, to match another axis.
    pub fn matching(middle: f64, unit: f64, length: Length) -> Self {
        let first = (middle / unit - (length.cells() - 1) as f64 / 2.0).round();
        let scale = Self::bare(Spacing::Linear, first, unit, length);
        let largest = scale.extent().largest();
        let penalty = |stride: &f64| {
            let (least, ideal) = length.gaps(Spacing::Linear.label(largest - largest % stride, largest).len());
            let gap = stride / unit;
            let (is_cramped, is_uneven) = (gap < least, (gap - gap.round()).abs() > 1e-6);
            (gap / ideal).ln().abs() + 8.0 * awkwardness(*stride) + 9.0 * f64::from(is_cramped) + f64::from(is_uneven)
        };
        match Spacing::Linear.strides(scale.extent().span()).min_by(|a, b| penalty(a).total_cmp(&penalty(b))) {
            Some(stride) => scale.ticked(stride),
            None => scale,
        }
    }

    /// A scale with no ticks, on which a value is its own place.
    pub fn of_cells(length: Length) -> Self {
        Self::bare(Spacing::Linear, 0.5, 1.0, length)
    }

    /// A scale on which 0, 1, 2 and so on stand for these names, and get the same number of cells each.
    pub fn of_names(names: Vec<String>, length: Length) -> Self {
        let each = (length.cells() / names.len()).max(1);
        let cells = length.cells().min(each * names.len());
        let tick = |(index, label)| Tick { cell: index * each + each / 2, value: index as f64, label };
        let ticks = names.into_iter().enumerate().map(tick).filter(|tick| tick.cell < cells).collect();
        Self { spacing: Spacing::Whole, first: 0.5 - each as f64 / 2.0, unit: 1.0 / each as f64, cells, ticks }
    }

    fn bare(spacing: Spacing, first: f64, unit: f64, length: Length) -> Self {
        Self { spacing, first, unit, cells: length.cells(), ticks: Vec::new() }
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
                self.ticks.push(Tick { cell, value, label: self.spacing.label(value, self.extent().largest()) });
            }
        }
        self
    }

    /// The columns that an upright scale's labels and axis take. It is never very narrow, so that charts line up.
    pub fn gutter(&self) -> usize {
        self.ticks.iter().map(|tick| width(&tick.label)).fold(4, usize::max) + 1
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

    /// The value that lies so many cells from the start of the axis.
    pub fn value(&self, place: f64) -> f64 {
        self.value_of((self.first + place - 0.5) * self.unit)
    }

    /// The value at a point of [`Scale::extent`].
    pub fn value_of(&self, along: f64) -> f64 {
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

    fn ticks(low: f64, high: f64, spacing: Spacing, length: Length) -> Vec<(usize, String)> {
        let scale = Scale::new(Extent::of([low, high]), spacing, length);
        scale.ticks.into_iter().map(|tick| (tick.cell, tick.label)).collect()
    }

    fn labelled(expected: &[(usize, &str)]) -> Vec<(usize, String)> {
        expected.iter().map(|(cell, label)| (*cell, (*label).to_owned())).collect()
    }

    #[test]
    fn ticks_are_round_and_evenly_spaced() {
        assert_eq!(ticks(0.0, 1.0, Spacing::Linear, Length::Rows(7)), labelled(&[(0, "0"), (3, "0.5"), (6, "1")]));
        assert_eq!(
            ticks(0.0, 30.0, Spacing::Whole, Length::Columns(31)),
            labelled(&[(0, "0"), (10, "10"), (20, "20"), (30, "30")])
        );
    }

    #[test]
    fn a_log_scale_keeps_its_first_cell_for_zero() {
        let expected = labelled(&[(0, "0"), (1, "1e-6"), (4, "1e-3"), (7, "1")]);
        assert_eq!(ticks(-6.0, 0.0, Spacing::LogAboveZero, Length::Rows(8)), expected);
    }

    #[test]
    fn each_tick_sits_where_its_label_says_and_the_extent_is_covered() {
        for (low, high) in [(-5780.8, 0.1), (1043.0, 1066.0), (3e-9, 7e-9), (-1e100, 4e99), (5.0, 5.0), (0.0, 0.0)] {
            for length in (3..60).flat_map(|cells| [Length::Rows(cells), Length::Columns(cells + 15)]) {
                let scale = Scale::new(Extent::of([low, high]), Spacing::Linear, length);
                assert!(scale.place(low) >= 0.0 && scale.place(high) <= scale.cells as f64, "{low} {length:?}");
                assert!(!scale.ticks.is_empty(), "{low} {length:?}");
                for Tick { cell, label, .. } in &scale.ticks {
                    let place = scale.place(label.replace('k', "e3").parse().unwrap());
                    assert!((place - (*cell as f64 + 0.5)).abs() < 1e-6, "{label} {length:?}");
                }
            }
        }
    }
}
