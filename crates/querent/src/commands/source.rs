//! `querent source`.

use querent_agent::{
    CancellationToken, Indexing, IndexingState, Querent, SourceDescription, SourceEdit,
    SourceSummary, is_url, words,
};
use secrecy::SecretString;
use serde_json::json;

use crate::arguments::Source;
use crate::config::Config;
use crate::exit::{Exit, Failure};
use crate::output::{self, Format, one_line, progress::Display, rows};

pub async fn run(
    command: Source,
    config: &Config,
    cancel: &CancellationToken,
) -> Result<Exit, Failure> {
    let querent = Querent::new(config.settings.clone());
    let (sources, caller, display) = (querent.sources(), &config.caller, Display::brief());
    match command {
        Source::Add { name, location, description } => {
            let location = match location_of(location, cancel).await? {
                Some(given) => given,
                None => config.source()?.into(),
            };
            let description = description.unwrap_or_default();
            let add = async |events: &_| {
                sources.add(caller, &name, &location, &description, events, cancel).await
            };
            report("Added", &display.during(add).await?, config.format)?;
        }
        Source::Edit { name, location, rename, description } => {
            let (location, given) = (location_of(location, cancel).await?, &config.settings.import);
            if rename.is_none()
                && location.is_none()
                && description.is_none()
                && *given == Default::default()
            {
                return Err(Failure::usage(
                    "nothing to change. Give a new location, --rename, --description, or an option for files",
                ));
            }
            let import = Some(given.clone().or(sources.show(caller, &name).await?.summary.import));
            let edit = SourceEdit { name: rename, location, description, import };
            let edit = async |events: &_| sources.edit(caller, &name, edit, events, cancel).await;
            report("Changed", &display.during(edit).await?, config.format)?;
        }
        Source::Refresh { name } => {
            let refresh = async |events: &_| sources.refresh(caller, &name, events, cancel).await;
            report("Refreshed", &display.during(refresh).await?, config.format)?;
        }
        Source::List => list(&sources.list(caller).await?, config.format)?,
        Source::Show { name } => show(&sources.show(caller, &name).await?, config.format)?,
        Source::Remove { name } => match (sources.remove(caller, &name).await?, config.format) {
            (removed, Format::Json) => output::print_json(&removed)?,
            (removed, _) => output::print_line(&format!(
                "Removed {}. The database itself is as it was.",
                removed.name
            ))?,
        },
    }
    Ok(Exit::Done)
}

/// `-` reads it from standard input, which keeps a password out of the shell's history.
async fn location_of(
    parts: Vec<String>,
    cancel: &CancellationToken,
) -> Result<Option<SecretString>, Failure> {
    if parts.len() > 1 && parts.iter().any(|it| is_url(it)) {
        return Err(Failure::usage(
            "a source is one URL, or files. Put a URL that has spaces in quotes",
        ));
    }
    let text = super::text_of(parts.join("\n"), cancel).await?.replace("\r\n", "\n");
    Ok(Some(text.trim()).filter(|it| !it.is_empty()).map(Into::into))
}

fn report(verb: &str, source: &SourceDescription, format: Format) -> Result<(), Failure> {
    if format == Format::Json {
        return output::print_json(source);
    }
    let SourceSummary { name, location, .. } = &source.summary;
    let tables = words::counted(source.tables.len() as u64, "table");
    let headline = format!("{verb} {name}: {location}, with {tables}. Ask it with --db {name}");
    let changes = source.changes.iter().map(|it| format!("  {it}"));
    output::print(
        &[headline].into_iter().chain(changes).map(|it| one_line(&it) + "\n").collect::<String>(),
    )
}

fn list(sources: &[SourceSummary], format: Format) -> Result<(), Failure> {
    if format == Format::Json {
        return output::print_json(&json!({"sources": sources}));
    }
    if sources.is_empty() {
        output::aside("No source is registered. Add one with `querent source add NAME LOCATION`.");
        return Ok(());
    }
    let row = |it: &SourceSummary| {
        [&it.name, &it.dialect, &it.location, &it.description].map(String::clone)
    };
    rows::print(
        &rows::of_texts(["name", "dialect", "location", "description"], sources.iter().map(row)),
        format,
    )
}

fn show(source: &SourceDescription, format: Format) -> Result<(), Failure> {
    if format == Format::Json {
        return output::print_json(source);
    }
    let SourceSummary { name, dialect, location, description, import, .. } = &source.summary;
    let mut lines = vec![format!("{name} ({dialect}): {location}"), description.clone()];
    for (option, value) in
        json!(import).as_object().into_iter().flatten().filter(|it| !it.1.is_null())
    {
        lines.push(format!("--{} {value}", option.replace('_', "-")));
    }
    let Indexing { state, done, total } = source.indexing;
    match state {
        IndexingState::Ready => {}
        IndexingState::Indexing => lines.push(format!("Indexed {done} of {total} texts so far.")),
        IndexingState::Failed => {
            lines.push(format!("Indexing failed at {done} of {total}. See `querent job list`."));
        }
    }
    for table in &source.tables {
        let columns = table
            .columns
            .iter()
            .map(|it| format!("{} {}", it.name, it.declared_type).trim_end().to_owned());
        let role = if table.is_view { " (view)" } else { "" };
        lines.push(format!("  {}{role}: {}", table.name, columns.collect::<Vec<_>>().join(", ")));
    }
    output::print(
        &lines.iter().filter(|it| !it.is_empty()).map(|it| one_line(it) + "\n").collect::<String>(),
    )
}
