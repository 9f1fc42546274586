mod networks;

use std::sync::Arc;

use indexmap::IndexMap;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::Color;
use ratatui::widgets::Widget;

use super::ChartKind::{Contour, Cost, Curve, Excess, Fit, Parameters, Rate, Surface};
use super::*;
use crate::data::generate;
use crate::descent::{Run, Settings, Tables};
use crate::lesson::BuiltIn;
use crate::notation::{Charset, Colours, Theme};

const SQUARE: &str = "function = 'x^2'; start = { x = 1 }; rate = 0.1; steps = 20";
const VALLEY: &str = "function = '(x^2 + 25*y^2)/2'; start = { x = -4, y = 1 }; rate = 0.07; steps = 40";
const LINE: &str = "data = 'rows'; model = 'b + w*x'; target = 'y'; start = { b = 0, w = 0 }; rate = 0.3; steps = 60";
const PLANE: &str = "data = 'rows'; model = 'u*x + v*z'; target = 'y + 2*z'; start = { u = 1, v = 1 }; rate = 0.01";
const WIDE: &str = "data = 'rows'; model = 'u*x + v*z + w*row'; target = 'y'; start = { u = 0, v = 0, w = 0 }";

/// Some runs, and how they are shown. Each is given as TOML with `;` for a line break, where later keys replace earlier ones.
#[derive(Default)]
struct Fixture {
    runs: Vec<Run>,
    replaced: Option<Run>,
    view: IndexMap<String, [f64; 2]>,
    track: IndexMap<String, String>,
    axis: Axis,
    hidden: bool,
    turn: i32,
    overlay: Option<Overlay>,
    sweep: Option<Sweep>,
    held_ranges: Option<Vec<[f64; 2]>>,
    renderer: ChartRenderer,
}

fn run(keys: &str) -> Run {
    let table = |rows, seed| {
        let columns = [("x", "uniform(0, 3)"), ("z", "uniform(0, 3)"), ("y", "3 + x + normal(0, 0.5)")];
        Arc::new(generate(rows, seed, columns).unwrap())
    };
    let many = if keys.contains("'many'") { 20_000 } else { 1 };
    let tables = [("rows", 100, 1), ("few", 6, 2), ("many", many, 3)];
    let mut tables: Tables = tables.map(|(name, rows, seed)| (name.to_owned(), table(rows, seed))).into();
    for (name, built_in) in [("digits", BuiltIn::Digits), ("penguins", BuiltIn::Penguins)] {
        tables.extend(keys.contains(name).then(|| (name.to_owned(), Arc::new(built_in.read().unwrap()))));
    }
    let keys =
        keys.split(';').map(|key| toml::from_str(key).unwrap()).reduce(|a: crate::descent::Changes, b| a.with(&b));
    Run::new(Arc::new(Settings::new(keys.unwrap(), Arc::new(tables)).unwrap()))
}

impl Fixture {
    fn of(keys: &str, changes: &[&str]) -> Self {
        let others = changes.iter().map(|change| run(&format!("{keys}; {change}")));
        Self { runs: [run(keys)].into_iter().chain(others).collect(), ..Self::default() }
    }

    fn at(mut self, step: u64) -> Self {
        self.runs.iter_mut().chain(&mut self.replaced).for_each(|run| run.seek(step));
        self
    }

