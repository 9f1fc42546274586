//! Which characters stand for a symbol in a terminal. The Unicode ones are all in DejaVu Sans Mono.

use crate::notation::Charset;

pub const NO_BREAK_SPACE: &str = "\u{a0}";

// Each alphabet pairs plain characters with their special forms, in the same order.
pub const RAISED: (&str, &str) =
    ("0123456789+−=()abcdefghijklmnoprstuvwxyzT⊤⊺∗*′∘", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᵀᵀᵀ**′°");
pub const LOWERED: (&str, &str) = ("0123456789+−=()aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ");
pub const DOUBLE_STRUCK: (&str, &str) = ("CNPQRZ", "ℂℕℙℚℝℤ");

/// Symbols that terminal fonts lack, each followed by its stand-in.
const STAND_INS: &str = "∗ * ⋅ · ∣ | ∥ ‖ ℓ l ⟹ ⇒ ⟸ ⇐ ⟺ ⇔ ⟶ → ⟵ ← ≪ << ≫ >> ⩽ ≤ ⩾ ≥ ∖ \\ ≔ := ϵ ε";

/// Each accent's mark, its combining form and its name.
const ACCENTS: [(char, char, &str); 7] = [
    ('^', '\u{302}', "hat"),
    ('‾', '\u{304}', "bar"),
    ('~', '\u{303}', "tilde"),
    ('˙', '\u{307}', "dot"),
    ('¨', '\u{308}', "ddot"),
    ('ˇ', '\u{30c}', "check"),
    ('/', '\u{338}', "cancelled"),
];
/// Marks that only decorate, and are left out of a line of text.
const DECORATIONS: &str = "→←↔_´`˘˚⏞⏟⏜⏝⎴⎵";
/// Accented letters that exist whole, which more terminals draw well than a combining mark.
const COMPOSED: [(&str, &str); 6] =
    [("y\u{302}", "ŷ"), ("g\u{302}", "ĝ"), ("s\u{302}", "ŝ"), ("w\u{302}", "ŵ"), ("y\u{304}", "ȳ"), ("g\u{304}", "ḡ")];

pub fn spell(symbol: &str, charset: Charset) -> String {
    if symbol.is_ascii() {
        return symbol.to_owned();
    }
    let mut words = STAND_INS.split(' ');
    let stand_in = std::iter::from_fn(|| words.next().zip(words.next())).find(|(rare, _)| *rare == symbol);
    charset.spell(stand_in.map_or(symbol, |(_, common)| common)).into_owned()
}

/// The text in one of the alphabets above, if it has every character.
pub fn in_alphabet(text: &str, (plain, special): (&str, &str)) -> Option<String> {
    let convert = |character| plain.chars().zip(special.chars()).find(|pair| pair.0 == character).map(|pair| pair.1);
    text.chars().map(convert).collect()
}

pub fn is_accent(mark: char) -> bool {
    DECORATIONS.contains(mark) || accent_name(mark).is_some()
}

pub fn accent_name(mark: char) -> Option<&'static str> {
    ACCENTS.iter().find(|accent| accent.0 == mark).map(|accent| accent.2)
}

/// One letter with the mark on it.
pub fn accented(letter: char, mark: char) -> String {
    let combining = ACCENTS.iter().find(|accent| accent.0 == mark).map(|accent| accent.1);
    let combined: String = std::iter::once(letter).chain(combining).collect();
    COMPOSED.iter().find(|pair| pair.0 == combined).map_or(combined, |pair| pair.1.to_owned())
}

pub fn negated(relation: &str) -> String {
    in_alphabet(relation, ("=∈<>≤≥≈≡", "≠∉≮≯≰≱≉≢")).unwrap_or_else(|| format!("not {relation}"))
}

pub fn vulgar_fraction(numerator: &str, denominator: &str) -> Option<&'static str> {
    match (numerator, denominator) {
        ("1", "2") => Some("½"),
        ("1", "4") => Some("¼"),
        ("3", "4") => Some("¾"),
        _ => None,
    }
}

/// The top, middle, bottom and centre of a delimiter that spans several lines.
pub fn tall(delimiter: char, charset: Charset) -> [char; 4] {
    match (charset, delimiter) {
        (Charset::Unicode, '[') => ['⎡', '⎢', '⎣', '⎢'],
        (Charset::Unicode, ']') => ['⎤', '⎥', '⎦', '⎥'],
        (Charset::Unicode, '(') => ['⎛', '⎜', '⎝', '⎜'],
        (Charset::Unicode, ')') => ['⎞', '⎟', '⎠', '⎟'],
        (Charset::Unicode, '{') => ['⎧', '⎪', '⎩', '⎨'],
        (Charset::Unicode, '}') => ['⎫', '⎪', '⎭', '⎬'],
        _ => [delimiter; 4],
    }
}
