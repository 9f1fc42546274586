//! Lines of text under the margins of the lists and quotes that hold them, with blank lines between blocks.

use pulldown_cmark::{Event, Tag, TagEnd};

use crate::notation::{Line, Role, width};

/// What a list item or a quote puts before its first line, and before the rest.
struct Margin {
    first: Option<String>,
    rest: String,
}

pub struct IndentedLines {
    lines: Vec<Line>,
    margins: Vec<Margin>,
    /// Containers that are open but nested too deeply to get a margin.
    too_deep: usize,
    /// The next number of each open list.
    lists: Vec<Option<u64>>,
    /// Whether a blank line comes before the next one, and under how many of the margins.
    blank_line_due: Option<usize>,
    widest_margin: usize,
    bullet: &'static str,
    quote: &'static str,
}

impl IndentedLines {
    pub fn new(widest_margin: usize, bullet: &'static str, quote: &'static str) -> Self {
        let (lines, margins, lists) = Default::default();
        Self { lines, margins, too_deep: 0, lists, blank_line_due: None, widest_margin, bullet, quote }
    }

    pub fn margin_width(&self) -> usize {
        self.margins.iter().map(|margin| width(&margin.rest)).sum()
    }

    /// Opens or closes a margin, or asks for a blank line. The text before the event must have been pushed.
    pub fn start_or_end_block(&mut self, event: &Event) {
        match event {
            Event::Start(Tag::BlockQuote(_)) => {
                self.blank_line();
                self.indent(Margin { first: None, rest: self.quote.to_owned() });
            }
            Event::Start(Tag::List(first)) => self.lists.push(*first),
            Event::Start(Tag::Item) => {
                let marker = match self.lists.last_mut() {
                    Some(Some(number)) => format!("{}. ", std::mem::replace(number, *number + 1)),
                    _ => self.bullet.to_owned(),
                };
                self.indent(Margin { rest: " ".repeat(width(&marker)), first: Some(marker) });
            }
            Event::End(TagEnd::Item | TagEnd::BlockQuote(_)) if self.too_deep > 0 => self.too_deep -= 1,
            Event::End(TagEnd::Item | TagEnd::BlockQuote(_)) => {
                self.margins.pop();
                self.blank_line_due = self.blank_line_due.map(|depth| depth.min(self.margins.len()));
            }
            Event::End(TagEnd::List(_)) => {
                self.lists.pop();
                if self.lists.is_empty() {
                    self.blank_line();
                }
            }
            _ => self.blank_line(),
        }
    }

    fn indent(&mut self, margin: Margin) {
        if self.too_deep == 0 && self.margin_width() + width(&margin.rest) <= self.widest_margin {
            self.margins.push(margin);
        } else {
            self.too_deep += 1;
        }
    }

    /// Asks for a blank line before the next one.
    pub fn blank_line(&mut self) {
        self.blank_line_due.get_or_insert(self.margins.len());
    }

    pub fn push(&mut self, line: &Line) {
        if let Some(depth) = self.blank_line_due.take().filter(|_| !self.lines.is_empty()) {
            let margin: String = self.margins[..depth].iter().map(|margin| margin.rest.as_str()).collect();
            self.lines.push(Line::new(margin.trim_end(), Role::Faint));
        }
        let margin: String =
            self.margins.iter_mut().map(|margin| margin.first.take().unwrap_or_else(|| margin.rest.clone())).collect();
        let margin = if line.0.is_empty() { margin.trim_end() } else { &margin };
        self.lines.push(Line::new(margin, Role::Faint).join(line));
    }

    pub fn finish(self) -> Vec<Line> {
        self.lines
    }
}
