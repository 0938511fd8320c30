//! The answers that people have marked wrong on a source, for its managers to settle.

use jiff::Timestamp;
use querent_store::{DisputeRecord, Store};
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;
use utoipa::ToSchema;

use crate::{Caller, Error, Events, Exchange, Querent, Registration, feedback, knowledge};

/// Public JSON: add, never rename.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Review {
    pub answer_id: String,
    /// A follow-up comes after the questions that it builds on.
    pub question: String,
    /// The query that gave the answer, if one did.
    pub sql: Option<String>,
    pub correction: Option<String>,
    /// A user's login.
    pub marked_by: String,
    pub marked_at: Timestamp,
}

/// `source` is the name or the id of one that the caller manages.
impl Querent {
    /// The latest first.
    pub async fn reviews(
        &self,
        caller: &Caller,
        source: &str,
        limit: usize,
    ) -> Result<Vec<Review>, Error> {
        let Registration { store, record } = self.sources().managed(caller, source).await?;
        Ok(store.disputes(&record, None, limit).await?.iter().map(Review::of).collect())
    }

    /// The person's verdict stays with their answer.
    pub async fn dismiss_review(
        &self,
        caller: &Caller,
        source: &str,
        answer_id: &str,
    ) -> Result<Review, Error> {
        let (store, dispute) = self.dispute(caller, source, answer_id).await?;
        store.close_dispute(&dispute.turn_id).await?;
        Ok(Review::of(&dispute))
    }

    /// Saves `sql` as the question's verified query. The caller names it, and not the stored
    /// correction, since its author could change that after the caller has read it.
    pub async fn accept_review(
        &self,
        caller: &Caller,
        source: &str,
        answer_id: &str,
        sql: &str,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<Review, Error> {
        let (store, dispute) = self.dispute(caller, source, answer_id).await?;
        let (_, database) = self.sources().served(caller, Some(source), events, cancel).await?;
        let view = database.view(caller, self.settings(), events, cancel);
        let (review, right) = (Review::of(&dispute), feedback::runnable(&view, sql).await?);
        knowledge::verify(&view, &review.question, &right).await?;
        store.close_dispute(&dispute.turn_id).await?;
        Ok(Review { correction: Some(right), ..review })
    }

    async fn dispute(
        &self,
        caller: &Caller,
        source: &str,
        answer_id: &str,
    ) -> Result<(Store, DisputeRecord), Error> {
        let Registration { store, record } = self.sources().managed(caller, source).await?;
        let dispute = store.disputes(&record, Some(answer_id), 1).await?.pop();
        Ok((store, dispute.ok_or_else(|| Error::UnknownAnswer(answer_id.to_owned()))?))
    }
}

impl Review {
    fn of(dispute: &DisputeRecord) -> Self {
        let exchange = dispute.trail.as_ref().and_then(|it| Exchange::deserialize(it).ok());
        let Exchange { standalone, sql, .. } = exchange.unwrap_or_default();
        Self {
            answer_id: dispute.answer_id.clone(),
            question: if standalone.is_empty() { dispute.question.clone() } else { standalone },
            sql,
            correction: dispute.verdict.as_ref().and_then(|it| Some(it["sql"].as_str()?.into())),
            marked_by: dispute.owner_name.clone(),
            marked_at: dispute.created_at,
        }
    }
}
