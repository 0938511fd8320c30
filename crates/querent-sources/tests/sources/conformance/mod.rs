//! What every engine must do.

mod engines;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use querent_sources::profile::{self, Plan};
use querent_sources::{Limits, Source, SourceError, export};
use querent_sql::Dialect;
use querent_sql::catalog::{Catalog, Kind, Table};
use querent_sql::guard::{Guard, ReadOnlyQuery};
use tokio_util::sync::CancellationToken;

use crate::{json, run_within};
use engines::Engine;

/// It would run for hours.
const ENDLESS: &str =
    "SELECT MAX(a.n + b.n + c.n + d.n) FROM counter a, counter b, counter c, counter d";
const LONG: Duration = Duration::from_secs(600);

macro_rules! suite {
    ($($(#[$attribute:meta])* $name:ident: $engine:ident,)*) => {
        $(mod $name {
            suite!(@cases $engine [$(#[$attribute])*] describes_its_tables describes_its_keys keeps_every_digit
                keeps_text_and_dates takes_odd_names takes_keywords_as_names says_when_a_result_is_cut explains_a_faulty_query
                stops_at_the_timeout stops_when_cancelled_or_dropped runs_queries_side_by_side
                predicts_work exports_every_row is_profiled);
        })*
    };
    (@cases $engine:ident $attributes:tt $($case:ident)*) => { $(suite!(@case $engine $attributes $case);)* };
    (@case $engine:ident [$(#[$attribute:meta])*] $case:ident) => {
        #[tokio::test]
        $(#[$attribute])*
        async fn $case() {
            super::Subject::open(&super::engines::$engine).await.$case().await;
        }
    };
}

suite! {
    sqlite: SQLITE,
    files: FILES,
    duckdb: DUCKDB,
    postgres: POSTGRESQL,
    mysql: MYSQL,
    #[ignore = "needs QUERENT_TEST_MSSQL_URL"]
    mssql: SQL_SERVER,
    #[ignore = "needs QUERENT_TEST_ORACLE_URL"]
    oracle: ORACLE,
}

struct Subject {
    engine: &'static Engine,
    source: Arc<dyn Source>,
    folder: tempfile::TempDir,
    never: CancellationToken,
}

/// Oracle stores names in upper case.
fn table<'a>(catalog: &'a Catalog, name: &str) -> &'a Table {
    catalog.tables.iter().find(|it| it.name.eq_ignore_ascii_case(name)).expect(name)
}

fn links(catalog: &Catalog) -> Vec<String> {
    let pairs = catalog.relationships.iter().flat_map(|it| it.pairs());
    pairs
        .map(|(child, parent)| {
            format!("{} > {}", catalog.name_of(child), catalog.name_of(parent)).to_lowercase()
        })
        .collect()
}

impl Subject {
    async fn open(engine: &'static Engine) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let location = tokio::task::spawn_blocking(|| &*engine.location).await.unwrap();
        let source = crate::open(location, folder.path()).await.unwrap();
        Self { engine, source, folder, never: CancellationToken::new() }
    }

    fn admit(&self, sql: &str) -> ReadOnlyQuery {
        Guard::new(self.source.dialect()).admit(sql).unwrap()
    }

    async fn json(&self, sql: &str) -> String {
        json(&*self.source, sql).await
    }

    async fn still_answers(&self) {
        assert_eq!(self.json("SELECT COUNT(*) FROM item").await, "[[3]]");
    }

    async fn describes_its_tables(&self) {
        let catalog = self.source.introspect(&self.never).await.unwrap();
        let item = table(&catalog, "item");
        let column = |name| &item.columns[item.column_named(name).unwrap()];
        assert!(!item.needs_schema && !item.is_view);
        let kinds = ["id", "label", "seen"].map(|it| column(it).kind);
        assert_eq!(kinds, [Kind::Integer, Kind::Text, Kind::Timestamp]);
        if self.engine.has_comments {
            assert_eq!(item.comment.as_deref(), Some("Things to sell"));
            assert_eq!(column("price").comment.as_deref(), Some("In euros"));
        }
        if self.engine.has_keys {
            assert_eq!((column("id").nullable, column("label").nullable), (false, true));
            assert!(table(&catalog, "labels").is_view);
        }
    }

    async fn describes_its_keys(&self) {
        let catalog = self.source.introspect(&self.never).await.unwrap();
        if !self.engine.has_keys {
            return assert!(catalog.relationships.is_empty());
        }
        let shelf = table(&catalog, "shelf");
        assert_eq!((&shelf.primary_key, &shelf.unique_keys), (&vec![0, 1], &vec![vec![2]]));
        assert_eq!(catalog.relationships.len(), 1);
        assert_eq!(
            links(&catalog),
            ["item.at_region > shelf.region", "item.at_place > shelf.place"]
        );
    }

    async fn keeps_every_digit(&self) {
        let big = self.json("SELECT big FROM item ORDER BY id").await;
        assert_eq!(big, r#"[["9223372036854775807"],["-9007199254740993"],[null]]"#);
        if self.engine.is_typed {
            let price = self.json("SELECT price FROM item WHERE id = 1").await;
            assert_eq!(price, r#"[["1234567890123456789012345678.0123456789"]]"#);
        }
    }

    async fn keeps_text_and_dates(&self) {
        let is_oracle = self.source.dialect() == Dialect::Oracle;
        // Oracle itself stores the empty string as NULL, and every date with a time.
        let (empty, midnight) = if is_oracle { ("null", "T00:00:00") } else { ("\"\"", "") };
        let labels = self.json("SELECT label FROM item ORDER BY id").await;
        assert_eq!(labels, format!(r#"[["Юлия 🙂"],[{empty}],[null]]"#));
        let dates = self.json("SELECT made, seen FROM item WHERE id = 1").await;
        // SQLite has no such type, and gives back the text that was stored.
        let mark = if self.engine.is_typed { 'T' } else { ' ' };
        assert_eq!(dates, format!(r#"[["2024-02-29{midnight}","2024-02-29{mark}23:59:59.5"]]"#));
    }

    async fn takes_odd_names(&self) {
        let (catalog, dialect) =
            (self.source.introspect(&self.never).await.unwrap(), self.source.dialect());
        let odd = table(&catalog, "it's odd; --");
        let [one, other] = [0, 1].map(|at| dialect.spell(&odd.columns[at].name));
        let sql = format!("SELECT {one}, {other}, {one} FROM {} -- the end", odd.spelled(dialect));
        let result =
            self.source.run(&self.admit(&sql), Limits::new(5, LONG), &self.never).await.unwrap();
        let names: Vec<&str> = result.columns.iter().map(|it| it.name.as_str()).collect();
        assert_eq!(names, ["select", "größe (cm)", "select"]);
        assert_eq!(serde_json::to_string(&result.rows).unwrap(), "[[1,2,1]]");
    }

    async fn takes_keywords_as_names(&self) {
        let dialect = self.source.dialect();
        let own = match dialect {
            Dialect::Postgres => "SELECT word FROM pg_get_keywords()",
            Dialect::Mysql => "SELECT word FROM information_schema.keywords",
            Dialect::Duckdb => "SELECT keyword_name FROM duckdb_keywords()",
            _ => "SELECT label FROM item WHERE id = 0",
        };
        let guard =
            Guard::new(dialect).allowing(["pg_get_keywords".into(), "duckdb_keywords".into()]);
        let limits = Limits::new(5000, LONG);
        let own = self.source.run(&guard.admit(own).unwrap(), limits, &self.never).await.unwrap();
        let own = own.rows.iter().map(|row| row[0].to_string());
        let words = own.chain(sqlparser::keywords::ALL_KEYWORDS.iter().map(|it| it.to_string()));
        let mut words: BTreeSet<String> = words.map(|it| it.to_lowercase()).collect();
        // Quoted or not, SQLite renames the first two, and the guard takes the last for a sequence.
        words.retain(|it| !["true", "false", "nextval"].contains(&it.as_str()));

        let (names, mut faults) =
            (Vec::from_iter(words.iter().map(|it| dialect.spell(it))), Vec::new());
        for names in names.chunks(20) {
            let table = |w| format!("{w} AS (SELECT n AS {w} FROM counter WHERE n = 2)");
            let query = |w| format!("SELECT {w}, {w}.{w} + 1 FROM {w} WHERE {w} = 2 GROUP BY {w}");
            let tables = Vec::from_iter(names.iter().map(table)).join(", ");
            let sql = format!(
                "WITH {tables} {}",
                Vec::from_iter(names.iter().map(query)).join(" UNION ALL ")
            );
            let rows = match guard.admit(&sql) {
                Ok(query) => {
                    self.source.run(&query, limits, &self.never).await.map_err(|it| it.to_string())
                }
                Err(refusal) => Err(refusal.to_string()),
            };
            let rows = rows.map(|it| serde_json::to_string(&it.rows).unwrap());
            if rows != Ok(serde_json::to_string(&vec![[2, 3]; names.len()]).unwrap()) {
                faults.push(format!("{}: {rows:?}", names.join(" ")));
            }
        }
        assert!(faults.is_empty(), "{}", faults.join("\n"));
    }

    async fn says_when_a_result_is_cut(&self) {
        let billions = "SELECT a.n FROM counter a, counter b, counter c";
        let with_own_limit = self.source.dialect().select_first(1_000_000_000, &billions[7..]);
        for (sql, limit, rows, is_cut) in [
            ("SELECT id FROM item", 3, 3, false),
            ("SELECT id FROM item", 2, 2, true),
            ("SELECT id FROM item WHERE id = 0", 2, 0, false),
            (billions, 10, 10, true),
            (&with_own_limit, 10, 10, true),
        ] {
            let result = run_within(&*self.source, sql, Limits::new(limit, LONG), &self.never)
                .await
                .unwrap();
            assert_eq!(
                (result.columns.len(), result.rows.len(), result.truncated),
                (1, rows, is_cut),
                "{sql}"
            );
            self.still_answers().await;
        }
    }

    async fn explains_a_faulty_query(&self) {
        let faulty = self.admit("SELECT colour FROM item");
        let ran = self.source.run(&faulty, Limits::new(5, LONG), &self.never).await.map(drop);
        for outcome in [ran, self.source.compile(&faulty, &self.never).await] {
            let Err(SourceError::Query(message)) = outcome else { panic!("{outcome:?}") };
            assert!(message.to_lowercase().contains("colour"), "{message}");
        }
        self.source.compile(&self.admit(ENDLESS), &self.never).await.unwrap();
        self.still_answers().await;
    }

    async fn stops_at_the_timeout(&self) {
        let limits = Limits::new(5, Duration::from_millis(200));
        let outcome = run_within(&*self.source, ENDLESS, limits, &self.never).await;
        assert!(matches!(outcome, Err(SourceError::Timeout(_))), "{outcome:?}");
        self.still_answers().await;
    }

    async fn stops_when_cancelled_or_dropped(&self) {
        let (cancel, soon) = (CancellationToken::new(), Duration::from_millis(200));
        let endless = |cancel| run_within(&*self.source, ENDLESS, Limits::new(5, LONG), cancel);
        let cancel_soon = async {
            tokio::time::sleep(soon).await;
            cancel.cancel();
        };
        let (outcome, ()) = tokio::join!(endless(&cancel), cancel_soon);
        assert!(matches!(outcome, Err(SourceError::Cancelled)), "{outcome:?}");
        // More times than a pool has connections, so that one that is never freed would show.
        for _ in 0..10 {
            assert!(tokio::time::timeout(soon / 4, endless(&self.never)).await.is_err());
        }
        self.still_answers().await;
    }

    async fn runs_queries_side_by_side(&self) {
        let one = async |n: usize| {
            let rows = self.json(&format!("SELECT n FROM counter WHERE n = {n}")).await;
            assert_eq!(rows, format!("[[{n}]]"));
        };
        futures_util::future::join_all((0..20).map(one)).await;
    }

    async fn predicts_work(&self) {
        let work = async |sql| {
            self.source.estimate(&self.admit(sql), Some(10), &self.never).await.unwrap()
        };
        let (endless, small) = (work(ENDLESS).await, work("SELECT SUM(n) FROM counter").await);
        // Oracle cannot explain a query without writing.
        if !self.engine.is_typed || self.source.dialect() == Dialect::Oracle {
            return assert_eq!((endless, small), (None, None));
        }
        assert!(endless.unwrap() > 1e12 && small.unwrap() < 1e5, "{endless:?} {small:?}");
    }

    async fn exports_every_row(&self) {
        let query = self.admit(
            "SELECT a.n * 10 + b.n AS n FROM counter a, counter b WHERE b.n < 10 ORDER BY 1",
        );
        let (path, limits) = (self.folder.path().join("all.csv"), Limits::new(2, LONG));
        let export = export::query(&*self.source, &query, limits, &path, |_, _| (), &self.never);
        let (first, written) = export.await.unwrap();
        assert_eq!((first.rows.len(), first.truncated, written.rows), (2, true, 30_000));
        let text = std::fs::read_to_string(path).unwrap();
        assert!(text.lines().skip(1).eq((0..30_000).map(|it| it.to_string())));
    }

    async fn is_profiled(&self) {
        let mut catalog = self.source.introspect(&self.never).await.unwrap();
        let plan = Plan { folder: self.folder.path(), budget: LONG, focus: "", report: &|_| () };
        let outcome =
            profile::enrich(&*self.source, &mut catalog, &plan, &self.never).await.unwrap();
        assert!(outcome.finished && catalog.tables.iter().all(Table::is_fully_profiled));
        let item = table(&catalog, "item");
        let profile = |name| item.column_profile(item.column_named(name).unwrap()).unwrap();
        assert!(profile("label").holds("Юлия 🙂"));
        assert_eq!(profile("made").date_range.unwrap().0.to_string(), "2024-02-29");
        assert!(links(&catalog).contains(&"review.item_id > item.id".to_owned()));
    }
}
