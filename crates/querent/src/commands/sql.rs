//! `querent sql`.

use querent_agent::{CancellationToken, Querent, words};

use crate::config::Config;
use crate::exit::{Exit, Failure};
use crate::output::{self, Format, diagnostics, rows};

pub async fn run(sql: &str, config: &Config, cancel: &CancellationToken) -> Result<Exit, Failure> {
    let querent = Querent::new(config.settings.clone());
    let database = querent.open(config.source()?).await?;
    let outcome = querent.run_sql(&config.caller, &database, sql, cancel).await?;
    match (config.format, &outcome.message) {
        (Format::Json, _) => output::print_json(&outcome)?,
        (_, Some(_)) => {}
        (Format::Table, None) => output::print(&rows::table(&outcome.result))?,
        (Format::Csv, None) => output::print(&rows::csv(&outcome.result))?,
        (Format::Markdown, None) => output::print(&rows::markdown(&outcome.result))?,
    }
    match (outcome.findings.first(), &outcome.message) {
        (Some(refusal), _) => output::aside(&diagnostics::render(
            refusal,
            "query",
            sql,
            diagnostics::wants_colour(&std::io::stderr()),
        )),
        (None, Some(message)) => output::error(message),
        (None, None) if outcome.result.truncated => {
            let shown = words::counted(outcome.result.rows.len() as u64, "row");
            output::aside(&format!("The result is cut at {shown}. Raise --max-rows to see more."));
        }
        (None, None) => {}
    }
    Ok(outcome.status.into())
}
