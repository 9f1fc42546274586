//! Arithmetic on points and directions in the space of parameters.

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The Euclidean length, even of a vector whose squares would underflow.
pub fn length(vector: &[f64]) -> f64 {
    vector.iter().fold(0.0, |length, part| part.hypot(length))
}

pub fn scaled(vector: &[f64], factor: f64) -> Vec<f64> {
    vector.iter().map(|part| part * factor).collect()
}

/// `from + times × direction`.
pub fn moved(from: &[f64], direction: &[f64], times: f64) -> Vec<f64> {
    from.iter().zip(direction).map(|(from, part)| from + times * part).collect()
}

pub fn between(from: &[f64], to: &[f64]) -> Vec<f64> {
    moved(to, from, -1.0)
}
