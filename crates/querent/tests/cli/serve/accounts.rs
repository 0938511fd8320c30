use serde_json::{Value, json};

use super::{Client, Server};
use crate::Home;

pub const STORE: &str = ".local/share/querent/store.sqlite";
const USERS: &str = "/api/v1/users";
const KEYS: &str = "/api/v1/keys";

fn me(client: &Client) -> Value {
    client.get("/api/v1/me").ok()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// The tables in which any cell holds `part`.
pub fn tables_holding(home: &Home, part: &str) -> Vec<String> {
    let store = rusqlite::Connection::open(home.path(STORE)).unwrap();
    let columns = "SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c \
         WHERE t.type = 'table' ORDER BY 1";
    let mut columns = store.prepare(columns).unwrap();
    let columns = columns.query_map([], |it| Ok((it.get(0)?, it.get(1)?))).unwrap();
    let holds = |(table, column): &(String, String)| {
        let sql = format!("SELECT EXISTS (SELECT 1 FROM {table} WHERE instr(\"{column}\", ?1))");
        store.query_row(&sql, [part], |it| it.get::<_, bool>(0)).unwrap()
    };
    let mut tables = Vec::from_iter(columns.map(Result::unwrap).filter(holds).map(|it| it.0));
    tables.dedup();
    tables
}

#[test]
fn the_command_line_manages_users_and_keys() {
    let home = Home::new();
    let run = |line: &str| home.run(&line.split(' ').collect::<Vec<_>>());
    home.pipe("short\n", &["user", "add", "ann"]).fails(2, &["8 to"]);
    home.pipe("", &["user", "add", "ann"]).fails(2, &["--no-password"]);
    assert!(home.pipe("a long password\n", &["user", "add", "ann"]).stdout.contains("an admin"));
    let key = home.user("bob", &["--group", "eu", "--attribute", "region=EU"]);
    run("user add ANN --no-password").fails(2, &["exists already"]);
    run("user add local --no-password").fails(2, &["not `local`"]);
    run("user edit ann --member").fails(2, &["only admin"]);
    run("user remove ann").fails(2, &["only admin"]);
    run("user show cy").fails(2, &["querent user list"]);

    run("user edit bob --remove-group eu --group us --daily-tokens 500").fails(0, &[]);
    let bob = run("user show bob --format json").json();
    assert_eq!(
        json!([bob["is_admin"], bob["groups"], bob["attributes"], bob["daily_tokens"]]),
        json!([false, ["us"], {"region": ["EU"]}, 500])
    );
    assert!(run("user list").stdout.contains("region=EU"));

    run("key create bob --expires 2001-01-01").fails(2, &["expired already"]);
    let keys = run("key list bob --format json").json();
    assert!(key.starts_with(text(&keys["keys"][0]["prefix"])));
    for secret in [&key[12..], "a long password"] {
        assert_eq!(tables_holding(&home, secret), [""; 0]);
    }
    run(&format!("key revoke {}", text(&keys["keys"][0]["id"]))).fails(0, &[]);
    assert_eq!(run("key list --format json").json(), json!({"keys": []}));
    let refused = run(&format!("key revoke {key}"));
    assert!(refused.status == 2 && !refused.stderr.contains(&key));
}

#[test]
fn admins_manage_users_and_each_person_their_own_keys() {
    let home = Home::new();
    let key = home.user("ann", &[]);
    let server = Server::start(&home, &[]);
    let ann = server.with_key(&key);
    ann.delete("/api/v1/users/ann").fails(409, "last_admin");
    ann.post(USERS, json!({"name": "bob", "groups": ["eu"], "daily_cost": 1.5})).ok();
    ann.post(USERS, json!({"name": "Bob"})).fails(409, "conflict");
    for bad in
        [json!({"name": "a/b"}), json!({"name": "cy", "daily_cost": -1}), json!({"admin": 1})]
    {
        ann.post(USERS, bad).fails(400, "invalid_request");
    }
    ann.get("/api/v1/users/%00").fails(404, "unknown_user");
    ann.json("PATCH", "/api/v1/users/ann", json!({"is_admin": false})).fails(409, "last_admin");

    let bob = server.with_key(text(&ann.post(KEYS, json!({"user": "bob"})).ok()["key"]));
    assert_eq!(me(&bob)["user"]["groups"], json!(["eu"]));
    for refused in [
        bob.get(USERS),
        bob.get("/api/v1/users/nobody"),
        bob.post(USERS, json!({"name": "cy"})),
        bob.json("PATCH", "/api/v1/users/bob", json!({"is_admin": true})),
        bob.delete("/api/v1/users/ann"),
        bob.get("/api/v1/keys?user=ann"),
        bob.get("/api/v1/keys?all=true"),
        bob.post(KEYS, json!({"user": "ann"})),
        bob.post(KEYS, json!({"open_webui": true})),
    ] {
        refused.fails(403, "forbidden");
    }
    let anns = ann.get(KEYS).ok()["keys"][0]["id"].clone();
    bob.delete(&format!("{KEYS}/{}", text(&anns))).fails(404, "unknown_key");

    let made = bob.post(KEYS, json!({"name": "laptop"})).ok();
    let laptop = server.with_key(text(&made["key"]));
    assert_eq!(me(&laptop)["name"], "bob");
    let listed = ann.get("/api/v1/keys?all=true");
    assert_eq!(listed.ok()["keys"].as_array().unwrap().len(), 3);
    assert!(!listed.text().contains(text(&made["key"])));
    bob.delete(&format!("{KEYS}/{}", text(&made["id"]))).ok();
    laptop.get(KEYS).fails(401, "invalid_api_key");

    let soon = jiff::Timestamp::now() + jiff::SignedDuration::from_secs(2);
    let brief = server.with_key(text(&bob.post(KEYS, json!({"expires_at": soon})).ok()["key"]));
    let edit = json!({"name": "rob", "is_admin": true, "daily_cost": null});
    assert!(ann.json("PATCH", "/api/v1/users/bob", edit).ok()["daily_cost"].is_null());
    assert_eq!(bob.get(USERS).ok()["users"][1]["name"], "rob");
    querent_testing::eventually("the key expires", || brief.get(KEYS).status != 200);
    brief.get(KEYS).fails(401, "expired_token");
}

#[test]
fn only_open_webuis_key_may_name_the_person() {
    let home = Home::new();
    let plain = home.user("ann@example.com", &["--group", "eu"]);
    let marked = home.run(&["key", "create", "ann@example.com", "--open-webui"]).stdout;
    let server = Server::start(&home, &[]);
    let named = |key: &str, id: &str, email: &str| {
        let client = server.with_key(key.trim()).header("x-openwebui-user-id", id);
        client.header("x-openwebui-user-email", email)
    };
    assert_eq!(me(&named(&plain, "2", "bob@example.com"))["name"], "ann@example.com");

    let bob = me(&named(&marked, "2", "bob@example.com"));
    assert_eq!((&bob["name"], &bob["is_admin"]), (&json!("bob@example.com"), &json!(false)));
    assert_eq!(me(&named(&marked, "2", "rob@example.com"))["user"], bob["user"]);
    assert_ne!(me(&named(&marked, "3", "bob@example.com"))["user"]["id"], bob["user"]["id"]);

    let ann = named(&marked, "1", "Ann@example.com");
    assert_eq!(me(&ann)["user"]["groups"], json!(["eu"]));
    for client in [ann, server.with_key(marked.trim())] {
        client.get(USERS).fails(403, "forbidden");
        client.post(KEYS, json!({})).fails(403, "forbidden");
    }
    named(&marked, &"9".repeat(300), "cy@example.com").get(KEYS).fails(400, "invalid_request");
}
