mod about_schema;
mod asking_back;
mod unanswerable;

use std::sync::LazyLock;
use std::time::Duration;

use proptest::prelude::*;
use querent_agent::{CancellationToken, triage};
use querent_sources::{Options, profile};
use querent_sql::Dialect;
use querent_sql::catalog::Catalog;
use querent_sql::question::Question;

static SHOP: LazyLock<Catalog> = LazyLock::new(|| catalog_of(include_str!("../../cases/shop.sql")));

/// Profiled, as the agent would have it. It takes a thread, so that async tests can call it too.
fn catalog_of(sql: &'static str) -> Catalog {
    let read = async move {
        let (folder, cancel) = (tempfile::tempdir().unwrap(), CancellationToken::new());
        let path = folder.path().join("data.sqlite");
        rusqlite::Connection::open(&path).unwrap().execute_batch(sql).unwrap();
        let options = Options::new(&folder.path().join("cache"));
        let opened =
            querent_sources::open(path.to_str().unwrap(), &options, &cancel).await.unwrap();
        let mut catalog = opened.source.introspect(&cancel).await.unwrap();
        let budget = Duration::from_secs(600);
        let plan = profile::Plan { folder: &options.cache, budget, focus: "", report: &|_| () };
        profile::enrich(&*opened.source, &mut catalog, &plan, &cancel).await.unwrap();
        catalog
    };
    std::thread::spawn(|| runtime().block_on(read)).join().unwrap()
}

fn runtime() -> tokio::runtime::Runtime {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap()
}

fn no_tables() -> Catalog {
    Catalog { dialect: Dialect::Sqlite, tables: vec![], relationships: vec![], left_out: vec![] }
}

fn read(text: &str, catalog: &Catalog) -> Question {
    Question::read(text, "2025-03-12T10:00:00+00:00[UTC]".parse().unwrap(), catalog)
}

fn any_question() -> impl Strategy<Value = String> {
    let words = "best top 5 customers Lund how many the a average tables describe columns of and \
        related Assam salary_band ` \" ' ’s İ ß é 日本 ? . _ - why please in 2024 what does mean";
    let word = prop::sample::select(words.split_whitespace().collect::<Vec<_>>());
    let piece = (word, prop::sample::select(vec![" ", " ", " ", ""]));
    prop::collection::vec(piece, 0..9)
        .prop_map(|pieces| pieces.into_iter().flat_map(|(word, gap)| [word, gap]).collect())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: prop::test_runner::RngSeed::Fixed(5),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_gets_a_well_formed_decision(text in any_question()) {
        let (question, cancel) = (read(&text, &SHOP), CancellationToken::new());
        let embedder = unanswerable::BagOfWords::default();
        let declining = triage::unanswerable(&question, &SHOP, &[], Some(&embedder), &cancel);
        for words in runtime().block_on(declining).unwrap().into_iter().flat_map(|it| it.missing) {
            prop_assert!(text.contains(&words));
        }
        if let Some(answer) = triage::about_schema(&question, &SHOP) {
            prop_assert!(answer.rows.iter().all(|it| it.len() == answer.columns.len()));
        }
        for choice in triage::ambiguity(&question, &SHOP, &[]).into_iter().flat_map(|it| it.choices) {
            prop_assert_eq!(triage::ambiguity(&read(&choice, &SHOP), &SHOP, &[]), None);
        }
        prop_assert!((2..=4).contains(&triage::rewordings(&question, &SHOP).len()));
    }
}
