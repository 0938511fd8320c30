//! A BERT model of random weights, small enough to write for each test.

use serde_json::{Value, json};

use crate::tiny_model::Files;

const WIDTH: usize = 32;
/// Neither round nor small, as the size of a batch is.
const POSITIONS: usize = 150;
const WORDS: [&str; 12] =
    ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "a", "b", "ab", "##b", "A", "é", "e", "find"];

/// In the oldest layout: a `vocab.txt`, a head's prefix, and TensorFlow's names for the norms.
pub fn files(extras: &[(&str, Value)]) -> Files {
    let config = json!({
        "model_type": "bert", "vocab_size": WORDS.len(), "hidden_size": WIDTH,
        "intermediate_size": WIDTH, "num_hidden_layers": 1, "num_attention_heads": 2,
        "max_position_embeddings": POSITIONS,
    });
    let mut files = Files::from([
        ("config.json".into(), config.to_string().into()),
        ("vocab.txt".into(), WORDS.join("\n").into()),
        ("model.safetensors".into(), weights()),
    ]);
    files.extend(extras.iter().map(|(name, json)| (name.to_string(), json.to_string().into())));
    files
}

fn weights() -> Vec<u8> {
    let mut shapes = Vec::new();
    for (table, rows) in [("word", WORDS.len()), ("position", POSITIONS), ("token_type", 2)] {
        shapes.push((format!("embeddings.{table}_embeddings.weight"), vec![rows, WIDTH]));
    }
    for norm in ["embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"] {
        shapes.extend(["gamma", "beta"].map(|it| (format!("{norm}.LayerNorm.{it}"), vec![WIDTH])));
    }
    let attention = ["self.query", "self.key", "self.value", "output.dense"];
    let layers = attention.map(|it| format!("attention.{it}")).into_iter();
    for layer in layers.chain(["intermediate.dense".into(), "output.dense".into()]) {
        shapes.push((format!("encoder.layer.0.{layer}.weight"), vec![WIDTH, WIDTH]));
    }
    shapes.push(("pooler.dense.weight".into(), vec![WIDTH, WIDTH]));

    let (mut header, mut data, mut state) = (json!({}), Vec::new(), 1_u32);
    for (name, shape) in shapes {
        let start = data.len();
        for _ in 0..shape.iter().product() {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            data.extend((state as f32 / u32::MAX as f32 - 0.5).to_le_bytes());
        }
        header[format!("bert.{name}")] =
            json!({ "dtype": "F32", "shape": shape, "data_offsets": [start, data.len()] });
    }
    let header = header.to_string();
    [&(header.len() as u64).to_le_bytes(), header.as_bytes(), &data].concat()
}
