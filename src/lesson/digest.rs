//! Digests of text. Saved progress holds them, so these functions never change.

/// FNV-1a.
pub fn digest(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(*byte)).wrapping_mul(0x0100_0000_01b3))
}

/// A digest that fits one of TOML's integers.
pub fn short_digest(bytes: &[u8]) -> u32 {
    let long = digest(bytes);
    (long >> 32) as u32 ^ long as u32
}
