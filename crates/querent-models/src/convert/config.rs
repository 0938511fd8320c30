//! A Llama model's shape, from its `config.json`.

use std::f32::consts::TAU;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value as Json;

use super::architecture::bounded;
use super::gguf::{Header, Value};
use super::{CONFIG_FILE, ConvertError};

const DEFAULT_ROPE_BASE: f32 = 10_000.0;

/// Every size is positive and bounded, so that products of them cannot overflow.
pub(crate) struct Config {
    pub(super) vocabulary_size: u32,
    pub(super) width: u32,
    pub(super) feed_forward_width: u32,
    pub(super) layers: u32,
    pub(super) heads: u32,
    pub(super) key_value_heads: u32,
    pub(super) head_width: u32,
    pub(super) tied_embeddings: bool,
    pub(super) start_token: Option<u32>,
    pub(super) end_token: Option<u32>,
    context_tokens: u32,
    norm_epsilon: f32,
    rope_base: f32,
    rope_scaling: RopeScaling,
}

enum RopeScaling {
    None,
    Linear { factor: f32 },
    Llama3 { factor: f32, low: f32, high: f32, original_context: f32 },
}

#[derive(Deserialize)]
struct ConfigFile {
    vocab_size: u32,
    hidden_size: u32,
    intermediate_size: u32,
    num_hidden_layers: u32,
    num_attention_heads: u32,
    num_key_value_heads: Option<u32>,
    head_dim: Option<u32>,
    max_position_embeddings: Option<u32>,
    rms_norm_eps: Option<f32>,
    rope_theta: Option<f32>,
    rope_scaling: Option<Rope>,
    /// Takes the place of the two above from Transformers 5 on.
    rope_parameters: Option<Rope>,
    tie_word_embeddings: Option<bool>,
}

#[derive(Default, Deserialize)]
struct Rope {
    rope_type: Option<String>,
    #[serde(rename = "type")]
    legacy_type: Option<String>,
    rope_theta: Option<f32>,
    factor: Option<f32>,
    low_freq_factor: Option<f32>,
    high_freq_factor: Option<f32>,
    original_max_position_embeddings: Option<f32>,
}

impl Config {
    pub(super) fn parse(folder: &Path, json: &Json) -> Result<Self, ConvertError> {
        let activation = json["hidden_act"].as_str().unwrap_or("silu");
        if activation != "silu" {
            let detail = format!("its activation is {activation:?}, and Llama's is silu");
            return Err(ConvertError::unsupported(detail));
        }
        let path = folder.join(CONFIG_FILE);
        let file =
            ConfigFile::deserialize(json).map_err(|error| ConvertError::damaged(&path, error))?;
        let bounded = |field, value, most| bounded(&path, field, value, most);

        let width = bounded("hidden_size", file.hidden_size, 1 << 16)?;
        let heads = bounded("num_attention_heads", file.num_attention_heads, 1 << 10)?;
        let key_value_heads =
            bounded("num_key_value_heads", file.num_key_value_heads.unwrap_or(heads), heads)?;
        let head_width = bounded("head_dim", file.head_dim.unwrap_or(width / heads), 1 << 10)?;
        if !heads.is_multiple_of(key_value_heads) || !head_width.is_multiple_of(2) {
            return Err(ConvertError::damaged(&path, "its attention heads do not divide evenly"));
        }
        let context_tokens = file.max_position_embeddings.unwrap_or(2048);
        let rope = file.rope_scaling.or(file.rope_parameters).unwrap_or_default();
        Ok(Self {
            vocabulary_size: bounded("vocab_size", file.vocab_size, 1 << 20)?,
            width,
            feed_forward_width: bounded("intermediate_size", file.intermediate_size, 1 << 20)?,
            layers: bounded("num_hidden_layers", file.num_hidden_layers, 511)?,
            heads,
            key_value_heads,
            head_width,
            tied_embeddings: file.tie_word_embeddings.unwrap_or(false),
            start_token: first_token(&json["bos_token_id"]),
            end_token: first_token(&json["eos_token_id"]),
            context_tokens: bounded("max_position_embeddings", context_tokens, 1 << 30)?,
            norm_epsilon: file.rms_norm_eps.unwrap_or(1e-6),
            rope_base: rope.rope_theta.or(file.rope_theta).unwrap_or(DEFAULT_ROPE_BASE),
            rope_scaling: rope.scaling(&path)?,
        })
    }

    pub(super) fn describe(&self, header: &mut Header) {
        header.set("general.architecture", Value::Text("llama"));
        for (key, size) in [
            ("llama.vocab_size", self.vocabulary_size),
            ("llama.context_length", self.context_tokens),
            ("llama.embedding_length", self.width),
            ("llama.feed_forward_length", self.feed_forward_width),
            ("llama.block_count", self.layers),
            ("llama.attention.head_count", self.heads),
            ("llama.attention.head_count_kv", self.key_value_heads),
            ("llama.attention.key_length", self.head_width),
            ("llama.attention.value_length", self.head_width),
            ("llama.rope.dimension_count", self.head_width),
        ] {
            header.set(key, Value::U32(size));
        }
        header.set("llama.attention.layer_norm_rms_epsilon", Value::F32(self.norm_epsilon));
        header.set("llama.rope.freq_base", Value::F32(self.rope_base));
        if let RopeScaling::Linear { factor } = self.rope_scaling {
            header.set("llama.rope.scaling.type", Value::Text("linear"));
            header.set("llama.rope.scaling.factor", Value::F32(factor));
        }
    }

    /// What Llama 3 divides each rotary frequency by: slow ones are stretched, fast ones kept.
    pub(super) fn rope_divisors(&self) -> Option<Vec<f32>> {
        let RopeScaling::Llama3 { factor, low, high, original_context } = self.rope_scaling else {
            return None;
        };
        let divisor = |pair: u32| {
            let wavelength = TAU * self.rope_base.powf(2.0 * pair as f32 / self.head_width as f32);
            let turns = original_context / wavelength;
            if turns >= high {
                1.0
            } else if turns <= low {
                factor
            } else {
                let kept = (turns - low) / (high - low);
                1.0 / ((1.0 - kept) / factor + kept)
            }
        };
        Some((0..self.head_width / 2).map(divisor).collect())
    }
}

impl Rope {
    fn scaling(&self, path: &Path) -> Result<RopeScaling, ConvertError> {
        let factor = || {
            self.factor
                .filter(|factor| *factor > 0.0)
                .ok_or_else(|| ConvertError::damaged(path, "its rope scaling has no valid factor"))
        };
        match self.rope_type.as_deref().or(self.legacy_type.as_deref()) {
            None | Some("default") => Ok(RopeScaling::None),
            Some("linear") => Ok(RopeScaling::Linear { factor: factor()? }),
            Some("llama3") => Ok(RopeScaling::Llama3 {
                factor: factor()?,
                low: self.low_freq_factor.unwrap_or(1.0),
                high: self.high_freq_factor.unwrap_or(4.0),
                original_context: self.original_max_position_embeddings.unwrap_or(8192.0),
            }),
            Some(other) => Err(ConvertError::unsupported(format!(
                "its rope scaling is {other:?}, and only linear and llama3 are converted"
            ))),
        }
    }
}

/// A token is given as a number or as a list of them.
fn first_token(json: &Json) -> Option<u32> {
    json.as_u64().or(json[0].as_u64())?.try_into().ok()
}
