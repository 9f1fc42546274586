//! The keys by which clients know the server.

use ring::rand::SystemRandom;
use ring::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair};
use russh::keys::PrivateKey;
use russh::keys::pkcs8::decode_pkcs8;
use russh::keys::ssh_key::private::Ed25519Keypair;

use super::passphrase;
use crate::diagnostic::Diagnostic;

pub struct HostKeyKind {
    /// As `ssh` names it.
    pub name: &'static str,
    /// In the class's folder.
    pub file: &'static str,
    pub generate: fn() -> Result<PrivateKey, Diagnostic>,
}

/// Most clients take the first. JSch and some builds of libssh2 have no Ed25519.
pub const HOST_KEYS: [HostKeyKind; 2] = [
    HostKeyKind { name: "ED25519", file: "host_key", generate: ed25519 },
    HostKeyKind { name: "ECDSA", file: "host_key_ecdsa", generate: ecdsa },
];

fn ed25519() -> Result<PrivateKey, Diagnostic> {
    Ok(Ed25519Keypair::from_seed(&passphrase::random()?).into())
}

fn ecdsa() -> Result<PrivateKey, Diagnostic> {
    let pkcs8 = EcdsaKeyPair::generate_pkcs8(&ECDSA_P256_SHA256_FIXED_SIGNING, &SystemRandom::new()).ok();
    let key = pkcs8.and_then(|pkcs8| decode_pkcs8(pkcs8.as_ref(), None).ok());
    key.ok_or_else(|| Diagnostic::error("the system gives no random numbers"))
}
