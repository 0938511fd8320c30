//! The schema as the model sees it: one CREATE TABLE a line, with keys and telling values.

use querent_sql::catalog::{Catalog, ColumnId, Kind};
use querent_sql::{Dialect, words};

use super::Detail;

/// A column with no more values than this, each of them short, has them all listed.
const ENUMERATION_VALUES: usize = 6;
const VALUE_CHARACTERS: usize = 24;
/// An enum type may have this many labels and still be listed.
const MOST_CHOICES: usize = 20;
const COMMENT_CHARACTERS: usize = 200;

pub(super) fn describe(catalog: &Catalog, detail: Detail) -> String {
    (0..catalog.tables.len())
        .map(|table| create_table(catalog, table, detail))
        .collect::<Vec<_>>()
        .join("\n")
}

fn create_table(catalog: &Catalog, place: usize, detail: Detail) -> String {
    let (table, dialect) = (&catalog.tables[place], catalog.dialect);
    let names = |table: usize, columns: &mut dyn Iterator<Item = usize>| {
        columns
            .map(|column| dialect.spell(&catalog.column(ColumnId { table, column }).name))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let references = || catalog.relationships.iter().filter(|it| it.child == place);
    let target = |it: &querent_sql::catalog::Relationship| {
        format!(
            "REFERENCES {}({})",
            catalog.tables[it.parent].spelled(dialect),
            names(it.parent, &mut it.columns.iter().map(|pair| pair.1))
        )
    };

    let mut parts = Vec::new();
    for id in catalog.columns_of(place) {
        let mut words = vec![dialect.spell(&catalog.column(id).name)];
        words.extend(type_name(catalog, id).filter(|_| detail == Detail::Full));
        words.extend((table.primary_key == [id.column]).then(|| "PRIMARY KEY".to_owned()));
        words.extend(
            references()
                .filter(|it| it.columns.len() == 1 && it.columns[0].0 == id.column)
                .take(1)
                .map(target),
        );
        let remarks = catalog.column(id).comment.as_deref().map(on_one_line).into_iter();
        let remarks: Vec<String> = remarks.chain(values(catalog, id)).collect();
        if detail == Detail::Full && !remarks.is_empty() {
            words.push(comment(&remarks.join("; ")));
        }
        parts.push(words.join(" "));
    }
    // Not for a table that only links two others, whose key says nothing new.
    let is_reference = |column: &usize| {
        catalog.parents_of(ColumnId { table: place, column: *column }).next().is_some()
    };
    if table.primary_key.len() > 1 && !table.primary_key.iter().all(is_reference) {
        parts.push(format!(
            "PRIMARY KEY ({})",
            names(place, &mut table.primary_key.iter().copied())
        ));
    }
    for reference in references().filter(|it| it.columns.len() > 1) {
        parts.push(format!(
            "FOREIGN KEY ({}) {}",
            names(place, &mut reference.columns.iter().map(|pair| pair.0)),
            target(reference)
        ));
    }
    let described = table.comment.as_deref().filter(|_| detail == Detail::Full);
    let described =
        described.map(|it| format!(" {}", comment(&on_one_line(it)))).unwrap_or_default();
    format!(
        "CREATE {} {}{described} ({});",
        if table.is_view { "VIEW" } else { "TABLE" },
        table.spelled(dialect),
        parts.join(", ")
    )
}

fn comment(text: &str) -> String {
    format!("/* {} */", text.replace("*/", "* /"))
}

fn on_one_line(text: &str) -> String {
    words::shortened(text.trim(), COMMENT_CHARACTERS).replace(char::is_control, " ")
}

/// Without lengths, which cost tokens and say nothing about a query.
fn type_name(catalog: &Catalog, id: ColumnId) -> Option<String> {
    let column = catalog.column(id);
    let name = match column.kind {
        Kind::Integer => "INT",
        Kind::Text if !column.choices.is_empty() => "ENUM",
        Kind::Text => "TEXT",
        Kind::Timestamp if column.declared_type.ends_with(" with time zone") => "TIMESTAMPTZ",
        Kind::Timestamp if catalog.dialect == Dialect::Postgres => "TIMESTAMP",
        // An array, a struct or a map, whose parts a query must know.
        Kind::Unknown if catalog.dialect != Dialect::Sqlite => {
            return Some(on_one_line(&column.declared_type));
        }
        _ => column.declared_type.split('(').next()?.trim(),
    };
    (!name.is_empty()).then(|| name.to_uppercase())
}

/// In the order of the alphabet, so that the prompt stays the same while rows come and go.
fn values(catalog: &Catalog, id: ColumnId) -> Option<String> {
    let column = catalog.column(id);
    if (1..=MOST_CHOICES).contains(&column.choices.len()) {
        return Some(
            column.choices.iter().map(|it| literal(catalog, it)).collect::<Vec<_>>().join(", "),
        );
    }
    let profile = catalog.profile(id)?;
    if let Some(format) = profile.date_format {
        let is_text = catalog.dialect == Dialect::Sqlite || column.kind == Kind::Text;
        return is_text.then(|| format!("'{}'", format.pattern()));
    }
    let is_short = profile.values.iter().all(|it| it.text.chars().count() <= VALUE_CHARACTERS);
    let is_enumeration = (1..=ENUMERATION_VALUES).contains(&profile.values.len())
        && profile.has_all_values
        && !profile.unique;
    if !is_enumeration || !is_short || profile.numbers_as_text || catalog.is_identifier(id) {
        return None;
    }
    let listed =
        profile.values.iter().map(|it| literal(catalog, &it.text)).collect::<Vec<_>>().join(", ");
    // Not whether it is whole now, which on a busy server changes from one question to the next.
    let table = catalog.tables[id.table].profile.as_ref()?;
    Some(if table.table_rows == Some(table.rows) { listed } else { format!("such as {listed}") })
}

/// On one line, so that a stored value cannot pose as a line of the prompt.
pub(super) fn literal(catalog: &Catalog, value: &str) -> String {
    catalog.dialect.text_literal(&words::shortened(value, 120).replace(char::is_control, " "))
}

pub(super) fn qualified(catalog: &Catalog, id: ColumnId) -> String {
    format!(
        "{}.{}",
        catalog.tables[id.table].spelled(catalog.dialect),
        catalog.dialect.spell(&catalog.column(id).name)
    )
}
