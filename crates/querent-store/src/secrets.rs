//! Encrypted values, and rotating their key.
//!
//! A store keeps to one key, so that every replica reads what any other writes: a new secret goes
//! under the key that is in use, and only a rotation moves to another. The exception is replacing a
//! secret, which is the way out when the key is lost. Adding and rotating then refuse wherever one
//! of the two keys is missing, so the split does not go unnoticed.

use std::sync::Arc;

use secrecy::SecretString;

use crate::backend::{Lock, Row, Transaction, cells};
use crate::key::Key;
use crate::keyring::Keys;
use crate::{KeyPlace, SourceRecord, Store, StoreError};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rotation {
    /// How many were encrypted again.
    pub secrets: usize,
    pub key_place: KeyPlace,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Add,
    Replace,
}

impl Store {
    pub async fn location(&self, source: &SourceRecord) -> Result<SecretString, StoreError> {
        let select = "SELECT key_id, sealed FROM secrets WHERE id = $1 AND owner = $2";
        let row = self.read().await?.first(select, cells![&source.id, &source.owner]).await?;
        let mut row = row.ok_or_else(|| source.removed())?;
        let (key_id, sealed) = (row.text()?, row.text()?);
        // Keys are read after the row, because a rotation writes its key before its rows.
        let keys = self.keyring.keys().await?;
        let name = source.name.clone();
        match find(&keys, &key_id) {
            Some(key) => key.open(&source.id, &sealed).ok_or(StoreError::Altered(name)),
            None => Err(StoreError::MissingKey { name, place: self.key_place() }),
        }
    }

    /// How many of the store's secrets are under a key that this process lacks.
    pub async fn locked_secrets(&self) -> Result<usize, StoreError> {
        let rows = self.read().await?.query("SELECT key_id FROM secrets", cells![]).await?;
        let keys = self.keyring.keys().await?;
        let is_locked = |mut row: Row| Ok(find(&keys, &row.text()?).is_none());
        rows.into_iter().map(|row| is_locked(row).map(usize::from)).sum()
    }

    /// The new key reaches the disk first, beside the old ones, and then every secret moves to it in
    /// one transaction. So wherever this is stopped, each secret's key is at hand.
    pub async fn rotate_key(&self) -> Result<Rotation, StoreError> {
        let transaction = self.write().await?;
        transaction.lock(Lock::Secrets).await?;
        let select = "SELECT secrets.id, key_id, sealed, COALESCE(sources.name, secrets.id) \
             FROM secrets LEFT JOIN sources ON sources.id = source_id";
        let rows = transaction.query(select, cells![]).await?;
        let keys = self.keyring.keys().await?;
        let mut opened = Vec::new();
        for mut row in rows {
            let (id, key_id, sealed, name) = (row.text()?, row.text()?, row.text()?, row.text()?);
            let key = find(&keys, &key_id).ok_or_else(|| self.other_key_in_use())?;
            opened.push((key.open(&id, &sealed).ok_or(StoreError::Altered(name))?, id));
        }
        let key = self.keyring.next().await?;
        for (secret, id) in &opened {
            let update = "UPDATE secrets SET key_id = $2, sealed = $3 WHERE id = $1";
            transaction.execute(update, cells![id, &key.id, key.seal(id, secret)?]).await?;
        }
        transaction.commit().await?;
        Ok(Rotation { secrets: opened.len(), key_place: self.key_place() })
    }

    /// Holds off any rotation until the transaction ends.
    pub(crate) async fn sealing_key(
        &self,
        transaction: &Transaction,
        purpose: Purpose,
    ) -> Result<Arc<Key>, StoreError> {
        transaction.lock(Lock::Secrets).await?;
        let rows = transaction.query("SELECT DISTINCT key_id FROM secrets", cells![]).await?;
        let in_use = rows.into_iter().map(|mut row| row.text()).collect::<Result<Vec<_>, _>>()?;
        let keys = self.keyring.keys().await?;
        if purpose == Purpose::Add && in_use.iter().any(|id| find(&keys, id).is_none()) {
            return Err(self.other_key_in_use());
        }
        match keys.into_iter().find(|key| in_use.contains(&key.id)) {
            Some(key) => Ok(key),
            None => self.keyring.newest().await,
        }
    }

    fn other_key_in_use(&self) -> StoreError {
        StoreError::OtherKeyInUse(self.key_place())
    }
}

pub(crate) async fn put_location(
    transaction: &Transaction,
    key: &Key,
    source: &SourceRecord,
    location: &SecretString,
) -> Result<(), StoreError> {
    let upsert = "INSERT INTO secrets (id, owner, source_id, key_id, sealed) \
         VALUES ($1, $2, $1, $3, $4) \
         ON CONFLICT (id) DO UPDATE SET key_id = excluded.key_id, sealed = excluded.sealed";
    let parameters = cells![&source.id, &source.owner, &key.id, key.seal(&source.id, location)?];
    transaction.execute(upsert, parameters).await.map(drop)
}

fn find<'a>(keys: &'a Keys, id: &str) -> Option<&'a Key> {
    keys.iter().find(|key| key.id == id).map(Arc::as_ref)
}
