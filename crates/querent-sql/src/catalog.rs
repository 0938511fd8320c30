//! The tables that a caller may know of, with what was learned from their rows.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::profile::{ColumnProfile, TableProfile};
use crate::{Dialect, words};

#[derive(Clone, Debug)]
pub struct Catalog {
    pub dialect: Dialect,
    pub tables: Vec<Table>,
    pub relationships: Vec<Relationship>,
    /// Tables that exist but are left out. Queries on them are not checked.
    pub left_out: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Table {
    /// The file that holds its schema, where a source has several that do.
    pub database: Option<String>,
    pub schema: Option<String>,
    /// Whether a query must name the schema to reach it.
    pub needs_schema: bool,
    pub name: String,
    /// Whether its name must be written in this very case, as on most MySQL servers.
    pub minds_case: bool,
    pub is_view: bool,
    /// Whether its rows come from elsewhere: a full-text index, a foreign table or the like.
    pub is_virtual: bool,
    /// The schema and name of each table that it inherits from, and so shows its rows through.
    pub ancestors: Vec<(String, String)>,
    pub comment: Option<String>,
    /// What else people call it.
    pub synonyms: Vec<String>,
    /// From the engine's statistics, which may be old.
    pub estimated_rows: Option<u64>,
    pub columns: Vec<Column>,
    pub primary_key: Vec<usize>,
    /// Other sets of columns that the engine keeps unique.
    pub unique_keys: Vec<Vec<usize>>,
    /// Whether the engine's own `rowid` identifies its rows.
    pub has_row_id: bool,
    pub profile: Option<Arc<TableProfile>>,
}

#[derive(Clone, Debug, Default)]
pub struct Column {
    pub name: String,
    pub declared_type: String,
    pub kind: Kind,
    pub nullable: bool,
    pub comment: Option<String>,
    /// What else people call it.
    pub synonyms: Vec<String>,
    /// The labels of an enum type, in their declared order.
    pub choices: Vec<String>,
    /// A policy shows the caller something else in place of its values.
    pub is_masked: bool,
}

/// A family of types.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Integer,
    Real,
    Decimal,
    Text,
    Boolean,
    Date,
    Timestamp,
    Binary,
    #[default]
    Unknown,
}

impl Kind {
    pub fn is_number(self) -> bool {
        matches!(self, Self::Integer | Self::Real | Self::Decimal)
    }
}

/// A column, by its place in the catalog.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ColumnId {
    pub table: usize,
    pub column: usize,
}

/// Each row of `child` refers to one row of `parent`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Relationship {
    pub child: usize,
    pub parent: usize,
    /// The child's column, then the parent's.
    pub columns: Vec<(usize, usize)>,
    /// False when it was inferred from names and values.
    pub declared: bool,
}

impl Relationship {
    pub fn pairs(&self) -> impl Iterator<Item = (ColumnId, ColumnId)> + '_ {
        self.columns.iter().map(|&(child, parent)| {
            (
                ColumnId { table: self.child, column: child },
                ColumnId { table: self.parent, column: parent },
            )
        })
    }

    /// The table at the other end, if `table` is at one.
    pub fn across_from(&self, table: usize) -> Option<usize> {
        (self.child == table)
            .then_some(self.parent)
            .or((self.parent == table).then_some(self.child))
    }
}

impl Table {
    /// The names that a query must write to reach it.
    pub fn path(&self) -> impl Iterator<Item = &str> {
        let qualifiers = self.database.iter().chain(&self.schema).filter(|_| self.needs_schema);
        qualifiers.chain([&self.name]).map(String::as_str)
    }

    pub fn full_name(&self) -> String {
        self.path().collect::<Vec<_>>().join(".")
    }

    /// Its name as SQL text.
    pub fn spelled(&self, dialect: Dialect) -> String {
        self.path().map(|it| dialect.spell(it)).collect::<Vec<_>>().join(".")
    }

    pub fn noun(&self) -> String {
        words::noun(&self.name)
    }

    pub fn column_named(&self, name: &str) -> Option<usize> {
        let exact = self.columns.iter().position(|it| it.name == name);
        exact.or_else(|| self.columns.iter().position(|it| it.name.eq_ignore_ascii_case(name)))
    }

    pub fn column_profile(&self, column: usize) -> Option<&ColumnProfile> {
        self.profile.as_ref()?.columns.get(column)
    }

