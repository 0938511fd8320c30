//! A turn under way: begun, checkpointed after each model reply, and finished.
//!
//! The store cannot tell a crashed turn from a slow one, so two processes may hold the same turn.
//! Both their answers are kept. Every write locks the conversation before it touches a turn.

use std::time::Duration;

use serde_json::Value;
use uuid::Uuid;

use crate::backend::{Row, Transaction, cells};
use crate::text::plain;
use crate::time::ago;
use crate::{
    ConversationRecord, NewJob, SourceRecord, Store, StoreError, TurnRecord, conversations, jobs,
    sources, turns,
};

/// For a question that named no conversation.
const RESUMABLE_FOR: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Clone, Debug, PartialEq)]
pub struct BegunTurn {
    pub turn: TurnRecord,
    /// What the model had replied when the turn was last interrupted, in order.
    pub replies: Vec<Value>,
    pub conversation_tokens: u64,
}

impl Store {
    /// Resumes the conversation's last turn if that is this question, unfinished. With no name, it
    /// looks for such a turn among the last day's conversations of one turn and no name.
    pub async fn begin_turn(
        &self,
        source: &SourceRecord,
        conversation: Option<&str>,
        question: &str,
        request: &Value,
    ) -> Result<BegunTurn, StoreError> {
        let (transaction, question) = (self.write_for(source).await?.brief(), plain(question));
        let interrupted = match conversation {
            Some(_) => None,
            None => enter_interrupted(&transaction, source, &question).await?,
        };
        let conversation = match interrupted {
            Some(conversation) => conversation,
            None => conversations::enter(&transaction, source, conversation, &question).await?,
        };
        let (turn, replies) = match unfinished(&transaction, &conversation, &question).await? {
            Some(turn) => {
                let select = "SELECT reply FROM checkpoints WHERE turn_id = $1 ORDER BY sequence";
                let rows = transaction.query(select, cells![&turn.id]).await?;
                (turn, rows.into_iter().map(|mut row| row.json()).collect::<Result<_, _>>()?)
            }
            None => {
                let turn = append(&transaction, source.user(), &conversation, &question, request);
                (turn.await?, Vec::new())
            }
        };
        transaction.commit().await?;
        Ok(BegunTurn { turn, replies, conversation_tokens: conversation.tokens })
    }

    /// Replaces that reply and drops those after it. The tokens were spent, so they always count.
    pub async fn checkpoint(
        &self,
        turn: &TurnRecord,
        sequence: usize,
        reply: &Value,
        tokens: u64,
    ) -> Result<(), StoreError> {
        let transaction = self.write().await?.brief();
        // A server may report any figure, and the totals must not overflow.
        let tokens = tokens.min(u32::MAX.into());
        conversations::touch(&transaction, &turn.owner, &turn.conversation_id, tokens).await?;
        let update = "UPDATE turns SET tokens = tokens + $3 WHERE id = $1 AND owner = $2 RETURNING answer_id";
        let row = transaction.first(update, cells![&turn.id, &turn.owner, tokens]).await?;
        if row.ok_or_else(|| turn.removed())?.optional(Row::text)?.is_none() {
            let delete = "DELETE FROM checkpoints WHERE turn_id = $1 AND sequence >= $2";
            transaction.execute(delete, cells![&turn.id, sequence]).await?;
            let insert =
                "INSERT INTO checkpoints (turn_id, sequence, owner, reply) VALUES ($1, $2, $3, $4)";
            transaction.execute(insert, cells![&turn.id, sequence, &turn.owner, reply]).await?;
        }
        transaction.commit().await
    }

