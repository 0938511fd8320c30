//! Opens a model's files without trusting their size or content.

use std::fs::{self, File};
use std::io::{Read, Seek};
use std::path::Path;

use serde::de::DeserializeOwned;

use super::ConvertError;

const LFS_POINTER_START: &[u8] = b"version https://git-lfs";
/// The largest tokenizers in use take a quarter of this.
const MAX_SMALL_FILE_BYTES: u64 = 128 << 20;

/// The file and its length.
pub(super) fn open(path: &Path) -> Result<(File, u64), ConvertError> {
    let read_error = ConvertError::read(path);
    // Opening a pipe would wait for ever.
    let metadata = fs::metadata(path).map_err(read_error)?;
    if !metadata.is_file() {
        return Err(ConvertError::damaged(path, "it is not an ordinary file"));
    }
    let mut file = File::open(path).map_err(read_error)?;
    let mut start = Vec::new();
    (&mut file).take(LFS_POINTER_START.len() as u64).read_to_end(&mut start).map_err(read_error)?;
    if start == LFS_POINTER_START {
        return Err(ConvertError::LfsPointer { path: path.to_owned() });
    }
    file.rewind().map_err(read_error)?;
    Ok((file, metadata.len()))
}

pub(super) fn read_small(path: &Path) -> Result<Vec<u8>, ConvertError> {
    let (mut file, length) = open(path)?;
    if length > MAX_SMALL_FILE_BYTES {
        return Err(ConvertError::damaged(path, "it is far too large"));
    }
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).map_err(ConvertError::read(path))?;
    Ok(bytes)
}

pub(super) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, ConvertError> {
    serde_json::from_slice(&read_small(path)?).map_err(|error| ConvertError::damaged(path, error))
}

pub(super) fn read_optional_json<T: DeserializeOwned>(
    path: &Path,
) -> Result<Option<T>, ConvertError> {
    path.exists().then(|| read_json(path)).transpose()
}
