//! Who is asking, and which tables their questions are about.

use querent_sql::catalog::Table;
use wildmatch::WildMatch;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Caller {
    pub name: String,
    pub tables: TablePatterns,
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
