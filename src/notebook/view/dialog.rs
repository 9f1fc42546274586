//! The help, the glossary, the menu, and the faults in a lesson that will not open.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};
use ratatui::widgets::{Clear, Tabs};

use super::layout::NARROW;
use super::screen::Screen;
use crate::diagnostic::Diagnostic;
use crate::notation::{Charset, Line, Role, aligned, plural, width};
use crate::notebook::command::{Action, Command, GROUPS};
use crate::notebook::dialog::{Dialog, Menu, MenuEntry, Page};
use crate::notebook::glossary;
use crate::notebook::state::Notebook;
use crate::progress::Standing;
use crate::prose::Prose;

const RULE_FOR_MARKS: &str = "A right answer earns a mark, unless it was shown or was the only choice left.";

/// `title` is the screen's first row. Says whether there is text to scroll.
pub fn render(notebook: &Notebook, dialog: &Dialog, title: Rect, body: Rect, screen: &mut Screen) -> bool {
    let (page, scroll) = match dialog {
        Dialog::Menu(menu) => {
            render_menu(menu, notebook.setup.kiosk, title, body, screen);
            return false;
        }
        Dialog::Text { page, scroll } => (page, *scroll),
    };
    let lines = lines(notebook, page, body);
    let covered = Rect { height: body.height.min(lines.len().min(1000) as u16), ..body };
    screen.frame.render_widget(Clear, covered);
    if !matches!(page, Page::Faults(_)) {
        let tabs = Tabs::new([" Keys ", " Glossary "])
            .divider("")
            .padding("", " ")
            .select(usize::from(matches!(page, Page::Glossary)));
        let tabs = tabs.highlight_style(screen.theme.style(Role::Heading).patch(screen.theme.style(Role::Selected)));
        screen.frame.render_widget(tabs, title);
    }
    screen.scrolled(&lines, scroll, Rect { x: 1, width: body.width - 1, ..covered }) > 0
}

pub fn lines(notebook: &Notebook, page: &Page, body: Rect) -> Vec<Line> {
    let (columns, charset) = (usize::from(body.width).saturating_sub(2), notebook.setup.charset);
    match page {
        Page::Keys => keys(columns, charset, notebook.setup.kiosk),
        Page::Glossary => glossary(notebook, columns.saturating_sub(1).min(110), charset),
        Page::Faults(all) => faults(all, columns, charset),
    }
}

/// The groups of commands, in two columns if there is room.
fn keys(columns: usize, charset: Charset, is_kiosk: bool) -> Vec<Line> {
    let is_offered = |command: &&Command| !(is_kiosk && (command.has(Action::Save) || command.has(Action::Suspend)));
    let row = |command: &Command| vec![Line::new(charset.spell(&command.keys()), Role::Key), Line::plain(command.help)];
    let column = |groups: &[(&str, &[Command])]| {
        let rows: Vec<_> =
            groups.iter().flat_map(|(_, commands)| commands.iter().filter(is_offered).map(row)).collect();
        let (mut rows, mut lines) = (aligned(&rows).into_iter(), Vec::new());
        for (name, commands) in groups {
            lines.extend([Line::default(), Line::new(name, Role::Heading)]);
            lines.extend(rows.by_ref().take(commands.iter().filter(is_offered).count()));
        }
        lines
    };
    let (left, right) = (column(&GROUPS[..2]), column(&GROUPS[2..]));
    let pair = |row: usize| [&left, &right].map(|side| side.get(row).cloned().unwrap_or_default()).to_vec();
    let together = aligned(&(0..left.len().max(right.len())).map(pair).collect::<Vec<_>>());
    if together.iter().all(|line| line.width() <= columns + 1) {
        return together;
    }
    left.iter().chain(&right).flat_map(|line| line.wrapped(columns, charset)).collect()
}

/// Each term, with its meaning beside it or, on a narrow screen, under it.
fn glossary(notebook: &Notebook, columns: usize, charset: Charset) -> Vec<Line> {
    let (indent, mut lines) = (if columns < NARROW.into() { 2 } else { 17 }, vec![Line::default()]);
    for (term, meaning) in glossary::entries(&notebook.glossary) {
        let mut lead = Line::new(charset.spell(term), Role::Strong);
        if lead.width() + 2 > indent {
            lines.push(std::mem::take(&mut lead));
        }
        let meaning = Prose::new(meaning).lines(columns.saturating_sub(indent), charset);
        lines.extend(meaning.iter().map(|line| std::mem::take(&mut lead).padded(indent).join(line)));
    }
    lines
}

