//! Commands. Their doc comments are the help, and the manual's reference is made of it.

use std::path::PathBuf;

use clap::error::{ContextKind, ContextValue};
use clap::{ArgGroup, Args, Parser, Subcommand};
use querent_agent::{Dialect, ModelChoice, without_password};

use crate::options::Options;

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
        let parsed = Self::try_parse_from(std::env::args_os().map(|argument| {
            let is_comment = |text: &str| {
                text.starts_with("--")
                    && text.contains('\n')
                    && !text.split_whitespace().next().is_some_and(|it| it.contains('='))
            };
            match argument.to_str().filter(|it| is_comment(it)) {
                Some(query) => format!(" {query}").into(),
                None => argument,
            }
        }));
        parsed.unwrap_or_else(|error| without_passwords(error).exit())
    }
}

/// The parser quotes what it did not expect, which may be a URL that lacks its `--db`.
fn without_passwords(mut error: clap::Error) -> clap::Error {
    for kind in [ContextKind::InvalidArg, ContextKind::InvalidValue, ContextKind::InvalidSubcommand]
    {
        if let Some(ContextValue::String(given)) = error.get(kind) {
            let shown = without_password(given);
            error.insert(kind, ContextValue::String(shown));
        }
    }
    error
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
        /// Continue this conversation, or start one of this name
        #[arg(long, value_name = "ID")]
        conversation: Option<String>,
    },
    /// Hold a conversation in the terminal
    Chat {
        /// Continue this conversation, or start one of this name
        #[arg(long, value_name = "ID")]
        conversation: Option<String>,
    },
    /// Verify an answer, or correct it
    Feedback(Feedback),
    /// Guard a query and run it as written, with no model
    Sql {
        /// The query, or - to read it from standard input
        sql: String,
    },
    /// Find what is wrong with queries and propose mended ones, with no model
    Check(Check),
    /// Show the tables, stored values and knowledge that some words lead to
    Search(Search),
    /// Score a file of questions against their right queries
    Eval(Box<crate::eval_arguments::Eval>),
    /// Serve REST, an OpenAI-compatible API and MCP
    Serve(Box<crate::serve_options::ServeOptions>),
    /// Serve MCP over standard input and output: for --db, or else the registered sources
    Mcp {
        /// Pass each call on to this running server, with the key in QUERENT_SERVER_KEY
        #[arg(long, value_name = "URL")]
        server: Option<String>,
    },
    /// Register databases under names, with their passwords encrypted
    #[command(subcommand)]
    Source(Source),
    /// Choose which of a server's users may ask a source
    #[command(subcommand)]
    Share(crate::access_arguments::Share),
    /// Hide tables, columns and rows of a source from a group of a server's users
    #[command(subcommand)]
    Policy(crate::access_arguments::Policy),
    /// Choose the hosts at which a server's members may register sources
    #[command(subcommand)]
    Host(Host),
    /// Keep descriptions, terms, rules, examples and documents: in --knowledge, or else the store
    #[command(subcommand)]
    Knowledge(crate::knowledge_arguments::Knowledge),
    /// Show, add to and forget preferences, facts and lessons
    #[command(subcommand)]
    Memory(Memory),
    /// Show or remove stored conversations
    #[command(subcommand)]
    Conversation(Conversation),
    /// Manage the people who may use the server
    #[command(subcommand)]
    User(crate::account_arguments::User),
    /// Make, show and revoke the server's API keys
    #[command(subcommand)]
    Key(crate::account_arguments::Key),
    /// Look after the state in --home or --store
    #[command(subcommand)]
    Store(Store),
    /// Run indexing and reflection jobs as they come, until stopped
    Worker {
        /// Run those that are due, then stop
        #[arg(long)]
        once: bool,
    },
    /// See the jobs that wait or have failed, and retry or discard them
    #[command(subcommand)]
    Job(Job),
    /// List or download models
    #[command(subcommand)]
    Model(Model),
    /// Try the settings, the cache, the model and the database
    Doctor,
    /// Print the script that completes commands and options in a shell
    Completions { shell: clap_complete::Shell },
    /// Write the man pages
    Man {
        /// A folder such as ~/.local/share/man/man1
        folder: PathBuf,
    },
}

