//! The keys that this process holds, from the environment or from the key file.
//!
//! A key is never taken out of the file. Backups need it, and so may another store that is used
//! from the same home.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, fs};

use secrecy::{ExposeSecret, SecretString};

use crate::key::Key;
use crate::{StoreError, StoreSettings, home};

const KEY_FILE: &str = "store.key";

/// Newest first.
pub(crate) type Keys = Vec<Arc<Key>>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum KeyPlace {
    Environment,
    File(PathBuf),
}

impl fmt::Display for KeyPlace {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Environment => formatter.write_str("QUERENT_STORE_KEY"),
            Self::File(path) => path.display().fmt(formatter),
        }
    }
}

#[derive(Clone)]
pub(crate) enum Keyring {
    Given(Keys),
    /// Read at each use, because another process may rotate the key.
    File(PathBuf),
}

impl Keyring {
    pub fn new(settings: &StoreSettings) -> Result<Self, StoreError> {
        match settings.keys.as_ref().filter(|it| !it.expose_secret().trim().is_empty()) {
            Some(text) => parse(text, KeyPlace::Environment).map(Self::Given),
            None => Ok(Self::File(settings.home.join(KEY_FILE))),
        }
    }

    pub fn place(&self) -> KeyPlace {
        match self {
            Self::Given(_) => KeyPlace::Environment,
            Self::File(path) => KeyPlace::File(path.clone()),
        }
    }

    pub async fn keys(&self) -> Result<Keys, StoreError> {
        self.keys_after(read).await
    }

    /// Makes the key file if there is none.
    pub async fn newest(&self) -> Result<Arc<Key>, StoreError> {
        let keys = self.keys_after(|path| match read(path)? {
            keys if keys.is_empty() => add_key_if(path, Vec::is_empty),
            keys => Ok(keys),
        });
        self.first(keys.await?)
    }

    /// The key to rotate to: a new one that is safe in the file, or the first that was given.
    pub async fn next(&self) -> Result<Arc<Key>, StoreError> {
        self.first(self.keys_after(|path| add_key_if(path, |_| true)).await?)
    }

    fn first(&self, keys: Keys) -> Result<Arc<Key>, StoreError> {
        keys.into_iter().next().ok_or_else(|| StoreError::MalformedKey(self.place()))
    }

    async fn keys_after(
        &self,
        work_on_file: fn(&Path) -> Result<Keys, StoreError>,
    ) -> Result<Keys, StoreError> {
        match self {
            Self::Given(keys) => Ok(keys.clone()),
            Self::File(path) => {
                let file = path.clone();
                let outcome = tokio::task::spawn_blocking(move || work_on_file(&file)).await;
                outcome.map_err(|cause| StoreError::file(path, cause))?
            }
        }
    }
}

fn parse(text: &SecretString, place: KeyPlace) -> Result<Keys, StoreError> {
    let words = text.expose_secret().split([',', '\n']).map(str::trim).filter(|it| !it.is_empty());
    let keys: Option<Keys> = words.map(|it| Key::from_hex(it).map(Arc::new)).collect();
    keys.filter(|it| !it.is_empty()).ok_or(StoreError::MalformedKey(place))
}

fn read(path: &Path) -> Result<Keys, StoreError> {
    match fs::read(path) {
        Ok(bytes) => {
            parse(&String::from_utf8_lossy(&bytes).as_ref().into(), KeyPlace::File(path.into()))
        }
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Keys::new()),
        Err(error) => Err(StoreError::file(path, error)),
    }
}

fn add_key_if(path: &Path, is_wanted: fn(&Keys) -> bool) -> Result<Keys, StoreError> {
    let failed = |cause| StoreError::file(path, cause);
    // The store's own lock is not enough: two stores can share this file.
    let _lock = home::lock(&path.with_extension("key.lock")).map_err(failed)?;
    let mut keys = read(path)?;
    if is_wanted(&keys) {
        keys.insert(0, Arc::new(Key::generate()?));
        let lines: String = keys.iter().map(|it| it.to_hex() + "\n").collect();
        home::replace(path, lines.as_bytes()).map_err(failed)?;
    }
    Ok(keys)
}
