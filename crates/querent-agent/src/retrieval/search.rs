//! Retrieval on its own, for a person or a program to look at.

use std::time::{Duration, Instant};

use serde::Serialize;
use tokio_util::sync::CancellationToken;
use utoipa::ToSchema;

use super::{Found, Mode, Query, TableHit, ValueHit};
use crate::answer::milliseconds;
use crate::{Caller, Database, Error, Events, Note, Querent, facade};

#[derive(Clone, Copy, Debug)]
pub struct Search<'a> {
    pub words: &'a str,
    /// The most tables, and the most notes.
    pub limit: usize,
    /// How long it may spend on missing vectors first. With zero it never downloads the model.
    pub wait: Duration,
}

/// Public JSON, as are its parts: add, never rename.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct SearchReport {
    pub tables: Vec<FoundTable>,
    pub values: Vec<FoundValue>,
    pub knowledge: Vec<FoundNote>,
    pub mode: Mode,
    pub timings_ms: SearchTimings,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct FoundTable {
    pub name: String,
    pub score: f64,
    /// Those that matched, best first.
    pub columns: Vec<String>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct FoundValue {
    pub table: String,
    pub column: String,
    pub value: String,
    /// As the search has it.
    pub words: String,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct FoundNote {
    #[serde(flatten)]
    pub note: Note,
    pub score: f64,
    /// The weighted share of the search's words that it has.
    pub overlap: f64,
    /// The cosine, where both have vectors.
    pub similarity: Option<f64>,
}

#[derive(Clone, Copy, Debug, Serialize, ToSchema)]
pub struct SearchTimings {
    #[serde(serialize_with = "milliseconds")]
    #[schema(value_type = f64)]
    pub total: Duration,
    /// Reading the schema and the knowledge, and profiling.
    #[serde(serialize_with = "milliseconds")]
    #[schema(value_type = f64)]
    pub catalog: Duration,
    /// Building the index, reading and making vectors, and loading the model.
    #[serde(serialize_with = "milliseconds")]
    #[schema(value_type = f64)]
    pub index: Duration,
    /// Embedding the words, looking up values, and ranking.
    #[serde(serialize_with = "milliseconds")]
    #[schema(value_type = f64)]
    pub search: Duration,
}

impl Search<'_> {
    /// Lets a front end refuse a search before it opens anything.
    pub fn validate(&self) -> Result<(), Error> {
        facade::validate(self.words)
    }
}

impl Querent {
    pub async fn search(
        &self,
        caller: &Caller,
        database: &Database,
        search: Search<'_>,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<SearchReport, Error> {
        search.validate()?;
        let (started, Search { words, limit, wait }) = (Instant::now(), search);
        let view = database.view(caller, self.settings(), events, cancel);
        let known = view.known(words).await?;
        let (catalog, notes) = (&known.catalog, known.knowledge.notes());
        let reading = started.elapsed();
        let query = Query { text: words.trim(), catalog, notes, tables: limit, wait, keeps: true };
        let Found { tables, values, notes: hits, mode, indexing } =
            super::find(&view, self.embeddings(), query).await?;

        let table = |TableHit { table, score, columns }| {
            let table = &catalog.tables[table];
            let columns = columns.iter().map(|it| table.columns[*it].name.clone()).collect();
            FoundTable { name: table.full_name(), score: rounded(score), columns }
        };
        let value = |ValueHit { column, value, words }| FoundValue {
            table: catalog.tables[column.table].full_name(),
            column: catalog.column(column).name.clone(),
            value,
            words,
        };
        let knowledge = hits.iter().take(limit).map(|it| FoundNote {
            note: notes[it.note].clone(),
            score: rounded(it.score),
            overlap: rounded(it.overlap),
            similarity: it.similarity.map(rounded),
        });
        let total = started.elapsed();
        Ok(SearchReport {
            tables: tables.into_iter().map(table).collect(),
            values: values.into_iter().map(value).collect(),
            knowledge: knowledge.collect(),
            mode,
            timings_ms: SearchTimings {
                total,
                catalog: reading,
                index: indexing,
                search: total.saturating_sub(reading + indexing),
            },
        })
    }
}

fn rounded(score: f32) -> f64 {
    (f64::from(score) * 1e4).round() / 1e4
}
