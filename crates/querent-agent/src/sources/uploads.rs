//! Sources that are made of uploaded files. The store holds the bytes, and each replica a copy.

use std::path::{Path, PathBuf};
use std::time::Duration;

use querent_sources::files::ImportOptions;
use querent_store::{NewUpload, SourceChange, Store};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::fs::{self, File};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio_util::sync::CancellationToken;
use utoipa::ToSchema;

use super::editing::details;
use super::leftovers::{Leftovers, create_private, unwritable};
use super::opening::{Origin, Tried};
use super::{NewSource, Registration, SourceDescription, Sources, Staging, StoredOptions};
use crate::{Caller, Error, Events};

const CHUNK_BYTES: u64 = 1 << 20;
/// Within an upload's folder in the cache, which also holds its import.
const FILES: &str = "files";
const IMPORT_TIME: Duration = Duration::from_secs(600);
/// Real Parquet and workbooks unpack to ten times their size or so.
const HIGHEST_RATIO: u64 = 30;
const SMALL_BYTES: u64 = 64 << 20;

/// It is stored: add, never rename.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Upload {
    pub id: String,
    pub files: Vec<UploadedFile>,
}

/// Stored, and part of the public JSON: add, never rename.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct UploadedFile {
    pub name: String,
    pub bytes: u64,
}

/// Files that have arrived.
pub struct Delivery {
    pub files: Staging,
    /// The most that all their owner's uploads may take together.
    pub quota_bytes: u64,
}

