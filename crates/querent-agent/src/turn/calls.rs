//! Every model call of a turn: counted, kept under the ceilings, and paid for only once.

use std::time::{Duration, Instant};

use querent_models::{Model, Reply, Reporter, Request};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::journal::Journal;
use crate::prompt::{tokens_in, tokens_in_prompt};
use crate::view::View;
use crate::{Error, Models, Stage, Usage, replies, spans};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Purpose {
    Draft,
    Explanation,
}

impl Purpose {
    fn name(self) -> &'static str {
        match self {
            Self::Draft => "draft",
            Self::Explanation => "explanation",
        }
    }
}

/// Replies are matched by their order, not by their prompts: retrieval may have changed since the
/// crash, and a reply is checked afresh whatever it was a reply to.
#[derive(Serialize, Deserialize)]
struct Checkpoint {
    purpose: Purpose,
    model: String,
    /// A reply may quote rows, so it is not used under other policies.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    policy: Option<String>,
    reply: Reply,
}

pub(super) struct Calls<'a> {
    view: &'a View<'a>,
    models: &'a Models,
    journal: &'a Journal,
    is_replaying: bool,
    /// The fingerprints of the requests so far, when replies are recorded.
    sent: Vec<String>,
    pub model: Option<&'a dyn Model>,
    pub usage: Usage,
    pub time: Duration,
}

impl<'a> Calls<'a> {
    pub fn new(view: &'a View<'a>, models: &'a Models, journal: &'a Journal) -> Self {
        let (usage, time) = (Usage::default(), Duration::ZERO);
        Self {
            view,
            models,
            journal,
            is_replaying: true,
            sent: Vec::new(),
            model: None,
            usage,
            time,
        }
    }

    /// `least` is text that the prompt will hold, so that no model is loaded only to be refused.
    pub async fn model(&mut self, least: &str) -> Result<&'a dyn Model, Error> {
        if self.model.is_none() && self.journal.replies.is_empty() {
            self.afford(tokens_in(least))?;
        }
        if let Some(model) = self.model {
            return Ok(model);
        }
        let settings = self.view.settings;
        let (replies, choice) = (settings.replies.as_deref(), settings.model.choice.name());
        let model = match replies.map(|it| it.stand_in(choice)).transpose()?.flatten() {
            Some(stand_in) => stand_in,
            None => self.real_model(None).await?,
        };
        replies.map(|it| it.describe(choice, model.info())).transpose()?;
        Ok(*self.model.insert(model))
    }

    pub async fn complete(&mut self, purpose: Purpose, request: Request) -> Result<Reply, Error> {
        self.complete_reporting(purpose, request, self.view.events.reporter()).await
    }

    pub async fn complete_reporting(
        &mut self,
        purpose: Purpose,
        request: Request,
        reporter: Reporter,
    ) -> Result<Reply, Error> {
        let model = self.model("").await?;
        let (sequence, name) = (self.usage.model_calls as usize, &model.info().name);
        let policy = self.view.database.fingerprint();
        let saved = (self.journal.replies.get(sequence))
            .and_then(|it| Checkpoint::deserialize(it).ok())
            .filter(|it| self.is_replaying && it.purpose == purpose && it.model == *name)
            .filter(|it| it.policy == policy);
        self.is_replaying = saved.is_some();
        let reply = match saved {
            Some(checkpoint) => self.view.stage("replay").end(Ok::<_, Error>(checkpoint.reply))?,
            None => {
                self.afford(tokens_in_prompt(&request.prompt))?;
                let reply = self.recorded_or_new(name, purpose, request, reporter).await?;
                let tokens = reply.usage.input_tokens + reply.usage.output_tokens;
                let checkpoint = Checkpoint { purpose, model: name.clone(), policy, reply };
                self.journal.checkpoint(sequence, &json!(checkpoint), tokens).await?;
                checkpoint.reply
            }
        };
        self.usage.model_calls += 1;
        self.usage.input_tokens += reply.usage.input_tokens;
        self.usage.cached_input_tokens += reply.usage.cached_input_tokens;
        self.usage.output_tokens += reply.usage.output_tokens;
        Ok(reply)
    }

    async fn recorded_or_new(
        &mut self,
        name: &str,
        purpose: Purpose,
        request: Request,
        reporter: Reporter,
    ) -> Result<Reply, Error> {
        let settings = self.view.settings;
        let record = settings.replies.as_deref().map(|it| (it, self.key(name, &request)));
        if let Some((replies, key)) = &record
            && let Some(outcome) = replies.find(key)?
        {
            return Ok(outcome?);
        }
        let (model, started) = (self.real_model(Some(&request)).await?, Instant::now());
        let outcome = spans::complete(self.view, model, purpose.name(), request, reporter).await;
        self.time += started.elapsed();
        if let Some((replies, key)) = record {
            replies.keep(key, started.elapsed(), &outcome)?;
        }
        Ok(outcome?)
    }

    /// While replies are recorded, what only a first question pays for is done and timed apart.
    async fn real_model(&self, next: Option<&Request>) -> Result<&'a dyn Model, Error> {
        let (View { settings, events, cancel, .. }, started) = (self.view, Instant::now());
        let model = self.models.get(events, cancel).await?;
        if let Some(replies) = &settings.replies {
            let next = next.filter(|_| model.info().embedded);
            if let Some(request) = next.and_then(|it| replies.warm_up_for(it)) {
                // Whatever makes it fail will make the call itself fail.
                let _ = model.complete(request, events.reporter(), cancel).await;
            }
            replies.count_warm_up(started.elapsed());
        }
        Ok(model)
    }

    /// A request that a turn sends again is for another sample, so it is numbered.
    fn key(&mut self, model: &str, request: &Request) -> String {
        let is_constrained = self.view.settings.uses(Stage::Constraint);
        let fingerprint = replies::fingerprint(model, request, is_constrained);
        let earlier = self.sent.iter().filter(|it| **it == fingerprint).count();
        let key = format!("{fingerprint}-{earlier}");
        self.sent.push(fingerprint);
        key
    }

    fn afford(&self, prompt_tokens: usize) -> Result<(), Error> {
        let settings = self.view.settings;
        let turn = self.usage.input_tokens + self.usage.output_tokens + prompt_tokens as u64;
        if self.journal.earlier_tokens + turn > settings.conversation_tokens {
            Err(Error::ConversationTokens { limit: settings.conversation_tokens })
        } else if turn > settings.turn_tokens {
            Err(Error::TurnTokens { limit: settings.turn_tokens })
        } else {
            Ok(())
        }
    }
}
