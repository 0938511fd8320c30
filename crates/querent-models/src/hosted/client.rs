//! Sends a request until it has a reply: adapting it, waiting, or giving up.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use async_trait::async_trait;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::endpoint::Endpoint;
use super::exchange::{Exchange, Failure, Listener};
use super::parameters::{Parameters, REASONING_ROOM};
use super::rejection::Cause;
use super::retry::Retries;
use super::transcript::{Ending, Reader, Transcript};
use super::{Api, HostedConfig, HostedError, Purpose, anthropic, openai, sampling};
use crate::{Model, ModelError, ModelInfo, Progress, Prompt, Reply, Reporter, Request};

type Writer = fn(&str, &Request, usize, &Parameters) -> Value;

pub(super) struct HostedModel {
    info: ModelInfo,
    endpoint: Endpoint,
    writer: Writer,
    reader: Reader,
    timeout: Duration,
    max_retries: u32,
    /// Those of the last request that succeeded, so that a wrong guess is not remembered.
    accepted: Mutex<Option<Parameters>>,
}

#[async_trait]
impl Model for HostedModel {
    fn info(&self) -> &ModelInfo {
        &self.info
    }

    async fn complete(
        &self,
        request: Request,
        report: Reporter,
        cancel: &CancellationToken,
    ) -> Result<Reply, ModelError> {
        // Dropping the future closes the connection, which tells the server to stop.
        tokio::select! {
            biased;
            () = cancel.cancelled() => Err(ModelError::Cancelled),
            reply = self.reply(&request, &report) => reply,
        }
    }
}

impl HostedModel {
    pub fn new(config: HostedConfig) -> Result<Self, HostedError> {
        let (writer, reader): (Writer, Reader) = match config.api {
            Api::OpenAi | Api::Ollama => (openai::request_body, openai::read),
            Api::Anthropic => (anthropic::request_body, anthropic::read),
        };
        Ok(Self {
            endpoint: Endpoint::new(&config, Purpose::Chat)?,
            info: ModelInfo {
                name: config.name,
                embedded: false,
                chats: true,
                context_tokens: None,
            },
            writer,
            reader,
            timeout: config.timeout,
            max_retries: config.max_retries,
            accepted: Mutex::new(None),
        })
    }

    async fn reply(&self, request: &Request, report: &Reporter) -> Result<Reply, ModelError> {
        let mut parameters = self
            .accepted()
            .unwrap_or_else(|| Parameters::new(self.endpoint.api, self.endpoint.is_vendor));
        parameters.tools.begin(request);
        parameters.sampling.begin(request);
        let offered = parameters.tools;
        let mut room = REASONING_ROOM.min(parameters.max_room);
        let mut transcript = self.send(request, &mut parameters, &mut room, report).await?;

        let can_grow = room == REASONING_ROOM && parameters.max_room > room;
        if transcript.ran_out_while_reasoning() && can_grow {
            let notice = "The model ran out of room while reasoning. Asking again with more.";
            report(Progress::Notice(notice.to_owned()));
            let spent = transcript.usage;
            room = parameters.max_room;
            transcript = self.send(request, &mut parameters, &mut room, report).await?;
            transcript.usage += spent;
        }

        // A server may ignore `tool_choice`, and a forbidden call is no answer.
        let disobeyed = !request.may_call_tools && !transcript.calls.is_empty();
        if disobeyed && parameters.tools.give_up_choice() {
            let spent = transcript.usage;
            transcript = self.send(request, &mut parameters, &mut room, report).await?;
            transcript.usage += spent;
        }
        if !parameters.tools.allows_calls() {
            transcript.calls.clear();
        }
        if let Some(loss) = parameters.tools.loss_since(&offered) {
            report(Progress::Notice(loss.to_owned()));
        }
        Ok(self.to_reply(transcript, &request.prompt)?)
    }

    async fn send(
        &self,
        request: &Request,
        parameters: &mut Parameters,
        room: &mut usize,
        report: &Reporter,
    ) -> Result<Transcript, ModelError> {
        let Self { endpoint, reader, timeout, max_retries, .. } = self;
        let exchange = Exchange { endpoint, timeout: *timeout };
        let mut retries = Retries::new(endpoint, *max_retries, report);
        loop {
            let max_tokens = request.max_tokens.saturating_add(*room);
            let body = (self.writer)(&endpoint.model, request, max_tokens, parameters);
            let choices = parameters.sampling.choices();
            let listener = Listener { reader: *reader, choices, report };
            let failure = match exchange.chat(&body, listener).await {
                Ok(transcript) => {
                    parameters.tools.succeeded();
                    *self.accepted() = Some(*parameters);
                    return Ok(transcript);
                }
                Err(Failure::Rejected(rejection)) if parameters.adapt(&rejection, room) => continue,
                Err(failure) => failure,
            };
            let has_answered = self.accepted().is_some();
            retries.wait(failure, has_answered).await.map_err(|failure| self.to_error(failure))?;
        }
    }

    fn to_reply(&self, mut transcript: Transcript, prompt: &Prompt) -> Result<Reply, HostedError> {
        if !transcript.refusal.trim().is_empty() {
            return Err(HostedError::Refused { detail: self.endpoint.quote(&transcript.refusal) });
        }
        if transcript.ending == Some(Ending::Filtered) {
            let detail = "the provider's content filter stopped the reply".to_owned();
            return Err(HostedError::Refused { detail });
        }
        if transcript.ran_out_while_reasoning() {
            return Err(HostedError::OnlyReasoning);
        }
        let tool_calls = transcript.take_calls(calls_in(prompt));
        let (usage, others) = (transcript.usage, std::mem::take(&mut transcript.others));
        let candidates = sampling::ranked(transcript.into_candidate(tool_calls), others);
        Ok(Reply { candidates, usage })
    }

    fn to_error(&self, failure: Failure) -> ModelError {
        match failure {
            Failure::Rejected(rejection) if rejection.cause() == Cause::Context => {
                ModelError::PromptTooLong { detail: rejection.detail(&self.endpoint) }
            }
            Failure::Rejected(rejection) => rejection.to_error(&self.endpoint).into(),
            Failure::Error(error) => error.into(),
        }
    }

    fn accepted(&self) -> MutexGuard<'_, Option<Parameters>> {
        self.accepted.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn calls_in(prompt: &Prompt) -> usize {
    match prompt {
        Prompt::Chat { stable, rest } => {
            stable.iter().chain(rest).map(|it| it.tool_calls.len()).sum()
        }
        Prompt::Completion { .. } => 0,
    }
}
