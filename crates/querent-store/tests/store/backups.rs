//! These tests find the tables in the store itself, so they cover any that a migration adds.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use querent_store::{FORMAT_VERSION, Store};
use rusqlite::Connection;
use rusqlite::types::Value;

use crate::{Place, add, assert_all_open, names};

on_both_engines!(a_backup_replaces_a_store_only_when_told_to);

/// More than one batch of the copy.
const ROWS: i64 = 260;

fn texts(connection: &Connection, sql: &str) -> Vec<String> {
    let mut statement = connection.prepare(sql).unwrap();
    statement.query_map([], |it| it.get(0)).unwrap().map(Result::unwrap).collect()
}

fn tables(connection: &Connection) -> Vec<String> {
    let listing = "SELECT name FROM sqlite_schema WHERE type = 'table' \
         AND name <> 'store_migrations' ORDER BY name";
    texts(connection, listing)
}

/// Row 7 has `r7` in every text column, so each reference finds its row. Odd rows have the NULLs.
async fn filled() -> Place {
    let place = Place::sqlite();
    drop(place.open().await);
    let connection = place.connection();
    connection.execute_batch("PRAGMA foreign_keys = OFF; BEGIN").unwrap();
    for table in tables(&connection) {
        let columns = format!(
            "SELECT type || IIF(\"notnull\" OR pk, '', ' NULL') FROM pragma_table_info('{table}')"
        );
        let value = |declared: String| {
            let value = match declared.trim_end_matches(" NULL") {
                "TEXT" => "'r' || n",
                "BIGINT" => "n * 1000000000000",
                "BYTEA" => "unhex('00ff' || hex(n))",
                other => panic!("{table} has a {other}, which the two engines may not share"),
            };
            match declared.ends_with(" NULL") {
                true => format!("IIF(n % 2, NULL, {value})"),
                false => value.to_owned(),
            }
        };
        let values = Vec::from_iter(texts(&connection, &columns).into_iter().map(value)).join(", ");
        let insert = format!(
            "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION SELECT n + 1 FROM numbers LIMIT {ROWS}) \
             INSERT INTO {table} SELECT {values} FROM numbers"
        );
        connection.execute_batch(&insert).unwrap();
    }
    connection.execute_batch("COMMIT").unwrap();
    place
}

fn dump(path: &Path) -> BTreeMap<String, Vec<String>> {
    let connection = Connection::open(path).unwrap();
    let rows_of = |table: String| {
        let mut statement = connection.prepare(&format!("SELECT * FROM {table}")).unwrap();
        let width = statement.column_count();
        let cells = |row: &rusqlite::Row<'_>| (0..width).map(|it| row.get(it)).collect();
        let rows = statement.query_map([], cells).unwrap();
        let mut rows = Vec::from_iter(rows.map(|it: Result<Vec<Value>, _>| format!("{it:?}")));
        rows.sort();
        (table, rows)
    };
    tables(&connection).into_iter().map(rows_of).collect()
}

