//! What someone else needs to write a query: the tables that some words lead to, in full.

use std::time::Duration;

use querent_sql::catalog::{Catalog, ColumnId, Relationship};
use querent_sql::words;
use serde::Serialize;
use tokio_util::sync::CancellationToken;
use utoipa::ToSchema;

use super::{Found, FoundValue, Query, ValueHit};
use crate::{Caller, Database, Error, Events, Note, NoteKind, Querent, facade};

/// An overview of a schema with more tables than this only names them.
const OVERVIEW_TABLES: usize = 30;
const MOST_COLUMNS: usize = 100;
/// A column with more values than this shows only `EXAMPLES` of them.
const LISTED_VALUES: usize = 12;
const EXAMPLES: usize = 3;
const VALUE_CHARACTERS: usize = 60;
const DESCRIPTION_CHARACTERS: usize = 200;

/// Names are spelled as a query must write them. Public JSON, as are its parts: add, never rename.
#[derive(Clone, Debug, Default, Serialize, ToSchema)]
pub struct Survey {
    pub dialect: Option<&'static str>,
    /// Best first.
    pub tables: Vec<SurveyedTable>,
    /// How many the source has.
    pub table_count: usize,
    /// All of them: in an overview, or when none matched.
    pub table_names: Vec<String>,
    /// Stored values that the words mention.
    pub values: Vec<FoundValue>,
    /// What bears on the words, then the rules and facts that always hold.
    pub knowledge: Vec<Note>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct SurveyedTable {
    pub name: String,
    pub is_view: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// When it was last counted or estimated.
    pub row_count: Option<u64>,
    pub columns: Vec<SurveyedColumn>,
    /// How many of a wide table are not listed. Those that the words match come first.
    pub more_columns: usize,
    pub primary_key: Vec<String>,
    pub foreign_keys: Vec<SurveyedKey>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct SurveyedColumn {
    pub name: String,
    #[serde(rename = "type")]
    pub declared_type: String,
    pub nullable: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// How its text spells a date.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub date_format: Option<String>,
    /// Every value that it holds.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<String>,
    /// Its commonest values, where there are or may be others.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub examples: Vec<String>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct SurveyedKey {
    pub columns: Vec<String>,
    pub table: String,
    pub references: Vec<String>,
    /// False when it was inferred from names and values.
    pub declared: bool,
}

impl Querent {
    /// With no words, an overview. It downloads no model, and leaves no job that would.
    pub async fn survey(
        &self,
        caller: &Caller,
        database: &Database,
        words: Option<&str>,
        limit: usize,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<Survey, Error> {
        words.map(facade::validate).transpose()?;
        let view = database.view(caller, self.settings(), events, cancel);
        let known = view.known(words.unwrap_or_default()).await?;
        let (catalog, notes) = (&known.catalog, known.knowledge.notes());
        let table_count = catalog.tables.len();
        let found = match words.map(str::trim) {
            Some(text) => {
                let (wait, keeps) = (Duration::ZERO, !self.embeddings().needs_download());
                let query = Query { text, catalog, notes, tables: limit, wait, keeps };
                super::find(&view, self.embeddings(), query).await?
            }
            None => Found::default(),
        };

        let tables = match words {
            None if table_count <= OVERVIEW_TABLES => {
                (0..table_count).map(|it| table(catalog, it, &[])).collect()
            }
            _ => found.tables.iter().map(|it| table(catalog, it.table, &it.columns)).collect(),
        };
        let named = catalog.tables.iter().filter(|_| found.tables.is_empty());
        let value = |ValueHit { column, value, words }| FoundValue {
            table: catalog.tables[column.table].spelled(catalog.dialect),
            column: spelled(catalog, column),
            value,
            words,
        };

        // A description is shown with what it describes.
        let hits = found.notes.iter().map(|it| &notes[it.note]);
        let mut knowledge =
            Vec::from_iter(hits.filter(|it| it.kind != NoteKind::Description).take(limit).cloned());
        let always_holds = |note: &&Note| {
            matches!(note.kind, NoteKind::Rule | NoteKind::Fact)
                || (words.is_none() && note.kind == NoteKind::Term)
        };
        let standing = notes.iter().filter(always_holds).filter(|it| !knowledge.contains(it));
        let standing = Vec::from_iter(standing.cloned());
        knowledge.extend(standing);
        knowledge.extend(self.remembered(&view, &known.knowledge).await?);
        Ok(Survey {
            dialect: Some(catalog.dialect.name()),
            tables,
            table_count,
            table_names: named.map(|it| it.spelled(catalog.dialect)).collect(),
            values: found.values.into_iter().map(value).collect(),
            knowledge,
        })
    }
}

fn table(catalog: &Catalog, place: usize, matched: &[usize]) -> SurveyedTable {
    let (table, id) = (&catalog.tables[place], |column| ColumnId { table: place, column });
    let mut shown = Vec::from_iter(0..table.columns.len());
    if shown.len() > MOST_COLUMNS {
        let rank = |column: usize| matched.iter().position(|it| *it == column);
        shown.sort_by_cached_key(|it| {
            (rank(*it).unwrap_or(usize::MAX), !catalog.is_identifier(id(*it)))
        });
        shown.truncate(MOST_COLUMNS);
    }
    let key = |it: &Relationship| SurveyedKey {
        columns: it.pairs().map(|pair| spelled(catalog, pair.0)).collect(),
        table: catalog.tables[it.parent].spelled(catalog.dialect),
        references: it.pairs().map(|pair| spelled(catalog, pair.1)).collect(),
        declared: it.declared,
    };
    let keys = catalog.relationships.iter().filter(|it| it.child == place);
    SurveyedTable {
        name: table.spelled(catalog.dialect),
        is_view: table.is_view,
        description: table.comment.as_deref().map(description),
        row_count: table.profile.as_ref().and_then(|it| it.table_rows).or(table.estimated_rows),
        more_columns: table.columns.len() - shown.len(),
        columns: shown.into_iter().map(|it| column(catalog, id(it))).collect(),
        primary_key: table.primary_key.iter().map(|it| spelled(catalog, id(*it))).collect(),
        foreign_keys: keys.map(key).collect(),
    }
}

fn column(catalog: &Catalog, id: ColumnId) -> SurveyedColumn {
    let (column, profile) = (catalog.column(id), catalog.profile(id));
    let (mut stored, is_whole) = match profile {
        _ if !column.choices.is_empty() => (Vec::from_iter(&column.choices), true),
        Some(profile) => (
            Vec::from_iter(profile.commonest(LISTED_VALUES + 1).into_iter().map(|it| &it.text)),
            profile.has_all_values && catalog.tables[id.table].is_fully_profiled(),
        ),
        None => (Vec::new(), false),
    };
    let date_format = profile.and_then(|it| it.date_format).map(|it| it.pattern());
    let is_short = stored.iter().all(|it| it.chars().count() <= VALUE_CHARACTERS);
    let is_listed = is_whole && is_short && stored.len() <= LISTED_VALUES && date_format.is_none();
    stored.truncate(if is_listed { LISTED_VALUES } else { EXAMPLES });
    let stored = stored.into_iter().map(|it| words::shortened(it, VALUE_CHARACTERS)).collect();
    let (values, examples) = if is_listed { (stored, Vec::new()) } else { (Vec::new(), stored) };
    SurveyedColumn {
        name: spelled(catalog, id),
        declared_type: description(&column.declared_type),
        nullable: column.nullable,
        description: column.comment.as_deref().map(description),
        date_format,
        values,
        examples,
    }
}

fn spelled(catalog: &Catalog, id: ColumnId) -> String {
    catalog.dialect.spell(&catalog.column(id).name)
}

fn description(text: &str) -> String {
    words::shortened(text.trim(), DESCRIPTION_CHARACTERS)
}
