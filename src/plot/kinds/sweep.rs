//! The final cost over a range of one setting, or a map of it over two, with the present runs marked.

use std::rc::Rc;

use super::terrain::{Heights, Terrain, height_key};
use crate::notation::{Role, digits};
use crate::plot::chart::{Chart, Fill, GAP, Key, Panel, Point, Shade, Stroke, Symbol};
use crate::plot::geometry::{Bands, HeightGrid};
use crate::plot::runs::{PlottedRun, PlottedRuns};
use crate::plot::scale::{Extent, Length, Scale, Spacing};
use crate::plot::sweep::{Outcome, SweptSetting, Trials};

const TITLE: &str = "Final cost";
/// Costs are told apart down to so many decades below the highest. Past that, the differences are mostly rounding.
const MOST_DECADES: f64 = 15.0;

pub fn chart(runs: &PlottedRuns, trials: &Trials, panel: Panel) -> Chart {
    let is_marked = |run: &PlottedRun| trials.sweep.other_keys(run.settings()) == trials.other_keys;
    let marked: Vec<PlottedRun> = runs.current().filter(is_marked).collect();
    let mut chart = match &trials.sweep.0[..] {
        [across, up] => map([across, up], trials, &marked, panel),
        settings => curve(&settings[0], trials, &marked, panel),
    };
    for (index, run) in marked.iter().filter_map(|run| Some((run.index?, run))) {
        chart.explain_symbol(
            Symbol::Series(index),
            run.role(),
            if runs.is_comparison() { run.label } else { "this run" },
        );
    }
    if trials.is_too_slow() {
        let middle = chart.point([chart.x.cells as f64 / 2.0, chart.y.cells as f64 / 2.0]);
        chart.label([middle], "too many steps", Role::Warning);
    } else if trials.has_work() {
        chart.note("working");
    }
    chart
}

fn extent(setting: &SweptSetting) -> Extent {
    if setting.is_log() { Extent::of(setting.range).decades() } else { Extent::of(setting.range) }
}

fn scale(setting: &SweptSetting, length: Length) -> Scale {
    Scale::new(extent(setting), if setting.is_log() { Spacing::Log } else { Spacing::Linear }, length)
}

fn fallen_cost(outcome: &Outcome) -> Option<f64> {
    if let Outcome::Falls(cost) = outcome { Some(*cost) } else { None }
}

/// The index and cost of the trial that ends lowest.
fn best(outcomes: &[Outcome]) -> Option<(usize, f64)> {
    let costs = outcomes.iter().enumerate().filter_map(|(index, outcome)| Some((index, fallen_cost(outcome)?)));
    costs.min_by(|a, b| a.1.total_cmp(&b.1))
}

/// Names the trials that end higher than they began: in the middle of them if there is room, and in the legend.
fn explain_failure(chart: &mut Chart, trials: &Trials) {
    let (count, outcomes) = trials.grid().unwrap_or_default();
    let climbing: Vec<usize> =
        (0..outcomes.len()).filter(|index| matches!(outcomes[*index], Outcome::Climbs(_))).collect();
    if climbing.is_empty() {
        return;
    }
    chart.legend.push(Key::Shades(String::new(), vec![Shade::Failed; 2], "climbs".into()));
    let mean = |along: &dyn Fn(usize) -> usize| {
        climbing.iter().map(|index| along(*index)).sum::<usize>() as f64 / climbing.len() as f64
    };
    let middle = [mean(&|index| index % count), mean(&|index| index / count)];
    let is_among_them = climbing.contains(&(middle[1].round() as usize * count + middle[0].round() as usize));
    if trials.sweep.0.len() == 2 && is_among_them && 8 * climbing.len() > outcomes.len() {
        chart.label([trials.sweep.point(middle.map(|along| along / (count - 1) as f64))], "climbs", Role::Plain);
    }
}

