//! Downloads one file: resumed, retried and verified.

use std::io::SeekFrom;
use std::path::Path;

use reqwest::header::CONTENT_RANGE;
use reqwest::{Response, StatusCode, Url};
use tokio::fs::{File, OpenOptions};
use tokio::io::{AsyncSeekExt, AsyncWriteExt};

use super::client::{Client, Failure};
use super::digest::Hasher;
use super::{HubError, RemoteFile};
use crate::{Progress, Reporter};

const REPORT_EVERY_BYTES: u64 = 256 << 10;

/// Continues from whatever `path` holds, and returns the file's SHA-256.
pub(crate) async fn download(
    client: &Client,
    revision: &str,
    remote: &RemoteFile,
    path: &Path,
    report: &Reporter,
) -> Result<String, HubError> {
    let cache_error = HubError::cache(path);
    let [owner, name] = client.repo.parts();
    let url =
        client.url([owner, name, "resolve", revision].into_iter().chain(remote.path.split('/')));

    // Not in append mode: a write that outlives a cancelled run then only repeats the same bytes.
    let mut options = OpenOptions::new();
    options.read(true).write(true).create(true).truncate(false);
    let mut file = options.open(path).await.map_err(cache_error)?;
    let mut hasher = Hasher::new(&remote.checksum, remote.size);
    hasher.read_to_end(&mut file).await.map_err(cache_error)?;
    let mut transfer = Transfer { client, url, remote, path, report, file, hasher };

    // The fault may lie in bytes from an earlier run, so a mismatch earns one fresh start.
    for _ in 0..2 {
        transfer.complete().await?;
        if let Some(sha256) = transfer.hasher.verify(&remote.checksum) {
            transfer.file.sync_all().await.map_err(cache_error)?;
            return Ok(sha256);
        }
        transfer.start_over().await?;
    }
    drop(transfer);
    tokio::fs::remove_file(path).await.map_err(cache_error)?;
    Err(HubError::Mismatch { hub: client.hub(), file: remote.path.clone() })
}

struct Transfer<'a> {
    client: &'a Client,
    url: Url,
    remote: &'a RemoteFile,
    path: &'a Path,
    report: &'a Reporter,
    file: File,
    /// Has seen exactly what `file` holds.
    hasher: Hasher,
}

impl Transfer<'_> {
    async fn complete(&mut self) -> Result<(), HubError> {
        let mut furthest = self.hasher.length;
        let mut failures = 0;
        while self.hasher.length < self.remote.size {
            self.report_progress();
            let outcome = self.receive().await;
            self.file.flush().await.map_err(HubError::cache(self.path))?;
            if let Err(failure) = outcome {
                // A poor connection that still gains ground may break any number of times.
                failures = if self.hasher.length > furthest { 1 } else { failures + 1 };
                furthest = furthest.max(self.hasher.length);
                self.client.recover(failure, failures, &self.remote.path).await?;
            }
        }
        self.report_progress();
        Ok(())
    }

    async fn receive(&mut self) -> Result<(), Failure> {
        let mut response = self.client.get(self.url.clone(), self.hasher.length).await?;
        match first_byte(&response) {
            Some(first) if first == self.hasher.length => {}
            Some(0) => self.start_over().await?,
            _ => return Err(self.client.bad_answer("a range that was not asked for").into()),
        }
        let mut reported = self.hasher.length;
        while self.hasher.length < self.remote.size {
            let Some(chunk) = response.chunk().await? else {
                return Err(Failure::transient("the file ended early"));
            };
            self.file.write_all(&chunk).await.map_err(HubError::cache(self.path))?;
            self.hasher.update(&chunk);
            if self.hasher.length - reported >= REPORT_EVERY_BYTES {
                reported = self.hasher.length;
                self.report_progress();
            }
        }
        Ok(())
    }

    async fn start_over(&mut self) -> Result<(), HubError> {
        self.file.set_len(0).await.map_err(HubError::cache(self.path))?;
        self.file.seek(SeekFrom::Start(0)).await.map_err(HubError::cache(self.path))?;
        self.hasher = Hasher::new(&self.remote.checksum, self.remote.size);
        Ok(())
    }

    fn report_progress(&self) {
        (self.report)(Progress::Downloading {
            file: self.remote.name().to_owned(),
            done_bytes: self.hasher.length.min(self.remote.size),
            total_bytes: self.remote.size,
        });
    }
}

/// Where in the file the body starts. A server that ignores ranges sends all of it.
fn first_byte(response: &Response) -> Option<u64> {
    if response.status() != StatusCode::PARTIAL_CONTENT {
        return Some(0);
    }
    let range = response.headers().get(CONTENT_RANGE)?.to_str().ok()?;
    range.strip_prefix("bytes ")?.split_once('-')?.0.parse().ok()
}
