//! Policies on the real engines.

mod drift;
mod queries;
mod shop;

use std::sync::Arc;
use std::time::Duration;

use querent_sources::profile::{self, Plan};
use querent_sources::{Limits, Source, SourceError, export, restricted};
use querent_sql::Dialect;
use querent_sql::check::{Inspection, Step, Subject};
use querent_sql::guard::Guard;
use querent_sql::policy::{Policy, Restrictions};
use querent_testing::{MARIADB, POSTGRES};
use tokio_util::sync::CancellationToken;

use crate::{connect, run_within};
use queries::Generator;
use shop::SECRET;

const LONG: Duration = Duration::from_secs(600);
const GENERATED: usize = 120;

struct Shop {
    whole: Arc<dyn Source>,
    restricted: Arc<dyn Source>,
    copy: Arc<dyn Source>,
    folder: tempfile::TempDir,
}

fn under(source: &Arc<dyn Source>, policy: Policy) -> Arc<dyn Source> {
    restricted(Arc::clone(source), Restrictions::new(&[policy], &shop::attributes()), Vec::new())
}

/// The columns' names, then the rows in no order of the engine's.
async fn outcome(source: &dyn Source, sql: &str) -> Result<Vec<String>, SourceError> {
    let limits = Limits::new(100_000, LONG);
    let result = run_within(source, sql, limits, &CancellationToken::new()).await?;
    let mut rows: Vec<_> =
        result.rows.iter().map(|it| serde_json::to_string(it).unwrap()).collect();
    rows.sort();
    Ok(result.columns.into_iter().map(|it| it.name).chain(rows).collect())
}

async fn failure(source: &dyn Source, sql: &str) -> String {
    format!("{:?}", outcome(source, sql).await.expect_err(sql))
}

#[tokio::test]
async fn holds_on_sqlite() {
    Shop::on(Dialect::Sqlite).await.holds().await;
}

#[tokio::test]
async fn holds_on_postgres() {
    Shop::on(Dialect::Postgres).await.holds().await;
}

#[tokio::test]
async fn holds_on_mysql() {
    Shop::on(Dialect::Mysql).await.holds().await;
}

#[tokio::test]
async fn holds_on_duckdb() {
    Shop::on(Dialect::Duckdb).await.holds().await;
}

