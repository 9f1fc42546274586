//! Turns the terminal's bytes into keys, however a link has split or joined them.
//!
//! Sequences are delimited here, by their shape in ECMA-48, and termina names each whole one. Left to find the ends
//! itself, it spills the tail of an unknown reply as keys, or swallows the keys that follow.

use std::time::{Duration, Instant};

use termina::event::{KeyCode, KeyEventKind, Modifiers, MouseButton, MouseEventKind};

use super::event::{Event, key_for, plain_form};
use crate::notebook::Key;

const ESC: u8 = 0x1b;
const CTRL_C: u8 = 0x03;
const DELETE: u8 = 0x7f;
const PASTE_START: &[u8] = b"\x1b[200~";
const PASTE_END: &[u8] = b"\x1b[201~";

/// How long an ESC stays alone before it counts as the Esc key.
const ESC_WAIT: Duration = Duration::from_millis(100);
/// How long the rest of a sequence is waited for.
const SEQUENCE_WAIT: Duration = Duration::from_secs(1);
/// The bytes that are kept of one sequence or paste.
const LONGEST: usize = 1 << 16;

#[derive(Default)]
pub struct Input {
    pub events: Vec<Event>,
    /// The cursor position reports that have come, which are for [`super::pace`].
    pub answers: usize,
    /// The next of them answers the sample of characters.
    pub awaits_measure: bool,
    /// An unfinished sequence, and when it began.
    partial: Vec<u8>,
    since: Option<Instant>,
    /// The lone ESC in `partial` has been reported as a key. It stays in case the rest of an arrow is only late.
    escaped: bool,
    after_return: bool,
}

/// What a byte is to the unfinished sequence before it.
enum Part {
    Middle,
    Last,
    Foreign,
}

fn part(partial: &[u8], byte: u8) -> Part {
    match (partial, byte) {
        ([], ESC | 0xc2..=0xf4) => Part::Middle,
        ([], _) => Part::Last,
        ([ESC], b'[' | b'O' | b']' | b'P' | b'_') => Part::Middle,
        ([ESC], _) => Part::Foreign,
        // Strings, which end with BEL or ESC \.
        ([ESC, b']' | b'P' | b'_', .., ESC], b'\\') | ([ESC, b']' | b'P' | b'_', ..], 0x07) => Part::Last,
        ([ESC, b']' | b'P' | b'_', .., ESC], _) => Part::Foreign,
        ([ESC, b']' | b'P' | b'_', ..], ESC | 0x20..) => Part::Middle,
        (_, ..0x20) | ([ESC, _], b' ') => Part::Foreign,
        // An old mouse report has three raw bytes after its M, and the Linux console's F1 is ESC [ [ A.
        ([ESC, b'[', b'M', _, _], _) => Part::Last,
        ([ESC, b'['], b'M' | b'[') | ([ESC, b'[', b'M', ..], _) => Part::Middle,
        ([ESC, ..], 0x20..0x40) => Part::Middle,
        ([ESC, ..], 0x40..0x7f) => Part::Last,
        ([lead @ 0xc2..=0xf4, ..], 0x80..0xc0) if partial.len() + 1 < lead.leading_ones() as usize => Part::Middle,
        ([0xc2..=0xf4, ..], 0x80..0xc0) => Part::Last,
        _ => Part::Foreign,
    }
}

impl Input {
    pub fn feed(&mut self, bytes: &[u8], now: Instant) {
        for (index, &byte) in bytes.iter().enumerate() {
            if byte != CTRL_C && self.partial.starts_with(PASTE_START) {
                self.paste(byte, now);
            } else if index > 0 && self.partial == [ESC] && (byte.is_ascii_lowercase() || byte == DELETE) {
                // In one packet, this is the key with Alt. macOS sends Option with an arrow as Alt-b or Alt-f.
                self.take();
                match byte {
                    b'b' => self.events.push(Event::Key(Key::Left)),
                    b'f' => self.events.push(Event::Key(Key::Right)),
                    DELETE => self.events.push(Event::Key(Key::Backspace)),
                    _ => {}
                }
            } else {
                self.push(byte, now);
            }
        }
    }

    /// When to call [`Self::expire`], if no more bytes come first.
    pub fn deadline(&self) -> Option<Instant> {
        Some(self.since? + if self.is_lone_escape() { ESC_WAIT } else { SEQUENCE_WAIT })
    }

    pub fn expire(&mut self, now: Instant) {
        while self.deadline().is_some_and(|deadline| deadline <= now) {
            if self.is_lone_escape() {
                self.events.push(Event::Key(Key::Esc));
                self.escaped = true;
            } else {
                self.abandon();
            }
        }
    }

    fn is_lone_escape(&self) -> bool {
        self.partial == [ESC] && !self.escaped
    }