fn faults(faults: &[Diagnostic], columns: usize, charset: Charset) -> Vec<Line> {
    let rule = Line::new("─".repeat(columns), Role::Bad);
    let mut lines = vec![rule.clone()];
    for fault in faults {
        // The source and its underline must stay in step, so only the words around them wrap.
        let place = Diagnostic { message: String::new(), help: None, ..fault.clone() }.render(charset, false);
        lines.extend(Line::new(format!("error: {}", fault.message), Role::Bad).wrapped(columns, charset));
        lines.extend(place.lines().skip(1).map(Line::plain));
        lines.extend(fault.help.iter().flat_map(|help| Line::plain(format!("help: {help}")).wrapped(columns, charset)));
        lines.push(rule.clone());
    }
    lines
}

/// A kiosk is a class's, so its menu has the marks.
fn render_menu(menu: &Menu, has_marks: bool, title: Rect, body: Rect, screen: &mut Screen) {
    let done = |entries: &[MenuEntry]| {
        let done = entries.iter().filter(|entry| entry.standing.is_complete()).count();
        Line::new(format!("{done} of {} fully solved", entries.len()), Role::Faint)
    };
    let name = Line::new(format!(" {}", menu.course.as_deref().unwrap_or("Lessons")), Role::Heading);
    let name = name.fitted(usize::from(title.width / 2), screen.charset).and("  ", Role::Plain);
    let total: usize = menu.entries.iter().filter_map(|entry| entry.standing.tally()).map(|tally| tally.mark).sum();
    let marks = if has_marks { format!(", {}", plural(total as u64, "mark")) } else { String::new() };
    screen.lines(&[name.join(&done(&menu.entries)).and(marks, Role::Faint)], title);
    let longest = menu.entries.iter().map(|entry| width(&screen.charset.spell(&entry.title))).max().unwrap_or(0);
    let titles = longest.min(usize::from(body.width).saturating_sub(if body.width < NARROW { 18 } else { 44 }));
    let (mut rows, mut chosen) = (Vec::new(), 0);
    let mut numbers = 0..;
    for part in menu.entries.chunk_by(|_, next| next.part.is_none()) {
        rows.extend((body.height > 30).then(Vec::new));
        rows.extend(
            part[0].part.as_ref().map(|name| vec![Line::new(name, Role::Heading).fitted(titles + 6, screen.charset)]),
        );
        for (entry, index) in part.iter().zip(&mut numbers) {
            let (pointer, role) = if index == menu.chosen { ("▸", Role::Selected) } else { (" ", Role::Plain) };
            let name = Line::plain(&entry.title).fitted(titles, screen.charset).padded(titles + 1).text();
            chosen = if index == menu.chosen { rows.len() } else { chosen };
            let standing = if entry.standing.is_started() { entry.standing.to_string() } else { String::new() };
            let name = Line::new(pointer, Role::Focus).and(format!("{:>3} {name}", index + 1), role);
            let score = if has_marks { mark(&entry.standing) } else { exercises(&entry.standing) };
            rows.push(vec![name, score, Line::new(standing, Role::Faint)]);
        }
    }
    let body = body.inner(Margin::new(1, 0));
    let list_rows = (rows.len().min(1000) as u16).min(body.height - 3);
    let [list, _, summary] = Layout::vertical([Length(list_rows), Length(1), Fill(1)]).areas(body);
    screen.table(&rows, chosen, list);
    let [summary, rule] =
        Layout::vertical([Fill(1), Length(u16::from(has_marks && summary.height > 1))]).areas(summary);
    screen.wrapped(&Line::plain(&menu.entries[menu.chosen].summary), summary);
    screen.lines(&[Line::new(RULE_FOR_MARKS, Role::Faint)], rule);
}

fn mark(standing: &Standing) -> Line {
    let marked = standing.tally().filter(|tally| tally.exercises > 0);
    marked.map(|tally| Line::plain(format!("mark {}/{}", tally.mark, tally.exercises))).unwrap_or_default()
}

/// A tick for each exercise that is solved, and a ring for each other one. Many are shown in proportion.
fn exercises(standing: &Standing) -> Line {
    let Standing::Started(tally) = standing else { return Line::default() };
    let marks = tally.exercises.min(8);
    let ticks = if marks == 0 { usize::from(tally.finished) } else { tally.solved * marks / tally.exercises };
    Line::new("✓".repeat(ticks), Role::Good).and("○".repeat(marks.saturating_sub(ticks)), Role::Plain)
}
