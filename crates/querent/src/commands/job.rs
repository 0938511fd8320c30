//! `querent job` and `querent worker`.

use querent_agent::jobs::{JobSummary, Until, WorkDone};
use querent_agent::{CancellationToken, Querent, words};
use serde_json::json;

use crate::arguments::Job;
use crate::config::Config;
use crate::exit::{Exit, Failure};
use crate::output::{self, Format, progress::Display, rows};

pub async fn run(command: Job, config: &Config) -> Result<Exit, Failure> {
    let (querent, caller) = (Querent::new(config.settings.clone()), &config.caller);
    let (job, news) = match command {
        Job::List => return list(&querent.jobs(caller).await?, config.format).map(|()| Exit::Done),
        Job::Retry { id } => {
            (querent.retry_job(caller, &id).await?, "is due again. `querent worker --once` runs it")
        }
        Job::Discard { id } => (querent.discard_job(caller, &id).await?, "is discarded"),
    };
    match config.format {
        Format::Json => output::print_json(&job)?,
        _ => {
            let line = format!("The {} job of {} {news}.", job.kind, job.source);
            output::print_line(&line)?;
        }
    }
    Ok(Exit::Done)
}

pub async fn work(
    once: bool,
    config: &Config,
    cancel: &CancellationToken,
) -> Result<Exit, Failure> {
    let (querent, display) = (Querent::new(config.settings.clone()), Display::brief());
    let until = if once { Until::Idle } else { Until::Cancelled };
    if !once {
        // Lets the signal handlers be installed, so that the worker can be stopped once it says so.
        tokio::task::yield_now().await;
        display.say("Running jobs as they come. Ctrl-C stops.");
    }
    let work =
        display.during(async |events| querent.work(None, until, events, cancel).await).await?;
    let WorkDone { done, unfinished, failed } = work;
    match config.format {
        Format::Json => output::print_json(&work)?,
        _ => {
            let done = words::counted(done, "job");
            output::print(&format!("{done} done, {unfinished} unfinished, {failed} failed.\n"))?;
        }
    }
    Ok(if once && failed > 0 { Exit::Failed } else { Exit::Done })
}

fn list(jobs: &[JobSummary], format: Format) -> Result<(), Failure> {
    if format == Format::Json {
        return output::print_json(&json!({"jobs": jobs}));
    }
    if jobs.is_empty() {
        output::aside("No job is waiting, running or dead.");
        return Ok(());
    }
    let row = |job: &JobSummary| {
        let state = job.state.name();
        let due = if state == "waiting" { format!("{:.0}", job.run_at) } else { String::new() };
        let JobSummary { id, kind, source, attempts, last_error, .. } = job.clone();
        [id, kind, source, state.into(), due, attempts.to_string(), last_error.unwrap_or_default()]
    };
    let names = ["id", "kind", "source", "state", "due", "failures", "last error"];
    rows::print(&rows::of_texts(names, jobs.iter().map(row)), format)
}
