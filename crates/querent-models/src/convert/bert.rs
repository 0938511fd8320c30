//! BERT, as most small embedding models have it: its shape and its tensors.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value as Json;

use super::architecture::bounded;
use super::gguf::{Header, Value};
use super::safetensors::Weights;
use super::sentences::Sentences;
use super::tensors::{self, Module, Rows, Tensor};
use super::{CONFIG_FILE, ConvertError};

/// Every size is positive and bounded, so that products of them cannot overflow.
pub(crate) struct Bert {
    pub(super) vocabulary_size: u32,
    width: u32,
    feed_forward_width: u32,
    layers: u32,
    heads: u32,
    positions: u32,
    token_types: u32,
    norm_epsilon: f32,
    sentences: Sentences,
}

#[derive(Deserialize)]
struct ConfigFile {
    vocab_size: u32,
    hidden_size: u32,
    intermediate_size: u32,
    num_hidden_layers: u32,
    num_attention_heads: u32,
    max_position_embeddings: Option<u32>,
    type_vocab_size: Option<u32>,
    layer_norm_eps: Option<f32>,
}

impl Bert {
    pub(super) fn parse(folder: &Path, json: &Json) -> Result<Self, ConvertError> {
        check_variant(json)?;
        let path = folder.join(CONFIG_FILE);
        let file =
            ConfigFile::deserialize(json).map_err(|error| ConvertError::damaged(&path, error))?;
        let bounded = |field, value, most| bounded(&path, field, value, most);

        let width = bounded("hidden_size", file.hidden_size, 1 << 16)?;
        let heads = bounded("num_attention_heads", file.num_attention_heads, 1 << 10)?;
        if !width.is_multiple_of(heads) {
            return Err(ConvertError::damaged(&path, "its attention heads do not divide evenly"));
        }
        let positions = file.max_position_embeddings.unwrap_or(512);
        Ok(Self {
            vocabulary_size: bounded("vocab_size", file.vocab_size, 1 << 20)?,
            width,
            feed_forward_width: bounded("intermediate_size", file.intermediate_size, 1 << 20)?,
            layers: bounded("num_hidden_layers", file.num_hidden_layers, 511)?,
            heads,
            positions: bounded("max_position_embeddings", positions, 1 << 20)?,
            token_types: bounded("type_vocab_size", file.type_vocab_size.unwrap_or(2), 1 << 10)?,
            norm_epsilon: file.layer_norm_eps.unwrap_or(1e-12),
            sentences: Sentences::read(folder)?,
        })
    }

    /// Many embedding models were trained on shorter texts than they have positions for.
    fn context_tokens(&self) -> u32 {
        self.sentences.max_tokens.map_or(self.positions, |most| most.min(self.positions))
    }

    pub(super) fn describe(&self, header: &mut Header) {
        header.set("general.architecture", Value::Text("bert"));
        for (key, size) in [
            ("bert.context_length", self.context_tokens()),
            ("bert.embedding_length", self.width),
            ("bert.feed_forward_length", self.feed_forward_width),
            ("bert.block_count", self.layers),
            ("bert.attention.head_count", self.heads),
            ("bert.pooling_type", self.sentences.pooling as u32),
            ("tokenizer.ggml.token_type_count", self.token_types),
        ] {
            header.set(key, Value::U32(size));
        }
        header.set("bert.attention.layer_norm_epsilon", Value::F32(self.norm_epsilon));
        header.set("bert.attention.causal", Value::Bool(false));
        self.sentences.describe_prefixes(header);
    }

    pub(super) fn modules(&self) -> Vec<Module> {
        let width = u64::from(self.width);
        let inner = u64::from(self.feed_forward_width);
        let table = |source: &str, target: &str, length: u32, rows| Module {
            source: format!("embeddings.{source}"),
            target: target.to_owned(),
            shape: vec![u64::from(length), width],
            rows,
        };
        let used_positions = Rows::FirstInF32(u64::from(self.context_tokens()));
        let all_types = Rows::FirstInF32(u64::from(self.token_types));

        let mut modules = vec![
            table("word_embeddings", "token_embd", self.vocabulary_size, Rows::All),
            table("position_embeddings", "position_embd", self.positions, used_positions),
            table("token_type_embeddings", "token_types", self.token_types, all_types),
            Module {
                source: "embeddings.LayerNorm".to_owned(),
                target: "token_embd_norm".to_owned(),
                shape: vec![width],
                rows: Rows::All,
            },
        ];
        for layer in 0..self.layers {
            for (source, target, shape) in [
                ("attention.self.query", "attn_q", vec![width, width]),
                ("attention.self.key", "attn_k", vec![width, width]),
                ("attention.self.value", "attn_v", vec![width, width]),
                ("attention.output.dense", "attn_output", vec![width, width]),
                ("attention.output.LayerNorm", "attn_output_norm", vec![width]),
                ("intermediate.dense", "ffn_up", vec![inner, width]),
                ("output.dense", "ffn_down", vec![width, inner]),
                ("output.LayerNorm", "layer_output_norm", vec![width]),
            ] {
                modules.push(Module {
                    source: format!("encoder.layer.{layer}.{source}"),
                    target: format!("blk.{layer}.{target}"),
                    shape,
                    rows: Rows::All,
                });
            }
        }
        modules
    }

    pub(super) fn tensors(&self, mut weights: Weights) -> Result<Vec<Tensor>, ConvertError> {
        let stored = weights.tensors.into_iter();
        weights.tensors = stored.map(|(name, tensor)| (usual_name(&name), tensor)).collect();
        // The heads that it was pretrained with play no part in a sentence's vector.
        let is_redundant = |name: &str| name.starts_with("pooler.") || name.starts_with("cls.");
        tensors::plan("BERT", self.modules(), weights, is_redundant)
    }
}

/// A model saved with a head has a prefix, and an old one has TensorFlow's names for its norms.
fn usual_name(name: &str) -> String {
    let name = name.strip_prefix("bert.").unwrap_or(name);
    name.replace("LayerNorm.gamma", "LayerNorm.weight").replace("LayerNorm.beta", "LayerNorm.bias")
}

fn check_variant(json: &Json) -> Result<(), ConvertError> {
    let activation = json["hidden_act"].as_str().unwrap_or("gelu");
    let positions = json["position_embedding_type"].as_str().unwrap_or("absolute");
    let detail = if !matches!(activation, "gelu" | "gelu_new" | "gelu_pytorch_tanh") {
        format!("its activation is {activation:?}, and BERT's is gelu")
    } else if positions != "absolute" {
        format!("its positions are {positions:?}, and BERT's are absolute")
    } else {
        return Ok(());
    };
    Err(ConvertError::unsupported(detail))
}
