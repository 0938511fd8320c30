//! The guard: it admits one read-only query and nothing else.
//!
//! The text that runs is the caller's own, never a printing of the tree. So the parser must read
//! that text as the engine will, and where the two could differ the guard refuses. That costs a few
//! odd but valid queries.

mod clauses;
mod functions;
mod limits;
mod parse;
mod refusal;
mod relations;
mod rewrite;
mod scan;
mod tokens;
mod tree;

use std::ops::Range;
use std::sync::Arc;

use sqlparser::ast::Query;

pub use self::functions::{harmless_functions, is_harmless_function};
pub use self::refusal::{Refusal, RefusalKind};
pub use self::scan::{Lexeme, LexemeKind, lexemes};
use crate::Dialect;

/// Decides whether SQL may run.
#[derive(Clone, Debug)]
pub struct Guard {
    dialect: Dialect,
    /// In lower case.
    allowed_functions: Vec<String>,
}

impl Guard {
    pub fn new(dialect: Dialect) -> Self {
        Self { dialect, allowed_functions: Vec::new() }
    }

    /// Also allows these functions, in any letter case. A bare name is allowed in every schema, a
    /// qualified one only as written.
    #[must_use]
    pub fn allowing(mut self, names: impl IntoIterator<Item = String>) -> Self {
        self.allowed_functions.extend(names.into_iter().map(|name| name.trim().to_lowercase()));
        self
    }

    pub fn dialect(&self) -> Dialect {
        self.dialect
    }

    pub fn admit(&self, sql: &str) -> Result<ReadOnlyQuery, Refusal> {
        limits::check_size(sql)?;
        let statement = tokens::read(self.dialect, sql)?;
        clauses::check(self.dialect, sql, &statement.tokens)?;
        let parsed = parse::query(self.dialect, sql, statement.tokens)?;
        tree::check(self, sql, &parsed.tree)?;
        Ok(ReadOnlyQuery {
            sql: sql.into(),
            statement: statement.range,
            dialect: self.dialect,
            tree: Arc::from(parsed.tree),
            tree_is_exact: statement.is_exact && parsed.is_exact,
        })
    }
}

/// A query that the guard admitted. Nothing else can build one.
#[derive(Clone, Debug)]
pub struct ReadOnlyQuery {
    sql: Arc<str>,
    statement: Range<usize>,
    dialect: Dialect,
    tree: Arc<Query>,
    tree_is_exact: bool,
}

impl ReadOnlyQuery {
    /// The text exactly as given, which the tree's spans refer to.
    pub fn sql(&self) -> &str {
        &self.sql
    }

    /// What runs: the text between any leading and trailing semicolons. It may end in a line
    /// comment, so start a new line before appending to it.
    pub fn statement(&self) -> &str {
        self.sql[self.statement.clone()].trim_ascii()
    }

    pub fn dialect(&self) -> Dialect {
        self.dialect
    }

    pub fn tree(&self) -> &Query {
        &self.tree
    }

    /// False when syntax had to be rewritten to parse. The tree then still holds every table and
    /// call, but printing it would not give the same query.
    pub fn tree_is_exact(&self) -> bool {
        self.tree_is_exact
    }
}
