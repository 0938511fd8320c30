//! The schema as the model sees it: one CREATE TABLE a line, with keys and telling values.

use querent_sql::catalog::{Catalog, ColumnId, Kind};
use querent_sql::{Dialect, words};

/// A column with no more values than this, each of them short, has them all listed.
const ENUMERATION_VALUES: usize = 6;
const VALUE_CHARACTERS: usize = 24;
/// An enum type may have this many labels and still be listed.
const MOST_CHOICES: usize = 20;
const COMMENT_CHARACTERS: usize = 200;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Style {
    /// Descriptions and synonyms.
    pub comments: bool,
    pub values: bool,
}

/// A table, with all of its columns or with these.
#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub table: usize,
    pub columns: Option<Vec<usize>>,
}

impl Part {
    pub fn all(table: usize) -> Self {
        Self { table, columns: None }
    }

    fn has(&self, column: usize) -> bool {
        self.columns.as_ref().is_none_or(|it| it.contains(&column))
    }
}

pub(crate) fn describe_all(catalog: &Catalog, style: Style) -> String {
    let line = |table| create_table(catalog, &Part::all(table), style, None);
    Vec::from_iter((0..catalog.tables.len()).map(line)).join("\n")
}

pub(crate) fn describe(catalog: &Catalog, parts: &[Part], style: Style) -> String {
    Vec::from_iter(parts.iter().map(|it| create_table(catalog, it, style, Some(parts)))).join("\n")
}

/// With `among`, references to other tables than those are left out.
pub(crate) fn create_table(
    catalog: &Catalog,
    part: &Part,
    style: Style,
    among: Option<&[Part]>,
) -> String {
    let place = part.table;
    let (table, dialect) = (&catalog.tables[place], catalog.dialect);
    let names = |table: usize, columns: &mut dyn Iterator<Item = usize>| {
        columns
            .map(|column| dialect.spell(&catalog.column(ColumnId { table, column }).name))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let is_shown = |table: usize| among.is_none_or(|all| all.iter().any(|it| it.table == table));
    let references =
        || catalog.relationships.iter().filter(|it| it.child == place && is_shown(it.parent));
    let target = |it: &querent_sql::catalog::Relationship| {
        format!(
            "REFERENCES {}({})",
            catalog.tables[it.parent].spelled(dialect),
            names(it.parent, &mut it.columns.iter().map(|pair| pair.1))
        )
    };

    let mut parts = Vec::new();
    for id in catalog.columns_of(place).filter(|it| part.has(it.column)) {
        let mut words = vec![dialect.spell(&catalog.column(id).name)];
        words.extend(type_name(catalog, id));
        words.extend((table.primary_key == [id.column]).then(|| "PRIMARY KEY".to_owned()));
        words.extend(
            references()
                .filter(|it| it.columns.len() == 1 && it.columns[0].0 == id.column)
                .take(1)
                .map(target),
        );
        let column = catalog.column(id);
        let mut remarks = remarks(column.comment.as_deref(), &column.synonyms, style);
        remarks.extend(column.is_masked.then(|| "masked: not the real values".to_owned()));
        remarks.extend(values(catalog, id, style));
        if !remarks.is_empty() {
            words.push(comment(&remarks.join("; ")));
        }
        parts.push(words.join(" "));
    }
    if let Some(columns) = part.columns.as_ref().filter(|it| it.len() < table.columns.len()) {
        parts.push(comment(&format!("{} more columns", table.columns.len() - columns.len())));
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
    let described = match remarks(table.comment.as_deref(), &table.synonyms, style) {
        remarks if remarks.is_empty() => String::new(),
        remarks => format!(" {}", comment(&remarks.join("; "))),
    };
    format!(
        "CREATE {} {}{described} ({});",
        if table.is_view { "VIEW" } else { "TABLE" },
        table.spelled(dialect),
        parts.join(", ")
    )
}

fn remarks(description: Option<&str>, synonyms: &[String], style: Style) -> Vec<String> {
    let synonyms = (!synonyms.is_empty()).then(|| format!("also called {}", synonyms.join(", ")));
    let remarks = description.into_iter().chain(synonyms.as_deref());
    remarks.filter(|_| style.comments).map(on_one_line).collect()
}

fn comment(text: &str) -> String {
    format!("/* {} */", text.replace("*/", "* /"))
}

fn on_one_line(text: &str) -> String {
    words::one_line(&words::shortened(text.trim(), COMMENT_CHARACTERS))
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
fn values(catalog: &Catalog, id: ColumnId, style: Style) -> Option<String> {
    let column = catalog.column(id);
    if style.values && (1..=MOST_CHOICES).contains(&column.choices.len()) {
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
    if !style.values
        || !is_enumeration
        || !is_short
        || profile.numbers_as_text
        || catalog.is_identifier(id)
    {
        return None;
    }
    let listed =
        profile.values.iter().map(|it| literal(catalog, &it.text)).collect::<Vec<_>>().join(", ");
    // Not whether it is whole now, which on a busy server changes from one question to the next.
    let table = catalog.tables[id.table].profile.as_ref()?;
    Some(if table.table_rows == Some(table.rows) { listed } else { format!("such as {listed}") })
}

/// On one line, so that a stored value cannot pose as a line of the prompt.
pub(crate) fn literal(catalog: &Catalog, value: &str) -> String {
    catalog.dialect.text_literal(&words::one_line(&words::shortened(value, 120)))
}

pub(crate) fn qualified(catalog: &Catalog, id: ColumnId) -> String {
    format!(
        "{}.{}",
        catalog.tables[id.table].spelled(catalog.dialect),
        catalog.dialect.spell(&catalog.column(id).name)
    )
}
