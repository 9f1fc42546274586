//! The one table of commands. It feeds key handling, the footer, the help and every message that names a key.

use std::fmt;

use super::key::Key::{self, Char, Ctrl};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Step,
    Back,
    Finish,
    Start,
    Play,
    Slower,
    Faster,
    Guess,
    Passes,
    NextNote,
    Hint,
    UseSolution,
    FollowAdvice,
    RateUp,
    RateDown,
    Ladder,
    Edit,
    MoveStart,
    StartHere,
    Reset,
    Save,
    Inspect,
    PickEntry,
    NextRun,
    Charts,
    Zoom,
    Table,
    TurnLeft,
    TurnRight,
    Ascii,
    Down,
    Up,
    PageDown,
    PageUp,
    Menu,
    Help,
    Quit,
    Suspend,
    Redraw,
}

/// The keys that mean the same in every field, list and dialog.
pub const CONFIRM: Key = Key::Enter;
pub const CANCEL: Key = Key::Esc;
/// It starts a round of practice, from the menu.
pub const PRACTISE: Key = Char('p');
/// It separates a rule's lines, so in the editor it starts a new one.
pub const NEW_LINE: Key = Char(';');

/// One row of the help: an action, or a pair of opposites.
pub struct Command {
    /// An action's first key is the one that messages name.
    pub bindings: &'static [(Key, Action)],
    /// What it does, in a word for the footer.
    pub word: &'static str,
    pub help: &'static str,
}

const fn command(bindings: &'static [(Key, Action)], word: &'static str, help: &'static str) -> Command {
    Command { bindings, word, help }
}

/// `[`, `O` and `A` to `F` stay unbound: they are what is left of a special key that a bad link splits.
#[rustfmt::skip]
pub const GROUPS: [(&str, &[Command]); 4] = {
    use Action::*;
    [
        ("Step", &[
            command(&[(Char(' '), Step), (Key::Right, Step)], "step", "a step; type 25 first for 25"),
            command(&[(Key::Left, Back), (Char('b'), Back)], "back", "one step back"),
            command(&[(Key::End, Finish), (Char('f'), Finish)], "finish", "run to the finish"),
            command(&[(Key::Home, Start), (Char('s'), Start)], "start", "return to the start"),
            command(&[(Char('n'), NextNote)], "note", "go to the next note's step"),
            command(&[(Char('p'), Play)], "play", "play and pause"),
            command(&[(Char('<'), Slower), (Char('>'), Faster)], "speed", "play slower, faster"),
            command(&[(Char('g'), Guess)], "guess", "guess the next step"),
        ]),
        ("Experiment", &[
            command(&[(Char('+'), RateUp), (Char('-'), RateDown)], "rate", "raise, lower the rate"),
            command(&[(Char('l'), Ladder)], "ladder", "compare the nearby rates"),
            command(&[(Char('e'), Edit)], "edit", "edit any setting or formula"),
            command(&[(Char('v'), MoveStart)], "move", "move the start; or click"),
            command(&[(Char('x'), StartHere)], "start here", "start from where the run is"),
            command(&[(Char('y'), FollowAdvice)], "advice", "follow the tutor's advice"),
            command(&[(Char('r'), Reset)], "reset", "reset settings, or a quiz"),
            command(&[(Char('h'), Hint)], "hint", "next hint, then the answer"),
            command(&[(Char('u'), UseSolution)], "use it", "use a solution, once shown"),
            command(&[(Char('w'), Save)], "save", "save the run as a lesson"),
        ]),
        ("Look", &[
            command(&[(Char('i'), Inspect)], "inspect", "all the working and facts"),
            command(&[(Char('d'), Passes)], "passes", "forward and backward pass"),
            command(&[(Char('/'), PickEntry)], "entry", "inspect an array's entry"),
            command(&[(Key::Tab, NextRun)], "run", "next of the compared runs"),
            command(&[(Char('c'), Charts)], "charts", "other charts"),
            command(&[(Char('z'), Zoom)], "zoom", "one chart, full screen"),
            command(&[(Char('t'), Table)], "table", "the table of steps"),
            command(&[(Char(','), TurnLeft), (Char('.'), TurnRight)], "turn", "turn a 3-D chart"),
            command(&[(Char('a'), Ascii)], "ASCII", "ASCII, if you see boxes"),
        ]),
        ("Move", &[
            command(&[(Key::Down, Down), (Char('j'), Down), (Key::Enter, Down)], "next", "scroll; the next cell"),
            command(&[(Key::Up, Up), (Char('k'), Up)], "previous", "scroll; the cell before"),
            command(&[(Key::PageDown, PageDown), (Key::PageUp, PageUp)], "page", "the same, by pages"),
            command(&[(Char('m'), Menu)], "menu", "the menu of lessons"),
            command(&[(Char('?'), Help)], "help", "this help, and a glossary"),
            command(&[(Char('q'), Quit), (Ctrl('c'), Quit)], "quit", "quit"),
            command(&[(Ctrl('z'), Suspend)], "suspend", "suspend"),
            command(&[(Ctrl('l'), Redraw)], "redraw", "redraw"),
        ]),
    ]
};

/// Keys that work but are not worth a mention: `=` is `+` without Shift.
const UNLISTED: [(Key, Action); 1] = [(Char('='), Action::RateUp)];

fn commands() -> impl Iterator<Item = &'static Command> {
    GROUPS.iter().flat_map(|(_, commands)| *commands)
}

fn bindings() -> impl Iterator<Item = &'static (Key, Action)> {
    commands().flat_map(|command| command.bindings).chain(&UNLISTED)
}

impl Action {
    pub fn of(key: Key) -> Option<Self> {
        let key = key.on_qwerty();
        bindings().find(|(bound, _)| *bound == key).map(|(_, action)| *action)
    }

    /// Whether it does nothing in a cell that has no descent.
    pub fn needs_descent(self) -> bool {
        use Action::*;
        !matches!(
            self,
            Step | Back | Hint | Reset | Ascii | Down | Up | PageDown | PageUp | Menu | Help | Quit | Suspend | Redraw
        )
    }

    /// Its key, or the keys of its pair of opposites, such as `+/-`; and its word for the footer.
    pub fn offer(self) -> (String, &'static str) {
        let Some(command) = commands().find(|command| command.has(self)) else { return Default::default() };
        let by_action = command.bindings.chunk_by(|a, b| a.1 == b.1);
        (by_action.map(|keys| keys[0].0.to_string()).collect::<Vec<_>>().join("/"), command.word)
    }
}

/// The name of the action's key.
impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        bindings().find(|(_, action)| action == self).map_or(Ok(()), |(key, _)| key.fmt(f))
    }
}

impl Command {
    pub fn has(&self, action: Action) -> bool {
        self.bindings.iter().any(|(_, own)| *own == action)
    }

    /// All of its keys, for the help.
    pub fn keys(&self) -> String {
        self.bindings.iter().map(|(key, _)| key.to_string()).collect::<Vec<_>>().join(" ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_key_is_bound_twice_and_the_pieces_of_a_split_arrow_are_not_bound() {
        let keys: std::collections::HashSet<Key> = bindings().map(|(key, _)| *key).collect();
        assert_eq!(keys.len(), bindings().count());
        assert!("[OABCDEF".chars().all(|piece| !keys.contains(&Char(piece))));
    }
}
