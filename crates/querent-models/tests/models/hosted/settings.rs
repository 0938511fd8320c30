use querent_models::hosted::{Api, HostedConfig, connect};

use super::server::*;

const UNUSED_URL: &str = "http://model.invalid";

fn refusal(config: HostedConfig) -> String {
    connect(config).err().expect("the settings should be refused").to_string()
}

#[tokio::test]
async fn completes_the_base_url() {
    for (api, base, path) in [
        (Api::OpenAi, "", "/v1/chat/completions"),
        (Api::OpenAi, "/v1/", "/v1/chat/completions"),
        (Api::OpenAi, "/v1beta/openai/", "/v1beta/openai/chat/completions"),
        (Api::OpenAi, "/v1/chat/completions", "/v1/chat/completions"),
        (Api::OpenAi, "/azure?api-version=1", "/azure/chat/completions?api-version=1"),
        (Api::Ollama, "/ollama/", "/ollama/v1/chat/completions"),
        (Api::Anthropic, "/", "/v1/messages"),
        (Api::Anthropic, "/v1", "/v1/messages"),
        (Api::Anthropic, "/anthropic", "/anthropic/v1/messages"),
    ] {
        let server = Server::start([]).await;
        ask(&connect(config(api, &format!("{}{base}", server.url))).unwrap()).await;
        assert_eq!(server.received()[0].uri, path);
    }
}

#[test]
fn refuses_a_bad_url_without_repeating_it() {
    for url in ["", "model.invalid:8000", "ftp://model.invalid", "http://", "http://a:hunter2@b:c"]
    {
        let message = refusal(config(Api::OpenAi, url));
        assert!(message.contains("--base-url") && !message.contains("hunter2"), "{message}");
    }
}

#[test]
fn only_the_vendors_need_a_key() {
    let blank = |api| HostedConfig { base_url: None, api_key: Some(" ".into()), ..config(api, "") };
    assert!(refusal(blank(Api::OpenAi)).contains("OPENAI_API_KEY"));
    assert!(refusal(blank(Api::Anthropic)).contains("ANTHROPIC_API_KEY"));

    let model = connect(blank(Api::Ollama)).unwrap();
    assert_eq!(model.info().name, "hosted:tiny");
    assert!(model.info().chats && !model.info().embedded);
}

#[test]
fn refuses_a_malformed_key_or_a_blank_model() {
    let api_key = Some("sk-one\ntwo".into());
    let message = refusal(HostedConfig { api_key, ..config(Api::OpenAi, UNUSED_URL) });
    assert!(message.contains("QUERENT_API_KEY") && !message.contains("sk-one"), "{message}");

    let model = " ".to_owned();
    assert!(refusal(HostedConfig { model, ..config(Api::OpenAi, UNUSED_URL) }).contains("--model"));
}

#[tokio::test]
async fn trims_the_key() {
    let server = Server::start([answer()]).await;
    let api_key = Some(format!(" {KEY}\r\n").into());
    ask(&connect(HostedConfig { api_key, ..config(Api::OpenAi, &server.url) }).unwrap()).await;
    assert_eq!(server.received()[0].headers["authorization"], format!("Bearer {KEY}"));
}
