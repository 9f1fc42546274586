//! Divides the screen's room among charts, so that each is as near to a good shape as it can be.

/// The least room in which a chart is worth showing beside or above another.
const LEAST: [usize; 2] = [19, 6];
const LEAST_PICTURE: [usize; 2] = [27, 8];
const GAP: usize = 2;
/// A picture claims the area of so many strips: the first if it can, and else, or beside just one, the second.
const PICTURE_WEIGHTS: [f64; 2] = [1.9, 1.4];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    pub left: usize,
    pub top: usize,
    pub columns: usize,
    pub rows: usize,
}

/// What one kind of chart asks of the layout.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Want {
    /// A picture of a space, which needs height.
    Picture,
    /// So many strips against the step, kept together.
    Strips(usize),
}

struct Plan {
    fault: f64,
    frames: Vec<Frame>,
}

/// A frame for each picture and strip, in order; or `None` if they do not all fit.
pub fn arrange(wants: &[Want], frame: Frame) -> Option<Vec<Frame>> {
    match wants {
        [Want::Picture | Want::Strips(1)] => Some(vec![frame]),
        _ => plan(wants, frame).map(|plan| plan.frames),
    }
}

/// The best of all ways to cut the frame in two, again and again.
fn plan(wants: &[Want], frame: Frame) -> Option<Plan> {
    let charts: usize = wants.iter().map(|want| want.charts()).sum();
    if (frame.columns + GAP) / (LEAST[0] + GAP) * (frame.rows / LEAST[1]) < charts {
        return None;
    }
    let best = |a: &Plan, b: &Plan| a.fault.total_cmp(&b.fault);
    if let [want] = wants {
        return (1..=charts).filter_map(|across| grid(*want, across, frame)).min_by(best);
    }
    let cuts = (1..wants.len()).flat_map(|cut| [(cut, true), (cut, false)]);
    let plans = cuts.filter_map(|(cut, beside)| {
        let (before, after) = wants.split_at(cut);
        PICTURE_WEIGHTS.into_iter().skip(usize::from(charts == 2)).find_map(|picture| {
            let weight = |wants: &[Want]| wants.iter().map(|want| want.weight(picture)).sum::<f64>();
            let (first, second) = frame.cut(weight(before) / weight(wants), beside);
            let (first, second) = (plan(before, first)?, plan(after, second)?);
            Some(Plan { fault: first.fault + second.fault, frames: [first.frames, second.frames].concat() })
        })
    });
    plans.min_by(best)
}

/// The charts of one kind in equal frames, so many across. A last row that is one short has wider ones.
fn grid(want: Want, across: usize, frame: Frame) -> Option<Plan> {
    let down = want.charts().div_ceil(across);
    let (columns, rows) = (((frame.columns + GAP) / across).checked_sub(GAP)?, frame.rows / down);
    let least = if want == Want::Picture { LEAST_PICTURE } else { LEAST };
    if columns < least[0] || rows < least[1] || across * down - want.charts() > 1 {
        return None;
    }
    let place = |index: usize| {
        let (row, column) = (index / across, index % across);
        let [top, bottom] = [row, row + 1].map(|row| frame.rows * row / down);
        let columns = (frame.columns + GAP) / across.min(want.charts() - row * across) - GAP;
        Frame { left: frame.left + column * (columns + GAP), top: frame.top + top, columns, rows: bottom - top }
    };
    let (shape, ample) = if want == Want::Picture { (2.8, [38.0, 14.0]) } else { (4.5, [28.0, 7.0]) };
    let misshapen = (columns as f64 / rows as f64 / shape).ln().powi(2);
    let cramped = (ample[0] / columns as f64).ln().max(0.0) + 2.0 * (ample[1] / rows as f64).ln().max(0.0);
    let fault = (misshapen + cramped) * want.weight(PICTURE_WEIGHTS[0]);
    Some(Plan { fault, frames: (0..want.charts()).map(place).collect() })
}

impl Want {
    fn charts(self) -> usize {
        match self {
            Self::Picture => 1,
            Self::Strips(count) => count,
        }
    }

    /// Its claim on the area.
    fn weight(self, picture: f64) -> f64 {
        match self {
            Self::Picture => picture,
            Self::Strips(count) => (count as f64).powf(0.7),
        }
    }
}

impl Frame {
    /// The frame in two parts, side by side or one above the other, of which the first has this share.
    fn cut(self, share: f64, beside: bool) -> (Self, Self) {
        if beside {
            let columns = (((self.columns + GAP) as f64 * share).round() as usize).clamp(GAP, self.columns);
            let rest = Self { left: self.left + columns, columns: self.columns - columns, ..self };
            (Self { columns: columns - GAP, ..self }, rest)
        } else {
            let rows = (self.rows as f64 * share).round() as usize;
            (Self { rows, ..self }, Self { top: self.top + rows, rows: self.rows - rows, ..self })
        }
    }
}
