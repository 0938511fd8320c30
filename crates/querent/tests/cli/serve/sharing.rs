use querent_testing::{POSTGRES, eventually};
use serde_json::{Value, json};

use super::team::{SHOP, Team, ask, listed, put, sql};
use super::{Client, Server};
use crate::Home;

const NAMES: &str = "SELECT name FROM customer ORDER BY id";
const ALL_INVOICES: &str = "SELECT COUNT(*) FROM invoice";
const LARGE_INVOICES: &str = "SELECT COUNT(*) FROM invoice WHERE total > 5";
const QUESTION: &str = "How many invoices count?";

fn mark_wrong(client: &Client, answer: &str, correction: Option<&str>) -> Value {
    client.post(&format!("{answer}/feedback"), json!({"verdict": "wrong", "sql": correction})).ok()
}

#[test]
fn a_share_opens_a_source_and_taking_it_back_hides_the_rows() {
    let team = Team::new(&[NAMES]);
    let Team { admin, bob, cy, .. } = &team;
    sql(bob, NAMES).fails(404, "unknown_source");
    put(bob, "shares/everyone", Value::Null).fails(404, "unknown_source");
    for with in ["user:nobody", "bob", "group:%20", "group:a%00b"] {
        put(admin, &format!("shares/{with}"), Value::Null).fails(400, "invalid_request");
    }

    for (with, reaches_cy) in [("user:bob", false), ("group:Sales", false), ("everyone", true)] {
        team.share(with);
        assert_eq!(team.share(with)["shares"].as_array().unwrap().len(), 1);
        assert_eq!(listed(admin, "shares", "with"), json!([with]));
        assert_eq!(sql(cy, NAMES).status == 200, reaches_cy, "{with}");
        let (answer, path) = ask(bob, "What are the customers' names?");
        assert_eq!(bob.get(&path).ok()["answer"]["rows"], json!([["Ana"], ["Rui"], ["Zoë"]]));
        let conversation =
            format!("/api/v1/conversations/{}", answer["conversation"].as_str().unwrap());
        admin.get(&path).fails(404, "unknown_answer");
        admin.get(&conversation).fails(404, "unknown_conversation");
        bob.get(&format!("{SHOP}/shares")).fails(403, "forbidden");

        let share = format!("{SHOP}/shares/{with}");
        bob.delete(&share).fails(403, "forbidden");
        admin.delete(&share).ok();
        admin.delete(&share).fails(404, "unknown_share");
        sql(bob, NAMES).fails(404, "unknown_source");
        let past = bob.get(&path).ok();
        assert_eq!((&past["withheld"], &past["answer"]["sql"]), (&json!(true), &json!(NAMES)));
        let events = bob.stream(&format!("{path}/events"), None).map(|it| it.data.to_string());
        let shown = [past.to_string(), bob.get(&conversation).text(), events.collect()];
        assert!(
            shown.iter().all(|it| it.contains("no longer") && !it.contains("Rui")),
            "{shown:?}"
        );
        bob.post(&format!("{path}/feedback"), json!({"verdict": "right"}))
            .fails(404, "unknown_source");
    }

    team.home.run(&["share", "add", "user:cy", "--db", "shop"]).fails(0, &[]);
    sql(cy, NAMES).ok();
    team.home.run(&["share", "remove", "user:cy", "--db", "shop"]).fails(0, &["nobody"]);
    eventually("the share is gone", || sql(cy, NAMES).status == 404);
}

#[test]
fn an_offered_source_is_open_to_all_and_only_admins_change_it() {
    let team = Team::on(Home::new(), &[NAMES], &["--db", "shop.sqlite"]);
    let Team { admin, cy, .. } = &team;
    let (knowledge, rule) =
        (format!("{SHOP}/knowledge"), json!({"kind": "rule", "text": "Round."}));
    admin.post(&knowledge, rule.clone()).ok();
    ask(cy, "What are the customers' names?");
    assert!(team.last_prompt().contains("Round."));
    assert_eq!(cy.get("/api/v1/conversations").ok()["conversations"][0]["source"], "shop");

    let id = cy.get(&knowledge).ok()["entries"][0]["id"].clone();
    let files = json!({"files": [{"path": "a.md", "text": "Mine."}]});
    for reply in [
        cy.post(&knowledge, rule),
        cy.delete(&format!("{knowledge}/entries/{}", id.as_str().unwrap())),
        cy.post(&format!("{knowledge}/describe"), json!({"name": "invoice", "text": "Mine."})),
        cy.post(&format!("{knowledge}/approve"), json!({})),
        cy.post(&format!("{knowledge}/draft"), json!({})),
        cy.post(&format!("{knowledge}/files"), files),
        cy.get(&format!("{knowledge}/check")),
        cy.get(&format!("{SHOP}/policies")),
        put(cy, "policies/everyone", json!({})),
        cy.delete(&format!("{SHOP}/policies/everyone")),
        cy.get(&format!("{SHOP}/reviews")),
    ] {
        reply.fails(403, "forbidden");
    }
    let refusal = put(admin, "shares/user:cy", Value::Null).fails(400, "invalid_request");
    assert!(refusal.contains("register"), "{refusal}");
    let source = admin.get(SHOP).ok();
    assert!(source["is_offered"] == true && source["is_registered"] == false, "{source}");
}

