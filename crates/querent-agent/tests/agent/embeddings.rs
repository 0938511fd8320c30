use std::sync::Arc;

use querent_agent::{CancellationToken, Events, HubConfig, Querent, Settings};

/// Offline, and with nothing in its cache.
fn querent(choice: &str, url: Option<&str>) -> (Querent, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let hub = HubConfig { offline: true, ..HubConfig::from_env() };
    let mut settings = Settings::new(folder.path().join("home"), folder.path().join("cache"), hub);
    settings.embedding.choice = choice.parse().unwrap();
    settings.embedding.base_url = url.map(str::to_owned);
    (Querent::new(settings), folder)
}

fn identity(choice: &str, url: Option<&str>) -> Option<String> {
    querent(choice, url).0.embeddings().identity()
}

#[test]
fn the_identity_follows_the_model_and_its_server_and_holds_no_secret() {
    let default = "hf:sentence-transformers/all-MiniLM-L6-v2";
    assert_eq!(identity("none", None), None);
    assert_eq!(identity("local", None).unwrap(), default);
    assert_eq!(identity(default, None).unwrap(), default);
    assert_ne!(identity(&format!("{default}:Q8_0"), None).unwrap(), default);

    let hosted = identity("openai:a", Some("http://127.0.0.1/one"));
    assert_ne!(identity("openai:b", Some("http://127.0.0.1/one")), hosted);
    assert_ne!(identity("openai:a", Some("http://127.0.0.1/two")), hosted);
    assert_eq!(identity("openai:a", Some("http://me:secret@127.0.0.1/one?key=secret")), hosted);
}

#[tokio::test]
async fn only_obtain_downloads_and_the_embedder_is_made_once() {
    let (events, cancel) = (Events::ignored(), CancellationToken::new());
    let (local, _folder) = querent("local", None);
    assert!(local.embeddings().ready(&events, &cancel).await.unwrap().is_none());
    let error = local.embeddings().obtain(&events, &cancel).await.err().unwrap();
    assert!(error.to_string().contains("HF_HUB_OFFLINE"), "{error}");
    let (off, _folder) = querent("none", None);
    assert!(off.embeddings().obtain(&events, &cancel).await.unwrap().is_none());

    let (hosted, _folder) = querent("ollama:a", None);
    let identity = hosted.embeddings().identity().unwrap();
    let ready = hosted.embeddings().ready(&events, &cancel).await.unwrap().unwrap();
    let obtained = hosted.embeddings().obtain(&events, &cancel).await.unwrap().unwrap();
    assert!(Arc::ptr_eq(&ready, &obtained) && ready.identity() == identity);
}
