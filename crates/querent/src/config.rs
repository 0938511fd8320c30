//! Settings, from flags, then the environment, then a TOML file.

use std::path::{Path, PathBuf};

use clap::{Args, FromArgMatches};
use etcetera::BaseStrategy;
use querent_agent::{Caller, HubConfig, ImportOptions, Settings, TablePatterns};
use querent_server::ServerSettings;

use crate::exit::Failure;
use crate::input;
use crate::options::Options;
use crate::output::Format;
use crate::serve_options::ServeOptions;

pub struct Config {
    pub settings: Settings,
    pub server: ServerSettings,
    pub caller: Caller,
    pub format: Format,
    pub db: Option<String>,
    pub output: Option<PathBuf>,
    /// The file that was read.
    pub file: Option<PathBuf>,
}

impl Config {
    pub fn resolve(given: Options, serving: ServeOptions) -> Result<Self, Failure> {
        let folders = etcetera::choose_base_strategy().ok();
        let usual =
            [given.home.clone(), folders.as_ref().map(|it| it.config_dir().join("querent"))];
        let file = given.config.clone().or_else(|| {
            usual.into_iter().flatten().map(|it| it.join("config.toml")).find(|it| it.is_file())
        });
        let (stored, stored_serving, keys) =
            file.as_deref().map(read_file).transpose()?.unwrap_or_default();
        let options = given.or(stored);

        let home = options.home.or(folders.as_ref().map(|it| it.data_dir().join("querent")));
        let cache = options.cache.or(folders.map(|it| it.cache_dir().join("querent")));
        let cache = cache
            .ok_or_else(|| Failure::usage("there is no home folder for the cache. Give --cache"))?;
        let home = home
            .ok_or_else(|| Failure::usage("there is no home folder for the state. Give --home"))?;
        let mut settings = Settings::new(home, cache, HubConfig::from_env());
        settings.store.url = options.store.filter(|it| !it.is_empty()).map(Into::into);
        settings.store.keys = variable("QUERENT_STORE_KEY").map(Into::into);
        settings.duckdb_library = options.duckdb_library;
        settings.import = ImportOptions {
            date_order: options.date_order,
            decimal_mark: options.decimal_mark,
            separator: options.separator,
            encoding: options.encoding,
            header_row: options.header_row,
        };
        set(&mut settings.export_timeout, options.timeout);
        set(&mut settings.max_cost, options.max_cost.map(|it| it.is_finite().then_some(it)));
        set(&mut settings.effort, options.effort);
        set(&mut settings.repairs, options.repairs.map(usize::from));
        set(&mut settings.max_rows, options.max_rows.map(|it| it as usize));
        set(&mut settings.query_timeout, options.timeout);
        set(&mut settings.profile_budget, options.profile_seconds);
        set(&mut settings.probe_budget, options.probe_seconds);
        set(&mut settings.allowed_functions, options.allow_function);
        set(&mut settings.shares_values, options.share_values);
        set(&mut settings.model_explains, options.model_summary);
        set(&mut settings.asks_back, options.ask_back);
        set(&mut settings.tools.searches, options.tool_searches.map(usize::from));
        set(&mut settings.tools.queries, options.tool_queries.map(usize::from));
        set(&mut settings.tools.proposals, options.tool_proposals.map(usize::from));
        set(&mut settings.turn_tokens, options.turn_tokens);
        set(&mut settings.conversation_tokens, options.conversation_tokens);
        set(&mut settings.upkeep_budget, options.upkeep_seconds);
        settings.schema_tokens = options.schema_tokens.map(|it| it as usize);
        settings.knowledge = options.knowledge;
        settings.now = options.now;

        let model = &mut settings.model;
        set(&mut model.choice, options.model);
        set(&mut model.timeout, options.model_timeout);
        set(&mut model.context_tokens, options.context_tokens.map(|it| it as usize));
        set(&mut model.prefix_cache_bytes, options.prompt_cache_mb.map(|it| u64::from(it) << 20));
        model.threads = options.threads.map(usize::from);
        model.base_url = options.base_url.filter(|it| !it.is_empty());
        let key =
            variable("QUERENT_API_KEY").or_else(|| variable(model.choice.usual_key_variable()?));
        model.api_key = key.or(keys.chat).map(Into::into);

        let embedding = &mut settings.embedding;
        set(&mut embedding.choice, options.embedding_model);
        embedding.base_url = options.embedding_url.filter(|it| !it.is_empty());
        // OPENAI_API_KEY comes last, since it may be set for the chat model, on another server.
        let key = variable("QUERENT_EMBEDDING_API_KEY").or(keys.embedding);
        let key = key.or_else(|| variable(embedding.choice.usual_key_variable()?));
        embedding.api_key = key.map(Into::into);

        let patterns = |list: Option<String>| {
            list.iter()
                .flat_map(|it| it.split(','))
                .filter(|it| !it.trim().is_empty())
                .map(str::to_owned)
                .collect()
        };
        let tables = TablePatterns {
            include: patterns(options.include_tables),
            exclude: patterns(options.exclude_tables),
        };
        let caller = Caller::operator(tables);
        let mut server = serving.or(stored_serving).settings();
        let secret = variable("QUERENT_OIDC_CLIENT_SECRET").or(keys.oidc_client);
        server.auth.oidc.client_secret = secret.map(Into::into);
        Ok(Self {
            settings,
            server,
            caller,
            format: options.format.unwrap_or_default(),
            db: options.db.filter(|it| !it.is_empty()),
            output: options.output,
            file,
        })
    }

