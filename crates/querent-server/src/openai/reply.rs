//! What a chat shows of a turn: its progress inside `<think>`, and then its answer.

use querent_agent::{Answer, Confidence, Finding, Severity, Status, short_id, words};

use super::markdown;
use crate::turns::{Step, TurnEvent};

pub const THINKING_END: &str = "</think>\n\n";
const PROGRESS_CHARACTERS: usize = 300;

pub fn thinking_start(notices: &[&str]) -> String {
    notices.iter().fold("<think>\n".to_owned(), |text, notice| text + "- " + notice + "\n")
}

/// Text that has been sent cannot be redrawn, so a long step gets one line.
#[derive(Default)]
pub struct Progress {
    step: Option<Step>,
}

impl Progress {
    pub fn hear(&mut self, event: &TurnEvent) -> Option<String> {
        let text = match event {
            TurnEvent::Step { step, message, .. } if self.step != Some(*step) => {
                self.step = Some(*step);
                (*message).to_owned()
            }
            TurnEvent::Notice { message } => message.clone(),
            TurnEvent::ToolCall { tool, input } => format!("The model uses {tool}: {input}"),
            TurnEvent::Attempt(attempt) => match &attempt.error {
                Some(error) => format!("That draft failed: {error}"),
                None if attempt.findings.is_empty() => return None,
                None => format!("The checker found: {}", attempt.findings.join(", ")),
            },
            _ => return None,
        };
        Some(format!("- {}\n", markdown::line(&words::shortened(&text, PROGRESS_CHARACTERS))))
    }
}

pub fn of(answer: &Answer) -> String {
    let is_answered = answer.status == Status::Answered;
    let mut blocks = vec![match (answer.status, answer.message.as_deref()) {
        (Status::Refused, Some(cause)) => format!("**Refused:** {}", markdown::inline(cause)),
        (Status::Failed, Some(cause)) => format!("**No answer:** {}", markdown::inline(cause)),
        (_, message) => markdown::line(message.unwrap_or(&answer.summary)),
    }];
    if !answer.choices.is_empty() {
        let numbered = (1..).zip(&answer.choices);
        let choices = numbered.map(|(number, it)| format!("{number}. {}", markdown::line(it)));
        blocks.push(Vec::from_iter(choices).join("\n"));
        blocks.push("Reply with a number, or in your own words.".to_owned());
    }
    if let Some(sql) = &answer.sql {
        blocks.extend((!is_answered).then(|| "This query gave no result:".to_owned()));
        blocks.push(markdown::fenced(sql));
    }
    if !answer.result.columns.is_empty() {
        blocks.push(markdown::table(&answer.result));
    }
    let remarks = remarks(answer).into_iter();
    let items = remarks.map(|(label, text)| format!("- **{label}:** {}", markdown::inline(&text)));
    blocks.push(Vec::from_iter(items).join("\n"));
    let trust = match answer.confidence {
        _ if !is_answered || answer.sql.is_none() => "",
        _ if answer.verified => "A verified query · ",
        Confidence::High => "High confidence · ",
        Confidence::Medium => "Medium confidence · ",
        Confidence::Low => "Low confidence · ",
    };
    blocks.push(format!("*{trust}Answer {}*", answer.id));
    blocks.retain(|it| !it.is_empty());
    blocks.join("\n\n")
}

/// From the last line of a reply, which no data can reach.
pub fn answer_id(reply: &str) -> Option<&str> {
    let (_, id) = reply.trim_end().strip_suffix('*')?.rsplit_once("Answer ")?;
    uuid::Uuid::try_parse(id).is_ok().then_some(id)
}

/// What the reader should know before trusting an answer, as labels and plain texts.
pub fn remarks(answer: &Answer) -> Vec<(&'static str, String)> {
    let is_news = |it: &&Finding| {
        it.fixed || it.is_open() || it.hint.is_some() || !answer.summary.contains(&it.message)
    };
    let mut remarks = Vec::from_iter(answer.findings.iter().filter(is_news).map(|finding| {
        let label = match finding.severity {
            _ if finding.fixed => "Mended",
            Severity::Error => "Error",
            Severity::Warning => "Warning",
            Severity::Note => "Note",
        };
        match finding.hint.as_ref().filter(|_| !finding.fixed) {
            Some(hint) => (label, format!("{}; {hint}", finding.message)),
            None => (label, finding.message.clone()),
        }
    }));
    if answer.sql.is_some() {
        let filters = Some(answer.filters.join("; ")).filter(|it| !it.is_empty());
        remarks.extend(filters.map(|it| ("Filters", it)));
        remarks.extend(answer.assumptions.iter().map(|it| ("Assumed", it.clone())));
        remarks.extend(answer.remembered.iter().map(|it| ("Remembered", it.text.clone())));
    }
    let proposals = answer.proposals.iter().map(|it| format!("{} ({})", it.text, short_id(&it.id)));
    remarks.extend(proposals.map(|it| ("Proposed as a fact, for you to approve", it)));
    remarks
}
