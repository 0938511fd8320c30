//! What a table's columns are good for in a question, and the words for them.

use querent_sql::catalog::{Catalog, ColumnId, Kind};
use querent_sql::question::Question;
use querent_sql::words;

const MOST_CATEGORIES: u64 = 60;

/// The numbers that are worth adding up or ranking by.
pub(super) fn measures(catalog: &Catalog, table: usize) -> impl Iterator<Item = ColumnId> {
    const LABELS: [&str; 12] = [
        "year", "month", "day", "code", "phone", "number", "no", "zip", "latitude", "longitude",
        "version", "extension",
    ];
    let is_flag =
        |id| catalog.profile(id).and_then(|it| it.number_range).is_some_and(|it| it == (0.0, 1.0));
    catalog.columns_of(table).filter(move |id| {
        let column = catalog.column(*id);
        column.kind.is_number()
            && !words::split(&column.name).last().is_some_and(|it| LABELS.contains(&it.as_str()))
            && !is_flag(*id)
            && !catalog.holds_dates(*id)
            && !catalog.is_identifier(*id)
    })
}

/// The text that sorts rows into a few groups.
pub(super) fn categories(catalog: &Catalog, table: usize) -> impl Iterator<Item = ColumnId> {
    catalog.columns_of(table).filter(move |id| {
        let repeats = catalog
            .profile(*id)
            .is_some_and(|it| !it.unique && (2..=MOST_CATEGORIES).contains(&it.distinct));
        repeats
            && catalog.column(*id).kind == Kind::Text
            && !["name", "address"].iter().any(|it| said(catalog, *id).ends_with(it))
            && !catalog.holds_dates(*id)
            && !catalog.is_identifier(*id)
    })
}

/// The other tables that have rows, which refer to this one's.
pub(super) fn children(catalog: &Catalog, table: usize) -> Vec<usize> {
    let inbound = catalog.relationships.iter().filter(|it| it.parent == table && it.child != table);
    let has_rows = |it: &usize| catalog.tables[*it].profile.as_ref().is_none_or(|it| it.rows > 0);
    let mut children: Vec<usize> = inbound.map(|it| it.child).filter(has_rows).collect();
    children.sort_unstable();
    children.dedup();
    children
}

pub(super) fn names_table(question: &Question, catalog: &Catalog, table: usize) -> bool {
    let table = &catalog.tables[table];
    table.synonyms.iter().chain([&table.name]).any(|it| question.names(it))
}

pub(super) fn names_column(question: &Question, catalog: &Catalog, id: ColumnId) -> bool {
    let column = catalog.column(id);
    column.synonyms.iter().chain([&column.name]).any(|it| question.names(it))
}

pub(super) fn said(catalog: &Catalog, id: ColumnId) -> String {
    words::spoken(&catalog.column(id).name)
}

/// "invoice total", but not "invoice invoice date".
pub(super) fn said_in_full(catalog: &Catalog, id: ColumnId) -> String {
    let (noun, name) = (catalog.tables[id.table].noun(), said(catalog, id));
    if name.starts_with(&noun) { name } else { format!("{noun} {name}") }
}

pub(super) fn many(catalog: &Catalog, table: usize) -> String {
    words::plural(&catalog.tables[table].noun())
}
