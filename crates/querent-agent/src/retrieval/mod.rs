//! Finds the tables, stored values and notes that a question is about.
//!
//! Words (BM25) always serve. Vectors join in once they are there, and a search never fails for
//! want of them.

mod bm25;
mod fusion;
mod held;
pub mod job;
mod joins;
mod meaning;
mod notes;
mod ranking;
mod search;
mod selection;
mod survey;
mod tables;
mod terms;
mod vector;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use querent_sql::catalog::{Catalog, ColumnId};
use querent_sql::words;
use serde::Serialize;
use tokio::sync::Mutex;
use utoipa::ToSchema;

pub use search::{FoundNote, FoundTable, FoundValue, Search, SearchReport, SearchTimings};
pub use survey::Survey;

use crate::sources::Registration;
use crate::view::View;
use crate::{Embeddings, Error, Event, Note, NoteKind, TablePatterns};
use held::Held;
use meaning::Supply;
use notes::NoteIndex;
use ranking::Ranking;
use tables::TableIndex;

const MOST_NOTE_INDEXES: usize = 8;

#[derive(Clone, Copy)]
pub(crate) struct Query<'a> {
    pub text: &'a str,
    pub catalog: &'a Arc<Catalog>,
    pub notes: &'a [Note],
    /// The most tables to find. With 0, no values are found either.
    pub tables: usize,
    /// How long it may spend on missing vectors first. With zero it never downloads the model.
    pub wait: Duration,
    /// Whether it may write to the store.
    pub keeps: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Found {
    /// Best first, each after the tables that join it to those before. None may match.
    pub tables: Vec<TableHit>,
    /// Those in `tables`.
    pub values: Vec<ValueHit>,
    /// Only those that bear on the question, best first.
    pub notes: Vec<NoteHit>,
    pub mode: Mode,
    /// The time that went on indexes, vectors and loading the model, before the search itself.
    pub indexing: Duration,
}

#[derive(Clone, Debug)]
pub(crate) struct TableHit {
    pub table: usize,
    /// The best match has 1, and the tables of a term that the question names have more.
    pub score: f32,
    /// Those that matched, best first.
    pub columns: Vec<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct ValueHit {
    pub column: ColumnId,
    pub value: String,
    /// As the question has it.
    pub words: String,
}

#[derive(Clone, Debug)]
pub(crate) struct NoteHit {
    /// Its place in the query's notes.
    pub note: usize,
    pub score: f32,
    /// The question has the term's name, or a synonym.
    pub is_named: bool,
    /// The weighted share of the question's words that the note has.
    pub overlap: f32,
    pub similarity: Option<f32>,
}

/// Public JSON: add, never rename.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Hybrid,
    #[default]
    Words,
}

/// What an open database keeps between searches, for each set of tables.
#[derive(Default)]
pub(crate) struct Indexes(Mutex<HashMap<TablePatterns, Arc<Kept>>>);

#[derive(Default)]
struct Kept {
    tables: Mutex<Option<Arc<TableIndex>>>,
    /// The latest first. People differ in their memories and lessons.
    notes: Mutex<Vec<Arc<NoteIndex>>>,
    vectors: Mutex<Held>,
}

pub(crate) async fn find(
    view: &View<'_>,
    embeddings: &Embeddings,
    query: Query<'_>,
) -> Result<Found, Error> {
    if query.tables == 0 && query.notes.is_empty() {
        return Ok(Found::default());
    }
    let (started, model) = (Instant::now(), embeddings.identity());
    let patterns = view.caller.tables.clone();
    let kept = Arc::clone(view.database.indexes.0.lock().await.entry(patterns).or_default());
    let tables = match query.tables {
        0 => None,
        _ => Some(kept.tables(view, query.catalog, model.is_some()).await?),
    };
    let notes = if query.notes.is_empty() { None } else { Some(kept.notes(query.notes).await) };

    let (mut indexing, mut meaning) = (started.elapsed(), None);
    if let Some(model) = &model {
        let of_notes = notes.iter().map(|it| &it.texts);
        let texts = of_notes.chain(tables.iter().map(|it| &it.texts().texts)).collect();
        let supply = Supply { view, embeddings, query, model, texts, held: &kept.vectors };
        let prepared = supply.prepare().await?;
        indexing = started.elapsed();
        meaning = supply.meaning(prepared).await?;
    }

    let mode =
        if meaning.as_ref().is_some_and(|it| it.is_whole()) { Mode::Hybrid } else { Mode::Words };
    let mut found = Found { mode, indexing, ..Found::default() };
    let mut terms = terms::of_question(query.text);
    found.notes = notes.map(|it| it.find(query.text, &terms, meaning.as_ref())).unwrap_or_default();
    if let Some(index) = &tables {
        let named = found.notes.iter().filter(|it| it.is_named).map(|it| &query.notes[it.note]);
        let mut required = Vec::new();
        for note in named.filter(|it| it.kind == NoteKind::Term) {
            let own = index.tables_in(note.sql.as_deref().unwrap_or_default());
            // With no table in its SQL, its columns or its definition must lead to one.
            if own.is_empty() {
                terms::extend(&mut terms, note.sql.as_deref().unwrap_or(&note.text));
            }
            required.extend(own);
        }
        required.sort_unstable();
        required.dedup();
        let ranking = Ranking::new(index, query.text, &terms, meaning.as_ref());
        found.tables = ranking.tables(&required, query.tables);
        found.values = ranking.values(query.text, &found.tables);
    }
    Ok(found)
}

impl Registration {
    /// Drops what the index holds of these notes: their vectors, or the texts that wait for one.
    pub async fn unindex(&self, notes: &[Note]) -> Result<(), Error> {
        let keys: Vec<String> = NoteIndex::of(notes).keys().map(|it| it.stored()).collect();
        Ok(self.store.drop_vectors(&self.record, &keys).await?)
    }
}

impl Kept {
    async fn tables(
        &self,
        view: &View<'_>,
        catalog: &Arc<Catalog>,
        needs_texts: bool,
    ) -> Result<Arc<TableIndex>, Error> {
        let mut kept = self.tables.lock().await;
        if let Some(index) = kept.as_ref().filter(|it| Arc::ptr_eq(&it.catalog, catalog)) {
            return Ok(Arc::clone(index));
        }
        let catalog = Arc::clone(catalog);
        let building = tokio::task::spawn_blocking(move || {
            let index = TableIndex::of(catalog);
            let lacks_columns = needs_texts && index.texts().columns.is_empty();
            (index, lacks_columns)
        });
        let (index, lacks_columns) = match view.cancel.run_until_cancelled(building).await {
            Some(Ok(built)) => built,
            Some(Err(error)) if error.is_panic() => std::panic::resume_unwind(error.into_panic()),
            _ => return Err(Error::Cancelled),
        };
        if lacks_columns && kept.is_none() {
            view.events.send(Event::Notice(format!(
                "There are over {} columns, so they get no vectors of their own. --include-tables narrows them.",
                words::grouped(tables::MOST_EMBEDDED_COLUMNS as u64)
            )));
        }
        Ok(Arc::clone(kept.insert(Arc::new(index))))
    }

    async fn notes(&self, notes: &[Note]) -> Arc<NoteIndex> {
        let mut kept = self.notes.lock().await;
        let index = match kept.iter().position(|it| it.notes == notes) {
            Some(place) => kept.remove(place),
            None => Arc::new(NoteIndex::of(notes)),
        };
        kept.insert(0, Arc::clone(&index));
        kept.truncate(MOST_NOTE_INDEXES);
        index
    }
}
