use querent_agent::knowledge::Exchange;

use super::{SAMPLE, call, rule, term};
use crate::Shop;

/// Added, updated, removed, kept and in conflict.
fn counts(done: &Exchange) -> [usize; 5] {
    [
        done.added.len(),
        done.updated.len(),
        done.removed.len(),
        done.kept.len(),
        done.conflicts.len(),
    ]
}

#[tokio::test]
async fn the_side_that_changed_wins_and_two_changes_are_a_conflict() {
    let shop = Shop::open().await;
    shop.save("k/a.yaml", "terms: {file: Old., store: Old., both: Old., gone: Old., missed: Old.}");
    assert_eq!(counts(&shop.import("k", false).await), [5, 0, 0, 0, 0]);
    assert_eq!(shop.import("k", false).await.unchanged, 5);
    for name in ["store", "both", "missed", "own"] {
        shop.add_entry(term(name, "Ours.", None)).await.unwrap();
    }
    shop.save("k/a.yaml", "terms: {file: New., store: Old., both: New.}");
    let done = shop.import("k", false).await;
    assert_eq!((counts(&done), done.conflicts[0].line), ([0, 1, 1, 1, 2], Some(1)));
    let expected = ["both: Ours.", "file: New.", "missed: Ours.", "own: Ours.", "store: Ours."];
    assert_eq!(shop.said().await, expected);
    assert_eq!(counts(&shop.import("k", true).await), [0, 2, 1, 0, 0]);
    assert_eq!(shop.said().await, ["both: New.", "file: New.", "own: Ours.", "store: Old."]);
}

#[tokio::test]
async fn only_what_has_gone_from_the_imported_path_is_removed() {
    let shop = Shop::open().await;
    shop.save("one/a.yaml", "terms: {moved: M., hidden: H.}");
    shop.save("one/b.md", "Deleted.");
    shop.save("two/a.yaml", "terms: {elsewhere: E.}");
    shop.import("one", false).await;
    shop.import("two", false).await;
    shop.save("one/a.yaml", "terms: {hidden: [");
    shop.save("one/c.yaml", "terms: {moved: M.}");
    assert_eq!(counts(&shop.import("one/c.yaml", false).await), [0; 5]);
    std::fs::remove_file(shop.within("one/b.md")).unwrap();
    let done = shop.import("one", true).await;
    assert_eq!((done.removed, done.faults.len()), (vec!["document:b.md".to_owned()], 1));
    assert_eq!(shop.said().await, ["elsewhere: E.", "hidden: H.", "moved: M."]);

    shop.save("none/notes.txt", "");
    assert!(call!(shop, import_knowledge(&shop.within("none"), false)).is_err());
}

#[tokio::test]
async fn an_export_to_the_files_of_an_import_brings_the_edits_back() {
    let shop = Shop::open().await;
    shop.save("k/shop.yaml", SAMPLE);
    shop.import("k", false).await;
    shop.describe("invoice", Some("Ours."), &[]).await.unwrap();
    shop.describe("invoice.total", Some("Ours too."), &[]).await.unwrap();
    shop.add_entry(rule("New.")).await.unwrap();
    let edited = SAMPLE.replace("In euros", "Theirs").replace("Paid sales", "Theirs");
    shop.save("k/shop.yaml", &edited);
    assert_eq!(counts(&shop.export("k", false).await), [1, 1, 0, 1, 1]);
    let expected = edited
        .replace("One row for each purchase", "Ours")
        .replace("April.\n", "April.\n  - New.\n");
    assert_eq!(shop.saved("k/shop.yaml"), expected);
}

#[tokio::test]
async fn an_older_copy_does_not_undo_an_edit_that_was_exported_elsewhere() {
    let shop = Shop::open().await;
    shop.save("k/a.yaml", "terms: {a: Old.}");
    shop.import("k", false).await;
    shop.add_entry(term("a", "New.", None)).await.unwrap();
    shop.export("backup", false).await;
    assert_eq!(counts(&shop.import("k", false).await), [0, 0, 0, 1, 0]);
    shop.save("backup/knowledge.yaml", "terms: {a: Newer.}");
    assert_eq!(counts(&shop.import("backup", false).await), [0, 1, 0, 0, 0]);
}

#[tokio::test]
async fn records_of_the_first_format_are_read_and_later_ones_left_alone() {
    let shop = Shop::open().await;
    let scope = shop.querent.sources().writable_scope(&shop.caller, &shop.database).await.unwrap();
    let bodies = include_str!("../../cases/knowledge-records.jsonl").lines().enumerate();
    let records = bodies.map(|(at, body)| {
        let body: serde_json::Value = serde_json::from_str(body).unwrap();
        let (kind, key) = body["id"].as_str().unwrap().split_once(':').unwrap();
        let (kind, key, updated_at) = (kind.to_owned(), key.to_owned(), jiff::Timestamp::now());
        let origin = Some(format!("a.yaml:{at}"));
        querent_store::KnowledgeRecord { kind, key, body, origin, base: None, updated_at }
    });
    let records: Vec<_> = records.collect();
    scope.store.change_knowledge(&scope.record, &records, &[]).await.unwrap();
    let listing = shop.listing().await;
    assert_eq!((listing.entries.len(), listing.faults.len()), (records.len() - 1, 1));
    for held in listing.entries {
        let body = &records[held.line.unwrap()].body;
        assert_eq!(
            (&serde_json::json!(held.entry), held.id.as_str()),
            (&body["entry"], body["id"].as_str().unwrap())
        );
    }
    // The hash in its copy shows that the store's side has not changed.
    shop.save("k/a.yaml", "terms: {churn: Changed.}");
    assert_eq!(shop.import("k", false).await.updated, ["term:churn"]);
}
