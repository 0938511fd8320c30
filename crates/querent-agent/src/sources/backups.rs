//! Copying the whole store, which only the operator does.

use std::path::Path;

use querent_store::{Copied, Store};
use secrecy::SecretString;

use super::Sources;
use crate::Error;

impl Sources {
    pub async fn back_up(&self, path: &Path) -> Result<Copied, Error> {
        Ok(Store::back_up(&self.settings.store, path).await?)
    }

    pub async fn restore(&self, path: &Path, replaces: bool) -> Result<Copied, Error> {
        Ok(Store::restore(&self.settings.store, path, replaces).await?)
    }

    pub async fn move_store(&self, url: SecretString, replaces: bool) -> Result<Copied, Error> {
        Ok(Store::move_to(&self.settings.store, url, replaces).await?)
    }
}
