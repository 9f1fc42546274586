//! `downhill report --watch`: the room, live.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use ratatui::Frame;

use crate::cli::{Console, Failure, Outcome};
use crate::diagnostic::Diagnostic;
use crate::lesson::{Review, Watch};
use crate::notation::{Charset, Line, Role, Theme, aligned, plural};
use crate::notebook::Key;
use crate::progress::{Outcome::Shown, Time};
use crate::serve::{Member, Room, Seat};
use crate::tui::terminal::{Event, Terminal};

const PERIOD: Duration = Duration::from_secs(1);
/// The watch rests for at least this many times as long as it works, whatever the size of the class.
const REST: u32 = 10;
/// A learner who has changed nothing for this many seconds is idle.
const IDLE: u64 = 120;
const NAME_COLUMNS: usize = 24;
const PLACE_COLUMNS: usize = 18;
/// The summary, a blank line and the headings.
const TOP_ROWS: usize = 3;

type Source<'a, T> = &'a dyn Fn() -> Result<T, Diagnostic>;

/// The class, looked at again and again.
struct Watcher<'a> {
    review: Source<'a, Review>,
    members: Source<'a, Vec<Member>>,
    edits: Watch,
    room: Room,
    seats: Vec<Seat>,
    due: Instant,
}

pub fn main(review: Source<Review>, members: Source<Vec<Member>>, console: &mut Console) -> Outcome {
    // The learners' keys come first.
    rustix::process::nice(10).ok();
    let Review { course, sources, .. } = review()?;
    let (edits, room) = (Watch::new(sources, PERIOD), Room::new(course));
    let mut watcher = Watcher { review, members, edits, room, seats: Vec::new(), due: Instant::now() };
    if io::stdin().is_terminal() && io::stdout().is_terminal() {
        show(&mut watcher, console)
    } else {
        print(&mut watcher, console)
    }
}

fn show(watcher: &mut Watcher, console: &Console) -> Outcome {
    let (mut terminal, mut scroll) = (Terminal::open()?, 0_usize);
    terminal.choose_charset(console.ascii.then_some(Charset::Ascii));
    loop {
        watcher.look();
        let page = terminal.size().1.saturating_sub(TOP_ROWS + 1).max(1);
        scroll = scroll.min(watcher.seats.len().saturating_sub(page));
        if terminal.ready() {
            let (charset, theme) = (terminal.charset(), terminal.theme());
            terminal.draw(|frame| render(&watcher.seats, scroll, frame, charset, theme))?;
        }
        for event in terminal.wait(Some(watcher.due.saturating_duration_since(Instant::now()))) {
            match event {
                Event::Quit(signal) => return signal.map_or(Ok(()), |signal| Err(Failure::Signal(signal))),
                Event::Key(key) if matches!(key.on_qwerty(), Key::Char('q') | Key::Ctrl('c')) => return Ok(()),
                Event::Key(Key::Ctrl('l')) => terminal.redraw(),
                Event::Key(Key::Ctrl('z')) => terminal.suspend()?,
                Event::Key(Key::Down) => scroll += 1,
                Event::Key(Key::Up) => scroll = scroll.saturating_sub(1),
                Event::Key(Key::PageDown | Key::Char(' ')) => scroll += page,
                Event::Key(Key::PageUp) => scroll = scroll.saturating_sub(page),
                Event::Key(Key::Home) => scroll = 0,
                _ => {}
            }
        }
    }
}

/// With no terminal to draw on, the table is printed each time that it changes.
fn print(watcher: &mut Watcher, console: &mut Console) -> Outcome {
    let mut printed = Vec::new();
    loop {
        watcher.look();
        let now: Vec<String> = lines(&watcher.seats, console.charset(&io::stdout())).iter().map(Line::text).collect();
        if now != printed {
            now.iter().chain([&String::new()]).try_for_each(|line| console.line(line))?;
            console.output.flush()?;
            printed = now;
        }
        std::thread::sleep(watcher.due.saturating_duration_since(Instant::now()));
    }
}

