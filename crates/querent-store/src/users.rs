//! A server's users.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde_json::json;
use uuid::Uuid;

use crate::backend::{Cell, Lock, Row, Session, Transaction, cells};
use crate::text::{digest, plain};
use crate::{Store, StoreError};

pub(crate) const COLUMNS: &str = "users.id, users.name, is_admin, group_names, attributes, \
     daily_tokens, daily_cost, password_hash, issuer, subject, users.created_at";

#[derive(Clone, Debug, PartialEq)]
pub struct UserRecord {
    /// The `owner` of all their records. It never changes, and is never used again.
    pub id: String,
    pub name: String,
    pub is_admin: bool,
    pub groups: BTreeSet<String>,
    pub attributes: BTreeMap<String, Vec<String>>,
    /// In place of the server's default.
    pub daily_tokens: Option<u64>,
    pub daily_cost: Option<f64>,
    pub has_password: bool,
    /// Absent for an account that an admin made.
    pub origin: Option<UserOrigin>,
    pub created_at: Timestamp,
}

/// Who vouches for a person, and what they call them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UserOrigin {
    pub issuer: String,
    pub subject: String,
}

impl UserRecord {
    /// A member who is not yet stored.
    pub fn new(name: &str) -> Self {
        Self {
            id: Uuid::now_v7().to_string(),
            name: name.to_owned(),
            is_admin: false,
            groups: BTreeSet::new(),
            attributes: BTreeMap::new(),
            daily_tokens: None,
            daily_cost: None,
            has_password: false,
            origin: None,
            created_at: Timestamp::now(),
        }
    }
}

impl Store {
    /// The first user is an admin, whatever the record says.
    pub async fn add_user(
        &self,
        mut user: UserRecord,
        password_hash: Option<&str>,
    ) -> Result<UserRecord, StoreError> {
        let transaction = self.write_accounts().await?;
        user.is_admin |= !any(&transaction).await?;
        let user = insert(&transaction, &user, password_hash).await?;
        transaction.commit().await?;
        Ok(user)
    }

    /// Stores a person on first sight, or gives the user of that origin. A name that is taken
    /// gets an ending, and never leads to the account that has it.
    pub async fn meet_user(
        &self,
        mut user: UserRecord,
        origin: &UserOrigin,
    ) -> Result<UserRecord, StoreError> {
        let transaction = self.write_accounts().await?;
        if let Some(known) = of_origin(&transaction, origin).await? {
            return transaction.commit().await.map(|()| known);
        }
        if named(&transaction, &user.name).await?.is_some() {
            user.name = format!("{}-{}", user.name, &digest(&[&user.id])[..8]);
        }
        user.origin = Some(origin.clone());
        let user = insert(&transaction, &user, None).await?;
        transaction.commit().await?;
        Ok(user)
    }

    pub async fn user(&self, id: &str) -> Result<Option<UserRecord>, StoreError> {
        find(&self.read().await?, "id = $1", cells![plain(id)]).await
    }

    /// Names compare without regard to case.
    pub async fn user_by_name(&self, name: &str) -> Result<Option<UserRecord>, StoreError> {
        named(&self.read().await?, name).await
    }

    pub async fn user_of(&self, origin: &UserOrigin) -> Result<Option<UserRecord>, StoreError> {
        of_origin(&self.read().await?, origin).await
    }

    /// By name.
    pub async fn users(&self) -> Result<Vec<UserRecord>, StoreError> {
        let select = format!("SELECT {COLUMNS} FROM users");
        let rows = self.read().await?.query(&select, cells![]).await?;
        let records = rows.into_iter().map(|mut row| record(&mut row));
        let mut users = records.collect::<Result<Vec<_>, _>>()?;
        // A server would sort by its own collation.
        users.sort_by_cached_key(|it| folded(&it.name));
        Ok(users)
    }

    pub async fn has_users(&self) -> Result<bool, StoreError> {
        any(&self.read().await?).await
    }

    /// Saves the name, role, groups, attributes and budgets that `change` leaves. The last admin
    /// stays one.
    pub async fn edit_user(
        &self,
        id: &str,
        change: impl FnOnce(&mut UserRecord),
    ) -> Result<UserRecord, StoreError> {
        self.update_user(id, true, change).await
    }

    /// The same for what an identity provider says, which may demote any admin.
    pub async fn sync_user(
        &self,
        id: &str,
        change: impl FnOnce(&mut UserRecord),
    ) -> Result<UserRecord, StoreError> {
        self.update_user(id, false, change).await
    }

