mod digests;
mod figures;
mod filters;
mod languages;
mod properties;
mod summaries;

use std::sync::OnceLock;
use std::time::Duration;

use querent_agent::explain::Reading;
use querent_agent::{CancellationToken, Dialect, Kind, Language, ResultColumn, Rows, Value};
use querent_sources::profile::{self, Plan};
use querent_sources::{Limits, Options, Source};
use querent_sql::catalog::Catalog;
use querent_sql::guard::{Guard, ReadOnlyQuery};
use querent_sql::question::Question;

/// One question in each language that the program writes.
const QUESTIONS: [(&str, &str); 10] = [
    ("English", "How many customers do we have?"),
    ("Spanish", "¿Cuántos clientes tenemos?"),
    ("French", "Combien de clients avons-nous ?"),
    ("German", "Wie viele Kunden haben wir?"),
    ("Portuguese", "Quantos clientes temos?"),
    ("Italian", "Quanti clienti abbiamo?"),
    ("Dutch", "Hoeveel klanten hebben we?"),
    ("Russian", "Сколько у нас клиентов?"),
    ("Chinese", "我们有多少客户？"),
    ("Japanese", "顧客は何人いますか？"),
];

/// Does some work on a new copy of `cases/shop.sql`.
fn on_the_shop<T>(work: impl AsyncFnOnce(&dyn Source, &std::path::Path) -> T) -> T {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("shop.sqlite");
    let script = format!("BEGIN; {} COMMIT;", include_str!("../../cases/shop.sql"));
    rusqlite::Connection::open(&path).unwrap().execute_batch(&script).unwrap();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    runtime.block_on(async {
        let (options, cancel) = (Options::new(folder.path()), CancellationToken::new());
        let opened =
            querent_sources::open(path.to_str().unwrap(), &options, &cancel).await.unwrap();
        work(&*opened.source, folder.path()).await
    })
}

fn catalog() -> &'static Catalog {
    static CATALOG: OnceLock<Catalog> = OnceLock::new();
    CATALOG.get_or_init(|| {
        on_the_shop(async |source, folder| {
            let cancel = CancellationToken::new();
            let mut catalog = source.introspect(&cancel).await.unwrap();
            let plan =
                Plan { folder, budget: Duration::from_secs(600), focus: "", report: &|_| () };
            profile::enrich(source, &mut catalog, &plan, &cancel).await.unwrap();
            catalog
        })
    })
}

fn admitted(dialect: Dialect, sql: &str) -> ReadOnlyQuery {
    Guard::new(dialect).admit(sql).unwrap_or_else(|refusal| panic!("{sql}: {}", refusal.message))
}

fn rows(names: &[&str], rows: Vec<Vec<Value>>) -> Rows {
    let column = |name: &&str| ResultColumn { name: (*name).to_owned(), kind: Kind::Unknown };
    Rows { columns: names.iter().map(column).collect(), rows, truncated: false }
}

fn text(text: &str) -> Value {
    Value::Text(text.to_owned())
}

/// All that a [`Reading`] borrows.
struct Answered {
    question: Question,
    query: ReadOnlyQuery,
    rows: Rows,
}

impl Answered {
    fn with(question: &str, sql: &str, rows: Rows) -> Self {
        let now = "2025-03-12T10:00:00+00:00[UTC]".parse().unwrap();
        Self {
            question: Question::read(question, now, catalog()),
            query: admitted(Dialect::Sqlite, sql),
            rows,
        }
    }

    fn by_running(question: &str, sql: &str) -> Self {
        let (query, limits) =
            (admitted(Dialect::Sqlite, sql), Limits::new(100, Duration::from_secs(600)));
        let rows = on_the_shop(async |source, _| {
            source.run(&query, limits, &CancellationToken::new()).await.unwrap()
        });
        Self::with(question, sql, rows)
    }

    fn reading(&self) -> Reading<'_> {
        Reading {
            question: &self.question,
            language: Language::of(&self.question.text),
            query: &self.query,
            catalog: catalog(),
            rows: Some(&self.rows),
            output: None,
            findings: &[],
        }
    }
}

/// The queries of a file of cases, each with the comment lines that follow it.
fn cases(file: &'static str) -> impl Iterator<Item = (&'static str, Vec<&'static str>)> {
    file.split("\n\n").skip(1).map(|case| {
        let mut lines = case.lines();
        (lines.next().unwrap(), lines.map(|it| it.strip_prefix("-- ").unwrap()).collect())
    })
}