    fn scene(&self) -> Scene<'_> {
        let labels = ["first", "second", "<b>third</b>"].into_iter().cycle();
        Scene {
            runs: self.runs.iter().zip(labels).map(|(run, label)| Shown { label, run }).collect(),
            focus: 0,
            replaced: self.replaced.as_ref().map(|run| Shown { label: "before", run }),
            view: &self.view,
            held_ranges: self.held_ranges.as_deref(),
            axis: self.axis,
            overlay: self.overlay,
            sweep: self.sweep.as_ref(),
            track: &self.track,
            reveal: !self.hidden,
            has_verdicts: true,
            turn: self.turn,
        }
    }

    fn charts(&self, kinds: &[ChartKind], charset: Charset, colours: Colours) -> Charts<'_> {
        Charts {
            renderer: &self.renderer,
            kinds: kinds.into(),
            scene: self.scene(),
            charset,
            theme: Theme::new(colours),
        }
    }

    fn text(&self, kinds: &[ChartKind], (columns, rows): (u16, u16), charset: Charset) -> String {
        self.charts(kinds, charset, Colours::None).text(columns, rows).join("\n") + "\n"
    }

    fn alone(&self, kind: ChartKind) -> String {
        self.text(&[kind], (AREA.width, AREA.height), Charset::Unicode)
    }

    fn buffer(&self, kind: ChartKind, charset: Charset, colours: Colours) -> Buffer {
        let mut buffer = Buffer::empty(AREA);
        self.charts(&[kind], charset, colours).render(AREA, &mut buffer);
        buffer
    }

    /// The cell of a lone chart that shows this point.
    fn cell_at(&self, kind: ChartKind, point: [f64; 2]) -> Position {
        let charts = self.charts(&[kind], Charset::Unicode, Colours::None);
        let distance = |position: &Position| {
            charts.point_at(AREA, *position).map_or(f64::MAX, |(_, [x, y])| (x - point[0]).hypot(y - point[1]))
        };
        let nearest =
            |positions: Vec<Position>| positions.into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
        let x = nearest((0..AREA.width).map(|x| Position::new(x, 5)).collect()).unwrap().x;
        nearest((0..AREA.height).map(|y| Position::new(x, y)).collect()).unwrap()
    }
}

const AREA: Rect = Rect::new(0, 0, 60, 14);

fn brightness(colour: Color) -> u32 {
    let Color::Rgb(red, green, blue) = colour else { panic!("{colour:?}") };
    2 * u32::from(red) + 7 * u32::from(green) + u32::from(blue)
}

/// The column and row of a character, below the title.
fn find(text: &str, wanted: char) -> Option<(usize, usize)> {
    text.lines().enumerate().skip(1).find_map(|(row, line)| Some((line.chars().position(|c| c == wanted)?, row)))
}

/// The label at the left of a row.
fn label(text: &str, row: usize) -> &str {
    text.lines().nth(row).unwrap().split('┤').next().unwrap().trim()
}

#[test]
fn every_chart_in_both_character_sets() {
    let logistic = format!("{LINE}; loss = 'logistic'; target = 'y > 4.5'; rate = 2");
    let classes = format!("{PLANE}; loss = 'logistic'; target = 'x > z'; rate = 1");
    let replaced = Fixture { replaced: Some(run(SQUARE)), ..Fixture::of(&format!("{SQUARE}; rate = 0.9"), &[]) };
    let by_rows =
        Fixture { axis: Axis::Rows, ..Fixture::of(&format!("{LINE}; batch = 1; rate = 0.1"), &["batch = 10"]) };
    let fixtures: [(&str, Fixture, &[ChartKind]); 10] = [
        ("square", Fixture::of(SQUARE, &[]).at(3), &[Curve, Cost, Parameters]),
        ("replaced", replaced.at(6), &[Curve, Parameters]),
        ("valley", Fixture::of(VALLEY, &["method = 'momentum'; momentum = 0.6"]).at(25), &[Contour, Cost]),
        ("surface", Fixture::of(&format!("{VALLEY}; method = 'double-halve'"), &[]).at(12), &[Surface, Rate]),
        ("line", Fixture::of(LINE, &[]).at(8), &[Fit, Contour]),
        ("holdout", Fixture::of(&format!("{LINE}; data = 'few'; holdout = 'rows'"), &[]).at(1), &[Fit, Cost]),
        ("batches", by_rows.at(6), &[Fit, Excess]),
        ("plane", Fixture::of(&format!("{PLANE}; batch = 1"), &[]).at(10), &[Fit]),
        ("logistic", Fixture::of(&logistic, &[]).at(40), &[Fit, Cost]),
        ("classes", Fixture::of(&classes, &[]).at(20), &[Fit, Parameters]),
    ];
    for (name, fixture, kinds) in fixtures {
        let [braille, ascii] = [Charset::Unicode, Charset::Ascii].map(|charset| fixture.text(kinds, (78, 13), charset));
        insta::assert_snapshot!(name, format!("{braille}\n{ascii}"));
    }
}

