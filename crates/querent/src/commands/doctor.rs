//! `querent doctor`. It downloads nothing.

use querent_agent::{
    CancellationToken, Error, Querent, capabilities, format_size, require_embedded, sqlite_version,
    words,
};
use serde::Serialize;

use crate::config::Config;
use crate::exit::{Exit, Failure};
use crate::input;
use crate::output::{self, Format, one_line, progress::Display};

#[derive(Serialize)]
struct Diagnosis {
    name: &'static str,
    ok: bool,
    /// It works, and should be changed all the same.
    warning: bool,
    detail: String,
}

pub async fn run(config: &Config, cancel: &CancellationToken) -> Result<Exit, Failure> {
    let querent = Querent::new(config.settings.clone());
    let (database, powers) = match database(&querent, config, cancel).await {
        Ok((detail, powers)) => (Ok(detail), powers),
        Err(error) => (Err(error.to_string()), None),
    };
    let outcomes = [
        (
            "version",
            Ok(format!("Querent {}, SQLite {}", env!("CARGO_PKG_VERSION"), sqlite_version())),
        ),
        (
            "settings",
            Ok(config
                .file
                .as_ref()
                .map_or("no config file".to_owned(), |it| it.display().to_string())),
        ),
        ("processor", Ok(processor())),
        ("cache", cache(config)),
        ("model", model(&querent, cancel).await.map_err(|it| it.to_string())),
        ("embeddings", embeddings(&querent, cancel).await.map_err(|it| it.to_string())),
        ("store", store(&querent, config).await.map_err(|it| it.to_string())),
        ("database", database),
    ];
    if cancel.is_cancelled() {
        return Err(Error::Cancelled.into());
    }
    let mut checks = Vec::from(outcomes.map(|(name, outcome)| Diagnosis {
        name,
        ok: outcome.is_ok(),
        warning: false,
        detail: outcome.unwrap_or_else(|it| it),
    }));
    checks.extend(powers.as_deref().map(role));
    let is_well = checks.iter().all(|it| it.ok);
    if config.format == Format::Json {
        output::print_json(&serde_json::json!({"ok": is_well, "checks": checks}))?;
    } else {
        let line = |it: &Diagnosis| {
            format!(
                "{:<5} {:<10} {}\n",
                match (it.ok, it.warning) {
                    (false, _) => "FAIL",
                    (_, true) => "WARN",
                    _ => "ok",
                },
                it.name,
                one_line(&it.detail)
            )
        };
        output::print(&checks.iter().map(line).collect::<String>())?;
    }
    Ok(if is_well { Exit::Done } else { Exit::Failed })
}

fn processor() -> String {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let instructions = match require_embedded() {
        Ok(()) => capabilities().join(", "),
        Err(_) => "hosted models only".to_owned(),
    };
    format!("{}; {instructions}", words::counted(cores as u64, "core"))
}

fn cache(config: &Config) -> Result<String, String> {
    let folder = &config.settings.cache;
    let probe = || {
        std::fs::create_dir_all(folder)?;
        std::io::Write::write_all(&mut tempfile::tempfile_in(folder)?, b"probe")?;
        fs4::available_space(folder)
    };
    match probe() {
        Ok(free) => Ok(format!("{}, with {} free", folder.display(), format_size(free))),
        Err(error) => Err(format!(
            "cannot write in {}: {}. Choose another --cache",
            folder.display(),
            input::cause(&error)
        )),
    }
}

async fn model(querent: &Querent, cancel: &CancellationToken) -> Result<String, Error> {
    let (models, choice) = (querent.models(), &querent.settings().model.choice);
    let needs_download = choice.name() == "local" || choice.name().starts_with("hf:");
    if needs_download && models.find(choice).is_none() {
        require_embedded()?;
        return Ok(format!(
            "{0} is not downloaded yet: the first question fetches it, or `querent model pull {0}`",
            choice.name()
        ));
    }
    let name = Display::brief().during(async |events| models.greet(events, cancel).await).await?;
    Ok(format!("{name} replies"))
}

async fn embeddings(querent: &Querent, cancel: &CancellationToken) -> Result<String, Error> {
    let embeddings = querent.embeddings();
    let Some(identity) = embeddings.identity() else {
        return Ok("none: search goes by words alone".to_owned());
    };
    let try_one = async |events: &_| embeddings.dimensions(events, cancel).await;
    Ok(match Display::brief().during(try_one).await? {
        Some(size) => format!("{identity} gives vectors of {size} numbers"),
        None => format!(
            "{identity} is not downloaded yet: search goes by words alone until it is fetched, \
             as `querent model pull {identity}` does"
        ),
    })
}

async fn store(querent: &Querent, config: &Config) -> Result<String, Error> {
    let home = config.settings.store.home.display();
    Ok(querent
        .sources()
        .describe_store()
        .await?
        .unwrap_or(format!("none yet; it will be in {home}")))
}

/// With what its login could change, where it has one.
async fn database(
    querent: &Querent,
    config: &Config,
    cancel: &CancellationToken,
) -> Result<(String, Option<Vec<String>>), Error> {
    let (Some(source), caller) = (&config.db, &config.caller) else {
        return Ok(("none is named: give --db to try one".to_owned(), None));
    };
    let database = super::open(querent, source, config, cancel).await?;
    let tables =
        words::counted(querent.table_names(caller, &database, cancel).await?.len() as u64, "table");
    let powers = match database.dialect().runs_on_a_server() {
        true => Some(querent.write_powers(caller, &database, cancel).await?),
        false => None,
    };
    Ok((format!("{}, read-only, with {tables}", database.dialect().product()), powers))
}

fn role(powers: &[String]) -> Diagnosis {
    let detail = match powers {
        [] => "it can only read".to_owned(),
        _ => format!(
            "this role can write: it {}. Querent only reads, but a read-only role is safer: see docs/databases.md",
            words::listed(&powers[..powers.len().min(3)], "and")
        ),
    };
    Diagnosis { name: "role", ok: true, warning: !powers.is_empty(), detail }
}
