//! Finds where each tensor lies in a model's safetensors files.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::{ConvertError, files};

pub(crate) const WEIGHTS_FILE: &str = "model.safetensors";
pub(crate) const INDEX_FILE: &str = "model.safetensors.index.json";

const LENGTH_BYTES: u64 = 8;
const MAX_HEADER_BYTES: u64 = 16 << 20;

pub(super) struct Weights {
    pub folder: PathBuf,
    pub tensors: BTreeMap<String, Stored>,
}

/// A tensor whose bytes are known to lie within its file.
pub(super) struct Stored {
    pub path: PathBuf,
    pub offset: u64,
    pub format: Format,
    pub shape: Vec<u64>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    Bf16,
    F16,
    F32,
}

impl Format {
    pub fn bytes(self) -> u64 {
        match self {
            Self::Bf16 | Self::F16 => 2,
            Self::F32 => 4,
        }
    }
}

#[derive(Deserialize)]
struct Index {
    weight_map: BTreeMap<String, String>,
}

#[derive(Deserialize)]
struct Entry {
    dtype: String,
    shape: Vec<u64>,
    data_offsets: [u64; 2],
}

/// The names of the files that hold the weights. They need not exist yet.
pub(crate) fn weight_files(folder: &Path) -> Result<BTreeSet<String>, ConvertError> {
    let path = folder.join(INDEX_FILE);
    let Some(index) = files::read_optional_json::<Index>(&path)? else {
        return Ok(BTreeSet::from([WEIGHTS_FILE.to_owned()]));
    };
    let names: BTreeSet<_> = index.weight_map.into_values().collect();
    match names.iter().find(|name| Path::new(name).file_name() != Some(name.as_ref())) {
        Some(name) => {
            Err(ConvertError::damaged(&path, format!("{name:?} is not a file in its folder")))
        }
        None => Ok(names),
    }
}

impl Weights {
    pub fn read(folder: &Path) -> Result<Self, ConvertError> {
        let mut tensors = BTreeMap::new();
        for name in weight_files(folder)? {
            tensors.extend(read_shard(&folder.join(name))?);
        }
        Ok(Self { folder: folder.to_owned(), tensors })
    }
}

fn read_shard(path: &Path) -> Result<Vec<(String, Stored)>, ConvertError> {
    let cut_short = || ConvertError::damaged(path, "it is cut short");
    let not_safetensors = || ConvertError::damaged(path, "it has no safetensors header");

    let (mut file, file_bytes) = files::open(path)?;
    let mut length = [0; LENGTH_BYTES as usize];
    file.read_exact(&mut length).map_err(|_| cut_short())?;
    let header_bytes = u64::from_le_bytes(length);
    if header_bytes > MAX_HEADER_BYTES {
        return Err(not_safetensors());
    }
    let data_start = LENGTH_BYTES + header_bytes;
    let data_bytes = file_bytes.checked_sub(data_start).ok_or_else(cut_short)?;
    let mut header = vec![0; header_bytes as usize];
    file.read_exact(&mut header).map_err(ConvertError::read(path))?;
    let mut entries: BTreeMap<String, serde_json::Value> =
        serde_json::from_slice(&header).map_err(|_| not_safetensors())?;
    entries.remove("__metadata__");
    // Older releases of Transformers saved this list of whole numbers, which is no weight.
    entries.retain(|name, _| !name.ends_with(".position_ids"));

    let mut tensors = Vec::new();
    for (name, entry) in entries {
        let Entry { dtype, shape, data_offsets: [start, end] } =
            serde_json::from_value(entry).map_err(|_| not_safetensors())?;
        let format = match dtype.as_str() {
            "BF16" => Format::Bf16,
            "F16" => Format::F16,
            "F32" => Format::F32,
            _ => {
                return Err(ConvertError::unsupported(format!(
                    "its weights are {dtype:?}, and only BF16, F16 and F32 are converted"
                )));
            }
        };
        let bytes = shape.iter().try_fold(format.bytes(), |bytes, &size| bytes.checked_mul(size));
        if bytes.and_then(|bytes| start.checked_add(bytes)) != Some(end) {
            return Err(ConvertError::damaged(path, format!("{name:?} does not fit its shape")));
        }
        if end > data_bytes {
            return Err(cut_short());
        }
        let offset = data_start + start;
        tensors.push((name, Stored { path: path.to_owned(), offset, format, shape }));
    }
    Ok(tensors)
}
