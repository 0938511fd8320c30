//! Lists and downloads the files of a Hugging Face repository, from the hub or from a mirror.

mod client;
mod config;
mod digest;
mod download;
mod error;
mod listing;
mod repo;
mod size;

pub(crate) use client::Client;
pub use config::{HubConfig, Patience};
pub(crate) use digest::sha256_of;
pub(crate) use download::download;
pub use error::HubError;
pub(crate) use listing::{Listing, RemoteFile};
pub(crate) use repo::Repo;
pub use size::format_size;
