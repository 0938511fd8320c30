//! What one piece of work did, gathered while it runs.

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use querent_agent::spans::{Detail, FinishedSpan, PROBE};
use querent_agent::{Answer, Ask, Event, Prices};
use querent_store::Spending;
use serde_json::json;

use super::requests::Origin;
use crate::limits::charge;

/// Past this, stages and probes are only counted. The settings bound the other kinds.
const MOST_SPANS: usize = 300;
const EXPORTED_ROWS: usize = 20;

pub(crate) struct Activity {
    pub action: &'static str,
    pub source: Option<String>,
    pub sql: Option<String>,
    pub outcome: &'static str,
    /// Whether to keep the question and the answer, for an export.
    pub keeps_content: bool,
    pub(super) origin: Option<Arc<Origin>>,
    pub(super) at: Timestamp,
    pub(super) started: Instant,
    pub(super) duration: Duration,
    /// In the order in which they began, once the work has ended.
    pub(super) spans: Vec<FinishedSpan>,
    pub(super) omitted_spans: u64,
    turn: Option<TurnFacts>,
    is_admitted: bool,
}

#[derive(Default)]
pub(super) struct TurnFacts {
    pub answer_id: String,
    pub conversation: Option<String>,
    /// The turn's id in the store, and its source's.
    pub record: Option<(String, String)>,
    pub question: Option<String>,
    /// As JSON.
    pub answer: Option<String>,
}

impl Activity {
    pub fn new(action: &'static str) -> Self {
        Self {
            action,
            source: None,
            sql: None,
            outcome: "cancelled",
            keeps_content: false,
            origin: Origin::current(),
            at: Timestamp::now(),
            started: Instant::now(),
            duration: Duration::ZERO,
            spans: Vec::new(),
            omitted_spans: 0,
            turn: None,
            is_admitted: false,
        }
    }

    /// Gives back an event that is not only for the observer.
    pub fn hear(&mut self, event: Event) -> Option<Event> {
        match event {
            Event::Span(span) => self.add(*span),
            Event::Recorded { turn, source } => self.turn.as_mut()?.record = Some((turn, source)),
            other => return Some(other),
        }
        None
    }

    pub fn add(&mut self, span: FinishedSpan) {
        let is_minor = matches!(span.detail, Detail::Stage) || span.name == PROBE;
        match is_minor && self.spans.len() >= MOST_SPANS {
            true => self.omitted_spans += 1,
            false => self.spans.push(span),
        }
    }

    pub fn begin_turn(&mut self, id: &str, ask: &Ask) {
        self.turn = Some(TurnFacts {
            answer_id: id.to_owned(),
            conversation: ask.conversation.clone(),
            question: self.keeps_content.then(|| ask.question.clone()),
            ..TurnFacts::default()
        });
    }

    /// A turn that is refused before this has no trace, and is not counted as one.
    pub fn admit(&mut self) {
        self.is_admitted = true;
    }

    pub fn end_turn(&mut self, answer: &Answer) {
        self.sql.clone_from(&answer.sql);
        if let Some(turn) = self.turn.as_mut().filter(|_| self.keeps_content) {
            let Answer { status, message, sql, summary, result, .. } = answer;
            let rows = &result.rows[..result.rows.len().min(EXPORTED_ROWS)];
            let shown = json!({
                "status": status, "message": message, "summary": summary, "sql": sql,
                "columns": result.columns, "rows": rows,
                "truncated": result.truncated || rows.len() < result.rows.len(),
            });
            turn.answer = Some(shown.to_string());
        }
    }

    pub(super) fn end(&mut self) {
        self.duration = self.started.elapsed();
        self.spans.sort_by_key(|it| (it.started, Reverse(it.duration)));
    }

    pub(super) fn turn(&self) -> Option<&TurnFacts> {
        self.turn.as_ref().filter(|_| self.is_admitted)
    }

    pub(super) fn spending(&self, prices: Option<Prices>) -> Spending {
        let mut sum = Spending { turns: self.turn().is_some().into(), ..Spending::default() };
        for span in &self.spans {
            if let Detail::Model(call) = &span.detail {
                sum += charge(prices, call);
            }
        }
        sum
    }

    pub(super) fn start_of(&self, span: &FinishedSpan) -> Timestamp {
        self.at.checked_add(span.started.duration_since(self.started)).unwrap_or(self.at)
    }

    /// Each span, after its number and that of the span that holds it. The work itself is number 0.
    /// A piece of work does one thing at a time, so time alone tells what holds what.
    pub(super) fn tree(&self) -> impl Iterator<Item = (u64, u64, &FinishedSpan)> {
        let mut open: Vec<(u64, Instant)> = Vec::new();
        (1..).zip(&self.spans).map(move |(number, span)| {
            open.retain(|(_, end)| *end > span.started);
            let parent = open.last().map_or(0, |it| it.0);
            open.push((number, span.started + span.duration));
            (number, parent, span)
        })
    }
}
