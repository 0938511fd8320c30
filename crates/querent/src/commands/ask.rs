//! `querent ask`.

use std::time::Instant;

use querent_agent::jobs::Until;
use querent_agent::{Ask, CancellationToken, Database, Querent};

use crate::config::Config;
use crate::exit::{Exit, Failure};
use crate::output::{self, progress::Display};

pub async fn run(ask: Ask, config: &Config, cancel: &CancellationToken) -> Result<Exit, Failure> {
    let ask = Ask { output: config.output.clone(), ..ask };
    ask.validate()?;
    if ask.only_draft && ask.output.is_some() {
        return Err(Failure::usage("--no-run gives no rows for --output. Leave one of them out"));
    }
    let querent = Querent::new(config.settings.clone());
    let source = config.source()?;
    let answer = async |events: &_| {
        let database = querent.open(&config.caller, source, events, cancel).await?;
        let answer = querent.ask(&config.caller, &database, &ask, events, cancel).await;
        answer.map(|it| (it, database))
    };
    let (answer, database) = Display::detailed().during(answer).await?;
    output::answer::show(&answer, config.format)?;
    output::answer::next_steps(&answer, config.format);
    if answer.conversation.is_some() {
        upkeep(&querent, &database, config, cancel).await;
    }
    Ok(answer.status.into())
}

/// The answer is out and saved, so nothing that goes wrong here is a failure.
pub async fn upkeep(
    querent: &Querent,
    database: &Database,
    config: &Config,
    cancel: &CancellationToken,
) {
    let budget = config.settings.upkeep_budget;
    if budget.is_zero() {
        return;
    }
    let (source, until) =
        (Some((&config.caller, database)), Until::Deadline(Instant::now() + budget));
    let work = async |events: &_| querent.work(source, until, events, cancel).await;
    if let Some(error) =
        Display::brief().during(work).await.err().filter(|_| !cancel.is_cancelled())
    {
        output::aside(&output::one_line(&format!("Jobs were left for later: {error}.")));
    }
}
