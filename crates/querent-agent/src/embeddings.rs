//! Which model `--embedding-model` names, and loading it when it is first needed.

use std::fmt;
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use querent_models::embedded::{self, EmbedderConfig};
use querent_models::hosted::{self, Api, HostedConfig};
use querent_models::library::{Installed, Library, LocalModel};
use querent_models::{Embedder, Purpose, TextKind};
use secrecy::SecretString;
use tokio::sync::OnceCell;
use tokio_util::sync::CancellationToken;

use crate::{Error, Events, ModelSettings, Settings};

#[derive(Clone, Default)]
pub struct EmbeddingSettings {
    pub choice: EmbeddingChoice,
    pub base_url: Option<String>,
    pub api_key: Option<SecretString>,
}

#[derive(Clone)]
pub struct EmbeddingChoice {
    name: String,
    place: Place,
}

#[derive(Clone)]
enum Place {
    Off,
    Local(LocalModel),
    Hosted(Api, String),
    Given(Arc<dyn Embedder>),
}

impl EmbeddingChoice {
    /// No vectors: words alone are searched.
    pub fn none() -> Self {
        Self { name: "none".to_owned(), place: Place::Off }
    }

    fn local() -> Self {
        Self { name: "local".to_owned(), place: Place::Local(LocalModel::default_embedder()) }
    }

    /// A model of the caller's own.
    pub fn given(embedder: Arc<dyn Embedder>) -> Self {
        Self { name: embedder.identity().to_owned(), place: Place::Given(embedder) }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether the texts leave this process.
    pub fn is_hosted(&self) -> bool {
        matches!(self.place, Place::Hosted(..))
    }

    /// The variable in which this kind of server's own tools look for a key.
    pub fn usual_key_variable(&self) -> Option<&'static str> {
        matches!(self.place, Place::Hosted(Api::OpenAi, _)).then_some("OPENAI_API_KEY")
    }
}

impl fmt::Debug for EmbeddingChoice {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("EmbeddingChoice").field(&self.name).finish()
    }
}

impl Default for EmbeddingChoice {
    fn default() -> Self {
        embedded::require().map_or_else(|_| Self::none(), |()| Self::local())
    }
}

impl FromStr for EmbeddingChoice {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        const CHOICES: &str = "use local, none, hf:OWNER/REPO, a path, openai:NAME or ollama:NAME";
        let place = match name.split_once(':') {
            None if name == "local" => return Ok(Self::local()),
            None if name == "none" => return Ok(Self::none()),
            None if name.trim().is_empty() => return Err(CHOICES.to_owned()),
            Some((api @ ("openai" | "ollama"), "")) => {
                return Err(format!("put the model's name after `{api}:`"));
            }
            Some(("openai", model)) => Place::Hosted(Api::OpenAi, model.to_owned()),
            Some(("ollama", model)) => Place::Hosted(Api::Ollama, model.to_owned()),
            Some((prefix, _))
                if prefix != "hf" && prefix.len() > 1 && !Path::new(name).exists() =>
            {
                return Err(CHOICES.to_owned());
            }
            _ => Place::Local(name.parse().map_err(|error| format!("{error}"))?),
        };
        Ok(Self { name: name.to_owned(), place })
    }
}

pub struct Embeddings {
    settings: EmbeddingSettings,
    /// For the limits that both models share.
    chat: ModelSettings,
    library: Library,
    loaded: OnceCell<Arc<dyn Embedder>>,
}

impl Embeddings {
    pub(crate) fn new(settings: &Settings) -> Self {
        let library = Library::new(settings.cache.join("models"), settings.model.hub.clone());
        Self {
            settings: settings.embedding.clone(),
            chat: settings.model.clone(),
            library: library.only_for(Purpose::Embedding),
            loaded: OnceCell::new(),
        }
    }

    /// What the embedder's own identity is or will be, with no loading and no network. None when off.
    pub fn identity(&self) -> Option<String> {
        if let Some(embedder) = self.loaded.get() {
            return Some(embedder.identity().to_owned());
        }
        match &self.settings.choice.place {
            Place::Off => None,
            Place::Local(model) => Some(model.identity()),
            // Settings that the client refuses are reported when vectors are asked for.
            Place::Hosted(api, model) => Some(match self.connect(*api, model) {
                Ok(embedder) => embedder.identity().to_owned(),
                Err(_) => self.settings.choice.name.clone(),
            }),
            Place::Given(embedder) => Some(embedder.identity().to_owned()),
        }
    }

    /// The embedder, unless it is off or would have to be downloaded.
    pub async fn ready(
        &self,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<Option<Arc<dyn Embedder>>, Error> {
        if self.needs_download() {
            return Ok(None);
        }
        self.obtain(events, cancel).await
    }

    /// The embedder, downloaded first if need be. None only when it is off.
    pub async fn obtain(
        &self,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<Option<Arc<dyn Embedder>>, Error> {
        if let Some(embedder) = self.loaded.get() {
            return Ok(Some(Arc::clone(embedder)));
        }
        let embedder = match &self.settings.choice.place {
            Place::Off => return Ok(None),
            Place::Given(embedder) => embedder,
            Place::Hosted(api, model) => return self.connect(*api, model).map(Some),
            Place::Local(model) => {
                let installed = self.library.obtain(model, events.reporter(), cancel).await?;
                let config = EmbedderConfig {
                    name: installed.name,
                    identity: model.identity(),
                    gguf: installed.path,
                    threads: self.chat.threads,
                };
                self.loaded.get_or_try_init(|| embedded::load_embedder(config, cancel)).await?
            }
        };
        Ok(Some(Arc::clone(embedder)))
    }

    pub fn needs_download(&self) -> bool {
        let is_on_hub = matches!(self.settings.choice.place, Place::Local(LocalModel::Hub { .. }));
        is_on_hub && !self.loaded.initialized() && self.find().is_none()
    }

    /// The chosen model's file, if it is here already.
    pub fn find(&self) -> Option<Installed> {
        self.library.find(self.local()?)
    }

    /// Downloads the chosen model, or verifies and repairs it. None if it does not run here.
    pub async fn pull(
        &self,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<Option<Installed>, Error> {
        let Some(model) = self.local() else { return Ok(None) };
        Ok(Some(self.library.pull(model, events.reporter(), cancel).await?))
    }

    /// Has a ready model embed a word, to see that it can, and returns the vector's size.
    pub async fn dimensions(
        &self,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<Option<usize>, Error> {
        let Some(embedder) = self.ready(events, cancel).await? else { return Ok(None) };
        let vectors = embedder.embed(&["OK".to_owned()], TextKind::Query, cancel).await?;
        Ok(vectors.first().map(Vec::len))
    }

    fn local(&self) -> Option<&LocalModel> {
        match &self.settings.choice.place {
            Place::Local(model) => Some(model),
            _ => None,
        }
    }

    /// Sends nothing.
    fn connect(&self, api: Api, model: &str) -> Result<Arc<dyn Embedder>, Error> {
        let embedder = hosted::connect_embedder(HostedConfig {
            api,
            model: model.to_owned(),
            name: self.settings.choice.name.clone(),
            base_url: self.settings.base_url.clone(),
            api_key: self.settings.api_key.clone(),
            timeout: self.chat.timeout,
            max_retries: self.chat.retries,
        })?;
        // Of two that connect at once, either will do.
        let _ = self.loaded.set(Arc::clone(&embedder));
        Ok(embedder)
    }
}
