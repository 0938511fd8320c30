//! Models on the hub. A GGUF file is downloaded as it is; safetensors are converted.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use super::conversion::{Conversion, on_own_thread};
use super::gguf_files::{self, GgufModel};
use super::name::HubModel;
use super::shelf::{Entry, Record, RecordedFile, Shelf};
use super::workshop::Workshop;
use super::{Check, Installed, Library};
use crate::convert::{self, Architecture, CONFIG_FILE, ConvertError, INDEX_FILE, Quantization};
use crate::convert::{SENTENCE_FILES, TOKENIZER_FILES, WEIGHTS_FILE};
use crate::hub::{self, Client, HubError, Listing, RemoteFile, format_size};
use crate::{ModelError, Progress, Purpose, Reporter};

/// A configuration or an index is fetched before the size is announced, so it must be small.
const MAX_UNANNOUNCED_BYTES: u64 = 4 << 20;

pub(super) fn find(library: &Library, model: &HubModel) -> Option<Installed> {
    let shelf = Shelf::of_repository(&library.folder, &model.repo);
    Some(shelf.find(model.quantization.as_deref())?.installed())
}

pub(super) async fn install(
    library: &Library,
    model: &HubModel,
    check: Check,
    report: &Reporter,
) -> Result<Installed, ModelError> {
    let wanted = model.quantization.as_deref();
    let shelf = Shelf::of_repository(&library.folder, &model.repo);
    // Checked without the lock first, so that a read-only cache serves.
    if let Some(entry) = shelf.find(wanted)
        && entry.passes(check).await
    {
        return Ok(entry.installed());
    }
    if library.hub.offline {
        return Err(HubError::Offline { name: model.to_string() }.into());
    }
    let client = Client::new(&library.hub, library.patience, model.repo.clone())?;
    let listing = Listing::fetch(&client).await?;
    let plan = Plan::choose(model, &listing)?;

    let workshop = Workshop::open(&shelf, &model.to_string(), report).await?;
    if let Some(entry) = shelf.find(wanted)
        && let Some(entry) = workshop.keep_if_sound(entry, check, report).await?
    {
        return Ok(entry.installed());
    }
    let downloads = workshop.downloads(&listing.revision)?;
    let fetch = Fetch { model, client, listing, workshop, downloads, report };
    let outcome = match plan {
        Plan::Download(gguf) => fetch.gguf(gguf).await,
        Plan::Convert { has_gguf } => fetch.safetensors(has_gguf, library.purpose).await,
    };
    if !outcome.as_ref().is_err_and(may_pass_next_time) {
        fetch.workshop.discard_downloads();
    }
    Ok(outcome?.installed())
}

/// Downloads are kept for another try, unless the files themselves are of no use.
fn may_pass_next_time(error: &ModelError) -> bool {
    !matches!(
        error,
        ModelError::Convert(
            ConvertError::Damaged { .. }
                | ConvertError::LfsPointer { .. }
                | ConvertError::NotGguf { .. }
                | ConvertError::Unsupported { .. }
        )
    )
}

enum Plan {
    Download(GgufModel),
    Convert { has_gguf: bool },
}

impl Plan {
    fn choose(model: &HubModel, listing: &Listing) -> Result<Self, HubError> {
        let paths: Vec<&str> = listing.files.iter().map(|file| file.path.as_str()).collect();
        let convertible = paths.contains(&CONFIG_FILE)
            && (paths.contains(&WEIGHTS_FILE) || paths.contains(&INDEX_FILE));
        match gguf_files::choose(&model.source(), &paths, model.quantization.as_deref()) {
            Ok(Some(gguf)) => Ok(Self::Download(gguf)),
            Ok(None) if convertible => Ok(Self::Convert { has_gguf: false }),
            Ok(None) => Err(HubError::NoModel { name: model.source() }),
            Err(HubError::NoSuchQuantization { .. }) if convertible => {
                Ok(Self::Convert { has_gguf: true })
            }
            Err(error) => Err(error),
        }
    }
}

struct Fetch<'a> {
    model: &'a HubModel,
    client: Client,
    listing: Listing,
    workshop: Workshop,
    downloads: PathBuf,
    report: &'a Reporter,
}

