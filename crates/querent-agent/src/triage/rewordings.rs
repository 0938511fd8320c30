//! Simple questions that the data does answer, near to one that it did not.

use std::cmp::Reverse;

use querent_sql::catalog::{Catalog, ColumnId};
use querent_sql::question::Question;
use querent_sql::words;

use super::columns::{self, many, said};

const MOST_REWORDINGS: usize = 4;

/// Two to four, unless the catalog is empty.
pub fn rewordings(question: &Question, catalog: &Catalog) -> Vec<String> {
    let mut links = vec![0_usize; catalog.tables.len()];
    for relationship in &catalog.relationships {
        links[relationship.parent] += 1;
        links[relationship.child] += 1;
    }
    let mut tables: Vec<usize> = (0..catalog.tables.len()).collect();
    tables.sort_by_cached_key(|it| Reverse((nearness(question, catalog, *it), links[*it])));

    let asked = words::fold(&question.text);
    let mut offered: Vec<String> = Vec::new();
    // The nearest table leaves room for another only if the question bears on that one too.
    let is_near = |table: &usize| nearness(question, catalog, *table) > (false, 0);
    let is_alone = tables.first().is_some_and(is_near) && !tables.get(1).is_some_and(is_near);
    let share = if is_alone { MOST_REWORDINGS } else { MOST_REWORDINGS / 2 };
    for &table in tables.iter().take(MOST_REWORDINGS) {
        let mut new = about(question, catalog, table);
        new.retain(|it| words::fold(it) != asked && !offered.contains(it));
        offered.extend(new.into_iter().take(share));
    }
    offered.truncate(MOST_REWORDINGS);
    offered
}

fn nearness(question: &Question, catalog: &Catalog, table: usize) -> (bool, usize) {
    let named =
        catalog.columns_of(table).filter(|it| columns::names_column(question, catalog, *it));
    let values = usize::from(value_in(question, table).is_some());
    (columns::names_table(question, catalog, table), named.count() + values)
}

/// A value of this table that the question names, in the question's own words.
fn value_in(question: &Question, table: usize) -> Option<(ColumnId, &str)> {
    question.mentions.iter().filter(|it| it.certain && it.words.len() > 2).find_map(|mention| {
        let place = mention.places.iter().find(|it| it.0.table == table)?;
        Some((place.0, mention.words.as_str()))
    })
}

/// The most telling first.
fn about(question: &Question, catalog: &Catalog, table: usize) -> Vec<String> {
    let (one, rows) = (catalog.tables[table].noun(), many(catalog, table));
    let is_unnamed = |id: &ColumnId| !columns::names_column(question, catalog, *id);
    let has_gaps = |id: &ColumnId| catalog.profile(*id).is_some_and(|it| it.nulls > 0);
    let category =
        columns::categories(catalog, table).min_by_key(|it| (is_unnamed(it), has_gaps(it)));
    let measure = columns::measures(catalog, table).min_by_key(is_unnamed);
    let children = columns::children(catalog, table).into_iter();
    let child = children.min_by_key(|it| !columns::names_table(question, catalog, *it));
    let questions = [
        value_in(question, table)
            .map(|(id, value)| format!("How many {rows} have the {} {value}?", said(catalog, id))),
        measure.map(|it| format!("Which 5 {rows} have the highest {}?", said(catalog, it))),
        category.map(|it| format!("How many {rows} are there for each {}?", said(catalog, it))),
        child.map(|it| format!("Which {one} has the most {}?", many(catalog, it))),
        Some(format!("How many {rows} are there?")),
        Some(format!("Show 10 {rows}.")),
        Some(format!("List all {rows}.")),
    ];
    questions.into_iter().flatten().collect()
}
