//! What a column is for, as its name and its values show: a label, a date, an amount, a flag.

use super::english::is_in;
use crate::catalog::{Catalog, ColumnId, Kind};
use crate::plan::Term;
use crate::words;

pub(super) fn has_word(catalog: &Catalog, id: ColumnId, wanted: &[&str]) -> bool {
    let is_wanted =
        |word: &String| wanted.iter().any(|it| word == it || (it.len() > 3 && word.contains(it)));
    words::stems(&catalog.column(id).name).iter().any(is_wanted)
}

pub(super) fn is_numeric(catalog: &Catalog, id: ColumnId) -> bool {
    catalog.column(id).kind.is_number()
        || catalog.profile(id).is_some_and(|it| it.numbers_as_text || it.stored_kind.is_number())
}

pub(super) fn is_quantity(catalog: &Catalog, id: ColumnId) -> bool {
    is_numeric(catalog, id) && !catalog.is_identifier(id) && !catalog.holds_dates(id)
}

pub(super) fn holds_years(catalog: &Catalog, id: ColumnId) -> bool {
    let range = catalog.profile(id).and_then(|it| it.number_range);
    is_quantity(catalog, id)
        && (has_word(catalog, id, &["year", "yr"]) && range.is_none_or(|it| it.1 > 1000.0)
            || range.is_some_and(|(low, high)| low >= 1800.0 && high <= 2100.0))
}

/// The columns that a period may be about, each with how unlikely that is when none is named.
pub(super) fn dates(catalog: &Catalog) -> Vec<(ColumnId, f32)> {
    let sorts = |id: &ColumnId| {
        let format = catalog.profile(*id).and_then(|it| it.date_format);
        holds_years(catalog, *id)
            || (catalog.holds_dates(*id) && format.is_none_or(|it| it.is_iso()))
    };
    let mut dates = Vec::new();
    for table in 0..catalog.tables.len() {
        let is_incidental =
            |id: &ColumnId| has_word(catalog, *id, &["birth", "dob", "update", "modified", "last"]);
        let (incidental, main): (Vec<_>, Vec<_>) =
            catalog.columns_of(table).filter(sorts).partition(is_incidental);
        let sells = is_sale(catalog, table);
        let cost = |at: usize| {
            if at > 0 {
                0.6
            } else if sells {
                0.0
            } else {
                0.1
            }
        };
        dates.extend(main.into_iter().enumerate().map(|(at, id)| (id, cost(at))));
        dates.extend(incidental.into_iter().map(|id| (id, 0.9)));
    }
    dates
}

/// The columns by which people know a row.
pub(super) fn label(catalog: &Catalog, table: usize) -> Vec<ColumnId> {
    let noun = catalog.tables[table].noun().replace(' ', "");
    let called = |names: &[&str]| {
        let is_called = |id: &ColumnId| {
            names.contains(&words::stems(&catalog.column(*id).name).concat().as_str())
        };
        catalog
            .columns_of(table)
            .filter(|it| catalog.column(*it).kind == Kind::Text)
            .find(is_called)
    };
    let person =
        || Some(vec![called(&["firstname", "fname"])?, called(&["lastname", "lname", "surname"])?]);
    let any =
        || catalog.tables[table].label_column().map(|column| vec![ColumnId { table, column }]);
    let own = called(&["name", "fullname", &format!("{noun}name"), &noun]);
    own.map(|it| vec![it]).or_else(person).or_else(any).unwrap_or_default()
}

/// How a column of yes and no spells them.
pub(super) fn flag(catalog: &Catalog, id: ColumnId) -> Option<[String; 2]> {
    let profile = catalog.profile(id);
    let spelled = |spellings: &[&str]| {
        let found = profile?.values.iter().find(|it| spellings.contains(&it.folded.as_str()));
        found.filter(|_| profile.is_some_and(|it| it.distinct <= 2)).map(|it| it.text.clone())
    };
    let is_bit = catalog.column(id).kind == Kind::Boolean
        || profile.is_some_and(|it| it.number_range == Some((0.0, 1.0)) && it.distinct == 2);
    let in_words =
        || Some([spelled(&["t", "true", "y", "yes"])?, spelled(&["f", "false", "n", "no"])?]);
    in_words().or_else(|| is_bit.then(|| ["1".to_owned(), "0".to_owned()]))
}

