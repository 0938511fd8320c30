//! Against the `oidc-provider` package. The vendors' tokens are shaped as their documentation says.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use serde_json::{Value, json};

use super::sessions::cookie;
use super::{Client, Reply, Server};
use crate::Home;

const ME: &str = "/api/v1/me";
const LOGIN: &str = "/api/v1/auth/oidc/login";
/// As provider.js has them. Nothing connects to this URL.
const PUBLIC_URL: &str = "https://querent.example";
const CLIENT_SECRET: &str = "a secret: 100% +odd";
const API: &str = "api://querent";

struct Provider {
    url: String,
    child: Child,
}

impl Provider {
    fn start() -> Self {
        let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/clients/oidc");
        assert!(folder.join("node_modules").exists(), "run `npm ci` in {}", folder.display());
        let mut command = Command::new("node");
        command.arg(folder.join("provider.js")).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut provider = Self { url: String::new(), child: command.spawn().unwrap() };
        let mut line = String::new();
        BufReader::new(provider.child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        provider.url = line.trim().to_owned();
        assert!(provider.url.starts_with("http://127.0.0.1:"), "{line}");
        provider
    }

    fn server(&self, home: &Home, options: &str) -> Server {
        let mut command = home.command(&["serve", "--oidc-issuer", &self.url]);
        Server::of(
            command.args(options.split(' ')).env("QUERENT_OIDC_CLIENT_SECRET", CLIENT_SECRET),
        )
    }

    fn client(&self) -> Client {
        Client::new(&self.url)
    }

    fn sign(&self, algorithm: &str, claims: Value) -> String {
        self.client().post(&format!("/test/sign?alg={algorithm}"), claims).text()
    }

    /// Follows the provider's redirects as `person`'s browser. Returns the path that it is sent to.
    fn visit(&self, location: &str, person: &str) -> String {
        let (mut location, mut jar) = (location.to_owned(), BTreeMap::new());
        while !location.starts_with(PUBLIC_URL) {
            let cookies = Vec::from_iter(jar.values().cloned()).join("; ");
            let browser = self.client().header("cookie", &cookies).header("x-person", person);
            let reply = browser.get(location.strip_prefix(&self.url).unwrap_or(&location));
            for line in reply.headers.get_all("set-cookie") {
                let pair = line.to_str().unwrap().split(';').next().unwrap();
                jar.insert(pair.split('=').next().unwrap().to_owned(), pair.to_owned());
            }
            location = location_of(&reply).to_owned();
        }
        location[PUBLIC_URL.len()..].to_owned()
    }
}

impl Drop for Provider {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[track_caller]
fn location_of(reply: &Reply) -> &str {
    reply.header("location").unwrap_or_else(|| panic!("{}: {}", reply.status, reply.text()))
}

fn profile(client: &Client) -> Value {
    let user = &client.get(ME).ok()["user"];
    json!([user["name"], user["is_admin"], user["groups"], user["attributes"]])
}

#[test]
fn a_browser_starts_a_sign_in_at_one_replica_and_ends_it_at_another() {
    let (provider, home) = (Provider::start(), Home::new());
    let options = format!(
        "--public-url {PUBLIC_URL} --oidc-client-id querent --oidc-groups-claim groups \
         --oidc-admin-group it --oidc-allowed-group sales --oidc-attribute region=region"
    );
    let replicas = [provider.server(&home, &options), provider.server(&home, &options)];
    let [first, second] = [0, 1].map(|it| replicas[it].client());
    assert_eq!(first.get("/api/v1/auth/methods").ok()["oidc"], true);
    let finish = |begun: &Reply, path: &str| second.header("cookie", cookie(begun)).get(path);
    let sign_in = |person: &str| {
        let begun = first.get(&format!("{LOGIN}?next=/c/1%3Ftab=sql"));
        finish(&begun, &provider.visit(location_of(&begun), person))
    };

    let signed_in = sign_in("ann");
    assert_eq!(location_of(&signed_in), "/c/1?tab=sql");
    let ann = first.header("cookie", cookie(&signed_in));
    assert_eq!(profile(&ann), json!(["ann", true, ["it"], {}]));
    let bob = first.header("cookie", cookie(&sign_in("bob")));
    assert_eq!(profile(&bob), json!(["bob", false, ["sales"], {"region": ["EU"]}]));
    sign_in("cy").fails(403, "forbidden");
    assert!(sign_in("nobody").fails(401, "sign_in_failed").contains("access_denied"));
    assert_eq!(ann.get("/api/v1/users").ok()["users"].as_array().unwrap().len(), 2);
    let password = json!({"password": "a long password"});
    ann.json("PATCH", "/api/v1/users/bob", password).fails(400, "invalid_request");

    // Another browser's reply is no good, with its own state or with this browser's.
    let (mine, theirs) = (first.get(LOGIN), first.get(LOGIN));
    let state = |path: &str| path.split_once("state=").unwrap().1[..64].to_owned();
    let callback = provider.visit(location_of(&theirs), "bob");
    finish(&mine, &callback).fails(401, "sign_in_failed");
    let restated = callback.replace(&state(&callback), &state(location_of(&mine)));
    assert!(finish(&mine, &restated).fails(401, "sign_in_failed").contains("code"));
    let page = second.header("accept", "text/html").get(&callback);
    assert_eq!(location_of(&page), "/?sign_in_error=sign_in_failed");

    let callback = provider.visit(&location_of(&mine).replace("nonce=", "nonce=x"), "bob");
    assert!(finish(&mine, &callback).fails(401, "invalid_token").contains("another sign-in"));
    let callback = provider.visit(location_of(&mine), "bob");
    assert_eq!(location_of(&finish(&mine, &callback)), "/");
    finish(&mine, &callback).fails(401, "sign_in_failed");
    for next in ["https://pages.example", "//pages.example", "/%5Cpages.example", "/%09/a.example"]
    {
        first.get(&format!("{LOGIN}?next={next}")).fails(400, "invalid_request");
    }
    assert!(replicas.iter().all(|it| !it.log().contains(CLIENT_SECRET)));
}

#[test]
fn bearer_tokens_are_checked_against_the_issuers_keys() {
    let (provider, home) = (Provider::start(), Home::new());
    let key = home.user("ann", &[]);
    let server = provider.server(&home, &format!("--oidc-audience {API}"));
    let me = |token: &str| server.with_key(token).get(ME);
    server.client().get(LOGIN).fails(404, "no_provider");

    let robot = provider
        .client()
        .header("authorization", &format!("Basic {}", STANDARD.encode("robot:robot-secret")))
        .header("content-type", "application/x-www-form-urlencoded");
    let issued =
        robot.send("POST", "/token", format!("grant_type=client_credentials&resource={API}"));
    let issued = issued.ok()["access_token"].as_str().unwrap().to_owned();
    let count = json!({"sql": "SELECT COUNT(*) FROM customer"});
    assert_eq!(server.with_key(&issued).post("/api/v1/sql", count).ok()["rows"], json!([[3]]));

    let good = json!({"sub": "1", "aud": ["other", API], "preferred_username": "ann"});
    for algorithm in ["RS256", "PS256", "ES256", "EdDSA"] {
        let namesake = me(&provider.sign(algorithm, good.clone())).ok();
        assert!(namesake["name"].as_str().unwrap().starts_with("ann-"));
        assert_eq!(namesake["is_admin"], false);
    }
    let now = jiff::Timestamp::now().as_second();
    for (claim, value, code) in [
        ("exp", json!(now - 60), "expired_token"),
        ("exp", Value::Null, "invalid_token"),
        ("nbf", json!(now + 3600), "invalid_token"),
        ("aud", json!("other"), "invalid_token"),
        ("aud", Value::Null, "invalid_token"),
        ("iss", json!("https://issuer.example"), "invalid_token"),
        ("sub", Value::Null, "invalid_token"),
        ("events", json!({}), "invalid_token"),
    ] {
        let mut claims = good.clone();
        claims[claim] = value;
        me(&provider.sign("RS256", claims)).fails(401, code);
    }
    let old = provider.sign("RS256", good.clone());
    let claims = old.split('.').nth(1).unwrap();
    for forged in [
        format!("{}.{claims}.", URL_SAFE_NO_PAD.encode(r#"{"alg":"none"}"#)),
        issued.replace(issued.split('.').nth(1).unwrap(), claims),
        provider.sign("HS256", good.clone()),
        "a.b.c".to_owned(),
    ] {
        me(&forged).fails(401, "invalid_token");
    }

    provider.client().post("/test/rotate", json!({}));
    let new = provider.sign("RS256", good);
    me(&new).ok();
    assert!(me(&old).fails(401, "invalid_token").contains("unknown key"));

    provider.client().post("/test/fail", json!({}));
    me(&old).fails(401, "invalid_token");
    me(&new).ok();
    let late = provider.server(&home, &format!("--oidc-audience {API}"));
    late.with_key(&new).get(ME).fails(503, "provider_unavailable");
    late.with_key(&key).get(ME).ok();
}

#[test]
fn claims_are_read_as_clerk_keycloak_and_entra_write_them() {
    let (provider, home) = (Provider::start(), Home::new());
    let holder = |server: &Server, claims: Value| server.with_key(&provider.sign("RS256", claims));

    let app = "https://app.example";
    let clerk = provider.server(
        &home,
        &format!(
            "--oidc-authorized-party {app} --oidc-groups-claim o.slg --oidc-attribute org=o.id"
        ),
    );
    let claims = json!({"sub": "user_1", "azp": app, "v": 2, "o": {"id": "org_1", "slg": "eu"}});
    assert_eq!(
        profile(&holder(&clerk, claims)),
        json!(["user_1", false, ["eu"], {"org": ["org_1"]}])
    );
    for claims in [
        json!({"sub": "user_1", "azp": "https://pages.example"}),
        json!({"sub": "user_1"}),
        json!({"sub": "user_1", "azp": app, "aud": "another-service"}),
        json!({"sub": "user_1", "azp": app, "sts": "pending"}),
    ] {
        holder(&clerk, claims).get(ME).fails(401, "invalid_token");
    }

    let keycloak = provider.server(
        &home,
        "--oidc-client-id q.app --oidc-groups-claim groups,resource_access.q.app.roles \
         --oidc-admin-group admin",
    );
    let mut claims = json!({"sub": "f:1", "aud": ["q.app", "account"], "azp": "cli", "typ": "Bearer",
        "preferred_username": "kim", "groups": ["/sales"],
        "resource_access": {"q.app": {"roles": ["admin"]}}});
    let kim = holder(&keycloak, claims.clone());
    assert_eq!(profile(&kim), json!(["kim", true, ["/sales", "admin"], {}]));
    claims["resource_access"] = json!({});
    assert_eq!(profile(&holder(&keycloak, claims)), json!(["kim", false, ["/sales"], {}]));

    let entra = provider.server(
        &home,
        "--oidc-client-id 6e74 --oidc-subject-claim oid --oidc-groups-claim roles,groups",
    );
    let mut claims = json!({"sub": "pairwise-1", "oid": "690a", "aud": "6e74", "ver": "2.0",
        "preferred_username": "eve@example.com", "roles": ["Reader"]});
    let eve = profile(&holder(&entra, claims.clone()));
    assert_eq!(eve, json!(["eve@example.com", false, ["Reader"], {}]));
    claims["sub"] = json!("pairwise-2");
    assert_eq!(profile(&holder(&entra, claims.clone())), eve);
    claims["_claim_names"] = json!({"groups": "src1"});
    assert!(holder(&entra, claims).get(ME).fails(403, "forbidden").contains("more groups"));
}
