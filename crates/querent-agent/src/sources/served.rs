//! The sources of a server, which callers reach by name and never by location.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use serde::Serialize;
use tokio_util::sync::CancellationToken;
use utoipa::ToSchema;

use super::Sources;
use crate::{Caller, Database, Error, Events};

#[derive(Default)]
pub(super) struct Served {
    offered: OnceLock<(String, Arc<Database>)>,
}

/// A source that a caller may ask. Public JSON: add, never rename.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Available {
    /// What this caller calls it.
    pub name: String,
    pub dialect: String,
    pub description: String,
    pub created_at: jiff::Timestamp,
}

impl Sources {
    /// Lets every caller ask what `--db` names, and returns the name that it goes by.
    pub async fn offer(
        &self,
        operator: &Caller,
        location: &str,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<String, Error> {
        let database = self.open(operator, location, events, cancel).await?;
        let name = match &database.registration {
            Some(registration) => registration.record.name.clone(),
            None => {
                let stem = Path::new(database.location()).file_stem();
                stem.unwrap_or_default().to_string_lossy().into_owned()
            }
        };
        Ok(self.served.offered.get_or_init(|| (name, Arc::new(database))).0.clone())
    }

    pub async fn available(&self, caller: &Caller) -> Result<Vec<Available>, Error> {
        let offered = self.served.offered.get().map(|(name, database)| Available {
            name: name.clone(),
            dialect: database.dialect().to_string(),
            description: String::new(),
            created_at: jiff::Timestamp::UNIX_EPOCH,
        });
        let own = self.list(caller).await?.into_iter().map(|it| Available {
            name: it.name,
            dialect: it.dialect,
            description: it.description,
            created_at: it.created_at,
        });
        Ok(offered.into_iter().chain(own).collect())
    }

    /// A source as the caller may see it, and its name. `name` may be absent where there is one.
    pub async fn served(
        &self,
        caller: &Caller,
        name: Option<&str>,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<(String, Arc<Database>), Error> {
        let name = match (name, self.served.offered.get()) {
            (None, Some(offered)) => return Ok(offered.clone()),
            (Some(name), Some(offered)) if offered.0 == name => return Ok(offered.clone()),
            (Some(name), _) => name.to_owned(),
            (None, None) => match &self.available(caller).await?[..] {
                [only] => only.name.clone(),
                others => return Err(Error::WhichSource(others.len())),
            },
        };
        let database = self.open_registered(self.get(caller, &name).await?, events, cancel).await?;
        Ok((name, Arc::new(database)))
    }
}
