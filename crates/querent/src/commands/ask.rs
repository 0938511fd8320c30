//! `querent ask`.

use querent_agent::{Ask, CancellationToken, Querent};

use crate::config::Config;
use crate::exit::{Exit, Failure};
use crate::output::{self, progress::Display};

pub async fn run(
    question: String,
    only_draft: bool,
    config: &Config,
    cancel: &CancellationToken,
) -> Result<Exit, Failure> {
    let ask = Ask { question, only_draft, ..Ask::default() };
    ask.validate()?;
    let querent = Querent::new(config.settings.clone());
    let database = querent.open(config.source()?).await?;
    let answer = Display::detailed()
        .during(async |events| querent.ask(&config.caller, &database, &ask, events, cancel).await)
        .await?;
    output::answer::show(&answer, config.format)?;
    Ok(answer.status.into())
}
