//! The arguments of `querent eval`. Their doc comments are the help.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use querent_agent::Stage;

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
    /// Switch these stages off, separated by commas: triage, prompt, examples, hints, notes, constraint, guesses, composer, checks, mends, search, repair
    #[arg(long, value_name = "STAGE", value_delimiter = ',')]
    pub without: Vec<Stage>,
    /// Ask only questions of these difficulties, separated by commas
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub difficulty: Vec<String>,
    /// Ask only the first question and every Nth after it
    #[arg(long, value_name = "N")]
    pub every: Option<NonZeroUsize>,
    /// Ask only the first N of those
    #[arg(long, value_name = "N")]
    pub limit: Option<NonZeroUsize>,
    /// Replay the model's replies that this file has, and add the others to it
    #[arg(long, value_name = "FILE")]
    pub replies: Option<PathBuf>,
    /// Never load or call the model, and stop at a reply that --replies lacks
    #[arg(long, requires = "replies")]
    pub replay_only: bool,
}
