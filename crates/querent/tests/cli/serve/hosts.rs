//! What members may register. Every host, socket and path here is one that the test made.

use std::net::TcpListener;

use querent_testing::{PASSWORD, POSTGRES, eventually};
use serde_json::json;

use super::Server;
use super::sources::{SOURCES, names, rows};
use crate::{Home, Ran};

const HOSTS: &str = "/api/v1/allowed-hosts";
const TABLE: &str = "CREATE TABLE t (n int); INSERT INTO t VALUES (7)";

#[test]
fn a_member_reaches_only_the_hosts_that_an_admin_allows_and_only_while_they_do() {
    let (home, database) = (Home::new(), POSTGRES.database(TABLE));
    let keys = ["root", "ann"].map(|it| home.user(it, &[]));
    let server = Server::start(&home, &[]);
    let [root, ann] = keys.map(|it| server.with_key(&it));
    let (url, host) = (database.url(), format!("127.0.0.1:{}", POSTGRES.port));
    let sales = json!({"name": "sales", "location": url});
    assert!(ann.post(SOURCES, sales.clone()).fails(403, "forbidden").contains(&host));
    root.post(SOURCES, json!({"name": "any", "location": url})).ok();

    ann.json("PUT", HOSTS, json!({"hosts": ["*"]})).fails(403, "forbidden");
    let refusal = root.json("PUT", HOSTS, json!({"hosts": [url]})).fails(400, "invalid_request");
    assert!(!refusal.contains(PASSWORD), "{refusal}");
    root.json("PUT", HOSTS, json!({"hosts": [host, host]})).ok();
    assert_eq!(ann.get(HOSTS).ok(), json!({"hosts": [host]}));
    ann.post(SOURCES, sales).ok();
    assert_eq!(rows(&ann, "sales", "SELECT n FROM t"), json!([[7]]));

    let other = TcpListener::bind("127.0.0.1:0").unwrap();
    other.set_nonblocking(true).unwrap();
    for scheme in ["postgres", "mysql", "mssql", "oracle"] {
        let url = format!("{scheme}://ann:hunter2@{}/shop", other.local_addr().unwrap());
        ann.post("/api/v1/connections/test", json!({"location": url})).fails(403, "forbidden");
        let edit = json!({"location": url});
        ann.json("PATCH", &format!("{SOURCES}/sales"), edit).fails(403, "forbidden");
    }
    assert!(other.accept().is_err());

    home.run(&["host", "remove", "other.test"]).fails(1, &["not on the list"]);
    home.run(&["host", "allow", "*shop.test"]).fails(2, &["first dot"]);
    home.run(&["host", "remove", &host]).fails(0, &["No host is allowed"]);
    let query = || ann.post("/api/v1/sql", json!({"source": "sales", "sql": "SELECT n FROM t"}));
    eventually("the open source is stopped", || query().status != 200);
    assert!(query().fails(403, "forbidden").contains("no longer allowed"));
    assert_eq!(names(&ann.get(&format!("{SOURCES}/sales")).ok()["tables"]), ["t"]);
    assert_eq!(rows(&root, "any", "SELECT n FROM t"), json!([[7]]));

    home.run(&["host", "allow", &host]).fails(0, &[]);
    assert_eq!(home.run(&["host", "list", "--format", "json"]).json(), json!({"hosts": [host]}));
    assert_eq!(query().ok()["rows"], json!([[7]]));
}

#[test]
fn changes_to_the_list_at_one_time_are_all_kept() {
    let home = Home::new();
    home.run(&["host", "allow", "old.test"]).fails(0, &[]);
    let hosts = Vec::from_iter((0..8).map(|it| format!("db{it}.test")));
    let changes = hosts.iter().map(|it| ["host", "allow", it.as_str()]);
    let changes = changes.chain([["host", "remove", "old.test"]]);
    let running = Vec::from_iter(changes.map(|it| home.command(&it).spawn().unwrap()));
    for child in running {
        Ran::from(child.wait_with_output().unwrap()).fails(0, &[]);
    }
    let listed = home.run(&["host", "list", "--format", "json"]).json()["hosts"].take();
    let mut listed: Vec<String> = serde_json::from_value(listed).unwrap();
    listed.sort();
    assert_eq!(listed, hosts);
}

#[test]
fn a_member_gets_none_of_the_servers_files_sockets_or_logins() {
    let (home, database) = (Home::new(), POSTGRES.database(TABLE));
    let keys = ["root", "ann"].map(|it| home.user(it, &[]));
    let (port, folder) = (POSTGRES.port, POSTGRES.folder.display().to_string());
    home.run(&["host", "allow", &format!("*:{port}")]).fails(0, &[]);
    home.write(".pgpass", format!("*:*:*:admin:{PASSWORD}\n"));
    let private = std::os::unix::fs::PermissionsExt::from_mode(0o600);
    std::fs::set_permissions(home.path(".pgpass"), private).unwrap();
    let mut command = home.command(&["serve"]);
    command.env("PGHOST", &folder).env("PGPORT", port.to_string()).env("PGUSER", "admin");
    command.env("PGPASSWORD", PASSWORD).env("PGDATABASE", &database.name);
    let server = Server::of(&mut command);
    let [root, ann] = keys.map(|it| server.with_key(&it));

    let (name, passwordless) = (&database.name, database.url_as("admin"));
    let whole = database.url();
    for (location, status) in [
        (home.path("shop.sqlite").display().to_string(), 403),
        ("shop.sqlite".to_owned(), 403),
        ("postgres://".to_owned(), 403),
        (format!("postgres://admin@{}:{port}/{name}", folder.replace('/', "%2F")), 403),
        (format!("{passwordless}?host={folder}"), 403),
        (format!("{passwordless}?passfile={}", home.path(".pgpass").display()), 403),
        (format!("{whole}?sslmode=verify-ca&sslrootcert={folder}/ca.crt"), 403),
        (format!("postgres://127.0.0.1:{port}/{name}"), 422),
        (format!("postgres://admin:{PASSWORD}@127.0.0.1:{port}"), 422),
        (passwordless, 422),
    ] {
        let test = json!({"location": location});
        root.post("/api/v1/connections/test", test.clone()).ok();
        let code = if status == 403 { "forbidden" } else { "source_unusable" };
        ann.post("/api/v1/connections/test", test).fails(status, code);
        ann.post(SOURCES, json!({"name": "mine", "location": location})).fails(status, code);
    }
    ann.post(SOURCES, json!({"name": "mine", "location": whole})).ok();

    // Terms that this version cannot read are a member's.
    let store = rusqlite::Connection::open(home.path(".local/share/querent/store.sqlite")).unwrap();
    let unreadable = r#"UPDATE sources SET options = '{"origin": 7}' WHERE name = 'mine'"#;
    assert_eq!(store.execute(unreadable, []).unwrap(), 1);
    root.json("PUT", HOSTS, json!({"hosts": []})).ok();
    ann.get(&format!("{SOURCES}/mine/tables")).fails(403, "forbidden");
}
