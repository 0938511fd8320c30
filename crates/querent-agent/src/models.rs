//! Which model `--model` names, and loading it when it is first needed.

use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use querent_models::embedded::{self, EmbeddedConfig};
use querent_models::hosted::{self, Api, HostedConfig};
use querent_models::library::{Installed, Library, LocalModel};
use querent_models::{Message, Model, Prompt, Purpose, Request};
use tokio::sync::OnceCell;
use tokio_util::sync::CancellationToken;

use crate::readiness::Loading;
use crate::{Error, Events, ModelSettings};

#[derive(Clone, Debug)]
pub struct ModelChoice {
    name: String,
    place: Place,
}

#[derive(Clone, Debug)]
enum Place {
    Local(LocalModel),
    Hosted(Api, String),
}

impl ModelChoice {
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn is_hosted(&self) -> bool {
        matches!(self.place, Place::Hosted(..))
    }

    /// The variable in which this kind of server's own tools look for a key.
    pub fn usual_key_variable(&self) -> Option<&'static str> {
        match self.place {
            Place::Hosted(Api::OpenAi, _) => Some("OPENAI_API_KEY"),
            Place::Hosted(Api::Anthropic, _) => Some("ANTHROPIC_API_KEY"),
            _ => None,
        }
    }
}

impl Default for ModelChoice {
    fn default() -> Self {
        Self { name: "local".to_owned(), place: Place::Local(LocalModel::Default) }
    }
}

impl FromStr for ModelChoice {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let place = match name.split_once(':') {
            Some((api @ ("openai" | "anthropic" | "ollama"), "")) => {
                return Err(format!("put the model's name after `{api}:`"));
            }
            Some(("openai", model)) => Place::Hosted(Api::OpenAi, model.to_owned()),
            Some(("anthropic", model)) => Place::Hosted(Api::Anthropic, model.to_owned()),
            Some(("ollama", model)) => Place::Hosted(Api::Ollama, model.to_owned()),
            Some((prefix, _))
                if prefix != "hf" && prefix.len() > 1 && !Path::new(name).exists() =>
            {
                return Err(
                    "use local, hf:OWNER/REPO, a path, openai:NAME, anthropic:NAME or ollama:NAME"
                        .to_owned(),
                );
            }
            _ => Place::Local(name.parse().map_err(|error| format!("{error}"))?),
        };
        Ok(Self { name: name.to_owned(), place })
    }
}

/// The folder in the cache that holds the embedded model's state after each stable prompt.
pub(crate) const SAVED_PROMPTS: &str = "prompts";

pub struct Models {
    settings: ModelSettings,
    library: Library,
    prefix_folder: std::path::PathBuf,
    loaded: OnceCell<Arc<dyn Model>>,
    pub(crate) loading: Loading,
}

impl Models {
    pub(crate) fn new(settings: ModelSettings, cache: &Path) -> Self {
        let library = Library::new(cache.join("models"), settings.hub.clone());
        let (loaded, loading) = (OnceCell::new(), Loading::default());
        Self { settings, library, prefix_folder: cache.join(SAVED_PROMPTS), loaded, loading }
    }

    pub fn installed(&self) -> Result<Vec<Installed>, Error> {
        Ok(self.library.list()?)
    }

    /// The file that a choice stands for, if it is here already.
    pub fn find(&self, choice: &ModelChoice) -> Option<Installed> {
        match &choice.place {
            Place::Local(model) => self.library.find(model),
            Place::Hosted(..) => None,
        }
    }

    pub async fn pull(
        &self,
        choice: &ModelChoice,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<Installed, Error> {
        match &choice.place {
            Place::Local(model) => Ok(self.library.pull(model, events.reporter(), cancel).await?),
            Place::Hosted(..) => Err(Error::NotDownloadable(choice.name.clone())),
        }
    }

    /// Has the chosen model write a word, to see that it can, and returns its full name.
    pub async fn greet(
        &self,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<String, Error> {
        let model = self.get(events, cancel).await?;
        let prompt = Prompt::Chat { stable: Vec::new(), rest: vec![Message::user("Say OK.")] };
        model.complete(Request::new(prompt, 4), events.reporter(), cancel).await?;
        Ok(model.info().name.clone())
    }

    pub(crate) async fn get(
        &self,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<&dyn Model, Error> {
        let load = || self.loading.watch(events, |events| self.load(events, cancel));
        Ok(&**self.loaded.get_or_try_init(load).await?)
    }

    async fn load(
        &self,
        events: Events,
        cancel: &CancellationToken,
    ) -> Result<Arc<dyn Model>, Error> {
        let settings = &self.settings;
        Ok(match &settings.choice.place {
            Place::Hosted(api, model) => hosted::connect(HostedConfig {
                api: *api,
                model: model.clone(),
                name: settings.choice.name.clone(),
                base_url: settings.base_url.clone(),
                api_key: settings.api_key.clone(),
                timeout: settings.timeout,
                max_retries: settings.retries,
            })?,
            Place::Local(model) => {
                let library = self.library.clone().only_for(Purpose::Chat);
                let installed = library.obtain(model, events.reporter(), cancel).await?;
                let config = EmbeddedConfig {
                    name: installed.name,
                    gguf: installed.path,
                    context_tokens: settings.context_tokens,
                    threads: settings.threads,
                    prefix_folder: self.prefix_folder.clone(),
                    prefix_cache_bytes: settings.prefix_cache_bytes,
                };
                embedded::load(config, events.reporter(), cancel).await?
            }
        })
    }
}
