use querent_testing::eventually;
use serde_json::json;

use super::Server;
use crate::Home;
use crate::scripted_model::ScriptedModel;

#[test]
fn any_page_is_the_app_under_a_strict_policy_and_no_other_file_is_served() {
    let home = Home::new();
    let server = Server::start(&home, &[]);
    let client = server.client();
    let page = client.get("/");
    assert_eq!(page.header("content-type"), Some("text/html"));
    let policy = page.header("content-security-policy").unwrap();
    assert!(policy.starts_with("default-src 'none'") && !policy.contains("unsafe"));
    for path in ["/some/page", "/a/..%2F..%2F..%2FCargo.toml", "//etc/passwd"] {
        assert_eq!(client.get(path).body, page.body, "{path}");
    }
    let zipped = client.header("accept-encoding", "br, gzip").get("/");
    assert!(
        zipped.header("content-encoding") == Some("gzip") && zipped.body.starts_with(b"\x1f\x8b")
    );
    assert_eq!(client.header("if-none-match", page.header("etag").unwrap()).get("/").status, 304);
    for path in ["/assets/gone.js", "/v1/nothing", "/.well-known/oauth-protected-resource"] {
        client.get(path).fails(404, "unknown_route");
    }
    client.post("/", json!({})).fails(404, "unknown_route");
}

#[test]
fn conversations_are_searched_in_any_letter_case_and_renamed() {
    let (home, model) = (Home::new(), ScriptedModel::saying(&["SELECT COUNT(*) FROM customer"]));
    let server = Server::start(&home, &model.with(&[]));
    let client = server.client();
    let asked = [
        ("a", "How many customers are there?"),
        ("a", "How many customers are called ZOË?"),
        ("b", "Count the customers"),
    ];
    for (conversation, question) in asked {
        client
            .post("/api/v1/ask", json!({"question": question, "conversation": conversation}))
            .ok();
    }
    let found = |words: &str| {
        let listed = client.get(&format!("/api/v1/conversations?search={words}")).ok();
        let ids = listed["conversations"].as_array().unwrap().iter();
        ids.map(|it| it["id"].as_str().unwrap()).collect::<String>()
    };
    assert_eq!(["customers", "zoë+many", "%25", ""].map(found), ["ba", "a", "", "ba"]);

    let rename = |id: &str, title: &str| {
        client.json("PATCH", &format!("/api/v1/conversations/{id}"), json!({"title": title}))
    };
    rename("b", " Census ").ok();
    assert_eq!(found("census"), "b");
    rename("b", " ").fails(400, "invalid_request");
    rename("c", "Other").fails(404, "unknown_conversation");
}

#[test]
fn a_model_that_is_not_there_says_so_and_then_why_it_cannot_be_had() {
    let home = Home::new();
    let server = Server::start(&home, &[]);
    let model = || server.client().get("/api/v1/model").ok();
    assert_eq!(model()["state"], "absent");
    server.client().send("POST", "/api/v1/model/prepare", "").ok();
    eventually("the download fails", || model()["state"] == "failed");
    assert!(model()["message"].as_str().unwrap().contains("HF_HUB_OFFLINE"), "{}", model());
}
