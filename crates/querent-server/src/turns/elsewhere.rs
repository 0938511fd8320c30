//! Finding a turn again, whichever replica runs it.
//!
//! A turn that outlasts one beat is announced in the store. Other replicas wait there for its
//! answer, and leave a mark there to cancel it. Quick turns cost no write.

use std::collections::HashSet;
use std::sync::{Arc, Weak};
use std::time::Duration;

use futures_util::stream::BoxStream;
use futures_util::{StreamExt, stream};
use jiff::Timestamp;
use querent_agent::{Error, Events};
use querent_store::{LiveTurn, TraceFilter};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Turn, TurnEvent, interrupted};
use crate::error::ApiError;
use crate::identity::Identity;
use crate::{App, failures};

const BEAT: Duration = Duration::from_millis(400);
/// A turn is announced within this time of its start.
const UNANNOUNCED: Duration = Duration::from_millis(1500);
/// A replica that has been silent for this long is taken for dead.
const SILENCE: Duration = Duration::from_secs(6);

/// An event's number, if this process knows it, its type, and its JSON.
pub type Sent = (Option<usize>, &'static str, String);

enum Found {
    Here(Arc<Turn>),
    Saved(Value),
    Failed(ApiError),
    Elsewhere,
}

pub async fn announce(app: App) {
    let mut announced = HashSet::new();
    while app.stopping.run_until_cancelled(tokio::time::sleep(BEAT)).await.is_some() {
        app.turns.prune();
        let running = app.turns.running_longer_than(BEAT);
        let alive = Vec::from_iter(running.iter().map(|it| (it.owner.clone(), it.id.clone())));
        let ids = HashSet::from_iter(running.iter().map(|it| it.id.clone()));
        let ended = Vec::from_iter(announced.difference(&ids).cloned());
        if alive.is_empty() && ended.is_empty() {
            continue;
        }
        if !ended.is_empty() {
            // A turn with no answer, announcement or trace would read as interrupted. The ledger
            // reports its own failures.
            let _ = app.observer.ledger.flush(&app.store).await;
        }
        match app.store.announce_turns(&alive, &ended).await {
            Ok(cancelled) => {
                running
                    .iter()
                    .filter(|it| cancelled.contains(&it.id))
                    .for_each(|it| it.cancel.cancel());
                announced = ids;
            }
            Err(error) => tracing::warn!(%error, "other replicas were not told of running turns"),
        }
    }
}

impl Turn {
    pub fn sent(&self, seen: usize) -> BoxStream<'static, Sent> {
        let sent = |(number, event): (usize, TurnEvent)| {
            (Some(number), event.name(), serde_json::to_string(&event).unwrap_or_default())
        };
        self.follow(seen).map(sent).boxed()
    }
}

impl App {
    /// The events after the first `seen` if this process has them, or else the last alone.
    pub(crate) async fn rejoin_turn(
        &self,
        who: &Identity,
        id: &str,
        seen: usize,
    ) -> Result<BoxStream<'static, Sent>, ApiError> {
        let mut found = self.find_turn(who, id).await?;
        if let Found::Here(turn) = found {
            return Ok(turn.sent(seen));
        }
        let (app, who, id) = (self.clone(), who.clone(), id.to_owned());
        let last = async move {
            let error = loop {
                match found {
                    Found::Saved(answer) => {
                        let event = json!({"type": "answer", "answer": answer});
                        return (None, "answer", event.to_string());
                    }
                    Found::Failed(error) => break error,
                    Found::Here(_) | Found::Elsewhere => {}
                }
                tokio::time::sleep(BEAT).await;
                match app.find_turn(&who, &id).await {
                    Ok(Found::Elsewhere) if app.draining.is_cancelled() => break interrupted(),
                    Ok(now) => found = now,
                    Err(error) if error.code == "unknown_answer" => break interrupted(),
                    Err(error) => break error,
                }
            };
            (None, "error", json!(TurnEvent::Error { error }).to_string())
        };
        Ok(stream::once(last).boxed())
    }

    /// Does nothing to a turn that has ended.
    pub(crate) async fn cancel_turn(&self, who: &Identity, id: &str) -> Result<(), ApiError> {
        if let Some(entry) = self.turns.find(&who.caller.name, id) {
            entry.turn.cancel.cancel();
        } else if let Found::Elsewhere = self.find_turn(who, id).await? {
            self.store.cancel_live_turn(&who.caller.name, id).await?;
        }
        Ok(())
    }

    /// How a turn ended without an answer, as its trace tells.
    async fn failure_of(&self, who: &Identity, id: &str) -> Result<Option<ApiError>, ApiError> {
        #[derive(Deserialize)]
        struct Traced {
            outcome: String,
        }
        if started_at(id).is_none() {
            return Ok(None);
        }
        let (answer_id, owner) = (Some(id.to_owned()), Some(who.caller.name.clone()));
        let filter = TraceFilter { answer_id, owner, ..TraceFilter::default() };
        let Some(trace) = self.store.traces::<Traced>(&filter, 1).await?.pop() else {
            return Ok(None);
        };
        Ok(match trace.body.outcome.as_str() {
            // It had an answer, which is gone or not for this caller any more.
            "answered" | "needs_clarification" | "unanswerable" | "refused" | "failed" => None,
            "cancelled" => Some(Error::Cancelled.into()),
            "interrupted" => Some(interrupted()),
            code => Some(failures::recalled(code)),
        })
    }

    async fn find_turn(&self, who: &Identity, id: &str) -> Result<Found, ApiError> {
        let (caller, unknown) = (&who.caller, || Error::UnknownAnswer(id.to_owned()).into());
        loop {
            let here = self.turns.find(&caller.name, id);
            // Read before the answer, which is saved before the announcement is withdrawn.
            let live = self.store.live_turn(&caller.name, id).await?;
            let was_answered = here.as_ref().is_some_and(|it| it.turn.was_answered());
            let saved = self.querent.past_answer(caller, id).await?.and_then(|it| it.answer);
            // The log holds rows, so it is shown only to one who could still ask for them.
            if let Some(entry) = here.filter(|_| saved.is_some() || !was_answered) {
                let (sources, name) = (self.querent.sources(), Some(&*entry.turn.source));
                let now = sources.served(caller, name, &Events::ignored(), &self.stopping).await;
                if now.is_ok_and(|(_, it)| Weak::ptr_eq(&Arc::downgrade(&it), &entry.database)) {
                    return Ok(Found::Here(entry.turn));
                }
            }
            if saved.is_none()
                && let Some(error) = self.failure_of(who, id).await?
            {
                return Ok(Found::Failed(error));
            }
            match (saved, live) {
                (Some(answer), _) => return Ok(Found::Saved(answer)),
                (None, Some(LiveTurn { seen_at })) if is_within(seen_at, SILENCE) => {
                    return Ok(Found::Elsewhere);
                }
                (None, Some(_)) => return Err(interrupted()),
                (None, None) if started_at(id).is_some_and(|it| is_within(it, UNANNOUNCED)) => {
                    tokio::time::sleep(BEAT / 2).await;
                }
                (None, None) => return Err(unknown()),
            }
        }
    }
}

fn is_within(moment: Timestamp, time: Duration) -> bool {
    Timestamp::now().duration_since(moment).unsigned_abs() < time
}

/// An answer's id holds the moment at which its turn began.
fn started_at(id: &str) -> Option<Timestamp> {
    let (seconds, nanoseconds) = uuid::Uuid::parse_str(id).ok()?.get_timestamp()?.to_unix();
    Timestamp::new(seconds.try_into().ok()?, nanoseconds as i32).ok()
}
