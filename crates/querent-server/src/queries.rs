//! What every protocol offers with no model: running, checking and searching.

use std::time::Duration;

use querent_agent::{
    CheckReport, Dialect, Event, QueryResult, Search, SearchReport, Status, guard_only,
};
use serde::Deserialize;
use utoipa::ToSchema;

use crate::error::ApiError;
use crate::identity::Identity;
use crate::work::Work;
use crate::{App, extract};

const FOUND: usize = 10;
const MOST_FOUND: usize = 100;

#[derive(Default, Deserialize, ToSchema)]
pub struct SqlRequest {
    /// May be left out where there is one.
    pub source: Option<String>,
    pub sql: String,
    /// Add the checker's findings. The query still runs as written.
    #[serde(default)]
    pub check: bool,
    /// Run it even if its plan predicts more work than `--max-cost`.
    #[serde(default)]
    pub allow_costly: bool,
}

#[derive(Default, Deserialize, ToSchema)]
pub struct CheckRequest {
    /// May be left out where there is one.
    pub source: Option<String>,
    pub sql: String,
    /// What the query should answer, to check that it does.
    pub question: Option<String>,
    /// In place of a source: the guard alone, for this dialect.
    pub dialect: Option<String>,
}

#[derive(Default, Deserialize, ToSchema)]
pub struct SearchRequest {
    /// May be left out where there is one.
    pub source: Option<String>,
    #[serde(alias = "query")]
    pub words: String,
    /// The most tables, and the most knowledge: 10 unless given, and at most 100.
    pub limit: Option<usize>,
}

impl App {
    pub(crate) async fn run_sql(
        &self,
        who: &Identity,
        request: &SqlRequest,
    ) -> Result<QueryResult, ApiError> {
        let allows_costly = request.allow_costly;
        let work = Work::listening(self, who, "sql", move |event| match event {
            Event::Costly(approval) if allows_costly => approval.grant(),
            _ => {}
        });
        let (Work { events, cancel, .. }, caller, sql) = (&work, &who.caller, &request.sql);
        work.activity().sql = Some(sql.clone());
        let database = work.open(request.source.as_deref()).await?;
        let running = self.querent.run_sql(caller, &database, sql, None, events, cancel);
        let mut result = work.run(running).await?;
        if request.check && result.status != Status::Refused {
            let checking = self.querent.check(caller, &database, sql, None, events, cancel);
            result.findings = work.run(checking).await?.findings;
            // What ran is the query as written, so no mend has fixed anything.
            result.findings.iter_mut().for_each(|it| it.fixed = false);
        }
        work.ended(result.status);
        Ok(result)
    }

    pub(crate) async fn check_sql(
        &self,
        who: &Identity,
        request: &CheckRequest,
    ) -> Result<CheckReport, ApiError> {
        let CheckRequest { source, sql, question, dialect } = request;
        if let Some(dialect) = dialect {
            let dialect: Dialect =
                dialect.parse().map_err(|it| ApiError::invalid(it).about("dialect"))?;
            return Ok(guard_only(dialect, &self.querent.settings().allowed_functions, sql));
        }
        let work = Work::new(self, who, "check");
        let (Work { events, cancel, .. }, question) = (&work, question.as_deref());
        work.activity().sql = Some(sql.clone());
        let database = work.open(source.as_deref()).await?;
        work.run(self.querent.check(&who.caller, &database, sql, question, events, cancel)).await
    }

    pub(crate) async fn search(
        &self,
        who: &Identity,
        request: &SearchRequest,
    ) -> Result<SearchReport, ApiError> {
        let limit = extract::count("limit", request.limit.unwrap_or(FOUND), MOST_FOUND)?;
        let search = Search { words: &request.words, limit, wait: Duration::ZERO };
        search.validate()?;
        let work = Work::new(self, who, "search");
        let database = work.open(request.source.as_deref()).await?;
        work.run(self.querent.search(&who.caller, &database, search, &work.events, &work.cancel))
            .await
    }
}
