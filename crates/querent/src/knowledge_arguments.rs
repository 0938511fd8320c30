//! The commands of `querent knowledge`. Their doc comments are the help.

use std::path::PathBuf;

use clap::Subcommand;

#[derive(Subcommand)]
pub enum Knowledge {
    /// Show every entry, and where it is kept
    List {
        /// Only those that wait for approval
        #[arg(long)]
        drafts: bool,
    },
    /// Show an entry in full
    Show {
        /// An id, or a table, TABLE.COLUMN, a term, a question or a document's path
        name: String,
    },
    /// Say what a table or a column holds, or what else it is called
    Describe {
        #[arg(value_name = "TABLE[.COLUMN]")]
        name: String,
        #[arg(required_unless_present = "synonym")]
        text: Option<String>,
        /// Another name for it; repeat it, or separate names by commas
        #[arg(long, value_name = "NAME", value_delimiter = ',')]
        synonym: Vec<String>,
    },
    /// Add an entry, or replace the one of that name
    #[command(subcommand)]
    Add(Addition),
    /// Remove an entry
    Remove {
        /// An id, or a table, TABLE.COLUMN, a term, a question or a document's path
        name: String,
    },
    /// Accept drafts as right
    Approve {
        /// Ids or names; a table's name takes in its columns
        #[arg(required_unless_present = "all", value_name = "NAME")]
        names: Vec<String>,
        /// Every draft
        #[arg(long, conflicts_with = "names")]
        all: bool,
    },
    /// Copy knowledge files, or dbt's descriptions, into the store
    Import {
        /// A folder, a dbt project, or one file
        path: PathBuf,
        /// Take the files' side wherever the store differs
        #[arg(long)]
        force: bool,
    },
    /// Write the store's entries into a folder, as files
    Export {
        #[arg(value_name = "DIR")]
        path: PathBuf,
        /// Take the store's side wherever the files differ
        #[arg(long)]
        force: bool,
    },
    /// Have the model draft the descriptions that are missing
    Init,
    /// Find faulty files, and entries that no longer fit the schema
    Check,
}

#[derive(Subcommand)]
pub enum Addition {
    /// A business term or a metric
    #[command(alias = "metric")]
    Term {
        name: String,
        #[arg(required_unless_present = "sql")]
        definition: Option<String>,
        /// An expression, a condition or a whole query
        #[arg(long, allow_hyphen_values = true)]
        sql: Option<String>,
        /// Another name for it; repeat it, or separate names by commas
        #[arg(long, value_name = "NAME", value_delimiter = ',')]
        synonym: Vec<String>,
    },
    /// Something that every answer should respect
    Rule { text: String },
    /// A question and its right query
    Example {
        question: String,
        /// The query, or - to read it from standard input
        sql: String,
    },
    /// A join that the database does not declare
    Relationship {
        /// The TABLE.COLUMN that refers; for a composite key, several separated by commas
        from: String,
        /// The TABLE.COLUMN that it refers to
        to: String,
    },
}
