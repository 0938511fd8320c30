//! People's and models' text, made to fit both engines.

use sha2::{Digest, Sha256};

/// PostgreSQL's text has no NUL.
pub(crate) fn plain(text: &str) -> String {
    text.replace('\0', "\u{fffd}")
}

/// A short stand-in for an index, where PostgreSQL takes 2.7 kB at most. It is stored: never change it.
pub(crate) fn digest(parts: &[&str]) -> String {
    let parts: Vec<String> = parts.iter().map(|it| plain(it)).collect();
    hex::encode(&Sha256::digest(parts.join("\0"))[..16])
}
