//! A source's embeddings, all of one model, by the hash of their text.
//!
//! A text waits here until it has its vector, so a worker needs no access to the source's database.

use crate::backend::{
    BATCH_KEYS, BATCH_ROWS, Cell, Row, Transaction, cells, placeholders, value_rows,
};
use crate::text::plain;
use crate::{SourceRecord, Store, StoreError};

/// The rows of source `$1` and owner `$2`, if they are of model `$3`.
const OF_MODEL: &str = "FROM vectors WHERE source_id = $1 \
     AND EXISTS (SELECT 1 FROM sources WHERE id = $1 AND owner = $2 AND vector_model = $3)";

impl Store {
    /// Each hash, with its vector unless that is pending. In no order.
    pub async fn vectors(
        &self,
        source: &SourceRecord,
        model: &str,
    ) -> Result<Vec<(String, Option<Vec<u8>>)>, StoreError> {
        let select = format!("SELECT hash, vector {OF_MODEL}");
        let parameters = cells![&source.id, &source.owner, model];
        let rows = self.read().await?.query(&select, parameters).await?;
        rows.into_iter().map(|mut row| Ok((row.text()?, row.optional(Row::bytes)?))).collect()
    }

    /// How many are made, and how many are wanted.
    pub async fn vector_counts(&self, source_id: &str) -> Result<(u64, u64), StoreError> {
        let select = "SELECT (SELECT COUNT(*) FROM vectors WHERE source_id = $1), \
             (SELECT COUNT(*) FROM vectors WHERE source_id = $1 AND vector IS NULL)";
        let mut row = self.read().await?.one(select, cells![source_id]).await?;
        let (wanted, pending) = (row.count()?, row.count()?);
        Ok((wanted - pending, wanted))
    }

    /// Rises with each change. Read it before the vectors, or a change between the two is missed.
    pub async fn vector_version(&self, source: &SourceRecord) -> Result<i64, StoreError> {
        let select = "SELECT vector_version FROM sources WHERE id = $1 AND owner = $2";
        let row = self.read().await?.first(select, cells![&source.id, &source.owner]).await?;
        row.ok_or_else(|| source.removed())?.integer()
    }

    /// Adds the hashes and texts that are missing, as pending. Returns whether it dropped those of
    /// another model.
    pub async fn want_vectors(
        &self,
        source: &SourceRecord,
        model: &str,
        texts: &[(String, String)],
    ) -> Result<bool, StoreError> {
        let transaction = self.write_alone(source).await?;
        let mut dropped = 0;
        if !has_model(&transaction, source, model).await? {
            let update = "UPDATE sources SET vector_model = $2 WHERE id = $1";
            transaction.execute(update, cells![&source.id, model]).await?;
            let delete = "DELETE FROM vectors WHERE source_id = $1";
            dropped = transaction.execute(delete, cells![&source.id]).await?;
        }
        let last = "SELECT COALESCE(MAX(position), 0) FROM vectors \
             WHERE source_id = $1 AND vector IS NULL";
        let mut position = transaction.one(last, cells![&source.id]).await?.integer()?;
        let mut added = 0;
        for batch in texts.chunks(BATCH_ROWS) {
            let insert = format!(
                "INSERT INTO vectors (source_id, owner, hash, position, text) VALUES {} \
                 ON CONFLICT DO NOTHING",
                value_rows(2, 3, batch.len())
            );
            let mut parameters = cells![&source.id, &source.owner];
            for (hash, text) in batch {
                position += 1;
                parameters.extend(cells![hash, position, plain(text)]);
            }
            added += transaction.execute(&insert, parameters).await?;
        }
        commit(transaction, source, dropped + added).await?;
        Ok(dropped > 0)
    }

    /// Hashes and texts, in the order in which they were wanted.
    pub async fn pending_texts(
        &self,
        source: &SourceRecord,
        model: &str,
        limit: usize,
    ) -> Result<Vec<(String, String)>, StoreError> {
        let select =
            format!("SELECT hash, text {OF_MODEL} AND vector IS NULL ORDER BY position LIMIT $4");
        let parameters = cells![&source.id, &source.owner, model, limit];
        let rows = self.read().await?.query(&select, parameters).await?;
        rows.into_iter().map(|mut row| Ok((row.text()?, row.text()?))).collect()
    }

    /// Ignores those that are no longer wanted, and all of them if the model has changed.
    pub async fn put_vectors(
        &self,
        source: &SourceRecord,
        model: &str,
        vectors: &[(String, Vec<u8>)],
    ) -> Result<(), StoreError> {
        let transaction = self.write_alone(source).await?;
        let vectors = if has_model(&transaction, source, model).await? { vectors } else { &[] };
        let mut changed = 0;
        for batch in vectors.chunks(BATCH_KEYS) {
            let size = batch.len();
            let cases: String =
                (2..size + 2).map(|hash| format!("WHEN ${hash} THEN ${} ", hash + size)).collect();
            let update = format!(
                "UPDATE vectors SET text = NULL, vector = CASE hash {cases} END \
                 WHERE source_id = $1 AND hash IN ({})",
                placeholders(2, size)
            );
            let mut parameters = cells![&source.id];
            parameters.extend(batch.iter().map(|(hash, _)| Cell::from(hash)));
            parameters.extend(batch.iter().map(|(_, vector)| Cell::Bytes(vector.clone())));
            changed += transaction.execute(&update, parameters).await?;
        }
        commit(transaction, source, changed).await
    }

    pub async fn drop_vectors(
        &self,
        source: &SourceRecord,
        hashes: &[String],
    ) -> Result<(), StoreError> {
        let transaction = self.write_alone(source).await?;
        let mut dropped = 0;
        for batch in hashes.chunks(BATCH_KEYS) {
            let delete = format!(
                "DELETE FROM vectors WHERE source_id = $1 AND hash IN ({})",
                placeholders(2, batch.len())
            );
            let mut parameters = cells![&source.id];
            parameters.extend(batch.iter().map(Cell::from));
            dropped += transaction.execute(&delete, parameters).await?;
        }
        commit(transaction, source, dropped).await
    }
}

async fn has_model(
    transaction: &Transaction,
    source: &SourceRecord,
    model: &str,
) -> Result<bool, StoreError> {
    let select = "SELECT id FROM sources WHERE id = $1 AND vector_model = $2";
    Ok(transaction.first(select, cells![&source.id, model]).await?.is_some())
}

async fn commit(
    transaction: Transaction,
    source: &SourceRecord,
    changed_rows: u64,
) -> Result<(), StoreError> {
    if changed_rows > 0 {
        let raise = "UPDATE sources SET vector_version = vector_version + 1 WHERE id = $1";
        transaction.execute(raise, cells![&source.id]).await?;
    }
    transaction.commit().await
}
