//! Reads LaTeX from left to right, a command or an argument at a time.

use std::ops::Range;

#[derive(Clone, Copy)]
pub struct Scanner<'a> {
    pub latex: &'a str,
    pub at: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(latex: &'a str) -> Self {
        Self { latex, at: 0 }
    }

    /// The next character or, after a backslash, the whole command.
    pub fn token(&mut self) -> Option<&'a str> {
        let rest = &self.latex[self.at..];
        let mut length = rest.chars().next()?.len_utf8();
        if let Some(name) = rest.strip_prefix('\\') {
            let letters = name.bytes().take_while(u8::is_ascii_alphabetic).count();
            length += letters.max(name.chars().next().map_or(0, char::len_utf8));
        }
        self.at += length;
        Some(&rest[..length])
    }

    /// The place of the token that was just read.
    pub fn span_of(&self, token: &str) -> Range<usize> {
        self.at - token.len()..self.at
    }

    /// Moves past this text if it comes next, after any spaces.
    pub fn accept(&mut self, text: &str) -> bool {
        let rest = self.latex[self.at..].trim_start().strip_prefix(text);
        rest.inspect(|rest| self.at = self.latex.len() - rest.len()).is_some()
    }

    /// What is between the braces that come next, or else the next token.
    pub fn argument(&mut self) -> Option<&'a str> {
        self.accept("");
        self.enclosed("{", "}").or_else(|| self.token().filter(|token| !matches!(*token, "{" | "}")))
    }

    /// What is between these brackets, if they come next and are closed.
    pub fn enclosed(&mut self, open: &str, close: &str) -> Option<&'a str> {
        let mut ahead = *self;
        let start = ahead.accept(open).then_some(ahead.at)?;
        let mut depth = 1;
        while depth > 0 {
            let token = ahead.token()?;
            depth += i32::from(token == open) - i32::from(token == close);
        }
        *self = ahead;
        Some(&self.latex[start..self.at - close.len()])
    }
}

/// Whether the text has a backslash with a letter after it.
pub fn has_command(text: &str) -> bool {
    text.as_bytes().windows(2).any(|pair| pair[0] == b'\\' && pair[1].is_ascii_alphabetic())
}