#[test]
fn a_marker_sits_beside_the_tick_of_its_value() {
    let text =
        Fixture::of("function = 'x^2'; start = { x = 10 }; rate = 0.25; steps = 10", &[]).at(1).alone(Parameters);
    assert_eq!(label(&text, find(&text, '●').unwrap().1), "5");
}

#[test]
fn a_cost_that_spans_decades_gets_a_marked_log_axis_with_a_place_for_zero() {
    assert!(!Fixture::of(SQUARE, &[]).at(2).alone(Cost).contains("log"));
    let text = Fixture::of(&format!("{SQUARE}; steps = 2000"), &[]).at(2000).alone(Cost);
    assert!(text.contains("Cost by step (log)"));
    assert_eq!(label(&text, find(&text, '●').unwrap().1), "0");
}

#[test]
fn a_bounce_stays_a_band_in_a_long_run() {
    let text = Fixture::of(&format!("{SQUARE}; rate = 1; steps = 100000"), &[]).at(100_000).alone(Parameters);
    let inked = text
        .lines()
        .filter(|line| line.chars().skip(40).take(10).all(|c| ('⠁'..='⣿').contains(&c)) && line.chars().count() > 50);
    assert!(inked.count() >= 9, "{text}");
}

#[test]
fn axes_hold_still_through_a_run() {
    let mut fixture = Fixture::of(VALLEY, &[]);
    let mut frames = Vec::new();
    for step in 0..=40 {
        fixture = fixture.at(step);
        let text = fixture.text(&[Contour, Parameters], (78, 13), Charset::Unicode);
        let axes =
            text.lines().map(|line| if line.contains('└') { line } else { line.split(['│', '┤']).next().unwrap() });
        frames.push(axes.collect::<String>());
    }
    frames.dedup();
    assert_eq!(frames.len(), 1);
}

#[test]
fn a_contour_has_equal_scales_or_says_that_it_is_stretched() {
    let mut fixture = Fixture::of("function = 'x^2 + y^2'; start = { x = 1, y = 1 }; rate = 0.1", &[]);
    let text = fixture.alone(Contour);
    let ((start_column, start_row), (column, row)) = (find(&text, '●').unwrap(), find(&text, '★').unwrap());
    assert!(!text.contains("stretched"));
    assert_eq!(start_column - column, 2 * (row - start_row));
    assert!(find(&text, '↙').is_some());
    fixture.view = [("x".to_owned(), [-100.0, 100.0]), ("y".to_owned(), [-1.0, 1.0])].into();
    assert!(fixture.alone(Contour).contains("stretched"));
    assert_eq!(fixture.renderer.ranges(&fixture.scene())[0], [-100.0, 100.0]);
}

#[test]
fn the_minimum_is_not_marked_until_it_is_revealed() {
    let fixture = Fixture { hidden: true, ..Fixture::of(LINE, &[]) };
    for kind in [Contour, Surface, Cost, Parameters] {
        let text = fixture.alone(kind);
        assert!(!text.contains('★') && !text.contains("best"), "{text}");
    }
}

#[test]
fn a_run_that_diverges_does_not_flatten_the_others() {
    let text = Fixture::of(SQUARE, &["rate = 3"]).at(20).alone(Curve);
    assert!(text.matches('○').count() >= 2 && text.contains(['↑', '↗', '↖']), "{text}");
    let text = Fixture::of(SQUARE, &["rate = 3"]).at(20).alone(Parameters);
    let ticks: Vec<f64> = text.lines().filter_map(|line| line.split_once('┤')?.0.trim().parse().ok()).collect();
    assert!(ticks.len() >= 2 && ticks.iter().all(|tick| tick.abs() < 10.0), "{text}");
}

#[test]
fn a_run_on_another_cost_stays_off_the_contour_but_shares_the_cost() {
    let fixture = Fixture::of(VALLEY, &["function = 'x^2 + y^2'"]).at(3);
    assert!(!fixture.alone(Contour).contains('■'));
    assert!(find(&fixture.alone(Cost), '■').is_some());
}

