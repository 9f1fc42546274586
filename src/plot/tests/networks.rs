//! The charts of classifiers and networks.

use super::*;
use crate::plot::ChartKind::{Accuracy, Images, Track, Units, Weights};

/// Unit 1 is a twin of unit 0, unit 2 is below 0 on every row, and unit 3 rises with z.
const RELU: &str = "data = 'rows'; define = { s = 'W @ [x, z] + b', h = 'relu(s)' }; model = 'v @ h'; \
    target = 'x > z'; loss = 'logistic'; rate = 0.3; steps = 40; \
    start = { W = [[1, -1], [1, -1], [-1, -1], [0, 1]], b = [0, 0, -1, -1], v = [0.5, 0.5, 1, 0.2] }";
const WAVE: &str = "data = 'rows'; define = { h = 'tanh(a*x + b)' }; model = 'v @ h'; target = 'y'; rate = 0.1; \
    start = { a = [2, -2], b = [-3, 3], v = [1, 1] }; batch = 10";
const THREE: &str = "data = 'rows'; model = 'W @ [x, z, 1]'; target = 'floor(x)'; loss = 'softmax'; rate = 1; \
    holdout = 'few'; start = { W = [[-4, 0, 4], [0, 0, 0], [4, 0, -8]] }";
const PIXELS: &str = "data = 'penguins'; model = 'W @ columns(bill_length_mm, body_mass_g)'; target = 'species'; \
    loss = 'softmax'; standardize = true; start = { W = 'zeros([3, 4])' }; rate = 1";
const INDEXED: &str = "data = 'rows'; model = 'u[floor(x)]*v[floor(z)]'; target = 'y'; rate = 0.1; \
    start = { u = [1, 1, 1], v = [1, 2, 3] }";
const ONE_COLUMN: &str = "data = 'rows'; model = 'w*x + b'; target = 'floor(x)'; rate = 1; \
    loss = 'logsumexp(prediction) - prediction[target]'; start = { w = [-1, 0, 1], b = [1, 0, -2] }";
pub const SMALL: [&str; 6] = [RELU, WAVE, THREE, PIXELS, INDEXED, ONE_COLUMN];

const PENGUINS: &str = "data = 'penguins'; model = 'W @ [bill_length_mm, bill_depth_mm] + b'; target = 'species'; \
    loss = 'softmax'; standardize = true; start = { W = 'zeros([3, 2])', b = 'zeros([3])' }; rate = 1; steps = 20";
const DIGITS: &str = "data = 'digits'; model = 'W @ columns(p0, p63)/16'; target = 'digit'; loss = 'softmax'; \
    holdout = { every = 5 }; start = { W = 'zeros([10, 64])' }; rate = 0.5; batch = 16; steps = 60";

fn tracking(fixture: Fixture, track: &[(&str, &str)]) -> Fixture {
    Fixture { track: track.iter().map(|(label, text)| ((*label).to_owned(), (*text).to_owned())).collect(), ..fixture }
}

/// The value of the row of a lone chart on which a marker stands.
fn height_of(fixture: &Fixture, kind: ChartKind, marker: char) -> f64 {
    let (column, row) = find(&fixture.alone(kind), marker).unwrap();
    let charts = fixture.charts(&[kind], Charset::Unicode, Colours::None);
    charts.point_at(AREA, Position::new(column as u16, row as u16)).unwrap().1[1]
}

