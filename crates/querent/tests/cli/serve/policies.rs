use querent_testing::eventually;
use serde_json::{Value, json};

use super::Client;
use super::team::{SHOP, Team, ask, listed, put, sql};
use crate::Home;
use crate::scripted_model::{HANG, calling};

const NAMES: &str = "SELECT name FROM customer ORDER BY id";
const QUESTION: &str = "What are the customers' names?";
/// None of these may reach one who is in `sales`.
const SECRETS: [&str; 7] = ["Zoë", "France", "payroll", "Quill", "margin", "ana@", "everybody"];

/// The shop, with more to hide.
fn home() -> Home {
    let home = Home::new();
    let more = "ALTER TABLE customer ADD email TEXT;
        UPDATE customer SET email = lower(name) || '@example.org';
        ALTER TABLE invoice ADD margin REAL;
        CREATE TABLE payroll (id INTEGER PRIMARY KEY, name TEXT);
        INSERT INTO payroll VALUES (1, 'Quill');
        CREATE VIEW everybody AS SELECT * FROM customer";
    rusqlite::Connection::open(home.path("shop.sqlite")).unwrap().execute_batch(more).unwrap();
    home
}

fn policy() -> Value {
    json!({
        "hidden_tables": ["payroll"],
        "tables": {
            "customer": {"masked_columns": {"email": "email"}, "row_filter": "country = :country"},
            "invoice": {"hidden_columns": ["margin"]},
        },
    })
}

fn team(replies: &[&str]) -> Team {
    let team = Team::on(home(), replies, &[]);
    team.share("everyone");
    put(&team.admin, "policies/sales", policy()).ok();
    team
}

#[track_caller]
fn assert_discreet(text: &str) {
    assert!(SECRETS.iter().all(|it| !text.contains(it)), "{text}");
}

