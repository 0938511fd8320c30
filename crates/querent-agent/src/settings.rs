//! Every limit and choice of the agent, with its default.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use jiff::ZonedDateTime;
use querent_models::hub::HubConfig;
use querent_sources::files::ImportOptions;
use querent_store::StoreSettings;
use secrecy::SecretString;

use crate::{EmbeddingSettings, ModelChoice, Replies, Stage};

#[derive(Clone)]
pub struct Settings {
    /// Holds what can be rebuilt: models, profiles, prompt states and the demo database.
    pub cache: PathBuf,
    pub store: StoreSettings,
    /// These go before those that were registered with a source.
    pub import: ImportOptions,
    pub duckdb_library: Option<PathBuf>,
    pub model: ModelSettings,
    pub embedding: EmbeddingSettings,
    pub effort: Effort,
    /// Switched off for an evaluation.
    pub without: BTreeSet<Stage>,
    /// An evaluation's record of the model's replies.
    pub replies: Option<Arc<Replies>>,
    /// Further drafts after the first.
    pub repairs: usize,
    pub tools: ToolLimits,
    /// A folder of knowledge files, read beside what the store holds.
    pub knowledge: Option<PathBuf>,
    /// The most that a schema may take of a prompt. When absent, it depends on the model.
    pub schema_tokens: Option<usize>,
    /// Whether a hosted model may see values from the database.
    pub shares_values: bool,
    /// Whether a hosted model writes the summary, in a call of its own.
    pub model_explains: bool,
    /// Whether a question may be answered with a question.
    pub asks_back: bool,
    /// Input and output, over all of a turn's calls.
    pub turn_tokens: u64,
    pub conversation_tokens: u64,
    /// For the jobs that a command leaves behind it.
    pub upkeep_budget: Duration,
    pub max_rows: usize,
    pub query_timeout: Duration,
    /// For a query whose whole result goes to a file.
    pub export_timeout: Duration,
    /// The most rows that a plan may expect to handle. A billion take PostgreSQL a minute or two.
    pub max_cost: Option<f64>,
    /// For profiling one database in one run.
    pub profile_budget: Duration,
    /// Whether a catalog may serve for some seconds after its database has changed.
    pub rests_catalogs: bool,
    /// For all the probes of one query.
    pub probe_budget: Duration,
    pub allowed_functions: Vec<String>,
    /// The system's clock and time zone when absent.
    pub now: Option<ZonedDateTime>,
}

#[derive(Clone)]
pub struct ModelSettings {
    pub choice: ModelChoice,
    pub base_url: Option<String>,
    pub api_key: Option<SecretString>,
    /// The longest silence from a model's server.
    pub timeout: Duration,
    pub retries: u32,
    pub hub: HubConfig,
    /// The most for the embedded model. Each token in use takes some 190 kB with the 1.7B model.
    pub context_tokens: usize,
    pub threads: Option<usize>,
    pub prefix_cache_bytes: u64,
}

/// How often a model may use each tool in one turn.
#[derive(Clone, Copy, Debug)]
pub struct ToolLimits {
    pub searches: usize,
    pub queries: usize,
    pub proposals: usize,
}

impl Settings {
    pub fn new(home: PathBuf, cache: PathBuf, hub: HubConfig) -> Self {
        let model = ModelSettings {
            choice: ModelChoice::default(),
            base_url: None,
            api_key: None,
            timeout: Duration::from_secs(120),
            retries: 3,
            hub,
            context_tokens: 8192,
            threads: None,
            prefix_cache_bytes: 2 << 30,
        };
        Self {
            cache,
            store: StoreSettings { home, url: None, keys: None },
            import: ImportOptions::default(),
            duckdb_library: None,
            model,
            embedding: EmbeddingSettings::default(),
            effort: Effort::Balanced,
            without: BTreeSet::new(),
            replies: None,
            repairs: 3,
            tools: ToolLimits { searches: 2, queries: 4, proposals: 1 },
            knowledge: None,
            schema_tokens: None,
            shares_values: true,
            model_explains: true,
            asks_back: true,
            turn_tokens: 250_000,
            conversation_tokens: 5_000_000,
            upkeep_budget: Duration::from_secs(3),
            max_rows: 1000,
            query_timeout: Duration::from_secs(30),
            export_timeout: Duration::from_secs(3600),
            max_cost: Some(1e9),
            profile_budget: Duration::from_secs(10),
            rests_catalogs: false,
            probe_budget: Duration::from_secs(5),
            allowed_functions: Vec::new(),
            now: None,
        }
    }

    pub(crate) fn uses(&self, stage: Stage) -> bool {
        !self.without.contains(&stage)
    }

    /// The same settings, with a store of their own in this folder.
    pub fn kept_in(&self, home: PathBuf) -> Self {
        Self { store: StoreSettings { home, url: None, keys: None }, ..self.clone() }
    }

    pub(crate) fn profile_folder(&self) -> PathBuf {
        self.cache.join("profiles")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// One draft, and another only if it does not run.
    Fast,
    /// Goes on when the first draft is doubtful.
    Balanced,
    /// Always chooses among several candidates.
    Thorough,
}

impl FromStr for Effort {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name {
            "fast" => Ok(Self::Fast),
            "balanced" => Ok(Self::Balanced),
            "thorough" => Ok(Self::Thorough),
            _ => Err("use fast, balanced or thorough".to_owned()),
        }
    }
}
