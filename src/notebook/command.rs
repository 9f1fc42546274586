//! The one table of commands. It feeds key handling, the footer and the help.

use super::Key::{self, Char, Ctrl};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Action {
    Step,
    Back,
    Finish,
    Start,
    Play,
    Slower,
    Faster,
    Guess,
    Hint,
    UseSolution,
    RateUp,
    RateDown,
    Ladder,
    Edit,
    MoveStart,
    StartHere,
    Reset,
    Save,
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

/// One row of the help: an action, or a pair of opposites.
pub(super) struct Command {
    pub bindings: &'static [(Key, Action)],
    /// The keys as the help lists them, and as the footer does.
    pub keys: [&'static str; 2],
    /// What they do, for the help and in a word for the footer.
    pub does: [&'static str; 2],
}

const fn command(bindings: &'static [(Key, Action)], keys: [&'static str; 2], does: [&'static str; 2]) -> Command {
    Command { bindings, keys, does }
}

/// `[`, `O` and `A` to `F` stay unbound: they are what is left of a special key that a bad link splits.
#[rustfmt::skip]
pub(super) const GROUPS: [(&str, &[Command]); 4] = {
    use Action::*;
    [
        ("Step", &[
            command(&[(Char(' '), Step), (Key::Right, Step)], ["Space →", "Space"], ["one step; 25 Space takes 25", "step"]),
            command(&[(Key::Left, Back), (Char('b'), Back)], ["← b", "←"], ["one step back", "back"]),
            command(&[(Key::End, Finish), (Char('f'), Finish)], ["End f", "End"], ["run to the finish", "finish"]),
            command(&[(Key::Home, Start), (Char('s'), Start)], ["Home s", "Home"], ["return to the start", "start"]),
            command(&[(Char('p'), Play)], ["p", "p"], ["play and pause", "play"]),
            command(&[(Char('<'), Slower), (Char('>'), Faster)], ["< >", "</>"], ["play slower, faster", "speed"]),
            command(&[(Char('g'), Guess)], ["g", "g"], ["guess the next step", "guess"]),
        ]),
        ("Experiment", &[
            command(&[(Char('+'), RateUp), (Char('='), RateUp), (Char('-'), RateDown)], ["+ -", "+/-"], ["raise, lower the rate", "rate"]),
            command(&[(Char('l'), Ladder)], ["l", "l"], ["compare the nearby rates", "ladder"]),
            command(&[(Char('e'), Edit)], ["e", "e"], ["edit any setting or formula", "edit"]),
            command(&[(Char('v'), MoveStart)], ["v", "v"], ["move the start with arrows", "move"]),
            command(&[(Char('x'), StartHere)], ["x", "x"], ["start from the current point", "start here"]),
            command(&[(Char('r'), Reset)], ["r", "r"], ["reset settings, or a quiz", "reset"]),
            command(&[(Char('h'), Hint)], ["h", "h"], ["next hint, then the solution", "hint"]),
            command(&[(Char('u'), UseSolution)], ["u", "u"], ["use the solution, once shown", "use it"]),
            command(&[(Char('w'), Save)], ["w", "w"], ["save the run as a lesson", "save"]),
        ]),
        ("Look", &[
            command(&[(Key::Tab, NextRun)], ["Tab", "Tab"], ["next of the compared runs", "run"]),
            command(&[(Char('c'), Charts)], ["c", "c"], ["other charts", "charts"]),
            command(&[(Char('z'), Zoom)], ["z", "z"], ["one chart, full screen", "zoom"]),
            command(&[(Char('t'), Table)], ["t", "t"], ["the table of steps", "table"]),
            command(&[(Char(','), TurnLeft), (Char('.'), TurnRight)], [", .", ",/."], ["turn a 3-D chart", "turn"]),
            command(&[(Char('a'), Ascii)], ["a", "a"], ["ASCII, if charts show boxes", "ASCII"]),
        ]),
        ("Move", &[
            command(&[(Key::Down, Down), (Char('j'), Down), (Key::Enter, Down)], ["↓ j Enter", "↓"], ["scroll; next cell or lesson", "next"]),
            command(&[(Key::Up, Up), (Char('k'), Up)], ["↑ k", "↑"], ["scroll; the cell before", "previous"]),
            command(&[(Key::PageDown, PageDown), (Key::PageUp, PageUp)], ["PgDn PgUp", "PgDn"], ["the same, by pages", "page"]),
            command(&[(Char('m'), Menu)], ["m", "m"], ["the menu of lessons", "menu"]),
            command(&[(Char('?'), Help)], ["?", "?"], ["this help", "help"]),
            command(&[(Char('q'), Quit), (Ctrl('c'), Quit)], ["q Ctrl-C", "q"], ["quit", "quit"]),
            command(&[(Ctrl('z'), Suspend)], ["Ctrl-Z", "Ctrl-Z"], ["suspend", "suspend"]),
            command(&[(Ctrl('l'), Redraw)], ["Ctrl-L", "Ctrl-L"], ["redraw", "redraw"]),
        ]),
    ]
};

fn commands() -> impl Iterator<Item = &'static Command> {
    GROUPS.iter().flat_map(|(_, commands)| *commands)
}

impl Action {
    pub fn of(key: Key) -> Option<Self> {
        commands().flat_map(|command| command.bindings).find(|(bound, _)| *bound == key).map(|(_, action)| *action)
    }

    /// Its key and its word, for the footer.
    pub fn offer(self) -> (&'static str, &'static str) {
        let command = commands().find(|command| command.bindings.iter().any(|(_, action)| *action == self));
        command.map_or(("", ""), |command| (command.keys[1], command.does[1]))
    }
}
