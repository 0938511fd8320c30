//! Every model call of a turn: counted, kept under the ceilings, and paid for only once.

use std::time::Duration;

use querent_models::{Model, Reply, Reporter, Request};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::journal::Journal;
use crate::answer::timed;
use crate::prompt::{tokens_in, tokens_in_prompt};
use crate::view::View;
use crate::{Error, Models, Usage, spans};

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
    pub model: Option<&'a dyn Model>,
    pub usage: Usage,
    pub time: Duration,
}

impl<'a> Calls<'a> {
    pub fn new(view: &'a View<'a>, models: &'a Models, journal: &'a Journal) -> Self {
        let (usage, time) = (Usage::default(), Duration::ZERO);
        Self { view, models, journal, is_replaying: true, model: None, usage, time }
    }

    /// `least` is text that the prompt will hold, so that no model is loaded only to be refused.
    pub async fn model(&mut self, least: &str) -> Result<&'a dyn Model, Error> {
        if self.model.is_none() && self.journal.replies.is_empty() {
            self.afford(tokens_in(least))?;
        }
        Ok(*self.model.insert(self.models.get(self.view.events, self.view.cancel).await?))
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
                let call = spans::complete(self.view, model, purpose.name(), request, reporter);
                let reply = timed(&mut self.time, call).await?;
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
