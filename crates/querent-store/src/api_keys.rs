//! API keys, of which only a hash is kept.

use jiff::Timestamp;

use crate::backend::{Row, cells};
use crate::text::plain;
use crate::{Store, StoreError, UserRecord, users};

const KEYS_PER_USER: u64 = 100;
const COLUMNS: &str =
    "api_keys.id, api_keys.name, prefix, is_open_webui, api_keys.created_at, expires_at, used_at";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ApiKeyRecord {
    pub id: String,
    pub name: String,
    /// Its first characters, to tell it by.
    pub prefix: String,
    pub is_open_webui: bool,
    pub created_at: Timestamp,
    pub expires_at: Option<Timestamp>,
    pub used_at: Option<Timestamp>,
}

impl Store {
    pub async fn add_api_key(
        &self,
        owner: &str,
        hash: &str,
        key: &ApiKeyRecord,
    ) -> Result<(), StoreError> {
        let transaction = self.write_accounts().await?;
        users::get(&transaction, owner).await?;
        let count = "SELECT COUNT(*) FROM api_keys WHERE owner = $1";
        if transaction.one(count, cells![owner]).await?.count()? >= KEYS_PER_USER {
            return Err(StoreError::TooManyKeys(KEYS_PER_USER));
        }
        let insert = "INSERT INTO api_keys \
             (id, owner, hash, name, prefix, is_open_webui, created_at, expires_at) \
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8)";
        let ApiKeyRecord { id, name, prefix, is_open_webui, created_at, expires_at, .. } = key;
        let parameters =
            cells![id, owner, hash, name, prefix, *is_open_webui, *created_at, *expires_at];
        transaction.execute(insert, parameters).await?;
        transaction.commit().await
    }

    /// One user's, or else everyone's. Oldest first.
    pub async fn api_keys(
        &self,
        owner: Option<&str>,
    ) -> Result<Vec<(ApiKeyRecord, UserRecord)>, StoreError> {
        match owner {
            Some(owner) => self.find_api_keys("owner = $1", owner).await,
            None => self.find_api_keys("owner <> $1", "").await,
        }
    }

    pub async fn api_key(
        &self,
        id: &str,
    ) -> Result<Option<(ApiKeyRecord, UserRecord)>, StoreError> {
        Ok(self.find_api_keys("api_keys.id = $1", id).await?.pop())
    }

    /// Even one that has expired.
    pub async fn api_key_by_hash(
        &self,
        hash: &str,
    ) -> Result<Option<(ApiKeyRecord, UserRecord)>, StoreError> {
        Ok(self.find_api_keys("hash = $1", hash).await?.pop())
    }

    pub async fn note_api_key_use(&self, id: &str) -> Result<(), StoreError> {
        let update = "UPDATE api_keys SET used_at = $2 WHERE id = $1";
        self.change(update, cells![id, Timestamp::now()]).await.map(drop)
    }

    pub async fn remove_api_key(&self, id: &str) -> Result<(), StoreError> {
        self.change("DELETE FROM api_keys WHERE id = $1", cells![id]).await.map(drop)
    }

    async fn find_api_keys(
        &self,
        condition: &str,
        value: &str,
    ) -> Result<Vec<(ApiKeyRecord, UserRecord)>, StoreError> {
        let select = format!(
            "SELECT {COLUMNS}, {} FROM api_keys JOIN users ON users.id = owner \
             WHERE {condition} ORDER BY api_keys.created_at",
            users::COLUMNS
        );
        let rows = self.read().await?.query(&select, cells![plain(value)]).await?;
        rows.into_iter().map(|mut row| Ok((record(&mut row)?, users::record(&mut row)?))).collect()
    }
}

fn record(row: &mut Row) -> Result<ApiKeyRecord, StoreError> {
    Ok(ApiKeyRecord {
        id: row.text()?,
        name: row.text()?,
        prefix: row.text()?,
        is_open_webui: row.flag()?,
        created_at: row.time()?,
        expires_at: row.optional(Row::time)?,
        used_at: row.optional(Row::time)?,
    })
}
