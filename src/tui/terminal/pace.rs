//! Decides when the link can take another frame.
//!
//! A write says nothing of the link, since sshd and the network hold minutes of frames. So frames are followed by a
//! question, "where is the cursor?", whose answer proves that they have arrived. The bytes that may be unanswered are
//! those that the link has been seen to carry in one round trip and a little more: a long link stays full, and a slow
//! one has no queue.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

pub const QUESTION: &str = "\x1b[6n";

/// Bytes a second that any link is trusted with: a little under 9,600 baud.
const SLOWEST: f64 = 800.0;
/// Bytes a second that carry a chart full of colour in about a second.
const FAST: f64 = 6000.0;
/// A fast link counts as slow once so many answers in a row have said that it is, since any link has a bad moment.
const SLOW_ANSWERS: u8 = 2;
/// A delay that says nothing of a link's speed.
const JITTER: Duration = Duration::from_millis(60);
/// The longest that frames should queue.
const QUEUE: Duration = Duration::from_millis(100);
/// How late an answer is before the terminal is taken not to give any.
const PATIENCE: Duration = Duration::from_secs(1);
/// The time between frames that nobody has asked for, while the link is stalled.
const TRICKLE: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Terminal {
    Untried,
    Answers,
    /// It has never answered.
    Silent,
    /// It has stopped answering: the link is down for now, or an answer was lost.
    Stalled,
}

struct Question {
    asked: Instant,
    /// The bytes that this question alone vouches for.
    bytes: f64,
    /// Those and all that were on their way before them.
    in_flight: f64,
}

pub struct Pace {
    terminal: Terminal,
    unanswered: VecDeque<Question>,
    /// The quickest answer so far.
    round_trip: Option<Duration>,
    /// After a stall, an answer may be to a question that was given up on, and so look quicker than it was.
    has_stalled: bool,
    /// The bytes that may be unanswered.
    window: f64,
    /// The answers in a row that have shown the link to be slower than [`FAST`].
    slow_answers: u8,
    /// The bytes ahead of the latest answer that had enough to time, and how long that answer took.
    last_load: (f64, Duration),
    /// Whether a question has been sent by itself. SSH may hold the first one back with the frame that follows it, so
    /// only this one is sure to time the empty link.
    has_probed: bool,
    /// When the slowest link would have carried what has been sent since the last question.
    unasked_until: Instant,
    /// The same for frames that no key called for. It is all there is to go by when the terminal does not answer.
    unprompted_until: Instant,
    prompted: bool,
}

fn carrying(bytes: f64) -> Duration {
    Duration::from_secs_f64(bytes / SLOWEST)
}

impl Pace {
    /// Starts as a first [`QUESTION`] is sent, ahead of any frame, to time the empty link.
    pub fn new(now: Instant) -> Self {
        Self {
            terminal: Terminal::Untried,
            unanswered: VecDeque::from([Question { asked: now, bytes: 0.0, in_flight: 0.0 }]),
            round_trip: None,
            has_stalled: false,
            window: 0.0,
            slow_answers: SLOW_ANSWERS,
            last_load: (0.0, Duration::ZERO),
            has_probed: false,
            unasked_until: now,
            unprompted_until: now,
            prompted: true,
        }
    }

    pub fn ready(&self, now: Instant) -> bool {
        match (self.terminal, self.unanswered.front()) {
            (Terminal::Answers, None) => true,
            (Terminal::Answers, Some(oldest)) => {
                // A fast link has a wide window, so it is a late answer that shows a sudden stall.
                self.in_flight(now) < self.window && now < oldest.asked + 2 * self.on_time()
            }
            _ => self.prompted || self.unprompted_until <= now + QUEUE,
        }
    }

    /// Whether the link can carry charts full of colour. It is taken to be slow until the first frame has been timed.
    /// With a terminal that never answers it cannot be timed, and gets the benefit of the doubt.
    pub fn is_fast(&self) -> bool {
        self.slow_answers < SLOW_ANSWERS || self.is_silent()
    }

    /// Whether the terminal has been given up on, without ever answering.
    pub fn is_silent(&self) -> bool {
        self.terminal == Terminal::Silent
    }

    /// Notes that the user has done something, and is waiting to see it.
    pub fn prompt(&mut self, now: Instant) {
        (self.prompted, self.unprompted_until) = (true, now);
    }