#[test]
fn every_chart_of_a_network_in_both_character_sets() {
    let sizes = [("first", "norm(gradient.W)"), ("last", "norm(gradient.v)")];
    let fixtures: [(&str, Fixture, &[ChartKind]); 6] = [
        ("units", Fixture::of(RELU, &[]).at(10), &[Units, Weights]),
        ("unit_curves", Fixture::of(WAVE, &[]), &[Units]),
        ("penguins", Fixture::of(PENGUINS, &[]).at(20), &[Fit, Accuracy]),
        ("digits", Fixture::of(DIGITS, &[]).at(4), &[Images]),
        ("confusion", Fixture::of(PIXELS, &[]).at(5), &[Fit, Weights]),
        ("track", tracking(Fixture::of(RELU, &["rate = 2"]).at(30), &sizes), &[Track]),
    ];
    for (name, fixture, kinds) in fixtures {
        let [braille, ascii] = [Charset::Unicode, Charset::Ascii].map(|charset| fixture.text(kinds, (78, 13), charset));
        insta::assert_snapshot!(name, format!("{braille}\n{ascii}"));
    }
}

#[test]
fn accuracy_is_that_of_all_the_rows() {
    // Equal scores pick class 0, and 151 of the 1,438 digits that are descended, and 27 of the other 359, are zeros.
    let text = Fixture::of(DIGITS, &[]).alone(Accuracy);
    assert!(text.contains("10.5% training") && text.contains(" 7.5% held out") && !text.contains("sampled"), "{text}");
    assert!(Fixture::of(DIGITS, &[]).alone(Images).contains("332 of 359 held-out rows wrong"));
}

#[test]
fn a_slow_line_is_drawn_with_a_gap_and_finished_between_frames() {
    let network = "model = 'V @ relu(W @ columns(p0, p63)/16)'; start.V = 'normal(0, 0.2, [10, 10])'";
    let fixture = Fixture::of(&format!("{DIGITS}; {network}; start.W = 'normal(0, 0.2, [10, 64])'"), &[]).at(60);
    let first = fixture.buffer(Accuracy, Charset::Unicode, Colours::None);
    assert!(fixture.renderer.has_work(&[Accuracy], &fixture.scene()));
    finish(&fixture);
    let inked = |buffer: &Buffer| buffer.content.iter().filter(|cell| cell.symbol() != " ").count();
    assert!(inked(&fixture.buffer(Accuracy, Charset::Unicode, Colours::None)) > inked(&first));
    assert!(!fixture.renderer.has_work(&[Accuracy], &fixture.scene()));
}

#[test]
fn three_classes_get_three_regions_and_their_names() {
    // The scores cross at x = 1 and x = 2.
    let fixture = Fixture::of(&format!("{THREE}; data = 'few'"), &[]);
    let buffer = fixture.buffer(Fit, Charset::Unicode, Colours::Indexed);
    let charts = fixture.charts(&[Fit], Charset::Unicode, Colours::Indexed);
    let mut seen = [0; 3];
    for cell in (0..AREA.width).map(|x| Position::new(x, 2)) {
        let Some((_, [x, _])) = charts.point_at(AREA, cell).filter(|(_, [x, _])| (x - x.round()).abs() > 0.4) else {
            continue;
        };
        let class = (x as usize).min(2);
        assert_eq!(buffer[cell].bg, Color::Indexed([25, 130, 28][class]), "at {x}");
        seen[class] += 1;
    }
    assert!(seen.iter().all(|cells| *cells > 0), "{seen:?}");
    assert!(
        Fixture::of(PENGUINS, &[])
            .text(&[Fit, Cost], (78, 13), Charset::Ascii)
            .contains("o Adelie  + Chinstrap  ^ Gentoo")
    );
}

#[test]
fn the_confusion_matrix_counts_each_class_by_its_guess() {
    // Of the penguins that were measured, 151 are Adelie, 68 Chinstrap and 123 Gentoo. Equal scores pick the first.
    let text = Fixture::of(PIXELS, &[]).alone(Fit);
    for (name, count) in [("Adelie", "151"), ("Chinstrap", "68"), ("Gentoo", "123")] {
        let line = text.lines().find(|line| line.contains(&format!("{name}┤"))).unwrap();
        assert!(line.ends_with(count) && line.chars().count() < 25, "{text}");
    }
}

