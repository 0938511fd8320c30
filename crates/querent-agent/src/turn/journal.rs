//! A turn's record in the store: begun before its first model call, finished before it is reported.

use querent_store::{BegunTurn, NewJob, TurnRecord};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::conversation::Exchange;
use crate::sources::Registration;
use crate::view::View;
use crate::{Answer, Ask, Error, Event};

/// Enough for a thread, with some turns between that gave no query.
const HISTORY_TURNS: usize = 24;

#[derive(Default)]
pub(super) struct Journal {
    /// Absent when the turn is not kept.
    entry: Option<(Registration, TurnRecord)>,
    pub history: Vec<Exchange>,
    /// The replies that an interrupted run of this turn received.
    pub replies: Vec<Value>,
    /// What the conversation's other turns have used.
    pub earlier_tokens: u64,
}

impl Journal {
    pub async fn open(view: &View<'_>, ask: &Ask) -> Result<Self, Error> {
        if ask.unsaved {
            return Ok(Self { history: ask.history.clone(), ..Self::default() });
        }
        match view
            .cancel
            .run_until_cancelled(Self::begin(view, ask))
            .await
            .ok_or(Error::Cancelled)?
        {
            // A lone question is worth answering though the store cannot be written.
            Err(Error::Store(error)) if ask.conversation.is_none() => {
                view.events.send(Event::Notice(format!("This answer will not be saved: {error}.")));
                Ok(Self::default())
            }
            outcome => outcome,
        }
    }

    async fn begin(view: &View<'_>, ask: &Ask) -> Result<Self, Error> {
        let scope = view.writable_scope().await?;
        let (conversation, request) =
            (ask.conversation.as_deref(), json!({"only_draft": ask.only_draft}));
        let BegunTurn { turn, replies, conversation_tokens } = scope
            .store
            .begin_turn(&scope.record, conversation, ask.question.trim(), &request)
            .await?;
        view.events.send(Event::Recorded { turn: turn.id.clone(), source: turn.source_id.clone() });
        let trails = match conversation {
            Some(_) => {
                scope.store.trails(&view.caller.name, &turn.conversation_id, HISTORY_TURNS).await?
            }
            None => Vec::new(),
        };
        if !replies.is_empty() {
            view.events.send(Event::Notice(
                "Going on from where this question was interrupted.".to_owned(),
            ));
        }
        Ok(Self {
            history: trails.iter().filter_map(|it| Exchange::deserialize(it).ok()).collect(),
            replies,
            earlier_tokens: conversation_tokens.saturating_sub(turn.tokens),
            entry: Some((scope, turn)),
        })
    }

    pub fn is_kept(&self) -> bool {
        self.entry.is_some()
    }

    pub async fn checkpoint(
        &self,
        sequence: usize,
        reply: &Value,
        tokens: u64,
    ) -> Result<(), Error> {
        let Some((scope, turn)) = &self.entry else { return Ok(()) };
        Ok(scope.store.checkpoint(turn, sequence, reply, tokens).await?)
    }

    pub async fn close(&self, answer: &mut Answer, job: Option<NewJob>) -> Result<(), Error> {
        let Some((scope, turn)) = &self.entry else { return Ok(()) };
        answer.conversation = Some(turn.conversation_name.clone());
        let (whole, trail) = (json!(answer), json!(answer.exchange));
        scope.store.finish_turn(turn, &answer.id, &whole, &trail, job.as_ref()).await?;
        Ok(())
    }
}
