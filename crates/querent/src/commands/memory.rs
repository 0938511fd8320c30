//! `querent memory`.

use querent_agent::{
    CancellationToken, Database, Error, Lesson, Memory, MemoryKind, Querent, short_id,
};
use serde::Serialize;
use serde_json::json;

use crate::arguments;
use crate::config::Config;
use crate::exit::{Exit, Failure};
use crate::output::{self, Format, rows};

pub async fn run(
    command: arguments::Memory,
    config: &Config,
    cancel: &CancellationToken,
) -> Result<Exit, Failure> {
    let querent = Querent::new(config.settings.clone());
    let open = async |source: Option<&str>| match source {
        Some(source) => super::open(&querent, source, config, cancel).await.map(Some),
        None => Ok(None),
    };
    match command {
        arguments::Memory::List => {
            list(&querent, open(config.db.as_deref()).await?.as_ref(), config).await?;
        }
        arguments::Memory::Add { text, preference } => {
            let source = config.db.as_deref().filter(|_| !preference);
            let memory =
                querent.remember(&config.caller, open(source).await?.as_ref(), &text).await?;
            let done = match memory.kind {
                MemoryKind::Preference => "Remembered, for every source",
                MemoryKind::Fact => "Remembered, for this source",
            };
            report(done, &memory.text, &memory, config)?;
        }
        arguments::Memory::Approve { id } => approve(&querent, &id, config).await?,
        arguments::Memory::Forget { id } => forget(&querent, &id, config).await?,
    }
    Ok(Exit::Done)
}

pub async fn list(
    querent: &Querent,
    database: Option<&Database>,
    config: &Config,
) -> Result<(), Failure> {
    let memories = querent.memories(&config.caller, database).await?;
    let lessons = querent.lessons(&config.caller, database).await?;
    if config.format == Format::Json {
        return output::print_json(&json!({"memories": memories, "lessons": lessons}));
    }
    if memories.is_empty() && lessons.is_empty() {
        output::aside("Nothing is remembered. Add something with `querent memory add TEXT`.");
        return Ok(());
    }
    let all = memories.iter().map(memory_row).chain(lessons.iter().map(lesson_row));
    rows::print(&rows::of_texts(["id", "kind", "text", "state"], all), config.format)
}

fn memory_row(memory: &Memory) -> [String; 4] {
    let kind = if memory.kind == MemoryKind::Fact { "fact" } else { "preference" };
    let state = if memory.approved { "in use" } else { "waits for approval" };
    [short_id(&memory.id), kind, &memory.text, state].map(str::to_owned)
}

fn lesson_row(lesson: &Lesson) -> [String; 4] {
    let state = if lesson.retired { "retired" } else { "in use" };
    let state = format!("{state}; helped {}, harmed {}", lesson.helped, lesson.harmed);
    [short_id(&lesson.id), "lesson", &lesson.text, &state].map(str::to_owned)
}

pub async fn approve(querent: &Querent, id: &str, config: &Config) -> Result<(), Failure> {
    let memory = querent.approve_memory(&config.caller, id).await?;
    report("Approved", &memory.text, &memory, config)
}

pub async fn forget(querent: &Querent, id: &str, config: &Config) -> Result<(), Failure> {
    match querent.forget_memory(&config.caller, id).await {
        Ok(memory) => report("Forgot", &memory.text, &memory, config),
        Err(Error::UnknownMemory(_)) => {
            let lesson = querent.forget_lesson(&config.caller, id).await?;
            report("Forgot", &lesson.text, &lesson, config)
        }
        Err(error) => Err(error.into()),
    }
}

fn report(done: &str, text: &str, item: &impl Serialize, config: &Config) -> Result<(), Failure> {
    match config.format {
        Format::Json => output::print_json(item),
        _ => output::print_line(&format!("{done}: {text}")),
    }
}
