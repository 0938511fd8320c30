//! Conversion: what llama.cpp makes of the result, and what broken models are told.

use std::num::NonZeroU32;

use llama_cpp_2::context::params::LlamaContextParams;
use llama_cpp_2::llama_batch::LlamaBatch;
use llama_cpp_2::model::LlamaModel;
use llama_cpp_2::model::params::LlamaModelParams;
use llama_cpp_2::token::LlamaToken;
use querent_models::Progress;
use querent_models::embedded::backend;
use querent_models::library::Installed;
use serde_json::{Value, json};

use crate::library_setup::Setup;
use crate::reference_llama;
use crate::tiny_model::{CHAT_TEMPLATE, Files, TinyModel, VOCABULARY, write_files};

const WEIGHTS: &str = "model.safetensors";

fn load(installed: &Installed) -> LlamaModel {
    let parameters = LlamaModelParams::default();
    LlamaModel::load_from_file(backend().unwrap(), &installed.path, &parameters).unwrap()
}

async fn convert(files: Files, suffix: &str) -> (Setup, Installed) {
    let setup = Setup::new().await;
    setup.hub.publish("acme/tiny", files);
    let installed = setup.obtain(&format!("hf:acme/tiny{suffix}")).await.unwrap();
    (setup, installed)
}

fn tokenize(model: &LlamaModel, text: &str) -> Vec<i32> {
    model.vocab().tokenize(text.as_bytes(), true, true).iter().map(|token| token.0).collect()
}

fn edited(mut files: Files, name: &str, changes: Value) -> Files {
    let mut json: Value = serde_json::from_slice(&files[name]).unwrap();
    json.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    files.insert(name.into(), json.to_string().into());
    files
}

/// How far llama.cpp's logits lie from the reference's, relative to their size.
fn logit_error(source: &TinyModel, installed: &Installed) -> f32 {
    let tokens = [1, 70, 200, 33, 265, 9];
    let model = load(installed);
    let parameters = LlamaContextParams::default()
        .with_n_ctx(NonZeroU32::new(64))
        .with_n_threads(1)
        .with_n_threads_batch(1);
    let mut context = model.new_context(backend().unwrap(), parameters).unwrap();
    let mut batch = LlamaBatch::new(tokens.len(), 1);
    batch.add_sequence(&tokens.map(|token| LlamaToken(token as i32)), 0, false).unwrap();
    context.decode(&mut batch).unwrap();
    let found = context.get_logits_ith(batch.n_tokens() - 1);
    let expected = reference_llama::logits(source, &tokens);
    let error: f32 = found.iter().zip(&expected).map(|(left, right)| (left - right).abs()).sum();
    error / expected.iter().map(|logit| logit.abs()).sum::<f32>()
}

#[tokio::test]
async fn the_converted_model_computes_what_the_original_does() {
    let linear = json!({ "rope_type": "linear", "factor": 4.0 });
    let llama3 = json!({
        "rope_type": "llama3", "factor": 8.0, "low_freq_factor": 1.0, "high_freq_factor": 4.0,
        "original_max_position_embeddings": 32,
    });
    for source in [
        TinyModel { width: 64, ..TinyModel::chat() },
        TinyModel { width: 64, rope_scaling: linear, ..TinyModel::completion() },
        TinyModel { width: 256, rope_scaling: llama3, format: "F32", ..TinyModel::chat() },
    ] {
        let (_setup, installed) = convert(source.files(), ":F16").await;
        let error = logit_error(&source, &installed);
        assert!(error < 0.005, "{} is off by {error}", source.format);
    }
}

#[tokio::test]
async fn converts_a_chat_model_and_keeps_only_the_result() {
    let mut files = TinyModel::chat().files();
    files.insert("onnx/model.onnx".into(), vec![1]);
    let (setup, installed) = convert(files, "").await;
    assert_eq!(installed.name, "hf:acme/tiny");
    assert!(installed.path.ends_with("hub/acme/tiny/Q4_K_M/model.gguf"));
    assert_eq!(setup.cached_files(), [".lock", "model.gguf", "record.json"]);
    assert_eq!(setup.hub.downloads().len(), 4);
    assert!(logit_error(&TinyModel::chat(), &installed) < 0.3);

    let model = load(&installed);
    assert_eq!(tokenize(&model, "<|im_start|>SELECT 12<|im_end|>"), [1, 263, 35, 52, 53, 2]);
    assert!(model.vocab().is_eog(LlamaToken(2)) && model.vocab().is_control(LlamaToken(1)));
    assert_eq!(model.chat_template(None).unwrap().to_str().unwrap(), CHAT_TEMPLATE);
}

