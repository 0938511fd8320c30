//! A source's entry in the store.

use querent_sources::files::ImportOptions;
use querent_sql::catalog::Catalog;
use querent_store::{SourceRecord, Store};
use serde::{Deserialize, Serialize};

use super::opening::Origin;
use super::outline::{self, TableOutline};
use crate::{Caller, Error};

/// The handle to all that is kept for one source.
#[derive(Clone)]
pub struct Registration {
    pub store: Store,
    pub record: SourceRecord,
}

/// The `options` of a source's record.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct StoredOptions {
    pub import: ImportOptions,
    /// Of an unnamed source: its URL had parameters, which are not kept.
    pub had_parameters: bool,
    pub origin: Origin,
}

impl StoredOptions {
    /// Options that cannot be read never give a source an admin's terms.
    pub fn of(record: &SourceRecord) -> Self {
        Self::deserialize(&record.options).unwrap_or_else(|_| {
            let is_confined = record.options.get("origin").is_some_and(|it| it != "admin");
            let origin = if is_confined { Origin::Member } else { Origin::Admin };
            Self { origin, ..Self::default() }
        })
    }
}

impl Registration {
    pub(crate) fn require_manager(&self, caller: &Caller) -> Result<(), Error> {
        let (name, is_operators) = (&self.record.name, self.record.owner == Caller::OPERATOR);
        match caller.manages(&self.record) {
            true => Ok(()),
            false if is_operators => {
                Err(Error::Forbidden(format!("only an admin may do this to {name}. Ask one")))
            }
            false => {
                Err(Error::Forbidden(format!("only the owner of {name} may do this. Ask them")))
            }
        }
    }

    /// The tables as they were last seen.
    pub(super) async fn outline(&self) -> Result<Option<Vec<TableOutline>>, Error> {
        let recorded = self.store.schema(&self.record).await?;
        Ok(recorded.and_then(|it| serde_json::from_value(it.outline).ok()))
    }

    /// Records the schema as it is now, and returns how it differs from the one before.
    pub(crate) async fn notice_changes(&self, catalog: &Catalog) -> Result<Vec<String>, Error> {
        let (before, now) = (self.outline().await?, outline::of(catalog));
        if before.as_ref() != Some(&now) {
            self.store.record_schema(&self.record, &serde_json::json!(now)).await?;
        }
        Ok(before.map(|it| outline::changes(&it, &now)).unwrap_or_default())
    }
}
