//! Each parameter as a grid of coloured cells. A row that has a weight for each pixel of a picture is drawn as that
//! picture.

use super::tiles::{self, SignedScale, Tile};
use crate::descent::Parameter;
use crate::formula::Shape;
use crate::plot::chart::{Chart, Panel};
use crate::plot::kind::evident_picture;
use crate::plot::runs::PlottedRuns;

/// The other arrays are thinned out sooner than leave fewer pictures than this.
const FEWEST_PICTURES: usize = 5;

/// Some entries of θ that follow each other, as a grid.
#[derive(Clone)]
struct Grid {
    name: String,
    first: usize,
    /// Its rows and columns.
    sides: [usize; 2],
    /// The row of its parameter that it is, if it is drawn as a picture.
    picture: Option<usize>,
}

/// One way to make the grids fit.
#[derive(Clone, Copy)]
struct Sizing {
    entry: [usize; 2],
    /// The largest that a tile may be. A grid that needs more shows an even sample of its rows and columns.
    largest: [usize; 2],
    /// The most rows of one matrix that are drawn as pictures.
    pictures: usize,
}

pub fn chart(runs: &PlottedRuns, panel: Panel) -> Chart {
    let (settings, theta) = (runs.focus.settings(), runs.focus.run.parameters());
    let picture = settings.objective.fit().and_then(|fit| Some((fit, evident_picture(fit)?)));
    let side_of = |parameter: &Parameter| {
        let (fit, picture) = picture.as_ref()?;
        fit.weighs_pixels(parameter, picture).then_some(picture.side)
    };
    let all: Vec<Grid> = settings.parameters().iter().flat_map(|own| grids(own, side_of(own), panel)).collect();
    let sizing = Sizing::best(&all, panel);
    let (shown, tiles): (Vec<&Grid>, Vec<Tile>) = sizing.tiles(&all).unzip();

    // The start keeps the scale from shrinking with the weights, so that their decay shows.
    let [now, at_start] = [theta, settings.start()].map(|values| SignedScale::covering(values.iter().copied()));
    let starts_at_zero = settings.start().iter().all(|value| *value == 0.0);
    let scale = if starts_at_zero || now.end > at_start.end { now } else { at_start };

    let mut chart = Chart::without_axes("Weights", panel);
    let frames = tiles::draw(&mut chart, &tiles, panel, |index, at| {
        let [row, column] = tiles::entry_at(at, shown[index].sides);
        scale.shade(theta[shown[index].first + row * shown[index].sides[1] + column], f64::round)
    });
    let is_thinned = |(grid, tile): (&&Grid, &Tile)| tile.size != grid.size(sizing.entry);
    if frames.len() < all.len() || shown.iter().zip(&tiles).any(is_thinned) {
        chart.note("sample");
    }
    chart.legend.push(scale.key());
    chart.legend.extend(runs.only(|_| false).legend());
    chart
}

/// The parameter as one grid, or as a picture with this side for each of its rows.
fn grids(parameter: &Parameter, picture_side: Option<usize>, panel: Panel) -> Vec<Grid> {
    let (symbol, sides, first) = (panel.symbol(&parameter.name), parameter.shape.sides(), parameter.first);
    let name = match parameter.shape {
        Shape::Number => symbol.clone(),
        _ => format!("{symbol} {}", parameter.shape.to_string().replace('×', panel.charset().pick("×", "x"))),
    };
    let Some(side) = picture_side else { return vec![Grid { name, first, sides, picture: None }] };
    let picture = |row: usize| Grid {
        name: if row == 0 { name.clone() } else { format!("row {row}") },
        first: first + row * sides[1],
        sides: [side; 2],
        picture: Some(row),
    };
    (0..sides[0]).map(picture).collect()
}

impl Grid {
    fn size(&self, entry: [usize; 2]) -> [usize; 2] {
        [self.sides[1] * entry[0], self.sides[0] * entry[1]]
    }
}

impl Sizing {
    /// The largest entries at which everything fits. Failing that, pictures are left out and grids are thinned.
    fn best(grids: &[Grid], panel: Panel) -> Self {
        let fits = |sizing: &Self| tiles::fit(&sizing.tiles(grids).map(|(_, tile)| tile).collect::<Vec<_>>(), panel);
        let entries = tiles::entry_sizes(tiles::has_half_rows(panel));
        let whole = entries.iter().map(|entry| Self { entry: *entry, largest: [usize::MAX; 2], pictures: usize::MAX });

        let entry = entries[entries.len() - 1];
        let picture = grids.iter().find(|grid| grid.picture.is_some());
        let most = picture.map_or(1, |grid| Tile::new(grid.size(entry), String::new()).capacity(panel).max(1));
        let fewest = FEWEST_PICTURES.min(most.div_ceil(2));
        let room = [panel.columns, 2 * panel.rows.saturating_sub(2)];
        let thinned = (1..=10).rev().flat_map(|tenths| {
            let largest = [(room[0] * tenths / 10).max(1), (room[1] * tenths / 20 * 2).max(2)];
            (fewest..=most).rev().map(move |pictures| Self { entry, largest, pictures })
        });
        let last_resort = Self { entry, largest: [room[0].clamp(1, 8), 2], pictures: 1 };
        whole.chain(thinned).find(fits).unwrap_or(last_resort)
    }

    fn tiles(self, grids: &[Grid]) -> impl Iterator<Item = (&Grid, Tile)> {
        let tile = move |grid: &Grid| {
            let size = grid.size(self.entry);
            // A picture is kept whole for as long as a few of them could fit.
            let is_kept = grid.picture.is_some() && self.pictures > 1;
            let thinned = [0, 1].map(|axis| size[axis].min(self.largest[axis]));
            let tile = Tile::new(if is_kept { size } else { thinned }, grid.name.clone());
            Tile { starts_line: grid.picture == Some(0), ..tile }
        };
        let is_shown = move |grid: &&Grid| grid.picture.is_none_or(|row| row < self.pictures);
        grids.iter().filter(is_shown).map(move |grid| (grid, tile(grid)))
    }
}
