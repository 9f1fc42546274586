//! Numbers as a learner reads them.

/// Four significant digits: the precision of the screen.
pub fn short(value: f64) -> String {
    digits(value, 4)
}

/// [`short`], in brackets if it is negative, to follow an operator.
pub fn operand(value: f64) -> String {
    if value < 0.0 { format!("({})", short(value)) } else { short(value) }
}

/// The value to so many significant digits, without trailing zeros. Whole digits below ten million are all kept.
pub fn digits(value: f64, significant: usize) -> String {
    if !value.is_finite() {
        return exact(value);
    }
    // Ticks are often whole, and exact values are the slowest to round.
    if value.fract() == 0.0 && value.abs() < 1e6 {
        return (value as i64).to_string();
    }
    let scientific = format!("{value:.*e}", significant.saturating_sub(1));
    let (mantissa, exponent) = scientific.split_once('e').unwrap_or((&scientific, "0"));
    let trim = |text: &str| {
        if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { text }.to_owned()
    };
    match exponent.parse::<i32>().unwrap_or(0) {
        power @ -4..7 => trim(&format!("{value:.*}", (significant as i32 - 1 - power).max(0) as usize)),
        _ => format!("{}e{exponent}", trim(mantissa)),
    }
}

/// The shortest text that reads back as the same number.
pub fn exact(value: f64) -> String {
    match value.abs() {
        0.0 => "0".to_owned(),
        size if size.is_nan() => "no value".to_owned(),
        size if (1e-4..1e16).contains(&size) || size.is_infinite() => value.to_string(),
        _ => format!("{value:e}"),
    }
}

/// A whole number with commas between its thousands.
pub fn count(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", count(number / 1000), number % 1000),
    }
}

/// `1 row`, `2,000 rows`.
pub fn plural(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_numbers_keep_four_digits() {
        let cases = [
            (0.8, "0.8"),
            (0.068719476736, "0.06872"),
            (-5780.83, "-5781"),
            (158487.3, "158487"),
            (9.99996, "10"),
            (1e-6, "1e-6"),
            (-5.228e99, "-5.228e99"),
            (-0.0, "0"),
            (1200.0, "1200"),
        ];
        for (value, text) in cases {
            assert_eq!(short(value), text);
        }
    }

    #[test]
    fn counts_group_their_thousands() {
        assert_eq!(plural(1_002_003, "row"), "1,002,003 rows");
        assert_eq!(plural(1, "row"), "1 row");
    }
}
