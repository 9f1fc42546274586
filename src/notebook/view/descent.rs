//! A descent cell: prose, any goal, the charts, the status line and the details under it.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use super::layout::{DescentAreas, prose_columns};
use super::reading::focus_bar;
use super::screen::Screen;
use super::{details, editor, inspector, passes, quiz, tables};
use crate::descent::Search;
use crate::lesson::{Challenge, Goal};
use crate::notation::{Charset, Line, Role, Theme, plural, short, with_symbols};
use crate::notebook::command::Action;
use crate::notebook::descent::{Mode, Narration, OpenDescent};
use crate::notebook::state::Notebook;
use crate::plot::{ChartKind, Charts};

/// Says whether there is more to scroll to.
pub fn render(notebook: &Notebook, open: &OpenDescent, body: Rect, screen: &mut Screen) -> bool {
    let areas = DescentAreas::new(notebook, open, body);
    focus_bar(Rect { y: body.y, height: body.height, ..areas.status }, screen);
    let mut has_more =
        notebook.scroll < screen.scrolled(&prose(notebook, open, areas.prose), notebook.scroll, areas.prose);
    if let Some(challenge) = &open.descent.challenge {
        screen.lines(&[goal(open, challenge, areas.goal, screen.charset)], areas.goal);
    }
    if let Mode::Passes(open_passes) = &open.mode {
        let status_line = status(open, true, areas.status, screen.charset);
        let [upper, lower] = Layout::vertical([Length(1), Fill(1)]).areas(areas.charts.union(areas.details));
        screen.lines(&[status_line], upper);
        passes::render(open_passes, lower, screen);
        return has_more;
    }
    match (&open.table, &open.mode) {
        (Some(table), mode) if !matches!(mode, Mode::Ladder(_)) => tables::steps(open, table, areas.charts, screen),
        _ => screen.frame.render_widget(&charts(open, screen.charset, screen.theme), areas.charts),
    }
    if let Mode::Ladder(ladder) = &open.mode {
        tables::ladder(open, ladder, areas.status.union(areas.details), screen);
        return has_more;
    }
    let has_values = details::render(notebook, open, areas.details, screen);
    screen.lines(&[status(open, has_values, areas.status, screen.charset)], areas.status);
    match (&open.mode, &open.inspector) {
        (Mode::Editing(editor), _) => editor::render(open, editor, areas.panel, screen),
        (_, Some(inspector)) if !areas.panel.is_empty() => {
            has_more |= inspector::render(open, inspector, areas.panel, screen)
        }
        _ => {}
    }
    has_more
}

pub fn prose(notebook: &Notebook, open: &OpenDescent, area: Rect) -> Vec<Line> {
    let (prose, columns, charset) = (open.prose(&notebook.cell().text), prose_columns(area), notebook.setup.charset);
    let is_own_text = open.narration() == Narration::Text;
    let is_task = open.descent.challenge.is_some() || open.is_by_hand() || open.mode.is_adjusting();
    match &notebook.open.quiz {
        Some(question) => quiz::beside_descent(question, prose, !is_own_text, columns, charset),
        // The cell's own text speaks of the lesson's settings, so it steps back while the learner tries others.
        None if is_own_text && open.is_changed() && !is_task => {
            prose.lines(columns, charset).iter().map(|line| line.as_role(Role::Faint)).collect()
        }
        None => prose.lines(columns, charset).to_vec(),
    }
}

pub fn charts(open: &OpenDescent, charset: Charset, theme: Theme) -> Charts<'_> {
    let mut charted = open.charted();
    let mut kinds = charted.kinds();
    if let Mode::Ladder(ladder) = &open.mode {
        (charted.runs, kinds) = (&ladder.runs, vec![ChartKind::Cost]);
    }
    let mut scene = charted.scene();
    if let Mode::Moving(moving) = &open.mode {
        scene.held_ranges = Some(&moving.ranges);
    }
    Charts { renderer: &open.charts.renderer, kinds, scene, charset, theme }
}

