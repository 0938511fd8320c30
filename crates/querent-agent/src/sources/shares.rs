//! Whom a source is shared with.

use jiff::Timestamp;
use querent_sql::words;
use querent_store::{Grantee, Store};
use serde::Serialize;
use utoipa::ToSchema;

use super::restriction::EVERYONE;
use super::{Registration, Sources};
use crate::{Caller, Error};

const GROUP_CHARACTERS: usize = 256;
const MOST_SHARES: usize = 1000;

/// Public JSON: add, never rename.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Share {
    /// `everyone`, `group:NAME` or `user:NAME`.
    pub with: String,
    pub created_at: Timestamp,
}

/// Each is for a source's managers, and returns its shares as they are now, oldest first.
impl Sources {
    pub async fn shares(&self, caller: &Caller, name: &str) -> Result<Vec<Share>, Error> {
        shares_of(&self.managed(caller, name).await?).await
    }

    pub async fn share(
        &self,
        caller: &Caller,
        name: &str,
        with: &str,
    ) -> Result<Vec<Share>, Error> {
        let registration = self.managed(caller, name).await?;
        let Registration { store, record } = &registration;
        if !record.is_registered {
            return Err(Error::BadAccess(format!(
                "{} is not registered, and a server that offers it offers it to everyone. To choose \
                 who may ask it, register it and start the server without --db",
                record.name
            )));
        }
        if store.shares(record).await?.len() >= MOST_SHARES {
            let fix = format!("a source has at most {MOST_SHARES} shares. Share it with a group");
            return Err(Error::BadAccess(fix));
        }
        let grantee = grantee(store, with).await?.ok_or_else(|| {
            Error::BadAccess(format!("there is no {}. Check the name", words::shortened(with, 130)))
        })?;
        store.share(record, &grantee).await?;
        self.served.decisions.clear();
        shares_of(&registration).await
    }

    pub async fn unshare(
        &self,
        caller: &Caller,
        name: &str,
        with: &str,
    ) -> Result<Vec<Share>, Error> {
        let registration = self.managed(caller, name).await?;
        let Registration { store, record } = &registration;
        match grantee(store, with).await? {
            Some(grantee) if store.unshare(record, &grantee).await? => {
                self.served.decisions.clear();
                shares_of(&registration).await
            }
            _ => Err(Error::UnknownShare(words::shortened(with, 130))),
        }
    }
}

async fn shares_of(Registration { store, record }: &Registration) -> Result<Vec<Share>, Error> {
    let shares = store.shares(record).await?.into_iter().map(|share| Share {
        with: match share.grantee {
            Grantee::Everyone => EVERYONE.to_owned(),
            Grantee::Group(name) => format!("group:{name}"),
            Grantee::User(_) => format!("user:{}", share.owner_name),
        },
        created_at: share.created_at,
    });
    Ok(shares.collect())
}

/// Absent when there is no such user.
async fn grantee(store: &Store, with: &str) -> Result<Option<Grantee>, Error> {
    match with.split_once(':') {
        None if with == EVERYONE => Ok(Some(Grantee::Everyone)),
        Some(("group", name)) => Ok(Some(Grantee::Group(checked_group(name)?.to_owned()))),
        Some(("user", name)) => Ok(store.user_by_name(name).await?.map(|it| Grantee::User(it.id))),
        _ => Err(Error::BadAccess("share with everyone, group:NAME or user:NAME".to_owned())),
    }
}

pub(super) fn checked_group(name: &str) -> Result<&str, Error> {
    let name = name.trim();
    let fits = (1..=GROUP_CHARACTERS).contains(&name.chars().count());
    (fits && !name.contains(char::is_control)).then_some(name).ok_or_else(|| {
        Error::BadAccess(format!(
            "a group's name is 1 to {GROUP_CHARACTERS} characters on one line"
        ))
    })
}
