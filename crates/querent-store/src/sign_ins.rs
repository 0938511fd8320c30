//! Passwords' hashes, the attempts at them, and the sessions that follow.

use std::time::Duration;

use jiff::Timestamp;

use crate::backend::{Row, Session, cells};
use crate::text::digest;
use crate::time::after;
use crate::{Store, StoreError, UserRecord, users};

/// Past this, a user's oldest sessions end.
const SESSIONS_PER_USER: u64 = 100;

impl Store {
    /// The id and the hash of the user of that name, if they have a password.
    pub async fn password_hash(&self, name: &str) -> Result<Option<(String, String)>, StoreError> {
        let select = "SELECT id, password_hash FROM users \
             WHERE folded_name = $1 AND password_hash IS NOT NULL";
        let row = self.read().await?.first(select, cells![users::folded(name)]).await?;
        row.map(|mut it| Ok((it.text()?, it.text()?))).transpose()
    }

    pub async fn has_passwords(&self) -> Result<bool, StoreError> {
        let select = "SELECT id FROM users WHERE password_hash IS NOT NULL LIMIT 1";
        Ok(self.read().await?.first(select, cells![]).await?.is_some())
    }

    /// Ends every session of theirs but the one with the hash `spared`.
    pub async fn set_password_hash(
        &self,
        id: &str,
        hash: Option<&str>,
        spared: Option<&str>,
    ) -> Result<(), StoreError> {
        let transaction = self.write_accounts().await?;
        let user = users::get(&transaction, id).await?;
        let update = "UPDATE users SET password_hash = $2 WHERE id = $1";
        transaction.execute(update, cells![id, hash]).await?;
        let delete = "DELETE FROM sessions WHERE owner = $1 AND hash <> $2";
        transaction.execute(delete, cells![id, spared.unwrap_or_default()]).await?;
        forget_attempts(&transaction, &user.name).await?;
        transaction.commit().await
    }

    /// Counts an attempt at a name, known or not. Returns how many there have been since its last
    /// success, and when that count starts afresh.
    pub async fn count_attempt(
        &self,
        name: &str,
        window: Duration,
    ) -> Result<(u64, Timestamp), StoreError> {
        let (transaction, now) = (self.write_accounts().await?, Timestamp::now());
        transaction
            .execute("DELETE FROM sign_in_attempts WHERE ends_at <= $1", cells![now])
            .await?;
        let upsert = "INSERT INTO sign_in_attempts (digest, attempts, ends_at) VALUES ($1, 1, $2) \
             ON CONFLICT (digest) DO UPDATE SET attempts = sign_in_attempts.attempts + 1 \
             RETURNING attempts, ends_at";
        let mut row = transaction.one(upsert, cells![name_digest(name), after(window)]).await?;
        transaction.commit().await?;
        Ok((row.count()?, row.time()?))
    }

    /// `checked` is the hash that their password matched, if they gave one. Returns `None` if the
    /// password has been changed since.
    pub async fn start_session(
        &self,
        owner: &str,
        hash: &str,
        checked: Option<&str>,
        lifetime: Duration,
    ) -> Result<Option<UserRecord>, StoreError> {
        let (transaction, now) = (self.write_accounts().await?, Timestamp::now());
        let user = users::get(&transaction, owner).await?;
        let select = "SELECT password_hash FROM users WHERE id = $1";
        let stored = transaction.one(select, cells![owner]).await?.optional(Row::text)?;
        if stored.as_deref() != checked {
            return transaction.commit().await.map(|()| None);
        }
        let prune = "DELETE FROM sessions WHERE expires_at <= $1 OR (owner = $2 AND hash NOT IN \
             (SELECT hash FROM sessions WHERE owner = $2 ORDER BY expires_at DESC LIMIT $3))";
        transaction.execute(prune, cells![now, owner, SESSIONS_PER_USER - 1]).await?;
        let insert = "INSERT INTO sessions (hash, owner, expires_at) VALUES ($1, $2, $3)";
        transaction.execute(insert, cells![hash, owner, after(lifetime)]).await?;
        forget_attempts(&transaction, &user.name).await?;
        transaction.commit().await?;
        Ok(Some(user))
    }

    /// When it expires, which may be in the past, and whose it is.
    pub async fn session(&self, hash: &str) -> Result<Option<(Timestamp, UserRecord)>, StoreError> {
        let select = format!(
            "SELECT expires_at, {} FROM sessions JOIN users ON users.id = owner WHERE hash = $1",
            users::COLUMNS
        );
        let row = self.read().await?.first(&select, cells![hash]).await?;
        row.map(|mut it| Ok((it.time()?, users::record(&mut it)?))).transpose()
    }

    pub async fn end_session(&self, hash: &str) -> Result<(), StoreError> {
        self.change("DELETE FROM sessions WHERE hash = $1", cells![hash]).await.map(drop)
    }
}

async fn forget_attempts(session: &Session, name: &str) -> Result<u64, StoreError> {
    let delete = "DELETE FROM sign_in_attempts WHERE digest = $1";
    session.execute(delete, cells![name_digest(name)]).await
}

/// What is typed as a name may be a password.
fn name_digest(name: &str) -> String {
    digest(&[&users::folded(name)])
}