#[test]
fn each_of_twelve_runs_shows_its_own_letter_in_ascii() {
    let rates: Vec<String> = (2..=12).map(|run| format!("rate = 0.0{run:02}")).collect();
    let changes: Vec<&str> = rates.iter().map(String::as_str).collect();
    let fixture = Fixture::of(&format!("{SQUARE}; rate = 0.001; steps = 60"), &changes).at(60);
    let text = fixture.text(&[Parameters], (78, 20), Charset::Ascii);
    let plot: String = text.lines().skip(1).take(17).collect::<String>().to_uppercase();
    for run in 0..12 {
        assert!(plot.contains(&marker(run, Charset::Ascii).text()), "{run} in {text}");
    }
}

#[test]
fn a_chart_drawn_from_a_sample_of_the_rows_says_so() {
    let keys = format!("{LINE}; loss = 'absolute'; batch = 5");
    let [all, sampled] = ["rows", "many"].map(|data| Fixture::of(&format!("{keys}; data = '{data}'"), &[]).at(3));
    for (kind, caution) in [(Fit, "of 20,000 rows"), (Cost, "sampled"), (Contour, "sampled"), (Surface, "sampled")] {
        assert!(sampled.alone(kind).contains(caution) && !all.alone(kind).contains(caution), "{kind:?}");
    }
}

#[test]
fn later_charts_are_shed_on_a_phone() {
    let text = Fixture::of(SQUARE, &[]).text(&[Cost, Rate], (38, 8), Charset::Unicode);
    assert!(text.contains("Cost") && !text.contains("Rate"));
}

#[test]
fn the_row_just_used_is_picked_out() {
    let text = Fixture::of(&format!("{LINE}; batch = 1"), &[]).at(1).alone(Fit);
    assert_eq!(text.lines().skip(1).map(|line| line.matches('◉').count()).sum::<usize>(), 1);
}

#[test]
fn terrain_is_darkest_at_the_minimum_and_covers_the_map_in_both_character_sets() {
    let fixture = Fixture::of("function = '(x - 1)^2 + y^2'; start = { x = 4, y = 3 }; rate = 0.1", &[]);
    let [low, middling, high] = [[1.0, 0.0], [3.0, 0.0], [-2.0, 3.0]].map(|point| fixture.cell_at(Contour, point));
    for charset in [Charset::Unicode, Charset::Ascii] {
        let buffer = fixture.buffer(Contour, charset, Colours::Rgb);
        assert!([low, middling, high].map(|cell| brightness(buffer[cell].bg)).is_sorted_by(|a, b| a < b));
        assert!(Rect::new(5, 1, 55, 12).positions().all(|cell| buffer[cell].bg != Color::Reset));
    }
}

#[test]
fn each_tier_uses_only_the_colours_that_it_has() {
    let tier = |colour: Color| match colour {
        Color::Reset => Colours::None,
        Color::Indexed(_) => Colours::Indexed,
        Color::Rgb(..) => Colours::Rgb,
        _ => Colours::Sixteen,
    };
    let fixture = Fixture::of(PLANE, &["rate = 0.02", "rate = 0.03"]).at(5);
    for colours in [Colours::None, Colours::Sixteen, Colours::Indexed, Colours::Rgb] {
        for kind in [Contour, Surface, Fit] {
            let buffer = fixture.buffer(kind, Charset::Unicode, colours);
            assert_eq!(buffer.content.iter().map(|cell| tier(cell.fg).max(tier(cell.bg))).max(), Some(colours));
        }
    }
}

#[test]
fn a_map_with_no_colour_says_which_way_is_down() {
    let [bowl, dome] = ["x^2 + y^2", "-x^2 - y^2"].map(|function| Fixture {
        view: [("x".to_owned(), [-2.0, 2.0]), ("y".to_owned(), [-1.0, 1.0])].into(),
        hidden: true,
        ..Fixture::of(&format!("function = '{function}'; start = {{ x = 1.5, y = 0.5 }}; rate = 0.1"), &[])
    });
    let middle = bowl.cell_at(Contour, [0.0, 0.0]);
    let shown =
        |fixture: &Fixture, charset| fixture.buffer(Contour, charset, Colours::None)[middle].symbol().to_owned();
    assert_eq!([shown(&bowl, Charset::Unicode), shown(&dome, Charset::Unicode)], ["░", " "]);
    assert_eq!([shown(&bowl, Charset::Ascii), shown(&dome, Charset::Ascii)], [" ", "+"]);
}

