//! The inspector: all that is known of the run in focus, section by section.

use ratatui::layout::Rect;

use super::details;
use super::screen::{Screen, Scrolling};
use super::tables;
use crate::descent::{Ending, Parameter, Run};
use crate::notation::{Charset, Line, Role, aligned, count, digits, plural, short, with_symbols};
use crate::notebook::command::Action;
use crate::notebook::command::Action::{PickEntry, TurnRight};
use crate::notebook::descent::{AdviceState, Inspector, OpenDescent};
use crate::notebook::notice::Notice;
use crate::tutor;

/// Says whether it can be scrolled.
pub fn render(open: &OpenDescent, inspector: &Inspector, area: Rect, screen: &mut Screen) -> bool {
    let whose = if open.is_comparison() { format!(": {}", open.own_run().label) } else { String::new() };
    let inner = screen.panel(&Line::new(format!("Inspector{whose}"), Role::Heading), area);
    screen.scrolled(&lines(open, inspector, inner, screen.charset), inspector.scroll, inner) > 0
}

pub fn scrolling(open: &OpenDescent, inspector: &Inspector, area: Rect, charset: Charset) -> Scrolling {
    let inner = Rect { height: area.height - 1, ..area };
    Scrolling::new(lines(open, inspector, inner, charset).len(), inner)
}

fn lines(open: &OpenDescent, inspector: &Inspector, area: Rect, charset: Charset) -> Vec<Line> {
    let (run, hidden, area) = (open.run(), open.hidden(), Rect { width: area.width.saturating_sub(1), ..area });
    if open.runs.is_busy() {
        return vec![Line::plain("Working…")];
    }
    let table = |rows: Vec<Vec<Line>>| {
        aligned(&rows.iter().map(|row| row.iter().map(|cell| cell.spelled(charset)).collect()).collect::<Vec<_>>())
    };
    let unless = |is_hidden: bool, lines: &dyn Fn() -> Vec<Line>| if is_hidden { Vec::new() } else { lines() };
    let entries = inspector.entries(run.settings());
    let last_step = match Inspector::shows_one_entry(run.settings()) {
        true => format!("Last step of {}", with_symbols(&run.settings().names()[entries.start])),
        false => "Last step".to_owned(),
    };
    let sections = [
        ("Diagnosis", unless(hidden.diagnosis || open.is_by_hand(), &|| diagnosis(open))),
        ("Runs", unless(!open.is_comparison(), &|| table(tables::run_rows(open, area, charset)))),
        ("Arrays", unless(!run.objective().has_arrays(), &|| table(arrays(run, hidden.working)))),
        (&last_step, unless(hidden.working, &|| tutor::step_in_full(run, entries.clone()))),
        ("Parameters", [table(parameters(open, entries.clone())), picking_help(run)].concat()),
        ("Cost and rule", unless(hidden.working, &|| tutor::formulas(run))),
        ("Facts", table(facts(open))),
    ];
    let mut lines = Vec::new();
    for (heading, section) in sections.into_iter().filter(|(_, section)| !section.is_empty()) {
        lines.extend((!lines.is_empty()).then(Line::default));
        lines.push(Line::new(heading, Role::Strong));
        for line in section {
            // What runs over is indented, so that each sum starts at the edge.
            let rows = line.wrapped(usize::from(area.width).saturating_sub(2), charset).into_iter().enumerate();
            lines.extend(rows.map(|(row, line)| Line::plain(if row > 0 { "  " } else { "" }).join(&line)));
        }
    }
    lines
}

fn diagnosis(open: &OpenDescent) -> Vec<Line> {
    let diagnosis = open.diagnosis();
    // The evidence can give the minimum's place, which a lesson may keep back until the run ends.
    let evidence = diagnosis.evidence.iter().filter(|_| open.charted().scene().reveal).chain(&diagnosis.limit);
    let evidence: Vec<&str> = evidence.filter(|_| open.may_explain()).map(String::as_str).collect();
    let faint = |notice: Notice| Some(Line::new(notice.to_string(), Role::Faint));
    let advice = match open.advice() {
        AdviceState::Found(advice) => Some(
            Line::new("Advice: ", Role::Strong)
                .and(with_symbols(&advice.text), Role::Plain)
                .and(format!(" {}", Action::FollowAdvice), Role::Key)
                .and(" follows it.", Role::Plain),
        ),
        AdviceState::Withheld if !open.hidden().settings => faint(Notice::AdviceAfterHint),
        AdviceState::AtEnd => faint(Notice::AdviceAtEnd),
        AdviceState::Withheld | AdviceState::Trying | AdviceState::Nothing => None,
    };
    let evidence = (!evidence.is_empty()).then(|| Line::plain(with_symbols(&evidence.join(" "))));
    [details::in_words(&diagnosis)].into_iter().chain(evidence).chain(advice).collect()
}

