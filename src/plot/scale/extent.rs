//! The stretch of values that an axis has to cover, and how it grows in rare jumps.

/// Values past this size are left off every axis, so that differences between them stay finite.
const HUGE: f64 = 1e300;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Extent {
    pub low: f64,
    pub high: f64,
}

impl Default for Extent {
    fn default() -> Self {
        Self { low: f64::INFINITY, high: f64::NEG_INFINITY }
    }
}

impl Extent {
    /// The least extent that holds each of the values that is finite.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        values.into_iter().fold(Self::default(), Self::with)
    }

    #[must_use]
    pub fn with(self, value: f64) -> Self {
        if !value.is_finite() {
            return self;
        }
        let value = value.clamp(-HUGE, HUGE);
        Self { low: self.low.min(value), high: self.high.max(value) }
    }

    #[must_use]
    pub fn union(self, other: Self) -> Self {
        self.with(other.low).with(other.high)
    }

    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    pub fn holds(self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }

    pub fn span(self) -> f64 {
        (self.high - self.low).max(0.0)
    }

    /// The largest size of any value in it.
    pub fn largest(self) -> f64 {
        self.low.abs().max(self.high.abs())
    }

    pub fn middle(self) -> f64 {
        self.at(0.5)
    }

    /// The extent, widened about its middle if its span is less than this.
    #[must_use]
    pub fn at_least(self, span: f64) -> Self {
        self.with(self.middle() - span / 2.0).with(self.middle() + span / 2.0)
    }

    /// The powers of ten that its ends are.
    #[must_use]
    pub fn decades(self) -> Self {
        Self::of([self.low.log10(), self.high.log10()])
    }

    /// The value that lies this share of the way from low to high.
    pub fn at(self, share: f64) -> f64 {
        self.low + share * self.span()
    }

    /// How far along the value lies: 0 at low and 1 at high.
    pub fn share(self, value: f64) -> f64 {
        (value - self.low) / self.span()
    }

    /// `count` evenly spaced values, from one end to the other.
    pub fn evenly_spaced(self, count: usize) -> impl DoubleEndedIterator<Item = f64> + Clone {
        (0..count).map(move |index| self.at(index as f64 / (count.max(2) - 1) as f64))
    }

    /// The extent with this share of its span added at each end.
    #[must_use]
    pub fn padded(self, share: f64) -> Self {
        self.with(self.at(-share)).with(self.at(1.0 + share))
    }

    /// The extent, opened out if it is empty, flat or too narrow for short labels to tell its ends apart.
    #[must_use]
    pub fn opened(self) -> Self {
        let size = self.largest();
        let half = match self.span() {
            _ if self.is_empty() || size < 1.0 / HUGE => return Self { low: -1.0, high: 1.0 },
            0.0 => size / 2.0,
            span if span < size * 1e-3 => size * 5e-4,
            _ => return self,
        };
        self.at_least(2.0 * half)
    }

    /// The extent, with each end that `seen` passes moved out by a jump. Jumps triple, so that they are rare, and
    /// depend on nothing but the two extents, so that stepping back undoes them.
    #[must_use]
    pub fn grown(self, seen: Self) -> Self {
        if seen.is_empty() || (self.holds(seen.low) && self.holds(seen.high)) {
            return self;
        }
        let base = self.opened();
        let jump = |excess: f64| match excess / base.span() {
            ..=0.0 => 0.0,
            share => base.span() * 0.1 * 3f64.powf((share / 0.1).log(3.0).ceil().max(0.0)),
        };
        base.with(base.low - jump(base.low - seen.low)).with(base.high + jump(seen.high - base.high)).union(seen)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_that_are_not_finite_are_left_out() {
        assert_eq!(Extent::of([2.0, f64::NAN, -1.0, f64::INFINITY]), Extent { low: -1.0, high: 2.0 });
    }

    #[test]
    fn a_thousandfold_rise_takes_few_jumps_and_is_always_covered() {
        let mut tops: Vec<f64> = Vec::new();
        for top in (1..=1000).map(f64::from) {
            let grown = Extent::of([0.0, 1.0]).grown(Extent::of([0.0, top]));
            assert!(grown.holds(top) && grown.low == 0.0);
            tops.push(grown.high);
        }
        tops.dedup();
        assert!(tops.len() <= 8, "{tops:?}");
    }
}
