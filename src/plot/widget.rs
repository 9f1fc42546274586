//! A scene's charts as a ratatui widget.

use ratatui::buffer::{Buffer, CellWidth};
use ratatui::layout::{Position, Rect};
use ratatui::widgets::Widget;

use super::chart::Medium;
use super::kind::ChartKind;
use super::render::text::{TextRenderer, plot_area};
use super::renderer::{ChartRenderer, Placed};
use super::scene::Scene;
use crate::notation::{Charset, Theme};

/// As many of the kinds as fit, side by side. It is cheap to make, since the renderer keeps what is slow to work out.
pub struct Charts<'a> {
    pub renderer: &'a ChartRenderer,
    /// The most important first.
    pub kinds: Vec<ChartKind>,
    pub scene: Scene<'a>,
    pub charset: Charset,
    pub theme: Theme,
}

impl Charts<'_> {
    /// The chart under a cell of the screen when the widget is rendered in `area`, and the point in the middle of that
    /// cell, in the units of the chart's axes. On a map those are the two parameters, on a curve the parameter and a
    /// cost, and on a sweep its settings. A 3-D view has no such point.
    pub fn point_at(&self, area: Rect, position: Position) -> Option<(ChartKind, [f64; 2])> {
        self.placed(area).into_iter().find_map(|Placed { kind, chart, area, .. }| {
            let plot = plot_area(&chart, area).filter(|plot| chart.axes.is_some() && plot.contains(position))?;
            let place = [f64::from(position.x - plot.x) + 0.5, f64::from(plot.bottom() - position.y) - 0.5];
            Some((kind, chart.point(place)))
        })
    }

    /// The characters of the charts at this size, row by row, once all of their work is done.
    pub fn text(&self, columns: u16, rows: u16) -> Vec<String> {
        let buffer = self.renderer.when_complete(&self.kinds, &self.scene, || {
            let mut buffer = Buffer::empty(Rect::new(0, 0, columns, rows));
            self.render(buffer.area, &mut buffer);
            buffer
        });
        let row = |y: u16| {
            let (mut text, mut x) = (String::new(), 0);
            while x < columns {
                text += buffer[(x, y)].symbol();
                x += buffer[(x, y)].cell_width().max(1);
            }
            text.trim_end().to_owned()
        };
        (0..rows).map(row).collect()
    }

    fn placed(&self, area: Rect) -> Vec<Placed> {
        self.renderer.place(&self.kinds, &self.scene, area, Medium::Text(self.charset, self.theme))
    }
}

impl Widget for &Charts<'_> {
    fn render(self, area: Rect, buffer: &mut Buffer) {
        let mut renderer = TextRenderer::new(self.charset, self.theme);
        for Placed { chart, panel, area, .. } in self.placed(area.intersection(buffer.area)) {
            renderer.render(&chart, panel, area, buffer);
        }
    }
}
