use std::io::{Read, Write};
use std::net::TcpStream;

use querent_testing::{POSTGRES, eventually};
use serde_json::json;

use super::sources::{SOURCES, names, rows};
use super::{Client, Reply, Server};
use crate::Home;
use crate::sources::holds;

const UPLOADS: &str = "/api/v1/uploads";
const SALES: &[u8] = b"town;day;total\r\nOuagadougou;01/02/2024;1,50\r\nLima;03/02/2024;2,25\r\n";

pub fn form(fields: &[(&str, &str)], files: &[(&str, &[u8])]) -> Vec<u8> {
    let start = "--edge\r\nContent-Disposition: form-data; name=";
    let mut body = Vec::new();
    for (name, content) in files {
        body.extend(format!("{start}\"file\"; filename=\"{name}\"\r\n\r\n").bytes());
        body.extend([content, &b"\r\n"[..]].concat());
    }
    for (name, text) in fields {
        body.extend(format!("{start}\"{name}\"\r\n\r\n{text}\r\n").bytes());
    }
    [body, b"--edge--\r\n".to_vec()].concat()
}

pub fn send(client: &Client, method: &str, path: &str, body: Vec<u8>) -> Reply {
    client.header("content-type", "multipart/form-data; boundary=edge").send(method, path, body)
}

pub fn upload(client: &Client, name: &str, files: &[(&str, &[u8])]) -> Reply {
    send(client, "POST", UPLOADS, form(&[("name", name)], files))
}

#[test]
fn files_become_a_source_that_is_corrected_replaced_and_removed_without_trace() {
    let home = Home::new();
    let keys = ["root", "ann", "bob"].map(|it| home.user(it, &[]));
    let server = Server::start(&home, &[]);
    let [_, ann, bob] = keys.map(|it| server.with_key(&it));
    let shop = std::fs::read(home.path("shop.sqlite")).unwrap();
    let reply = upload(&ann, "mine", &[("../../sales.csv", SALES), ("shop.db", &shop)]);
    let (source, path) = (reply.ok(), format!("{SOURCES}/mine"));
    assert_eq!(names(&source["files"]), ["sales.csv", "shop.db"]);
    assert!(source["doubts"][0].as_str().unwrap().contains("date-order"), "{source}");
    assert!(!reply.text().contains(home.0.path().to_str().unwrap()), "{source}");
    let joined = "SELECT SUM(total) FROM sales JOIN shop.customer ON id = 1";
    assert_eq!(rows(&ann, "mine", joined).to_string().replace('"', ""), "[[3.75]]");

    let first_day = || rows(&ann, "mine", "SELECT MIN(day) FROM sales");
    ann.json("PATCH", &path, json!({"import": {"date_order": "mdy"}})).ok();
    assert_eq!(first_day(), json!([["2024-01-02"]]));
    ann.json("PATCH", &path, json!({"location": "demo"})).fails(400, "invalid_request");
    assert!(ann.get(&format!("{path}/tables")).text().contains("Ouagadougou"));

    let own = format!("{UPLOADS}/{}", source["id"].as_str().unwrap());
    let replace =
        |client, content: &[u8]| send(client, "PUT", &own, form(&[], &[("sales.csv", content)]));
    let later = b"town,day\nAntananarivo,05/06/2025\n";
    replace(&bob, later).fails(404, "unknown_source");
    replace(&ann, b"").fails(422, "source_unusable");
    assert_eq!(first_day(), json!([["2024-01-02"]]));
    assert!(replace(&ann, later).ok()["changes"].to_string().contains("sales.total is gone"));
    assert_eq!(first_day(), json!([["2025-05-06"]]));
    assert!(!holds(&home.path(".cache"), "Ouagadougou"));

    assert!(ann.get(&format!("{path}/tables")).text().contains("Antananarivo"));
    ann.delete(&path).ok();
    assert!(!holds(&home.path(".cache"), "Antananarivo"));
}

#[test]
fn any_replica_serves_an_upload_and_clears_it_away() {
    let (home, store) = (Home::new(), POSTGRES.database(""));
    let replica = |cache| Server::start(&home, &["--store", &store.url(), "--cache", cache]);
    let (one, other) = (replica("one"), replica("other"));
    // More than one chunk of the store's.
    let lines = (0..1500).map(|it| format!("{it},Ouagadougou{}\n", "x".repeat(1000)));
    let file = format!("n,town\n{}", String::from_iter(lines));
    upload(&one.client(), "towns", &[("towns.csv", file.as_bytes())]).ok();
    assert_eq!(rows(&other.client(), "towns", "SELECT MAX(n) FROM towns"), json!([[1499]]));
    other.client().get(&format!("{SOURCES}/towns/tables")).ok();

    let chunks = || store.execute("SELECT COUNT(*) FROM querent.upload_chunks");
    assert_eq!(chunks(), "2");
    drop(other);
    one.client().delete(&format!("{SOURCES}/towns")).ok();
    assert!(chunks() == "0" && !holds(&home.path("one"), "Ouagadougou"));
    assert!(holds(&home.path("other"), "Ouagadougou"));
    let _restarted = replica("other");
    eventually("the replica has swept its cache", || !holds(&home.path("other"), "Ouagadougou"));
}

