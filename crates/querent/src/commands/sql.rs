//! `querent sql`.

use querent_agent::{CancellationToken, Querent, words};

use crate::config::Config;
use crate::exit::{Exit, Failure};
use crate::output::{self, Format, diagnostics, progress::Display, rows};

pub async fn run(sql: &str, config: &Config, cancel: &CancellationToken) -> Result<Exit, Failure> {
    let querent = Querent::new(config.settings.clone());
    let (caller, source) = (&config.caller, config.source()?);
    let run = async |events: &_| {
        let database = querent.open(caller, source, events, cancel).await?;
        querent.run_sql(caller, &database, sql, config.output.as_deref(), events, cancel).await
    };
    let outcome = Display::brief().during(run).await?;
    match (config.format, &outcome.message, &outcome.output) {
        (Format::Json, ..) => output::print_json(&outcome)?,
        (format, None, None) => rows::print(&outcome.result, format)?,
        _ => {}
    }
    let in_colour = diagnostics::wants_colour(&std::io::stderr());
    match (outcome.findings.first(), &outcome.message, &outcome.output) {
        (Some(refusal), ..) => {
            output::aside(&diagnostics::render(refusal, "query", sql, in_colour))
        }
        (None, Some(message), _) => output::error(message),
        (None, None, Some(written)) => output::written(written),
        (None, None, None) if outcome.result.truncated => {
            let shown = words::counted(outcome.result.rows.len() as u64, "row");
            output::aside(&format!(
                "The result is cut at {shown}. Raise --max-rows to see more, or write all to a file with --output."
            ));
        }
        (None, None, None) => {}
    }
    Ok(outcome.status.into())
}
