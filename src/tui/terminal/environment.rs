//! What the environment says that the terminal can show.

use super::characters::Characters;
use crate::notation::Colours;

/// A variable's value, where empty is the same as unset.
fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn term() -> String {
    variable("TERM").unwrap_or_default()
}

/// `vt100`, `vt220` and their kin, but not `vte`.
fn is_dec(term: &str) -> bool {
    term.strip_prefix("vt").is_some_and(|model| model.starts_with(|c: char| c.is_ascii_digit()))
}

/// What can be told of the terminal's characters without asking it.
pub fn characters() -> Characters {
    let locale = ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().find_map(variable);
    characters_for(locale.as_deref(), &term(), is_in_utf8_mode())
}

fn characters_for(locale: Option<&str>, term: &str, is_in_utf8_mode: bool) -> Characters {
    let names_utf8 = |locale: &str| locale.to_lowercase().replace('-', "").contains("utf8");
    let locale_is_utf8 = if is_dec(term) { Some(false) } else { locale.map(names_utf8) };
    Characters {
        locale_is_utf8,
        reads_utf8: locale_is_utf8 == Some(true) || (is_in_utf8_mode && !is_dec(term)),
        has_braille: !term.contains("linux"),
        ..Characters::default()
    }
}

/// Terminals set the mode IUTF8 if they read UTF-8, and SSH carries it (RFC 8160).
#[cfg(unix)]
fn is_in_utf8_mode() -> bool {
    use rustix::termios::{InputModes, tcgetattr};
    tcgetattr(std::io::stdin()).is_ok_and(|modes| modes.input_modes.contains(InputModes::IUTF8))
}

/// Rust writes to a Windows console in Unicode, whatever its code page.
#[cfg(not(unix))]
fn is_in_utf8_mode() -> bool {
    true
}

/// Mosh drops dim, and sets this variable for its own reasons.
pub fn has_dim() -> bool {
    variable("NCURSES_NO_UTF8_ACS").is_none()
}

pub fn colours() -> Colours {
    match variable("NO_COLOR") {
        Some(_) => Colours::None,
        None => colours_for(&term(), &variable("COLORTERM").unwrap_or_default()),
    }
}

/// SSH carries `TERM` and not `COLORTERM`, so most remote terminals get 256 colours.
fn colours_for(term: &str, colorterm: &str) -> Colours {
    const SIGNS_OF_256: [&str; 7] = ["256", "direct", "kitty", "alacritty", "foot", "ghostty", "wezterm"];
    // GNU screen passes `COLORTERM` on from the terminal around it, but not the colours.
    let has_rgb = matches!(colorterm, "truecolor" | "24bit") && !term.starts_with("screen");
    let is_windows_console = cfg!(windows) && term.is_empty();
    if is_dec(term) || term.ends_with("-mono") || term.ends_with("-m") {
        Colours::None
    } else if has_rgb {
        Colours::Rgb
    } else if is_windows_console || SIGNS_OF_256.iter().any(|sign| term.contains(sign)) {
        Colours::Indexed
    } else {
        Colours::Sixteen
    }
}

pub fn is_dumb() -> bool {
    term() == "dumb"
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::notation::Charset;

    #[test]
    fn colours_follow_term_and_colorterm() {
        let cases = [
            ("xterm-256color", "", Colours::Indexed),
            ("xterm-256color", "truecolor", Colours::Rgb),
            ("xterm", "24bit", Colours::Rgb),
            ("xterm-direct", "", Colours::Indexed),
            ("xterm-kitty", "", Colours::Indexed),
            ("screen-256color", "truecolor", Colours::Indexed),
            ("screen", "truecolor", Colours::Sixteen),
            ("xterm", "gnome-terminal", Colours::Sixteen),
            ("linux", "", Colours::Sixteen),
            ("vt220", "truecolor", Colours::None),
            ("xterm-mono", "", Colours::None),
        ];
        for (term, colorterm, colours) in cases {
            assert_eq!(colours_for(term, colorterm), colours, "{term} with {colorterm}");
        }
    }

    #[test]
    fn braille_needs_a_utf8_locale_and_a_terminal_that_has_it() {
        let cases = [
            ("en_GB.UTF-8", "xterm-256color", Charset::Unicode),
            ("de_DE.utf8@euro", "screen", Charset::Unicode),
            ("UTF-8", "vte-256color", Charset::Unicode),
            ("C", "xterm-256color", Charset::AsciiSymbols),
            ("en_US.ISO-8859-1", "tmux", Charset::AsciiSymbols),
            ("C.UTF-8", "linux", Charset::AsciiSymbols),
            ("C.UTF-8", "screen.linux", Charset::AsciiSymbols),
            ("C.UTF-8", "vt100", Charset::AsciiSymbols),
        ];
        for (locale, term, charset) in cases {
            assert_eq!(characters_for(Some(locale), term, true).charset(), charset, "{locale} on {term}");
        }
    }
}
