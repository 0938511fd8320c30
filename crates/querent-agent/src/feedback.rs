//! A person's verdict on an answer: the only way in which a query becomes verified.
//!
//! Only a manager's changes the source's knowledge. Anyone else's teaches their own lessons, and
//! waits for a manager's review.

use querent_store::TurnRecord;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio_util::sync::CancellationToken;
use utoipa::ToSchema;

use crate::conversation::Exchange;
use crate::knowledge::KnowledgeError;
use crate::playbook::{Advice, Followed, Pieces, Reflection};
use crate::view::View;
use crate::{Caller, Database, Error, Events, Querent, attempt, knowledge};

/// Public JSON, and stored with the turn: add, never rename.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[serde(tag = "verdict", rename_all = "lowercase")]
pub enum Verdict {
    Right,
    Wrong { sql: Option<String> },
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Feedback {
    pub answer_id: String,
    #[serde(flatten)]
    pub verdict: Verdict,
    pub question: String,
    /// The query that now answers the question with no model.
    pub verified_sql: Option<String>,
    /// What the person should know.
    pub notes: Vec<String>,
}

impl Querent {
    /// `database` spares opening the answer's source again, and is ignored if it is another.
    pub async fn feedback(
        &self,
        caller: &Caller,
        answer_id: &str,
        verdict: Verdict,
        database: Option<&Database>,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<Feedback, Error> {
        let unknown = || Error::UnknownAnswer(answer_id.to_owned());
        let store = self.sources().existing_store().await?.ok_or_else(unknown)?;
        let turn =
            store.turn_by_answer(&caller.name, answer_id.trim()).await?.ok_or_else(unknown)?;
        let given = match database {
            Some(database) => self.sources().scope(caller, database).await?,
            None => None,
        };
        let (opened, served);
        let database = match database.zip(given) {
            Some((database, scope)) if scope.record.id == turn.source_id => database,
            _ if caller.person.is_some() || self.sources().offers(&turn.source_id) => {
                let source = Some(turn.source_id.as_str());
                served = self.sources().served(caller, source, events, cancel).await?.1;
                &*served
            }
            _ => {
                let record = store.source_by_id(&turn.source_id).await?.ok_or_else(unknown)?;
                opened = self.sources().open_record(caller, &record, events, cancel).await?;
                &opened
            }
        };
        let view = database.view(caller, self.settings(), events, cancel);
        record(&view, &turn, answer_id.trim(), verdict).await
    }
}

async fn record(
    view: &View<'_>,
    turn: &TurnRecord,
    answer_id: &str,
    verdict: Verdict,
) -> Result<Feedback, Error> {
    let exchange = turn.trail.as_ref().and_then(|it| Exchange::deserialize(it).ok());
    let Exchange { standalone: question, sql: given, lessons, .. } = exchange.unwrap_or_default();
    let right = match &verdict {
        Verdict::Right => Some(given.clone().ok_or(Error::NothingToVerify)?),
        Verdict::Wrong { sql: Some(_) } if question.is_empty() => Err(Error::NothingToVerify)?,
        Verdict::Wrong { sql: Some(sql) } => Some(runnable(view, sql).await?),
        Verdict::Wrong { sql: None } => None,
    };
    let (manages, is_wrong) = (view.manages(), matches!(verdict, Verdict::Wrong { .. }));
    if let Some(given) = given.as_ref().filter(|_| manages && is_wrong) {
        knowledge::unverify(view, &question, given).await?;
    }
    if let Some(right) = right.as_ref().filter(|_| manages) {
        knowledge::verify(view, &question, right).await?;
    }

    let (guard, catalog) = (view.guard(), view.catalog(&question).await?);
    let pieces = |sql: &Option<String>| Pieces::of(sql.as_ref()?, &guard, &catalog);
    let (before, after) = (pieces(&given), pieces(&right));
    // A lesson that the correction follows too was not at fault.
    let (helped, harmed): (Vec<Followed>, Vec<Followed>) = lessons
        .into_iter()
        .partition(|it| after.as_ref().is_some_and(|right| it.advice.is_followed_by(right)));
    let advice =
        |better: &Option<Pieces>| Advice::between(before.as_ref()?, better.as_ref()?, &question);
    let mut reflection = Reflection {
        answer_id: answer_id.to_owned(),
        learned: advice(&after),
        question: question.clone(),
        helped: helped.into_iter().map(|it| it.id).collect(),
        harmed: harmed.into_iter().map(|it| it.id).collect(),
    };
    let scope = view.writable_scope().await?;
    let earlier = scope.store.set_verdict(turn, &json!(verdict)).await?;
    match is_wrong && !(manages && right.is_some()) {
        true => scope.store.open_dispute(turn).await?,
        false => scope.store.close_dispute(&turn.id).await?,
    }
    // A correction that is taken back takes its lesson with it.
    let withdrawn = advice(&pieces(&earlier.and_then(|it| it["sql"].as_str().map(str::to_owned))));
    let kept = reflection.learned.as_ref().map(Advice::key);
    if let Some(key) =
        withdrawn.map(|it| it.key()).filter(|it| right.is_some() && Some(it) != kept.as_ref())
    {
        let lessons = scope.store.lessons(&view.caller.name, Some(&scope.record)).await?;
        reflection.harmed.extend(lessons.into_iter().filter(|it| it.key == key).map(|it| it.id));
    }
    reflection.apply(&scope).await?;

    let answer_id = answer_id.to_owned();
    if !manages {
        let note = match is_wrong {
            true => "The source's managers will see the question and its SQL, and not the rows.",
            false => "Only the source's managers can verify a query.",
        };
        let notes = vec![note.to_owned()];
        return Ok(Feedback { answer_id, verdict, question, verified_sql: None, notes });
    }
    let knowledge = view.knowledge().await?;
    let in_force = knowledge.verified(&question).filter(|it| it.sql != right);
    let overruling = in_force.and_then(|it| it.origin.as_ref());
    let notes = overruling
        .map(|it| format!("{it} still verifies its own query for this question. Change it there."));
    let notes = notes.into_iter().collect();
    Ok(Feedback { answer_id, verdict, question, verified_sql: right, notes })
}

pub(crate) async fn runnable(view: &View<'_>, sql: &str) -> Result<String, Error> {
    let query =
        view.guard().admit(sql).map_err(|it| KnowledgeError::Refused(attempt::in_words(&it)))?;
    match view.rejection(&query).await? {
        Some(finding) => Err(Error::BadCorrection(finding.message)),
        None => Ok(query.statement().to_owned()),
    }
}
