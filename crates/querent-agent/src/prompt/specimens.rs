//! The tables, columns and values that generated examples are about.

use querent_sql::catalog::{Catalog, ColumnId, Kind, Relationship};

const SHOWCASE_TABLES: usize = 3;
const SHOWCASE_COLUMNS: std::ops::RangeInclusive<usize> = 2..=10;

/// A few small, related tables of a large schema, which are the same for every question.
pub(super) fn showcase(catalog: &Catalog) -> Catalog {
    let pick = Specimens { catalog, values: true };
    let is_small = |table: usize| SHOWCASE_COLUMNS.contains(&catalog.tables[table].columns.len());
    let links = || {
        let all = catalog.relationships.iter();
        all.filter(|it| it.child != it.parent && is_small(it.child) && is_small(it.parent))
    };
    let is_telling = |it: &&Relationship| {
        pick.label(it.parent).and_then(|it| pick.value(it)).is_some()
            && [it.child, it.parent].iter().any(|it| pick.measure(*it).is_some())
    };
    let mut tables: Vec<usize> = match links().find(is_telling).or_else(|| links().next()) {
        Some(link) => {
            let others = links().filter_map(|it| it.across_from(link.child));
            [link.parent, link.child]
                .into_iter()
                .chain(others.filter(|it| *it != link.parent))
                .collect()
        }
        None => {
            (0..catalog.tables.len()).filter(|it| is_small(*it)).take(SHOWCASE_TABLES).collect()
        }
    };
    tables.truncate(SHOWCASE_TABLES);
    catalog.keeping(|table, _| tables.contains(&table))
}

pub(super) struct Specimens<'a> {
    pub catalog: &'a Catalog,
    /// Whether the data may be quoted.
    pub values: bool,
}

impl Specimens<'_> {
    fn describing(&self, table: usize) -> impl Iterator<Item = ColumnId> {
        self.catalog
            .columns_of(table)
            .filter(|it| !self.catalog.is_identifier(*it) && !self.catalog.holds_dates(*it))
    }

    fn is_wordy(&self, id: ColumnId) -> bool {
        self.catalog.column(id).kind == Kind::Text
            && self.catalog.profile(id).is_none_or(|it| !it.numbers_as_text)
    }

    pub fn label(&self, table: usize) -> Option<ColumnId> {
        let named =
            self.catalog.tables[table].label_column().map(|column| ColumnId { table, column });
        named.or_else(|| self.describing(table).find(|it| self.is_wordy(*it)))
    }

    pub fn measure(&self, table: usize) -> Option<ColumnId> {
        let is_quantity = |id: &ColumnId| {
            let name = self.catalog.column(*id).name.to_lowercase();
            self.catalog.column(*id).kind.is_number()
                && !["year", "code", "phone", "number", "zip"].iter().any(|it| name.ends_with(it))
        };
        self.describing(table).filter(is_quantity).last()
    }

    pub fn category(&self, table: usize) -> Option<ColumnId> {
        let repeats = |id: &ColumnId| {
            self.catalog
                .profile(*id)
                .is_some_and(|it| !it.unique && (2..=60).contains(&it.distinct))
        };
        let categories = self
            .describing(table)
            .filter(|it| self.is_wordy(*it) && Some(*it) != self.label(table))
            .filter(repeats);
        categories.min_by_key(|it| self.catalog.profile(*it).map(|it| (it.nulls > 0, it.distinct)))
    }

    /// The first in the alphabet, which seldom changes.
    pub fn value(&self, column: ColumnId) -> Option<String> {
        let is_plain = |text: &&String| {
            (1..=30).contains(&text.len())
                && text.starts_with(char::is_alphabetic)
                && !text.contains(char::is_control)
        };
        let values = &self.catalog.profile(column).filter(|_| self.values)?.values;
        values.iter().map(|it| &it.text).find(is_plain).cloned()
    }

    pub fn date(&self, table: usize) -> Option<ColumnId> {
        let is_iso = |id: &ColumnId| {
            self.catalog.profile(*id).is_some_and(|it| it.date_format.is_some_and(|it| it.is_iso()))
        };
        self.catalog.columns_of(table).find(is_iso)
    }

    /// The first, which seldom changes.
    pub fn year(&self, date: ColumnId) -> Option<i16> {
        let range = self.catalog.profile(date)?.date_range.filter(|_| self.values)?;
        Some(range.0.year()).filter(|it| *it < 9999)
    }
}