#[test]
fn dead_and_twin_units_are_named_unless_verdicts_are_hidden() {
    let fixture = Fixture::of(RELU, &[]).at(40);
    let text = fixture.text(&[Units], (60, 7), Charset::Ascii);
    let unit_at = |word: &str| -> Vec<usize> {
        let starts: Vec<usize> = text.lines().nth(1).unwrap().match_indices("h[").map(|(at, _)| at).collect();
        let found = text.lines().flat_map(|line| line.match_indices(word));
        found.map(|(at, _)| starts.partition_point(|start| *start <= at) - 1).collect()
    };
    assert_eq!([unit_at("twin"), unit_at("dead")], [vec![0, 1], vec![2]], "{text}");
    assert!(!text.contains("s[0]"));

    let mut charts = fixture.charts(&[Units], Charset::Ascii, Colours::None);
    charts.scene.has_verdicts = false;
    assert!(!["twin", "dead"].iter().any(|word| charts.text(60, 7).concat().contains(word)));
}

#[test]
fn each_layer_of_units_is_shown_even_if_not_all_units_fit() {
    let keys = "data = 'rows'; define = { p = 'tanh(U @ [x, z])', q = 'tanh(W @ p)' }; model = 'sum(q)'; target = 'y'; \
        start = { U = 'normal(0, 1, [40, 2])', W = 'normal(0, 1, [3, 40])' }; rate = 0.1";
    let text = Fixture::of(keys, &[]).alone(Units);
    assert!(text.contains("p[0]") && text.contains("q[2]") && text.contains(" of 43)"), "{text}");
}

#[test]
fn weights_keep_their_places_and_signs_and_say_when_they_are_thinned() {
    let keys = "function = 'sum(W^2)'; rate = 0.1; start = { W = [[1, 0, -1], [0.3, -0.3, 0]] }";
    let text = Fixture::of(keys, &[]).text(&[Weights], (40, 4), Charset::Ascii);
    assert_eq!(text, "Weights  -1 =-.+# 1\nW 2x3\n##..==\n++--..\n");
    let large = Fixture::of(&format!("{keys}; start.W = 'normal(0, 1, [200, 250])'"), &[]).alone(Weights);
    assert!(large.contains("(sample)") && large.contains("W 200×250"), "{large}");
}

#[test]
fn only_the_matrix_that_meets_the_pixels_is_drawn_as_pictures() {
    let keys = "data = 'digits'; model = 'V @ relu(W @ columns(p0, p63))'; target = 'digit'; loss = 'softmax'; \
        start = { V = 'zeros([10, 64])', W = 'zeros([64, 64])' }; rate = 0.1; batch = 8";
    let text = Fixture::of(keys, &[]).text(&[Weights], (80, 40), Charset::Ascii);
    let after = |name: &str| text.lines().find_map(|line| line.split_once(name)).unwrap().1.trim().to_owned();
    assert!(after("W 64x64").starts_with("row 1") && !after("V 10x64").starts_with("row"), "{text}");
}

#[test]
fn mistakes_come_first_and_a_picture_is_its_row() {
    let fixture = Fixture::of(&format!("{DIGITS}; holdout = {{ every = 40 }}"), &[]).at(40);
    let lines = fixture.charts(&[Images], Charset::Ascii, Colours::None).text(158, 11);
    let wrong: usize = lines[0].split(' ').next().unwrap().parse().unwrap();
    let verdicts: Vec<&str> = lines[2].split(' ').filter(|word| ["is", "right"].contains(word)).collect();
    assert!(wrong > 0 && verdicts == [vec!["is"; wrong], vec!["right"; 16 - wrong]].concat(), "{lines:#?}");

    // Only row 1,797 is held out. It is an 8 whose top line is 0, 0, 10, 14, 8, 1, 0, 0, out of 16.
    let last = Fixture::of(&format!("{DIGITS}; holdout = {{ every = 1797 }}"), &[]);
    let lines = last.charts(&[Images], Charset::Ascii, Colours::None).text(40, 11);
    assert_eq!(lines[1..4], ["says 0", "is 8", "  +#+"]);
}

