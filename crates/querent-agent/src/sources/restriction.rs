//! The policies that bind one person on one source.

use std::sync::Arc;

use querent_sql::policy::{Policy, Restrictions};
use querent_store::PolicyRecord;
use serde::Deserialize;
use sha2::{Digest, Sha256};

use crate::Person;

/// A policy for this group binds all who do not manage the source.
pub(super) const EVERYONE: &str = "everyone";

pub(crate) struct Restriction {
    pub rules: Restrictions,
    /// People with the same one see the same. It is stored with each answer.
    pub fingerprint: String,
}

impl Restriction {
    /// Absent when no policy is for any of their groups.
    pub(super) fn on(person: &Person, records: &[PolicyRecord]) -> Option<Arc<Self>> {
        // A slip in a group's capitals must free nobody.
        let binds = |record: &&PolicyRecord| {
            let group = record.group.to_lowercase();
            group == EVERYONE || person.groups.iter().any(|it| it.to_lowercase() == group)
        };
        let read = |it: &PolicyRecord| Policy::deserialize(&it.body).unwrap_or_else(|_| unfit());
        let policies = Vec::from_iter(records.iter().filter(binds).map(read));
        if policies.is_empty() {
            return None;
        }
        let mut attributes = person.attributes.clone();
        attributes.insert("login".to_owned(), vec![person.login.clone()]);
        attributes.insert("groups".to_owned(), person.groups.iter().cloned().collect());
        let rules = Restrictions::new(&policies, &attributes);
        let fingerprint = hex::encode(Sha256::digest(rules.fingerprint()));
        Some(Arc::new(Self { rules, fingerprint }))
    }
}

/// Stands for a policy that a later release wrote. It fits no database, so nothing can be read.
fn unfit() -> Policy {
    Policy { hidden_tables: vec!["\0".to_owned()], ..Policy::default() }
}