#[test]
fn a_cell_maps_back_to_its_point_and_held_ranges_keep_it_there() {
    let fixture = Fixture::of(VALLEY, &[]);
    let (column, row) = find(&fixture.alone(Contour), '●').unwrap();
    let start = Position::new(column as u16, row as u16);
    let point =
        |fixture: &Fixture, cell| fixture.charts(&[Contour], Charset::Unicode, Colours::None).point_at(AREA, cell);
    let (kind, [x, y]) = point(&fixture, start).unwrap();
    assert!(kind == Contour && (x + 4.0).abs() < 0.07 && (y - 1.0).abs() < 0.13, "{x} {y}");
    assert_eq!(point(&fixture, Position::new(1, 5)), None);

    let held_ranges = Some(fixture.renderer.ranges(&fixture.scene()));
    let moved = Fixture { held_ranges, ..Fixture::of(&format!("{VALLEY}; start.x = -1"), &[]) };
    assert_eq!(point(&moved, start), point(&fixture, start));
}

#[test]
fn regions_take_the_colour_of_the_class_that_the_model_picks() {
    let keys = format!("{PLANE}; loss = 'logistic'; target = 'x > z'; start = {{ u = 3, v = -3 }}");
    let fixture = Fixture::of(&keys, &[]);
    let buffer = fixture.buffer(Fit, Charset::Unicode, Colours::Rgb);
    let is_warm = |point| matches!(buffer[fixture.cell_at(Fit, point)].bg, Color::Rgb(red, _, blue) if red > blue);
    assert!(is_warm([2.5, 0.5]) && is_warm([1.8, 1.2]) && !is_warm([1.2, 1.8]) && !is_warm([0.5, 2.5]));
}

#[test]
fn runs_that_end_together_all_keep_their_markers() {
    let fixture = Fixture::of(&format!("{VALLEY}; steps = 900"), &["rate = 0.06", "rate = 0.05"]).at(900);
    for kind in [Contour, Parameters] {
        assert!(['●', '■', '▲'].iter().all(|marker| find(&fixture.alone(kind), *marker).is_some()), "{kind:?}");
    }
}

#[test]
fn a_marker_is_on_the_row_nearest_to_its_value() {
    let mut fixture = Fixture::of("function = 'x^2'; start = { x = 10 }; rate = 0.03; steps = 30", &[]);
    for step in 0..=30 {
        fixture = fixture.at(step);
        let (column, row) = find(&fixture.alone(Parameters), '●').unwrap();
        let charts = fixture.charts(&[Parameters], Charset::Unicode, Colours::None);
        let error = |row: usize| {
            let point = charts.point_at(AREA, Position::new(column as u16, row as u16));
            point.map_or(f64::MAX, |(_, [_, y])| (y - 10.0 * 0.94f64.powi(step as i32)).abs())
        };
        assert!(error(row) <= error(row - 1).min(error(row + 1)), "step {step}");
    }
}

#[test]
fn timelines_are_shed_or_set_side_by_side_rather_than_squashed() {
    for size in [(78, 13), (78, 15), (78, 16), (50, 20), (158, 30)] {
        let text = Fixture::of(VALLEY, &[]).text(&[Cost, Parameters, Rate], size, Charset::Unicode);
        let rows: Vec<Vec<char>> = text.lines().map(|line| line.chars().collect()).collect();
        for (row, column) in (0..rows.len()).flat_map(|row| (0..rows[row].len()).map(move |column| (row, column))) {
            let is_axis = |above: &Vec<char>| matches!(above.get(column), Some('│' | '┤'));
            assert!(rows[row][column] != '└' || (row > 6 && rows[row - 6..row].iter().all(is_axis)), "{text}");
        }
    }
}

