//! Embedding in this process: the real default model, and a tiny one for what it does not show.

use std::path::Path;
use std::sync::Arc;

use querent_models::embedded::{self, EmbeddedConfig, EmbedderConfig};
use querent_models::hub::HubConfig;
use querent_models::library::{Library, LocalModel};
use querent_models::{Embedder, ModelError, Purpose, TextKind};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::library_setup::Setup;
use crate::tiny_bert;
use crate::tiny_model::{TinyModel, write_files};

/// Shared with the command line's tests, so that the model is fetched once.
const CACHE: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/cache/models");

async fn load(gguf: &Path) -> Result<Arc<dyn Embedder>, ModelError> {
    let (name, identity) = ("test".to_owned(), "test".to_owned());
    let config = EmbedderConfig { name, identity, gguf: gguf.to_owned(), threads: Some(2) };
    embedded::load_embedder(config, &CancellationToken::new()).await
}

async fn real() -> Arc<dyn Embedder> {
    let library = Library::new(CACHE.into(), HubConfig::from_env());
    let (model, cancel) = (LocalModel::default_embedder(), CancellationToken::new());
    load(&library.obtain(&model, Arc::new(|_| ()), &cancel).await.unwrap().path).await.unwrap()
}

async fn tiny(extras: &[(&str, Value)]) -> (Setup, Arc<dyn Embedder>) {
    let setup = Setup::new().await;
    setup.hub.publish("acme/tiny", tiny_bert::files(extras));
    let embedder = load(&setup.obtain("hf:acme/tiny").await.unwrap().path).await.unwrap();
    (setup, embedder)
}

async fn vector(embedder: &dyn Embedder, text: &str, kind: TextKind) -> Vec<f32> {
    embedder.embed(&[text.to_owned()], kind, &CancellationToken::new()).await.unwrap().remove(0)
}

async fn document(embedder: &dyn Embedder, text: &str) -> Vec<f32> {
    vector(embedder, text, TextKind::Document).await
}

fn cosine(left: &[f32], right: &[f32]) -> f32 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}

#[tokio::test]
async fn the_default_model_agrees_with_another_runtime() {
    let embedder = real().await;
    let long = "net revenue is sales less refunds. ".repeat(200);
    // The start of each vector, from ONNX Runtime on the same weights.
    for (text, expected) in [
        ("How many customers are in Brazil?", [0.0775, -0.1180, -0.0288, 0.0064, -0.0864, 0.0308]),
        (
            "Crème brûlée à São Paulo, Zoë's Größe",
            [0.0211, 0.0168, 0.0053, -0.0120, -0.0776, 0.0685],
        ),
        ("北京的客户有多少？", [0.1074, 0.0563, 0.0731, -0.0155, -0.0148, 0.0437]),
        ("서울에 있는 고객은 몇 명입니까", [0.0108, 0.0922, 0.0440, -0.0211, 0.0581, -0.0579]),
        (&long, [0.0574, -0.0060, 0.0215, -0.0560, -0.0065, 0.0889]),
    ] {
        let found = vector(&*embedder, text, TextKind::Query).await;
        let is_near = found.iter().zip(expected).all(|(left, right)| (left - right).abs() < 0.002);
        assert!(found.len() == 384 && is_near, "{text:.40}: {:?}", &found[..6]);
    }
}

#[tokio::test]
async fn a_text_has_the_same_vector_alone_and_among_others() {
    let embedder = real().await;
    let mut texts: Vec<_> = (0..90).map(|it| format!("{it}{}", " sales".repeat(it % 4))).collect();
    for (position, odd) in
        [(3, ""), (20, "a\0b"), (40, &"é".repeat(1 << 20)), (70, "[SEP]"), (71, " \n")]
    {
        texts[position] = odd.to_owned();
    }
    let cancel = CancellationToken::new();
    let vectors = embedder.embed(&texts, TextKind::Document, &cancel).await.unwrap();
    assert_eq!(vectors.len(), texts.len());
    for (text, together) in texts.iter().zip(&vectors) {
        let agreement = cosine(&document(&*embedder, text).await, together);
        assert!((agreement - 1.0).abs() < 0.001, "{text:.40}: {agreement}");
    }
    assert!(embedder.embed(&[], TextKind::Document, &cancel).await.unwrap().is_empty());
}

#[tokio::test]
async fn a_query_passes_a_long_job_which_can_then_be_cancelled() {
    let embedder = real().await;
    let hours_of_work = vec!["one of very many columns ".repeat(8); 200_000];
    let cancel = CancellationToken::new();
    let query = async {
        let found = vector(&*embedder, "customers", TextKind::Query).await;
        cancel.cancel();
        found
    };
    let (job, found) =
        tokio::join!(embedder.embed(&hours_of_work, TextKind::Document, &cancel), query);
    assert!(matches!(job, Err(ModelError::Cancelled)));
    assert_eq!(document(&*embedder, "customers").await, found);
}

