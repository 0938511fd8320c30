use std::fs;
use std::path::{Path, PathBuf};

use querent_sources::SourceError;
use querent_sources::files::{self, DateOrder, Imported};
use tokio_util::sync::CancellationToken;

use super::Folder;

async fn imported(folder: &Folder, cancel: &CancellationToken) -> Result<Imported, SourceError> {
    files::import(&[folder.path("")], &folder.options, &folder.cache(), cancel).await
}

async fn database(folder: &Folder) -> PathBuf {
    imported(folder, &CancellationToken::new()).await.unwrap().database
}

fn neighbours(file: &Path) -> Vec<String> {
    let entries = fs::read_dir(file.parent().unwrap()).unwrap();
    let mut names: Vec<_> =
        entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[tokio::test]
async fn an_import_and_its_report_are_kept_until_something_changes() {
    let mut folder = Folder::new().with("t.csv", "day\n01/02/2024\n");
    let (first, second) = (folder.import().await.report, folder.import().await.report);
    assert!(first.is_new && !second.is_new && second.doubts.len() == 1);
    assert_eq!((first.lines, first.doubts), (second.lines, second.doubts));

    folder.write("t.csv", "day\n01/03/2024\n");
    assert_eq!(folder.import().await.rows().await, r#"[["2024-01-03"]]"#);
    folder.write("u.csv", "n\n1\n");
    assert_eq!(folder.import().await.schema().await, "t(day DATE) u(n INTEGER)");
    fs::remove_file(folder.path("u.csv")).unwrap();
    assert_eq!(folder.import().await.schema().await, "t(day DATE)");
    folder.options.date_order = Some(DateOrder::Dmy);
    assert_eq!(folder.import().await.rows().await, r#"[["2024-03-01"]]"#);
}

#[tokio::test]
async fn what_a_killed_run_leaves_is_replaced() {
    let folder = Folder::new().with("t.csv", "n\n1\n");
    let database = database(&folder).await;
    for damaged in ["data.sqlite", "report.json"] {
        fs::write(database.with_file_name(damaged), "{").unwrap();
        fs::write(database.with_file_name(".partial123"), "half").unwrap();
        assert_eq!(folder.import().await.rows().await, "[[1]]");
        assert_eq!(neighbours(&database), ["data.sqlite", "lock", "report.json"]);
    }
}

#[tokio::test]
async fn what_a_killed_run_leaves_goes_even_if_the_next_import_fails() {
    let folder = Folder::new().with("t.csv", "n\n1\n");
    let left = database(&folder).await.with_file_name(".partial123");
    fs::write(&left, "half").unwrap();
    folder.write("empty.csv", "");
    assert!(folder.try_import("empty.csv").await.is_err());
    assert!(!left.exists());
}

#[cfg(unix)]
#[tokio::test]
async fn a_run_that_waits_goes_on_when_the_import_is_removed() {
    let folder = Folder::new().with("t.csv", "n\n1\n");
    let database = database(&folder).await;
    let lock = fs::File::open(database.with_file_name("lock")).unwrap();
    lock.lock().unwrap();
    folder.write("t.csv", "n\n22\n");
    let removal = async {
        tokio::time::sleep(std::time::Duration::from_millis(200)).await;
        fs::rename(database.parent().unwrap(), folder.cache().join("removed")).unwrap();
    };
    let (import, ()) = tokio::join!(folder.import(), removal);
    assert_eq!(import.rows().await, "[[22]]");
}

#[tokio::test]
async fn runs_at_the_same_time_import_once() {
    let folder = Folder::new().with("t.csv", format!("n\n{}", "1\n".repeat(5000)));
    let imports = futures_util::future::join_all([(); 4].map(|()| folder.import())).await;
    assert_eq!(imports.iter().filter(|it| it.report.is_new).count(), 1);
    for import in imports {
        assert_eq!(import.query("SELECT SUM(n) FROM t").await, "[[5000]]");
    }
}

#[tokio::test]
async fn a_run_that_waits_for_another_can_be_cancelled() {
    let folder = Folder::new().with("t.csv", "n\n1\n");
    let lock = fs::File::open(database(&folder).await.with_file_name("lock")).unwrap();
    lock.lock().unwrap();
    folder.write("t.csv", "n\n22\n");
    let cancel = CancellationToken::new();
    let (outcome, ()) = tokio::join!(imported(&folder, &cancel), async { cancel.cancel() });
    assert!(matches!(outcome, Err(SourceError::Cancelled)));
    drop(lock);
    assert_eq!(folder.import().await.rows().await, "[[22]]");
}

#[cfg(unix)]
#[tokio::test]
async fn only_its_owner_can_read_an_import() {
    use std::os::unix::fs::PermissionsExt;

    let folder = Folder::new().with("t.csv", "n\n1\n");
    let database = database(&folder).await;
    for path in [database.parent().unwrap(), &database, &database.with_file_name("report.json")] {
        assert_eq!(fs::metadata(path).unwrap().permissions().mode() & 0o077, 0);
    }
}
