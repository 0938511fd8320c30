//! Runs a query into a file. The engine waits for the writer, so memory stays flat.

use std::path::Path;

use querent_sql::Value;
use querent_sql::guard::ReadOnlyQuery;
use tokio::task::spawn_blocking;
use tokio_util::sync::CancellationToken;

use super::{Writer, Written};
use crate::{Feed, Limits, Rows, Source, SourceError};

/// What a number, or the punctuation around a text, counts as.
const CELL_BYTES: usize = 8;

/// Returns the first rows too, as many as `limits` allow. `report` is told the rows written so
/// far, and about how many bytes they take as text.
pub async fn query(
    source: &dyn Source,
    query: &ReadOnlyQuery,
    limits: Limits,
    path: &Path,
    report: impl Fn(u64, u64) + Send + 'static,
    cancel: &CancellationToken,
) -> Result<(Rows, Written), SourceError> {
    let mut writer = Writer::create(path)?;
    let (feed, mut batches) = Feed::exporting(limits);
    let writing = spawn_blocking(move || {
        let (mut rows, mut bytes) = (0, 0);
        while let Some(batch) = batches.blocking_recv() {
            writer.write(&batch)?;
            rows += batch.rows.len() as u64;
            bytes += batch.rows.iter().flatten().map(text_bytes).sum::<u64>();
            report(rows, bytes);
        }
        Ok::<_, SourceError>(writer)
    });
    let first_rows = match source.stream(query, feed, cancel).await {
        Ok(feed) => Ok(feed.finish().await),
        Err(error) => Err(error),
    };
    // Awaited even after a failure, so that the partial file is gone before the process is.
    let writer = writing.await.map_err(SourceError::driver)??;
    let (first_rows, cancel) = (first_rows?, cancel.clone());
    let written = spawn_blocking(move || writer.finish(&cancel)).await;
    Ok((first_rows, written.map_err(SourceError::driver)??))
}

/// For a whole result that is already at hand.
pub async fn rows(
    result: Rows,
    path: &Path,
    cancel: &CancellationToken,
) -> Result<Written, SourceError> {
    let (mut writer, cancel) = (Writer::create(path)?, cancel.clone());
    let write = move || writer.write(&result).and_then(|()| writer.finish(&cancel));
    Ok(spawn_blocking(write).await.map_err(SourceError::driver)??)
}

fn text_bytes(value: &Value) -> u64 {
    (value.bytes() - size_of::<Value>() + CELL_BYTES) as u64
}