impl Shop {
    async fn on(dialect: Dialect) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let [whole, copy] = [true, false].map(|is_whole| {
            let (sql, path) =
                (shop::statements(is_whole), folder.path().join(format!("{is_whole}.db")));
            match dialect {
                Dialect::Postgres => return POSTGRES.database(&(sql + "ANALYZE")).url(),
                Dialect::Mysql => return MARIADB.database(&sql).owner_url(),
                Dialect::Duckdb => querent_testing::duckdb_file(&path, &sql),
                _ => rusqlite::Connection::open(&path).unwrap().execute_batch(&sql).unwrap(),
            }
            path.display().to_string()
        });
        let (whole, copy) = (connect(&whole).await.unwrap(), connect(&copy).await.unwrap());
        Self { restricted: under(&whole, shop::policy()), whole, copy, folder }
    }

    async fn holds(&self) {
        self.queries_give_what_they_give_on_the_copy().await;
        self.hidden_things_seem_not_to_exist().await;
        self.errors_tell_nothing().await;
        self.profiles_probes_and_exports_obey().await;
    }

    async fn queries_give_what_they_give_on_the_copy(&self) {
        let dialect = self.whole.dialect();
        let cases = include_str!("cases.sql").lines().filter(|it| !it.starts_with("--"));
        let cases = cases.filter_map(|it| it.split_once(" | "));
        let cases =
            cases.filter(|(dialects, _)| *dialects == "all" || dialects.contains(dialect.name()));
        let mut generator = Generator::new(dialect);
        let generated = std::iter::repeat_with(|| generator.query()).take(GENERATED);
        let mut wrong = Vec::new();
        for case in cases.map(|(_, sql)| sql.to_owned()).chain(generated) {
            let sql = case.trim_start_matches("! ");
            match (outcome(&*self.restricted, sql).await, outcome(&*self.copy, sql).await) {
                (Ok(got), Ok(expected)) if got == expected && sql == case => {}
                (Err(_), Err(_)) if sql != case => {}
                (got, expected) => wrong.push(format!("{sql}\n  {got:?}\n  {expected:?}")),
            }
        }
        assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    }

    async fn hidden_things_seem_not_to_exist(&self) {
        for (sql, hidden) in [
            ("SELECT * FROM {}", "payroll"),
            ("SELECT * FROM {}", "all_orders"),
            ("SELECT {}.id FROM product", "payroll"),
            ("SELECT {} FROM orders", "margin"),
            ("SELECT o.{} FROM orders o", "margin"),
        ] {
            // So near that an engine would suggest the hidden name, if it could.
            let absent = format!("{}z", &hidden[..hidden.len() - 1]);
            let of_hidden = failure(&*self.restricted, &sql.replace("{}", hidden)).await;
            let of_absent = failure(&*self.restricted, &sql.replace("{}", &absent)).await;
            assert!(!of_absent.contains(hidden), "{of_absent}");
            // DuckDB's suggestions depend on how the name is spelled.
            let cause = |text: &str| text.split("Candidate bindings").next().unwrap().to_owned();
            assert_eq!(cause(&of_hidden.replace(hidden, &absent)), cause(&of_absent));
        }
        for row_id in ["rowid", "_rowid", "_rowid_", "ctid"] {
            failure(&*self.restricted, &format!("SELECT {row_id} FROM rep")).await;
        }
    }

    async fn errors_tell_nothing(&self) {
        let failing = match self.whole.dialect() {
            Dialect::Sqlite => "json(code) = '1'",
            Dialect::Mysql => "EXP(1000 * (code LIKE 'secret%')) > 0",
            _ => "CAST(code AS INTEGER) = 1",
        };
        let faulty = serde_json::json!({"tables": {"orders": {"row_filter": failing}}});
        let faulty = under(&self.whole, serde_json::from_value(faulty).unwrap());
        let message = failure(&*faulty, "SELECT id FROM orders").await;
        assert!(message.contains("withholds") && !message.contains("code"), "{message}");

        for sql in [
            "SELECT nowhere FROM orders",
            "SELECT x.nowhere FROM (SELECT (SELECT 1 FROM item) FROM orders) x",
            "SELECT id FROM orders, item",
            "WITH a (b, c) AS (SELECT id FROM orders) SELECT c FROM a",
        ] {
            let message = failure(&*self.restricted, sql).await;
            let telling = [SECRET, "querent", "margin", "trim", "withholds"];
            assert!(telling.iter().all(|it| !message.contains(it)), "{message}");
        }
    }

    async fn profiles_probes_and_exports_obey(&self) {
        let (never, guard) = (CancellationToken::new(), Guard::new(self.whole.dialect()));
        let plan = Plan { folder: self.folder.path(), budget: LONG, focus: "", report: &|_| () };
        // The whole database goes first, so that its profile is in the cache.
        let mut catalogs = Vec::new();
        for source in [&self.whole, &self.restricted] {
            let mut catalog = source.introspect(&never).await.unwrap();
            profile::enrich(&**source, &mut catalog, &plan, &never).await.unwrap();
            assert!(catalog.tables.iter().all(|it| it.is_fully_profiled()));
            catalogs.push(catalog);
        }
        let [whole, permitted] = [0, 1].map(|at| format!("{:?}", catalogs[at]));
        for hidden in [SECRET, "margin", "payroll", "all_orders"] {
            assert!(whole.contains(hidden) && !permitted.contains(hidden), "{hidden}");
        }
        assert_eq!(shop::policy().validate(&catalogs[0], &guard), Ok(()));

        let query = guard.admit("SELECT id FROM orders WHERE id > 2 AND amount < 1").unwrap();
        assert_eq!(self.restricted.estimate(&query, None, &never).await.unwrap(), None);
        let catalog = Arc::new(catalogs.remove(1));
        let subject = Subject { catalog, guard: guard.clone(), question: None, clock: None };
        let (mut inspection, mut probed) = (Inspection::explaining_emptiness(subject, query), 0);
        while let Step::Probe(probes) = inspection.advance() {
            for probe in probes {
                let rows = async |source: &dyn Source| {
                    source.run(&probe, Limits::new(8, LONG), &never).await.unwrap().rows
                };
                let found = rows(&*self.restricted).await;
                assert_eq!(found, rows(&*self.copy).await, "{}", probe.sql());
                inspection.record(&probe, Ok(found));
                probed += 1;
            }
        }
        assert!(probed > 0);

        let sql = "SELECT o.*, (SELECT COUNT(*) FROM item) FROM orders o ORDER BY id";
        let (query, mut files) = (guard.admit(sql).unwrap(), Vec::new());
        for (name, source) in [("restricted.csv", &self.restricted), ("copy.csv", &self.copy)] {
            let (path, limits) = (self.folder.path().join(name), Limits::new(1, LONG));
            export::query(&**source, &query, limits, &path, |_, _| (), &never).await.unwrap();
            files.push(std::fs::read_to_string(path).unwrap());
        }
        assert_eq!(files[0], files[1]);
    }
}
