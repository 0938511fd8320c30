//! Registered sources.

use jiff::Timestamp;
use secrecy::SecretString;
use serde::Serialize;
use uuid::Uuid;

use crate::backend::{Row, Transaction, cells};
use crate::secrets::{self, Purpose};
use crate::{Store, StoreError, schemas, unnamed};

pub(crate) const COLUMNS: &str = "id, owner, name, shown_location, engine, description, options, \
     created_at, updated_at, is_registered";

#[derive(Clone, Debug)]
pub struct SourceDetails {
    pub location: SecretString,
    /// Stored in the clear, so it must hold no secret.
    pub shown_location: String,
    pub engine: String,
    pub description: String,
    pub options: serde_json::Value,
}

/// What is absent stays as it is.
#[derive(Clone, Debug, Default)]
pub struct SourceChange {
    pub name: Option<String>,
    /// The location, how it is shown, and its engine.
    pub location: Option<(SecretString, String, String)>,
    pub description: Option<String>,
    pub options: Option<serde_json::Value>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SourceRecord {
    pub id: String,
    pub owner: String,
    pub name: String,
    pub shown_location: String,
    pub engine: String,
    pub description: String,
    pub options: serde_json::Value,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    /// If not, it has no secret, and its name is its location.
    pub is_registered: bool,
    /// Not stored: who uses it through this record, when that is not its owner.
    #[serde(skip)]
    pub guest: Option<String>,
}

impl Store {
    /// Takes over the unnamed source at that location, if there is one, with all its state.
    pub async fn add_source(
        &self,
        owner: &str,
        name: &str,
        details: &SourceDetails,
    ) -> Result<SourceRecord, StoreError> {
        let transaction = self.write().await?;
        let source = self.insert_source(&transaction, owner, name, details).await?;
        transaction.commit().await.map(|()| source)
    }

    pub(crate) async fn insert_source(
        &self,
        transaction: &Transaction,
        owner: &str,
        name: &str,
        details: &SourceDetails,
    ) -> Result<SourceRecord, StoreError> {
        let key = self.sealing_key(transaction, Purpose::Add).await?;
        // Under the unnamed source's folded name at first, so that it meets that row.
        let insert = format!(
            "INSERT INTO sources ({COLUMNS}, folded_name) \
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $8, 1, $9) \
             ON CONFLICT (owner, folded_name) DO UPDATE SET name = $3, engine = $5, \
             description = $6, options = $7, updated_at = $8, is_registered = 1 RETURNING id"
        );
        let parameters = cells![
            Uuid::now_v7().to_string(),
            owner,
            name,
            &details.shown_location,
            &details.engine,
            &details.description,
            &details.options,
            Timestamp::now(),
            unnamed::folded_name(&details.shown_location),
        ];
        let id = transaction.one(&insert, parameters).await?.text()?;
        let rename =
            format!("UPDATE sources SET folded_name = $2 WHERE id = $1 RETURNING {COLUMNS}");
        let source = match transaction.one(&rename, cells![id, folded(name)]).await {
            Err(StoreError::Duplicate) => Err(StoreError::NameTaken(name.to_owned())),
            outcome => record(outcome?),
        }?;
        secrets::put_location(transaction, &key, &source, &details.location).await?;
        Ok(source)
    }

    /// By name. Needs no key.
    pub async fn sources(&self, owner: &str) -> Result<Vec<SourceRecord>, StoreError> {
        let select =
            format!("SELECT {COLUMNS} FROM sources WHERE owner = $1 AND is_registered = 1");
        let rows = self.read().await?.query(&select, cells![owner]).await?;
        let mut sources = rows.into_iter().map(record).collect::<Result<Vec<_>, _>>()?;
        // A server would sort by its own collation.
        sources.sort_by_cached_key(|it| folded(&it.name));
        Ok(sources)
    }

    /// Names compare without regard to case.
    pub async fn source(
        &self,
        owner: &str,
        name: &str,
    ) -> Result<Option<SourceRecord>, StoreError> {
        let select = format!("SELECT {COLUMNS} FROM sources WHERE owner = $1 AND folded_name = $2");
        let row = self.read().await?.first(&select, cells![owner, folded(name)]).await?;
        row.map(record).transpose()
    }

    /// Whoever owns it, and registered or not: for a worker, which has the id from a job.
    pub async fn source_by_id(&self, id: &str) -> Result<Option<SourceRecord>, StoreError> {
        let select = format!("SELECT {COLUMNS} FROM sources WHERE id = $1");
        self.read().await?.first(&select, cells![id]).await?.map(record).transpose()
    }

