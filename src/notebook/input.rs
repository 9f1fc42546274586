//! Hands each key, paste and click to the part that it belongs to. A key is offered to a dialog, the quiz and the
//! descent's mode in turn, and is a command if none of them takes it.

use ratatui::layout::Position as ScreenPosition;

use super::command::{Action, CONFIRM, PRACTISE};
use super::dialog::{Dialog, Page};
use super::key::Key;
use super::notice::Notice;
use super::quiz::OpenQuiz;
use super::response::{Effect, Response};
use super::state::Notebook;
use super::view;
use crate::descent::MAX_STEPS;
use crate::notation::{Charset, Theme};

/// A distance that scrolls as far as one key may.
const PAGE: isize = isize::MAX;

impl Notebook {
    pub fn key(&mut self, key: Key) -> Option<Effect> {
        let shown = self.open.descent.as_ref().map(|descent| descent.narration());
        let response = match (key, Action::of(key)) {
            (Key::Ctrl(_), Some(action)) => self.act(action),
            _ if self.dialog.is_some() => self.dialog_key(key),
            _ => self.cell_key(key),
        };
        let effect = self.finish(response);
        if shown.is_some() && shown != self.open.descent.as_ref().map(|descent| descent.narration()) {
            self.scroll = 0;
        }
        effect
    }

    /// Pasted text goes into a field, and is never taken for commands.
    pub fn paste(&mut self, text: &str) {
        if self.dialog.is_none()
            && let Some(field) = self.open.field_for_paste()
        {
            field.paste(text);
        }
    }

    /// A press or a drag of the mouse's main button, on a screen that was drawn with this theme.
    pub fn click(&mut self, position: ScreenPosition, theme: Theme) {
        if self.wants_mouse() {
            let point = view::point_at(self, position, theme);
            let response = self.open.descent.as_mut().map(|descent| descent.move_start_to(point));
            self.finish(response.unwrap_or(Response::Handled));
        }
    }

    /// Starts the work that the input has asked for, and records what it has changed.
    fn finish(&mut self, response: Response) -> Option<Effect> {
        self.notice = None;
        self.open.descent.iter_mut().for_each(|descent| descent.start_work());
        self.record_changes();
        match response {
            Response::Effect(effect) => return Some(effect),
            Response::Notice(notice) => self.notice = Some(notice),
            Response::NewNumbers => self.draw_new_numbers(),
            Response::Handled | Response::Ignored => {}
        }
        None
    }

    fn cell_key(&mut self, key: Key) -> Response {
        // Beside a descent digits count steps, until the key after them shows that they are the start of an answer.
        if let (Some(count), CONFIRM | Key::Char('.' | ',' | '/' | '*')) = (self.count, key)
            && let Some(field) =
                self.open.quiz.as_mut().filter(|quiz| !quiz.is_over()).and_then(OpenQuiz::field_for_paste)
        {
            field.paste(&count.to_string());
            field.key(key);
            self.count = None;
            return Response::Handled;
        }
        let response = self.open.quiz_key(key);
        if !matches!(response, Response::Ignored) {
            // A quiz that has just been answered may have grown past the screen, and its newest lines matter most.
            if self.open.descent.is_none() {
                self.scroll = view::prose_scrolling(self).hidden;
            }
            self.count = None;
            return response;
        }
        let is_counting = self.count.is_some();
        match self.open.descent.as_mut().map(|descent| descent.mode_key(key, is_counting)) {
            None | Some(Response::Ignored) => self.command_key(key),
            Some(response) => response,
        }
    }

    fn command_key(&mut self, key: Key) -> Response {
        match (key, self.count, Action::of(key)) {
            (Key::Char(digit @ '0'..='9'), count, _) if self.open.descent.is_some() => {
                self.count = Some((count.unwrap_or(0) * 10 + u64::from(digit) - u64::from('0')).min(MAX_STEPS));
            }
            (Key::Backspace, Some(count), _) => self.count = Some(count / 10).filter(|count| *count > 0),
            (CONFIRM, Some(_), _) => {
                self.count = None;
                return Notice::CountIsNoGuess.into();
            }
            (_, _, Some(action)) => return self.act(action),
            (Key::Char(character), _, None) => {
                self.count = None;
                return Notice::UnboundKey(character).into();
            }
            _ => self.count = None,
        }
        Response::Handled
    }

