//! Random secrets, and the hashes that stand for them in the store.

use sha2::{Digest, Sha256};

use super::AccountError;

/// 256 bits, in hexadecimal.
pub fn random() -> Result<String, AccountError> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(|error| AccountError::Failed(error.to_string()))?;
    Ok(hex::encode(bytes))
}

/// A fast hash is enough for what cannot be guessed.
pub fn hash(secret: &str) -> String {
    hex::encode(Sha256::digest(secret))
}
