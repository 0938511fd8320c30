//! The checksums that the hub publishes.

use std::io;
use std::path::Path;

use sha1::Sha1;
use sha2::{Digest, Sha256};
use tokio::fs::File;
use tokio::io::AsyncReadExt;

const READ_BYTES: usize = 1 << 20;

/// In hexadecimal.
#[derive(Clone, Debug)]
pub(super) enum Checksum {
    /// Of a file in large-file storage.
    Sha256(String),
    /// Of a file in Git itself.
    GitBlob(String),
}

/// Always takes the SHA-256, which the cache records, and Git's hash where that is to be checked.
pub(super) struct Hasher {
    sha256: Sha256,
    git_blob: Option<Sha1>,
    pub length: u64,
}

impl Hasher {
    pub fn new(expected: &Checksum, size: u64) -> Self {
        let git_blob = matches!(expected, Checksum::GitBlob(_))
            .then(|| Sha1::new_with_prefix(format!("blob {size}\0")));
        Self { sha256: Sha256::new(), git_blob, length: 0 }
    }

    pub fn update(&mut self, bytes: &[u8]) {
        self.sha256.update(bytes);
        if let Some(git_blob) = &mut self.git_blob {
            git_blob.update(bytes);
        }
        self.length += bytes.len() as u64;
    }

    pub async fn read_to_end(&mut self, file: &mut File) -> io::Result<()> {
        let mut buffer = vec![0; READ_BYTES];
        loop {
            match file.read(&mut buffer).await? {
                0 => return Ok(()),
                count => self.update(&buffer[..count]),
            }
        }
    }

    /// The SHA-256, if the bytes so far are the expected ones.
    pub fn verify(&self, expected: &Checksum) -> Option<String> {
        let sha256 = hex::encode(self.sha256.clone().finalize());
        let matches = match expected {
            Checksum::Sha256(expected) => sha256.eq_ignore_ascii_case(expected),
            Checksum::GitBlob(expected) => {
                hex::encode(self.git_blob.clone()?.finalize()).eq_ignore_ascii_case(expected)
            }
        };
        matches.then_some(sha256)
    }
}

pub(crate) async fn sha256_of(path: &Path) -> io::Result<String> {
    let mut hasher = Hasher { sha256: Sha256::new(), git_blob: None, length: 0 };
    hasher.read_to_end(&mut File::open(path).await?).await?;
    Ok(hex::encode(hasher.sha256.finalize()))
}
