//! What holds for the file, whatever its format.

use std::fs;
use std::path::Path;

use querent_sources::export::{ExportError, FileFormat, Writer};
use querent_sql::Value;
use tokio_util::sync::CancellationToken;

use super::table;

fn started(path: &Path) -> Writer {
    let mut writer = Writer::create(path).unwrap();
    writer.write(&table(&["n"], vec![vec![Value::Integer(1)]])).unwrap();
    writer
}

#[test]
fn the_extension_names_the_format() {
    let format = |name: &str| FileFormat::of(Path::new(name)).ok();
    assert_eq!(format("a.b.CSV"), Some(FileFormat::Csv));
    assert_eq!(format("a.json"), Some(FileFormat::Json));
    assert_eq!(format("a.Xlsx"), Some(FileFormat::Xlsx));
    assert_eq!(format("a.parquet"), Some(FileFormat::Parquet));
    assert_eq!([format("a.xls"), format("csv"), format("")], [None; 3]);
}

#[test]
fn a_bad_path_fails_before_any_row() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("folder.csv")).unwrap();
    let locked = fs::File::create(folder.path().join("locked.csv")).unwrap();
    let mut permissions = locked.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    locked.set_permissions(permissions).unwrap();
    for (name, expected) in [
        ("out.txt", "End the name with .csv"),
        ("missing/out.csv", "missing. Create it"),
        ("folder.csv", "folder.csv is not an ordinary file"),
        ("locked.csv", "locked.csv: it is read-only"),
        ("locked.csv/out.csv", "out.csv: Not a directory."),
    ] {
        let error = Writer::create(&folder.path().join(name)).err().unwrap().to_string();
        assert!(error.contains(expected), "{error}");
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 2);
}

#[test]
fn an_unfinished_export_leaves_the_old_file_and_nothing_else() {
    let cancelled = CancellationToken::new();
    cancelled.cancel();
    for name in ["out.csv", "out.json", "out.xlsx", "out.parquet"] {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(name);
        fs::write(&path, "old").unwrap();

        drop(started(&path));
        assert!(matches!(started(&path).finish(&cancelled), Err(ExportError::Cancelled)));
        let mut failed = Writer::create(&path).unwrap();
        assert!(matches!(failed.write(&table(&[], vec![])), Err(ExportError::NoColumns)));
        let outcome = failed.finish(&CancellationToken::new());
        assert!(matches!(outcome, Err(ExportError::Incomplete(_))));

        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }
}

#[test]
fn an_export_sweeps_what_a_killed_one_left_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let live = started(&path("live.csv"));
    // The last is a backup under way.
    let names = [".querent-export-abc123", ".querent-export-own.csv", ".querent-abc123"];
    for name in names {
        fs::write(path(name), "").unwrap();
    }
    started(&path("out.csv")).finish(&CancellationToken::new()).unwrap();
    assert_eq!(names.map(|it| path(it).exists()), [false, true, true]);
    live.finish(&CancellationToken::new()).unwrap();
    assert_eq!(fs::read_to_string(path("live.csv")).unwrap(), "n\n1\n");
}

#[cfg(unix)]
#[test]
fn permissions_and_links_are_as_for_any_other_file() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let [plain, new, link] = ["plain", "new.csv", "link.csv"].map(|it| folder.path().join(it));
    let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    fs::write(&plain, "").unwrap();
    started(&new).finish(&CancellationToken::new()).unwrap();
    assert_eq!(mode(&new), mode(&plain));

    fs::set_permissions(&plain, fs::Permissions::from_mode(0o640)).unwrap();
    symlink("plain", &link).unwrap();
    assert_eq!(started(&link).finish(&CancellationToken::new()).unwrap().path, link);
    assert!(link.is_symlink());
    assert_eq!((fs::read_to_string(&plain).unwrap().as_str(), mode(&plain)), ("n\n1\n", 0o640));
}
