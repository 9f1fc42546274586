//! Names as the prose writes them.

use super::charset::{Charset, greek_letter};

/// A parameter's, constant's or column's name as maths shows it: `theta0` is θ₀, `w1` is w₁ and `lambda` is λ. A name
/// that is a word stays as it is typed, and so does any name in ASCII.
pub fn symbol(name: &str, charset: Charset) -> String {
    let (stem, ending) = name.split_at(name.find(|c: char| !c.is_alphabetic()).unwrap_or(name.len()));
    let letter = match greek_letter(stem) {
        _ if charset == Charset::Ascii => None,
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

#[cfg(test)]
mod tests {
    use super::*;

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
