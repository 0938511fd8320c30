//! Llama's tensors: their names and shapes on both sides, and the copy from one to the other.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::sync::LazyLock;

use half::{bf16, f16};

use super::gguf::{Header, Precision};
use super::safetensors::{Format, Stored, Weights};
use super::{Config, ConvertError};
use crate::ModelError;

const CHUNK_BYTES: u64 = 4 << 20;

/// A lookup is several times faster than the arithmetic, above all in an unoptimised build.
static BF16_TO_F16: LazyLock<Vec<[u8; 2]>> = LazyLock::new(|| {
    (0..=u16::MAX).map(|bits| f16::from_f32(bf16::from_bits(bits).to_f32()).to_le_bytes()).collect()
});

/// A layer of the network, which has a weight and may have a bias.
struct Module {
    source: String,
    target: String,
    shape: Vec<u64>,
    /// For queries and keys, whose rows are reordered head by head.
    rotary_head_rows: Option<u64>,
}

fn modules(config: &Config) -> Vec<Module> {
    let width = u64::from(config.width);
    let inner = u64::from(config.feed_forward_width);
    let vocabulary = u64::from(config.vocabulary_size);
    let head = u64::from(config.head_width);
    let queries = head * u64::from(config.heads);
    let keys = head * u64::from(config.key_value_heads);
    let whole_model = |source: &str, target: &str, shape| Module {
        source: source.to_owned(),
        target: target.to_owned(),
        shape,
        rotary_head_rows: None,
    };

    let mut modules = vec![
        whole_model("model.embed_tokens", "token_embd", vec![vocabulary, width]),
        whole_model("model.norm", "output_norm", vec![width]),
    ];
    if !config.tied_embeddings {
        modules.push(whole_model("lm_head", "output", vec![vocabulary, width]));
    }
    for layer in 0..config.layers {
        for (source, target, shape, rotary_head_rows) in [
            ("input_layernorm", "attn_norm", vec![width], None),
            ("self_attn.q_proj", "attn_q", vec![queries, width], Some(head)),
            ("self_attn.k_proj", "attn_k", vec![keys, width], Some(head)),
            ("self_attn.v_proj", "attn_v", vec![keys, width], None),
            ("self_attn.o_proj", "attn_output", vec![width, queries], None),
            ("post_attention_layernorm", "ffn_norm", vec![width], None),
            ("mlp.gate_proj", "ffn_gate", vec![inner, width], None),
            ("mlp.up_proj", "ffn_up", vec![inner, width], None),
            ("mlp.down_proj", "ffn_down", vec![width, inner], None),
        ] {
            modules.push(Module {
                source: format!("model.layers.{layer}.{source}"),
                target: format!("blk.{layer}.{target}"),
                shape,
                rotary_head_rows,
            });
        }
    }
    modules
}

pub(super) fn parameter_count(config: &Config) -> u64 {
    modules(config).iter().map(|module| module.shape.iter().product::<u64>()).sum()
}

/// A tensor of the GGUF file.
pub(super) struct Tensor {
    name: String,
    shape: Vec<u64>,
    data: Data,
}

enum Data {
    Copied { stored: Stored, rotary_head_rows: Option<u64> },
    Computed(Vec<f32>),
}

/// Matches the stored tensors with those that the configuration calls for.
pub(super) fn plan(config: &Config, mut weights: Weights) -> Result<Vec<Tensor>, ConvertError> {
    let mut tensors = Vec::new();
    for Module { source, target, shape, rotary_head_rows } in modules(config) {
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
            tensors.push(Tensor {
                name: format!("{target}.{part}"),
                shape: shape.to_vec(),
                data: Data::Copied { stored, rotary_head_rows },
            });
        }
    }
    // Dropping any other tensor would leave a model that loads and talks nonsense.
    let is_redundant = |name: &str| name == "lm_head.weight" || name.ends_with(".inv_freq");
    if let Some(name) = weights.tensors.keys().find(|name| !is_redundant(name)) {
        return Err(ConvertError::unsupported(format!("Llama has no tensor like its {name:?}")));
    }
    if let Some(divisors) = config.rope_divisors() {
        tensors.push(Tensor {
            name: "rope_freqs.weight".to_owned(),
            shape: vec![divisors.len() as u64],
            data: Data::Computed(divisors),
        });
    }
    Ok(tensors)
}

impl Tensor {
    /// llama.cpp takes norms and biases in F32 alone.
    fn precision(&self) -> Precision {
        if self.shape.len() == 1 { Precision::F32 } else { Precision::F16 }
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
            Data::Copied { stored, rotary_head_rows } => (stored, *rotary_head_rows),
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
