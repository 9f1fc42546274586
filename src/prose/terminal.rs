//! Prose as wrapped lines for a terminal.

use std::mem::take;

use pulldown_cmark::{Event, Tag, TagEnd};

use super::events;
use super::margins::IndentedLines;
use super::maths::{Macros, Maths};
use super::table::Table;
use crate::notation::{Charset, Line, Role};

pub fn lines(text: &str, macros: &Macros, columns: usize, charset: Charset) -> Vec<Line> {
    let lines = IndentedLines::new((columns / 2).min(40), charset.pick("• ", "* "), charset.pick("│ ", "| "));
    let mut writer =
        Writer { lines, columns, charset, words: Line::default(), roles: Vec::new(), link: None, table: None };
    events::for_each(text, macros, |event| writer.write(event));
    writer.lines.finish()
}

struct Writer {
    lines: IndentedLines,
    columns: usize,
    charset: Charset,
    /// The paragraph, block of code or table cell so far.
    words: Line,
    roles: Vec<Role>,
    /// The address of the open link.
    link: Option<String>,
    table: Option<Table>,
}

impl Writer {
    fn write(&mut self, event: Event) {
        match event {
            Event::Text(text) if self.roles.last() == Some(&Role::Code) => self.words.push(text, Role::Code),
            Event::Text(text) => self.push_text(&text),
            Event::SoftBreak => self.push_text(" "),
            Event::HardBreak if self.table.is_some() => self.push_text(" "),
            Event::HardBreak => self.flush(),
            Event::Code(code) => self.words.push(code, Role::Code),
            Event::DisplayMath(latex) if self.table.is_none() => self.display(&latex),
            Event::InlineMath(latex) | Event::DisplayMath(latex) => self.inline(&latex),
            Event::Start(Tag::Emphasis) => self.roles.push(Role::Emphasis),
            Event::Start(Tag::Strong) => self.roles.push(Role::Strong),
            Event::End(TagEnd::Emphasis | TagEnd::Strong) => drop(self.roles.pop()),
            Event::Start(Tag::Link { dest_url, .. }) => self.link = Some(dest_url.into_string()),
            Event::End(TagEnd::Link) => {
                let is_shown = |address: &str| self.words.0.last().is_some_and(|span| span.text.ends_with(address));
                if let Some(address) = self.link.take().filter(|address| !is_shown(address)) {
                    self.words.push(format!(" ({address})"), Role::Faint);
                }
            }
            Event::Start(Tag::TableHead | Tag::TableRow | Tag::TableCell) => {}
            Event::End(TagEnd::TableHead | TagEnd::TableRow) => {}
            Event::End(TagEnd::TableCell) => self.table.iter_mut().for_each(|table| table.push(take(&mut self.words))),
            block => self.block(block),
        }
    }

    fn block(&mut self, event: Event) {
        if event == Event::End(TagEnd::CodeBlock) {
            let code = take(&mut self.words).text();
            code.trim_matches('\n').lines().for_each(|line| self.indented(&Line::new(line, Role::Code), 2));
        }
        self.flush();
        if let Some(table) = self.table.take() {
            table.lines(self.available_width(), self.charset).iter().for_each(|line| self.lines.push(line));
        }
        self.lines.start_or_end_block(&event);
        match event {
            Event::Start(Tag::Heading { .. }) => self.roles.push(Role::Heading),
            Event::Start(Tag::CodeBlock(_)) => self.roles.push(Role::Code),
            Event::End(TagEnd::Heading(_) | TagEnd::CodeBlock) => self.roles.clear(),
            Event::Start(Tag::Table(alignments)) => self.table = Some(Table::new(alignments)),
            Event::Rule => {
                self.lines
                    .push(&Line::new(self.charset.pick("─", "-").repeat(self.available_width().min(80)), Role::Faint));
                self.lines.blank_line();
            }
            _ => {}
        }
    }

    fn available_width(&self) -> usize {
        self.columns.saturating_sub(self.lines.margin_width()).max(1)
    }

    fn push_text(&mut self, text: &str) {
        let text = if self.words.0.is_empty() { text.trim_start() } else { text };
        self.words.push(text, self.roles.last().copied().unwrap_or_default());
    }

    fn inline(&mut self, latex: &str) {
        match Maths::parse(latex) {
            Ok(maths) => self.words.push(maths.inline(self.available_width(), self.charset), Role::Maths),
            Err(_) => self.words.push(latex.trim(), Role::Code),
        }
    }

    fn display(&mut self, latex: &str) {
        self.flush();
        self.lines.blank_line();
        let indent = if self.available_width() < 50 { 2 } else { 4 };
        match Maths::parse(latex) {
            Ok(maths) => {
                for line in maths.display(self.available_width().saturating_sub(indent), self.charset) {
                    self.indented(&Line::new(line, Role::Maths), indent);
                }
            }
            Err(_) => self.indented(&Line::new(latex.trim(), Role::Code), indent),
        }
        self.lines.blank_line();
    }

    fn flush(&mut self) {
        let mut words = take(&mut self.words);
        if let Some(last) = words.0.last_mut() {
            last.text.truncate(last.text.trim_end().len());
        }
        if words.0.iter().any(|span| !span.text.trim().is_empty()) {
            self.indented(&words, 0);
        }
    }

    fn indented(&mut self, line: &Line, indent: usize) {
        let indent = if self.available_width() > 2 * indent && !line.0.is_empty() { indent } else { 0 };
        for part in line.wrapped(self.available_width() - indent, self.charset) {
            self.lines.push(&Line::plain(" ".repeat(indent)).join(&part));
        }
    }
}
