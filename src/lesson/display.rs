//! How a descent is shown: its charts, their ranges, and what a key press does.

use indexmap::IndexMap;

use super::raw::{Display as DisplayKeys, Hide, SweptRanges};
use crate::descent::{Fault, Measure, Settings};
use crate::diagnostic::Diagnostic;
use crate::notation::list;
use crate::plot::{Axis, ChartKind, Overlay, Scene, Shown, Sweep};

/// The most formulas in `track`. Each has a colour of its own.
const MAX_TRACKED: usize = 6;
const TRACK_EXAMPLE: &str = r#"write one such as track = { "step length" = "rate*norm(g)" }"#;
/// The most parameters that a message lists.
const MOST_LISTED: usize = 8;

#[derive(Clone, Debug)]
pub struct Display {
    /// `None` leaves the choice to the problem.
    pub charts: Option<Vec<ChartKind>>,
    pub view: IndexMap<String, [f64; 2]>,
    pub sweep: Option<Sweep>,
    pub track: IndexMap<String, String>,
    pub overlay: Option<Overlay>,
    pub axis: Axis,
    pub stride: u64,
    pub reveal: bool,
    pub predict: u64,
    pub opens_on_passes: bool,
    pub hidden: Hidden,
}

/// What is kept from the learner while the cell's exercise is open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Hidden {
    pub diagnosis: bool,
    pub working: bool,
    pub settings: bool,
}

impl Hidden {
    pub(super) fn new(keys: &DisplayKeys) -> Self {
        let hides = |part| keys.hide.as_ref().is_some_and(|parts| parts.contains(&part));
        let settings = hides(Hide::Settings);
        // The working has the rate and the rule in it.
        Self { diagnosis: hides(Hide::Diagnosis), working: hides(Hide::Working) || settings, settings }
    }

    /// Whether this chart would give away something that is hidden.
    pub fn covers(self, kind: ChartKind) -> bool {
        self.settings && matches!(kind, ChartKind::Rate | ChartKind::Sweep)
    }
}

impl Display {
    /// The keys for runs with these settings, of which the first is the main one; and their faults.
    pub(super) fn new(keys: &DisplayKeys, runs: &[&Settings]) -> (Self, Vec<Fault>) {
        let (sweep, mut faults) = match keys.sweep.as_ref().map(|ranges| Sweep::new(&flattened(ranges), runs[0])) {
            Some(Ok(sweep)) => (Some(sweep), Vec::new()),
            Some(Err(faults)) => (None, faults),
            None => (None, Vec::new()),
        };
        faults.extend(chart_faults(keys, runs));
        faults.extend(track_faults(keys, runs));
        faults.extend(other_faults(keys, runs));
        let display = Self {
            charts: keys.charts.clone(),
            view: keys.view.clone().unwrap_or_default(),
            sweep,
            track: keys.track.clone().unwrap_or_default(),
            overlay: keys.overlay,
            axis: keys.axis.unwrap_or_default(),
            stride: keys.stride.unwrap_or(1),
            reveal: keys.reveal.unwrap_or(true),
            predict: keys.predict.unwrap_or(0),
            opens_on_passes: keys.passes.unwrap_or(false),
            hidden: Hidden::new(keys),
        };
        (display, faults)
    }

    /// The keys that give this display, as far as they still hold for runs with these settings.
    pub(super) fn keys(&self, runs: &[&Settings]) -> DisplayKeys {
        let mut kept = self.clone();
        kept.view.retain(|name, _| can_view(name, runs));
        kept.sweep.take_if(|sweep| Sweep::new(&sweep.ranges(), runs[0]).is_err());
        kept.track.retain(|_, formula| can_track(formula, runs));
        let range = |(name, range)| (name, SweptRanges::One(range));
        DisplayKeys {
            label: None,
            charts: self.charts.as_ref().map(|_| kept.charts_for(runs)),
            sweep: kept.sweep.as_ref().map(|sweep| sweep.ranges().into_iter().map(range).collect()),
            track: Some(kept.track).filter(|track| !track.is_empty()),
            view: Some(kept.view).filter(|view| !view.is_empty()),
            overlay: self.overlay.filter(|_| has_curve(runs)),
            axis: Some(self.axis).filter(|axis| *axis != Axis::Steps),
            stride: Some(self.stride).filter(|stride| *stride != 1),
            reveal: Some(self.reveal).filter(|reveal| !reveal),
            predict: Some(self.predict).filter(|predict| *predict > 0),
            passes: None,
            hide: None,
        }
    }

    /// These runs as the lesson shows them.
    pub fn scene<'a>(&'a self, runs: Vec<Shown<'a>>, focus: usize) -> Scene<'a> {
        Scene {
            runs,
            focus,
            replaced: None,
            view: &self.view,
            held_ranges: None,
            axis: self.axis,
            overlay: self.overlay,
            sweep: self.sweep.as_ref(),
            track: &self.track,
            reveal: self.reveal,
            has_verdicts: true,
            turn: 0,
        }
    }

    /// Whether this chart can be drawn for a run with these settings.
    pub fn offers(&self, kind: ChartKind, settings: &Settings) -> bool {
        match kind {
            ChartKind::Sweep => self.sweep.as_ref().is_some_and(|sweep| sweep.applies_to(settings)),
            ChartKind::Track => !self.track.is_empty(),
            kind => kind.suits(settings).is_ok(),
        }
    }

    /// The lesson's charts, as far as they suit any of these settings, or else the problem's own.
    pub fn charts_for(&self, settings: &[&Settings]) -> Vec<ChartKind> {
        let is_offered = |kind: &ChartKind| settings.iter().any(|settings| self.offers(*kind, settings));
        let charts: Vec<ChartKind> = self.charts.iter().flatten().copied().filter(is_offered).collect();
        if !charts.is_empty() {
            return charts;
        }
        let mut charts = ChartKind::defaults(settings[0]);
        charts.splice(1..1, [ChartKind::Track].into_iter().filter(is_offered));
        [ChartKind::Sweep].into_iter().filter(is_offered).chain(charts).collect()
    }
}

