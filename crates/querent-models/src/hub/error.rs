//! What can go wrong between the hub and the cache.

use std::io;
use std::path::{Path, PathBuf};

use super::format_size;

#[derive(Debug, thiserror::Error)]
pub enum HubError {
    #[error(
        "{name:?} does not name a model on the hub; write hf:OWNER/REPO, or hf:OWNER/REPO:Q8_0 \
         to choose a quantization"
    )]
    BadName { name: String },
    #[error("HF_ENDPOINT is not an http or https address; correct it or unset it")]
    BadEndpoint,
    #[error("HF_TOKEN holds characters that no token has; correct it or unset it")]
    BadToken,
    #[error(
        "{name} is not in the cache, and HF_HUB_OFFLINE forbids downloads; unset it and run \
         `querent model pull {name}`"
    )]
    Offline { name: String },
    #[error(
        "{hub} does not give out {repo} (HTTP {status}); check the name, and for a private or \
         gated model set HF_TOKEN to a valid token that may read it"
    )]
    Refused { hub: String, repo: String, status: u16 },
    #[error(
        "cannot fetch {what} from {hub}: {detail}; check the connection and HF_ENDPOINT, then \
         try again (a download resumes where it stopped)"
    )]
    Unreachable { hub: String, what: String, detail: String },
    #[error(
        "{hub} gave an unusable answer for {what}: {detail}; check that HF_ENDPOINT names a \
         Hugging Face hub or a mirror of one"
    )]
    BadAnswer { hub: String, what: String, detail: String },
    #[error(
        "{file} from {hub} does not match its published checksum and was deleted; try again, or \
         set HF_ENDPOINT to another mirror"
    )]
    Mismatch { hub: String, file: String },
    #[error(
        "{name} holds neither a GGUF file nor safetensors weights with a config.json; choose a \
         model that has one of them"
    )]
    NoModel { name: String },
    #[error("{name} has no {wanted} file; choose one of {}", available.join(", "))]
    NoSuchQuantization { name: String, wanted: String, available: Vec<String> },
    #[error("{name} lacks {file}, which the model needs; choose a complete copy of the model")]
    Incomplete { name: String, file: String },
    #[error(
        "the model needs {} in {}, and only {} is free; make room, or choose another folder \
         with --cache",
        format_size(*needed_bytes), folder.display(), format_size(*free_bytes)
    )]
    NoRoom { folder: PathBuf, needed_bytes: u64, free_bytes: u64 },
    #[error(
        "cannot use the model cache at {}: {cause}; check its free space and permissions, or \
         choose another folder with --cache",
        path.display()
    )]
    Cache { path: PathBuf, cause: io::Error },
    #[error("cannot start a download: {detail}; check the system's root certificates")]
    NoClient { detail: String },
}

impl HubError {
    /// For `map_err`.
    pub(crate) fn cache(path: &Path) -> impl Fn(io::Error) -> Self + Copy {
        move |cause| Self::Cache { path: path.to_owned(), cause }
    }
}
