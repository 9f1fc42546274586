//! A quiz's lines: its choices or typed answers, and what the last answer teaches.

use crate::lesson::{Answer, Choices};
use crate::notation::{Charset, Line, Role, aligned, list, with_symbols};
use crate::notebook::command::{Action, CONFIRM};
use crate::notebook::notice::sentence;
use crate::notebook::quiz::{OpenQuiz, Submission};
use crate::prose::Prose;

/// The typed answers that stay in view.
const MOST_TYPED: usize = 3;
/// The characters that the prompt has left for a formula's names, at 80 columns.
const LONGEST_NAMES: usize = 30;
/// More choices than these take rows from a descent's charts, unless they stand side by side.
const ROWS_UNDER_CHARTS: usize = 4;

/// What stands above a descent's charts. The question stays until it is settled, and what the quiz has to say takes
/// the place of the cell's prose. A note that comes later is shown again.
pub fn beside_descent(open: &OpenQuiz, prose: &Prose, is_note: bool, columns: usize, charset: Charset) -> Vec<Line> {
    let newest_hint = || hints(open, columns, charset).pop().unwrap_or_default();
    let feedback = match fault(open) {
        Some(fault) => fault.wrapped(columns, charset),
        None if open.is_hint_newest && !open.is_over() => newest_hint(),
        None => verdict(open, columns, charset),
    };
    let [prose, question] = [prose, &open.quiz.question].map(|text| text.lines(columns, charset).to_vec());
    match (feedback.is_empty(), open.is_over()) {
        (true, _) => [prose, question].concat(),
        (false, false) => [question, feedback].concat(),
        (false, true) => [feedback, if is_note { prose } else { Vec::new() }].concat(),
    }
}

/// The choices, or the typed answers so far with a last line for the next.
pub fn answers(open: &OpenQuiz, columns: usize, charset: Charset) -> Vec<Line> {
    if open.choices().is_some() {
        return choices(open, columns, charset);
    }
    let latest = open.submissions[open.submissions.len().saturating_sub(MOST_TYPED)..].iter();
    let prompt = (open.field.is_some() || !open.is_over()).then(|| prompt(open));
    latest.map(|given| mark(given.mark.is_right, charset).and(&given.text, Role::Plain)).chain(prompt).collect()
}

/// The choices, in two columns if they are many and short. No lines if the answer is typed.
pub fn choices_under_charts(open: &OpenQuiz, columns: usize, charset: Charset) -> Vec<Line> {
    let lines = choices(open, columns, charset);
    let is_line_each = open.choices().is_some_and(|choices| choices.list.len() == lines.len());
    if lines.len() <= ROWS_UNDER_CHARTS || !is_line_each {
        return lines;
    }
    let height = lines.len().div_ceil(2);
    let rows: Vec<Vec<Line>> = (0..height).map(|row| lines[row..].iter().step_by(height).cloned().collect()).collect();
    let side_by_side = aligned(&rows);
    if side_by_side.iter().all(|line| line.width() <= columns) { side_by_side } else { lines }
}

fn choices(open: &OpenQuiz, columns: usize, charset: Charset) -> Vec<Line> {
    let Some(Choices { list, needs_all, .. }) = open.choices() else { return Vec::new() };
    let mut lines = Vec::new();
    for (index, choice) in list.iter().enumerate() {
        let was_picked = open.submissions.iter().any(|given| given.picks.contains(&index));
        let is_known = if *needs_all { open.is_over() } else { was_picked || (open.is_revealed() && choice.correct) };
        let lead = match (is_known, needs_all) {
            (true, false) => mark(choice.correct, charset),
            (true, true) => Line::plain(" ").join(&mark(choice.correct, charset)).and(" ", Role::Plain),
            (false, false) => Line::plain("  "),
            (false, true) if open.ticked.contains(&index) => Line::new("[x] ", Role::Strong),
            (false, true) => Line::new("[ ] ", Role::Faint),
        };
        let lead = lead.and(format!("{}  ", index + 1), Role::Key);
        let (indent, text) =
            (" ".repeat(lead.width()), choice.text.lines(columns.saturating_sub(lead.width()), charset));
        lines.push(lead.join(text.first().unwrap_or(&Line::default())));
        lines.extend(text.iter().skip(1).map(|line| Line::plain(&indent).join(line)));
    }
    lines
}

pub fn field_label() -> Line {
    Line::new("Your answer: ", Role::Warning)
}

/// The place of the field, which says how to open it.
pub fn prompt(open: &OpenQuiz) -> Line {
    let what = match &open.quiz.answer {
        Answer::Numbers(key) if key.values.len() > 1 => format!("{} numbers, with a comma between", key.values.len()),
        Answer::Formula(key) => match list(key.names(), "and") {
            names if (1..=LONGEST_NAMES).contains(&names.len()) => format!("a formula in {names}"),
            _ => "a formula".to_owned(),
        },
        _ => "it".to_owned(),
    };
    let help = if open.field.is_none() { format!("press {CONFIRM} and type {what}") } else { String::new() };
    field_label().and(help, Role::Faint)
}

/// What is being typed, set as maths under the field.
pub fn preview(open: &OpenQuiz, columns: usize, charset: Charset) -> Option<Line> {
    let latex = open.quiz.answer.preview(open.field.as_ref()?.text())?;
    Some(read_as(&latex, columns, charset))
}

