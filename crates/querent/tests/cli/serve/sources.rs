use querent_testing::{PASSWORD, POSTGRES};
use serde_json::{Value, json};

use super::{Client, Server};
use crate::Home;
use crate::scripted_model::ScriptedModel;

pub const SOURCES: &str = "/api/v1/sources";

#[track_caller]
pub fn rows(client: &Client, source: &str, sql: &str) -> Value {
    client.post("/api/v1/sql", json!({"source": source, "sql": sql})).ok()["rows"].clone()
}

pub fn names(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap()).collect()
}

#[test]
fn a_database_is_tried_registered_changed_refreshed_and_removed() {
    let (home, database) =
        (Home::new(), POSTGRES.database("CREATE TABLE t (n int); INSERT INTO t VALUES (7)"));
    let server = Server::start(&home, &[]);
    let (client, url, wrong) = (server.client(), database.url(), database.url_as("admin:hunter2"));
    let test = |url: &str| client.post("/api/v1/connections/test", json!({"location": url}));
    let add = |name: &str, url: &str| client.post(SOURCES, json!({"name": name, "location": url}));
    let edit = |name: &str, edit| client.json("PATCH", &format!("{SOURCES}/{name}"), edit);

    let trial = test(&url).ok();
    assert!(names(&trial["tables"]) == ["t"] && trial["write_powers"][0].is_string(), "{trial}");
    assert!(test(&wrong).fails(422, "source_unusable").contains("refused the login"));
    add("sales", &wrong).fails(422, "source_unusable");
    add("sales", "gone.sqlite").fails(422, "source_unusable");
    add("sales", " ").fails(400, "invalid_request");
    add(&url, "sales").fails(400, "invalid_request");
    assert_eq!(names(&client.get(SOURCES).ok()["sources"]), ["shop"]);

    let added = add("sales", &url);
    assert!(added.status == 201 && !added.text().contains(PASSWORD), "{}", added.text());
    add("Sales", &url).fails(409, "conflict");
    edit("sales", json!({"location": wrong})).fails(422, "source_unusable");
    edit("sales", json!({"title": "Sales"})).fails(400, "invalid_request");
    edit("sales", json!({"name": "orders", "description": "All orders."})).ok();
    client.get(&format!("{SOURCES}/sales")).fails(404, "unknown_source");
    let shown = client.get(&format!("{SOURCES}/orders")).ok();
    assert!(shown["description"] == "All orders." && shown["id"] == added.json()["id"], "{shown}");
    assert_eq!(rows(&client, "orders", "SELECT n FROM t"), json!([[7]]));

    database.execute("CREATE TABLE u (n int)");
    let refreshed = client.send("POST", &format!("{SOURCES}/orders/refresh"), "").ok();
    assert_eq!(refreshed["changes"], json!(["u is new"]));

    assert!(client.delete(&format!("{SOURCES}/shop")).fails(403, "forbidden").contains("--db"));
    assert_eq!(client.delete(&format!("{SOURCES}/orders")).status, 204);
    let query = json!({"source": "orders", "sql": "SELECT n FROM t"});
    client.post("/api/v1/sql", query).fails(404, "unknown_source");
    assert!(!server.log().contains(PASSWORD) && !server.log().contains("hunter2"));
}

#[test]
fn tables_come_in_pages_with_samples_relationships_and_descriptions() {
    let home = Home::new();
    let server = Server::start(&home, &[]);
    let client = server.client();
    let describe = json!({"name": "invoice.total", "text": "In EUR."});
    client.post(&format!("{SOURCES}/shop/knowledge/describe"), describe).ok();
    let page = |range: &str| client.get(&format!("{SOURCES}/shop/tables?{range}"));

    let first = page("limit=1").ok();
    assert!(names(&first["tables"]) == ["customer"] && first["total"] == 2, "{first}");
    assert_eq!(first["tables"][0]["columns"][2]["samples"], json!(["Brazil", "France"]));
    let invoice = &page("offset=1").ok()["tables"][0];
    assert_eq!((&invoice["rows"], &invoice["primary_key"]), (&json!(3), &json!(["id"])));
    assert_eq!(invoice["columns"][2]["range"], json!(["2025-01-20", "2025-03-01"]));
    assert_eq!(invoice["columns"][3]["description"], "In EUR.");
    let reference = json!({
        "columns": ["customer_id"], "table": "customer", "table_columns": ["id"], "is_declared": true
    });
    assert_eq!(invoice["references"], json!([reference]));
    assert_eq!(page(&format!("offset={}", u64::MAX)).ok()["tables"], json!([]));
    page("limit=0").fails(400, "invalid_request");
    assert_eq!(names(&client.get(&format!("{SOURCES}/shop")).ok()["tables"]).len(), 2);
}

