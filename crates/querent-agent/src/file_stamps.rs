//! Tells when the files of an open database are no longer those that it was opened from.

use std::fs::{self, Metadata};
use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

/// Looking takes at most one part in so many of the time, however many files a folder has.
const REST_FACTOR: u32 = 20;
/// A look that is quicker than this needs no rest.
const QUICK: Duration = Duration::from_millis(2);
/// These come and go beside a database that is in use.
const SIDE_FILES: [&str; 4] = ["-wal", "-shm", "-journal", ".tmp"];

pub(crate) struct FileStamps {
    paths: Vec<PathBuf>,
    files: Vec<Stamp>,
    next_look: Instant,
}

#[derive(PartialEq)]
struct Stamp {
    path: PathBuf,
    /// Differs when another file has taken its place.
    identity: Option<(u64, Option<SystemTime>)>,
    content: Option<(u64, Option<SystemTime>)>,
}

impl FileStamps {
    /// Take them before opening, so that a change meanwhile is not missed.
    pub fn of(paths: Vec<PathBuf>) -> Self {
        Self { files: stamps(&paths), paths, next_look: Instant::now() }
    }

    /// `follows_writes` says that the engine itself sees what is written to its files.
    pub fn are_outdated(&mut self, follows_writes: bool) -> bool {
        let started = Instant::now();
        if started < self.next_look {
            return false;
        }
        let now = stamps(&self.paths);
        let is_same = |(old, new): (&Stamp, &Stamp)| match follows_writes {
            true => (&old.path, old.identity) == (&new.path, new.identity),
            false => old == new,
        };
        let are_same = now.len() == self.files.len() && self.files.iter().zip(&now).all(is_same);
        if are_same && now.len() > self.paths.len() && started.elapsed() > QUICK {
            self.next_look = started + started.elapsed() * REST_FACTOR;
        }
        !are_same
    }
}

fn stamps(paths: &[PathBuf]) -> Vec<Stamp> {
    let mut files = Vec::new();
    for path in paths {
        match fs::read_dir(path) {
            Ok(entries) => files.extend(entries.flatten().filter_map(|entry| {
                let name = entry.file_name().to_string_lossy().into_owned();
                let is_aside =
                    name.starts_with('.') || SIDE_FILES.iter().any(|it| name.ends_with(it));
                (!is_aside).then(|| entry.path())
            })),
            Err(_) => files.push(path.clone()),
        }
    }
    files.sort();
    let stamp = |path: PathBuf| {
        let file = fs::metadata(&path).ok();
        let identity = file.as_ref().map(|it| (inode(it), it.created().ok()));
        Stamp { path, identity, content: file.map(|it| (it.len(), it.modified().ok())) }
    };
    files.into_iter().map(stamp).collect()
}

#[cfg(unix)]
fn inode(file: &Metadata) -> u64 {
    std::os::unix::fs::MetadataExt::ino(file)
}

#[cfg(not(unix))]
fn inode(_: &Metadata) -> u64 {
    0
}
