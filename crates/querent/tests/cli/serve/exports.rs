use serde_json::json;

use super::Server;
use super::sources::rows;
use super::uploads::upload;
use crate::Home;
use crate::scripted_model::ScriptedModel;
use crate::sources::holds;

const EXPORT: &str = "/api/v1/export";
const CUSTOMERS: &str = "SELECT id, name FROM customer ORDER BY id";

#[test]
fn a_whole_result_is_downloaded_in_each_format_and_reads_back_the_same() {
    let home = Home::new();
    let server = Server::start(&home, &["--max-rows", "2", "--max-export", "100kB"]);
    let client = server.client();
    let export =
        |sql: &str, format: &str| client.post(EXPORT, json!({"sql": sql, "format": format}));
    for format in ["csv", "json", "xlsx", "parquet"] {
        let file = export(CUSTOMERS, format);
        assert_eq!(file.header("x-querent-rows"), Some("3"), "{}", file.text());
        let name = format!("shop.{format}");
        assert!(file.header("content-disposition").unwrap().contains(&name));
        let source = upload(&client, format, &[(&name, &file.body)]).ok();
        let table = source["tables"][0]["name"].as_str().unwrap();
        let last = format!("SELECT id, name FROM \"{table}\" WHERE id = 3");
        assert_eq!(rows(&client, format, &last), json!([[3, "Zoë"]]), "{format}");
    }

    export(CUSTOMERS, "pdf").fails(400, "invalid_request");
    export("DELETE FROM customer", "csv").fails(422, "refused");
    export("SELECT nothing_such FROM customer", "csv").fails(422, "query_failed");
    let endless = "WITH RECURSIVE t (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t) \
         SELECT n, 'on and ' || 'on' FROM t";
    export(endless, "csv").fails(413, "too_large");
    assert!(!holds(&home.path(".cache"), "on and on"));
}

#[test]
fn an_answer_is_exported_by_its_asker_alone() {
    let (home, model) = (Home::new(), ScriptedModel::saying(&[CUSTOMERS]));
    let keys = ["root", "ann"].map(|it| home.user(it, &[]));
    let server = Server::start(&home, &model.with(&["--max-rows", "2"]));
    let [root, ann] = keys.map(|it| server.with_key(&it));
    let answer = ann.post("/api/v1/ask", json!({"question": "List the customers"})).ok();
    assert_eq!(answer["truncated"], true, "{answer}");
    let path = format!("/api/v1/answers/{}/export", answer["id"].as_str().unwrap());

    let file = ann.get(&path);
    assert_eq!(file.header("content-type"), Some("text/csv; charset=utf-8"), "{}", file.text());
    let text = file.text();
    assert!(text.trim_start_matches('\u{feff}').lines().eq(["id,name", "1,Ana", "2,Rui", "3,Zoë"]));
    assert_eq!(ann.get(&format!("{path}?format=json")).status, 200);
    root.get(&path).fails(404, "unknown_answer");
}
