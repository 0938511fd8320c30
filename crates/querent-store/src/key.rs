//! One encryption key.
//!
//! Stores depend on every detail here: how a key's id is derived, and the layout of what it seals.

use chacha20poly1305::aead::{Aead, Generate, Payload};
use chacha20poly1305::{KeyInit, XChaCha20Poly1305, XNonce};
use secrecy::{ExposeSecret, SecretBox, SecretString};
use sha2::{Digest, Sha256};

use crate::StoreError;

const NONCE_BYTES: usize = 24;

pub(crate) struct Key {
    /// Names the key in the store, and reveals nothing of it.
    pub id: String,
    bytes: SecretBox<[u8; 32]>,
}

impl Key {
    pub fn generate() -> Result<Self, StoreError> {
        Ok(Self::new(<[u8; 32]>::try_generate().map_err(failed)?))
    }

    pub fn from_hex(digits: &str) -> Option<Self> {
        let mut bytes = [0; 32];
        hex::decode_to_slice(digits, &mut bytes).ok()?;
        Some(Self::new(bytes))
    }

    fn new(bytes: [u8; 32]) -> Self {
        let digest = Sha256::new().chain_update("querent key id").chain_update(bytes).finalize();
        Self { id: hex::encode(&digest[..8]), bytes: SecretBox::new(Box::new(bytes)) }
    }

    pub fn to_hex(&self) -> String {
        hex::encode(self.bytes.expose_secret())
    }

    /// The nonce and then the ciphertext, in hexadecimal. It opens only in the row `row_id`.
    pub fn seal(&self, row_id: &str, secret: &SecretString) -> Result<String, StoreError> {
        let nonce = XNonce::try_generate().map_err(failed)?;
        let payload = Payload { msg: secret.expose_secret().as_bytes(), aad: row_id.as_bytes() };
        let ciphertext = self.cipher().encrypt(&nonce, payload).map_err(failed)?;
        Ok(hex::encode(nonce) + &hex::encode(ciphertext))
    }

    pub fn open(&self, row_id: &str, sealed: &str) -> Option<SecretString> {
        let sealed = hex::decode(sealed).ok()?;
        let (nonce, ciphertext) = sealed.split_first_chunk::<NONCE_BYTES>()?;
        let payload = Payload { msg: ciphertext, aad: row_id.as_bytes() };
        let plain = self.cipher().decrypt(nonce.into(), payload).ok()?;
        String::from_utf8(plain).ok().map(Into::into)
    }

    fn cipher(&self) -> XChaCha20Poly1305 {
        XChaCha20Poly1305::new(self.bytes.expose_secret().into())
    }
}

fn failed(cause: impl ToString) -> StoreError {
    StoreError::Encryption(cause.to_string())
}