pub fn read_as(latex: &str, columns: usize, charset: Charset) -> Line {
    let maths = Prose::new(&format!("\\({latex}\\)")).lines(10 * columns, charset).first().cloned().unwrap_or_default();
    Line::new("   reads as: ", Role::Faint).join(&maths).fitted(columns, charset)
}

/// What stands under the answers in a cell with no descent: how the typing reads, the last verdict, and the hints.
pub fn feedback(open: &OpenQuiz, columns: usize, charset: Charset) -> Vec<Line> {
    let typing = match fault(open) {
        Some(fault) => fault.wrapped(columns, charset),
        None => vec![preview(open, columns, charset).unwrap_or_default()],
    };
    let how_to_tick = (open.choices().is_some_and(|choices| choices.needs_all) && !open.has_answered()).then(|| {
        vec![Line::new(format!("Tick every right one by its number, and then press {CONFIRM}."), Role::Faint)]
    });
    let hints = if open.is_over() { Vec::new() } else { hints(open, columns, charset).concat() };
    let mut blocks = vec![how_to_tick.unwrap_or_else(|| verdict(open, columns, charset)), hints];
    blocks.retain(|block| !block.is_empty());
    let (rest, is_typing) = (blocks.join(&Line::default()), open.field.is_some());
    match (is_typing, rest.is_empty()) {
        (false, true) => rest,
        (false, false) => [vec![Line::default()], rest].concat(),
        (true, true) => typing,
        (true, false) => [typing, vec![Line::default()], rest].concat(),
    }
}

fn fault(open: &OpenQuiz) -> Option<Line> {
    Some(Line::new(sentence(open.field.as_ref()?.fault()?), Role::Bad))
}

fn hints(open: &OpenQuiz, columns: usize, charset: Charset) -> Vec<Vec<Line>> {
    let shown = (1..).zip(&open.quiz.hints[..open.hints]);
    shown
        .map(|(number, hint)| hint.prefixed(&format!("**Hint {number}:** ")).lines(columns, charset).to_vec())
        .collect()
}

/// What there is to say of the last answer, and why.
fn verdict(open: &OpenQuiz, columns: usize, charset: Charset) -> Vec<Line> {
    let Some(last) = open.submissions.last() else { return Vec::new() };
    let is_told = open.is_revealed() && !open.is_found();
    let right = |rest: &str| Line::new("Right.", Role::Good).and(rest, Role::Plain);
    let mut headline = match (last.mark.is_right, open.choices().map(|choices| choices.needs_all)) {
        _ if is_told => Line::new(format!("The answer is {}.", answer_in_words(&open.quiz.answer)), Role::Strong),
        (true, Some(true)) if open.assessment.by_elimination => right(" It took so many tries that it earns no mark."),
        (true, _) if open.assessment.by_elimination => right(" It was the only choice left, so it earns no mark."),
        (true, _) if open.assessment.outcome.is_solved() => right(""),
        (true, _) => Line::new("That is the answer.", Role::Strong)
            .and(" An answer was shown first, so it does not count as solved.", Role::Plain),
        (false, _) if last.mark.remark.is_empty() => Line::new("Not quite.", Role::Bad),
        (false, _) => Line::new("Not quite. ", Role::Bad).and(with_symbols(&last.mark.remark), Role::Plain),
    };
    let reasons = reasons(open, last, is_told);
    let mut reasons: Vec<Line> = reasons.into_iter().flat_map(|why| why.lines(columns, charset).to_vec()).collect();
    if !open.is_over() && open.field.is_none() {
        let help = if open.has_more_hints() { "a hint" } else { "the answer" };
        let again = format!("Try again, or press {} for {help}.", Action::Hint);
        match last.mark.remark.is_empty() || reasons.is_empty() {
            true => headline.push(format!(" {again}"), Role::Plain),
            false => reasons.push(Line::plain(again)),
        }
    }
    [headline.wrapped(columns, charset), reasons].concat()
}

fn answer_in_words(answer: &Answer) -> String {
    match answer.choices() {
        Some(choices) => {
            list(choices.correct().map(|index| (index + 1).to_string()), if choices.needs_all { "and" } else { "or" })
        }
        None => answer.text(),
    }
}

/// The author's words on the last answer or, once that is known, on the right one.
fn reasons<'a>(open: &'a OpenQuiz, last: &Submission, is_told: bool) -> Vec<&'a Prose> {
    let mistake = last.mark.mistake.filter(|_| !is_told).map(|mistake| &open.quiz.mistakes[mistake].why);
    let of_choices = open.choices().map(|choices| {
        let shown: Vec<usize> = match (is_told || last.mark.is_right, choices.needs_all) {
            (true, true) => choices.correct().collect(),
            (true, false) if is_told => choices.correct().take(1).collect(),
            (false, true) => last.picks.iter().copied().filter(|pick| !choices.list[*pick].correct).take(1).collect(),
            (_, false) => last.picks.clone(),
        };
        shown.into_iter().map(|index| &choices.list[index].why)
    });
    mistake
        .into_iter()
        .chain(of_choices.into_iter().flatten())
        .chain(open.is_over().then_some(&open.quiz.why))
        .collect()
}

fn mark(is_right: bool, charset: Charset) -> Line {
    if is_right { Line::new("✓ ", Role::Good) } else { Line::new("✗ ", Role::Bad) }.spelled(charset)
}
