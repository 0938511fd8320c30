//! What is worked out once for a catalog, so that each search of it is quick.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use querent_sql::catalog::{Catalog, Table};
use querent_sql::guard::{LexemeKind, lexemes};
use querent_sql::question::ValueIndex;
use querent_sql::{Dialect, words};

use super::bm25::{Bm25, Document};
use super::joins::Joins;
use super::vector::{Key, Texts, Topic};

/// Their vectors take some 90 MB.
pub(super) const MOST_EMBEDDED_COLUMNS: usize = 200_000;

pub(super) struct TableIndex {
    pub catalog: Arc<Catalog>,
    pub words: Bm25,
    pub joins: Joins,
    pub values: ValueIndex,
    /// By their names in lower case.
    places: HashMap<String, Vec<usize>>,
    texts: OnceLock<TableTexts>,
}

/// Names and descriptions. No stored value is ever among them.
pub(super) struct TableTexts {
    pub texts: Texts,
    pub tables: Vec<Key>,
    /// For each table. Empty when there are too many.
    pub columns: Vec<Vec<Key>>,
}

impl TableIndex {
    pub fn of(catalog: Arc<Catalog>) -> Self {
        let documents: Vec<Document<'_>> = catalog.tables.iter().map(document).collect();
        let mut places: HashMap<String, Vec<usize>> = HashMap::new();
        for (place, table) in catalog.tables.iter().enumerate() {
            places.entry(table.name.to_lowercase()).or_default().push(place);
        }
        let (words, joins) = (Bm25::of(&documents), Joins::of(&catalog));
        let values = ValueIndex::of(&catalog);
        Self { catalog, words, joins, values, places, texts: OnceLock::new() }
    }

    pub fn texts(&self) -> &TableTexts {
        self.texts.get_or_init(|| TableTexts::of(&self.catalog))
    }

    /// The tables that some SQL reads. It may be a mere expression, so it is not parsed.
    pub fn tables_in(&self, sql: &str) -> Vec<usize> {
        let paths = paths_in(sql, self.catalog.dialect);
        let mut tables = Vec::new();
        for (at, path) in paths.iter().enumerate() {
            let is_table = at > 0 && matches!(paths[at - 1].concat().as_str(), "from" | "join");
            let path = if is_table { &path[..] } else { &path[..path.len() - 1] };
            let [qualifiers @ .., name] = path else { continue };
            let is_meant = |place: &&usize| {
                let table = &self.catalog.tables[**place];
                match (qualifiers.last(), &table.schema) {
                    (Some(given), Some(schema)) => *given == schema.to_lowercase(),
                    _ => !table.needs_schema,
                }
            };
            let namesakes = self.places.get(name).map_or(&[][..], Vec::as_slice);
            tables.extend(namesakes.iter().find(is_meant).or(namesakes.first()));
        }
        tables
    }
}

fn document(table: &Table) -> Document<'_> {
    let mut document = Document::default();
    document.name.extend(table.path().chain(table.synonyms.iter().map(String::as_str)));
    document.remarks.extend(table.comment.as_deref());
    for column in &table.columns {
        document
            .body
            .extend([&column.name].into_iter().chain(&column.synonyms).map(String::as_str));
        document.remarks.extend(column.comment.as_deref());
    }
    document
}

impl TableTexts {
    fn of(catalog: &Catalog) -> Self {
        let (mut texts, mut tables, mut columns) = (Texts::default(), Vec::new(), Vec::new());
        let has_few_columns = catalog.all_columns().count() <= MOST_EMBEDDED_COLUMNS;
        for table in &catalog.tables {
            let name = words::spoken(&table.full_name());
            let names: Vec<String> =
                table.columns.iter().map(|it| words::spoken(&it.name)).collect();
            let heading = described(&name, &table.synonyms, table.comment.as_deref());
            tables.push(texts.add(Topic::Table, &format!("{heading}: {}", names.join(", "))));
            let keys = table.columns.iter().zip(&names).map(|(column, own)| {
                let both = format!("{name} {own}");
                let text = described(&both, &column.synonyms, column.comment.as_deref());
                texts.add(Topic::Column, &text)
            });
            columns.extend(has_few_columns.then(|| keys.collect()));
        }
        Self { texts, tables, columns }
    }
}

fn described(name: &str, synonyms: &[String], comment: Option<&str>) -> String {
    let mut text = name.to_owned();
    if !synonyms.is_empty() {
        text += &format!(" ({})", synonyms.join(", "));
    }
    text.extend(comment.into_iter().flat_map(|it| [": ", it]));
    text
}

/// The dotted names outside strings and comments, in lower case and without their quotes.
fn paths_in(sql: &str, dialect: Dialect) -> Vec<Vec<String>> {
    let (mut paths, mut follows_dot): (Vec<Vec<String>>, bool) = (Vec::new(), false);
    for lexeme in lexemes(dialect, sql) {
        // A MySQL name may start with digits.
        if matches!(lexeme.kind, LexemeKind::Word | LexemeKind::QuotedName | LexemeKind::Number) {
            let name = lexeme.unquoted().to_lowercase();
            match paths.last_mut().filter(|_| follows_dot) {
                Some(path) => path.push(name),
                None => paths.push(vec![name]),
            }
        }
        follows_dot = lexeme.text == ".";
    }
    paths
}