#[test]
fn the_noise_of_a_batched_run_fills_the_chart_and_a_rise_is_named() {
    let mut fixture = Fixture::of(&format!("{LINE}; batch = 1; rate = 0.05; steps = 100; start.b = -3"), &[]).at(60);
    assert!(fixture.alone(Cost).contains("(zoom)"), "{}", fixture.alone(Cost));
    for step in 61..=100 {
        let before = fixture.runs[0].cost();
        fixture = fixture.at(step);
        assert_eq!(fixture.alone(Cost).contains("rose"), fixture.runs[0].cost() > 1.001 * before, "step {step}");
    }
}

#[test]
fn a_model_that_swings_past_its_rows_stays_on_the_chart() {
    let keys = "data = 'few'; model = 'a + b*sin(9*x)'; target = 'y'; start = { a = 4.5, b = 4 }; rate = 1e-9";
    let fixture = Fixture::of(keys, &[]);
    let charts = fixture.charts(&[Fit], Charset::Unicode, Colours::None);
    let [top, bottom] = [1, 12].map(|row| charts.point_at(AREA, Position::new(30, row)).unwrap().1[1]);
    assert!(top > 8.2 && bottom < 0.8, "{bottom} to {top}");
}

#[test]
fn a_nudge_closes_on_the_slope_as_it_shrinks() {
    let title = |turn| Fixture { overlay: Some(Overlay::Nudge), turn, ..Fixture::of(SQUARE, &[]) }.alone(Curve);
    assert!(title(0).contains("Nudge by 0.5") && title(0).contains("rise/run 2.5"), "{}", title(0));
    assert!(title(-5).contains("Nudge by 0.01") && title(-5).contains("rise/run 2.01"));
}

#[test]
fn a_chord_shows_whether_the_curve_is_convex_and_a_parabola_its_curvature() {
    let chart = |function: &str, overlay| {
        let fixture = Fixture::of(&format!("{SQUARE}; function = '{function}'"), &[]);
        Fixture { overlay: Some(overlay), view: [("x".to_owned(), [-1.6, 1.6])].into(), ..fixture }.alone(Curve)
    };
    assert!(chart("x^4 - 2*x^2", Overlay::Chord).contains("dips under"));
    assert!(["x^4", "2*x"].iter().all(|function| chart(function, Overlay::Chord).contains("never under")));
    assert!(chart("x^4", Overlay::Curvature).contains("curvature 12"));
}

/// The runs with a sweep over these ranges, before any of its trials.
fn sweeping(keys: &str, ranges: &[(&str, [f64; 2])]) -> Fixture {
    let fixture = Fixture::of(keys, &[]);
    let ranges: Vec<_> = ranges.iter().map(|(name, range)| ((*name).to_owned(), *range)).collect();
    Fixture { sweep: Some(Sweep::new(&ranges, fixture.runs[0].settings()).unwrap()), ..fixture }
}

/// Finishes the sweep, and returns the slices of work that this took.
fn finish(fixture: &Fixture) -> usize {
    let has_work = |_: &usize| fixture.renderer.has_work(&[ChartKind::Sweep], &fixture.scene());
    (0..).take_while(has_work).map(|_| fixture.renderer.work(&fixture.scene())).count()
}

#[test]
fn a_sweep_finds_the_rate_that_lands_at_once_and_the_rates_that_climb() {
    // On 2x², a rate of 1/4 lands on the minimum, and any above 1/2 climbs.
    let fixture = sweeping("function = '2*x^2'; start = { x = 1 }; rate = 0.1; steps = 3", &[("rate", [0.0, 1.0])]);
    let first_frame = fixture.buffer(ChartKind::Sweep, Charset::Ascii, Colours::None);
    assert!(first_frame.content.iter().map(|cell| cell.symbol()).collect::<String>().contains("working"));
    finish(&fixture);
    assert!(fixture.alone(ChartKind::Sweep).contains("best 0.25"));
    let buffer = fixture.buffer(ChartKind::Sweep, Charset::Ascii, Colours::None);
    let climbs = |rate| buffer[(fixture.cell_at(ChartKind::Sweep, [rate, 0.0]).x, 6)].symbol() == "x";
    assert_eq!([0.1, 0.47, 0.53, 0.97].map(climbs), [false, false, true, true]);
}

