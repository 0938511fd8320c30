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

const WRITING_PRIVILEGES: [&str; 9] =
    ["ALL PRIVILEGES", "INSERT", "UPDATE", "DELETE", "CREATE", "DROP", "ALTER", "FILE", "SUPER"];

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
        let feed = Feed::new(listing::LIMITS);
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
        let power = |row: &Vec<Value>| {
            let (granted, rest) =
                row.first()?.text()?.strip_prefix("GRANT ")?.split_once(" ON ")?;
            let granted = granted.split(", ").map(|it| it.split(" (").next().unwrap_or(it));
            let writing: Vec<&str> = granted.filter(|it| WRITING_PRIVILEGES.contains(it)).collect();
            let object = rest.split(" TO ").next()?;
            (!writing.is_empty()).then(|| format!("has {} on {object}", writing.join(", ")))
        };
        Ok(self.list("SHOW GRANTS", cancel).await?.iter().filter_map(power).collect())
    }
}
