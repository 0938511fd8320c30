//! The catalog as a restricted caller knows it.

use super::Mask;
use super::rules::{Rules, Shown};
use crate::catalog::{Catalog, Column, Kind, Relationship, Table};

pub(super) fn catalog(whole: &Catalog, rules: &[Rules<'_>]) -> Catalog {
    let mut catalog = whole.keeping(|place, _| !rules[place].is_hidden);
    catalog.left_out.clear();
    let hidden = whole.tables.iter().zip(rules).filter(|(_, rules)| rules.is_hidden);
    let hidden_tables: Vec<String> = hidden.map(|(table, _)| table.name.to_lowercase()).collect();
    let rules: Vec<&Rules<'_>> = rules.iter().filter(|it| !it.is_hidden).collect();

    let moved = |it: &Relationship| {
        let columns = it.columns.iter().map(|&(child, parent)| {
            Some((new_place(rules[it.child], child)?, new_place(rules[it.parent], parent)?))
        });
        Some(Relationship { columns: columns.collect::<Option<_>>()?, ..it.clone() })
    };
    catalog.relationships = catalog.relationships.iter().filter_map(moved).collect();
    for (table, rules) in catalog.tables.iter_mut().zip(&rules) {
        drop_telling_comments(table, rules, &hidden_tables);
        table.ancestors.clear();
        if rules.needs_stand_in(table) {
            restrict(table, rules);
        }
    }
    catalog
}

fn restrict(table: &mut Table, rules: &Rules<'_>) {
    let moved = |key: &Vec<usize>| -> Option<Vec<usize>> {
        key.iter().map(|column| new_place(rules, *column)).collect()
    };
    table.primary_key = moved(&table.primary_key).unwrap_or_default();
    table.unique_keys = table.unique_keys.iter().filter_map(moved).collect();
    let columns = std::mem::take(&mut table.columns).into_iter().zip(&rules.columns);
    table.columns = columns.filter_map(|(column, shown)| as_shown(column, *shown)).collect();
    table.estimated_rows = table.estimated_rows.filter(|_| !rules.hides_rows(table));
    table.has_row_id = false;
    table.profile = None;
}

/// Where a column stands once the hidden ones are gone. A masked one can be part of no key.
fn new_place(rules: &Rules<'_>, column: usize) -> Option<usize> {
    let place = rules.columns[..column].iter().filter(|it| **it != Shown::Not).count();
    (rules.columns[column] == Shown::Whole).then_some(place)
}

fn as_shown(column: Column, shown: Shown) -> Option<Column> {
    let (declared_type, kind) = match shown {
        Shown::Whole => return Some(column),
        Shown::Not => return None,
        // An enum's type may spell out its labels.
        Shown::Masked(Mask::Null) if column.choices.is_empty() => {
            (column.declared_type, column.kind)
        }
        Shown::Masked(_) => ("text".to_owned(), Kind::Text),
    };
    let nullable = column.nullable || shown == Shown::Masked(Mask::Null);
    Some(Column {
        name: column.name,
        declared_type,
        kind,
        nullable,
        is_masked: true,
        ..Column::default()
    })
}

/// Drops each comment that names a hidden table, or one of this table's hidden columns.
fn drop_telling_comments(table: &mut Table, rules: &Rules<'_>, hidden_tables: &[String]) {
    let hidden = table.columns.iter().zip(&rules.columns).filter(|(_, it)| **it == Shown::Not);
    let hidden_columns: Vec<String> = hidden.map(|(it, _)| it.name.to_lowercase()).collect();
    let comments = table.columns.iter_mut().map(|it| &mut it.comment);
    for comment in comments.chain([&mut table.comment]) {
        comment.take_if(|text| {
            let text = text.to_lowercase();
            hidden_tables.iter().chain(&hidden_columns).any(|name| has_word(&text, name))
        });
    }
}

fn has_word(text: &str, word: &str) -> bool {
    text.match_indices(word).any(|(start, _)| {
        !text[..start].ends_with(char::is_alphanumeric)
            && !text[start + word.len()..].starts_with(char::is_alphanumeric)
    })
}
