//! Where a database is, in the forms that the store keeps.

use std::path::{Component, Path, PathBuf};

use querent_sources::server::{with_absolute_paths, without_password};
use querent_sources::{demo, is_url, paths_in};

/// The location in a form that means the same from any folder.
pub(super) fn settled(location: &str) -> String {
    if is_url(location) || location == demo::NAME {
        return with_absolute_paths(location.trim());
    }
    let paths = paths_in(location).into_iter().map(|it| absolute(it).display().to_string());
    paths.collect::<Vec<_>>().join("\n")
}

/// A settled location without its password or parameters. It tells one source from another.
pub(super) fn shown(location: &str) -> String {
    without_password(location).replace('\n', ", ")
}

/// What to open for a shown location.
pub(super) fn openable(shown: &str) -> String {
    let mut location = String::new();
    for part in shown.split(", ") {
        if !location.is_empty() {
            location += if Path::new(part).is_absolute() { "\n" } else { ", " };
        }
        location += part;
    }
    location
}

/// A link stays as it is, since it may be pointed elsewhere later, unless a `..` goes through it.
fn absolute(path: PathBuf) -> PathBuf {
    let mut tidy = PathBuf::new();
    for component in std::path::absolute(&path).unwrap_or(path).components() {
        tidy.push(component);
        if component == Component::ParentDir {
            tidy = tidy.canonicalize().unwrap_or(tidy);
        }
    }
    tidy
}
