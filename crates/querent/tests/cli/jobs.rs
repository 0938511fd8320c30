use std::io::{BufRead, BufReader};

use serde_json::json;

use crate::{Home, Ran, signal};

/// With a store in which `shop` has one job, of a kind that no worker knows.
fn home_with_job(state: &str) -> Home {
    let home = Home::new();
    assert_eq!(home.run(&["source", "add", "shop", "shop.sqlite"]).status, 0);
    let insert = "INSERT INTO jobs SELECT 'j1', owner, id, 'digest', 'chore', '', ?1, NULL, 0, 5, \
                  'no model' || char(27) || '[2J', 4102444800000000, 0, '{}' FROM sources";
    let store = rusqlite::Connection::open(home.path(".local/share/querent/store.sqlite"));
    store.unwrap().execute(insert, [state]).unwrap();
    home
}

#[test]
fn a_dead_job_is_listed_retried_and_discarded() {
    let home = home_with_job("dead");
    let list = || home.run(&["job", "list", "--format", "json"]).json();
    let dead = json!({
        "id": "j1", "kind": "chore", "source": "shop", "state": "dead", "attempts": 5,
        "last_error": "no model\u{1b}[2J", "run_at": "2100-01-01T00:00:00Z",
        "created_at": "1970-01-01T00:00:00Z",
    });
    assert_eq!(list(), json!({"jobs": [dead]}));
    let table = home.run(&["job", "list"]).stdout;
    assert!(table.contains("no model") && !table.contains('\u{1b}'), "{table}");

    assert!(home.run(&["job", "retry", "j1"]).stdout.starts_with("The chore job of shop is due"));
    let work = home.run(&["worker", "--once"]);
    assert_eq!((work.status, &*work.stdout), (0, "0 jobs done, 0 unfinished, 0 failed.\n"));
    let waiting = &list()["jobs"][0];
    assert_eq!((&waiting["state"], &waiting["attempts"]), (&json!("waiting"), &json!(0)));

    assert_eq!(home.run(&["job", "discard", "j1", "--format", "json"]).json()["id"], "j1");
    assert_eq!(list(), json!({"jobs": []}));
    home.run(&["job", "retry", "j1"]).fails(1, &["there is no job j1", "querent job list"]);
}

#[test]
fn a_running_job_is_not_retried() {
    home_with_job("running").run(&["job", "retry", "j1"]).fails(1, &["is running now"]);
}

#[test]
fn a_worker_creates_no_store_and_stops_when_told_to() {
    let home = Home::new();
    home.run(&["job", "list"]).fails(0, &["No job"]);
    home.run(&["job", "discard", "j1"]).fails(1, &["there is no job j1"]);
    assert_eq!(home.run(&["worker", "--once"]).status, 0);

    let mut worker = home.command(&["worker", "--format", "json"]).spawn().unwrap();
    let mut greeting = String::new();
    BufReader::new(worker.stderr.as_mut().unwrap()).read_line(&mut greeting).unwrap();
    assert!(greeting.starts_with("Running jobs"), "{greeting}");
    signal(&worker, "TERM");
    let ran = Ran::from(worker.wait_with_output().unwrap());
    assert_eq!((ran.status, ran.json()), (0, json!({"done": 0, "unfinished": 0, "failed": 0})));
    assert_eq!(home.files(), ["shop.sqlite"]);
}
