//! Questions to start from: totals, a ranking, a breakdown and a count, about the central tables.
//!
//! They are worded as the prompt's examples are, since a small model must get them right.

use std::cmp::Reverse;

use querent_sql::catalog::{Catalog, ColumnId};
use tokio_util::sync::CancellationToken;

use super::columns::{categories, many, measures, said, said_in_full};
use crate::{Caller, Database, Error, Events, Querent};

/// Other numbers, such as a price or an age, make no sense as a sum.
const ADDITIVE: [&str; 9] =
    ["total", "amount", "revenue", "sales", "profit", "cost", "spend", "quantity", "units"];
const TABLES_CONSIDERED: usize = 12;

impl Querent {
    /// A few questions that the caller's tables can answer, made with no model.
    pub async fn suggestions(
        &self,
        caller: &Caller,
        database: &Database,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<Vec<String>, Error> {
        let catalog = database.view(caller, self.settings(), events, cancel).catalog("").await?;
        Ok(starters(&catalog, self.settings().model.choice.is_hosted()))
    }
}

/// `is_hosted` is of the model. The embedded one cannot group by month.
fn starters(catalog: &Catalog, is_hosted: bool) -> Vec<String> {
    let tables = central(catalog);
    let first = |make: fn(&Catalog, usize) -> Option<String>| {
        tables.iter().find_map(|it| make(catalog, *it))
    };
    let questions = [
        first(ranking),
        first(sum_by_category),
        first(if is_hosted { sum_by_month } else { sum_in_a_year }),
        tables.iter().skip(1).chain(&tables).find_map(|it| breakdown(catalog, *it)),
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

fn ranking(catalog: &Catalog, table: usize) -> Option<String> {
    let link = catalog.relationships.iter().find(|it| it.child == table && it.parent != table)?;
    Some(format!("Which 5 {} have the most {}?", many(catalog, link.parent), many(catalog, table)))
}

fn sum_by_category(catalog: &Catalog, table: usize) -> Option<String> {
    Some(format!("{} for each {}?", sum(catalog, table)?, category(catalog, table)?))
}

fn sum_by_month(catalog: &Catalog, table: usize) -> Option<String> {
    Some(format!("{} for each month of {}?", sum(catalog, table)?, last_year(catalog, table)?))
}

fn sum_in_a_year(catalog: &Catalog, table: usize) -> Option<String> {
    Some(format!("{} in {}?", sum(catalog, table)?, last_year(catalog, table)?))
}

fn breakdown(catalog: &Catalog, table: usize) -> Option<String> {
    let category = category(catalog, table)?;
    Some(format!("How many {} are there for each {category}?", many(catalog, table)))
}

fn sum(catalog: &Catalog, table: usize) -> Option<String> {
    Some(format!("What is the sum of the {}", said_in_full(catalog, amount(catalog, table)?)))
}

/// The one with the fewest groups, of those that every row has.
fn category(catalog: &Catalog, table: usize) -> Option<String> {
    let is_whole = |id: &ColumnId| catalog.profile(*id).is_some_and(|it| it.nulls == 0);
    let groups = |id: &ColumnId| catalog.profile(*id).map(|it| it.distinct);
    Some(said(catalog, categories(catalog, table).filter(is_whole).min_by_key(groups)?))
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
