//! Lessons from repairs and corrections, with how often each was learned, helped and harmed.

use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Value, json};
use uuid::Uuid;

use crate::backend::{Row, Transaction, cells};
use crate::text::{digest, plain};
use crate::{SourceRecord, Store, StoreError};

const COLUMNS: &str = "id, source_id, key, text, questions, body, learned, helped, harmed, \
     is_retired, created_at, updated_at";
const QUESTIONS_KEPT: usize = 8;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LessonRecord {
    pub id: String,
    pub source_id: String,
    /// Lessons with one key are one lesson.
    pub key: String,
    pub text: String,
    /// The last ones that taught it, oldest first.
    pub questions: Vec<String>,
    pub body: Value,
    pub learned: u64,
    pub helped: u64,
    pub harmed: u64,
    pub is_retired: bool,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

/// What a lesson did to an answer that used it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Helped,
    Harmed,
}

impl Store {
    /// The newest text and body stand, and a retired lesson stays retired. An answer teaches a
    /// lesson once, so that a job that runs twice changes nothing.
    pub async fn learn(
        &self,
        source: &SourceRecord,
        key: &str,
        text: &str,
        body: &Value,
        question: &str,
        answer_id: &str,
    ) -> Result<LessonRecord, StoreError> {
        let (transaction, now) = (self.write_for(source).await?, Timestamp::now());
        // Its update changes nothing, and locks the row.
        let upsert = format!(
            "INSERT INTO lessons ({COLUMNS}, owner, digest) \
             VALUES ($1, $2, $3, '', '[]', 'null', 0, 0, 0, 0, $4, $4, $5, $6) \
             ON CONFLICT (source_id, owner, digest) DO UPDATE SET key = excluded.key \
             RETURNING {COLUMNS}"
        );
        let id = Uuid::now_v7().to_string();
        let parameters = cells![id, &source.id, plain(key), now, source.user(), digest(&[key])];
        let mut lesson = record(transaction.one(&upsert, parameters).await?)?;
        if count(&transaction, source.user(), &lesson.id, answer_id, "learned").await? {
            lesson.questions.retain(|it| it != question);
            lesson.questions.push(question.to_owned());
            let kept = &lesson.questions[lesson.questions.len().saturating_sub(QUESTIONS_KEPT)..];
            let update = format!(
                "UPDATE lessons SET text = $2, body = $3, questions = $4, learned = learned + 1, \
                 updated_at = $5 WHERE id = $1 RETURNING {COLUMNS}"
            );
            let parameters = cells![&lesson.id, plain(text), body, &json!(kept), now];
            lesson = record(transaction.one(&update, parameters).await?)?;
        }
        transaction.commit().await?;
        Ok(lesson)
    }

    /// Oldest first, retired ones included.
    pub async fn lessons(
        &self,
        owner: &str,
        source: Option<&SourceRecord>,
    ) -> Result<Vec<LessonRecord>, StoreError> {
        let mut parameters = cells![owner];
        parameters.extend(source.map(|it| (&it.id).into()));
        let of_source = if source.is_some() { "AND source_id = $2" } else { "" };
        let select = format!(
            "SELECT {COLUMNS} FROM lessons WHERE owner = $1 {of_source} ORDER BY created_at, id"
        );
        self.read().await?.query(&select, parameters).await?.into_iter().map(record).collect()
    }

    /// An answer has one effect, and a later one replaces it. `None` if there is no such lesson.
    pub async fn score_lesson(
        &self,
        owner: &str,
        id: &str,
        answer_id: &str,
        effect: Effect,
    ) -> Result<Option<LessonRecord>, StoreError> {
        let (counted_as, other) = match effect {
            Effect::Helped => ("helped", "harmed"),
            Effect::Harmed => ("harmed", "helped"),
        };
        let transaction = self.write().await?;
        let lock = transaction.row_locks().update;
        let select = format!("SELECT {COLUMNS} FROM lessons WHERE owner = $1 AND id = $2 {lock}");
        let mut row = transaction.first(&select, cells![owner, plain(id)]).await?;
        if row.is_some() && count(&transaction, owner, id, answer_id, counted_as).await? {
            let delete = "DELETE FROM lesson_answers \
                 WHERE lesson_id = $1 AND answer_id = $2 AND counted_as = $3";
            let undone = transaction.execute(delete, cells![id, plain(answer_id), other]).await?;
            let update = format!(
                "UPDATE lessons SET {counted_as} = {counted_as} + 1, {other} = {other} - $2, \
                 updated_at = $3 WHERE id = $1 RETURNING {COLUMNS}"
            );
            row = transaction.first(&update, cells![id, undone, Timestamp::now()]).await?;
        }
        transaction.commit().await?;
        row.map(record).transpose()
    }

    /// Returns whether there is such a lesson.
    pub async fn retire_lesson(
        &self,
        owner: &str,
        id: &str,
        is_retired: bool,
    ) -> Result<bool, StoreError> {
        let update =
            "UPDATE lessons SET is_retired = $3, updated_at = $4 WHERE owner = $1 AND id = $2";
        self.change(update, cells![owner, plain(id), is_retired, Timestamp::now()]).await
    }

    /// Returns whether there was such a lesson.
    pub async fn forget_lesson(&self, owner: &str, id: &str) -> Result<bool, StoreError> {
        let delete = "DELETE FROM lessons WHERE owner = $1 AND id = $2";
        self.change(delete, cells![owner, plain(id)]).await
    }
}

/// Returns whether the answer had yet to be counted so.
async fn count(
    transaction: &Transaction,
    owner: &str,
    lesson_id: &str,
    answer_id: &str,
    counted_as: &str,
) -> Result<bool, StoreError> {
    let insert = "INSERT INTO lesson_answers (lesson_id, answer_id, counted_as, owner) \
         VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING";
    let parameters = cells![lesson_id, plain(answer_id), counted_as, owner];
    Ok(transaction.execute(insert, parameters).await? > 0)
}

fn record(mut row: Row) -> Result<LessonRecord, StoreError> {
    Ok(LessonRecord {
        id: row.text()?,
        source_id: row.text()?,
        key: row.text()?,
        text: row.text()?,
        questions: row.json()?,
        body: row.json()?,
        learned: row.count()?,
        helped: row.count()?,
        harmed: row.count()?,
        is_retired: row.flag()?,
        created_at: row.time()?,
        updated_at: row.time()?,
    })
}
