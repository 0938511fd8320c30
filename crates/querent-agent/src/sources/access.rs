//! Which sources a caller may ask, what they call each, and on what terms.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use querent_store::{Grantee, Reach, Reached, SourceRecord};
use tokio::sync::OnceCell;

use super::{NAME_CHARACTERS, Restriction, Sources, is_name};
use crate::threads::locked;
use crate::{Caller, Error};

/// How long a change that another process made can go unseen.
const TRUSTED_FOR: Duration = Duration::from_millis(250);
/// Past this many callers, the decisions that are too old to use are cleared away.
const TIDY_CALLERS: usize = 256;

/// One caller's rights to one source.
#[derive(Clone)]
pub(crate) struct Access {
    /// An offered source that was never registered has its tidy name here.
    pub record: SourceRecord,
    /// What the caller calls it.
    pub name: String,
    pub owner: String,
    pub can_manage: bool,
    pub is_offered: bool,
    pub restriction: Option<Arc<Restriction>>,
}

/// By caller, with the time when the reading began. Calls that come together share one reading.
#[derive(Default)]
pub(super) struct Decisions(Mutex<HashMap<Caller, (Instant, Decision)>>);

type Decision = Arc<OnceCell<Arc<[Access]>>>;

impl Decisions {
    pub fn clear(&self) {
        locked(&self.0).clear();
    }

    fn of(&self, caller: &Caller) -> Decision {
        let mut all = locked(&self.0);
        if let Some((_, decision)) = all.get(caller).filter(|it| it.0.elapsed() < TRUSTED_FOR) {
            return Arc::clone(decision);
        }
        if all.len() >= TIDY_CALLERS {
            all.retain(|_, it| it.0.elapsed() < TRUSTED_FOR);
        }
        let decision = Decision::default();
        all.insert(caller.clone(), (Instant::now(), Arc::clone(&decision)));
        decision
    }
}

impl Caller {
    /// Whether they may change the source, and are bound by none of its policies.
    pub(crate) fn manages(&self, source: &SourceRecord) -> bool {
        source.owner == self.name || (source.owner == Self::OPERATOR && self.is_an_admin_user())
    }

    fn is_an_admin_user(&self) -> bool {
        self.person.as_ref().is_some_and(|it| it.is_admin)
    }
}

impl Sources {
    /// As the store has them now, by name.
    pub(crate) async fn accesses(&self, caller: &Caller) -> Result<Vec<Access>, Error> {
        let Some(store) = self.existing_store().await? else { return Ok(Vec::new()) };
        let id = self.served.offered_id();
        let mut reach = Reach { owners: vec![&caller.name], grantees: Vec::new(), id };
        reach.owners.extend(caller.is_an_admin_user().then_some(Caller::OPERATOR));
        if let Some(person) = &caller.person {
            reach.grantees.extend([Grantee::Everyone, Grantee::User(caller.name.clone())]);
            reach.grantees.extend(person.groups.iter().cloned().map(Grantee::Group));
        }
        let access = |Reached { source: mut record, owner_name, policies }| {
            record.name = name_of(&record);
            let can_manage = caller.manages(&record);
            let bound = caller.person.as_deref().filter(|_| !can_manage);
            Access {
                name: record.name.clone(),
                owner: owner_name,
                can_manage,
                restriction: bound.and_then(|it| Restriction::on(it, &policies)),
                is_offered: id == Some(&record.id),
                record,
            }
        };
        let mut accesses = Vec::from_iter(store.reach(&reach).await?.into_iter().map(access));
        settle_names(&mut accesses, caller);
        accesses.sort_by_cached_key(|it| it.name.to_lowercase());
        Ok(accesses)
    }

    /// For the path of every request. A refusal is never remembered, so a new share works at once.
    pub(super) async fn recent_access(
        &self,
        caller: &Caller,
        name: Option<&str>,
    ) -> Result<Access, Error> {
        let decision = self.served.decisions.of(caller);
        let reading = async || self.accesses(caller).await.map(Arc::from);
        match chosen(decision.get_or_try_init(reading).await?, name) {
            Ok(access) => Ok(access),
            Err(_) => chosen(&self.accesses(caller).await?, name),
        }
    }
}

/// `name` may also be an id, or `owner/name`.
pub(super) fn chosen(accesses: &[Access], name: Option<&str>) -> Result<Access, Error> {
    let Some(name) = name else {
        let only = accesses.first().filter(|_| accesses.len() == 1);
        let meant = accesses.iter().find(|it| it.is_offered).or(only);
        return meant.cloned().ok_or(Error::WhichSource(accesses.len()));
    };
    let folded = name.to_lowercase();
    // An id goes first, since anybody could give their own source another's id as its name.
    let found = (accesses.iter().find(|it| it.record.id == name))
        .or_else(|| accesses.iter().find(|it| it.name.to_lowercase() == folded))
        .or_else(|| accesses.iter().find(|it| it.full_name().to_lowercase() == folded));
    found.cloned().ok_or_else(|| Error::UnknownSource(crate::without_password(name)))
}

impl Access {
    fn full_name(&self) -> String {
        format!("{}/{}", self.owner, self.record.name)
    }
}

/// Of those with one name, a person's own keeps it, then the offered one, then the operator's, then
/// the oldest. So nobody takes a name away from others by sharing a new source with them.
fn settle_names(accesses: &mut [Access], caller: &Caller) {
    accesses.sort_by_key(|it| {
        let is_own = caller.person.is_some() && it.record.owner == caller.name;
        (!is_own, !it.is_offered, it.record.owner != Caller::OPERATOR)
    });
    let mut taken = HashSet::new();
    for access in accesses {
        let mut names = [access.name.clone(), access.full_name()].into_iter();
        let free = names.find(|it| taken.insert(it.to_lowercase()));
        access.name = free.unwrap_or_else(|| access.record.id.clone());
    }
}

/// Its registered name, or else one that is made from its first file or its database.
pub(crate) fn name_of(record: &SourceRecord) -> String {
    let location = record.shown_location.as_str();
    if record.is_registered || is_name(&record.name) {
        return record.name.clone();
    }
    let own = match location.split_once("://") {
        Some((_, rest)) => rest.split_once('/').map_or("", |it| it.1),
        None => {
            let first = Path::new(location.split(", /").next().unwrap_or_default());
            first.file_stem().and_then(|it| it.to_str()).unwrap_or_default()
        }
    };
    let parts =
        own.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|it| !it.is_empty());
    let joined = Vec::from_iter(parts).join("-");
    match joined.trim_start_matches(['_', '-']) {
        "" => record.engine.clone(),
        name => name.chars().take(NAME_CHARACTERS).collect(),
    }
}
