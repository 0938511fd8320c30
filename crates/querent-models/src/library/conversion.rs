//! Runs a conversion off the async threads, and shelves the result.

use std::path::Path;
use std::sync::Arc;
use std::thread;

use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use super::shelf::{Entry, Record, RecordedFile};
use super::workshop::Workshop;
use crate::convert::{self, ConvertError, Quantization};
use crate::hub::{HubError, sha256_of};
use crate::{ModelError, Progress, Reporter};

const MODEL_FILE: &str = "model.gguf";

/// All that a [`Record`] needs besides the files.
pub(super) struct Conversion {
    pub source: String,
    pub version: String,
    pub quantization: Quantization,
    pub preferred: bool,
}

impl Conversion {
    pub async fn run(
        self,
        folder: &Path,
        workshop: &Workshop,
        report: &Reporter,
    ) -> Result<Entry, ModelError> {
        let Self { source, version, quantization, preferred } = self;
        report(Progress::Notice(format!(
            "Converting {source} to {}. This happens once.",
            quantization.name
        )));
        let scratch = workshop.scratch()?;
        let output = scratch.path().join(MODEL_FILE);

        let abandoned = CancellationToken::new();
        let _abandon_on_drop = abandoned.clone().drop_guard();
        on_own_thread({
            let (folder, output, report) = (folder.to_owned(), output.clone(), Arc::clone(report));
            move || convert::convert(&folder, quantization, &output, &report, &abandoned)
        })
        .await?;

        let file = RecordedFile {
            name: MODEL_FILE.to_owned(),
            bytes: convert::check_gguf(&output)?,
            sha256: sha256_of(&output).await.map_err(HubError::cache(&output))?,
        };
        let quantization = quantization.name.to_owned();
        let record = Record { source, version, quantization, preferred, files: vec![file] };
        Ok(workshop.shelve(record, scratch.path())?)
    }
}

/// Not Tokio's blocking pool: the runtime waits for that as it shuts down, and Ctrl-C must not.
pub(super) async fn on_own_thread(
    work: impl FnOnce() -> Result<(), ModelError> + Send + 'static,
) -> Result<(), ModelError> {
    let (sender, receiver) = oneshot::channel();
    thread::Builder::new()
        .name("convert".to_owned())
        .spawn(move || drop(sender.send(work())))
        .map_err(|error| ConvertError::Interrupted { detail: error.to_string() })?;
    let ended = ConvertError::Interrupted { detail: "its thread ended early".to_owned() };
    receiver.await.map_err(|_| ended)?
}
