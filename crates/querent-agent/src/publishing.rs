//! Facts and lessons for all who may ask a source. Their owner offers a copy, and a manager
//! publishes it.

use jiff::Timestamp;
use querent_store::PublicationRecord;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio_util::sync::CancellationToken;
use utoipa::ToSchema;

use crate::playbook::{Advice, Lesson};
use crate::view::View;
use crate::{Caller, Database, Error, Events, Note, NoteKind, Querent, Registration};

const MOST_OFFERS_OF_A_PERSON: usize = 100;

/// Public JSON: add, never rename.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Publication {
    /// That of the fact or the lesson.
    pub id: String,
    /// `fact` or `lesson`.
    pub kind: NoteKind,
    pub text: String,
    /// Those that taught a lesson.
    pub questions: Vec<String>,
    /// False while it waits for one of the source's managers.
    pub published: bool,
    /// Only while it waits.
    pub offered_by: Option<String>,
    pub created_at: Timestamp,
}

/// It is stored: add fields, and never change one.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Body {
    text: String,
    questions: Vec<String>,
    /// Present for a lesson.
    advice: Option<Advice>,
}

/// As a question uses it.
pub(crate) struct Published {
    pub note: Note,
    pub advice: Option<Advice>,
}

pub(crate) async fn published(view: &View<'_>) -> Result<Vec<Published>, Error> {
    let Some(Registration { store, record }) = view.scope().await? else { return Ok(Vec::new()) };
    let records = store.publications(&record).await?;
    Ok(records.iter().filter(|it| it.is_published).map(Published::of).collect())
}

impl Querent {
    /// What is published and the caller may see, and their own offers. A manager gets all offers.
    pub async fn publications(
        &self,
        caller: &Caller,
        database: &Database,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<Vec<Publication>, Error> {
        let view = database.view(caller, self.settings(), events, cancel);
        Ok(visible(&view).await?.into_iter().map(Publication::of).collect())
    }

    /// `id` is the caller's own fact or lesson, or for a manager also an offer. What a manager
    /// names is published, and what anyone else names is offered.
    pub async fn publish(
        &self,
        caller: &Caller,
        database: &Database,
        id: &str,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<Publication, Error> {
        let view = database.view(caller, self.settings(), events, cancel);
        let (scope, known) = (view.writable_scope().await?, visible(&view).await?);
        let Registration { store, record } = &scope;
        if known.iter().all(|it| it.id != id) {
            let waiting = known.iter().filter(|it| !it.is_published && it.owner == caller.name);
            if waiting.count() >= MOST_OFFERS_OF_A_PERSON {
                return Err(Error::BadAccess(format!(
                    "{MOST_OFFERS_OF_A_PERSON} of your offers wait already. Withdraw one"
                )));
            }
            store.offer_publication(record, id, &json!(own(&scope, id).await?)).await?;
        }
        if view.manages() {
            store.publish(record, id).await?;
        }
        Ok(Publication::of(one(&view, id).await?))
    }

    /// A manager removes any, and anyone their own offer. The original stays with its owner.
    pub async fn unpublish(
        &self,
        caller: &Caller,
        database: &Database,
        id: &str,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<Publication, Error> {
        let view = database.view(caller, self.settings(), events, cancel);
        let (scope, found) = (view.writable_scope().await?, one(&view, id).await?);
        if !scope.store.withdraw_offer(&caller.name, id).await? {
            view.require_manager()?;
            scope.store.remove_publication(&scope.record, id).await?;
            scope.unindex(&[Published::of(&found).note]).await?;
        }
        Ok(Publication::of(found))
    }
}

async fn visible(view: &View<'_>) -> Result<Vec<PublicationRecord>, Error> {
    let Some(Registration { store, record }) = view.scope().await? else { return Ok(Vec::new()) };
    let mut records = store.publications(&record).await?;
    if !view.manages() {
        let knowledge = view.knowledge().await?;
        records.retain(|record| match record.is_published {
            true => knowledge.published.iter().any(|it| it.note.id == record.id),
            false => record.owner == view.caller.name,
        });
    }
    Ok(records)
}

async fn one(view: &View<'_>, id: &str) -> Result<PublicationRecord, Error> {
    let found = visible(view).await?.into_iter().find(|it| it.id == id);
    found.ok_or_else(|| Error::UnknownMemory(id.to_owned()))
}

/// A preference is about no source, and a model's proposal is nobody's word yet.
async fn own(Registration { store, record }: &Registration, id: &str) -> Result<Body, Error> {
    let mut memories = store.memories(record.user(), Some(record)).await?.into_iter();
    if let Some(fact) = memories.find(|it| it.id == id && it.source_id.is_some() && it.is_approved)
    {
        return Ok(Body { text: fact.text, ..Body::default() });
    }
    let lessons = store.lessons(record.user(), Some(record)).await?;
    let lesson = lessons.into_iter().find(|it| it.id == id);
    let lesson = lesson.ok_or_else(|| Error::UnknownMemory(id.to_owned()))?;
    let advice = Some(Advice::deserialize(&lesson.body).unwrap_or_default());
    Ok(Body { text: lesson.text, questions: lesson.questions, advice })
}

impl Published {
    fn of(record: &PublicationRecord) -> Self {
        let Body { text, questions, advice } = Body::deserialize(&record.body).unwrap_or_default();
        let note = match advice {
            Some(_) => Lesson::note_of(&record.id, &text, questions),
            None => Note::new(NoteKind::Fact, &record.id, text),
        };
        Self { note, advice }
    }
}

impl Publication {
    fn of(record: PublicationRecord) -> Self {
        let Body { text, questions, advice } = Body::deserialize(&record.body).unwrap_or_default();
        Self {
            id: record.id,
            kind: if advice.is_some() { NoteKind::Lesson } else { NoteKind::Fact },
            text,
            questions,
            published: record.is_published,
            offered_by: (!record.is_published).then_some(record.owner_name),
            created_at: record.created_at,
        }
    }
}
