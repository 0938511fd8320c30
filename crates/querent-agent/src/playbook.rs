//! The playbook: lessons from repairs and corrections, and whether they help.
//!
//! A lesson is the difference between two queries, written by program. It quotes no finding and no
//! engine's message, since those may quote a cell, and a cell must not be able to teach.

use jiff::Timestamp;
use querent_sql::catalog::Catalog;
use querent_sql::guard::Guard;
use querent_sql::parts::{self, Piece};
use querent_sql::words;
use querent_store::{Effect, JobRecord, LessonRecord, NewJob};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use crate::jobs::JobOutcome;
use crate::knowledge::Knowledge;
use crate::memory::with_id;
use crate::sources::Registration;
use crate::view::View;
use crate::{Caller, Database, Error, Note, NoteKind, Querent};

pub(crate) const JOB: &str = "reflect";
/// Two queries that differ in more are different queries, and teach nothing short.
const MOST_DIFFERENCES: usize = 6;
const PIECE_CHARACTERS: usize = 200;
/// A wrong answer costs more than a right one gains, which might have been right anyway.
const HELPS_FOR_A_HARM: u64 = 3;

/// Public JSON: add, never rename.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Lesson {
    pub id: String,
    pub text: String,
    /// Those that taught it.
    pub questions: Vec<String>,
    pub learned: u64,
    pub helped: u64,
    pub harmed: u64,
    pub retired: bool,
    pub updated_at: Timestamp,
}

/// A lesson that a query was shown and took up. It is stored with the turn.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Followed {
    pub id: String,
    #[serde(flatten)]
    pub advice: Advice,
}

/// A lesson's stored body: pieces of SQL, each after its clause.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Advice {
    write: Vec<String>,
    avoid: Vec<String>,
}

/// What a turn or a person's verdict teaches: the payload of a job.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Reflection {
    pub answer_id: String,
    pub question: String,
    pub learned: Option<Advice>,
    pub helped: Vec<String>,
    pub harmed: Vec<String>,
}

/// A query's pieces. One that does not parse has none.
pub(crate) struct Pieces(Vec<Piece>);

impl Pieces {
    pub fn of(sql: &str, guard: &Guard, catalog: &Catalog) -> Option<Self> {
        Some(Self(parts::of(&guard.admit(sql).ok()?, catalog).pieces))
    }

    fn has(&self, spelled: &str) -> bool {
        self.0.iter().any(|it| spell(it).eq_ignore_ascii_case(spelled))
    }
}

fn spell(piece: &Piece) -> String {
    format!("{} {}", piece.clause, piece.sql)
}

impl Advice {
    /// Conditions on dates and on the question's own values are left out: the next question will have others.
    pub fn between(wrong: &Pieces, right: &Pieces, question: &str) -> Option<Self> {
        let asked = words::fold(question);
        let is_own = |literal: &String| {
            let folded = words::fold(literal);
            let is_date = literal
                .split_once('-')
                .is_some_and(|it| it.0.len() == 4 && it.0.parse::<u16>().is_ok());
            is_date || (folded.len() > 1 && asked.contains(&folded))
        };
        let only_in = |one: &Pieces, other: &Pieces| {
            let general = one.0.iter().filter(|it| !it.literals.iter().any(is_own));
            let mut pieces: Vec<String> = general.map(spell).filter(|it| !other.has(it)).collect();
            pieces.sort();
            pieces
        };
        let advice = Self { write: only_in(right, wrong), avoid: only_in(wrong, right) };
        let pieces = || advice.write.iter().chain(&advice.avoid);
        let is_short = (1..=MOST_DIFFERENCES).contains(&pieces().count())
            && pieces().all(|it| it.len() <= PIECE_CHARACTERS);
        is_short.then_some(advice)
    }

    pub fn is_followed_by(&self, query: &Pieces) -> bool {
        self.write.iter().all(|it| query.has(it)) && !self.avoid.iter().any(|it| query.has(it))
    }

    fn text(&self) -> String {
        let (write, avoid) = (self.write.join("; "), self.avoid.join("; "));
        match (write.is_empty(), avoid.is_empty()) {
            (false, false) => format!("Write {write}, not {avoid}."),
            (false, true) => format!("The query needs {write}."),
            (true, _) => format!("Leave out {avoid}."),
        }
    }

    /// Different mistakes with the same remedy are one lesson.
    pub fn key(&self) -> String {
        let remedy = match self.write.is_empty() {
            true => format!("not {}", self.avoid.join("\n")),
            false => self.write.join("\n"),
        };
        remedy.to_lowercase()
    }
}