    /// The answer and the job are on the disk together when this returns. If the turn has another
    /// answer by now, this one becomes a new turn. Saving the same answer again does nothing.
    pub async fn finish_turn(
        &self,
        turn: &TurnRecord,
        answer_id: &str,
        answer: &Value,
        trail: &Value,
        job: Option<&NewJob>,
    ) -> Result<(), StoreError> {
        let (transaction, answer_id) = (self.write().await?.brief(), plain(answer_id));
        if job.is_some() {
            sources::hold(&transaction, &turn.owner, &turn.source_id).await?;
        }
        let conversation =
            conversations::touch(&transaction, &turn.owner, &turn.conversation_id, 0);
        let conversation = conversation.await?.ok_or_else(|| turn.removed())?;
        let save = "UPDATE turns SET answer_id = $2, answer = $3, trail = $4 \
             WHERE id = $1 AND answer_id IS NULL";
        if transaction.execute(save, cells![&turn.id, &answer_id, answer, trail]).await? == 0 {
            let saved = "SELECT id FROM turns WHERE answer_id = $1 AND conversation_id = $2";
            if transaction.first(saved, cells![&answer_id, &conversation.id]).await?.is_some() {
                return transaction.commit().await;
            }
            let TurnRecord { owner, question, request, .. } = turn;
            let twin = append(&transaction, owner, &conversation, question, request).await?;
            transaction.execute(save, cells![twin.id, &answer_id, answer, trail]).await?;
        }
        transaction.execute("DELETE FROM checkpoints WHERE turn_id = $1", cells![&turn.id]).await?;
        if let Some(job) = job {
            jobs::insert(&transaction, &turn.owner, &turn.source_id, job).await?;
        }
        transaction.commit().await
    }
}

/// The newest conversation without a name whose only turn is this question, unfinished.
async fn enter_interrupted(
    transaction: &Transaction,
    source: &SourceRecord,
    question: &str,
) -> Result<Option<ConversationRecord>, StoreError> {
    let select = "SELECT conversation_id FROM turns \
         JOIN conversations ON conversations.id = conversation_id \
         WHERE turns.source_id = $1 AND turns.owner = $2 AND answer_id IS NULL \
         AND turns.created_at > $3 AND question = $4 \
         AND name = conversations.id AND conversations.turns = 1 \
         ORDER BY turns.created_at DESC LIMIT 1";
    let parameters = cells![&source.id, source.user(), ago(RESUMABLE_FOR), question];
    match transaction.first(select, parameters).await? {
        Some(mut row) => conversations::touch(transaction, source.user(), &row.text()?, 0).await,
        None => Ok(None),
    }
}

async fn unfinished(
    transaction: &Transaction,
    conversation: &ConversationRecord,
    question: &str,
) -> Result<Option<TurnRecord>, StoreError> {
    if conversation.turns == 0 {
        return Ok(None);
    }
    let select = format!(
        "{} WHERE conversation_id = $1 AND position = $2 AND question = $3 AND answer_id IS NULL",
        turns::SELECT
    );
    let parameters = cells![&conversation.id, conversation.turns, question];
    transaction.first(&select, parameters).await?.map(turns::record).transpose()
}

async fn append(
    transaction: &Transaction,
    owner: &str,
    conversation: &ConversationRecord,
    question: &str,
    request: &Value,
) -> Result<TurnRecord, StoreError> {
    let (id, position) = (Uuid::now_v7().to_string(), conversation.turns + 1);
    let insert = "INSERT INTO turns \
         (id, owner, source_id, conversation_id, position, question, request, tokens, created_at) \
         VALUES ($1, $2, $3, $4, $5, $6, $7, 0, $8)";
    let ConversationRecord { id: conversation_id, source_id, updated_at: now, .. } = conversation;
    let parameters =
        cells![&id, owner, source_id, conversation_id, position, question, request, *now];
    transaction.execute(insert, parameters).await?;
    let count = "UPDATE conversations SET turns = $2 WHERE id = $1";
    transaction.execute(count, cells![conversation_id, position]).await?;
    Ok(TurnRecord {
        id,
        owner: owner.to_owned(),
        conversation_id: conversation_id.clone(),
        conversation_name: conversation.name.clone(),
        source_id: source_id.clone(),
        position,
        question: question.to_owned(),
        request: request.clone(),
        answer_id: None,
        answer: None,
        trail: None,
        verdict: None,
        tokens: 0,
        created_at: *now,
    })
}