#[test]
fn facts_and_lessons_are_private_until_a_manager_publishes_them() {
    const FACT: &str = "Invoices count from five euros.";
    let team = Team::new(&[ALL_INVOICES]);
    let Team { admin, bob, cy, .. } = &team;
    team.share("everyone");
    let prompt_of = |client: &Client| {
        ask(client, QUESTION);
        team.last_prompt()
    };
    let told = |client: &Client| {
        let prompt = prompt_of(client);
        [FACT, "total > 5"].map(|it| prompt.matches(it).count())
    };
    bob.post("/api/v1/memories", json!({"source": "shop", "text": FACT})).ok();
    mark_wrong(bob, &ask(bob, QUESTION).1, Some(LARGE_INVOICES));
    assert_eq!([told(bob), told(cy), told(admin)], [[1, 1], [0, 0], [0, 0]]);
    assert_eq!(admin.get("/api/v1/memories").ok(), json!({"memories": [], "lessons": []}));

    let own = bob.get("/api/v1/memories").ok();
    let paths = ["memories", "lessons"]
        .map(|kind| format!("publications/{}", own[kind][0]["id"].as_str().unwrap()));
    for path in &paths {
        put(admin, path, Value::Null).fails(404, "unknown_memory");
        assert_eq!(put(bob, path, Value::Null).ok()["published"], false);
        put(cy, path, Value::Null).fails(404, "unknown_memory");
    }
    assert_eq!(listed(admin, "publications", "offered_by"), json!(["bob", "bob"]));
    assert_eq!((listed(cy, "publications", "id"), told(cy)), (json!([]), [0, 0]));

    for path in &paths {
        assert_eq!(put(admin, path, Value::Null).ok()["published"], true);
    }
    assert_eq!(listed(cy, "publications", "kind"), json!(["fact", "lesson"]));
    assert_eq!([told(bob), told(cy)], [[1, 1], [1, 1]]);
    put(admin, "policies/everyone", json!({"tables": {"invoice": {"hidden_columns": ["total"]}}}))
        .ok();
    assert_eq!(listed(cy, "publications", "kind"), json!(["fact"]));
    assert_eq!([told(bob), told(cy)], [[1, 0], [1, 0]]);

    let fact = format!("{SHOP}/{}", paths[0]);
    bob.delete(&fact).fails(403, "forbidden");
    admin.delete(&fact).ok();
    assert_eq!([told(bob), told(cy)], [[1, 0], [0, 0]]);
    put(bob, &paths[0], Value::Null).ok();
    bob.delete(&paths[0].replace("publications", "/api/v1/memories")).ok();
    assert_eq!(listed(admin, "publications", "kind"), json!(["lesson"]));
}

#[test]
fn managers_review_the_answers_that_were_marked_wrong() {
    reviews_are_settled(&Team::new(&[ALL_INVOICES]));
}

#[test]
fn shares_policies_publications_and_reviews_are_kept_in_postgres() {
    let (home, store) = (Home::new(), POSTGRES.database(""));
    home.write(".config/querent/config.toml", format!("store = \"{}\"", store.url()));
    let team = Team::on(home, &[ALL_INVOICES], &[]);
    reviews_are_settled(&team);
    let Team { admin, bob, cy, .. } = &team;
    let fact = bob.post("/api/v1/memories", json!({"source": "shop", "text": "In EUR."})).ok();
    for client in [bob, admin] {
        put(client, &format!("publications/{}", fact["id"].as_str().unwrap()), Value::Null).ok();
    }
    assert_eq!(listed(cy, "publications", "text"), json!(["In EUR."]));
    put(admin, "policies/sales", json!({"tables": {"invoice": {"row_filter": "id = 1"}}})).ok();
    assert_eq!(sql(bob, ALL_INVOICES).ok()["rows"], json!([[1]]));
    assert!(!team.home.path(".local/share/querent/store.sqlite").exists());
}

