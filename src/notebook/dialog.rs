//! What can cover the lesson: the help, the glossary, the menu, or the faults in a lesson that will not open.

use crate::diagnostic::Diagnostic;
use crate::progress::Standing;

pub enum Dialog {
    /// `scroll` is the number of lines that are out of sight above.
    Text {
        page: Page,
        scroll: usize,
    },
    Menu(Menu),
}

pub enum Page {
    Keys,
    Glossary,
    Faults(Vec<Diagnostic>),
}

pub struct Menu {
    /// The course's own title, if it has one.
    pub course: Option<String>,
    /// At least one.
    pub entries: Vec<MenuEntry>,
    pub chosen: usize,
    /// The lesson number that is being typed.
    typed: usize,
}

#[derive(Clone, Debug)]
pub struct MenuEntry {
    pub title: String,
    pub summary: String,
    /// The part of the course that starts with this lesson.
    pub part: Option<String>,
    pub standing: Standing,
}

impl From<Page> for Dialog {
    fn from(page: Page) -> Self {
        Self::Text { page, scroll: 0 }
    }
}

impl Menu {
    pub fn new(course: Option<String>, entries: Vec<MenuEntry>, chosen: usize) -> Self {
        Self { course, chosen: chosen.min(entries.len() - 1), entries, typed: 0 }
    }

    pub fn move_by(&mut self, rows: isize) {
        (self.chosen, self.typed) = (self.chosen.saturating_add_signed(rows).min(self.entries.len() - 1), 0);
    }

    /// A digit goes on the number typed so far, if there is such a lesson, and else starts a new number.
    pub fn type_digit(&mut self, digit: usize) {
        let longer = self.typed * 10 + digit;
        self.typed = if longer <= self.entries.len() { longer } else { digit };
        if (1..=self.entries.len()).contains(&self.typed) {
            self.chosen = self.typed - 1;
        }
    }
}