impl Reflection {
    pub fn job(&self) -> Option<NewJob> {
        let teaches = self.learned.is_some() || !self.helped.is_empty() || !self.harmed.is_empty();
        let key = self.answer_id.clone();
        teaches.then(|| NewJob { kind: JOB.to_owned(), key, payload: json!(self) })
    }

    /// Doing it twice changes nothing, so a job that died halfway can run again.
    pub async fn apply(&self, scope: &Registration) -> Result<(), Error> {
        let Registration { store, record } = scope;
        if let Some(advice) = &self.learned {
            let (key, text, body) = (advice.key(), advice.text(), json!(advice));
            store.learn(record, &key, &text, &body, &self.question, &self.answer_id).await?;
        }
        let helped = self.helped.iter().map(|id| (id, Effect::Helped));
        for (id, effect) in helped.chain(self.harmed.iter().map(|id| (id, Effect::Harmed))) {
            let lesson = store.score_lesson(record.user(), id, &self.answer_id, effect).await?;
            if lesson.is_some_and(|it| it.harmed * HELPS_FOR_A_HARM > it.helped) {
                store.retire_lesson(record.user(), id, true).await?;
            }
        }
        Ok(())
    }
}

pub(crate) async fn run_job(scope: &Registration, job: &JobRecord) -> Result<JobOutcome, Error> {
    Reflection::deserialize(&job.payload).unwrap_or_default().apply(scope).await?;
    Ok(JobOutcome::Done)
}

/// The lessons that may be shown, each as a note and as its advice.
pub(crate) async fn live(
    view: &View<'_>,
    knowledge: &Knowledge,
) -> Result<Vec<(Note, Followed)>, Error> {
    let Some(Registration { store, record }) = view.scope().await? else { return Ok(Vec::new()) };
    let lessons = store.lessons(&view.caller.name, Some(&record)).await?;
    let pair = |lesson: LessonRecord| {
        let followed =
            Followed { id: lesson.id.clone(), advice: Advice::deserialize(&lesson.body).ok()? };
        Some((Lesson::from(lesson).note(), followed))
    };
    let is_foreign = |id: &str| lessons.iter().all(|it| it.id != id);
    let published = knowledge.published.iter().filter(|it| is_foreign(&it.note.id));
    let mut live = Vec::from_iter(published.filter_map(|it| {
        Some((it.note.clone(), Followed { id: it.note.id.clone(), advice: it.advice.clone()? }))
    }));
    let own = lessons.into_iter().filter(|it| !it.is_retired && knowledge.may_tell(&it.text));
    live.extend(own.filter_map(pair));
    Ok(live)
}

impl Lesson {
    fn note(&self) -> Note {
        Self::note_of(&self.id, &self.text, self.questions.clone())
    }

    pub(crate) fn note_of(id: &str, text: &str, mut questions: Vec<String>) -> Note {
        let name = questions.pop().unwrap_or_default();
        Note { name, synonyms: questions, ..Note::new(NoteKind::Lesson, id, text) }
    }
}

impl From<LessonRecord> for Lesson {
    fn from(record: LessonRecord) -> Self {
        let LessonRecord { id, text, questions, learned, helped, harmed, updated_at, .. } = record;
        Self {
            id,
            text,
            questions,
            learned,
            helped,
            harmed,
            retired: record.is_retired,
            updated_at,
        }
    }
}

impl Querent {
    /// Those about `database`, or about every source.
    pub async fn lessons(
        &self,
        caller: &Caller,
        database: Option<&Database>,
    ) -> Result<Vec<Lesson>, Error> {
        let Some(store) = self.sources().existing_store().await? else { return Ok(Vec::new()) };
        let source = match database {
            None => None,
            Some(database) => match self.sources().scope(caller, database).await? {
                Some(scope) => Some(scope.record),
                None => return Ok(Vec::new()),
            },
        };
        let records = store.lessons(&caller.name, source.as_ref()).await?;
        Ok(records.into_iter().map(Lesson::from).collect())
    }

    pub async fn forget_lesson(&self, caller: &Caller, id: &str) -> Result<Lesson, Error> {
        let lesson = with_id(self.lessons(caller, None).await?, id, |it| &it.id);
        let lesson = lesson.ok_or_else(|| Error::UnknownMemory(id.to_owned()))?;
        self.sources().store().await?.forget_lesson(&caller.name, &lesson.id).await?;
        self.unindex(caller, lesson.note()).await?;
        Ok(lesson)
    }
}