#[derive(Args)]
#[command(group = ArgGroup::new("verdict").required(true))]
pub struct Feedback {
    /// The answer's `id`
    pub answer_id: String,
    /// The query is right: the same question will run it with no model
    #[arg(long, group = "verdict")]
    pub right: bool,
    /// The query is wrong
    #[arg(long, group = "verdict")]
    pub wrong: bool,
    /// The right query, or - to read it from standard input
    #[arg(long, conflicts_with = "right")]
    pub sql: Option<String>,
}

#[derive(Subcommand)]
pub enum Memory {
    /// Show your preferences, and the facts and lessons of --db or of every source
    List,
    /// Remember a fact about --db, or with no --db a preference
    Add {
        text: String,
        /// It is your own preference, for every source
        #[arg(long)]
        preference: bool,
    },
    /// Accept a fact that a model proposed
    Approve { id: String },
    /// Forget a preference, a fact or a lesson
    Forget { id: String },
}

#[derive(Subcommand)]
pub enum Conversation {
    /// Show the latest conversations
    List {
        /// How many
        #[arg(long, value_name = "N", default_value_t = 20)]
        limit: usize,
    },
    /// Show a conversation's last turns
    Show {
        id: String,
        /// How many
        #[arg(long, value_name = "N", default_value_t = 100)]
        limit: usize,
    },
    /// Remove a conversation, with its answers and their rows
    Remove { id: String },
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
pub struct Search {
    /// A question or some words, or - to read them from standard input
    pub words: String,
    /// The most tables to show, and the most knowledge
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..))]
    pub limit: u16,
    /// How long to spend on missing vectors first; 0 never downloads the embedding model
    #[arg(long, value_name = "SECONDS", default_value_t = 120)]
    pub wait: u32,
    /// Search for each line on its own
    #[arg(long)]
    pub each_line: bool,
}

#[derive(Subcommand)]
pub enum Source {
    /// Try a database and register it, with any options for files that are given
    Add {
        /// What --db will call it: letters, digits, - and _
        name: String,
        /// A URL, files or a folder; - reads it from standard input [default: --db]
        location: Vec<String>,
        /// What it holds
        #[arg(long, value_name = "TEXT")]
        description: Option<String>,
    },
    /// Show the registered sources
    List,
    /// Show a source, and its tables as they were last seen
    Show { name: String },
    /// Change a source's location, name, description or options for files
    Edit {
        name: String,
        /// A new URL, files or folder; - reads it from standard input
        location: Vec<String>,
        /// A new name
        #[arg(long, value_name = "NAME")]
        rename: Option<String>,
        /// What it holds
        #[arg(long, value_name = "TEXT")]
        description: Option<String>,
    },
    /// Read a source's schema and profile its data again, and say what changed
    Refresh { name: String },
    /// Forget a source and all that is kept for it, and leave its database as it is
    Remove {
        /// Its name, or the path or URL of one that was never registered
        name: String,
    },
}

#[derive(Subcommand)]
pub enum Host {
    /// Show the allowed hosts
    List,
    /// Allow hosts
    Allow {
        /// Names, addresses or ranges, with or without a port: *.example.com:5432, 10.0.0.0/8
        #[arg(required = true)]
        hosts: Vec<String>,
    },
    /// Take hosts off the list, which stops members' sources there
    Remove {
        #[arg(required = true)]
        hosts: Vec<String>,
    },
}

#[derive(Subcommand)]
pub enum Store {
    /// Write all the state to one new file, even while it is in use
    Backup { file: PathBuf },
    /// Fill the store from a backup
    Restore {
        file: PathBuf,
        /// Delete what the store holds first
        #[arg(long)]
        replace: bool,
    },
    /// Copy the SQLite state in --home to PostgreSQL
    Move {
        /// A PostgreSQL URL, or - to read it from standard input
        url: String,
        /// Delete what the store there holds first
        #[arg(long)]
        replace: bool,
    },
    /// Encrypt every stored password under a new key
    RotateKey,
}

#[derive(Subcommand)]
pub enum Job {
    /// Show the jobs that are waiting, running or dead
    List,
    /// Make a job due now, and forget its failures
    Retry { id: String },
    /// Remove a job without running it
    Discard { id: String },
}

#[derive(Subcommand)]
pub enum Model {
    /// Show the models in the cache
    List,
    /// Download a model, or verify and repair it
    Pull {
        /// local, hf:OWNER/REPO or a model folder [default: --model and --embedding-model]
        #[arg(value_name = "MODEL")]
        name: Option<ModelChoice>,
    },
}