    fn act(&mut self, action: Action) -> Response {
        let count = self.count.take();
        match action {
            Action::Quit => Response::Effect(Effect::Quit),
            Action::Suspend if self.setup.kiosk => Notice::NoShell.into(),
            Action::Suspend => Response::Effect(Effect::Suspend),
            Action::Redraw => Response::Effect(Effect::Redraw),
            Action::Menu if self.position.lessons == 0 => Notice::NoOtherLessons.into(),
            Action::Menu => Response::Effect(Effect::Menu),
            Action::Save if self.position.practice.is_some() && !self.setup.kiosk => Notice::NoSavingInPractice.into(),
            Action::Help => self.show(Page::Keys),
            Action::Ascii => {
                self.setup.charset = self.setup.charset.pick(Charset::Ascii, Charset::Unicode);
                Response::Effect(Effect::Charset(self.setup.charset))
            }
            Action::Down => self.scroll_by(1),
            Action::Up => self.scroll_by(-1),
            Action::PageDown => self.scroll_by(PAGE),
            Action::PageUp => self.scroll_by(-PAGE),
            _ => match &mut self.open.descent {
                Some(descent) => descent.act(action, count),
                None if action == Action::Step => self.scroll_by(PAGE),
                None if action == Action::Back => self.scroll_by(-PAGE),
                None => Notice::NoDescent.into(),
            },
        }
    }

    fn show(&mut self, page: Page) -> Response {
        self.dialog = Some(page.into());
        Response::Handled
    }

    /// Scrolls the inspector or else the prose, and from the prose's end goes on to the next cell.
    fn scroll_by(&mut self, lines: isize) -> Response {
        if let Some(scrolling) = view::inspector_scrolling(self).filter(|scrolling| scrolling.hidden > 0)
            && let Some(inspector) = self.open.descent.as_mut().and_then(|descent| descent.inspector.as_mut())
        {
            scrolling.scroll(&mut inspector.scroll, lines);
            return Response::Handled;
        }
        match view::prose_scrolling(self).scroll(&mut self.scroll, lines) {
            true => Response::Handled,
            false if lines > 0 => self.next_cell(),
            false => self.previous_cell(),
        }
    }

    fn next_cell(&mut self) -> Response {
        if self.focus + 1 < self.lesson.cells.len() {
            self.focus_on(self.focus + 1);
            Response::Handled
        } else if self.position.practice.is_some() {
            Response::Effect(Effect::Menu)
        } else if self.position.next.is_some() {
            Response::Effect(Effect::Open(self.position.index + 1))
        } else if self.position.lessons > 1 {
            Notice::EndOfCourse.into()
        } else {
            Notice::LastCell.into()
        }
    }

    fn previous_cell(&mut self) -> Response {
        let Some(previous) = self.focus.checked_sub(1) else {
            return Notice::FirstCell { has_menu: self.position.lessons > 1 }.into();
        };
        self.focus_on(previous);
        Response::Handled
    }

    /// A key that a dialog has no use for closes it.
    fn dialog_key(&mut self, key: Key) -> Response {
        let (action, scrolling) = (Action::of(key), view::dialog_scrolling(self));
        let lines = match action {
            Some(action @ (Action::Quit | Action::Ascii)) => return self.act(action),
            Some(Action::Down) if key != CONFIRM => 1,
            Some(Action::Up) => -1,
            Some(Action::PageDown) => scrolling.page as isize,
            Some(Action::PageUp) => -(scrolling.page as isize),
            Some(Action::Finish) => isize::MAX,
            Some(Action::Start) => -isize::MAX,
            _ => 0,
        };
        let turns_page = matches!(action, Some(Action::Help | Action::NextRun));
        match (&mut self.dialog, key) {
            (Some(Dialog::Menu(menu)), _) if lines != 0 => menu.move_by(lines),
            (Some(Dialog::Menu(menu)), Key::Char(digit @ '0'..='9')) => menu.type_digit(digit as usize - '0' as usize),
            (Some(Dialog::Menu(menu)), _) if key == CONFIRM || action == Some(Action::Step) => {
                let chosen = menu.chosen;
                self.dialog = None;
                if chosen != self.position.index || self.position.practice.is_some() {
                    return Response::Effect(Effect::Open(chosen));
                }
            }
            (Some(Dialog::Menu(_)), PRACTISE) => return Response::Effect(Effect::Practise),
            (Some(Dialog::Menu(_)), _) if action == Some(Action::Help) => return self.show(Page::Keys),
            (Some(Dialog::Text { scroll, .. }), _) if lines != 0 && scrolling.hidden > 0 => {
                *scroll = scroll.saturating_add_signed(lines).min(scrolling.hidden);
            }
            (Some(Dialog::Text { page: Page::Keys, .. }), _) if turns_page => return self.show(Page::Glossary),
            (Some(Dialog::Text { page: Page::Glossary, .. }), _) if turns_page => return self.show(Page::Keys),
            (Some(Dialog::Text { .. }), _) if action == Some(Action::Menu) => return self.act(Action::Menu),
            _ => self.dialog = None,
        }
        Response::Handled
    }
}
