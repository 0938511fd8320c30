use std::path::Path;

use querent_testing::{PASSWORD, POSTGRES};
use serde_json::json;

use crate::{Home, Ran};

/// Whether any file under the folder has the text in it.
pub fn holds(folder: &Path, text: &str) -> bool {
    std::fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()).any(|path| {
        match path.is_dir() {
            true => holds(&path, text),
            false => String::from_utf8_lossy(&std::fs::read(path).unwrap()).contains(text),
        }
    })
}

#[test]
fn a_source_is_added_used_changed_and_removed_in_either_store() {
    for store in [String::new(), POSTGRES.database("").url()] {
        let (home, database) =
            (Home::new(), POSTGRES.database("CREATE TABLE t (n int); INSERT INTO t VALUES (7)"));
        let run = |arguments: &[&str]| {
            let ran = home.run(&[arguments, &["--store", &store]].concat());
            assert!(
                !ran.stdout.contains(PASSWORD) && !ran.stderr.contains(PASSWORD),
                "{arguments:?}"
            );
            ran
        };
        let reads = |name| {
            assert_eq!(
                run(&["sql", "SELECT n FROM t", "--db", name, "--format", "csv"]).stdout,
                "n\n7\n"
            )
        };
        let added = home.pipe(
            &(database.url() + "\n"),
            &["source", "add", "shop", "-", "--description", "Sales", "--store", &store],
        );
        assert!(
            added.stdout.starts_with("Added shop: postgres://admin@127.0.0.1"),
            "{}",
            added.stderr
        );
        run(&["source", "add", "Shop", "shop.sqlite"]).fails(1, &["Shop"]);
        reads("shop");
        assert!(run(&["source", "list"]).stdout.contains("Sales"));
        assert!(run(&["source", "show", "shop"]).stdout.contains("  t: n integer"));

        database.execute("ALTER TABLE t ADD size int");
        run(&["check", "SELECT size FROM t", "--db", "shop"])
            .fails(0, &["The schema of shop changed: t.size is new."]);
        database.execute("ALTER TABLE t ALTER size TYPE text; CREATE TABLE u (n int)");
        let refreshed = run(&["source", "refresh", "shop", "--format", "json"]).json();
        assert_eq!(refreshed["changes"], json!(["t.size is now text", "u is new"]));

        run(&["source", "edit", "shop", &database.url_as("admin:wrong")])
            .fails(1, &["refused the login"]);
        assert_eq!(run(&["source", "edit", "shop", "--rename", "sales"]).status, 0);
        assert_eq!(run(&["store", "rotate-key", "--format", "json"]).json()["secrets"], 1);
        reads("sales");
        assert!(!holds(home.0.path(), PASSWORD));
        assert!(run(&["doctor", "--db", "sales"]).stdout.contains("ok    store"));

        assert_eq!(run(&["source", "remove", "sales"]).status, 0);
        run(&["sql", "SELECT 1", "--db", "sales"]).fails(1, &["querent source list"]);
        assert_eq!(run(&["source", "list", "--format", "json"]).json(), json!({"sources": []}));
    }
}

#[test]
fn files_are_found_from_any_folder_and_keep_their_options() {
    let home = Home::new();
    home.write("data/a, b.csv", "day\n01/02/2024\n");
    let added = home
        .run(&["source", "add", "mixed", "data/a, b.csv", "shop.sqlite", "--date-order", "dmy"]);
    assert!(added.stdout.contains("with 3 tables"), "{}{}", added.stdout, added.stderr);
    let day = || {
        let sql = "SELECT day FROM \"a, b\" JOIN shop.customer ON id = 1";
        let mut command = home.command(&["sql", sql, "--db", "mixed", "--format", "csv"]);
        Ran::of(command.current_dir(home.path("data"))).stdout
    };
    assert_eq!(day(), "day\n2024-02-01\n");
    assert_eq!(home.run(&["source", "edit", "mixed", "--date-order", "mdy"]).status, 0);
    assert_eq!(day(), "day\n2024-01-02\n");
}

#[test]
fn the_last_source_of_a_file_takes_its_import_and_its_profile_with_it() {
    let home = Home::new();
    home.write("data/towns.csv", "town,people\nOuagadougou,3\n");
    let run = |arguments: &[&str]| home.run(&[arguments, &["--cache", "cache"]].concat());
    let is_cached = || holds(&home.path("cache"), "Ouagadougou");
    for name in ["one", "other"] {
        run(&["source", "add", name, "data/towns.csv"]).fails(0, &[]);
    }
    run(&["source", "refresh", "one"]).fails(0, &[]);
    run(&["source", "remove", "one"]).fails(0, &[]);
    assert!(is_cached());
    home.write("cache/prompts/saved.state", "Ouagadougou");
    run(&["source", "remove", "other"]).fails(0, &[]);
    assert!(!is_cached());

    run(&["memory", "add", "People are in millions.", "--db", "data/towns.csv"]).fails(0, &[]);
    assert!(is_cached());
    run(&["source", "remove", "data/towns.csv"]).fails(0, &[]);
    assert!(!is_cached() && home.path("data/towns.csv").exists());
}

#[cfg(unix)]
#[test]
fn the_path_of_a_removed_source_cannot_drive_the_terminal() {
    let (home, name) = (Home::new(), "red\u{1b}[31m.csv");
    home.write(name, "n\n1\n");
    home.run(&["memory", "add", "People are in millions.", "--db", name]).fails(0, &[]);
    let shown = home.run(&["source", "remove", name]).stdout;
    assert!(shown.contains(r"red\u{1b}[31m.csv") && !shown.contains('\u{1b}'), "{shown:?}");
}

#[test]
fn what_cannot_be_added_stores_nothing_and_shows_no_password() {
    let home = Home::new();
    for arguments in
        [["postgres://me:hunter2@host/db", "shop"], ["demo", "shop.sqlite"], ["a.b", "shop.sqlite"]]
    {
        let ran = home.run(&[&["source", "add"], &arguments[..]].concat());
        ran.fails(2, &["NAME LOCATION"]);
        assert!(!ran.stderr.contains("hunter2"));
    }
    assert!(
        !home.run(&["source", "show", "postgres://me:hunter2@host/db"]).stderr.contains("hunter2")
    );
    home.run(&["source", "add", "shop", "gone.sqlite"]).fails(1, &["no database at"]);
    home.run(&["source", "remove", "shop"]).fails(1, &["no source is named shop"]);
    home.run(&["source", "list"]).fails(0, &["source add"]);
    assert_eq!(home.files(), ["shop.sqlite"]);
}

#[test]
fn a_store_that_may_only_be_read_still_serves_its_sources() {
    let (home, store) = (Home::new(), POSTGRES.database(""));
    assert_eq!(
        home.run(&["source", "add", "shop", "shop.sqlite", "--store", &store.url()]).status,
        0
    );
    store.execute("CREATE USER onlooker PASSWORD 'x' IN ROLE pg_read_all_data");
    rusqlite::Connection::open(home.path("shop.sqlite"))
        .unwrap()
        .execute_batch("CREATE TABLE t (n)")
        .unwrap();
    let ran = home.run(&[
        "check",
        "SELECT n FROM t",
        "--db",
        "shop",
        "--store",
        &store.url_as("onlooker:x"),
    ]);
    ran.fails(0, &["not recorded"]);
}
