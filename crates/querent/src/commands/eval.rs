//! `querent eval`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use querent_agent::{CancellationToken, Error, ModelSettings, Prices, Replies, Settings, words};
use querent_eval::report::Report;
use querent_eval::{
    Case, Comparison, DEMO_QUESTIONS, EvalError, Evaluation, Mode, Phase, SavedReport, Selection,
    Step, parse_cases,
};

use crate::config::{Config, variable};
use crate::eval_arguments::{Eval, EvalCommand};
use crate::exit::{Exit, Failure};
use crate::input;
use crate::output::{self, Format, evaluation, progress::Display};

const DEMO: &str = "demo";

pub async fn run(
    arguments: &Eval,
    config: &Config,
    cancel: &CancellationToken,
) -> Result<Exit, Failure> {
    if let Some(EvalCommand::Compare { before, after }) = &arguments.command {
        return compare(before, after, config.format);
    }
    let (source, cases) = (source(arguments, config)?, cases(arguments)?);
    let load_into = match arguments.load_into.clone() {
        Some(url) => Some(super::text_of(url, cancel).await?),
        None => None,
    };
    let (prices, judge) = (prices(arguments, config)?, judge(arguments, &config.settings)?);
    let own_folder = config.settings.cache.join("evaluations");
    prepare_folders(arguments)?;
    let settings = settings(arguments, config)?;

    let display = Display::brief();
    let (mut right, mut has_begun) = (HashMap::new(), false);
    let on_step = |step: Step<'_>| {
        has_begun = true;
        let right: &mut usize = right.entry(step.phase).or_default();
        *right += usize::from(step.outcome.correct);
        if !step.is_earlier {
            display.say(&in_a_line(&step, *right));
        }
    };
    let evaluate = async |events: &_| {
        let evaluation = Evaluation {
            settings: &settings,
            mode: arguments.mode,
            caller: &config.caller,
            source: &source,
            load_into: load_into.as_deref().map(str::trim),
            allows_extra_columns: arguments.allow_extra_columns,
            judge,
            prices,
            folder: &own_folder,
            resumes: arguments.resume,
            events,
            cancel,
        };
        Box::pin(evaluation.run(&cases, on_step)).await
    };
    let outcome = display.during(evaluate).await;
    if outcome.is_err() && has_begun {
        output::aside("The same command with --resume goes on from here.");
    }
    let report = outcome?;

    // Either may fail, and the other must still have the results.
    let saved = save(&report, arguments, &own_folder);
    match config.format {
        Format::Json => output::print_json(&report)?,
        Format::Markdown => output::print(&evaluation::markdown(&report))?,
        _ => output::print(&evaluation::in_words(&report.summary))?,
    }
    saved?;
    match arguments.fail_under {
        Some(least) if report.summary.score.accuracy < least - 1e-9 => {
            let [score, least] = [report.summary.score.accuracy, least].map(evaluation::percent);
            output::error(&format!("{score} are right, and --fail-under asks for {least}"));
            Ok(Exit::Failed)
        }
        _ => Ok(Exit::Done),
    }
}

fn is_demo(arguments: &Eval) -> bool {
    arguments.questions.as_ref().is_some_and(|it| it.as_os_str() == DEMO)
}

fn source(arguments: &Eval, config: &Config) -> Result<String, Failure> {
    match (&arguments.databases, &config.db) {
        (Some(folder), _) => {
            Ok(folder.join("{db_id}").join("{db_id}.sqlite").display().to_string())
        }
        // `db` may be a standing setting for the user's own database.
        _ if is_demo(arguments) => Ok(DEMO.to_owned()),
        (None, Some(source)) => Ok(source.clone()),
        (None, None) => Err(Failure::usage("no database is named. Give --databases DIR, or --db")),
    }
}

fn cases(arguments: &Eval) -> Result<Vec<Case>, Failure> {
    let cases = match &arguments.questions {
        Some(path) if !is_demo(arguments) => {
            parse_cases(&input::read(path)?.text).map_err(|error| in_file(path, &error))?
        }
        _ => parse_cases(DEMO_QUESTIONS)?,
    };
    let is_playbook = arguments.mode == Mode::Playbook;
    if is_playbook && arguments.split.is_some() {
        return Err(Failure::usage("a playbook needs both splits. Leave out --split"));
    }
    let selection = Selection {
        difficulties: arguments.difficulty.clone(),
        split: arguments.split,
        counts_each_split: is_playbook,
        every: arguments.every,
        limit: arguments.limit,
    };
    Ok(selection.apply(cases)?)
}

fn settings(arguments: &Eval, config: &Config) -> Result<Settings, Failure> {
    let mut settings = config.settings.clone();
    settings.model_explains = arguments.explain;
    settings.without.extend(&arguments.without);
    if let Some(path) = &arguments.replies {
        let replies = Replies::open(path, arguments.replay_only).map_err(Error::from)?;
        settings.now = settings.now.or(replies.earlier_day());
        settings.replies = Some(Arc::new(replies));
    }
    Ok(settings)
}

