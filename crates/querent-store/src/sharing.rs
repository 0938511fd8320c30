//! Who a source is shared with, and its policies. The store does not look inside a policy.

use jiff::Timestamp;
use serde_json::Value;

use crate::backend::{Cell, Row, cells, placeholders};
use crate::sources::{self, COLUMNS};
use crate::{SourceRecord, Store, StoreError};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Grantee {
    Everyone,
    Group(String),
    /// By id.
    User(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct ShareRecord {
    pub grantee: Grantee,
    /// For a share with a user, their login.
    pub owner_name: String,
    pub created_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PolicyRecord {
    pub group: String,
    pub body: Value,
    pub updated_at: Timestamp,
}

/// The ways in which one caller comes to a source.
#[derive(Default)]
pub struct Reach<'a> {
    /// All the registered sources of these.
    pub owners: Vec<&'a str>,
    /// The registered sources that are shared with any of these.
    pub grantees: Vec<Grantee>,
    /// One more, registered or not.
    pub id: Option<&'a str>,
}

pub struct Reached {
    pub source: SourceRecord,
    /// Its owner's login, or else the owner as it is stored.
    pub owner_name: String,
    /// Those of every group.
    pub policies: Vec<PolicyRecord>,
}

impl Store {
    /// Oldest first. It is one statement, so that no share is seen without the policies of its time.
    pub async fn reach(&self, reach: &Reach<'_>) -> Result<Vec<Reached>, StoreError> {
        let list = |first, count| match count {
            0 => "NULL".to_owned(),
            _ => placeholders(first, count),
        };
        let owners = list(2, reach.owners.len());
        let grantees = list(2 + reach.owners.len(), reach.grantees.len());
        let owner_name = login_of("sources.owner");
        let select = format!(
            "SELECT {owner_name}, group_name, body, set_at, {COLUMNS} FROM sources \
             LEFT JOIN (SELECT source_id, group_name, body, updated_at AS set_at FROM policies) \
             AS rules ON rules.source_id = sources.id \
             WHERE id IN (SELECT id FROM sources WHERE owner IN ({owners}) AND is_registered = 1 \
             UNION ALL SELECT source_id FROM shares WHERE grantee IN ({grantees}) \
             UNION ALL SELECT id FROM sources WHERE id = $1) \
             AND (is_registered = 1 OR id = $1) ORDER BY created_at, id"
        );
        let mut parameters = cells![reach.id.unwrap_or_default()];
        parameters.extend(reach.owners.iter().copied().map(Cell::from));
        parameters.extend(reach.grantees.iter().map(|it| Cell::from(it.stored())));
        let mut reached: Vec<Reached> = Vec::new();
        for mut row in self.read().await?.query(&select, parameters).await? {
            let (owner_name, group) = (row.text()?, row.optional(Row::text)?);
            let (body, updated_at) = (row.optional(Row::json)?, row.optional(Row::time)?);
            let policy = (group.zip(body).zip(updated_at))
                .map(|((group, body), updated_at)| PolicyRecord { group, body, updated_at });
            let source = sources::record(row)?;
            match reached.last_mut().filter(|it| it.source.id == source.id) {
                Some(last) => last.policies.extend(policy),
                None => {
                    reached.push(Reached { source, owner_name, policies: Vec::from_iter(policy) })
                }
            }
        }
        Ok(reached)
    }

    /// Oldest first.
    pub async fn shares(&self, source: &SourceRecord) -> Result<Vec<ShareRecord>, StoreError> {
        let select = format!(
            "SELECT grantee, {}, created_at FROM shares WHERE source_id = $1 \
             ORDER BY created_at, grantee",
            login_of("shares.owner")
        );
        let record = |mut row: Row| {
            let grantee = Grantee::read(&row.text()?)?;
            Ok(ShareRecord { grantee, owner_name: row.text()?, created_at: row.time()? })
        };
        self.read()
            .await?
            .query(&select, cells![&source.id])
            .await?
            .into_iter()
            .map(record)
            .collect()
    }

    /// Sharing again changes nothing.
    pub async fn share(&self, source: &SourceRecord, grantee: &Grantee) -> Result<(), StoreError> {
        let owner = if let Grantee::User(id) = grantee { id } else { &source.owner };
        let insert = "INSERT INTO shares (source_id, grantee, owner, created_at) \
             VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING";
        let transaction = self.write_for(source).await?;
        let parameters = cells![&source.id, grantee.stored(), owner, Timestamp::now()];
        transaction.execute(insert, parameters).await?;
        transaction.commit().await
    }

    /// Returns whether there was such a share.
    pub async fn unshare(
        &self,
        source: &SourceRecord,
        grantee: &Grantee,
    ) -> Result<bool, StoreError> {
        let delete = "DELETE FROM shares WHERE source_id = $1 AND grantee = $2";
        self.change(delete, cells![&source.id, grantee.stored()]).await
    }

    /// By group.
    pub async fn policies(&self, source: &SourceRecord) -> Result<Vec<PolicyRecord>, StoreError> {
        let reached = self.reach(&Reach { id: Some(&source.id), ..Reach::default() }).await?;
        let mut policies = Vec::from_iter(reached.into_iter().flat_map(|it| it.policies));
        // A server would sort by its own collation.
        policies.sort_by(|a, b| a.group.cmp(&b.group));
        Ok(policies)
    }

    /// Replaces the group's policy, if it has one.
    pub async fn set_policy(
        &self,
        source: &SourceRecord,
        policy: &PolicyRecord,
    ) -> Result<(), StoreError> {
        let upsert = "INSERT INTO policies (source_id, group_name, owner, updated_at, body) \
             VALUES ($1, $2, $3, $4, $5) ON CONFLICT (source_id, group_name) \
             DO UPDATE SET updated_at = excluded.updated_at, body = excluded.body";
        let PolicyRecord { group, body, updated_at } = policy;
        let transaction = self.write_for(source).await?;
        let parameters = cells![&source.id, group, &source.owner, *updated_at, body];
        transaction.execute(upsert, parameters).await?;
        transaction.commit().await
    }

    /// Returns whether the group had one.
    pub async fn remove_policy(
        &self,
        source: &SourceRecord,
        group: &str,
    ) -> Result<bool, StoreError> {
        let delete = "DELETE FROM policies WHERE source_id = $1 AND group_name = $2";
        self.change(delete, cells![&source.id, group]).await
    }
}

/// SQL for what people call the owner that a column holds.
pub(crate) fn login_of(owner: &str) -> String {
    format!("COALESCE((SELECT users.name FROM users WHERE users.id = {owner}), {owner})")
}

impl Grantee {
    fn stored(&self) -> String {
        match self {
            Self::Everyone => "everyone".to_owned(),
            Self::Group(name) => format!("group:{name}"),
            Self::User(id) => format!("user:{id}"),
        }
    }

    fn read(stored: &str) -> Result<Self, StoreError> {
        match stored.split_once(':') {
            None if stored == "everyone" => Ok(Self::Everyone),
            Some(("group", name)) => Ok(Self::Group(name.to_owned())),
            Some(("user", id)) => Ok(Self::User(id.to_owned())),
            _ => Err(StoreError::Damaged("a share is with nobody known".to_owned())),
        }
    }
}
