//! Who is asking, and which tables their questions are about.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use querent_sql::catalog::Table;
use wildmatch::WildMatch;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Caller {
    /// What owns their records in the store: a user's id, or `Caller::OPERATOR`.
    pub name: String,
    pub tables: TablePatterns,
    /// Absent for the operator.
    pub person: Option<Arc<Person>>,
}

/// A server's user.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Person {
    pub login: String,
    pub is_admin: bool,
    pub groups: BTreeSet<String>,
    /// What row filters may use.
    pub attributes: BTreeMap<String, Vec<String>>,
}

impl Caller {
    /// Whoever runs the program, and can read its files anyway.
    pub const OPERATOR: &str = "local";

    pub fn operator(tables: TablePatterns) -> Self {
        Self { name: Self::OPERATOR.to_owned(), tables, person: None }
    }

    /// What people call them.
    pub fn login(&self) -> &str {
        self.person.as_ref().map_or(&self.name, |it| &it.login)
    }

    /// True of the operator too.
    pub fn is_admin(&self) -> bool {
        self.person.as_ref().is_none_or(|it| it.is_admin)
    }
}

/// Patterns with `*` and `?`, in any letter case. A table that they leave out is not profiled,
/// shown to a model or checked. They grant nothing and forbid nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct TablePatterns {
    /// Every table, when empty.
    pub include: Vec<String>,
    pub exclude: Vec<String>,
}

impl TablePatterns {
    /// Those of these tables that are in one schema.
    pub fn within_schema(self, schema: &str) -> Self {
        let include = if self.include.is_empty() { vec!["*".to_owned()] } else { self.include };
        let include = include.iter().map(|it| format!("{schema}.{}", it.trim())).collect();
        Self { include, exclude: self.exclude }
    }

    pub(crate) fn admit(&self, table: &Table) -> bool {
        let qualified = table.schema.as_ref().map(|schema| format!("{schema}.{}", table.name));
        let matches = |pattern: &String| {
            let pattern = WildMatch::new_case_insensitive(pattern.trim());
            pattern.matches(&table.name) || qualified.as_ref().is_some_and(|it| pattern.matches(it))
        };
        (self.include.is_empty() || self.include.iter().any(matches))
            && !self.exclude.iter().any(matches)
    }
}
