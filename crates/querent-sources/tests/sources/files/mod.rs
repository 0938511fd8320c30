mod bad_input;
mod cache;
mod delimited;
mod folders;
mod json;
mod layout;
mod parquet;
mod resaved;
mod sums;
mod types;
mod workbooks;

use std::path::PathBuf;
use std::sync::Arc;

use querent_sources::files::{ImportOptions, Report};
use querent_sources::{Options, Source, SourceError};
use tokio_util::sync::CancellationToken;

/// Files to import, and a cache beside them.
struct Folder {
    root: tempfile::TempDir,
    options: ImportOptions,
}

struct Import {
    source: Arc<dyn Source>,
    report: Report,
}

impl Folder {
    fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        std::fs::create_dir(root.path().join("data")).unwrap();
        Self { root, options: ImportOptions::default() }
    }

    fn with(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        self.write(name, content);
        self
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    fn path(&self, name: &str) -> PathBuf {
        self.root.path().join("data").join(name)
    }

    fn cache(&self) -> PathBuf {
        self.root.path().join("cache")
    }

    /// The empty name is the whole folder.
    async fn try_import(&self, name: &str) -> Result<Import, SourceError> {
        let options = Options { import: self.options.clone(), ..Options::new(&self.cache()) };
        let (path, cancel) = (self.path(name), CancellationToken::new());
        let opened = querent_sources::open(path.to_str().unwrap(), &options, &cancel).await?;
        Ok(Import { source: opened.source, report: opened.report.unwrap() })
    }

    async fn import(&self) -> Import {
        self.try_import("").await.unwrap()
    }
}

async fn import(name: &str, content: impl AsRef<[u8]>) -> Import {
    import_with(ImportOptions::default(), name, content).await
}

async fn import_with(options: ImportOptions, name: &str, content: impl AsRef<[u8]>) -> Import {
    Folder { options, ..Folder::new() }.with(name, content).try_import(name).await.unwrap()
}

/// The table `t`.
async fn csv(content: impl AsRef<[u8]>) -> Import {
    import("t.csv", content).await
}

async fn refusal(name: &str, content: impl AsRef<[u8]>) -> String {
    Folder::new().with(name, content).try_import(name).await.err().expect("a refusal").to_string()
}

impl Import {
    async fn query(&self, sql: &str) -> String {
        crate::json(&*self.source, sql).await
    }

    async fn rows(&self) -> String {
        self.query("SELECT * FROM t").await
    }

    /// Such as `t(id INTEGER, name TEXT)`.
    async fn schema(&self) -> String {
        let catalog = self.source.introspect(&CancellationToken::new()).await.unwrap();
        let tables = catalog.tables.iter().map(|table| {
            let columns =
                table.columns.iter().map(|it| format!("{} {}", it.name, it.declared_type));
            format!("{}({})", table.name, columns.collect::<Vec<_>>().join(", "))
        });
        tables.collect::<Vec<_>>().join(" ")
    }

    #[track_caller]
    fn says(&self, text: &str) {
        assert!(self.report.lines.iter().any(|it| it.contains(text)), "{text}: {:#?}", self.report);
    }

    #[track_caller]
    fn doubts(&self, text: &str) {
        assert!(
            self.report.doubts.iter().any(|it| it.contains(text)),
            "{text}: {:#?}",
            self.report
        );
    }

    #[track_caller]
    fn has_no_doubts(&self) {
        assert_eq!(self.report.doubts, [""; 0]);
    }
}

/// Compares all the cases before failing, so that one run shows every difference.
#[derive(Default)]
struct Cases(Vec<String>);

impl Cases {
    fn check(&mut self, input: &str, found: &str, expected: &str) {
        if found != expected {
            self.0.push(format!("{input:?}\n   found {found}\nexpected {expected}"));
        }
    }

    #[track_caller]
    fn finish(self) {
        assert!(self.0.is_empty(), "{}", self.0.join("\n\n"));
    }
}

/// Each case is a file's content, and its schema and rows.
async fn check_tables(name: &str, cases: &[(&str, &str)]) {
    let mut checked = Cases::default();
    for (content, expected) in cases {
        let found = match Folder::new().with(name, content).try_import(name).await {
            Ok(import) => format!("{} {}", import.schema().await, import.rows().await),
            Err(error) => error.to_string(),
        };
        checked.check(content, &found, expected);
    }
    checked.finish();
}
