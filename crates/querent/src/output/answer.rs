//! An answer, for people.

use querent_agent::{
    Answer, Confidence, Finding, Note, NoteKind, Severity, Status, short_id, words,
};

use super::{Format, aside, error, harmless, one_line, print, print_json, rows, written};
use crate::exit::Failure;

pub fn show(answer: &Answer, format: Format) -> Result<(), Failure> {
    let sql = harmless(answer.sql.as_deref().unwrap_or_default());
    let has_rows = !answer.result.columns.is_empty();
    match format {
        Format::Json => print_json(answer)?,
        _ if answer.status != Status::Answered => {
            let is_broken = matches!(answer.status, Status::Failed | Status::NeedsClarification);
            let open = answer.findings.iter().filter(|it| is_broken && it.is_open()).map(remark);
            let lines = [sql].into_iter().chain(open).chain(memories(answer));
            lines.filter(|it| !it.is_empty()).for_each(|it| aside(&it));
        }
        Format::Csv if has_rows => {
            print(&rows::csv(&answer.result))?;
            aside(format!("{sql}\n{}", remarks(answer).join("\n")).trim_start());
        }
        Format::Table | Format::Csv => {
            let sql = if sql.is_empty() { sql } else { sql + "\n\n" };
            let table = if has_rows { rows::table(&answer.result) + "\n" } else { String::new() };
            print(&format!("{sql}{table}{}\n", remarks(answer).join("\n")))?;
        }
        Format::Markdown => {
            let longest_run = sql.split(|it| it != '`').map(str::len).max().unwrap_or(0);
            let fence = "`".repeat(3.max(longest_run + 1));
            let sql = if sql.is_empty() { sql } else { format!("{fence}sql\n{sql}\n{fence}\n\n") };
            let table =
                if has_rows { rows::markdown(&answer.result) + "\n" } else { String::new() };
            let remarks = Vec::from_iter(remarks(answer).iter().map(|it| rows::markdown_text(it)));
            print(&format!("{sql}{table}{}\n", remarks.join("\n\n")))?;
        }
    }
    answer.output.iter().for_each(written);
    match (answer.status, &answer.message) {
        (Status::NeedsClarification | Status::Unanswerable, _) if format == Format::Json => {}
        // These are replies, not errors, but no part of a result that a pipe may be reading.
        (Status::NeedsClarification | Status::Unanswerable, Some(message)) => {
            aside(&one_line(message));
            (1..)
                .zip(&answer.choices)
                .for_each(|(at, it)| aside(&one_line(&format!("  {at}. {it}"))));
        }
        (_, message) => message.iter().for_each(|it| error(it)),
    }
    Ok(())
}

/// The commands that go on from an answer, for someone who is not in a chat.
pub fn next_steps(answer: &Answer, format: Format) {
    let Some(conversation) = answer.conversation.as_ref().filter(|_| format != Format::Json) else {
        return;
    };
    let conversation = one_line(conversation);
    if answer.status == Status::NeedsClarification || !answer.choices.is_empty() {
        aside(&format!("Reply with --conversation {conversation}"));
    } else if answer.ran && !answer.verified {
        aside(&format!("Follow up with --conversation {conversation}"));
        aside(&format!("Judge it with `querent feedback {} --right` or --wrong", answer.id));
    }
    for proposal in &answer.proposals {
        aside(&format!("Accept the fact with `querent memory approve {}`", short_id(&proposal.id)));
    }
}

/// The summary, then what the reader should know before trusting it.
fn remarks(answer: &Answer) -> Vec<String> {
    let mut lines = vec![one_line(&answer.summary)];
    if answer.sql.is_none() {
        return lines;
    }
    lines.extend(listed("Filters", answer.filters.iter().cloned()));
    lines.extend(answer.assumptions.iter().map(|it| one_line(it)));
    let is_in_summary = |it: &&Finding| answer.summary.contains(&it.message);
    lines.extend(
        answer.findings.iter().filter(|it| !is_in_summary(it) || it.hint.is_some()).map(remark),
    );
    lines.extend(listed("Used", answer.citations.iter().map(citation)));
    lines.extend(memories(answer));
    let confidence = match answer.confidence {
        Confidence::High => "high",
        Confidence::Medium => "medium",
        Confidence::Low => "low",
    };
    let author =
        if answer.verified { "verified" } else { answer.model.as_deref().unwrap_or("no model") };
    let seconds = answer.timings_ms.total.as_secs_f64();
    lines.push(one_line(&format!("Confidence: {confidence} · {author} · {seconds:.1} s")));
    lines
}

fn listed(label: &str, items: impl Iterator<Item = String>) -> Option<String> {
    let items = Vec::from_iter(items).join("; ");
    (!items.is_empty()).then(|| one_line(&format!("{label}: {items}")))
}

fn memories(answer: &Answer) -> impl Iterator<Item = String> {
    let remembered = answer.remembered.iter().map(|it| format!("Remembered: {}", it.text));
    let proposed =
        answer.proposals.iter().map(|it| format!("The model proposes a fact: {}", it.text));
    remembered.chain(proposed).map(|it| one_line(&it))
}

fn citation(note: &Note) -> String {
    let (kind, what) = match note.kind {
        NoteKind::Term => ("term", &note.name),
        NoteKind::Rule => ("rule", &note.text),
        NoteKind::Fact => ("fact", &note.text),
        NoteKind::Preference => ("preference", &note.text),
        NoteKind::Example => ("verified query", &note.name),
        NoteKind::Lesson => ("lesson from", &note.name),
        NoteKind::Passage => ("document", &note.name),
        NoteKind::Description => ("description of", &note.name),
    };
    let origin = note.origin.as_ref().map(|it| format!(" ({it})")).unwrap_or_default();
    format!("{kind} \"{}\"{origin}", words::shortened(what, 60))
}

fn remark(finding: &Finding) -> String {
    let label = match finding.severity {
        _ if finding.fixed => "Mended",
        Severity::Error => "Error",
        Severity::Warning => "Warning",
        Severity::Note => "Note",
    };
    let hint = finding.hint.iter().filter(|_| !finding.fixed).map(|it| format!("; {it}"));
    one_line(&format!(
        "{label} [{}]: {}{}",
        finding.code,
        finding.message,
        hint.collect::<String>()
    ))
}
