//! A turn as OpenTelemetry's spans, by its conventions for generative AI and for databases.
//!
//! The `langfuse.*` attributes are for what those conventions leave out. Only a model call has
//! `gen_ai.usage.*`, since a receiver adds up all that it finds.

use std::time::Duration;

use axum::http::HeaderValue;
use jiff::Timestamp;
use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use opentelemetry_proto::tonic::common::v1::any_value::Value;
use opentelemetry_proto::tonic::common::v1::{AnyValue, InstrumentationScope, KeyValue};
use opentelemetry_proto::tonic::resource::v1::Resource;
use opentelemetry_proto::tonic::trace::v1::span::SpanKind;
use opentelemetry_proto::tonic::trace::v1::status::StatusCode;
use opentelemetry_proto::tonic::trace::v1::{ResourceSpans, ScopeSpans, Span, Status};
use querent_agent::spans::{Detail, FinishedSpan, ModelCall};
use querent_agent::{Dialect, Prices, words};
use serde_json::json;

use super::Endpoint;
use crate::App;
use crate::identity::Identity;
use crate::limits::{charge, cost_of};
use crate::observe::Activity;

/// Of one attribute. A longer one ends in an ellipsis.
const CONTENT_CHARACTERS: usize = 200_000;

/// The caller's span, from a W3C `traceparent` header.
#[derive(Clone, Copy)]
pub struct RemoteParent {
    trace: u128,
    span: u64,
}

impl RemoteParent {
    pub fn of(header: &HeaderValue) -> Option<Self> {
        let mut fields = header.to_str().ok()?.strip_prefix("00-")?.split('-');
        let (mut trace, mut span) = ([0; 16], [0; 8]);
        hex::decode_to_slice(fields.next()?, &mut trace).ok()?;
        hex::decode_to_slice(fields.next()?, &mut span).ok()?;
        let (trace, span) = (u128::from_be_bytes(trace), u64::from_be_bytes(span));
        (trace != 0 && span != 0).then_some(Self { trace, span })
    }
}

pub(super) fn request(
    app: &App,
    endpoint: &Endpoint,
    turns: &[(Identity, Activity)],
) -> ExportTraceServiceRequest {
    let mut resource = Attributes::default();
    endpoint.resource.iter().for_each(|(name, value)| resource.text(name, value));
    let scope = InstrumentationScope {
        name: "querent".to_owned(),
        version: env!("CARGO_PKG_VERSION").to_owned(),
        ..InstrumentationScope::default()
    };
    let spans = turns.iter().filter_map(|(who, it)| of_turn(app, who, it)).flatten().collect();
    ExportTraceServiceRequest {
        resource_spans: vec![ResourceSpans {
            resource: Some(Resource { attributes: resource.0, ..Resource::default() }),
            scope_spans: vec![ScopeSpans { scope: Some(scope), spans, ..ScopeSpans::default() }],
            ..ResourceSpans::default()
        }],
    }
}

fn of_turn(app: &App, who: &Identity, activity: &Activity) -> Option<Vec<Span>> {
    let (turn, prices) = (activity.turn()?, app.limits.prices);
    let id = uuid::Uuid::parse_str(&turn.answer_id).ok()?.as_u128();
    let remote = activity.origin.as_ref().and_then(|it| it.parent);
    // The id's second half is random.
    let span_id = |number: u64| (id as u64).wrapping_add(number).to_be_bytes().to_vec();
    let span = |mut all: Attributes, at: Timestamp, time: Duration, error: Option<&str>| {
        // Langfuse filters by these on each span, and not only on the root.
        all.text("user.id", who.caller.login());
        all.text("langfuse.trace.name", "ask");
        all.optional("session.id", turn.conversation.as_deref());
        all.optional("gen_ai.conversation.id", turn.conversation.as_deref());
        all.optional("error.type", error);
        let start = at.as_nanosecond() as u64;
        Span {
            trace_id: remote.map_or(id, |it| it.trace).to_be_bytes().to_vec(),
            start_time_unix_nano: start,
            end_time_unix_nano: start + time.as_nanos() as u64,
            attributes: all.0,
            status: error
                .map(|it| Status { code: StatusCode::Error.into(), message: it.to_owned() }),
            ..Span::default()
        }
    };

    let (mut root, spending) = (Attributes::default(), activity.spending(prices));
    let choice = &app.querent.settings().model.choice;
    root.text("gen_ai.operation.name", "invoke_agent");
    root.text("gen_ai.agent.name", "querent");
    root.text("gen_ai.provider.name", provider(choice.name(), !choice.is_hosted()).0);
    root.optional("gen_ai.data_source.id", activity.source.as_deref());
    root.text("langfuse.observation.type", "agent");
    root.text("querent.answer.id", &turn.answer_id);
    root.text("querent.protocol", who.protocol.name());
    root.text("querent.outcome", activity.outcome);
    root.count("querent.input_tokens", spending.input_tokens);
    root.count("querent.output_tokens", spending.output_tokens);
    cost_of(&spending).into_iter().for_each(|it| root.add("querent.cost", Value::DoubleValue(it)));
    root.optional("langfuse.observation.input", turn.question.as_deref());
    root.optional("langfuse.observation.output", turn.answer.as_deref());
    let is_sound =
        matches!(activity.outcome, "answered" | "needs_clarification" | "unanswerable" | "refused");
    let root = Span {
        span_id: span_id(0),
        parent_span_id: remote.map(|it| it.span.to_be_bytes().to_vec()).unwrap_or_default(),
        name: "invoke_agent querent".to_owned(),
        kind: SpanKind::Internal.into(),
        ..span(root, activity.at, activity.duration, (!is_sound).then_some(activity.outcome))
    };

    let parts = activity.tree().map(|(number, parent, part)| {
        let mut all = Attributes::default();
        let (name, kind) = all.describe(part, prices, activity.keeps_content);
        let error = Some(part.outcome).filter(|it| *it != "ok");
        Span {
            span_id: span_id(number),
            parent_span_id: span_id(parent),
            name,
            kind: kind.into(),
            ..span(all, activity.start_of(part), part.duration, error)
        }
    });
    Some(std::iter::once(root).chain(parts).collect())
}

