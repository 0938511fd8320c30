mod notes;
mod tables;
mod vectors;

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use querent_agent::{
    Caller, CancellationToken, Database, EmbeddingChoice, Event, Events, HubConfig, Querent,
    Search, SearchReport, Settings,
};
use querent_models::embedded::EmbeddedError;
use querent_models::{Embedder, ModelError, TextKind};

const MUSIC: &str = "
    CREATE TABLE Customer (id INTEGER PRIMARY KEY, FullName TEXT, country TEXT, birthdate DATE);
    CREATE TABLE invoice (id INTEGER PRIMARY KEY, buyer INTEGER REFERENCES Customer, paid REAL);
    CREATE TABLE line (bill INTEGER REFERENCES invoice, item INTEGER REFERENCES track, price REAL);
    CREATE TABLE track (id INTEGER PRIMARY KEY, style INTEGER REFERENCES genre, seconds INTEGER);
    CREATE TABLE genre (id INTEGER PRIMARY KEY, label TEXT);
    CREATE TABLE employee (id INTEGER PRIMARY KEY, salary REAL);
    CREATE TABLE refund (id INTEGER PRIMARY KEY, amount REAL);
    INSERT INTO Customer VALUES (1, 'Ana Lima', 'Brazil', NULL), (2, 'Rui Reis', 'Portugal', NULL);
    INSERT INTO genre VALUES (1, 'Hip Hop/Rap'), (2, 'Bossa Nova');";
const LONG: Duration = Duration::from_secs(600);

/// A dimension for each of a few ideas, and one for all that has none of them.
struct Ideas {
    name: &'static str,
    /// Added to every dimension, as in models that find all texts alike.
    bias: f32,
    documents: Mutex<Vec<String>>,
    is_down: AtomicBool,
    has_grown: AtomicBool,
}

impl Ideas {
    fn named(name: &'static str) -> Arc<Self> {
        Self::biased(name, 0.0)
    }

    fn biased(name: &'static str, bias: f32) -> Arc<Self> {
        Arc::new(Self {
            name,
            bias,
            documents: Mutex::default(),
            is_down: false.into(),
            has_grown: false.into(),
        })
    }

    /// Those since the last call.
    fn embedded(&self) -> Vec<String> {
        std::mem::take(&mut self.documents.lock().unwrap())
    }
}

#[async_trait]
impl Embedder for Ideas {
    fn identity(&self) -> &str {
        self.name
    }

    async fn embed(
        &self,
        texts: &[String],
        kind: TextKind,
        _: &CancellationToken,
    ) -> Result<Vec<Vec<f32>>, ModelError> {
        const IDEAS: [&[&str]; 4] =
            [&["employee", "staff"], &["salary", "wage"], &["refund", "money back"], &["weather"]];
        if self.is_down.load(Ordering::SeqCst) {
            return Err(EmbeddedError::Embedding("it is down".to_owned()).into());
        }
        if kind == TextKind::Document {
            self.documents.lock().unwrap().extend_from_slice(texts);
        }
        let vector = |text: &String| {
            let mut has = IDEAS.map(|it| it.iter().any(|word| text.contains(word))).to_vec();
            has.push(!has.contains(&true));
            has.extend(self.has_grown.load(Ordering::SeqCst).then_some(false));
            let parts: Vec<f32> = has.into_iter().map(|it| f32::from(it) + self.bias).collect();
            let length = parts.iter().map(|it| it * it).sum::<f32>().sqrt();
            parts.iter().map(|it| it / length).collect()
        };
        Ok(texts.iter().map(vector).collect())
    }
}

/// A home, a cache and a database, which outlast the runs that use them.
struct Folder(tempfile::TempDir);

struct Run {
    querent: Querent,
    database: Database,
    caller: Caller,
}

impl Folder {
    fn with(schema: &str) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.change(schema);
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn change(&self, sql: &str) {
        let connection = rusqlite::Connection::open(self.path("data.sqlite")).unwrap();
        connection.execute_batch(&format!("BEGIN; {sql}; COMMIT")).unwrap();
    }

    fn know(&self, yaml: &str) {
        std::fs::create_dir_all(self.path("knowledge")).unwrap();
        std::fs::write(self.path("knowledge/all.yaml"), yaml).unwrap();
    }

    async fn run(&self, model: Option<&Arc<Ideas>>) -> Run {
        let given = |it: &Arc<Ideas>| EmbeddingChoice::given(it.clone());
        self.run_on("data.sqlite", model.map_or_else(EmbeddingChoice::none, given)).await
    }

    async fn run_on(&self, file: &str, model: EmbeddingChoice) -> Run {
        let hub = HubConfig { offline: true, ..HubConfig::from_env() };
        let mut settings = Settings::new(self.path("home"), self.path("cache"), hub);
        (settings.embedding.choice, settings.profile_budget) = (model, LONG);
        settings.knowledge = Some(self.path("knowledge")).filter(|it| it.exists());
        let (querent, caller, path) = (Querent::new(settings), Caller::default(), self.path(file));
        let (events, cancel) = (Events::ignored(), CancellationToken::new());
        let database = querent.open(&caller, path.to_str().unwrap(), &events, &cancel).await;
        Run { database: database.unwrap(), querent, caller }
    }
}

impl Run {
    /// With its notices.
    async fn search(&self, search: Search<'_>) -> (SearchReport, Vec<String>) {
        let ((events, mut inbox), cancel) = (Events::channel(), CancellationToken::new());
        let report =
            self.querent.search(&self.caller, &self.database, search, &events, &cancel).await;
        let notice = |event| if let Event::Notice(line) = event { Some(line) } else { None };
        (report.unwrap(), std::iter::from_fn(|| inbox.try_recv().ok()).filter_map(notice).collect())
    }

    async fn at_once(&self, words: &str) -> (SearchReport, Vec<String>) {
        self.search(Search { words, limit: 10, wait: Duration::ZERO }).await
    }

    async fn find(&self, words: &str) -> SearchReport {
        self.search(Search { words, limit: 10, wait: LONG }).await.0
    }
}

fn names(report: &SearchReport) -> Vec<&str> {
    report.tables.iter().map(|it| it.name.as_str()).collect()
}

/// Tables that no question is about, each with a vector of its own and one for its column.
fn filler(prefix: &str, count: usize) -> String {
    (0..count).map(|it| format!("CREATE TABLE {prefix}{it} (x INTEGER);")).collect()
}
