//! Which source a client's chat asks, and which of the caller's conversations it is.
//!
//! Each reply ends with its answer's id, so the messages that come back name their own turns. That
//! tells apart chats that open alike, and the branches of one whose message was edited.

use std::sync::Arc;

use querent_agent::conversation::{Earlier, ID_CHARACTERS};
use querent_agent::{Caller, Database, Error, Events, Exchange};
use serde::Deserialize;
use sha2::{Digest, Sha256};

use super::request::Round;
use super::{markdown, models, open_webui, reply};
use crate::App;
use crate::error::ApiError;
use crate::identity::Identity;

/// Enough for a thread, with some turns between that gave no query.
const EARLIER_ROUNDS: usize = 12;

pub struct Chat<'a> {
    app: &'a App,
    caller: &'a Caller,
    pub source: String,
    pub database: Arc<Database>,
}

impl<'a> Chat<'a> {
    /// `source` may be absent where there is one.
    pub async fn new(app: &'a App, who: &'a Identity, source: Option<&str>) -> Result<Self, Error> {
        let (caller, events) = (&who.caller, Events::ignored());
        let cancel = app.stopping.child_token();
        let _guard = cancel.clone().drop_guard();
        let opening = app.querent.sources().served(caller, source, &events, &cancel);
        let (source, database) = Box::pin(opening).await?;
        Ok(Self { app, caller, source, database })
    }

    /// Many clients have a model's name built in, so an unknown one means the default source.
    pub(super) async fn with_model(
        app: &'a App,
        who: &'a Identity,
        model: &str,
    ) -> Result<Self, ApiError> {
        let chat = match Self::new(app, who, Some(model)).await {
            Err(Error::UnknownSource(_)) => Self::new(app, who, None).await,
            named => named,
        };
        chat.map_err(|error| match error {
            Error::WhichSource(_) | Error::UnknownSource(_) => models::not_found(model),
            other => other.into(),
        })
    }

    /// A conversation is about one source, so a chat that turns to another gets a second.
    pub async fn conversation(&self, id: &str) -> Result<String, ApiError> {
        let is_elsewhere = match self.app.store.conversation(&self.caller.name, id).await? {
            Some(record) => Some(record.source_id) != self.source_id().await?,
            None => false,
        };
        let second = format!("{id}@{}", self.source);
        Ok(match is_elsewhere {
            false => id.to_owned(),
            true if second.chars().count() <= ID_CHARACTERS => second,
            true => hex::encode(Sha256::digest(second)),
        })
    }

    /// The last rounds, and the conversation of the latest one that this source answered.
    pub(super) async fn transcript(
        &self,
        mut rounds: Vec<Round>,
    ) -> Result<(Vec<Earlier>, Option<String>), ApiError> {
        rounds.drain(..rounds.len().saturating_sub(EARLIER_ROUNDS));
        let ids = Vec::from_iter(rounds.iter().filter_map(|it| reply::answer_id(&it.reply)));
        let source_id = if ids.is_empty() { None } else { self.source_id().await? };
        let trails = match source_id {
            Some(id) => self.app.store.answer_trails(&self.caller.name, &id, &ids).await?,
            None => Vec::new(),
        };
        let (mut transcript, mut conversation) = (Vec::new(), None);
        for round in &rounds {
            let id = reply::answer_id(&round.reply);
            let saved = trails.iter().find(|it| Some(it.answer_id.as_str()) == id);
            conversation = saved.map(|it| it.conversation_name.clone()).or(conversation);
            transcript.push(match saved.and_then(|it| Exchange::deserialize(&it.trail).ok()) {
                Some(exchange) => Earlier::Saved(exchange),
                None => Earlier::Told {
                    question: open_webui::as_typed(&round.question).to_owned(),
                    reply: markdown::with_tags(&round.reply),
                },
            });
        }
        Ok((transcript, conversation))
    }

    /// Absent until the caller has asked this source something.
    async fn source_id(&self) -> Result<Option<String>, Error> {
        let scope = self.app.querent.sources().scope(self.caller, &self.database).await?;
        Ok(scope.map(|it| it.record.id))
    }
}
