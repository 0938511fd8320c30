//! The bytes of uploaded files, in chunks.
//!
//! An upload is written in many short transactions, so that it holds nobody up. It belongs to no
//! source until it is whole, and one that never gets there is abandoned.

use std::collections::HashSet;
use std::time::Duration;

use jiff::Timestamp;

use crate::backend::{BATCH_KEYS, Cell, Lock, Transaction, cells, placeholders};
use crate::time::ago;
use crate::{SourceChange, SourceDetails, SourceRecord, Store, StoreError};

pub struct NewUpload<'a> {
    pub id: &'a str,
    pub owner: &'a str,
    pub bytes: u64,
    /// The source whose files it will replace, which then do not count.
    pub replaces: Option<&'a str>,
    /// For all the owner's uploads together.
    pub most_bytes: u64,
}

impl Store {
    /// Sets the room aside. The inner `Err` holds the bytes in use, when there is none.
    pub async fn begin_upload(&self, new: &NewUpload<'_>) -> Result<Result<(), u64>, StoreError> {
        let transaction = self.write().await?;
        transaction.lock(Lock::Uploads).await?;
        let sum = "SELECT CAST(COALESCE(SUM(bytes), 0) AS BIGINT) FROM uploads \
             WHERE owner = $1 AND (source_id IS NULL OR source_id <> $2)";
        let parameters = cells![new.owner, new.replaces.unwrap_or_default()];
        let used = transaction.one(sum, parameters).await?.count()?;
        if used.saturating_add(new.bytes) > new.most_bytes {
            return Ok(Err(used));
        }
        let insert = "INSERT INTO uploads (id, owner, bytes, created_at) VALUES ($1, $2, $3, $4)";
        transaction.execute(insert, cells![new.id, new.owner, new.bytes, Timestamp::now()]).await?;
        transaction.commit().await.map(Ok)
    }

    /// Files and their chunks are numbered from 0.
    pub async fn put_chunk(
        &self,
        upload: &str,
        file: usize,
        position: usize,
        content: Vec<u8>,
    ) -> Result<(), StoreError> {
        let insert = "INSERT INTO upload_chunks (upload_id, owner, file, position, content) \
             SELECT id, owner, $2, $3, $4 FROM uploads WHERE id = $1";
        let parameters = cells![upload, file, position, Cell::Bytes(content)];
        self.change(insert, parameters).await?.then_some(()).ok_or(StoreError::UploadGone)
    }

    pub async fn chunk(
        &self,
        upload: &str,
        file: usize,
        position: usize,
    ) -> Result<Vec<u8>, StoreError> {
        let select = "SELECT content FROM upload_chunks \
             WHERE upload_id = $1 AND file = $2 AND position = $3";
        let row = self.read().await?.first(select, cells![upload, file, position]).await?;
        row.ok_or(StoreError::UploadGone)?.bytes()
    }

    pub async fn add_uploaded_source(
        &self,
        owner: &str,
        name: &str,
        details: &SourceDetails,
        upload: &str,
    ) -> Result<SourceRecord, StoreError> {
        let transaction = self.write().await?;
        let source = self.insert_source(&transaction, owner, name, details).await?;
        attach(transaction, source, upload).await
    }

    /// The source's earlier files go in the same transaction.
    pub async fn replace_upload(
        &self,
        source: &SourceRecord,
        change: &SourceChange,
        upload: &str,
    ) -> Result<SourceRecord, StoreError> {
        let transaction = self.write().await?;
        let source = self.update_source(&transaction, source, change).await?;
        transaction.execute("DELETE FROM uploads WHERE source_id = $1", cells![&source.id]).await?;
        attach(transaction, source, upload).await
    }

    /// Does nothing to one that has become a source's.
    pub async fn abandon_upload(&self, id: &str) -> Result<(), StoreError> {
        let delete = "DELETE FROM uploads WHERE id = $1 AND source_id IS NULL";
        self.change(delete, cells![id]).await.map(drop)
    }

    /// Those that a killed process left. Writes only if there are some.
    pub async fn abandon_uploads_older_than(&self, age: Duration) -> Result<(), StoreError> {
        let select = "SELECT id FROM uploads WHERE source_id IS NULL AND created_at < $1";
        let rows = self.read().await?.query(select, cells![ago(age)]).await?;
        for mut row in rows {
            self.abandon_upload(&row.text()?).await?;
        }
        Ok(())
    }

    /// Those of the ids that are a source's or an upload's.
    pub async fn existing_ids(&self, ids: &[String]) -> Result<HashSet<String>, StoreError> {
        let mut existing = HashSet::new();
        for batch in ids.chunks(BATCH_KEYS) {
            let list = placeholders(1, batch.len());
            let select = format!(
                "SELECT id FROM sources WHERE id IN ({list}) \
                 UNION ALL SELECT id FROM uploads WHERE id IN ({list})"
            );
            let parameters = Vec::from_iter(batch.iter().map(Cell::from));
            for mut row in self.read().await?.query(&select, parameters).await? {
                existing.insert(row.text()?);
            }
        }
        Ok(existing)
    }
}

async fn attach(
    transaction: Transaction,
    source: SourceRecord,
    upload: &str,
) -> Result<SourceRecord, StoreError> {
    let update = "UPDATE uploads SET source_id = $2 WHERE id = $1";
    match transaction.execute(update, cells![upload, &source.id]).await? {
        0 => Err(StoreError::UploadGone),
        _ => transaction.commit().await.map(|()| source),
    }
}