    /// Needs none of the store's keys. A source that now points elsewhere loses its recorded schema.
    pub async fn edit_source(
        &self,
        source: &SourceRecord,
        change: &SourceChange,
    ) -> Result<SourceRecord, StoreError> {
        let transaction = self.write().await?;
        let edited = self.update_source(&transaction, source, change).await?;
        transaction.commit().await.map(|()| edited)
    }

    pub(crate) async fn update_source(
        &self,
        transaction: &Transaction,
        source: &SourceRecord,
        change: &SourceChange,
    ) -> Result<SourceRecord, StoreError> {
        // The key's lock comes before the row's, as it does in `add_source`.
        let replacement = match &change.location {
            Some((location, ..)) => {
                Some((self.sealing_key(transaction, Purpose::Replace).await?, location))
            }
            None => None,
        };
        let update = format!(
            "UPDATE sources SET name = COALESCE($3, name), folded_name = COALESCE($4, folded_name), \
             shown_location = COALESCE($5, shown_location), engine = COALESCE($6, engine), \
             description = COALESCE($7, description), options = COALESCE($8, options), \
             updated_at = $9 WHERE id = $1 AND owner = $2 RETURNING {COLUMNS}"
        );
        let parameters = cells![
            &source.id,
            &source.owner,
            change.name.as_ref(),
            change.name.as_deref().map(folded),
            change.location.as_ref().map(|(_, shown, _)| shown),
            change.location.as_ref().map(|(_, _, engine)| engine),
            change.description.as_ref(),
            change.options.as_ref(),
            Timestamp::now(),
        ];
        let row = match (transaction.first(&update, parameters).await, &change.name) {
            (Err(StoreError::Duplicate), Some(name)) => Err(StoreError::NameTaken(name.clone())),
            (outcome, _) => outcome,
        }?;
        let edited = record(row.ok_or_else(|| source.removed())?)?;
        if let Some((key, location)) = replacement {
            secrets::put_location(transaction, &key, &edited, location).await?;
            if edited.shown_location != source.shown_location {
                schemas::forget(transaction, source).await?;
            }
        }
        Ok(edited)
    }

    /// Also removes every row that belongs to the source. Removing it again does nothing.
    pub async fn remove_source(&self, source: &SourceRecord) -> Result<(), StoreError> {
        let delete = "DELETE FROM sources WHERE id = $1 AND owner = $2";
        self.change(delete, cells![&source.id, &source.owner]).await.map(drop)
    }

    /// A transaction during which the source cannot be removed.
    pub(crate) async fn write_for(&self, source: &SourceRecord) -> Result<Transaction, StoreError> {
        let transaction = self.write().await?;
        let is_there = hold(&transaction, &source.owner, &source.id).await?;
        is_there.then_some(transaction).ok_or_else(|| source.removed())
    }

    /// The same, and one at a time for each source.
    pub(crate) async fn write_alone(
        &self,
        source: &SourceRecord,
    ) -> Result<Transaction, StoreError> {
        let transaction = self.write().await?;
        let lock = transaction.row_locks().update;
        let select = format!("SELECT id FROM sources WHERE id = $1 AND owner = $2 {lock}");
        let row = transaction.first(&select, cells![&source.id, &source.owner]).await?;
        row.map(|_| transaction).ok_or_else(|| source.removed())
    }
}

/// Keeps the source from being removed, if it is still there. A transaction that adds a row to a
/// source does this before it locks any other, as a removal does, or the two could deadlock.
/// Returns whether it is there and is that owner's.
pub(crate) async fn hold(
    transaction: &Transaction,
    owner: &str,
    id: &str,
) -> Result<bool, StoreError> {
    let lock = transaction.row_locks().keep;
    let select = format!("SELECT owner FROM sources WHERE id = $1 {lock}");
    let row = transaction.first(&select, cells![id]).await?;
    Ok(row.map(|mut it| it.text()).transpose()?.is_some_and(|it| it == owner))
}

impl SourceRecord {
    pub fn used_by(self, user: &str) -> Self {
        Self { guest: (user != self.owner).then(|| user.to_owned()), ..self }
    }

    /// Who owns the conversations and lessons that are written through this record.
    pub fn user(&self) -> &str {
        self.guest.as_ref().unwrap_or(&self.owner)
    }

    pub(crate) fn removed(&self) -> StoreError {
        StoreError::Removed(self.name.clone())
    }
}

fn folded(name: &str) -> String {
    name.to_lowercase()
}

pub(crate) fn record(mut row: Row) -> Result<SourceRecord, StoreError> {
    Ok(SourceRecord {
        id: row.text()?,
        owner: row.text()?,
        name: row.text()?,
        shown_location: row.text()?,
        engine: row.text()?,
        description: row.text()?,
        options: row.json()?,
        created_at: row.time()?,
        updated_at: row.time()?,
        is_registered: row.flag()?,
        guest: None,
    })
}