    /// Notes a frame, and says whether a [`QUESTION`] must follow it.
    pub fn send(&mut self, bytes: usize, now: Instant) -> bool {
        let time = carrying(bytes as f64);
        let stalled = self.terminal == Terminal::Stalled;
        if !std::mem::take(&mut self.prompted) {
            self.unprompted_until = self.unprompted_until.max(now) + if stalled { TRICKLE } else { time };
        }
        if stalled || self.terminal == Terminal::Silent {
            return stalled;
        }
        let hurried = self.unasked_until > now + QUEUE || !self.unanswered.is_empty();
        self.unasked_until = self.unasked_until.max(now) + time;
        // A lone frame that is small for this link cannot start a queue.
        let ask = hurried || bytes as f64 > self.window / 4.0;
        if ask {
            self.ask(now);
        }
        ask
    }

    /// Notes that a [`QUESTION`] is sent now.
    pub fn ask(&mut self, now: Instant) {
        self.unanswered.push_back(Question { asked: now, bytes: self.unasked(now), in_flight: self.in_flight(now) });
        self.unasked_until = now;
    }

    /// Says whether to send a [`QUESTION`] by itself now, to tell a link that is long from one that is slow.
    pub fn probe(&mut self, now: Instant) -> bool {
        let is_due = !self.has_probed && !self.is_fast() && self.last_load.0 > 0.0 && self.unanswered.is_empty();
        if is_due {
            self.has_probed = true;
            self.unanswered.push_back(Question { asked: now, bytes: 0.0, in_flight: 0.0 });
        }
        is_due
    }

    pub fn answer(&mut self, now: Instant) {
        self.terminal = Terminal::Answers;
        self.unprompted_until = now;
        let Some(question) = self.unanswered.pop_front() else { return };
        let taken = (now - question.asked).max(Duration::from_micros(1));
        if !self.has_stalled {
            self.round_trip = Some(self.round_trip.map_or(taken, |quickest| quickest.min(taken)));
        }
        if question.in_flight >= FAST * JITTER.as_secs_f64() {
            self.last_load = (question.in_flight, taken);
            self.judge_speed();
        } else if question.in_flight == 0.0 {
            self.judge_speed();
        }
        let carried = question.in_flight * self.on_time().div_duration_f64(taken);
        let trusted = self.round_trip.unwrap_or_default().as_secs_f64() * SLOWEST;
        // An answer that is on time shows only that the link can carry at least this much.
        self.window = carried.max(if taken < self.on_time() { self.window.max(trusted) } else { trusted });
    }

    /// Takes in how long the last load delayed its answer. A few bytes or a short delay may prove nothing.
    fn judge_speed(&mut self) {
        let (bytes, taken) = self.last_load;
        let delay = taken.saturating_sub(self.round_trip.filter(|_| self.has_probed).unwrap_or_default());
        if bytes >= FAST * (delay + JITTER).as_secs_f64() {
            self.slow_answers = 0;
        } else if bytes >= SLOWEST && delay > 5 * QUEUE {
            self.slow_answers = self.slow_answers.saturating_add(1);
        }
    }

    /// When to stop waiting for the answers that are owed, if any are.
    pub fn owed_until(&self) -> Option<Instant> {
        let oldest = self.unanswered.front()?;
        Some(match self.terminal {
            Terminal::Answers => oldest.asked + self.on_time() + 2 * PATIENCE + carrying(oldest.in_flight),
            _ => oldest.asked + PATIENCE,
        })
    }

    /// When the passing of time alone may next make the link ready.
    pub fn deadline(&self, now: Instant) -> Option<Instant> {
        let drained = self.unprompted_until.checked_sub(QUEUE).filter(|time| *time > now);
        self.owed_until().into_iter().chain(drained).min()
    }

    pub fn expire(&mut self, now: Instant) {
        if self.owed_until().is_some_and(|deadline| deadline <= now) {
            self.has_stalled = self.terminal == Terminal::Answers;
            self.terminal = if self.has_stalled { Terminal::Stalled } else { Terminal::Silent };
            self.unanswered.clear();
        }
    }

    fn on_time(&self) -> Duration {
        self.round_trip.unwrap_or_default() + QUEUE
    }

    fn unasked(&self, now: Instant) -> f64 {
        (self.unasked_until - now).as_secs_f64() * SLOWEST
    }

