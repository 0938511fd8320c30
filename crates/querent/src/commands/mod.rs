//! One module for each command.

mod access;
mod ask;
pub mod chat;
mod check;
mod conversation;
mod doctor;
mod eval;
mod feedback;
mod host;
mod job;
mod key;
mod knowledge;
mod mcp;
mod memory;
mod model;
mod search;
mod serve;
mod shell_help;
mod source;
mod sql;
mod store;
mod user;

use querent_agent::{Ask, CancellationToken, Database, Error, Querent, Verdict};

use crate::arguments::{Command, Feedback};
use crate::config::Config;
use crate::exit::{Exit, Failure};
use crate::output::progress::Display;

/// Enough to tell a server to stop a query.
const TIDYING_TIME: std::time::Duration = std::time::Duration::from_secs(3);

pub async fn run(
    command: Command,
    config: &Config,
    cancel: &CancellationToken,
) -> Result<Exit, Failure> {
    match command {
        Command::Ask { question, no_run, conversation } => {
            let question = text_of(question, cancel).await?;
            ask::run(
                Ask { question, only_draft: no_run, conversation, ..Ask::default() },
                config,
                cancel,
            )
            .await
        }
        Command::Chat { conversation } => chat::run(conversation, config, cancel).await,
        Command::Feedback(Feedback { answer_id, right, sql, .. }) => {
            let verdict = match sql {
                _ if right => Verdict::Right,
                Some(sql) => Verdict::Wrong { sql: Some(text_of(sql, cancel).await?) },
                None => Verdict::Wrong { sql: None },
            };
            promptly(feedback::run(&answer_id, verdict, config, cancel), cancel).await
        }
        Command::Memory(command) => promptly(memory::run(command, config, cancel), cancel).await,
        Command::Conversation(command) => {
            promptly(conversation::run(command, config), cancel).await
        }
        Command::Sql { sql } => sql::run(&text_of(sql, cancel).await?, config, cancel).await,
        Command::Check(arguments) => check::run(arguments, config, cancel).await,
        Command::Search(arguments) => {
            let text = text_of(arguments.words.clone(), cancel).await?;
            search::run(&text, &arguments, config, cancel).await
        }
        Command::Eval(arguments) => eval::run(&arguments, config, cancel).await,
        Command::Serve(_) => serve::run(config, cancel).await,
        Command::Mcp { server } => mcp::run(server.as_deref(), config, cancel).await,
        Command::Source(command) => promptly(source::run(command, config, cancel), cancel).await,
        Command::User(command) => promptly(user::run(command, config, cancel), cancel).await,
        Command::Key(command) => promptly(key::run(command, config), cancel).await,
        Command::Knowledge(command) => {
            promptly(knowledge::run(command, config, cancel), cancel).await
        }
        Command::Share(command) => promptly(access::share(command, config, cancel), cancel).await,
        Command::Policy(command) => promptly(access::policy(command, config, cancel), cancel).await,
        Command::Host(command) => promptly(host::run(command, config), cancel).await,
        Command::Store(command) => promptly(store::run(command, config, cancel), cancel).await,
        Command::Worker { once } => promptly(job::work(once, config, cancel), cancel).await,
        Command::Job(command) => promptly(job::run(command, config), cancel).await,
        Command::Model(command) => model::run(command, config, cancel).await,
        Command::Doctor => doctor::run(config, cancel).await,
        Command::Completions { shell } => shell_help::completions(shell),
        Command::Man { folder } => shell_help::man_pages(&folder),
    }
}

/// The store cannot be cancelled, and needs no tidying: what it has not committed is undone.
async fn promptly(
    work: impl Future<Output = Result<Exit, Failure>>,
    cancel: &CancellationToken,
) -> Result<Exit, Failure> {
    let patience = async {
        cancel.cancelled().await;
        tokio::time::sleep(TIDYING_TIME).await;
    };
    tokio::select! {
        outcome = work => outcome,
        () = patience => Err(Error::Cancelled.into()),
    }
}

/// Shows its progress meanwhile.
async fn open(
    querent: &Querent,
    source: &str,
    config: &Config,
    cancel: &CancellationToken,
) -> Result<Database, Error> {
    let open = async |events: &_| querent.open(&config.caller, source, events, cancel).await;
    Display::brief().during(open).await
}

async fn text_of(argument: String, cancel: &CancellationToken) -> Result<String, Failure> {
    cancel.run_until_cancelled(crate::input::argument(argument)).await.ok_or(Error::Cancelled)?
}
