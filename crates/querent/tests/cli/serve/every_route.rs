//! Tries each operation of the OpenAPI document, so a new route is covered without being listed.

use serde_json::{Value, json};

use super::{Client, Reply, Server, mcp, uploads};
use crate::Home;
use crate::scripted_model::ScriptedModel;

/// It is in all that is Ann's: rows, names of columns, questions, knowledge and memories.
const SECRET: &str = "zanzibar";
const LEDGER: &[u8] = b"id,zanzibar_town,total\n1,zanzibar,5\n2,Lima,7\n";
const TOWNS: &str = "SELECT zanzibar_town FROM sales";
const PUBLIC: &str = "/healthz /readyz /ping /api/v1/auth/methods /api/v1/auth/login \
    /api/v1/auth/logout /api/v1/auth/oidc/login /api/v1/auth/oidc/callback";
/// They make something of the caller's own, and name nothing of Ann's.
const HARMLESS: &str = "/api/v1/model/prepare /api/v1/demo /api/v1/uploads";

struct Operation {
    method: String,
    route: String,
    /// With the ids of what is Ann's.
    path: String,
    /// One that is well formed, so that no refusal is for its shape.
    body: Option<Value>,
}

impl Operation {
    fn send(&self, client: &Client) -> Reply {
        match &self.body {
            Some(Value::Null) => {
                let form = uploads::form(&[], &[("a.csv", b"a\n1\n")]);
                uploads::send(client, &self.method, &self.path, form)
            }
            Some(body) => client.json(&self.method, &self.path, body.clone()),
            None => client.send(&self.method, &self.path, ""),
        }
    }

    fn is_among(&self, routes: &str) -> bool {
        routes.split(' ').any(|it| it == self.route)
    }
}

/// Gives Ann one of everything, and returns the value for each parameter, by the part before it.
fn furnish(home: &Home, ann: &Client) -> Value {
    let source = uploads::upload(ann, "ledger", &[("sales.csv", LEDGER)]).ok();
    let of_source = |rest: &str| format!("/api/v1/sources/ledger/{rest}");
    let ask = |question: &str| {
        ann.post("/api/v1/ask", json!({"question": question, "conversation": "talk"})).ok()
    };
    let answer = ask("List each zanzibar town")["id"].clone();
    home.run(&["worker", "--once"]).fails(0, &[]);
    ask("Show all zanzibar towns of sales");
    let feedback = format!("/api/v1/answers/{}/feedback", answer.as_str().unwrap());
    ann.post(&feedback, json!({"verdict": "wrong"})).ok();
    let fact = json!({"text": "Zanzibar is a zanzibar town.", "source": "ledger"});
    let memory = ann.post("/api/v1/memories", fact).ok()["id"].clone();
    ann.send("PUT", &of_source(&format!("publications/{}", memory.as_str().unwrap())), "").ok();
    let term = json!({"kind": "term", "name": "home", "definition": SECRET});
    ann.post(&of_source("knowledge"), term).ok();
    ann.send("PUT", &of_source("shares/group:friends"), "").ok();
    ann.json("PUT", &of_source("policies/friends"), json!({})).ok();
    let first = |route: &str, list: &str| ann.get(route).ok()[list][0]["id"].clone();
    json!({
        "sources": source["id"], "uploads": source["id"], "models": "ann%2Fledger",
        "answers": answer, "reviews": answer, "conversations": "talk", "users": "ann",
        "memories": memory, "publications": memory, "entries": "term:home",
        "shares": "group:friends", "policies": "friends",
        "lessons": first("/api/v1/memories", "lessons"),
        "jobs": first("/api/v1/jobs", "jobs"), "keys": first("/api/v1/keys", "keys"),
        "sqlQueryEngine": "talk", "sqlQueryGeneration": "talk", "sqlQueryEvaluation": "talk",
    })
}

fn body_for(schema: &str, ids: &Value) -> Value {
    let source = &ids["sources"];
    match schema {
        "AskRequest" => json!({"source": source, "question": "List the towns"}),
        "SqlRequest" | "CheckRequest" | "ExportRequest" => json!({"source": source, "sql": TOWNS}),
        "SearchRequest" => json!({"source": source, "words": "town"}),
        "NewMemory" => json!({"source": source, "text": "Totals are in EUR."}),
        "OpenAiChatRequest" => {
            json!({"model": source, "messages": [{"role": "user", "content": "List the towns"}]})
        }
        "OpenAiCompletionRequest" => json!({"model": source, "prompt": "List the towns"}),
        "InferenceRequest" => {
            json!({"basePrompt": "List the towns", "baseQuery": TOWNS, "baseDescription": ""})
        }
        "AddSourceRequest" => json!({"name": "mine", "location": "shop.sqlite"}),
        "TestSourceRequest" => json!({"location": "shop.sqlite"}),
        "EditSourceRequest" => json!({"description": "Mine."}),
        "AllowedHostList" => json!({"hosts": ["db.example"]}),
        "NewTitle" => json!({"title": "Mine"}),
        "FeedbackRequest" => json!({"verdict": "right"}),
        "Entry" => json!({"kind": "rule", "text": "Be brief."}),
        "DescribeRequest" => json!({"name": "sales", "text": "Mine."}),
        "ImportRequest" => json!({"files": [{"path": "a.md", "text": "Mine."}]}),
        "AcceptRequest" => json!({"sql": TOWNS}),
        "NewKey" => json!({"user": "ann"}),
        "NewUser" => json!({"name": "eve"}),
        "SignIn" => json!({"name": "ann", "password": "a wrong guess"}),
        "PasswordChange" => json!({"current_password": "a wrong guess", "password": "a new one"}),
        "ApproveRequest" | "Policy" | "UserEdit" => json!({}),
        "UploadForm" => Value::Null,
        other => panic!("add a well-formed {other}"),
    }
}

