//! PostgreSQL 11 and later.

mod connect;
mod environment;
mod load;
mod password_file;
mod session;

use std::collections::HashMap;

use async_trait::async_trait;
use querent_sql::catalog::Catalog;
use querent_sql::guard::ReadOnlyQuery;
use querent_sql::{Dialect, Value};
use tokio_util::sync::CancellationToken;

pub use connect::Connector;
pub use load::{Loaded, load};

use crate::server::{Address, Task, pool, supervised};
use crate::{Feed, Source, SourceError, listing};
use session::Pool;

/// The planner's default price for handling one row, `cpu_tuple_cost`.
const ROW_COST: f64 = 0.01;
/// The snapshot moves with each transaction that writes anywhere on the server, standbys included.
const VERSION: &str = "SELECT txid_current_snapshot()::text, pg_postmaster_start_time()";

pub struct PostgresSource {
    pool: Pool,
}

impl PostgresSource {
    pub async fn open(address: Address) -> Result<Self, SourceError> {
        Ok(Self { pool: pool(Connector::of(address)?).await? })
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
impl Source for PostgresSource {
    fn dialect(&self) -> Dialect {
        Dialect::Postgres
    }

    fn identity(&self) -> String {
        self.pool.manager().identity()
    }

    async fn version(&self) -> String {
        match self.list(VERSION, &CancellationToken::new()).await {
            Ok(rows) => format!("{rows:?}"),
            Err(_) => jiff::Timestamp::now().to_string(),
        }
    }

    async fn introspect(&self, cancel: &CancellationToken) -> Result<Catalog, SourceError> {
        let columns = self.list(include_str!("columns.sql"), cancel).await?;
        let keys = self.list(include_str!("keys.sql"), cancel).await?;
        let name = self.pool.manager().to_string();
        let mut catalog =
            listing::catalog(Dialect::Postgres, &name, &columns, &keys, session::kind_of)?;
        add_families(&mut catalog, &self.list(include_str!("families.sql"), cancel).await?);
        Ok(catalog)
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
        wanted: Option<usize>,
        cancel: &CancellationToken,
    ) -> Result<Option<f64>, SourceError> {
        let sql = format!("EXPLAIN (FORMAT JSON) {}", query.statement());
        let plan =
            self.perform(Task::Inquire, &sql, Feed::new(listing::PLAN_LIMITS), cancel).await?;
        Ok(plan
            .finish()
            .await
            .rows
            .first()
            .and_then(|row| work_in_plan(row.first()?.text()?, wanted)))
    }

    async fn stream(
        &self,
        query: &ReadOnlyQuery,
        feed: Feed,
        cancel: &CancellationToken,
    ) -> Result<Feed, SourceError> {
        self.perform(Task::Run, query.statement(), feed, cancel).await
    }

    async fn write_powers(&self, cancel: &CancellationToken) -> Result<Vec<String>, SourceError> {
        let rows = self.list(include_str!("powers.sql"), cancel).await?;
        Ok(rows.iter().map(|row| row[0].to_string()).collect())
    }
}

fn add_families(catalog: &mut Catalog, links: &[Vec<Value>]) {
    let mut tables: HashMap<_, _> =
        catalog.tables.iter_mut().map(|it| ((it.schema.clone(), it.name.clone()), it)).collect();
    for link in links {
        match tables.get_mut(&(Some(link[0].to_string()), link[1].to_string())) {
            Some(table) if link[3].is_null() => table.is_virtual = true,
            Some(table) => table.ancestors.push((link[2].to_string(), link[3].to_string())),
            None => {}
        }
    }
}

/// Costs the first rows as the planner costs a LIMIT.
fn work_in_plan(json: &str, wanted: Option<usize>) -> Option<f64> {
    let explained: serde_json::Value = serde_json::from_str(json).ok()?;
    let figure = |name: &str| explained[0]["Plan"][name].as_f64();
    let (startup, total, rows) =
        (figure("Startup Cost")?, figure("Total Cost")?, figure("Plan Rows")?);
    let share = wanted.map_or(1.0, |wanted| (wanted as f64 / rows.max(1.0)).min(1.0));
    Some((startup + (total - startup) * share) / ROW_COST)
}
