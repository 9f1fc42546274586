//! Rows as pictures, each under the model's guess: the held-out rows if there are any, and the mistakes first.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::fit_rows::class_names;
use super::tiles::{self, Tile};
use crate::descent::{Fit, Picture};
use crate::notation::{Charset, Role, count};
use crate::plot::chart::{Chart, INKS, Key, Panel, Shade};
use crate::plot::runs::PlottedRuns;
use crate::plot::scale::Extent;

/// Pictures are drawn larger only while there is room for so many.
const WANTED_PICTURES: usize = 12;
/// The most right answers, and the most mistakes, that pictures are chosen from.
const MOST_CANDIDATES: usize = 500;

pub fn chart(runs: &PlottedRuns, fit: Fit, picture: &Picture, panel: Panel) -> Chart {
    let (theta, ink_range) = (runs.focus.run.parameters(), ink_range(fit, picture));
    let fit = runs.focus.cache.quick_objective().fit().unwrap_or(fit);
    let (which, columns, guesses) = match fit.held_out().zip(fit.held_out_guesses(theta)) {
        Some((columns, guesses)) => ("held-out rows", columns, guesses),
        None => ("rows", (0..=fit.features().len()).map(|column| fit.column(column)).collect(), fit.guesses(theta)),
    };
    let truths = columns[fit.features().len()];
    let (wrong, right): (Vec<usize>, Vec<usize>) = (0..truths.len()).partition(|row| guesses[*row] != truths[*row]);

    let title = format!("{} of {} {which} wrong", count(wrong.len() as u64), count(truths.len() as u64));
    let mut chart = Chart::without_axes(title, panel);
    if runs.focus.cache.is_sampled() {
        chart.note("sample");
    }
    let blank = blank_tile(picture.side, panel);
    chart.legend = runs.only(|_| false).legend();
    if !wrong.is_empty() {
        chart.legend.extend((blank.caption.len() == 1).then(|| Key::Text("truth as guess".into())));
        chart.legend.push(Key::Text("mistakes first".into()));
    }

    let shown = choose([wrong, right], blank.capacity(panel));
    let names = class_names(fit, blank.size[0].saturating_sub("says ".len()), panel);
    let name = |class: f64| names.get(class as usize).filter(|_| !class.is_nan()).map_or("?", String::as_str);
    let tile = |row: &usize| {
        let caption = caption(name(guesses[*row]), name(truths[*row]), guesses[*row] == truths[*row], &blank);
        Tile { caption, ..blank.clone() }
    };
    tiles::draw(&mut chart, &shown.iter().map(tile).collect::<Vec<_>>(), panel, |index, at| {
        let [row, column] = tiles::entry_at(at, [picture.side; 2]);
        let feature = picture.features[row * picture.side + column];
        let ink = ink_range.share(unstandardized(fit, feature, columns[feature][shown[index]]));
        Shade::Ink((ink.clamp(0.0, 1.0) * f64::from(INKS - 1)).round() as u8)
    });
    chart
}

fn unstandardized(fit: Fit, feature: usize, value: f64) -> f64 {
    fit.features()[feature].scale.map_or(value, |scale| scale.undo(value))
}

/// From the least to the greatest value of any pixel.
fn ink_range(fit: Fit, picture: &Picture) -> Extent {
    let ends = |&feature: &usize| {
        let range = fit.ranges()[feature];
        [range.low, range.high].map(|end| unstandardized(fit, feature, end))
    };
    Extent::of(picture.features.iter().flat_map(ends))
}

/// A tile of the size to use, with two rows for its caption unless that would cost pictures.
fn blank_tile(side: usize, panel: Panel) -> Tile {
    let tile = |size: [usize; 2], rows: usize| Tile {
        caption: vec![(String::new(), Role::Plain); rows],
        ..Tile::new(size, String::new())
    };
    // Even without colour, a half block can show ink or none.
    let pixels = tiles::entry_sizes(panel.charset() == Charset::Unicode);
    let sizes: Vec<[usize; 2]> = pixels.into_iter().map(|pixel| pixel.map(|length| length * side)).collect();
    let room = [panel.columns.max(1), 2 * panel.rows.saturating_sub(2).max(1)];
    let smallest = [0, 1].map(|axis| sizes[sizes.len() - 1][axis].min(room[axis]));
    let size = sizes.into_iter().find(|size| tile(*size, 2).capacity(panel) >= WANTED_PICTURES).unwrap_or(smallest);
    let [tall, short] = [2, 1].map(|rows| tile(size, rows));
    if tall.capacity(panel) >= short.capacity(panel).min(WANTED_PICTURES) { tall } else { short }
}

fn caption(guess: &str, truth: &str, is_right: bool, tile: &Tile) -> Vec<(String, Role)> {
    match (tile.caption.len(), is_right) {
        (1, true) => vec![(format!("{guess} ✓"), Role::Good)],
        (1, false) => vec![(format!("{truth} as {guess}"), Role::Bad)],
        (_, true) => vec![(format!("says {guess}"), Role::Good), ("right".to_owned(), Role::Good)],
        (_, false) => vec![(format!("says {guess}"), Role::Bad), (format!("is {truth}"), Role::Plain)],
    }
}

/// A row for each of so many places, from the first group while it lasts. Each place ranks the rows in a fixed order of
/// its own, so a row that changes group moves few of the others. Taking them in turn would shift all that follow it.
fn choose(groups: [Vec<usize>; 2], places: usize) -> Vec<usize> {
    let mut chosen = Vec::new();
    for mut rows in groups {
        rows.truncate(MOST_CANDIDATES);
        while chosen.len() < places {
            let Some(best) = (0..rows.len()).min_by_key(|index| rank(chosen.len(), rows[*index])) else { break };
            chosen.push(rows.swap_remove(best));
        }
    }
    chosen
}

fn rank(place: usize, row: usize) -> u64 {
    let mut hasher = DefaultHasher::new();
    (place as u64, row as u64).hash(&mut hasher);
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn putting_one_mistake_right_moves_few_pictures() {
        let shown = |wrong: Vec<usize>| choose([wrong, (100..400).collect()], 30);
        let before = shown((0..20).collect());
        let moved = |mended: usize| {
            let after = shown((0..20).filter(|row| *row != mended).collect());
            before.iter().zip(after).filter(|(before, after)| *before != after).count()
        };
        // Taken in turn, the pictures after the mended one would all move: about 20 on average.
        assert!((0..20).map(moved).sum::<usize>() < 20 * 5);
    }
}
