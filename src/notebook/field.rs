//! A line of text that the learner types, with any fault in it.

use tui_input::{Input, InputRequest};

use super::Key;
use crate::diagnostic::Diagnostic;
use crate::formula::MAX_CHARACTERS;
use crate::notation::{Charset, Line, Role, printable, width};

#[derive(Debug, Default)]
pub(super) struct Field {
    input: Input,
    /// Its span counts in the text. Any edit clears it.
    pub fault: Option<Diagnostic>,
}

impl Field {
    pub fn new(text: &str) -> Self {
        Self { input: Input::new(printable(text).into_owned()), fault: None }
    }

    pub fn text(&self) -> &str {
        self.input.value()
    }

    pub fn is_empty(&self) -> bool {
        self.text().trim().is_empty()
    }

    /// Edits the text, and says whether the key was one for that.
    pub fn key(&mut self, key: Key) -> bool {
        let request = match key {
            Key::Char(_) if self.text().chars().count() > MAX_CHARACTERS => return true,
            Key::Char(character) => InputRequest::InsertChar(character),
            Key::Backspace => InputRequest::DeletePrevChar,
            Key::Delete => InputRequest::DeleteNextChar,
            Key::Left => InputRequest::GoToPrevChar,
            Key::Right => InputRequest::GoToNextChar,
            Key::Home | Key::Ctrl('a') => InputRequest::GoToStart,
            Key::End | Key::Ctrl('e') => InputRequest::GoToEnd,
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
        let mut characters: Vec<char> = self.text().chars().collect();
        // One character past the limit is let in, so that the parser can say what the limit is.
        let room = (MAX_CHARACTERS + 1).saturating_sub(characters.len());
        let pasted: Vec<char> = printable(text.trim()).chars().take(room).collect();
        let (at, cursor) = (self.input.cursor(), self.input.cursor() + pasted.len());
        characters.splice(at..at, pasted);
        *self = Self { input: Input::new(String::from_iter(characters)).with_cursor(cursor), fault: None };
    }

    /// The label and as much of the text as fits, with the fault's place marked; and the cursor's column.
    pub fn line(&self, label: Line, columns: usize, charset: Charset) -> (Line, usize) {
        let mut line = label.fitted(columns * 3 / 4, charset);
        let room = columns.saturating_sub(line.width() + 1);
        let faulty = self.fault.as_ref().and_then(|fault| fault.span.clone()).unwrap_or_default();
        let pieces: Vec<(String, Role)> = self
            .text()
            .char_indices()
            .map(|(at, character)| {
                (
                    charset.spell(&character.to_string()).into_owned(),
                    if faulty.contains(&at) { Role::Selected } else { Role::Strong },
                )
            })
            .collect();
        let mut before = 0;
        let fitting = pieces[..self.input.cursor().min(pieces.len())].iter().rev().take_while(|(text, _)| {
            let fits = before + width(text) <= room;
            before += if fits { width(text) } else { 0 };
            fits
        });
        let first = self.input.cursor().min(pieces.len()) - fitting.count();
        let cursor = line.width() + before;
        pieces[first..].iter().take(columns).for_each(|(text, role)| line.push(text, *role));
        (line.fitted(columns, charset), cursor)
    }
}

/// Whether a number can start with this key.
pub(super) fn starts_number(key: Key) -> bool {
    matches!(key, Key::Char('0'..='9' | '.' | '-' | '−' | '('))
}
