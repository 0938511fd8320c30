//! Access policies: which tables, columns and rows a caller may read.
//!
//! Each restricted table in a query is replaced by a *stand-in*: a filtered, masked subquery in a
//! WITH clause of our own, ahead of all the caller's text. The syntax tree says where, and the rest
//! of the text stays as it was written. Only listed syntax is let through, which costs some valid
//! queries.

mod edits;
mod enforcer;
mod filter;
mod functions;
mod permitted;
mod rules;
mod secrets;
mod stand_in;
mod values;
mod vetting;
mod walk;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use self::enforcer::{Enforcer, Rewritten};
pub use self::secrets::Secrets;
use crate::catalog::Catalog;
use crate::guard::Guard;
use crate::words;

/// Every name that we put in a query starts so, and none of the caller's may.
const PREFIX: &str = "querent_p";

/// What is kept from the people whom it applies to. A table is `name` or `schema.name`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    /// Tables and views that seem not to exist.
    pub hidden_tables: Vec<String>,
    /// The views that may be read. A view reads its tables whole, so all others are hidden.
    pub granted_views: Vec<String>,
    /// Rules for the columns and rows of tables and granted views.
    pub tables: BTreeMap<String, TablePolicy>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TablePolicy {
    /// Columns that seem not to exist.
    pub hidden_columns: Vec<String>,
    pub masked_columns: BTreeMap<String, Mask>,
    /// A SQL condition that each visible row meets. `:name` stands for the caller's attribute.
    pub row_filter: Option<String>,
}

/// What a column shows: NULL, `***`, `***` and the last four characters, or `***@domain`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Mask {
    Null,
    Redact,
    Last4,
    Email,
}

/// What is known of a caller, by name.
pub type Attributes = BTreeMap<String, Vec<String>>;

/// A policy does not fit a database. It names hidden things, so it is for the policy's author.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PolicyError {
    #[error("the policy names the table `{0}`, which the source lacks. Correct or remove it")]
    UnknownTable(String),
    #[error("the policy names the column `{column}`, which `{table}` lacks. Correct or remove it")]
    UnknownColumn { table: String, column: String },
    #[error("`{0}` is a table, which needs no grant. Remove it from granted_views")]
    NotAView(String),
    #[error("the row filter of `{table}` cannot be used: {cause}")]
    Filter { table: String, cause: String },
}

/// Why a query may not run. It tells of nothing that is hidden.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Denial {
    #[error("there is no table `{0}` that you may read. Check its name")]
    NoTable(String),
    #[error("there is no column `{0}`. Check its name and its table")]
    NoColumn(String),
    #[error("{0} cannot be used under your access policy. Write the query without it")]
    Unsupported(String),
    #[error("two tables of the query are called `{0}`. Give each an alias, and use it")]
    SameName(String),
    #[error("the query cannot be made to follow your access policy. Write a shorter, plainer one")]
    Unenforceable,
}

impl Denial {
    fn of(syntax: impl ToString) -> Self {
        Self::Unsupported(format!("`{}`", excerpt(syntax)))
    }
}

fn excerpt(text: impl ToString) -> String {
    words::excerpt(&text.to_string())
}

impl Policy {
    /// Whether every name is in the whole catalog, and every filter can be used on it.
    pub fn validate(&self, catalog: &Catalog, guard: &Guard) -> Result<(), PolicyError> {
        rules::check_grants(self, catalog)?;
        let restrictions = Restrictions::new(std::slice::from_ref(self), &Attributes::new());
        restrictions.enforcer(catalog.clone(), guard.clone()).map(drop)
    }

    /// Whether a filter may have a placeholder for this attribute.
    fn uses(&self, attribute: &str) -> bool {
        let placeholder = format!(":{attribute}");
        let goes_on = |c: char| c.is_ascii_alphanumeric() || c == '_';
        self.tables
            .values()
            .filter_map(|it| it.row_filter.as_ref())
            .any(|filter| filter.split(&placeholder).skip(1).any(|rest| !rest.starts_with(goes_on)))
    }
}

/// All the policies that hold for one caller.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Restrictions {
    policies: Vec<Policy>,
    attributes: Attributes,
}

impl Restrictions {
    /// What any policy hides is hidden, and a row must meet every filter.
    pub fn new(policies: &[Policy], attributes: &Attributes) -> Self {
        let mut policies = policies.to_vec();
        for policy in &mut policies {
            let columns = policy.tables.values_mut().map(|it| &mut it.hidden_columns);
            columns.chain([&mut policy.hidden_tables, &mut policy.granted_views]).for_each(as_set);
        }
        policies.sort_by_cached_key(|it| format!("{it:?}"));
        policies.dedup();
        let mut attributes = attributes.clone();
        attributes.retain(|name, _| policies.iter().any(|it| it.uses(name)));
        attributes.values_mut().for_each(as_set);
        Self { policies, attributes }
    }

    /// Callers with the same fingerprint see the same. It holds the filters, so show only a hash.
    pub fn fingerprint(&self) -> String {
        format!("{:?} {:?}", self.policies, self.attributes)
    }

    /// What the caller may know of a whole catalog: nothing, when a policy names what it lacks.
    pub fn permitted(&self, catalog: &Catalog) -> Catalog {
        match rules::of(&self.policies, catalog) {
            Ok(rules) => permitted::catalog(catalog, &rules),
            Err(_) => Catalog { left_out: Vec::new(), ..catalog.keeping(|_, _| false) },
        }
    }

    /// Absent when a policy names what the whole catalog lacks.
    pub fn secrets(&self, catalog: &Catalog) -> Option<Secrets> {
        Some(Secrets::of(catalog, &rules::of(&self.policies, catalog).ok()?))
    }

    /// `catalog` is the whole one, and `guard` has the functions that the filters may call.
    pub fn enforcer(&self, catalog: Catalog, guard: Guard) -> Result<Enforcer, PolicyError> {
        Enforcer::new(self, catalog, guard)
    }
}

fn as_set(names: &mut Vec<String>) {
    names.sort();
    names.dedup();
}
