//! Questions to start from: a trend, a ranking, breakdowns and a count, about the central tables.

use std::cmp::Reverse;

use querent_sql::catalog::{Catalog, ColumnId};
use querent_sql::words;

use super::columns::{categories, many, measures, said, said_in_full};

/// Other numbers, such as a price or an age, make no sense as a sum.
const ADDITIVE: [&str; 9] =
    ["total", "amount", "revenue", "sales", "profit", "cost", "spend", "quantity", "units"];
const TABLES_CONSIDERED: usize = 12;

pub(crate) fn suggestions(catalog: &Catalog) -> Vec<String> {
    let tables = central(catalog);
    let first = |make: fn(&Catalog, usize) -> Option<String>| {
        tables.iter().find_map(|it| make(catalog, *it))
    };
    let others = || tables.iter().skip(1).copied();
    let questions = [
        first(trend),
        first(ranking),
        others().find_map(|it| breakdown(catalog, it)).or_else(|| first(breakdown)),
        others().find_map(|it| busiest_parent(catalog, it)),
        tables.first().map(|it| format!("How many {} are there?", many(catalog, *it))),
    ];
    questions.into_iter().flatten().collect()
}

/// Records of events with amounts come first, then the tables that others lead to.
fn central(catalog: &Catalog) -> Vec<usize> {
    let mut links = vec![0; catalog.tables.len()];
    for relationship in &catalog.relationships {
        links[relationship.parent] += 2;
        links[relationship.child] += 1;
    }
    let mut tables = Vec::from_iter(0..catalog.tables.len());
    tables.sort_by_cached_key(|it| {
        let has_rows = catalog.tables[*it].profile.as_ref().is_none_or(|it| it.rows > 0);
        let is_ledger = amount(catalog, *it).is_some() && last_year(catalog, *it).is_some();
        Reverse((has_rows, is_ledger, links[*it]))
    });
    tables.truncate(TABLES_CONSIDERED);
    tables
}

fn trend(catalog: &Catalog, table: usize) -> Option<String> {
    let year = last_year(catalog, table)?;
    Some(match amount(catalog, table) {
        Some(amount) => format!("Show the {} by month in {year}.", summed(catalog, amount)),
        None => format!("How many {} were there by month in {year}?", many(catalog, table)),
    })
}

fn ranking(catalog: &Catalog, table: usize) -> Option<String> {
    let sum = summed(catalog, amount(catalog, table)?);
    let parent = parents(catalog, table).next().map(|it| many(catalog, it));
    let category = || categories(catalog, table).next().map(|it| words::plural(&said(catalog, it)));
    Some(format!("Which 5 {} have the highest {sum}?", parent.or_else(category)?))
}

fn breakdown(catalog: &Catalog, table: usize) -> Option<String> {
    let is_whole = |id: &ColumnId| catalog.profile(*id).is_some_and(|it| it.nulls == 0);
    let category = categories(catalog, table)
        .filter(is_whole)
        .min_by_key(|it| catalog.profile(*it).map(|it| it.distinct))?;
    Some(format!("How many {} are there by {}?", many(catalog, table), said(catalog, category)))
}

fn busiest_parent(catalog: &Catalog, table: usize) -> Option<String> {
    let parent = parents(catalog, table).find(|it| catalog.tables[*it].label_column().is_some())?;
    Some(format!("Which {} has the most {}?", catalog.tables[parent].noun(), many(catalog, table)))
}

fn parents(catalog: &Catalog, table: usize) -> impl Iterator<Item = usize> {
    let outbound = catalog.relationships.iter().filter(move |it| it.child == table);
    outbound.map(|it| it.parent).filter(move |it| *it != table)
}

fn amount(catalog: &Catalog, table: usize) -> Option<ColumnId> {
    let is_named = |id: &ColumnId, word: &str| said(catalog, *id).split(' ').any(|it| it == word);
    ADDITIVE.iter().find_map(|word| measures(catalog, table).find(|it| is_named(it, word)))
}

/// The last year in the data, or the one before if that has only begun.
fn last_year(catalog: &Catalog, table: usize) -> Option<i16> {
    let (first, last) = catalog.columns_of(table).find_map(|it| catalog.profile(it)?.date_range)?;
    Some(last.year() - i16::from(last.month() < 6 && first.year() < last.year()))
}

/// "total refund amount", but not "total invoice total".
fn summed(catalog: &Catalog, amount: ColumnId) -> String {
    let name = said_in_full(catalog, amount);
    if name.contains("total") { name } else { format!("total {name}") }
}
