//! `querent eval`.

use std::sync::Arc;

use querent_agent::{CancellationToken, Error, Querent, Replies};
use querent_eval::{COMPARED_ROWS, Evaluation, Outcome, Selection, Summary, parse_cases};

use crate::config::Config;
use crate::eval_arguments::Eval;
use crate::exit::{Exit, Failure};
use crate::input;
use crate::output::{self, Format, progress::Display};

pub async fn run(
    arguments: &Eval,
    config: &Config,
    cancel: &CancellationToken,
) -> Result<Exit, Failure> {
    let source = match (&arguments.databases, &config.db) {
        (Some(folder), _) => folder.join("{db_id}").join("{db_id}.sqlite").display().to_string(),
        (None, Some(source)) => source.clone(),
        (None, None) => {
            return Err(Failure::usage("no database is named. Give --databases DIR, or --db"));
        }
    };
    let cases = parse_cases(&input::read(&arguments.questions)?.text);
    let cases = cases
        .map_err(|error| Failure::new(format!("{}: {error}", arguments.questions.display())))?;
    let (every, limit) = (arguments.every, arguments.limit);
    let cases =
        Selection { difficulties: arguments.difficulty.clone(), every, limit }.apply(cases)?;
    let folder = arguments
        .report
        .as_deref()
        .and_then(|it| it.parent())
        .filter(|it| !it.as_os_str().is_empty());
    if let Some(folder) = folder {
        let created = std::fs::create_dir_all(folder);
        created.map_err(|error| {
            Failure::usage(format!(
                "cannot write in {}: {}. Choose another --report",
                folder.display(),
                input::cause(&error)
            ))
        })?;
    }

    let mut settings = config.settings.clone();
    settings.max_rows = settings.max_rows.max(COMPARED_ROWS);
    // Only rows are scored.
    settings.model_explains = false;
    settings.without.extend(&arguments.without);
    if let Some(path) = &arguments.replies {
        let replies = Replies::open(path, arguments.replay_only).map_err(Error::from)?;
        settings.now = settings.now.or(replies.earlier_day());
        settings.replies = Some(Arc::new(replies));
    }
    let (querent, display) = (Querent::new(settings), Display::brief());
    let (mut done, mut right) = (0, 0);
    let on_outcome = |outcome: &Outcome| {
        (done, right) = (done + 1, right + usize::from(outcome.correct));
        let verdict = if outcome.correct { "right" } else { "wrong" };
        display.say(&format!(
            "{done}/{} ({right} right) {verdict}: {}",
            cases.len(),
            querent_agent::words::shortened(&outcome.question, 70)
        ));
    };
    let evaluate = async |events: &_| {
        Evaluation { querent: &querent, caller: &config.caller, source: &source, events, cancel }
            .run(&cases, on_outcome)
            .await
    };
    let report = display.during(evaluate).await?;

    match config.format {
        Format::Json => output::print_json(&report)?,
        _ => output::print(&in_words(&report.summary))?,
    }
    if let Some(path) = &arguments.report {
        let json = serde_json::to_string_pretty(&report)
            .map_err(|error| Failure::new(error.to_string()))?;
        input::write_whole(path, (json + "\n").as_bytes())?;
    }
    Ok(Exit::Done)
}

fn in_words(summary: &Summary) -> String {
    let Summary { correct, total, accuracy, answered, median_ms, .. } = summary;
    let model = output::one_line(summary.model.as_deref().unwrap_or("no model"));
    let mut text = format!(
        "{correct} of {total} right ({:.1}%), {answered} answered, with {model}. Median time {median_ms:.0} ms.\n",
        accuracy * 100.0
    );
    if let Some(it) = &summary.follow_ups {
        text += &format!("Follow-up turns: {} of {} right.\n", it.correct, it.total);
    }
    if summary.declined > 0 {
        text += &format!("{} were declined as unanswerable.\n", summary.declined);
    }
    if summary.gold_errors > 0 {
        text += &format!(
            "{} could not be scored and count as wrong: see gold_error in the report.\n",
            summary.gold_errors
        );
    }
    if let Some(it) = &summary.drafts {
        text += &format!(
            "Drafts as written: {} right, {} run and are wrong, {} fail.\n",
            it.right, it.silent_misses, it.failing
        );
        text += &format!(
            "Flagged: {} of the wrong that run, {} of the right.\n",
            it.silent_misses_flagged, it.right_flagged
        );
        text += &format!(
            "Won {}, spoiled {}. Median check {:.2} ms, probes aside.\n",
            it.won, it.spoiled, it.median_check_ms
        );
    }
    text
}
