//! The audit log. Its entries outlive the users and the sources that they name.

use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;

use crate::backend::{Cell, Row, cells};
use crate::filter::Filter;
use crate::text::plain;
use crate::{Store, StoreError};

pub(crate) const COLUMNS: &str = "id, created_at, actor, actor_id, address, protocol, action, \
     outcome, latency, source, target, status, request_id, answer_id, statement";

/// Public JSON: add, never rename.
#[derive(Clone, Debug, Default, PartialEq, Serialize, ToSchema)]
pub struct AuditEntry {
    /// Sorts in the order in which entries were made.
    pub id: String,
    /// When it began.
    pub at: Timestamp,
    /// A login. Null for a request with no identity.
    pub actor: Option<String>,
    pub actor_id: Option<String>,
    pub address: Option<String>,
    pub protocol: String,
    pub action: String,
    pub outcome: String,
    pub latency_ms: f64,
    pub source: Option<String>,
    /// A tool's name, or a request's method and route.
    pub target: Option<String>,
    /// A request's HTTP status.
    pub status: Option<u16>,
    pub request_id: Option<String>,
    pub answer_id: Option<String>,
    pub sql: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct AuditFilter {
    pub actor: Option<String>,
    pub protocol: Option<String>,
    pub action: Option<String>,
    pub outcome: Option<String>,
    pub source: Option<String>,
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    /// An entry's id.
    pub before: Option<String>,
}

impl Store {
    /// The latest first.
    pub async fn audit(
        &self,
        wanted: &AuditFilter,
        limit: usize,
    ) -> Result<Vec<AuditEntry>, StoreError> {
        let mut filter = Filter::default();
        for (comparison, text) in [
            ("actor =", &wanted.actor),
            ("protocol =", &wanted.protocol),
            ("action =", &wanted.action),
            ("outcome =", &wanted.outcome),
            ("source =", &wanted.source),
            ("id <", &wanted.before),
        ] {
            filter.add(comparison, text.as_deref().map(plain));
        }
        filter.add("created_at >=", wanted.since);
        filter.add("created_at <", wanted.until);
        let (ending, parameters) = filter.ordered("id DESC", limit);
        let select = format!("SELECT {COLUMNS} FROM audit_log {ending}");
        self.read().await?.query(&select, parameters).await?.into_iter().map(entry).collect()
    }
}

impl AuditEntry {
    pub(crate) fn cells(&self) -> Vec<Cell> {
        let text = |it: &Option<String>| it.as_deref().map(plain);
        cells![
            &self.id,
            self.at,
            text(&self.actor),
            text(&self.actor_id),
            text(&self.address),
            &self.protocol,
            &self.action,
            &self.outcome,
            (self.latency_ms * 1e3).round() as u64,
            text(&self.source),
            text(&self.target),
            self.status.map(u64::from),
            text(&self.request_id),
            text(&self.answer_id),
            text(&self.sql),
        ]
    }
}

fn entry(mut row: Row) -> Result<AuditEntry, StoreError> {
    Ok(AuditEntry {
        id: row.text()?,
        at: row.time()?,
        actor: row.optional(Row::text)?,
        actor_id: row.optional(Row::text)?,
        address: row.optional(Row::text)?,
        protocol: row.text()?,
        action: row.text()?,
        outcome: row.text()?,
        latency_ms: row.count()? as f64 / 1e3,
        source: row.optional(Row::text)?,
        target: row.optional(Row::text)?,
        status: row.optional(Row::count)?.map(|it| it as u16),
        request_id: row.optional(Row::text)?,
        answer_id: row.optional(Row::text)?,
        sql: row.optional(Row::text)?,
    })
}
