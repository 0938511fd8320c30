mod checking;
mod editing;
mod exchange;
mod properties;
mod reading;
mod released;
mod using;

use std::path::PathBuf;
use std::sync::Arc;

use querent_agent::knowledge::{Change, Content, Entry, Exchange, Knowledge, Listing};
use querent_agent::{CancellationToken, Error, Event, Events};

use crate::Shop;

const SAMPLE: &str = include_str!("../../cases/knowledge.yaml");

/// Calls the facade with the shop's caller and database, and no listener.
macro_rules! call {
    ($shop:expr, $method:ident($($argument:expr),*)) => {
        $shop.querent.$method(
            &$shop.caller,
            &$shop.database,
            $($argument,)*
            &querent_agent::Events::ignored(),
            &querent_agent::CancellationToken::new(),
        ).await
    };
}
use call;

impl Shop {
    /// With `k` as its folder of knowledge, and this text in `k/shop.yaml`.
    async fn knowing(text: &str) -> Self {
        let mut shop = Self::open().await;
        shop.save("k/shop.yaml", text);
        shop.database.use_knowledge(Some(shop.within("k")));
        shop
    }

    fn within(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn save(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.within(name).parent().unwrap()).unwrap();
        std::fs::write(self.within(name), content).unwrap();
    }

    fn saved(&self, name: &str) -> String {
        std::fs::read_to_string(self.within(name)).unwrap()
    }

    async fn listing(&self) -> Listing {
        call!(self, list_knowledge(None)).unwrap()
    }

    /// In the order of their ids.
    async fn entries(&self) -> Vec<Entry> {
        let mut entries: Vec<_> =
            self.listing().await.entries.into_iter().map(|it| it.entry).collect();
        entries.sort_by_key(Entry::id);
        entries
    }

    /// Each as `KIND NAME: WHAT IT SAYS`, in the order of the files.
    async fn said(&self) -> Vec<String> {
        let say = |entry: &Entry| {
            let text = match &entry.content {
                Content::Description { text, .. } => format!(": {text}"),
                Content::Synonyms { synonyms, .. } => format!(" = {}", synonyms.join("|")),
                Content::Term { definition, .. } => format!(": {definition}"),
                _ => String::new(),
            };
            format!("{}{text}{}", entry.name(), if entry.draft { " (draft)" } else { "" })
        };
        self.listing().await.entries.iter().map(|it| say(&it.entry)).collect()
    }

    async fn faults(&self) -> Vec<String> {
        let prefix = format!("{}/", self.within("k").display());
        self.listing().await.faults.iter().map(|it| it.to_string().replace(&prefix, "")).collect()
    }

    /// With the notices that reading it gave.
    async fn knowledge(&self) -> (Arc<Knowledge>, Vec<String>) {
        let ((events, mut inbox), cancel) = (Events::channel(), CancellationToken::new());
        let knowledge =
            self.querent.knowledge(&self.caller, &self.database, &events, &cancel).await;
        let notices = std::iter::from_fn(|| inbox.try_recv().ok())
            .filter_map(|it| if let Event::Notice(line) = it { Some(line) } else { None });
        (knowledge.unwrap(), notices.collect())
    }

    async fn add_entry(&self, content: Content) -> Result<Change, Error> {
        call!(self, add_knowledge(content.into()))
    }

    async fn describe(
        &self,
        name: &str,
        text: Option<&str>,
        synonyms: &[&str],
    ) -> Result<Change, Error> {
        let synonyms: Vec<String> = synonyms.iter().map(|it| it.to_string()).collect();
        call!(self, describe(name, text, &synonyms))
    }

    async fn import(&self, name: &str, force: bool) -> Exchange {
        call!(self, import_knowledge(&self.within(name), force)).unwrap()
    }

    async fn export(&self, name: &str, force: bool) -> Exchange {
        call!(self, export_knowledge(&self.within(name), force)).unwrap()
    }
}

fn term(name: &str, definition: &str, sql: Option<&str>) -> Content {
    let (name, definition) = (name.to_owned(), definition.to_owned());
    Content::Term { name, synonyms: Vec::new(), definition, sql: sql.map(str::to_owned) }
}

fn rule(text: &str) -> Content {
    Content::Rule { text: text.to_owned() }
}

/// Each line starts with the first text of its pair, and holds the second.
#[track_caller]
fn assert_lines(lines: &[String], expected: &[(&str, &str)]) {
    let fits = |(line, (start, part)): (&String, &(&str, &str))| {
        line.starts_with(start) && line.contains(part)
    };
    assert!(lines.len() == expected.len() && lines.iter().zip(expected).all(fits), "{lines:#?}");
}