impl Fetch<'_> {
    async fn gguf(&self, gguf: GgufModel) -> Result<Entry, ModelError> {
        let parts = self.required(&gguf.paths)?;
        self.announce(&parts, 0)?;
        let mut files = Vec::new();
        for part in parts {
            let sha256 = self.download(part).await?;
            let bytes = convert::check_gguf(&self.downloads.join(part.name()))?;
            files.push(RecordedFile { name: part.name().to_owned(), bytes, sha256 });
        }
        let record = Record {
            source: self.model.source(),
            version: self.listing.revision.clone(),
            quantization: gguf.quantization,
            preferred: gguf.preferred,
            files,
        };
        Ok(self.workshop.shelve(record, &self.downloads)?)
    }

    /// Small files come first, so that a model that cannot be converted fails before its weights.
    async fn safetensors(
        &self,
        has_gguf: bool,
        purpose: Option<Purpose>,
    ) -> Result<Entry, ModelError> {
        for file in self.present(&[&[CONFIG_FILE, INDEX_FILE][..], &SENTENCE_FILES].concat()) {
            self.download_unannounced(file).await?;
        }
        let architecture = Architecture::read(&self.downloads, purpose)?;
        let usual = Quantization::preferred(&architecture);
        let quantization = match &self.model.quantization {
            Some(wanted) => Quantization::named(wanted, &architecture)?,
            None => usual,
        };

        let tokenizer = self.present(&TOKENIZER_FILES);
        let weights = self.required(&convert::weight_files(&self.downloads)?)?;
        let working_bytes = convert::space_needed(&architecture, quantization);
        self.announce(&[&tokenizer[..], &weights[..]].concat(), working_bytes)?;
        for file in tokenizer {
            self.download(file).await?;
        }
        let folder = self.downloads.clone();
        on_own_thread(move || Ok(architecture.check_vocabulary(&folder)?)).await?;
        for file in weights {
            self.download(file).await?;
        }

        let conversion = Conversion {
            source: self.model.source(),
            version: self.listing.revision.clone(),
            quantization,
            preferred: quantization == usual && !has_gguf,
        };
        conversion.run(&self.downloads, &self.workshop, self.report).await
    }

    fn present(&self, paths: &[&str]) -> Vec<&RemoteFile> {
        paths.iter().filter_map(|path| self.listing.file(path)).collect()
    }

    fn required<'p>(
        &self,
        paths: impl IntoIterator<Item = &'p String>,
    ) -> Result<Vec<&RemoteFile>, HubError> {
        let lacks =
            |path: &String| HubError::Incomplete { name: self.model.source(), file: path.clone() };
        paths.into_iter().map(|path| self.listing.file(path).ok_or_else(|| lacks(path))).collect()
    }

    /// States the size of the download, once it is known to fit.
    fn announce(&self, files: &[&RemoteFile], working_bytes: u64) -> Result<(), HubError> {
        let (mut total, mut left) = (0_u64, 0_u64);
        for file in files {
            let held = fs::metadata(self.downloads.join(file.name())).map_or(0, |held| held.len());
            total = total.saturating_add(file.size);
            left = left.saturating_add(file.size.saturating_sub(held));
        }
        self.workshop.require_room(left.saturating_add(working_bytes))?;
        let (model, size) = (self.model, format_size(total));
        if left == total {
            (self.report)(Progress::Notice(format!("Downloading {model} ({size}).")));
        } else if left > 0 {
            let left = format_size(left);
            (self.report)(Progress::Notice(format!(
                "Resuming the download of {model} ({left} left of {size})."
            )));
        }
        Ok(())
    }

    /// Keeps the file's folder, since a model may have a second `config.json` in one.
    async fn download_unannounced(&self, file: &RemoteFile) -> Result<(), ModelError> {
        if file.size > MAX_UNANNOUNCED_BYTES {
            let detail = format!("its {} is far too large", file.path);
            return Err(ConvertError::Unsupported { detail }.into());
        }
        let path = self.downloads.join(&file.path);
        if let Some(folder) = path.parent() {
            fs::create_dir_all(folder).map_err(HubError::cache(folder))?;
        }
        let unreported: Reporter = Arc::new(|_| {});
        hub::download(&self.client, &self.listing.revision, file, &path, &unreported).await?;
        Ok(())
    }

    async fn download(&self, file: &RemoteFile) -> Result<String, HubError> {
        let path = self.downloads.join(file.name());
        hub::download(&self.client, &self.listing.revision, file, &path, self.report).await
    }
}
