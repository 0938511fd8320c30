//! The model's state after a prompt's stable part, kept on disk for the next process.
//!
//! Nothing here is an error: without an entry the prompt is read again.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use llama_cpp_2::context::LlamaContext;
use llama_cpp_2::token::LlamaToken;
use sha2::{Digest, Sha256};

use super::EmbeddedConfig;

/// Changes whenever saved states stop being valid: a new llama.cpp, or other context settings.
const STATE_FORMAT: &str = "llama-cpp-2 0.1.161, f16, plain attention";
const EXTENSION: &str = "state";
/// A partial file this old was left by a process that died.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);

pub(super) struct PrefixCache {
    folder: PathBuf,
    capacity_bytes: u64,
    model_identity: String,
}

impl PrefixCache {
    pub fn new(config: &EmbeddedConfig) -> Self {
        let stamp = fs::metadata(&config.gguf).ok().map(|file| (file.len(), file.modified().ok()));
        Self {
            folder: config.prefix_folder.clone(),
            capacity_bytes: config.prefix_cache_bytes,
            model_identity: format!("{STATE_FORMAT} {:?} {stamp:?}", config.gguf.file_name()),
        }
    }

    fn path(&self, tokens: &[LlamaToken]) -> PathBuf {
        let mut hasher = Sha256::new_with_prefix(&self.model_identity);
        tokens.iter().for_each(|token| hasher.update(token.0.to_le_bytes()));
        self.folder.join(hex::encode(&hasher.finalize()[..16])).with_extension(EXTENSION)
    }

    pub fn holds(&self, tokens: &[LlamaToken]) -> bool {
        self.path(tokens).is_file()
    }

    /// Replaces the context's content, even when it fails.
    pub fn restore(&self, context: &mut LlamaContext, tokens: &[LlamaToken]) -> bool {
        let path = self.path(tokens);
        context.clear_kv_cache();
        let loaded = context.state_seq_load_file(&path, 0, tokens.len());
        let restored = loaded.is_ok_and(|(saved, _)| saved == tokens);
        if restored {
            let file = File::options().append(true).open(&path);
            let _ = file.and_then(|file| file.set_modified(SystemTime::now()));
        } else {
            context.clear_kv_cache();
            let _ = fs::remove_file(&path);
        }
        restored
    }

    pub fn save(&self, context: &LlamaContext, tokens: &[LlamaToken]) -> Option<()> {
        if self.capacity_bytes == 0 {
            return None;
        }
        fs::create_dir_all(&self.folder).ok()?;
        // Readable by its owner alone, since the prompt holds stored values.
        let partial = tempfile::NamedTempFile::new_in(&self.folder).ok()?;
        let written = context.state_seq_save_file(partial.path(), 0, tokens).ok()? as u64;
        let whole = partial.as_file().metadata().ok()?.len() == written;
        if !whole || written > self.capacity_bytes {
            return None;
        }
        evict(&self.folder, self.capacity_bytes - written);
        partial.persist(self.path(tokens)).ok().map(drop)
    }
}

/// Removes the entries that were used longest ago, until the rest fit.
fn evict(folder: &Path, room_bytes: u64) {
    let mut entries = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let Ok(metadata) = entry.metadata() else { continue };
        let used = metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH);
        if entry.path().extension().is_some_and(|it| it == EXTENSION) {
            entries.push((used, metadata.len(), entry.path()));
        } else if used.elapsed().is_ok_and(|age| age > ABANDONED_AFTER) {
            let _ = fs::remove_file(entry.path());
        }
    }
    entries.sort();
    let mut kept = 0;
    for (_, bytes, path) in entries.into_iter().rev() {
        kept += bytes;
        if kept > room_bytes {
            let _ = fs::remove_file(path);
        }
    }
}
