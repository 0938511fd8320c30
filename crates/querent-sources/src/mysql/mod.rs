//! MySQL 5.7 and later, and MariaDB.

mod connect;
mod introspect;
mod plan;
mod session;

use async_trait::async_trait;
use querent_sql::catalog::Catalog;
use querent_sql::guard::ReadOnlyQuery;
use querent_sql::{Dialect, Value};
use tokio_util::sync::CancellationToken;

use crate::server::{Address, Task, pool, supervised};
use crate::{Feed, Source, SourceError, listing};

const READING_PRIVILEGES: [&str; 6] =
    ["USAGE", "SELECT", "SHOW VIEW", "SHOW DATABASES", "PROCESS", "REPLICATION CLIENT"];

pub struct MysqlSource {
    pool: session::Pool,
}

impl MysqlSource {
    pub async fn open(address: Address) -> Result<Self, SourceError> {
        Ok(Self { pool: pool(connect::Connector::of(address)?).await? })
    }

    pub(crate) async fn perform(
        &self,
        task: Task,
        sql: &str,
        mut feed: Feed,
        cancel: &CancellationToken,
    ) -> Result<Feed, SourceError> {
        let (pool, sql) = (self.pool.clone(), sql.to_owned());
        let work = |stop| async move {
            session::perform(&pool, task, &sql, &mut feed, &stop).await.map(|()| feed)
        };
        supervised(cancel, work).await
    }

    async fn list(
        &self,
        sql: &str,
        cancel: &CancellationToken,
    ) -> Result<Vec<Vec<Value>>, SourceError> {
        let feed = self.perform(Task::Inquire, sql, Feed::new(listing::LIMITS), cancel).await?;
        Ok(feed.finish().await.rows)
    }
}

#[async_trait]
impl Source for MysqlSource {
    fn dialect(&self) -> Dialect {
        Dialect::Mysql
    }

    fn identity(&self) -> String {
        self.pool.manager().to_string()
    }

    async fn introspect(&self, cancel: &CancellationToken) -> Result<Catalog, SourceError> {
        introspect::catalog(self, cancel).await
    }

    async fn compile(
        &self,
        query: &ReadOnlyQuery,
        cancel: &CancellationToken,
    ) -> Result<(), SourceError> {
        let feed = Feed::new(listing::PLAN_LIMITS);
        self.perform(Task::Prepare, query.statement(), feed, cancel).await.map(drop)
    }

    async fn estimate(
        &self,
        query: &ReadOnlyQuery,
        _wanted: Option<usize>,
        cancel: &CancellationToken,
    ) -> Result<Option<f64>, SourceError> {
        self.compile(query, cancel).await?;
        // Newer MySQL servers print a tree unless told otherwise.
        let (sql, feed) = (
            format!("EXPLAIN FORMAT=TRADITIONAL {}", query.statement()),
            Feed::new(listing::PLAN_LIMITS),
        );
        Ok(plan::work(&self.perform(Task::Inquire, &sql, feed, cancel).await?.finish().await))
    }

    async fn stream(
        &self,
        query: &ReadOnlyQuery,
        feed: Feed,
        cancel: &CancellationToken,
    ) -> Result<Feed, SourceError> {
        self.perform(Task::Run, query.statement(), feed, cancel).await
    }

    /// The lines of SHOW GRANTS may hold a password's hash, so only their parts are repeated.
    async fn write_powers(&self, cancel: &CancellationToken) -> Result<Vec<String>, SourceError> {
        let grants = self.list("SHOW GRANTS", cancel).await?;
        let grants = grants.iter().filter_map(|row| row.first()?.text()?.strip_prefix("GRANT "));
        let active = self.list("SELECT CURRENT_ROLE()", cancel).await.unwrap_or_default();
        let active = active.first().map(|row| row[0].to_string()).unwrap_or_default();
        Ok(grants.filter_map(|grant| power(grant, &active)).collect())
    }
}

/// The grants of the active roles are listed with the user's own. Those of other roles are not.
fn power(grant: &str, active_roles: &str) -> Option<String> {
    let granted = grant.split(" TO ").next()?;
    let Some((privileges, object)) = granted.split_once(" ON ") else {
        let is_active = |role: &str| active_roles.contains(role.trim_matches('`'));
        let idle = granted.split(',').find(|it| !is_active(it))?;
        return Some(format!("may take the role {idle}, whose rights are not known"));
    };
    // Names of columns stand in brackets.
    let outside = privileges.split(['(', ')']).step_by(2).flat_map(|it| it.split(','));
    let writing =
        outside.map(str::trim).filter(|it| !it.is_empty() && !READING_PRIVILEGES.contains(it));
    let writing: Vec<&str> = writing.take(4).collect();
    (!writing.is_empty()).then(|| format!("has {} on {object}", writing.join(", ")))
}
