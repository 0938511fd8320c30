//! Saving and reading a source's policies.

use jiff::Timestamp;
use querent_sql::policy::Policy;
use querent_sql::words;
use querent_store::{PolicyRecord, UserRecord};
use serde::Serialize;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;
use utoipa::ToSchema;

use super::restriction::EVERYONE;
use super::shares::checked_group;
use super::{Registration, Sources};
use crate::{Caller, Error, Event, Events};

/// Everyone who may ask a source reads its policies several times a second.
const MOST_POLICIES: usize = 200;
const POLICY_BYTES: usize = 128 << 10;

/// Public JSON: add, never rename.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct GroupPolicy {
    /// `everyone` stands for all who do not manage the source.
    pub group: String,
    #[schema(value_type = Policy)]
    pub policy: Value,
    pub updated_at: Timestamp,
}

/// From YAML or JSON.
pub fn parse_policy(text: &str) -> Result<Policy, Error> {
    let fault = |cause: &str| {
        let cause = words::shortened(cause.lines().next().unwrap_or_default(), 300);
        Error::BadAccess(format!("that is no policy: {cause}. Correct the file"))
    };
    match serde_saphyr::from_str::<Option<Policy>>(text) {
        Ok(policy) => policy.ok_or_else(|| fault("it is empty")),
        Err(error) => Err(fault(&error.to_string())),
    }
}

/// Each is for a source's managers.
impl Sources {
    /// By group.
    pub async fn policies(&self, caller: &Caller, name: &str) -> Result<Vec<GroupPolicy>, Error> {
        let Registration { store, record } = self.managed(caller, name).await?;
        Ok(store.policies(&record).await?.into_iter().map(GroupPolicy::of).collect())
    }

    /// It must fit the database as that is now. It replaces the group's policy.
    pub async fn set_policy(
        &self,
        caller: &Caller,
        name: &str,
        group: &str,
        policy: &Policy,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<GroupPolicy, Error> {
        let Registration { store, record } = self.managed(caller, name).await?;
        let (group, body) = (policy_group(group)?, json!(policy));
        let others = store.policies(&record).await?.into_iter().filter(|it| it.group != group);
        if others.count() >= MOST_POLICIES || body.to_string().len() > POLICY_BYTES {
            return Err(Error::BadAccess(format!(
                "a source has at most {MOST_POLICIES} policies, each of {POLICY_BYTES} bytes. Use \
                 attributes, so that one policy serves many groups"
            )));
        }
        let (_, database) = self.served(caller, Some(&record.id), events, cancel).await?;
        let guard = database.view(caller, &self.settings, events, cancel).guard();
        let catalog = database.source.introspect(cancel).await?;
        policy.validate(&catalog, &guard).map_err(|it| Error::BadAccess(it.to_string()))?;
        let saved = PolicyRecord { group, body, updated_at: Timestamp::now() };
        store.set_policy(&record, &saved).await?;
        self.served.decisions.clear();
        let has_it =
            |user: &UserRecord| user.groups.iter().any(|it| it.to_lowercase() == saved.group);
        if saved.group != EVERYONE && !store.users().await?.iter().any(has_it) {
            let line =
                format!("No user is in the group {} yet, so this binds nobody.", saved.group);
            events.send(Event::Notice(line));
        }
        Ok(GroupPolicy::of(saved))
    }

    pub async fn remove_policy(
        &self,
        caller: &Caller,
        name: &str,
        group: &str,
    ) -> Result<(), Error> {
        let Registration { store, record } = self.managed(caller, name).await?;
        let group = policy_group(group)?;
        let was_there = store.remove_policy(&record, &group).await?;
        self.served.decisions.clear();
        if was_there { Ok(()) } else { Err(Error::UnknownPolicy(group)) }
    }
}

/// A share's way of naming a group is taken too, or it would make a policy that binds nobody.
fn policy_group(name: &str) -> Result<String, Error> {
    let name = name.trim().to_lowercase();
    if name.starts_with("user:") {
        return Err(Error::BadAccess("a policy is for a group. Put that user in one".to_owned()));
    }
    checked_group(name.strip_prefix("group:").unwrap_or(&name)).map(str::to_owned)
}

impl GroupPolicy {
    fn of(PolicyRecord { group, body, updated_at }: PolicyRecord) -> Self {
        Self { group, policy: body, updated_at }
    }
}
