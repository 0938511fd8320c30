mod checks;
mod composer;
mod drafts;
mod embeddings;
mod engines;
mod explain;
mod findings;
mod fuzz;
mod jobs;
mod knowledge;
mod lexemes;
mod messages;
mod names;
mod properties;
mod replies;
mod retrieval;
mod scopes;
mod triage;

use querent_agent::{
    Answer, Ask, Caller, CancellationToken, CheckReport, Database, Events, HubConfig, Querent,
    Settings,
};
use querent_sources::Options;
use querent_sources::profile::{self, Plan};
use querent_sql::catalog::Catalog;

/// Querent on the shop of `cases/shop.sql`, with no model: every question brings its own draft.
struct Shop {
    querent: Querent,
    database: Database,
    caller: Caller,
    location: String,
    folder: tempfile::TempDir,
}

impl Shop {
    async fn open() -> Self {
        Self::with(|_| ()).await
    }

    async fn with(adjust: impl FnOnce(&mut Settings)) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("shop.sqlite");
        rusqlite::Connection::open(&path)
            .unwrap()
            .execute_batch(include_str!("../cases/shop.sql"))
            .unwrap();
        Self::at(path.to_str().unwrap(), folder, adjust).await
    }

    async fn at(
        location: &str,
        folder: tempfile::TempDir,
        adjust: impl FnOnce(&mut Settings),
    ) -> Self {
        let hub = HubConfig { offline: true, ..HubConfig::from_env() };
        let mut settings =
            Settings::new(folder.path().join("home"), folder.path().join("cache"), hub);
        settings.duckdb_library = Some(querent_testing::duckdb_library());
        settings.now = Some("2025-03-12T10:00:00+00:00[UTC]".parse().unwrap());
        settings.repairs = 0;
        (settings.probe_budget, settings.profile_budget) =
            (std::time::Duration::from_secs(600), std::time::Duration::from_secs(600));
        adjust(&mut settings);
        let querent = Querent::new(settings);
        let (caller, events) = (Caller::default(), Events::ignored());
        let database =
            querent.open(&caller, location, &events, &CancellationToken::new()).await.unwrap();
        Self { querent, database, caller, location: location.to_owned(), folder }
    }

    async fn catalog(&self) -> Catalog {
        let (folder, cancel) = (self.folder.path(), CancellationToken::new());
        let duckdb_library = Some(querent_testing::duckdb_library());
        let options = Options { duckdb_library, ..Options::new(folder) };
        let source = querent_sources::open(&self.location, &options, &cancel).await.unwrap().source;
        let mut catalog = source.introspect(&cancel).await.unwrap();
        let budget = std::time::Duration::from_secs(600);
        let plan = Plan { folder, budget, focus: "", report: &|_| () };
        profile::enrich(&*source, &mut catalog, &plan, &cancel).await.unwrap();
        catalog
    }

    async fn check(&self, sql: &str, question: Option<&str>) -> CheckReport {
        let (events, cancel) = (Events::ignored(), CancellationToken::new());
        self.querent
            .check(&self.caller, &self.database, sql, question, &events, &cancel)
            .await
            .unwrap()
    }

    async fn ask(&self, question: &str, draft: &str) -> Answer {
        let ask = Ask {
            question: question.to_owned(),
            draft: Some(draft.to_owned()),
            unsaved: true,
            ..Ask::default()
        };
        self.querent
            .ask(&self.caller, &self.database, &ask, &Events::ignored(), &CancellationToken::new())
            .await
            .unwrap()
    }

    /// The rows as sorted text, or the reason why there are none.
    async fn rows(&self, sql: &str) -> Result<Vec<String>, String> {
        let outcome = self
            .querent
            .run_sql(
                &self.caller,
                &self.database,
                sql,
                None,
                &Events::ignored(),
                &CancellationToken::new(),
            )
            .await
            .unwrap();
        let mut rows: Vec<String> =
            outcome.result.rows.iter().map(|row| format!("{row:?}")).collect();
        rows.sort();
        outcome.message.map_or(Ok(rows), Err)
    }
}

struct Case {
    code: &'static str,
    question: Option<&'static str>,
    sql: &'static str,
    right: Option<&'static str>,
}

fn cases() -> Vec<Case> {
    let case = |text: &'static str| {
        let mut lines = text.lines();
        let header = lines.next().unwrap().strip_prefix("-- ").unwrap();
        let (code, question) = header
            .split_once(": ")
            .map_or((header, None), |(code, question)| (code, Some(question)));
        Case { code, question, sql: lines.next().unwrap(), right: lines.next() }
    };
    include_str!("../cases/checks.sql").split("\n\n").skip(1).map(case).collect()
}
