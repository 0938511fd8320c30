//! The arguments of `querent eval`. Their doc comments are the help.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, Subcommand};
use querent_agent::{ModelChoice, Stage};
use querent_eval::{Mode, Split};

use crate::limit_values::amount;

#[derive(Args)]
#[command(subcommand_negates_reqs = true, disable_help_subcommand = true)]
#[command(
    override_usage = "querent eval [OPTIONS] <QUESTIONS>\n       querent eval compare <BEFORE> <AFTER>"
)]
pub struct Eval {
    #[command(subcommand)]
    pub command: Option<EvalCommand>,
    /// A JSON list of {id, db_id, question, query}, a file of Spider's or BIRD's, or `demo`
    #[arg(required = true)]
    pub questions: Option<PathBuf>,
    /// The folder that holds DB_ID/DB_ID.sqlite; or give --db, in which {db_id} is replaced
    #[arg(long, value_name = "DIR")]
    pub databases: Option<PathBuf>,
    /// Copy each SQLite database to a new schema at this PostgreSQL URL, and ask it there; - reads it from standard input
    #[arg(long, value_name = "URL")]
    pub load_into: Option<String>,
    /// one-shot, run, repair, checked or playbook
    #[arg(long, default_value_t)]
    pub mode: Mode,
    /// Switch these stages off, separated by commas: triage, prompt, examples, hints, notes, constraint, guesses, composer, checks, mends, search, repair
    #[arg(long, value_name = "STAGE", value_delimiter = ',')]
    pub without: Vec<Stage>,
    /// Ask only questions of these difficulties, separated by commas
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub difficulty: Vec<String>,
    /// Ask only the questions of this split: learn or holdout
    #[arg(long, value_name = "NAME")]
    pub split: Option<Split>,
    /// Ask only the first question and every Nth after it
    #[arg(long, value_name = "N")]
    pub every: Option<NonZeroUsize>,
    /// Ask only the first N of those
    #[arg(long, value_name = "N")]
    pub limit: Option<NonZeroUsize>,
    /// Count an answer as right though it has further columns
    #[arg(long)]
    pub allow_extra_columns: bool,
    /// Exit with 1 if a lower share is right, such as 70% or 0.7
    #[arg(long, value_name = "SHARE", value_parser = share)]
    pub fail_under: Option<f64>,
    /// Write the report to this file: as Markdown if it ends in .md, or else as JSON
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
    /// Write it to this folder in both forms, named by the time [default: evaluations in --cache, without --report]
    #[arg(long, value_name = "DIR")]
    pub reports: Option<PathBuf>,
    /// Go on from where a run with the same questions and settings stopped
    #[arg(long)]
    pub resume: bool,
    /// Replay the model's replies that this file has, and add the others to it
    #[arg(long, value_name = "FILE")]
    pub replies: Option<PathBuf>,
    /// Never load or call the model, and stop at a reply that --replies lacks
    #[arg(long, requires = "replies")]
    pub replay_only: bool,
    /// Have a hosted model write each summary, as it does for `ask`
    #[arg(long)]
    pub explain: bool,
    /// Have this model judge whether each summary is true to its rows
    #[arg(long, value_name = "MODEL", conflicts_with = "replay_only")]
    pub judge: Option<ModelChoice>,
    /// The judge's server
    #[arg(long, value_name = "URL", requires = "judge")]
    pub judge_url: Option<String>,
    /// The model's price for a million tokens of input [default: unknown]
    #[arg(long, value_name = "AMOUNT", env = "QUERENT_INPUT_PRICE", hide_env_values = true, value_parser = amount)]
    pub input_price: Option<f64>,
    /// Its price for a million tokens of input that it had cached [default: --input-price]
    #[arg(long, value_name = "AMOUNT", env = "QUERENT_CACHED_INPUT_PRICE", hide_env_values = true, value_parser = amount)]
    pub cached_input_price: Option<f64>,
    /// Its price for a million tokens of output [default: unknown]
    #[arg(long, value_name = "AMOUNT", env = "QUERENT_OUTPUT_PRICE", hide_env_values = true, value_parser = amount)]
    pub output_price: Option<f64>,
}

#[derive(Subcommand)]
pub enum EvalCommand {
    /// List what changed between two JSON reports
    Compare {
        /// The earlier report
        before: PathBuf,
        /// The later one
        after: PathBuf,
    },
}

/// A number above 1 is a percentage, with or without its sign.
fn share(text: &str) -> Result<f64, String> {
    let digits = text.trim().trim_end_matches('%');
    let number = digits.trim().parse::<f64>().ok().filter(|it| (0.0..=100.0).contains(it));
    let share = number.map(|it| if it > 1.0 || text.contains('%') { it / 100.0 } else { it });
    share.ok_or_else(|| "give a share, such as 70% or 0.7".to_owned())
}