#[derive(Default)]
struct Attributes(Vec<KeyValue>);

impl Attributes {
    /// Returns the span's name and kind.
    fn describe(
        &mut self,
        span: &FinishedSpan,
        prices: Option<Prices>,
        has_content: bool,
    ) -> (String, SpanKind) {
        let (input, output) = (span.input.as_deref(), span.output.as_deref());
        match &span.detail {
            Detail::Stage => (span.name.to_owned(), SpanKind::Internal),
            Detail::Model(call) => {
                let (provider, model) = provider(&call.model, call.is_embedded);
                self.text("gen_ai.operation.name", "chat");
                self.text("gen_ai.provider.name", provider);
                self.text("gen_ai.request.model", model);
                self.text("langfuse.observation.type", "generation");
                self.text("querent.purpose", span.name);
                self.usage(call, prices);
                self.optional("gen_ai.input.messages", input);
                self.optional("gen_ai.output.messages", output);
                let kind = if call.is_embedded { SpanKind::Internal } else { SpanKind::Client };
                (format!("chat {model}"), kind)
            }
            Detail::Tool => {
                self.text("gen_ai.operation.name", "execute_tool");
                self.text("gen_ai.tool.name", span.name);
                self.text("gen_ai.tool.type", "function");
                self.text("langfuse.observation.type", "tool");
                self.optional("gen_ai.tool.call.arguments", input);
                self.optional("gen_ai.tool.call.result", output);
                (format!("execute_tool {}", span.name), SpanKind::Internal)
            }
            Detail::Statement { sql, dialect, rows } => {
                self.text("db.system.name", system(*dialect));
                rows.iter().for_each(|it| self.count("db.response.returned_rows", *it));
                self.optional("db.query.text", has_content.then_some(sql.as_str()));
                (span.name.to_owned(), SpanKind::Client)
            }
        }
    }

    fn usage(&mut self, call: &ModelCall, prices: Option<Prices>) {
        self.count("gen_ai.usage.input_tokens", call.input_tokens);
        self.count("gen_ai.usage.cache_read.input_tokens", call.cached_input_tokens);
        self.count("gen_ai.usage.output_tokens", call.output_tokens);
        self.add("querent.usage.estimated", Value::BoolValue(call.is_estimated));
        if let Some(cost) = cost_of(&charge(prices, call)) {
            self.add("gen_ai.usage.cost", Value::DoubleValue(cost));
            self.text("langfuse.observation.cost_details", &json!({"total": cost}).to_string());
        }
    }

    fn text(&mut self, name: &str, text: &str) {
        self.add(name, Value::StringValue(words::shortened(text, CONTENT_CHARACTERS)));
    }

    fn optional(&mut self, name: &str, text: Option<&str>) {
        text.into_iter().for_each(|it| self.text(name, it));
    }

    fn count(&mut self, name: &str, count: u64) {
        self.add(name, Value::IntValue(count as i64));
    }

    fn add(&mut self, name: &str, value: Value) {
        let value = Some(AnyValue { value: Some(value) });
        self.0.push(KeyValue { key: name.to_owned(), value, ..KeyValue::default() });
    }
}

/// And the model's own name.
fn provider(name: &str, is_embedded: bool) -> (&str, &str) {
    name.split_once(':').filter(|_| !is_embedded).unwrap_or(("llama.cpp", name))
}

fn system(dialect: Dialect) -> &'static str {
    match dialect {
        Dialect::Postgres => "postgresql",
        Dialect::Mssql => "microsoft.sql_server",
        Dialect::Oracle => "oracle.db",
        Dialect::Sqlite | Dialect::Mysql | Dialect::Duckdb => dialect.name(),
    }
}
