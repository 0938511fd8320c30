use serde_json::json;

use super::{Client, Reply, Server};
use crate::{Home, Ran};

fn count(client: &Client) -> Reply {
    client.post("/api/v1/sql", json!({"sql": "SELECT COUNT(*) FROM customer"}))
}

#[test]
fn without_users_only_this_machines_programs_get_in_until_one_is_added() {
    let home = Home::new();
    let server = Server::start(&home, &[]);
    let anyone = server.client();
    for client in [
        anyone.clone(),
        server.with_key("sk-dummy"),
        anyone.header("origin", &server.url).header("sec-fetch-site", "same-origin"),
        anyone.header("host", "localhost:9000").header("origin", "http://localhost:9000"),
        anyone.header("host", "[::1]:9000"),
    ] {
        assert_eq!(count(&client).ok()["rows"], json!([[3]]));
    }
    for (name, value, code) in [
        ("host", "rebound.example", "foreign_host"),
        ("host", "127.0.0.1.rebound.example", "foreign_host"),
        ("host", "rebound.example@localhost", "foreign_host"),
        ("origin", "https://pages.example", "cross_origin"),
        ("origin", "http://127.0.0.1:1", "cross_origin"),
        ("origin", "null", "cross_origin"),
        ("sec-fetch-site", "cross-site", "cross_origin"),
        ("sec-fetch-site", "same-site", "cross_origin"),
        ("forwarded", "for=192.0.2.1", "proxied_request"),
        ("x-forwarded-proto", "https", "proxied_request"),
        ("x-real-ip", "192.0.2.1", "proxied_request"),
        ("via", "1.1 proxy", "proxied_request"),
    ] {
        count(&anyone.header(name, value)).fails(403, code);
    }
    anyone.header("host", "rebound.example").get("/healthz").fails(403, "foreign_host");
    let methods = anyone.get("/api/v1/auth/methods").ok();
    assert_eq!((&methods["required"], &methods["me"]["is_admin"]), (&json!(false), &json!(true)));
    anyone.post("/api/v1/users", json!({"name": "ann"})).fails(400, "invalid_request");

    let key = home.user("ann", &[]);
    count(&anyone).fails(401, "unauthenticated");
    count(&server.with_key("sk-dummy")).fails(401, "invalid_api_key");
    for path in
        ["/api/v1/openapi.json", "/api/new", "/v1/models", "/mcp", "/inference/x", "/metrics"]
    {
        anyone.get(path).fails(401, "unauthenticated");
    }
    anyone.post("/new", json!({})).fails(401, "unauthenticated");
    assert_ne!(anyone.get("/c/some-page").status, 401);
    assert_eq!(
        anyone.get("/api/v1/auth/methods").ok(),
        json!({"required": true, "password": false, "oidc": false, "me": null})
    );
    let proxied = anyone.header("host", "querent.example").header("via", "1.1 proxy");
    assert_eq!(proxied.get("/healthz").status, 200);
    assert_eq!(count(&proxied.header("x-api-key", &key)).ok()["rows"], json!([[3]]));

    home.run(&["user", "remove", "ann"]).fails(0, &[]);
    count(&server.with_key(&key)).fails(401, "invalid_api_key");
    count(&anyone).fails(401, "unauthenticated");
}

#[test]
fn a_server_that_others_could_reach_does_not_start_without_authentication() {
    let home = Home::new();
    let issuer = "--oidc-issuer http://127.0.0.1:1";
    for (arguments, fix) in [
        ("--listen 0.0.0.0:0".to_owned(), "querent user add"),
        ("--public-url https://querent.example".to_owned(), "querent user add"),
        ("--public-url https://querent.example/sub".to_owned(), "no path"),
        ("--oidc-client-id querent".to_owned(), "need --oidc-issuer"),
        (issuer.to_owned(), "--oidc-audience"),
        ("--oidc-issuer ftp://127.0.0.1 --oidc-audience api".to_owned(), "https"),
        (format!("{issuer} --oidc-client-id querent --listen 0.0.0.0:0"), "--public-url"),
        (format!("{issuer} --oidc-audience api --oidc-admin-group it"), "--oidc-groups-claim"),
    ] {
        let mut command = home.command(&["serve"]);
        command.args(arguments.split(' ')).env("QUERENT_LISTEN", "127.0.0.1:0");
        Ran::of(&mut command).fails(2, &[fix]);
    }
}
