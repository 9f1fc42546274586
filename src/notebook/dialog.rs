//! What can cover the lesson: the help, the menu, or the faults in a lesson that will not open.

use super::command::Action;
use super::{Effect, Key, Notebook, Reply};
use crate::diagnostic::Diagnostic;
use crate::progress::Standing;

pub(super) enum Dialog {
    Help {
        scroll: usize,
    },
    /// `typed` is the lesson number being typed.
    Menu {
        entries: Vec<MenuEntry>,
        chosen: usize,
        typed: usize,
    },
    Faults {
        faults: Vec<Diagnostic>,
        scroll: usize,
    },
}

#[derive(Clone, Debug)]
pub struct MenuEntry {
    pub title: String,
    pub summary: String,
    pub standing: Standing,
}

impl Notebook {
    pub(super) fn dialog_key(&mut self, key: Key) -> Reply {
        let (action, overflow, page) = (Action::of(key), self.dialog_overflow(), self.setup.rows as isize / 2);
        let by = match action {
            Some(Action::Quit | Action::Ascii) => return action.map_or(Reply::Done, |action| self.act(action)),
            Some(Action::Down) if key != Key::Enter => 1,
            Some(Action::Up) => -1,
            Some(Action::PageDown) => page,
            Some(Action::PageUp) => -page,
            Some(Action::Finish) => isize::MAX,
            Some(Action::Start) => -isize::MAX,
            _ => 0,
        };
        match (&mut self.dialog, key) {
            (Some(Dialog::Menu { entries, chosen, typed }), _) if by != 0 => {
                (*chosen, *typed) = (chosen.saturating_add_signed(by).min(entries.len() - 1), 0)
            }
            (Some(Dialog::Menu { entries, chosen, typed }), Key::Char(digit @ '0'..='9')) => {
                let digit = digit as usize - '0' as usize;
                *typed = if *typed * 10 + digit <= entries.len() { *typed * 10 + digit } else { digit };
                *chosen = typed.checked_sub(1).filter(|index| *index < entries.len()).unwrap_or(*chosen);
            }
            (Some(Dialog::Menu { chosen, .. }), Key::Enter | Key::Right | Key::Char(' ')) => {
                let chosen = *chosen;
                self.dialog = None;
                return if chosen == self.position.index { Reply::Done } else { Reply::Effect(Effect::Open(chosen)) };
            }
            (Some(Dialog::Help { scroll } | Dialog::Faults { scroll, .. }), _) if by != 0 && overflow > 0 => {
                *scroll = scroll.saturating_add_signed(by).min(overflow)
            }
            (Some(Dialog::Menu { .. }), Key::Char('?')) => return self.act(Action::Help),
            (Some(Dialog::Help { .. }), Key::Char('m')) => return self.act(Action::Menu),
            _ => self.dialog = None,
        }
        Reply::Done
    }
}
