//! The arguments of `querent share` and `querent policy`.

use std::path::PathBuf;

use clap::Subcommand;

#[derive(Subcommand)]
pub enum Share {
    /// Show whom --db is shared with
    List,
    /// Let the server's users ask --db, which must be a registered source
    Add {
        /// everyone, group:NAME or user:NAME
        with: String,
    },
    /// Take a share of --db back, and hide the rows in the answers that it gave
    Remove {
        /// everyone, group:NAME or user:NAME
        with: String,
    },
}

#[derive(Subcommand)]
pub enum Policy {
    /// Show the policies of --db
    List,
    /// Check a policy against --db, and put it in place of the group's
    Set {
        /// A group, or everyone
        group: String,
        /// A YAML or JSON file, or - to read it from standard input
        file: PathBuf,
    },
    /// Remove a group's policy from --db
    Remove {
        /// A group, or everyone
        group: String,
    },
}
