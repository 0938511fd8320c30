//! The audit log's entries for a piece of work: one for it, and one for each statement and tool.

use querent_agent::spans::{Detail, FinishedSpan, PROBE};
use querent_agent::words;
use querent_store::AuditEntry;

use super::requests::Origin;
use super::{Activity, milliseconds};
use crate::identity::{Identity, Protocol};

/// Of SQL that did not run. What ran is kept whole, or its end could hide what it did.
const OFFERED_CHARACTERS: usize = 10_000;

pub(super) fn of_work(who: &Identity, activity: &Activity) -> Vec<AuditEntry> {
    let shared = || AuditEntry {
        source: activity.source.clone(),
        answer_id: activity.turn().map(|it| it.answer_id.clone()),
        ..entry(Some(who), who.protocol, activity.origin.as_deref())
    };
    let part = |span: &FinishedSpan| {
        let (action, target, sql) = match &span.detail {
            Detail::Statement { sql, .. } if span.name != PROBE => {
                ("statement", span.name, Some(sql.clone()))
            }
            Detail::Tool => ("tool", span.name, None),
            _ => return None,
        };
        Some(AuditEntry {
            at: activity.start_of(span),
            action: action.to_owned(),
            outcome: span.outcome.to_owned(),
            latency_ms: milliseconds(span.duration),
            target: Some(target.to_owned()),
            sql,
            ..shared()
        })
    };
    let whole = AuditEntry {
        at: activity.at,
        action: activity.action.to_owned(),
        outcome: activity.outcome.to_owned(),
        latency_ms: milliseconds(activity.duration),
        sql: activity.sql.as_deref().map(|it| words::shortened(it, OFFERED_CHARACTERS)),
        ..shared()
    };
    std::iter::once(whole).chain(activity.spans.iter().filter_map(part)).collect()
}

/// A new entry that says who, and not yet what.
pub(super) fn entry(
    who: Option<&Identity>,
    protocol: Protocol,
    origin: Option<&Origin>,
) -> AuditEntry {
    AuditEntry {
        id: uuid::Uuid::now_v7().to_string(),
        actor: who.map(|it| it.caller.login().to_owned()),
        actor_id: who.map(|it| it.caller.name.clone()),
        address: origin.and_then(|it| it.address).map(|it| it.to_string()),
        protocol: protocol.name().to_owned(),
        request_id: origin.map(|it| it.id.clone()),
        ..AuditEntry::default()
    }
}
