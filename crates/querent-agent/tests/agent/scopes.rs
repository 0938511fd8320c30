//! Which source in the store an open database's state belongs to.

use std::path::PathBuf;

use querent_agent::{Caller, CancellationToken, Database, Error, Events, Querent};
use querent_store::SourceRecord;
use querent_testing::{PASSWORD, POSTGRES};

use crate::Shop;

impl Shop {
    fn file(&self, name: &str) -> PathBuf {
        self.querent.settings().store.home.with_file_name(name)
    }

    /// As another process would.
    async fn record_at(&self, location: &str) -> SourceRecord {
        let querent = Querent::new(self.querent.settings().clone());
        let (events, cancel) = (Events::ignored(), CancellationToken::new());
        let database = querent.open(&self.caller, location, &events, &cancel).await.unwrap();
        querent.sources().writable_scope(&self.caller, &database).await.unwrap().record
    }

    async fn open_record(&self, record: &SourceRecord) -> Result<Database, Error> {
        let (events, cancel) = (Events::ignored(), CancellationToken::new());
        self.querent.sources().open_record(&self.caller, record, &events, &cancel).await
    }
}

#[tokio::test]
async fn looking_creates_nothing_and_each_caller_has_their_own() {
    let shop = Shop::open().await;
    let (sources, bob) =
        (shop.querent.sources(), Caller { name: "bob".into(), ..Caller::default() });
    assert!(sources.scope(&shop.caller, &shop.database).await.unwrap().is_none());
    assert!(!shop.file("home").exists());

    let record = shop.record_at(shop.database.location()).await;
    assert_eq!(sources.scope(&shop.caller, &shop.database).await.unwrap().unwrap().record, record);
    assert!(sources.list(&shop.caller).await.unwrap().is_empty());
    assert!(sources.scope(&bob, &shop.database).await.unwrap().is_none());
    let bobs = sources.writable_scope(&bob, &shop.database).await.unwrap().record;
    assert_ne!(bobs.id, record.id);
    assert!(matches!(shop.open_record(&bobs).await, Err(Error::UnknownSource(_))));
}

#[tokio::test]
async fn a_path_is_one_source_however_it_is_written_or_named() {
    let shop = Shop::open().await;
    std::fs::create_dir(shop.file("other")).unwrap();
    let path = |name| shop.file(name).display().to_string();
    let id = shop.record_at(&path("shop.sqlite")).await.id;
    assert_eq!(shop.record_at(&path("other/.././shop.sqlite")).await.id, id);

    let (events, cancel) = (Events::ignored(), CancellationToken::new());
    let location = path("shop.sqlite").into();
    shop.querent
        .sources()
        .add(&shop.caller, "shop", &location, "", &events, &cancel)
        .await
        .unwrap();
    for location in ["shop", &path("shop.sqlite")] {
        let record = shop.record_at(location).await;
        assert_eq!((&record.id, &*record.name), (&id, "shop"));
        assert_eq!(shop.open_record(&record).await.unwrap().location(), path("shop.sqlite"));
    }
}

#[tokio::test]
async fn unnamed_files_open_again_as_they_were_read() {
    let mut shop = Shop::with(|it| it.import.separator = Some('|')).await;
    std::fs::write(shop.file("a, b.csv"), "x,y|z\n1,2|3\n4,5|6\n").unwrap();
    let paths = ["a, b.csv", "shop.sqlite"].map(|it| shop.file(it).display().to_string());
    let record = shop.record_at(&paths.join("\n")).await;

    let mut settings = shop.querent.settings().clone();
    settings.import = Default::default();
    shop.querent = Querent::new(settings);
    shop.database = shop.open_record(&record).await.unwrap();
    assert_eq!(shop.rows("SELECT z FROM \"a, b\"").await.unwrap().len(), 2);
    let scope = shop.querent.sources().writable_scope(&shop.caller, &shop.database).await.unwrap();
    assert_eq!(scope.record, record);
}

#[tokio::test]
async fn an_unnamed_url_keeps_no_password_and_does_not_open_without_its_parameters() {
    let (shop, server) = (Shop::open().await, POSTGRES.database("CREATE TABLE t (n int)"));
    for url in [server.url(), server.url() + "?connect_timeout=60"] {
        let record = shop.record_at(&url).await;
        assert!(!format!("{record:?}").contains(PASSWORD));
        assert_eq!(record.options["had_parameters"] == true, url.contains('?'));
        let error = shop.open_record(&record).await.err().unwrap().to_string();
        assert!(error.contains("Give its whole URL as --db"), "{error}");
    }
    let removed = shop.querent.sources().remove(&shop.caller, &server.url()).await.unwrap();
    assert_eq!(removed.name, server.url_as("admin"));
    let error = shop.querent.sources().remove(&shop.caller, &server.url()).await.unwrap_err();
    assert!(matches!(&error, Error::UnknownSource(name) if *name == removed.name), "{error}");
}