#[test]
fn a_map_of_rate_against_momentum_climbs_past_the_known_limit() {
    // Momentum is stable while rate × curvature < 2 + 2β (Goh, "Why Momentum Really Works", 2017).
    let keys = format!("{VALLEY}; method = 'momentum'; momentum = 0.5; steps = 60");
    let fixture = sweeping(&keys, &[("rate", [0.0, 0.2]), ("momentum", [0.0, 0.8])]);
    finish(&fixture);
    let buffer = fixture.buffer(ChartKind::Sweep, Charset::Unicode, Colours::Indexed);
    for momentum in [0.1, 0.4, 0.7] {
        let cell = |margin: f64| fixture.cell_at(ChartKind::Sweep, [(2.0 + 2.0 * momentum) / 25.0 + margin, momentum]);
        assert_eq!([-0.012, 0.012].map(|margin| buffer[cell(margin)].bg == Color::Indexed(52)), [false, true]);
    }
    assert_eq!(buffer[fixture.cell_at(ChartKind::Sweep, [0.07, 0.5])].symbol(), "●");
}

#[test]
fn a_sweep_starts_again_only_when_a_setting_that_it_does_not_vary_changes() {
    let keys = "function = 'k*x^2'; constants = { k = 1 }; start = { x = 1 }; rate = 0.1; steps = 5";
    let mut fixture = sweeping(keys, &[("k", [0.1, 10.0])]);
    assert!(finish(&fixture) > 0 && fixture.alone(ChartKind::Sweep).contains("best 5"));
    for (change, starts_again) in [("constants.k = 2", false), ("rate = 0.2", true), ("rate = 0.1", false)] {
        fixture.runs[0] = run(&format!("{keys}; {change}"));
        assert_eq!(finish(&fixture) > 0, starts_again, "{change}");
    }
}

#[test]
fn a_sweep_of_whole_numbers_rounds_and_one_that_would_take_too_long_says_so() {
    let batches = sweeping(&format!("{LINE}; batch = 5; steps = 10"), &[("batch", [1.0, 100.0])]);
    assert!(finish(&batches) > 0 && batches.alone(ChartKind::Sweep).contains('★'));
    let endless = sweeping(&format!("{SQUARE}; steps = 1000000000"), &[("rate", [0.01, 1.0])]);
    assert!(finish(&endless) == 0 && endless.alone(ChartKind::Sweep).contains("too many steps"));
}

#[test]
fn only_views_in_three_dimensions_turn_and_they_come_full_circle() {
    for (keys, kind) in [(PLANE, Fit), (PLANE, Surface), (LINE, Fit), (LINE, Contour)] {
        let [first, next, round] = [0, 1, -24].map(|turn| Fixture { turn, ..Fixture::of(keys, &[]) }.alone(kind));
        assert_eq!(first != next, kind.turns(run(keys).settings()));
        assert_eq!(first, round);
    }
}

#[test]
fn a_chart_that_does_not_suit_says_why() {
    assert_eq!(Contour.suits(run(SQUARE).settings()).unwrap_err(), "it needs exactly 2 parameters, not 1");
    assert!(
        Excess.suits(run(&format!("{SQUARE}; function = 'x^4'")).settings()).unwrap_err().contains("not quadratic")
    );
    assert_eq!(ChartKind::defaults(run(SQUARE).settings()), [Curve, Cost, Parameters]);
}

#[test]
fn labels_stay_text_in_svg() {
    let fixture = Fixture::of(SQUARE, &["rate = 0.2", "rate = 0.3"]).at(5);
    let images = fixture.renderer.svg(Cost, &fixture.scene());
    assert!(images[0].contains("&lt;b&gt;third&lt;/b&gt;") && !images[0].contains("<b>"));
}