    /// Whether the profile covers every row as it is now.
    pub fn is_fully_profiled(&self) -> bool {
        self.profile.as_ref().is_some_and(|profile| profile.complete)
    }

    /// The sets of columns that identify a row: by declaration, or in all of today's rows.
    pub fn keys(&self) -> Vec<Vec<usize>> {
        let declared = std::iter::once(&self.primary_key).chain(&self.unique_keys);
        let mut keys: Vec<_> = declared.filter(|key| !key.is_empty()).cloned().collect();
        for column in 0..self.columns.len() {
            let is_unique =
                self.column_profile(column).is_some_and(|it| it.unique && it.nulls == 0);
            if is_unique && self.is_fully_profiled() && !keys.contains(&vec![column]) {
                keys.push(vec![column]);
            }
        }
        keys
    }

    /// The column that people know a row by, such as a name or a title.
    pub fn label_column(&self) -> Option<usize> {
        let is_label = |column: &Column, words: &[&str]| {
            let name = column.name.to_lowercase();
            column.kind == Kind::Text && words.iter().any(|word| name.ends_with(word))
        };
        let find = |words: &[&str]| self.columns.iter().position(|it| is_label(it, words));
        self.column_named("name").or_else(|| find(&["name"])).or_else(|| find(&["title", "label"]))
    }
}

impl Catalog {
    pub fn column(&self, id: ColumnId) -> &Column {
        &self.tables[id.table].columns[id.column]
    }

    pub fn profile(&self, id: ColumnId) -> Option<&ColumnProfile> {
        self.tables[id.table].column_profile(id.column)
    }

    /// `table.column`, for a message.
    pub fn name_of(&self, id: ColumnId) -> String {
        format!("{}.{}", self.tables[id.table].full_name(), self.column(id).name)
    }

    pub fn columns_of(&self, table: usize) -> impl Iterator<Item = ColumnId> + use<> {
        (0..self.tables[table].columns.len()).map(move |column| ColumnId { table, column })
    }

    pub fn all_columns(&self) -> impl Iterator<Item = ColumnId> + '_ {
        (0..self.tables.len()).flat_map(|table| self.columns_of(table))
    }

    /// The columns that this one refers to.
    pub fn parents_of(&self, id: ColumnId) -> impl Iterator<Item = ColumnId> + '_ {
        let own = self.relationships.iter().filter(move |it| it.child == id.table);
        own.flat_map(Relationship::pairs).filter(move |pair| pair.0 == id).map(|pair| pair.1)
    }

    pub fn is_referenced(&self, id: ColumnId) -> bool {
        let inbound = self.relationships.iter().filter(|it| it.parent == id.table);
        inbound.flat_map(Relationship::pairs).any(|pair| pair.1 == id)
    }

    /// Whether it is, by itself, its table's primary key.
    pub(crate) fn is_primary_key(&self, id: ColumnId) -> bool {
        self.tables[id.table].primary_key == [id.column]
    }

    /// Whether it identifies rows or refers to them, rather than describing them.
    pub fn is_identifier(&self, id: ColumnId) -> bool {
        self.is_primary_key(id)
            || self.parents_of(id).next().is_some()
            || self.is_referenced(id)
            || words::names_an_id(&self.column(id).name)
    }

    /// Whether it holds dates, by its type or by its values.
    pub fn holds_dates(&self, id: ColumnId) -> bool {
        matches!(self.column(id).kind, Kind::Date | Kind::Timestamp)
            || self.profile(id).is_some_and(|it| it.date_format.is_some())
    }

    /// The same catalog with only some of its tables.
    pub fn keeping(&self, is_kept: impl Fn(usize, &Table) -> bool) -> Self {
        let mut kept = Self {
            dialect: self.dialect,
            tables: Vec::new(),
            relationships: Vec::new(),
            left_out: self.left_out.clone(),
        };
        let mut places = vec![None; self.tables.len()];
        for (place, table) in self.tables.iter().enumerate() {
            if is_kept(place, table) {
                places[place] = Some(kept.tables.len());
                kept.tables.push(table.clone());
            } else {
                kept.left_out.push(table.name.clone());
            }
        }
        let moved = |it: &Relationship| {
            Some(Relationship {
                child: places[it.child]?,
                parent: places[it.parent]?,
                ..it.clone()
            })
        };
        kept.relationships = self.relationships.iter().filter_map(moved).collect();
        kept
    }
}
