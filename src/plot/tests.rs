use std::sync::Arc;

use indexmap::IndexMap;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::ChartKind::{Contour, Cost, Curve, Excess, Fit, Parameters, Rate, Surface};
use super::*;
use crate::data::generate;
use crate::descent::{Run, Settings, Tables};
use crate::notation::{Charset, Line, Role};

const SQUARE: &str = "function = 'x^2'; start = { x = 1 }; rate = 0.1; steps = 20";
const VALLEY: &str = "function = '(x^2 + 25*y^2)/2'; start = { x = -4, y = 1 }; rate = 0.07; steps = 40";
const LINE: &str = "data = 'rows'; model = 'b + w*x'; target = 'y'; start = { b = 0, w = 0 }; rate = 0.3; steps = 60";
const PLANE: &str = "data = 'rows'; model = 'u*x + v*z'; target = 'y + 2*z'; start = { u = 1, v = 1 }; rate = 0.01";
const WIDE: &str = "data = 'rows'; model = 'u*x + v*z + w*row'; target = 'y'; start = { u = 0, v = 0, w = 0 }";

/// Runs on one stage. Each is given as TOML with `;` for a line break, where later keys replace earlier ones.
#[derive(Default)]
struct Stage {
    runs: Vec<Run>,
    replaced: Option<Run>,
    view: IndexMap<String, [f64; 2]>,
    axis: Axis,
    hidden: bool,
    turn: i32,
    board: Board,
}

fn run(keys: &str) -> Run {
    let table = |rows, seed| {
        let columns = [("x", "uniform(0, 3)"), ("z", "uniform(0, 3)"), ("y", "3 + x + normal(0, 0.5)")];
        Arc::new(generate(rows, seed, columns).unwrap())
    };
    let many = if keys.contains("'many'") { 20_000 } else { 1 };
    let tables = [("rows", 100, 1), ("few", 6, 2), ("many", many, 3)];
    let tables: Tables = tables.map(|(name, rows, seed)| (name.to_owned(), table(rows, seed))).into();
    let keys =
        keys.split(';').map(|key| toml::from_str(key).unwrap()).reduce(|a: crate::descent::Changes, b| a.with(&b));
    Run::new(Arc::new(Settings::new(keys.unwrap(), Arc::new(tables)).unwrap()))
}

impl Stage {
    fn of(keys: &str, changes: &[&str]) -> Self {
        let others = changes.iter().map(|change| run(&format!("{keys}; {change}")));
        Self { runs: [run(keys)].into_iter().chain(others).collect(), ..Self::default() }
    }

    fn at(mut self, step: u64) -> Self {
        self.runs.iter_mut().chain(&mut self.replaced).for_each(|run| run.seek(step));
        self
    }

    fn with<T>(&mut self, work: impl FnOnce(&mut Board, &Scene) -> T) -> T {
        let labels = ["first", "second", "<b>third</b>"].into_iter().cycle();
        let scene = Scene {
            runs: self.runs.iter().zip(labels).map(|(run, label)| Shown { label, run }).collect(),
            focus: 0,
            replaced: self.replaced.as_ref().map(|run| Shown { label: "before", run }),
            view: &self.view,
            axis: self.axis,
            reveal: !self.hidden,
            turn: self.turn,
        };
        work(&mut self.board, &scene)
    }

    fn lines(&mut self, kinds: &[ChartKind], (columns, rows): (usize, usize), charset: Charset) -> Vec<Line> {
        self.with(|board, scene| board.draw(kinds, scene, columns, rows, charset))
    }

    fn text(&mut self, kinds: &[ChartKind], size: (usize, usize), charset: Charset) -> String {
        self.lines(kinds, size, charset).iter().map(|line| line.text().trim_end().to_owned() + "\n").collect()
    }

    fn alone(&mut self, kind: ChartKind) -> String {
        self.text(&[kind], (60, 14), Charset::Unicode)
    }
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
    let replaced = Stage { replaced: Some(run(SQUARE)), ..Stage::of(&format!("{SQUARE}; rate = 0.9"), &[]) };
    let by_rows = Stage { axis: Axis::Rows, ..Stage::of(&format!("{LINE}; batch = 1; rate = 0.1"), &["batch = 10"]) };
    let stages: [(&str, Stage, &[ChartKind]); 10] = [
        ("square", Stage::of(SQUARE, &[]).at(3), &[Curve, Cost, Parameters]),
        ("replaced", replaced.at(6), &[Curve, Parameters]),
        ("valley", Stage::of(VALLEY, &["method = 'momentum'; momentum = 0.6"]).at(25), &[Contour, Cost]),
        ("surface", Stage::of(&format!("{VALLEY}; method = 'double-halve'"), &[]).at(12), &[Surface, Rate]),
        ("line", Stage::of(LINE, &[]).at(8), &[Fit, Contour]),
        ("holdout", Stage::of(&format!("{LINE}; data = 'few'; holdout = 'rows'"), &[]).at(1), &[Fit, Cost]),
        ("batches", by_rows.at(6), &[Fit, Excess]),
        ("plane", Stage::of(&format!("{PLANE}; batch = 1"), &[]).at(10), &[Fit]),
        ("logistic", Stage::of(&logistic, &[]).at(40), &[Fit, Cost]),
        ("classes", Stage::of(&classes, &[]).at(20), &[Fit, Parameters]),
    ];
    for (name, mut stage, kinds) in stages {
        let [braille, ascii] = [Charset::Unicode, Charset::Ascii].map(|charset| stage.text(kinds, (78, 11), charset));
        insta::assert_snapshot!(name, format!("{braille}\n{ascii}"));
    }
}

