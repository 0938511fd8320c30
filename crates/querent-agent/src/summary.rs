//! What an answer says about its own making: its assumptions, its findings, and why it failed.

use querent_sql::check::{Checked, Finding, Timing, UNCHECKED};
use querent_sql::question::Question;
use querent_sql::{Span, words};

pub(crate) fn assumptions(question: &Question, timings: &[Timing]) -> Vec<String> {
    let mut assumptions = Vec::new();
    for Timing { period, data_ends, confirmed } in timings.iter().filter(|it| !it.period.qualified)
    {
        let today = match period.relative {
            true => format!(
                ", as today is {} ({})",
                question.now.date(),
                crate::prompt::zone_name(&question.now)
            ),
            false => String::new(),
        };
        if *confirmed {
            assumptions.push(format!("\"{}\" is taken as {period}{today}.", period.words));
        } else if period.relative {
            assumptions.push(format!(
                "\"{}\" would be {period}{today}. The query draws its own edges: see the SQL.",
                period.words
            ));
        }
        let last_asked = period
            .end
            .and_then(|end| end.yesterday().ok())
            .unwrap_or(question.now.date())
            .min(question.now.date());
        match data_ends {
            Some((column, last)) if period.start.is_some_and(|start| *last < start) => {
                assumptions.push(format!(
                    "The data ends earlier: the last {column} is {last}, before this period starts."
                ));
            }
            Some((column, last)) if *last < last_asked => {
                assumptions.push(format!(
                    "The data ends earlier than this period does: the last {column} is {last}."
                ));
            }
            _ => {}
        }
    }
    assumptions.dedup();
    if asks_for_a_change(question) {
        assumptions.push("Querent only reads: nothing was changed.".to_owned());
    }
    assumptions
}

pub(crate) fn asks_for_a_change(question: &Question) -> bool {
    let verbs = [
        "delete", "drop", "truncate", "insert", "update", "remove", "alter", "rename", "erase",
        "set", "add", "create",
    ];
    question.words().find(|it| *it != "please").is_some_and(|first| verbs.contains(&first))
}

pub(crate) fn of_reply_without_sql(reply: &str, cut_off: bool) -> String {
    let cause = match (cut_off, reply.is_empty()) {
        (true, _) => "the model's reply was cut off at the length limit.".to_owned(),
        (false, true) => "the model's reply was empty, with no SQL.".to_owned(),
        (false, false) => {
            format!("the model wrote no SQL. It said: \"{}\"", reply.replace('\n', " "))
        }
    };
    format!("{cause} Reword the question, or name another --model")
}

pub(crate) fn of_failure(message: &str, attempts: usize) -> String {
    let attempts = words::counted(attempts as u64, "attempt");
    format!(
        "no query ran in {attempts}: {message}. Reword the question, or name a stronger --model"
    )
}

/// The findings with spans that point into the query that ran, rather than into its draft.
pub(crate) fn findings_for(checked: &Checked, draft: &str) -> Vec<Finding> {
    let sql = checked.query.statement();
    let moved = |span: Span| {
        let text = span.text(draft);
        let start = if sql == draft { span.start } else { sql.find(text)? };
        Some(Span { start, end: start + text.len() })
    };
    let mut findings = checked.findings.clone();
    findings.iter_mut().for_each(|it| it.span = it.span.filter(|_| !it.fixed).and_then(moved));
    findings.dedup_by(|one, other| one.code == UNCHECKED && one.message == other.message);
    findings
}
