//! A handout as Markdown, with the screen's own charts in blocks of text.

use super::{Chapter, Form};
use crate::notation::{Charset, Line, Role, Theme, aligned};
use crate::plot::{ChartKind, ChartRenderer, Charts, Scene};
use crate::prose::{Prose, code_span, escape_markdown, fenced};

const CHART_COLUMNS: u16 = 80;
const CHART_ROWS: u16 = 16;

pub struct Markdown(pub Charset);

impl Markdown {
    /// Spelling comes first, since it can turn a harmless character such as `‹` into markup.
    fn text(&self, text: &str) -> String {
        escape_markdown(&self.0.spell(text))
    }

    fn inline(&self, line: &Line) -> String {
        let spans = line.0.iter().map(|span| match span.role {
            Role::Code => code_span(&self.0.spell(&span.text)),
            Role::Strong => format!("**{}**", self.text(span.text.trim())),
            _ => self.text(&span.text),
        });
        spans.collect()
    }

    fn drawing(lines: &[Line]) -> String {
        let lines: Vec<String> = lines.iter().map(|line| line.text().trim_end().to_owned()).collect();
        block(&fenced(lines.join("\n").trim_matches('\n'), "text"))
    }
}

impl Form for Markdown {
    fn document(&self, course: Option<&str>, lessons: &[Chapter]) -> String {
        let lesson = |Chapter { title, summary, body }: &Chapter| {
            format!("# {}\n\n{}{body}", self.text(title), block(&self.text(summary.trim())))
        };
        let title = course.filter(|_| lessons.len() > 1).map(|title| format!("# {}\n\n", self.text(title)));
        title.into_iter().chain(lessons.iter().map(lesson)).collect::<String>().trim_end().to_owned() + "\n"
    }

    fn prose(&self, prose: &Prose) -> String {
        block(&prose.markdown(self.0))
    }

    fn paragraph(&self, line: &Line) -> String {
        block(&self.inline(line))
    }

    fn verbatim(&self, draw: &dyn Fn(Charset) -> Vec<Line>) -> String {
        Self::drawing(&draw(self.0))
    }

    fn settings(&self, settings: &[(String, String)]) -> String {
        let row = |(key, value): &(String, String)| [key, value].map(|text| Line::plain(self.0.spell(text))).into();
        Self::drawing(&aligned(&settings.iter().map(row).collect::<Vec<_>>()))
    }

    fn table(&self, header: &[&str], rows: &[Vec<String>]) -> String {
        let row = |row: &Vec<String>| row.iter().map(|cell| format!(" {} |", self.text(cell))).collect::<String>();
        let rows: String = rows.iter().map(|cells| format!("\n|{}", row(cells))).collect();
        let header: Vec<String> = header.iter().map(|name| self.text(name)).collect();
        block(&format!("| {} |\n|{}{rows}", header.join(" | "), "---|".repeat(header.len())))
    }

    fn charts(&self, renderer: &ChartRenderer, charts: &[(ChartKind, Scene)]) -> String {
        // Two kinds to a picture, so that none is shed for want of room.
        let pairs = charts.chunk_by(|a, b| a.1.focus == b.1.focus).flat_map(|charts| charts.chunks(2));
        let draw = |pair: &[(ChartKind, Scene)]| {
            let kinds: Vec<ChartKind> = pair.iter().map(|(kind, _)| *kind).collect();
            let charts = Charts { renderer, kinds, scene: pair[0].1.clone(), charset: self.0, theme: Theme::PLAIN };
            Self::drawing(&charts.text(CHART_COLUMNS, CHART_ROWS).iter().map(Line::plain).collect::<Vec<_>>())
        };
        pairs.map(draw).collect()
    }

    fn labelled(&self, entries: &[(Line, String)]) -> String {
        let entry = |(label, body): &(Line, String)| {
            let stop = if label.text().ends_with([')', '.']) { "" } else { "." };
            let label = self.inline(&label.as_role(Role::Strong).and(stop, Role::Strong));
            // A block of several lines, such as code or a table, must start a line.
            let is_one_line = body.trim_end().lines().count() == 1;
            format!("{label}{}{body}", if is_one_line { " " } else { "\n\n" })
        };
        entries.iter().map(entry).collect()
    }

    fn exercise(&self, title: &str, body: &str) -> String {
        format!("### {title}\n\n{body}---\n\n")
    }

    fn folded(&self, title: &str, body: &str) -> String {
        format!("<details><summary>{title}</summary>\n\n{body}</details>\n\n")
    }
}

fn block(markdown: &str) -> String {
    if markdown.is_empty() { String::new() } else { format!("{markdown}\n\n") }
}
