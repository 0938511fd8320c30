//! The copy of a model's tensors from safetensors to GGUF.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::sync::LazyLock;

use half::{bf16, f16};

use super::ConvertError;
use super::gguf::{Header, Precision};
use super::safetensors::{Format, Stored, Weights};
use crate::ModelError;

const CHUNK_BYTES: u64 = 4 << 20;

/// A lookup is several times faster than the arithmetic, above all in an unoptimised build.
static BF16_TO_F16: LazyLock<Vec<[u8; 2]>> = LazyLock::new(|| {
    (0..=u16::MAX).map(|bits| f16::from_f32(bf16::from_bits(bits).to_f32()).to_le_bytes()).collect()
});

/// A layer of the network, which has a weight and may have a bias.
pub(super) struct Module {
    pub source: String,
    pub target: String,
    /// As it is stored.
    pub shape: Vec<u64>,
    pub rows: Rows,
}

/// Which of the stored rows are copied, and how.
#[derive(Clone, Copy)]
pub(super) enum Rows {
    All,
    /// For queries and keys, which are reordered head by head. A head has this many rows.
    Rotary(u64),
    /// For tables that llama.cpp adds as they are.
    FirstInF32(u64),
}

pub(super) fn parameter_count(modules: &[Module]) -> u64 {
    modules.iter().map(|module| module.shape.iter().product::<u64>()).sum()
}

/// A tensor of the GGUF file.
pub(super) struct Tensor {
    name: String,
    shape: Vec<u64>,
    data: Data,
}

enum Data {
    Copied { stored: Stored, rows: Rows },
    Computed(Vec<f32>),
}

/// Matches the stored tensors with those that the configuration calls for.
pub(super) fn plan(
    architecture: &str,
    modules: Vec<Module>,
    mut weights: Weights,
    is_redundant: impl Fn(&str) -> bool,
) -> Result<Vec<Tensor>, ConvertError> {
    let mut tensors = Vec::new();
    for Module { source, target, shape, rows } in modules {
        for (part, shape) in [("weight", &shape[..]), ("bias", &shape[..1])] {
            let source = format!("{source}.{part}");
            let stored = match weights.tensors.remove(&source) {
                Some(stored) => stored,
                None if part == "bias" => continue,
                None => {
                    let detail = format!("its weights lack {source}");
                    return Err(ConvertError::damaged(&weights.folder, detail));
                }
            };
            if stored.shape != shape {
                let detail = format!(
                    "{source} has the shape {:?}, where config.json calls for {shape:?}",
                    stored.shape
                );
                return Err(ConvertError::damaged(&stored.path, detail));
            }
            let mut shape = shape.to_vec();
            if let Rows::FirstInF32(count) = rows {
                shape[0] = count;
            }
            let name = format!("{target}.{part}");
            tensors.push(Tensor { name, shape, data: Data::Copied { stored, rows } });
        }
    }
    // Dropping any other tensor would leave a model that loads and talks nonsense.
    if let Some(name) = weights.tensors.keys().find(|name| !is_redundant(name)) {
        let detail = format!("{architecture} has no tensor like its {name:?}");
        return Err(ConvertError::unsupported(detail));
    }
    Ok(tensors)
}

impl Tensor {
    pub fn computed(name: &str, values: Vec<f32>) -> Self {
        let shape = vec![values.len() as u64];
        Self { name: name.to_owned(), shape, data: Data::Computed(values) }
    }

    /// llama.cpp takes norms and biases in F32 alone.
    fn precision(&self) -> Precision {
        let is_added = matches!(self.data, Data::Copied { rows: Rows::FirstInF32(_), .. });
        if self.shape.len() == 1 || is_added { Precision::F32 } else { Precision::F16 }
    }

    pub fn bytes(&self) -> u64 {
        self.shape.iter().product::<u64>() * self.precision().bytes()
    }

    pub fn describe(&self, header: &mut Header) {
        header.add_tensor(&self.name, &self.shape, self.precision());
    }

    /// Hands `write` the data in order, a few rows at a time.
    pub fn stream(
        &self,
        mut write: impl FnMut(&[u8]) -> Result<(), ModelError>,
    ) -> Result<(), ModelError> {
        let (stored, rotary_head_rows) = match &self.data {
            Data::Copied { stored, rows: Rows::Rotary(head) } => (stored, Some(*head)),
            Data::Copied { stored, .. } => (stored, None),
            Data::Computed(values) => {
                let bytes: Vec<u8> = values.iter().flat_map(|value| value.to_le_bytes()).collect();
                return write(&bytes);
            }
        };
        let read_error = ConvertError::read(&stored.path);
        let mut file = File::open(&stored.path).map_err(read_error)?;
        file.seek(SeekFrom::Start(stored.offset)).map_err(read_error)?;

        let row_bytes = self.shape[1..].iter().product::<u64>() * stored.format.bytes();
        let chunk_rows = rotary_head_rows.unwrap_or(CHUNK_BYTES.div_ceil(row_bytes));
        let mut rows_left = self.shape[0];
        while rows_left > 0 {
            let rows = chunk_rows.min(rows_left);
            rows_left -= rows;
            let mut chunk = vec![0; (rows * row_bytes) as usize];
            file.read_exact(&mut chunk).map_err(read_error)?;
            if rotary_head_rows.is_some() {
                chunk = interleave_halves(&chunk, row_bytes as usize);
            }
            write(&recode(chunk, stored.format, self.precision()))?;
        }
        Ok(())
    }
}

/// Transformers rotates row `i` of a head with row `i + half`; llama.cpp rotates neighbours.
fn interleave_halves(head: &[u8], row_bytes: usize) -> Vec<u8> {
    let (first, second) = head.split_at(head.len() / 2);
    let mut interleaved = Vec::with_capacity(head.len());
    for (even, odd) in first.chunks(row_bytes).zip(second.chunks(row_bytes)) {
        interleaved.extend_from_slice(even);
        interleaved.extend_from_slice(odd);
    }
    interleaved
}

fn recode(mut bytes: Vec<u8>, from: Format, to: Precision) -> Vec<u8> {
    match (from, to) {
        (Format::F16, Precision::F16) | (Format::F32, Precision::F32) => bytes,
        (Format::Bf16, Precision::F16) => {
            let table = BF16_TO_F16.as_slice();
            for value in bytes.as_chunks_mut().0 {
                *value = table[usize::from(u16::from_le_bytes(*value))];
            }
            bytes
        }
        (Format::F32, Precision::F16) => {
            map_values(&bytes, |value| f16::from_f32(f32::from_le_bytes(value)).to_le_bytes())
        }
        (Format::Bf16, Precision::F32) => {
            map_values(&bytes, |value| bf16::from_le_bytes(value).to_f32().to_le_bytes())
        }
        (Format::F16, Precision::F32) => {
            map_values(&bytes, |value| f16::from_le_bytes(value).to_f32().to_le_bytes())
        }
    }
}

fn map_values<const FROM: usize, const TO: usize>(
    bytes: &[u8],
    convert: impl Fn([u8; FROM]) -> [u8; TO],
) -> Vec<u8> {
    bytes.as_chunks().0.iter().copied().map(convert).collect::<Vec<_>>().into_flattened()
}
