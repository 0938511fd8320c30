//! The options that every command takes. Their doc comments are the help.

use std::path::PathBuf;
use std::time::Duration;

use clap::value_parser;
use jiff::ZonedDateTime;
use querent_agent::{DateOrder, Effort, EmbeddingChoice, ModelChoice};

use crate::output::Format;

/// Declares each option once, as a flag, a variable, and a key of the config file.
macro_rules! options {
    ($group:ident, global: $global:literal;
     $($(#[$attribute:meta])* $name:ident: $kind:ty = $variable:literal in $heading:literal,)*) => {
        #[derive(clap::Args, Default)]
        pub struct $group {
            $(
                $(#[$attribute])*
                #[arg(long, global = $global, env = $variable, hide_env_values = true, help_heading = $heading)]
                pub $name: Option<$kind>,
            )*
        }

        impl $group {
            /// These options, and `other`'s where these have none.
            pub fn or(self, other: Self) -> Self {
                Self { $($name: self.$name.or(other.$name),)* }
            }
        }
    };
}
pub(crate) use options;

options! {
    Options, global: true;

    /// A registered name, `demo`, a URL, or database files, data files or folders, separated by commas
    #[arg(value_name = "SOURCE")]
    db: String = "QUERENT_DB" in "Database",
    /// Rows returned [default: 1000]
    #[arg(value_name = "N", value_parser = value_parser!(u32).range(1..))]
    max_rows: u32 = "QUERENT_MAX_ROWS" in "Database",
    /// Seconds for one query [default: 30, or 3600 for one that goes to --output]
    #[arg(value_name = "SECONDS", value_parser = some_seconds)]
    timeout: Duration = "QUERENT_TIMEOUT" in "Database",
    /// Ask before a query whose plan predicts the work of more rows than this, or `off` [default: 1e9]
    #[arg(value_name = "ROWS", value_parser = cost)]
    max_cost: f64 = "QUERENT_MAX_COST" in "Database",
    /// Work with these tables only; patterns with * and ?, separated by commas
    #[arg(value_name = "PATTERNS")]
    include_tables: String = "QUERENT_INCLUDE_TABLES" in "Database",
    /// Leave these tables out
    #[arg(value_name = "PATTERNS")]
    exclude_tables: String = "QUERENT_EXCLUDE_TABLES" in "Database",
    /// Let the guard admit this function; repeat it, or separate names by commas
    #[arg(value_name = "NAME", value_delimiter = ',', action = clap::ArgAction::Append)]
    allow_function: Vec<String> = "QUERENT_ALLOW_FUNCTION" in "Database",
    /// Seconds for profiling the database in one run [default: 10]
    #[arg(value_name = "SECONDS", value_parser = seconds)]
    profile_seconds: Duration = "QUERENT_PROFILE_SECONDS" in "Database",
    /// Seconds for all the probes that check one query [default: 5]
    #[arg(value_name = "SECONDS", value_parser = seconds)]
    probe_seconds: Duration = "QUERENT_PROBE_SECONDS" in "Database",
    /// DuckDB's library, or its folder [default: beside the program, or where the system keeps them]
    #[arg(value_name = "PATH")]
    duckdb_library: PathBuf = "QUERENT_DUCKDB_LIBRARY" in "Database",

    /// How to read a date such as 01/02/2024: dmy or mdy [default: inferred]
    #[arg(value_name = "ORDER", value_parser = date_order)]
    date_order: DateOrder = "QUERENT_DATE_ORDER" in "Files",
    /// What stands before a number's fraction: point or comma [default: inferred]
    #[arg(value_name = "MARK", value_parser = decimal_mark)]
    decimal_mark: char = "QUERENT_DECIMAL_MARK" in "Files",
    /// What stands between fields: one character, or `tab` [default: inferred]
    #[arg(value_name = "CHARACTER", value_parser = separator)]
    separator: char = "QUERENT_SEPARATOR" in "Files",
    /// The text's encoding, such as windows-1251 [default: inferred]
    #[arg(value_name = "NAME")]
    encoding: String = "QUERENT_ENCODING" in "Files",
    /// The line or row that holds the columns' names, or 0 for none [default: inferred]
    #[arg(value_name = "N")]
    header_row: usize = "QUERENT_HEADER_ROW" in "Files",

    /// local, hf:OWNER/REPO, a GGUF file, a model folder, openai:NAME, anthropic:NAME or ollama:NAME [default: local]
    model: ModelChoice = "QUERENT_MODEL" in "Model",
    /// The model's server, such as http://127.0.0.1:8000/v1
    #[arg(value_name = "URL")]
    base_url: String = "QUERENT_BASE_URL" in "Model",
    /// For search by meaning: local, none, hf:OWNER/REPO, a GGUF file, a model folder, openai:NAME or ollama:NAME [default: local]
    #[arg(value_name = "MODEL")]
    embedding_model: EmbeddingChoice = "QUERENT_EMBEDDING_MODEL" in "Model",
    /// The embedding model's server, such as https://api.voyageai.com/v1
    #[arg(value_name = "URL")]
    embedding_url: String = "QUERENT_EMBEDDING_URL" in "Model",
    /// fast, balanced or thorough [default: balanced]
    effort: Effort = "QUERENT_EFFORT" in "Model",
    /// Further drafts after one that fails or is doubted [default: 3]
    #[arg(value_name = "N", value_parser = value_parser!(u8).range(..=10))]
    repairs: u8 = "QUERENT_REPAIRS" in "Model",
    /// Seconds of silence from the model's server [default: 120]
    #[arg(value_name = "SECONDS", value_parser = some_seconds)]
    model_timeout: Duration = "QUERENT_MODEL_TIMEOUT" in "Model",
    /// The most that the embedded model's context may grow to [default: 8192]
    #[arg(value_name = "N", value_parser = value_parser!(u32).range(512..))]
    context_tokens: u32 = "QUERENT_CONTEXT_TOKENS" in "Model",
    /// The threads of each model that runs in this process [default: all cores]
    #[arg(value_name = "N", value_parser = value_parser!(u16).range(1..=512))]
    threads: u16 = "QUERENT_THREADS" in "Model",
    /// Disk space for the embedded model's cached prompts [default: 2048]
    #[arg(value_name = "MB")]
    prompt_cache_mb: u32 = "QUERENT_PROMPT_CACHE_MB" in "Model",

    /// A folder of knowledge files
    #[arg(value_name = "DIR")]
    knowledge: PathBuf = "QUERENT_KNOWLEDGE" in "Agent",
    /// The most tokens of schema in a prompt; a larger one is searched [default: 3000, or 16000 for a hosted model]
    #[arg(value_name = "N", value_parser = value_parser!(u32).range(100..))]
    schema_tokens: u32 = "QUERENT_SCHEMA_TOKENS" in "Agent",
    /// Let a hosted model see values from the database: on or off [default: on]
    #[arg(value_name = "SWITCH", value_parser = switch)]
    share_values: bool = "QUERENT_SHARE_VALUES" in "Agent",
    /// Let a hosted model write the summary, in a second call: on or off [default: on]
    #[arg(value_name = "SWITCH", value_parser = switch)]
    model_summary: bool = "QUERENT_MODEL_SUMMARY" in "Agent",
    /// Ask back when a question is unclear: on or off [default: on]
    #[arg(value_name = "SWITCH", value_parser = switch)]
    ask_back: bool = "QUERENT_ASK_BACK" in "Agent",
    /// Searches that a model with tools may make in one turn [default: 2]
    #[arg(value_name = "N", value_parser = value_parser!(u8).range(..=50))]
    tool_searches: u8 = "QUERENT_TOOL_SEARCHES" in "Agent",
    /// Queries that it may run before it answers [default: 4]
    #[arg(value_name = "N", value_parser = value_parser!(u8).range(..=50))]
    tool_queries: u8 = "QUERENT_TOOL_QUERIES" in "Agent",
    /// Facts that it may propose [default: 1]
    #[arg(value_name = "N", value_parser = value_parser!(u8).range(..=50))]
    tool_proposals: u8 = "QUERENT_TOOL_PROPOSALS" in "Agent",
    /// Tokens that one turn may use [default: 250000]
    #[arg(value_name = "N", value_parser = value_parser!(u64).range(1..))]
    turn_tokens: u64 = "QUERENT_TURN_TOKENS" in "Agent",
    /// Tokens that one conversation may use [default: 5000000]
    #[arg(value_name = "N", value_parser = value_parser!(u64).range(1..))]
    conversation_tokens: u64 = "QUERENT_CONVERSATION_TOKENS" in "Agent",
    /// Seconds for indexing and reflection after an answer [default: 3]
    #[arg(value_name = "SECONDS", value_parser = seconds)]
    upkeep_seconds: Duration = "QUERENT_UPKEEP_SECONDS" in "Agent",

    /// How results are printed [default: table]
    format: Format = "QUERENT_FORMAT" in "General",
    /// A file for the whole result: .csv, .json, .xlsx or .parquet
    #[arg(value_name = "FILE")]
    output: PathBuf = "QUERENT_OUTPUT" in "General",
    /// The moment that "today" means, in RFC 3339 [default: the system's clock]
    #[arg(value_name = "MOMENT", value_parser = moment)]
    now: ZonedDateTime = "QUERENT_NOW" in "General",
    /// A TOML file of these options [default: querent/config.toml in the XDG config folder]
    #[arg(value_name = "FILE")]
    config: PathBuf = "QUERENT_CONFIG" in "General",
    /// The folder for state; a config.toml there is read in place of the default one [default: querent in the XDG data folder]
    #[arg(value_name = "DIR")]
    home: PathBuf = "QUERENT_HOME" in "General",
    /// A PostgreSQL URL for shared state, in place of the SQLite file in --home
    #[arg(value_name = "URL")]
    store: String = "QUERENT_STORE" in "General",
    /// The folder for models and what else can be rebuilt [default: querent in the XDG cache folder]
    #[arg(value_name = "DIR")]
    cache: PathBuf = "QUERENT_CACHE" in "General",
}

pub fn seconds(text: &str) -> Result<Duration, String> {
    let number = text.trim().parse().ok().filter(|it| (0.0..=1e6).contains(it));
    number
        .map(Duration::from_secs_f64)
        .ok_or_else(|| "give a number of seconds, such as 30 or 0.5".to_owned())
}

pub fn some_seconds(text: &str) -> Result<Duration, String> {
    Some(seconds(text)?)
        .filter(|it| !it.is_zero())
        .ok_or_else(|| "give more than 0 seconds".to_owned())
}

/// Keeps the offset or the zone that was given, since it decides what day it is.
fn moment(text: &str) -> Result<ZonedDateTime, String> {
    let with_offset = || {
        let pieces = jiff::fmt::temporal::Pieces::parse(text).ok()?;
        let zone = match pieces.to_numeric_offset() {
            Some(offset) if offset.is_zero() => jiff::tz::TimeZone::UTC,
            Some(offset) => jiff::tz::TimeZone::fixed(offset),
            None => jiff::tz::TimeZone::system(),
        };
        pieces.date().to_datetime(pieces.time().unwrap_or_default()).to_zoned_datetime(zone).ok()
    };
    text.parse()
        .ok()
        .or_else(with_offset)
        .ok_or_else(|| "give a moment such as 2025-03-31T09:00:00+02:00".to_owned())
}

pub fn switch(text: &str) -> Result<bool, String> {
    match text.trim().to_lowercase().as_str() {
        "on" | "true" | "yes" | "1" => Ok(true),
        "off" | "false" | "no" | "0" => Ok(false),
        _ => Err("use on or off".to_owned()),
    }
}

fn cost(text: &str) -> Result<f64, String> {
    let number = match text.trim() {
        "off" | "none" => Some(f64::INFINITY),
        digits => digits.replace(['_', ','], "").parse().ok().filter(|it| *it > 0.0),
    };
    number.ok_or_else(|| "give a number of rows, such as 1e10, or off".to_owned())
}

fn date_order(text: &str) -> Result<DateOrder, String> {
    match text.to_lowercase().as_str() {
        "dmy" => Ok(DateOrder::Dmy),
        "mdy" => Ok(DateOrder::Mdy),
        _ => Err("use dmy for the day first, or mdy for the month first".to_owned()),
    }
}

fn decimal_mark(text: &str) -> Result<char, String> {
    match text {
        "." | "point" | "dot" => Ok('.'),
        "," | "comma" => Ok(','),
        _ => Err("use point or comma".to_owned()),
    }
}

fn separator(text: &str) -> Result<char, String> {
    let character = if matches!(text, "tab" | "\\t") { Some('\t') } else { text.parse().ok() };
    character
        .filter(|it| it.is_ascii() && !matches!(it, '"' | '\n' | '\r'))
        .ok_or_else(|| "give one ASCII character, such as ';', or tab".to_owned())
}