#[test]
fn a_policy_holds_for_rows_samples_findings_tools_and_prompts() {
    let look = calling(&[("run_query", json!({"sql": "SELECT * FROM customer"}))]);
    let team = team(&[NAMES, &look, NAMES]);
    let Team { admin, bob, cy, .. } = &team;
    let search = |client: &Client| {
        client.post("/api/v1/search", json!({"words": "zoe quill france customer pay roll"})).text()
    };
    let check = |client: &Client| {
        let sql = "SELECT id FROM customer WHERE country = 'france'";
        client.post("/api/v1/check", json!({"sql": sql})).text()
    };
    // One who sees everything goes first, and fills every cache.
    assert_eq!(ask(cy, QUESTION).0["rows"], json!([["Ana"], ["Rui"], ["Zoë"]]));
    assert!([team.last_prompt(), search(cy), check(cy)].iter().all(|it| it.contains("France")));

    let events = bob.stream("/api/v1/ask", Some(json!({"question": QUESTION})));
    let events: String = events.map(|it| it.data.to_string()).collect();
    assert!(events.contains("***@example.org") && events.contains(r#"[["Ana"],["Rui"]]"#));
    let requests = json!(team.model.requests()[1..]).to_string();
    assert!(requests.contains("Brazil") && !requests.contains(":country"), "{requests}");
    [events, requests, search(bob), check(bob)].iter().for_each(|it| assert_discreet(it));

    let chat = json!({"model": "shop", "messages": [{"role": "user", "content": QUESTION}]});
    let arguments = json!({"name": "run_sql", "arguments": {"sql": NAMES}});
    let call = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": arguments});
    let agent = bob.header("accept", "application/json, text/event-stream");
    for reply in [bob.post("/v1/chat/completions", chat), agent.post("/mcp", call)] {
        assert!(reply.text().contains("Rui"), "{}", reply.text());
        assert_discreet(&reply.text());
    }

    let rows = sql(bob, "SELECT * FROM customer c JOIN invoice i ON i.id = c.id WHERE c.id <> 2");
    let expected = json!([[1, "Ana", "Brazil", "***@example.org", 1, 1, "2025-01-20", 10.5]]);
    assert_eq!(rows.ok()["rows"], expected);
    for table in ["payroll", "everybody", "sqlite_schema", "nothing"] {
        let result = sql(bob, &format!("SELECT * FROM {table}")).ok();
        assert_eq!((&result["status"], &result["rows"]), (&json!("refused"), &json!([])));
    }
    let echoing = "SELECT json_extract('{}', name) FROM customer WHERE id = 3";
    assert!(sql(cy, echoing).text().contains("Zoë"));
    assert_discreet(&sql(bob, echoing).text());

    // Policies add up, a missing attribute leaves no row, and a manager is bound by none.
    let own = json!({"tables": {"customer": {"row_filter": "country = :country AND id > 1"}}});
    put(admin, "policies/everyone", own).ok();
    let names = [bob, cy, admin].map(|it| sql(it, NAMES).ok()["rows"].take());
    assert_eq!(json!(names), json!([[["Rui"]], [], [["Ana"], ["Rui"], ["Zoë"]]]));
}

#[test]
fn knowledge_and_verified_queries_obey_a_policy() {
    const IN_BRAZIL: &str = "SELECT COUNT(*) FROM customer WHERE country = 'Brazil'";
    let team = team(&[NAMES]);
    let (Team { admin, bob, cy, .. }, knowledge) = (&team, format!("{SHOP}/knowledge"));
    let example = |question, sql| json!({"kind": "example", "question": question, "sql": sql});
    let describing = |column, text| json!({"kind": "description", "table": "customer", "column": column, "text": text});
    let mut draft = describing("name", "Such as Zoë.");
    draft["draft"] = json!(true);
    for entry in [
        json!({"kind": "rule", "text": "Round to cents."}),
        example("How many customers are at home?", IN_BRAZIL),
        example("How many customers have we?", "SELECT COUNT(*) FROM customer"),
        example("Who is abroad?", "SELECT name FROM customer WHERE country = 'France'"),
        example("Who is she?", "SELECT id FROM customer WHERE name = \"Zoë\""),
        example("Who has that id?", "SELECT name FROM customer WHERE id = 777999"),
        example("Who else?", "SELECT name FROM customer -- not Zoë"),
        example(
            "Who is new?",
            "SELECT \"name\" AS \"Who\" FROM customer WHERE id > 100000 ORDER BY \"Who\"",
        ),
        example("Who works here?", "SELECT name FROM payroll"),
        json!({"kind": "term", "name": "profit", "sql": "SUM(invoice.margin)"}),
        json!({"kind": "rule", "text": "Staff are in:\npayroll."}),
        json!({"kind": "document", "path": "a.md", "text": "# Customers\nThe margin is thin."}),
        json!({"kind": "description", "table": "payroll", "text": "Wages."}),
        describing("email", "Such as ana@example.org."),
        draft,
    ] {
        admin.post(&knowledge, entry).ok();
    }
    let count = |client: &Client| client.get(&knowledge).ok()["entries"].as_array().unwrap().len();
    assert_eq!((count(cy), count(bob)), (15, 4));
    let search = json!({"words": "profit, staff, customers abroad and who works here"});
    assert!(cy.post("/api/v1/search", search.clone()).text().contains("margin"));
    ask(bob, "What is the profit on customers who are abroad?");
    for text in [
        bob.get(&knowledge).text(),
        bob.get(&format!("{knowledge}/files")).text(),
        bob.post("/api/v1/search", search).text(),
        team.last_prompt(),
    ] {
        assert_discreet(&text);
    }
    for (client, customers) in [(cy, 3), (bob, 2)] {
        let (answer, _) = ask(client, "How many customers have we?");
        assert_eq!((&answer["verified"], &answer["rows"]), (&json!(true), &json!([[customers]])));
    }
    assert_discreet(&ask(bob, "Who is abroad?").0.to_string());
}

#[test]
fn a_hidden_value_in_a_terms_sql_or_in_a_verified_question_is_left_out() {
    let team = team(&[NAMES]);
    let (Team { admin, bob, cy, .. }, knowledge) = (&team, format!("{SHOP}/knowledge"));
    let example = |question, sql| json!({"kind": "example", "question": question, "sql": sql});
    let term = |name, sql| json!({"kind": "term", "name": name, "sql": sql});
    for entry in [
        term("abroad", "customer.country = 'France'"),
        term("favourite", "name = 'Zoë'"),
        example("Where does Zoë live?", "SELECT country FROM customer WHERE id = 3"),
        term("domestic", "country = 'Brazil'"),
        term("undated", "invoice.id > 0 AND invoice.day = 'unknown'"),
        example("Where does Rui live?", "SELECT country FROM customer WHERE id = 2"),
        example("Wie viele Kunden gibt es?", "SELECT COUNT(*) FROM customer WHERE id >= 1"),
    ] {
        admin.post(&knowledge, entry).ok();
    }
    let count = |client: &Client| client.get(&knowledge).ok()["entries"].as_array().unwrap().len();
    assert_eq!((count(cy), count(bob)), (7, 4));
    assert_discreet(&bob.get(&knowledge).text());
    ask(bob, "Where does the favourite customer abroad live?");
    assert_discreet(&team.last_prompt());
}

#[test]
fn a_change_of_policy_or_of_attributes_hides_earlier_rows() {
    let team = team(&["SELECT MAX(name) FROM customer"]);
    let Team { admin, bob, home, .. } = &team;
    let (sales, question) = (format!("{SHOP}/policies/sales"), "Which customer's name is last?");
    admin.delete(&sales).ok();
    admin.delete(&sales).fails(404, "unknown_policy");
    let (answer, free) = ask(bob, question);
    assert!(answer["summary"].as_str().unwrap().contains("Zoë"));

    put(admin, "policies/sales", policy()).ok();
    assert_discreet(&bob.get(&free).text());
    let events = bob.stream(&format!("{free}/events"), None);
    assert_discreet(&events.map(|it| it.data.to_string()).collect::<String>());
    let (_, bound) = ask(bob, question);
    assert_eq!(bob.get(&bound).ok()["answer"]["rows"], json!([["Rui"]]));

    home.run(&["user", "edit", "bob", "--attribute", "country=Peru"]).fails(0, &[]);
    eventually("the rows are hidden", || bob.get(&bound).ok()["withheld"] == true);
    assert!(!bob.get(&bound).text().contains("Rui"));
    admin.delete(&sales).ok();
    assert_eq!(bob.get(&free).ok()["answer"]["summary"], answer["summary"]);
}

#[test]
fn a_policy_must_fit_when_it_is_saved_and_shows_nothing_once_it_does_not() {
    let team = Team::on(home(), &[NAMES], &["--db", "shop.sqlite"]);
    let Team { admin, bob, home, .. } = &team;
    for (policy, expected) in [
        (json!({"hidden_tables": ["wages"]}), "`wages`"),
        (json!({"hiden_tables": ["payroll"]}), "hiden_tables"),
        (json!({"tables": {"customer": {"masked_columns": {"email": "blur"}}}}), "redact"),
        (json!({"tables": {"customer": {"row_filter": "land = :country"}}}), "`land`"),
    ] {
        let message = put(admin, "policies/sales", policy.clone()).fails(400, "invalid_request");
        assert!(message.contains(expected), "{message}");
        home.pipe(&policy.to_string(), &["policy", "set", "sales", "-"]).fails(2, &[]);
    }
    home.pipe("# Nothing yet\n", &["policy", "set", "sales", "-"]).fails(2, &["no policy"]);
    assert_eq!(listed(admin, "policies", "group"), json!([]));

    let file = "hidden_tables: [payroll]\ntables:\n  customer:\n    \
        masked_columns: {email: \"null\"}\n    row_filter: lower(name) <> :login AND id = 2\n";
    home.write("sales.yaml", file);
    home.run(&["policy", "set", "Sales", "sales.yaml"]).fails(0, &[]);
    assert!(home.run(&["policy", "list"]).stdout.contains(":login"));
    eventually("the policy holds", || {
        sql(bob, "SELECT name, email FROM customer").ok()["rows"] == json!([["Rui", null]])
    });

    let change = "ALTER TABLE payroll RENAME TO wages; CREATE TABLE new (a)";
    rusqlite::Connection::open(home.path("shop.sqlite")).unwrap().execute_batch(change).unwrap();
    assert_eq!(sql(bob, "SELECT * FROM wages").ok()["status"], "refused");
    let message = bob.post("/api/v1/ask", json!({"question": QUESTION})).fails(403, "forbidden");
    assert!(message.contains("no longer fits"), "{message}");
    home.run(&["policy", "remove", "sales"]).fails(0, &[]);
    eventually("the policy is gone", || {
        sql(bob, "SELECT name FROM wages").ok()["rows"] == json!([["Quill"]])
    });
}

#[test]
fn an_interrupted_turn_replays_no_reply_from_under_another_policy() {
    let look =
        calling(&[("run_query", json!({"sql": "SELECT id FROM customer WHERE name = 'Zoë'"}))]);
    let team = Team::on(home(), &[&look, HANG, NAMES], &["--db", "shop.sqlite"]);
    let question = json!({"question": QUESTION, "conversation": "talk"});
    let mut events = team.bob.stream("/api/v1/ask", Some(question.clone()));
    let id = events.next().unwrap().data["id"].take();
    team.model.wait_for_requests(2);
    team.bob.post(&format!("/api/v1/answers/{}/cancel", id.as_str().unwrap()), json!({})).ok();
    assert_eq!(events.last().unwrap().name, "error");

    put(&team.admin, "policies/sales", policy()).ok();
    let answer = team.bob.post("/api/v1/ask", question).ok();
    assert_eq!(answer["rows"], json!([["Ana"], ["Rui"]]));
    assert_discreet(&answer.to_string());
}

#[test]
fn a_result_that_comes_from_masks_says_so() {
    let team = team(&["SELECT COUNT(DISTINCT email) FROM customer"]);
    let (answer, _) = ask(&team.bob, "How many different emails do customers have?");
    assert_eq!(answer["findings"][0]["code"], "masked-column");
    assert_ne!(answer["confidence"], "high");
    let findings = |client: &Client, sql: &str| {
        let checked = client.post("/api/v1/check", json!({"sql": sql})).ok();
        checked["findings"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["code"].clone())
            .collect::<Value>()
    };
    let sought = "SELECT id FROM customer WHERE email = 'rui@example.org'";
    assert_eq!(findings(&team.bob, sought), json!(["masked-column"]));
    assert_eq!(findings(&team.cy, sought), json!([]));
    assert_eq!(findings(&team.bob, "SELECT email FROM customer"), json!([]));
}

#[test]
fn a_policy_takes_a_group_as_a_share_names_it_and_says_when_it_binds_nobody() {
    let team = team(&[NAMES]);
    assert_eq!(put(&team.admin, "policies/group:Sales", policy()).ok()["group"], "sales");
    put(&team.admin, "policies/user:bob", policy()).fails(400, "invalid_request");
    let set = |group| team.home.pipe(&policy().to_string(), &["policy", "set", group, "-"]);
    set("salse").fails(0, &["binds nobody"]);
    assert!(!set("sales").stderr.contains("binds nobody"));
}
