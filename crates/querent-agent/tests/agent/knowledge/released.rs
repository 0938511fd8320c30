use crate::Shop;

#[tokio::test]
async fn files_of_the_first_release_are_read_whole() {
    let mut shop = Shop::open().await;
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases/released-knowledge");
    shop.database.use_knowledge(Some(folder.into()));
    assert_eq!(shop.faults().await, [""; 0]);
    let line = |it| format!("{}\n", serde_json::json!(it));
    let entries: String = shop.entries().await.iter().map(line).collect();
    assert_eq!(entries, include_str!("../../cases/released-knowledge.jsonl"));
}
