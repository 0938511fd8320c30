//! The cache: names, the choice of a file, the default model, and repair.

use std::fs;

use querent_models::library::LocalModel;

use crate::library_setup::{Setup, gguf_files};
use crate::tiny_model::{Files, TinyModel, write_files};

const PREFERRED: &str = "unsloth/Qwen3-4B-Instruct-2507-GGUF";
const FALLBACK: &str = "HuggingFaceTB/SmolLM2-1.7B-Instruct";

#[test]
fn parses_names() {
    assert_eq!("local".parse::<LocalModel>().unwrap(), LocalModel::Default);
    assert_eq!("a/b.gguf".parse::<LocalModel>().unwrap(), LocalModel::Path("a/b.gguf".into()));
    let named = LocalModel::Hub { repo: "a/b-1.5".into(), quantization: Some("Q8_0".into()) };
    assert_eq!("hf:a/b-1.5:q8_0".parse::<LocalModel>().unwrap(), named);
    for name in
        ["hf:", "hf:a", "hf:a/b/c", "hf:../b", "hf:a/..", "hf:a/b?c", "hf:a/b:", "hf:a/b:../c"]
    {
        let message = name.parse::<LocalModel>().unwrap_err().to_string();
        assert!(message.contains("write hf:OWNER/REPO"), "{message}");
    }
}

#[tokio::test]
async fn chooses_among_gguf_files() {
    let setup = Setup::new().await;
    let files = gguf_files(&[
        "mmproj-Q4_K_M.gguf",
        "Qwen3-4B-Q2_K.gguf",
        "Qwen3-4B-Q4_K_M.gguf",
        "Qwen3-4B-UD-Q4_K_XL.gguf",
        "qwen3_4b_q8_0.gguf",
        "BF16/Qwen3-4B-BF16-00001-of-00002.gguf",
        "BF16/Qwen3-4B-BF16-00002-of-00002.gguf",
        "Qwen3-4B-F32-00001-of-00002.gguf",
    ]);
    setup.hub.publish("a/b", files);
    let choices = "choose one of BF16, F32, Q2_K, Q4_K_M, Q8_0, UD-Q4_K_XL";
    setup.assert_fails(setup.obtain("hf:a/b:Q5_0").await, choices);
    setup.assert_fails(setup.obtain("hf:a/b:F32").await, "lacks Qwen3-4B-F32-00002-of-00002.gguf");

    for (name, file, bytes) in [
        ("hf:a/b:q8_0", "qwen3_4b_q8_0.gguf", 600_000),
        ("hf:a/b", "Qwen3-4B-Q4_K_M.gguf", 600_000),
        ("hf:a/b:Q4_K_M", "Qwen3-4B-Q4_K_M.gguf", 600_000),
        ("hf:a/b:BF16", "Qwen3-4B-BF16-00001-of-00002.gguf", 1_200_000),
    ] {
        let installed = setup.obtain(name).await.unwrap();
        assert!(installed.path.ends_with(file) && installed.bytes == bytes, "{installed:?}");
    }
    assert_eq!(setup.hub.downloads().len(), 4);
    let names: Vec<_> =
        setup.library().list().unwrap().into_iter().map(|model| model.name).collect();
    assert_eq!(names, ["hf:a/b", "hf:a/b:BF16", "hf:a/b:Q8_0"]);
}

#[tokio::test]
async fn the_fallback_stands_in_until_a_pull_gets_the_preferred_model() {
    let setup = Setup::new().await;
    setup.hub.publish(FALLBACK, TinyModel::chat().files());
    assert_eq!(setup.library().find(&LocalModel::Default), None);
    let fallback = setup.obtain("local").await.unwrap();
    assert_eq!(fallback.name, format!("hf:{FALLBACK}"));
    let notice = setup.notices().remove(0);
    assert!(notice.contains(PREFERRED) && notice.contains(FALLBACK), "{notice}");
    assert_eq!(setup.pull("local").await.unwrap(), fallback);
    assert_eq!(setup.notices(), [notice]);

    setup.hub.publish(PREFERRED, gguf_files(&["Qwen3-Q4_K_M.gguf", "Qwen3-Q8_0.gguf"]));
    setup.hub.script().requests.clear();
    assert_eq!(setup.obtain("local").await.unwrap(), fallback);
    assert!(setup.notices().is_empty() && setup.hub.script().requests.is_empty());

    let preferred = setup.pull("local").await.unwrap();
    assert_eq!(preferred.name, format!("hf:{PREFERRED}"));
    assert_eq!(setup.obtain("local").await.unwrap(), preferred);
}

#[tokio::test]
async fn a_damaged_model_is_replaced() {
    let setup = Setup::new().await;
    setup.hub.publish("a/b", gguf_files(&["b.gguf"]));
    let path = setup.obtain("hf:a/b").await.unwrap().path;
    let sound = fs::read(&path).unwrap();
    setup.hub.script().requests.clear();
    setup.pull("hf:a/b").await.unwrap();
    assert!(setup.hub.script().requests.is_empty());

    fs::write(&path, vec![0; sound.len()]).unwrap();
    setup.notices();
    setup.pull("hf:a/b").await.unwrap();
    assert!(setup.notices()[0].contains("is damaged"));
    assert!(fs::read(&path).unwrap() == sound);

    fs::write(&path, "cut short").unwrap();
    setup.obtain("hf:a/b").await.unwrap();
    assert!(fs::read(&path).unwrap() == sound);
}

#[tokio::test]
async fn a_local_gguf_stays_where_it_is() {
    let setup = Setup::new().await;
    let folder = setup.folder.path().join("model");
    write_files(&gguf_files(&["b-Q8_0.gguf", "b-Q4_K_M.gguf"]), &folder);
    for (given, file) in
        [(folder.clone(), "b-Q4_K_M.gguf"), (folder.join("b-Q8_0.gguf"), "b-Q8_0.gguf")]
    {
        let name = given.to_str().unwrap();
        let installed = setup.obtain(name).await.unwrap();
        assert_eq!((installed.name.as_str(), installed.path), (name, folder.join(file)));
    }
    assert!(!setup.cache().exists());
}

#[tokio::test]
async fn explains_what_is_not_a_model() {
    let setup = Setup::new().await;
    let folder = setup.folder.path().join("files");
    let files = Files::from([
        ("empty".into(), Vec::new()),
        ("page".into(), b"<html>".into()),
        ("pointer".into(), b"version https://git-lfs.github.com/spec/v1\n".into()),
    ]);
    write_files(&files, &folder);
    for (name, words) in [
        ("absent", "there is no model at"),
        ("empty", "is not a GGUF model"),
        ("page", "is not a GGUF model"),
        ("pointer", "git lfs pull"),
        ("", "holds neither a GGUF file nor safetensors"),
    ] {
        setup.assert_fails(setup.obtain(folder.join(name).to_str().unwrap()).await, words);
    }
    setup.hub.publish("a/b", Files::from([("b.gguf".into(), b"<html>".into())]));
    setup.assert_fails(setup.obtain("hf:a/b").await, "is not a GGUF model");
}

#[tokio::test]
async fn explains_a_cache_that_cannot_be_written() {
    let setup = Setup::new().await;
    setup.hub.publish("a/b", gguf_files(&["b.gguf"]));
    fs::write(setup.cache(), "a file").unwrap();
    let message = setup.obtain("hf:a/b").await.unwrap_err().to_string();
    assert!(message.contains("--cache"), "{message}");
}
