//! The `demo` database: a music store, generated from a seed, with sales from 2024 to 2026.

mod music;
mod names;
mod sales;

use std::path::{Path, PathBuf};

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use rusqlite::Connection;

use crate::SourceError;

pub const NAME: &str = "demo";
/// Rename the file when the generator changes, so that cached copies are left behind.
const FILE: &str = "demo/music-store-1.sqlite";
const SEED: u64 = 1877;

/// The path of the database, which is generated the first time.
pub async fn ensure(cache: &Path) -> Result<PathBuf, SourceError> {
    let path = cache.join(FILE);
    if !path.is_file() {
        let failed = |cause: String| SourceError::Cache { folder: cache.to_owned(), cause };
        let target = path.clone();
        let work = tokio::task::spawn_blocking(move || write(&target).map_err(|it| it.to_string()));
        work.await.map_err(|error| failed(error.to_string()))?.map_err(failed)?;
    }
    Ok(path)
}

fn write(path: &Path) -> Result<(), Box<dyn std::error::Error>> {
    let folder = path.parent().unwrap_or(path);
    std::fs::create_dir_all(folder)?;
    let partial = tempfile::NamedTempFile::new_in(folder)?;
    let database = Connection::open(partial.path())?;
    database.execute_batch("PRAGMA journal_mode = OFF; PRAGMA foreign_keys = OFF; BEGIN")?;
    database.execute_batch(include_str!("schema.sql"))?;
    let mut dice = Dice(ChaCha8Rng::seed_from_u64(SEED));
    let prices = music::fill(&database, &mut dice)?;
    sales::fill(&database, &mut dice, &prices)?;
    database.execute_batch("COMMIT")?;
    database.close().map_err(|(_, error)| error)?;
    partial.persist(path)?;
    Ok(())
}

/// Draws from ChaCha's raw output, which unlike `rand`'s distributions never changes.
struct Dice(ChaCha8Rng);

impl Dice {
    fn below(&mut self, limit: usize) -> usize {
        self.0.next_u32() as usize % limit
    }

    fn between(&mut self, low: i64, high: i64) -> i64 {
        low + self.below((high - low + 1) as usize) as i64
    }

    fn percent(&mut self, chance: usize) -> bool {
        self.below(100) < chance
    }

    /// Low numbers come up more often, as a few hits sell more than all the rest.
    fn skewed(&mut self, limit: usize) -> usize {
        let ceiling = self.below(limit) + 1;
        self.below(ceiling)
    }

    /// One item of a list that commas separate.
    fn pick(&mut self, list: &'static str) -> &'static str {
        let items: Vec<&str> = list.split(", ").collect();
        items[self.below(items.len())]
    }
}

fn insert(
    database: &Connection,
    table: &str,
    row: &[&dyn rusqlite::ToSql],
) -> rusqlite::Result<i64> {
    let sql = format!("INSERT INTO {table} VALUES (NULL{})", ", ?".repeat(row.len()));
    database.prepare_cached(&sql)?.insert(row)
}

fn dollars(cents: i64) -> f64 {
    cents as f64 / 100.0
}