impl Sources {
    /// Keeps nothing unless the files open and have tables.
    pub async fn upload(
        &self,
        caller: &Caller,
        new: NewSource,
        delivery: Delivery,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<SourceDescription, Error> {
        self.check_new(caller, &new).await?;
        let pending = self.begin_upload(&caller.name, None, delivery).await?;
        let (store, id) = (pending.store.clone(), &pending.upload.id);
        let outcome = async {
            let (location, options) = (format!("upload:{id}"), pending.terms(new.import));
            let tried = self.take_in(&pending, &location, &options, events, cancel).await?;
            let details = details(&location, &tried, new.description, &options);
            Ok((store.add_uploaded_source(&caller.name, &new.name, &details, id).await?, tried))
        }
        .await;
        let (record, tried) = pending.end(outcome).await?;
        self.recorded(Registration { store, record }, Some(&tried)).await
    }

    /// The source keeps its conversations, knowledge and shares, and the import options not given.
    pub async fn replace_upload(
        &self,
        caller: &Caller,
        name: &str,
        import: ImportOptions,
        delivery: Delivery,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<SourceDescription, Error> {
        let Registration { store, record: old } = self.uploaded(caller, name).await?;
        let pending = self.begin_upload(&old.owner, Some(&old.id), delivery).await?;
        let outcome = async {
            let options = pending.terms(import.or(StoredOptions::of(&old).import));
            let tried =
                self.take_in(&pending, &old.shown_location, &options, events, cancel).await?;
            let change = SourceChange { options: Some(json!(options)), ..SourceChange::default() };
            Ok((store.replace_upload(&old, &change, &pending.upload.id).await?, tried))
        }
        .await;
        let (record, tried) = pending.end(outcome).await?;
        self.leftovers(&store).purge(Origin::of(&old).cache_id(&old)).await;
        self.recorded(Registration { store, record }, Some(&tried)).await
    }

    /// The source, if the caller may replace its files.
    pub async fn uploaded(&self, caller: &Caller, name: &str) -> Result<Registration, Error> {
        let registration = self.changeable(caller, name).await?;
        match Origin::of(&registration.record) {
            Origin::Upload(_) => Ok(registration),
            _ => Err(Error::BadSource(format!(
                "{} was not uploaded, so it has no files to replace. Edit its location instead",
                registration.record.name
            ))),
        }
    }

    async fn begin_upload(
        &self,
        owner: &str,
        replaces: Option<&str>,
        delivery: Delivery,
    ) -> Result<Pending, Error> {
        let Delivery { files: staging, quota_bytes: most_bytes } = delivery;
        let upload = Upload { id: uuid::Uuid::now_v7().to_string(), files: staging.files()? };
        let store = self.store().await?.clone();
        let (leftovers, bytes) = (self.leftovers(&store), upload.bytes());
        let pending = Pending { store, leftovers, upload, staging, has_ended: false };
        let new = NewUpload { id: &pending.upload.id, owner, bytes, replaces, most_bytes };
        let room = pending.store.begin_upload(&new).await?;
        room.map_err(|used| Error::UploadQuota { bytes, used, limit: most_bytes })?;
        Ok(pending)
    }

    /// Only what opens is written to the store.
    async fn take_in(
        &self,
        pending: &Pending,
        location: &str,
        options: &StoredOptions,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<Tried, Error> {
        let Pending { store, upload, .. } = pending;
        let folder = pending.leftovers.folder(&upload.id);
        let (files, failed) = (folder.join(FILES), |error| unwritable(&folder, &error));
        create_private(&folder).map_err(failed)?;
        fs::rename(pending.staging.folder(), &files).await.map_err(failed)?;

        let trying = Box::pin(self.try_out(location, options, events, cancel));
        let tried = tokio::time::timeout(IMPORT_TIME, trying).await.map_err(|_| {
            let minutes = IMPORT_TIME.as_secs() / 60;
            Error::Unusable(format!("the files were not read in {minutes} minutes. Send less"))
        })??;
        for (number, UploadedFile { name, bytes }) in upload.files.iter().enumerate() {
            let mut file = File::open(files.join(name)).await.map_err(failed)?;
            for position in 0..bytes.div_ceil(CHUNK_BYTES) {
                let mut chunk = vec![0; CHUNK_BYTES.min(bytes - position * CHUNK_BYTES) as usize];
                file.read_exact(&mut chunk).await.map_err(failed)?;
                let writing = store.put_chunk(&upload.id, number, position as usize, chunk);
                cancel.run_until_cancelled(writing).await.ok_or(Error::Cancelled)??;
            }
        }
        Ok(tried)
    }
}

/// An upload that is not yet a source's. Dropping it removes what it has left.
struct Pending {
    store: Store,
    leftovers: Leftovers,
    upload: Upload,
    staging: Staging,
    has_ended: bool,
}

impl Pending {
    fn terms(&self, import: ImportOptions) -> StoredOptions {
        let origin = Origin::Upload(self.upload.clone());
        StoredOptions { import, origin, ..StoredOptions::default() }
    }

    /// After a failure it waits for the removal, so that the room is free for the next try.
    async fn end<T>(mut self, outcome: Result<T, Error>) -> Result<T, Error> {
        if outcome.is_err() {
            self.removal().await;
        }
        self.has_ended = true;
        outcome
    }

    /// Should it fail, a later sweep does the same.
    fn removal(&self) -> impl Future<Output = ()> + use<> {
        let (store, leftovers) = (self.store.clone(), self.leftovers.clone());
        let id = self.upload.id.clone();
        async move {
            let _ = store.abandon_upload(&id).await;
            leftovers.purge(&id).await;
        }
    }
}

impl Drop for Pending {
    fn drop(&mut self) {
        if let Some(runtime) =
            tokio::runtime::Handle::try_current().ok().filter(|_| !self.has_ended)
        {
            runtime.spawn(self.removal());
        }
    }
}

impl Upload {
    fn bytes(&self) -> u64 {
        self.files.iter().map(|it| it.bytes).sum()
    }

    pub fn most_unpacked_bytes(&self) -> u64 {
        SMALL_BYTES + self.bytes() * HIGHEST_RATIO
    }

    /// Fetches the files that this machine lacks, and returns the location of them all.
    pub async fn copy_to(&self, folder: &Path, store: &Store) -> Result<String, Error> {
        let (folder, mut location) = (folder.join(FILES), String::new());
        for (number, file) in self.files.iter().enumerate() {
            let path = folder.join(&file.name);
            if !fs::metadata(&path).await.is_ok_and(|it| it.len() == file.bytes) {
                self.fetch(number, &folder, path.clone(), store).await?;
            }
            location += &format!("{}\n", path.display());
        }
        Ok(location)
    }

    /// The file gets its name only when it is whole and on the disk.
    async fn fetch(
        &self,
        number: usize,
        folder: &Path,
        path: PathBuf,
        store: &Store,
    ) -> Result<(), Error> {
        let failed = |error| unwritable(folder, &error);
        let partial = create_private(folder).and_then(|()| tempfile::NamedTempFile::new_in(folder));
        let (file, partial) = partial.map_err(failed)?.into_parts();
        let mut file = File::from_std(file);
        for position in 0..self.files[number].bytes.div_ceil(CHUNK_BYTES) {
            let chunk = store.chunk(&self.id, number, position as usize).await?;
            file.write_all(&chunk).await.map_err(failed)?;
        }
        file.flush().await.map_err(failed)?;
        file.sync_all().await.map_err(failed)?;
        partial.persist(path).map_err(|failure| failed(failure.error))
    }
}