#[tokio::test]
async fn case_and_accents_count_only_where_the_tokenizer_keeps_them() {
    let (_setup, uncased) = tiny(&[]).await;
    assert_eq!(document(&*uncased, "A é").await, document(&*uncased, "a e").await);
    assert_ne!(document(&*uncased, "abb").await, document(&*uncased, "[UNK]").await);
    let (_setup, cased) = tiny(&[("tokenizer_config.json", json!({"do_lower_case": false}))]).await;
    for (text, plain) in [("A", "a"), ("é", "e")] {
        assert_ne!(document(&*cased, text).await, document(&*cased, plain).await);
    }
}

#[tokio::test]
async fn pooling_length_and_prefixes_come_from_the_model() {
    let (_setup, plain) = tiny(&[]).await;
    let first_token = json!({"pooling_mode_cls_token": true, "pooling_mode_mean_tokens": false});
    let (_setup, pooled) = tiny(&[("1_Pooling/config.json", first_token)]).await;
    assert_ne!(document(&*pooled, "a b").await, document(&*plain, "a b").await);

    let (cut, longest) = ("a ".repeat(500), "a ".repeat(148));
    assert_eq!(document(&*plain, &cut).await, document(&*plain, &longest).await);
    let (_setup, short) = tiny(&[
        ("sentence_bert_config.json", json!({"max_seq_length": 4})),
        ("config_sentence_transformers.json", json!({"prompts": {"query": "find "}})),
    ])
    .await;
    assert_eq!(document(&*short, "a b e e").await, document(&*plain, "a b").await);
    assert_eq!(vector(&*short, "a", TextKind::Query).await, document(&*plain, "find a").await);
}

#[tokio::test]
async fn refuses_what_it_would_embed_wrongly_before_it_downloads_the_weights() {
    let twice = json!({"model": {"continuing_subword_prefix": "##", "vocab":
        {"[PAD]": 0, "[UNK]": 1, "[CLS]": 2, "[SEP]": 3, "a": 4, "##▁a": 5}}});
    for (file, content, words) in [
        ("modules.json", json!([{"type": "sentence_transformers.models.Dense"}]), "\"Dense\" step"),
        ("1_Pooling/config.json", json!({"pooling_mode_max_tokens": true}), "pools by"),
        ("sentence_bert_config.json", json!({"max_seq_length": 0}), "max_seq_length is 0"),
        ("tokenizer.json", json!({"model": {"type": "Unigram"}}), "neither a WordPiece"),
        ("tokenizer.json", twice, "twice"),
        ("tokenizer_config.json", json!({"cls_token": "<s>"}), "lacks the token \"<s>\""),
        ("config.json", json!({"model_type": "bert", "hidden_act": "relu"}), "BERT's is gelu"),
        ("config.json", json!({"model_type": "mpnet"}), "only Llama and BERT"),
    ] {
        let setup = Setup::new().await;
        setup.hub.publish("acme/tiny", tiny_bert::files(&[(file, content)]));
        setup.assert_fails(setup.obtain("hf:acme/tiny").await, words);
        assert!(!setup.hub.downloads().iter().any(|seen| seen.path.ends_with(".safetensors")));
    }
}

#[tokio::test]
async fn a_model_for_the_other_purpose_is_refused_as_weights_and_as_gguf() {
    let (setup, cancel) = (Setup::new().await, CancellationToken::new());
    setup.hub.publish("acme/chat", TinyModel { width: 64, ..TinyModel::chat() }.files());
    setup.hub.publish("acme/bert", tiny_bert::files(&[]));
    let (not_embedder, not_chat) = ("A chat model goes to --model", "Give it to --embedding-model");
    for (name, purpose, words) in [
        ("hf:acme/chat", Purpose::Embedding, not_embedder),
        ("hf:acme/bert", Purpose::Chat, not_chat),
    ] {
        let (library, model) = (setup.library().only_for(purpose), name.parse().unwrap());
        setup.assert_fails(library.obtain(&model, setup.reporter(), &cancel).await, words);
    }
    assert!(setup.hub.downloads().iter().all(|seen| seen.path.ends_with("config.json")));

    let error = load(&setup.obtain("hf:acme/chat").await.unwrap().path).await.err().unwrap();
    assert!(error.to_string().contains(not_embedder), "{error}");
    let config = EmbeddedConfig {
        name: "bert".to_owned(),
        gguf: setup.obtain("hf:acme/bert").await.unwrap().path,
        context_tokens: 512,
        threads: Some(1),
        prefix_folder: setup.folder.path().join("prompts"),
        prefix_cache_bytes: 0,
    };
    let error = embedded::load(config, setup.reporter(), &cancel).await.err().unwrap();
    assert!(error.to_string().contains(not_chat), "{error}");
}

#[test]
fn a_paths_identity_changes_with_its_files_and_not_with_its_spelling() {
    let folder = tempfile::tempdir().unwrap();
    let identity = |name: &str| LocalModel::Path(folder.path().join(name)).identity();
    write_files(&tiny_bert::files(&[]), &folder.path().join("bert"));
    std::fs::write(folder.path().join("one.gguf"), "GGUF 1").unwrap();
    for (name, file) in [("bert", "bert/vocab.txt"), ("one.gguf", "one.gguf")] {
        let before = identity(name);
        assert_eq!(identity(&format!("bert/../{name}")), before);
        std::fs::write(folder.path().join(file), "GGUF, changed").unwrap();
        assert_ne!(identity(name), before);
    }
}
