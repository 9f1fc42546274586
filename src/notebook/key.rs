//! A key press, as the notebook knows it: free of any terminal's encoding.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    /// A printable character, or the space.
    Char(char),
    /// Ctrl with a letter, in lower case.
    Ctrl(char),
    Enter,
    Tab,
    BackTab,
    Esc,
    Backspace,
    Delete,
    Up,
    Down,
    Left,
    Right,
    Home,
    End,
    PageUp,
    PageDown,
}

/// The key's name on the screen.
impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Char(' ') => "Space",
            Self::Char(character) => return write!(f, "{character}"),
            Self::Ctrl(letter) => return write!(f, "Ctrl-{}", letter.to_ascii_uppercase()),
            Self::Enter => "Enter",
            Self::Tab => "Tab",
            Self::BackTab => "Shift-Tab",
            Self::Esc => "Esc",
            Self::Backspace => "Backspace",
            Self::Delete => "Delete",
            Self::Up => "↑",
            Self::Down => "↓",
            Self::Left => "←",
            Self::Right => "→",
            Self::Home => "Home",
            Self::End => "End",
            Self::PageUp => "PgUp",
            Self::PageDown => "PgDn",
        })
    }
}

/// What the keys of a QWERTY keyboard type on other layouts: Russian, Ukrainian, Greek, Hebrew, Arabic, Thai and Korean.
const LAYOUTS: [(&str, &str); 7] = [
    ("qwertyuiopasdfghjklzxcvbnm,.<>", "йцукенгшщзфывапролдячсмитьбюБЮ"),
    ("s", "і"),
    ("wertyuiopasdfghjklzxcvbnm", "ςερτυθιοπασδφγηξκλζχψωβνμ"),
    ("ertyuiopasdfghjklzxcvbnm,.", "קראטוןםפשדגכעיחלךזסבהנמצתץ"),
    ("qwertyuiopasdfghjklzxcvnm,.?", "ضصثقفغعهخحشسيبلاتنمئءؤرىةوز؟"),
    ("qwertyuiopasdfghjklzxcvbnm", "ๆไำพะัีรนยฟหกดเ้่าสผปแอิืท"),
    ("qwertyuiopasdfghjklzxcvbnm", "ㅂㅈㄷㄱㅅㅛㅕㅑㅐㅔㅁㄴㅇㄹㅎㅗㅓㅏㅣㅋㅌㅊㅍㅠㅜㅡ"),
];

impl Key {
    /// What the same key is on a QWERTY keyboard, so that a command works whichever layout is on.
    pub fn on_qwerty(self) -> Self {
        let mut pairs = LAYOUTS.iter().flat_map(|(qwerty, other)| qwerty.chars().zip(other.chars()));
        pairs.find(|(_, other)| self == Self::Char(*other)).map_or(self, |(latin, _)| Self::Char(latin))
    }
}
