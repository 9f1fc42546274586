//! Draws the README's picture: a real screen of the course, as SVG. Run it with `cargo run --example screenshot`.

use std::error::Error;

use downhill::lesson::Course;
use downhill::notation::{Charset, Colours, Theme};
use downhill::notebook::{Key, Notebook, Position, Setup};
use downhill::progress::{LessonRecord, Place};
use ratatui::backend::TestBackend;
use ratatui::buffer::{Buffer, Cell};
use ratatui::style::{Color, Modifier};

const PICTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/screen.svg");
/// The lesson's index, the cell's id, and the keys that are pressed there.
const SCENE: (usize, &str, &str) = (1, "hundred-rows", "12 ");
const COLUMNS: u16 = 80;
const ROWS: u16 = 24;
/// A cell's size in pixels.
const WIDTH: u16 = 10;
const HEIGHT: u16 = 20;
const PAPER: &str = "#16181d";
const INK: &str = "#d8dae0";
/// The column and row of the dot for each bit of a Braille character.
const DOTS: [(u16, u16); 8] = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)];

fn main() -> Result<(), Box<dyn Error>> {
    let (index, id, keys) = SCENE;
    let course = Course::find(None).map_err(|fault| fault.sentence())?;
    let lesson = course.open(index).map_err(|faults| faults[0].sentence())?;
    let place = Place { key: id.to_owned(), index: lesson.outline.position(id).ok_or("the lesson has no such cell")? };
    let position =
        Position { index, lessons: course.all().len(), next: Some(course.title(index + 1).to_owned()), practice: None };
    let setup = Setup { columns: COLUMNS.into(), rows: ROWS.into(), charset: Charset::Unicode, kiosk: false, seed: 0 };
    let mut notebook =
        Notebook::new(lesson, position, LessonRecord { place: Some(place), ..Default::default() }, setup);
    for key in keys.chars() {
        notebook.key(Key::Char(key));
        while notebook.is_busy() {
            notebook.work();
        }
    }
    let mut terminal = ratatui::Terminal::new(TestBackend::new(COLUMNS, ROWS))?;
    let frame = terminal.draw(|frame| notebook.render(frame, Theme::new(Colours::Rgb)))?;
    Ok(std::fs::write(PICTURE, svg(frame.buffer))?)
}

fn svg(buffer: &Buffer) -> String {
    let (mut grounds, mut marks) = (String::new(), String::new());
    for (y, row) in (0..).step_by(HEIGHT.into()).zip(buffer.content.chunks(COLUMNS.into())) {
        let mut x = 0;
        for run in row.chunk_by(|a, b| ground(a) == ground(b)) {
            let width = WIDTH * run.len() as u16;
            // Each strip reaches under the next, so that no seam shows when the picture is scaled.
            for (top, fill) in [y, y + HEIGHT / 2].into_iter().zip(ground(&run[0])).filter(|(_, fill)| fill != PAPER) {
                grounds += &format!(r#"<path d="M{x} {top}h{width}v{}h-{width}" fill="{fill}"/>"#, HEIGHT / 2 + 1);
            }
            x += width;
        }
        marks.extend((0..).step_by(WIDTH.into()).zip(row).map(|(x, cell)| mark(cell, x, y)));
        marks.push('\n');
    }
    let (width, height) = (COLUMNS * WIDTH + 20, ROWS * HEIGHT + 20);
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="-10 -10 {width} {height}">
<rect x="-10" y="-10" width="{width}" height="{height}" rx="8" fill="{PAPER}"/>
<g shape-rendering="crispEdges">{grounds}</g>
<g font-family="DejaVu Sans Mono,Menlo,Consolas,monospace" font-size="16.5" text-anchor="middle" fill="{INK}">
{marks}</g></svg>
"#
    )
}

/// The colours of the cell's upper and lower halves.
fn ground(cell: &Cell) -> [String; 2] {
    let (ink, paper) = (colour(cell.fg, INK), colour(cell.bg, PAPER));
    match cell.symbol() {
        "▀" => [ink, paper],
        "▄" => [paper, ink],
        _ => [paper.clone(), paper],
    }
}

/// The cell's character. Fonts leave gaps in Braille and in lines, so those are drawn as shapes.
fn mark(cell: &Cell, x: u16, y: u16) -> String {
    let mut ink = colour(cell.fg, INK);
    if cell.modifier.contains(Modifier::DIM) {
        "#80848c".clone_into(&mut ink);
    }
    let stroke = |path: &str, width| {
        format!(r#"<path d="M{} {}{path}" stroke="{ink}" stroke-width="{width}" fill="none"/>"#, x + 5, y + 10)
    };
    match cell.symbol().chars().next().unwrap_or(' ') {
        ' ' | '▀' | '▄' => String::new(),
        '─' => stroke("m-5 0h10", 1),
        '│' => stroke("m0-10v20", 1),
        '┃' => stroke("m0-10v20", 3),
        '┤' => stroke("h-5m5-10v20", 1),
        '└' => stroke("m0-10v10h5", 1),
        braille @ '\u{2800}'..='\u{28ff}' => {
            let dots = DOTS.iter().enumerate().filter(|(bit, _)| u32::from(braille) >> bit & 1 == 1);
            let path: String =
                dots.map(|(_, (column, row))| format!("M{} {}h.1", x + 2 + 5 * column, y + 2 + 5 * row)).collect();
            format!(r#"<path d="{path}" stroke="{ink}" stroke-width="3.2" stroke-linecap="round"/>"#)
        }
        _ => {
            let weight = if cell.modifier.contains(Modifier::BOLD) { r#" font-weight="bold""# } else { "" };
            let fill = if ink == INK { String::new() } else { format!(r#" fill="{ink}""#) };
            let text = downhill::prose::escape_html(cell.symbol());
            format!(r#"<text x="{}" y="{}"{fill}{weight}>{text}</text>"#, x + WIDTH / 2, y + 15)
        }
    }
}

/// The colour in a typical dark theme.
fn colour(colour: Color, usual: &str) -> String {
    let level = |step: u8| if step == 0 { 0 } else { 55 + 40 * step };
    let (red, green, blue) = match colour {
        Color::Rgb(red, green, blue) => (red, green, blue),
        // xterm's cube of colours, and then its greys.
        Color::Indexed(index @ 16..232) => {
            (level((index - 16) / 36), level((index - 16) / 6 % 6), level((index - 16) % 6))
        }
        Color::Indexed(index @ 232..) => [8 + 10 * (index - 232); 3].into(),
        Color::Red => (235, 95, 95),
        Color::Green => (90, 195, 105),
        Color::Magenta => (200, 110, 215),
        Color::Cyan => (60, 190, 200),
        Color::LightBlue => (128, 168, 255),
        _ => return usual.to_owned(),
    };
    format!("#{red:02x}{green:02x}{blue:02x}")
}
