//! `querent user` and `querent key`. Their doc comments are the help.

use std::str::FromStr;

use clap::{Args, Subcommand};
use jiff::{SignedDuration, Timestamp};

#[derive(Subcommand)]
pub enum User {
    /// Add a user, with a password from a hidden prompt or standard input. The first is an admin
    Add {
        /// Letters, digits and . _ - + @
        name: String,
        /// Let them manage users, keys and the server
        #[arg(long)]
        admin: bool,
        #[command(flatten)]
        profile: Profile,
        /// They will only use keys
        #[arg(long)]
        no_password: bool,
    },
    /// Show the users
    List,
    /// Show a user
    Show { name: String },
    /// Change a user's name, role, groups, attributes or budgets
    Edit(Edit),
    /// Set a user's password from a hidden prompt or standard input, and end their sessions
    Password {
        name: String,
        /// Leave them with none
        #[arg(long)]
        no_password: bool,
    },
    /// Remove a user, with their sources, conversations, keys and all else that they left
    Remove { name: String },
}

#[derive(Args, Default, PartialEq)]
pub struct Profile {
    /// Put them in this group; repeat it for more
    #[arg(long = "group", value_name = "GROUP")]
    pub groups: Vec<String>,
    /// Set an attribute for row filters; repeat it for more attributes, or more values of one
    #[arg(long = "attribute", value_name = "NAME=VALUE", value_parser = attribute)]
    pub attributes: Vec<(String, String)>,
    /// Their own budget of tokens a day, or `default` for the server's
    #[arg(long, value_name = "N", value_parser = own::<u64>)]
    pub daily_tokens: Option<Own<u64>>,
    /// Their own budget of cost a day, or `default` for the server's
    #[arg(long, value_name = "AMOUNT", value_parser = own::<f64>)]
    pub daily_cost: Option<Own<f64>>,
}

/// A user's own budget, or else the server's.
#[derive(Clone, Copy, PartialEq)]
pub struct Own<T>(pub Option<T>);

#[derive(Args, Default, PartialEq)]
pub struct Edit {
    pub name: String,
    /// A new name
    #[arg(long, value_name = "NAME")]
    pub rename: Option<String>,
    /// Make them an admin
    #[arg(long)]
    pub admin: bool,
    /// Make them a member
    #[arg(long, conflicts_with = "admin")]
    pub member: bool,
    #[command(flatten)]
    pub profile: Profile,
    /// Take them out of this group
    #[arg(long, value_name = "GROUP")]
    pub remove_group: Vec<String>,
    /// Take this attribute away
    #[arg(long, value_name = "NAME")]
    pub remove_attribute: Vec<String>,
}

#[derive(Subcommand)]
pub enum Key {
    /// Make a key for a user, and print it this once
    Create {
        user: String,
        /// What it is for
        #[arg(long, value_name = "TEXT")]
        name: Option<String>,
        /// When it stops working: in 90d, 12h, 30m or 45s, on a date, or at a moment [default: never]
        #[arg(long, value_name = "WHEN", value_parser = expiry)]
        expires: Option<Timestamp>,
        /// Let it name the person who asks, in Open WebUI's headers
        #[arg(long)]
        open_webui: bool,
    },
    /// Show a user's keys, or everyone's
    List { user: Option<String> },
    /// Make a key stop working
    Revoke {
        /// Its `id`, as `querent key list` shows it
        id: String,
    },
}

pub fn attribute(text: &str) -> Result<(String, String), String> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE, such as region=EU")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}

fn own<T: FromStr>(text: &str) -> Result<Own<T>, String> {
    match text.trim() {
        "default" => Ok(Own(None)),
        number => match number.parse() {
            Ok(number) => Ok(Own(Some(number))),
            Err(_) => Err("give a number, or `default`".to_owned()),
        },
    }
}

/// A date is its first moment in UTC.
fn expiry(text: &str) -> Result<Timestamp, String> {
    let from_now = |(unit, seconds): (char, i64)| {
        let count: u32 = text.strip_suffix(unit)?.parse().ok()?;
        Timestamp::now().checked_add(SignedDuration::from_secs(i64::from(count) * seconds)).ok()
    };
    let units = [('s', 1), ('m', 60), ('h', 3600), ('d', 86_400)];
    (units.into_iter().find_map(from_now))
        .or_else(|| text.parse().or_else(|_| format!("{text}T00:00:00Z").parse()).ok())
        .ok_or_else(|| {
            "give a time such as 90d, 12h, 2030-01-31 or 2030-01-31T09:00:00Z".to_owned()
        })
}
