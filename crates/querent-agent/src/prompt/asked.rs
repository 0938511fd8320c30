//! The question as a model sees it: with the date, and the periods and stored values found in it.

use std::fmt::Write;

use jiff::ZonedDateTime;
use querent_sql::catalog::{Catalog, ColumnId};
use querent_sql::question::Question;
use querent_sql::words;

use super::schema;

const MOST_MENTIONS: usize = 8;

pub(super) fn with_facts(
    question: &Question,
    catalog: &Catalog,
    is_embedded: bool,
    values: bool,
) -> String {
    let mut text = question.text.clone();
    // The line costs a small model time and attention, so it gets it only where it may matter.
    if !is_embedded || question.concerns_time() {
        let (day, zone) = (question.now.strftime("%A, %Y-%m-%d"), zone_name(&question.now));
        let _ = write!(text, "\n-- Today is {day} ({zone})");
    }
    let has_dates = || catalog.all_columns().any(|it| catalog.holds_dates(it));
    for period in question.periods.iter().filter(|it| !it.bare_year && !it.qualified && has_dates())
    {
        let bounds = [
            period.start.map(|it| format!(">= {}", catalog.dialect.date_literal(it))),
            period.end.map(|it| format!("< {}", catalog.dialect.date_literal(it))),
        ];
        let bounds = Vec::from_iter(bounds.into_iter().flatten()).join(" and ");
        let _ = write!(text, "\n-- {}: {bounds}", period.words);
    }
    for mention in question.mentions.iter().filter(|_| values).take(MOST_MENTIONS) {
        let mut places: Vec<_> = mention.places.iter().collect();
        places.sort_by_cached_key(|(column, _)| unlikelihood(catalog, question, *column));
        // A small model copies every line that it is given into its WHERE.
        for (column, value) in places.into_iter().take(if is_embedded { 1 } else { 3 }) {
            text += &value_line(catalog, *column, value);
        }
    }
    text
}

/// Of the columns that hold a value, the question likeliest means one that it names, or whose
/// table it names, and else the one in which the value is a row's own name.
fn unlikelihood(catalog: &Catalog, question: &Question, column: ColumnId) -> impl Ord + use<> {
    let table = &catalog.tables[column.table];
    let said = |name: &str| words::stems(name).iter().filter(|it| question.hints_at(it)).count();
    let is_reference = catalog.parents_of(column).next().is_some();
    let score =
        2 * said(&catalog.column(column).name) + 2 * usize::from(question.names(&table.name));
    (
        std::cmp::Reverse(score),
        is_reference,
        catalog.profile(column).map(|it| (it.nulls > 0, it.distinct)),
    )
}

pub(super) fn value_line(catalog: &Catalog, column: ColumnId, value: &str) -> String {
    format!("\n-- {} has {}", schema::qualified(catalog, column), schema::literal(catalog, value))
}

/// `Europe/Paris`, or an offset where the zone has no name.
pub(crate) fn zone_name(now: &ZonedDateTime) -> String {
    now.time_zone().iana_name().map_or_else(|| format!("UTC{}", now.strftime("%:z")), str::to_owned)
}