    pub fn source(&self) -> Result<&str, Failure> {
        self.db.as_deref().ok_or_else(|| {
            Failure::usage(
                "no database is named. Give --db a file, a URL or a registered name, or try `--db demo`",
            )
        })
    }
}

/// A blank one counts as unset.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|it| !it.trim().is_empty())
}

pub fn set<T>(setting: &mut T, given: Option<T>) {
    if let Some(given) = given {
        *setting = given;
    }
}

/// Settings that have no flag, since other users can read a command line.
#[derive(Default)]
struct Keys {
    chat: Option<String>,
    embedding: Option<String>,
    oidc_client: Option<String>,
}

/// The file's options and its API keys. Each value goes through its flag's own parser.
fn read_file(path: &Path) -> Result<(Options, ServeOptions, Keys), Failure> {
    let faulty = |problem: String| Failure::usage(format!("{}: {problem}", path.display()));
    let text = input::read(path).map_err(|failure| Failure::usage(failure.message))?.text;
    // The parser's own message quotes the line, which may hold the key.
    let table: toml::Table = text.parse().map_err(|error: toml::de::Error| {
        let line = error
            .span()
            .map_or(1, |it| 1 + text.bytes().take(it.start).filter(|it| *it == b'\n').count());
        faulty(format!(
            "line {line} is not TOML ({}). Write each setting as name = \"value\"",
            error.message().trim()
        ))
    })?;

    let parser = Options::augment_args(clap::Command::new("config").no_binary_name(true));
    let parser = ServeOptions::augment_args(parser);
    let (mut options, mut serving, mut keys) = <(Options, ServeOptions, Keys)>::default();
    for (key, value) in &table {
        let (name, mut value) = (key.replace('_', "-"), plain(value));
        if name == "api-key" {
            keys.chat = Some(value);
            continue;
        }
        if name == "embedding-api-key" {
            keys.embedding = Some(value);
            continue;
        }
        if name == "oidc-client-secret" {
            keys.oidc_client = Some(value);
            continue;
        }
        if name == "config" || parser.get_arguments().all(|it| it.get_long() != Some(&name)) {
            return Err(faulty(format!(
                "there is no setting `{key}`. The settings are the options in `querent serve --help`"
            )));
        }
        if let (Some(rest), Some(home)) = (value.strip_prefix("~/"), std::env::home_dir()) {
            value = home.join(rest).display().to_string();
        }
        let parsed =
            parser.clone().try_get_matches_from([format!("--{name}={value}")]).and_then(|it| {
                Ok((Options::from_arg_matches(&it)?, ServeOptions::from_arg_matches(&it)?))
            });
        let cause = |error: clap::Error| {
            std::error::Error::source(&error)
                .map_or_else(|| "see `querent serve --help`".to_owned(), ToString::to_string)
        };
        let parsed = parsed.map_err(|error| {
            faulty(format!("the value of `{key}` is not valid: {}", cause(error)))
        })?;
        (options, serving) = (options.or(parsed.0), serving.or(parsed.1));
    }
    Ok((options, serving, keys))
}

fn plain(value: &toml::Value) -> String {
    match value {
        toml::Value::String(text) => text.clone(),
        toml::Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}