/// Problems that are flat, huge, tiny, diverging or in places undefined, and one of each kind of fit.
fn awkward() -> impl Strategy<Value = String> {
    let functions = [
        "0*x",
        "x",
        "x^2",
        "1e200*x^2",
        "1e-300*x^2",
        "-exp(x/1e90)",
        "x^3",
        "ln(abs(x) + 1e-9)",
        "sqrt(x + 2e99) + 1/(x - 3)",
    ];
    let starts = ["0", "1", "-1e-310", "1e-8", "-1000000.5", "1e40"];
    let seconds = [("", "seed = 0"), ("+ y^2", "start.y = 1"), ("+ 0*y", "start.y = 0; bounds.y = [0, 0]")];
    let function = (
        prop::sample::select(functions.to_vec()),
        prop::sample::select(starts.to_vec()),
        prop::sample::select(seconds.to_vec()),
    )
        .prop_map(|(function, start, (term, keys))| {
            format!("start.x = {start}; function = '{function} {term}'; {keys}")
        });
    let constant = "data = 'few'; model = 'm'; target = '1'; start = { m = 1 }";
    let extras = [
        "seed = 0",
        "batch = 7",
        "holdout = 'few'",
        "standardize = true",
        "loss = 'logistic'; target = 'y > 4'",
        "target = '0'",
    ];
    let fit = (prop::sample::select(vec![LINE, PLANE, WIDE, constant]), prop::sample::select(extras.to_vec()))
        .prop_map(|(fit, extra)| format!("{fit}; {extra}"));
    let network = prop::sample::select(networks::SMALL.to_vec()).prop_map(str::to_owned);
    let rates = prop::sample::select(vec!["1e-300", "0.01", "0.5", "1", "30", "1e30", "'1/(1 + t)'"]);
    (prop_oneof![function, fit, network], rates)
        .prop_map(|(problem, rate)| format!("{problem}; rate = {rate}; steps = 700"))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_run_fits_any_area(
        keys in prop::collection::vec(awkward(), 1..4),
        kinds in prop::sample::subsequence(ChartKind::ALL.to_vec(), 0..=12),
        size in (prop_oneof![0..14u16, 0..170u16], prop_oneof![0..7u16, 0..40u16]),
        (step, turn, ascii, rows) in (prop_oneof![0..5u64, 0..800u64], any::<i32>(), any::<bool>(), any::<bool>()),
        colours in prop::sample::select(vec![Colours::None, Colours::Indexed]),
        overlay in prop::option::of(prop::sample::select(vec![Overlay::Nudge, Overlay::Curvature, Overlay::Chord])),
    ) {
        let mut runs: Vec<Run> = keys.iter().map(|keys| run(keys)).collect();
        let replaced = (runs.len() > 2).then(|| runs.remove(2));
        let axis = if rows { Axis::Rows } else { Axis::Steps };
        let track = [("size", "norm(g)"), ("none", "ln(-1 - step)")].map(|(label, text)| (label.into(), text.into())).into();
        let fixture = Fixture { runs, replaced, turn, axis, overlay, track, ..Fixture::default() }.at(step);
        let charset = if ascii { Charset::Ascii } else { Charset::Unicode };
        for kinds in kinds.chunks(1).chain([&kinds[..]]) {
            let area = Rect::new(2, 1, size.0, size.1);
            let mut buffer = Buffer::empty(Rect::new(0, 0, size.0 + 4, size.1 + 2));
            fixture.charts(kinds, charset, colours).render(area, &mut buffer);
            let mut outside = buffer.area.positions().filter(|cell| !area.contains(*cell));
            prop_assert!(outside.all(|cell| buffer[cell] == ratatui::buffer::Cell::EMPTY));
            let text: String = buffer.content.iter().map(|cell| cell.symbol()).collect();
            prop_assert!(!ascii || text.is_ascii());
            let images = kinds.first().map_or(Vec::new(), |kind| fixture.renderer.svg(*kind, &fixture.scene()));
            for text in images.into_iter().chain([text]) {
                prop_assert!(!["NaN", "inf", "no value"].iter().any(|word| text.contains(word)), "{}", text);
            }
        }
        for [low, high] in fixture.renderer.ranges(&fixture.scene()) {
            prop_assert!(low < high && (high - low).is_finite());
        }
    }

    #[test]
    fn going_back_gives_the_screen_that_was_there_before(keys in awkward(), step in 0..700u64, further in 1..700u64) {
        let screen = |fixture: &Fixture| fixture.text(&ChartKind::ALL, (120, 24), Charset::Unicode);
        let fixture = Fixture::of(&keys, &[]).at(step + further);
        screen(&fixture);
        prop_assert_eq!(screen(&fixture.at(step)), screen(&Fixture::of(&keys, &[]).at(step)));
    }
}
