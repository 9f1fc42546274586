//! The character sets. Text is written once, in Unicode, and spelled out for a terminal that has only ASCII.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Charset {
    #[default]
    Unicode,
    /// Charts, maths and Latin letters in ASCII, and words in any other script as they are written.
    AsciiSymbols,
    /// Seven bits only, so other scripts are transliterated. Only `--ascii` asks for it.
    Ascii,
}

const SUPERSCRIPTS: (&str, &str) = ("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿⁱᵀᵗᵏ", "0123456789+-()niTtk");
const GREEK: &str = "α alpha β beta γ gamma δ delta ε epsilon ϵ epsilon ζ zeta η eta θ theta ι iota κ kappa λ lambda \
    μ mu ν nu ξ xi π pi ρ rho σ sigma τ tau φ phi ϕ phi χ chi ψ psi ω omega Γ Gamma Δ Delta Θ Theta Λ Lambda \
    Φ Phi Ω Omega";
const SYMBOLS: &str = "← <- → -> ↑ Up ↓ Down × * · * ⋅ * − - ≈ ~ ≤ <= ≥ >= ≠ != ± +/- ∂ d ∇ grad √ sqrt ∑ sum Σ sum \
    ∞ inf ½ 1/2 ‖ || … ... • * ✓ + ✗ x ┃ | │ | ─ - ▸ > ● @ ○ o ′ ' “ \" ” \" ‘ ' ’ ' – - — -- \
    ⇒ => ⇐ <= ⇔ <=> ↔ <-> ↦ |-> ∈ in ∉ not-in ∼ ~ ≃ ~ ≡ == ∝ prop-to ∓ -/+ ÷ / ⊙ .* ∘ o ⊤ T ⊺ T ∏ prod ∫ integral ⋯ ... \
    ⋮ : ⋱ ... ⟨ < ⟩ > ∀ for-all ∃ exists ⌊ floor( ⌋ ) ⌈ ceil( ⌉ ) ≮ !< ≯ !> ≰ !<= ≱ !>= ≉ !~ ≢ !== ŷ y_hat";

impl Charset {
    /// The one of two spellings that this character set can show.
    pub fn pick<T>(self, unicode: T, ascii: T) -> T {
        match self {
            Self::Unicode => unicode,
            Self::AsciiSymbols | Self::Ascii => ascii,
        }
    }

    /// The text as this character set shows it, free of control characters.
    pub fn spell(self, text: &str) -> Cow<'_, str> {
        let text = printable(text);
        if self == Self::Unicode || text.is_ascii() {
            return text;
        }
        let mut spelled = String::with_capacity(text.len());
        let (mut raised, has_greek_words) = (false, has_greek_words(&text));
        let is_kept = |character| self == Self::AsciiSymbols && is_in_other_script(character, has_greek_words);
        for character in text.chars() {
            let lowered = SUPERSCRIPTS.0.chars().zip(SUPERSCRIPTS.1.chars()).find(|(high, _)| *high == character);
            match lowered {
                Some((_, low)) if raised => spelled.push(low),
                Some((_, low)) => spelled.extend(['^', low]),
                None if character.is_ascii() || is_kept(character) => spelled.push(character),
                None => spelled.push_str(in_ascii(character)),
            }
            raised = lowered.is_some();
        }
        spelled.into()
    }
}

/// Whether it is a letter, mark or punctuation of a script other than Latin. Greek letters are often maths.
fn is_in_other_script(character: char, has_greek_words: bool) -> bool {
    match character {
        _ if is_greek(character) => has_greek_words,
        // What lies between and beyond these is Latin, symbols and emoji.
        '\u{400}'..'\u{1d00}' | '\u{2c00}'..'\u{fe00}' | '\u{fe10}'..'\u{1d000}' | '\u{20000}'.. => true,
        _ => false,
    }
}

fn is_greek(character: char) -> bool {
    matches!(character, '\u{370}'..'\u{400}' | '\u{1f00}'..'\u{2000}')
}

/// Maths seldom has four Greek letters in a row.
fn has_greek_words(text: &str) -> bool {
    text.split(|character| !is_greek(character)).any(|word| word.chars().count() >= 4)
}

/// The Greek letter with this name.
pub(super) fn greek_letter(name: &str) -> Option<&'static str> {
    let mut words = GREEK.split_whitespace();
    std::iter::from_fn(|| words.next().zip(words.next()))
        .find(|(_, spelled)| *spelled == name)
        .map(|(letter, _)| letter)
}

fn in_ascii(character: char) -> &'static str {
    static SPELLINGS: LazyLock<HashMap<char, &str>> = LazyLock::new(|| {
        let mut words = GREEK.split_whitespace().chain(SYMBOLS.split_whitespace());
        std::iter::from_fn(|| words.next()?.chars().next().zip(words.next())).collect()
    });
    SPELLINGS
        .get(&character)
        .copied()
        .or_else(|| deunicode::deunicode_char(character).filter(|word| !word.contains(char::is_control)))
        .unwrap_or("?")
}

/// The text with each character that could command a terminal, or reorder a line, made harmless.
pub fn printable(text: &str) -> Cow<'_, str> {
    let commands = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(commands) {
        return text.into();
    }
    let harmless = |c: char| match c {
        '\t' | '\n' | '\r' => ' ',
        c if commands(c) => '?',
        c => c,
    };
    text.chars().map(harmless).collect::<String>().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ascii_spells_out_maths() {
        assert_eq!(
            Charset::Ascii.spell("θ₀ ← θ₀ − η × x², 10⁻⁴, größe"),
            "theta0 <- theta0 - eta * x^2, 10^-4, grosse"
        );
    }

    #[test]
    fn other_scripts_are_transliterated_only_in_strict_ascii() {
        assert_eq!(Charset::AsciiSymbols.spell("注意：η × x² — шаг, größe"), "注意：eta * x^2 -- шаг, grosse");
        assert_eq!(Charset::AsciiSymbols.spell("Το βήμα ≈ 1"), "Το βήμα ~ 1");
        assert_eq!(Charset::Ascii.spell("шаг"), "shag");
    }

    #[test]
    fn escape_sequences_are_disarmed_in_both_sets() {
        for charset in [Charset::Unicode, Charset::Ascii] {
            assert_eq!(charset.spell("a\x1b[2J\u{9b}b\u{202e}\tc"), "a?[2J?b? c");
        }
    }
}