/// The seconds in a unit of time.
pub(super) fn seconds_in(unit: &str) -> Option<f64> {
    match unit {
        "millisecond" | "ms" | "milli" => Some(0.001),
        "second" | "sec" => Some(1.0),
        "minute" | "min" => Some(60.0),
        "hour" | "hr" => Some(3600.0),
        "day" => Some(86400.0),
        _ => None,
    }
}

fn is_sale(catalog: &Catalog, table: usize) -> bool {
    words::stems(&catalog.tables[table].name).last().is_some_and(|it| is_in("sales", it))
}

/// The tables that record what was sold: the sales, and their lines.
pub(super) fn sales(catalog: &Catalog) -> Vec<usize> {
    let tables = 0..catalog.tables.len();
    tables.filter(|it| is_sale(catalog, *it) || quantity_sold(catalog, *it).is_some()).collect()
}

pub(super) fn quantity_sold(catalog: &Catalog, table: usize) -> Option<ColumnId> {
    let is_quantity = |id: &ColumnId| {
        let name = words::stems(&catalog.column(*id).name);
        is_quantity(catalog, *id)
            && name.iter().any(|it| is_in("units", it))
            && name.iter().all(|it| is_in("units", it) || is_in("selling", it))
    };
    catalog.columns_of(table).find(is_quantity)
}

/// What "revenue" may add up, each with how unlikely that is.
pub(super) fn money(catalog: &Catalog) -> Vec<(Term, f32)> {
    let mut amounts = Vec::new();
    for table in 0..catalog.tables.len() {
        let numbers = |table| catalog.columns_of(table).filter(|it| is_quantity(catalog, *it));
        let is_line = quantity_sold(catalog, table).is_some();
        for id in numbers(table) {
            let name = words::stems(&catalog.column(id).name);
            let own = words::stems(&catalog.tables[table].name);
            let is_plain = |it: &String| {
                is_in("money", it)
                    || own.contains(it)
                    || ["line", "grand", "price", "cost", "usd", "eur"].contains(&it.as_str())
            };
            if name.iter().any(|it| is_in("totals", it)) && name.iter().all(is_plain) {
                let is_takings = is_sale(catalog, table)
                    || is_line
                    || has_word(catalog, id, &["revenue", "sale"]);
                amounts.push((Term::Column(id), if is_takings { 0.1 } else { 1.0 }));
            }
        }
        let price_in = |table| numbers(table).find(|it| has_word(catalog, *it, &["price"]));
        let parents = catalog.relationships.iter().filter(|it| it.child == table);
        let price = price_in(table).or_else(|| parents.map(|it| it.parent).find_map(price_in));
        if let Some((price, quantity)) = price.zip(quantity_sold(catalog, table)) {
            let is_fraction = |id: &ColumnId| {
                catalog.profile(*id).and_then(|it| it.number_range).is_some_and(|it| it.1 <= 1.0)
            };
            let discount = numbers(table).find(|it| has_word(catalog, *it, &["discount"]));
            let is_unclear = price.table != table || discount.is_some_and(|it| !is_fraction(&it));
            let amount = Term::Amount { price, quantity, discount: discount.filter(is_fraction) };
            amounts.push((amount, if is_unclear { 0.8 } else { 0.2 }));
        }
    }
    amounts
}

/// Whether a table's rows belong to those of another, directly or through one more.
pub(super) fn descends(catalog: &Catalog, table: usize, ancestor: usize) -> bool {
    let parents = |table| {
        catalog.relationships.iter().filter(move |it| it.child == table).map(|it| it.parent)
    };
    parents(table).any(|it| it == ancestor || parents(it).any(|it| it == ancestor))
}
