//! A Llama with two layers of random weights, written as Transformers would write it.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use half::{bf16, f16};
use prost::Message;
use serde_json::{Map, Value, json};

pub const CHAT_TEMPLATE: &str = "{% for message in messages %}<|im_start|>{{ message.role }}\n\
    {{ message.content }}<|im_end|>\n{% endfor %}\
    {% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}";

pub const LAYERS: usize = 2;
pub const HEADS: usize = 4;
pub const KEY_VALUE_HEADS: usize = 2;
/// More than either tokenizer has, as in real models.
pub const VOCABULARY: usize = 288;

/// File names and their contents.
pub use querent_testing::hub::Files;

pub struct TinyModel {
    pub width: usize,
    /// `BF16`, `F16` or `F32`.
    pub format: &'static str,
    pub shards: usize,
    pub tied_embeddings: bool,
    pub rope_scaling: Value,
    pub tokenizer_files: Files,
}

pub struct Tensor {
    pub shape: Vec<usize>,
    pub values: Vec<f32>,
}

impl TinyModel {
    /// Like SmolLM2: one file, byte-level BPE and a chat template.
    pub fn chat() -> Self {
        Self {
            width: 256,
            format: "BF16",
            shards: 1,
            tied_embeddings: true,
            rope_scaling: Value::Null,
            tokenizer_files: byte_level_files(),
        }
    }

    /// Like sqlcoder: three shards, SentencePiece and no chat template.
    pub fn completion() -> Self {
        Self {
            format: "F16",
            shards: 3,
            tied_embeddings: false,
            tokenizer_files: sentencepiece_files(),
            ..Self::chat()
        }
    }

    pub fn write(&self, folder: &Path) {
        write_files(&self.files(), folder);
    }

    pub fn files(&self) -> Files {
        let config = json!({
            "model_type": "llama", "vocab_size": VOCABULARY, "hidden_size": self.width,
            "intermediate_size": self.width, "num_hidden_layers": LAYERS,
            "num_attention_heads": HEADS, "num_key_value_heads": KEY_VALUE_HEADS,
            "max_position_embeddings": 4096, "rms_norm_eps": 1e-5, "rope_theta": 10000,
            "rope_scaling": self.rope_scaling, "tie_word_embeddings": self.tied_embeddings,
            "bos_token_id": 1, "eos_token_id": [2],
        });
        let mut files = self.tokenizer_files.clone();
        files.insert("config.json".into(), config.to_string().into());

        let tensors: Vec<_> = self.tensors().into_iter().collect();
        if self.shards == 1 {
            files.insert("model.safetensors".into(), self.safetensors(&tensors));
            return files;
        }
        let mut weight_map = BTreeMap::new();
        for (index, shard) in tensors.chunks(tensors.len().div_ceil(self.shards)).enumerate() {
            let file = format!("model-{:05}-of-{:05}.safetensors", index + 1, self.shards);
            weight_map.extend(shard.iter().map(|(name, _)| (name, file.clone())));
            files.insert(file, self.safetensors(shard));
        }
        let index = json!({ "weight_map": weight_map });
        files.insert("model.safetensors.index.json".into(), index.to_string().into());
        files
    }

    /// The same on every call, and exact in every format.
    pub fn tensors(&self) -> BTreeMap<String, Tensor> {
        let width = self.width;
        let keys = width / HEADS * KEY_VALUE_HEADS;
        let mut shapes = vec![
            ("model.embed_tokens".to_owned(), vec![VOCABULARY, width]),
            ("model.norm".to_owned(), vec![width]),
        ];
        if !self.tied_embeddings {
            shapes.push(("lm_head".to_owned(), vec![VOCABULARY, width]));
        }
        for layer in 0..LAYERS {
            let modules = [
                ("input_layernorm", vec![width]),
                ("self_attn.q_proj", vec![width, width]),
                ("self_attn.k_proj", vec![keys, width]),
                ("self_attn.v_proj", vec![keys, width]),
                ("self_attn.o_proj", vec![width, width]),
                ("post_attention_layernorm", vec![width]),
                ("mlp.gate_proj", vec![width, width]),
                ("mlp.up_proj", vec![width, width]),
                ("mlp.down_proj", vec![width, width]),
            ];
            shapes.extend(
                modules.map(|(name, shape)| (format!("model.layers.{layer}.{name}"), shape)),
            );
        }
        let mut state = 1_u32;
        let mut random = || {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            f32::from((state >> 24) as i8 / 4) / 256.0
        };
        let tensors = shapes.into_iter().map(|(name, shape)| {
            let centre = if shape.len() == 1 { 0.75 } else { 0.0 };
            let values = (0..shape.iter().product()).map(|_| centre + random()).collect();
            (format!("{name}.weight"), Tensor { shape, values })
        });
        tensors.collect()
    }

