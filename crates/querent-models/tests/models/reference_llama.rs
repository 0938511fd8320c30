//! Llama's forward pass in the Transformers convention, to check converted weights against.

use std::f32::consts::TAU;

use crate::tiny_model::{HEADS, KEY_VALUE_HEADS, LAYERS, TinyModel};

/// The logits that follow `tokens`.
pub fn logits(model: &TinyModel, tokens: &[usize]) -> Vec<f32> {
    let tensors = model.tensors();
    let weight = |name: &str| &tensors[&format!("{name}.weight")].values[..];
    let head_width = model.width / HEADS;
    let mut keys = vec![Vec::new(); LAYERS];
    let mut values = vec![Vec::new(); LAYERS];
    let mut state = Vec::new();
    for (position, token) in tokens.iter().enumerate() {
        state = weight("model.embed_tokens")[token * model.width..][..model.width].to_vec();
        for layer in 0..LAYERS {
            let weight = |name: &str| weight(&format!("model.layers.{layer}.{name}"));
            let input = normalize(&state, weight("input_layernorm"));
            let rotated = |name| rotate(model, multiply(weight(name), &input), position);
            let queries = rotated("self_attn.q_proj");
            keys[layer].push(rotated("self_attn.k_proj"));
            values[layer].push(multiply(weight("self_attn.v_proj"), &input));
            let attended: Vec<f32> = (queries.chunks(head_width).enumerate())
                .flat_map(|(head, query)| attend(head, query, &keys[layer], &values[layer]))
                .collect();
            add(&mut state, &multiply(weight("self_attn.o_proj"), &attended));

            let input = normalize(&state, weight("post_attention_layernorm"));
            let gates = multiply(weight("mlp.gate_proj"), &input);
            let inner: Vec<f32> = (gates.iter().zip(multiply(weight("mlp.up_proj"), &input)))
                .map(|(gate, up)| gate / (1.0 + (-gate).exp()) * up)
                .collect();
            add(&mut state, &multiply(weight("mlp.down_proj"), &inner));
        }
    }
    let output = if model.tied_embeddings { "model.embed_tokens" } else { "lm_head" };
    multiply(weight(output), &normalize(&state, weight("model.norm")))
}

fn attend(head: usize, query: &[f32], keys: &[Vec<f32>], values: &[Vec<f32>]) -> Vec<f32> {
    let start = head / (HEADS / KEY_VALUE_HEADS) * query.len();
    let scale = (query.len() as f32).sqrt();
    let shares: Vec<f32> =
        keys.iter().map(|key| (dot(query, &key[start..]) / scale).exp()).collect();
    let total: f32 = shares.iter().sum();
    let mix = |index: usize| -> f32 {
        shares.iter().zip(values).map(|(share, value)| share / total * value[index]).sum()
    };
    (start..start + query.len()).map(mix).collect()
}

fn rotate(model: &TinyModel, mut heads: Vec<f32>, position: usize) -> Vec<f32> {
    let half = model.width / HEADS / 2;
    for head in heads.chunks_mut(half * 2) {
        for index in 0..half {
            let frequency = scaled(model, 10_000_f32.powf(-(index as f32) / half as f32));
            let (sin, cos) = (position as f32 * frequency).sin_cos();
            let (first, second) = (head[index], head[index + half]);
            head[index] = first * cos - second * sin;
            head[index + half] = second * cos + first * sin;
        }
    }
    heads
}

fn scaled(model: &TinyModel, frequency: f32) -> f32 {
    let setting = |name: &str| model.rope_scaling[name].as_f64().unwrap() as f32;
    match model.rope_scaling["rope_type"].as_str() {
        None => frequency,
        Some("linear") => frequency / setting("factor"),
        Some(_) => {
            let (low, high) = (setting("low_freq_factor"), setting("high_freq_factor"));
            let turns = setting("original_max_position_embeddings") * frequency / TAU;
            let kept = ((turns - low) / (high - low)).clamp(0.0, 1.0);
            (1.0 - kept) * frequency / setting("factor") + kept * frequency
        }
    }
}

fn normalize(vector: &[f32], gains: &[f32]) -> Vec<f32> {
    let scale = (dot(vector, vector) / vector.len() as f32 + 1e-5).sqrt();
    vector.iter().zip(gains).map(|(value, gain)| value / scale * gain).collect()
}

fn multiply(matrix: &[f32], vector: &[f32]) -> Vec<f32> {
    matrix.chunks(vector.len()).map(|row| dot(row, vector)).collect()
}

fn dot(left: &[f32], right: &[f32]) -> f32 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}

fn add(sum: &mut [f32], term: &[f32]) {
    sum.iter_mut().zip(term).for_each(|(sum, term)| *sum += term);
}
