//! A kill or a full disk, at seeded points among a command's writes, loses nothing that was finished.

use std::process::Command;

use querent_testing::faults::{Fault, Faults};
use querent_testing::fuzz;
use querent_testing::hub::MockHub;
use serde_json::{Value, json};

use crate::scripted_model::ScriptedModel;
use crate::{Home, Ran};

const POINTS: usize = 8;
const FIRST_FORMAT: &str = include_str!("../../../querent-store/tests/store/formats/1.sql");

/// `verify` gets the home after the fault, and the outcome unless the command was killed.
fn survives(
    prepare: impl Fn(&Home),
    command: impl Fn(&Home) -> Command,
    verify: impl Fn(&Home, Option<Ran>),
) {
    let prepared = || {
        let home = Home::new();
        prepare(&home);
        home
    };
    let first = prepared();
    let faults = Faults::build(first.0.path());
    let mut points = Vec::from_iter(1..=faults.count(&mut command(&first)));
    let mut rng = fuzz::rng();
    for fault in [Fault::Kill, Fault::FullDisk] {
        rng.shuffle(&mut points);
        let mut struck = 0;
        for &point in points.iter().take(fuzz::scaled(POINTS)) {
            println!("{fault:?} at {point} of {}", points.len());
            let home = prepared();
            let output = faults.arm(&mut command(&home), fault, point).output().unwrap();
            let is_killed = output.status.code().is_none();
            assert!(!is_killed || fault == Fault::Kill, "{output:?}");
            let ran = (!is_killed).then(|| Ran::from(output));
            let blames_the_disk =
                |it: &Ran| it.stderr.contains("space") || it.stderr.contains("disk");
            if let Some(ran) = ran.as_ref().filter(|it| it.status != 0) {
                assert!(ran.status == 1 && blames_the_disk(ran), "{}{}", ran.stdout, ran.stderr);
            }
            struck += usize::from(ran.as_ref().is_none_or(blames_the_disk));
            verify(&home, ran);
        }
        assert!(struck > 0, "{fault:?} never struck");
    }
}

#[track_caller]
fn succeeds(command: &mut Command) -> Value {
    let ran = Ran::of(command.args(["--format", "json"]));
    ran.fails(0, &[]);
    ran.json()
}

fn numbers(home: &Home) {
    let rows: String = (1..=5000).map(|it| format!("{it},row number {it} of the file\n")).collect();
    home.write("numbers.csv", format!("n,label\n{rows}"));
}

#[test]
fn a_download_is_listed_whole_or_not_at_all() {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let (hub, file) = (runtime.block_on(MockHub::start()), b"GGUF and so on ".repeat(200_000));
    hub.publish("acme/small", [("small-Q4_K_M.gguf".to_owned(), file.clone())].into());
    let pull = |home: &Home| {
        let mut command = home.command(&["model", "pull", "hf:acme/small"]);
        command.env_remove("HF_HUB_OFFLINE").env("HF_ENDPOINT", &hub.endpoint);
        command
    };
    let are_whole = |listing: Value| {
        let paths = listing["models"].as_array().unwrap().iter().map(|it| &it["path"]);
        Vec::from_iter(paths.map(|it| std::fs::read(it.as_str().unwrap()).unwrap() == file))
    };
    survives(
        |_| (),
        pull,
        |home, _| {
            assert!(!are_whole(succeeds(&mut home.command(&["model", "list"]))).contains(&false));
            assert_eq!(are_whole(succeeds(&mut pull(home))), [true]);
        },
    );
}

#[test]
fn an_import_is_never_read_in_part() {
    let sql = "SELECT COUNT(*), SUM(n) FROM numbers";
    let sum = |home: &Home| home.command(&["sql", "--db", "numbers.csv", sql]);
    survives(numbers, sum, |home, ran| {
        assert!(ran.is_none_or(|it| it.status != 0 || it.stdout.contains("12502500")));
        assert_eq!(succeeds(&mut sum(home))["rows"], json!([[5000, 12502500]]));
    });
}

#[test]
fn an_export_leaves_the_old_file_or_the_new() {
    let sql = "WITH RECURSIVE w(n) AS (SELECT 1 UNION SELECT n + 1 FROM w WHERE n < 50000) SELECT n FROM w";
    let export = |home: &Home| home.command(&["sql", sql, "--output", "out.csv"]);
    let lines =
        |home: &Home| std::fs::read_to_string(home.path("out.csv")).unwrap().lines().count();
    survives(
        |home| home.write("out.csv", "old"),
        export,
        |home, ran| {
            match ran {
                Some(ran) => assert_eq!(lines(home), if ran.status == 0 { 50_001 } else { 1 }),
                None => assert!([1, 50_001].contains(&lines(home))),
            }
            succeeds(&mut export(home));
            assert_eq!(lines(home), 50_001);
            assert!(!home.files().iter().any(|it| it.starts_with(".querent-")));
        },
    );
}

#[test]
fn a_migration_keeps_every_record() {
    let store = |home: &Home| rusqlite::Connection::open(home.path("store.sqlite")).unwrap();
    let prepare = |home: &Home| {
        store(home).execute_batch(&FIRST_FORMAT.replace("'ann'", "'local'")).unwrap();
    };
    let list = |home: &Home| {
        let mut command = home.command(&["source", "list", "--home", "."]);
        command.env("QUERENT_STORE_KEY", "1".repeat(64));
        command
    };
    survives(prepare, list, |home, _| {
        assert_eq!(succeeds(&mut list(home))["sources"][0]["description"], "The shop.");
        let text = |sql| store(home).query_row(sql, [], |row| row.get::<_, String>(0)).unwrap();
        assert_eq!(text("PRAGMA integrity_check"), "ok");
        assert!(FIRST_FORMAT.contains(&format!("'{}'", text("SELECT sealed FROM secrets"))));
        assert_eq!(text("SELECT outline FROM source_schemas"), r#"{"sale":["id","total"]}"#);
    });
}

#[test]
fn a_turn_keeps_every_answer_that_was_given() {
    let model = ScriptedModel::saying(&["SELECT COUNT(*) FROM customer"]);
    let ask = |home: &Home, question| {
        home.command(&model.with(&["ask", question, "--conversation", "talk"]))
    };
    let answered = |home: &Home| {
        let shown = succeeds(&mut home.command(&["conversation", "show", "talk"]));
        let turns = shown["turns"].as_array().unwrap().iter();
        turns.filter(|it| it["answer"]["rows"] == json!([[3]])).count()
    };
    let prepare = |home: &Home| drop(succeeds(&mut ask(home, "How many customers are there?")));
    let second = |home: &Home| ask(home, "Count the customers.");
    survives(prepare, second, |home, ran| {
        let before = answered(home);
        let seems_saved = ran.is_some_and(|it| it.status == 0 && !it.stderr.contains("saved"));
        assert!(before > usize::from(seems_saved));
        assert_eq!(succeeds(&mut second(home))["rows"], json!([[3]]));
        assert_eq!(answered(home), before + 1);
    });
}
