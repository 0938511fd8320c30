/// Runs each of these functions as two tests, one on each engine.
macro_rules! on_both_engines {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
            async fn sqlite() {
                super::$test(crate::Place::sqlite()).await;
            }

            #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
            async fn postgres() {
                super::$test(crate::Place::postgres()).await;
            }
        }
    )*};
}

mod accounts;
mod backups;
mod formats;
mod groups;
mod jobs;
mod keys;
mod knowledge;
mod lessons;
mod memories;
mod observations;
mod postgres;
mod rotation;
mod sources;
mod sqlite;
mod turns;
mod unnamed;
mod vectors;

use std::path::PathBuf;

use querent_store::{NewJob, SourceChange, SourceDetails, SourceRecord, Store, StoreSettings};
use querent_testing::{Database, POSTGRES};
use secrecy::ExposeSecret;
use serde_json::json;

const OWNER: &str = "ann";
/// How many run in `at_once`.
const CROWD: usize = 6;

/// Where one test keeps its store.
struct Place {
    folder: tempfile::TempDir,
    database: Option<Database>,
}

impl Place {
    fn sqlite() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), database: None }
    }

    fn postgres() -> Self {
        Self { database: Some(POSTGRES.database("")), ..Self::sqlite() }
    }

    fn home(&self) -> PathBuf {
        self.folder.path().join("home")
    }

    fn file(&self) -> PathBuf {
        self.home().join("store.sqlite")
    }

    fn key_file(&self) -> PathBuf {
        self.home().join("store.key")
    }

    fn settings(&self) -> StoreSettings {
        let url = self.database.as_ref().map(|it| it.url().into());
        StoreSettings { home: self.home(), url, keys: None }
    }

    async fn open(&self) -> Store {
        Store::open(&self.settings()).await.unwrap()
    }

    async fn open_with(&self, keys: &[&str]) -> Store {
        let keys = Some(keys.join(",").into());
        Store::open(&StoreSettings { keys, ..self.settings() }).await.unwrap()
    }

    async fn refusal(&self) -> String {
        Store::open(&self.settings()).await.unwrap_err().to_string()
    }

    /// Runs statements behind the store's back.
    fn execute(&self, sql: &str) {
        match &self.database {
            Some(database) => drop(database.execute(&format!(
                "CREATE SCHEMA IF NOT EXISTS querent; SET search_path = querent; {sql}"
            ))),
            None => self.connection().execute_batch(sql).unwrap(),
        }
    }

    /// The first column of each row, which must be text.
    fn query(&self, sql: &str) -> Vec<String> {
        let Some(database) = &self.database else {
            let connection = self.connection();
            let mut statement = connection.prepare(sql).unwrap();
            return statement.query_map([], |it| it.get(0)).unwrap().map(Result::unwrap).collect();
        };
        let printed = database.execute(&format!("SET search_path = querent; {sql}"));
        printed.lines().map(Into::into).collect()
    }

    fn connection(&self) -> rusqlite::Connection {
        std::fs::create_dir_all(self.home()).unwrap();
        rusqlite::Connection::open(self.file()).unwrap()
    }

    /// Every file in the home folder, by name.
    fn files(&self) -> Vec<(String, Vec<u8>)> {
        let entries = std::fs::read_dir(self.home()).into_iter().flatten().map(Result::unwrap);
        let mut files: Vec<_> = entries
            .map(|it| (it.file_name().into_string().unwrap(), std::fs::read(it.path()).unwrap()))
            .collect();
        files.sort();
        files
    }

    fn keys_in_use(&self) -> Vec<String> {
        self.query("SELECT DISTINCT key_id FROM secrets")
    }
}

fn key(digit: char) -> String {
    digit.to_string().repeat(64)
}

fn url_of(name: &str) -> String {
    format!("postgres://ann:hunter2@db/{name}")
}

fn details(name: &str) -> SourceDetails {
    SourceDetails {
        location: url_of(name).into(),
        shown_location: format!("postgres://ann@db/{name}"),
        engine: "postgres".into(),
        description: "Sales.".into(),
        options: json!({"tables": ["sale"]}),
    }
}

fn pointing_at(name: &str) -> SourceChange {
    let SourceDetails { location, shown_location, engine, .. } = details(name);
    SourceChange { location: Some((location, shown_location, engine)), ..SourceChange::default() }
}

async fn add(store: &Store, name: &str) -> SourceRecord {
    store.add_source(OWNER, name, &details(name)).await.unwrap()
}

async fn unnamed(store: &Store, location: &str) -> SourceRecord {
    store.unnamed_source(OWNER, location, "sqlite").await.unwrap()
}

fn job(kind: &str, key: &str) -> NewJob {
    NewJob { kind: kind.to_owned(), key: key.to_owned(), payload: json!(key) }
}

/// Too long for an index of PostgreSQL's, even when compressed.
fn long_text() -> String {
    (1..1000_u64).map(|it| format!("{:x}", it.wrapping_mul(0x9e37_79b9_7f4a_7c15))).collect()
}

/// Each has connections of its own, as a process has.
async fn at_once<T: Send + 'static, Work: Future<Output = T> + Send + 'static>(
    place: &Place,
    work: impl Fn(Store, usize) -> Work,
) -> Vec<T> {
    let mut works = Vec::new();
    for number in 0..CROWD {
        works.push(work(place.open().await, number));
    }
    tokio::task::JoinSet::from_iter(works).join_all().await
}

async fn location(store: &Store, source: &SourceRecord) -> String {
    store.location(source).await.unwrap().expose_secret().to_owned()
}

async fn names(store: &Store) -> Vec<String> {
    store.sources(OWNER).await.unwrap().into_iter().map(|it| it.name).collect()
}

async fn assert_all_open(store: &Store, count: usize) {
    let sources = store.sources(OWNER).await.unwrap();
    assert_eq!(sources.len(), count);
    for source in sources {
        assert_eq!(location(store, &source).await, url_of(&source.name));
    }
}