fn prices(arguments: &Eval, config: &Config) -> Result<Option<Prices>, Failure> {
    let stored = &config.server.limits;
    let cached = arguments.cached_input_price.or(stored.cached_input_price);
    let output = arguments.output_price.or(stored.output_price);
    Prices::of(arguments.input_price.or(stored.input_price), cached, output).map_err(Failure::usage)
}

/// It has a server and a key of its own, so that the model's key goes nowhere else.
fn judge(arguments: &Eval, settings: &Settings) -> Result<Option<ModelSettings>, Failure> {
    let Some(choice) = arguments.judge.clone() else { return Ok(None) };
    if choice.is_hosted() && !settings.shares_values {
        return Err(Failure::usage(
            "a judge must see the rows, and --share-values is off. Name a local --judge, or none",
        ));
    }
    let usual = choice.usual_key_variable().filter(|_| arguments.judge_url.is_none());
    let api_key = variable("QUERENT_JUDGE_API_KEY").or_else(|| variable(usual?)).map(Into::into);
    let base_url = arguments.judge_url.clone();
    Ok(Some(ModelSettings { choice, base_url, api_key, ..settings.model.clone() }))
}

fn in_a_line(step: &Step<'_>, right: usize) -> String {
    let Step { done, total, outcome, .. } = step;
    let phase = match step.phase {
        Phase::BeforeLearning => " before learning",
        Phase::Learning => " while learning",
        Phase::Scoring => "",
    };
    let verdict = if outcome.correct { "right" } else { "wrong" };
    let question = words::shortened(&outcome.question, 70);
    format!("{done}/{total} ({right} right{phase}) {verdict}: {question}")
}

/// A report that cannot be written should stop the run now, not at its end.
fn prepare_folders(arguments: &Eval) -> Result<(), Failure> {
    if let Some(report) = &arguments.report {
        let place =
            |path: &PathBuf| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
        let mut inputs = arguments.questions.iter().chain(&arguments.replies);
        if report.is_dir() || inputs.any(|it| place(it) == place(report)) {
            return Err(Failure::usage(format!(
                "{} is a folder, or a file that this run reads. Choose another --report",
                report.display()
            )));
        }
    }
    let beside = arguments.report.as_deref().and_then(Path::parent).map(|it| (it, "--report"));
    let named = arguments.reports.as_deref().map(|it| (it, "--reports"));
    beside.into_iter().chain(named).try_for_each(|(folder, flag)| create_folder(folder, flag))
}

fn create_folder(folder: &Path, flag: &str) -> Result<(), Failure> {
    std::fs::create_dir_all(folder).map_err(|error| {
        let (folder, cause) = (folder.display(), input::cause(&error));
        Failure::usage(format!("cannot write in {folder}: {cause}. Choose another {flag}"))
    })
}

fn save(report: &Report, arguments: &Eval, own_folder: &Path) -> Result<(), Failure> {
    arguments.report.as_deref().map(|it| write(report, it)).transpose()?;
    match &arguments.reports {
        Some(folder) => write_both(report, folder),
        None if arguments.report.is_some() => Ok(()),
        // Nobody asked for these, so a cache that cannot be written is no failure.
        None => {
            let written =
                create_folder(own_folder, "--cache").and_then(|()| write_both(report, own_folder));
            written.err().iter().for_each(|it| output::aside(&output::one_line(&it.message)));
            Ok(())
        }
    }
}

fn write_both(report: &Report, folder: &Path) -> Result<(), Failure> {
    let time = report.created_at.strftime("%Y%m%dT%H%M%SZ").to_string();
    let (mut path, mut number) = (folder.join(format!("eval-{time}.json")), 1);
    while path.exists() {
        number += 1;
        path = folder.join(format!("eval-{time}_{number}.json"));
    }
    write(report, &path)?;
    write(report, &path.with_extension("md"))?;
    output::aside(&output::one_line(&format!("Wrote {} and its .md.", path.display())));
    Ok(())
}

fn write(report: &Report, path: &Path) -> Result<(), Failure> {
    let text = match path.extension().is_some_and(|it| it.eq_ignore_ascii_case("md")) {
        true => evaluation::markdown(report),
        false => {
            serde_json::to_string_pretty(report).map_err(|it| Failure::new(it.to_string()))? + "\n"
        }
    };
    input::write_whole(path, text.as_bytes())
}

fn compare(before: &Path, after: &Path, format: Format) -> Result<Exit, Failure> {
    let read = |path: &Path| {
        SavedReport::parse(&input::read(path)?.text).map_err(|error| in_file(path, &error))
    };
    let comparison = Comparison::of(&read(before)?, &read(after)?);
    match format {
        Format::Json => output::print_json(&comparison)?,
        _ => output::print(&evaluation::changes(&comparison, format == Format::Markdown))?,
    }
    Ok(Exit::Done)
}

fn in_file(path: &Path, error: &EvalError) -> Failure {
    Failure::new(format!("{}: {error}", path.display()))
}