    async fn update_user(
        &self,
        id: &str,
        keeps_an_admin: bool,
        change: impl FnOnce(&mut UserRecord),
    ) -> Result<UserRecord, StoreError> {
        let transaction = self.write_accounts().await?;
        let before = get(&transaction, id).await?;
        let mut user = before.clone();
        change(&mut user);
        if keeps_an_admin && !user.is_admin {
            require_another_admin(&transaction, &before).await?;
        }
        let update = "UPDATE users SET name = $2, folded_name = $3, is_admin = $4, \
             group_names = $5, attributes = $6, daily_tokens = $7, daily_cost = $8 WHERE id = $1";
        transaction.execute(update, changeable(&user)).await.map_err(taken(&user))?;
        transaction.commit().await?;
        Ok(user)
    }

    /// One change to accounts at a time, so that two admins cannot demote each other.
    pub(crate) async fn write_accounts(&self) -> Result<Transaction, StoreError> {
        let transaction = self.write().await?;
        transaction.lock(Lock::Accounts).await?;
        Ok(transaction)
    }
}

pub(crate) async fn get(session: &Session, id: &str) -> Result<UserRecord, StoreError> {
    find(session, "id = $1", cells![id]).await?.ok_or(StoreError::UserRemoved)
}

/// Passes for a member.
pub(crate) async fn require_another_admin(
    session: &Session,
    user: &UserRecord,
) -> Result<(), StoreError> {
    let select = "SELECT id FROM users WHERE is_admin = 1 AND id <> $1 LIMIT 1";
    match user.is_admin && session.first(select, cells![&user.id]).await?.is_none() {
        true => Err(StoreError::LastAdmin(user.name.clone())),
        false => Ok(()),
    }
}

async fn any(session: &Session) -> Result<bool, StoreError> {
    Ok(session.first("SELECT id FROM users LIMIT 1", cells![]).await?.is_some())
}

async fn named(session: &Session, name: &str) -> Result<Option<UserRecord>, StoreError> {
    find(session, "folded_name = $1", cells![folded(name)]).await
}

async fn of_origin(
    session: &Session,
    origin: &UserOrigin,
) -> Result<Option<UserRecord>, StoreError> {
    find(session, "issuer = $1 AND subject = $2", cells![&origin.issuer, &origin.subject]).await
}

async fn find(
    session: &Session,
    condition: &str,
    parameters: Vec<Cell>,
) -> Result<Option<UserRecord>, StoreError> {
    let select = format!("SELECT {COLUMNS} FROM users WHERE {condition}");
    session.first(&select, parameters).await?.as_mut().map(record).transpose()
}

async fn insert(
    session: &Session,
    user: &UserRecord,
    password_hash: Option<&str>,
) -> Result<UserRecord, StoreError> {
    let insert = "INSERT INTO users (id, name, folded_name, is_admin, group_names, attributes, \
         daily_tokens, daily_cost, password_hash, issuer, subject, created_at) \
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)";
    let (issuer, subject) = user.origin.as_ref().map(|it| (&it.issuer, &it.subject)).unzip();
    let mut parameters = changeable(user);
    parameters.extend(cells![password_hash, issuer, subject, user.created_at]);
    session.execute(insert, parameters).await.map_err(taken(user))?;
    get(session, &user.id).await
}

/// The id, and then what an edit may change.
fn changeable(user: &UserRecord) -> Vec<Cell> {
    cells![
        &user.id,
        &user.name,
        folded(&user.name),
        user.is_admin,
        &json!(user.groups),
        &json!(user.attributes),
        user.daily_tokens,
        &json!(user.daily_cost),
    ]
}

fn taken(user: &UserRecord) -> impl FnOnce(StoreError) -> StoreError {
    move |error| match error {
        StoreError::Duplicate => StoreError::UserNameTaken(user.name.clone()),
        other => other,
    }
}

pub(crate) fn folded(name: &str) -> String {
    plain(name).to_lowercase()
}

pub(crate) fn record(row: &mut Row) -> Result<UserRecord, StoreError> {
    Ok(UserRecord {
        id: row.text()?,
        name: row.text()?,
        is_admin: row.flag()?,
        groups: row.json()?,
        attributes: row.json()?,
        daily_tokens: row.optional(Row::count)?,
        daily_cost: row.json()?,
        has_password: row.optional(Row::text)?.is_some(),
        origin: (row.optional(Row::text)?.zip(row.optional(Row::text)?))
            .map(|(issuer, subject)| UserOrigin { issuer, subject }),
        created_at: row.time()?,
    })
}
