//! Text that the learner types, on one line or several, with any fault in it.

use tui_input::{Input, InputRequest};

use super::command::NEW_LINE;
use super::key::Key;
use crate::diagnostic::Diagnostic;
use crate::formula::MAX_CHARACTERS;
use crate::notation::printable;

#[derive(Debug, Default)]
pub struct Field {
    input: Input,
    is_multiline: bool,
    /// Its span counts in the text. Any edit clears it.
    fault: Option<Diagnostic>,
}

impl Field {
    pub fn new(text: &str) -> Self {
        Self { input: Input::new(printable(text).into_owned()), ..Self::default() }
    }

    pub fn multiline(text: &str) -> Self {
        Self { input: Input::new(printable_lines(text)), is_multiline: true, fault: None }
    }

    pub fn text(&self) -> &str {
        self.input.value()
    }

    pub fn is_empty(&self) -> bool {
        self.text().trim().is_empty()
    }

    pub fn is_multiline(&self) -> bool {
        self.is_multiline
    }

    /// How many characters are before the cursor.
    pub fn cursor(&self) -> usize {
        self.input.cursor()
    }

    pub fn line_at_cursor(&self) -> &str {
        let before = self.text().chars().take(self.cursor()).filter(|character| *character == '\n').count();
        self.text().split('\n').nth(before).unwrap_or_default()
    }

    pub fn fault(&self) -> Option<&Diagnostic> {
        self.fault.as_ref()
    }

    /// Where there are several lines, the cursor goes to the end of the fault's place, so that it is in view.
    pub fn set_fault(&mut self, fault: Diagnostic) {
        if let Some(span) = fault.span.as_ref().filter(|_| self.is_multiline) {
            let before = self.text().char_indices().take_while(|(at, _)| *at < span.end).count();
            self.input.handle(InputRequest::SetCursor(before));
        }
        self.fault = Some(fault);
    }

    /// Edits the text, and says whether the key was one for that.
    pub fn key(&mut self, key: Key) -> bool {
        let (line_start, line_end) = self.line_around(self.cursor());
        let column = self.cursor() - line_start;
        let request = match key {
            Key::Char(_) if self.text().chars().count() > MAX_CHARACTERS => return true,
            NEW_LINE if self.is_multiline => InputRequest::InsertChar('\n'),
            // The space of `a = 1; b = 2` would only indent the new line.
            Key::Char(' ') if line_start > 0 && line_start == line_end => return true,
            Key::Char(character) => InputRequest::InsertChar(character),
            Key::Backspace => InputRequest::DeletePrevChar,
            Key::Delete => InputRequest::DeleteNextChar,
            Key::Left => InputRequest::GoToPrevChar,
            Key::Right => InputRequest::GoToNextChar,
            Key::Up | Key::Down if self.is_multiline => {
                let neighbour = if key == Key::Up { line_start.saturating_sub(1) } else { line_end + 1 };
                let (start, end) = self.line_around(neighbour);
                InputRequest::SetCursor(end.min(start + column))
            }
            Key::Home | Key::Ctrl('a') => InputRequest::SetCursor(line_start),
            Key::End | Key::Ctrl('e') => InputRequest::SetCursor(line_end),
            Key::Ctrl('u') => InputRequest::DeleteLine,
            Key::Ctrl('w') => InputRequest::DeletePrevWord,
            _ => return false,
        };
        if self.input.handle(request).is_some_and(|changed| changed.value) {
            self.fault = None;
        }
        true
    }

    pub fn paste(&mut self, text: &str) {
        let text = if self.is_multiline { printable_lines(text) } else { printable(text.trim()).into_owned() };
        let mut characters: Vec<char> = self.text().chars().collect();
        // One character past the limit is let in, so that the parser can say what the limit is.
        let free = (MAX_CHARACTERS + 1).saturating_sub(characters.len());
        let pasted: Vec<char> = text.chars().take(free).collect();
        let (at, cursor) = (self.cursor(), self.cursor() + pasted.len());
        characters.splice(at..at, pasted);
        self.input = Input::new(String::from_iter(characters)).with_cursor(cursor);
        self.fault = None;
    }

    /// The start and the end, in characters, of the line that holds this position.
    fn line_around(&self, position: usize) -> (usize, usize) {
        let (mut start, mut end) = (0, 0);
        for line in self.text().split('\n') {
            end = start + line.chars().count();
            if position <= end {
                return (start, end);
            }
            start = end + 1;
        }
        (end, end)
    }
}

/// A terminal pastes each line's end as a return.
fn printable_lines(text: &str) -> String {
    text.trim().replace("\r\n", "\n").split(['\n', '\r']).map(printable).collect::<Vec<_>>().join("\n")
}

/// Whether a number can start with this key.
pub fn starts_number(key: Key) -> bool {
    matches!(key, Key::Char('0'..='9' | '.' | '-' | '−' | '('))
}