#[test]
fn an_upload_that_cannot_be_used_names_its_cause_and_leaves_nothing() {
    let home = Home::new();
    let server = Server::start(&home, &["--max-upload", "20kB", "--upload-quota", "12kB"]);
    let (client, shop) = (server.client(), std::fs::read(home.path("shop.sqlite")).unwrap());
    let duckdb = b"\0\0\0\0\0\0\0\0DUCK\0\0\0\0";
    for (name, content, words) in [
        ("empty.csv", &b""[..], "empty.csv is empty"),
        ("notes.exe", SALES, "not of a kind"),
        ("book.xlsx", b"PK\x03\x04 cut short", "cannot import book.xlsx"),
        ("cut.sqlite", &shop[..5000], "cut.sqlite is corrupt"),
        ("lake.db", duckdb, "DuckDB"),
    ] {
        let refusal = upload(&client, "bad", &[(name, content)]).fails(422, "source_unusable");
        assert!(refusal.contains(words) && !refusal.contains(".cache"), "{refusal}");
    }
    let sales = [("sales.csv", SALES)];
    for (body, words) in [
        (form(&[], &sales), "give the source a name"),
        (form(&[("name", "bad")], &[]), "no file"),
        (form(&[("name", "bad"), ("name", "worse")], &sales), "twice"),
        (form(&[("name", "bad"), ("date_order", "ymd")], &sales), "date_order"),
        (form(&[("name", "bad")], &[("..", SALES)]), "no name"),
        (form(&[("name", "bad")], &[("a.csv", SALES), ("A.csv", SALES)]), "two files"),
        (form(&[("name", "bad")], &sales)[..100].to_vec(), "cut short"),
    ] {
        let refusal = send(&client, "POST", UPLOADS, body).fails(400, "invalid_request");
        assert!(refusal.contains(words), "{refusal}");
    }
    client.post(UPLOADS, json!({"name": "bad"})).fails(400, "invalid_request");
    let numbers = |bytes: usize| format!("n\n{}", "1\n".repeat(bytes / 2)).into_bytes();
    upload(&client, "bad", &[("n.csv", &numbers(21_000))]).fails(413, "too_large");
    assert_eq!(names(&client.get(SOURCES).ok()["sources"]), ["shop"]);
    assert!(!holds(&home.path(".cache"), "Ouagadougou"));

    let half = numbers(7000);
    upload(&client, "one", &[("n.csv", &half)]).ok();
    upload(&client, "two", &[("n.csv", &half)]).fails(413, "quota_exceeded");
    send(&client, "PUT", &format!("{UPLOADS}/one"), form(&[], &[("m.csv", &half)])).ok();
    client.delete(&format!("{SOURCES}/one")).ok();
    upload(&client, "two", &[("n.csv", &half)]).ok();
    let suggested = client.get(&format!("{SOURCES}/two/suggestions")).ok();
    assert!(suggested["questions"][0].is_string(), "{suggested}");
}

#[test]
fn uploads_are_bounded_in_number_time_and_unpacked_size() {
    let home = Home::new();
    let server = Server::start(&home, &["--max-upload", "100kB", "--client-timeout", "5"]);
    let (client, address) = (server.client(), server.url.strip_prefix("http://").unwrap());
    // With no length, so that only counting its bytes can stop it.
    let begin = |content: &[u8]| {
        let mut connection = TcpStream::connect(address).unwrap();
        let head = format!(
            "POST {UPLOADS} HTTP/1.1\r\nHost: {address}\r\nConnection: close\r\n\
             Transfer-Encoding: chunked\r\nContent-Type: multipart/form-data; boundary=edge\r\n\
             \r\n{:x}\r\n",
            content.len()
        );
        connection.write_all(&[head.as_bytes(), content].concat()).unwrap();
        connection
    };
    let reply_to = |mut connection: TcpStream| {
        let mut reply = Vec::new();
        let _ = connection.read_to_end(&mut reply);
        String::from_utf8(reply).unwrap()
    };
    let stalled = [(); 4].map(|()| begin(&form(&[], &[("sales.csv", SALES)])[..110]));
    let staged =
        || std::fs::read_dir(home.path(".cache/querent/transfers")).map_or(0, |it| it.count());
    eventually("all four have begun", || staged() == 4);
    let fifth = client.post("/api/v1/export", json!({"sql": "SELECT 1"}));
    fifth.fails(429, "too_many_transfers");
    assert!(fifth.header("retry-after").is_some());
    assert!(stalled.map(reply_to).iter().all(|it| it.contains("slow_client")) && staged() == 0);
    let reply = reply_to(begin(&form(&[], &[("n.csv", &[b'1'; 102_400])])));
    assert!(reply.contains("too_large"), "{reply}");

    let repetitive = format!(
        "WITH RECURSIVE t (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t LIMIT 800) \
         SELECT n, '{}' AS note FROM t",
        "x".repeat(90_000)
    );
    let packed = client.post("/api/v1/export", json!({"sql": repetitive, "format": "parquet"}));
    let refused = upload(&client, "notes", &[("notes.parquet", &packed.body)]);
    assert!(refused.fails(422, "source_unusable").contains("unpack to more than 64 MB"));
}
