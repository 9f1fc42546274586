//! Names as the prose writes them.

use super::charset::{Charset, greek_letter};

/// A parameter's, constant's or column's name as maths shows it: `theta0` is θ₀, `w1` is w₁ and `lambda` is λ. A name
/// that is a word stays as it is typed, and so does any name in ASCII.
pub fn symbol(name: &str, charset: Charset) -> String {
    let (stem, ending) = name.split_at(name.find(|c: char| !c.is_alphabetic()).unwrap_or(name.len()));
    let letter = match greek_letter(stem) {
        _ if charset != Charset::Unicode => None,
        Some(letter) => Some(letter),
        None => Some(stem).filter(|stem| stem.chars().count() == 1),
    };
    let subscripts: Option<String> = ending.chars().map(|c| char::from_u32(u32::from('₀') + c.to_digit(10)?)).collect();
    match (letter, subscripts) {
        (Some(letter), Some(subscripts)) => format!("{letter}{subscripts}"),
        (Some(letter), None) if ending.starts_with('[') => format!("{letter}{ending}"),
        _ => name.to_owned(),
    }
}

/// The text with each name in it as its [`symbol`]. Spelling the result in ASCII gives back the names as typed.
pub fn with_symbols(text: &str) -> String {
    let (mut shown, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '0'..='9' => length_of_number(rest),
            _ if first.is_alphabetic() => rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        let (token, after) = rest.split_at(length);
        // A power is a digit to Unicode, but no part of the name.
        let name = token.trim_end_matches(|c: char| c.is_numeric() && !c.is_ascii_digit());
        if first.is_ascii_alphabetic() && name.len() > 1 {
            shown += &symbol(name, Charset::Unicode);
            shown += &token[name.len()..];
        } else {
            shown += token;
        }
        rest = after;
    }
    shown
}

/// The bytes of the digits that start the text, with any exponent: the `e5` of `1e5` is no name.
fn length_of_number(text: &str) -> usize {
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let whole = digits(text);
    match text[whole..].strip_prefix(['e', 'E']).map(digits) {
        Some(exponent @ 1..) => whole + 1 + exponent,
        _ => whole,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_in_a_formula_become_symbols_and_ascii_gets_them_back() {
        let typed = "2theta0 + 1.5e5*w1 - lambda*size2 + g_w1 + 1e-8";
        assert_eq!(with_symbols(typed), "2θ₀ + 1.5e5*w₁ - λ*size2 + g_w1 + 1e-8");
        assert_eq!(Charset::Ascii.spell(&with_symbols(typed)), typed);
        assert_eq!(with_symbols("theta1² + x²"), "θ₁² + x²");
    }

    #[test]
    fn letters_take_subscripts_and_words_stay_as_typed() {
        let cases = [
            ("theta0", "θ₀"),
            ("w12", "w₁₂"),
            ("lambda", "λ"),
            ("epsilon", "ε"),
            ("theta[1]", "θ[1]"),
            ("W[0,1]", "W[0,1]"),
            ("size2", "size2"),
            ("beta_max", "beta_max"),
            ("x_1", "x_1"),
            ("sum", "sum"),
            ("2020", "2020"),
        ];
        for (name, shown) in cases {
            assert_eq!(symbol(name, Charset::Unicode), shown);
            assert_eq!(symbol(name, Charset::Ascii), name);
        }
    }
}
