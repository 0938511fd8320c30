//! `querent search`.

use std::time::Duration;

use querent_agent::{CancellationToken, Querent, Search, SearchReport, words};

use crate::arguments;
use crate::config::Config;
use crate::exit::{Exit, Failure};
use crate::output::{self, Format, progress::Display, rows};

const SHOWN_COLUMNS: usize = 6;
const SHOWN_CHARACTERS: usize = 120;

pub async fn run(
    text: &str,
    given: &arguments::Search,
    config: &Config,
    cancel: &CancellationToken,
) -> Result<Exit, Failure> {
    let lines = text.lines().filter(|it| given.each_line && !it.trim().is_empty());
    let mut all: Vec<&str> = lines.collect();
    if all.is_empty() {
        all.push(text);
    }
    let search = |words, wait| Search { words, limit: given.limit.into(), wait };
    all.iter().try_for_each(|it| search(it, Duration::ZERO).validate())?;

    let querent = Querent::new(config.settings.clone());
    let (caller, source) = (&config.caller, config.source()?);
    let database = super::open(&querent, source, config, cancel).await?;
    let mut wait = Duration::from_secs(given.wait.into());
    for words in all {
        let search = search(words, std::mem::take(&mut wait));
        let find =
            async |events: &_| querent.search(caller, &database, search, events, cancel).await;
        show(&Display::brief().during(find).await?, config.format)?;
    }
    Ok(Exit::Done)
}

fn show(report: &SearchReport, format: Format) -> Result<(), Failure> {
    let SearchReport { tables, values, knowledge, .. } = report;
    if format == Format::Json {
        return output::print_json(report);
    }
    if tables.is_empty() && knowledge.is_empty() {
        output::aside(
            "Nothing matches. Try other words, or describe the tables with `querent knowledge`.",
        );
        return Ok(());
    }
    let tables = tables.iter().map(|it| {
        let mut columns = it.columns[..it.columns.len().min(SHOWN_COLUMNS)].join(", ");
        if it.columns.len() > SHOWN_COLUMNS {
            columns += ", …";
        }
        ["table".to_owned(), it.name.clone(), format!("{:.2}", it.score), columns]
    });
    let values = values.iter().map(|it| {
        ["value".to_owned(), format!("{}.{}", it.table, it.column), String::new(), it.value.clone()]
    });
    let notes = knowledge.iter().map(|it| {
        let (kind, note) = (format!("{:?}", it.note.kind).to_lowercase(), &it.note);
        let text = note.sql.as_ref().filter(|_| note.text.is_empty()).unwrap_or(&note.text);
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        [
            kind,
            note.name.clone(),
            format!("{:.2}", it.score),
            words::shortened(&text, SHOWN_CHARACTERS),
        ]
    });
    let found = tables.chain(values).chain(notes);
    rows::print(&rows::of_texts(["kind", "name", "score", "matches"], found), format)
}