#[test]
fn a_marker_sits_beside_the_tick_of_its_value() {
    let text = Stage::of("function = 'x^2'; start = { x = 10 }; rate = 0.25; steps = 10", &[]).at(1).alone(Parameters);
    assert_eq!(label(&text, find(&text, '●').unwrap().1), "5");
}

#[test]
fn a_cost_that_spans_decades_gets_a_marked_log_axis_with_a_place_for_zero() {
    assert!(!Stage::of(SQUARE, &[]).at(2).alone(Cost).contains("log"));
    let text = Stage::of(&format!("{SQUARE}; steps = 2000"), &[]).at(2000).alone(Cost);
    assert!(text.contains("cost (log)"));
    assert_eq!(label(&text, find(&text, '●').unwrap().1), "0");
}

#[test]
fn a_bounce_stays_a_band_in_a_long_run() {
    let text = Stage::of(&format!("{SQUARE}; rate = 1; steps = 100000"), &[]).at(100_000).alone(Parameters);
    let inked = text
        .lines()
        .filter(|line| line.chars().skip(40).take(10).all(|c| ('⠁'..='⣿').contains(&c)) && line.chars().count() > 50);
    assert!(inked.count() >= 9, "{text}");
}

#[test]
fn axes_and_scenery_hold_still_through_a_run() {
    let mut stage = Stage::of(VALLEY, &[]);
    let mut frames = Vec::new();
    for step in 0..=40 {
        stage = stage.at(step);
        let text = stage.text(&[Contour, Parameters], (78, 13), Charset::Unicode);
        frames.push(text.chars().filter(|c| c.is_ascii_digit() || "┤┬".contains(*c)).collect::<String>());
    }
    frames.dedup();
    assert_eq!(frames.len(), 1);
}

#[test]
fn a_contour_has_equal_scales_or_says_that_it_is_stretched() {
    let mut stage = Stage::of("function = 'x^2 + y^2'; start = { x = 1, y = 1 }; rate = 0.1", &[]);
    let text = stage.alone(Contour);
    let ((start_column, start_row), (column, row)) = (find(&text, '●').unwrap(), find(&text, '★').unwrap());
    assert!(!text.contains("stretched"));
    assert_eq!(start_column - column, 2 * (row - start_row));
    assert!(find(&text, '↙').is_some());
    stage.view = [("x".to_owned(), [-100.0, 100.0]), ("y".to_owned(), [-1.0, 1.0])].into();
    assert!(stage.alone(Contour).contains("(stretched)"));
    assert_eq!(stage.with(|board, scene| board.range(scene, 0)), [-100.0, 100.0]);
}

#[test]
fn the_minimum_is_not_marked_until_it_is_revealed() {
    let mut stage = Stage { hidden: true, ..Stage::of(LINE, &[]) };
    for kind in [Contour, Surface, Cost, Parameters] {
        let text = stage.alone(kind);
        assert!(!text.contains('★') && !text.contains("best"), "{text}");
    }
}

#[test]
fn a_run_that_flies_off_does_not_flatten_the_others() {
    let text = Stage::of(SQUARE, &["rate = 3"]).at(20).alone(Curve);
    assert!(text.matches('○').count() >= 2 && text.contains(['↑', '↗', '↖']), "{text}");
    let text = Stage::of(SQUARE, &["rate = 3"]).at(20).alone(Parameters);
    let ticks: Vec<f64> = text.lines().filter_map(|line| line.split_once('┤')?.0.trim().parse().ok()).collect();
    assert!(ticks.len() >= 2 && ticks.iter().all(|tick| tick.abs() < 10.0), "{text}");
}

#[test]
fn a_run_on_other_ground_stays_off_the_contour_but_shares_the_cost() {
    let mut stage = Stage::of(VALLEY, &["function = 'x^2 + y^2'"]).at(3);
    assert!(!stage.alone(Contour).contains('■'));
    assert!(find(&stage.alone(Cost), '■').is_some());
}

