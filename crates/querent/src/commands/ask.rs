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
    let ask = Ask { question, only_draft, output: config.output.clone(), ..Ask::default() };
    ask.validate()?;
    if only_draft && ask.output.is_some() {
        return Err(Failure::usage("--no-run gives no rows for --output. Leave one of them out"));
    }
    let querent = Querent::new(config.settings.clone());
    let source = config.source()?;
    let answer = async |events: &_| {
        let database = querent.open(&config.caller, source, events, cancel).await?;
        querent.ask(&config.caller, &database, &ask, events, cancel).await
    };
    let answer = Display::detailed().during(answer).await?;
    output::answer::show(&answer, config.format)?;
    Ok(answer.status.into())
}
