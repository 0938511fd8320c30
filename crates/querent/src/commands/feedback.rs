//! `querent feedback`.

use querent_agent::{CancellationToken, Database, Events, Querent, Verdict};

use crate::config::Config;
use crate::exit::{Exit, Failure};
use crate::output::{self, Format, one_line, progress::Display};

pub async fn run(
    answer_id: &str,
    verdict: Verdict,
    config: &Config,
    cancel: &CancellationToken,
) -> Result<Exit, Failure> {
    let querent = Querent::new(config.settings.clone());
    // The answer knows its source. --db only helps where that needs a password.
    let database = match &config.db {
        Some(name) => querent.open(&config.caller, name, &Events::ignored(), cancel).await.ok(),
        None => None,
    };
    give(&querent, answer_id, verdict, database.as_ref(), config, cancel).await?;
    Ok(Exit::Done)
}

pub async fn give(
    querent: &Querent,
    answer_id: &str,
    verdict: Verdict,
    database: Option<&Database>,
    config: &Config,
    cancel: &CancellationToken,
) -> Result<(), Failure> {
    let give = async |events: &_| {
        querent.feedback(&config.caller, answer_id, verdict, database, events, cancel).await
    };
    let feedback = Display::brief().during(give).await?;
    if config.format == Format::Json {
        return output::print_json(&feedback);
    }
    let question = &feedback.question;
    let headline = match feedback.verdict {
        Verdict::Right => format!("Verified. \"{question}\" now runs this query, with no model."),
        Verdict::Wrong { sql: Some(_) } => {
            format!("Corrected. \"{question}\" now runs your query.")
        }
        Verdict::Wrong { sql: None } => {
            "Marked wrong. Give the right query, and Querent learns from it.".to_owned()
        }
    };
    let lines = [&headline].into_iter().chain(&feedback.notes);
    output::print(&lines.map(|it| one_line(it) + "\n").collect::<String>())
}
