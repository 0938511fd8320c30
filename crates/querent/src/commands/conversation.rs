//! `querent conversation`.

use querent_agent::{ConversationSummary, Error, PastTurn, Querent, words};
use serde_json::json;

use crate::arguments::Conversation;
use crate::config::Config;
use crate::exit::{Exit, Failure};
use crate::output::{self, Format, harmless, one_line, rows};

pub async fn run(command: Conversation, config: &Config) -> Result<Exit, Failure> {
    let (querent, caller) = (Querent::new(config.settings.clone()), &config.caller);
    match command {
        Conversation::List { limit } => {
            list(&querent.conversations(caller, limit).await?, config.format)?;
        }
        Conversation::Show { id, limit } => {
            let turns = querent.past_turns(caller, &id, limit).await?;
            let turns = turns.ok_or_else(|| Error::UnknownConversation(id.clone()))?;
            match config.format {
                Format::Json => output::print_json(&json!({"id": id, "turns": turns}))?,
                _ => output::print(&Vec::from_iter(turns.iter().map(in_words)).join("\n"))?,
            }
        }
        Conversation::Remove { id } => {
            querent.remove_conversation(caller, &id).await?;
            match config.format {
                Format::Json => output::print_json(&json!({"id": id}))?,
                _ => output::print_line(&format!("Removed {id}."))?,
            }
        }
    }
    Ok(Exit::Done)
}

fn list(conversations: &[ConversationSummary], format: Format) -> Result<(), Failure> {
    if format == Format::Json {
        return output::print_json(&json!({"conversations": conversations}));
    }
    if conversations.is_empty() {
        output::aside("There is no conversation yet. Start one with `querent chat`.");
        return Ok(());
    }
    let row = |it: &ConversationSummary| {
        let time = it
            .updated_at
            .to_zoned_datetime(jiff::tz::TimeZone::system())
            .strftime("%Y-%m-%d %H:%M");
        let title = words::shortened(&it.title, 60);
        [it.id.clone(), title, it.turns.to_string(), time.to_string(), it.source.clone()]
    };
    let names = ["id", "first question", "turns", "last used", "source"];
    rows::print(&rows::of_texts(names, conversations.iter().map(row)), format)
}

fn in_words(turn: &PastTurn) -> String {
    let question = one_line(&turn.question);
    let Some(answer) = &turn.answer else {
        return format!(
            "> {question}\nInterrupted. Ask it again to go on from where it stopped.\n"
        );
    };
    let texts = ["sql", "summary", "message"].into_iter().filter_map(|it| answer[it].as_str());
    let lines: String = texts.filter(|it| !it.is_empty()).map(|it| harmless(it) + "\n").collect();
    format!("> {question}\n{lines}Answer {}\n", one_line(answer["id"].as_str().unwrap_or_default()))
}