/// Each range under its whole name, such as `constants.k`.
fn flattened(keys: &IndexMap<String, SweptRanges>) -> Vec<(String, [f64; 2])> {
    let mut ranges = Vec::new();
    for (key, value) in keys {
        match value {
            SweptRanges::One(range) => ranges.push((key.clone(), *range)),
            SweptRanges::Parts(parts) => {
                ranges.extend(parts.iter().map(|(part, range)| (format!("{key}.{part}"), *range)))
            }
        }
    }
    ranges
}

fn can_view(name: &str, runs: &[&Settings]) -> bool {
    let has_it = |settings: &&Settings| {
        settings.names().iter().any(|own| own == name)
            || (name == "accuracy" && ChartKind::Accuracy.suits(settings).is_ok())
    };
    name == "cost" || runs.iter().any(has_it)
}

fn can_track(formula: &str, runs: &[&Settings]) -> bool {
    runs.iter().any(|settings| Measure::tracked(formula, settings).is_ok())
}

fn has_curve(runs: &[&Settings]) -> bool {
    runs.iter().any(|settings| ChartKind::Curve.suits(settings).is_ok())
}

fn fault(key: &str, message: impl Into<String>, help: impl Into<String>) -> Fault {
    Fault::new(key, Diagnostic::error(message).help(help))
}

fn chart_faults(keys: &DisplayKeys, runs: &[&Settings]) -> Vec<Fault> {
    let Some(charts) = &keys.charts else { return Vec::new() };
    let needs_key = |kind: &ChartKind| matches!(kind, ChartKind::Sweep | ChartKind::Track);
    let suited = ChartKind::ALL.into_iter().filter(|kind| !needs_key(kind) && kind.suits(runs[0]).is_ok());
    let help = format!("use {}", list(suited.map(|kind| format!("\"{}\"", kind.name())), "or"));
    let mut faults = Vec::new();
    for kind in charts.iter().filter(|kind| runs.iter().all(|settings| kind.suits(settings).is_err())) {
        let reason = kind.suits(runs[0]).err().unwrap_or_default();
        faults.push(fault("charts", format!("the {} chart does not suit this descent: {reason}", kind.name()), &help));
    }
    if charts.contains(&ChartKind::Sweep) && keys.sweep.is_none() {
        faults.push(fault(
            "charts",
            "the sweep chart needs a `sweep`",
            "add one such as sweep = { rate = [0.001, 1] }",
        ));
    }
    if charts.contains(&ChartKind::Track) && keys.track.is_none() {
        faults.push(fault("charts", "the track chart needs a `track`", TRACK_EXAMPLE));
    }
    if charts.is_empty() || (1..charts.len()).any(|at| charts[..at].contains(&charts[at])) {
        faults.push(fault("charts", "`charts` must name at least one chart, and each only once", &help));
    }
    faults
}

/// A formula need only suit one of the runs, since a deeper network has parameters that a shallower one lacks.
fn track_faults(keys: &DisplayKeys, runs: &[&Settings]) -> Vec<Fault> {
    let Some(track) = &keys.track else { return Vec::new() };
    if !(1..=MAX_TRACKED).contains(&track.len()) {
        let message = format!("`track` must have from 1 to {MAX_TRACKED} formulas, not {}", track.len());
        return vec![fault("track", message, if track.is_empty() { TRACK_EXAMPLE } else { "remove some" })];
    }
    let mut faults = Vec::new();
    for (label, formula) in track {
        let key = format!("track.{label}");
        if label.trim().is_empty() {
            faults.push(fault(&key, "a tracked formula needs a label", TRACK_EXAMPLE));
        } else if !can_track(formula, runs) {
            let diagnostics = Measure::tracked(formula, runs[0]).err().unwrap_or_default();
            faults.extend(diagnostics.into_iter().map(|diagnostic| Fault::new(&key, diagnostic)));
        }
    }
    faults
}

fn other_faults(keys: &DisplayKeys, runs: &[&Settings]) -> Vec<Fault> {
    let mut faults = Vec::new();
    for (name, [low, high]) in keys.view.iter().flatten() {
        let key = format!("view.{name}");
        if !can_view(name, runs) {
            let names = runs[0].names();
            let more = (names.len() > MOST_LISTED).then_some("another like them");
            let listed = list(names.iter().take(MOST_LISTED).map(String::as_str).chain(more), "or");
            let is_array = runs[0].parameters().iter().any(|parameter| parameter.name == *name);
            let what = if is_array { "an array, and a view is of one of its entries" } else { "not a parameter" };
            faults.push(fault(&key, format!("`{name}` is {what}"), format!("use {listed}")));
        } else if !(low < high && (high - low).is_finite()) {
            faults.push(fault(&key, "a view must run from a lower number to a higher one", "write it like [-3, 3]"));
        }
    }
    if keys.overlay.is_some() && !has_curve(runs) {
        faults.push(fault(
            "overlay",
            "`overlay` is drawn on the curve chart, which needs exactly 1 parameter",
            "remove it",
        ));
    }
    if keys.stride == Some(0) {
        faults.push(fault("stride", "`stride` must be at least 1", "it is the number of steps for one key press"));
    }
    if keys.axis == Some(Axis::Rows) && runs.iter().any(|settings| settings.objective.rows().is_none()) {
        faults.push(fault("axis", "with no `data` there are no rows to chart against", "remove `axis`"));
    }
    faults
}
