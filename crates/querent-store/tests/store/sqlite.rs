use std::fs;

use querent_store::{FORMAT_VERSION, Store};
use rusqlite::config::DbConfig;

use crate::{Place, add, names};

#[tokio::test]
async fn looking_for_a_store_creates_nothing() {
    let place = Place::sqlite();
    assert!(Store::open_if_present(&place.settings()).await.unwrap().is_none());
    assert!(!place.home().exists());

    add(&place.open().await, "shop").await;
    let store = Store::open_if_present(&place.settings()).await.unwrap().unwrap();
    assert_eq!(names(&store).await, ["shop"]);
    assert_eq!(store.describe(), format!("{} (format {FORMAT_VERSION})", place.file().display()));
}

#[cfg(unix)]
#[tokio::test]
async fn the_home_is_private() {
    use std::os::unix::fs::PermissionsExt;
    let place = Place::sqlite();
    let store = place.open().await;
    add(&store, "shop").await;
    store.rotate_key().await.unwrap();
    let mode = |name: &str| fs::metadata(place.home().join(name)).unwrap().permissions().mode();
    assert_eq!(mode(".") & 0o777, 0o700);
    let files: Vec<_> = place.files().into_iter().map(|it| it.0).collect();
    assert_eq!(
        files,
        ["store.key", "store.key.lock", "store.sqlite", "store.sqlite-shm", "store.sqlite-wal"]
    );
    files.iter().for_each(|name| assert_eq!(mode(name) & 0o777, 0o600, "{name}"));
}

#[tokio::test]
async fn a_rotation_leaves_no_old_ciphertext_in_the_file() {
    let place = Place::sqlite();
    add(&place.open().await, "shop").await;
    let old = place.query("SELECT sealed FROM secrets").concat();
    place.open().await.rotate_key().await.unwrap();
    for (name, bytes) in place.files() {
        assert!(!String::from_utf8_lossy(&bytes).contains(&old), "{name}");
    }
}

#[tokio::test]
async fn a_newer_store_keeps_its_log() {
    for has_crashed in [false, true] {
        let place = Place::sqlite();
        drop(place.open().await);
        let newer = place.connection();
        newer.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, has_crashed).unwrap();
        newer.execute_batch("INSERT INTO store_migrations VALUES (999, 0)").unwrap();
        drop(newer);
        // Every reader rebuilds the index of the log, which holds no data.
        let files = || place.files().into_iter().filter(|it| it.0 != "store.sqlite-shm");
        let before: Vec<_> = files().collect();
        assert_eq!(before.len(), if has_crashed { 2 } else { 1 });
        assert!(place.refusal().await.contains("has format 999"));
        assert!(files().eq(before));
    }
}

#[tokio::test]
async fn a_damaged_file_is_refused_untouched() {
    let place = Place::sqlite();
    add(&place.open().await, "shop").await;
    let whole = fs::read(place.file()).unwrap();
    let mut overwritten = whole.clone();
    overwritten[whole.len() - 4096..].fill(0xff);
    for (bytes, expected) in [
        (&whole[..whole.len() / 2], "is corrupt. Restore it"),
        (&overwritten, "is corrupt. Restore it"),
        ("my notes\n".repeat(100).as_bytes(), "is not a Querent store"),
    ] {
        fs::write(place.file(), bytes).unwrap();
        let before = place.files();
        let refusal = place.refusal().await;
        assert!(refusal.contains(expected), "{refusal}");
        assert!(place.files() == before, "{expected}");
    }
}

#[tokio::test]
async fn a_home_that_is_a_file_is_explained() {
    let place = Place::sqlite();
    fs::write(place.home(), "").unwrap();
    let refusal = place.refusal().await;
    assert!(refusal.contains("Not a directory") && refusal.contains("--home"), "{refusal}");
}