#[tokio::test]
async fn converts_a_sharded_sentencepiece_model() {
    let (_setup, installed) = convert(TinyModel::completion().files(), "").await;
    let model = load(&installed);
    assert_eq!(model.n_vocab() as usize, VOCABULARY);
    assert_eq!(tokenize(&model, "SELECT é<EOT>"), [1, 265, 259, 3 + 0xC3, 3 + 0xA9, 270]);
    assert!(model.chat_template(None).is_err());
}

#[tokio::test]
async fn narrow_models_take_a_coarser_block() {
    let (setup, installed) =
        convert(TinyModel { width: 64, ..TinyModel::chat() }.files(), "").await;
    assert!(installed.path.ends_with("Q8_0/model.gguf"));
    let message = setup.obtain("hf:acme/tiny:Q4_K_M").await.unwrap_err().to_string();
    assert!(message.ends_with("choose one of Q4_0, Q8_0, F16"), "{message}");
}

#[tokio::test]
async fn recognises_other_byte_level_tokenizers() {
    let pattern = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+";
    let llama3 = json!({
        "pre_tokenizer": { "pretokenizers": [
            { "type": "Split", "pattern": { "Regex": pattern } },
            { "type": "ByteLevel", "use_regex": false },
        ] },
        "post_processor": { "processors": [{ "single": [{ "SpecialToken": {} }] }] },
    });
    let gpt2 = json!({ "pre_tokenizer": { "type": "ByteLevel" } });
    for (changes, name, tokens) in [(llama3, "llama-bpe", &[1, 264][..]), (gpt2, "gpt-2", &[264])] {
        let files = TinyModel { width: 64, ..TinyModel::chat() }.files();
        let mut files = edited(files, "tokenizer.json", changes);
        files.insert("chat_template.jinja".into(), b"{{ messages }}".into());
        let (_setup, installed) = convert(files, "").await;
        let model = load(&installed);
        assert_eq!(model.meta_val_str("tokenizer.ggml.pre").unwrap(), name);
        assert_eq!(tokenize(&model, "12"), tokens);
        assert_eq!(model.meta_val_str("tokenizer.chat_template").unwrap(), "{{ messages }}");
    }
}

#[tokio::test]
async fn a_folder_is_converted_once_until_it_changes() {
    let setup = Setup::new().await;
    let folder = setup.folder.path().join("model");
    let name = folder.to_str().unwrap();
    TinyModel { width: 64, ..TinyModel::chat() }.write(&folder);
    let installed = setup.obtain(name).await.unwrap();
    assert_eq!((installed.name.as_str(), setup.notices().len()), (name, 1));
    assert_eq!(setup.obtain(name).await.unwrap(), installed);
    assert!(setup.notices().is_empty() && folder.join(WEIGHTS).exists());

    TinyModel::chat().write(&folder);
    assert_eq!(load(&setup.obtain(name).await.unwrap()).n_embd(), 256);
    assert_eq!(setup.library().list().unwrap().len(), 1);
}

#[tokio::test]
async fn a_cancelled_conversion_keeps_the_download() {
    let setup = Setup::new().await;
    setup.hub.publish("acme/tiny", TinyModel::chat().files());
    setup.cancel_at("hf:acme/tiny", |event| matches!(event, Progress::Converting { .. })).await;
    setup.cancel_at("hf:acme/tiny", |event| matches!(event, Progress::Quantizing)).await;
    assert_eq!(setup.library().list().unwrap(), []);
    load(&setup.obtain("hf:acme/tiny").await.unwrap());
    assert_eq!(setup.hub.downloads().len(), 4);
    assert_eq!(setup.cached_files(), [".lock", "model.gguf", "record.json"]);
}

