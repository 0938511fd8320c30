//! Llama's tensors: their names and shapes on both sides.

use super::ConvertError;
use super::config::Config;
use super::safetensors::Weights;
use super::tensors::{self, Module, Rows, Tensor};

pub(super) fn modules(config: &Config) -> Vec<Module> {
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
        rows: Rows::All,
    };

    let mut modules = vec![
        whole_model("model.embed_tokens", "token_embd", vec![vocabulary, width]),
        whole_model("model.norm", "output_norm", vec![width]),
    ];
    if !config.tied_embeddings {
        modules.push(whole_model("lm_head", "output", vec![vocabulary, width]));
    }
    for layer in 0..config.layers {
        for (source, target, shape, rows) in [
            ("input_layernorm", "attn_norm", vec![width], Rows::All),
            ("self_attn.q_proj", "attn_q", vec![queries, width], Rows::Rotary(head)),
            ("self_attn.k_proj", "attn_k", vec![keys, width], Rows::Rotary(head)),
            ("self_attn.v_proj", "attn_v", vec![keys, width], Rows::All),
            ("self_attn.o_proj", "attn_output", vec![width, queries], Rows::All),
            ("post_attention_layernorm", "ffn_norm", vec![width], Rows::All),
            ("mlp.gate_proj", "ffn_gate", vec![inner, width], Rows::All),
            ("mlp.up_proj", "ffn_up", vec![inner, width], Rows::All),
            ("mlp.down_proj", "ffn_down", vec![width, inner], Rows::All),
        ] {
            modules.push(Module {
                source: format!("model.layers.{layer}.{source}"),
                target: format!("blk.{layer}.{target}"),
                shape,
                rows,
            });
        }
    }
    modules
}

pub(super) fn tensors(config: &Config, weights: Weights) -> Result<Vec<Tensor>, ConvertError> {
    let is_redundant = |name: &str| name == "lm_head.weight" || name.ends_with(".inv_freq");
    let mut tensors = tensors::plan("Llama", modules(config), weights, is_redundant)?;
    if let Some(divisors) = config.rope_divisors() {
        tensors.push(Tensor::computed("rope_freqs.weight", divisors));
    }
    Ok(tensors)
}
