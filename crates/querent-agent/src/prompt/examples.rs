//! Example questions with their SQL, generated from the database's own catalog.
//!
//! They show a small model the shapes of common queries in names that it may reuse.

use querent_sql::catalog::{Catalog, ColumnId, Kind, Relationship};
use querent_sql::words;

use super::asked::value_line;
use super::schema;

const SHOWCASE_TABLES: usize = 3;
const SHOWCASE_COLUMNS: std::ops::RangeInclusive<usize> = 2..=10;

pub(super) struct Example {
    pub question: String,
    pub sql: String,
}

/// A few small, related tables of a large schema, which are the same for every question.
pub(super) fn showcase(catalog: &Catalog) -> Catalog {
    let maker = Maker { catalog, values: true };
    let is_small = |table: usize| SHOWCASE_COLUMNS.contains(&catalog.tables[table].columns.len());
    let links = || {
        let all = catalog.relationships.iter();
        all.filter(|it| it.child != it.parent && is_small(it.child) && is_small(it.parent))
    };
    let is_telling = |it: &&Relationship| {
        maker.label(it.parent).and_then(|it| maker.value(it)).is_some()
            && [it.child, it.parent].iter().any(|it| maker.measure(*it).is_some())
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

/// Without `values`, those that would quote the data are left out.
pub(super) fn generate(catalog: &Catalog, values: bool) -> Vec<Example> {
    let maker = Maker { catalog, values };
    let links: Vec<&Relationship> = catalog
        .relationships
        .iter()
        .filter(|it| {
            it.columns.len() == 1 && it.child != it.parent && maker.label(it.parent).is_some()
        })
        .collect();
    // Different tables and links in turn, so that the model does not fix on one.
    let link = |turn: usize| links.get(turn % links.len().max(1)).copied();
    let on_some_table = |turn: usize, make: &dyn Fn(usize) -> Option<Example>| {
        let tables = catalog.tables.len();
        (0..tables).find_map(|step| make((turn + step) % tables))
    };
    let examples = [
        on_some_table(0, &|table| maker.filtered(table)),
        link(0).and_then(|it| maker.with_most(it)),
        on_some_table(1, &|table| maker.grouped(table)),
        link(1).and_then(|it| maker.without_any(it)),
        on_some_table(2, &|table| maker.highest(table)),
        link(2).and_then(|it| maker.with_several(it)),
        on_some_table(3, &|table| maker.in_period(table)),
        on_some_table(3, &|table| maker.above_average(table)),
        link(3).and_then(|it| maker.through_parent(it)),
        on_some_table(4, &|table| maker.extremes(table)),
    ];
    examples.into_iter().flatten().collect()
}

struct Maker<'a> {
    catalog: &'a Catalog,
    values: bool,
}

/// A parent joined to its child, and the words for both.
struct Joined {
    from: String,
    parent: char,
    child: char,
    parent_key: String,
}

impl Maker<'_> {
    fn filtered(&self, table: usize) -> Option<Example> {
        let column = self.category(table).or_else(|| self.label(table))?;
        let value = self.value(column)?;
        let hint = value_line(self.catalog, column, &value);
        self.example(
            format!("How many {} have the {} {value}?{hint}", self.many(table), self.said(column)),
            &format!(
                "COUNT(*) FROM {} WHERE {} = {}",
                self.table(table),
                self.name(column),
                schema::literal(self.catalog, &value)
            ),
        )
    }

    fn grouped(&self, table: usize) -> Option<Example> {
        let column = self.category(table)?;
        let name = self.name(column);
        self.example(
            format!("How many {} are there for each {}?", self.many(table), self.said(column)),
            &format!("{name}, COUNT(*) FROM {} GROUP BY {name}", self.table(table)),
        )
    }

    fn highest(&self, table: usize) -> Option<Example> {
        let (label, measure) = (self.label(table)?, self.measure(table)?);
        self.first_row(
            format!(
                "What is the {} of the {} with the highest {}?",
                self.said(label),
                self.one(table),
                self.said(measure)
            ),
            &format!(
                "{} FROM {} ORDER BY {} DESC",
                self.name(label),
                self.table(table),
                self.name(measure)
            ),
        )
    }

    fn extremes(&self, table: usize) -> Option<Example> {
        let measure = self.measure(table)?;
        let name = self.name(measure);
        self.example(
            format!(
                "What are the average and the maximum {} of all {}?",
                self.said(measure),
                self.many(table)
            ),
            &format!("AVG({name}), MAX({name}) FROM {}", self.table(table)),
        )
    }

    fn above_average(&self, table: usize) -> Option<Example> {
        let (label, measure) = (self.label(table)?, self.measure(table)?);
        let (name, from) = (self.name(measure), self.table(table));
        self.example(
            format!(
                "List the {} and {} of {} whose {1} is below the average.",
                self.said(label),
                self.said(measure),
                self.many(table)
            ),
            &format!(
                "{}, {name} FROM {from} WHERE {name} < (SELECT AVG({name}) FROM {from})",
                self.name(label)
            ),
        )
    }

    fn in_period(&self, table: usize) -> Option<Example> {
        let is_iso = |id: &ColumnId| {
            self.catalog.profile(*id).is_some_and(|it| it.date_format.is_some_and(|it| it.is_iso()))
        };
        let (date, measure) = (self.catalog.columns_of(table).find(is_iso)?, self.measure(table)?);
        let year = self.catalog.profile(date)?.date_range.filter(|_| self.values)?.0.year();
        let bound = |year: i16| {
            Some(self.catalog.dialect.date_literal(jiff::civil::Date::new(year, 1, 1).ok()?))
        };
        let name = self.name(date);
        self.example(
            format!(
                "What is the sum of the {} of {} in {year}?",
                self.said(measure),
                self.many(table)
            ),
            &format!(
                "SUM({}) FROM {} WHERE {name} >= {} AND {name} < {}",
                self.name(measure),
                self.table(table),
                bound(year)?,
                bound(year + 1)?
            ),
        )
    }

    fn with_most(&self, link: &Relationship) -> Option<Example> {
        let (label, Joined { from, parent, parent_key, .. }) =
            (self.label(link.parent)?, self.joined(link)?);
        self.first_row(
            format!(
                "Which {} has the most {}? Give its {}.",
                self.one(link.parent),
                self.many(link.child),
                self.said(label)
            ),
            &format!(
                "{parent}.{} FROM {from} GROUP BY {parent_key} ORDER BY COUNT(*) DESC",
                self.name(label)
            ),
        )
    }

    fn with_several(&self, link: &Relationship) -> Option<Example> {
        let (label, Joined { from, parent, parent_key, .. }) =
            (self.label(link.parent)?, self.joined(link)?);
        self.example(
            format!(
                "Show the {} of {} with at least 3 {}.",
                self.said(label),
                self.many(link.parent),
                self.many(link.child)
            ),
            &format!(
                "{parent}.{} FROM {from} GROUP BY {parent_key} HAVING COUNT(*) >= 3",
                self.name(label)
            ),
        )
    }

    fn without_any(&self, link: &Relationship) -> Option<Example> {
        let (label, (reference, key)) = (self.label(link.parent)?, link.pairs().next()?);
        self.example(
            format!(
                "Find the {} of {} that have no {}.",
                self.said(label),
                self.many(link.parent),
                self.one(link.child)
            ),
            &format!(
                "{} FROM {} WHERE {} NOT IN (SELECT {} FROM {})",
                self.name(label),
                self.table(link.parent),
                self.name(key),
                self.name(reference),
                self.table(link.child)
            ),
        )
    }

    fn through_parent(&self, link: &Relationship) -> Option<Example> {
        let (label, Joined { from, parent, child, .. }) =
            (self.label(link.parent)?, self.joined(link)?);
        let value = self.value(label)?;
        let (wanted, selected) = match self.label(link.child).or_else(|| self.measure(link.child)) {
            Some(column) => (
                format!("Show the {} of the", self.said(column)),
                format!("{child}.{}", self.name(column)),
            ),
            None => ("Count the".to_owned(), "COUNT(*)".to_owned()),
        };
        let hint = value_line(self.catalog, label, &value);
        self.example(
            format!(
                "{wanted} {} of the {} {value}.{hint}",
                self.many(link.child),
                self.one(link.parent)
            ),
            &format!(
                "{selected} FROM {from} WHERE {parent}.{} = {}",
                self.name(label),
                schema::literal(self.catalog, &value)
            ),
        )
    }

    fn joined(&self, link: &Relationship) -> Option<Joined> {
        let initial =
            |table: usize| self.one(table).chars().find(char::is_ascii_alphabetic).unwrap_or('t');
        let parent = initial(link.parent);
        let later_initials = self
            .one(link.child)
            .split(' ')
            .filter_map(|word| word.chars().next())
            .collect::<Vec<_>>();
        let child = later_initials
            .into_iter()
            .chain(['c', 'x'])
            .find(|it| *it != parent && it.is_ascii_alphabetic())?;
        let (reference, key) = link.pairs().next()?;
        let parent_key = format!("{parent}.{}", self.name(key));
        let (parent_table, child_table) = (self.table(link.parent), self.table(link.child));
        let from = format!(
            "{parent_table} {parent} JOIN {child_table} {child} ON {parent_key} = {child}.{}",
            self.name(reference)
        );
        Some(Joined { from, parent, child, parent_key })
    }

    fn example(&self, question: String, rest: &str) -> Option<Example> {
        Some(Example { question, sql: format!("SELECT {rest};") })
    }

    fn first_row(&self, question: String, rest: &str) -> Option<Example> {
        Some(Example { question, sql: format!("{};", self.catalog.dialect.select_first(1, rest)) })
    }

    fn describing(&self, table: usize) -> impl Iterator<Item = ColumnId> {
        self.catalog
            .columns_of(table)
            .filter(|it| !self.catalog.is_identifier(*it) && !self.catalog.holds_dates(*it))
    }

    fn is_wordy(&self, id: ColumnId) -> bool {
        self.catalog.column(id).kind == Kind::Text
            && self.catalog.profile(id).is_none_or(|it| !it.numbers_as_text)
    }

    fn label(&self, table: usize) -> Option<ColumnId> {
        let named =
            self.catalog.tables[table].label_column().map(|column| ColumnId { table, column });
        named.or_else(|| self.describing(table).find(|it| self.is_wordy(*it)))
    }

    fn measure(&self, table: usize) -> Option<ColumnId> {
        let is_quantity = |id: &ColumnId| {
            let name = self.catalog.column(*id).name.to_lowercase();
            self.catalog.column(*id).kind.is_number()
                && !["year", "code", "phone", "number", "zip"].iter().any(|it| name.ends_with(it))
        };
        self.describing(table).filter(is_quantity).last()
    }

    fn category(&self, table: usize) -> Option<ColumnId> {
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
    fn value(&self, column: ColumnId) -> Option<String> {
        let is_plain = |text: &&String| {
            (1..=30).contains(&text.len())
                && text.starts_with(char::is_alphabetic)
                && !text.contains(char::is_control)
        };
        let values = &self.catalog.profile(column).filter(|_| self.values)?.values;
        values.iter().map(|it| &it.text).find(is_plain).cloned()
    }

    fn table(&self, table: usize) -> String {
        self.catalog.tables[table].spelled(self.catalog.dialect)
    }

    fn name(&self, column: ColumnId) -> String {
        self.catalog.dialect.spell(&self.catalog.column(column).name)
    }

    fn said(&self, column: ColumnId) -> String {
        words::spoken(&self.catalog.column(column).name)
    }

    fn one(&self, table: usize) -> String {
        self.catalog.tables[table].noun()
    }

    fn many(&self, table: usize) -> String {
        words::plural(&self.one(table))
    }
}
