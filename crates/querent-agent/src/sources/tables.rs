//! A source's tables with their keys, relationships and sample values, for browsing.

use std::ops::Range;

use querent_sql::catalog::{Catalog, Kind, Relationship, Table};
use querent_sql::words;
use serde::Serialize;
use tokio_util::sync::CancellationToken;
use utoipa::ToSchema;

use crate::{Caller, Database, Error, Events, Querent};

const SAMPLES: usize = 5;
const SAMPLE_CHARACTERS: usize = 100;

/// Public JSON, as are its parts: add, never rename.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct TablePage {
    pub tables: Vec<TableDetail>,
    /// On all pages.
    pub total: usize,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct TableDetail {
    pub name: String,
    /// Its name as a query must write it.
    pub sql_name: String,
    pub is_view: bool,
    /// From the knowledge, or else the database's comment.
    pub description: Option<String>,
    pub synonyms: Vec<String>,
    /// As last counted, or else as the engine estimates.
    pub rows: Option<u64>,
    pub columns: Vec<ColumnDetail>,
    pub primary_key: Vec<String>,
    pub unique_keys: Vec<Vec<String>>,
    /// The tables that it refers to.
    pub references: Vec<TableReference>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ColumnDetail {
    pub name: String,
    pub sql_name: String,
    #[serde(rename = "type")]
    pub declared_type: String,
    pub kind: Kind,
    pub is_nullable: bool,
    pub description: Option<String>,
    pub synonyms: Vec<String>,
    /// Up to five of its commonest text values, each cut at 100 characters.
    pub samples: Vec<String>,
    /// The least and the greatest date or number among the rows that were read.
    pub range: Option<Vec<String>>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct TableReference {
    pub columns: Vec<String>,
    pub table: String,
    pub table_columns: Vec<String>,
    /// False when it was inferred from names and values.
    pub is_declared: bool,
}

impl Querent {
    /// Those of the caller's tables whose places are within `places`.
    pub async fn tables(
        &self,
        caller: &Caller,
        database: &Database,
        places: Range<usize>,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<TablePage, Error> {
        let catalog = database.view(caller, self.settings(), events, cancel).catalog("").await?;
        let total = catalog.tables.len();
        let tables = places.take_while(|it| *it < total).map(|it| table(&catalog, it));
        Ok(TablePage { tables: tables.collect(), total })
    }
}

fn table(catalog: &Catalog, place: usize) -> TableDetail {
    let table = &catalog.tables[place];
    let names = |key: &Vec<usize>| key.iter().map(|it| table.columns[*it].name.clone()).collect();
    let own = catalog.relationships.iter().filter(|it| it.child == place);
    TableDetail {
        name: table.full_name(),
        sql_name: table.spelled(catalog.dialect),
        is_view: table.is_view,
        description: table.comment.clone(),
        synonyms: table.synonyms.clone(),
        rows: table.profile.as_ref().and_then(|it| it.table_rows).or(table.estimated_rows),
        columns: (0..table.columns.len()).map(|it| column(catalog, table, it)).collect(),
        primary_key: names(&table.primary_key),
        unique_keys: table.unique_keys.iter().map(names).collect(),
        references: own.map(|it| reference(catalog, it)).collect(),
    }
}

fn column(catalog: &Catalog, table: &Table, place: usize) -> ColumnDetail {
    let (column, profile) = (&table.columns[place], table.column_profile(place));
    let commonest = profile.into_iter().flat_map(|it| it.commonest(SAMPLES));
    let range = profile.and_then(|profile| {
        let dates = profile.date_range.map(|it| vec![it.0.to_string(), it.1.to_string()]);
        let is_number = profile.stored_kind.is_number() || profile.numbers_as_text;
        let numbers = profile.number_range.filter(|_| is_number);
        dates.or(numbers.map(|it| vec![it.0.to_string(), it.1.to_string()]))
    });
    ColumnDetail {
        name: column.name.clone(),
        sql_name: catalog.dialect.spell(&column.name),
        declared_type: column.declared_type.clone(),
        kind: column.kind,
        is_nullable: column.nullable,
        description: column.comment.clone(),
        synonyms: column.synonyms.clone(),
        samples: commonest.map(|it| words::shortened(&it.text, SAMPLE_CHARACTERS)).collect(),
        range,
    }
}

fn reference(catalog: &Catalog, relationship: &Relationship) -> TableReference {
    let name = |id| catalog.column(id).name.clone();
    let (columns, table_columns) = relationship.pairs().map(|it| (name(it.0), name(it.1))).unzip();
    let table = catalog.tables[relationship.parent].full_name();
    TableReference { columns, table, table_columns, is_declared: relationship.declared }
}