    fn push(&mut self, byte: u8, now: Instant) {
        match part(&self.partial, byte) {
            Part::Foreign => {
                self.abandon();
                self.push(byte, now);
            }
            Part::Middle => {
                self.since.get_or_insert(now);
                self.partial.truncate(LONGEST);
                self.partial.push(byte);
            }
            Part::Last => {
                self.partial.push(byte);
                if self.partial != PASTE_START {
                    let sequence = self.take();
                    self.name(&sequence);
                }
            }
        }
    }

    fn paste(&mut self, byte: u8, now: Instant) {
        self.since = Some(now);
        if self.partial.len() > LONGEST + PASTE_END.len() {
            self.partial.remove(LONGEST);
        }
        self.partial.push(byte);
        if self.partial.ends_with(PASTE_END) {
            self.partial.truncate(self.partial.len() - PASTE_END.len());
            let text = String::from_utf8_lossy(&self.take()[PASTE_START.len()..]).chars().map(plain_form).collect();
            self.events.push(Event::Paste(text));
        }
    }

    fn abandon(&mut self) {
        if self.is_lone_escape() {
            self.events.push(Event::Key(Key::Esc));
        }
        self.take();
    }

    fn take(&mut self) -> Vec<u8> {
        (self.since, self.escaped) = (None, false);
        std::mem::take(&mut self.partial)
    }

    fn name(&mut self, sequence: &[u8]) {
        let after_return = std::mem::replace(&mut self.after_return, sequence == b"\r");
        let key = match sequence {
            b"\n" | b"\0" if after_return => None,
            b"\n" => Some(Key::Enter),
            b"\x08" => Some(Key::Backspace),
            [ESC, b'[', b'0'..=b'9', .., b'R'] => {
                self.answers += 1;
                if std::mem::take(&mut self.awaits_measure) {
                    self.events.push(Event::Measured(columns_into_first_row(sequence).unwrap_or(0)));
                }
                None
            }
            [ESC, b']' | b'P' | b'_', ..] => None,
            [ESC, b'[', b'<' | b'M', ..] => return self.events.extend(click(sequence)),
            // Characters out of a sequence are the tail of one that termina does not know.
            [ESC, ..] => decode(sequence).filter(|key| !matches!(key, Key::Char(_))),
            _ => decode(sequence),
        };
        self.events.extend(key.map(Event::Key));
    }
}

/// From a report of the cursor's position, which counts from 1.
fn columns_into_first_row(report: &[u8]) -> Option<u16> {
    str::from_utf8(report).ok()?.strip_prefix("\x1b[1;")?.strip_suffix('R')?.parse::<u16>().ok()?.checked_sub(1)
}

fn parse(sequence: &[u8]) -> Option<termina::Event> {
    let mut parser = termina::Parser::default();
    parser.parse(sequence, false);
    parser.pop()
}

/// The other buttons, the wheel and a button's release have no use.
fn click(sequence: &[u8]) -> Option<Event> {
    let termina::Event::Mouse(mouse) = parse(sequence)? else { return None };
    let is_held =
        matches!(mouse.kind, MouseEventKind::Down(MouseButton::Left) | MouseEventKind::Drag(MouseButton::Left));
    is_held.then_some(Event::Click((mouse.column, mouse.row).into()))
}

