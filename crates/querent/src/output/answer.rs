//! An answer, for people.

use querent_agent::{Answer, Confidence, Finding, Severity, Status};

use super::{Format, aside, error, harmless, one_line, print, print_json, rows, written};
use crate::exit::Failure;

pub fn show(answer: &Answer, format: Format) -> Result<(), Failure> {
    let sql = harmless(answer.sql.as_deref().unwrap_or_default());
    match format {
        Format::Json => print_json(answer)?,
        _ if answer.status != Status::Answered => {
            let open = answer
                .findings
                .iter()
                .filter(|it| answer.status == Status::Failed && it.is_open())
                .map(remark);
            [sql].into_iter().chain(open).filter(|it| !it.is_empty()).for_each(|it| aside(&it));
        }
        Format::Csv if answer.ran => {
            print(&rows::csv(&answer.result))?;
            aside(&format!("{sql}\n{}", remarks(answer).join("\n")));
        }
        Format::Table | Format::Csv => {
            let table = if answer.ran { rows::table(&answer.result) + "\n" } else { String::new() };
            print(&format!("{sql}\n\n{table}{}\n", remarks(answer).join("\n")))?;
        }
        Format::Markdown => {
            let longest_run = sql.split(|it| it != '`').map(str::len).max().unwrap_or(0);
            let fence = "`".repeat(3.max(longest_run + 1));
            let table =
                if answer.ran { rows::markdown(&answer.result) + "\n" } else { String::new() };
            let remarks: Vec<String> =
                remarks(answer).iter().map(|it| rows::markdown_text(it)).collect();
            print(&format!("{fence}sql\n{sql}\n{fence}\n\n{table}{}\n", remarks.join("\n\n")))?;
        }
    }
    answer.output.iter().for_each(written);
    answer.message.iter().for_each(|message| error(message));
    Ok(())
}

/// The summary, then what the reader should know before trusting it.
fn remarks(answer: &Answer) -> Vec<String> {
    let mut lines = vec![one_line(&answer.summary)];
    lines.extend(answer.assumptions.iter().map(|it| one_line(it)));
    let is_in_summary = |it: &&Finding| answer.summary.contains(&it.message);
    lines.extend(
        answer.findings.iter().filter(|it| !is_in_summary(it) || it.hint.is_some()).map(remark),
    );
    let confidence = match answer.confidence {
        Confidence::High => "high",
        Confidence::Medium => "medium",
        Confidence::Low => "low",
    };
    let model = one_line(answer.model.as_deref().unwrap_or("no model"));
    lines.push(format!(
        "Confidence: {confidence} · {model} · {:.1} s",
        answer.timings_ms.total.as_secs_f64()
    ));
    lines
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
