//! What can go wrong with a hosted model.
//!
//! Every `url` and `detail` is safe to show: it is short, on one line, and holds no secret.

use std::fmt;
use std::time::Duration;

use super::{Api, Purpose};

#[derive(Debug)]
pub enum HostedError {
    // The URL is not repeated, since a password cannot be found in one that does not parse.
    BadUrl { reason: String },
    MissingModel,
    MissingKey { api: Api, url: String },
    MalformedKey { api: Api },
    Setup { detail: String },
    Unreachable { api: Api, url: String, detail: String },
    Tls { url: String, detail: String },
    WrongKey { api: Api, url: String, detail: String },
    Forbidden { api: Api, url: String, detail: String },
    UnknownModel { api: Api, url: String, model: String, detail: String },
    NotAnApi { url: String, detail: String },
    Redirected { url: String, location: String },
    OutOfCredit { url: String, detail: String },
    RateLimited { url: String, detail: String },
    WaitTooLong { url: String, wait: Duration, detail: String },
    ServerFailed { url: String, detail: String },
    Rejected { url: String, detail: String },
    Interrupted { url: String, detail: String },
    Silent { url: String, timeout: Duration },
    TooSlow { url: String, limit: Duration },
    TooLarge { url: String },
    Refused { detail: String },
    OnlyReasoning,
    NoEmbeddings,
    BadVectors { url: String, detail: String },
    // The same causes, with the embedding model's options as the fix.
    Embedding(Box<HostedError>),
}

impl std::error::Error for HostedError {}

impl fmt::Display for HostedError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message(Purpose::Chat))
    }
}

impl HostedError {
    fn message(&self, purpose: Purpose) -> String {
        let model_option = purpose.option();
        let url_option = match purpose {
            Purpose::Chat => "--base-url",
            Purpose::Embedding => "--embedding-url",
        };
        let key = |api: &Api| key_variables(purpose, *api);
        let other_model = format!("choose another {model_option}");
        match self {
            Self::Embedding(error) => error.message(Purpose::Embedding),
            Self::BadUrl { reason } => format!(
                "the base URL is not valid ({reason}). Give {url_option} as in \
                 http://127.0.0.1:8000/v1"
            ),
            Self::MissingModel => {
                format!("the model has no name. Put one after the colon in {model_option}")
            }
            Self::MissingKey { api, url } => format!("{url} needs an API key. Set {}", key(api)),
            Self::MalformedKey { api } => format!(
                "the API key holds a character that no key has. Check the value of {}",
                key(api)
            ),
            Self::Setup { detail } => format!(
                "cannot set up HTTPS ({detail}). Check that the system's CA certificates are \
                 installed"
            ),
            Self::Unreachable { api, url, detail } => {
                let fix = match api {
                    Api::Ollama => "Start it with `ollama serve`, or check",
                    Api::OpenAi | Api::Anthropic => "Check that it is running, the network, and",
                };
                format!("cannot reach the model server at {url} ({detail}). {fix} {url_option}")
            }
            Self::Tls { url, detail } => format!(
                "cannot make a secure connection to {url} ({detail}). Check http or https in \
                 {url_option}, and that this system trusts the server's certificate"
            ),
            Self::WrongKey { api, url, detail } => {
                format!("{url} rejected the API key ({detail}). Check the value of {}", key(api))
            }
            Self::Forbidden { api, url, detail } => format!(
                "{url} denied access ({detail}). Check that the key in {} may use this model",
                key(api)
            ),
            Self::UnknownModel { api, url, model, detail } => {
                let pull = match api {
                    Api::Ollama => format!(", or run `ollama pull {model}`"),
                    Api::OpenAi | Api::Anthropic => String::new(),
                };
                format!("{url} has no model named {model} ({detail}). Check {model_option}{pull}")
            }
            Self::NotAnApi { url, detail } => format!(
                "{url} does not answer like a model API ({detail}). Check {url_option}, which \
                 usually ends in /v1"
            ),
            Self::Redirected { url, location } => format!(
                "{url} redirects to {location}, and redirects are not followed, to keep the key \
                 safe. Give the final address as {url_option}"
            ),
            Self::OutOfCredit { url, detail } => format!(
                "the account at {url} is out of credit ({detail}). Add credit, or {other_model}"
            ),
            Self::RateLimited { url, detail } => format!(
                "the rate limit at {url} was reached ({detail}). Try again later, or {other_model}"
            ),
            Self::WaitTooLong { url, wait, detail } => format!(
                "{url} asks for a wait of {} seconds, which is more than a minute ({detail}). Try \
                 again then, or {other_model}",
                wait.as_secs_f64().ceil()
            ),
            Self::ServerFailed { url, detail } => format!(
                "the model server at {url} failed ({detail}). Try again later, or {other_model}"
            ),
            Self::Rejected { url, detail } => format!(
                "{url} rejected the request ({detail}). Check {model_option} and {url_option}"
            ),
            Self::Interrupted { url, detail } => format!(
                "the reply from {url} broke off ({detail}). Check the server and the network, and \
                 try again"
            ),
            Self::Silent { url, timeout } => format!(
                "the model server at {url} sent nothing for {timeout:?}. Check the server, or \
                 raise --model-timeout"
            ),
            Self::TooSlow { url, limit } => format!(
                "the model server at {url} did not finish its reply in {limit:?}. Choose a faster \
                 {model_option}, or raise --model-timeout"
            ),
            Self::TooLarge { url } => format!(
                "the reply from {url} is far longer than was asked for. Check {url_option} and \
                 {model_option}"
            ),
            Self::Refused { detail } => format!(
                "the model declined to answer ({detail}). Reword the question, or {other_model}"
            ),
            Self::OnlyReasoning => format!(
                "the model reached its length limit while reasoning, and wrote no answer. Ask a \
                 simpler question, or {other_model}"
            ),
            Self::NoEmbeddings => format!(
                "Anthropic's API has no embeddings. Give {model_option} as local, openai:NAME or \
                 ollama:NAME"
            ),
            Self::BadVectors { url, detail } => format!(
                "{url} sent embeddings that cannot be used ({detail}). Check {model_option} and \
                 {url_option}"
            ),
        }
    }
}

fn key_variables(purpose: Purpose, api: Api) -> &'static str {
    match (purpose, api) {
        (Purpose::Embedding, _) => "QUERENT_EMBEDDING_API_KEY",
        (Purpose::Chat, Api::OpenAi) => "QUERENT_API_KEY or OPENAI_API_KEY",
        (Purpose::Chat, Api::Ollama) => "QUERENT_API_KEY",
        (Purpose::Chat, Api::Anthropic) => "QUERENT_API_KEY or ANTHROPIC_API_KEY",
    }
}
