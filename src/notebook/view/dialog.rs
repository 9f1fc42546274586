//! The help, the menu, and the faults in a lesson that will not open.

use super::{Room, Screen};
use crate::diagnostic::Diagnostic;
use crate::notation::{Line, Role, width};
use crate::notebook::command::{Action, Command, GROUPS};
use crate::notebook::dialog::Dialog;
use crate::notebook::{MenuEntry, Notebook};

/// Faults leave the last good version in sight under them.
pub(super) fn covers_page(dialog: &Dialog) -> bool {
    !matches!(dialog, Dialog::Faults { .. })
}

impl Notebook {
    pub(super) fn with_dialog(&self, mut page: Screen) -> Screen {
        let room = self.room();
        let lines = match &self.dialog {
            None => return page,
            Some(Dialog::Menu { entries, chosen, .. }) => menu(entries, *chosen, room),
            Some(Dialog::Help { scroll } | Dialog::Faults { scroll, .. }) => {
                Screen::of(self.dialog_text()).window(*scroll, room.rows, room).lines
            }
        };
        for (under, line) in page.lines.iter_mut().zip(&lines) {
            *under = Line::plain(" ").join(line);
        }
        Screen { charts: page.charts.start.max(lines.len())..page.charts.end, ..Screen::of(page.lines) }
    }

    pub(in crate::notebook) fn dialog_overflow(&self) -> usize {
        self.dialog_text().len().saturating_sub(self.room().rows)
    }

    fn dialog_text(&self) -> Vec<Line> {
        match &self.dialog {
            Some(Dialog::Help { .. }) => help(self.room(), self.setup.kiosk),
            Some(Dialog::Faults { faults, .. }) => self::faults(faults, self.room()),
            _ => Vec::new(),
        }
    }
}

fn help(room: Room, kiosk: bool) -> Vec<Line> {
    const COLUMN: usize = 39;
    let offered = |command: &&Command| !(kiosk && matches!(command.bindings[0].1, Action::Save | Action::Suspend));
    let column = |groups: &[(&str, &[Command])]| {
        let spelled = |command: &Command| room.charset.spell(command.keys[0]).into_owned();
        let keys = groups
            .iter()
            .flat_map(|(_, commands)| *commands)
            .map(|command| width(&spelled(command)))
            .max()
            .unwrap_or(0);
        let row = |command: &Command| {
            Line::new(spelled(command), Role::Key).padded(keys + 1).and(command.does[0], Role::Plain)
        };
        let group = |(name, commands): &(&str, &[Command])| {
            [Line::default(), Line::new(name, Role::Heading)]
                .into_iter()
                .chain(commands.iter().filter(offered).map(row))
                .collect::<Vec<_>>()
        };
        groups.iter().flat_map(group).collect::<Vec<_>>()
    };
    let (mut lines, right) = (column(&GROUPS[..2]), column(&GROUPS[2..]));
    if room.columns >= 2 * COLUMN {
        lines.resize(lines.len().max(right.len()), Line::default());
        let left = if room.columns > 2 * COLUMN + 8 { COLUMN + 5 } else { COLUMN };
        lines.iter_mut().zip(&right).for_each(|(line, right)| *line = std::mem::take(line).padded(left).join(right));
    } else {
        lines.extend(right);
    }
    lines.iter().map(|line| line.fitted(room.columns + 1, room.charset)).collect()
}

fn menu(entries: &[MenuEntry], chosen: usize, room: Room) -> Vec<Line> {
    let charset = room.charset;
    let longest = entries.iter().map(|entry| width(&charset.spell(&entry.title))).max().unwrap_or(0);
    let titles = longest.min(room.columns.saturating_sub(if room.columns < 70 { 6 } else { 45 }));
    let row = |(index, entry): (usize, &MenuEntry)| {
        let title = Line::plain(&entry.title).fitted(titles, charset).padded(titles + 1).text();
        let line = Line::new(if entry.standing.is_complete() { "✓" } else { " " }, Role::Good)
            .and(format!("{:>3} {title}", index + 1), if index == chosen { Role::Selected } else { Role::Plain });
        let standing = (entry.standing.is_started() && room.columns >= 70).then(|| entry.standing.to_string());
        line.and(format!("  {}", standing.unwrap_or_default()), Role::Faint).trimmed().fitted(room.columns, charset)
    };
    let visible = room.rows.saturating_sub(5).min(entries.len());
    let first = chosen.saturating_sub(visible.saturating_sub(2)).min(entries.len() - visible);
    let mut lines = vec![Line::default(), Line::new("Lessons", Role::Heading)];
    // One row past those in view is enough for the window to say that there are more.
    let rows = entries.iter().enumerate().skip(first).take(visible + 1).map(row);
    lines.extend(Screen::of(rows.collect()).window(0, visible, room).lines);
    lines.push(Line::default());
    lines.extend(room.paragraph(&Line::plain(&entries[chosen].summary), 2));
    lines
}

fn faults(faults: &[Diagnostic], room: Room) -> Vec<Line> {
    let rule = Line::new(room.charset.pick("─", "-").repeat(room.columns), Role::Bad);
    let mut lines = vec![rule.clone()];
    for fault in faults {
        let text = fault.render(room.charset, false);
        // The source and its underline must stay in step, so only the words around them wrap.
        let mut parts = text.lines();
        lines.extend(Line::new(parts.next().unwrap_or_default(), Role::Bad).wrapped(room.columns, room.charset));
        for part in parts {
            let line = Line::plain(part);
            lines.extend(if part.trim_start().starts_with(['=', '-']) {
                line.wrapped(room.columns, room.charset)
            } else {
                vec![line.fitted(room.columns, room.charset)]
            });
        }
        lines.push(rule.clone());
    }
    lines
}
