//! From a provider's claims to a user, who is made on first sight and kept up to date.

use std::collections::BTreeSet;

use querent_store::{Store, UserOrigin, UserRecord};

use super::claims::Claims;
use super::{Oidc, tokens};
use crate::auth::{rules, users};
use crate::error::ApiError;

/// The first that is there names a newcomer. It never finds an account, since people choose these.
const NAME_CLAIMS: [&str; 3] = ["preferred_username", "email", "username"];

impl Oidc {
    pub(super) async fn person(
        &self,
        store: &Store,
        claims: &Claims,
    ) -> Result<UserRecord, ApiError> {
        let claim = &self.settings.subject_claim;
        let subject = claims.text(claim).filter(|it| rules::is_line(it));
        let subject = subject.ok_or_else(|| tokens::invalid(&format!("has no `{claim}`")))?;
        let origin =
            UserOrigin { issuer: self.provider.issuer.clone(), subject: subject.to_owned() };
        // Entra leaves out a long list. To go on without it could lift a group's policy.
        if self.wanted_claims().any(|it| claims.has(&format!("_claim_names.{it}")))
            || (claims.has("hasgroups") && self.wanted_claims().any(|it| it == "groups"))
        {
            return Err(ApiError::forbidden(
                "you are in more groups than your token can list. Ask an admin to have the \
                 provider send only this application's",
            ));
        }

        let known = store.user_of(&origin).await?;
        let name = NAME_CLAIMS.into_iter().find_map(|it| claims.text(it)).unwrap_or(subject);
        let mut user = known.clone().unwrap_or_else(|| UserRecord::new(&rules::name_like(name)));
        self.apply(claims, &mut user);
        users::check(&user).map_err(|rule| {
            ApiError::forbidden(format!("your token's claims do not fit: {rule}. Tell an admin"))
        })?;
        let allowed = &self.settings.allowed_groups;
        let mut admitted = allowed.iter().chain(&self.settings.admin_groups);
        let is_allowed = allowed.is_empty() || admitted.any(|it| user.groups.contains(it));
        match known {
            // Even for one who is refused, so that their keys lose the groups too.
            Some(known) if known != user => {
                user = store.sync_user(&known.id, |it| self.apply(claims, it)).await?;
            }
            None if is_allowed => user = store.meet_user(user, &origin).await?,
            _ => {}
        }
        is_allowed.then_some(user).ok_or_else(|| {
            ApiError::forbidden("you are in no group that may use this server. Ask an admin")
        })
    }

    /// Whether the provider may have more to say than these.
    pub(super) fn wants_more(&self, claims: &Claims) -> bool {
        !NAME_CLAIMS.into_iter().any(|it| claims.has(it))
            || self.wanted_claims().any(|it| !claims.has(it))
    }

    fn wanted_claims(&self) -> impl Iterator<Item = &String> {
        let attributes = self.settings.attribute_claims.iter().map(|it| &it.1);
        self.settings.group_claims.iter().chain(attributes)
    }

    fn apply(&self, claims: &Claims, user: &mut UserRecord) {
        let settings = &self.settings;
        if !settings.group_claims.is_empty() {
            let groups = settings.group_claims.iter().flat_map(|it| claims.texts(it));
            user.groups = BTreeSet::from_iter(groups);
        }
        if !settings.admin_groups.is_empty() {
            user.is_admin = settings.admin_groups.iter().any(|it| user.groups.contains(it));
        }
        for (name, claim) in &settings.attribute_claims {
            match claims.texts(claim) {
                values if values.is_empty() => user.attributes.remove(name),
                values => user.attributes.insert(name.clone(), values),
            };
        }
    }
}
