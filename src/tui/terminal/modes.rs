//! Taking the terminal over and giving it back. A terminal ignores the modes that it does not have.

use std::io::{self, Write};
use std::panic;

use crossterm::terminal::{disable_raw_mode, is_raw_mode_enabled};

/// The alternate screen, and bracketed paste so that pasted text is never taken for commands.
pub const ENTER: &str = "\x1b[?1049h\x1b[?2004h";

/// Reports of presses and drags, in the SGR form that has no limit on columns. They are xterm's modes 1002 and 1006.
#[cfg(unix)]
pub const CAPTURE_MOUSE: &str = "\x1b[?1002h\x1b[?1006h";
#[cfg(unix)]
pub const RELEASE_MOUSE: &str = "\x1b[?1002l\x1b[?1006l";

/// Undoes [`ENTER`], the mouse's capture and whatever a frame sets. The erasing is for terminals with no alternate
/// screen.
pub const LEAVE: &str = "\x1b[?1002l\x1b[?1006l\x1b[m\x1b[H\x1b[J\x1b[?25h\x1b[?2004l\x1b[?1049l";

pub fn entered() -> bool {
    is_raw_mode_enabled().unwrap_or(false)
}

/// Gives the terminal back at once. Errors are dropped: they mean that there is no terminal left to restore.
pub fn leave() {
    if entered() {
        let _ = io::stdout().write_all(LEAVE.as_bytes()).and_then(|()| io::stdout().flush());
        let _ = disable_raw_mode();
    }
}

/// Leaves before a panic's message is printed, or the message would vanish with the alternate screen.
pub fn restore_on_panic() {
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |fault| {
        leave();
        report(fault);
    }));
}
