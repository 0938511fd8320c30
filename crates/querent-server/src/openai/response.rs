//! A reply in OpenAI's shapes, whole or as a stream of chunks.

use std::pin::pin;

use axum::response::sse::Event;
use axum::response::{IntoResponse, Response};
use futures_util::{Stream, StreamExt, stream};
use querent_agent::Usage;
use serde::Serialize;
use utoipa::ToSchema;

use super::reply::{self, Progress};
use super::request::StreamOptions;
use crate::error::{ApiError, ErrorBody};
use crate::extract::Json;
use crate::sse;
use crate::turns::{Turn, TurnEvent};

/// A whole reply, or one chunk of it.
#[derive(Serialize, ToSchema)]
#[schema(as = OpenAiCompletion)]
pub struct Completion {
    /// The answer's id, after `chatcmpl-` or `cmpl-`.
    id: String,
    object: &'static str,
    created: i64,
    /// The source that answered.
    model: String,
    choices: Vec<Choice>,
    usage: Option<Tokens>,
}

#[derive(Default, Serialize, ToSchema)]
#[schema(as = OpenAiChoice)]
struct Choice {
    index: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<Said>,
    #[serde(skip_serializing_if = "Option::is_none")]
    delta: Option<Said>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    /// Always null.
    logprobs: Option<serde_json::Value>,
    finish_reason: Option<&'static str>,
}

#[derive(Default, Serialize, ToSchema)]
#[schema(as = OpenAiReply)]
struct Said {
    #[serde(skip_serializing_if = "Option::is_none")]
    role: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    content: Option<String>,
}

/// What the turn's own model calls used.
#[derive(Serialize, ToSchema)]
#[schema(as = OpenAiUsage)]
struct Tokens {
    prompt_tokens: u64,
    completion_tokens: u64,
    total_tokens: u64,
    prompt_tokens_details: PromptTokens,
}

#[derive(Serialize, ToSchema)]
#[schema(as = OpenAiPromptTokens)]
struct PromptTokens {
    cached_tokens: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Api {
    Chat,
    Text,
}

/// How the client wants its reply.
#[derive(Clone, Copy)]
pub struct Form {
    pub api: Api,
    is_streamed: bool,
    streams_usage: bool,
}

/// A reply is texts, and then an end or a failure.
enum Piece {
    Text(String),
    End(Usage),
    Failure(ApiError),
}

/// What all the chunks of a reply have in common.
struct Envelope {
    form: Form,
    id: String,
    created: i64,
    model: String,
}

impl Api {
    /// The parameter that holds the question.
    pub fn input(self) -> &'static str {
        if self == Self::Chat { "messages" } else { "prompt" }
    }
}

impl Form {
    pub fn new(api: Api, stream: Option<bool>, options: Option<StreamOptions>) -> Self {
        let streams_usage = options.and_then(|it| it.include_usage) == Some(true);
        Self { api, is_streamed: stream == Some(true), streams_usage }
    }

    /// A reply that took no turn.
    pub async fn fixed(self, model: String, text: String) -> Result<Response, ApiError> {
        let pieces = stream::iter([Piece::Text(text), Piece::End(Usage::default())]);
        self.send(&uuid::Uuid::now_v7().to_string(), model, pieces).await
    }

    pub async fn of_turn(self, turn: &Turn, notices: &[&str]) -> Result<Response, ApiError> {
        // These clients cannot reconnect, so one that leaves cancels its turn.
        let state = (Progress::default(), turn.cancel.clone().drop_guard());
        let later = turn.follow(0).scan(state, |(progress, _), (_, event)| {
            let closing = || Piece::Text(reply::THINKING_END.to_owned());
            let pieces: Vec<Piece> = match event {
                TurnEvent::Answer { answer } => {
                    let text = reply::of(&answer);
                    let lines = text.split_inclusive('\n').map(|it| Piece::Text(it.to_owned()));
                    [closing()].into_iter().chain(lines).chain([Piece::End(answer.usage)]).collect()
                }
                TurnEvent::Error { error } => vec![closing(), Piece::Failure(error)],
                other => progress.hear(&other).map(Piece::Text).into_iter().collect(),
            };
            std::future::ready(Some(stream::iter(pieces)))
        });
        let pieces = stream::iter([Piece::Text(reply::thinking_start(notices))]);
        self.send(&turn.id, turn.source.clone(), pieces.chain(later.flatten())).await
    }

