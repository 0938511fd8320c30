//! Commands and options. Their doc comments are the help, and the manual's reference is made of it.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand, value_parser};
use jiff::ZonedDateTime;
use querent_agent::{Dialect, Effort, ModelChoice};

use crate::output::Format;

/// Ask your database a question in plain words, and get a checked answer
#[derive(Parser)]
#[command(name = "querent", version, max_term_width = 100)]
#[command(after_help = "Try it:  querent ask --db demo \"How many customers are in Brazil?\"")]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub options: Options,
}

impl Arguments {
    /// A query that starts with a comment would pass for a flag, so a space goes before it.
    pub fn from_command_line() -> Self {
        Self::parse_from(std::env::args_os().map(|argument| {
            let is_comment = |text: &str| {
                text.starts_with("--")
                    && text.contains('\n')
                    && !text.split_whitespace().next().is_some_and(|it| it.contains('='))
            };
            match argument.to_str().filter(|it| is_comment(it)) {
                Some(query) => format!(" {query}").into(),
                None => argument,
            }
        }))
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Answer a question
    Ask {
        /// The question, or - to read it from standard input
        question: String,
        /// Draft and check the SQL, and run neither it nor any probe
        #[arg(long)]
        no_run: bool,
    },
    /// Guard a query and run it as written, with no model
    Sql {
        /// The query, or - to read it from standard input
        sql: String,
    },
    /// Find what is wrong with queries and propose mended ones, with no model
    Check(Check),
    /// Score a file of questions against their right queries
    Eval(Eval),
    /// List or download models
    #[command(subcommand)]
    Model(Model),
    /// Try the settings, the cache, the model and the database
    Doctor,
}

#[derive(Args)]
pub struct Check {
    /// A query, - to read one from standard input, or .sql files and folders of them
    #[arg(required = true, value_name = "SQL_OR_FILE")]
    pub inputs: Vec<String>,
    /// What the query should answer, to check that it does
    #[arg(long)]
    pub question: Option<String>,
    /// Use the guard alone, with no database: sqlite, postgres, mysql, duckdb, mssql or oracle
    #[arg(long)]
    pub dialect: Option<Dialect>,
    /// Rewrite the files with their mends, or print the mended query
    #[arg(long, conflicts_with = "dialect")]
    pub fix: bool,
}

#[derive(Args)]
pub struct Eval {
    /// A JSON list of {id, db_id, question, query}
    pub questions: PathBuf,
    /// The folder that holds DB_ID/DB_ID.sqlite; or give --db, in which {db_id} is replaced
    #[arg(long, value_name = "DIR")]
    pub databases: Option<PathBuf>,
    /// Write every case's outcome here, as JSON
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
}

#[derive(Subcommand)]
pub enum Model {
    /// Show the models in the cache
    List,
    /// Download a model, or verify and repair it
    Pull {
        /// local, hf:OWNER/REPO or a model folder [default: --model]
        #[arg(value_name = "MODEL")]
        name: Option<ModelChoice>,
    },
}

/// Declares each option once, as a flag, a variable, and a key of the config file.
macro_rules! options {
    ($($(#[$attribute:meta])* $name:ident: $kind:ty = $variable:literal in $heading:literal,)*) => {
        #[derive(Args, Default)]
        pub struct Options {
            $(
                $(#[$attribute])*
                #[arg(long, global = true, env = $variable, hide_env_values = true, help_heading = $heading)]
                pub $name: Option<$kind>,
            )*
        }

        impl Options {
            /// These options, and `other`'s where these have none.
            pub fn or(self, other: Self) -> Self {
                Self { $($name: self.$name.or(other.$name),)* }
            }
        }
    };
}

options! {
    /// `demo`, or the path of a SQLite file
    #[arg(value_name = "SOURCE")]
    db: String = "QUERENT_DB" in "Database",
    /// Rows returned [default: 1000]
    #[arg(value_name = "N", value_parser = value_parser!(u32).range(1..))]
    max_rows: u32 = "QUERENT_MAX_ROWS" in "Database",
    /// Seconds for one query [default: 30]
    #[arg(value_name = "SECONDS", value_parser = some_seconds)]
    timeout: Duration = "QUERENT_TIMEOUT" in "Database",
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

    /// local, hf:OWNER/REPO, a GGUF file, a model folder, openai:NAME, anthropic:NAME or ollama:NAME [default: local]
    model: ModelChoice = "QUERENT_MODEL" in "Model",
    /// The model's server, such as http://127.0.0.1:8000/v1
    #[arg(value_name = "URL")]
    base_url: String = "QUERENT_BASE_URL" in "Model",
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
    /// The embedded model's threads [default: all cores]
    #[arg(value_name = "N", value_parser = value_parser!(u16).range(1..=512))]
    threads: u16 = "QUERENT_THREADS" in "Model",
    /// Disk space for the embedded model's cached prompts [default: 2048]
    #[arg(value_name = "MB")]
    prompt_cache_mb: u32 = "QUERENT_PROMPT_CACHE_MB" in "Model",

    /// How results are printed [default: table]
    format: Format = "QUERENT_FORMAT" in "General",
    /// The moment that "today" means, in RFC 3339 [default: the system's clock]
    #[arg(value_name = "MOMENT", value_parser = moment)]
    now: ZonedDateTime = "QUERENT_NOW" in "General",
    /// A TOML file of these options [default: querent/config.toml in the XDG config folder]
    #[arg(value_name = "FILE")]
    config: PathBuf = "QUERENT_CONFIG" in "General",
    /// The folder for state; a config.toml there is read in place of the default one
    #[arg(value_name = "DIR")]
    home: PathBuf = "QUERENT_HOME" in "General",
    /// The folder for models and what else can be rebuilt [default: querent in the XDG cache folder]
    #[arg(value_name = "DIR")]
    cache: PathBuf = "QUERENT_CACHE" in "General",
}

fn seconds(text: &str) -> Result<Duration, String> {
    let number = text.trim().parse().ok().filter(|it| (0.0..=1e6).contains(it));
    number
        .map(Duration::from_secs_f64)
        .ok_or_else(|| "give a number of seconds, such as 30 or 0.5".to_owned())
}

fn some_seconds(text: &str) -> Result<Duration, String> {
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
