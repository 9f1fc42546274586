//! The cost as a solid, lit landscape over its two parameters, with each run's path on it.

use std::f64::consts::FRAC_PI_2;
use std::rc::Rc;

use super::parameter_space::{self as space, states_with_costs};
use crate::notation::{Charset, Role};
use crate::plot::chart::{BANDS, Chart, Fill, GAP, LIGHTS, Panel, Point, Shade, Stroke};
use crate::plot::geometry::{Bands, Camera, HeightGrid, is_cost_sampled, outlines};
use crate::plot::runs::{PlottedRun, PlottedRuns, Quantity};
use crate::plot::scale::Extent;

/// The points along each side of the grid of heights.
const GRID: usize = 96;
/// The floor is deeper in the picture than the box is high, so that the rim of a bowl does not hide its bottom.
const FLOOR_SHARE: f64 = 0.62;
/// The angle between the first view and one square to a side.
const SKEW: f64 = 0.4;

struct Landscape {
    camera: Camera,
    fill: Rc<Fill>,
    /// The outline and some level lines, for a fill that has no colour.
    lines: Vec<Point>,
}

pub fn chart(runs: &PlottedRuns, panel: Panel) -> Chart {
    let runs = runs.with_same_cost();
    let (focus, turn) = (runs.focus, runs.scene.turn);
    let mut chart = Chart::without_axes("The cost in 3-D", panel);
    if is_cost_sampled(focus.run.objective()) {
        chart.note("sampled");
    }
    chart.legend = runs.legend();

    let floor = space::ranges(&runs, 0.8);
    let landscape =
        focus.cache.backgrounds.get((panel, floor, turn), || Landscape::new(&chart, focus, floor, turn, panel));
    let camera = &landscape.camera;
    chart.fill = Some(landscape.fill.clone());
    chart.path(landscape.lines.iter().copied(), Stroke::Backdrop, Role::Faint);
    camera.draw_axes(&mut chart, [0, 1].map(|axis| panel.symbol(&focus.settings().names()[axis])), panel);
    let project = |(theta, cost): (&[f64], f64)| camera.project([theta[0], theta[1], cost]);
    let paths: Vec<Vec<Point>> = runs.all.iter().map(|run| states_with_costs(*run).map(project).collect()).collect();
    space::draw_paths(&mut chart, &runs, &paths, panel);
    space::draw_markers(
        &mut chart,
        &runs,
        &paths,
        runs.minimum().map(|exact| project((&exact.parameters, exact.cost))),
    );
    chart
}

impl Landscape {
    fn new(chart: &Chart, focus: PlottedRun, floor: [Extent; 2], turn: i32, panel: Panel) -> Self {
        let grid = HeightGrid::of_cost(focus.run.objective(), floor, [GRID; 2]);
        // The highest corners are cut off, so that a steep wall does not flatten the rest.
        let costs = Extent::of(grid.quantiles([0.0, 0.98])).union(focus.cache.previewed(Quantity::Cost, 0..=0).all);
        let camera = Camera::new([floor[0], floor[1], costs], best_heading(&grid), turn, FLOOR_SHARE, panel);
        let bands = Bands::of(&grid);
        let height = |at: Point| camera.extents[2].share(grid.height(at)).clamp(0.0, 1.0);
        let shade = |at: Point| Shade::Lit { band: bands.band(grid.height(at)), light: light(&camera, height, at) };
        let mut fill = Fill::empty(chart.pixels(panel));
        camera.paint(&mut fill, panel.pixels_per_cell(), true, height, shade);
        let has_lines = !panel.fills() && panel.charset() == Charset::Unicode;
        Self { camera, lines: if has_lines { lines(&fill, panel) } else { Vec::new() }, fill: Rc::new(fill) }
    }
}

/// The outlines of the whole landscape and of its low and middling ground, as they are seen.
fn lines(fill: &Fill, panel: Panel) -> Vec<Point> {
    let [across, up] = panel.pixels_per_cell().map(|pixels| pixels as f64);
    let mut lines = Vec::new();
    for highest in [1, 3, BANDS] {
        let below = fill.map(|shade| match shade {
            Shade::Lit { band, .. } if band <= highest => Shade::Floor,
            _ => Shade::Empty,
        });
        for points in outlines(&below).into_iter().filter(|(shade, _)| *shade != Shade::Empty).flat_map(|(_, all)| all)
        {
            lines.extend(points.into_iter().map(|[x, y]| [x / across, y / up]).chain([GAP]));
        }
    }
    lines
}

/// The heading that puts the eye at the side that hides least: the one whose top is lowest.
fn best_heading(grid: &HeightGrid) -> f64 {
    let sides: [fn(f64) -> Point; 4] = [|t| [t, 0.0], |t| [1.0, t], |t| [t, 1.0], |t| [0.0, t]];
    let top = |side: &usize| Extent::of([0.1, 0.3, 0.5, 0.7, 0.9].map(|along| grid.height(sides[*side](along)))).high;
    (0..4).min_by(|a, b| top(a).total_cmp(&top(b))).unwrap_or(0) as f64 * FRAC_PI_2 + SKEW
}

/// How brightly the ground is lit by a lamp above the viewer's left shoulder.
fn light(camera: &Camera, height: impl Fn(Point) -> f64, [x, y]: Point) -> u8 {
    const STEP: f64 = 0.02;
    let slope = |[dx, dy]: Point| {
        let [ahead, behind] = [STEP, -STEP].map(|step| height([x + step * dx, y + step * dy]));
        0.6 * (ahead - behind) / (2.0 * STEP)
    };
    let (rightward, away) = (slope(camera.right), slope(camera.away));
    let facing = (0.7 * rightward + 0.25 * away + 0.67) / (1.0 + rightward * rightward + away * away).sqrt();
    ((facing.max(0.0) * f64::from(LIGHTS)) as u8).min(LIGHTS - 1)
}
