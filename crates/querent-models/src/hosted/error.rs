//! What can go wrong with a hosted model.
//!
//! Every `url` and `detail` is safe to show: it is short, on one line, and holds no secret.

use std::time::Duration;

use super::Api;

#[derive(Debug, thiserror::Error)]
pub enum HostedError {
    // The URL is not repeated, since a password cannot be found in one that does not parse.
    #[error("the base URL is not valid ({reason}). Give --base-url as in http://127.0.0.1:8000/v1")]
    BadUrl { reason: String },
    #[error("the model has no name. Put one after the colon in --model")]
    MissingModel,
    #[error("{url} needs an API key. Set {}", .api.key_variables())]
    MissingKey { api: Api, url: String },
    #[error(
        "the API key holds a character that no key has. Check the value of {}",
        .api.key_variables()
    )]
    MalformedKey { api: Api },
    #[error(
        "cannot set up HTTPS ({detail}). Check that the system's CA certificates are installed"
    )]
    Setup { detail: String },
    #[error("cannot reach the model server at {url} ({detail}). {}", unreachable_fix(*.api))]
    Unreachable { api: Api, url: String, detail: String },
    #[error(
        "cannot make a secure connection to {url} ({detail}). Check http or https in --base-url, \
         and that this system trusts the server's certificate"
    )]
    Tls { url: String, detail: String },
    #[error("{url} rejected the API key ({detail}). Check the value of {}", .api.key_variables())]
    WrongKey { api: Api, url: String, detail: String },
    #[error(
        "{url} denied access ({detail}). Check that the key in {} may use this model",
        .api.key_variables()
    )]
    Forbidden { api: Api, url: String, detail: String },
    #[error("{url} has no model named {model} ({detail}). {}", unknown_model_fix(*.api, .model))]
    UnknownModel { api: Api, url: String, model: String, detail: String },
    #[error(
        "{url} does not answer like a model API ({detail}). Check --base-url, which usually ends \
         in /v1"
    )]
    NotAnApi { url: String, detail: String },
    #[error(
        "{url} redirects to {location}, and redirects are not followed, to keep the key safe. \
         Give the final address as --base-url"
    )]
    Redirected { url: String, location: String },
    #[error(
        "the account at {url} is out of credit ({detail}). Add credit, or choose another --model"
    )]
    OutOfCredit { url: String, detail: String },
    #[error(
        "the rate limit at {url} was reached ({detail}). Try again later, or choose another --model"
    )]
    RateLimited { url: String, detail: String },
    #[error(
        "{url} asks for a wait of {} seconds, which is more than a minute ({detail}). Try again \
         then, or choose another --model",
        .wait.as_secs_f64().ceil()
    )]
    WaitTooLong { url: String, wait: Duration, detail: String },
    #[error(
        "the model server at {url} failed ({detail}). Try again later, or choose another --model"
    )]
    ServerFailed { url: String, detail: String },
    #[error("{url} rejected the request ({detail}). Check --model and --base-url")]
    Rejected { url: String, detail: String },
    #[error(
        "the reply from {url} broke off ({detail}). Check the server and the network, and try again"
    )]
    Interrupted { url: String, detail: String },
    #[error(
        "the model server at {url} sent nothing for {timeout:?}. Check the server, or raise \
         --model-timeout"
    )]
    Silent { url: String, timeout: Duration },
    #[error(
        "the model server at {url} did not finish its reply in {limit:?}. Choose a faster --model, \
         or raise --model-timeout"
    )]
    TooSlow { url: String, limit: Duration },
    #[error("the reply from {url} is far longer than was asked for. Check --base-url and --model")]
    TooLarge { url: String },
    #[error(
        "the model declined to answer ({detail}). Reword the question, or choose another --model"
    )]
    Refused { detail: String },
    #[error(
        "the model reached its length limit while reasoning, and wrote no answer. Ask a simpler \
         question, or choose another --model"
    )]
    OnlyReasoning,
}

fn unreachable_fix(api: Api) -> &'static str {
    match api {
        Api::Ollama => "Start it with `ollama serve`, or check --base-url",
        Api::OpenAi | Api::Anthropic => "Check that it is running, the network, and --base-url",
    }
}

fn unknown_model_fix(api: Api, model: &str) -> String {
    match api {
        Api::Ollama => format!("Check --model, or run `ollama pull {model}`"),
        Api::OpenAi | Api::Anthropic => "Check --model".to_owned(),
    }
}
