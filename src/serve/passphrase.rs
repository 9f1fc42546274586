//! Passphrases that are easy to type, and the hashes that are kept in their place.

use std::num::NonZeroU32;

use data_encoding::HEXLOWER;
use ring::pbkdf2::{self, PBKDF2_HMAC_SHA256};
use ring::rand::{SecureRandom, SystemRandom};
use serde::{Deserialize, Serialize};

use crate::diagnostic::Diagnostic;

/// No `y` or `z`, which trade places on many keyboards.
const CONSONANTS: &[u8] = b"bdfjlmnrstvw";
const VOWELS: &[u8] = b"aeiou";
const WORD: [&[u8]; 5] = [CONSONANTS, VOWELS, CONSONANTS, VOWELS, CONSONANTS];
/// Four words of 12³ × 5² spellings each make 61.6 bits.
const WORDS: usize = 4;
/// Nobody chooses a passphrase, so its randomness is what protects it, and a whole class can log in within a second.
const ROUNDS: NonZeroU32 = NonZeroU32::new(4096).expect("not zero");

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hash {
    salt: String,
    pbkdf2_sha256: String,
}

/// A new passphrase, such as `bolim-tasuf-rewon-dijav`, and its hash.
pub fn generate() -> Result<(String, Hash), Diagnostic> {
    // The bits to spare make the bias of taking remainders negligible.
    let mut entropy = u128::from_le_bytes(random()?);
    let mut letter = |letters: &[u8]| {
        let choice = entropy % letters.len() as u128;
        entropy /= letters.len() as u128;
        char::from(letters[choice as usize])
    };
    let passphrase = [(); WORDS].map(|()| WORD.map(&mut letter).iter().collect::<String>()).join("-");
    let salt = token()?;
    let mut digest = [0; 32];
    pbkdf2::derive(PBKDF2_HMAC_SHA256, ROUNDS, salt.as_bytes(), &letters(&passphrase), &mut digest);
    Ok((passphrase, Hash { salt, pbkdf2_sha256: HEXLOWER.encode(&digest) }))
}

impl Hash {
    pub fn matches(&self, typed: &str) -> bool {
        HEXLOWER.decode(self.pbkdf2_sha256.as_bytes()).is_ok_and(|digest| {
            pbkdf2::verify(PBKDF2_HMAC_SHA256, ROUNDS, self.salt.as_bytes(), &letters(typed), &digest).is_ok()
        })
    }
}

/// What counts in a passphrase that is typed blind: not its capitals, nor what parts its words.
fn letters(typed: &str) -> Vec<u8> {
    typed.to_lowercase().replace(['-', ' '], "").into_bytes()
}

/// Random hexadecimal digits, enough never to repeat.
pub fn token() -> Result<String, Diagnostic> {
    Ok(HEXLOWER.encode(&random::<12>()?))
}

/// Bytes from the operating system's generator.
pub fn random<const N: usize>() -> Result<[u8; N], Diagnostic> {
    let mut bytes = [0; N];
    SystemRandom::new().fill(&mut bytes).map_err(|_| Diagnostic::error("the system gives no random numbers"))?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hash_matches_its_own_passphrase_however_it_is_spaced() {
        let (passphrase, hash) = generate().unwrap();
        assert!(hash.matches(&passphrase));
        assert!(hash.matches(&passphrase.to_uppercase().replace('-', " ")));
        for wrong in ["", &passphrase[1..], &format!("{passphrase}1"), &generate().unwrap().0] {
            assert!(!hash.matches(wrong), "{wrong}");
        }
    }

    #[test]
    fn passphrases_hold_sixty_bits() {
        let drawn: Vec<String> = (0..200).map(|_| generate().unwrap().0).collect();
        let seen = |place| drawn.iter().map(|text| text.as_bytes()[place]).collect::<std::collections::HashSet<_>>();
        let bits: f64 = (0..drawn[0].len()).map(|place| (seen(place).len() as f64).log2()).sum();
        assert!(bits > 60.0, "{bits}");
    }
}