fn operations(document: &Value, ids: &Value) -> Vec<Operation> {
    let mut operations = Vec::new();
    for (route, item) in document["paths"].as_object().unwrap() {
        let parts = Vec::from_iter(route.split('/'));
        let filled = parts.windows(2).map(|pair| match pair[1].starts_with('{') {
            true => ids[pair[0]].as_str().unwrap_or_else(|| panic!("Ann has no {}", pair[0])),
            false => pair[1],
        });
        let mut path = filled.fold(String::new(), |path, part| format!("{path}/{part}"));
        if route.starts_with("/inference") {
            path += &format!("?source={}", ids["sources"].as_str().unwrap());
        }
        for (method, operation) in item.as_object().unwrap() {
            let content = operation["requestBody"]["content"].as_object();
            let body = content.and_then(|it| it.values().next()).map(|it| {
                body_for(it["schema"]["$ref"].as_str().unwrap().rsplit('/').next().unwrap(), ids)
            });
            let (method, route, path) = (method.to_uppercase(), route.clone(), path.clone());
            operations.push(Operation { method, route, path, body });
        }
    }
    operations
}

#[test]
fn no_route_gives_or_changes_what_is_anns_for_another_user_or_with_no_key() {
    let (home, wrong) = (Home::new(), "SELECT place FROM sales");
    let model = ScriptedModel::saying(&[wrong, TOWNS, wrong, TOWNS]);
    let keys = ["root", "ann", "bob"].map(|it| home.user(it, &[]));
    let server = Server::of(
        home.command(&model.with(&["serve", "--run-jobs", "off"])).env_remove("QUERENT_DB"),
    );
    let [_, ann, bob] = keys.each_ref().map(|it| server.with_key(it));
    let ids = furnish(&home, &ann);
    let operations = operations(&ann.get("/api/v1/openapi.json").ok(), &ids);
    assert!(operations.len() > 80);
    // Keys show when they were last used, and a stream ends differently as time passes.
    let is_steady =
        |it: &&Operation| !it.is_among("/api/v1/keys /ping /api/v1/answers/{id}/events");
    let seen_by_ann = || {
        let readings = operations.iter().filter(|it| it.method == "GET").filter(is_steady);
        Vec::from_iter(readings.map(|it| (&it.route, it.send(&ann).text())))
    };
    let (before, model_calls) = (seen_by_ann(), model.requests().len());
    assert!(before.iter().filter(|it| it.1.contains(SECRET)).count() > 10);

    for stranger in [server.client(), server.with_key(&format!("{}x", keys[1]))] {
        for operation in &operations {
            let (reply, route) = (operation.send(&stranger), &operation.route);
            assert!(reply.status == 401 || operation.is_among(PUBLIC), "{route}: {}", reply.text());
            assert!(!reply.text().contains(SECRET), "{route}: {}", reply.text());
        }
        for path in ["/mcp", "/api/v1/openapi.json"] {
            assert_eq!(
                [stranger.get(path), stranger.post(path, json!({}))].map(|it| it.status),
                [401; 2]
            );
        }
    }

    // What Bob makes for himself comes last, so that no route falls back to it.
    let (harmless, others): (Vec<_>, Vec<_>) =
        operations.iter().filter(|it| !it.is_among(PUBLIC)).partition(|it| it.is_among(HARMLESS));
    for operation in others.into_iter().chain(harmless) {
        let reply = operation.send(&bob);
        let told =
            format!("{} {}: {} {}", operation.method, operation.route, reply.status, reply.text());
        let is_his_own = operation.is_among(HARMLESS)
            || (operation.method == "GET" && !operation.route.contains('{'));
        // That protocol gives its failures with a 200.
        let has_failed = operation.route.starts_with("/inference") && reply.json()["code"] == 500;
        assert!(is_his_own || has_failed || [403, 404].contains(&reply.status), "{told}");
        assert!(!reply.text().contains(SECRET) && !reply.text().contains("\"ledger\""), "{told}");
    }
    for (tool, arguments) in [
        ("ask", body_for("AskRequest", &ids)),
        ("run_sql", body_for("SqlRequest", &ids)),
        ("check_sql", body_for("CheckRequest", &ids)),
        ("search_schema", body_for("SearchRequest", &ids)),
        ("history", json!({"conversation": "talk"})),
    ] {
        let bob = bob.header("accept", "application/json, text/event-stream");
        let reply = bob.post("/mcp", mcp::call(tool, arguments)).text();
        assert!(reply.contains("unknown_") && !reply.contains(SECRET), "{tool}: {reply}");
    }

    assert_eq!(model.requests().len(), model_calls);
    for (before, after) in before.iter().zip(seen_by_ann()) {
        assert_eq!(*before, after);
    }
    assert_eq!(ann.get("/api/v1/keys").ok()["keys"].as_array().unwrap().len(), 1);
}
