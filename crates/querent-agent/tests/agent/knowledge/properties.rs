//! Whatever the text, files say what the store does.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::{RngSeed, TestRunner};
use querent_agent::knowledge::{Content, Entry, Target};

use super::{SAMPLE, call};
use crate::Shop;

const PIECES: [&str; 32] = [
    "a", "Word", " ", "\n", "\n  ", "\n\n", "\t", "\r\n", ": ", ":", " #", "- ", "'", "\"", "\\",
    ",", "[", "}", "no", "null", "2024", "~", "*", "&", "|", "---", "é語", "\u{85}", "\u{1b}",
    "\u{2028}", "\u{feff}", "<<",
];
const LAYOUTS: [&str; 4] = [
    SAMPLE,
    "{\"tables\": {\"invoice\": {\"columns\": {\"total\": \"T.\"}}}, # one\n \"rules\": [\"R.\"], \"terms\": [{\"name\": \"t\", \"sql\": \"1\"}]}",
    "tables:\n- name: invoice # one\n  columns:\n  - {name: total, description: T.}\nrules:\n- >\n  Folded\n  text.\n\n# two\n- Key: value\n---\nmetrics:\n  t: Text. # three",
    "tables:\n    invoice:\n        synonyms:\n            - order # one\n        columns:\n            total:\n    staff: S.\nterms:\n    - draft: true\n      name: t\n      description: |\n          Text.\n\n      # two\n      query: '1'\nrules: []\n",
];

fn runner() -> TestRunner {
    TestRunner::new(ProptestConfig {
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..Default::default()
    })
}

fn text() -> impl Strategy<Value = String> {
    (vec(select(&PIECES[..]), 0..4), vec(select(&PIECES[..]), 0..3))
        .prop_map(|(start, end)| format!("{}x{}", start.concat(), end.concat()))
}

/// One that fits the shop. Names repeat, so that some replace others.
fn entry() -> impl Strategy<Value = Entry> {
    let targets = &[
        ("invoice", None),
        ("invoice", Some("total")),
        ("invoice", Some("status")),
        ("staff", None),
    ];
    let target = || {
        select(targets)
            .prop_map(|it| Target { table: it.0.to_owned(), column: it.1.map(str::to_owned) })
    };
    let sql = || text().prop_map(|it| format!("SELECT '{}'", it.replace('\'', "''")));
    let name = prop_oneof![Just("t".to_owned()), text()];
    let ends = |table: &str, count| {
        ["id", "name"][..count].iter().map(|it| format!("{table}.{it}")).collect()
    };
    let content = prop_oneof![
        (target(), text()).prop_map(|(target, text)| Content::Description { target, text }),
        (target(), vec(text(), 1..3))
            .prop_map(|(target, synonyms)| Content::Synonyms { target, synonyms }),
        (1..3usize).prop_map(move |it| Content::Relationship {
            from: ends("customer", it),
            to: ends("staff", it)
        }),
        (name, vec(text(), 0..2), text(), proptest::option::of(sql())).prop_map(
            |(name, synonyms, definition, sql)| Content::Term { name, synonyms, definition, sql }
        ),
        text().prop_map(|text| Content::Rule { text }),
        (text(), sql()).prop_map(|(question, sql)| Content::Example { question, sql }),
        (select(&["a.md", "b c/é.md"][..]), text()).prop_map(|(path, text)| Content::Document {
            path: path.to_owned(),
            text: format!("Intro {text}")
        }),
    ];
    (content, proptest::bool::weighted(0.2)).prop_map(|(content, draft)| Entry { content, draft })
}

#[tokio::test]
async fn an_export_imports_to_the_same_entries() {
    let (mut shop, mut runner) = (Shop::open().await, runner());
    for round in 0..8 {
        shop.caller.name = format!("writer {round}");
        for entry in vec(entry(), 25).new_tree(&mut runner).unwrap().current() {
            call!(shop, add_knowledge(entry)).unwrap();
        }
        let (entries, folder) = (shop.entries().await, format!("export-{round}"));
        assert_eq!(shop.export(&folder, false).await.added.len(), entries.len());
        assert_eq!(shop.import(&folder, false).await.unchanged, entries.len());
        shop.caller.name = format!("reader {round}");
        assert!(shop.import(&folder, false).await.faults.is_empty());
        assert_eq!(shop.entries().await, entries);
    }
}

#[tokio::test]
async fn edits_to_any_layout_do_what_they_say_and_keep_its_comments() {
    let (shop, mut runner) = (Shop::knowing("").await, runner());
    for layout in LAYOUTS.repeat(4) {
        std::fs::remove_dir_all(shop.within("k")).unwrap();
        shop.save("k/shop.yaml", layout);
        let mut expected = shop.entries().await;
        let steps = vec((entry(), any::<proptest::sample::Index>(), 0..3), 12);
        for (entry, index, step) in steps.new_tree(&mut runner).unwrap().current() {
            let before = shop.saved("k/shop.yaml");
            if step == 0 && !expected.is_empty() {
                let id = expected.remove(index.index(expected.len())).id();
                call!(shop, remove_knowledge(&id))
                    .unwrap_or_else(|it| panic!("{it}\n{id}\n{before}"));
            } else {
                let change = call!(shop, add_knowledge(entry.clone()));
                let saved = change
                    .unwrap_or_else(|it| panic!("{it}\n{entry:?}\n{before}"))
                    .entries
                    .remove(0);
                expected.retain(|it| it.id() != saved.id);
                expected.push(saved.entry);
                expected.sort_by_key(Entry::id);
            }
            assert_eq!(
                (shop.entries().await, shop.faults().await),
                (expected.clone(), vec![]),
                "{before}"
            );
        }
        let comments = layout.lines().filter_map(|it| it.find("# ").map(|at| &it[at..]));
        comments.for_each(|it| assert!(shop.saved("k/shop.yaml").contains(it), "{it}"));
    }
}
