//! Opening the store.

use std::path::PathBuf;

use secrecy::{ExposeSecret, SecretString};

use crate::backend::{Access, Backend, Cell, Session, Transaction};
use crate::keyring::Keyring;
use crate::{FORMAT_VERSION, KeyPlace, StoreError, migrations};

const SQLITE_FILE: &str = "store.sqlite";

#[derive(Clone, Debug)]
pub struct StoreSettings {
    pub home: PathBuf,
    /// PostgreSQL, in place of the SQLite file in `home`.
    pub url: Option<SecretString>,
    /// Hexadecimal keys separated by commas, newest first, in place of the key file in `home`.
    pub keys: Option<SecretString>,
}

#[derive(Clone)]
pub struct Store {
    pub(crate) backend: Backend,
    pub(crate) keyring: Keyring,
}

impl Store {
    /// Creates the store if there is none, and migrates an older one.
    pub async fn open(settings: &StoreSettings) -> Result<Self, StoreError> {
        let keyring = Keyring::new(settings)?;
        let backend = match &settings.url {
            Some(url) => Backend::postgres(url.expose_secret())?,
            None => Backend::sqlite(settings.home.join(SQLITE_FILE))?,
        };
        migrations::migrate(&backend).await?;
        Ok(Self { backend, keyring })
    }

    /// Creates nothing when there is no URL and no SQLite file.
    pub async fn open_if_present(settings: &StoreSettings) -> Result<Option<Self>, StoreError> {
        let path = settings.home.join(SQLITE_FILE);
        let exists = || match path.try_exists() {
            Err(cause) if cause.kind() == std::io::ErrorKind::NotADirectory => Ok(false),
            found => found.map_err(|cause| StoreError::file(&path, cause)),
        };
        match settings.url.is_some() || exists()? {
            true => Self::open(settings).await.map(Some),
            false => Ok(None),
        }
    }

    /// Tells this store from others that are used on the same machine.
    pub fn fingerprint(&self) -> String {
        crate::text::digest(&[&self.backend.to_string()])
    }

    /// Holds no password.
    pub fn describe(&self) -> String {
        format!("{} (format {FORMAT_VERSION})", self.backend)
    }

    /// Succeeds if the store answers, and is of a format that this version can write.
    pub async fn ping(&self) -> Result<(), StoreError> {
        migrations::known_version(&self.backend, &self.read().await?).await.map(drop)
    }

    pub fn key_place(&self) -> KeyPlace {
        self.keyring.place()
    }

    pub(crate) async fn read(&self) -> Result<Session, StoreError> {
        self.backend.session().await
    }

    /// Refuses if a newer Querent has migrated the store since it was opened.
    pub(crate) async fn write(&self) -> Result<Transaction, StoreError> {
        let transaction = self.backend.begin(Access::Records).await?;
        migrations::known_version(&self.backend, &transaction).await?;
        Ok(transaction)
    }

    /// One statement in a transaction of its own. Returns whether it found a row.
    pub(crate) async fn change(
        &self,
        sql: &str,
        parameters: Vec<Cell>,
    ) -> Result<bool, StoreError> {
        let transaction = self.write().await?;
        let changed = transaction.execute(sql, parameters).await?;
        transaction.commit().await?;
        Ok(changed > 0)
    }
}

impl std::fmt::Debug for Store {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("Store").field(&self.describe()).finish()
    }
}