    fn in_flight(&self, now: Instant) -> f64 {
        self.unanswered.iter().map(|question| question.bytes).sum::<f64>() + self.unasked(now)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DELAY: Duration = Duration::from_millis(300);

    /// Offers 30 frames a second for 20 simulated seconds, after a first frame of 2,000 bytes, to a link with a round
    /// trip of `DELAY`. Returns the frames sent and the longest that one queued, in seconds, once the first is through.
    fn play(bytes_a_second: f64, frame: usize, answers: bool) -> (usize, f64) {
        let start = Instant::now();
        let mut pace = Pace::new(start);
        let mut due = VecDeque::from([start + DELAY]);
        let (mut free, mut frames, mut longest) = (start, 0, Duration::ZERO);
        for tick in 0..600 {
            let now = start + Duration::from_secs(tick) / 30;
            while let Some(arrival) = due.pop_front_if(|arrival| answers && *arrival <= now) {
                pace.answer(arrival);
            }
            pace.expire(now);
            if pace.ready(now) && (answers || tick == 0 || tick > 60) {
                let bytes = if tick == 0 { 2000 } else { frame };
                if tick > 120 {
                    longest = longest.max(free - now);
                }
                free = free.max(now) + Duration::from_secs_f64(bytes as f64 / bytes_a_second);
                due.extend(pace.send(bytes, now).then_some(free + DELAY));
                frames += 1;
            }
        }
        (frames, longest.as_secs_f64())
    }

    #[test]
    fn a_slow_link_is_kept_busy_with_no_backlog() {
        for (frame, answers) in [(40, true), (150, true), (400, true), (150, false)] {
            let (frames, queued) = play(960.0, frame, answers);
            assert!(queued < 0.5, "frames of {frame} bytes queued for {queued} s");
            assert!(frames * frame > 960 * 20 / 2, "only {frames} frames of {frame} bytes");
        }
    }

    #[test]
    fn a_long_fast_link_drops_few_frames() {
        for frame in [150, 1500] {
            let (frames, _) = play(1e6, frame, true);
            assert!(frames > 540, "{frames} of 600 frames of {frame} bytes");
        }
    }

    #[test]
    fn a_link_is_fast_once_it_has_proved_so_and_until_it_is_slow_twice_running() {
        let mut now = Instant::now();
        let mut pace = Pace::new(now);
        pace.answer(now + DELAY);
        assert!(!pace.is_fast());
        for (bytes_a_second, is_fast) in [(960.0, false), (1e5, true), (960.0, true), (960.0, false), (1e5, true)] {
            now += Duration::from_secs(60);
            assert!(pace.send(100_000, now));
            now += DELAY + Duration::from_secs_f64(100_000.0 / bytes_a_second);
            pace.answer(now);
            assert_eq!(pace.is_fast(), is_fast);
        }
    }

    #[test]
    fn a_long_link_is_told_from_a_slow_one_even_if_the_first_two_answers_come_together() {
        for (round_trip, is_fast) in [(Duration::from_secs(1), true), (Duration::from_millis(20), false)] {
            let start = Instant::now();
            let mut pace = Pace::new(start);
            assert!(pace.send(1000, start) && !pace.probe(start));
            let later = start + Duration::from_secs(1);
            (0..2).for_each(|_| pace.answer(later));
            assert!(!pace.is_fast() && pace.probe(later));
            pace.answer(later + round_trip);
            assert!(pace.is_fast() == is_fast && !pace.probe(later + round_trip));
        }
    }

    #[test]
    fn single_keys_on_a_fast_link_cost_no_question() {
        let start = Instant::now();
        let mut pace = Pace::new(start);
        assert!(pace.send(2000, start));
        (0..2).for_each(|_| pace.answer(start + DELAY));
        assert!((1..100).all(|key| !pace.send(250, start + key * Duration::from_millis(500))));
    }

    #[test]
    fn a_stalled_link_gets_a_frame_for_each_key_and_little_else_until_it_answers() {
        let start = Instant::now();
        let mut pace = Pace::new(start);
        pace.answer(start);
        let minute = (0..1800).map(|tick| start + Duration::from_secs(tick) / 30);
        let sent = minute.filter(|now| {
            pace.expire(*now);
            pace.ready(*now) && pace.send(500, *now)
        });
        assert!((2..15).contains(&sent.count()));
        let later = start + Duration::from_secs(60);
        for _ in 0..100 {
            pace.prompt(later);
            assert!(pace.ready(later) && pace.send(500, later));
        }
        pace.answer(later);
        assert!(pace.ready(later));
    }
}
