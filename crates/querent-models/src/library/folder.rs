//! Models on the user's own disk. A GGUF file loads where it lies; safetensors are converted.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::conversion::Conversion;
use super::shelf::{Entry, Shelf};
use super::workshop::Workshop;
use super::{Check, Installed, Library, gguf_files};
use crate::convert::{self, Architecture, CONFIG_FILE, ConvertError, INDEX_FILE, Quantization};
use crate::convert::{SENTENCE_FILES, TOKENIZER_FILES, WEIGHTS_FILE, check_gguf};
use crate::hub::HubError;
use crate::{ModelError, Reporter};

enum Contents {
    Gguf(Installed),
    Safetensors { folder: PathBuf, fingerprint: String },
}

pub(super) fn find(library: &Library, path: &Path) -> Option<Installed> {
    match inspect(path).ok()? {
        Contents::Gguf(installed) => Some(installed),
        Contents::Safetensors { folder, fingerprint } => {
            let entry = Shelf::of_local_model(&library.folder, &folder).find(None)?;
            (entry.record.version == fingerprint).then(|| named_as_given(&entry, path))
        }
    }
}

pub(super) async fn install(
    library: &Library,
    path: &Path,
    check: Check,
    report: &Reporter,
) -> Result<Installed, ModelError> {
    let (folder, fingerprint) = match inspect(path)? {
        Contents::Gguf(installed) => return Ok(installed),
        Contents::Safetensors { folder, fingerprint } => (folder, fingerprint),
    };
    let architecture = Architecture::read(&folder, library.purpose)?;
    let source = folder.display().to_string();
    let shelf = Shelf::of_local_model(&library.folder, &folder);
    let workshop = Workshop::open(&shelf, &source, report).await?;
    for entry in shelf.entries() {
        if entry.record.version != fingerprint {
            workshop.remove(&entry.folder)?;
        } else if let Some(entry) = workshop.keep_if_sound(entry, check, report).await? {
            return Ok(named_as_given(&entry, path));
        }
    }
    let quantization = Quantization::preferred(&architecture);
    workshop.require_room(convert::space_needed(&architecture, quantization))?;
    let conversion = Conversion { source, version: fingerprint, quantization, preferred: true };
    Ok(named_as_given(&conversion.run(&folder, &workshop, report).await?, path))
}

pub(super) fn identity(path: &Path) -> String {
    let (place, version) = match inspect(path) {
        Ok(Contents::Gguf(Installed { path, .. })) => {
            let version = stamp(&path).map(|stamp| hex::encode(Sha256::digest(stamp)));
            (fs::canonicalize(&path).unwrap_or(path), version.unwrap_or_default())
        }
        Ok(Contents::Safetensors { folder, fingerprint }) => (folder, fingerprint),
        Err(_) => return path.display().to_string(),
    };
    format!("{}@{version:.12}", place.display())
}

fn named_as_given(entry: &Entry, path: &Path) -> Installed {
    Installed { name: path.display().to_string(), ..entry.installed() }
}

fn inspect(path: &Path) -> Result<Contents, ModelError> {
    let name = path.display().to_string();
    let metadata = fs::metadata(path).map_err(|cause| match cause.kind() {
        ErrorKind::NotFound => ConvertError::NotFound { path: path.to_owned() },
        _ => ConvertError::read(path)(cause),
    })?;
    if !metadata.is_dir() {
        let bytes = check_gguf(path)?;
        return Ok(Contents::Gguf(Installed { name, path: path.to_owned(), bytes }));
    }

    let children = fs::read_dir(path).map_err(ConvertError::read(path))?;
    let names: Vec<String> =
        children.filter_map(|child| child.ok()?.file_name().into_string().ok()).collect();
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    if let Some(model) = gguf_files::choose(&name, &names, None)? {
        let sizes = model.paths.iter().map(|part| check_gguf(&path.join(part)));
        let bytes = sizes.sum::<Result<u64, _>>()?;
        return Ok(Contents::Gguf(Installed { name, path: path.join(&model.paths[0]), bytes }));
    }
    if !names.contains(&CONFIG_FILE)
        || !(names.contains(&WEIGHTS_FILE) || names.contains(&INDEX_FILE))
    {
        return Err(HubError::NoModel { name }.into());
    }
    let folder = fs::canonicalize(path).map_err(ConvertError::read(path))?;
    let fingerprint = fingerprint(&folder)?;
    Ok(Contents::Safetensors { folder, fingerprint })
}

/// Changes with the size or the time of any file that the conversion reads.
fn fingerprint(folder: &Path) -> Result<String, ConvertError> {
    let weights = convert::weight_files(folder)?;
    let names = [CONFIG_FILE, INDEX_FILE].into_iter().chain(TOKENIZER_FILES).chain(SENTENCE_FILES);
    let mut hasher = Sha256::new();
    for name in names.chain(weights.iter().map(String::as_str)) {
        if let Some(stamp) = stamp(&folder.join(name)) {
            hasher.update(format!("{name} {stamp}\n"));
        }
    }
    Ok(hex::encode(hasher.finalize()))
}

/// The file's size and time.
fn stamp(file: &Path) -> Option<String> {
    let metadata = fs::metadata(file).ok()?;
    let modified = metadata.modified().ok();
    let age = modified.and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
    Some(format!("{} {}", metadata.len(), age.unwrap_or_default().as_nanos()))
}