fn backup_of(place: &Place) -> PathBuf {
    place.folder.path().join("state.backup")
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn every_row_of_every_table_survives_a_move_a_backup_and_a_restore() {
    let (first, shared, last) = (filled().await, Place::postgres(), Place::sqlite());
    let before = dump(&first.file());
    let url = shared.settings().url.unwrap();
    let moved = Store::move_to(&first.settings(), url, false).await.unwrap();
    assert_eq!(moved.rows, before.len() as u64 * ROWS as u64);
    let listing = "SELECT tablename FROM pg_tables WHERE schemaname = 'querent' \
         AND tablename <> 'store_migrations' ORDER BY tablename";
    assert!(shared.query(listing).iter().eq(before.keys()));

    Store::back_up(&shared.settings(), &backup_of(&shared)).await.unwrap();
    Store::restore(&last.settings(), &backup_of(&shared), false).await.unwrap();
    for (table, rows) in dump(&last.file()) {
        assert!(rows.len() == ROWS as usize && rows == before[&table], "{table} differs");
    }
    assert!(dump(&first.file()) == before);
}

#[tokio::test]
async fn no_table_keeps_a_row_of_a_removed_source() {
    let place = filled().await;
    place.execute("PRAGMA foreign_keys = ON; DELETE FROM sources");
    let of_sources = "SELECT tables.name FROM sqlite_schema AS tables, \
         pragma_table_info(tables.name) AS columns \
         WHERE tables.type = 'table' AND columns.name = 'source_id'";
    let tables = place.query(of_sources);
    assert!(tables.iter().any(|it| it == "uploads"));
    for table in tables {
        let left = format!("SELECT source_id FROM {table} WHERE source_id IS NOT NULL");
        assert!(place.query(&left).is_empty(), "{table} has rows left");
    }
}

async fn a_backup_replaces_a_store_only_when_told_to(place: Place) {
    let (store, settings, backup) = (place.open().await, place.settings(), backup_of(&place));
    add(&store, "before").await;
    Store::back_up(&settings, &backup).await.unwrap();
    let written = std::fs::read(&backup).unwrap();
    assert!(!String::from_utf8_lossy(&written).contains("hunter2"));
    add(&store, "after").await;

    let refusal = Store::back_up(&settings, &backup).await.unwrap_err().to_string();
    assert!(refusal.contains("exists already"), "{refusal}");
    let refusal = Store::restore(&settings, &backup, false).await.unwrap_err().to_string();
    assert!(refusal.contains("--replace") && names(&store).await.len() == 2, "{refusal}");
    assert_eq!(Store::restore(&settings, &backup, true).await.unwrap().locked_secrets, 0);
    assert_eq!(names(&store).await, ["before"]);
    assert_all_open(&store, 1).await;
    assert!(std::fs::read(&backup).unwrap() == written);

    let keyless = Store::restore(&Place::sqlite().settings(), &backup, false).await.unwrap();
    assert_eq!(keyless.locked_secrets, 1);
    let beside = std::fs::read_dir(place.folder.path()).unwrap().count();
    let partial = place.files().into_iter().find(|it| it.0.starts_with(".querent"));
    assert!(beside == 2 && partial.is_none());
}

#[tokio::test]
async fn a_file_that_is_no_whole_backup_changes_nothing() {
    let place = Place::sqlite();
    let (store, settings, backup) = (place.open().await, place.settings(), backup_of(&place));
    add(&store, "kept").await;
    Store::back_up(&settings, &backup).await.unwrap();
    let whole = std::fs::read(&backup).unwrap();
    let changed = |sql: &str| {
        std::fs::write(&backup, &whole).unwrap();
        Connection::open(&backup).unwrap().execute_batch(sql).unwrap();
        std::fs::read(&backup).unwrap()
    };
    let newer = format!("INSERT INTO store_migrations VALUES ({}, 0)", FORMAT_VERSION + 1);
    for (content, words) in [
        (whole[..whole.len() / 2].to_vec(), "damaged or cut short"),
        (b"name,total\n".repeat(100), "not a backup"),
        (Vec::new(), "not a backup"),
        (changed("DROP TABLE store_migrations"), "not a backup"),
        (changed(&newer), "Upgrade Querent"),
        (changed("DROP TABLE jobs"), "jobs"),
    ] {
        std::fs::write(&backup, content).unwrap();
        let refusal = Store::restore(&settings, &backup, true).await.unwrap_err().to_string();
        assert!(refusal.contains(words), "{refusal}");
        assert_all_open(&store, 1).await;
    }
}

#[tokio::test]
async fn a_backup_of_an_older_format_is_migrated_on_its_way_in() {
    let place = Place::sqlite();
    let backup = backup_of(&place);
    Connection::open(&backup).unwrap().execute_batch(include_str!("formats/1.sql")).unwrap();
    let (before, sources) = (std::fs::read(&backup).unwrap(), "SELECT name FROM sources");
    Store::restore(&place.settings(), &backup, false).await.unwrap();
    let names = place.query(sources);
    assert!(!names.is_empty() && names == texts(&Connection::open(&backup).unwrap(), sources));
    assert!(std::fs::read(&backup).unwrap() == before);
}

#[tokio::test]
async fn a_restore_removes_the_copy_that_a_killed_one_left() {
    let place = Place::sqlite();
    let (settings, backup) = (place.settings(), backup_of(&place));
    add(&place.open().await, "kept").await;
    Store::back_up(&settings, &backup).await.unwrap();
    let left = place.home().join(".querent-restoring-abc123");
    std::fs::write(&left, "half").unwrap();
    Store::restore(&settings, &backup, true).await.unwrap();
    assert!(!left.exists());
    assert_all_open(&place.open().await, 1).await;
}
