//! `querent knowledge`.

use querent_agent::knowledge::{
    Change, Content, Drafted, Exchange, Held, KnowledgeReport, Listing, Place,
};
use querent_agent::{CancellationToken, Events, Querent, words};
use serde::Serialize;

use crate::config::Config;
use crate::exit::{Exit, Failure};
use crate::knowledge_arguments::{Addition, Knowledge};
use crate::output::{self, Format, harmless, one_line, progress::Display, rows};

/// Of an entry's text, in a list.
const SHOWN_CHARACTERS: usize = 100;

enum Outcome {
    List(Listing),
    Show(Listing),
    Change(&'static str, Change),
    Exchange(Exchange),
    Drafted(Drafted),
    Report(KnowledgeReport),
}

pub async fn run(
    command: Knowledge,
    config: &Config,
    cancel: &CancellationToken,
) -> Result<Exit, Failure> {
    let work = async |events: &_| perform(command, config, events, cancel).await;
    let format = config.format;
    match Display::brief().during(work).await? {
        Outcome::List(listing) if format != Format::Json => list(&listing.entries, format),
        Outcome::List(listing) | Outcome::Show(listing) => {
            let shown = listing.entries.iter().flat_map(in_full);
            report(&listing, shown.collect(), true, format)
        }
        Outcome::Change(verb, change) => report(&change, changed(verb, &change), true, format),
        Outcome::Exchange(done) => {
            let is_clean = done.conflicts.is_empty() && done.faults.is_empty();
            report(&done, exchanged(&done), is_clean, format)
        }
        Outcome::Drafted(done) => {
            let is_fruitful = done.missed.is_empty() || !done.drafted.is_empty();
            report(&done, drafted(&done), is_fruitful, format)
        }
        Outcome::Report(found) => {
            let count = |number: usize, noun| words::counted(number as u64, noun);
            let total = format!(
                "Checked {}: {}.",
                count(found.entries, "entry"),
                count(found.findings.len(), "finding")
            );
            let lines = found.findings.iter().map(ToString::to_string).chain([total]);
            report(&found, lines.collect(), found.findings.is_empty(), format)
        }
    }
}

async fn perform(
    command: Knowledge,
    config: &Config,
    events: &Events,
    cancel: &CancellationToken,
) -> Result<Outcome, Failure> {
    let (querent, caller) = (Querent::new(config.settings.clone()), &config.caller);
    let database = &querent.open(caller, config.source()?, events, cancel).await?;
    Ok(match command {
        Knowledge::List { drafts } => {
            let mut listing =
                querent.list_knowledge(caller, database, None, events, cancel).await?;
            listing.entries.retain(|it| it.entry.draft || !drafts);
            Outcome::List(listing)
        }
        Knowledge::Show { name } => Outcome::Show(
            querent.list_knowledge(caller, database, Some(&name), events, cancel).await?,
        ),
        Knowledge::Describe { name, text, synonym } => {
            let work = querent.describe(
                caller,
                database,
                &name,
                text.as_deref(),
                &synonym,
                events,
                cancel,
            );
            Outcome::Change("Saved", work.await?)
        }
        Knowledge::Add(addition) => {
            let entry = content(addition, cancel).await?.into();
            Outcome::Change(
                "Saved",
                querent.add_knowledge(caller, database, entry, events, cancel).await?,
            )
        }
        Knowledge::Remove { name } => {
            let work = querent.remove_knowledge(caller, database, &name, events, cancel);
            Outcome::Change("Removed", work.await?)
        }
        Knowledge::Approve { names, all } => {
            let names = (!all).then_some(&names[..]);
            let work = querent.approve_knowledge(caller, database, names, events, cancel);
            Outcome::Change("Approved", work.await?)
        }
        Knowledge::Import { path, force } => Outcome::Exchange(
            querent.import_knowledge(caller, database, &path, force, events, cancel).await?,
        ),
        Knowledge::Export { path, force } => Outcome::Exchange(
            querent.export_knowledge(caller, database, &path, force, events, cancel).await?,
        ),
        Knowledge::Init => {
            Outcome::Drafted(querent.draft_knowledge(caller, database, events, cancel).await?)
        }
        Knowledge::Check => {
            Outcome::Report(querent.check_knowledge(caller, database, events, cancel).await?)
        }
    })
}

async fn content(addition: Addition, cancel: &CancellationToken) -> Result<Content, Failure> {
    let columns = |end: String| end.split(',').map(str::to_owned).collect();
    Ok(match addition {
        Addition::Term { name, definition, sql, synonym } => Content::Term {
            name,
            synonyms: synonym,
            definition: definition.unwrap_or_default(),
            sql,
        },
        Addition::Rule { text } => Content::Rule { text },
        Addition::Example { question, sql } => {
            Content::Example { question, sql: super::text_of(sql, cancel).await? }
        }
        Addition::Relationship { from, to } => {
            Content::Relationship { from: columns(from), to: columns(to) }
        }
    })
}

fn report(
    value: &impl Serialize,
    lines: Vec<String>,
    is_clean: bool,
    format: Format,
) -> Result<Exit, Failure> {
    match format {
        Format::Json => output::print_json(value)?,
        _ => output::print(&lines.iter().map(|it| one_line(it) + "\n").collect::<String>())?,
    }
    Ok(if is_clean { Exit::Done } else { Exit::Failed })
}

fn list(entries: &[Held], format: Format) -> Result<Exit, Failure> {
    if entries.is_empty() {
        output::aside(
            "There is nothing to list. See `querent knowledge --help` for ways to add some.",
        );
        return Ok(Exit::Done);
    }
    let row = |held: &Held| {
        let text = paragraphs(&held.entry.content)
            .join(" ")
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        [held.id.clone(), words::shortened(&text, SHOWN_CHARACTERS), place(held)]
    };
    rows::print(&rows::of_texts(["id", "says", "kept in"], entries.iter().map(row)), format)?;
    Ok(Exit::Done)
}

fn place(held: &Held) -> String {
    let place =
        held.origin().filter(|_| held.place != Place::Store).unwrap_or("the store".to_owned());
    if held.entry.draft { format!("{place}, as a draft") } else { place }
}

fn paragraphs(content: &Content) -> Vec<String> {
    let called = |names: &[String]| {
        (!names.is_empty()).then(|| format!("Also called {}.", words::listed(names, "or")))
    };
    match content {
        Content::Description { text, .. }
        | Content::Rule { text }
        | Content::Document { text, .. } => vec![text.clone()],
        Content::Synonyms { synonyms, .. } => called(synonyms).into_iter().collect(),
        Content::Relationship { from, to } => {
            vec![format!("{} refers to {}", from.join(", "), to.join(", "))]
        }
        Content::Term { synonyms, definition, sql, .. } => {
            [Some(definition.clone()), called(synonyms), sql.clone()]
                .into_iter()
                .flatten()
                .collect()
        }
        Content::Example { question, sql } => vec![question.clone(), sql.clone()],
    }
}

fn in_full(held: &Held) -> Vec<String> {
    let text = harmless(&paragraphs(&held.entry.content).join("\n")).replace('\t', "    ");
    let lines = text.trim().lines().map(|it| format!("  {it}").trim_end().to_owned());
    [format!("{} ({})", held.id, place(held))].into_iter().chain(lines).collect()
}

fn changed(verb: &str, change: &Change) -> Vec<String> {
    let mut lines = Vec::new();
    for held in &change.entries {
        lines.push(format!("{verb} {} ({}).", held.id, place(held)));
        let old = change
            .replaced
            .iter()
            .find(|it| it.id() == held.id && it.content != held.entry.content);
        lines.extend(
            old.map(|it| format!("  It was: {}", paragraphs(&it.content).join(" ").trim())),
        );
    }
    if lines.is_empty() {
        lines.push("No draft was waiting.".to_owned());
    }
    lines
}

fn exchanged(done: &Exchange) -> Vec<String> {
    let mut lines: Vec<String> =
        done.faults.iter().chain(&done.conflicts).map(ToString::to_string).collect();
    lines.extend(
        done.removed.iter().map(|id| format!("Removed {id}, which has gone from its file.")),
    );
    lines.extend(
        done.kept
            .iter()
            .map(|id| format!("Kept {id}, which is newer where it is. --force overwrites it.")),
    );
    lines.push(format!(
        "{} added, {} updated, {} removed, {} unchanged, {}, {}.",
        done.added.len(),
        done.updated.len(),
        done.removed.len(),
        done.unchanged,
        words::counted(done.conflicts.len() as u64, "conflict"),
        words::counted(done.faults.len() as u64, "fault"),
    ));
    lines
}

fn drafted(done: &Drafted) -> Vec<String> {
    if done.model_calls == 0 {
        return vec!["Every table and column has a description or a draft.".to_owned()];
    }
    let count = words::counted(done.drafted.len() as u64, "description");
    let mut lines = vec![format!(
        "Drafted {count}. Read them with `querent knowledge list --drafts`, then approve or \
         change them."
    )];
    if !done.missed.is_empty() {
        let missed = words::shortened(&done.missed.join(", "), 4 * SHOWN_CHARACTERS);
        lines.push(format!(
            "The model said nothing usable of {missed}. Run this again, perhaps with another \
             --model."
        ));
    }
    lines
}
