//! The hosts that an admin lets members connect to.

use querent_sources::server::{AllowedHosts, HostRule};
use querent_sql::words;

use super::Sources;
use crate::{Caller, Error};

const MOST_RULES: usize = 1000;

impl Sources {
    /// Anybody may read them, to know what they can register.
    pub async fn allowed_hosts(&self) -> Result<Vec<String>, Error> {
        let Some(store) = self.existing_store().await? else { return Ok(Vec::new()) };
        Ok(store.allowed_hosts().await?)
    }

    /// In place of all the earlier ones. Returns them as they are kept.
    pub async fn set_allowed_hosts(
        &self,
        caller: &Caller,
        rules: &[String],
    ) -> Result<Vec<String>, Error> {
        self.change_allowed_hosts(caller, |all| *all = rules.to_vec()).await
    }

    /// In one step, so that no other change is lost. Returns them as they are kept.
    pub async fn change_allowed_hosts(
        &self,
        caller: &Caller,
        change: impl FnOnce(&mut Vec<String>),
    ) -> Result<Vec<String>, Error> {
        if !caller.is_admin() {
            return Err(Error::Forbidden("only an admin may change the allowed hosts".to_owned()));
        }
        let change = |mut rules: Vec<String>| {
            change(&mut rules);
            tidied(&rules)
        };
        let (kept, updated) = self.store().await?.change_allowed_hosts(change).await?;
        for id in updated {
            self.changed(&id);
        }
        Ok(kept)
    }

    pub(super) async fn hosts_in_force(&self) -> Result<AllowedHosts, Error> {
        let rules = self.allowed_hosts().await?;
        Ok(AllowedHosts(rules.iter().filter_map(|it| it.parse().ok()).collect()))
    }
}

fn tidied(rules: &[String]) -> Result<Vec<String>, Error> {
    if rules.len() > MOST_RULES {
        let fix = format!("at most {MOST_RULES} hosts are kept. Use wildcards or ranges");
        return Err(Error::BadSource(fix));
    }
    let mut kept = Vec::new();
    for rule in rules {
        let rule = host_rule(rule)?;
        if !kept.contains(&rule) {
            kept.push(rule);
        }
    }
    Ok(kept)
}

/// The rule as it would be kept.
pub fn host_rule(text: &str) -> Result<String, Error> {
    text.parse::<HostRule>().map(|it| it.to_string()).map_err(|fix| {
        let shown = words::shortened(&crate::without_password(text), 100);
        Error::BadSource(format!("`{shown}` cannot be an allowed host: {fix}"))
    })
}
