use serde_json::json;

use super::Server;
use crate::Home;

const FORMATS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../querent-store/tests/store/formats");
/// Only its hash is in the store of format 3.
const KEY_OF_ELI: &str = "qk_25102d28aa2b60175939ace899634c6099e1d79b6fe5c0dad26c5dea807f3623";

fn serving(home: &Home, format: u32) -> (Server, rusqlite::Connection) {
    let script = std::fs::read_to_string(format!("{FORMATS}/{format}.sql")).unwrap();
    let store = rusqlite::Connection::open(home.path("store.sqlite")).unwrap();
    store.execute_batch(&script.replace("AS BYTEA", "AS BLOB")).unwrap();
    let mut command = home.command(&["serve", "--home", ".", "--run-jobs", "off"]);
    command.env("QUERENT_STORE_KEY", "1".repeat(64)).env_remove("QUERENT_DB");
    (Server::of(&mut command), store)
}

#[test]
fn rows_that_were_saved_before_there_was_expiry_are_kept() {
    let home = Home::new();
    let (_server, store) = serving(&home, 2);
    let text = |sql: &str| store.query_row(sql, [], |it| it.get::<_, String>(0)).ok();
    // Checkpoints expire after rows do.
    querent_testing::eventually("expiry has run", || {
        text("SELECT turn_id FROM checkpoints").is_none()
    });
    assert_eq!(text("SELECT answer FROM turns WHERE id = 't1'").unwrap(), r#"{"rows":[[1]]}"#);
}

#[test]
fn passwords_keys_uploads_shares_and_policies_of_format_3_still_work() {
    let home = Home::new();
    let (server, _) = serving(&home, 3);
    let login = json!({"name": "dee", "password": "correct horse"});
    assert_eq!(server.client().post("/api/v1/auth/login", login).ok()["is_admin"], true);
    let eli = server.with_key(KEY_OF_ELI);
    let sales = eli.post("/api/v1/sql", json!({"sql": "SELECT * FROM sale"})).ok();
    assert_eq!(sales["rows"], json!([["Lima", 5]]));
    let published = eli.get("/api/v1/sources/till/publications").ok();
    assert_eq!(published["publications"][0]["text"], "Totals include tax.");
    assert_eq!(eli.get("/api/v1/allowed-hosts").ok()["hosts"], json!(["db.example:5432"]));
}
