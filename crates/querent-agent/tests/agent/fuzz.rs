//! Mutants of the other tests' cases, for each reader of text that a model or a person wrote.

use querent_agent::{CancellationToken, Dialect, Events, reply};
use querent_sql::compose::{account, compose};
use querent_sql::guard::Guard;
use querent_sql::question::Question;
use querent_testing::fuzz;
use tokio::runtime::{Builder, Runtime};

use crate::{Shop, cases};

const GUARD_CASES: [&str; 2] = [
    include_str!("../../../querent-sql/tests/sql/guard/allowed.sql"),
    include_str!("../../../querent-sql/tests/sql/guard/refused.sql"),
];
const SHOP_CASES: [&str; 4] = [
    include_str!("../cases/checks.sql"),
    include_str!("../cases/composed.sql"),
    include_str!("../cases/filters.sql"),
    include_str!("../cases/summaries.sql"),
];

fn queries(files: &[&'static str]) -> Vec<&'static str> {
    let lines = files.iter().flat_map(|it| it.lines());
    lines.filter(|it| !it.is_empty() && !it.starts_with("--")).collect()
}

fn shop() -> (Runtime, Shop) {
    let runtime = Builder::new_current_thread().enable_all().build().unwrap();
    let brief = std::time::Duration::from_millis(500);
    let shop = Shop::with(|it| (it.query_timeout, it.probe_budget) = (brief, brief));
    let shop = runtime.block_on(shop);
    (runtime, shop)
}

#[test]
fn the_guard_points_into_the_text() {
    fuzz::text(&queries(&GUARD_CASES), 2000, |sql| {
        for dialect in Dialect::ALL {
            match Guard::new(dialect).admit(sql) {
                Ok(query) => assert!(Guard::new(dialect).admit(query.statement()).is_ok()),
                Err(refusal) => {
                    assert!(refusal.span.is_none_or(|at| sql.get(at.start..at.end).is_some()));
                }
            }
        }
    });
}

#[test]
fn an_extracted_query_was_in_the_reply() {
    let read = |line| serde_json::from_str::<serde_json::Value>(line).unwrap();
    let replies = include_str!("../cases/replies.jsonl").lines().map(read);
    let replies = Vec::from_iter(replies.map(|it| it["reply"].as_str().unwrap().to_owned()));
    fuzz::text(&replies, 2000, |text| {
        let sql = reply::extract(text, &Guard::new(Dialect::Postgres));
        // One in JSON has its escapes read.
        let is_in_it = |sql: String| text.replace("\r\n", "\n").contains(&sql);
        assert!(sql.is_none_or(is_in_it) || text.contains('\\'));
    });
}

/// A whole turn, so that the binder, the checks, the mends and the summary all see the draft.
#[test]
fn any_draft_is_answered_or_refused() {
    let (runtime, shop) = shop();
    let questions = Vec::from_iter(cases().into_iter().filter_map(|it| it.question));
    let (mut rng, mut ran) = (fuzz::rng(), 0);
    fuzz::text(&queries(&SHOP_CASES), 1500, |draft| {
        let answer = runtime.block_on(shop.ask(rng.choice(&questions).unwrap(), draft));
        ran += usize::from(answer.status == querent_agent::Status::Answered);
    });
    assert!(ran > 150, "only {ran} drafts ran");
}

#[test]
fn any_question_is_read_and_composed_to_a_query_that_the_guard_admits() {
    let (runtime, shop) = shop();
    let (catalog, guard) = (runtime.block_on(shop.catalog()), Guard::new(Dialect::Sqlite));
    let composed = SHOP_CASES[1].lines().filter_map(|it| it.strip_prefix("-- "));
    let questions =
        Vec::from_iter(cases().into_iter().filter_map(|it| it.question).chain(composed));
    let other = guard.admit("SELECT country, COUNT(*) FROM customer GROUP BY 1").unwrap();
    fuzz::text(&questions, 1000, |text| {
        let question = Question::read(text, "2025-03-12T10:00:00[UTC]".parse().unwrap(), &catalog);
        account(&question, &catalog, &other);
        if let Some(composed) = compose(&question, &catalog) {
            guard.admit(&composed.sql).expect(&composed.sql);
        }
    });
}

#[test]
fn a_damaged_knowledge_file_costs_only_itself() {
    let (runtime, mut shop) = shop();
    let folder = shop.folder.path().join("k");
    std::fs::create_dir(&folder).unwrap();
    std::fs::write(folder.join("sound.yaml"), "rules: [A sound rule.]").unwrap();
    shop.database.use_knowledge(Some(folder.clone()));
    let corpus = [
        include_str!("../cases/knowledge.yaml"),
        include_str!("../cases/released-knowledge/shop.yaml"),
        include_str!("../cases/released-knowledge/dbt.yml"),
        include_str!("../cases/released-knowledge/guides/returns.md"),
    ];
    let (events, cancel) = (Events::ignored(), CancellationToken::new());
    fuzz::bytes(&corpus, 400, |content| {
        ["a.yaml", "a.md"].iter().for_each(|it| std::fs::write(folder.join(it), content).unwrap());
        let (querent, caller, database) = (&shop.querent, &shop.caller, &shop.database);
        runtime.block_on(querent.knowledge(caller, database, &events, &cancel)).unwrap();
        let listing = querent.list_knowledge(caller, database, None, &events, &cancel);
        let entries = runtime.block_on(listing).unwrap().entries;
        assert!(entries.iter().any(|it| it.entry.name() == "A sound rule."));
    });
}
