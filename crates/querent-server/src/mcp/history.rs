//! The `history` tool.

use jiff::Timestamp;
use querent_agent::{ConversationSummary, Error, PastTurn, Verdict};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::calls::Call;

/// How far back a process that is confined to one source looks for its conversations.
const SEARCHED: usize = 1000;

#[derive(Default, Serialize, ToSchema)]
pub struct History {
    /// The latest first, unless one was named.
    #[serde(skip_serializing_if = "Option::is_none")]
    conversations: Option<Vec<ConversationSummary>>,
    /// Of the one that was named, oldest first.
    #[serde(skip_serializing_if = "Option::is_none")]
    turns: Option<Vec<BriefTurn>>,
}

#[derive(Serialize, ToSchema)]
struct BriefTurn {
    question: String,
    /// Null when the turn was interrupted.
    answer: Option<BriefAnswer>,
    #[schema(value_type = Option<Verdict>)]
    feedback: Option<Value>,
    asked_at: Timestamp,
}

#[derive(Serialize, Deserialize, ToSchema)]
struct BriefAnswer {
    id: Option<String>,
    status: Option<String>,
    message: Option<String>,
    sql: Option<String>,
    summary: Option<String>,
}

impl Call<'_> {
    /// Also returns whether there are earlier ones.
    pub(super) async fn recall(
        &self,
        conversation: Option<&str>,
        limit: usize,
    ) -> Result<(History, bool), Error> {
        let Some(id) = conversation else {
            let mut conversations = self.conversations(limit + 1).await?;
            let has_more = conversations.len() > limit;
            conversations.truncate(limit);
            return Ok((History { conversations: Some(conversations), turns: None }, has_more));
        };
        let is_hidden =
            self.only.is_some() && self.conversations(SEARCHED).await?.iter().all(|it| it.id != id);
        let turns = self.app.querent.past_turns(&self.who.caller, id, limit + 1).await?;
        let turns = turns.filter(|_| !is_hidden);
        let turns = turns.ok_or_else(|| Error::UnknownConversation(id.to_owned()))?;
        let earlier = turns.len().saturating_sub(limit);
        let turns = turns.into_iter().skip(earlier).map(brief).collect();
        Ok((History { conversations: None, turns: Some(turns) }, earlier > 0))
    }

    async fn conversations(&self, limit: usize) -> Result<Vec<ConversationSummary>, Error> {
        let (querent, caller) = (&self.app.querent, &self.who.caller);
        let Some(only) = self.only else { return querent.conversations(caller, limit).await };
        let all = querent.conversations(caller, SEARCHED).await?.into_iter();
        let own = all.filter(|it| only.is_called(&it.source));
        Ok(own.map(|it| ConversationSummary { source: only.name.clone(), ..it }).collect())
    }
}

fn brief(PastTurn { question, answer, feedback, asked_at, .. }: PastTurn) -> BriefTurn {
    let answer = answer.and_then(|it| BriefAnswer::deserialize(it).ok());
    BriefTurn { question, answer, feedback, asked_at }
}
