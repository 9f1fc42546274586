//! A model with a score for each class, where its inputs do not make a plane. Each true class gets a band of the chart.

use std::rc::Rc;

use super::fit_rows::{FitRows, class_names, values_at};
use super::regions::{guess_title, shade_of_highest};
use crate::descent::Fit;
use crate::notation::{Role, width};
use crate::plot::chart::{Chart, Fill, Key, Panel, Shade};
use crate::plot::runs::PlottedRuns;
use crate::plot::scale::{Scale, Spacing};

/// The most columns that a class's name takes beside an axis.
const NAME_COLUMNS: usize = 9;
/// A count is large if it is at least this share of its true class.
const LARGE_SHARE: f64 = 0.25;

/// Whether each class can have a row of the chart, and a column.
pub fn have_room(fit: Fit, panel: Panel) -> bool {
    fit.classes().len() <= panel.plot_height().cells().min(panel.columns.saturating_sub(NAME_COLUMNS + 1))
}

/// An offset that fans the rows of a class out across its band, so that they do not all lie on one line.
pub fn jitter(row: u32) -> f64 {
    0.6 * ((f64::from(row) * 0.618).fract() - 0.5)
}

/// One column: the rows of each class, over the stretches of that column in which the model picks each.
pub fn along_one_column(runs: &PlottedRuns, rows: &FitRows, panel: Panel) -> Chart {
    let y = Scale::of_names(class_names(rows.fit, NAME_COLUMNS, panel), panel.plot_height());
    let x = Scale::new(rows.extent(0), Spacing::Linear, panel.plot_width(&y));
    let mut chart = Chart::new(guess_title(rows.fit), [rows.name(0, panel), String::new()], x, y);
    rows.note_sample(&mut chart, panel);
    chart.legend = runs.only(|_| false).legend();

    let size = chart.pixels(panel);
    let along = chart.x.extent().evenly_spaced(size[0]).collect();
    let scores = values_at(runs.focus, None, rows.fit, &[along]).map(|scores| scores.values).unwrap_or_default();
    let strip: Vec<Shade> = scores.chunks(rows.fit.scores()).map(|own| shade_of_highest(own.iter().copied())).collect();
    chart.fill = (!strip.is_empty()).then(|| Rc::new(Fill::of_strip(&strip, size[1])));
    // Where the legend is cut short, the classes that are on the chart come first.
    let is_picked = |wanted: usize| {
        strip.iter().any(|shade| matches!(shade, Shade::Class { class, .. } if usize::from(*class) == wanted))
    };
    let mut names: Vec<_> = class_names(rows.fit, NAME_COLUMNS, panel).into_iter().enumerate().collect();
    names.sort_by_key(|(class, _)| !is_picked(*class));
    for (class, name) in names {
        let shades = vec![Shade::Class { class: class as u8, is_sure: true }; 2];
        chart.legend.push(Key::Shades(String::new(), shades, format!("says {name}")));
    }
    let place = |row: u32| [rows.feature(0, row), rows.target(row) + jitter(row)];
    rows.draw_classes(&mut chart, place);
    rows.draw_picked(&mut chart, place);
    chart
}

/// Any number of columns: the confusion matrix, which counts the rows of each class by the class that the model picks.
pub fn confusion(runs: &PlottedRuns, fit: Fit, panel: Panel) -> Chart {
    let fit = runs.focus.cache.quick_objective().fit().unwrap_or(fit);
    let classes = fit.classes().len();
    let mut counts = vec![vec![0usize; classes]; classes];
    for (truth, guess) in fit.targets().iter().zip(fit.guesses(runs.focus.run.parameters())) {
        counts[*truth as usize][guess as usize] += usize::from(!guess.is_nan());
    }
    let totals: Vec<usize> = counts.iter().map(|row| row.iter().sum()).collect();

    // The first class is at the top, so that the right answers run down the diagonal.
    // The labels are padded to leave room under them for the name of the other axis.
    let padded = |name: String| " ".repeat("guess".len().saturating_sub(width(&name))) + &name;
    let from_bottom = class_names(fit, NAME_COLUMNS, panel).into_iter().rev().map(padded).collect();
    let y = Scale::of_names(from_bottom, panel.plot_height());
    let room = (panel.plot_width(&y).cells() / classes).saturating_sub(1);
    let x = Scale::of_names(class_names(fit, room, panel), panel.plot_width(&y));
    let mut chart = Chart::new("Count of rows", ["guess".to_owned(), "truth".to_owned()], x, y);
    chart.legend = runs.only(|_| false).legend();
    if runs.focus.cache.is_sampled() {
        chart.note("sample");
    }

    let shade = |[across, up]: [f64; 2]| {
        let [guess, truth] = [across, 1.0 - up].map(|share| (share * classes as f64) as usize);
        let is_large = counts[truth][guess] as f64 >= LARGE_SHARE * totals[truth] as f64;
        if counts[truth][guess] == 0 { Shade::Empty } else { Shade::Count { is_right: guess == truth, is_large } }
    };
    chart.fill = Some(Rc::new(Fill::from_fn(chart.pixels(panel), shade).blocky()));
    // Where two counts would touch, the first is kept, so the mistakes go first.
    let mut pairs: Vec<[usize; 2]> = (0..classes * classes).map(|pair| [pair / classes, pair % classes]).collect();
    pairs.sort_by_key(|[truth, guess]| truth == guess);
    for [truth, guess] in pairs.into_iter().filter(|[truth, guess]| counts[*truth][*guess] > 0) {
        let place = [guess as f64, (classes - 1 - truth) as f64];
        chart.label([place], counts[truth][guess].to_string(), Role::Plain);
    }
    chart
}