fn reviews_are_settled(team: &Team) {
    let Team { admin, bob, cy, .. } = team;
    team.share("user:bob");
    team.share("user:cy");
    let paths = [bob, cy, cy].map(|client| ask(client, QUESTION).1);
    assert_eq!(mark_wrong(bob, &paths[0], Some(LARGE_INVOICES))["verified_sql"], Value::Null);
    mark_wrong(cy, &paths[1], None);
    mark_wrong(cy, &paths[2], None);
    cy.post(&format!("{}/feedback", paths[2]), json!({"verdict": "right"})).ok();
    assert_eq!(ask(cy, QUESTION).0["verified"], false);

    assert_eq!(listed(admin, "reviews", "marked_by"), json!(["cy", "bob"]));
    let mut review = admin.get(&format!("{SHOP}/reviews")).ok()["reviews"][1].take();
    review["marked_at"].take().as_str().unwrap();
    let expected = json!({
        "answer_id": paths[0].rsplit('/').next(), "question": QUESTION, "sql": ALL_INVOICES,
        "correction": LARGE_INVOICES, "marked_by": "bob", "marked_at": null,
    });
    assert_eq!(review, expected);

    let [corrected, doubted, settled] =
        paths.map(|it| it.replace("/api/v1/answers", &format!("{SHOP}/reviews")));
    let accept = |client: &Client, sql: &str| {
        client.post(&format!("{corrected}/accept"), json!({"sql": sql}))
    };
    accept(bob, LARGE_INVOICES).fails(403, "forbidden");
    cy.delete(&doubted).fails(403, "forbidden");
    admin.delete(&settled).fails(404, "unknown_answer");
    admin.delete(&doubted).ok();
    accept(admin, "DELETE FROM invoice").fails(422, "refused");
    accept(admin, "SELECT nothing FROM invoice").fails(400, "invalid_request");
    accept(admin, LARGE_INVOICES).ok();
    assert_eq!(listed(admin, "reviews", "sql"), json!([]));
    let (answer, _) = ask(cy, QUESTION);
    assert_eq!((&answer["verified"], &answer["rows"]), (&json!(true), &json!([[2]])));
}

#[test]
fn a_served_file_is_opened_again_when_another_takes_its_place() {
    let (home, other) = (Home::new(), Home::new());
    home.run(&["source", "add", "shop"]).fails(0, &[]);
    home.write("sale.csv", "id,item\n1,tea\n");
    let server = Server::start(&home, &["--db", "sale.csv"]);
    let counts = || {
        [("sale", "SELECT COUNT(*) FROM sale"), ("shop", ALL_INVOICES)].map(|(source, sql)| {
            let body = json!({"source": source, "sql": sql});
            server.client().post("/api/v1/sql", body).ok()["rows"][0][0].take()
        })
    };
    assert_eq!(counts(), [1, 3]);

    home.write("sale.csv", "id,item\n1,tea\n2,jam\n");
    let newer = other.path("shop.sqlite");
    rusqlite::Connection::open(&newer).unwrap().execute_batch("DELETE FROM invoice").unwrap();
    std::fs::rename(newer, home.path("shop.sqlite")).unwrap();
    assert_eq!(counts(), [2, 0]);
}

#[test]
fn a_member_manages_their_own_source_and_takes_no_name_from_others() {
    let team = Team::new(&[NAMES]);
    let Team { admin, bob, cy, .. } = &team;
    let sources = |client: &Client| {
        let listed = client.get("/api/v1/sources").ok();
        let fields = |it: &Value| {
            json!([it["name"], it["can_manage"], it["is_restricted"], it["location"].is_string()])
        };
        listed["sources"].as_array().unwrap().iter().map(fields).collect::<Value>()
    };
    let id = cy.post("/api/v1/demo", json!({})).ok()["id"].take();
    let own = format!("/api/v1/sources/{}", id.as_str().unwrap());
    cy.json("PATCH", &own, json!({"name": "shop"})).ok();
    admin.get(&format!("{own}/shares")).fails(404, "unknown_source");

    team.share("user:bob");
    put(cy, "policies/everyone", json!({})).ok();
    put(cy, "shares/everyone", Value::Null).ok();
    let shared = json!(["cy/shop", false, true, false]);
    assert_eq!(sources(cy), json!([["shop", true, false, true]]));
    assert_eq!(sources(bob), json!([shared, ["shop", false, false, false]]));
    assert_eq!(sources(admin), json!([shared, ["shop", true, false, true]]));
    admin.get("/api/v1/sources/cy%2Fshop/knowledge").ok();
    admin.delete(&format!("{own}/policies/everyone")).fails(403, "forbidden");

    // What a removed user published stays, as does what binds the others.
    let fact = bob.post("/api/v1/memories", json!({"source": id, "text": "In USD."})).ok();
    let path = format!("{own}/publications/{}", fact["id"].as_str().unwrap());
    for client in [bob, cy] {
        client.json("PUT", &path, Value::Null).ok();
    }
    admin.delete("/api/v1/users/bob").ok();
    assert_eq!(listed(cy, "publications", "text"), json!(["In USD."]));
    assert_eq!(listed(cy, "policies", "group"), json!(["everyone"]));
    assert_eq!(listed(admin, "shares", "with"), json!([]));
}