    async fn send(
        self,
        id: &str,
        model: String,
        pieces: impl Stream<Item = Piece> + Send + 'static,
    ) -> Result<Response, ApiError> {
        let id = format!("{}-{id}", if self.api == Api::Chat { "chatcmpl" } else { "cmpl" });
        let created = jiff::Timestamp::now().as_second();
        let envelope = Envelope { form: self, id, created, model };
        match self.is_streamed {
            true => Ok(envelope.streamed(pieces)),
            false => envelope.whole(pieces).await,
        }
    }
}

impl Envelope {
    async fn whole(self, pieces: impl Stream<Item = Piece>) -> Result<Response, ApiError> {
        let (mut pieces, mut text) = (pin!(pieces), String::new());
        while let Some(piece) = pieces.next().await {
            match piece {
                Piece::Text(more) => text += &more,
                Piece::End(usage) => {
                    let said = Said { role: Some("assistant"), content: Some(text) };
                    let choices = vec![self.choice(said, Some("stop"))];
                    return Ok(Json(self.holding(choices, Some(usage))).into_response());
                }
                Piece::Failure(error) => return Err(error),
            }
        }
        Err(ApiError::internal("a turn ended without an outcome"))
    }

    fn streamed(self, pieces: impl Stream<Item = Piece> + Send + 'static) -> Response {
        let opening = self.chunk(Said { role: Some("assistant"), content: Some("".into()) }, None);
        let chunks = pieces.flat_map(move |piece| {
            stream::iter(match piece {
                Piece::Text(text) => {
                    vec![self.chunk(Said { role: None, content: Some(text) }, None)]
                }
                Piece::End(usage) => {
                    let usage = event(&self.holding(Vec::new(), Some(usage)));
                    let usage = self.form.streams_usage.then_some(usage);
                    [self.chunk(Said::default(), Some("stop"))].into_iter().chain(usage).collect()
                }
                Piece::Failure(error) => vec![event(&ErrorBody { error })],
            })
        });
        let done = stream::iter([Event::default().data("[DONE]")]);
        sse::response(stream::iter([opening]).chain(chunks).chain(done))
    }

    fn chunk(&self, said: Said, finish_reason: Option<&'static str>) -> Event {
        event(&self.holding(vec![self.choice(said, finish_reason)], None))
    }

    fn choice(&self, said: Said, finish_reason: Option<&'static str>) -> Choice {
        let choice = Choice { finish_reason, ..Choice::default() };
        match (self.form.api, self.form.is_streamed) {
            (Api::Chat, false) => Choice { message: Some(said), ..choice },
            (Api::Chat, true) => Choice { delta: Some(said), ..choice },
            (Api::Text, _) => Choice { text: Some(said.content.unwrap_or_default()), ..choice },
        }
    }

    fn holding(&self, choices: Vec<Choice>, usage: Option<Usage>) -> Completion {
        let object = match (self.form.api, self.form.is_streamed) {
            (Api::Chat, false) => "chat.completion",
            (Api::Chat, true) => "chat.completion.chunk",
            (Api::Text, _) => "text_completion",
        };
        let usage = usage.map(|it| Tokens {
            prompt_tokens: it.input_tokens,
            completion_tokens: it.output_tokens,
            total_tokens: it.input_tokens.saturating_add(it.output_tokens),
            prompt_tokens_details: PromptTokens { cached_tokens: it.cached_input_tokens },
        });
        let (id, model) = (self.id.clone(), self.model.clone());
        Completion { id, object, created: self.created, model, choices, usage }
    }
}

fn event(body: &impl Serialize) -> Event {
    Event::default().data(serde_json::to_string(body).unwrap_or_default())
}