#[test]
fn each_of_twelve_runs_shows_its_own_letter_in_ascii() {
    let rates: Vec<String> = (2..=12).map(|run| format!("rate = 0.0{run:02}")).collect();
    let changes: Vec<&str> = rates.iter().map(String::as_str).collect();
    let mut stage = Stage::of(&format!("{SQUARE}; rate = 0.001; steps = 60"), &changes).at(60);
    let text = stage.text(&[Parameters], (78, 20), Charset::Ascii);
    let plot: String = text.lines().skip(1).take(17).collect::<String>().to_uppercase();
    for run in 0..12 {
        assert!(plot.contains(&marker(run, Charset::Ascii).text()), "{run} in {text}");
    }
}

#[test]
fn a_chart_drawn_from_a_sample_of_the_rows_says_so() {
    let keys = format!("{LINE}; loss = 'absolute'; batch = 5");
    let [mut all, mut sampled] = ["rows", "many"].map(|data| Stage::of(&format!("{keys}; data = '{data}'"), &[]).at(3));
    for (kind, caution) in [(Fit, "of 20,000 rows"), (Cost, "sampled"), (Contour, "sampled"), (Surface, "sampled")] {
        assert!(sampled.alone(kind).contains(caution) && !all.alone(kind).contains(caution), "{kind:?}");
    }
}

#[test]
fn later_charts_are_shed_on_a_phone() {
    let text = Stage::of(SQUARE, &[]).text(&[Cost, Rate], (38, 6), Charset::Unicode);
    assert!(text.contains("cost") && !text.contains("rate"));
}

#[test]
fn the_row_just_used_is_picked_out() {
    let lines = Stage::of(&format!("{LINE}; batch = 1"), &[]).at(1).lines(&[Fit], (60, 14), Charset::Unicode);
    let spans = lines[1..].iter().flat_map(|line| &line.0).filter(|span| span.role == Role::Highlight);
    assert_eq!(spans.map(|span| span.text.matches('◉').count()).sum::<usize>(), 1);
}

#[test]
fn only_views_in_three_dimensions_turn_and_they_come_full_circle() {
    for (keys, kind) in [(PLANE, Fit), (PLANE, Surface), (LINE, Fit), (LINE, Contour)] {
        let [first, next, round] = [0, 1, -24].map(|turn| Stage { turn, ..Stage::of(keys, &[]) }.alone(kind));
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
    let images = Stage::of(SQUARE, &["rate = 0.2", "rate = 0.3"]).at(5).with(|board, scene| board.svg(Cost, scene));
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
    let rates = prop::sample::select(vec!["1e-300", "0.01", "0.5", "1", "30", "1e30", "'1/(1 + t)'"]);
    (prop_oneof![function, fit], rates).prop_map(|(problem, rate)| format!("{problem}; rate = {rate}; steps = 700"))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_run_fits_any_room(
        keys in prop::collection::vec(awkward(), 1..4),
        kinds in prop::sample::subsequence(ChartKind::ALL.to_vec(), 0..=8),
        size in (prop_oneof![0..14usize, 0..170usize], prop_oneof![0..7usize, 0..40usize]),
        (step, turn, ascii, rows) in (prop_oneof![0..5u64, 0..800u64], any::<i32>(), any::<bool>(), any::<bool>()),
    ) {
        let mut runs: Vec<Run> = keys.iter().map(|keys| run(keys)).collect();
        let replaced = (runs.len() > 2).then(|| runs.remove(2));
        let axis = if rows { Axis::Rows } else { Axis::Steps };
        let mut stage = Stage { runs, replaced, turn, axis, ..Stage::default() }.at(step);
        let charset = if ascii { Charset::Ascii } else { Charset::Unicode };
        for kinds in kinds.chunks(1).chain([&kinds[..]]) {
            let lines = stage.lines(kinds, size, charset);
            prop_assert_eq!(lines.len(), size.1);
            prop_assert!(lines.iter().all(|line| line.width() <= size.0 && (!ascii || line.text().is_ascii())));
            let images = kinds.first().map_or(Vec::new(), |kind| stage.with(|board, scene| board.svg(*kind, scene)));
            for text in lines.iter().map(Line::text).chain(images) {
                prop_assert!(!["NaN", "inf", "no value"].iter().any(|word| text.contains(word)), "{}", text);
            }
        }
        let [low, high] = stage.with(|board, scene| board.range(scene, 0));
        prop_assert!(low < high && (high - low).is_finite());
    }

    #[test]
    fn going_back_gives_the_screen_that_was_there_before(keys in awkward(), step in 0..700u64, further in 1..700u64) {
        let screen = |stage: &mut Stage| stage.text(&ChartKind::ALL, (120, 24), Charset::Unicode);
        let mut stage = Stage::of(&keys, &[]).at(step + further);
        screen(&mut stage);
        prop_assert_eq!(screen(&mut stage.at(step)), screen(&mut Stage::of(&keys, &[]).at(step)));
    }
}
