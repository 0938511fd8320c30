use serde_json::json;

use super::accounts::tables_holding;
use super::{Client, Reply, Server};
use crate::Home;

const ME: &str = "/api/v1/me";
const PASSWORD: &str = "a long password";

fn sign_in(client: &Client, name: &str, password: &str) -> Reply {
    client.post("/api/v1/auth/login", json!({"name": name, "password": password}))
}

/// The first cookie that a reply sets, as a browser sends it back.
pub fn cookie(reply: &Reply) -> &str {
    let line = reply.header("set-cookie").unwrap_or_else(|| panic!("{}", reply.text()));
    line.split(';').next().unwrap()
}

fn home() -> Home {
    let home = Home::new();
    home.pipe(PASSWORD, &["user", "add", "ann"]).fails(0, &[]);
    home
}

#[test]
fn a_password_gives_a_cookie_that_no_other_site_can_use() {
    let home = home();
    let server = Server::start(&home, &[]);
    let anyone = server.client();
    assert_eq!(
        sign_in(&anyone, "ann", "a wrong password").fails(401, "wrong_password"),
        sign_in(&anyone, "nobody\0", PASSWORD).fails(401, "wrong_password")
    );
    let elsewhere = anyone.header("origin", "https://pages.example");
    sign_in(&elsewhere, "ann", PASSWORD).fails(403, "cross_origin");

    let signed_in = sign_in(&anyone.header("origin", &server.url), "Ann", PASSWORD);
    assert_eq!(signed_in.ok()["credential"], "session");
    assert!(signed_in.header("set-cookie").unwrap().ends_with("HttpOnly; SameSite=Lax"));
    let token = cookie(&signed_in).split_once('=').unwrap().1;
    assert!(tables_holding(&home, token).is_empty());
    server.with_key(token).get(ME).fails(401, "invalid_api_key");
    let browser = anyone.header("cookie", &format!("theme=dark; {}", cookie(&signed_in)));
    assert_eq!(browser.get("/api/v1/auth/methods").ok()["me"]["name"], "ann");
    for (name, value) in [("origin", "http://127.0.0.1:1"), ("sec-fetch-site", "same-site")] {
        for path in ["/api/v1/keys", "/api/v1/auth/logout"] {
            browser.header(name, value).post(path, json!({})).fails(403, "cross_origin");
        }
    }

    let other = anyone.header("cookie", cookie(&sign_in(&anyone, "ann", PASSWORD)));
    let change = |current: &str, new: &str| {
        let body = json!({"current_password": current, "password": new});
        browser.json("PUT", "/api/v1/me/password", body)
    };
    change("a wrong password", "a new password").fails(403, "wrong_password");
    change(PASSWORD, "short").fails(400, "invalid_request");
    other.get(ME).ok();
    change(PASSWORD, "a new password").ok();
    other.get(ME).fails(401, "session_ended");
    sign_in(&anyone, "ann", PASSWORD).fails(401, "wrong_password");

    browser.get(ME).ok();
    let signed_out = browser.post("/api/v1/auth/logout", json!({}));
    assert!(signed_out.header("set-cookie").unwrap().contains("Max-Age=0"));
    browser.get(ME).fails(401, "session_ended");
    assert!(!server.log().contains(PASSWORD) && !server.log().contains(token));
}

#[test]
fn guesses_are_throttled_and_sessions_end() {
    let home = home();
    let server = Server::start(
        &home,
        &["--session-seconds", "1", "--public-url", "https://querent.example"],
    );
    let anyone = server.client().header("origin", "https://querent.example");
    for name in ["ann", "nobody"] {
        for _ in 0..10 {
            sign_in(&anyone, name, "a guess").fails(401, "wrong_password");
        }
        let refused = sign_in(&anyone, name, PASSWORD);
        refused.fails(429, "too_many_attempts");
        assert!(refused.header("retry-after").unwrap().parse::<u32>().unwrap() <= 300);
    }

    home.pipe("a new password", &["user", "password", "ann"]).fails(0, &[]);
    let signed_in = sign_in(&anyone, "ann", "a new password");
    let line = signed_in.header("set-cookie").unwrap();
    assert!(line.starts_with("__Host-") && line.ends_with("; Secure"), "{line}");
    let browser = anyone.header("cookie", cookie(&signed_in));
    querent_testing::eventually("the session ends", || browser.get(ME).status != 200);
    browser.get(ME).fails(401, "session_ended");
}