fn decode(sequence: &[u8]) -> Option<Key> {
    match parse(sequence)? {
        termina::Event::Key(key) if key.kind != KeyEventKind::Release => {
            key_for!(key.code, KeyCode::Escape, key.modifiers.contains(Modifiers::CONTROL))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// The events from packets that arrive so many milliseconds apart, followed by silence.
    fn read(packets: &[&[u8]], gap: u64) -> Vec<Event> {
        let (mut input, mut now) = (Input::default(), Instant::now());
        for packet in packets {
            input.feed(packet, now);
            now += Duration::from_millis(gap);
            input.expire(now);
        }
        input.expire(now + SEQUENCE_WAIT);
        input.events
    }

    fn keys(keys: &[Key]) -> Vec<Event> {
        keys.iter().copied().map(Event::Key).collect()
    }

    #[test]
    fn each_form_of_a_key_is_one_key_whole_or_byte_by_byte() {
        let forms: [(Key, &[&str]); 9] = [
            (Key::Right, &["\x1b[C", "\x1bOC", "\x1b[1;5C"]),
            (Key::Home, &["\x1b[H", "\x1bOH", "\x1b[1~", "\x1b[7~"]),
            (Key::End, &["\x1b[F", "\x1bOF", "\x1b[4~", "\x1b[8~"]),
            (Key::PageDown, &["\x1b[6~"]),
            (Key::BackTab, &["\x1b[Z"]),
            (Key::Backspace, &["\x7f", "\x08"]),
            (Key::Enter, &["\r", "\n", "\r\n", "\r\0"]),
            (Key::Ctrl('z'), &["\x1a"]),
            (Key::Char('勾'), &["勾"]),
        ];
        for (key, form) in forms.iter().flat_map(|(key, forms)| forms.iter().map(move |form| (*key, form))) {
            assert_eq!(read(&[form.as_bytes()], 0), keys(&[key]), "{form:?}");
            assert_eq!(read(&form.as_bytes().chunks(1).collect::<Vec<_>>(), 90), keys(&[key]), "{form:?}");
        }
    }

    #[test]
    fn esc_is_a_key_alone_and_right_before_another() {
        assert_eq!(read(&[b"\x1b"], 0), keys(&[Key::Esc]));
        assert_eq!(read(&[b"\x1b\x1b[C\x1b", b"q"], 0), keys(&[Key::Esc, Key::Right, Key::Esc, Key::Char('q')]));
        assert_eq!(read(&[b"\x1b", b"q"], 500), keys(&[Key::Esc, Key::Char('q')]));
    }

    #[test]
    fn alt_with_a_letter_is_neither_esc_nor_that_letter() {
        assert_eq!(read(&[b"\x1bf\x1bb\x1bq\x1b[1;3C"], 0), keys(&[Key::Right, Key::Left, Key::Right]));
    }

    #[test]
    fn full_width_and_arabic_digits_are_digits() {
        assert_eq!(read(&["－０．８。٣۹".as_bytes()], 0), keys(&['-', '0', '.', '8', '.', '3', '9'].map(Key::Char)));
        assert_eq!(read(&["\x1b[200~１／２\x1b[201~".as_bytes()], 0), [Event::Paste("1/2".to_owned())]);
    }

    #[test]
    fn the_late_half_of_a_key_is_not_typed_as_text() {
        assert_eq!(read(&[b"\x1b", b"[6~"], 500), keys(&[Key::Esc, Key::PageDown]));
    }

    #[test]
    fn a_broken_sequence_does_not_eat_the_next_key() {
        assert_eq!(read(&[b"\x1b[", b"q"], 1000), keys(&[Key::Char('q')]));
        assert_eq!(read(&[b"\x1b[\x1b[C\x1b[ \xe9q"], 0), keys(&[Key::Right, Key::Char(' '), Key::Char('q')]));
    }

    #[test]
    fn replies_and_reports_are_not_keys() {
        let replies = "\x1b[?62;4c \x1b[>0;276;0c \x1b[12;40R \x1b[?12;40;1R \x1b[0n \x1b[8;24;80t \x1b[?2026;2$y \
            \x1b]11;rgb:ffff/ffff/ffff\x07 \x1b]10;rgb:0/0/0\x1b\\ \x1bP>|tmux3\x1b\\ \x1bP1$r0m\x1b\\ \
            \x1b_Gi=1;OK\x1b\\ \x1b[I \x1b[O \x1b[<0;10;5m \x1b[<64;10;5M \x1b[M#qq \x1b[[A \x1bOP \x1b[=1c \x1b[201~";
        for reply in replies.split(' ') {
            assert_eq!(read(&[reply.as_bytes(), b"x"], 0), keys(&[Key::Char('x')]), "{reply:?}");
        }
    }

    #[test]
    fn a_press_and_a_drag_are_clicks_in_either_of_xterms_forms() {
        // Each counts columns and rows from 1. The older form adds 32 to its three numbers.
        for report in ["\x1b[<0;10;5M", "\x1b[<32;10;5M", "\x1b[M *%", "\x1b[M@*%"] {
            assert_eq!(read(&[report.as_bytes()], 0), [Event::Click((9, 4).into())], "{report:?}");
        }
    }

    #[test]
    fn a_paste_is_text_and_a_huge_one_is_cut_short() {
        let paste = Event::Paste("q\r\x1b[C".to_owned());
        assert_eq!(read(&[b"\x1b[200~q\r", b"\x1b[C\x1b[2", b"01~ "], 600), [paste, Event::Key(Key::Char(' '))]);
        let events = read(&[PASTE_START, &vec![b'q'; 3 * LONGEST], PASTE_END], 0);
        assert!(matches!(&events[..], [Event::Paste(text)] if text.len() <= LONGEST));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(2000) })]

        #[test]
        fn ctrl_c_gets_through_after_anything(noise in "(\x1b|\x1b\\[|\x1b\\[200~|[]OPM<>?;:$ 0-9a-z~é]){0,12}") {
            prop_assert_eq!(read(&[noise.as_bytes(), &[CTRL_C]], 0).pop(), Some(Event::Key(Key::Ctrl('c'))));
        }
    }
}
