//! The two character sets. Text is written once, in Unicode, and spelled out for a terminal that has only ASCII.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Charset {
    #[default]
    Unicode,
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
            Self::Ascii => ascii,
        }
    }

    /// The text as this character set shows it, free of control characters.
    pub fn spell(self, text: &str) -> Cow<'_, str> {
        let text = printable(text);
        if self == Self::Unicode || text.is_ascii() {
            return text;
        }
        let mut spelled = String::with_capacity(text.len());
        let mut raised = false;
        for character in text.chars() {
            let lowered = SUPERSCRIPTS.0.chars().zip(SUPERSCRIPTS.1.chars()).find(|(high, _)| *high == character);
            match lowered {
                Some((_, low)) if raised => spelled.push(low),
                Some((_, low)) => spelled.extend(['^', low]),
                None if character.is_ascii() => spelled.push(character),
                None => spelled.push_str(in_ascii(character)),
            }
            raised = lowered.is_some();
        }
        spelled.into()
    }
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
    fn escape_sequences_are_disarmed_in_both_sets() {
        for charset in [Charset::Unicode, Charset::Ascii] {
            assert_eq!(charset.spell("a\x1b[2J\u{9b}b\u{202e}\tc"), "a?[2J?b? c");
        }
    }
}