fn curve(setting: &SweptSetting, trials: &Trials, marked: &[PlottedRun], panel: Panel) -> Chart {
    let (count, outcomes) = trials.grid().unwrap_or_default();
    let costs = Extent::of(outcomes.iter().filter_map(fallen_cost));
    let y = if costs.low >= 0.0 && costs.high > 50.0 * costs.low {
        let top = costs.high.log10();
        Scale::new(Extent::of([costs.low.log10().max(top - MOST_DECADES), top]), Spacing::Log, panel.plot_height())
    } else {
        Scale::new(costs, Spacing::Linear, panel.plot_height())
    };
    let axes = [panel.symbol(&setting.name), String::new()];
    let mut chart = Chart::new(TITLE, axes, scale(setting, panel.plot_width(&y)), y);
    let (swept, across) = (extent(setting), chart.x.extent());
    let shade = |[share, _]: Point| {
        let nearest = (swept.share(across.at(share)) * (count as f64 - 1.0)).round();
        match outcomes.get(nearest as usize) {
            Some(Outcome::Climbs(_)) if nearest >= 0.0 => Shade::Failed,
            _ => Shade::Empty,
        }
    };
    chart.fill = Some(Rc::new(Fill::from_fn(chart.pixels(panel), shade)));
    explain_failure(&mut chart, trials);

    let value = |index: usize| trials.sweep.point([index as f64 / (count as f64 - 1.0), 0.0])[0];
    let point = |(index, outcome): (usize, &Outcome)| match outcome {
        Outcome::Falls(cost) | Outcome::Climbs(cost) => [value(index), *cost],
        Outcome::Refused => GAP,
    };
    chart.path(outcomes.iter().enumerate().map(point), Stroke::Line, Role::Plain);
    if let Some((index, cost)) = best(outcomes) {
        chart.symbol_or_arrow([value(index), cost], Symbol::Minimum, Role::Good);
        chart.explain_symbol(Symbol::Minimum, Role::Good, format!("best {}", digits(value(index), 2)));
    }
    for run in marked {
        let Some(x) = setting.value_in(run.settings()) else { continue };
        chart.path([0.0, chart.y.cells as f64].map(|row| [x, chart.y.value(row)]), Stroke::Guide, run.role());
        if let Some(cost) = run.final_cost() {
            run.draw_marker(&mut chart, [x, cost]);
        }
    }
    chart
}

fn map(settings: [&SweptSetting; 2], trials: &Trials, marked: &[PlottedRun], panel: Panel) -> Chart {
    let y = scale(settings[1], panel.plot_height());
    let axes = settings.map(|setting| panel.symbol(&setting.name));
    let mut chart = Chart::new(TITLE, axes, scale(settings[0], panel.plot_width(&y)), y);
    chart.notes.clear();
    chart.legend.push(height_key(panel));
    if let Some((count, outcomes)) = trials.grid() {
        let framing = (panel, chart.extents(), count as i32);
        trials.backgrounds.get(framing, || terrain(&chart, settings, count, outcomes, panel)).draw(&mut chart);
        explain_failure(&mut chart, trials);
        if let Some((index, _)) = best(outcomes) {
            let shares = [index % count, index / count].map(|along| along as f64 / (count - 1) as f64);
            chart.symbol(trials.sweep.point(shares), Symbol::Minimum, Role::Good);
            chart.explain_symbol(Symbol::Minimum, Role::Good, "best");
        }
    }
    for run in marked {
        if let [Some(x), Some(y)] = settings.map(|setting| setting.value_in(run.settings())) {
            run.draw_marker(&mut chart, [x, y]);
        }
    }
    chart
}

/// The height of a trial is the logarithm of how far it ends above the best.
fn terrain(chart: &Chart, settings: [&SweptSetting; 2], count: usize, outcomes: &[Outcome], panel: Panel) -> Terrain {
    let costs = Extent::of(outcomes.iter().filter_map(fallen_cost));
    let least = (costs.span().max(costs.largest()) * 10f64.powf(-MOST_DECADES)).max(f64::MIN_POSITIVE);
    let height = |cost: f64| (cost - costs.low + least).ln();
    let ceiling = if costs.is_empty() { 0.0 } else { height(costs.high) + 1.0 };
    let grid = |climbed: f64| {
        let mut heights = outcomes.iter().map(|outcome| match outcome {
            Outcome::Falls(cost) => height(*cost),
            Outcome::Climbs(_) => climbed,
            Outcome::Refused => f64::NAN,
        });
        HeightGrid::new(settings.map(extent), [count; 2], |_| heights.next().unwrap_or(f64::NAN))
    };
    let label = |level: f64| digits(level.exp() + costs.low, 2);
    let heights = Heights { grid: &grid(ceiling + 2.0), bands: Bands::of(&grid(f64::NAN)), ceiling, label: &label };
    Terrain::new(chart, &heights, panel)
}
