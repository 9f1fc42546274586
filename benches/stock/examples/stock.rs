//! A peer for the benchmarks: a line fitted step by step, on two autoscaled charts, as ratatui's own examples would
//! have it. Usage: `stock TABLE.csv RATE FIRST-STEP`. Space steps, `b` steps back, and any other key quits.

use std::error::Error;

use ratatui::crossterm::event::{self, KeyCode};
use ratatui::prelude::*;
use ratatui::widgets::{Axis, Block, Chart, Dataset, GraphType};

type Series = Vec<(f64, f64)>;

struct Descent {
    rows: Vec<(f64, f64)>,
    rate: f64,
    /// The cost, w and b against the step.
    history: [Series; 3],
}

impl Descent {
    fn mean(&self, w: f64, b: f64, term: fn(f64, f64) -> f64) -> f64 {
        self.rows.iter().map(|(x, y)| term(*x, w * x + b - y)).sum::<f64>() / self.rows.len() as f64
    }

    fn visit(&mut self, w: f64, b: f64) {
        let cost = self.mean(w, b, |_, error| error * error);
        for (series, value) in self.history.iter_mut().zip([cost, w, b]) {
            series.push((series.len() as f64, value));
        }
    }

    fn here(&self) -> [f64; 3] {
        self.history.each_ref().map(|series| series[series.len() - 1].1)
    }

    fn step(&mut self) {
        let [_, w, b] = self.here();
        let slopes = [self.mean(w, b, |x, error| 2.0 * error * x), self.mean(w, b, |_, error| 2.0 * error)];
        self.visit(w - self.rate * slopes[0], b - self.rate * slopes[1]);
    }

    fn draw(&self, frame: &mut Frame) {
        let [charts, status] = Layout::vertical([Constraint::Fill(1), Constraint::Length(1)]).areas(frame.area());
        let [left, right] = Layout::horizontal([Constraint::Fill(1); 2]).areas(charts);
        let [costs, ws, bs] = &self.history;
        frame.render_widget(chart("cost", &[("cost", costs, Color::Red)]), left);
        frame.render_widget(chart("parameters", &[("w", ws, Color::Cyan), ("b", bs, Color::Magenta)]), right);
        let [cost, w, b] = self.here();
        frame.render_widget(format!("step {}  w {w:.4}  b {b:.4}  cost {cost:.4}", costs.len() - 1), status);
    }
}

fn chart<'a>(title: &'a str, series: &[(&'a str, &'a Series, Color)]) -> Chart<'a> {
    let values = series.iter().flat_map(|(_, points, _)| points.iter().map(|point| point.1));
    let (low, high) = values.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
    let axis = |low: f64, high: f64, decimals: usize| {
        Axis::default().bounds([low, high]).labels([low, low.midpoint(high), high].map(|at| format!("{at:.decimals$}")))
    };
    let lines = series.iter().map(|(name, points, colour)| {
        Dataset::default()
            .name(*name)
            .marker(symbols::Marker::Braille)
            .graph_type(GraphType::Line)
            .fg(*colour)
            .data(points)
    });
    Chart::new(lines.collect())
        .block(Block::bordered().title(title))
        .x_axis(axis(0.0, (series[0].1.len() - 1) as f64, 0))
        .y_axis(axis(low, high, 2))
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, table, rate, first] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: stock TABLE.csv RATE FIRST-STEP".into());
    };
    let row = |line: &str| line.split_once(',').and_then(|(x, y)| Some((x.parse().ok()?, y.parse().ok()?)));
    let rows = std::fs::read_to_string(table)?.lines().filter_map(row).collect();
    let mut descent = Descent { rows, rate: rate.parse()?, history: Default::default() };
    descent.visit(0.0, 0.0);
    (0..first.parse::<u64>()?).for_each(|_| descent.step());
    ratatui::run(|terminal| {
        loop {
            terminal.draw(|frame| descent.draw(frame))?;
            match event::read()?.as_key_press_event().map(|key| key.code) {
                Some(KeyCode::Char(' ')) => descent.step(),
                Some(KeyCode::Char('b')) => {
                    descent.history.iter_mut().for_each(|series| series.truncate((series.len() - 1).max(1)))
                }
                Some(_) => return Ok(()),
                None => {}
            }
        }
    })
}