fn goal(open: &OpenDescent, challenge: &Challenge, area: Rect, charset: Charset) -> Line {
    let (run, is_solved) = (open.runs.main(), open.outcome.is_solved());
    let earlier = if is_solved { " (you solved it earlier)" } else { "" };
    let standing = match open.is_goal_met() {
        Some(true) if is_solved => Line::new("✓ Solved", Role::Good),
        Some(true) => Line::new("Met, solution shown", Role::Strong),
        Some(false) => Line::new(format!("✗ Not met{earlier}"), Role::Bad),
        None if open.is_checking_goal() => Line::plain("Checking…"),
        None if open.is_matching() => Line::new(format!("{} edits{earlier}", Action::Edit), Role::Faint),
        None => Line::new(format!("{} left{earlier}", plural(run.settings().steps - run.step(), "step")), Role::Faint),
    };
    let goal = Line::new("Goal: ", Role::Strong);
    let goal = match &challenge.goal {
        Goal::Condition { condition, hold } => {
            let held = if *hold > 1 { format!(", last {hold} steps") } else { String::new() };
            goal.and(with_symbols(condition.text()), Role::Maths).and(held, Role::Plain)
        }
        Goal::Matches { .. } => goal.and(format!("the steps of {}", challenge.matched_name()), Role::Plain),
    };
    let columns = usize::from(area.width).saturating_sub(standing.spelled(charset).width() + 2);
    let without = goal.clone().and(format!(", without {}", challenge.forbidden_in_words()), Role::Plain);
    let goal = if challenge.forbid.is_empty() || without.spelled(charset).width() > columns { goal } else { without };
    goal.fitted(columns, charset).and("  ", Role::Plain).join(&standing)
}

/// The step, the rate and the cost, and then as much else as fits. `has_values` says that the lines under it give the
/// parameters' values.
fn status(open: &OpenDescent, has_values: bool, area: Rect, charset: Charset) -> Line {
    let (run, settings, is_narrow) = (open.run(), open.settings(), area.width < 60);
    // A number that changes keeps its width, so that the rest of the line holds still and need not be sent again.
    let steady = |name: &str, value: String| tables::named(name, if is_narrow { value } else { format!("{value:8}") });
    let total = if is_narrow || open.is_by_hand() { String::new() } else { format!(" of {}", settings.steps) };
    let step = tables::named("step", run.step().to_string()).and(&total, Role::Faint);
    let mut line = step.padded(5 + total.len() + if is_narrow { 0 } else { settings.steps.to_string().len() });

    let rate = match settings.rate.fixed().filter(|_| matches!(settings.search(), None | Some(Search::Newton))) {
        Some(rate) => tables::named("rate", short(rate)),
        None if settings.search() == Some(Search::DoubleHalve) => steady("next rate", short(run.rate())),
        None => steady("rate", short(run.rate())),
    };
    let mut items =
        Vec::from_iter((!open.hidden().settings && !open.is_by_hand() && settings.keys.rate.is_some()).then_some(rate));
    items.push(steady("cost", tables::cost(&open.runs, run)));
    let has_rows = open.is_comparison() && has_values;
    items.extend(tables::held_out(&open.runs, run).filter(|_| !has_rows).map(|loss| steady("held out", loss)));
    items.extend(tables::ending(open, run).filter(|_| !has_rows || tables::are_level(open)));
    if !has_values {
        // All of them, or none.
        let values = tables::values(run).into_iter().map(|(name, value)| tables::named(&name, value));
        items.extend(values.reduce(|all, next| all.and("  ", Role::Plain).join(&next)));
    }
    items.extend(open.is_changed().then(|| Line::new(format!("changed: {} resets", Action::Reset), Role::Faint)));
    for item in items {
        let longer = line.clone().and(if is_narrow { "  " } else { "   " }, Role::Plain).join(&item.spelled(charset));
        if longer.trimmed().width() <= area.width.into() {
            line = longer;
        }
    }
    line.trimmed()
}