#[tokio::test]
async fn refuses_before_it_downloads_the_weights() {
    let sound = TinyModel { width: 64, ..TinyModel::chat() }.files();
    let huge = json!({ "hidden_size": 65536, "head_dim": 64, "intermediate_size": 1 << 20, "num_hidden_layers": 500 });
    for (file, changes, words) in [
        ("config.json", json!({ "model_type": "qwen2" }), "its architecture is \"qwen2\""),
        ("config.json", json!({ "rope_scaling": { "type": "yarn" } }), "rope scaling is \"yarn\""),
        ("config.json", json!({ "num_attention_heads": 0 }), "num_attention_heads is 0"),
        ("config.json", json!({ "vocab_size": u32::MAX }), "vocab_size is 4294967295"),
        ("config.json", json!({ "vocab_size": 100 }), "more tokens than"),
        ("config.json", huge, "is free; make room"),
        ("tokenizer.json", json!({ "normalizer": { "type": "Lowercase" } }), "splits text"),
        ("tokenizer.json", json!({ "pre_tokenizer": null }), "neither a byte-level"),
        ("tokenizer.json", json!({ "added_tokens": [{ "id": 280, "content": "SE" }] }), "twice"),
    ] {
        let setup = Setup::new().await;
        setup.hub.publish("acme/tiny", edited(sound.clone(), file, changes));
        setup.assert_fails(setup.obtain("hf:acme/tiny").await, words);
        assert!(!setup.hub.downloads().iter().any(|seen| seen.path.ends_with(WEIGHTS)));
    }
}

#[tokio::test]
async fn explains_broken_files() {
    let sound = TinyModel { width: 64, ..TinyModel::chat() }.files();
    let with = |name: &str, bytes: &[u8]| {
        let mut files = sound.clone();
        files.insert(name.into(), bytes.into());
        files
    };
    let with_tensor = |tensor: Value| {
        let header = json!({ "tensor": tensor }).to_string();
        with(WEIGHTS, &[&(header.len() as u64).to_le_bytes(), header.as_bytes()].concat())
    };
    let with_shard = |name: &str| {
        let index = json!({ "weight_map": { "tensor": name } }).to_string();
        with("model.safetensors.index.json", index.as_bytes())
    };
    let with_config = |changes| edited(sound.clone(), "config.json", changes);
    let weights = &sound[WEIGHTS];
    let mut not_finite = weights.clone();
    not_finite[weights.len() / 2..].fill(0xFF);
    let mut no_pieces = with("tokenizer.model", b"\xFF\xFF\xFF");
    no_pieces.remove("tokenizer.json");

    for (files, words) in [
        (with(WEIGHTS, b""), "cut short"),
        (with(WEIGHTS, &weights[..100]), "cut short"),
        (with(WEIGHTS, &weights[..weights.len() - 1]), "cut short"),
        (with(WEIGHTS, &[0xFF; 64]), "no safetensors header"),
        (with(WEIGHTS, b"version https://git-lfs.github.com/spec/v1\n"), "git lfs pull"),
        (with(WEIGHTS, &not_finite), "not finite"),
        (with_tensor(json!({ "dtype": "I8", "shape": [0], "data_offsets": [0, 0] })), "only BF16"),
        (
            with_tensor(json!({ "dtype": "F32", "shape": [u64::MAX], "data_offsets": [0, 0] })),
            "does not fit its shape",
        ),
        (with_shard("../other.safetensors"), "is not a file in its folder"),
        (with_shard("absent.safetensors"), "cannot read"),
        (with("config.json", b"{"), "config.json is damaged"),
        (with_config(json!({ "intermediate_size": 128 })), "config.json calls for [128, 64]"),
        (with_config(json!({ "tie_word_embeddings": false })), "lack lm_head.weight"),
        (with_config(json!({ "num_hidden_layers": 1 })), "Llama has no tensor like"),
        (no_pieces, "not a SentencePiece model"),
    ] {
        let setup = Setup::new().await;
        let folder = setup.folder.path().join("model");
        write_files(&files, &folder);
        setup.assert_fails(setup.obtain(folder.to_str().unwrap()).await, words);
        assert!(setup.cached_files().iter().all(|name| name == ".lock"));
    }
}
