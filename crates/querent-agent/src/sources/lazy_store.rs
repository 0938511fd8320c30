//! The store, opened when it is first needed.

use std::sync::Arc;

use querent_store::{Store, StoreSettings};
use tokio::sync::OnceCell;

use crate::Error;

#[derive(Clone)]
pub(crate) struct LazyStore {
    settings: StoreSettings,
    store: Arc<OnceCell<Store>>,
}

impl LazyStore {
    pub fn new(settings: StoreSettings) -> Self {
        Self { settings, store: Arc::default() }
    }

    pub async fn created(&self) -> Result<&Store, Error> {
        Ok(self.store.get_or_try_init(|| Store::open(&self.settings)).await?)
    }

    /// Only what writes creates a store, so that a read-only home can still ask questions.
    pub async fn existing(&self) -> Result<Option<&Store>, Error> {
        if !self.store.initialized()
            && let Some(store) = Store::open_if_present(&self.settings).await?
        {
            let _ = self.store.set(store);
        }
        Ok(self.store.get())
    }
}
