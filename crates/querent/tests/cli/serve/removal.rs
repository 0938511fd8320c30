//! Removing a user.

use querent_testing::eventually;
use serde_json::{Value, json};

use super::accounts::{STORE, tables_holding};
use super::team::{Team, ask};
use super::uploads::upload;
use super::{Client, Server};
use crate::Home;
use crate::sources::holds;

const COUNT: &str = "SELECT COUNT(*) FROM customer";

fn remember(client: &Client, source: &str, text: &str) {
    client.post("/api/v1/memories", json!({"source": source, "text": text})).ok();
}

#[test]
fn all_that_they_left_is_purged_and_nothing_else() {
    let team = Team::on(Home::new(), &[COUNT; 12], &["--run-jobs", "off"]);
    let Team { home, admin, bob, cy, .. } = &team;
    let id = bob.get("/api/v1/me").ok()["user"]["id"].as_str().unwrap().to_owned();
    let left = |part: &str| {
        let mut tables = tables_holding(home, part);
        tables.retain(|it| !["audit_log", "removed_users"].contains(&it.as_str()));
        tables
    };
    for (client, name) in [(bob, "bob"), (cy, "cy")] {
        team.share(&format!("user:{name}"));
        let (_, answer) = ask(client, &format!("How many customers are there, for {name}smark?"));
        client.post(&format!("{answer}/feedback"), json!({"verdict": "wrong"})).ok();
        remember(client, "shop", &format!("A customer is a {name}smark"));
    }
    let towns = upload(bob, "towns", &[("customer.csv", b"id,town\n1,Ouagadougou\n")]).ok();
    let source = towns["id"].as_str().unwrap();
    bob.json("PUT", "/api/v1/sources/towns/shares/user:cy", Value::Null).ok();
    remember(cy, source, "A town is a bobsmark");
    let question = json!({"source": source, "question": "How many customers live in Ouagadougou?"});
    cy.post("/api/v1/ask", question).ok();
    let written = ["api_keys", "disputes", "memories", "shares", "traces", "turns", "uploads"];
    eventually("all is written", || {
        written.iter().all(|it| left(&id).iter().any(|table| table == it))
            && left(source).iter().any(|it| it == "traces")
    });
    let cys = left("cysmark");
    assert!(holds(&home.path(".cache"), "Ouagadougou"));

    admin.delete("/api/v1/users/bob").ok();
    bob.get("/api/v1/me").fails(401, "invalid_api_key");
    for part in [id.as_str(), source, "bobsmark", "Ouagadougou"] {
        assert_eq!(left(part), [""; 0], "{part}");
    }
    assert!(!holds(&home.path(".cache"), "Ouagadougou"));
    assert!(!cys.is_empty() && cys.iter().all(|it| left("cysmark").contains(it)));
    assert_eq!(ask(cy, "How many customers are there?").0["rows"], json!([[3]]));

    // As work that was under way might.
    let late = "INSERT INTO memories (id, owner, digest, text, is_approved, created_at) \
         VALUES ('late', ?1, '', 'late', 1, 0)";
    rusqlite::Connection::open(home.path(STORE)).unwrap().execute(late, [&id]).unwrap();
    let namesake = home.user("bob", &[]);
    let replica = Server::start(home, &[]);
    eventually("it is purged again", || left(&id).is_empty());
    let conversations = replica.with_key(&namesake).get("/api/v1/conversations").ok();
    assert_eq!(conversations["conversations"], json!([]));
}