    fn safetensors(&self, tensors: &[(String, Tensor)]) -> Vec<u8> {
        let mut header = json!({ "__metadata__": { "format": "pt" } });
        let mut data = Vec::new();
        for (name, tensor) in tensors {
            let start = data.len();
            for &value in &tensor.values {
                match self.format {
                    "BF16" => data.extend_from_slice(&bf16::from_f32(value).to_le_bytes()),
                    "F16" => data.extend_from_slice(&f16::from_f32(value).to_le_bytes()),
                    _ => data.extend_from_slice(&value.to_le_bytes()),
                }
            }
            header[name] = json!({
                "dtype": self.format, "shape": tensor.shape, "data_offsets": [start, data.len()],
            });
        }
        let header = header.to_string();
        [&(header.len() as u64).to_le_bytes(), header.as_bytes(), &data].concat()
    }
}

pub fn write_files(files: &Files, folder: &Path) {
    fs::create_dir_all(folder).unwrap();
    for (name, bytes) in files {
        fs::write(folder.join(name), bytes).unwrap();
    }
}

/// Three special tokens, the 256 bytes, and merges that make `SELECT` token 263.
fn byte_level_files() -> Files {
    let special = ["<|endoftext|>", "<|im_start|>", "<|im_end|>"];
    let merges = [["S", "E"], ["L", "E"], ["C", "T"], ["SE", "LE"], ["SELE", "CT"], ["1", "2"]];
    let mut stand_ins = '\u{100}'..;
    let bytes = (0..=u8::MAX).map(|byte| match byte {
        b'!'..=b'~' | 0xA1..=0xAC | 0xAE.. => char::from(byte).to_string(),
        _ => stand_ins.next().unwrap().to_string(),
    });
    let texts = special.map(String::from).into_iter().chain(bytes);
    let texts = texts.chain(merges.map(|pair| pair.concat()));
    let vocabulary: Map<_, _> = texts.zip((0..).map(Value::from)).collect();
    let added: Vec<_> = (special.iter().zip(0..))
        .map(|(text, id)| json!({ "id": id, "content": text, "special": true }))
        .collect();
    let tokenizer = json!({
        "added_tokens": added,
        "pre_tokenizer": { "type": "Sequence", "pretokenizers": [
            { "type": "Digits", "individual_digits": true },
            { "type": "ByteLevel", "add_prefix_space": false, "use_regex": true },
        ] },
        "model": { "type": "BPE", "vocab": vocabulary, "merges": merges },
    });
    let settings =
        json!({ "bos_token": special[1], "eos_token": special[2], "chat_template": CHAT_TEMPLATE });
    Files::from([
        ("tokenizer.json".into(), tokenizer.to_string().into()),
        ("tokenizer_config.json".into(), settings.to_string().into()),
    ])
}

#[derive(Message)]
struct SentencePieceModel {
    #[prost(message, repeated, tag = "1")]
    pieces: Vec<Piece>,
}

#[derive(Message)]
struct Piece {
    #[prost(string, tag = "1")]
    text: String,
    #[prost(float, tag = "2")]
    score: f32,
    #[prost(int32, optional, tag = "3")]
    kind: Option<i32>,
}

/// Three special tokens, the 256 bytes, and pieces that make `▁SELECT` token 265.
fn sentencepiece_files() -> Files {
    let special = [("<unk>", 2), ("<s>", 3), ("</s>", 3)];
    let special = special.map(|(text, kind)| (text.to_owned(), Some(kind)));
    let bytes = (0..=u8::MAX).map(|byte| (format!("<0x{byte:02X}>"), Some(6)));
    let words = ["▁", "SE", "LE", "CT", "SELE", "SELECT", "▁SELECT"];
    let words = words.map(|text| (text.to_owned(), None));
    let pieces = (special.into_iter().chain(bytes).chain(words).zip(0_i16..))
        .map(|((text, kind), rank)| Piece { text, score: f32::from(-rank), kind })
        .collect();
    let settings = json!({
        "bos_token": { "content": "<s>" },
        "eos_token": "</s>",
        "added_tokens_decoder": { "270": { "content": "<EOT>", "special": true } },
    });
    Files::from([
        ("tokenizer.model".into(), SentencePieceModel { pieces }.encode_to_vec()),
        ("tokenizer_config.json".into(), settings.to_string().into()),
    ])
}
