//! The hosts that a server's members may connect to. The store does not look inside a rule.

use jiff::Timestamp;
use serde_json::json;

use crate::backend::{Lock, Session, cells};
use crate::{Store, StoreError};

impl Store {
    pub async fn allowed_hosts(&self) -> Result<Vec<String>, StoreError> {
        stored(&self.read().await?).await
    }

    /// `change` is given the rules, and no other writer comes between that and its result.
    ///
    /// When a rule goes, every source at a URL counts as updated, so that each replica opens it
    /// again under the new rules. Returns the new rules, and the ids of those sources.
    pub async fn change_allowed_hosts<E: From<StoreError>>(
        &self,
        change: impl FnOnce(Vec<String>) -> Result<Vec<String>, E>,
    ) -> Result<(Vec<String>, Vec<String>), E> {
        let transaction = self.write().await?;
        transaction.lock(Lock::Hosts).await?;
        let before = stored(&transaction).await?;
        let rules = change(before.clone())?;
        let is_narrower = before.iter().any(|it| !rules.contains(it));
        let upsert = "INSERT INTO allowed_hosts (id, rules) VALUES (1, $1) \
             ON CONFLICT (id) DO UPDATE SET rules = excluded.rules";
        transaction.execute(upsert, cells![&json!(rules)]).await?;
        let update = "UPDATE sources SET updated_at = $1 \
             WHERE is_registered = 1 AND shown_location LIKE '%://%' RETURNING id";
        let rows = match is_narrower {
            true => transaction.query(update, cells![Timestamp::now()]).await?,
            false => Vec::new(),
        };
        transaction.commit().await?;
        let ids: Result<Vec<_>, _> = rows.into_iter().map(|mut row| row.text()).collect();
        Ok((rules, ids?))
    }
}

async fn stored(session: &Session) -> Result<Vec<String>, StoreError> {
    let row = session.first("SELECT rules FROM allowed_hosts", cells![]).await?;
    row.map_or(Ok(Vec::new()), |mut it| it.json())
}
