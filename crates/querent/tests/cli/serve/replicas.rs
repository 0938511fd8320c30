use querent_testing::{POSTGRES, eventually};
use serde_json::{Value, json};

use super::Server;
use crate::scripted_model::{HANG, ScriptedModel, calling};
use crate::{Home, Ran};

const ASK: &str = "/api/v1/ask";
const SHOP: &str = "
    CREATE TABLE invoice (id int PRIMARY KEY, country text, total numeric);
    INSERT INTO invoice VALUES (1, 'Brazil', 10), (2, 'Brazil', 4), (3, 'France', 7)";
const TOTAL: &str = "SELECT SUM(total) FROM invoice";
const IN_BRAZIL: &str = "SELECT SUM(total) FROM invoice WHERE country = 'Brazil'";

/// Machines that share a store and its key, and no file.
struct Team {
    store: String,
    homes: [Home; 3],
}

impl Team {
    fn new() -> Self {
        Self { store: POSTGRES.database("").url(), homes: [(); 3].map(|()| Home::new()) }
    }

    fn command(&self, machine: usize, arguments: &[&str]) -> std::process::Command {
        let mut command = self.homes[machine].command(arguments);
        command.env_remove("QUERENT_DB").env("QUERENT_STORE", &self.store);
        command.env("QUERENT_STORE_KEY", "7".repeat(64));
        command
    }

    #[track_caller]
    fn run(&self, arguments: &[&str]) -> String {
        let ran = Ran::of(&mut self.command(2, arguments));
        ran.fails(0, &[]);
        ran.stdout
    }

    /// Two replicas that leave jobs to workers, and an admin's key with which `shop` is registered.
    fn replicas(&self, model: &ScriptedModel) -> ([Server; 2], String) {
        self.run(&["user", "add", "ann", "--no-password"]);
        let key = self.run(&["key", "create", "ann"]).trim().to_owned();
        let serve = model.with(&["serve", "--run-jobs", "off"]);
        let replicas = [0, 1].map(|machine| Server::of(&mut self.command(machine, &serve)));
        let shop = json!({"name": "shop", "location": POSTGRES.database(SHOP).url()});
        replicas[0].with_key(&key).post("/api/v1/sources", shop).ok();
        (replicas, key)
    }
}

fn in_talk(question: &str) -> Value {
    json!({"question": question, "conversation": "talk"})
}

#[test]
fn a_replica_killed_mid_turn_loses_no_turn_and_no_job_and_the_other_goes_on() {
    let look = calling(&[("run_query", json!({"sql": "SELECT DISTINCT country FROM invoice"}))]);
    let broken = "SELECT SUM(turnover) FROM invoice";
    let model = ScriptedModel::saying(&[broken, TOTAL, &look, HANG, IN_BRAZIL]);
    let team = Team::new();
    let ([mut doomed, survivor], key) = team.replicas(&model);
    let (first, second) = (doomed.with_key(&key), survivor.with_key(&key));

    // The repair leaves a job, which learns from it.
    let finished = first.post(ASK, in_talk("What is our turnover from invoices?")).ok();
    let mut stream = first.stream(ASK, Some(in_talk("Only in Brazil")));
    let id = stream.next().unwrap().data["id"].as_str().unwrap().to_owned();
    model.wait_for_requests(4);
    let mut rejoined = second.stream(&format!("/api/v1/answers/{id}/events"), None);
    doomed.child.kill().unwrap();
    assert!(stream.all(|it| it.name != "answer"));

    let turns = || second.get("/api/v1/conversations/talk").ok()["turns"].clone();
    assert_eq!(turns()[0]["answer"]["id"], finished["id"]);
    assert_eq!(
        (&turns()[0]["answer"]["rows"], &turns()[1]["answer"]),
        (&finished["rows"], &Value::Null)
    );
    assert_eq!(rejoined.next().unwrap().data["error"]["code"], "interrupted");

    let resumed = second.post(ASK, in_talk("Only in Brazil")).ok();
    assert_eq!((&resumed["rows"], &resumed["follow_up"]), (&json!([["14"]]), &json!(true)));
    // Only the call that never got its reply is made again.
    assert_eq!((model.requests().len(), turns().as_array().unwrap().len()), (5, 2));
    assert!(model.prompts()[4].concat().contains(TOTAL));

    let lessons = || second.get("/api/v1/memories").ok()["lessons"].as_array().unwrap().len();
    assert_eq!(lessons(), 0);
    team.run(&["worker", "--once"]);
    assert_eq!(lessons(), 1);
}

#[test]
fn a_turn_is_followed_and_cancelled_through_another_replica() {
    let model = ScriptedModel::saying(&[HANG, &format!("{TOTAL}{HANG}")]);
    let team = Team::new();
    let (replicas, key) = team.replicas(&model);
    let [first, second] = [0, 1].map(|it| replicas[it].with_key(&key));
    let mut stray = team.command(2, &["serve", "--listen", "0"]);
    Ran::of(stray.env("QUERENT_STORE_KEY", "8".repeat(64))).fails(1, &["QUERENT_STORE_KEY"]);
    let begun = |request| {
        let mut stream = first.stream(ASK, Some(json!({"question": "What do invoices total?"})));
        let path =
            format!("/api/v1/answers/{}", stream.next().unwrap().data["id"].as_str().unwrap());
        model.wait_for_requests(request);
        (path, stream)
    };

    let (path, stream) = begun(1);
    second.send("POST", &format!("{path}/cancel"), "").ok();
    assert_eq!(stream.last().unwrap().data["error"]["code"], "cancelled");
    eventually("the model's request is dropped", || model.waiting() == 0);
    let last = second.stream(&format!("{path}/events"), None).last().unwrap();
    assert_eq!(last.data["error"]["code"], "cancelled");

    let (path, _) = begun(2);
    let rejoined = second.stream(&format!("{path}/events"), None);
    model.release();
    assert_eq!(rejoined.last().unwrap().data["answer"]["rows"], json!([["21"]]));
}

#[test]
fn another_replica_gives_a_failed_turn_the_same_code() {
    let (home, model) = (Home::new(), ScriptedModel::saying(&[TOTAL]));
    let replicas = [(); 2].map(|()| Server::start(&home, &model.with(&[])));
    let [first, second] = replicas.each_ref().map(Server::client);
    std::fs::copy(home.path("shop.sqlite"), home.path("other.sqlite")).unwrap();
    let question = "What do invoices total?";
    home.ask(&model, question, &["--db", "other.sqlite", "--conversation", "talk"]);

    let mut stream = first.stream(ASK, Some(in_talk(question)));
    let path = format!("/api/v1/answers/{}", stream.next().unwrap().data["id"].as_str().unwrap());
    let here = stream.last().unwrap().data["error"].take();
    // Reading the trace puts it in the store.
    assert_eq!(first.get(&format!("{path}/trace")).ok()["outcome"], "conflict");
    let there = second.stream(&format!("{path}/events"), None).last().unwrap().data["error"].take();
    assert_eq!((&there["code"], &there["type"]), (&here["code"], &here["type"]));
}
