//! A turn's trace, as it is stored and served. Public JSON: add, never rename.

use jiff::Timestamp;
use querent_agent::Prices;
use querent_agent::spans::{Detail, FinishedSpan};
use querent_store::{NewTrace, Spending};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Activity, milliseconds};
use crate::identity::Identity;
use crate::limits::{charge, cost_of};

/// It holds no prompt, SQL or row.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Trace {
    /// The answer's.
    pub id: String,
    pub user: String,
    pub source: Option<String>,
    pub protocol: String,
    /// The answer's status, or an error's code.
    pub outcome: String,
    pub started_at: Timestamp,
    pub duration_ms: f64,
    pub usage: Tokens,
    /// Only for the one who asked, and while the conversation exists.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub question: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conversation: Option<String>,
    /// In the order in which they began. A list of traces leaves them out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spans: Option<Vec<TraceSpan>>,
    /// Stages and probes past the bound on spans.
    pub omitted_spans: u64,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct TraceSpan {
    /// From 1.
    pub id: u64,
    /// The span that holds it, or 0 for the turn.
    pub parent: u64,
    pub kind: TraceSpanKind,
    /// A stage's or a tool's name, or the purpose of a model call or a statement.
    pub name: String,
    /// From the turn's start.
    pub start_ms: f64,
    pub duration_ms: f64,
    /// `ok`, `failed`, `timeout` or `cancelled`.
    pub outcome: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub usage: Option<Tokens>,
    /// How many a statement gave.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub row_count: Option<u64>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum TraceSpanKind {
    Stage,
    Model,
    Tool,
    Sql,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
pub struct Tokens {
    pub model_calls: u64,
    pub input_tokens: u64,
    /// A part of the input.
    pub cached_input_tokens: u64,
    pub output_tokens: u64,
    /// Calls whose tokens were not reported, such as cancelled ones, and are estimated.
    pub estimated_calls: u64,
    /// In the currency of the server's prices. Null if any call had no price.
    pub cost: Option<f64>,
}

impl From<Spending> for Tokens {
    fn from(spending: Spending) -> Self {
        Self {
            model_calls: spending.model_calls,
            input_tokens: spending.input_tokens,
            cached_input_tokens: spending.cached_input_tokens,
            output_tokens: spending.output_tokens,
            estimated_calls: spending.estimated_calls,
            cost: cost_of(&spending),
        }
    }
}

/// Absent for work that is no turn.
pub(super) fn to_store(
    who: &Identity,
    activity: &Activity,
    prices: Option<Prices>,
) -> Option<NewTrace> {
    let turn = activity.turn()?;
    let span = |(id, parent, span): (u64, u64, &FinishedSpan)| {
        let (kind, call, row_count) = match &span.detail {
            Detail::Stage => (TraceSpanKind::Stage, None, None),
            Detail::Model(call) => (TraceSpanKind::Model, Some(call), None),
            Detail::Tool => (TraceSpanKind::Tool, None, None),
            Detail::Statement { rows, .. } => (TraceSpanKind::Sql, None, *rows),
        };
        TraceSpan {
            id,
            parent,
            kind,
            name: span.name.to_owned(),
            start_ms: milliseconds(span.started.duration_since(activity.started)),
            duration_ms: milliseconds(span.duration),
            outcome: span.outcome.to_owned(),
            model: call.map(|it| it.model.clone()),
            usage: call.map(|it| charge(prices, it).into()),
            row_count,
        }
    };
    let trace = Trace {
        id: turn.answer_id.clone(),
        user: who.caller.login().to_owned(),
        source: activity.source.clone(),
        protocol: who.protocol.name().to_owned(),
        outcome: activity.outcome.to_owned(),
        started_at: activity.at,
        duration_ms: milliseconds(activity.duration),
        usage: activity.spending(prices).into(),
        question: None,
        conversation: None,
        spans: Some(activity.tree().map(span).collect()),
        omitted_spans: activity.omitted_spans,
    };
    let (turn_id, source_id) = turn.record.clone().unzip();
    Some(NewTrace {
        body: serde_json::to_string(&trace).ok()?,
        answer_id: trace.id,
        owner: who.caller.name.clone(),
        login: trace.user,
        source_id,
        turn_id,
        outcome: activity.outcome,
        created_at: activity.at,
    })
}
