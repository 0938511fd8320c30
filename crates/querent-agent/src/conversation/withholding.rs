//! What is left of a stored answer for a person who could no longer get it.

use querent_store::TurnRecord;
use serde_json::{Value, json};

use super::PastTurn;
use crate::sources::Access;
use crate::{Answer, Caller};

/// The fields that stay. Any other may quote a stored value, as may one that is added later.
const KEPT: &str =
    "id conversation status model verified follow_up sql ran confidence usage timings_ms";

/// `accesses` are the caller's, as they are now.
pub(super) fn past(turn: TurnRecord, caller: &Caller, accesses: &[Access]) -> PastTurn {
    let reason = reason_to_withhold(&turn, accesses).filter(|_| caller.person.is_some());
    let TurnRecord { question, answer, verdict, created_at, .. } = turn;
    let withheld = reason.is_some() && answer.is_some();
    let answer = match reason {
        Some(reason) => answer.map(|it| emptied(it, reason)),
        None => answer,
    };
    PastTurn { question, answer, withheld, feedback: verdict, asked_at: created_at }
}

/// Nothing can tell whether one row filter is within another, so any other policy counts as tighter.
fn reason_to_withhold(turn: &TurnRecord, accesses: &[Access]) -> Option<&'static str> {
    let Some(access) = accesses.iter().find(|it| it.record.id == turn.source_id) else {
        return Some("This result is hidden, since you may no longer ask its source.");
    };
    let now = access.restriction.as_ref()?;
    let then = turn.trail.as_ref().and_then(|it| it["policy"].as_str());
    (then != Some(now.fingerprint.as_str()))
        .then_some("This result is hidden, since your access policy has changed. Ask again.")
}

fn emptied(mut answer: Value, reason: &str) -> Value {
    let mut empty = json!(Answer::failed(reason));
    for field in KEPT.split(' ') {
        if let Some(value) = answer.get_mut(field) {
            empty[field] = value.take();
        }
    }
    empty
}
