//! The regions of a fill as smooth outlines, for a medium that draws shapes and not pixels.

use std::collections::BTreeMap;

use crate::plot::chart::{Fill, Point, Shade};

/// How far, in pixels, an outline may stray from the staircase of pixels that it stands for.
const TOLERANCE: f64 = 0.55;

/// A corner between pixels.
type Corner = [usize; 2];

/// Each shade with the closed outlines of its regions and of their holes, in pixels.
pub fn outlines(fill: &Fill) -> Vec<(Shade, Vec<Vec<Point>>)> {
    borders(fill).into_iter().map(|(shade, edges)| (shade, join(edges, fill.is_blocky))).collect()
}

/// For each shade, the sides of its pixels that face another shade, each running anticlockwise round its pixel.
fn borders(fill: &Fill) -> BTreeMap<Shade, BTreeMap<Corner, Vec<Corner>>> {
    let [width, height] = fill.size;
    let mut borders: BTreeMap<Shade, BTreeMap<Corner, Vec<Corner>>> = BTreeMap::new();
    for y in 0..height {
        for x in 0..width {
            let shade = fill.get([x, y]);
            let corners = [[x, y], [x + 1, y], [x + 1, y + 1], [x, y + 1], [x, y]];
            let neighbours = [[x, y.wrapping_sub(1)], [x + 1, y], [x, y + 1], [x.wrapping_sub(1), y]];
            for (side, [x, y]) in neighbours.into_iter().enumerate() {
                if x >= width || y >= height || fill.get([x, y]) != shade {
                    borders.entry(shade).or_default().entry(corners[side]).or_default().push(corners[side + 1]);
                }
            }
        }
    }
    borders
}

/// Follows edges from corner to corner until each loop closes. The middles of the edges make a smoother line
/// than their ends.
fn join(mut edges: BTreeMap<Corner, Vec<Corner>>, keeps_corners: bool) -> Vec<Vec<Point>> {
    let mut loops = Vec::new();
    for start in edges.keys().copied().collect::<Vec<_>>() {
        let (mut corner, mut points) = (start, Vec::new());
        while let Some(next) = edges.get_mut(&corner).and_then(Vec::pop) {
            let from = if keeps_corners { next } else { corner };
            points.push([0, 1].map(|axis| (from[axis] + next[axis]) as f64 / 2.0));
            corner = next;
        }
        points.extend(points.first().copied());
        loops.push(simplified(&points, if keeps_corners { 0.1 } else { TOLERANCE }));
    }
    loops.retain(|points| points.len() > 3);
    loops
}

/// The line without the points that it can do without, by Ramer, Douglas and Peucker's method.
pub fn simplified(points: &[Point], tolerance: f64) -> Vec<Point> {
    let mut kept = Vec::from_iter(points.first().copied());
    let mut stretches = Vec::from_iter((points.len() > 1).then(|| (0, points.len() - 1)));
    while let Some((first, last)) = stretches.pop() {
        let strays = (first + 1..last).map(|index| (index, distance(points[index], [points[first], points[last]])));
        match strays.max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((farthest, by)) if by > tolerance => stretches.extend([(farthest, last), (first, farthest)]),
            _ => kept.push(points[last]),
        }
    }
    kept
}

/// From a point to the nearest point of a segment.
fn distance([x, y]: Point, [from, to]: [Point; 2]) -> f64 {
    let ([x, y], [run, rise]) = ([x - from[0], y - from[1]], [to[0] - from[0], to[1] - from[1]]);
    let share = ((x * run + y * rise) / (run * run + rise * rise).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
    ((x - share * run).powi(2) + (y - share * rise).powi(2)).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_disc_keeps_its_area_in_few_points_and_leaves_a_hole() {
        let shade = |[x, y]: Point| Shade::Height(u8::from((x - 0.5).hypot(y - 0.5) > 0.4));
        let outlines = outlines(&Fill::from_fn([100, 100], shade));
        let [(_, disc), (_, around)] = &outlines[..] else { panic!("{outlines:?}") };
        let area: f64 =
            disc[0].windows(2).map(|ends| ends[0][0] * ends[1][1] - ends[1][0] * ends[0][1]).sum::<f64>() / 2.0;
        assert!((area / (std::f64::consts::PI * 1600.0) - 1.0).abs() < 0.02, "{area}");
        assert!(disc.len() == 1 && disc[0].len() < 50 && around.len() == 2);
    }
}
