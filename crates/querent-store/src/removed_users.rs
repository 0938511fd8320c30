//! Removing a user, with all that they left.
//!
//! Work that was under way may write a row for them afterwards. So their id is kept for a while,
//! and servers purge it again.

use jiff::Timestamp;

use crate::backend::cells;
use crate::{Store, StoreError, users};

impl Store {
    /// The first step of a removal, and the one that may refuse it: they can no longer sign in,
    /// and are no admin.
    pub async fn bar_user(&self, id: &str) -> Result<(), StoreError> {
        let transaction = self.write_accounts().await?;
        let user = users::get(&transaction, id).await?;
        let others = "SELECT id FROM users WHERE id <> $1 LIMIT 1";
        if transaction.first(others, cells![id]).await?.is_some() {
            users::require_another_admin(&transaction, &user).await?;
        }
        for statement in [
            "UPDATE users SET is_admin = 0, password_hash = NULL WHERE id = $1",
            "DELETE FROM api_keys WHERE owner = $1",
            "DELETE FROM sessions WHERE owner = $1",
        ] {
            transaction.execute(statement, cells![id]).await?;
        }
        transaction.commit().await
    }

    /// Deletes the user, and their rows in every table that has an `owner`.
    pub async fn purge_user(&self, id: &str) -> Result<(), StoreError> {
        let transaction = self.write_accounts().await?;
        let mut tables = transaction.owned_tables().await?;
        // Every other transaction locks a source first too, and then a conversation.
        tables.sort_by_key(|it| (it != "sources", it != "conversations"));
        for table in tables {
            let delete = format!("DELETE FROM \"{table}\" WHERE owner = $1");
            transaction.execute(&delete, cells![id]).await?;
        }
        if transaction.execute("DELETE FROM users WHERE id = $1", cells![id]).await? > 0 {
            let insert = "INSERT INTO removed_users (id, removed_at) VALUES ($1, $2)";
            transaction.execute(insert, cells![id, Timestamp::now()]).await?;
        }
        transaction.commit().await
    }

    /// Their ids, and when they were removed.
    pub async fn removed_users(&self) -> Result<Vec<(String, Timestamp)>, StoreError> {
        let select = "SELECT id, removed_at FROM removed_users";
        let rows = self.read().await?.query(select, cells![]).await?;
        rows.into_iter().map(|mut row| Ok((row.text()?, row.time()?))).collect()
    }

    pub async fn forget_removed_user(&self, id: &str) -> Result<(), StoreError> {
        self.change("DELETE FROM removed_users WHERE id = $1", cells![id]).await.map(drop)
    }
}
