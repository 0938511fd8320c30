//! One module for each command.

mod ask;
mod check;
mod doctor;
mod eval;
mod model;
mod source;
mod sql;
mod store;

use querent_agent::{CancellationToken, Error};

use crate::arguments::Command;
use crate::config::Config;
use crate::exit::{Exit, Failure};

pub async fn run(
    command: Command,
    config: &Config,
    cancel: &CancellationToken,
) -> Result<Exit, Failure> {
    match command {
        Command::Ask { question, no_run } => {
            ask::run(text_of(question, cancel).await?, no_run, config, cancel).await
        }
        Command::Sql { sql } => sql::run(&text_of(sql, cancel).await?, config, cancel).await,
        Command::Check(arguments) => check::run(arguments, config, cancel).await,
        Command::Eval(arguments) => eval::run(&arguments, config, cancel).await,
        Command::Source(command) => source::run(command, config, cancel).await,
        Command::Store(command) => store::run(command, config).await,
        Command::Model(command) => model::run(command, config, cancel).await,
        Command::Doctor => doctor::run(config, cancel).await,
    }
}

async fn text_of(argument: String, cancel: &CancellationToken) -> Result<String, Failure> {
    cancel.run_until_cancelled(crate::input::argument(argument)).await.ok_or(Error::Cancelled)?
}
