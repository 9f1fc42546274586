//! The cost as a landscape over its two parameters, with each run's path on it.

use super::camera::Camera;
use super::chart::{Chart, GAP, Point, Room, Stroke};
use super::extent::Extent;
use super::ground::Ground;
use super::scene::{Actor, Cast};
use super::trace::Quantity;
use super::{contour, window};
use crate::notation::Role;

/// The points along each side of the grid, and along each wire.
const GRID: usize = 41;
const TILT: f64 = 0.45;

pub fn chart(cast: &Cast, room: Room) -> Chart {
    let cast = cast.on_same_ground();
    let (focus, objective) = (cast.focus, cast.focus.run.objective());
    let ranges = [0, 1].map(|parameter| window::range(&cast, parameter, 0.8));
    let floor = contour::squared(ranges, &cast);
    let survey = focus.study.scenery("relief", (room, floor, 0), || {
        let ground = Ground::of_cost(objective, floor, [GRID / 2; 2]);
        ground.quantiles([0.0, 0.97].into_iter()).into_iter().map(|height| [height; 2]).collect()
    });
    let costs = focus.study.tame(Quantity::Cost, 0).all.union(Extent::of(survey.into_iter().flatten()));
    // The run is first seen to go to the right and a little towards the eye, so that the slope it is on faces us.
    let [run, rise] =
        [0, 1].map(|axis| (focus.study.destination()[axis] - focus.settings().start()[axis]) / floor[axis].span());
    let camera = Camera::new([floor[0], floor[1], costs], rise.atan2(run) + 0.4, cast.scene.turn, TILT, room);

    let mut chart = Chart::unframed("cost", room);
    if Ground::is_sampled(objective, 0) {
        chart.caution("sampled");
    }
    chart.legend = cast.legend(room);
    camera.draw_box(&mut chart);
    let wires = focus.study.scenery("surface", (room, floor, cast.scene.turn), || {
        let ground = Ground::of_cost(objective, [0, 1].map(|axis| camera.extent(axis)), [GRID; 2]);
        mesh(&ground, &camera, (3 + room.rows * room.grain().min(3) / 7).min(16))
    });
    chart.path(wires, Stroke::Backdrop, Role::Faint);
    let names = focus.settings().names();
    camera.label(&mut chart, [&names[0], &names[1]], room);
    let ways: Vec<Vec<Point>> = cast.actors.iter().map(|actor| way(*actor, &camera)).collect();
    let minimum = cast.minimum().map(|exact| camera.project([exact.parameters[0], exact.parameters[1], exact.cost]));

    window::paths(&mut chart, &cast, &ways, Stroke::Bold);
    window::heads(&mut chart, &cast, &ways, minimum, room);
    chart
}

fn way(actor: Actor, camera: &Camera) -> Vec<Point> {
    window::heights(actor).map(|(theta, cost)| camera.project([theta[0], theta[1], cost])).collect()
}

/// So many wires each way, without the parts that nearer ground hides or that rise out of the box.
fn mesh(ground: &Ground, camera: &Camera, wires: usize) -> Vec<Point> {
    let height = |x: f64, y: f64| camera.extent(2).share(ground.height([x, y]));
    let eye = camera.towards_eye();
    let is_hidden = |at: [f64; 3]| {
        let ray = (2..).map(|step| [0, 1, 2].map(|axis| at[axis] + eye[axis] * f64::from(step) / GRID as f64));
        let mut over_floor =
            ray.take_while(|[x, y, z]| (0.0..=1.0).contains(x) && (0.0..=1.0).contains(y) && *z <= 1.0);
        let mut sides = over_floor.by_ref().map(|[x, y, z]| height(x, y) - z).filter(|gap| gap.abs() > 0.004);
        // The line of sight may run above the ground or below it. Only passing through hides anything.
        sides.next().is_some_and(|first| sides.any(|gap| gap * first < 0.0))
    };
    let unit = Extent::of([0.0, 1.0]);
    let mut points = Vec::new();
    for (axis, fixed) in [0, 1].into_iter().flat_map(|axis| unit.spread(wires).map(move |fixed| (axis, fixed))) {
        for along in unit.spread(2 * GRID) {
            let [x, y] = if axis == 0 { [along, fixed] } else { [fixed, along] };
            let at = [x, y, height(x, y)];
            points.push(if (-0.1..=1.0).contains(&at[2]) && !is_hidden(at) { camera.project_shares(at) } else { GAP });
        }
        points.push(GAP);
    }
    points
}
