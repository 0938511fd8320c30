//! A server with an admin and two members, and `shop` as a source of the operator's.

use serde_json::{Value, json};

use super::{Client, Reply, Server};
use crate::Home;
use crate::scripted_model::ScriptedModel;

pub const SHOP: &str = "/api/v1/sources/shop";

pub struct Team {
    pub admin: Client,
    /// In the group `sales`, with the attribute `country` Brazil.
    pub bob: Client,
    /// In no group.
    pub cy: Client,
    pub model: ScriptedModel,
    _server: Server,
    pub home: Home,
}

impl Team {
    /// `shop` is registered, and shared with nobody.
    pub fn new(replies: &[&str]) -> Self {
        Self::on(Home::new(), replies, &[])
    }

    /// `shop` is offered if `arguments` has `--db`.
    pub fn on(home: Home, replies: &[&str], arguments: &[&str]) -> Self {
        let model = ScriptedModel::saying(replies);
        if !arguments.contains(&"--db") {
            home.run(&["source", "add", "shop"]).fails(0, &[]);
        }
        let admin = home.user("ann", &[]);
        let bob = home.user("bob", &["--group", "Sales", "--attribute", "country=Brazil"]);
        let cy = home.user("cy", &[]);
        let mut command = home.command(&model.with(&[&["serve"], arguments].concat()));
        let server = Server::of(command.env_remove("QUERENT_DB"));
        let [admin, bob, cy] = [admin, bob, cy].map(|key| server.with_key(&key));
        Self { admin, bob, cy, model, _server: server, home }
    }

    #[track_caller]
    pub fn share(&self, with: &str) -> Value {
        put(&self.admin, &format!("shares/{with}"), Value::Null).ok()
    }

    pub fn last_prompt(&self) -> String {
        self.model.prompts().last().unwrap().concat()
    }
}

/// `path` is within the source's.
pub fn put(client: &Client, path: &str, body: Value) -> Reply {
    client.json("PUT", &format!("{SHOP}/{path}"), body)
}

pub fn sql(client: &Client, sql: &str) -> Reply {
    client.post("/api/v1/sql", json!({"source": "shop", "sql": sql}))
}

/// The answer, and the path that reads it again.
#[track_caller]
pub fn ask(client: &Client, question: &str) -> (Value, String) {
    let answer = client.post("/api/v1/ask", json!({"source": "shop", "question": question})).ok();
    let path = format!("/api/v1/answers/{}", answer["id"].as_str().unwrap());
    (answer, path)
}

/// One field of each item of a list under the source's path.
#[track_caller]
pub fn listed(client: &Client, list: &str, field: &str) -> Value {
    let reply = client.get(&format!("{SHOP}/{list}")).ok();
    reply[list].as_array().unwrap().iter().map(|it| it[field].clone()).collect()
}
