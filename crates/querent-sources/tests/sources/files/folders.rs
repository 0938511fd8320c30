use std::time::Duration;

use querent_sources::profile::{Plan, enrich};
use tokio_util::sync::CancellationToken;

use super::workbooks::workbook;
use super::{Folder, Import};

async fn relationships(folder: &Folder, import: &Import) -> Vec<String> {
    let cancel = CancellationToken::new();
    let mut catalog = import.source.introspect(&cancel).await.unwrap();
    let (folder, budget) = (folder.cache().join("profiles"), Duration::from_secs(600));
    let plan = Plan { folder: &folder, budget, focus: "", report: &|_| {} };
    enrich(&*import.source, &mut catalog, &plan, &cancel).await.unwrap();
    let pairs = catalog.relationships.iter().flat_map(|it| it.pairs());
    pairs
        .map(|(child, parent)| format!("{} {}", catalog.name_of(child), catalog.name_of(parent)))
        .collect()
}

#[tokio::test]
async fn a_folder_is_one_database_with_relationships() {
    let folder = Folder::new()
        .with("customers.csv", "id,name\n007,Ann\n100,Bo\n101,Cy\n")
        .with("orders.xlsx", workbook(&[("A", "id|customer_id|item_id\n1|100|1\n2|7|2\n3|100|2")]))
        .with("items.jsonl", "{\"id\": 1.0}\n{\"id\": \"2\"}\n");
    let import = folder.import().await;
    let schema = "customers(id TEXT, name TEXT) items(id INTEGER) \
        orders(id INTEGER, customer_id TEXT, item_id INTEGER)";
    assert_eq!(import.schema().await, schema);
    let expected = ["orders.customer_id customers.id", "orders.item_id items.id"];
    assert_eq!(relationships(&folder, &import).await, expected);
    let join = "SELECT name FROM orders JOIN customers c ON c.id = customer_id ORDER BY orders.id";
    assert_eq!(import.query(join).await, r#"[["Bo"],["Ann"],["Bo"]]"#);
    import.says("orders: stored as text with leading zeros, like customers.id: \"customer_id\"");
}

#[tokio::test]
async fn junk_is_skipped_and_one_bad_file_does_not_stop_the_rest() {
    let folder = Folder::new().with("broken.json", "[{\"a\": 1}, {");
    for name in ["a b.CSV", "a b.tsv", "sqlite_x.csv", ".a.csv", "~$a.xlsx", "a.txt", "old/a.csv"] {
        folder.write(name, "n\n1\n");
    }
    let import = folder.import().await;
    assert_eq!(import.schema().await, "a b(n INTEGER) a b_tsv(n INTEGER) _sqlite_x(n INTEGER)");
    assert_eq!(import.query("SELECT * FROM _sqlite_x").await, "[[1]]");
    import.says("subfolders are not read: \"old\"");
    import.doubts("broken.json is left out: it is truncated");
    assert_eq!(import.report.doubts.len(), 1);
}

#[tokio::test]
async fn a_folder_without_data_files_is_refused() {
    let error = Folder::new().with("notes.txt", "a").try_import("").await.err().unwrap();
    assert!(error.to_string().contains("holds no"), "{error}");
}