/// Each array's shape, and the sizes of its values, of its gradient and of its step.
fn arrays(run: &Run, hides_working: bool) -> Vec<Vec<Line>> {
    let step = run.last_step().filter(|_| !hides_working);
    let row = |own: &Parameter| {
        let size =
            |value: &dyn Fn(usize) -> f64| short(own.entries().map(|entry| value(entry).powi(2)).sum::<f64>().sqrt());
        let mut cells = vec![with_symbols(&own.name), own.shape.to_string(), size(&|entry| run.parameters()[entry])];
        if let Some(step) = step {
            cells.push(size(&|entry| step.gradient()[entry]));
            cells.push(size(&|entry| step.after.parameters[entry] - step.before.parameters[entry]));
        }
        cells.iter().map(Line::plain).collect()
    };
    let headings = ["", "shape", "size", "of gradient", "of step"].map(|heading| Line::new(heading, Role::Faint));
    let headings = headings[..if step.is_some() { 5 } else { 3 }].to_vec();
    [headings].into_iter().chain(run.settings().parameters().iter().map(row)).collect()
}

/// These entries' values: now, at the exact minimum, and in the table's own units.
fn parameters(open: &OpenDescent, entries: std::ops::Range<usize>) -> Vec<Vec<Line>> {
    let (run, names) = (open.run(), open.settings().names());
    let exact =
        open.settings().exact().ok().filter(|_| open.charted().scene().reveal).map(|exact| exact.parameters.clone());
    let original = run.objective().original_units(run.parameters());
    let columns =
        [("now", Some(run.parameters().to_vec())), ("exact minimum", exact), ("now, in original units", original)];
    let columns: Vec<(&str, Vec<f64>)> =
        columns.into_iter().filter_map(|(name, values)| Some((name, values?))).collect();
    let headings =
        [""].into_iter().chain(columns.iter().map(|(name, _)| *name)).map(|name| Line::new(name, Role::Faint));
    let row = |entry: usize| {
        let values = columns.iter().map(|(_, values)| Line::plain(digits(values[entry], 6)).padded(10));
        [Line::plain(with_symbols(&names[entry]))].into_iter().chain(values).collect()
    };
    [headings.collect()].into_iter().chain(entries.map(row)).collect()
}

fn picking_help(run: &Run) -> Vec<Line> {
    let all = count(run.parameters().len() as u64);
    let help = format!("One of {all}. Press {PickEntry} to pick another, or {TurnRight} for the next.");
    Vec::from_iter(Inspector::shows_one_entry(run.settings()).then(|| Line::new(help, Role::Faint)))
}

fn facts(open: &OpenDescent) -> Vec<Vec<Line>> {
    let (run, settings, objective) = (open.run(), open.settings(), open.run().objective());
    let percent = |share: f64| format!("{:.1}%", 100.0 * share);
    let stopped = matches!(run.ending(), Some(Ending::Converged)) && !open.hidden().diagnosis;
    let short_move = if settings.batching.is_some() { "a pass" } else { "a step" };
    let rows = objective.rows().map(|rows| match objective.left_out() {
        0 => plural(rows as u64, "row"),
        left_out => format!("{}, {} left out", plural(rows as u64, "row"), count(left_out as u64)),
    });
    let facts = [
        (
            "stopped",
            settings
                .tolerance
                .filter(|_| stopped)
                .map(|least| format!("{short_move} was shorter than {}", short(least))),
        ),
        ("cost", Some(digits(run.cost(), 6))),
        (
            "lowest cost",
            settings.exact().ok().filter(|_| open.charted().scene().reveal).map(|exact| digits(exact.cost, 6)),
        ),
        ("held-out loss", run.state().holdout(objective).map(|loss| digits(loss, 6))),
        ("accuracy", objective.fit().and_then(|fit| fit.accuracy(run.parameters())).map(percent)),
        ("held-out accuracy", objective.fit().and_then(|fit| fit.holdout_accuracy(run.parameters())).map(percent)),
        ("data", rows),
    ];
    let mut keys = settings.spelled_out();
    // These are in the other sections.
    ["function", "model", "target", "define", "start", "update", "data", "penalty"]
        .iter()
        .for_each(|key| keys.clear(key));
    let keys = keys.entries().into_iter().filter(|_| !open.hidden().settings);
    let facts = facts.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))).chain(keys);
    facts
        .map(|(name, value)| {
            vec![Line::new(name.replacen('.', " ", 1), Role::Faint), Line::plain(value).fitted(200, Charset::Unicode)]
        })
        .collect()
}