#[test]
fn a_tracked_formula_has_its_value_for_each_run_whatever_its_shapes() {
    // With a rate of 0.25, each step halves v. The gradient is 2v, so its squared size starts at 16 or at 36.
    let keys = "function = 'sum(v^2)'; start = { v = 'zeros([4]) + 1' }; rate = 0.25; steps = 1";
    let fixture = tracking(Fixture::of(keys, &["start.v = 'zeros([9]) + 1'"]).at(1), &[("size", "norm(gradient.v)^2")]);
    assert!((height_of(&fixture, Track, '●') - 4.0).abs() < 2.0 && (height_of(&fixture, Track, '■') - 9.0).abs() < 2.0);
    assert!(fixture.alone(Track).trim_start().starts_with("size"));
}

#[test]
fn tracked_sizes_that_are_decades_apart_get_a_log_axis() {
    let track = [("large", "abs(x)"), ("small", "abs(x)/1e6")];
    let fixture = tracking(Fixture::of(SQUARE, &[]).at(20), &track);
    assert!(fixture.alone(Track).contains("(log)"));
    assert!((height_of(&fixture, Track, '■').log10() - (0.8f64.powi(20) / 1e6).log10()).abs() < 0.6);
}

#[test]
fn the_entries_of_a_vector_are_charted_as_numbers_are() {
    let line = "data = 'rows'; target = 'y'; rate = 0.3; steps = 60";
    let pairs = [
        ("model = 'b + w*x'; start = { b = 0, w = 0 }", "model = 'v @ [1, x]'; start = { v = [0, 0] }", Contour),
        ("model = 'b + w*x'; start = { b = 0, w = 0 }", "model = 'v @ [1, x]'; start = { v = [0, 0] }", Surface),
        ("model = 'b + w*x'; start = { b = 0, w = 0 }", "model = 'v @ [1, x]'; start = { v = [0, 0] }", Parameters),
        ("model = 'w*x'; start = { w = 0 }", "model = 'v @ [x]'; start = { v = [0] }", Curve),
    ];
    for (numbers, vector, kind) in pairs {
        let [numbers, vector] =
            [numbers, vector].map(|keys| Fixture::of(&format!("{line}; {keys}"), &[]).at(9).alone(kind));
        assert!(find(&vector, '●').is_some() && find(&vector, '●') == find(&numbers, '●'), "{numbers}{vector}");
        assert!(vector.contains("v[0]"), "{vector}");
    }
}

#[test]
fn each_model_gets_charts_that_suit_it() {
    let defaults = |keys: &str| ChartKind::defaults(run(keys).settings());
    assert_eq!(defaults(DIGITS), [Images, Accuracy, Cost, Weights]);
    assert_eq!(defaults(RELU), [Fit, Cost, Accuracy, Units, Weights]);
    assert_eq!(defaults(PIXELS), [Fit, Cost, Accuracy, Weights]);
    assert!(Fixture::of(INDEXED, &[]).alone(Fit).contains("Predicted against actual"));
    assert!(Fixture::of(ONE_COLUMN, &[]).alone(Fit).contains("Highest score"));

    let mean_and_spread = format!("{ONE_COLUMN}; target = 'y'; loss = '(prediction[0] - target)^2*exp(prediction[1])'");
    for (kind, keys, reason) in [
        (Fit, &*mean_and_spread, "one number"),
        (Accuracy, WAVE, "softmax"),
        (Weights, LINE, "a vector or a matrix"),
        (Units, THREE, "hidden layer"),
        (Images, THREE, "square"),
    ] {
        assert!(kind.suits(run(keys).settings()).unwrap_err().contains(reason), "{kind:?}");
    }
}