impl Watcher<'_> {
    /// Looks again, if that is due. A course or a roster that cannot be read just now stays as it was.
    fn look(&mut self) {
        let began = Instant::now();
        if began < self.due {
            return;
        }
        if self.edits.saw_a_save()
            && let Ok(Review { course, sources, .. }) = (self.review)()
        {
            self.edits.add(sources);
            self.room = Room::new(course);
        }
        if let Ok(members) = (self.members)() {
            self.seats = self.room.seats(members);
        }
        self.due = Instant::now() + (began.elapsed() * REST).clamp(PERIOD, 10 * PERIOD);
    }
}

fn render(seats: &[Seat], scroll: usize, frame: &mut Frame, charset: Charset, theme: Theme) {
    let (columns, rows) = (usize::from(frame.area().width), usize::from(frame.area().height));
    let mut lines = lines(seats, charset);
    lines.drain(TOP_ROWS..TOP_ROWS + scroll);
    let below = lines.len().saturating_sub(rows - 1);
    lines.resize(rows - 1, Line::default());
    let scrolling =
        if below + scroll > 0 { format!("↑↓ scroll: {scroll} above, {below} below   ") } else { String::new() };
    lines.push(Line::new(scrolling + "q quit", Role::Faint));
    for (row, line) in (0..).zip(&lines) {
        let mut column = 1;
        for span in &line.fitted(columns - 1, charset).0 {
            (column, _) = frame.buffer_mut().set_stringn(column, row, &span.text, columns, theme.style(span.role));
        }
    }
}

fn lines(seats: &[Seat], charset: Charset) -> Vec<Line> {
    let connected = seats.iter().filter(|seat| seat.is_connected).count();
    let stuck = seats.iter().filter(|seat| seat.stuck_since.is_some()).count();
    let summary = Line::new(format!("{connected} of {} connected, {stuck} stuck", seats.len()), Role::Strong);
    let headings = ["learner", "now", "at", "last tried"].map(|heading| Line::new(heading, Role::Faint)).to_vec();
    let rows: Vec<Vec<Line>> = [headings].into_iter().chain(seats.iter().map(|seat| row(seat, charset))).collect();
    [summary, Line::default()].into_iter().chain(aligned(&rows)).collect()
}

fn row(seat: &Seat, charset: Charset) -> Vec<Line> {
    let role = if seat.is_connected { Role::Plain } else { Role::Faint };
    let quiet = seat.activity.as_ref().and_then(|activity| activity.active.seconds_ago());
    let now = match (seat.stuck_since.and_then(Time::seconds_ago), seat.is_connected, quiet) {
        (Some(seconds), ..) => Line::new(format!("stuck {}", span_of_time(seconds)), Role::Bad),
        (_, true, Some(seconds @ IDLE..)) => Line::new(format!("idle {}", span_of_time(seconds)), Role::Warning),
        (_, true, _) => Line::new("working", Role::Good),
        (_, false, Some(seconds)) => Line::new(format!("away {}", span_of_time(seconds)), role),
        (_, false, None) => Line::new("away", role),
    };
    let mut cells = vec![Line::new(&seat.label, role).fitted(NAME_COLUMNS, charset), now];
    let Some(activity) = &seat.activity else { return cells };
    let (lesson, cell) = activity.place;
    let name = if activity.is_practice { "in practice" } else { &activity.cell_id };
    cells.push(Line::new(format!("{lesson}.{cell} {name}"), role).fitted(PLACE_COLUMNS, charset));
    if let Some(exercise) = &activity.exercise {
        let (tries, hints) = (exercise.history.attempts.len(), exercise.history.hints as u64);
        let mut facts = Vec::from_iter((exercise.cell != cell).then(|| format!("{lesson}.{}", exercise.cell)));
        facts.extend(match exercise.outcome {
            Shown => Some("shown".to_owned()),
            outcome if outcome.is_solved() => Some("solved".to_owned()),
            _ => (tries > 0).then(|| format!("{tries} wrong")),
        });
        facts.extend((hints > 0).then(|| plural(hints, "hint")));
        let answer = exercise.last_answer.as_ref().map(|answer| format!(": {answer}")).unwrap_or_default();
        cells.push(Line::new(facts.join(", "), Role::Faint).and(answer, role).spelled(charset));
    }
    cells
}

fn span_of_time(seconds: u64) -> String {
    match seconds {
        0..60 => format!("{seconds} s"),
        60..7200 => format!("{} min", seconds / 60),
        7200..172_800 => format!("{} h", seconds / 3600),
        _ => format!("{} d", seconds / 86_400),
    }
}
