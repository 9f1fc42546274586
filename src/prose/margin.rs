//! Lines of text under the margins of the lists and quotes that hold them, with blank lines between blocks.

use pulldown_cmark::{Event, Tag, TagEnd};

use crate::notation::{Line, Role, width};

/// What a list item or a quote puts before its first line, and before the rest.
struct Margin {
    first: Option<String>,
    rest: String,
}

pub struct Page {
    lines: Vec<Line>,
    margins: Vec<Margin>,
    /// Containers that are open but nested too deeply to get a margin.
    unmarked: usize,
    /// The next number of each open list.
    lists: Vec<Option<u64>>,
    /// How many of the margins cross the blank line that is due before the next line.
    gap: Option<usize>,
    widest_margin: usize,
    bullet: &'static str,
    quote: &'static str,
}

impl Page {
    pub fn new(widest_margin: usize, bullet: &'static str, quote: &'static str) -> Self {
        let (lines, margins, lists) = Default::default();
        Self { lines, margins, unmarked: 0, lists, gap: None, widest_margin, bullet, quote }
    }

    pub fn margin_width(&self) -> usize {
        self.margins.iter().map(|margin| width(&margin.rest)).sum()
    }

    /// Follows the start or end of a block. The text before it must have been pushed.
    pub fn follow(&mut self, event: &Event) {
        match event {
            Event::Start(Tag::BlockQuote(_)) => {
                self.gap();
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
            Event::End(TagEnd::Item | TagEnd::BlockQuote(_)) if self.unmarked > 0 => self.unmarked -= 1,
            Event::End(TagEnd::Item | TagEnd::BlockQuote(_)) => {
                self.margins.pop();
                self.gap = self.gap.map(|crossing| crossing.min(self.margins.len()));
            }
            Event::End(TagEnd::List(_)) => {
                self.lists.pop();
                if self.lists.is_empty() {
                    self.gap();
                }
            }
            _ => self.gap(),
        }
    }

    fn indent(&mut self, margin: Margin) {
        if self.unmarked == 0 && self.margin_width() + width(&margin.rest) <= self.widest_margin {
            self.margins.push(margin);
        } else {
            self.unmarked += 1;
        }
    }

    /// Asks for a blank line before the next one.
    pub fn gap(&mut self) {
        self.gap.get_or_insert(self.margins.len());
    }

    pub fn push(&mut self, line: &Line) {
        if let Some(crossing) = self.gap.take().filter(|_| !self.lines.is_empty()) {
            let margin: String = self.margins[..crossing].iter().map(|margin| margin.rest.as_str()).collect();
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
