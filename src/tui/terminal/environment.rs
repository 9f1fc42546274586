//! What the environment says that the terminal can show.

use super::theme::Theme;
use crate::notation::Charset;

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

/// Unicode in a UTF-8 locale, unless the terminal is known to have no Braille.
pub fn charset() -> Charset {
    let locale = ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().find_map(variable);
    charset_for(locale.as_deref(), &term())
}

fn charset_for(locale: Option<&str>, term: &str) -> Charset {
    let utf8 = locale.map_or(cfg!(windows), |locale| locale.to_lowercase().replace('-', "").contains("utf8"));
    if utf8 && !is_dec(term) && !term.contains("linux") { Charset::Unicode } else { Charset::Ascii }
}

pub fn theme() -> Theme {
    if variable("NO_COLOR").is_some() || is_dec(&term()) { Theme::Colourless } else { Theme::Coloured }
}

pub fn is_dumb() -> bool {
    term() == "dumb"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn braille_needs_a_utf8_locale_and_a_terminal_that_has_it() {
        let cases = [
            ("en_GB.UTF-8", "xterm-256color", Charset::Unicode),
            ("de_DE.utf8@euro", "screen", Charset::Unicode),
            ("UTF-8", "vte-256color", Charset::Unicode),
            ("C", "xterm-256color", Charset::Ascii),
            ("en_US.ISO-8859-1", "tmux", Charset::Ascii),
            ("C.UTF-8", "linux", Charset::Ascii),
            ("C.UTF-8", "screen.linux", Charset::Ascii),
            ("C.UTF-8", "vt100", Charset::Ascii),
        ];
        for (locale, term, charset) in cases {
            assert_eq!(charset_for(Some(locale), term), charset, "{locale} on {term}");
        }
    }
}