#[test]
fn each_member_gets_a_demo_of_their_own_with_questions_to_start_from() {
    let home = Home::new();
    let keys = ["root", "ann", "bob"].map(|it| home.user(it, &[]));
    let server = Server::start(&home, &[]);
    let [_, ann, bob] = keys.map(|it| server.with_key(&it));
    let demo = ann.send("POST", "/api/v1/demo", "").ok();
    assert!(demo["name"] == "music-store" && demo["can_manage"] == true, "{demo}");
    assert_eq!(ann.send("POST", "/api/v1/demo", "").ok()["id"], demo["id"]);

    let path = format!("{SOURCES}/{}", demo["id"].as_str().unwrap());
    let suggested = ann.get(&format!("{path}/suggestions")).ok();
    let questions: Vec<String> = serde_json::from_value(suggested["questions"].clone()).unwrap();
    assert_eq!(questions[0], "Which 5 customers have the most invoices?");
    assert_eq!(questions[1], "What is the sum of the invoice total for each status?");
    assert_eq!(questions.len(), 5);

    for (method, rest) in [
        ("GET", ""),
        ("PATCH", ""),
        ("DELETE", ""),
        ("POST", "/refresh"),
        ("GET", "/tables"),
        ("GET", "/suggestions"),
    ] {
        bob.json(method, &format!("{path}{rest}"), json!({})).fails(404, "unknown_source");
    }
    assert_ne!(bob.send("POST", "/api/v1/demo", "").ok()["id"], demo["id"]);
    ann.delete(&path).ok();
    assert_eq!(rows(&bob, "music-store", "SELECT COUNT(*) > 0 FROM artist"), json!([[1]]));
}

#[test]
fn a_policy_holds_for_tables_suggestions_and_exports() {
    let home = Home::new();
    let keys = ["root", "ann"].map(|it| home.user(it, &[]));
    let server = Server::start(&home, &[]);
    let [root, ann] = keys.map(|it| server.with_key(&it));
    let shop = format!("{SOURCES}/shop");
    let all_that_is_told = |client: &Client| {
        let export = client.post("/api/v1/export", json!({"sql": "SELECT * FROM customer"}));
        let replies = ["", "/tables", "/suggestions"].map(|it| client.get(&format!("{shop}{it}")));
        assert!(replies.iter().chain([&export]).all(|it| it.status == 200), "{replies:?}");
        String::from_iter(replies.iter().chain([&export]).map(|it| it.text()))
    };
    let secrets = ["invoice", "France", "Zoë", "shop.sqlite", "indexing"];
    let policy = json!({
        "hidden_tables": ["invoice"], "tables": {"customer": {"row_filter": "country = 'Brazil'"}}
    });
    root.json("PUT", &format!("{shop}/policies/everyone"), policy).ok();
    let told = all_that_is_told(&root);
    assert!(secrets.iter().all(|it| told.contains(it)), "{told}");
    let told = all_that_is_told(&ann);
    assert!(told.contains("Rui") && secrets.iter().all(|it| !told.contains(it)), "{told}");

    assert_eq!(ann.post("/api/v1/export", json!({"sql": "SELECT * FROM invoice"})).status, 422);
    ann.send("POST", &format!("{shop}/refresh"), "").fails(403, "forbidden");
    ann.delete(&shop).fails(403, "forbidden");
}

#[test]
fn a_description_shows_how_far_indexing_has_got() {
    let (home, model) = (Home::new(), ScriptedModel::saying(&["OK"]));
    let tables = String::from_iter((0..60).map(|it| format!("CREATE TABLE t{it} (label TEXT);")));
    rusqlite::Connection::open(home.path("shop.sqlite")).unwrap().execute_batch(&tables).unwrap();
    let server = Server::start(&home, &model.with_embedder(&["--run-jobs", "off"]));
    let client = server.client();
    let indexing = || client.get(&format!("{SOURCES}/shop")).ok()["indexing"].clone();
    assert_eq!(indexing(), json!({"state": "ready", "done": 0, "total": 0}));

    client.post("/api/v1/search", json!({"words": "labels"})).ok();
    let begun = indexing();
    assert!(begun["state"] == "indexing" && begun["total"].as_u64() > Some(60), "{begun}");
    let store = rusqlite::Connection::open(home.path(".local/share/querent/store.sqlite")).unwrap();
    store.execute("UPDATE jobs SET state = 'dead'", []).unwrap();
    assert_eq!(indexing()["state"], "failed");
    store.execute("UPDATE jobs SET state = 'waiting'", []).unwrap();
    home.run(&model.with_embedder(&["worker", "--once"])).fails(0, &[]);
    let done = json!({"state": "ready", "done": begun["total"], "total": begun["total"]});
    assert_eq!(indexing(), done);
}

#[test]
fn what_the_server_was_started_with_is_neither_taken_over_nor_removed() {
    let home = Home::new();
    let server = Server::start(&home, &["--db", "demo"]);
    let client = server.client();
    assert_eq!(client.send("POST", "/api/v1/demo", "").ok()["name"], "demo");
    client
        .post(SOURCES, json!({"name": "other", "location": "demo"}))
        .fails(400, "invalid_request");

    home.run(&["source", "add", "till", "shop.sqlite"]).fails(0, &[]);
    let server = Server::start(&home, &["--db", "till"]);
    server.client().delete(&format!("{SOURCES}/till")).fails(403, "forbidden");
}
